import { sum } from '../../../../src/core/money.ts';
import { refundedMinor } from '../../../../src/sandbox/ledger.ts';
import { send } from '../../../support/http.ts';

/*
 * A shop's account at a provider's simulator, in the same words for all four.
 *
 *   calls                        What a fault can be aimed at.
 *   fault(call, effect, times)
 *   pay(url, { evenIfDead, amountMinor, pending })   Pays a link in a way that its page would not.
 *   decide(verdictOn)            The banks decide all that is pending.
 *   takeWebhooks()               The new ones, each a function that delivers it to a server.
 *   payments()                   The ledger: money that has been taken or set aside.
 */

export const GATEWAYS = ['razorpay', 'payu', 'juspay'];
export const PROVIDERS = ['stripe', ...GATEWAYS];

const STRIPE_CALLS = {
  charge: { path: '/v1/payment_intents' },
  authenticate: { path: /\/confirm$/ },
  capture: { path: /\/capture$/ },
  void: { path: /\/cancel$/ },
  saveCard: { path: '/v1/payment_methods' },
  createLink: { path: '/v1/checkout/sessions' },
  cancel: { path: /\/expire$/ },
  refund: { path: '/v1/refunds' },
  read: { method: 'GET', path: /./ },
};

/** A shop is not told to subscribe to these. */
const UNHEARD = /^payment_intent\.(created|processing|requires_action)$/;

export function stripeAccount(shop) {
  const { stripe, stripeKey: key } = shop;
  let heard = 0;
  return {
    calls: Object.keys(STRIPE_CALLS),
    fault: (call, effect, times) => shop.fault(effect, { ...STRIPE_CALLS[call], times }),
    pay(url, how) {
      const id = url.split('/').at(-1);
      const { status } = stripe.checkoutSessions(key).find((each) => each.id === id);
      if (status === 'open' || (status === 'expired' && how.evenIfDead)) stripe.payLink(key, id, how);
    },
    decide(verdictOn) {
      for (const { id, status } of shop.intents())
        if (status === 'processing') stripe.settleIntent(key, id, verdictOn());
      for (const { id, status } of shop.refunds()) if (status === 'pending') stripe.settleRefund(key, id, 'succeeded');
    },
    takeWebhooks() {
      const events = shop.events().slice(heard);
      heard += events.length;
      return events.flatMap((event) => (UNHEARD.test(event.type) ? [] : (server) => shop.deliver(event, server)));
    },
    payments() {
      const refunds = shop.refunds().filter(({ status }) => status !== 'failed');
      const money = shop.intents().filter(({ status }) => status === 'succeeded' || status === 'requires_capture');
      return money.map(({ id, status, amount, currency, metadata }) => ({
        id,
        sessionId: metadata.checkout_session_id,
        by: metadata.tillgate_by ?? 'token',
        taken: status === 'succeeded',
        amountMinor: amount,
        currency,
        refundedMinor: sum(refunds, (refund) => (refund.payment_intent === id ? refund.amount : 0)),
      }));
    },
    refundInDashboard: (paymentId, amountMinor) => stripe.refundInDashboard(key, paymentId, amountMinor),
  };
}

/** `account` is one of a gateway rig's. */
export function gatewayAccount(shop, name, account) {
  const { ledger, messages } = account;
  return {
    calls: ['createLink', 'cancel', 'refund', 'read'],
    fault: account.fault,
    pay(url, { evenIfDead, pending, amountMinor }) {
      const link = account.linkAt(url);
      // One of Juspay's orders is one payment.
      if (name === 'juspay' && link.payments.length > 0) return;
      if (evenIfDead || account.isPayable(url)) ledger.pay(link, pending ? 'pending' : 'succeeded', { amountMinor });
    },
    decide(verdictOn) {
      for (const each of ledger.payments.values())
        if (each.status === 'pending') ledger.settlePayment(each, verdictOn());
      account.settleRefunds('succeeded');
    },
    takeWebhooks: () =>
      messages
        .splice(0)
        .map(
          (message) => async (server) =>
            (await send('POST', `${server.url}/webhooks/${name}/${shop.id}`, message)).status,
        ),
    payments: () =>
      account.taken().map((payment) => ({
        id: account.paymentIdOf(payment),
        sessionId: Object.values(payment.link.notes).find((note) => note.startsWith('cs_')),
        by: 'link',
        taken: true,
        amountMinor: payment.amountMinor,
        currency: payment.currency.toLowerCase(),
        refundedMinor: refundedMinor(payment),
      })),
    refundInDashboard: account.refundInDashboard,
  };
}
