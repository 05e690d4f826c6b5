import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { startEmbedded } from '../../src/platform/database/embedded.ts';
import { migrate } from '../../src/platform/database/migrate.ts';
import { listTables } from '../../src/platform/database/tables.ts';
import { startStripeSimulator } from '../../src/sandbox/stripe/simulator.ts';
import { BEHIND_A_PROXY, Connector } from '../oauth/connector.ts';
import { Agent } from '../support/agent.ts';
import { decideAsOperator } from '../support/approvals.ts';
import { openPage } from '../support/buyer.ts';
import { dumpOf, tablesWith } from '../support/dump.ts';
import { administer, IN_MUMBAI } from '../support/emporium.ts';
import { ADMIN_KEY, newInstallation, serveHere } from '../support/installation.ts';
import { TestOperator } from '../support/operators.ts';
import { readPdf } from '../support/papers.ts';
import { connectClient } from '../support/postgres.ts';
import { admin, advanceClock, TestShop } from '../support/shop.ts';
import { waitUntil } from '../support/tillgate.ts';
import { unpackDirectory } from './releases/directory-archive.ts';

const RELEASES = new URL('releases/', import.meta.url);
const fixtureNames = readdirSync(RELEASES).flatMap((name) => /^(.+)\.json\.gz$/.exec(name)?.[1] ?? []);
const readFixtureFile = (name) => readFileSync(new URL(name, RELEASES));
const readGzippedText = (name) => gunzipSync(readFixtureFile(name)).toString();
const isDataDirectory = (fixtureName) => fixtureName.endsWith('-embedded');

async function readAllRows(client) {
  const query = async (sql) => (await client.query(sql)).rows;
  const rows = {};
  for (const { name } of await listTables(query))
    rows[name] = (await query(`SELECT to_jsonb(whole) AS row FROM ${name} whole`)).map(({ row }) => row);
  return rows;
}

/** Restores a fixture, which is a SQL dump or a data directory, and migrates it. Returns its rows before and after. */
async function restoreAndMigrate({ DATABASE_URL, TILLGATE_DATA_DIR }, fixtureName) {
  if (isDataDirectory(fixtureName)) {
    rmSync(TILLGATE_DATA_DIR, { recursive: true });
    unpackDirectory(readFixtureFile(`${fixtureName}.directory.zst`), TILLGATE_DATA_DIR);
  }
  const embedded = DATABASE_URL ? undefined : await startEmbedded(TILLGATE_DATA_DIR);
  const client = await (embedded?.pool.connect() ?? connectClient(DATABASE_URL));
  try {
    if (!isDataDirectory(fixtureName)) {
      await client.query(`${readGzippedText(`${fixtureName}.sql.gz`)}; SET search_path = public`);
    }
    const before = await readAllRows(client);
    await migrate(client);
    return { before, after: await readAllRows(client) };
  } finally {
    await (embedded ? client.release() : client.end());
    await embedded?.stop();
  }
}

describe.each(fixtureNames)('the database of %s', (fixtureName) => {
  const made = JSON.parse(readGzippedText(`${fixtureName}.json.gz`));
  const { sessions, orders } = made;
  let [installation, rows, stripe, server, shop, agent] = [];

  beforeAll(async () => {
    // It is opened at the moment that it was made, so nothing in it has expired, whatever today is.
    vi.useFakeTimers({ toFake: ['Date'], now: new Date(made.madeAt), shouldAdvanceTime: true });
    installation = await newInstallation(isDataDirectory(fixtureName) ? { embedded: true } : { migrated: false });
    rows = await restoreAndMigrate(installation.env, fixtureName);
    const itsOwn = { TILLGATE_SECRET: made.secret, TILLGATE_PUBLIC_URL: made.url, REDIS_URL: undefined };
    stripe = await startStripeSimulator({ port: made.stripePort });
    server = await serveHere({ ...installation.env, ...BEHIND_A_PROXY, ...itsOwn });
    shop = Object.assign(new TestShop(server, stripe, {}), { id: made.shop, stripeKey: `sk_test_${made.shop}` });
    agent = new Agent(server, made.key);
  });
  afterAll(async () => {
    await server?.stop();
    await stripe?.close();
    vi.useRealTimers();
    await installation?.remove();
  });

  test('keeps every row of every table', () => {
    expect(rows.before.orders).toHaveLength(Object.keys(made.answers).filter((path) => path.endsWith('/trace')).length);
    for (const [table, before] of Object.entries(rows.before)) {
      const columns = Object.keys(before[0] ?? {});
      const spelt = (all) => all.map((row) => JSON.stringify(columns.map((column) => row[column]))).sort();
      expect(spelt(rows.after[table]), table).toEqual(spelt(before));
    }
  });

  test('is read as its own release read it', async () => {
    for (const [path, answer] of Object.entries(made.answers))
      expect((await admin(server, 'GET', path)).body, path).toMatchObject(answer);

    const replay = await agent.complete(sessions.paid, {}, { key: 'first' });
    expect([replay.body.status, replay.headers['idempotent-replayed']]).toEqual(['completed', 'true']);
    expect((await agent.call('GET', `/carts/${made.cart}`)).status).toBe(200);
    expect((await openPage(server.url + made.link)).words).toContain('Mug');
    expect(tablesWith(await dumpOf(server, { opened: true }), /ZQ7654321/)).toEqual(['journal', 'orders']);

    const wordsOf = async (path) => {
      const headers = { authorization: `Bearer ${ADMIN_KEY}` };
      const file = await fetch(`${server.url}/admin/v1/shops/${shop.id}${path}`, { headers });
      return (await readPdf(await file.arrayBuffer())).words;
    };
    const [invoice] = await shop.list('invoices');
    expect(await wordsOf(`/invoices/${invoice.id}/pdf`)).toContain(invoice.number);
    expect(await wordsOf(`/orders/${orders.trip}/booking/pdf`)).toContain('4A');
  });

  test('has the units of its unshipped orders committed', async () => {
    const levels = Object.fromEntries((await shop.list('products')).map((product) => [product.id, product]));
    // One order has shipped two mugs and a lamp. Two others have a mug each, and a payment holds a lamp.
    expect(levels.mug).toMatchObject({ on_hand: null, committed: 2 });
    expect(levels.lamp).toMatchObject({ on_hand: 2, stock: 1 });
  });

  test('still lets in its operator and the assistant that a person connected', async () => {
    expect((await new TestOperator(server, made.operator).signIn()).status).toBe(200);
    const connector = new Connector(shop, made.grant.client);
    expect(await connector.statusWith(made.grant.tokens)).toBe(200);
    expect(await connector.statusWith((await connector.refresh(made.grant.tokens)).body)).toBe(200);
  });

  test('finishes what was under way, and goes on selling with its stock and its invoice numbers', async () => {
    await advanceClock(server, 60);
    await waitUntil(async () => expect((await agent.get(sessions.paying)).body.status).toBe('completed'));
    expect(shop.charges()).toHaveLength(1);
    expect((await agent.complete(sessions.open)).body.status).toBe('completed');
    await decideAsOperator(shop);
    expect((await new Agent(server, made.carefulKey).complete(sessions.waiting)).body.status).toBe('completed');
    await administer(shop, 'POST', `/orders/${orders.goods}/fulfillments`, { status: 'delivered' });
    const { quote_id } = await agent.use('quote_change', {
      order_id: orders.trip,
      addons: [{ addon_id: 'bag' }],
    });
    expect((await agent.use('confirm_change', { quote_id, payment_token: 'spt_ok' })).confirmed).toBe(true);

    const { order } = await agent.buy({ address: IN_MUMBAI, items: { lamp: 1 } });
    await administer(shop, 'POST', `/orders/${order.id}/refunds`, { amount: 100 });
    // Of three: one sold before, one whose payment was under way, and this one.
    expect(await shop.stock('lamp')).toBe(0);
    await waitUntil(async () => {
      const documents = await shop.list('invoices');
      expect(documents.filter(({ order_id }) => order_id === order.id)).toHaveLength(2);
      const serials = documents.filter(({ kind }) => kind === 'invoice').map(({ number }) => +/\d+$/.exec(number)[0]);
      expect(serials.sort((a, b) => a - b)).toEqual(serials.map((_, index) => index + 1));
    });
  });
});
