import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { startDuffelSimulator } from '../../src/sandbox/duffel/simulator.ts';
import { duffelAccount, LEAD_GUEST } from '../support/agency.ts';
import { dayFrom } from '../support/hotels.ts';
import { CLI, newInstallation, serveHere, uniqueName } from '../support/installation.ts';
import { admin } from '../support/shop.ts';
import { useSharedTillgate } from '../support/tillgate.ts';
import { connect } from './clients.ts';

const tillgate = useSharedTillgate();
const duffel = await startDuffelSimulator();
afterAll(() => duffel.close());

const TOOLS = ['resolve_place', 'search_flights', 'search_stays', 'search_cars'];
const inDays = (days) => dayFrom(new Date().toISOString(), days);
const FLIGHT = { origin: 'LHR', destination: 'JFK', departure_date: inDays(30) };
const STAY = { place: 'New York', check_in: inDays(30), check_out: inDays(32) };
const CAR = { place: 'JFK', pickup_at: `${inDays(30)}T10:00`, dropoff_at: `${inDays(32)}T10:00` };

async function searchAll({ use, names }) {
  expect(names).toEqual(TOOLS);
  expect((await use('resolve_place', { query: 'Big Apple' })).places[0].code).toBe('NYC');
  return [await use('search_flights', FLIGHT), await use('search_stays', STAY), await use('search_cars', CAR)];
}

const firstOf = ({ offers, cars }) => (offers ?? cars)[0];

describe('a shop with Duffel and no payments', () => {
  async function searchShop() {
    const { settings, account } = duffelAccount(duffel);
    const shop = await tillgate.openShop({ suppliers: { duffel: settings } });
    const earlier = await shop.agent.open();
    await shop.change({ payments: undefined });
    account.currency = 'GBP';
    return Object.assign(shop, { account, earlier });
  }

  test("searches in Duffel's currency, and never speaks of booking", async () => {
    const connection = await connect((await searchShop()).agent);
    const { client, tools, use } = connection;
    const answers = await searchAll(connection);
    expect(answers.map(firstOf)).toMatchObject(
      Array(3).fill({ currency: 'gbp', total_display: expect.stringMatching(/^£/) }),
    );
    expect(JSON.stringify([client.getInstructions(), tools, answers])).not.toMatch(/checkout|book|payment|USD|\$\d/i);
    const { offers } = await use('search_stays', { ...STAY, max_total: firstOf(answers[1]).total });
    expect(offers).toHaveLength(1);
    expect((await use('search_flights', { ...FLIGHT, max_total: firstOf(answers[0]).total })).offers).not.toEqual([]);
    const all = await use('search_stays', { ...STAY, property_id: offers[0].property_id });
    expect(all.offers.map(({ plan }) => plan)).toContain('Pay at the hotel');
  });

  test('sells nothing through any door', async () => {
    const shop = await searchShop();
    const { agent } = shop;
    shop.account.currency = 'USD';
    const connection = await connect(agent);
    const offers = (await searchAll(connection)).slice(0, 2).map((answer) => firstOf(answer).offer_id);
    const answers = await Promise.all([
      ...offers.map((offer_id) => agent.attempt('create_booking_checkout', { offer_id, ...LEAD_GUEST })),
      ...[...offers, 'mug'].map((id) => agent.create({ items: { [id]: 1 } })),
      agent.call('POST', '/carts', { line_items: [{ id: 'mug' }] }),
    ]);
    expect(answers.map(({ status, body }) => [status, body.code])).toEqual(Array(6).fill([403, 'search_only']));
    expect((await agent.complete(shop.earlier.id)).status).toBeGreaterThanOrEqual(400);
    await expect(connection.attempt('create_booking_checkout', {})).rejects.toThrow('There is no tool');
    expect([shop.intents(), await shop.list('orders')]).toEqual([[], []]);
  });

  test('may have a live token outside the sandbox, where a shop without Duffel needs payments', async () => {
    const { env, remove } = await newInstallation();
    const server = await serveHere({ ...env, TILLGATE_SANDBOX: '' });
    onTestFinished(() => server.stop().then(remove));
    // The shop is only saved. Nothing asks Duffel anything.
    const suppliers = { duffel: { type: 'duffel', access_token: 'duffel_live_placeholder' } };
    const save = (to, more) =>
      admin(to, 'PUT', '/shops/search', { name: 'Search', currency: 'usd', country: 'US', ...more });
    expect((await save(server, { suppliers })).status).toBe(200);
    expect((await save(server, {})).body.param).toBe('$.payments');
    expect((await save(tillgate.server, { suppliers })).body.param).toBe('$.suppliers.duffel');
  });
});

describe('tillgate search', { timeout: 180_000 }, () => {
  const env = {
    DUFFEL_TOKEN: 'duffel_test_command',
    TILLGATE_SANDBOX: '1',
    TILLGATE_DATA_DIR: join(inject('scratch'), uniqueName('search')),
    // A real shop's settings may well be in the environment.
    DATABASE_URL: 'not for this command',
  };

  test('serves two clients at once over stdio', async () => {
    for (const sdk of ['2.x', '1.x']) {
      const answers = await searchAll(await connect({}, { sdk, over: { args: ['search'], env } }));
      expect(answers.map(firstOf)).toMatchObject(Array(3).fill({ total: expect.any(Number) }));
    }
  });

  test('prints what to paste for HTTP, with a key that outlasts a restart', async () => {
    async function start() {
      const child = spawn(process.execPath, [CLI, 'search', '--http'], { env: { ...env, PORT: '0' } });
      onTestFinished(() => child.kill('SIGKILL'));
      const [printed] = await once(child.stdout, 'data');
      const { url, headers } = JSON.parse(/\{.*\}/s.exec(printed)[0]).mcpServers.tillgate;
      return { child, server: { url: url.replace(/\/mcp$/, '') }, key: headers.Authorization.replace('Bearer ', '') };
    }
    const { child, key } = await start();
    child.kill();
    await once(child, 'exit');
    const { server } = await start();
    expect((await searchAll(await connect({ server, key }))).map(firstOf)).not.toContain(undefined);
  });

  test.each([
    ['', 'Set DUFFEL_TOKEN'],
    ['sk_test_1', 'Set DUFFEL_TOKEN'],
    ['duffel_live_placeholder', 'The sandbox refuses live'],
  ])('says what is wrong with the token "%s"', (token, advice) => {
    const options = { env: { ...env, DUFFEL_TOKEN: token }, encoding: 'utf8' };
    expect(spawnSync(process.execPath, [CLI, 'search'], options)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining(advice),
    });
  });
});
