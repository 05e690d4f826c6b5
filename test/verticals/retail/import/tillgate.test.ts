import { describe, expect, test } from 'vitest';
import { fixture, lines, readProducts } from './product-file.ts';

/** Reads one product that has these cells beside a valid id, title and price. */
async function readOne(cells: Record<string, string>, currency = 'usd') {
  const row = { id: 'A', title: 'Mug', price: '20', stock: '', ...cells };
  const quoted = Object.values(row).map((value) => `"${value.replaceAll('"', '""')}"`);
  const { products, skipped } = await readProducts(lines(Object.keys(row).join(), quoted.join()), currency);
  return { product: products[0], reason: skipped[0]?.skipped };
}

test('every column of our own CSV reaches the product', async () => {
  const { format, rows } = await readProducts(await fixture('tillgate.csv'));
  expect(format).toBe('tillgate');
  expect(rows).toEqual([
    {
      row: 2,
      product: {
        id: 'MUG-1',
        title: 'Café mug',
        description: 'Holds 300 ml, hot or cold.',
        options: [],
        priceMinor: 1250,
        sale: { priceMinor: 999, startsAt: new Date('2027-03-15T00:00:00Z'), endsAt: new Date('2027-03-31T23:59:59Z') },
        stock: { units: 40 },
        digital: false,
        taxClass: 'reduced',
        url: 'https://shop.example/mug',
        imageUrl: 'https://shop.example/mug.jpg',
        brand: 'Acme',
        gtin: '036000291452',
        category: 'Kitchen',
      },
    },
    {
      row: 3,
      product: {
        id: 'SHIRT-BM',
        groupId: 'SHIRT',
        title: 'Linen shirt - Blue / M',
        options: [
          { name: 'Color', value: 'Blue' },
          { name: 'Size', value: 'M' },
        ],
        priceMinor: 124_900,
        stock: { units: 1200 },
        digital: false,
        brand: 'Acme',
        gtin: '4006381333931',
        category: 'Clothing',
      },
    },
    {
      row: 4,
      product: {
        id: '00417',
        title: 'Field guide – PDF',
        options: [],
        priceMinor: 500,
        digital: true,
        category: 'Books',
      },
    },
  ]);
});

test('a column named "option: Flavour" is an option, and a title that names it is left alone', async () => {
  const { product } = await readOne({ title: 'Mint tea', group_id: 'TEA', 'option: Flavour': 'Mint' });
  expect(product).toMatchObject({ title: 'Mint tea', options: [{ name: 'Flavour', value: 'Mint' }] });
});

test('a product that needs no shipping is digital, and one that is not taxable is exempt', async () => {
  const { product } = await readOne({ requires_shipping: 'No', taxable: 'FALSE' });
  expect(product).toMatchObject({ digital: true, taxClass: 'exempt' });
});

test('an inactive product is withdrawn', async () => {
  const { rows } = await readProducts(lines('id,title,price,active', 'A,Mug,5,no'));
  expect(rows).toEqual([{ row: 2, skipped: 'The product is not active.', withdraws: 'A' }]);
});

describe('prices', () => {
  test.each([
    ['19.99', 'usd', 1999],
    ['19,99', 'eur', 1999],
    ['.5', 'usd', 50],
    ['0', 'usd', 0],
    ['0.500', 'usd', 50],
    ['19.9900', 'usd', 1999],
    ['$1,234.50', 'usd', 123_450],
    ['US$ 5', 'usd', 500],
    ['1.234,50 €', 'eur', 123_450],
    ['1\u202f234,5 EUR', 'eur', 123_450],
    ["CHF 1'234.50", 'chf', 123_450],
    ['₹1,23,456.00', 'inr', 12_345_600],
    ['Rs.500', 'inr', 50_000],
    ['￥１，２００', 'jpy', 1200],
    ['1.234', 'kwd', 1234],
    ['1,234,567', 'usd', 123_456_700],
  ])('%s in %s is %i minor units', async (price, currency, priceMinor) => {
    expect((await readOne({ price }, currency)).product?.priceMinor).toBe(priceMinor);
  });

  test.each([
    ['1.234', 'usd', 'is ambiguous'],
    ['1,234', 'usd', 'is ambiguous'],
    ['1,234', 'kwd', 'is ambiguous'],
    ['0.999', 'usd', 'would need rounding'],
    ['10.5', 'jpy', 'would need rounding'],
    ['-5', 'usd', 'is negative'],
    ['($5.00)', 'usd', 'is negative'],
    ['€5', 'usd', 'is in €, but this shop sells in USD'],
    ['5 CAD', 'usd', 'is in CAD'],
    ['free', 'usd', 'is not a price'],
    ['5-10', 'usd', 'is not a price'],
    ['5k', 'usd', 'is not a price'],
    ['1,2,3', 'usd', 'is not a price'],
    ['1e3', 'usd', 'is not a price'],
    ['99999999999', 'usd', 'is too large'],
  ])('%s in %s is skipped because it %s', async (price, currency, complaint) => {
    expect((await readOne({ price }, currency)).reason).toContain(`price "${price}" ${complaint}`);
  });

  test('a currency column must name the currency of the shop', async () => {
    expect((await readOne({ currency: 'USD' })).product?.priceMinor).toBe(2000);
    expect((await readOne({ currency: 'EUR' })).reason).toContain('is in EUR');
  });
});

describe('sales', () => {
  test.each([
    ['2027-03-25', '23:59:59'],
    ['3/25/2027', '23:59:59'],
    ['25/03/27', '23:59:59'],
    ['25.03.2027 6:30', '06:30:00'],
    ['25-Mar-2027', '23:59:59'],
    ['March 25, 2027 6:30 PM', '18:30:00'],
    ['2027-03-25T12:00+05:30', '06:30:00'],
  ])('an end of %s is %s UTC on that day', async (sale_ends_at, time) => {
    const { product } = await readOne({ sale_price: '15', sale_ends_at });
    expect(product?.sale).toEqual({ priceMinor: 1500, endsAt: new Date(`2027-03-25T${time}Z`) });
  });

  test('a sale price that is no lower than the price is ignored', async () => {
    expect((await readOne({ sale_price: '25' })).product).toMatchObject({ priceMinor: 2000, sale: undefined });
  });
});

test.each<[Record<string, string>, string]>([
  [{ id: '' }, 'id is blank'],
  [{ title: ' ' }, 'title is blank'],
  [{ price: '' }, 'price is blank'],
  [{ id: '1.23E+12' }, 'id "1.23E+12" was shortened by a spreadsheet'],
  [{ id: 'x'.repeat(256) }, 'is longer than 255 characters'],
  [{ stock: '2.5' }, 'stock "2.5" is not a stock count'],
  [{ digital: 'maybe' }, 'digital "maybe" is neither yes nor no'],
  [{ sale_price: '0' }, 'could mean free or no sale'],
  [{ sale_price: '5', sale_ends_at: '01/02/2027' }, '"01/02/2027" is ambiguous. Write 2027-02-01 or 2027-01-02'],
  [{ sale_price: '5', sale_ends_at: '2027-02-30' }, 'is not a date'],
  [{ sale_price: '5', sale_starts_at: '2027-03-02', sale_ends_at: '2027-03-01' }, "is before the sale's start"],
])('a row is skipped with the cell at fault (%#)', async (cells, reason) => {
  expect((await readOne(cells)).reason).toContain(reason);
});

test.each([
  ['1,200', 1200],
  ['5.0', 5],
  ['-3', 0],
])('a stock of %s is %i units', async (stock, units) => {
  expect((await readOne({ stock })).product?.stock).toEqual({ units });
});

test.each([
  ['36000291452', '036000291452'],
  ['4006381333931.0', '4006381333931'],
  ['4,006,381,333,931', '4006381333931'],
  ['="036000291452"', '036000291452'],
  ['4006381333931,036000291452', '4006381333931'],
  ['SHELF-7', undefined],
])('the barcode %s is the GTIN %s', async (barcode, gtin) => {
  expect((await readOne({ gtin: barcode })).product).toMatchObject({ gtin });
});

test.each([
  ['HTTPS://Shop.example/a b|é?q=[1]&off=5%#x#y', 'https://shop.example/a%20b%7C%C3%A9?q=%5B1%5D&off=5%25#x%23y'],
  ['https://me:secret@bücher.example', 'https://xn--bcher-kva.example/'],
  ['javascript:alert(1)', undefined],
  ['/images/mug.jpg', undefined],
  ['https://{shop}/mug', undefined],
])('the link %s becomes %s', async (link, url) => {
  expect((await readOne({ url: link })).product).toMatchObject({ url });
});

test('a description is plain text, and is never cut through a character', async () => {
  const html = '<style>p{}</style><p>1 &lt; 2&nbsp;<b>always</b></p><script>x()</script>Next&#1;<br>line';
  expect((await readOne({ description: html })).product?.description).toBe('1 < 2 always\nNext\nline');
  expect((await readOne({ description: `${'x'.repeat(4999)}😀` })).product?.description).toBe('x'.repeat(4999));
});

test('a NUL does not come out', async () => {
  expect((await readOne({ title: 'Big\0 mug' })).product?.title).toBe('Big mug');
});

test.each([
  ['\x1b[32mGreen\x1b[0m mug', 'Green mug'],
  ['\x1b[1;38;5;208mMug\x1b[m\x1b[K', 'Mug'],
  ['\x1bMug [32ml]', 'Mug [32ml]'],
])("the title %j loses a terminal's codes and nothing else", async (title, shown) => {
  // A tiny file with so many control characters would be taken for a binary one.
  const description = 'A plain mug. '.repeat(100);
  expect((await readOne({ title, description })).product.title).toBe(shown);
});

test.each(['=""', '=" "', "'"])('the guard %s around nothing is a blank, in every format', async (blank) => {
  expect((await readOne({ id: blank })).reason).toBe('id is blank. Fill it in.');
  expect((await readOne({ hsn: blank })).product).toMatchObject({ id: 'A', hsn: undefined });
  expect(await readProducts(lines('id,title,price,availability', `${blank},Mug,20,in_stock`))).toMatchObject({
    format: 'google',
    rows: [{ skipped: 'id is blank. Fill it in.' }],
  });
  expect(await readProducts(lines('Handle,Title,Variant Price', `${blank},Mug,20`))).toMatchObject({
    format: 'shopify',
    rows: [{ skipped: 'Handle is blank. Fill it in.' }],
  });
});
