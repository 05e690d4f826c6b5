import { expect, test } from 'vitest';
import { GST_STATE_CODES } from '../../src/core/gst-states.ts';
import { airportAt, allAirports } from '../../src/verticals/places/airports.ts';
import { instantsOf, localIso } from '../../src/verticals/places/local-time.ts';
import { METROS, OTHER_NAMES } from '../../src/verticals/places/names.ts';
import { resolvePlace } from '../../src/verticals/places/resolve.ts';

test.each(
  Object.entries({
    Bombay: 'BOM',
    madras: 'MAA',
    CALCUTTA: 'CCU',
    Banglore: 'BLR',
    Peking: 'BJS',
    Goa: 'GOI',
    GOA: 'GOA',
    London: 'LON',
    'London, Ontario': 'YXU',
    'london uk': 'LON',
    'Portland, Maine': 'PWM',
    'San Jose, Costa Rica': 'SJO',
    'sao paulo': 'SAO',
    Zurich: 'ZRH',
    'Heathrow airport': 'LHR',
    'Mumbai (BOM)': 'BOM',
    sfo: 'SFO',
  }),
)('"%s" most likely means %s', (text, code) => {
  expect(resolvePlace(text)[0].code).toBe(code);
});

test('a metro area has all its airports, the main one first, and comes before its namesakes', () => {
  const [london, ...others] = resolvePlace('London');
  expect(london).toMatchObject({ kind: 'metro', country: 'GB', latitude: expect.closeTo(51.5, 0) });
  expect(london.airports.slice(0, 2)).toEqual(['LHR', 'LGW']);
  expect(others.map(({ country }) => country)).toContain('CA');
});

test.each(['', ' , ', 'Qqqqzzzz', 'London, Peru', 'constructor'])('"%s" is no place', (text) => {
  expect(resolvePlace(text)).toEqual([]);
});

test('our own tables agree with the airport data', () => {
  for (const [code, , airports] of METROS) expect(resolvePlace(code)[0].airports.join(' ')).toBe(airports);
  for (const [code, names] of Object.entries(OTHER_NAMES)) expect(resolvePlace(names[0])[0].airports).toContain(code);
  const indian = [...allAirports().values()].filter(({ country }) => country === 'IN');
  expect(indian.filter(({ state }) => !GST_STATE_CODES.has(state)).map(({ code }) => code)).toEqual(['SWN']);
  expect(airportAt('GAU')).toMatchObject({ state: 'AS', timeZone: 'Asia/Kolkata' });
});

test.each([
  ['America/New_York', '2027-03-14T02:30', ['2027-03-14T03:30:00-04:00']],
  ['America/New_York', '2027-11-07T01:30', ['2027-11-07T01:30:00-04:00', '2027-11-07T01:30:00-05:00']],
  ['Australia/Lord_Howe', '2027-04-04T01:45', ['2027-04-04T01:45:00+11:00', '2027-04-04T01:45:00+10:30']],
  ['Asia/Kathmandu', '2027-01-01T00:00', ['2027-01-01T00:00:00+05:45']],
])('in %s, the wall time %s is %j', (zone, wall, expected) => {
  expect(instantsOf(zone, Date.parse(`${wall}Z`)).map((atMs) => localIso(zone, atMs))).toEqual(expected);
});
