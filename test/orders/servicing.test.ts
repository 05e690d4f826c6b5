import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createKeyHeader, deliverEvents, paidBack, placeOrder, runCommand, units } from '../support/orders.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();
const REFUNDS = { path: '/v1/refunds' };
const SAVE = { discounts: [{ code: 'SAVE', percent: '15', max_uses: 1 }] };
const WITH_CODE = { discounts: { codes: ['SAVE'] } };

async function sell(items = { mug: 1 }, shopFields = {}, fields = {}) {
  const shop = await tillgate.openShop(shopFields);
  return { shop, order: await placeOrder(shop, { items, ...fields }) };
}

const refusal = ({ status, body }) => [status, body.code, body.param];
const waitForOrder = (order, expected) => waitUntil(async () => expect(await order.read()).toMatchObject(expected));

describe('a fulfilment', () => {
  test('with no lines takes the whole order through each status, and keeps its tracking', async () => {
    const { order } = await sell({ mug: 2, lamp: 1 });
    expect((await order.read()).status).toBe('confirmed');
    expect((await order.fulfil({ status: 'processing' })).body.status).toBe('processing');
    expect((await order.fulfil({ status: 'shipped', carrier: 'UPS', tracking_number: '1Z' })).body.status).toBe(
      'shipped',
    );
    expect((await order.fulfil({ status: 'fulfilled' })).body).toMatchObject({
      status: 'delivered',
      line_items: [{ fulfilled_quantity: 2 }, { fulfilled_quantity: 1 }],
      fulfillments: [{ status: 'delivered', carrier: 'UPS', tracking_number: '1Z' }],
    });
    expect(refusal(await order.fulfil({ status: 'shipped' }))).toEqual([409, 'nothing_to_fulfill', undefined]);
  });

  test('may be partial, and never covers more than was ordered', async () => {
    const { order } = await sell({ mug: 3 });
    const ship = (quantities, tracking_number) =>
      order.fulfil({ status: 'shipped', line_items: units(quantities), tracking_number });
    expect((await ship({ li_mug: 1 }, 'A')).body.status).toBe('processing');
    expect(refusal(await ship({ li_mug: 1, mug: 2 }))).toEqual([409, 'quantity_too_large', '$.line_items[1].quantity']);
    expect(refusal(await ship({ lamp: 1 }))).toEqual([400, 'invalid_line_id', '$.line_items[0].id']);
    expect((await ship({ mug: 2 }, 'B')).body.status).toBe('shipped');

    await order.fulfil({ status: 'delivered', tracking_number: 'A' });
    const { body } = await order.fulfil({ status: 'delivered', line_items: units({ mug: 1 }) });
    expect(body.fulfillments.map((each) => [each.tracking_number, each.status, each.line_items[0].quantity])).toEqual([
      ['A', 'delivered', 1],
      ['B', 'shipped', 1],
      ['B', 'delivered', 1],
    ]);
  });

  test('can still send the second of two units after the first was returned', async () => {
    const { order } = await sell({ mug: 2 });
    const shipOne = () => order.fulfil({ status: 'shipped', line_items: units({ mug: 1 }) });
    await shipOne();
    await order.refund({ line_items: [{ id: 'mug', quantity: 1, shipped: true }] });
    expect([(await shipOne()).status, (await shipOne()).status]).toEqual([201, 409]);
  });

  test('leaves out units that were refunded before they shipped', async () => {
    const { order } = await sell({ mug: 3 });
    await order.refund({ line_items: units({ mug: 1 }) });
    expect((await order.fulfil({ status: 'shipped' })).body).toMatchObject({
      status: 'shipped',
      line_items: [{ fulfilled_quantity: 2, refunded_quantity: 1 }],
    });
  });
});

describe('a refund', () => {
  test('unit by unit, and then of shipping, returns exactly what was paid after discount and tax', async () => {
    const { shop, order } = await sell({ mug: 3 }, SAVE, WITH_CODE);
    for (let unit = 0; unit < 3; unit++) {
      expect((await order.refund({ line_items: units({ li_mug: 1 }) }, createKeyHeader())).body).toMatchObject({
        status: 'succeeded',
        tax: 70,
      });
    }
    expect((await order.refund({ line_items: units({ li_mug: 1 }) })).status).toBe(409);
    await order.refund({ shipping: true });
    expect(paidBack(shop)).toEqual([920, 920, 920, 500]);
    expect(await order.read()).toMatchObject({ total: 3260, refunded: 3260, refundable: 0 });
  });

  test('is made once for each idempotency key', async () => {
    const { shop, order } = await sell();
    const key = { 'idempotency-key': 'once' };
    const [first, again] = [await order.refund({ amount: 100 }, key), await order.refund({ amount: 100 }, key)];
    expect([again.body, again.headers['idempotent-replayed']]).toEqual([first.body, 'true']);
    expect((await order.refund({ amount: 200 }, key)).status).toBe(422);
    expect(paidBack(shop)).toEqual([100]);
  });

  test('that makes no sense is refused, by the name of its field', async () => {
    const { shop, order } = await sell();
    const mug = units({ mug: 1 });
    for (const body of [{}, { amount: 0 }, { amount: 1.5 }, { amount: '5' }, { amount: 5, line_items: mug }]) {
      expect(await order.refund(body)).toMatchObject({ status: 400, body: { param: '$.amount' } });
    }
    expect(refusal(await order.refund({ amount: 5, restock: true }))).toEqual([400, 'invalid', '$.restock']);
    expect(refusal(await order.refund({ amount: order.total + 1 }))).toEqual([409, 'amount_too_large', '$.amount']);
    const other = await tillgate.openShop();
    expect((await other.admin('POST', `/orders/${order.id}/refunds`, { amount: 5 })).status).toBe(404);
    await order.refund({ amount: order.total });
    expect(refusal(await order.refund({ line_items: mug }))).toEqual([409, 'nothing_to_refund', '$.line_items']);
    expect(paidBack(shop)).toEqual([order.total]);
  });

  test('in a currency of three decimals keeps to the steps that the provider takes', async () => {
    const products = 'id,title,price\ndate,Dates,1.237\n';
    const { shop, order } = await sell({ date: 3 }, { currency: 'kwd', products });
    expect(refusal(await order.refund({ amount: 15 }))).toEqual([400, 'invalid', '$.amount']);
    await order.refund({ line_items: units({ date: 1 }) });
    await order.refund({ line_items: units({ date: 2 }), shipping: true });
    expect([order.total, paidBack(shop)]).toEqual([4510, [1330, 3180]]);
  });

  test('of a free order restocks, and asks nothing of the provider', async () => {
    const products = 'id,title,price,stock,digital\ngift,Gift,0,5,yes\n';
    const { shop, order } = await sell({ gift: 2 }, { products });
    const { body } = await order.refund({ line_items: units({ gift: 1 }), restock: true });
    expect([body.amount, body.status, await shop.stock('gift')]).toEqual([0, 'succeeded', 4]);
    expect([(await order.cancel()).body.status, await shop.stock('gift'), shop.refunds()]).toEqual(['canceled', 5, []]);
  });

  test('is sent only once to a provider that would take a repeat as new, however slow its reply', async () => {
    const { shop, order } = await sell();
    const { shops } = tillgate.server.services;
    const known = await shops.read(shop.id);
    const stripe = known.providers.get('stripe');
    const forgetful = {
      ...stripe,
      keyLifetimeMs: 0,
      refund: vi.fn(stripe.refund),
      findRefund: vi.fn(stripe.findRefund),
    };
    const read = shops.read.bind(shops);
    const spy = vi
      .spyOn(shops, 'read')
      .mockImplementation(async (id) =>
        id === shop.id ? { ...known, providers: new Map([['stripe', forgetful]]) } : read(id),
      );
    onTestFinished(() => spy.mockRestore());

    const slow = shop.fault('pause_before', REFUNDS);
    const answer = order.refund({ amount: 100 });
    await slow.arrived;
    await tillgate.advance(120);
    await waitUntil(() => expect(forgetful.findRefund).toHaveResolvedWith({ status: 'absent' }));
    slow.release();
    expect([(await answer).body.status, forgetful.refund.mock.calls.length, paidBack(shop)]).toEqual([
      'succeeded',
      1,
      [100],
    ]);
  });

  test('that the bank has yet to decide is polled', async () => {
    const { shop, order } = await sell();
    shop.fault('leave_pending', REFUNDS);
    expect((await order.refund({ amount: 100 })).body.status).toBe('pending');
    tillgate.stripe.settleRefund(shop.stripeKey, shop.refunds()[0].id, 'succeeded');
    await tillgate.advance(10);
    await waitForOrder(order, { refunds: [{ status: 'succeeded' }] });
  });
});

describe('cancelling', () => {
  test('refunds what is left, and gives back the stock and the use of a coupon, once', async () => {
    const { shop, order } = await sell({ lamp: 3 }, SAVE, WITH_CODE);
    const first = (await order.refund({ line_items: units({ lamp: 1 }), restock: true })).body.amount;
    for (let again = 0; again < 2; again++) {
      expect((await order.cancel()).body).toMatchObject({ status: 'canceled', refunded: order.total });
    }
    expect([paidBack(shop), await shop.stock('lamp')]).toEqual([[first, order.total - first], 3]);
    expect((await order.fulfil({ status: 'shipped' })).body.code).toBe('order_canceled');
    expect((await placeOrder(shop, { items: { lamp: 3 }, ...WITH_CODE })).total).toBe(order.total);
  });

  test('can leave the stock alone', async () => {
    const { shop, order } = await sell({ lamp: 2 });
    await order.cancel({ restock: false });
    expect([paidBack(shop), await shop.stock('lamp')]).toEqual([[order.total], 1]);
  });

  test('is refused once anything has shipped', async () => {
    const { shop, order } = await sell({ lamp: 2 });
    await order.fulfil({ status: 'shipped', line_items: units({ lamp: 1 }) });
    expect([refusal(await order.cancel()), shop.refunds()]).toEqual([[409, 'already_shipped', undefined], []]);
  });
});

describe('what happens at the provider', () => {
  test('a refund that fails later frees its amount and opens a case, and its unit is restocked only once', async () => {
    const { shop, order } = await sell({ lamp: 2 });
    const oneBack = { line_items: units({ lamp: 1 }), restock: true };
    const { body } = await order.refund(oneBack);
    tillgate.stripe.settleRefund(shop.stripeKey, shop.refunds()[0].id, 'failed');
    await deliverEvents(shop);
    await waitForOrder(order, { refunded: 0, refunds: [{ status: 'failed' }] });
    expect(await shop.list('cases')).toMatchObject([{ kind: 'refund_failed', subject_id: body.id }]);
    await order.refund(oneBack);
    expect([paidBack(shop), await shop.stock('lamp')]).toEqual([[body.amount], 2]);
  });

  test('a dashboard refund shows once, beside one of ours whose reply is still on its way', async () => {
    const { shop, order } = await sell();
    const slow = shop.fault('pause_after', REFUNDS);
    const ours = order.refund({ amount: 300 });
    await slow.arrived;
    tillgate.stripe.refundInDashboard(shop.stripeKey, order.intentId, 300);
    await deliverEvents(shop);
    await deliverEvents(shop);
    const refunds = ['tillgate', 'provider'].map((source) => ({ source, amount: 300, status: 'succeeded' }));
    await waitForOrder(order, { refunds });
    slow.release();
    expect((await ours).body.status).toBe('succeeded');
    expect(await order.read()).toMatchObject({ refunded: 600, refunds });
  });

  test('a dashboard refund that no webhook told of is found when the provider refuses ours', async () => {
    const { shop, order } = await sell();
    tillgate.stripe.refundInDashboard(shop.stripeKey, order.intentId);
    expect((await order.refund({ amount: 300 })).body.status).toBe('failed');
    await waitForOrder(order, { refunded: order.total, refunds: [{ status: 'failed' }, { source: 'provider' }] });
  });

  test('disputed money cannot be refunded until the dispute is won', async () => {
    const { shop, order } = await sell();
    const { id } = tillgate.stripe.openDispute(shop.stripeKey, order.intentId);
    await deliverEvents(shop);
    await waitForOrder(order, { refundable: 0, disputes: [{ reference: id, status: 'open', amount: order.total }] });
    expect(refusal(await order.refund({ amount: 1 }))).toEqual([409, 'disputed', '$.amount']);
    tillgate.stripe.closeDispute(shop.stripeKey, id, 'won');
    await deliverEvents(shop);
    await waitForOrder(order, { disputes: [{ status: 'won' }] });
    expect((await order.refund({ amount: 1 })).body.status).toBe('succeeded');
  });
});

test('the commands refund a decimal amount, fulfil and cancel', async () => {
  const { shop, order } = await sell({ lamp: 2 });
  const runOrderCommand = (command, ...args) => runCommand(shop, command, order.id, ...args);
  await expect(runOrderCommand('refund', '1.005')).rejects.toMatchObject({
    stderr: expect.stringContaining('at most 2 decimal'),
  });
  expect((await runOrderCommand('refund', '19.99')).stdout).toMatch(/19\.99 USD.*succeeded/);
  expect((await runOrderCommand('fulfill', '--status', 'processing', '--line', 'lamp=1')).stdout).toContain(
    'is processing',
  );
  expect((await runOrderCommand('cancel', '--no-restock')).stdout).toContain('is canceled');
  expect([paidBack(shop), await shop.stock('lamp')]).toEqual([[1999, order.total - 1999], 1]);
});
