import { describe, expect, test } from 'vitest';
import { codesOf, PASSED_3DS } from '../support/agent.ts';
import { useFleet } from '../support/fleet.ts';
import { onPostgres } from '../support/installation.ts';
import { expectSales } from '../support/ledger.ts';
import { waitUntil } from '../support/tillgate.ts';

const fleet = useFleet();

const LAMP = { items: { lamp: 1 } };
const PAST_THE_LEASE = 20;

const statusOf = async (shop, id) => (await shop.agent.get(id)).body.status;

/** Moves the clock on until recovery has brought something about. */
const inTime = (seconds, assertions) =>
  waitUntil(async () => {
    await fleet.advance(seconds);
    await assertions();
  });

async function stuckAfter500(shop) {
  const { id } = await shop.agent.open(LAMP);
  shop.fault({ status: 500 });
  expect((await shop.agent.complete(id)).status).toBe(503);
  await inTime(600, async () => expect(await shop.list('cases')).toHaveLength(1));
  return { id, found: (await shop.list('cases'))[0] };
}

describe('when Stripe does not say what happened', () => {
  test.each([
    ['it charges and the reply is lost', 'drop_reply', 2],
    ['the request never arrives', 'drop_request', 2],
    ['it charges and answers 500', 'fail_after', 1],
    ['a gateway answers 502', { status: 502, body: 'Bad gateway' }, 1],
  ])('because %s, the caller gets 503 and recovery makes the one order, unasked', async (_, effect, times) => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open(LAMP);
    shop.fault(effect, { times });
    expect(await shop.agent.complete(id, {}, { key: 'k' })).toMatchObject({
      status: 503,
      headers: { 'retry-after': '2' },
    });
    expect(await shop.stock('lamp')).toBe(2);

    await expectSales(shop, 1);
    expect((await shop.agent.complete(id, {}, { key: 'k' })).body.status).toBe('completed');
    expect(shop.intents()).toHaveLength(1);
  });

  test('a retry under the same key gets the order without waiting for recovery', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open();
    expect((await shop.agent.complete(id, { token: 'spt_lost_reply' }, { key: 'k' })).status).toBe(503);
    expect((await shop.agent.complete(id, { token: 'spt_lost_reply' }, { key: 'k' })).body.status).toBe('completed');
    await expectSales(shop, 1);
  });

  test('a resend that is refused at the door releases nothing, since the first send may have charged', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open(LAMP);
    shop.fault('drop_reply', { times: 2 });
    const refusing = shop.fault({ status: 429 }, { times: 1000 });
    for (let retry = 0; retry < 3; retry++) await shop.agent.complete(id, {}, { key: 'k' });
    expect([await statusOf(shop, id), await shop.stock('lamp')]).toEqual(['complete_in_progress', 2]);

    refusing.release();
    await fleet.advance(PAST_THE_LEASE);
    await expectSales(shop, 1);
  });

  test('once the key may have lapsed, recovery looks the payment up and sends nothing', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open();
    const losing = shop.fault('drop_reply', { times: 1000 });
    await shop.agent.complete(id);
    await fleet.advance(25 * 3600);
    fleet.stripe.forgetKeys();
    losing.release();

    await inTime(600, async () => expect(await statusOf(shop, id)).toBe('completed'));
    await expectSales(shop, 1);
  });

  test('recovery goes on sending after a change of settings that leaves the account the same', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open();
    const outage = shop.fault('drop_request', { times: 1000 });
    await shop.agent.complete(id);
    const stripe = { ...shop.document.payments.stripe, timeout_ms: 30_000, webhook_secret: 'whsec_new' };
    await shop.change({ payments: { stripe } });
    outage.release();

    await inTime(PAST_THE_LEASE, async () => expect(await statusOf(shop, id)).toBe('completed'));
    await expectSales(shop, 1);
  });

  test('after the shop moves to another Stripe account, recovery does not charge there', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open();
    shop.fault('drop_reply', { times: 1000 });
    await shop.agent.complete(id);
    await shop.change({ payments: { stripe: { ...shop.document.payments.stripe, secret_key: 'sk_test_elsewhere' } } });

    await inTime(600, async () => expect(await shop.list('cases')).toHaveLength(1));
    expect(fleet.stripe.paymentIntents('sk_test_elsewhere')).toEqual([]);
  });
});

describe('when Stripe certainly took nothing', () => {
  test('a decline gives the stock back, and another card pays', async () => {
    const shop = await fleet.openShop();
    const declined = await shop.agent.buy(LAMP, { token: 'spt_declined' });
    expect([declined.status, codesOf(declined), await shop.stock('lamp')]).toEqual([
      'ready_for_payment',
      ['payment_declined'],
      3,
    ]);
    expect(codesOf((await shop.agent.complete(declined.id)).body)).toEqual([]);
    await expectSales(shop, 1);
  });

  test.each([401, 429])('a %i is a 503 that is not stored: the same key then pays', async (status) => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open(LAMP);
    shop.fault({ status });
    expect((await shop.agent.complete(id, {}, { key: 'k' })).body.code).toBe('provider_unavailable');
    expect([await statusOf(shop, id), await shop.stock('lamp')]).toEqual(['ready_for_payment', 3]);

    expect((await shop.agent.complete(id, {}, { key: 'k' })).body.status).toBe('completed');
    await expectSales(shop, 1);
  });

  test('"not sent" does not undo an attempt that another process has sent meanwhile', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open(LAMP);
    const stalled = shop.fault({ status: 429, paused: true });
    const resend = shop.fault('pause_after');
    const completing = shop.agent.through(fleet.first).complete(id);
    await stalled.arrived;
    await fleet.advance(PAST_THE_LEASE);
    await resend.arrived;
    stalled.release();
    expect((await completing).body.code).toBe('payment_outcome_unknown');
    expect(await shop.stock('lamp')).toBe(2);

    resend.release();
    await expectSales(shop, 1);
  });
});

test('a payment that the bank is still deciding is answered as in progress, and polled', async () => {
  const shop = await fleet.openShop();
  shop.fault('leave_pending');
  expect((await shop.agent.buy()).status).toBe('complete_in_progress');
  fleet.stripe.settleIntent(shop.stripeKey, shop.intents()[0].id, 'succeeded');
  await expectSales(shop, 1);
});

describe('when we are killed', () => {
  async function killedDuring(shop, id, fault, payment) {
    const completing = shop.agent
      .through(fleet.first)
      .complete(id, payment, { key: 'k' })
      .catch(() => 'cut off');
    await fault.arrived;
    await fleet.crash();
    fault.release();
    expect(await completing).toBe('cut off');
    await fleet.advance(PAST_THE_LEASE);
  }

  test.each([
    ['after the claim, before Stripe has the request', { status: 503, paused: true }],
    ['while Stripe works on it', 'pause_before'],
    ['after Stripe has charged', 'pause_after'],
  ])('%s, recovery makes the one order, unasked', async (_, effect) => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open(LAMP);
    await killedDuring(shop, id, shop.fault(effect));

    await expectSales(shop, 1);
    expect(await shop.stock('lamp')).toBe(2);
    expect(await shop.agent.complete(id, {}, { key: 'k' })).toMatchObject({
      body: { status: 'completed' },
      headers: { 'idempotent-replayed': 'true' },
    });
  });

  test('after Stripe has declined, recovery gives the stock back', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open(LAMP);
    await killedDuring(shop, id, shop.fault('pause_after'), { token: 'spt_declined' });
    await waitUntil(async () =>
      expect([await statusOf(shop, id), await shop.stock('lamp')]).toEqual(['ready_for_payment', 3]),
    );
  });

  test('while passing on a 3-D Secure result, recovery makes the one order', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.buy(LAMP, { token: 'spt_3ds' });
    const fault = shop.fault({ status: 503, paused: true }, { path: /confirm$/ });
    await killedDuring(shop, id, fault, { token: 'spt_3ds', authentication_result: PASSED_3DS });
    await expectSales(shop, 1);
  });

  test.runIf(onPostgres).each([
    ['the claim', 'attempts'],
    ['the final commit', 'orders'],
  ])('in the middle of %s, a retry ends with the one order', async (_, table) => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open(LAMP);
    const lock = await fleet.lock(`LOCK ${table} IN SHARE MODE`);
    const arrived = waitUntil(async () => expect(await fleet.commitsWaitingForLocks()).toBeGreaterThan(0));
    await killedDuring(shop, id, { arrived, release: lock.release });

    await waitUntil(async () =>
      expect((await shop.agent.complete(id, {}, { key: 'k' })).body.status).toBe('completed'),
    );
    await expectSales(shop, 1);
    expect(await shop.stock('lamp')).toBe(2);
  });
});

describe('what recovery cannot settle', () => {
  test('becomes a case, with the stock still held and nothing sent again', async () => {
    const shop = await fleet.openShop();
    const { id, found } = await stuckAfter500(shop);
    expect(found).toMatchObject({ kind: 'payment_unsettled', status: 'open', checkout_session_id: id });
    expect([await statusOf(shop, id), await shop.stock('lamp'), shop.intents()]).toEqual([
      'complete_in_progress',
      2,
      [],
    ]);
  });

  test('closes by itself if recovery gets through after all', async () => {
    const shop = await fleet.openShop();
    const outage = shop.fault({ status: 503 }, { times: 1000 });
    await shop.agent.complete((await shop.agent.open()).id);
    await inTime(600, async () => expect(await shop.list('cases')).toHaveLength(1));
    outage.release();

    await inTime(600, async () => expect(await shop.list('cases')).toEqual([]));
    await expectSales(shop, 1);
  });

  test.each(['a webhook', 'a later look'])(
    'can be released by a person, and money that %s then finds is refunded once',
    async (finder) => {
      const shop = await fleet.openShop();
      const { id } = await shop.agent.open(LAMP);
      shop.fault('leave_pending');
      await shop.agent.complete(id);
      await inTime(600, async () => expect(await shop.list('cases')).toHaveLength(1));
      const [found] = await shop.list('cases');
      const closed = await shop.admin('POST', `/cases/${found.id}/resolution`, { resolution: 'not_paid' });
      expect([closed.body.status, await shop.stock('lamp')]).toEqual(['closed', 3]);

      const late = fleet.stripe.settleIntent(shop.stripeKey, shop.intents()[0].id, 'succeeded');
      shop.fault('drop_reply', { path: '/v1/refunds', times: 2 });
      if (finder === 'a webhook') await Promise.all(shop.events().map((event) => shop.deliver(event)));
      else await fleet.advance(5 * 86_400);
      await waitUntil(() => expect(shop.refunds()).not.toEqual([]));
      await fleet.advance(5 * 86_400);
      if (onPostgres)
        await inTime(60, async () =>
          expect(await fleet.query('SELECT FROM outbox WHERE shop_id = $1', [shop.id])).toEqual([]),
        );
      expect(shop.refunds()).toMatchObject([{ payment_intent: late.id, amount: late.amount }]);
      expect(await shop.list('orders')).toEqual([]);
    },
  );
});
