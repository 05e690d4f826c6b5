import { describe, expect, test } from 'vitest';
import { NEWEST, VERSIONS } from '../support/acp-spec.ts';
import { admin, PRODUCTS } from '../support/shop.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();

const K = { key: 'k' };
const ADMIN_K = { 'idempotency-key': 'k' };
const HOUR = 3600;

function expectReplay(again, first) {
  expect(first.headers['idempotent-replayed']).toBeUndefined();
  expect(again).toMatchObject({ status: first.status, text: first.text, headers: { 'idempotent-replayed': 'true' } });
}

const conflict = (status = 422) => ({ status, body: { type: 'invalid_request', code: 'idempotency_conflict' } });

describe.each(VERSIONS)('in %s', (version) => {
  test('every POST replays its first answer after the shop and the session have moved on', async () => {
    const shop = await tillgate.openShop();
    const agent = shop.agent.speaking(version);
    const [{ id }, abandoned] = [await agent.open(), await agent.open()];
    const posts = [
      (extra) => agent.create(extra, K),
      (extra) => agent.update(id, { shipping: 'express', ...extra }, K),
      (extra) => agent.update(id, { shipping: 'drone', ...extra }, { key: 'refused' }),
      (extra) => agent.update(id, { buyer: 1, ...extra }, { key: 'malformed' }),
      (extra) => agent.complete(id, { token: 'spt_declined', ...extra }, { key: 'declined' }),
      (extra) => agent.complete(id, extra, K),
      (extra) => agent.cancel(abandoned.id, extra, K),
    ];
    const firsts = [];
    for (const post of posts) firsts.push(await post({}));
    expect(firsts.map(({ status }) => status)).toEqual([201, 200, 400, 400, 200, 200, 200]);

    await shop.admin('PATCH', '/products/mug', { price: 1, title: 'Cup' });
    await shop.change({ links: {}, shipping: [{ id: 'drone', title: 'Drone', amount: 1 }] });
    await tillgate.advance(HOUR);
    for (const [index, post] of posts.entries()) {
      expectReplay(await post({}), firsts[index]);
      expect(await post({ unknown_field: 1 })).toMatchObject(conflict(version === NEWEST ? 422 : 409));
    }
    expect(shop.intents()).toHaveLength(2);
  });

  test('a key is required only in the newest version, and may have 255 characters', async () => {
    const agent = (await tillgate.openShop()).agent.speaking(version);
    const { body } = await agent.create({}, { 'idempotency-key': undefined });
    expect(body.code).toBe(version === NEWEST ? 'idempotency_key_required' : undefined);
    expect((await agent.create({}, { key: 'k'.repeat(255) })).status).toBe(201);
    expect((await agent.create({}, { key: 'k'.repeat(256) })).body.code).toBe('invalid_idempotency_key');
  });
});

test('a key is scoped to its caller and its path', async () => {
  const shop = await tillgate.openShop();
  const [mine, theirs] = [await shop.agent.create({}, K), await (await shop.newAgent()).create({}, K)];
  expect(theirs.body.id).not.toBe(mine.body.id);
  for (const { id } of [mine.body, await shop.agent.open()]) {
    expect((await shop.agent.update(id, {}, K)).body.id).toBe(id);
  }
});

test.each([
  ['another order of keys, spacing and escapes', '{ "x": [1, 2], "items": [{"quantity": 1, "id": "\\u006dug"}] }', 201],
  ['1.0 for 1', '{"items":[{"id":"mug","quantity":1.0}],"x":[1,2]}', 201],
  ['another order in an array', '{"items":[{"id":"mug","quantity":1}],"x":[2,1]}', 422],
  ['null for an absent field', '{"items":[{"id":"mug","quantity":1}],"x":[1,2],"buyer":null}', 422],
  ['an added __proto__', '{"items":[{"id":"mug","quantity":1}],"x":[1,2],"__proto__":1}', 422],
  ['a body that is invalid', '{"items":1}', 422],
])('bodies are compared as JSON values: %s', async (_, second, status) => {
  const { agent } = await tillgate.openShop();
  await agent.call('POST', '/checkout_sessions', '{"items":[{"id":"mug","quantity":1}],"x":[1,2]}', K);
  expect((await agent.call('POST', '/checkout_sessions', second, K)).status).toBe(status);
});

test('simultaneous requests under one key make one session', async () => {
  const { agent } = await tillgate.openShop();
  const answers = await Promise.all(Array.from({ length: 10 }, () => agent.create({}, K)));
  expect(new Set(answers.map(({ text }) => text)).size).toBe(1);
  expect(answers.filter(({ headers }) => !headers['idempotent-replayed'])).toMatchObject([{ status: 201 }]);
});

test('a retry while the payment is under way is told to wait', async () => {
  const shop = await tillgate.openShop();
  const { id } = await shop.agent.open();
  const pause = shop.fault('pause_before');
  const first = shop.agent.complete(id, {}, K);
  await pause.arrived;
  expect(await shop.agent.complete(id, {}, K)).toMatchObject({
    status: 409,
    headers: { 'retry-after': '1' },
    body: { code: 'idempotency_in_flight' },
  });
  expect(await shop.agent.complete(id, { token: 'spt_other' }, K)).toMatchObject(conflict());
  pause.release();
  const completed = await first;
  expectReplay(await shop.agent.complete(id, {}, K), completed);
});

test('a 5xx is not kept', async () => {
  const shop = await tillgate.openShop();
  const { id } = await shop.agent.open();
  const outage = shop.fault({ status: 401 }, { times: 10 });
  expect((await shop.agent.complete(id, {}, K)).status).toBe(503);
  outage.release();
  const retry = await shop.agent.complete(id, {}, K);
  expect(retry.body.status).toBe('completed');
  expect(retry.headers['idempotent-replayed']).toBeUndefined();
});

test('a key is kept for 24 hours and is then new', async () => {
  const { agent } = await tillgate.openShop();
  const first = await agent.create({}, K);
  await tillgate.advance(24 * HOUR - 60);
  expectReplay(await agent.create({}, K), first);
  await tillgate.advance(60);
  const second = await agent.create({ items: { lamp: 1 } }, K);
  expect(second.status).toBe(201);
  expectReplay(await agent.create({ items: { lamp: 1 } }, K), second);
});

describe('the admin API', () => {
  test.each([
    ['a new key', (shop, name) => shop.admin('POST', '/keys', { name }, ADMIN_K)],
    ['a refused body', (shop, name) => shop.admin('POST', '/keys', { name, profile: 'none' }, ADMIN_K)],
    [
      'a refused case',
      (shop, note) => shop.admin('POST', '/cases/none/resolution', { resolution: 'handled', note }, ADMIN_K),
    ],
    ['an import', (shop, id) => shop.import(`${PRODUCTS}${id},Bowl,1.00,,\n`, ADMIN_K)],
    [
      'a move of the clock',
      (shop, { length }) => admin(shop.server, 'POST', '/sandbox/clock', { advance_seconds: length }, ADMIN_K),
    ],
  ])('replays %s, and notices another body', async (_, post) => {
    const shop = await tillgate.openShop();
    const first = await post(shop, 'one');
    expectReplay(await post(shop, 'one'), first);
    expect(await post(shop, 'another')).toMatchObject(conflict());
  });

  test('makes one key for simultaneous requests, and a bad body cannot reuse their idempotency key', async () => {
    const shop = await tillgate.openShop();
    await Promise.all([1, 2, 3].map(() => shop.admin('POST', '/keys', { name: 'Twin' }, ADMIN_K)));
    expect((await shop.list('keys')).filter(({ name }) => name === 'Twin')).toHaveLength(1);
    expect(await shop.admin('POST', '/keys', {}, ADMIN_K)).toMatchObject(conflict());
  });
});
