import { expect, test } from 'vitest';
import { fixture, lines, readProducts } from './product-file.ts';

const HEADER = 'Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price';
const idsOf = async (...rows: string[]) => (await readProducts(lines(HEADER, ...rows))).products.map(({ id }) => id);

test("variants take their product's details from its first row, and extra pictures are not reported", async () => {
  const { format, rows } = await readProducts(await fixture('shopify.csv'));
  const shirt = {
    groupId: 'shirt',
    description: 'Cool & light.\nWashes at 30°',
    digital: false,
    brand: 'Acme',
    category: 'Shirts',
  };
  expect(format).toBe('shopify');
  expect(rows).toEqual([
    {
      row: 2,
      product: {
        ...shirt,
        id: '0042',
        title: 'Linen shirt - Blue / M',
        options: [
          { name: 'Color', value: 'Blue' },
          { name: 'Size', value: 'M' },
        ],
        priceMinor: 4990,
        stock: { units: 7 },
        imageUrl: 'https://cdn.example/shirt.jpg',
        gtin: '036000291452',
      },
    },
    {
      row: 3,
      product: {
        ...shirt,
        id: 'shirt--écru--l',
        title: 'Linen shirt - Écru / L',
        options: [
          { name: 'Color', value: 'Écru' },
          { name: 'Size', value: 'L' },
        ],
        priceMinor: 104_990,
        stock: { units: 0 },
        imageUrl: 'https://cdn.example/ecru.jpg',
      },
    },
    {
      row: 5,
      product: {
        id: 'guide',
        title: 'Field guide',
        options: [],
        priceMinor: 0,
        digital: true,
        taxClass: 'exempt',
        brand: 'Acme',
        category: 'Books',
      },
    },
    { row: 6, skipped: "The product's status is draft. Make it active to sell it.", withdraws: 'HAT' },
  ]);
});

test('the newer header is read too, and selling on when out of stock is untracked stock', async () => {
  const { products } = await readProducts(
    lines(
      'Title,URL handle,Description,Status,SKU,Barcodes,Option1 name,Option1 value,Price,Price / Canada,Charge tax,Inventory tracker,Inventory quantity,Continue selling when out of stock,Requires shipping',
      'Cap,cap,Wool,Active,CAP-S,ean:4006381333931; upc:036000291452,Size,S,10,14,FALSE,shopify,3,DENY,TRUE',
      ',cap,,,CAP-M,,,M,11,15,TRUE,shopify,3,CONTINUE,FALSE',
    ),
  );
  expect(products).toMatchObject([
    {
      id: 'CAP-S',
      description: 'Wool',
      priceMinor: 1000,
      gtin: '4006381333931',
      taxClass: 'exempt',
      stock: { units: 3 },
    },
    { id: 'CAP-M', title: 'Cap - M', priceMinor: 1100, stock: undefined, digital: true },
  ]);
});

test('every variant of an unpublished product or a gift card is withdrawn', async () => {
  const { rows } = await readProducts(
    lines(`${HEADER},Published,Gift Card`, 'cap,Cap,Size,S,,5,false,', 'cap,,,M,,5,,', 'card,Card,,,GIFT,25,true,true'),
  );
  expect(rows).toEqual([
    { row: 2, skipped: expect.stringContaining('not published'), withdraws: 'cap--s' },
    { row: 3, skipped: expect.stringContaining('not published'), withdraws: 'cap--m' },
    { row: 4, skipped: expect.stringContaining('gift cards'), withdraws: 'GIFT' },
  ]);
});

test('a variant that repeats the SKU of another is sold under its derived id', async () => {
  expect(await idsOf('cap,Cap,Size,S,CAP,5', 'cap,,,M,CAP,5', 'hat,Hat,,,CAP,5')).toEqual(['CAP', 'cap--m', 'hat']);
});

test('a row that is pasted twice does not become two products', async () => {
  expect(await idsOf('cap,Cap,Size,S,CAP,5', 'cap,Cap,Size,S,CAP,5')).toEqual(['CAP', 'CAP']);
});

test('derived ids differ where only punctuation does, and fit in 255 characters', async () => {
  const long = 'x'.repeat(300);
  const ids = await idsOf('tea,Tea,Grade,A+,,5', 'tea,,,A-,,5', `tea,,,${long}1,,5`, `tea,,,${long}2,,5`);
  expect(new Set(ids).size).toBe(4);
  expect(ids.map(({ length }) => length)).toEqual([15, 15, 255, 255]);
});

test('a variant finds its product wherever sorting has put it', async () => {
  const others = Array.from({ length: 100 }, (_, n) => `other-${n},Other,,,,1`);
  const { rows } = await readProducts(lines(HEADER, 'cap,,,S,,5', 'cap,Cap,Size,M,,6', ...others, 'cap,,,L,,7'));
  expect(rows).toHaveLength(103);
  expect(rows.slice(-2)).toMatchObject([
    { row: 2, product: { title: 'Cap - S', priceMinor: 500 } },
    { row: 104, product: { title: 'Cap - L', priceMinor: 700 } },
  ]);
});

test('a variant without a price or without a product is reported', async () => {
  const { skipped } = await readProducts(lines(HEADER, 'cap,Cap,Size,S,,5', 'cap,,,M,,', 'lost,,,M,,5'));
  expect(skipped).toEqual([
    { row: 3, skipped: 'Variant Price is blank. Fill it in.' },
    { row: 4, skipped: expect.stringContaining('Handle "lost" has no row with a Title') },
  ]);
});
