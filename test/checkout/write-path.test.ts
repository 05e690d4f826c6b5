import { setImmediate as nextTurn } from 'node:timers/promises';
import pg from 'pg';
import { afterEach, expect, test, vi } from 'vitest';
import { Callers } from '../../src/authority/callers.ts';
import { findAttempt } from '../../src/checkout/attempts.ts';
import { Journal } from '../../src/checkout/journal.ts';
import { openSession, updateSession } from '../../src/checkout/sessions.ts';
import { finalise } from '../../src/checkout/settling.ts';
import { advance } from '../../src/core/session.ts';
import { defineChange } from '../../src/platform/database/change.ts';
import { Conflict } from '../../src/platform/database/store.ts';
import { times } from '../support/ledger.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';

// Work on a timer follows no request, and would be counted with whichever one was under way.
const tillgate = useDedicatedTillgate({}, async ({ scheduler }) => {
  scheduler.repeat = () => async () => {};
});

afterEach(() => vi.restoreAllMocks());

/** The statements sent to Postgres while `work` runs. */
async function statementsDuring(work) {
  const spy = vi.spyOn(pg.Client.prototype, 'query').mockClear();
  await work();
  return spy.mock.calls;
}

test('create, update and get cost one round trip each, and complete two', async () => {
  const { agent } = await tillgate.openShop({ discounts: [{ code: 'TEN', percent: 10, max_uses: 5 }] });
  const cart = { items: { mug: 1, lamp: 1 }, discounts: { codes: ['TEN'] } };
  await agent.buy(cart);
  let id;

  expect(await statementsDuring(async () => ({ id } = await agent.open(cart)))).toHaveLength(1);
  expect(await statementsDuring(() => agent.update(id, { shipping: 'express' }))).toHaveLength(1);
  expect(await statementsDuring(() => agent.get(id))).toHaveLength(1);
  expect(await statementsDuring(() => agent.complete(id))).toHaveLength(2);
});

test('a process whose sessions others keep moving reads before it guesses, and stops once they leave off', async () => {
  const { agent } = await tillgate.openShop();
  const { services } = tillgate.server;
  const elsewhere = new Journal(services);
  async function updateAfterAnother() {
    const { id } = await agent.open();
    const session = await elsewhere.latest(id, true);
    const next = advance(session, session.status, session.updatedAtMs);
    await services.store.commit(session.shopId, [elsewhere.append({ actor: 'test', operation: 'update' }, next)]);
    return statementsDuring(() => agent.update(id));
  }
  expect((await updateAfterAnother()).length).toBeGreaterThan(2);
  expect(await updateAfterAnother()).toHaveLength(2);

  const { id } = await agent.open();
  for (let count = 0; count < 40; count++) await agent.get(id);
  expect(await statementsDuring(() => agent.update(id))).toHaveLength(1);
});

test('a checkout under way is answered before most of a crowd that came earlier to open theirs', async () => {
  const { agent } = await tillgate.openShop();
  const { services } = tillgate.server;
  const { id } = await agent.open({ items: { mug: 1 } });
  const caller = await services.callers.identify(agent.key);
  let opened = 0;
  const crowd = times(400, async () => {
    await openSession(services, { caller, operation: 'create' }, { items: [{ id: 'mug', quantity: 1 }] });
    opened++;
  });
  await nextTurn();
  await updateSession(services, { caller, operation: 'update' }, id, {});
  const ahead = opened;

  await crowd;
  expect(ahead).toBeLessThan(200);
  expect(opened).toBe(400);
});

test('a crowd whose key this process has not met costs no more reads than one caller', async () => {
  const { agent } = await tillgate.openShop();
  const { services } = tillgate.server;
  async function readsFor(size) {
    const callers = new Callers(services, services.shops);
    return (await statementsDuring(() => times(size, () => callers.identify(agent.key)))).length;
  }
  await readsFor(1);

  expect(await readsFor(200)).toBe(await readsFor(1));
});

const newCounter = defineChange({
  name: 'test_counters',
  columns: { shop_id: 'text', id: 'text', capacity: 'int' },
  writes: { insert: 'INSERT INTO counters (shop_id, id, capacity) SELECT * FROM test_counters' },
  failsIf: 'SELECT FROM test_counters WHERE capacity < 0',
});

function commit(shopId, ...counters) {
  const changes = counters.map(([id, capacity]) => newCounter({ shop_id: shopId, id, capacity }));
  return tillgate.server.services.store.commit(shopId, changes).then(
    () => 'committed',
    (error) => (error instanceof Conflict ? 'conflict' : error),
  );
}

const idsIn = async (shopId) =>
  (await tillgate.server.services.prisma.counter.findMany({ where: { shopId } })).map(({ id }) => id).sort();

test('commits that arrive together share one statement', async () => {
  expect(await statementsDuring(() => times(50, (index) => commit('sharing', [`c${index}`, 1])))).toHaveLength(1);
  expect(await idsIn('sharing')).toHaveLength(50);
});

test('in a shared statement, only the commits that a guard or a constraint refuses fail, and they fail whole', async () => {
  const outcomes = await Promise.all([
    commit('splitting', ['a', 1]),
    commit('splitting', ['b', 1], ['refused', -1]),
    commit('splitting', ['c', null]),
    commit('splitting', ['d', 1], ['a', 1]),
  ]);
  expect(outcomes).toEqual(['committed', 'conflict', 'committed', 'conflict']);
  expect(await idsIn('splitting')).toEqual(['a', 'c']);
});

test('two workers that finalise one payment in the same statement make one order, and fail nobody else', async () => {
  const shop = await tillgate.openShop();
  const { services } = tillgate.server;
  shop.fault('leave_pending');
  const { id } = await shop.agent.buy();
  const attempt = await findAttempt(services, shop.id, (await services.journal.latest(id, true)).attempt.id);
  const send = services.store.commit.bind(services.store);
  const held = [];
  const spy = vi
    .spyOn(services.store, 'commit')
    .mockImplementation((...args) => new Promise((resolve) => held.push(() => resolve(send(...args)))));
  const finalising = times(2, () => finalise(services, attempt, { paymentId: shop.intents()[0].id }));
  await vi.waitFor(() => expect(held).toHaveLength(2));
  spy.mockRestore();
  for (const release of held) release();

  const [bystander, [first, second]] = await Promise.all([commit('bystander', ['a', 1]), finalising]);
  expect([bystander, first.status, second.orderId]).toEqual(['committed', 'completed', first.orderId]);
});

test('text reaches Postgres as it is', async () => {
  const ids = ['', 'NULL', '"q" \\ {a,b}', "'; --", 'é€😀\n'];
  await commit('text', ...ids.map((id) => [id, 1]));
  expect(await idsIn('text')).toEqual(ids.sort());
});
