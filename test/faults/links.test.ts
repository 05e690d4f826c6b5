import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { codesOf, totalOf } from '../support/agent.ts';
import { useFleet } from '../support/fleet.ts';
import { send } from '../support/http.ts';
import { onPostgres } from '../support/installation.ts';
import { times } from '../support/ledger.ts';
import { waitUntil } from '../support/tillgate.ts';

const fleet = useFleet();

const CART = { items: { lamp: 1 }, buyer: { email: 'buyer@example.com', phone_number: '+919876543210' } };
const PAST_A_POLL = 25;
const DAY = 86_400;

describe.each(['stripe', 'razorpay', 'payu', 'juspay'])('paying by link through %s', (name) => {
  let rig;
  beforeAll(async () => {
    rig = await (await import(`../payments/${name}/rig.ts`)).startRig();
  });
  afterAll(() => rig.close());

  /** A session for one of three lamps, in a shop that also takes Stripe's tokens. */
  async function newSale() {
    const account = rig.newAccount();
    const shop = await fleet.openShop({ currency: rig.currency, payments: { [name]: account.settings } });
    const session = await shop.agent.open(CART);
    const page = new URL(session.continue_url).pathname;
    const sale = {
      account,
      shop,
      session,
      read: async () => (await shop.agent.get(session.id)).body,
      pressPay: (server = fleet.first, quoteId = session.quote_id) =>
        send('POST', `${server.url}${page}/pay`, {
          body: new URLSearchParams({ quote_id: quoteId, provider: name }).toString(),
          headers: { 'content-type': 'application/x-www-form-urlencoded' },
        }),
      async openLink() {
        const { status, headers } = await sale.pressPay();
        expect(status).toBe(303);
        expect(account.isPayable(headers.location)).toBe(true);
        return headers.location;
      },
      comeBack: (query = '') => send('GET', `${fleet.first.url}${page}/return${query}`),
      webhooks: (server = fleet.second) => account.deliverWebhooks(`${server.url}/webhooks/${name}/${shop.id}`),
      /** By the providers' ledgers: this many payments kept, each with its order and its lamp, and the rest returned. */
      endsWith: (count, returned = 0) =>
        waitUntil(async () => {
          const byToken = shop
            .charges()
            .map(({ id, amount }) => ({ paymentId: id, amountMinor: amount, refundedMinor: 0 }));
          const payments = [...account.payments(), ...byToken];
          const kept = payments.filter(({ refundedMinor }) => refundedMinor === 0);
          const orders = await shop.list('orders');
          expect(kept.map(({ paymentId, amountMinor }) => [paymentId, amountMinor])).toEqual(
            orders.map(({ payment, total }) => [payment.reference, total]),
          );
          expect(payments.filter((payment) => payment.refundedMinor === payment.amountMinor)).toHaveLength(returned);
          expect([orders.length, payments.length, await shop.stock('lamp')]).toEqual([
            count,
            count + returned,
            3 - count,
          ]);
        }),
    };
    return sale;
  }

  test.each([
    [
      'before the return',
      (sale) =>
        sale
          .webhooks()
          .then(() => sale.endsWith(1))
          .then(() => sale.comeBack()),
    ],
    [
      'during the return, at both processes',
      (sale) => Promise.all([sale.webhooks(), sale.comeBack(), sale.webhooks(fleet.first)]),
    ],
    [
      'after the return, twice',
      (sale) =>
        sale
          .comeBack()
          .then(() => sale.endsWith(1))
          .then(() => times(2, () => sale.webhooks())),
    ],
    ['never, and nor does the buyer', () => fleet.advance(PAST_A_POLL)],
  ])('makes one order when the webhook comes %s', async (_, events) => {
    const sale = await newSale();
    await sale.account.pay(await sale.openLink());
    await events(sale);
    await sale.endsWith(1);
    expect(await sale.read()).toMatchObject({ status: 'completed', totals: sale.session.totals });
  });

  test('makes no order from what the return address claims', async () => {
    const sale = await newSale();
    const url = await sale.openLink();
    await sale.comeBack('?status=CHARGED&razorpay_payment_link_status=paid&payment_status=paid');
    expect((await sale.shop.agent.cancel(sale.session.id)).body.status).toBe('canceled');
    expect(sale.account.isPayable(url)).toBe(false);
    await sale.endsWith(0);
  });

  test('gives one link when pay is pressed ten times at once', async () => {
    const sale = await newSale();
    const presses = await times(10, (index) => sale.pressPay(index % 2 ? fleet.first : fleet.second));
    expect(new Set(presses.map(({ headers }) => headers.location)).size).toBe(1);
    await sale.account.pay(presses[0].headers.location);
    await sale.webhooks();
    await sale.endsWith(1);
  });

  test('gives way to a token, and returns money that the dead link takes all the same', async () => {
    const sale = await newSale();
    const url = await sale.openLink();
    expect((await sale.shop.agent.complete(sale.session.id)).body.status).toBe('completed');
    await sale.account.pay(url, { evenIfDead: true });
    await sale.webhooks();
    await sale.endsWith(1, 1);
  });

  test('charges no token once the link has been paid, though we have not yet heard', async () => {
    const sale = await newSale();
    await sale.account.pay(await sale.openLink());
    expect((await sale.shop.agent.complete(sale.session.id)).body.status).toBe('completed');
    await sale.endsWith(1);
  });

  test('keeps the link payment that beats our cancel to the provider', async () => {
    const sale = await newSale();
    const url = await sale.openLink();
    const cancel = sale.account.fault('cancel', 'pause_before');
    const completing = sale.shop.agent.complete(sale.session.id);
    await cancel.arrived;
    await sale.account.pay(url);
    cancel.release();
    expect((await completing).body.status).toBe('completed');
    await sale.endsWith(1);
  });

  test('ends the old link when the session changes, and sells only the new quote', async () => {
    const sale = await newSale();
    const old = await sale.openLink();
    const { body: changed } = await sale.shop.agent.update(sale.session.id, { shipping: 'express' });
    expect(sale.account.isPayable(old)).toBe(false);
    expect((await sale.pressPay()).headers.location ?? '').not.toContain(new URL(old).host);

    await sale.account.pay(old, { evenIfDead: true });
    await sale.account.pay((await sale.pressPay(fleet.second, changed.quote_id)).headers.location);
    await sale.webhooks();
    await sale.endsWith(1, 1);
    expect(await sale.shop.list('orders')).toMatchObject([{ total: totalOf(changed) }]);
  });

  test.each([
    ['its webhook', (sale) => sale.webhooks()],
    ['no webhook', () => fleet.advance(2 * DAY)],
  ])('ends the link with the session, and returns money that comes three days late with %s', async (_, news) => {
    const sale = await newSale();
    const url = await sale.openLink();
    await fleet.advance(16 * 60);
    await sale.endsWith(0);
    expect([sale.account.isPayable(url), (await sale.read()).code]).toEqual([false, 'session_expired']);

    await fleet.advance(3 * DAY);
    await sale.account.pay(url, { evenIfDead: true });
    await news(sale);
    await sale.endsWith(0, 1);
  });

  test.each([
    ['amount', { amountMinor: 100 }],
    ['currency', { currency: 'eur' }],
  ])("returns a payment whose %s is not the quote's", async (what, wrong) => {
    const sale = await newSale();
    await sale.account.pay(await sale.openLink(), wrong);
    await sale.webhooks();
    await sale.endsWith(0, 1);
    expect(codesOf(await sale.read()), what).toEqual(['payment_declined']);
  });

  describe.runIf(['razorpay', 'payu'].includes(name))('that is paid twice', () => {
    test('keeps the first payment, and returns one that comes a day later with no webhook', async () => {
      const sale = await newSale();
      const url = await sale.openLink();
      await sale.account.pay(url);
      await sale.comeBack();
      await sale.endsWith(1);
      await fleet.advance(DAY);
      await sale.account.pay(url, { evenIfDead: true });
      await fleet.advance(4 * DAY);
      await sale.endsWith(1, 1);
    });

    test.each([
      ['open', 1, 1],
      ['dead', 0, 2],
    ])('while %s keeps %i and returns %i, with no webhook', async (state, kept, returned) => {
      const sale = await newSale();
      const url = await sale.openLink();
      if (state === 'dead') await sale.shop.agent.cancel(sale.session.id);
      await times(2, () => sale.account.pay(url, { evenIfDead: true }));
      await (state === 'dead' ? fleet.advance(3600) : sale.comeBack());
      await sale.endsWith(kept, returned);
    });
  });

  test.runIf(name !== 'stripe').each([
    ['succeeded', 'completed', 1],
    ['failed', 'ready_for_payment', 0],
  ])(
    'tells the buyer to wait when a closed link is with their bank, until the try has %s',
    async (verdict, status, orders) => {
      const sale = await newSale();
      const { ledger, linkAt } = sale.account;
      const tried = ledger.pay(linkAt(await sale.openLink()), 'pending');
      expect((await sale.shop.agent.update(sale.session.id)).body.code).toBe('payment_in_progress');
      expect((await sale.read()).status).toBe('complete_in_progress');
      const { text } = await send('GET', fleet.first.url + new URL(sale.session.continue_url).pathname);
      expect([text.includes('waiting for your bank'), text.includes('/pay"')]).toEqual([true, false]);

      ledger.settlePayment(tried, verdict);
      await waitUntil(async () => {
        await fleet.advance(PAST_A_POLL);
        expect((await sale.read()).status).toBe(status);
      });
      await sale.endsWith(orders);
    },
  );

  test('keeps a link that the buyer has been shown, though a slow worker failed to make it', async () => {
    const sale = await newSale();
    const stalled = sale.account.fault('createLink', { status: 503, paused: true });
    const slow = sale.pressPay(fleet.second);
    await stalled.arrived;
    await fleet.advance(40);
    await waitUntil(async () => expect((await sale.read()).status).toBe('ready_for_payment'));
    const url = await sale.openLink();
    stalled.release();
    expect((await slow).headers.location).toBe(url);
    await sale.account.pay(url);
    await sale.webhooks();
    await sale.endsWith(1);
  });

  test.runIf(name === 'razorpay')('tells a person when a dead link cannot be looked at for 14 days', async () => {
    const sale = await newSale();
    await sale.openLink();
    await sale.shop.agent.cancel(sale.session.id);
    await sale.shop.change({ payments: { stripe: sale.shop.document.payments.stripe } });
    await fleet.advance(14 * DAY);
    await waitUntil(async () => expect(await sale.shop.list('cases')).toMatchObject([{ kind: 'payment_unchecked' }]));
  });

  test.runIf(name === 'payu' && onPostgres)(
    'gives up quietly on an unsigned event about an unknown payment',
    async () => {
      const { shop, account } = await newSale();
      const body = { key: account.settings.key, action: 'refund', mihpayid: '1', status: 'success' };
      await send('POST', `${fleet.first.url}/webhooks/payu/${shop.id}`, { body });
      const jobs = () => fleet.query('SELECT party FROM outbox WHERE shop_id = $1', [shop.id]);
      expect(await jobs()).toEqual([{ party: `payu ${shop.id}` }]);
      await waitUntil(async () => {
        await fleet.advance(DAY);
        expect(await jobs()).toEqual([]);
      });
      expect(await shop.list('cases')).toEqual([]);
    },
  );

  test('recovers the one link when we are killed while it is being made', async () => {
    const sale = await newSale();
    const making = sale.account.fault('createLink', 'pause_after');
    const pressing = sale.pressPay().catch(() => {});
    await making.arrived;
    await fleet.crash();
    making.release();
    await pressing;
    await fleet.advance(20);

    await waitUntil(async () => expect((await sale.read()).status).toBe('ready_for_payment'));
    await sale.account.pay(await sale.openLink());
    await sale.webhooks();
    await sale.endsWith(1);
  });

  test('lets the buyer try again when the provider fails to make a link', async () => {
    const sale = await newSale();
    const outage = sale.account.fault('createLink', { status: 500 }, 1000);
    await sale.pressPay();
    await waitUntil(async () => {
      await fleet.advance(PAST_A_POLL);
      expect((await sale.read()).status).toBe('ready_for_payment');
    });
    outage.release();
    await sale.openLink();
  });
});
