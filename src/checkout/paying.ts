import { displayMoney } from '../core/display-money.ts';
import { formatMoney } from '../core/money.ts';
import type { Session, Setback } from '../core/session.ts';
import {
  type Absent,
  type Authorised,
  keyStillLives,
  type Paid,
  type PaymentOutcome,
  type PaymentProvider,
} from '../payments/port.ts';
import { backoffMs, SECOND_MS } from '../platform/time.ts';
import { ask, type Shop } from '../shops/shop.ts';
import { type Attempt, findAttempt, paymentOf, postponeAttempt, wakeAttempt } from './attempts.ts';
import type { Context } from './context.ts';
import { awaitBank, awaitBuyer, finalise, returning, undo } from './settling.ts';
import { reserve } from './supply/keeping.ts';
import { resumeSupply, supply } from './supply/supplying.ts';
import { MAX_POLL_MS, type Progress, putOff, sessionOf } from './unsettled.ts';

const LINK_PATIENCE_MS = 30 * SECOND_MS;

const NOT_SENT: Setback = {
  code: 'not_sent',
  message: 'The payment provider could not be reached. Nothing was charged.',
};
const NO_LINK: Setback = { code: 'declined', message: 'The payment page could not be opened. Nothing was charged.' };

type Finding = PaymentOutcome | Absent;

/** The write that the attempt's step calls for, if it calls for one. */
function send(provider: PaymentProvider, attempt: Attempt): Promise<Finding> | undefined {
  const { instrument, link, proof } = attempt.request ?? {};
  const { step, reference } = attempt;
  const payment = paymentOf(attempt);
  if (step === 'charge' && instrument) return provider.cards?.charge(payment, instrument, proof);
  if (step === 'make_link' && link) return provider.createLink(payment, link);
  if (step === 'authenticate' && proof && reference)
    return provider.cards?.authenticate({ ...payment, reference }, proof);
  return undefined;
}

/** Sends only what is sure to be recognised if it is a repeat, and otherwise looks. */
function callFor(shop: Shop, attempt: Attempt, nowMs: number): Promise<Finding> {
  return ask(shop, attempt.provider, (provider) => {
    const sameAccount = attempt.request?.fingerprint === shop.fingerprints.get(attempt.provider);
    const maySend = sameAccount && keyStillLives(provider, nowMs - attempt.createdAtMs);
    return (maySend && send(provider, attempt)) || provider.find(paymentOf(attempt));
  });
}

/** Money becomes an order, once any supplier has confirmed. In another amount or currency it buys nothing, and goes back. */
export async function accept(
  context: Context,
  shop: Shop,
  attempt: Attempt,
  money: Paid | Authorised,
): Promise<Progress> {
  const { amountMinor, currency } = money;
  if (attempt.request?.sent) {
    await wakeAttempt(context, attempt.id);
    return { session: await sessionOf(context, attempt) };
  }
  if (amountMinor === attempt.amountMinor && currency === attempt.currency) {
    if (attempt.request?.supplierId) return supply(context, shop, attempt, money);
    if (money.status === 'succeeded') return { session: await finalise(context, attempt, money) };
  }
  const message = `The payment of ${displayMoney(amountMinor, currency)} does not match the total, and is being refunded.`;
  return { session: await undo(context, attempt, { code: 'declined', message }, returning(attempt, money)) };
}

async function leaveUnsettled(context: Context, attempt: Attempt, finding: Finding): Promise<Session> {
  if (finding.status === 'pending' && attempt.by === 'link') await awaitBank(context, attempt);
  const lookOnly = finding.status === 'pending' || (finding.status === 'unknown' && !finding.mayResend);
  const step = lookOnly && attempt.step !== 'awaiting_buyer' ? 'look_up' : attempt.step;
  const cause = 'cause' in finding ? finding.cause : `the provider says that the payment is ${finding.status}`;
  const summary = `A payment of ${formatMoney(attempt.amountMinor, attempt.currency)} through ${attempt.provider} is unsettled: ${cause}`;
  return putOff(context, { ...attempt, step }, 'payment_unsettled', summary);
}

/** Cancels a payment that waits for the buyer. It is undone only on the provider's word that it is dead and unpaid. */
async function withdraw(context: Context, shop: Shop, attempt: Attempt): Promise<Session> {
  const payment = { ...paymentOf(attempt), reference: attempt.reference ?? '' };
  // An authorisation takes nothing by itself, so it is undone first. Voided first, it could go while another process
  // was booking against it.
  if (payment.authoriseOnly && attempt.by === 'token') return undo(context, attempt, undefined, returning(attempt));
  const finding = await ask(shop, attempt.provider, (provider) => provider.cancel(payment));
  if (finding.status === 'rejected') return undo(context, attempt);
  if (finding.status === 'succeeded' || finding.status === 'authorised') {
    return (await accept(context, shop, attempt, finding)).session;
  }
  return leaveUnsettled(context, attempt, finding);
}

export async function withdrawAttempt(context: Context, session: Session): Promise<Session> {
  const attempt = session.attempt && (await findAttempt(context, session.shopId, session.attempt.id));
  if (!attempt) return session;
  if (attempt.step !== 'awaiting_buyer') return sessionOf(context, attempt);
  return withdraw(context, await context.shops.read(session.shopId), attempt);
}

/** The buyer has not paid yet. They have until the session runs out, however long the provider would wait. */
async function keepWaiting(context: Context, shop: Shop, attempt: Attempt): Promise<Session> {
  const session = await sessionOf(context, attempt);
  const nowMs = context.clock.nowMs();
  // A link that we took away from the buyer has turned out to be open, so nobody is coming to pay it.
  const forsaken = attempt.by === 'link' && session.status === 'in_progress';
  if (forsaken || nowMs >= session.expiresAtMs) return withdraw(context, shop, attempt);
  await postponeAttempt(
    context,
    attempt,
    Math.min(session.expiresAtMs, nowMs + backoffMs(attempt.leases, MAX_POLL_MS)),
  );
  return session;
}

/** Why an attempt without an answer can be undone all the same, if it can. */
function harmless(attempt: Attempt, finding: Finding, nowMs: number): Setback | undefined {
  const firstSend = attempt.leases === 1 && (attempt.step === 'charge' || attempt.step === 'make_link');
  if (finding.status === 'not_sent' && firstSend) return NOT_SENT;
  // A link whose address we never learnt has been shown to nobody, so nobody can have paid it.
  const unseen = attempt.by === 'link' && attempt.step !== 'awaiting_buyer' && finding.status !== 'pending';
  return unseen && (finding.status === 'absent' || nowMs - attempt.createdAtMs > LINK_PATIENCE_MS)
    ? NO_LINK
    : undefined;
}

async function withoutAnswer(context: Context, attempt: Attempt, finding: Finding): Promise<Progress> {
  const setback = harmless(attempt, finding, context.clock.nowMs());
  if (setback) {
    const cause = 'cause' in finding ? finding.cause : finding.status;
    context.log.error({ attempt: attempt.id, shop: attempt.shopId, cause }, 'A payment could not be sent');
    const session = await undo(context, attempt, setback);
    if (session.attempt?.id !== attempt.id) return { session };
  }
  return {
    session: await leaveUnsettled(context, attempt, finding),
    unknown: finding.status === 'pending' ? undefined : 'payment',
  };
}

/** Pays and finalises, from whatever step the attempt is at. The request that claimed it and recovery both come here. */
export async function runAttempt(context: Context, shop: Shop, leased: Attempt): Promise<Progress> {
  const { supplierId, sent } = leased.request ?? {};
  if (sent) return resumeSupply(context, shop, leased);
  if (leased.amountMinor === 0) {
    return supplierId ? supply(context, shop, leased) : { session: await finalise(context, leased) };
  }
  if (supplierId && leased.step === 'make_link' && leased.leases === 1) {
    const setback = await reserve(context, shop, await sessionOf(context, leased));
    if (setback) return { session: await undo(context, leased, setback) };
  }

  const finding = await callFor(shop, leased, context.clock.nowMs());
  const attempt = 'reference' in finding ? { ...leased, reference: finding.reference ?? leased.reference } : leased;
  switch (finding.status) {
    case 'succeeded':
    case 'authorised':
      return accept(context, shop, attempt, finding);
    case 'rejected':
      context.log.info({ attempt: attempt.id, shop: shop.id, cause: finding.cause }, 'A payment was declined');
      return { session: await undo(context, attempt, { code: 'declined', message: finding.reason }) };
    case 'awaiting_buyer':
      return {
        session: await (attempt.step === 'awaiting_buyer'
          ? keepWaiting(context, shop, attempt)
          : awaitBuyer(context, attempt, finding)),
      };
    default:
      return withoutAnswer(context, attempt, finding);
  }
}
