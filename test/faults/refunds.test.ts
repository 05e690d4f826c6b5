import { describe, expect, test } from 'vitest';
import { useFleet } from '../support/fleet.ts';
import { onPostgres } from '../support/installation.ts';
import { times } from '../support/ledger.ts';
import { createKeyHeader, deliverEvents, paidBack, placeOrder, units } from '../support/orders.ts';
import { admin } from '../support/shop.ts';
import { waitUntil } from '../support/tillgate.ts';

const fleet = useFleet();
const DAY = 86_400;
const REFUNDS = { path: '/v1/refunds' };

async function sell() {
  const shop = await fleet.openShop();
  const order = await placeOrder(shop, { items: { lamp: 3 } });
  /** Even numbers go to the first process, and odd ones to the second. */
  const post = (index, call, body, headers) =>
    admin(
      index % 2 ? fleet.second : fleet.first,
      'POST',
      `/shops/${shop.id}/orders/${order.id}/${call}`,
      body,
      headers,
    );
  return { shop, order, post };
}

/** Moves the clock on until recovery has brought something about. */
const inTime = (seconds, assertions) =>
  waitUntil(async () => {
    await fleet.advance(seconds);
    await assertions();
  });

const settles = (order, ...statuses) =>
  inTime(90, async () => expect((await order.read()).refunds.map(({ status }) => status)).toEqual(statuses));

const statusesOf = (answers) => answers.map(({ status }) => status).sort();

test('racing refunds never exceed the total', async () => {
  const { shop, order, post } = await sell();
  const answers = await times(20, (index) => post(index, 'refunds', { amount: 2500 }, createKeyHeader()));
  expect(statusesOf(answers)).toEqual([...Array(3).fill(201), ...Array(17).fill(409)]);
  expect([paidBack(shop), (await order.read()).refunded]).toEqual([[2500, 2500, 2500], 7500]);
});

test.runIf(onPostgres)(
  'of two identical refunds without a key that wait for the order together, one is made',
  async () => {
    const { shop, order, post } = await sell();
    const lock = await fleet.lock('SELECT FROM orders WHERE id = $1 FOR UPDATE', [order.id]);
    const racing = times(2, (index) => post(index, 'refunds', { amount: 100 }));
    await waitUntil(async () => expect(await fleet.commitsWaitingForLocks()).toBeGreaterThanOrEqual(2));
    await lock.release();
    const answers = await racing;
    expect([statusesOf(answers), paidBack(shop)]).toEqual([[201, 409], [100]]);
    expect(answers.map(({ body }) => body.code)).toContain('duplicate_refund');
  },
);

test('refunds by line and by amount that race with cancelling return the total and the stock exactly', async () => {
  const { shop, order, post } = await sell();
  const calls = [
    ['refunds', { line_items: units({ lamp: 1 }), restock: true }],
    ['refunds', { amount: 777 }],
    ['cancel', {}],
  ];
  const answers = await times(12, (index) => post(index, ...calls[index % 3], createKeyHeader()));
  expect(statusesOf(answers).filter((status) => ![200, 201, 409].includes(status))).toEqual([]);
  expect([paidBack(shop).reduce((a, b) => a + b), await shop.stock('lamp')]).toEqual([order.total, 3]);
});

test('shipping and cancelling cannot both win', async () => {
  const { shop, order, post } = await sell();
  const [shipped, canceled] = await Promise.all([
    post(0, 'fulfillments', { status: 'shipped' }),
    post(1, 'cancel', {}),
  ]);
  expect([
    [201, 409, []],
    [409, 200, [order.total]],
  ]).toContainEqual([shipped.status, canceled.status, paidBack(shop)]);
});

test('racing requests under one idempotency key make one refund', async () => {
  const { shop, post } = await sell();
  const answers = await times(10, (index) => post(index, 'refunds', { amount: 100 }, { 'idempotency-key': 'one' }));
  expect([new Set(answers.map(({ body }) => body.id)).size, paidBack(shop)]).toEqual([1, [100]]);
});

test.each([
  ['the reply is lost', 'drop_reply', 2],
  ['the request never arrives', 'drop_request', 2],
  ['Stripe refunds and answers 500', 'fail_after', 1],
  ['Stripe is too busy', { status: 429 }, 1],
])('when %s, the refund is pending and is then made once, unasked', async (_, effect, times) => {
  const { shop, order } = await sell();
  shop.fault(effect, { ...REFUNDS, times });
  expect((await order.refund({ amount: 100 })).body.status).toBe('pending');
  await settles(order, 'succeeded');
  expect(paidBack(shop)).toEqual([100]);
});

test.each([
  ['before Stripe acts', 'pause_before', 0],
  ['after Stripe acts', 'pause_after', 0],
  ['until Stripe has forgotten the key', 'pause_after', 2 * DAY],
])('a process that is killed mid-refund, %s, leaves one refund', async (_, effect, downSeconds) => {
  const { shop, order, post } = await sell();
  const key = { 'idempotency-key': 'killed' };
  const pause = shop.fault(effect, REFUNDS);
  const lost = post(0, 'refunds', { amount: 100 }, key).catch(() => {});
  await pause.arrived;
  await fleet.crash();
  pause.release();
  await lost;
  if (downSeconds) {
    fleet.stripe.forgetKeys();
    await fleet.advance(downSeconds);
  }
  await settles(order, 'succeeded');
  // Our own idempotency keys last a day too.
  if (!downSeconds) expect((await post(1, 'refunds', { amount: 100 }, key)).body.status).toBe('succeeded');
  expect(paidBack(shop)).toEqual([100]);
});

test('after a 500 that left no refund, its amount stays reserved until a person closes the case', async () => {
  const { shop, order } = await sell();
  shop.fault({ status: 500 }, REFUNDS);
  await order.refund({ amount: order.total });
  await inTime(600, async () => expect(await shop.list('cases')).toMatchObject([{ kind: 'refund_unsettled' }]));
  expect([(await order.refund({ amount: 1 })).status, shop.refunds()]).toEqual([409, []]);

  const [{ id }] = await shop.list('cases');
  await shop.admin('POST', `/cases/${id}/resolution`, { resolution: 'handled' });
  await inTime(3600, async () => expect((await order.read()).refundable).toBe(order.total));
  await order.refund({ amount: order.total });
  expect([paidBack(shop), await shop.list('cases')]).toEqual([[order.total], []]);
});

test('a refund is not sent again to another account, and keeps its amount', async () => {
  const { shop, order } = await sell();
  const { stripe } = shop.document.payments;
  const losing = shop.fault('drop_reply', { ...REFUNDS, times: 1000 });
  await order.refund({ amount: order.total });
  await shop.change({ payments: { stripe: { ...stripe, secret_key: 'sk_test_elsewhere' } } });
  await inTime(600, async () => expect(await shop.list('cases')).toMatchObject([{ kind: 'refund_unsettled' }]));
  expect((await shop.list('cases'))[0].summary).not.toContain('no record');
  expect((await order.read()).refundable).toBe(0);

  losing.release();
  await shop.change({ payments: { stripe } });
  await settles(order, 'succeeded');
  expect(paidBack(shop)).toEqual([order.total]);
});

test('a refund that stays pending becomes a case after 14 days, which closes when it is paid', async () => {
  const { shop, order } = await sell();
  shop.fault('leave_pending', REFUNDS);
  await order.refund({ amount: 100 });
  await inTime(14 * DAY, async () => expect(await shop.list('cases')).toMatchObject([{ kind: 'refund_unsettled' }]));
  fleet.stripe.settleRefund(shop.stripeKey, shop.refunds()[0].id, 'succeeded');
  await inTime(3600, async () => expect(await shop.list('cases')).toEqual([]));
});

test("a person is told when an order's refunds and disputes cannot be read for 14 days", async () => {
  const { shop, order } = await sell();
  shop.fault({ status: 503 }, { method: 'GET', path: '/v1/disputes', times: 1000 });
  fleet.stripe.refundInDashboard(shop.stripeKey, order.intentId, 100);
  await deliverEvents(shop);
  await inTime(14 * DAY, async () => expect(await shop.list('cases')).toMatchObject([{ kind: 'payment_unchecked' }]));
});

describe('the refund of a payment that bought nothing', () => {
  async function strayPayment(shop) {
    shop.fault('leave_pending');
    await shop.agent.complete((await shop.agent.open()).id);
    await inTime(600, async () => expect(await shop.list('cases')).toHaveLength(1));
    await shop.admin('POST', `/cases/${(await shop.list('cases'))[0].id}/resolution`, { resolution: 'not_paid' });
    const { amount } = fleet.stripe.settleIntent(shop.stripeKey, shop.intents()[0].id, 'succeeded');
    await deliverEvents(shop);
    return amount;
  }

  test('is tried again when it is refused', async () => {
    const shop = await fleet.openShop();
    shop.fault({ status: 400 }, { ...REFUNDS, times: 2 });
    const amount = await strayPayment(shop);
    await inTime(3600, () => expect(paidBack(shop)).toEqual([amount]));
    expect(await shop.list('cases')).toEqual([]);
  });

  test('is left to a person once it has failed four times', async () => {
    const shop = await fleet.openShop();
    await strayPayment(shop);
    for (let tries = 1; tries <= 4; tries++) {
      await inTime(4 * 3600, () => expect(shop.refunds()).toHaveLength(tries));
      expect(await shop.list('cases')).toEqual([]);
      fleet.stripe.settleRefund(shop.stripeKey, shop.refunds().find(({ status }) => status !== 'failed').id, 'failed');
      await deliverEvents(shop);
    }
    await inTime(DAY, async () => expect(await shop.list('cases')).toMatchObject([{ kind: 'refund_failed' }]));
    expect(shop.refunds()).toHaveLength(4);
  });
});
