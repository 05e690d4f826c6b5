import { createHmac } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { send } from '../support/http.ts';
import { ADMIN_KEY, onPostgres, onRedis, serveHere } from '../support/installation.ts';
import { admin } from '../support/shop.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();

const search = ({ server, key }, query = '', headers = {}) =>
  send('GET', `${server.url}/v1/products${query}`, { headers: { authorization: `Bearer ${key}`, ...headers } });

const minutesFromNow = (minutes) => new Date(Date.now() + minutes * 60_000).toISOString();

async function secondServer() {
  const server = await serveHere(tillgate.env);
  onTestFinished(server.stop);
  return server;
}

describe('isolation', () => {
  test('a session is invisible to every other key, in its own shop or another', async () => {
    const [shop, other] = [await tillgate.openShop(), await tillgate.openShop()];
    const { id } = await shop.agent.open();
    for (const stranger of [await shop.newAgent(), other.agent]) {
      for (const call of ['get', 'update', 'complete', 'cancel']) expect((await stranger[call](id)).status).toBe(404);
    }
    expect((await shop.agent.get(id)).body.status).toBe('ready_for_payment');
  });

  test("one shop's products, orders, sessions and keys are not found under another", async () => {
    const [shop, other] = [
      await tillgate.openShop(),
      await tillgate.openShop({ products: 'id,title,price\nhat,Hat,1' }),
    ];
    const { id, order } = await shop.agent.buy();
    for (const path of [`/orders/${order.id}`, `/sessions/${id}`, '/products/mug']) {
      expect((await other.admin('GET', path)).status).toBe(404);
    }
    expect((await other.admin('DELETE', `/keys/${shop.agent.keyId}`)).status).toBe(404);
    expect(await other.list('orders')).toEqual([]);
    expect((await other.agent.create()).body.code).toBe('invalid_item_id');
    expect((await search(other.agent)).body.data).toMatchObject([{ id: 'hat' }]);
  });

  test("a shop's key and the admin key do not open each other's doors", async () => {
    const shop = await tillgate.openShop();
    expect((await shop.admin('GET', '', undefined, { authorization: `Bearer ${shop.agent.key}` })).status).toBe(401);
    for (const authorization of [`Bearer ${ADMIN_KEY}`, shop.agent.key, 'Bearer', undefined]) {
      const answer = await shop.agent.call('POST', '/checkout_sessions', '{', { authorization });
      expect(answer).toMatchObject({ status: 401, headers: { 'www-authenticate': 'Bearer' } });
    }
  });
});

describe('a revoked key gets 401 on its very next call', () => {
  test.each([
    ['a create', (agent) => agent.create()],
    ['a replay', (agent) => agent.create({}, { key: 'first' })],
    ['a read', (agent, id) => agent.get(id)],
    ['a payment', (agent, id) => agent.complete(id)],
    ['a bad field', (agent) => agent.create({ buyer: 1 })],
    ['bad JSON', (agent) => agent.call('POST', '/checkout_sessions', '{')],
    ['a bad content type', (agent) => agent.create({}, { 'content-type': 'text/plain' })],
    ['a bad version', (agent) => agent.create({}, { 'api-version': 'x' })],
    ['a bad idempotency key', (agent) => agent.create({}, { key: 'k'.repeat(256) })],
    ['a bad id', (agent) => agent.get('%00')],
    ['a search', (agent) => search(agent)],
    ['a bad search', (agent) => search(agent, '?limit=0')],
    ['a tool that it never had', (agent) => search(agent), { tools: ['create_checkout_session'] }],
    ['a call over its limit', (agent) => agent.create(), { rate_limit_per_minute: 1 }],
  ])('%s', async (_, call, key = {}) => {
    const shop = await tillgate.openShop({ key });
    const { body } = await shop.agent.create({}, { key: 'first' });
    await shop.admin('DELETE', `/keys/${shop.agent.keyId}`);
    expect(await call(shop.agent, body.id)).toMatchObject({ status: 401, body: { code: 'unauthorized' } });
    expect(shop.intents()).toEqual([]);
  });

  test.runIf(onPostgres)('through another server', async () => {
    const shop = await tillgate.openShop();
    const agent = shop.agent.through(await secondServer());
    const { id } = await agent.open();
    await shop.admin('DELETE', `/keys/${shop.agent.keyId}`);
    expect((await agent.complete(id)).status).toBe(401);
  });
});

describe("a key's settings", () => {
  test('tools hold at every door', async () => {
    const { agent } = await tillgate.openShop({ key: { tools: ['create_checkout_session'] } });
    const { id } = await agent.open();
    const calls = ['get', 'update', 'complete', 'cancel'].map((call) => agent[call](id));
    calls.push(search(agent), agent.call('POST', '/agentic_commerce/delegate_payment', {}));
    for (const answer of await Promise.all(calls)) {
      expect(answer).toMatchObject({ status: 403, body: { code: 'tool_not_allowed' } });
    }
  });

  test.each([
    [['127.0.0.0/8'], 200],
    [['::1', '127.0.0.1'], 200],
    [['203.0.113.0/24'], 403],
  ])(
    'with no proxy configured, %j is judged by the connection and not by X-Forwarded-For',
    async (allowed_cidrs, status) => {
      const { agent } = await tillgate.openShop({ key: { allowed_cidrs } });
      expect((await search(agent, '', { 'x-forwarded-for': '203.0.113.7' })).status).toBe(status);
    },
  );

  test('strict_headers requires all four headers and a long idempotency key', async () => {
    const { agent } = await tillgate.openShop({ key: { strict_headers: true } });
    const good = { 'request-id': 'r', timestamp: minutesFromNow(0), 'idempotency-key': 'k'.repeat(16) };
    for (const [name, value] of [
      ['API-Version', undefined],
      ['Request-Id', undefined],
      ['Timestamp', undefined],
      ['Timestamp', 'yesterday'],
      ['Idempotency-Key', undefined],
      ['Idempotency-Key', 'k'.repeat(15)],
    ]) {
      const answer = await agent.speaking('2026-01-30').create({}, { ...good, [name.toLowerCase()]: value });
      expect(answer).toMatchObject({ status: 400, body: { message: expect.stringContaining(name) } });
    }
    const { body } = await agent.create({}, good);
    expect((await agent.get(body.id, { ...good, 'idempotency-key': undefined })).status).toBe(200);
  });

  test('a signing secret requires a signature over the raw body, and a fresh timestamp', async () => {
    const { agent } = await tillgate.openShop({ key: { signing_secret: 'hush' } });
    const body = '{ "items": [{"id": "mug"}], "order_notes": "é" }';
    const sign = (text, encoding = 'base64', secret = 'hush') =>
      createHmac('sha256', secret).update(text).digest(encoding);
    const now = minutesFromNow(0);
    for (const [signature, timestamp, code] of [
      [sign(body), now, undefined],
      [sign(body, 'base64url'), minutesFromNow(-4), undefined],
      [sign(`${now}.${body}`), now, undefined],
      [sign(`${now}.${body}`), minutesFromNow(1), 'invalid_signature'],
      [sign(JSON.stringify(JSON.parse(body))), now, 'invalid_signature'],
      [sign(body, 'base64', 'other'), now, 'invalid_signature'],
      [undefined, now, 'invalid_signature'],
      [sign(body), minutesFromNow(-6), 'invalid_timestamp'],
      [sign(body), minutesFromNow(6), 'invalid_timestamp'],
      [sign(body), undefined, 'invalid_timestamp'],
    ]) {
      const answer = await agent.call('POST', '/checkout_sessions', body, { signature, timestamp });
      expect([answer.status, answer.body.code]).toEqual([code ? 401 : 201, code]);
    }
    expect((await search(agent, '', { timestamp: now })).status).toBe(401);
    expect((await search(agent, '', { timestamp: now, signature: sign('') })).status).toBe(200);
  });

  test('a rate limit counts every call of its own key, malformed ones too', async () => {
    const shop = await tillgate.openShop({ key: { rate_limit_per_minute: 2 } });
    expect((await search(shop.agent)).status).toBe(200);
    expect((await shop.agent.call('POST', '/checkout_sessions', '{')).status).toBe(400);
    const { status, headers } = await shop.agent.create();
    expect(status).toBe(429);
    expect(Number(headers['retry-after'])).toBeGreaterThan(0);
    expect((await shop.agent.call('POST', '/agentic_commerce/delegate_payment', {})).body.type).toBe(
      'rate_limit_exceeded',
    );
    expect((await (await shop.newAgent({ rate_limit_per_minute: 2 })).create()).status).toBe(201);
  });

  test.runIf(onPostgres && onRedis)('two servers share one rate limit', async () => {
    const server = await secondServer();
    const { agent } = await tillgate.openShop({ key: { rate_limit_per_minute: 2 } });
    const statuses = [];
    for (const caller of [agent, agent.through(server), agent.through(server), agent])
      statuses.push((await search(caller)).status);
    expect(statuses).toEqual([200, 200, 429, 429]);
  });
});

test('secrets are never read back or logged', async () => {
  const shop = await tillgate.openShop({ key: { signing_secret: 'hush-hush' } });
  await shop.agent.create();
  const keys = await shop.list('keys');
  expect(keys).toMatchObject([{ id: shop.agent.keyId, signed: true }]);
  const shops = [await shop.admin('PUT', '', shop.document), await admin(shop.server, 'GET', '/shops?limit=1000')];
  const seen = JSON.stringify([keys, shops, await shop.admin('GET', ''), shop.server.logs]);
  for (const secret of [shop.agent.key, shop.stripeKey, 'whsec_test', 'hush-hush', ADMIN_KEY]) {
    expect(seen).not.toContain(secret);
  }
});
