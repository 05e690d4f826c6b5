import { expect, test } from 'vitest';
import { fixture, lines, readProducts } from './product-file.ts';

const HEADER = 'ID,Type,SKU,Name,Published,Regular price,Parent,In stock?,Stock,Backorders allowed?';

test('variations inherit from their parent, which is not itself reported', async () => {
  const { format, rows } = await readProducts(await fixture('woocommerce.csv'));
  const tee = {
    groupId: 'TEE',
    description: 'Soft.\nMade in Malmö.',
    digital: false,
    category: 'Clothing > Tops, short',
  };
  expect(format).toBe('woocommerce');
  expect(rows).toEqual([
    ...['S', 'M'].map((size) => ({
      row: 3,
      product: {
        ...tee,
        id: `TEE-R--${size.toLowerCase()}`,
        title: `Tee - Red - ${size}`,
        options: [
          { name: 'Color', value: 'Red' },
          { name: 'Size', value: size },
        ],
        priceMinor: 1999,
        sale: {
          priceMinor: 1550,
          startsAt: new Date('2027-03-15T00:00:00Z'),
          endsAt: new Date('2027-03-31T23:59:59Z'),
        },
        stock: { units: 9, poolId: 'TEE' },
        taxClass: 'reduced-rate',
        imageUrl: 'https://shop.example/tee.jpg',
        gtin: '4006381333931',
      },
    })),
    { row: 3, withdraws: 'TEE-R' },
    {
      row: 4,
      product: {
        ...tee,
        id: 'woo-22',
        title: 'Tee - Blue / M',
        options: [
          { name: 'Color', value: 'Blue' },
          { name: 'Size', value: 'M' },
        ],
        priceMinor: 102_100,
        stock: { units: 4 },
        imageUrl: 'https://shop.example/blue.jpg',
      },
    },
    {
      row: 5,
      product: {
        id: 'SONG',
        title: 'Rhythm & blues',
        description: '-20% this week',
        options: [],
        priceMinor: 50,
        digital: true,
        taxClass: 'exempt',
        category: 'Music',
      },
    },
    {
      row: 6,
      skipped: 'Type "external" is not sold here. Only simple products and variations are.',
      withdraws: 'FLAG',
    },
  ]);
});

test.each([
  ['1,,0', undefined],
  ['0,,0', { units: 0 }],
  ['backorder,,0', undefined],
  ['1,5,0', { units: 5 }],
  ['1,5,1', undefined],
  ['1,5,notify', undefined],
  ["0,'-2,0", { units: 0 }],
])('In stock?, Stock and Backorders of %s mean a stock of %j', async (cells, stock) => {
  expect((await readProducts(lines(HEADER, `1,simple,A,Mug,1,5,,${cells}`))).products).toMatchObject([{ stock }]);
});

test('a variation above its counted parent shares that count', async () => {
  const { products } = await readProducts(lines(HEADER, '2,variation,A,,1,5,id:1,1,,0', '1,variable,,Tee,1,,,1,8,0'));
  expect(products).toMatchObject([{ id: 'A', groupId: 'woo-1', title: 'Tee', stock: { units: 8, poolId: 'woo-1' } }]);
});

test('a draft is withdrawn, and so is a published variation of a private parent', async () => {
  const { rows } = await readProducts(
    lines(HEADER, "1,simple,A,Mug,'-1,5,,1,,0", '2,variable,TEE,Tee,0,,,1,,0', '3,variation,B,Tee,1,5,TEE,1,,0'),
  );
  expect(rows).toEqual([
    { row: 2, skipped: 'The product is a draft. Publish it to sell it.', withdraws: 'A' },
    { row: 4, skipped: 'Its parent, in row 3, is private. Publish that to sell it.', withdraws: 'B' },
  ]);
});

test('a variation whose parent is not in the file is reported', async () => {
  const { rows } = await readProducts(lines(HEADER, '3,variation,B,Tee,1,5,id:9,1,,0'));
  expect(rows).toEqual([{ row: 2, skipped: expect.stringContaining('Parent "id:9" is not a variable product') }]);
});

test('a product that repeats the SKU of another is sold under its WooCommerce id', async () => {
  const { products } = await readProducts(
    lines(HEADER, '1,simple,A,Mug,1,5,,1,,0', '2.0,simple,A,Cup,1.0,5,,1.0,,0.0'),
  );
  expect(products.map(({ id }) => id)).toEqual(['A', 'woo-2']);
});
