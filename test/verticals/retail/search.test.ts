import { beforeAll, expect, test } from 'vitest';
import { send } from '../../support/http.ts';
import { useDedicatedTillgate } from '../../support/tillgate.ts';
import { lines } from './import/product-file.ts';

const tillgate = useDedicatedTillgate();

const products = lines(
  'id,title,price,stock,group_id,color,size,brand,description,gtin',
  'scarf,100% wool scarf,30,,,,,Acme™,,4006381333931',
  'hat,Wool hat,20,0,,,,,,',
  'soap,Soap,4,,,,,,Gentle on wool and silk,',
  'pot,Crème brûlée pot,9,,,,,Weißhaus,,',
  "phones,Men's wireless headphones X200,90,,,,,,Batteries included,",
  'tea,抹茶セット चाय,12,,,,,,,',
  'tee-bs,Linen shirt,40,1,tee,Blue,S,,,',
  'tee-bm,Linen shirt,45,0,tee,Blue,M,,,',
  'tee-rm,Linen shirt,60,5,tee,Red,M,,,',
);

const search = (shop, input) => shop.agent.use('search_products', input);
const idsFor = async (shop, input) => (await search(shop, input)).data.map(({ id }) => id);

let shop;
beforeAll(async () => {
  shop = await tillgate.openShop({ products });
  await tillgate.openShop({ products: lines('id,title,price,group_id', 'other,Wool shirt,1,tee') });
});

test.each([
  ['WOOL', ['hat', 'scarf', 'soap']],
  ['a scarf of acme wool', ['scarf']],
  ['creme brulee', ['pot']],
  ['wöol hàt', ['hat']],
  ['weisshaus', ['pot']],
  ['mens headphone battery', ['phones']],
  ['hats', ['hat']],
  ['shrit', ['tee-bs']],
  ['wirless hedphons', ['phones']],
  ['headp', ['phones']],
  ['x200', ['phones']],
  ['x201', []],
  ['抹茶', ['tea']],
  ['चाय', ['tea']],
  ['4006381333931', ['scarf']],
  ['tee-rm', ['tee-rm']],
  ['shirt blue m', ['tee-bm']],
  ["'; -- \\ & | ! :* (", []],
  ['wool:* | !hat', ['hat']],
])('"%s" finds %j', async (query, ids) => {
  expect(await idsFor(shop, { query })).toEqual(ids);
});

test('the answer says how a word was read, and which word found nothing', async () => {
  expect((await search(shop, { query: 'linen shrit' })).corrections).toEqual({ shrit: ['shirt'] });
  expect(await search(shop, { query: 'cashmere scarf' })).toMatchObject({ data: [], unknown_words: ['cashmere'] });
});

test('variants come as one result, each with an id that checks out at its price', async () => {
  const { data } = await search(shop, { query: 'red shirt' });
  expect(data).toMatchObject([
    { id: 'tee-rm', group_id: 'tee', variants: [{ id: 'tee-rm', options: 'Color: Red, Size: M' }, {}, {}] },
  ]);
  const { id, price } = data[0].variants[1];
  expect((await shop.agent.open({ items: { [id]: 1 } })).line_items[0].unit_amount).toBe(price);
});

test.each([
  [{ query: 'wool', in_stock: true }, ['scarf', 'soap']],
  [{ query: 'wool', min_price: 2000, max_price: 2999 }, ['hat']],
  [{ query: 'shirt', min_price: 4100 }, ['tee-rm']],
  [{ query: 'shirt', min_price: 4100, max_price: 5000, in_stock: true }, []],
  [{ query: 'hat', in_stock: true }, []],
  [{ max_price: 1000 }, ['pot', 'soap']],
])('one variant must pass every filter of %j', async (input, ids) => {
  expect(await idsFor(shop, input)).toEqual(ids);
});

test('filters work in a query string, and bad ones are refused by name', async () => {
  const headers = { authorization: `Bearer ${shop.agent.key}` };
  const { body } = await send('GET', `${shop.server.url}/v1/products?in_stock=true&min_price=2000&max_price=3000`, {
    headers,
  });
  expect(body.data).toMatchObject([{ id: 'scarf' }]);
  const refused = async (input) => (await shop.agent.attempt('search_products', input)).body.param;
  expect(await refused({ min_price: 2, max_price: 1 })).toBe('$.max_price');
  for (const max_price of ['5.00', 'cheap', false]) expect(await refused({ max_price })).toBe('$.max_price');
  expect(await refused({ query: 'wool', cursor: 'hat' })).toBe('$.cursor');
});

test('search follows imports, changes and sales at once', async () => {
  const shop = await tillgate.openShop({ products });
  await shop.admin('PATCH', '/products/hat', { title: 'Felt fedora', price: 9900, stock: 1 });
  await shop.admin('PATCH', '/products/scarf', { active: false });
  expect(await idsFor(shop, { query: 'wool' })).toEqual(['soap']);
  expect(await idsFor(shop, { query: 'fedroa', min_price: 9900, in_stock: true })).toEqual(['hat']);
  await shop.agent.buy({ items: { hat: 1 } });
  expect(await idsFor(shop, { query: 'fedora', in_stock: true })).toEqual([]);
  await shop.import(lines('id,title,price,group_id,color', 'tee-rm,Silk blouse,60,blouse,Red'));
  expect(await idsFor(shop, { query: 'red' })).toEqual(['tee-rm']);
});

test('a price filter goes by the sale price only while the sale lasts', async () => {
  const endsAt = new Date(tillgate.server.services.clock.nowMs() + 60_000).toISOString();
  const shop = await tillgate.openShop({
    products: lines('id,title,price,sale_price,sale_ends_at', `a,Vase,20,5,${endsAt}`),
  });
  expect((await search(shop, { query: 'vase', max_price: 500 })).data).toMatchObject([
    { price: 500, regular_price: 2000 },
  ]);
  await tillgate.advance(120);
  expect(await idsFor(shop, { query: 'vase', max_price: 500 })).toEqual([]);
});

test('pages stay under 6 KB however wordy the products, and together hold each match once', async () => {
  const wordy = `${'Généreuse '.repeat(45)},1,https://shop.example/${'p'.repeat(300)},${'Long text. '.repeat(300)}`;
  const rows = Array.from({ length: 450 }, (_, n) => `p${n},${n % 3 ? 'Jug' : 'Pot'} ${wordy} jug`);
  const shop = await tillgate.openShop({ products: lines('id,title,price,url,description', ...rows, 'jug,Ewer,1') });
  for (const query of ['jug', undefined]) {
    let page = await search(shop, { query });
    expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(6000);
    const ids = page.data.map(({ id }) => id);
    while (page.next_cursor) {
      page = await search(shop, { query, limit: 90, cursor: page.next_cursor });
      ids.push(...page.data.map(({ id }) => id));
    }
    expect([ids[0], ids.length, new Set(ids).size]).toEqual(['jug', 451, 451]);
  }
});

test('a large group shows a few variants, and all of them when asked for by its id', async () => {
  const rows = Array.from({ length: 30 }, (_, n) => `boot-${n},Boot,80,boot,${20 + n}`);
  const shop = await tillgate.openShop({ products: lines('id,title,price,group_id,size', ...rows) });
  expect((await search(shop, { query: 'boots 43' })).data).toMatchObject([{ id: 'boot-23', more_variants: 26 }]);
  expect((await search(shop, { group_id: 'boot' })).data[0].variants).toHaveLength(30);
});

test('a product whose id is the query comes first, and does not end the pages where it would have come', async () => {
  const rows = ['a', 'b', 'c', 'jug', 'x', 'y'].map((id) => `${id},Jug,1`);
  const shop = await tillgate.openShop({ products: lines('id,title,price', ...rows) });
  let page = await search(shop, { query: 'jug', limit: 2 });
  const found = [...page.data];
  while (page.next_cursor) {
    page = await search(shop, { query: 'jug', limit: 2, cursor: page.next_cursor });
    found.push(...page.data);
  }
  expect(found.map(({ id }) => id)).toEqual(['jug', 'a', 'b', 'c', 'x', 'y']);
});
