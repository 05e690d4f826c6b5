import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { isRead } from '../../src/authority/tools.ts';
import { inDays, openAirline } from '../support/airline.ts';
import { useFleet } from '../support/fleet.ts';
import { CLI } from '../support/installation.ts';
import { MUG_TOTAL } from '../support/shop.ts';
import { connect, FAMILY, keyed, opening, paying } from './clients.ts';

const fleet = useFleet();

describe.each([
  { sdk: '2.x', over: 'http' },
  { sdk: '2.x', over: 'stdio' },
  { sdk: '1.x', over: 'http' },
  { sdk: '1.x', over: 'stdio' },
])('the official $sdk client over $over', (way) => {
  it('buys a product', async () => {
    const shop = await fleet.openShop();
    const { use, client } = await connect(shop.agent, way);
    const { data } = await use('search_products', { query: 'mug' });
    const { id } = await use('create_checkout_session', opening(data[0].id));
    const { order } = await use('complete_checkout_session', paying(id));
    expect(await shop.list('orders')).toMatchObject([{ id: order.id, total: MUG_TOTAL }]);
    const { contents } = await client.readResource({ uri: 'ui://tillgate/checkout' });
    expect(contents[0].mimeType).toBe('text/html;profile=mcp-app');
  });

  it('goes from a search to tickets, and cancels them', async () => {
    const shop = await openAirline(fleet);
    const { use } = await connect(shop.agent, way);
    const [{ code: origin }] = (await use('resolve_place', { query: 'Bombay' })).places;
    const dates = { departure_date: inDays(20), return_date: inDays(24) };
    const found = await use('search_flights', { origin, destination: 'DEL', ...dates, adults: 2, child_ages: [8] });
    expect(Buffer.byteLength(JSON.stringify(found))).toBeLessThan(6000);
    const [{ offer_id, total }] = found.offers;
    const { quote_id, payment_url, next_steps } = await use('create_booking_checkout', keyed({ offer_id, ...FAMILY }));
    expect(next_steps[0]).toContain(payment_url);
    const { order } = await use('complete_booking', keyed({ quote_id, payment_token: 'spt_ok' }));
    expect(order.tickets).toHaveLength(3);
    expect(shop.charges()).toMatchObject([{ amount: total }]);
    const quoted = await use('quote_cancellation', keyed({ order_id: order.order_id }));
    const canceled = await use('confirm_cancellation', keyed({ quote_id: quoted.quote_id }));
    expect(canceled).toMatchObject({ confirmed: true, refunded: quoted.refund });
  });
});

describe('a call sent on two connections to two processes', () => {
  it('gives one order, with the same key and with a new one', async () => {
    const shop = await fleet.openShop();
    const [one, two] = await Promise.all([0, 1].map((index) => connect(fleet.either(shop.agent, index))));
    const creation = opening();
    const [{ id }, twin] = await Promise.all([one, two].map(({ use }) => use('create_checkout_session', creation)));
    expect(twin.id).toBe(id);
    const call = paying(id, 'spt_slow');
    const sends = [
      [one, call],
      [two, call],
      [two, { ...call, meta: keyed() }],
    ];
    const paid = await Promise.all(sends.map(([{ use }, input]) => use('complete_checkout_session', input)));
    const [order, ...others] = await shop.list('orders');
    expect(paid.map((session) => session.order.id)).toEqual([order.id, order.id, order.id]);
    expect([others.length, shop.charges().length]).toEqual([0, 1]);
  });

  it('gives one booking, and one set of tickets', async () => {
    const shop = await openAirline(fleet);
    const [one, two] = await Promise.all([0, 1].map((index) => connect(fleet.either(shop.agent, index))));
    const trip = { origin: 'BOM', destination: 'DEL', departure_date: inDays(20), adults: 2, child_ages: [8] };
    const [{ offer_id }] = (await one.use('search_flights', trip)).offers;
    const { quote_id } = await two.use('create_booking_checkout', keyed({ offer_id, ...FAMILY }));
    const call = keyed({ quote_id, payment_token: 'spt_slow' });
    const [{ order }, ...twins] = await Promise.all([
      one.use('complete_booking', call),
      two.use('complete_booking', call),
      two.use('complete_booking', { ...call, ...keyed() }),
    ]);
    expect(twins.map((twin) => twin.order.tickets)).toEqual([order.tickets, order.tickets]);
    expect([order.tickets.length, shop.charges().length]).toEqual([3, 1]);
  });
});

describe('tillgate mcp', () => {
  async function run(env, lines = []) {
    const child = spawn(process.execPath, [CLI, 'mcp'], { env });
    child.stdin.end(lines.map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\r\n`).join(''));
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { stdout, stderr, code };
  }

  it('has no tool that writes when it is read-only', async () => {
    const { names } = await connect((await fleet.openShop()).agent, { over: 'stdio', readOnly: true });
    expect(names).toContain('search_products');
    expect(names.filter((name) => !isRead(name))).toEqual([]);
  });

  it('stops at once with the fix, and nothing on stdout', async () => {
    const stranger = createServer((_request, response) => response.end('Hello'));
    await once(stranger.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => stranger.close());
    const elsewhere = { TILLGATE_URL: `http://127.0.0.1:${stranger.address().port}`, TILLGATE_KEY: 'tg_wrong' };
    const stops = async (env, fix) =>
      expect(await run(env)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(fix) });
    await stops({ TILLGATE_URL: fleet.first.url }, 'Set TILLGATE_KEY');
    await stops({ ...elsewhere, TILLGATE_URL: 'shop' }, 'Set TILLGATE_URL');
    await stops({ ...elsewhere, TILLGATE_URL: fleet.first.url }, 'refused TILLGATE_KEY');
    await stops(elsewhere, 'not as Tillgate does');
    await once(stranger.close(), 'close');
    await stops(elsewhere, 'Start it with');
  });

  it('answers every request under its own id, whatever refuses it, and outlives a bad line', async () => {
    const { agent, server } = await fleet.openShop({ key: { tools: ['search_products'] } });
    const calling = (id, name, input) => ({
      jsonrpc: '2.0',
      id,
      method: 'tools/call',
      params: { name, arguments: input },
    });
    const { stdout, code } = await run({ TILLGATE_URL: `${server.url}/mcp/`, TILLGATE_KEY: agent.key }, [
      'not JSON',
      '',
      { jsonrpc: '2.0', method: 'notifications/initialized' },
      calling('barred', 'get_checkout_session', { id: 'cs_1' }),
      calling('unreadable', 'search_products', { query: '\0' }),
      calling(0, 'search_products', {}),
    ]);
    const answers = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(Object.fromEntries(answers.map(({ id, error }) => [id, error?.code ?? 'result']))).toEqual({
      null: -32700,
      barred: -32000,
      unreadable: -32600,
      0: 'result',
    });
    expect(code).toBe(0);
  });
});
