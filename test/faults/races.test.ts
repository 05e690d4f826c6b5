import { describe, expect, test } from 'vitest';
import { codesOf, PASSED_3DS } from '../support/agent.ts';
import { useFleet } from '../support/fleet.ts';
import { onPostgres } from '../support/installation.ts';
import { expectSales, times } from '../support/ledger.ts';
import { waitUntil } from '../support/tillgate.ts';

const fleet = useFleet();

const LAMP = { items: { lamp: 1 } };

/** On Postgres, holds the claims at the counters until one is seen waiting, and then lets them all go. */
async function atOnce(shop, count, request) {
  if (!onPostgres) return times(count, request);
  const lock = await fleet.lock('SELECT FROM counters WHERE shop_id = $1 FOR UPDATE', [shop.id]);
  const answers = times(count, request);
  await waitUntil(async () => expect(await fleet.commitsWaitingForLocks()).toBeGreaterThan(0));
  await lock.release();
  return answers;
}

/** Starts a completion, and answers once Stripe has its request in hand. */
async function midPayment(shop, effect = 'pause_after', fields = LAMP) {
  const { id } = await shop.agent.open(fields);
  const fault = shop.fault(effect);
  const completing = shop.agent.through(fleet.first).complete(id);
  await fault.arrived;
  return {
    id,
    finish() {
      fault.release();
      return completing;
    },
  };
}

describe('simultaneous completions', () => {
  test('twenty of one session, under twenty keys, make one charge, and all get the one order', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open(LAMP);
    const answers = await atOnce(shop, 20, (index) => fleet.either(shop.agent, index).complete(id));

    expect(shop.intents()).toHaveLength(1);
    await expectSales(shop, 1);
    const [order] = await shop.list('orders');
    expect(answers.map(({ status, body }) => [status, body.order?.id])).toEqual(Array(20).fill([200, order.id]));
    expect(await shop.stock('lamp')).toBe(2);
  });

  test('twenty under one key make one charge, and each is told the order or to wait', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open(LAMP);
    const answers = await atOnce(shop, 20, (index) => fleet.either(shop.agent, index).complete(id, {}, { key: 'one' }));

    await expectSales(shop, 1);
    for (const { body } of answers) expect(['completed', 'idempotency_in_flight']).toContain(body.status ?? body.code);
  });

  test('twenty buyers for three units make three orders, and nobody else is charged', async () => {
    const shop = await fleet.openShop();
    const sessions = await times(20, (index) => fleet.either(shop.agent, index).open(LAMP));
    const answers = await atOnce(shop, 20, (index) => fleet.either(shop.agent, index).complete(sessions[index].id));

    expect(shop.intents()).toHaveLength(3);
    await expectSales(shop, 3);
    const losers = answers.map(({ body }) => body).filter((session) => !session.order);
    expect(losers.map((session) => [session.status, ...codesOf(session)])).toEqual(
      Array(17).fill(['not_ready_for_payment', 'out_of_stock']),
    );
    expect(await shop.stock('lamp')).toBe(0);
  });

  test("twenty buyers for a coupon's last two uses make two orders, and the rest see the new price", async () => {
    const shop = await fleet.openShop({ discounts: [{ code: 'LAST', percent: 50, max_uses: 2 }] });
    const sessions = await times(20, (index) =>
      fleet.either(shop.agent, index).open({ discounts: { codes: ['last'] } }),
    );
    const answers = await atOnce(shop, 20, (index) => fleet.either(shop.agent, index).complete(sessions[index].id));

    await expectSales(shop, 2);
    expect(answers.filter(({ body }) => codesOf(body).includes('price_change'))).toHaveLength(18);
  });

  test('carts that want the same products in opposite orders all get through', async () => {
    const shop = await fleet.openShop({ products: 'id,title,price,stock\na,A,5,50\nb,B,5,50\n' });
    const sessions = await times(20, (index) =>
      shop.agent.open({ items: index % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 } }),
    );
    await atOnce(shop, 20, (index) => fleet.either(shop.agent, index).complete(sessions[index].id));

    await expectSales(shop, 20);
    expect([await shop.stock('a'), await shop.stock('b')]).toEqual([30, 10]);
  });
});

test('twenty creates under one key make one session', async () => {
  const shop = await fleet.openShop();
  const answers = await times(20, (index) => fleet.either(shop.agent, index).create({}, { key: 'one' }));
  expect(new Set(answers.map(({ status, text }) => `${status} ${JSON.parse(text).id}`)).size).toBe(1);
  expect(answers.filter(({ headers }) => !headers['idempotent-replayed'])).toHaveLength(1);
});

test('a process that remembers an older revision charges the newer one', async () => {
  const shop = await fleet.openShop();
  const { id } = await shop.agent.through(fleet.first).open();
  await shop.agent.through(fleet.second).update(id, { items: { mug: 2 } });
  await shop.agent.through(fleet.first).complete(id);
  expect(shop.charges()).toMatchObject([{ amount: 2665 }]);
});

describe.each(['pause_before', 'pause_after'])('while Stripe has the payment (%s)', (effect) => {
  test('a cancel and an update both lose, and their keys stay free', async () => {
    const shop = await fleet.openShop();
    const payment = await midPayment(shop, effect);
    const refusals = [
      await shop.agent.cancel(payment.id, {}, { key: 'k' }),
      await shop.agent.update(payment.id, { items: { mug: 9 } }),
    ];
    expect(refusals).toMatchObject(
      Array(2).fill({ status: 409, body: { code: 'payment_in_progress' }, headers: { 'retry-after': '1' } }),
    );

    expect((await payment.finish()).body).toMatchObject({
      status: 'completed',
      line_items: [{ item: { id: 'lamp' } }],
    });
    expect((await shop.agent.cancel(payment.id, {}, { key: 'k' })).status).toBe(405);
    await expectSales(shop, 1);
  });

  test('expiry loses', async () => {
    const shop = await fleet.openShop();
    const payment = await midPayment(shop, effect);
    await fleet.advance(16 * 60);
    expect((await shop.agent.get(payment.id)).status).toBe(200);

    expect((await payment.finish()).body.status).toBe('completed');
    await expectSales(shop, 1);
  });
});

test('a cancel and a completion sent together end as one or the other', async () => {
  const shop = await fleet.openShop({ products: 'id,title,price,stock\nlamp,Lamp,5,20\n' });
  const sessions = await times(20, () => shop.agent.open(LAMP));
  const outcomes = await atOnce(shop, 20, (index) =>
    Promise.all([
      fleet.either(shop.agent, index).complete(sessions[index].id),
      fleet.either(shop.agent, index + 1).cancel(sessions[index].id),
    ]),
  );
  for (const [completion, cancel] of outcomes)
    expect([completion.status, cancel.status].filter((status) => status === 200)).toHaveLength(1);
  const sold = outcomes.filter(([completion]) => completion.status === 200).length;
  await expectSales(shop, sold);
  expect(await shop.stock('lamp')).toBe(20 - sold);
});

test('a cancel that races 3-D Secure to Stripe and loses leaves an order', async () => {
  const shop = await fleet.openShop();
  const { id } = await shop.agent.buy(LAMP, { token: 'spt_3ds' });
  const fault = shop.fault('pause_before', { path: /cancel$/ });
  const cancelling = shop.agent.through(fleet.first).cancel(id);
  await fault.arrived;
  await shop.agent.complete(id, { token: 'spt_3ds', authentication_result: PASSED_3DS });
  fault.release();

  expect((await cancelling).status).toBe(405);
  await expectSales(shop, 1);
});

test('two processes that both withdraw a waiting payment give its stock back once', async () => {
  const shop = await fleet.openShop();
  const { id } = await shop.agent.through(fleet.first).buy(LAMP, { token: 'spt_3ds' });
  const fault = shop.fault('pause_after', { path: /cancel$/ });
  const updating = shop.agent.through(fleet.first).update(id);
  await fault.arrived;
  expect((await shop.agent.through(fleet.second).update(id)).status).toBe(200);
  fault.release();

  expect((await updating).status).toBe(200);
  expect(await shop.stock('lamp')).toBe(3);
});

test('stock set while a payment is under way counts the pinned unit as on hand', async () => {
  const shop = await fleet.openShop();
  const payment = await midPayment(shop);
  expect((await shop.admin('PATCH', '/products/lamp', { stock: 10 })).body.stock).toBe(9);
  await payment.finish();
  expect(await shop.stock('lamp')).toBe(9);
});

describe('a webhook', () => {
  const succeeded = (shop) => shop.events().find((event) => event.type === 'payment_intent.succeeded');

  test('that comes before the reply makes the order, and the request then finds it', async () => {
    const shop = await fleet.openShop();
    const payment = await midPayment(shop);
    expect(await shop.deliver(succeeded(shop))).toBe(200);
    await expectSales(shop, 1);

    expect((await payment.finish()).body.order.id).toBe((await shop.list('orders'))[0].id);
    expect(await shop.stock('lamp')).toBe(2);
  });

  test('that comes with the reply, at both processes, changes nothing', async () => {
    const shop = await fleet.openShop();
    const payment = await midPayment(shop);
    await Promise.all([
      shop.deliver(succeeded(shop), fleet.first),
      payment.finish(),
      shop.deliver(succeeded(shop), fleet.second),
    ]);
    await expectSales(shop, 1);
    expect(await shop.stock('lamp')).toBe(2);
  });

  test('that comes late, twice and out of order, after a decline and a sale, changes nothing', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.buy(LAMP, { token: 'spt_declined' });
    await shop.agent.complete(id);
    for (const event of [...shop.events().reverse(), ...shop.events()]) expect(await shop.deliver(event)).toBe(200);

    if (onPostgres) {
      expect(await fleet.query('SELECT FROM provider_events WHERE shop_id = $1', [shop.id])).toHaveLength(
        shop.events().length,
      );
      await waitUntil(async () =>
        expect(await fleet.query('SELECT FROM outbox WHERE shop_id = $1', [shop.id])).toEqual([]),
      );
    }
    await expectSales(shop, 1);
    expect(shop.refunds()).toEqual([]);
  });

  test('is not believed: one that says a declined payment succeeded makes no order', async () => {
    const shop = await fleet.openShop();
    const payment = await midPayment(shop, 'leave_pending');
    await payment.finish();
    const [event] = shop.events();
    const lookUp = shop.fault('pause_after', { method: 'GET', path: /payment_intents\/pi_/ });
    await shop.deliver({
      ...event,
      type: 'payment_intent.succeeded',
      data: { object: { ...event.data.object, status: 'succeeded' } },
    });
    await lookUp.arrived;
    lookUp.release();
    fleet.stripe.settleIntent(shop.stripeKey, event.data.object.id, 'failed');

    await waitUntil(async () => expect((await shop.agent.get(payment.id)).body.status).toBe('ready_for_payment'));
    await expectSales(shop, 0);
    expect(await shop.stock('lamp')).toBe(3);
  });

  test('with a bad signature is refused', async () => {
    const shop = await fleet.openShop();
    await shop.agent.buy();
    const endpoint = { url: `${fleet.first.url}/webhooks/stripe/${shop.id}`, secret: 'whsec_other' };
    expect(await fleet.stripe.deliver(succeeded(shop), endpoint)).toBe(400);
  });
});

test.runIf(onPostgres)("a lock held on one shop's stock does not stall another shop", async () => {
  const [busy, other] = [await fleet.openShop(), await fleet.openShop()];
  const { id } = await busy.agent.open(LAMP);
  const lock = await fleet.lock('SELECT FROM counters WHERE shop_id = $1 FOR UPDATE', [busy.id]);
  const waiting = busy.agent.complete(id);
  await waitUntil(async () => expect(await fleet.commitsWaitingForLocks()).toBe(1));

  expect((await other.agent.buy(LAMP)).status).toBe('completed');
  await lock.release();
  expect((await waiting).body.status).toBe('completed');
});
