import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { cp, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { Sealer } from '../../src/platform/sealing.ts';
import { startStripeSimulator } from '../../src/sandbox/stripe/simulator.ts';
import { BEHIND_A_PROXY, Connector } from '../oauth/connector.ts';
import { inDays, openAirline } from '../support/airline.ts';
import { decideAsOperator } from '../support/approvals.ts';
import { dumpOf, tablesWith } from '../support/dump.ts';
import { CLI, newInstallation, onPostgres, serveHere } from '../support/installation.ts';
import { paidBack, placeOrder } from '../support/orders.ts';
import { advanceClock, TestShop } from '../support/shop.ts';
import { waitUntil } from '../support/tillgate.ts';
import { ADULT, book, findOffer, openCheckout, PARTNER, pay } from '../support/trips.ts';

let stripe;
beforeAll(async () => {
  stripe = await startStripeSimulator();
});
afterAll(() => stripe.close());

/** A database, and one server at a time that the shop's clients follow from restart to restart. */
async function install(options) {
  const installation = await newInstallation(options);
  const env = { ...installation.env, ...BEHIND_A_PROXY, REDIS_URL: undefined };
  const server = {};
  onTestFinished(async () => {
    await server.stop?.();
    await installation.remove();
  });
  async function restart(changes) {
    await server.stop?.();
    const PORT = server.url ? new URL(server.url).port : '0';
    Object.assign(server, await serveHere({ ...env, PORT, ...changes }));
  }
  return { env, server, restart, openShop: (fields) => TestShop.open(server, stripe, fields) };
}

const waitForLog = (server, words) => waitUntil(() => expect(server.logs.join()).toContain(words));
const NEW_SECRET = 'a new secret of at least 32 characters';

test('a rotation seals everything again, survives a restart, and breaks nothing that was handed out', async () => {
  const tillgate = await install();
  const { env, server, restart } = tillgate;
  await restart();
  const shop = await openAirline(tillgate);
  const passport = { number: 'ZQ7654321', country: 'IN', expires_on: inDays(900) };
  const order = await book(shop.agent, { passengers: [{ ...ADULT, passport }] });
  await shop.admin('POST', `/orders/${order.id}/fulfillments`, { status: 'processing' }, { 'idempotency-key': 'f' });
  const careful = await shop.newAgent({ policy: { approval_above: 1 } });
  const approved = await openCheckout(careful, { passengers: [{ ...PARTNER, passport }] });
  await pay(careful, approved);
  await decideAsOperator(shop);
  const { offer_id } = await findOffer(shop.agent);
  const makeKey = async () => (await shop.admin('POST', '/keys', { name: 'Once' }, { 'idempotency-key': 'k' })).body;
  const key = await makeKey();
  const connector = await Connector.at(shop, {});
  const tokens = await connector.connect();
  const old = new RegExp(new Sealer(NEW_SECRET, env.TILLGATE_SECRET).oldMark);
  expect(tablesWith(await dumpOf(server), old)).toEqual(expect.arrayContaining(['journal', 'keys', 'orders', 'shops']));

  const both = { TILLGATE_SECRET: NEW_SECRET, TILLGATE_OLD_SECRET: env.TILLGATE_SECRET };
  await restart(both);
  await waitForLog(server, 'is under way');
  await expect(restart({ TILLGATE_SECRET: NEW_SECRET })).rejects.toThrow('A rotation has not finished');
  await restart(both);
  await waitUntil(async () => {
    if (server.logs.join().includes('has finished')) return;
    await advanceClock(server, 301);
    await expect.poll(() => server.logs.join(), { timeout: 3000 }).toContain('has finished');
  });
  await expect(restart()).rejects.toThrow('TILLGATE_SECRET is not the one');

  await restart({ TILLGATE_SECRET: NEW_SECRET });
  expect(tablesWith(await dumpOf(server), old)).toEqual([]);
  expect(tablesWith(await dumpOf(server, { opened: true }), /ZQ7654321/)).toEqual(['journal', 'orders']);
  expect([await makeKey(), await connector.statusWith(tokens)]).toEqual([key, 200]);
  expect((await shop.agent.attempt('get_flight_details', { offer_id })).status).toBe(200);
  expect((await pay(careful, approved)).body.status).toBe('completed');
  expect((await shop.admin('POST', `/orders/${order.id}/refunds`, { amount: 100 })).status).toBe(201);
}, 120_000);

test.runIf(onPostgres).for([
  ['has only the old secret', undefined],
  ['still has both secrets of the rotation before', 'the secret that was rotated out last year'],
])('a rotation waits for the last process that %s', async ([, TILLGATE_OLD_SECRET]) => {
  const { env, server, restart, openShop } = await install();
  await restart({ TILLGATE_OLD_SECRET });
  const shop = await openShop();
  const ahead = await serveHere({ ...env, TILLGATE_SECRET: NEW_SECRET, TILLGATE_OLD_SECRET: env.TILLGATE_SECRET });
  try {
    await waitForLog(ahead, 'begins once every process');
    const { agent } = await TestShop.open(ahead, stripe);
    expect((await agent.through(server).buy()).status).toBe('completed');
    await server.stop();
    await waitForLog(ahead, 'is under way');
    expect((await shop.agent.through(ahead).buy()).status).toBe('completed');
  } finally {
    await ahead.stop();
  }
});

test.runIf(onPostgres)("the docs' dump and restore keep orders, and finish a payment that was under way", async () => {
  const { env, server, restart, openShop } = await install();
  const fresh = await newInstallation({ migrated: false });
  const cwd = await mkdtemp(join(inject('scratch'), 'backup-'));
  function fromDocs(program, { DATABASE_URL }) {
    const [line] = new RegExp(`^${program} .*`, 'm').exec(readFileSync('docs/data.md', 'utf8'));
    return promisify(execFile)('sh', ['-c', line], { cwd, env: { PATH: process.env.PATH, DATABASE_URL } });
  }
  await restart();
  const shop = await openShop();
  const order = await placeOrder(shop);
  const { id } = await shop.agent.open();
  const fault = shop.fault('pause_after');
  const paying = shop.agent.complete(id);
  await fault.arrived;
  await fromDocs('pg_dump', env);
  fault.release();
  await paying;
  const later = await placeOrder(shop);

  try {
    await fromDocs('pg_restore', fresh.env);
    await restart({ DATABASE_URL: fresh.env.DATABASE_URL });
    await advanceClock(server, 60);
    await waitUntil(async () => expect((await shop.agent.get(id)).body.status).toBe('completed'));
    expect([(await later.read()).code, shop.charges().length, paidBack(shop)]).toEqual(['not_found', 3, []]);
    expect((await order.refund({ amount: 100 })).status).toBe(201);
  } finally {
    await server.stop();
    await fresh.remove();
  }
});

test("a copy of the embedded database's folder restores it, and moves whole to an empty server", async () => {
  const { env, server, restart, openShop } = await install({ embedded: true });
  await restart();
  const shop = await openShop({ name: 'A "quoted", (bracketed) \\ café' });
  const order = await placeOrder(shop, { items: { lamp: 1 } });
  await order.fulfil({ status: 'shipped' });
  await server.stop();
  const TILLGATE_DATA_DIR = `${env.TILLGATE_DATA_DIR}-copy`;
  await cp(env.TILLGATE_DATA_DIR, TILLGATE_DATA_DIR, { recursive: true });
  await restart({ TILLGATE_DATA_DIR });
  expect((await order.read()).status).toBe('shipped');
  if (!onPostgres) return;

  const target = await newInstallation({ migrated: false });
  const { DATABASE_URL } = target.env;
  const move = () =>
    promisify(execFile)(process.execPath, [CLI, 'move-database'], { env: { DATABASE_URL, TILLGATE_DATA_DIR } });
  try {
    await expect(move()).rejects.toThrow('Another Tillgate is using');
    await server.stop();
    expect((await move()).stdout).toMatch(/^Moved \d+ rows/);
    await expect(move()).rejects.toThrow('is not empty');
    await restart({ DATABASE_URL });
    expect((await order.refund({ amount: 100 })).status).toBe(201);
    await placeOrder(shop, { items: { lamp: 1 } });
    expect([await shop.stock('lamp'), (await shop.list('orders')).length]).toEqual([1, 2]);
    expect(JSON.stringify(await shop.agent.use('search_products', { query: 'lamp' }))).toContain('Lamp');
  } finally {
    await server.stop();
    await target.remove();
  }
}, 120_000);
