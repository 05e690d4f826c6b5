import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { MAX_HELD_BYTES } from '../../src/doors/http/traffic.ts';
import { NEWEST } from '../support/acp-spec.ts';
import { ADMIN_KEY, onPostgres } from '../support/installation.ts';
import { PRODUCTS } from '../support/shop.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const MIB = 2 ** 20;
const CART = JSON.stringify({ line_items: [{ id: 'mug' }] });

/** A POST whose headers have gone, and whose body the test writes. Without a length, it goes in chunks. */
function begin({ server }, path, bearer, length) {
  const headers = {
    authorization: `Bearer ${bearer}`,
    'content-type': 'application/json',
    'api-version': NEWEST,
    'idempotency-key': crypto.randomUUID(),
    ...(length && { 'content-length': length }),
  };
  const sending = request(server.url + path, { method: 'POST', headers, agent: false });
  onTestFinished(() => sending.destroy());
  sending.on('error', () => {}).flushHeaders();
  const answer = new Promise((resolve) => sending.on('response', resolve)).then(async (response) => ({
    status: response.statusCode,
    ...JSON.parse(await text(response)),
  }));
  return Object.assign(sending, { answer });
}

describe.runIf(onPostgres)('the bodies under way', () => {
  const tillgate = useDedicatedTillgate();
  let shop;
  beforeAll(async () => {
    shop = await tillgate.openShop();
  });

  const create = (length) => begin(shop, '/carts', shop.agent.key, length);
  const codeOf = async (body, length) => (await create(length).end(body).answer).code;
  const large = CART.padEnd(MIB / 2);

  test.each([
    ['declare their length', large.length, ' '],
    ['come in chunks', undefined, large],
  ])('that %s fill the room for large ones, leave room for small ones, and give it back', async (_, length, start) => {
    const holders = [];
    const hold = () => holders[holders.push(create(length)) - 1].write(start);
    while (holders.length < MAX_HELD_BYTES / 2 / large.length) hold();
    await waitUntil(async () => {
      // A probe that gets in may cost a holder its place.
      hold();
      expect([await codeOf(large, large.length), await codeOf(large)]).toEqual(['overloaded', 'overloaded']);
    });
    expect([await codeOf(CART, CART.length), await codeOf(CART)]).toEqual([undefined, undefined]);
    expect((await create(MIB + 1).answer).code).toBe('body_too_large');

    const fewBytesManyValues = JSON.stringify({ line_items: Array(20_000).fill({}) });
    expect(await codeOf(fewBytesManyValues, fewBytesManyValues.length)).toBe('overloaded');

    for (const holder of holders) holder.destroy();
    await waitUntil(async () => expect(await codeOf(large)).toBeUndefined());
  });

  test('are refused beyond their limit though they come in chunks', async () => {
    expect(await codeOf(CART.padEnd(MIB))).toBeUndefined();
    expect(await codeOf(CART.padEnd(MIB + 1))).toBe('body_too_large');
  });
});

describe.runIf(onPostgres)('a slow client', () => {
  const tillgate = useDedicatedTillgate({ TILLGATE_SLOW_CLIENT_SECONDS: '1' });

  test('that sends a body is cut off, unless it is a file', async () => {
    const shop = await tillgate.openShop();
    const importing = begin(shop, `/admin/v1/shops/${shop.id}/products/import`, ADMIN_KEY);
    importing.write(PRODUCTS.slice(0, 10));
    for (const length of [CART.length, undefined]) {
      const creating = begin(shop, '/carts', shop.agent.key, length);
      creating.write('{');
      expect(await creating.answer).toMatchObject({ status: 408, message: 'The request did not arrive in time.' });
    }
    expect(await importing.end(PRODUCTS.slice(10)).answer).toMatchObject({ status: 200, imported: 3 });
  });

  test('that reads no answer is cut off, and one that waits as long on a provider is not', async () => {
    const shop = await tillgate.openShop();
    const pause = shop.fault('pause_after');
    const completing = shop.agent.complete((await shop.agent.open()).id);
    await pause.arrived;

    const socket = connect(new URL(shop.server.url).port, '127.0.0.1').on('error', () => {});
    onTestFinished(() => socket.destroy());
    const port = await once(socket, 'connect').then(() => socket.localPort);
    const accepted = new Promise((resolve) => {
      const watch = ({ socket: theirs }) => theirs.remotePort === port && resolve(theirs);
      subscribe('http.server.request.start', watch);
      onTestFinished(() => unsubscribe('http.server.request.start', watch));
    });
    // More than the two ends of a connection can buffer.
    socket.write('GET /docs/static/swagger-ui-bundle.js HTTP/1.1\r\nHost: test\r\n\r\n'.repeat(9));
    const theirs = await accepted;
    await waitUntil(() => expect(theirs.destroyed).toBe(true));

    pause.release();
    expect((await completing).body.status).toBe('completed');
  });
});
