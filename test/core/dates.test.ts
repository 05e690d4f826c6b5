import { expect, test } from 'vitest';
import { getLocalDate, isTimeZone } from '../../src/core/dates.ts';

test.each([
  ['Asia/Kolkata', '2027-03-02'],
  ['IST', '2027-03-02'],
  ['+05:30', '2027-03-02'],
  ['PST', '2027-03-01'],
  ['utc', '2027-03-01'],
])('in %s, 20:00 UTC on 1 March is on %s', (timeZone, expected) => {
  expect([isTimeZone(timeZone), getLocalDate(timeZone, Date.parse('2027-03-01T20:00Z'))]).toEqual([true, expected]);
});

test.each(['', 'Mars/Olympus', '2027-03-01T00:00[UTC]'])('"%s" is not a time zone', (name) => {
  expect(isTimeZone(name)).toBe(false);
});
