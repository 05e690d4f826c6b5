import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { displayMoney } from '../../src/core/display-money.ts';
import {
  formatMoney,
  MAX_AMOUNT_MINOR,
  parseDecimal,
  portion,
  spread,
  sum,
  toDecimal,
  WHOLE_PPM,
} from '../../src/core/money.ts';

fc.configureGlobal({ seed: 1, numRuns: 300 });

const amount = fc.oneof(fc.nat(2000), fc.integer({ min: 0, max: MAX_AMOUNT_MINOR }));

test('an amount survives being written as a decimal and read back', async () => {
  await fc.assert(
    fc.property(amount, fc.nat(4), (minor, places) => {
      expect(parseDecimal(toDecimal(minor, places), places)).toBe(minor);
    }),
  );
});

test.each(['', '.', '-1', '1e3', '1,5', '0.999', '10000000000'])('"%s" is not read as an amount of cents', (text) => {
  expect(parseDecimal(text, 2)).toBeUndefined();
});

test("an amount is shown with its currency's own decimals", () => {
  expect(['jpy', 'usd', 'kwd'].map((currency) => formatMoney(50, currency))).toEqual([
    '50 JPY',
    '0.50 USD',
    '0.050 KWD',
  ]);
});

test('a portion is the nearest whole amount, and a half rounds up', async () => {
  expect([portion(1, 1, 2), portion(5, 1, 2), portion(1, 499_999, WHOLE_PPM)]).toEqual([1, 3, 0]);
  await fc.assert(
    fc.property(amount, fc.nat(WHOLE_PPM), (minor, ppm) => {
      const errorPpm = BigInt(portion(minor, ppm, WHOLE_PPM)) * BigInt(WHOLE_PPM) - BigInt(minor) * BigInt(ppm);
      expect(errorPpm).toBeGreaterThan(-WHOLE_PPM / 2);
      expect(errorPpm).toBeLessThanOrEqual(WHOLE_PPM / 2);
    }),
  );
});

test('shares add up to the amount, and each is within a unit of its exact part', async () => {
  await fc.assert(
    fc.property(amount, fc.array(amount, { minLength: 1 }), (minor, weights) => {
      const whole = sum(weights, Number);
      fc.pre(whole > 0);
      const shares = spread(minor, weights);
      expect(sum(shares, Number)).toBe(minor);
      shares.forEach((share, index) => {
        const error = BigInt(share) * BigInt(whole) - BigInt(minor) * BigInt(weights[index]);
        expect(error < 0 ? -error : error).toBeLessThan(whole);
      });
    }),
  );
});

test.each([
  [1583, 'usd', '$15.83'],
  [-12_500_000, 'inr', '−₹1,25,000.00'],
  [50, 'jpy', '¥50'],
  [1001, 'iqd', 'IQD\u00a01.001'],
  [Number.MAX_SAFE_INTEGER, 'usd', '$90,071,992,547,409.91'],
])('a buyer reads %i minor units of %s as %s', (amountMinor, currency, text) => {
  expect(displayMoney(amountMinor, currency)).toBe(text);
});
