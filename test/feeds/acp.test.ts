import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startFeedSimulator } from '../../src/sandbox/feeds/simulator.ts';
import { faultsIn, NEWEST, specIsPresent } from '../support/acp-spec.ts';
import { useFleet } from '../support/fleet.ts';
import { serveApart } from '../support/installation.ts';
import { admin } from '../support/shop.ts';
import { endedRuns, manyProducts, problemsIn, sendNow, URLS } from './files.ts';

const fleet = useFleet(undefined, serveApart);

const MINUTE = 60;
const PRODUCTS = /\/products$/;
const CATALOGUE = `id,group_id,title,description,price,sale_price,stock,size,gtin,category
tee-s,tee,Tee - S,Soft,20.00,,1,S,4006381333931,Clothing
tee-m,tee,Tee - M,Soft,22.50,18.00,5,M,,Clothing
mug,,Mug,,10.00,,,,,
tee,,Golf tee,,1.00,,,,,
`;

let host: Awaited<ReturnType<typeof startFeedSimulator>>;
const requests = [];

beforeAll(async () => {
  host = await startFeedSimulator();
  host.onRequest = (request) => requests.push(request);
});
afterAll(() => host?.close());

/** A shop that is about to push. Whatever it sends during the test must satisfy the official schema. */
async function open(fields = {}) {
  const shop = await fleet.openShop({ products: CATALOGUE, ...fields });
  const own = () => requests.filter(({ apiKey, body }) => apiKey === shop.id && body);
  onTestFinished(async () => {
    await shop.change({ feeds: {} });
    for (const { method, body } of specIsPresent ? own() : []) {
      expect(faultsIn(body, NEWEST, method === 'POST' ? 'CreateFeedRequest' : 'UpsertProductsRequest', 'feed')).toEqual(
        [],
      );
    }
  });
  let seen = 0;
  return Object.assign(shop, {
    push: (settings) =>
      shop.change({ feeds: { ...URLS, acp: [{ id: 'agent', url: host.url, api_key: shop.id, ...settings }] } }),
    feeds: () => [...host.feeds.values()].filter(({ apiKey }) => apiKey === shop.id),
    held: (id) => shop.feeds()[0].products.get(id),
    fail: (effect, target) => host.faults.inject({ path: PRODUCTS, account: shop.id, ...target }, effect),
    /** The ids of the products that were sent since this was last asked. */
    news() {
      const ids = own().flatMap(({ body }) => body.products?.map(({ id }) => id) ?? []);
      const fresh = ids.slice(seen);
      seen = ids.length;
      return fresh;
    },
  });
}

async function loaded(fields, settings) {
  const shop = await open(fields);
  await shop.push(settings);
  expect((await endedRuns(shop, 1))[0].error).toBeNull();
  shop.news();
  return shop;
}

test("a full load creates the feed, and each variant in it checks out at the feed's price", async () => {
  const shop = await loaded();
  expect(shop.feeds()).toMatchObject([{ metadata: { target_country: 'US' } }]);
  expect(shop.held('group:tee')).toMatchObject({
    title: 'Tee',
    variants: [
      { id: 'tee-m', price: { amount: 1800, currency: 'USD' }, list_price: { amount: 2250, currency: 'USD' } },
      { id: 'tee-s', variant_options: [{ name: 'Size', value: 'S' }], barcodes: [{ value: '4006381333931' }] },
    ],
  });
  const variants = [...shop.feeds()[0].products.values()].flatMap((product) => product.variants);
  expect(variants).toHaveLength(4);
  for (const { id, price } of variants) {
    const bought = await shop.agent.speaking('2025-09-29').buy({ items: { [id]: 1 } });
    expect([bought.status, bought.line_items[0].subtotal]).toEqual(['completed', price.amount]);
  }
  expect((await shop.admin('GET', '')).body.feeds.acp).toEqual([
    { id: 'agent', url: `${host.url}/`, every_minutes: 15 },
  ]);
});

test('each scheduled run happens once across the processes, and sends only what changed', async () => {
  const shop = await loaded();
  await shop.agent.buy({ items: { 'tee-m': 1, mug: 1 } });
  await fleet.advance(15 * MINUTE);
  await endedRuns(shop, 2);
  expect(shop.news()).toEqual([]);

  await shop.agent.buy({ items: { 'tee-s': 1 } });
  await shop.admin('PATCH', '/products/mug', { active: false });
  await fleet.advance(15 * MINUTE);
  expect((await endedRuns(shop, 3))[2].report).toMatchObject({ items: 4, sent: 3, withdrawn: 1 });
  expect(shop.news()).toEqual(['mug', 'group:tee']);
  expect(shop.held('mug').variants[0].availability).toEqual({ available: false, status: 'discontinued' });
  expect(shop.held('group:tee').variants.map(({ availability }) => availability.status)).toEqual([
    'in_stock',
    'out_of_stock',
  ]);
});

test('a promotion goes out when it starts and ends, without waiting for the schedule', async () => {
  const nowMs = Date.parse((await admin(fleet.second, 'POST', '/sandbox/clock', { advance_seconds: 0 })).body.now);
  const [starts_at, ends_at] = [30, 60].map((minutes) => new Date(nowMs + minutes * 60_000).toISOString());
  const shop = await loaded(
    { discounts: [{ percent: 25, products: ['mug'], starts_at, ends_at }] },
    { every_minutes: 1440 },
  );
  for (const [index, amount] of [750, 1000].entries()) {
    await fleet.advance(30 * MINUTE);
    await endedRuns(shop, index + 2);
    expect([shop.news(), shop.held('mug').variants[0].price.amount]).toEqual([['mug'], amount]);
  }
});

test('a product whose variants have all moved is emptied, once', async () => {
  const shop = await loaded();
  await shop.import('id,group_id,title,price\ntee-s,shirt,Tee,20\ntee-m,,Tee,20\nmug,shirt,Mug,10');
  await sendNow(shop, 'agent');
  expect([shop.held('group:tee').variants, shop.held('mug').variants]).toEqual([[], []]);
  expect(shop.news()).toEqual(['tee-m', 'group:shirt', 'group:tee', 'mug']);
  await sendNow(shop, 'agent');
  expect(shop.news()).toEqual([]);
});

test('a lost reply makes no second feed, and a failed run is tried again', async () => {
  const shop = await open();
  shop.fail('drop_reply', { path: '/feeds' });
  shop.fail({ status: 503 });
  await shop.push();
  for (const [index, cause] of ['did not answer', 'answered 503'].entries()) {
    expect((await endedRuns(shop, index + 1))[index].error).toContain(cause);
    await fleet.advance(MINUTE);
  }
  expect((await endedRuns(shop, 3))[2]).toMatchObject({ status: 'succeeded', report: { sent: 4 } });
  expect(shop.feeds()).toHaveLength(1);
});

test('a price that comes back after a send with no answer is sent again', async () => {
  const shop = await loaded();
  await shop.admin('PATCH', '/products/mug', { price: 1 });
  shop.fail('drop_reply');
  await sendNow(shop, 'agent');
  await shop.admin('PATCH', '/products/mug', { price: 1000 });
  await sendNow(shop, 'agent');
  expect(shop.held('mug').variants[0].price.amount).toBe(1000);
});

test('a product that the receiver refuses is reported, and does not keep the others out', async () => {
  host.objectionTo = ({ id }) => (id === 'p3' ? 'No knives.' : undefined);
  const shop = await loaded({ products: manyProducts(9) });
  const [{ report }] = await endedRuns(shop, 1);
  expect(report).toMatchObject({ items: 8, sent: 8, left_out: 1 });
  expect(report.problems).toMatchObject([
    { code: 'refused', ids: ['p3'], message: expect.stringContaining('No knives.') },
  ]);
  host.objectionTo = () => undefined;
  await sendNow(shop, 'agent');
  expect(shop.news()).toEqual(['p3']);
});

test('a group that spans pages goes whole, up to its limit', async () => {
  const shop = await loaded({ products: manyProducts(2049, () => 'big') });
  expect(shop.held('group:big').variants).toHaveLength(2048);
  expect(problemsIn((await endedRuns(shop, 1))[0].report)).toEqual({ too_many_variants: ['p999'] });
});

test('a feed that the receiver has lost is made and loaded again, unless the shop named it', async () => {
  const shop = await loaded();
  const lostId = shop.feeds()[0].metadata.id;
  host.feeds.delete(lostId);
  await sendNow(shop, 'agent');
  expect(shop.feeds()[0].products.size).toBe(3);
  await shop.push({ feed_id: lostId });
  expect((await sendNow(shop, 'agent')).error).toContain(`no feed ${lostId}`);
});

test('a load that is cut off by a crash goes on from where it was', async () => {
  const shop = await open({ products: manyProducts(1200, () => '') });
  const taken = shop.fail('pause_after');
  const stalled = shop.fail('pause_before');
  await shop.push();
  await taken.arrived.then(taken.release);
  await stalled.arrived;
  // Either process may have taken the run.
  await Promise.all([fleet.first.kill(), fleet.second.kill()]);
  Object.assign(fleet.second, await serveApart(fleet.env));
  await fleet.advance(2 * MINUTE);
  const runs = await endedRuns(shop, 2);
  expect(runs).toMatchObject([{ error: 'The run was interrupted.' }, { status: 'succeeded', report: { sent: 700 } }]);
  expect(shop.feeds()[0].products.size).toBe(1200);
});

test('the sandbox has a receiver of its own', async () => {
  const shop = await open();
  await shop.push({ url: 'sandbox' });
  const { report } = await sendNow(shop, 'agent');
  expect(report).toMatchObject({ items: 4, left_out: 0 });
});
