import { expect, test } from 'vitest';
import { formatDay } from '../../src/doors/pages/wording.ts';

test("an Indian shop's day changes at midnight in India, as its invoices do", () => {
  const atMs = Date.parse('2027-03-31T19:00:00Z');
  expect([formatDay(atMs, { country: 'IN' }), formatDay(atMs, { country: 'US' })]).toEqual([
    '1 April 2027',
    '31 March 2027',
  ]);
});
