import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { newId } from '../../src/platform/ids.ts';
import { summarise } from '../../src/reports/summarising.ts';
import { ADDRESS } from '../support/agent.ts';
import { createKeyHeader, deliverEvents, placeOrder } from '../support/orders.ts';
import { answering, startReceiver } from '../support/receiver.ts';
import { MUG_TOTAL } from '../support/shop.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();
const DAY = 86_400;

const overview = async (shop, days = 30) => (await shop.admin('GET', `/overview?days=${days}`)).body;
const buyer = (first_name, last_name, email) => ({ buyer: { first_name, last_name, email } });
const found = async (shop, list, filters) => {
  const { status, text, body } = await shop.admin('GET', `/${list}?${new URLSearchParams(filters)}`);
  expect(status, text).toBe(200);
  return body.data.map(({ id }) => id);
};

describe('the overview', () => {
  test('counts a sale on its day, and its refund on the day that it was made', async () => {
    const shop = await tillgate.openShop();
    const order = await placeOrder(shop);
    expect((await overview(shop)).sales.total).toEqual({ orders: 1, gross: MUG_TOTAL, refunded: 0, net: MUG_TOTAL });
    await tillgate.advance(DAY);
    await order.refund({ amount: 300 });
    expect((await overview(shop, 3)).sales.days.map(({ net }) => net)).toEqual([0, MUG_TOTAL, -300]);
    expect((await overview(shop, 1)).sales.previous.net).toBe(MUG_TOTAL);
  });

  test('its totals are those of the orders, however refunds, readers and summaries race', async () => {
    const refunds = fc.array(fc.array(fc.integer({ min: 1, max: 900 }), { maxLength: 3 }), {
      minLength: 2,
      maxLength: 5,
    });
    const property = fc.property(refunds, async (amounts) => {
      const shop = await tillgate.openShop();
      await Promise.all(
        amounts.map(async (ofOrder) => {
          const order = await placeOrder(shop);
          const { checkout_session_id } = await order.read();
          const again = () => summarise(tillgate.server.services, [checkout_session_id]);
          await Promise.all(
            ofOrder.flatMap((amount) => [order.refund({ amount }, createKeyHeader()), overview(shop), again()]),
          );
        }),
      );
      const refunded = (await shop.list('orders')).reduce((total, order) => total + order.refunded, 0);
      const [orders, gross] = [amounts.length, amounts.length * MUG_TOTAL];
      expect((await overview(shop)).sales.total).toEqual({ orders, gross, refunded, net: gross - refunded });
    });
    await fc.assert(property, { seed: 9, numRuns: 4 });
  });

  test('shows how far each platform got, and why the rest were abandoned', async () => {
    const shop = await tillgate.openShop();
    const { agent } = shop;
    const capped = await shop.newAgent({ name: 'Capped', policy: { per_order_max: 1 } });
    await agent.buy();
    await agent.buy({}, { token: 'spt_declined' });
    await agent.cancel((await agent.open()).id, { intent_trace: { reason_code: 'shipping_cost' } });
    await agent.open({ items: { lamp: 4 } });
    await agent.open({ address: undefined });
    await agent.open();
    await capped.buy();
    expect((await overview(shop)).abandoned).toEqual([{ reason: 'shipping_cost', sessions: 1 }]);

    await tillgate.advance(16 * 60);
    const { funnel, abandoned } = await overview(shop);
    expect(funnel).toEqual([
      { platform: 'Test agent', opened: 6, ready: 4, payment_tried: 2, ordered: 1 },
      { platform: 'Capped', opened: 1, ready: 1, payment_tried: 0, ordered: 0 },
    ]);
    expect(
      abandoned
        .map(({ reason }) => reason)
        .sort()
        .join(),
    ).toBe('details_missing,expired,out_of_stock,payment_declined,policy,shipping_cost');
    expect(await found(shop, 'sessions', { status: 'expired' })).toHaveLength(5);
  });

  test('finds a session whose commit came after those of later ones', async () => {
    const shop = await tillgate.openShop();
    const { prisma } = tillgate.server.services;
    const { id } = await shop.agent.open();
    const row = await prisma.journalEntry.findFirst({ where: { sessionId: id } });
    await waitUntil(async () => expect(await prisma.summarySweep.count({ where: { afterId: id } })).toBeGreaterThan(0));
    const late = newId('cs', Number.parseInt(id.slice(3, 15), 16) - 1);
    await prisma.journalEntry.create({
      data: { ...row, key: late, sessionId: late, state: row.state.replace(id, late) },
    });
    await waitUntil(async () => expect((await overview(shop)).funnel[0].opened).toBe(2));
  });

  test('says what needs attention, and what a new shop has yet to do', async () => {
    const shop = await tillgate.openShop({ key: { policy: { approval_above: 1 } } });
    await shop.agent.buy();
    await shop.import('no,columns\n1,2\n');
    const { attention, checklist } = await overview(shop);
    expect(attention).toMatchObject({ pending_approvals: 1, failed_imports: 1, open_cases: 0 });
    expect(checklist.filter(({ done }) => !done).map(({ id }) => id)).toEqual(['operator', 'order']);
  });
});

describe('search', () => {
  test('finds an order by any of its names, in its own shop alone, and keeps none of them in the clear', async () => {
    const [shop, other] = [await tillgate.openShop(), await tillgate.openShop()];
    const order = await placeOrder(shop, buyer('Zoë', "O'Test-Person", 'Zoe@first.example'));
    await placeOrder(shop, buyer('Other', 'Person', 'other@second.example'));
    const { checkout_session_id: sessionId } = await order.read();
    for (const query of [
      order.id,
      sessionId,
      order.intentId,
      'zoe@FIRST.example',
      '@first.example',
      'person, ZOE',
      'o’test',
    ]) {
      expect(await found(shop, 'orders', { query }), query).toEqual([order.id]);
      expect(await found(shop, 'sessions', { query }), query).toEqual([sessionId]);
      expect(await found(other, 'orders', { query }), query).toEqual([]);
    }
    for (const query of ['zoe other', '%', "' OR 1=1", '-']) expect(await found(shop, 'orders', { query })).toEqual([]);
    const summary = await tillgate.server.services.prisma.summary.findUnique({ where: { id: sessionId } });
    expect(JSON.stringify(summary)).not.toMatch(/zoe|person|example/i);
  });

  test('filters by status, key and day, a page at a time', async () => {
    const shop = await tillgate.openShop();
    const first = await placeOrder(shop);
    await tillgate.advance(DAY);
    shop.agent = await shop.newAgent();
    const [second, third] = [await placeOrder(shop), await placeOrder(shop)];
    expect(await found(shop, 'orders', { status: 'confirmed' })).toHaveLength(3);
    await second.cancel({});
    const day = (await first.read()).created_at.slice(0, 10);

    expect(await found(shop, 'orders', { status: 'canceled,shipped' })).toEqual([second.id]);
    expect(await found(shop, 'orders', { key_id: shop.agent.keyId, status: 'confirmed' })).toEqual([third.id]);
    expect(await found(shop, 'orders', { from: day, to: day })).toEqual([first.id]);
    const { next_cursor: cursor } = (await shop.admin('GET', '/orders?query=test+buyer&limit=2')).body;
    expect(await found(shop, 'orders', { query: 'test buyer', cursor })).toEqual([first.id]);
    for (const bad of ['status=lost', 'from=2027-02-30', 'to=soon', 'query=a&cursor=nonsense', 'days=0'])
      expect((await shop.admin('GET', `/${bad.startsWith('days') ? 'overview' : 'orders'}?${bad}`)).status, bad).toBe(
        400,
      );
  });

  test("an export keeps a buyer's text as text", async () => {
    const shop = await tillgate.openShop();
    const address = { ...ADDRESS, state: 'MA', postal_code: '02134' };
    const order = await placeOrder(shop, { ...buyer('=SUM(A1)', '"Zoë",\nTest;=1+1;', 'a@shop.example'), address });
    await order.refund({ amount: 250 });
    await shop.agent.open();
    const { text, headers } = await shop.admin('GET', '/orders.csv');
    expect(headers['content-disposition']).toContain('-orders.csv');
    expect(parse(text, { columns: true })).toMatchObject([
      {
        id: order.id,
        buyer_name: `'=SUM(A1) "Zoë",\nTest;'=1+1;`,
        postal_code: "'02134",
        total: '15.00',
        refunded: '2.50',
      },
    ]);
    expect(parse((await shop.admin('GET', '/sessions.csv')).text, { columns: true })).toHaveLength(2);
  });
});

describe('after the sale', () => {
  test('one timeline holds calls, payments, webhooks both ways and what operators did', async () => {
    const shop = await tillgate.openShop({ webhooks: [(await startReceiver()).settings] });
    const order = await placeOrder(shop);
    await deliverEvents(shop);
    await order.fulfil({ status: 'shipped' });
    await order.refund({ amount: 100 });
    await order.refund({ amount: 1_000_000 });
    const { checkout_session_id } = await order.read();
    await waitUntil(async () => {
      const { data } = (await shop.admin('GET', `/sessions/${checkout_session_id}/timeline`)).body;
      expect(data[0]).toMatchObject({ kind: 'call', actor: 'Test agent' });
      expect([...new Set(data.map(({ kind, status }) => `${kind} ${status}`))].sort()).toEqual([
        'attempt paid',
        'call accepted',
        'fulfillment shipped',
        'operator accepted',
        'operator refused',
        'order_webhook delivered',
        'provider_webhook received',
        'refund succeeded',
      ]);
    });
    expect((await (await tillgate.openShop()).admin('GET', `/sessions/${checkout_session_id}/timeline`)).status).toBe(
      404,
    );
  });

  test('a delivery shows its tries, and is replayed whether it waits or was taken', async () => {
    const receiver = await startReceiver(answering(503));
    const shop = await tillgate.openShop({ webhooks: [receiver.settings] });
    await placeOrder(shop);
    const shows = (expected) =>
      waitUntil(async () => {
        const deliveries = await shop.list('webhook_deliveries');
        expect(deliveries).toMatchObject([expected]);
        return deliveries[0];
      });
    const { id } = await shows({ status: 'waiting', last_status: 503, url: receiver.url });
    expect((await overview(shop)).attention.waiting_webhooks).toBe(1);

    receiver.answer = answering(200);
    await shop.admin('POST', `/webhook_deliveries/${id}/replay`);
    const { tries } = await shows({ status: 'delivered', last_status: 200, last_error: null });
    await shop.admin('POST', `/webhook_deliveries/${id}/replay`);
    await shows({ status: 'delivered', tries: tries + 1 });
    expect(new Set(receiver.requests.map(({ raw }) => raw)).size).toBe(1);
  });
});
