import type Stripe from 'stripe';
import { z } from 'zod';
import { afterWrite } from '../../platform/calling.ts';
import type { Absent, AuthenticationProof, Authorised, Instrument, Paid, Payment, PaymentOutcome } from '../port.ts';
import { currencyReply, toAmountMinor, toStripeAmount } from './amounts.ts';
import { call, type Refused, read } from './call.ts';
import { brandOf } from './cards.ts';
import { paymentMetadata } from './metadata.ts';
import { NOT_AUTHENTICATED, reasonFor } from './reasons.ts';
import { locate } from './scan.ts';

/** Shared payment tokens exist only in the preview API, which the SDK reaches through `rawRequest`. */
const PREVIEW_API_VERSION = '2026-09-30.preview';

/** Far longer than Stripe works on any one request, even if our clock is minutes from theirs. */
const LONGEST_CREATE_SECONDS = 600;

const UNUSABLE = 'The payment method could not be used for this payment.';

const HOLDER_NEEDED = "The card's bank wants its holder to confirm this payment. Pay at the checkout's link.";

export const intentReply = z.object({
  id: z.string(),
  status: z.string(),
  created: z.number().optional(),
  amount: z.number(),
  amount_capturable: z.number().nullish(),
  amount_received: z.number().nullish(),
  currency: currencyReply,
  payment_method: z.string().nullish().catch(null),
  next_action: z.object({ redirect_to_url: z.object({ url: z.string().nullish() }).nullish() }).nullish(),
  last_payment_error: z
    .object({ type: z.string().nullish(), code: z.string().nullish(), decline_code: z.string().nullish() })
    .nullish(),
});

type Intent = z.infer<typeof intentReply>;

/** The money that an intent has taken or set aside, if it has. */
export function moneyOf(intent: Intent, reference: string): Paid | Authorised | undefined {
  const { id: paymentId, status, amount, currency } = intent;
  if (status !== 'succeeded' && status !== 'requires_capture') return undefined;
  const taken = status === 'succeeded';
  const amountMinor = toAmountMinor((taken ? intent.amount_received : intent.amount_capturable) ?? amount, currency);
  return { status: taken ? 'succeeded' : 'authorised', reference, paymentId, amountMinor, currency };
}

export function failureReason({ last_payment_error: error }: Intent): string {
  const declined = error?.type === 'card_error';
  return reasonFor({ declined, code: error?.code ?? '', declineCode: error?.decline_code ?? '' }, UNUSABLE);
}

/** An intent starts as `requires_payment_method`, so a read that races its creation must not take it for a decline. */
const isStillBeingCreated = ({ last_payment_error: error, created = 0 }: Intent): boolean =>
  error === null && Date.now() / 1000 - created < LONGEST_CREATE_SECONDS;

async function outcomeOf(stripe: Stripe, intent: Intent): Promise<PaymentOutcome> {
  const { id: reference, payment_method: methodId } = intent;
  switch (intent.status) {
    case 'requires_action': {
      const url = intent.next_action?.redirect_to_url?.url ?? undefined;
      const cardBrand = methodId ? await brandOf(stripe, methodId) : undefined;
      return { status: 'awaiting_buyer', reference, url, cardBrand };
    }
    case 'requires_payment_method':
      if (isStillBeingCreated(intent)) return { status: 'pending', reference };
      // Final, since we never give an intent a second payment method. A challenge does show the buyer its client
      // secret, but money forced through with that is late money like any other.
      return { status: 'rejected', reference, reason: failureReason(intent) };
    case 'canceled':
      return { status: 'rejected', reference, reason: 'The payment was canceled.' };
    default:
      return moneyOf(intent, reference) ?? { status: 'pending', reference };
  }
}

function rejection(refusal: Refused, reason = reasonFor(refusal, UNUSABLE)): PaymentOutcome {
  return {
    status: 'rejected',
    reference: refusal.intentId,
    reason,
    cause: refusal.cause,
  };
}

export const captureMethodOf = ({ authoriseOnly }: Payment) => (authoriseOnly ? 'manual' : undefined);

function importing(proof: AuthenticationProof) {
  return {
    payment_method_options: {
      card: {
        three_d_secure: {
          cryptogram: proof.cryptogram,
          electronic_commerce_indicator: proof.electronicCommerceIndicator,
          transaction_id: proof.transactionId,
          version: proof.version,
        },
      },
    },
  } satisfies Stripe.PaymentIntentConfirmParams;
}

/**
 * An issuer that is still not satisfied must count as declining, or the buyer would be challenged without end.
 * `error_on_requires_action` would see to that, but Stripe refuses it beside automatic payment methods.
 */
async function outcomeOfProof(stripe: Stripe, intent: Intent): Promise<PaymentOutcome> {
  if (intent.status !== 'requires_action') return outcomeOf(stripe, intent);
  const outcome = afterWrite(await cancelIntent(stripe, intent.id));
  return outcome.status === 'rejected' ? { ...outcome, reason: NOT_AUTHENTICATED } : outcome;
}

export async function charge(
  stripe: Stripe,
  payment: Payment,
  { kind, token, customer }: Instrument,
  proof?: AuthenticationProof,
): Promise<PaymentOutcome> {
  const idempotencyKey = `${payment.attemptId}:charge`;
  const params = {
    amount: toStripeAmount(payment.amountMinor, payment.currency),
    currency: payment.currency,
    confirm: true,
    capture_method: captureMethodOf(payment),
    // There is no browser to redirect. Without this, Stripe refuses to confirm until it is given a return_url.
    automatic_payment_methods: { enabled: true, allow_redirects: 'never' },
    metadata: paymentMetadata(payment),
    ...(proof && importing(proof)),
    ...(kind === 'stored_card' && { customer, off_session: !proof }),
  } satisfies Stripe.PaymentIntentCreateParams;

  const answer = await call(intentReply, () =>
    kind !== 'shared_token'
      ? stripe.paymentIntents.create({ payment_method: token, ...params }, { idempotencyKey })
      : stripe.rawRequest(
          'POST',
          '/v1/payment_intents',
          { payment_method_data: { shared_payment_granted_token: token }, ...params },
          { idempotencyKey, apiVersion: PREVIEW_API_VERSION },
        ),
  );
  if (answer.status === 'answered') return (proof ? outcomeOfProof : outcomeOf)(stripe, answer.reply);
  if (answer.status !== 'refused') return answer;
  // Off session, a bank that wants 3-D Secure declines where it would have challenged.
  const wantsHolder = params.off_session && [answer.code, answer.declineCode].includes('authentication_required');
  return wantsHolder ? rejection(answer, HOLDER_NEEDED) : rejection(answer);
}

async function retrieve(stripe: Stripe, reference: string): Promise<PaymentOutcome> {
  const answer = await read(intentReply, () => stripe.paymentIntents.retrieve(reference));
  return answer.status === 'answered' ? outcomeOf(stripe, answer.reply) : answer;
}

/** Changes an intent that exists. Stripe refuses when it has moved on, perhaps to paid, so only a read can answer. */
async function advance(
  stripe: Stripe,
  reference: string,
  send: () => Promise<unknown>,
  judge = outcomeOf,
): Promise<PaymentOutcome> {
  const answer = await call(intentReply, send);
  if (answer.status === 'answered') return judge(stripe, answer.reply);
  if (answer.status !== 'refused') return answer;
  if (answer.declined) return rejection({ ...answer, intentId: reference });
  return afterWrite(await retrieve(stripe, reference));
}

export function authenticate(
  stripe: Stripe,
  { attemptId, reference }: Payment & { reference: string },
  proof: AuthenticationProof,
): Promise<PaymentOutcome> {
  const confirm = () =>
    stripe.paymentIntents.confirm(reference, importing(proof), { idempotencyKey: `${attemptId}:authenticate` });
  return advance(stripe, reference, confirm, outcomeOfProof);
}

/**
 * Confirming again with a `return_url` turns a challenge meant for Stripe.js into a page. Each confirmation starts a
 * new challenge, so a page that exists is reused; and a key would replay that page after the buyer had passed it.
 */
export async function challenge(stripe: Stripe, reference: string, returnUrl: string): Promise<PaymentOutcome> {
  const current = await retrieve(stripe, reference);
  if (current.status !== 'awaiting_buyer' || current.url) return current;
  return advance(stripe, reference, () => stripe.paymentIntents.confirm(reference, { return_url: returnUrl }));
}

/** Has no key of ours: a repeat is harmless, whereas a refusal stored under a key would be replayed for a day. */
export function cancelIntent(stripe: Stripe, reference: string): Promise<PaymentOutcome> {
  return advance(stripe, reference, () =>
    stripe.paymentIntents.cancel(reference, { cancellation_reason: 'abandoned' }),
  );
}

/** Has no key either: an intent is captured once, and a 500 stored under a key would stop every later try. */
export const captureIntent = (stripe: Stripe, reference: string): Promise<PaymentOutcome> =>
  advance(stripe, reference, () => stripe.paymentIntents.capture(reference));

export async function findIntent(stripe: Stripe, payment: Payment): Promise<PaymentOutcome | Absent> {
  const result = await locate(payment, (page) => stripe.paymentIntents.list(page));
  return result.status === 'found' ? retrieve(stripe, result.reference) : result;
}
