// Makes this release's two databases, on Postgres and embedded, for upgrading.test.ts. Run it with `npm run fixture`.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { Sealer } from '../../../src/platform/sealing.ts';
import { VERSION } from '../../../src/platform/version.ts';
import { startStripeSimulator } from '../../../src/sandbox/stripe/simulator.ts';
import { SIMULATED_RECEIVER } from '../../../src/shops/feed-settings.ts';
import { URLS } from '../../feeds/files.ts';
import { BEHIND_A_PROXY, Connector } from '../../oauth/connector.ts';
import { LEAD_GUEST } from '../../support/agency.ts';
import { flightId, inDays } from '../../support/airline.ts';
import { openPage } from '../../support/buyer.ts';
import { advisedCases, apply } from '../../support/desk.ts';
import { dumpThrough } from '../../support/dump.ts';
import { administer, bookStay, CARD, delegateCard, IN_MUMBAI, openEmporium } from '../../support/emporium.ts';
import { newInstallation, onPostgres, serveApart } from '../../support/installation.ts';
import { TestOperator } from '../../support/operators.ts';
import { deliverEvents, placeOrder } from '../../support/orders.ts';
import { connectClient } from '../../support/postgres.ts';
import { startReceiver } from '../../support/receiver.ts';
import { admin, TestShop } from '../../support/shop.ts';
import { waitUntil } from '../../support/tillgate.ts';
import { ADULT, book, CONTACT, DAY, PARTNER, pay, seat } from '../../support/trips.ts';
import { packDirectory } from './directory-archive.ts';

const SECRET = 'the secret of a database that is kept for tests';
/** A payment is sent again only to the same address, so the test's simulator must be able to listen there too. */
const STRIPE_PORT = 24_242;
const BACKGROUND_WORK_MS = 8000;
const PASSPORT = { number: 'ZQ7654321', country: 'IN', expires_on: inDays(900) };
const TO_MUMBAI = { address: IN_MUMBAI, buyer: { email: CONTACT.email } };

async function sellGoods(shop) {
  const order = await placeOrder(shop, { ...TO_MUMBAI, items: { mug: 2, lamp: 1 } });
  await order.fulfil({ status: 'shipped', carrier: 'Post', tracking_number: 'P1' });
  await order.refund({ amount: 100 });
  await deliverEvents(shop);

  const receiver = await startReceiver();
  const told = await shop.newAgent({ webhook: receiver.settings });
  await told.buy(TO_MUMBAI);
  await waitUntil(async () => expect(await shop.list('webhook_deliveries')).toMatchObject([{ status: 'delivered' }]));
  // Nothing must call that port once it is someone else's.
  await administer(shop, 'DELETE', `/keys/${told.keyId}`);
  return order.id;
}

async function sellTravel(shop) {
  const trip = await book(shop.agent, { passengers: [{ ...ADULT, passport: PASSPORT }] });
  await trip.change({ seats: [seat('p1', '4A')] });
  await bookStay(shop.agent);
  await book(shop.agent, { passengers: [PARTNER], legs: [['BOM', 'DEL', DAY, 'TA3']] });
  await administer(shop, 'POST', `/flights/${flightId('TA3', DAY)}/cancel`, {});
  const [{ proposals }] = await advisedCases(shop);
  await apply(shop, proposals.slice(0, 1));
  return trip.id;
}

async function sellForSuppliers({ agent }) {
  const flights = await agent.use('search_flights', { origin: 'JFK', destination: 'ORD', departure_date: DAY });
  const stays = await agent.use('search_stays', { place: 'Seattle', check_in: inDays(30), check_out: inDays(32) });
  const passengers = [{ ...ADULT, gender: 'female', title: 'dr', passport: PASSPORT }];
  for (const details of [
    { offer_id: flights.offers[0].offer_id, passengers, contact: CONTACT },
    { offer_id: stays.offers[0].offer_id, ...LEAD_GUEST },
  ]) {
    const { body, text } = await pay(agent, await agent.use('create_booking_checkout', details));
    expect(body.status, text).toBe('completed');
  }
}

async function setUp(shop) {
  const feeds = { ...URLS, public_search: true, acp: [{ id: 'agent', url: SIMULATED_RECEIVER, api_key: 'key' }] };
  await shop.change({ feeds });
  await administer(shop, 'PUT', '/import-source', { url: `${shop.server.url}/healthz`, every_minutes: 1440 });
  await administer(shop, 'POST', '/policies/all/versions', { per_month_max: 9e7, applies_to: { everyone: true } });
  await administer(shop, 'PUT', `/travellers/${CONTACT.email}`, { last_name: 'Traveller', groups: ['staff'] });
  await administer(shop, 'POST', '/payment-methods', { ...CARD, groups: ['staff'] });
  await administer(shop, 'POST', '/operators', { email: 'invited@shop.example', role: 'read_only' });
}

/** What a later version must be able to finish. */
async function leaveUnfinished(shop) {
  const { agent } = shop;
  const open = await agent.open(TO_MUMBAI);
  await delegateCard(agent, open.id);
  const linked = await agent.open(TO_MUMBAI);
  expect((await (await openPage(linked.continue_url)).submit('pay', { provider: 'stripe' })).status).toBe(303);
  const careful = await shop.newAgent({ policy: { approval_above: 1 } });
  const waiting = await careful.buy(TO_MUMBAI);
  const cart = (await agent.call('POST', '/carts', { line_items: [{ id: 'mug', quantity: 1 }] })).body;
  const paying = await agent.open({ ...TO_MUMBAI, items: { lamp: 1 } });
  const paid = await agent.open(TO_MUMBAI);
  await agent.complete(paid.id, {}, { key: 'first' });
  const sessions = { open: open.id, waiting: waiting.id, paying: paying.id, paid: paid.id };
  return { sessions, cart: cart.id, link: new URL(open.continue_url).pathname, carefulKey: careful.key };
}

/** The admin API's answers about what has ended, by path. */
async function answersOf(shop) {
  const orders = await shop.list('orders');
  const lists = ['orders', 'invoices', 'policies', 'travellers', 'payment-methods', 'operators', 'approvals'];
  const paths = [
    ...lists.map((list) => `/${list}`),
    ...orders.flatMap(({ id }) => [`/orders/${id}`, `/orders/${id}/trace`]),
  ].map((path) => `/shops/${shop.id}${path}`);
  return Promise.all(paths.map(async (path) => [path, (await admin(shop.server, 'GET', path)).body]));
}

/** Rows that last only for the moments of an import, of a supplier's checkout or of catching up with an order. */
async function addFleetingRows(client) {
  await client.query(`INSERT INTO import_batches VALUES ('imp_cut_short', 0, '{mug}', '{}', '{stock:mug}', '{5}');
    INSERT INTO import_counts VALUES ('imp_cut_short', 0, '{stock:mug}', '{5}');
    UPDATE orders SET history = history`);
  const note = new Sealer(SECRET).seal({ token: 'kept' });
  await client.query(`INSERT INTO notes VALUES ('kept', $1, NULL, now(), now() + '1 hour')`, [note]);
}

/** `wx` fails if the file exists, because the fixture of a release is never made again. */
const writeFixtureFile = (name, contents) => writeFileSync(new URL(name, import.meta.url), contents, { flag: 'wx' });

async function dumpPostgres({ DATABASE_URL }) {
  const client = await connectClient(DATABASE_URL);
  onTestFinished(() => client.end());
  const queryRows = async (sql) => (await client.query(sql)).rows;
  expect(await queryRows(`SELECT topic FROM outbox WHERE due_at < now() + '2 minutes'`)).toEqual([]);
  expect(await queryRows('SELECT FROM stale_summaries')).toEqual([]);
  await addFleetingRows(client);
  const dump = await dumpThrough(queryRows);
  expect(Object.keys(dump).filter((table) => dump[table].length === 0)).toEqual([]);
  const options = ['--inserts', '--no-owner', '--no-privileges', DATABASE_URL];
  // Without psql's own commands, and settings that only some versions of Postgres have.
  return execFileSync('pg_dump', options, { encoding: 'utf8', maxBuffer: 2 ** 26 }).replace(
    /^(\\(un)?restrict|SET \w+_timeout) .*\n/gm,
    '',
  );
}

test.for([VERSION, `${VERSION}-embedded`])('make the database of %s', { timeout: 300_000 }, async (fixtureName) => {
  expect(onPostgres, 'TEST_DATABASE_URL is set').toBe(true);
  const embedded = fixtureName !== VERSION;
  const installation = await newInstallation({ embedded });
  const env = { ...installation.env, ...BEHIND_A_PROXY, TILLGATE_SECRET: SECRET, REDIS_URL: undefined };
  const [server, stripe] = [await serveApart(env), await startStripeSimulator({ port: STRIPE_PORT })];
  onTestFinished(() => Promise.all([server.kill(), stripe.close()]).then(installation.remove));
  const host = { openShop: (fields) => TestShop.open(server, stripe, fields) };
  const shop = await openEmporium(host);
  const agency = await host.openShop({ suppliers: { duffel: { type: 'duffel', access_token: 'duffel_test_kept' } } });

  await setUp(shop);
  const orders = { goods: await sellGoods(shop), trip: await sellTravel(shop) };
  await sellForSuppliers(agency);
  const operator = await TestOperator.of(shop, 'owner');
  const connector = await Connector.at(shop, {});
  const grant = { client: connector.clientId, tokens: await connector.connect() };
  const unfinished = await leaveUnfinished(shop);
  // The embedded database accepts no second connection through which to watch the outbox drain.
  await sleep(BACKGROUND_WORK_MS);
  const answers = Object.fromEntries([...(await answersOf(shop)), ...(await answersOf(agency))]);

  const pause = shop.fault('pause_before');
  shop.agent.complete(unfinished.sessions.paying).catch(() => {});
  await pause.arrived;
  await server.kill();
  pause.release();

  if (embedded) writeFixtureFile(`${fixtureName}.directory.zst`, packDirectory(env.TILLGATE_DATA_DIR));
  else writeFixtureFile(`${fixtureName}.sql.gz`, gzipSync(await dumpPostgres(env), { level: 9 }));
  const kept = { madeAt: new Date(), url: server.url, secret: SECRET, shop: shop.id, key: shop.agent.key };
  const facts = { ...kept, stripePort: STRIPE_PORT, operator: operator.email, grant, orders, ...unfinished, answers };
  writeFixtureFile(`${fixtureName}.json.gz`, gzipSync(JSON.stringify(facts), { level: 9 }));
});
