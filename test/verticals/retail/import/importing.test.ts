import { expect, test } from 'vitest';
import { placeOrder } from '../../../support/orders.ts';
import { useSharedTillgate, waitUntil } from '../../../support/tillgate.ts';
import { fixture, lines } from './product-file.ts';

const tillgate = useSharedTillgate();

const lamps = (stock) => lines('id,title,price,stock', `lamp,Lamp,25.00,${stock}`);

test.each(['shopify.csv', 'woocommerce.csv', 'google.tsv', 'google-rss.xml'])(
  'what %s lists can be bought',
  async (name) => {
    const shop = await tillgate.openShop({ products: 'id,title,price\n' });
    const { imported } = (await shop.import(await fixture(name))).body;
    const products = await shop.list('products');
    expect(products).toHaveLength(imported);
    const { id, price } = products.find(({ stock }) => stock !== 0);
    expect(await shop.agent.buy({ items: { [id]: 1 } })).toMatchObject({
      status: 'completed',
      line_items: [{ unit_amount: price }],
    });
  },
);

test('a file that fails after thousands of good rows changes nothing', async () => {
  const shop = await tillgate.openShop();
  const before = await shop.list('products');
  const good = Array.from({ length: 5000 }, (_, index) => `new-${index},New,1,1`);
  const refused = await shop.import(lamps(9) + lines(...good, 'last,"never closed,1,1'));
  expect(refused).toMatchObject({ status: 400, body: { code: 'unreadable_file' } });
  expect(await shop.list('products')).toEqual(before);
  expect(await tillgate.server.services.prisma.importBatch.count()).toBe(0);
});

test('the first row with an id wins, and every other row is accounted for in order', async () => {
  const shop = await tillgate.openShop();
  const file = lines(
    'id,title,price,gtin',
    'a,First,1,3.65E+11',
    'a,Second,2,3.65E+11',
    'b,No price,,',
    'c,Third,3,"4,00638E+12"',
  );
  expect((await shop.import(file)).body).toMatchObject({
    format: 'tillgate',
    imported: 2,
    skipped: [
      { row: 3, reason: 'The id "a" is already used by row 2.' },
      { row: 4, reason: expect.stringContaining('price') },
    ],
    warnings: [
      { row: 2, reason: expect.stringContaining('gtin "3.65E+11" was shortened by a spreadsheet') },
      { row: 5, reason: expect.stringContaining('4,00638E+12') },
    ],
  });
  expect((await shop.admin('GET', '/products/a')).body).toMatchObject({ title: 'First', price: 100, gtin: null });
});

test('each product gets its own description, whichever of its neighbours share it or have none', async () => {
  const shop = await tillgate.openShop({ products: 'id,title,price\n' });
  const descriptions = [null, 'One', 'One', null, null, 'Two', 'One', null];
  await shop.import(lines('id,title,price,description', ...descriptions.map((text, n) => `p${n},P,1,${text ?? ''}`)));
  expect((await shop.list('products')).map(({ description }) => description)).toEqual(descriptions);
});

test('a draft withdraws its product until it is listed as active, and other products stay as they are', async () => {
  const shop = await tillgate.openShop();
  const onSale = async () => (await shop.list('products')).filter(({ active }) => active).map(({ id }) => id);
  await shop.import(lines('id,title,price,active', 'lamp,Lamp,25,no', 'mug,Mug,unreadable,', 'draft,Draft,1,no'));
  expect(await onSale()).toEqual(['ebook', 'mug']);
  await shop.import(lines('id,title,price,active', 'lamp,Lamp,25,yes'));
  expect(await onSale()).toEqual(['ebook', 'lamp', 'mug']);
});

test('a count in a file is what is on the shelf, whatever was shipped before', async () => {
  const shop = await tillgate.openShop();
  await (await placeOrder(shop, { items: { lamp: 2 } })).fulfil({ status: 'shipped' });
  await shop.import(lamps(5));
  expect(await shop.stock('lamp')).toBe(5);
  await shop.import(lamps(''));
  expect(await shop.stock('lamp')).toBeNull();
});

test.each([
  [5, 3],
  [1, 0],
])(
  'a count of %i leaves %i to sell while a payment has pinned 2, which come back if it fails',
  async (onHand, left) => {
    const shop = await tillgate.openShop();
    const pinning = await shop.agent.buy({ items: { lamp: 2 } }, { token: 'spt_3ds' });
    expect([pinning.status, await shop.stock('lamp')]).toEqual(['authentication_required', 1]);
    await shop.import(lamps(onHand));
    expect(await shop.stock('lamp')).toBe(left);
    await shop.agent.cancel(pinning.id);
    await waitUntil(async () => expect(await shop.stock('lamp')).toBe(onHand));
  },
);

test('an import repeated under its Idempotency-Key does not restock, and another file may not use the key', async () => {
  const shop = await tillgate.openShop();
  const headers = { 'idempotency-key': 'monday' };
  const first = await shop.import(lamps(5), headers);
  await shop.agent.buy({ items: { lamp: 1 } });
  expect(await shop.import(lamps(5), headers)).toMatchObject({
    body: first.body,
    headers: { 'idempotent-replayed': 'true' },
  });
  expect((await shop.import(lamps(6), headers)).body.code).toBe('idempotency_conflict');
  expect(await shop.stock('lamp')).toBe(4);
});

test('imports into one shop at the same time all succeed', async () => {
  const shop = await tillgate.openShop();
  const rows = Array.from({ length: 500 }, (_, index) => `p${index},P,1,1`);
  const answers = await Promise.all([rows, rows.toReversed()].map((order) => shop.import(lamps(1) + lines(...order))));
  expect(answers.map(({ body }) => body.imported)).toEqual([501, 501]);
});

test.each([
  ['nothing', ''],
  ['a picture', Uint8Array.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0, 0, 0, 0x0d])],
  ['JSON', '{"id":"mug"}'],
])('%s is refused as unreadable', async (_, file) => {
  expect(await (await tillgate.openShop()).import(file)).toMatchObject({
    status: 400,
    body: { code: 'unreadable_file' },
  });
});

test('characters that Postgres cannot store do not fail the file', async () => {
  const shop = await tillgate.openShop();
  const file =
    lamps(1).replace('stock', 'stock,description') +
    lines('a\0b,N\0L,1,1,x', 'c,C,1,1,&#0;&#xD800;', `d,x${'😀'.repeat(600)},1,1,x`);
  const { imported, skipped } = (await shop.import(file)).body;
  expect(imported + skipped.length).toBe(4);
});
