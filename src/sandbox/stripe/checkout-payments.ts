import { toStripeAmount } from '../../payments/stripe/amounts.ts';
import type { Account } from './account.ts';
import { openSession } from './checkout-sessions.ts';
import { lookUp } from './errors.ts';
import type { CheckoutSession, PaymentIntent } from './objects.ts';
import { fail, leaveWithBank, newIntent, succeed } from './payment-intents.ts';
import { storeCard, TEST_CARDS } from './payment-methods.ts';

export interface LinkPayment {
  /** What is really paid, where that is not to be what the link asks for. */
  amountMinor?: number;
  currency?: string;
  /** Lets the money land on a link that has expired. */
  evenIfDead?: boolean;
  /** Completes the session with the bank still deciding, until `settleIntent`. */
  pending?: boolean;
}

/** A session gets its intent at the buyer's first try, and keeps it for later ones. */
function tryOn(account: Account, session: CheckoutSession): PaymentIntent {
  const { amount_total: amount, currency } = session;
  const terms = lookUp(account.sales, session.id).intent;
  const intent =
    account.intents.get(session.payment_intent ?? '') ?? newIntent(account, { amount, currency, ...terms });
  account.sessions.set(session.id, { ...session, payment_intent: intent.id });
  const card = storeCard(account, TEST_CARDS.visa);
  return { ...intent, payment_method: card.method.id, last_payment_error: null, cancellation_reason: null };
}

export function declineLink(account: Account, id: string): PaymentIntent {
  const decline = { code: 'card_declined', decline_code: 'generic_decline' };
  return fail(account, tryOn(account, openSession(account, id)), decline);
}

export function payLink(account: Account, id: string, payment: LinkPayment = {}): PaymentIntent {
  const late = payment.evenIfDead && lookUp(account.sessions, id).status === 'expired';
  const session = late ? lookUp(account.sessions, id) : openSession(account, id);
  const { amountMinor, currency = session.currency, pending } = payment;
  const amount = amountMinor === undefined ? session.amount_total : toStripeAmount(amountMinor, currency);
  const intent = (pending ? leaveWithBank : succeed)(account, { ...tryOn(account, session), amount, currency });
  if (late) return intent;
  account.record('checkout.session.completed', {
    ...session,
    status: 'complete',
    payment_status: intent.status === 'succeeded' ? 'paid' : 'unpaid',
    payment_intent: intent.id,
    url: null,
  });
  return intent;
}

/** Passes the bank's late word on an intent to the session that was waiting for it, if there is one. */
export function settleSession(account: Account, intent: PaymentIntent): void {
  const session = [...account.sessions.values()].find(({ payment_intent: intentId }) => intentId === intent.id);
  if (session?.status !== 'complete') return;
  if (intent.status !== 'succeeded') account.record('checkout.session.async_payment_failed', session);
  else account.record('checkout.session.async_payment_succeeded', { ...session, payment_status: 'paid' });
}
