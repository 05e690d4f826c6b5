import type Stripe from 'stripe';
import { z } from 'zod';
import { afterWrite } from '../../platform/calling.ts';
import type { Absent, LinkRequest, Payment, PaymentOutcome } from '../port.ts';
import { toStripeAmount } from './amounts.ts';
import { call, read } from './call.ts';
import { captureMethodOf, failureReason, intentReply, moneyOf } from './intents.ts';
import { paymentMetadata } from './metadata.ts';
import { reasonFor } from './reasons.ts';
import { locate } from './scan.ts';

/** A session's own fields cannot tell a bank that is still deciding from one that has said no. */
const WITH_INTENT = { expand: ['payment_intent'] };

const sessionReply = z.object({
  id: z.string(),
  status: z.enum(['open', 'complete', 'expired']),
  url: z.string().nullish(),
  payment_intent: intentReply.nullish(),
});

const createdReply = sessionReply.extend({
  lastResponse: z.object({ headers: z.object({ 'idempotent-replayed': z.string().optional() }) }),
});

function outcomeOf(session: z.infer<typeof sessionReply>): PaymentOutcome {
  const { id: reference, status, url, payment_intent: intent } = session;
  const money = intent && moneyOf(intent, reference);
  if (money) return money;
  if (intent?.status === 'processing') return { status: 'pending', reference };
  if (status === 'open') return { status: 'awaiting_buyer', reference, url: url ?? undefined };
  if (status === 'expired') return { status: 'rejected', reference, reason: 'The payment link has expired.' };

  // Complete yet unpaid: the buyer chose a method that settles later, such as a bank debit or a voucher.
  const failed = intent?.status === 'requires_payment_method' || intent?.status === 'canceled';
  return failed ? { status: 'rejected', reference, reason: failureReason(intent) } : { status: 'pending', reference };
}

/**
 * There is no `expires_at`, so Stripe's 24 hours stand until we cancel. It would have to be the same on every resend,
 * and yet 30 minutes ahead of whichever one arrives.
 */
function sessionParams(payment: Payment, link: LinkRequest): Stripe.Checkout.SessionCreateParams {
  const { amountMinor, currency } = payment;
  const metadata = paymentMetadata(payment);
  const price = {
    currency,
    unit_amount: toStripeAmount(amountMinor, currency),
    product_data: { name: link.description },
  };
  return {
    mode: 'payment',
    line_items: [{ quantity: 1, price_data: price }],
    // Each of these could change what the buyer pays, and an account's settings can switch some on by default.
    adaptive_pricing: { enabled: false },
    allow_promotion_codes: false,
    automatic_tax: { enabled: false },
    managed_payments: { enabled: false },
    customer_email: link.customer.email,
    success_url: link.returnUrl,
    cancel_url: link.returnUrl,
    metadata,
    payment_intent_data: { description: link.description, metadata, capture_method: captureMethodOf(payment) },
  };
}

async function retrieve(stripe: Stripe, reference: string): Promise<PaymentOutcome> {
  const answer = await read(sessionReply, () => stripe.checkout.sessions.retrieve(reference, WITH_INTENT));
  return answer.status === 'answered' ? outcomeOf(answer.reply) : answer;
}

export async function createLink(stripe: Stripe, payment: Payment, link: LinkRequest): Promise<PaymentOutcome> {
  const answer = await call(createdReply, () =>
    stripe.checkout.sessions.create(sessionParams(payment, link), { idempotencyKey: `${payment.attemptId}:link` }),
  );
  if (answer.status === 'refused') {
    return {
      status: 'rejected',
      reason: reasonFor(answer, 'The payment page could not be opened.'),
      cause: answer.cause,
    };
  }
  if (answer.status !== 'answered') return answer;
  // A replay shows the session as it was when new, whatever has become of it since.
  const replayed = answer.reply.lastResponse.headers['idempotent-replayed'] === 'true';
  return replayed ? afterWrite(await retrieve(stripe, answer.reply.id)) : outcomeOf(answer.reply);
}

/** Stripe expires only an open session, so after a refusal a read tells whether it was paid or had already expired. */
export async function cancelLink(stripe: Stripe, reference: string): Promise<PaymentOutcome> {
  const answer = await call(sessionReply, () => stripe.checkout.sessions.expire(reference, WITH_INTENT));
  if (answer.status === 'answered') return outcomeOf(answer.reply);
  return answer.status === 'refused' ? afterWrite(await retrieve(stripe, reference)) : answer;
}

/** Needs no payment id from a webhook: a session is paid at most once, by the intent that it names. */
export async function findLink(stripe: Stripe, payment: Payment): Promise<PaymentOutcome | Absent> {
  const result = await locate(payment, (page) => stripe.checkout.sessions.list(page));
  return result.status === 'found' ? retrieve(stripe, result.reference) : result;
}
