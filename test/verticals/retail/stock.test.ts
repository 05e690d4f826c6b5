import { request as sendRequest } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { ADMIN_KEY } from '../../support/installation.ts';
import { placeOrder, units } from '../../support/orders.ts';
import { admin, TestShop } from '../../support/shop.ts';
import { useSharedTillgate } from '../../support/tillgate.ts';
import { lines } from './import/product-file.ts';

const tillgate = useSharedTillgate();

const buildFile = (stock, mugTitle = 'Mug') =>
  lines('id,title,price,stock', `lamp,Lamp,25,${stock}`, `mug,${mugTitle},10,`);
const getProduct = async (shop, id = 'lamp') => (await shop.admin('GET', `/products/${id}`)).body;
const buyLamps = (shop, lamp) => placeOrder(shop, { items: { lamp } });

async function uploadFile(shop, file, query = {}) {
  const path = `/products/import?${new URLSearchParams(query)}`;
  const { status, text, body } = await shop.admin('POST', path, file, { 'content-type': 'text/csv' });
  expect(status, text).toBe(200);
  return body;
}

/** A time that is after everything so far and before everything that follows. */
async function markTime() {
  await sleep(2);
  const time = new Date().toISOString();
  await sleep(2);
  return time;
}

describe('stock', () => {
  test('is on hand less committed, through a sale, a shipment and a return', async () => {
    const shop = await tillgate.openShop({ products: buildFile(6) });
    const order = await buyLamps(shop, 4);
    expect(await getProduct(shop)).toMatchObject({ on_hand: 6, committed: 4, stock: 2 });
    expect((await getProduct(shop)).oldest_unshipped_order.id).toBe(order.id);
    await order.fulfil({ status: 'shipped' });
    expect(await getProduct(shop)).toMatchObject({ on_hand: 2, committed: 0, stock: 2, oldest_unshipped_order: null });
    await order.refund({ line_items: units({ lamp: 1 }), restock: true });
    expect(await getProduct(shop)).toMatchObject({ on_hand: 3, committed: 0, stock: 3 });
  });

  test.each(['unshipped', 'shipped'])(
    'that is sold and %s does not return when another row changes',
    async (status) => {
      const shop = await tillgate.openShop({ products: buildFile(6) });
      const order = await buyLamps(shop, 6);
      if (status === 'shipped') await order.fulfil({ status });
      expect(await uploadFile(shop, buildFile(6, 'Cup'))).toMatchObject({
        changed: 1,
        stock_changed: 0,
        sold_since: 6,
      });
      expect(await shop.stock('lamp')).toBe(0);
      await uploadFile(shop, buildFile(6, 'Cup'), { as_of: 'now' });
      expect(await shop.stock('lamp')).toBe(status === 'shipped' ? 6 : 0);
    },
  );

  test('loses the committed units from a shelf count, and not from a count of what is available', async () => {
    const shop = await tillgate.openShop({ products: buildFile(6) });
    await buyLamps(shop, 6);
    const patchProduct = async (body) => (await shop.admin('PATCH', '/products/lamp', body)).body;
    expect(await patchProduct({ stock: 6 })).toMatchObject({ on_hand: 6, committed: 6, stock: 0 });
    expect(await patchProduct({ on_hand: 2 })).toMatchObject({ on_hand: 2, committed: 6, stock: 0 });
    expect(await patchProduct({ stock: 3, count_type: 'available' })).toMatchObject({ on_hand: 9, stock: 3 });
    expect((await patchProduct({ on_hand: 3, stock: 3 })).param).toBe('$.on_hand');
    await shop.admin('POST', '/products/bulk', { count_type: 'available', updates: [{ id: 'lamp', stock: 4 }] });
    expect(await shop.stock('lamp')).toBe(4);
    expect(await uploadFile(shop, buildFile(10))).toMatchObject({ stock_changed: 0 });
    expect(await uploadFile(shop, buildFile(11), { count_type: 'available' })).toMatchObject({ stock_changed: 1 });
    expect(await shop.stock('lamp')).toBe(11);
  });

  test('that was sold before it was tracked comes off every count until it ships', async () => {
    const shop = await tillgate.openShop({ products: buildFile('') });
    const order = await buyLamps(shop, 2);
    expect(await getProduct(shop)).toMatchObject({ on_hand: null, committed: 2, stock: null });
    for (const count of [5, 6]) await uploadFile(shop, buildFile(count));
    expect(await getProduct(shop)).toMatchObject({ on_hand: 6, stock: 4 });
    await order.fulfil({ status: 'shipped' });
    expect(await getProduct(shop)).toMatchObject({ on_hand: 4, stock: 4 });
  });

  test('ignores a count that is older than the last, and reports it', async () => {
    const shop = await tillgate.openShop({ products: buildFile(3) });
    const [earlier, later] = [await markTime(), await markTime()];
    await uploadFile(shop, buildFile(0), { as_of: later });
    expect(await uploadFile(shop, buildFile(5), { as_of: earlier })).toMatchObject({ superseded: 1 });
    await uploadFile(shop, buildFile(5, 'Cup'));
    const bulk = await shop.admin('POST', '/products/bulk', { as_of: earlier, updates: [{ id: 'lamp', stock: 7 }] });
    expect([bulk.body.superseded, await shop.stock('lamp')]).toEqual([['lamp'], 0]);
  });

  test('that has shipped does not return after an older file is imported in between', async () => {
    const as_of = await markTime();
    const shop = await tillgate.openShop({ products: buildFile(6) });
    await (await buyLamps(shop, 6)).fulfil({ status: 'shipped' });
    await uploadFile(shop, buildFile(9), { as_of });
    await uploadFile(shop, buildFile(6, 'Cup'));
    expect(await shop.stock('lamp')).toBe(0);
  });

  test('is lowered, and not raised, by a file that is older than an undated one', async () => {
    const modified_at = await markTime();
    const shop = await tillgate.openShop({ products: buildFile(3) });
    expect(await uploadFile(shop, buildFile(9), { modified_at })).toMatchObject({ superseded: 1 });
    expect(await uploadFile(shop, buildFile(1), { modified_at })).toMatchObject({ superseded: 0 });
    expect(await shop.stock('lamp')).toBe(1);
  });
});

describe('a column that a file lacks', () => {
  const STORED = lines(
    'id,title,price,stock,group_id,size,sale_price,sale_ends_at,description,tax_class,hsn,digital,url,image_url,brand,gtin,category,max_per_order',
    'BOOK,Book,20,5,books,A5,15,2099-01-01,Long,zero,4901,yes,https://s.example/b,https://s.example/b.jpg,Acme,4006381333931,Print,2',
  );
  const buildFeed = (item) =>
    `<rss xmlns:g="http://base.google.com/ns/1.0"><channel><item>${item}</item></channel></rss>`;

  test.each([
    ['tillgate', lines('id,title,price', 'BOOK,Book,22')],
    ['shopify', lines('Handle,Title,Variant SKU,Variant Price,Variant Taxable', 'book,Book,BOOK,22,TRUE')],
    ['shopify', lines('Handle,Title,Variant SKU,Variant Price,Variant Inventory Tracker', 'book,Book,BOOK,22,shopify')],
    ['woocommerce', lines('SKU,Name,Regular price,In stock?', 'BOOK,Book,22,1')],
    ['google', lines('id,title,price,availability', 'BOOK,Book,22 USD,in_stock')],
    [
      'google-xml',
      buildFeed('<g:id>BOOK</g:id><title>Book</title><g:price>22</g:price><g:sale_price>15</g:sale_price>'),
    ],
  ])('keeps what is stored, in %s', async (format, file) => {
    const shop = await tillgate.openShop({ products: STORED });
    const before = await getProduct(shop, 'BOOK');
    expect(before).toMatchObject({ title: 'Book - A5', price: 1500, stock: 5, tax_class: 'zero', digital: true });
    expect(await uploadFile(shop, file)).toMatchObject({ format, changed: 1, counted: 0 });
    expect(await getProduct(shop, 'BOOK')).toEqual({ ...before, regular_price: 2200 });
  });

  test.each([
    ['a sale that is still to come', '2099-01-01', '2099-02-01', 2000],
    ['not a sale that has ended', '2001-01-01', '2001-02-01', 750],
  ])('keeps the dates of %s for a new sale price', async (_, startsAt, endsAt, price) => {
    const products = lines(
      'id,title,price,sale_price,sale_starts_at,sale_ends_at',
      `lamp,Lamp,20,8,${startsAt},${endsAt}`,
    );
    const shop = await tillgate.openShop({ products });
    await uploadFile(shop, lines('id,title,price,sale_price', 'lamp,Lamp,20,7.50'));
    expect(await getProduct(shop)).toMatchObject({ price });
  });

  test('differs from a blank cell, which clears the value', async () => {
    const shop = await tillgate.openShop({ products: STORED });
    await uploadFile(shop, lines('id,title,price,stock,tax_class,size,brand', 'BOOK,Book,12,,,,'));
    const cleared = { title: 'Book', options: [], price: 1200, stock: null, tax_class: null, brand: null };
    expect(await getProduct(shop, 'BOOK')).toMatchObject({ ...cleared, hsn: '4901' });
  });

  test('does not put back on sale a product that the merchant withdrew', async () => {
    const shop = await tillgate.openShop({ products: buildFile(3) });
    await shop.admin('PATCH', '/products/lamp', { active: false });
    await uploadFile(shop, buildFile(4));
    expect(await getProduct(shop)).toMatchObject({ active: false, stock: 4 });
    await uploadFile(shop, lines('id,title,price,active', 'lamp,Lamp,25,yes'));
    expect(await getProduct(shop)).toMatchObject({ active: true, stock: 4 });
  });

  test('lets a feed without counts take a product off sale and put it back, and a counted one stay counted', async () => {
    const shop = await tillgate.openShop({ products: buildFile(3) });
    const readStockAfter = async (availability) => {
      await uploadFile(
        shop,
        lines('id,title,price,availability', `lamp,Lamp,25,${availability}`, `mug,Mug,10,${availability}`),
      );
      return [await shop.stock('lamp'), await shop.stock('mug')];
    };
    expect(await readStockAfter('out_of_stock')).toEqual([0, 0]);
    expect(await readStockAfter('in_stock')).toEqual([0, null]);
  });

  test('leaves a new variant that Shopify tracks with no stock', async () => {
    const shop = await tillgate.openShop();
    await uploadFile(shop, lines('Handle,Title,Variant Price,Variant Inventory Tracker', 'bell,Bell,5,shopify'));
    expect(await shop.stock('bell')).toBe(0);
  });
});

test("an import is refused if the shop's currency changes while it uploads", async () => {
  const shop = new TestShop(tillgate.server, tillgate.stripe, {});
  await shop.change({});
  const url = `${tillgate.server.url}/admin/v1/shops/${shop.id}/products/import`;
  const upload = sendRequest(url, {
    method: 'POST',
    headers: { authorization: `Bearer ${ADMIN_KEY}`, 'content-type': 'text/csv' },
  });
  const response = new Promise((resolve) => upload.on('response', resolve));
  upload.write('id,title,price\n');
  await expect.poll(() => tillgate.server.services.shops.guess(shop.id)).toBeDefined();
  await shop.change({ currency: 'jpy' });
  upload.end('mug,Mug,12.50\n');
  expect(await json(await response)).toMatchObject({ code: 'currency_changed' });
  expect((await admin(tillgate.server, 'GET', `/shops/${shop.id}/products`)).body.data).toEqual([]);
});
