import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { portion, sum, WHOLE_PPM } from '../../src/core/money.ts';
import { priceQuote } from '../../src/core/pricing.ts';
import { selectedShipping, totalsOf } from '../../src/core/quote.ts';

fc.configureGlobal({ seed: 1, numRuns: 300 });

const ADDRESS = { state: 'CA', country: 'US', postalCode: '94105' };

/** Fills in whatever a case does not care about. Every discount's code is given. */
function quoteOf({ goods, rates = [], included = false, shipping = [0], discounts = [], stepMinor = 1, shippingId }) {
  const list = {
    currency: 'usd',
    stepMinor,
    tax: { pricesIncludeTax: included, rates: rates.map((rate) => ({ country: 'US', name: 'Tax', ...rate })) },
    shipping: shipping.map((amountMinor, index) => ({ id: `option${index}`, amountMinor })),
    discounts: discounts.map((discount, index) => ({
      id: `${index}`,
      code: `CODE${index}`,
      minSubtotalMinor: 0,
      combinable: true,
      ...discount,
    })),
  };
  return priceQuote(list, {
    nowMs: 0,
    goods: goods.map((good, index) => ({ itemId: `item${index}`, quantity: 1, ...good })),
    address: ADDRESS,
    shippingId,
    codes: list.discounts.map(({ code }) => code),
    short: new Map(),
  });
}

test('goods of 5818 and taxable shipping of 1300 at 15% come to 8186', () => {
  const rates = [{ ratePpm: 150_000, onShipping: true }];
  expect(quoteOf({ goods: [{ unitMinor: 5818 }], shipping: [1300], rates }).totalMinor).toBe(8186);
});

test('25% off 1999 is 1499', () => {
  expect(quoteOf({ goods: [{ unitMinor: 1999 }], discounts: [{ benefit: { ratePpm: 250_000 } }] }).totalMinor).toBe(
    1499,
  );
});

describe('in any quote', () => {
  const minor = fc.oneof(fc.nat(20), fc.nat(100_000), fc.nat(1e9));
  const ratePpm = fc.nat(WHOLE_PPM);
  const some = (item) => fc.array(item, { minLength: 1, maxLength: 4 });
  const good = fc.record({
    unitMinor: minor,
    quantity: fc.integer({ min: 1, max: 20 }),
    digital: fc.boolean(),
    taxClass: fc.constantFrom(undefined, 'food', 'exempt'),
  });
  const discount = fc.record({
    benefit: fc.oneof(fc.record({ ratePpm }), fc.record({ amountMinor: minor }), fc.constant({ freeShipping: true })),
    products: fc.constantFrom(undefined, ['item0'], ['item1', 'item2']),
    combinable: fc.boolean(),
  });
  const sale = fc.record({
    goods: some(good),
    rates: fc.tuple(
      fc.record({ ratePpm, onShipping: fc.boolean() }),
      fc.record({ ratePpm, taxClass: fc.constant('food'), name: fc.constant('Food'), onShipping: fc.boolean() }),
    ),
    included: fc.boolean(),
    shipping: some(minor),
    discounts: fc.array(discount, { maxLength: 3 }),
    stepMinor: fc.constantFrom(1, 10),
  });
  const always = (name, check) =>
    test(name, () => fc.assert(fc.property(sale, (given) => void check(quoteOf(given), given))));
  const chargesOf = (quote) => [...quote.lines, selectedShipping(quote) ?? []].flat();

  always('the lines add up to a total that can be charged', (quote, { stepMinor }) => {
    for (const line of chargesOf(quote))
      expect(line.baseMinor - line.discountMinor + line.taxMinor).toBe(line.totalMinor);
    expect(sum(chargesOf(quote), (line) => line.totalMinor) - quote.roundingMinor).toBe(quote.totalMinor);
    expect(quote.totalMinor % stepMinor).toBe(0);
    expect(quote.roundingMinor).toBeLessThan(stepMinor);
  });

  always("the receipt's rows add up", (quote) => {
    const rows = Object.fromEntries(totalsOf(quote).map(({ kind, amountMinor }) => [kind, amountMinor]));
    const { items, items_discount = 0, subtotal, shipping = 0, discount = 0, tax, total } = rows;
    expect([items - items_discount, subtotal + shipping - discount + tax]).toEqual([subtotal, total]);
  });

  always('no amount is negative or a fraction', (quote) => {
    const amounts = [...quote.lines, ...quote.shippingOptions, ...totalsOf(quote)]
      .flatMap(Object.entries)
      .filter(([name]) => name.endsWith('Minor'));
    expect(amounts.filter(([, amount]) => amount < 0 || !Number.isSafeInteger(amount))).toEqual([]);
  });

  always("a price that includes tax stays the label's price", (quote, { included }) => {
    for (const { unitMinor, quantity, discountMinor, taxMinor, totalMinor } of quote.lines) {
      expect(totalMinor).toBe(unitMinor * quantity - discountMinor + (included ? 0 : taxMinor));
    }
  });

  always(
    'each tax is rounded once for the whole order, and exempt goods bear none',
    (quote, { rates, included, goods }) => {
      for (const { name = 'Tax', ratePpm } of rates) {
        const parts = chargesOf(quote).flatMap((charge) => charge.parts ?? charge);
        const bearers = parts.filter(({ taxes }) => taxes[0]?.name === name);
        const taxableMinor = sum(bearers, (line) => line.totalMinor - (included ? 0 : line.taxMinor));
        const dueMinor = portion(taxableMinor, ratePpm, WHOLE_PPM + (included ? ratePpm : 0));
        expect(sum(bearers, (line) => line.taxMinor)).toBe(dueMinor);
      }
      expect(quote.lines.map(({ taxes }) => taxes.length)).toEqual(
        goods.map(({ taxClass }) => Number(taxClass !== 'exempt')),
      );
    },
  );

  always('a discount touches only its own products, and never takes more than it offers', (quote, { discounts }) => {
    for (const { id, benefit, linesMinor } of quote.discounts) {
      const others = quote.lines.filter(
        ({ itemId }, index) => linesMinor[index] > 0 && discounts[id].products?.includes(itemId) === false,
      );
      expect(others).toEqual([]);
      expect(sum(linesMinor, Number)).toBeLessThanOrEqual(benefit.freeShipping ? 0 : (benefit.amountMinor ?? Infinity));
    }
    expect(quote.discounts.length + quote.rejectedCodes.length).toBe(discounts.length);
  });

  always('each shipping option costs what choosing it would', (quote, given) => {
    for (const option of quote.shippingOptions) {
      const chosen = quoteOf({ ...given, shippingId: option.id });
      expect(selectedShipping(chosen)).toEqual(option);
      expect(sum(chosen.lines, (line) => line.totalMinor) + option.totalMinor).toBe(
        chosen.totalMinor + chosen.roundingMinor,
      );
    }
  });
});
