import { expect, test } from 'vitest';
import { faultsIn, NEWEST, specIsPresent } from '../support/acp-spec.ts';
import { codesOf, totalOf } from '../support/agent.ts';
import { send } from '../support/http.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();

const holding = (items, rest) => ({
  line_items: Object.entries(items).map(([id, quantity]) => ({ id, quantity })),
  ...rest,
});
const open = async (agent, items, rest) => (await agent.call('POST', '/carts', holding(items, rest))).body;

test('discovery lists carts', async () => {
  await tillgate.openShop();
  const { body } = await send('GET', `${tillgate.server.url}/.well-known/acp.json`);
  expect(body.capabilities.services).toContain('carts');
  if (specIsPresent) expect(faultsIn(body, NEWEST, 'DiscoveryResponse')).toEqual([]);
});

test('a cart has the lines and totals of a session without an address, and does not ask for one', async () => {
  const { agent } = await tillgate.openShop({ discounts: [{ percent: '10' }] });
  const items = { mug: 3, lamp: 1, ebook: 2 };
  const { status, body: cart } = await agent.call('POST', '/carts', holding(items));
  const { line_items, totals } = await agent.open({ items, address: undefined });
  expect([status, totalOf(cart)]).toEqual([201, 6390]);
  expect(cart).toMatchObject({ line_items, totals, currency: 'usd', messages: [] });
});

test('a cart is replaced whole, answers its last state when canceled, and is then gone', async () => {
  const { agent } = await tillgate.openShop();
  const { id, buyer } = await open(agent, { mug: 1 }, { buyer: { email: 'buyer@example.com' } });
  expect(buyer).toEqual({ email: 'buyer@example.com' });
  const { body: replaced } = await agent.call('PUT', `/carts/${id}`, holding({ lamp: 2 }));
  expect([totalOf(replaced), replaced.buyer]).toEqual([5000, undefined]);
  expect((await agent.call('GET', `/carts/${id}`)).body).toEqual(replaced);
  expect((await agent.call('POST', `/carts/${id}/cancel`)).body).toEqual(replaced);
  for (const [method, path, body] of [
    ['GET', ''],
    ['PUT', '', holding({ mug: 1 })],
    ['POST', '/cancel'],
  ])
    expect((await agent.call(method, `/carts/${id}${path}`, body)).status).toBe(404);
});

test('a cart holds no stock, and shows the prices and shortages of the moment', async () => {
  const shop = await tillgate.openShop();
  const { id } = await open(shop.agent, { mug: 1, lamp: 3 });
  await shop.agent.buy({ items: { lamp: 1 } });
  await shop.admin('PATCH', '/products/mug', { price: 1200 });
  const { body: cart } = await shop.agent.call('GET', `/carts/${id}`);
  expect([totalOf(cart), codesOf(cart), await shop.stock('lamp')]).toEqual([8700, ['out_of_stock'], 2]);
});

test("a cart is its key's own, and lasts a week", async () => {
  const shop = await tillgate.openShop();
  const { id } = await open(shop.agent, { mug: 1 });
  expect((await (await shop.newAgent()).call('GET', `/carts/${id}`)).status).toBe(404);
  await tillgate.advance(7 * 86_400);
  expect((await shop.agent.call('GET', `/carts/${id}`)).status).toBe(404);
  await open(shop.agent, { mug: 1 });
  expect(await tillgate.server.services.prisma.cart.count({ where: { id } })).toBe(0);
});

test('a retry gets its first answer, and a late one does not undo a newer change', async () => {
  const { agent } = await tillgate.openShop();
  const create = () => agent.call('POST', '/carts', holding({ mug: 1 }), { key: 'one' });
  const [{ body: cart }, twin] = await Promise.all([create(), create()]);
  expect(twin.body).toEqual(cart);
  const put = (mug) => agent.call('PUT', `/carts/${cart.id}`, holding({ mug }), { 'idempotency-key': `put-${mug}` });
  for (const mugs of [2, 3, 2]) await put(mugs);
  expect(totalOf((await agent.call('GET', `/carts/${cart.id}`)).body)).toBe(3000);
});

test('changes that race a cancel do not bring the cart back', async () => {
  const { agent } = await tillgate.openShop();
  const path = `/carts/${(await open(agent, { mug: 1 })).id}`;
  const put = (mug) => agent.call('PUT', path, holding({ mug }));
  const [, canceled] = await Promise.all([put(2), agent.call('POST', `${path}/cancel`), put(3), put(4)]);
  expect([canceled.status, (await agent.call('GET', path)).status]).toEqual([200, 404]);
});

test('what cannot be a cart is refused by name', async () => {
  const shop = await tillgate.openShop();
  const refusal = async (agent, body) => (await agent.call('POST', '/carts', body)).body;
  expect(await refusal(shop.agent, {})).toMatchObject({ code: 'missing', param: '$.line_items' });
  expect(await refusal(shop.agent, holding({ nothing: 1 }))).toMatchObject({ param: '$.line_items[0].id' });
  const mug = holding({ mug: 1 });
  expect((await refusal(shop.agent.speaking('2026-01-30'), mug)).code).toBe('version_without_carts');
  expect((await refusal(await shop.newAgent({ tools: ['search_products'] }), mug)).code).toBe('tool_not_allowed');
});
