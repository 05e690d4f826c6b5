import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { GST_STATE_CODES } from '../../src/core/gst-states.ts';
import { gstinFault } from '../../src/core/gstin.ts';
import { sum } from '../../src/core/money.ts';
import { stateCode, stateName } from '../../src/core/places.ts';
import { getPostalPrefix } from '../../src/core/postal-codes.ts';
import { priceQuote } from '../../src/core/pricing.ts';
import { selectedShipping, totalsOf } from '../../src/core/quote.ts';
import { financialYear } from '../../src/orders/invoices/numbering.ts';
import { bareRupees, rupeesInWords } from '../../src/orders/invoices/rupees.ts';
import { shopDocument } from '../../src/shops/document.ts';
import { taxRules } from '../../src/shops/tax-settings.ts';
import { ALPHABET, gstinIn } from '../support/gstin.ts';

const MUMBAI = '27AAPFU0939F1ZV';
const BENGALURU = '29AAGCB7383J1Z4';
const SELLER = {
  legal_name: 'Test Shop LLP',
  address: { line_one: '2 Fort St', city: 'Mumbai', postal_code: '400001' },
};
const indian = (percent, rest) => ({ country: 'IN', percent, ...rest });

function quoteOf({
  tax,
  goods = [{}],
  state = 'MH',
  country = 'IN',
  postalCode = (getPostalPrefix(country, stateCode(country, state)) ?? '1').padEnd(country === 'IN' ? 6 : 5, '0'),
  taxId,
  at = '2027-01-01',
  shippingMinor = 0,
} = {}) {
  const settings = { gstin: MUMBAI, rates: [indian('5')], ...tax };
  const rules = taxRules(
    shopDocument.parse({ name: 'Shop', currency: 'inr', country: 'IN', seller: SELLER, tax: settings }),
  );
  return priceQuote(
    {
      currency: 'inr',
      stepMinor: 1,
      tax: rules,
      shipping: [{ id: 'post', amountMinor: shippingMinor }],
      discounts: [],
    },
    {
      nowMs: Date.parse(at),
      goods: goods.map((good, index) => ({ itemId: `item${index}`, quantity: 1, unitMinor: 151_900, ...good })),
      address: { state, country, postalCode },
      taxId,
      codes: [],
      short: new Map(),
    },
  );
}

const taxRow = (quote) => totalsOf(quote).find(({ kind }) => kind === 'tax');
const taxesOf = (sale) =>
  Object.fromEntries(taxRow(quoteOf(sale)).components.map((tax) => [tax.name, tax.amountMinor]));

describe('the place of supply', () => {
  const within = { CGST: 3798, SGST: 3798 };
  const across = { IGST: 7595 };

  test.each([
    ["in the seller's state", {}, within],
    ['in another state', { state: 'Karnataka' }, across],
    ['for a download in another state', { state: 'KA', goods: [{ digital: true }] }, across],
    ['for a buyer registered elsewhere', { taxId: ' 29 aagcb-7383j1z4' }, across],
    ['for a local company that has goods sent elsewhere', { state: 'KA', taxId: '27AAGCB7383J1Z8' }, within],
    ['abroad, whatever the tax id', { country: 'DE', state: '', taxId: 'DE123456789' }, {}],
  ])('decides the tax on ₹1,519 at five per cent %s', (_, sale, taxes) => {
    expect(quoteOf(sale).problems).toEqual([]);
    expect(taxesOf(sale)).toEqual(taxes);
  });

  test('is found for every state and territory by ISO code, GST code or name, and five of them levy UTGST', () => {
    expect(new Set(GST_STATE_CODES.values()).size).toBe(36);
    const levyingUtgst = [...GST_STATE_CODES].filter(([iso, code]) =>
      [iso, code, stateName('IN', iso)].every((state) => {
        const taxes = taxesOf({ tax: { gstin: gstinIn(code) }, state });
        expect(taxes.CGST, state).toBe(3798);
        return taxes.UTGST;
      }),
    );
    expect(levyingUtgst.map(([iso]) => iso).sort()).toEqual(['AN', 'CH', 'DH', 'LA', 'LD']);
  });

  test.each(['', 'Bombay'])('is never guessed from the state "%s", even for an exempt download', (state) => {
    const quote = quoteOf({ state, goods: [{ digital: true, taxClass: 'exempt' }] });
    expect(quote).toMatchObject({ supply: undefined, problems: [{ field: 'address.state' }] });
  });
});

describe("a buyer's GSTIN", () => {
  test.each([
    [{ taxId: '29AAGCB7383J1Z5' }, 'check digit'],
    [{ taxId: '29AAGCB7383J1Z' }, 'has 14'],
    [{ taxId: '00AAGCB7383J1Z4' }, 'not the code of a state'],
    [{ taxId: 'AAGCB7383J291Z4' }, 'then a PAN'],
    [{ taxId: MUMBAI }, "seller's own"],
    [{ taxId: BENGALURU, country: 'US', state: 'CA' }, 'address in India'],
  ])('in %j stops the sale and says "%s"', (sale, why) => {
    expect(quoteOf(sale).problems).toEqual([
      { code: 'invalid', field: 'buyer.company.tax_id', message: expect.stringContaining(why) },
    ]);
  });

  test('fails its check whichever one character is mistyped', () => {
    const typos = [...BENGALURU].flatMap((_, index) =>
      ALPHABET.map((typed) => [...BENGALURU].with(index, typed).join('')),
    );
    expect(new Set(typos.filter((gstin) => !gstinFault(gstin)))).toEqual(new Set([BENGALURU]));
  });

  test('needs a PIN code beside it where the sale gets an e-invoice', () => {
    const problemsOf = (e_invoice) =>
      quoteOf({ tax: { e_invoice, hsn: '6912' }, taxId: BENGALURU, postalCode: '4000' }).problems;
    expect([problemsOf(true), problemsOf(false)]).toMatchObject([[{ field: 'address.postal_code' }], []]);
  });

  test('is not looked at by a shop without one', () => {
    expect(quoteOf({ tax: { gstin: undefined }, taxId: 'nonsense' })).toMatchObject({
      supply: undefined,
      problems: [],
    });
  });
});

describe('rates', () => {
  const classes = [indian('18', { hsn: '8471' }), indian('5', { class: 'low' }), indian('0.25', { class: 'gem' })];

  test.each([
    [[undefined, 'exempt'], 'Tax (18% GST)'],
    [[undefined, 'low', 'gem', 'low'], 'Tax (0.25%, 5% and 18% GST)'],
    [['exempt'], 'Tax (no GST)'],
  ])('of the classes %j read aloud as "%s"', (taxClasses, label) => {
    expect(
      taxRow(quoteOf({ tax: { rates: classes }, goods: taxClasses.map((taxClass) => ({ taxClass })) })).label,
    ).toBe(label);
  });

  test("give a product its HSN code when it has none, and the shop's comes last", () => {
    const { lines } = quoteOf({
      tax: { rates: classes, hsn: '9999' },
      goods: [{ hsn: '0902' }, {}, { taxClass: 'low' }],
    });
    expect(lines.map((line) => line.hsn)).toEqual(['0902', '8471', '9999']);
  });

  test('tax shipping by default, in proportion to the goods that are shipped', () => {
    const goods = [{ unitMinor: 1000 }, { unitMinor: 3000, taxClass: 'low' }, { unitMinor: 999_900, digital: true }];
    const quote = quoteOf({ tax: { rates: classes }, goods, shippingMinor: 8000 });
    expect(selectedShipping(quote).taxMinor).toBe(360 + 300);
  });

  test.each([
    ['IN', '2025-09-21T18:29:59.999Z', 18_228],
    ['IN', '2025-09-21T18:30:00Z', 7595],
    ['GB', '2025-09-21T23:59:59.999Z', 18_228],
    ['GB', '2025-09-22T00:00:00Z', 7595],
  ])('of %s change at midnight: at %s the tax is %i', (country, at, taxMinor) => {
    const rates = [
      { country, percent: 12, until: '2025-09-21' },
      { country, percent: 5, from: '2025-09-22' },
    ];
    expect(taxRow(quoteOf({ tax: { rates }, country, state: 'KA', at })).amountMinor).toBe(taxMinor);
  });

  test('split evenly and add up, and leave an inclusive price as it is on the label', async () => {
    const good = fc.record({
      unitMinor: fc.nat(9_999_999),
      quantity: fc.integer({ min: 1, max: 9 }),
      taxClass: fc.constantFrom(undefined, 'low', 'gem', 'exempt'),
    });
    const holds = (goods, included) => {
      const quote = quoteOf({ tax: { rates: classes, prices_include_tax: included }, goods });
      for (const { taxes } of quote.lines) expect(taxes[0]?.amountMinor).toBe(taxes[1]?.amountMinor);
      const taxMinor = sum(taxRow(quote).components, (tax) => tax.amountMinor);
      expect(quote.totalMinor).toBe(sum(goods, (one) => one.unitMinor * one.quantity) + (included ? 0 : taxMinor));
    };
    await fc.assert(fc.property(fc.array(good, { minLength: 1, maxLength: 6 }), fc.boolean(), holds), { seed: 1 });
  });
});

test.each([
  ['tax.gstin', { tax: { gstin: '27AAPFU0939F1ZX' } }],
  ['currency', { tax: { gstin: MUMBAI }, currency: 'usd' }],
  ['seller', { tax: { gstin: MUMBAI, e_invoice: true, hsn: '6912' } }],
  ['tax.hsn', { tax: { gstin: MUMBAI, e_invoice: true }, seller: SELLER }],
  ['tax.rates.1', { tax: { rates: [indian(12, { until: '2025-09-22' }), indian(5, { from: '2025-09-22' })] } }],
  ['tax.rates.0.until', { tax: { rates: [indian(5, { from: '2025-09-22', until: '2025-09-21' })] } }],
  ['tax.rates.0.from', { tax: { rates: [indian(5, { from: '2025-02-30' })] } }],
  ['tax.rates.0.stacks', { tax: { gstin: MUMBAI, rates: [indian(5, { stacks: true })] } }],
  ['tax.rates.0.hsn', { tax: { rates: [indian(5, { hsn: '902' })] } }],
])('a shop document with a bad %s is refused by that name', (field, fields) => {
  const { error } = shopDocument.safeParse({ name: 'Shop', currency: 'inr', country: 'IN', ...fields });
  expect(error.issues.map(({ path }) => path.join('.'))).toEqual([field]);
});

test('the financial year turns at midnight on 1 April in India', () => {
  expect(['2027-03-31T18:29:59Z', '2027-03-31T18:30:00Z'].map(Date.parse).map(financialYear)).toEqual(['2627', '2728']);
});

test.each([
  [5, '0.05', 'Zero and Five Paise'],
  [159_496, '1,594.96', 'One Thousand Five Hundred Ninety Four and Ninety Six Paise'],
  [10_002_000, '1,00,020.00', 'One Lakh Twenty'],
  [123_450_001_100, '1,23,45,00,011.00', 'One Hundred Twenty Three Crore Forty Five Lakh Eleven'],
])('%i paise are written as %s and in words', (amountMinor, figures, words) => {
  expect([bareRupees(amountMinor), rupeesInWords(amountMinor)]).toEqual([figures, `Rupees ${words} Only`]);
});
