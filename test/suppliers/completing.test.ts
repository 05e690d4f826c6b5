import { expect, onTestFinished, test } from 'vitest';
import { startBackendSimulator } from '../../src/sandbox/backend/simulator.ts';
import { startRig } from '../payments/razorpay/rig.ts';
import { PASSED_3DS } from '../support/agent.ts';
import { openPage } from '../support/buyer.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';
import { useBackends } from './backend/rig.ts';

// The steps around a booking that are the same for every supplier: links, 3-D Secure, captures that fail, and cases.

const tillgate = useDedicatedTillgate();
const backends = useBackends();

const KETTLE = { items: { kettle: 1 }, buyer: { email: 'buyer@example.com', phone_number: '+919876543210' } };

async function newSale(fields) {
  const { shop, agent, backend, store } = await backends.openShop(tillgate, fields);
  const session = await agent.open(KETTLE);
  const facts = async () => [
    (await agent.get(session.id)).body.status,
    shop.intents().map(({ status }) => status),
    store.ledger().length,
  ];
  const endsAs = (...expected) =>
    waitUntil(async () => {
      await tillgate.advance(5);
      expect(await facts()).toEqual(expected);
    });
  const pressPay = async () => (await (await openPage(session.continue_url)).submit('pay')).headers.location;
  return { shop, agent, backend, store, id: session.id, facts, endsAs, pressPay };
}

test("paying on Stripe's page only authorises, and its webhooks, however often they come, book and capture once", async () => {
  const { shop, facts, endsAs, pressPay } = await newSale();
  await pressPay();
  tillgate.stripe.payLink(shop.stripeKey, tillgate.stripe.checkoutSessions(shop.stripeKey)[0].id);
  expect(await facts()).toEqual(['ready_for_payment', ['requires_capture'], 0]);
  await Promise.all([...shop.events(), ...shop.events()].map((event) => shop.deliver(event)));
  await endsAs('completed', ['succeeded'], 1);
  await Promise.all(shop.events().map((event) => shop.deliver(event)));
  await tillgate.advance(5 * 86_400);
  await endsAs('completed', ['succeeded'], 1);
  expect(shop.refunds()).toEqual([]);
});

test('a provider that cannot authorise takes the money first, and a refusal refunds it', async () => {
  const rig = await startRig();
  onTestFinished(rig.close);
  const account = rig.newAccount();
  const { shop, agent, id, store } = await newSale({ payments: { razorpay: account.settings } });
  await (await openPage((await agent.get(id)).body.continue_url)).submit('pay', { provider: 'razorpay' });
  const [link] = account.ledger.links.values();
  store.catalogue.get('kettle').stock = 0;
  store.holds.clear();
  account.pay(link.url);
  await account.deliverWebhooks(`${tillgate.server.url}/webhooks/razorpay/${shop.id}`);
  await waitUntil(() => expect(account.payments()).toMatchObject([{ amountMinor: 4557, refundedMinor: 4557 }]));
  expect((await agent.get(id)).body.messages[0].content).toContain('is being refunded');
  expect(store.ledger()).toEqual([]);
});

test('3-D Secure comes before the booking', async () => {
  const { agent, id, facts } = await newSale();
  await agent.complete(id, { token: 'spt_3ds' });
  expect(await facts()).toEqual(['authentication_required', ['requires_action'], 0]);
  await agent.complete(id, { token: 'spt_3ds', authentication_result: PASSED_3DS });
  expect(await facts()).toEqual(['completed', ['succeeded'], 1]);
});

test('a cancel that beats the news of a passed challenge voids the authorisation, and books nothing', async () => {
  const { shop, agent, id, endsAs } = await newSale();
  await agent.complete(id, { token: 'spt_3ds' });
  const unheard = shop.fault('drop_request', { method: 'GET', path: /payment_intents/, times: 1000 });
  tillgate.stripe.settleIntent(shop.stripeKey, shop.intents()[0].id, 'succeeded');
  expect((await agent.cancel(id)).status).toBe(200);
  unheard.release();
  await endsAs('canceled', ['canceled'], 0);
});

test('a booking whose authorisation has gone is canceled', async () => {
  const { shop, agent, id, backend, endsAs } = await newSale();
  const booking = backend.fault('commit', 'pause_after');
  const completing = agent.complete(id);
  await booking.arrived;
  const url = `${tillgate.stripe.url}/v1/payment_intents/${shop.intents()[0].id}/cancel`;
  await fetch(url, { method: 'POST', headers: { authorization: `Bearer ${shop.stripeKey}` } });
  booking.release();
  await completing;
  await endsAs('ready_for_payment', ['canceled'], 0);
});

test('a slow booking answers in_progress, to a retry too, and the same key later gives the order', async () => {
  const { agent, id, backend, endsAs } = await newSale();
  const booking = backend.fault('commit', 'pause_before');
  const complete = async () => (await agent.complete(id, {}, { key: 'k' })).body.status;
  expect([await complete(), await complete()]).toEqual(['complete_in_progress', 'complete_in_progress']);
  expect((await agent.cancel(id)).status).toBe(409);
  booking.release();
  await endsAs('completed', ['succeeded'], 1);
  expect(await complete()).toBe('completed');
});

test('a person can give up on a booking, and if it was made after all it is canceled', async () => {
  const { shop, agent, id, backend, facts, endsAs } = await newSale();
  backend.fault('commit', 'drop_reply');
  const blind = backend.fault(/lookup|cancel/, { status: 500 }, 1000);
  expect((await agent.complete(id)).body.code).toBe('booking_outcome_unknown');
  await waitUntil(async () => {
    await tillgate.advance(300);
    expect(await shop.list('cases')).toMatchObject([{ kind: 'booking_unsettled' }]);
  });
  expect(await facts()).toEqual(['complete_in_progress', ['requires_capture'], 1]);

  const [found] = await shop.list('cases');
  await shop.admin('POST', `/cases/${found.id}/resolution`, { resolution: 'not_booked' });
  await waitUntil(() => expect(shop.intents()).toMatchObject([{ status: 'canceled' }]));
  blind.release();
  await tillgate.advance(3600);
  await endsAs(undefined, ['canceled'], 0);
});

/** A sale whose commit got no answer, and has become a case. */
async function stuckSale(fields) {
  const sale = await newSale(fields);
  const down = sale.backend.fault(/commit|lookup|cancel/, { status: 502 }, Infinity);
  await sale.agent.complete(sale.id);
  const found = await waitUntil(async () => {
    await tillgate.advance(300);
    const cases = await sale.shop.list('cases');
    expect(cases).toMatchObject([{ kind: 'booking_unsettled' }]);
    return cases[0];
  });
  const giveUp = () => sale.shop.admin('POST', `/cases/${found.id}/resolution`, { resolution: 'not_booked' });
  return { ...sale, down, giveUp };
}

const COMMIT_ALONE = { calls: ['commit'], products: 'id,title,price\nkettle,Kettle,34.99\n' };

test('a yes that comes just after a person gave up, and cannot be undone, is a case', async () => {
  const { shop, backend, store, down, giveUp } = await stuckSale(COMMIT_ALONE);
  const slow = backend.fault('commit', 'pause_after', Infinity);
  down.release();
  await giveUp();
  slow.release();
  await waitUntil(async () => {
    expect([shop.intents()[0].status, store.ledger().length]).toEqual(['canceled', 1]);
    expect((await shop.list('cases')).map(({ kind }) => kind)).toContain('booking_unpaid');
  });
});

test('a commit is never repeated to another backend than the one that it was sent to', async () => {
  const { shop, giveUp } = await stuckSale(COMMIT_ALONE);
  const other = await startBackendSimulator();
  onTestFinished(other.close);
  const settings = { ...shop.document.suppliers.store, url: other.url };
  const { store } = other.enrol(settings);
  await shop.change({ suppliers: { store: settings } });
  await giveUp();
  await waitUntil(() => expect([shop.intents()[0].status, store.ledger()]).toEqual(['canceled', []]));
});

test("a new timeout casts no doubt on a look-up's no, which is checked again later", async () => {
  const { shop, down, facts } = await stuckSale();
  await shop.change({ suppliers: { store: { ...shop.document.suppliers.store, timeout_ms: 9000 } } });
  down.release();
  await waitUntil(async () => {
    await tillgate.advance(60);
    expect(await facts()).toEqual([undefined, ['canceled'], 0]);
  });
  const where = { shopId: shop.id, topic: 'booking.check' };
  expect(await tillgate.server.services.prisma.job.count({ where })).toBeGreaterThan(0);
});

test('a tool call that the supplier refuses is a 409 that says why, like any commit that came to nothing', async () => {
  const { agent, id, backend, endsAs } = await newSale();
  backend.fault('commit', { status: 401 });
  const payload = { payment_data: agent.paymentData('spt_ok') };
  const answer = await agent.attempt('complete_checkout_session', { meta: { idempotency_key: id }, id, payload });
  expect(answer).toMatchObject({ status: 409, body: { message: expect.stringContaining('Nothing was charged') } });
  await endsAs('ready_for_payment', ['canceled'], 0);
});

test('five refusals in a row open one case, and a booking starts the count again', async () => {
  const { shop, agent, backend } = await newSale();
  async function refused(times) {
    backend.fault('commit', { status: 401 }, times);
    for (let count = 0; count < times; count++) expect((await agent.buy(KETTLE)).status).toBe('ready_for_payment');
  }
  await refused(4);
  expect((await agent.buy(KETTLE)).status).toBe('completed');
  await refused(4);
  expect(await shop.list('cases')).toEqual([]);
  await refused(3);
  expect(await shop.list('cases')).toMatchObject([{ kind: 'supplier_refusing' }]);
});
