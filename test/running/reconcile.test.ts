import { execFile } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { firstIdAt } from '../../src/platform/ids.ts';
import { DAY_MS, isoTime, MINUTE_MS } from '../../src/platform/time.ts';
import { openAirline } from '../support/airline.ts';
import { openPage } from '../support/buyer.ts';
import { send } from '../support/http.ts';
import { ADMIN_KEY, CLI } from '../support/installation.ts';
import { MUG_TOTAL } from '../support/shop.ts';
import { useSharedTillgate, waitUntil } from '../support/tillgate.ts';
import { book, seat } from '../support/trips.ts';

const tillgate = useSharedTillgate();

const reconcile = async (shop, query = '') => (await shop.admin('GET', `/reconciliation${query}`)).body;
const kindsIn = ({ findings }) => findings.map(({ kind }) => kind).sort();
const alterOrder = (id, data) => tillgate.server.services.prisma.order.update({ where: { id }, data });

const command = (shop) =>
  new Promise((resolve) => {
    const env = { TILLGATE_URL: tillgate.server.url, TILLGATE_ADMIN_KEY: ADMIN_KEY };
    execFile(process.execPath, [CLI, 'reconcile', '--shop', shop.id], { env }, (error, out) =>
      resolve({ code: error?.code ?? 0, out }),
    );
  });

/** A payment at Stripe that this database knows nothing of, as after a restore from an old backup. */
async function payBehindOurBack(shop, fields) {
  const params = { amount: '700', currency: 'usd', confirm: 'true', payment_method: 'pm_card_visa', ...fields };
  const { body } = await send('POST', `${tillgate.stripe.url}/v1/payment_intents`, {
    body: String(
      new URLSearchParams({
        ...params,
        'automatic_payment_methods[enabled]': 'true',
        'automatic_payment_methods[allow_redirects]': 'never',
      }),
    ),
    headers: { authorization: `Bearer ${shop.stripeKey}`, 'content-type': 'application/x-www-form-urlencoded' },
  });
  expect(body.error).toBeUndefined();
  return body.id;
}

const OURS = { 'metadata[tillgate_attempt]': 'att_lost', 'metadata[checkout_session_id]': 'cs_lost' };

test('sales, declines, refunds, other shops and payments under way are no finding', async () => {
  const shop = await tillgate.openShop();
  const neighbour = await tillgate.openShop({ payments: shop.document.payments });
  const { order } = await shop.agent.buy();
  await neighbour.agent.buy();
  await shop.agent.buy({}, { token: 'spt_declined' });
  await shop.admin('POST', `/orders/${order.id}/refunds`, { amount: 100 });
  tillgate.stripe.refundInDashboard(shop.stripeKey, await payBehindOurBack(shop, OURS));
  for (let count = 0; count < 101; count++) await payBehindOurBack(shop);
  const pause = shop.fault('pause_after');
  const buying = shop.agent.buy();
  await waitUntil(() => expect(shop.charges()).toHaveLength(105));
  expect(await reconcile(shop)).toMatchObject({
    findings: [],
    providers: [{ provider: 'stripe', method: 'listing', payments: 3, orders: 1, foreign: 101, under_way: 1 }],
  });
  pause.release();
  await buying;
  expect(await command(shop)).toMatchObject({ code: 0, out: expect.stringContaining('agree') });
  expect((await reconcile(shop, '?exclusive=true')).finding_count).toBe(101);
});

test('each disagreement is found, and the command fails', async () => {
  const shop = await tillgate.openShop();
  const [dearer, unpaid] = [(await shop.agent.buy()).order, (await shop.agent.buy()).order];
  await alterOrder(dearer.id, { totalMinor: MUG_TOTAL + 1 });
  await alterOrder(unpaid.id, { provider: null, paymentReference: null });
  const orphan = await payBehindOurBack(shop, OURS);
  const open = await payBehindOurBack(shop, { ...OURS, capture_method: 'manual' });
  const before = JSON.stringify([shop.intents(), shop.refunds()]);
  expect((await reconcile(shop)).findings.map((each) => [each.kind, each.order_id ?? each.payment_id]).sort()).toEqual(
    [
      ['amount_differs', dearer.id],
      ['authorisation_open', open],
      ['order_without_payment', unpaid.id],
      ['payment_without_order', orphan],
      ['payment_without_order', shop.charges()[1].id],
    ].sort(),
  );
  expect(await command(shop)).toMatchObject({ code: 1, out: expect.stringMatching(`${orphan} +cs_lost`) });
  expect(JSON.stringify([shop.intents(), shop.refunds()])).toBe(before);
  expect((await reconcile(shop, '?from=2020-01-01&to=2020-01-31')).findings).toEqual([]);
  expect(await reconcile(shop, '?from=2020-01-01')).toMatchObject({ param: '$.from' });
});

test("an order whose payment is not in the account is found, and a provider's silence is never agreement", async () => {
  const shop = await tillgate.openShop();
  await shop.agent.buy();
  shop.fault({ status: 500 }, { method: 'GET' });
  expect(kindsIn(await reconcile(shop))).toEqual(['unchecked']);
  await shop.change({ payments: { stripe: { ...shop.document.payments.stripe, secret_key: 'sk_test_another' } } });
  expect(kindsIn(await reconcile(shop))).toEqual(['order_without_payment']);
});

test.each([
  ['razorpay', 'listing'],
  ['juspay', 'look_up'],
])('links paid through %s are checked by %s', async (name, method) => {
  const rig = await (await import(`../payments/${name}/rig.ts`)).startRig();
  onTestFinished(rig.close);
  const account = rig.newAccount();
  const shop = await tillgate.openShop({ currency: rig.currency, payments: { [name]: account.settings } });
  const { continue_url: url } = await shop.agent.open({
    buyer: { email: 'buyer@example.com', phone_number: '+919876543210' },
  });
  account.pay((await (await openPage(url)).submit('pay', { provider: name })).headers.location);
  await account.deliverWebhooks(`${tillgate.server.url}/webhooks/${name}/${shop.id}`);
  await waitUntil(async () => expect(await shop.list('orders')).toHaveLength(1));
  const { providers, findings } = await reconcile(shop);
  expect(providers).toContainEqual(expect.objectContaining({ provider: name, method, payments: 1, orders: 1 }));
  expect(findings).toEqual([]);
  await alterOrder((await shop.list('orders'))[0].id, { totalMinor: 1 });
  expect(kindsIn(await reconcile(shop))).toEqual(['amount_differs']);
});

test('a payment that two orders name pays for only the first', async () => {
  const shop = await tillgate.openShop();
  const [first, second] = [(await shop.agent.buy()).order, (await shop.agent.buy()).order];
  const [shared, own] = shop.charges();
  await alterOrder(second.id, { paymentReference: shared.id });
  tillgate.stripe.refundInDashboard(shop.stripeKey, own.id);
  expect((await reconcile(shop)).findings).toMatchObject([
    { kind: 'order_without_payment', order_id: second.id, detail: expect.stringContaining(first.id) },
  ]);
});

test('stray money that a dispute took back is no finding, and unread refunds prove nothing', async () => {
  const shop = await tillgate.openShop();
  const dispute = tillgate.stripe.openDispute(shop.stripeKey, await payBehindOurBack(shop, OURS));
  expect(kindsIn(await reconcile(shop))).toEqual(['payment_without_order']);
  tillgate.stripe.closeDispute(shop.stripeKey, dispute.id, 'lost');
  expect(kindsIn(await reconcile(shop))).toEqual([]);
  shop.fault({ status: 503 }, { method: 'GET', path: '/v1/refunds' });
  expect(kindsIn(await reconcile(shop))).toEqual(['unchecked']);
});

test('a daily run finds money that a bank confirmed three days after the try', async () => {
  const shop = await tillgate.openShop();
  await payBehindOurBack(shop, OURS);
  shop.charges()[0].created -= (3.9 * DAY_MS) / 1000;
  expect(kindsIn(await reconcile(shop))).toEqual(['payment_without_order']);
});

test('a payment and its order agree from either side of the edge between two periods', async () => {
  const shop = await tillgate.openShop();
  const { order } = await shop.agent.buy();
  const { attempt } = tillgate.server.services.prisma;
  const paidAtMs = Date.now() - 20 * MINUTE_MS;
  await attempt.updateMany({ where: { shopId: shop.id }, data: { id: `${firstIdAt('att', paidAtMs)}0` } });
  shop.charges()[0].created = Math.floor(paidAtMs / 1000);
  const edge = isoTime(paidAtMs + MINUTE_MS);
  expect(await reconcile(shop, `?to=${edge}`)).toMatchObject({ findings: [], providers: [{ payments: 1, orders: 0 }] });
  expect(await reconcile(shop, `?from=${edge}`)).toMatchObject({ findings: [], providers: [{ orders: 1 }] });
  await alterOrder(order.id, { totalMinor: 1 });
  expect(kindsIn(await reconcile(shop, `?from=${edge}`))).toEqual(['amount_differs']);
});

test('a link that a slow buyer has just paid is under way', async () => {
  const shop = await tillgate.openShop();
  const page = await openPage((await shop.agent.open()).continue_url);
  await page.submit('pay', { provider: 'stripe' });
  const { prisma, clock } = tillgate.server.services;
  const createdAt = new Date(clock.nowMs() - 20 * MINUTE_MS);
  const leasedUntil = new Date(clock.nowMs() + DAY_MS);
  await prisma.attempt.updateMany({ where: { shopId: shop.id }, data: { createdAt, leasedUntil } });
  tillgate.stripe.payLink(shop.stripeKey, tillgate.stripe.checkoutSessions(shop.stripeKey)[0].id);
  expect(await reconcile(shop)).toMatchObject({ findings: [], providers: [{ under_way: 1 }] });
  await prisma.attempt.updateMany({ where: { shopId: shop.id }, data: { createdAt: new Date(0) } });
  expect(kindsIn(await reconcile(shop))).toEqual(['payment_without_order']);
});

test('a paid change is matched with its own payment, even once its session is deleted', async () => {
  const shop = await openAirline(tillgate);
  const order = await book(shop.agent, { seats: [seat('p1', '4A')] });
  await order.change({ seats: [seat('p1', '2A')] });
  await tillgate.server.services.prisma.$executeRaw`DELETE FROM journal WHERE shop_id = ${shop.id}`;
  expect(await reconcile(shop)).toMatchObject({ findings: [], providers: [{ payments: 2, orders: 2 }] });

  // Paid after the period in which it was begun, so that the listing's silence means nothing.
  const late = shop.charges()[1];
  late.created += 60;
  expect(await reconcile(shop)).toMatchObject({ findings: [], providers: [{ payments: 2, orders: 2 }] });
  shop.fault({ status: 503 }, { method: 'GET', path: `/v1/payment_intents/${late.id}` });
  expect(kindsIn(await reconcile(shop))).toEqual(['unchecked']);
});
