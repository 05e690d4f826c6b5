import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { MAX_LEGS, readTerms, writeTerms } from '../../../src/verticals/flights/offer-terms.ts';
import { showcase } from '../../../src/verticals/flights/showcase.ts';
import { localDay } from '../../../src/verticals/places/local-time.ts';
import { flightId, inDays, openAirline } from '../../support/airline.ts';
import { uniqueName } from '../../support/installation.ts';
import { useDedicatedTillgate } from '../../support/tillgate.ts';

const tillgate = useDedicatedTillgate();

const [DAY, LATER] = [inDays(30), inDays(35)];
const HEADER = 'flight,origin,destination,departs,arrives,days,aircraft,economy';
const csv = (...rows) => [HEADER, ...rows.map((row) => `${row},T1,4000`)].join('\n');

const search = async (shop, fields) =>
  (await shop.call('search_flights', { origin: 'BOM', destination: 'DEL', departure_date: DAY, ...fields })).body;
const numbersOf = ({ offers }) =>
  offers.map(({ segments }) => segments.map((each) => each.segment_id.split('-')[0]).join());

const openDemo = (name, fields) =>
  openAirline(tillgate, {
    airline: parse(readFileSync(`assets/demo/${name}/airline.yaml`, 'utf8')),
    schedule: readFileSync(`assets/demo/${name}/schedule.csv`),
    ...fields,
  });

const checkOut = async (shop, { offer_id }, passengers) =>
  (
    await shop.call('create_booking_checkout', {
      offer_id,
      passengers,
      contact: { email: 'traveller@example.com', phone: '+919800000000' },
      idempotency_key: uniqueName('key'),
    })
  ).body;

async function buy(shop, adults) {
  const [offer] = (await search(shop, { adults, departs_before: '07:00' })).offers;
  const passengers = [...'ABCDEFGHI'.slice(0, adults)].map((letter) => ({
    first_name: `Test${letter}${'x'.repeat(adults)}`,
    last_name: 'Traveller',
    date_of_birth: '1990-01-01',
  }));
  const { quote_id } = await checkOut(shop, offer, passengers);
  const paid = await shop.call('complete_booking', { quote_id, payment_token: 'spt_ok', idempotency_key: quote_id });
  expect(paid.body.status, paid.text).toBe('completed');
}

describe('prices', () => {
  test('cover the whole party with fees and tax, and are what the checkout asks', async () => {
    const shop = await openAirline(tillgate, { discounts: [{ name: 'Sale', amount: 10000 }] });
    const [offer] = (await search(shop, { adults: 1, child_ages: [13, 7, 1] })).offers;
    // Two adults, a child at 75% and an infant, less the discount, with 5% GST; then three airport fees.
    expect(offer.total).toBe((2 * 400000 + 300000 + 100000 - 10000) * 1.05 + 3 * 30000);
    expect((await checkOut(shop, offer)).total).toBe(offer.total);
  });

  test('rise as seats sell, for a party that does not fit the cheap bucket, until the cabin is full', async () => {
    const shop = await openAirline(tillgate);
    const early = (fields) => search(shop, { departs_before: '07:00', ...fields });
    const [before] = (await early({ adults: 2 })).offers;
    await buy(shop, 5);
    expect((await early()).offers[0]).toMatchObject({ total: 450000, seats_left: 7 });
    const check = async () => (await shop.call('check_flight_availability', { offer_id: before.offer_id })).body;
    expect(await check()).toMatchObject({ available: true, price_changed: true, offer: { total: 2 * 660000 } });
    await buy(shop, 6);
    expect(await early({ adults: 2 })).toMatchObject({ reason: 'sold_out', nearby_dates: [29, 31, 32].map(inDays) });
    expect(await check()).toMatchObject({ available: false, other_fares: [{ fare_families: ['business'] }] });
    expect((await shop.admin('GET', `/flights/${flightId('TA1', DAY)}`)).body.cabins[0].sold).toBe(11);
  });

  test('are shown to feeds as the least that each route and fare costs', async () => {
    const { services } = tillgate.server;
    const shop = await services.shops.read((await openAirline(tillgate)).id);
    const pieces = await showcase(services.prisma, shop, Date.now());
    expect(pieces.find(({ id }) => id === 'DEL-BOM-saver').fromMinor).toBe(350000 * 1.05 + 30000);
  });
});

describe('connections', () => {
  const schedule = csv(
    'TA1,BOM,DEL,06:00,08:00,daily',
    'TA2,DEL,GAU,08:59,11:00,daily',
    'TA3,DEL,GAU,09:00,11:10,daily',
    'TA4,DEL,LHR,09:30,14:00,daily',
    'TA5,DEL,LHR,10:00,14:30,daily',
    'TA6,BOM,DEL,22:00,00:10,daily',
    'TA7,BOM,DXB,01:00,02:30,daily',
    'TA8,DXB,GAU,06:00,12:00,daily',
    'TA9,GAU,IMF,13:00,14:00,daily',
  );

  test('leave the minimum time, may wait overnight, and keep a domestic journey at home', async () => {
    const shop = await openAirline(tillgate, { schedule });
    const to = async (destination) => numbersOf(await search(shop, { destination, sort: 'duration' }));
    expect(await to('GAU')).toEqual(['TA1,TA3', 'TA6,TA2', 'TA6,TA3']);
    expect(await to('LON')).toEqual(['TA1,TA5', 'TA6,TA4', 'TA6,TA5']);
    expect((await to('Imphal'))[0]).toBe('TA1,TA3,TA9');
    await shop.putAirline({ connections: { longest: 300, airports: [{ code: 'DEL', domestic: 30 }] } });
    expect(await to('GAU')).toEqual(['TA1,TA2', 'TA1,TA3']);
  });

  test('are kept between legs too, so that nobody flies back before they land', async () => {
    const shop = await openAirline(tillgate);
    expect(numbersOf(await search(shop, { return_date: DAY, max_stops: 0 })).sort()).toEqual([
      'TA1,TA2',
      'TA1,TA4',
      'TA3,TA4',
    ]);
    const late = { return_date: DAY, departs_after: '12:00', return_departs_before: '12:00' };
    expect((await search(shop, late)).reason).toBe('legs_overlap');
    const legs = [
      { origin: 'Bombay', destination: 'DEL', departure_date: DAY },
      { origin: 'DEL', destination: 'BLR', departure_date: DAY },
      { origin: 'BLR', destination: 'BOM', departure_date: LATER },
    ];
    const { body } = await shop.call('search_multi_city_flights', { legs });
    expect(numbersOf(body)).toEqual(['TA1,TA7,TA8']);
    expect(body.offers[0].segments.map(({ leg_id }) => leg_id)).toEqual(['l1', 'l2', 'l3']);
  });
});

describe('a search', () => {
  test('gives five varied offers with the cheapest among them, pages without repeats, and stays small', async () => {
    const shop = await openDemo('corp', { currency: 'usd', country: 'US', tax: {}, seller: undefined });
    const trip = { origin: 'SFO', destination: 'NYC', return_date: LATER };
    const best = await search(shop, trip);
    const byPrice = (await search(shop, { ...trip, sort: 'price', limit: 50 })).offers.map(({ total }) => total);
    expect(byPrice).toEqual(byPrice.toSorted((a, b) => a - b));
    expect(best.offers.map(({ total }) => total)).toContain(byPrice[0]);
    expect(new Set(best.offers.map(({ segments }) => segments[0].segment_id)).size).toBeGreaterThan(2);
    const more = await search(shop, { ...trip, cursor: best.next_cursor });
    expect(new Set([...numbersOf(best), ...numbersOf(more)]).size).toBe(10);
    const capped = await search(shop, { ...trip, max_total: byPrice[3], sort: 'duration', limit: 50 });
    expect(capped.offers.map(({ total }) => total).sort()).toEqual(byPrice.filter((total) => total <= byPrice[3]));
    const far = await search(shop, { origin: 'SEA', destination: 'ATL', return_date: LATER });
    expect(far.offers[0].segments.length).toBeGreaterThanOrEqual(4);
    expect(Buffer.byteLength(JSON.stringify(far))).toBeLessThan(6000);
  });

  test('filters by fare, stops, carrier and time of day, and says why it found nothing', async () => {
    const shop = await openAirline(tillgate);
    expect(Object.keys((await search(shop, { refundable_only: true })).fare_families)).toEqual(['flex']);
    expect(numbersOf(await search(shop, { departs_after: '17:00', departs_before: '05:00' }))).toEqual(['TA3']);
    for (const [fields, reason, message] of [
      [{ destination: 'GAU', max_stops: 0 }, 'filtered', /filters/],
      [{ carriers: ['zz'] }, 'filtered', /filters/],
      [{ cabin: 'first' }, 'no_cabin', /economy or business/],
      [{ destination: 'Paris' }, 'no_route', /flies to DEL, DXB/],
      [{ max_total: 449999 }, 'over_max_total', /₹4,500/],
      [{ departure_date: inDays(400) }, 'not_on_sale_yet', /on sale up to/],
    ])
      expect(await search(shop, fields)).toMatchObject({ offers: [], reason, message: expect.stringMatching(message) });
  });

  test('offers no connection to a flight that is not on sale yet', async () => {
    const schedule = csv('TA1,BOM,DEL,20:00,22:10,daily', 'TA2,DEL,GAU,06:00,08:20,daily');
    const shop = await openAirline(tillgate, { schedule, airline: { sales: { open_days: 30 } } });
    const leavingIn = async (days) => {
      const departure_date = localDay('Asia/Kolkata', tillgate.server.services.clock.nowMs() + days * 86_400_000);
      return numbersOf(await search(shop, { destination: 'GAU', departure_date }));
    };
    expect([await leavingIn(29), await leavingIn(30)]).toEqual([['TA1,TA2'], []]);
  });

  test('is refused, naming the field, when it makes no sense', async () => {
    const shop = await openAirline(tillgate);
    for (const [fields, param] of [
      [{ origin: 'Qqqqzzzz' }, '$.origin'],
      [{ destination: 'Bombay' }, '$.destination'],
      [{ departure_date: '2027-02-30' }, '$.departure_date'],
      [{ return_date: inDays(29) }, '$.return_date'],
      [{ return_departs_after: '17:00' }, '$.return_date'],
      [{ infants: 2 }, '$.infants'],
      [{ adults: 9, child_ages: [5] }, '$.adults'],
      [{ cursor: 'x' }, '$.cursor'],
    ])
      expect((await search(shop, fields)).param).toBe(param);
  });

  test('judges today at the origin, and sells nothing that is about to leave', async () => {
    const hourly = Array.from(
      { length: 24 },
      (_, hour) => `TA${100 + hour},PPG,CXI,${hour}:00,${(hour + 4) % 24}:00,daily`,
    );
    const shop = await openAirline(tillgate, { schedule: csv(...hourly) });
    // These two are 25 hours apart, so the day at Pago Pago has always passed at Kiritimati.
    const departure_date = localDay('Pacific/Pago_Pago', Date.now());
    const found = await search(shop, { origin: 'PPG', destination: 'CXI', departure_date, limit: 50 });
    const leaving = found.offers.map(({ segments }) => Date.parse(segments[0].departs_at));
    expect(Math.min(...leaving)).toBeGreaterThan(Date.now() + 59 * 60_000);
    expect((await search(shop, { origin: 'CXI', destination: 'PPG', departure_date })).message).toMatch(/has passed/);
  });

  test('writes no row, and its expired offers can be renewed', async () => {
    const shop = await openAirline(tillgate);
    const { prisma } = tillgate.server.services;
    const rows = () =>
      Promise.all([prisma.journalEntry, prisma.counter].map((table) => table.count({ where: { shopId: shop.id } })));
    const before = await rows();
    const [offer] = (await search(shop, { return_date: LATER })).offers;
    expect(await rows()).toEqual(before);
    await tillgate.advance(31 * 60);
    expect((await checkOut(shop, offer)).code).toBe('offer_expired');
    const { body } = await shop.call('check_flight_availability', { offer_id: offer.offer_id });
    expect(body.other_fares.map(({ fare_families }) => fare_families.join())).toEqual([
      'flex,flex',
      'business,business',
    ]);
    expect((await checkOut(shop, body.offer)).total).toBe(offer.total);
  });
});

test('resolve_place says where the shop flies', async () => {
  const shop = await openDemo('skyway');
  const { places } = (await shop.call('resolve_place', { query: 'london' })).body;
  expect(places.slice(0, 2)).toMatchObject([
    { code: 'LON', has_flights: true },
    { code: 'YXU', has_flights: false },
  ]);
});

test("an offer's terms read back as they were written, and leave its id under 300 characters", async () => {
  const flight = fc
    .tuple(fc.stringMatching(/^6E[1-9]\d{0,3}$/), fc.nat(20_000))
    .map(([number, days]) => flightId(number, inDays(days)));
  const leg = fc.record({
    familyId: fc.stringMatching(/^[a-z\d_]{1,12}$/),
    flightIds: fc.array(flight, { minLength: 1, maxLength: 3 }),
  });
  const party = fc.record({
    adults: fc.integer({ min: 1, max: 9 }),
    infants: fc.nat(9),
    childAges: fc.array(fc.integer({ min: 2, max: 11 }), { maxLength: 8 }),
  });
  const property = fc.property(party, fc.array(leg, { minLength: 1, maxLength: MAX_LEGS }), (party, legs) => {
    const text = writeTerms({ party, legs });
    expect(readTerms(text)).toEqual({ party, legs });
    expect(text.length).toBeLessThanOrEqual(270);
  });
  await fc.assert(property, { seed: 4 });
});
