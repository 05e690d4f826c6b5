// Each limit in docs/limits.md that no other test holds: a request at it is served, and one beyond it is told why not.
import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { BEHIND_A_PROXY } from '../oauth/connector.ts';
import { inDays, SCHEDULE } from '../support/airline.ts';
import { openPage, postForm } from '../support/buyer.ts';
import { openRoomyAirline } from '../support/desk.ts';
import { openHotels } from '../support/hotels.ts';
import { send } from '../support/http.ts';
import { onPostgres } from '../support/installation.ts';
import { times } from '../support/ledger.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';
import { HOTEL } from './scenes.ts';

const MIB = 2 ** 20;
const CART = '{"line_items":[{"id":"p0"}]}';
const FILE = { 'content-type': 'application/octet-stream' };

const listOf = (count, item) => Array.from({ length: count }, (_, index) => item(index));
const nested = (depth) => (depth === 0 ? 0 : [nested(depth - 1)]);

/** Rows that are blank, and so cost little to read. */
const padded = (file, bytes) =>
  Buffer.concat([Buffer.from(file), Buffer.alloc(bytes - file.length, `${' '.repeat(9999)}\n`)]);

describe.runIf(onPostgres)('limits', () => {
  const tillgate = useDedicatedTillgate(BEHIND_A_PROXY);
  let shop;
  let airline;
  let hotels;
  beforeAll(async () => {
    shop = await tillgate.openShop({
      products: ['id,title,price', ...listOf(501, (index) => `p${index},Product,1`)].join('\n'),
    });
    airline = await openRoomyAirline(tillgate);
    hotels = await openHotels(tillgate, [HOTEL]);
  });

  const create = (body, options) => shop.agent.call('POST', '/checkout_sessions', body, options);
  const withCart = (fields) => create({ ...JSON.parse(CART), ...fields });
  const stay = (more) => hotels.agent.attempt('search_stays', { place: 'Seattle', ...hotels.dates(0, 2), ...more });
  const leg = (index) => ({
    origin: index % 2 ? 'DEL' : 'BOM',
    destination: index % 2 ? 'BOM' : 'DEL',
    departure_date: inDays(30 + index),
  });

  test.each([
    ['bytes in a body', MIB, '1 MiB', (bytes) => create(CART.padEnd(bytes))],
    ['levels of nesting', 16, '16 deep', (depth) => withCart({ other: nested(depth - 1) })],
    ['values in a body', 50_000, '50000 values', (count) => withCart({ other: Array(count - 5).fill(0) })],
    ['characters in an idempotency key', 255, '255', (count) => create(CART, { key: 'k'.repeat(count) })],
    ['characters of metadata', 8192, '8192', (count) => withCart({ metadata: { a: 'm'.repeat(count - 8) } })],
    ['lines', 500, '500 items', (count) => create({ line_items: listOf(count, (index) => ({ id: `p${index}` })) })],
    ['units on a line', 1_000_000, '1000000', (quantity) => create({ line_items: [{ id: 'p0', quantity }] })],
    ['discount codes', 20, '20 items', (count) => withCart({ discounts: { codes: listOf(count, String) } })],
    [
      'seats',
      9,
      'up to 9 seats',
      (count) => airline.call('search_flights', { ...leg(0), adults: count - 1, child_ages: [7] }),
    ],
    ['legs', 6, '6 items', (count) => airline.call('search_multi_city_flights', { legs: listOf(count, leg) })],
    ['rooms', 8, 'at most 8', (rooms) => stay({ rooms })],
    ['nights', 30, '30 nights', (nights) => stay(hotels.dates(0, nights))],
    ['guests', 18, 'at most 18', (adults) => stay({ rooms: 8, adults })],
    [
      'minor units in an amount',
      999_999_999_999,
      '999999999999',
      (price) => shop.admin('PATCH', '/products/p500', { price }),
    ],
    ['rows in a page', 1000, 'at most 1000', (limit) => shop.admin('GET', `/orders?limit=${limit}`)],
    [
      'updates in bulk',
      5000,
      '5000 items',
      (count) =>
        shop.admin('POST', '/products/bulk', { updates: listOf(count, (index) => ({ id: `p${index}`, price: 100 })) }),
    ],
    [
      'bytes of hotels',
      8 * MIB,
      '8 MiB',
      (bytes) => hotels.admin('PUT', '/stays', JSON.stringify({ properties: [HOTEL] }).padEnd(bytes)),
    ],
    [
      'bytes of travellers',
      16 * MIB,
      '16 MiB',
      (bytes) => shop.admin('POST', '/travellers/import', padded('email,name\na@example.com,A\n', bytes), FILE),
    ],
    ['bytes of a schedule', 32 * MIB, '32 MiB', (bytes) => airline.importSchedule(padded(SCHEDULE, bytes))],
  ])('%s: %i', async (_, limit, words, call) => {
    const at = await call(limit);
    expect(at.status, at.text).toBeLessThan(300);
    const beyond = await call(limit + 1);
    expect([400, 413]).toContain(beyond.status);
    expect(beyond.body.message).toContain(words);
  });

  test("a chain's hotels may hold more values than other bodies may", async () => {
    const overrides = listOf(300, (index) => ({ from: inDays(index), to: inDays(index), rate: 9000 }));
    const properties = listOf(60, (index) => ({
      ...HOTEL,
      id: `h${index}`,
      rooms: [{ ...HOTEL.rooms[0], overrides }],
    }));
    const { status, text } = await shop.admin('PUT', '/stays', { properties });
    expect(status, text).toBe(200);
  });

  test('a form may have 16 KiB', async () => {
    const { continue_url } = (await create(CART)).body;
    const statusWith = async (bytes) => (await postForm(`${continue_url}/reopen`, { a: 'a'.repeat(bytes - 2) })).status;
    expect([await statusWith(16 * 1024), await statusWith(16 * 1024 + 1)]).toEqual([303, 413]);
  });

  test('a compressed body is not unpacked, and the sender is told so', async () => {
    const { status, body } = await create(gzipSync(CART), { 'content-encoding': 'gzip' });
    expect([status, body.message]).toEqual([400, expect.stringContaining('no Content-Encoding')]);
  });

  test('a link may be opened 300 times a minute, however often its secret was guessed at', async () => {
    const { continue_url } = (await create(CART)).body;
    expect((await openPage(`${continue_url}x`)).status).toBe(404);
    const statuses = (await times(301, () => send('GET', continue_url))).map(({ status }) => status);
    expect(statuses.sort()).toEqual([...Array(300).fill(200), 429]);
  });

  test('every route that takes no key counts towards the 600 a minute of an address', async () => {
    const headers = { 'x-forwarded-for': `10.${randomBytes(3).join('.')}`, 'tillgate-console': '1' };
    const routes = [
      ['GET', '/.well-known/acp.json'],
      ['GET', '/docs'],
      ['POST', `/webhooks/stripe/${shop.id}`, {}],
      ['POST', '/admin/v1/session/link', { token: 'a guess' }],
      ['DELETE', '/admin/v1/session'],
      ['GET', '/checkout/cs_none/guess'],
    ];
    const round = () =>
      Promise.all(
        routes.map(
          async ([method, path, body]) => (await send(method, shop.server.url + path, { headers, body })).status,
        ),
      );
    for (let rounds = 0; rounds < 600 / routes.length; rounds++) expect(await round()).not.toContain(429);
    expect(await round()).toEqual(routes.map(() => 429));
  });
});
