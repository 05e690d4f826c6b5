import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sum, WHOLE_PPM } from '../../src/core/money.ts';
import { statesOf } from '../../src/core/places.ts';
import { findPostalStates, getPostalPrefix } from '../../src/core/postal-codes.ts';
import { POSTAL_SYSTEMS } from '../../src/core/postal-ranges.ts';
import { priceQuote } from '../../src/core/pricing.ts';
import { selectedShipping, totalsOf } from '../../src/core/quote.ts';
import { shopDocument } from '../../src/shops/document.ts';
import { taxRules } from '../../src/shops/tax-settings.ts';

const PROPERTY_OPTIONS = { seed: 19, numRuns: 200 };
const MONTREAL = { country: 'CA', state: 'QC', postalCode: 'H2X 1Y4' };

const toPercent = (ratePpm) => (ratePpm / 10_000).toFixed(4);

/** A Canadian sale with a base tax, a stacked tax, and a class that is free of each. */
function priceSale({ goods, basePpm, stackedPpm, included, shippingMinor, discountPpm }) {
  const rates = [
    { country: 'CA', percent: toPercent(basePpm), name: 'GST' },
    { country: 'CA', class: 'no-base', percent: 0, name: 'GST' },
    { country: 'CA', state: 'QC', percent: toPercent(stackedPpm), name: 'QST', stacks: true },
    { country: 'CA', state: 'QC', class: 'no-stacked', percent: 0, name: 'QST' },
  ];
  const tax = { rates, prices_include_tax: included };
  const priceList = {
    currency: 'cad',
    stepMinor: 1,
    tax: taxRules(shopDocument.parse({ name: 'Shop', currency: 'cad', country: 'CA', tax })),
    shipping: [{ id: 'post', amountMinor: shippingMinor }],
    discounts: [{ id: 'first', benefit: { ratePpm: discountPpm }, products: ['item0'], minSubtotalMinor: 0 }],
  };
  const items = goods.map((good, index) => ({ itemId: `item${index}`, ...good }));
  return priceQuote(priceList, { nowMs: 0, goods: items, address: MONTREAL, codes: [] });
}

describe('with stacked rates and taxed shipping', () => {
  const ratePpm = fc.integer({ min: 1, max: 300_000 });
  const good = fc.record({
    unitMinor: fc.oneof(fc.integer({ min: 10, max: 99 }), fc.nat(10_000_000)),
    quantity: fc.integer({ min: 1, max: 9 }),
    digital: fc.boolean(),
    taxClass: fc.constantFrom(undefined, 'no-base', 'no-stacked', 'exempt'),
  });
  const sale = fc.record({
    goods: fc.array(good, { minLength: 1, maxLength: 5 }),
    basePpm: ratePpm,
    stackedPpm: ratePpm,
    included: fc.boolean(),
    shippingMinor: fc.nat(50_000),
    discountPpm: fc.constantFrom(0, 250_000, WHOLE_PPM),
  });
  const testProperty = (name, check) =>
    test(name, () =>
      fc.assert(
        fc.property(sale, (input) => void check(priceSale(input), input)),
        PROPERTY_OPTIONS,
      ),
    );

  const getShippingParts = (quote) => selectedShipping(quote)?.parts ?? [selectedShipping(quote) ?? []].flat();
  const getPayableMinor = (charge, included) => charge.totalMinor - (included ? 0 : charge.taxMinor);
  const getRatesKey = ({ taxes }) => taxes.map(({ ratePpm }) => ratePpm).join();

  testProperty('each tax is its exact amount for the whole order, rounded half up once', (quote, { included }) => {
    const charges = [...quote.lines, ...getShippingParts(quote)];
    for (const { name, ratePpm, amountMinor } of totalsOf(quote).find(({ kind }) => kind === 'tax').components) {
      const fractions = charges
        .filter(({ taxes }) => taxes.some((tax) => tax.name === name && tax.ratePpm === ratePpm))
        .map((charge) => [
          BigInt(getPayableMinor(charge, included)) * BigInt(ratePpm),
          BigInt(WHOLE_PPM + (included ? sum(charge.taxes, (tax) => tax.ratePpm) : 0)),
        ]);
      const [numerator, denominator] = fractions.reduce(([a, b], [c, d]) => [a * d + c * b, b * d]);
      const doubledError = 2n * (BigInt(amountMinor) * denominator - numerator);
      expect([doubledError > -denominator, doubledError <= denominator]).toEqual([true, true]);
    }
  });

  testProperty('each line bears the rates of its class', (quote, { goods, basePpm, stackedPpm }) => {
    const expected = { 'no-base': `0,${stackedPpm}`, 'no-stacked': `${basePpm},0`, exempt: '' };
    expect(quote.lines.map(getRatesKey)).toEqual(
      goods.map(({ taxClass }) => expected[taxClass] ?? `${basePpm},${stackedPpm}`),
    );
  });

  testProperty(
    'shipping is split by the discounted value of the shipped goods',
    (quote, { included, shippingMinor }) => {
      const getValueMinor = (charges) => sum(charges, (charge) => getPayableMinor(charge, included));
      const shipped = quote.lines.filter(({ digital }) => !digital);
      const parts = getShippingParts(quote);
      expect(getValueMinor(parts)).toBe(shipped.length > 0 ? shippingMinor : 0);
      for (const part of getValueMinor(shipped) > 0 ? parts : []) {
        const linesAtRate = shipped.filter((line) => getRatesKey(line) === getRatesKey(part));
        const exactMinor = (shippingMinor * getValueMinor(linesAtRate)) / getValueMinor(shipped);
        expect(Math.abs(getValueMinor([part]) - exactMinor)).toBeLessThan(1);
      }
    },
  );

  testProperty('the total is the prices plus any tax that they do not include', (quote, input) => {
    const taxMinor = totalsOf(quote).find(({ kind }) => kind === 'tax').amountMinor;
    const goodsMinor = sum(quote.lines, (line) => line.unitMinor * line.quantity - line.discountMinor);
    const shippingMinor = quote.shippingId ? input.shippingMinor : 0;
    expect(quote.totalMinor).toBe(goodsMinor + shippingMinor + (input.included ? 0 : taxMinor));
  });
});

describe('the postal ranges', () => {
  test.each(Object.entries(POSTAL_SYSTEMS))(
    'of %s name only outermost states, and contain their own prefixes',
    (country, { ranges }) => {
      for (const state of Object.keys(ranges)) {
        expect(statesOf(country, state)).toEqual([state]);
        expect(findPostalStates(country, getPostalPrefix(country, state))).toContain(state);
      }
    },
  );

  test('of the US leave only unassigned prefixes without a state', () => {
    const prefixes = Array.from({ length: 1000 }, (_, index) => String(index).padStart(3, '0'));
    expect(prefixes.filter((prefix) => findPostalStates('US', prefix).length === 0).join(' ')).toBe(
      '000 001 002 003 004 269 428 429 529 568 578 579 589 659 694 695 696 697 698 699 715 817 818 819 839 848 849 866 867 868 869 886 887 888 899',
    );
  });
});
