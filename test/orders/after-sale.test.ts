import { globSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { advisedCases, apply, fillDesk, openRoomyAirline } from '../support/desk.ts';
import { TestOperator } from '../support/operators.ts';
import { createKeyHeader, deliverEvents, paidBack, placeOrder, runCommand, units } from '../support/orders.ts';
import { startReceiver } from '../support/receiver.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();
const REFUNDS = { path: '/v1/refunds' };
const EMAIL = 'buyer@example.com';

async function createOrder(items = { mug: 2 }, shopFields = {}) {
  const shop = await tillgate.openShop(shopFields);
  return { shop, order: await placeOrder(shop, { items, buyer: { email: EMAIL } }) };
}

async function createPartlyDeliveredOrder(quantity = 2, shopFields = {}) {
  const sale = await createOrder({ mug: quantity }, shopFields);
  await sale.order.fulfil({ status: 'delivered', line_items: units({ mug: 1 }) });
  return sale;
}

/** Opens a dispute at the provider. Returns a function that closes it as `won` or `lost`. */
async function openDispute({ shop, order }) {
  const waitForStatus = async (status) => {
    await deliverEvents(shop);
    await waitUntil(async () => expect((await order.read()).disputes).toMatchObject([{ status }]));
  };
  const { id } = tillgate.stripe.openDispute(shop.stripeKey, order.intentId);
  await waitForStatus('open');
  return (status) => {
    tillgate.stripe.closeDispute(shop.stripeKey, id, status);
    return waitForStatus(status);
  };
}

const getError = ({ status, body }) => [status, body.code, body.param];
const refundMugs = (order, ...entries) =>
  order.refund({ line_items: entries.map(([quantity, shipped]) => ({ id: 'mug', quantity, shipped })) });
const closeCase = (shop, { id }, note) =>
  shop.admin('POST', `/cases/${id}/resolution`, { resolution: 'handled', note });

describe('a refund without an idempotency key', () => {
  test('is refused as a duplicate for ten minutes, unless it has a new key', async () => {
    const { shop, order } = await createOrder();
    const first = await order.refund({ amount: 100 });
    await tillgate.advance(590);
    expect(await order.refund({ amount: 100 })).toMatchObject({
      status: 409,
      body: { code: 'duplicate_refund', refund_id: first.body.id, message: expect.stringContaining('Idempotency-Key') },
    });
    expect(paidBack(shop)).toEqual([100]);
    await tillgate.advance(10);
    expect((await order.refund({ amount: 100 })).status).toBe(201);
    expect((await order.refund({ amount: 100 }, createKeyHeader())).status).toBe(201);
    expect(paidBack(shop)).toEqual([100, 100, 100]);
  });

  test('is a duplicate with its lines in another order, and while the first is pending', async () => {
    const { shop, order } = await createOrder({ mug: 2, lamp: 2 });
    shop.fault('leave_pending', REFUNDS);
    expect((await order.refund({ line_items: units({ mug: 1, lamp: 1 }) })).body.status).toBe('pending');
    expect((await order.refund({ line_items: units({ lamp: 1, mug: 1 }) })).body.code).toBe('duplicate_refund');
    expect(paidBack(shop)).toHaveLength(1);
  });

  test('is made if the first failed, or had another amount or reason', async () => {
    const { shop, order } = await createOrder();
    shop.fault({ status: 400 }, REFUNDS);
    for (const body of [{ amount: 100 }, { amount: 100 }, { amount: 101 }, { amount: 100, reason: 'Late' }])
      expect((await order.refund(body)).status).toBe(201);
    expect(paidBack(shop)).toEqual([100, 101, 100]);
  });
});

describe('a refund of a line with shipped and unshipped units', () => {
  test('must say which, and cannot exceed that kind', async () => {
    const { shop, order } = await createPartlyDeliveredOrder(3);
    expect(getError(await refundMugs(order, [1]))).toEqual([400, 'shipped_required', '$.line_items[0].shipped']);
    expect(getError(await refundMugs(order, [2, true]))).toEqual([
      409,
      'quantity_too_large',
      '$.line_items[0].quantity',
    ]);
    expect((await refundMugs(order, [3, false])).body.code).toBe('quantity_too_large');
    expect(shop.refunds()).toEqual([]);
  });

  test('leaves the other unit owed when the shipped one is refunded, and tells the agent so', async () => {
    const receiver = await startReceiver();
    const { order } = await createPartlyDeliveredOrder(2, { key: { webhook: receiver.settings } });
    expect((await refundMugs(order, [1, true])).body.line_items).toEqual([
      { id: 'li_mug', quantity: 1, shipped: true },
    ]);
    expect(await order.read()).toMatchObject({ status: 'processing', line_items: [{ unshipped_quantity: 1 }] });
    await waitUntil(() =>
      expect(receiver.requests.at(-1).body.data).toMatchObject({
        adjustments: [{ type: 'refund' }],
        line_items: [{ status: 'processing', quantity: { ordered: 2, current: 1, fulfilled: 0 } }],
      }),
    );
    expect((await order.fulfil({ status: 'shipped' })).body).toMatchObject({
      status: 'shipped',
      line_items: [{ fulfilled_quantity: 2, unshipped_quantity: 0 }],
    });
  });

  test('completes the order when the unshipped one is refunded, which can then not be shipped', async () => {
    const { order } = await createPartlyDeliveredOrder();
    await refundMugs(order, [1, false]);
    expect((await order.read()).status).toBe('delivered');
    expect((await order.fulfil({ status: 'shipped', line_items: units({ mug: 1 }) })).status).toBe(409);
  });

  test.each([
    [
      'each kind',
      3,
      [
        [1, true],
        [1, false],
      ],
    ],
    ['the whole line', 2, [[2]]],
  ])('can be for %s', async (_, quantity, entries) => {
    const { order } = await createPartlyDeliveredOrder(quantity);
    expect((await refundMugs(order, ...entries)).body.line_items).toEqual(
      [true, false].map((shipped) => ({ id: 'li_mug', quantity: 1, shipped })),
    );
    expect((await order.read()).line_items[0].unshipped_quantity).toBe(quantity - 2);
  });
});

describe('a fulfilment hold', () => {
  test('stops a fully refunded order from shipping, unless it is forced', async () => {
    const { order } = await createOrder();
    await order.refund({ amount: order.total - 1 });
    expect((await order.read()).fulfillment_hold).toBeUndefined();
    await order.refund({ amount: 1 });
    expect((await order.read()).fulfillment_hold).toBe('refunded');
    for (const status of ['processing', 'shipped', 'delivered'])
      expect(getError(await order.fulfil({ status }))).toEqual([409, 'order_refunded', '$.force']);
    expect((await order.fulfil({ status: 'shipped', force: true })).body.status).toBe('shipped');
    expect((await order.fulfil({ status: 'delivered' })).body.status).toBe('delivered');
  });

  test('comes with a dispute and its case, and both end when the dispute is won', async () => {
    const { shop, order } = await createOrder();
    const closeDispute = await openDispute({ shop, order });
    expect(await advisedCases(shop)).toMatchObject([
      { kind: 'payment_disputed', order_id: order.id, proposals: [{ action: 'close' }] },
    ]);
    expect((await shop.admin('GET', '/overview')).body.attention.open_cases).toBe(1);
    expect(getError(await order.fulfil({ status: 'shipped' }))).toEqual([409, 'order_disputed', '$.force']);
    await closeDispute('won');
    expect([await shop.list('cases'), (await order.fulfil({ status: 'shipped' })).status]).toEqual([[], 201]);
  });

  test('gets its case from the migration, if the dispute was stored without one', async () => {
    const { shop, order } = await createOrder();
    await openDispute({ shop, order });
    const [{ id }] = await advisedCases(shop);
    const { prisma } = tillgate.server.services;
    await waitUntil(async () => expect(await prisma.job.count({ where: { shopId: shop.id } })).toBe(0));
    await prisma.case.delete({ where: { id } });
    const [migrationPath] = globSync('prisma/migrations/*_dispute_cases/migration.sql');
    await prisma.$executeRawUnsafe(readFileSync(migrationPath, 'utf8'));
    expect(await advisedCases(shop)).toMatchObject([{ kind: 'payment_disputed', order_id: order.id }]);
  });

  test('outlasts the closing of the case, which a lost dispute reopens', async () => {
    const { shop, order } = await createOrder();
    await order.fulfil({ status: 'shipped', line_items: units({ mug: 1 }), tracking_number: 'A' });
    const closeDispute = await openDispute({ shop, order });
    const [found] = await shop.list('cases');
    await closeCase(shop, found);
    expect((await order.fulfil({ status: 'delivered' })).body.code).toBe('order_disputed');
    await closeDispute('lost');
    expect(await shop.list('cases')).toMatchObject([{ id: found.id, summary: expect.stringContaining('was lost') }]);
    expect((await order.fulfil({ status: 'delivered', tracking_number: 'A' })).status).toBe(201);
    expect((await order.fulfil({ status: 'shipped' })).body.code).toBe('order_disputed');
    expect((await order.fulfil({ status: 'shipped', force: true })).body.status).toBe('shipped');
  });
});

describe('erasing the buyer of a paid order', () => {
  const eraseBuyer = (shop) => shop.admin('POST', '/erasures', { email: EMAIL });

  test.each([
    ['shipped', ({ order }) => order.fulfil({ status: 'shipped' })],
    ['canceled', ({ order }) => order.cancel()],
    ['refunded by line', ({ order }) => refundMugs(order, [2])],
    ['refunded by amount', ({ order }) => order.refund({ amount: order.total })],
    ['charged back', async (sale) => (await openDispute(sale))('lost')],
  ])('is refused until it is %s', async (_, finishOrder) => {
    const { shop, order } = await createOrder();
    const { address } = await order.read();
    expect(await eraseBuyer(shop)).toMatchObject({
      status: 409,
      body: { code: 'order_unshipped', message: expect.stringContaining(order.id) },
    });
    expect((await order.read()).address).toEqual(address);
    await finishOrder({ shop, order });
    expect((await eraseBuyer(shop)).body).toMatchObject({ orders: 1 });
  });

  test('is refused after a return while a unit is still owed, and not for digital goods', async () => {
    const { shop, order } = await createPartlyDeliveredOrder();
    await refundMugs(order, [1, true]);
    expect((await eraseBuyer(shop)).status).toBe(409);
    expect((await eraseBuyer((await createOrder({ ebook: 1 })).shop)).status).toBe(200);
  });
});

describe('a refund that fails', () => {
  test('fails the cancel command, which says what is owed', async () => {
    const { shop, order } = await createOrder({ mug: 1 });
    shop.fault({ status: 400 }, REFUNDS);
    await expect(runCommand(shop, 'cancel', order.id)).rejects.toMatchObject({
      code: 1,
      stdout: expect.stringContaining('is canceled, but 15.83 USD has not been refunded'),
    });
  });

  test('is a failed outcome when sent again, and keeps its units when that succeeds', async () => {
    const { shop, order } = await createPartlyDeliveredOrder();
    shop.fault({ status: 400 }, { ...REFUNDS, times: 2 });
    const { amount } = (await refundMugs(order, [1, false])).body;
    const [first] = await advisedCases(shop);
    expect(await apply(shop, [first.proposals[0]])).toMatchObject([
      { status: 'failed', message: expect.stringContaining('has not been paid') },
    ]);
    expect((await shop.admin('GET', `/cases/${first.id}`)).body.resolution).toBe('superseded');

    const [second] = await advisedCases(shop);
    expect(await apply(shop, [second.proposals[0]])).toMatchObject([{ status: 'applied' }]);
    expect([paidBack(shop), (await order.read()).status]).toEqual([[amount], 'delivered']);
    expect((await order.fulfil({ status: 'shipped' })).body.code).toBe('nothing_to_fulfill');
  });

  test("is a failed outcome of a disrupted booking's proposal, and is not counted as applied", async () => {
    const shop = await openRoomyAirline(tillgate);
    const { cases } = await fillDesk(shop, 2);
    shop.fault({ status: 400 }, REFUNDS);
    await expect(
      runCommand(shop, 'cases', 'apply', ...cases.map(({ proposals }) => proposals[2].id)),
    ).rejects.toMatchObject({
      code: 1,
      stdout: expect.stringContaining('Applied 1 of 2.'),
    });
    expect(await shop.list('cases')).toMatchObject([{ kind: 'refund_failed' }]);
  });

  test('is a failed outcome of the look-up that finds it', async () => {
    const { shop, order } = await createOrder();
    shop.fault('leave_pending', REFUNDS);
    await order.refund({ amount: 100 });
    await tillgate.advance(15 * 86_400);
    const [found] = await advisedCases(shop);
    tillgate.stripe.settleRefund(shop.stripeKey, shop.refunds()[0].id, 'failed');
    expect(await apply(shop, [found.proposals[0]])).toMatchObject([{ status: 'failed' }]);
    expect(await shop.list('cases')).toMatchObject([{ kind: 'refund_failed' }]);
  });
});

describe('closing a case by hand', () => {
  test('can be repeated by the same request, and is refused for any other', async () => {
    const sale = await createOrder();
    const { shop } = sale;
    await openDispute(sale);
    const [found] = await shop.list('cases');
    const first = await closeCase(shop, found, 'Evidence sent');
    expect(await closeCase(shop, found, 'Evidence sent')).toMatchObject({
      status: 200,
      body: { note: 'Evidence sent', closed_at: first.body.closed_at },
    });
    expect((await closeCase(shop, found, 'Another note')).body.code).toBe('case_closed');
    const operator = await TestOperator.of(shop, 'operator');
    const body = { resolution: 'handled', note: 'Evidence sent' };
    expect(await operator.in(shop, 'POST', `/cases/${found.id}/resolution`, body)).toMatchObject({
      status: 409,
      body: { message: 'This case was already closed as handled by admin. Your resolution and note were not saved.' },
    });
  });

  test('is refused once the case has settled by itself', async () => {
    const sale = await createOrder();
    const closeDispute = await openDispute(sale);
    const [found] = await sale.shop.list('cases');
    await closeDispute('won');
    expect((await closeCase(sale.shop, found)).body).toMatchObject({
      code: 'case_closed',
      message: expect.stringContaining('as settled'),
    });
  });
});
