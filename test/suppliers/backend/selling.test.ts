import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sum } from '../../../src/core/money.ts';
import { Targets } from '../../../src/platform/targets.ts';
import { connect, opening, paying } from '../../mcp/clients.ts';
import { VERSIONS } from '../../support/acp-spec.ts';
import { ADDRESS, Agent, codesOf, totalOf } from '../../support/agent.ts';
import { openPage } from '../../support/buyer.ts';
import { newInstallation, serveHere } from '../../support/installation.ts';
import { createKeyHeader, placeOrder, units } from '../../support/orders.ts';
import { admin, MUG_TOTAL } from '../../support/shop.ts';
import { useDedicatedTillgate, waitUntil } from '../../support/tillgate.ts';
import { backendAt, newSecret, spawnBackend, useBackends } from './rig.ts';

const tillgate = useDedicatedTillgate();
const backends = useBackends();
const openShop = (fields) => backends.openShop(tillgate, fields);

const KETTLE = { items: { kettle: 1 } };
/** To California by ground: 3499 + 210 + 92, and 695 + 42 + 19. Each tax is rounded up, as Tillgate never would. */
const KETTLE_TOTAL = 4557;

const statusesOf = (shop) => shop.intents().map(({ status }) => status);

/** Moves the clock on until recovery has brought this about. */
const inTime = (assertions) =>
  waitUntil(async () => {
    await tillgate.advance(30);
    await assertions();
  });

describe("a backend's prices", () => {
  test.each(VERSIONS)(
    'are what an agent that speaks ACP %s pays, and what the backend is then told',
    async (version) => {
      const { shop, agent, store } = await openShop();
      const session = await agent.speaking(version).buy(KETTLE);
      expect([session.status, totalOf(session), totalOf(session, 'tax')]).toEqual(['completed', KETTLE_TOTAL, 363]);
      expect(shop.charges()).toMatchObject([{ amount: KETTLE_TOTAL }]);
      expect(store.ledger().map(({ commit }) => commit)).toMatchObject([
        {
          shop: shop.id,
          test: true,
          checkout_id: session.id,
          lines: [{ id: 'kettle', quantity: 1, unit_price: 3499, total: 3801 }],
          shipping: { id: 'ground', price: 695, total: 756 },
          address: ADDRESS,
          payment: { provider: 'stripe', reference: shop.charges()[0].id, amount: KETTLE_TOTAL },
        },
      ]);
    },
  );

  test("reach MCP, a cart and the buyer's page", async () => {
    const { shop, agent } = await openShop();
    const cart = await agent.call('POST', '/carts', { line_items: [{ id: 'tea' }, { id: 'tea' }] });
    expect(totalOf(cart.body)).toBe(1554);
    const { use } = await connect(agent);
    const { id, continue_url } = await use('create_checkout_session', opening('kettle'));
    const page = await openPage(continue_url);
    expect(page.words).toMatch(/Kettle.*State tax \(6%\)\$2\.52District tax \(2\.625%\)\$1\.11Total\$45\.57/);
    await page.submit('shipping', { option_id: 'air' });
    await use('complete_checkout_session', paying(id));
    expect(shop.charges()).toMatchObject([{ amount: 3801 + 2059 }]);
  });

  test("take the backend's codes, and say why another does nothing", async () => {
    const { agent, store } = await openShop({ discounts: [{ code: 'OURS', percent: '50' }] });
    const codes = ['fiveoff', 'shipfree', 'winter', 'OURS'];
    const session = await agent.buy({ items: { tea: 1, kettle: 1 }, shipping: 'air', discounts: { codes } });
    expect(session.line_items.map(({ id }) => id)).toEqual(['li_tea', 'li_kettle']);
    expect(session.discounts).toMatchObject({
      applied: [
        { code: 'FIVEOFF', allocations: [{ amount: 91 }, { amount: 409 }] },
        { code: 'SHIPFREE', amount: 695 },
      ],
      rejected: [
        { reason: 'discount_code_expired', message: 'The winter sale is over.' },
        { code: 'OURS', reason: 'discount_code_invalid' },
      ],
    });
    expect(session.totals).toContainEqual({ type: 'discount', display_text: 'Shipping discount', amount: 695 });
    expect(store.ledger()[0].commit).toMatchObject({ codes: ['FIVEOFF', 'SHIPFREE'], total: totalOf(session) });
  });

  test('are refunded line by line to the cent, however the backend rounded', async () => {
    const { shop, store } = await openShop();
    const baskets = fc.record({ tea: fc.integer({ min: 1, max: 3 }), recipes: fc.integer({ min: 1, max: 2 }) });
    const refundsAreExact = async (items) => {
      const order = await placeOrder(shop, { items, discounts: { codes: ['FIVEOFF'] } });
      const { lines, shipping } = store.ledger().at(-1).commit;
      for (const { id, quantity, total } of lines) {
        const refunds = [];
        while (refunds.length < quantity)
          refunds.push(await order.refund({ line_items: units({ [`li_${id}`]: 1 }) }, createKeyHeader()));
        expect(sum(refunds, ({ body }) => body.amount)).toBe(total);
      }
      expect((await order.refund({ shipping: true })).body.amount).toBe(shipping.total);
    };
    await fc.assert(fc.property(baskets, refundsAreExact), { seed: 8, numRuns: 4 });
  });

  test.each([
    ['too many are asked for', { items: { kettle: 6 } }, 'out_of_stock', 'Only 5 left of Kettle.'],
    ['there is no address', { address: undefined }, 'missing', 'An address is needed'],
    ['the country is unknown', { address: { ...ADDRESS, country: 'Atlantis' } }, 'invalid', 'is not recognised'],
    ['no option serves the address', { address: { ...ADDRESS, country: 'CA' } }, 'region_restricted', 'does not ship'],
    ['the backend objects', { address: { ...ADDRESS, line_one: 'PO Box 1' } }, 'invalid', 'a PO box'],
  ])('cannot be paid while %s', async (_, fields, code, words) => {
    const { shop, agent } = await openShop();
    const { status, messages } = await agent.buy({ ...KETTLE, ...fields });
    expect([status, shop.intents()]).toEqual(['not_ready_for_payment', []]);
    expect(messages).toMatchObject([{ code, content: expect.stringContaining(words) }]);
  });

  test('need no address for a download, and name an item that the backend lacks', async () => {
    const { agent } = await openShop();
    expect((await agent.buy({ items: { recipes: 1 }, address: undefined })).status).toBe('completed');
    const { status, body } = await agent.create({ items: { tea: 1, mug: 1 } });
    expect([status, body.code, body.param]).toEqual([400, 'invalid_item_id', '$.line_items[1].id']);
  });

  test('can be paid although a title holds what a database cannot', async () => {
    const { agent, store } = await openShop();
    store.catalogue.get('kettle').title = 'Steel\0kettle\ud800';
    expect((await agent.buy(KETTLE)).status).toBe('completed');
    expect(store.ledger()[0].commit.lines[0].title).toBe('Steel kettle ');
  });

  test('are not charged once they have moved', async () => {
    const { shop, agent, store } = await openShop();
    const { id } = await agent.open(KETTLE);
    store.catalogue.get('kettle').price += 100;
    expect([codesOf((await agent.complete(id)).body), shop.intents()]).toEqual([['price_change'], []]);
  });

  const withLine = (change) => (quote) => ({ ...quote, lines: [{ ...quote.lines[0], ...change }] });

  test.each([
    [(quote) => ({ ...quote, total: quote.total - 1 }), 'its total is 4556, but its lines and shipping add up to 4557'],
    [withLine({ unit_price: 3400 }), 'has a total of 3801, but 3400 less discounts of 0 plus taxes of 302 is 3702'],
    [withLine({ discounts: [{ name: 'All', amount: 3500 }] }), 'has discounts of 3500 on a price of 3499'],
    [withLine({ unit_price: 34.99 }), 'lines[0].unit_price: must be a whole number of minor units'],
    [withLine({ quantity: 2 }), 'were asked for, and it has 2'],
    [withLine({ id: 'tea' }), 'were asked for, and it has none'],
    [withLine({ image_url: 'javascript:alert(1)' }), 'lines[0].image_url'],
    [(quote) => ({ ...quote, lines: [...quote.lines, ...quote.lines] }), 'it has 2 lines for 1 items'],
    [(quote) => ({ ...quote, currency: 'EUR' }), 'it is in eur, and the shop sells in usd'],
    [(quote) => ({ ...quote, shipping_id: 'drone' }), 'shipping_id names none of its shipping options'],
    [(quote) => ({ ...quote, padding: 'x'.repeat(1 << 20) }), 'the reply has more than 1048576 bytes'],
  ])('are refused when wrong, and the log says why: %#', async (distort, cause) => {
    const { shop, agent, backend } = await openShop();
    const { id } = await agent.open(KETTLE);
    backend.distort = distort;
    for (const { status, body } of [await agent.create(KETTLE), await agent.complete(id)]) {
      expect([status, body.code]).toEqual([503, 'supplier_unavailable']);
    }
    expect(shop.intents()).toEqual([]);
    expect(tillgate.server.logs.findLast((line) => line.includes(shop.id) && line.includes('cause'))).toContain(cause);
  });
});

describe('a commit', () => {
  test('that is declined voids the payment, and tells the buyer why', async () => {
    const { shop, agent, backend, store } = await openShop();
    const paused = backend.fault('commit', 'pause_before');
    const bought = agent.buy(KETTLE);
    await paused.arrived;
    store.catalogue.get('kettle').stock = 0;
    paused.release();
    expect((await bought).messages[0].content).toBe('Kettle has sold out. Nothing was charged.');
    await waitUntil(() => expect(statusesOf(shop)).toEqual(['canceled']));
  });

  test('that makes an order at another total is canceled, and never charged', async () => {
    const { shop, agent, backend, store } = await openShop();
    backend.distort = (reply, call) => (call === 'commit' ? { ...reply, total: reply.total + 1 } : reply);
    await agent.buy(KETTLE);
    await waitUntil(() => expect([statusesOf(shop), store.orders.size, store.ledger()]).toEqual([['canceled'], 1, []]));
  });

  test('that is still on its way when we look is barred, so its late arrival makes no order', async () => {
    const { shop, agent, backend, store } = await openShop();
    const { id } = await agent.open(KETTLE);
    const stuck = backend.fault('commit', { status: 504 });
    await agent.complete(id);
    await stuck.arrived;
    await inTime(() => expect(statusesOf(shop)).toEqual(['canceled']));
    const attempt = await tillgate.server.services.prisma.attempt.findFirst({ where: { sessionId: id } });
    expect(store.commit({ reference: attempt.id })).toMatchObject({ status: 'canceled' });
  });

  test('that is queued leaves the money authorised until the backend has decided', async () => {
    const { shop, agent, backend, store } = await openShop();
    backend.fault('commit', 'leave_pending');
    expect([(await agent.buy(KETTLE)).status, statusesOf(shop)]).toEqual([
      'complete_in_progress',
      ['requires_capture'],
    ]);
    store.work();
    await inTime(() => expect([statusesOf(shop), store.ledger().length]).toEqual([['succeeded'], 1]));
  });

  test('is undone when the shop cancels the order, or becomes a case if the goods have left', async () => {
    const { shop, store } = await openShop();
    const fields = { ...KETTLE, discounts: { codes: ['FIVEOFF'] } };
    const orders = [await placeOrder(shop, fields), await placeOrder(shop, fields)];
    const [, shipped] = store.ledger();
    shipped.shipped = true;
    for (const order of orders) expect((await order.cancel({})).status).toBe(200);
    await waitUntil(async () => {
      expect(store.ledger()).toEqual([shipped]);
      expect(await shop.list('cases')).toMatchObject([{ kind: 'booking_unpaid' }]);
    });
  });
});

test('stock is held while the buyer is at the payment page, and let go if they leave', async () => {
  const { agent, store } = await openShop();
  store.catalogue.get('kettle').stock = 1;
  const { id, continue_url } = await agent.open({ ...KETTLE, buyer: { email: 'buyer@example.com' } });
  expect((await (await openPage(continue_url)).submit('pay')).status).toBe(303);
  expect(codesOf(await agent.open(KETTLE))).toEqual(['out_of_stock']);
  await agent.cancel(id);
  await waitUntil(() => expect(store.holds.size).toBe(0));
});

describe('with commit alone', () => {
  test('prices and stock are kept here, and the backend gets the whole order', async () => {
    const { shop, agent, store } = await openShop({ calls: ['commit'] });
    const session = await agent.buy({ items: { lamp: 1 } });
    expect([session.status, await shop.stock('lamp')]).toEqual(['completed', 2]);
    const lines = [{ id: 'lamp', title: 'Lamp', taxes: [{ name: 'Sales tax', percent: 8.25, amount: 206 }] }];
    expect(store.ledger()).toMatchObject([{ commit: { lines, shipping: { id: 'standard' }, total: 3206 } }]);
  });

  test('a commit is repeated until it is answered, but never once a person has given it up', async () => {
    const { shop, agent, backend, store } = await openShop({ calls: ['commit'] });
    const down = backend.fault('commit', { status: 502 }, Infinity);
    await agent.buy();
    await tillgate.advance(900);
    await inTime(async () => expect(await shop.list('cases')).toMatchObject([{ kind: 'booking_unsettled' }]));
    expect(shop.intents()).toMatchObject([{ status: 'requires_capture', amount: MUG_TOTAL }]);
    const [{ id }] = await shop.list('cases');
    const resolved = await shop.admin('POST', `/cases/${encodeURIComponent(id)}/resolution`, {
      resolution: 'not_booked',
    });
    expect(resolved.status, resolved.text).toBe(200);
    down.release();
    await waitUntil(async () => {
      await tillgate.advance(86_400);
      const where = { shopId: shop.id, topic: 'booking.check' };
      expect(await tillgate.server.services.prisma.job.count({ where })).toBe(0);
    });
    expect([statusesOf(shop), store.ledger()]).toEqual([['canceled'], []]);
  });
});

describe('a shop', () => {
  test('sells through the example backend', async () => {
    const secret = newSecret();
    const example = await spawnBackend(process.execPath, ['examples/backend/server.js'], { BACKEND_SECRET: secret });
    onTestFinished(example.stop);
    const shop = await tillgate.openShop(backendAt(example.url, secret));
    await placeOrder(shop, { ...KETTLE, discounts: { codes: ['ten'] } });
    expect(shop.charges()).toMatchObject([{ amount: 3149 + 228 + 500 }]);
    await waitUntil(() => expect(example.lines[1]).toContain('3877 usd'));
  });

  test("that gives no URL gets the sandbox's backend, and its secret is never read back", async () => {
    const secret = newSecret();
    const shop = await tillgate.openShop(backendAt(undefined, secret));
    expect((await placeOrder(shop, KETTLE)).total).toBe(KETTLE_TOTAL);
    expect((await shop.admin('GET', '')).text).not.toContain(secret);
  });

  test("outside the sandbox reaches a private backend only if the server's own settings list it", async () => {
    const { url, secret } = backends.account();
    const { origin } = new URL(url);
    const installation = await newInstallation();
    const server = await serveHere({ ...installation.env, TILLGATE_SANDBOX: '0', TILLGATE_PRIVATE_BACKENDS: origin });
    onTestFinished(() => server.stop().then(installation.remove));
    // Nothing is paid for, so the provider is never called.
    const document = {
      name: 'Own',
      currency: 'usd',
      country: 'US',
      payments: { stripe: { secret_key: 'sk_test_unused' } },
    };
    const save = (fields) => admin(server, 'PUT', '/shops/own', { ...document, ...fields });
    expect((await save(backendAt(tillgate.server.url, secret))).body.message).toContain('TILLGATE_PRIVATE_BACKENDS');
    expect((await save({ webhooks: [{ url, secret }] })).body.message).toContain('must be a public https URL');
    expect((await save(backendAt(url, secret))).status).toBe(200);
    const { body: key } = await admin(server, 'POST', '/shops/own/keys', { name: 'Test agent' });
    expect(totalOf(await new Agent(server, key.secret).open(KETTLE))).toBe(KETTLE_TOTAL);
    const unlisted = await new Targets(false, [origin]).exchange(tillgate.server.url, { headers: {} }, 1000, 1000);
    expect(unlisted).toMatchObject({ kind: 'unsent' });
  });

  const secret = newSecret();
  const { store } = backendAt(undefined, secret).suppliers;

  test.each([
    [backendAt('http://shop.example/tillgate', secret), 'must be a public https URL'],
    [backendAt('https://user:password@shop.example/', secret), 'must not hold a user name'],
    [backendAt(undefined, 'hunter2'), 'openssl rand'],
    [backendAt(undefined, secret, { calls: ['quote'] }), 'must include commit'],
    [backendAt(undefined, secret, { mode: 'live' }), 'The sandbox refuses live suppliers'],
    [{ suppliers: { one: store, two: store } }, 'only one backend'],
    [{ suppliers: { store }, currency: 'inr', tax: { gstin: '27AAPFU0939F1ZV' } }, "take quote out of the backend's"],
  ])('is told what is wrong with its backend: %#', async (fields, advice) => {
    const shop = await tillgate.openShop();
    const { status, text } = await shop.admin('PUT', '', { ...shop.document, ...fields });
    expect([status, text]).toEqual([400, expect.stringContaining(advice)]);
  });
});
