import { z } from 'zod';
import type { Account, Issuer, StoredCard } from './account.ts';
import { checkChargeable, currencyCode } from './amounts.ts';
import { type Context, endpoint, flag, integer, metadata } from './endpoint.ts';
import { ApiError, invalidRequest, lookUp } from './errors.ts';
import { redeemToken, TOKEN_PARAM } from './granted-tokens.ts';
import { list, listParams } from './list.ts';
import { newId, nowSeconds, type PaymentIntent } from './objects.ts';
import { cardNamed } from './payment-methods.ts';

export const CHALLENGE_PATH = '/3d_secure';

const UNPAID = ['requires_payment_method', 'requires_confirmation', 'requires_action'];
const WITH_THE_BANK = ['processing', 'requires_action'];

/** The indicator of a payment that 3-D Secure did not authenticate. */
const UNAUTHENTICATED_ECI = '07';

export const captureMethod = z.enum(['automatic', 'manual']).default('automatic');

const threeDSecure = z.strictObject({
  cryptogram: z.string().min(1),
  electronic_commerce_indicator: z.enum(['01', '02', '05', '06', '07']).optional(),
  transaction_id: z.string().min(1),
  version: z.enum(['1.0.2', '2.1.0', '2.2.0', '2.3.0', '2.3.1']),
});

const confirmParams = {
  payment_method: z.string().optional(),
  payment_method_options: z.strictObject({ card: z.strictObject({ three_d_secure: threeDSecure }) }).optional(),
  // Every intent here has automatic payment methods, beside which Stripe refuses it.
  error_on_requires_action: z.never().optional(),
  off_session: flag.optional(),
  return_url: z.url().optional(),
};

const createParams = {
  ...confirmParams,
  amount: integer,
  currency: currencyCode,
  capture_method: captureMethod,
  confirm: flag.optional(),
  customer: z.string().optional(),
  metadata,
  payment_method_data: z.strictObject({ shared_payment_granted_token: z.string() }).optional(),
  automatic_payment_methods: z
    .strictObject({ enabled: flag, allow_redirects: z.enum(['always', 'never']).optional() })
    .optional(),
};

type ConfirmParams = z.infer<z.ZodObject<typeof confirmParams>>;
type CreateParams = z.infer<z.ZodObject<typeof createParams>>;

export function intentIn(statuses: string[], account: Account, id: string): PaymentIntent {
  const intent = lookUp(account.intents, id);
  if (statuses.includes(intent.status)) return intent;
  throw invalidRequest(`This PaymentIntent's status is ${intent.status}.`, {
    code: 'payment_intent_unexpected_state',
    payment_intent: intent,
  });
}

export function newIntent(
  account: Account,
  {
    amount,
    currency,
    metadata,
    capture_method,
  }: Pick<PaymentIntent, 'amount' | 'currency' | 'metadata' | 'capture_method'>,
  card?: StoredCard,
): PaymentIntent {
  return account.record('payment_intent.created', {
    id: newId('pi'),
    object: 'payment_intent',
    created: nowSeconds(),
    livemode: false,
    status: card ? 'requires_confirmation' : 'requires_payment_method',
    amount,
    amount_capturable: 0,
    amount_received: 0,
    capture_method,
    currency,
    metadata,
    payment_method: card?.method.id ?? null,
    cancellation_reason: null,
    last_payment_error: null,
    latest_charge: null,
    next_action: null,
  });
}

const capture = (account: Account, intent: PaymentIntent): PaymentIntent =>
  account.record('payment_intent.succeeded', {
    ...intent,
    status: 'succeeded',
    amount_capturable: 0,
    amount_received: intent.amount,
  });

/** The bank has said yes. */
export function succeed(account: Account, intent: PaymentIntent): PaymentIntent {
  const approved = { ...intent, latest_charge: newId('ch'), next_action: null };
  if (intent.capture_method === 'automatic') return capture(account, approved);
  return account.record('payment_intent.amount_capturable_updated', {
    ...approved,
    status: 'requires_capture',
    amount_capturable: intent.amount,
  });
}

type Failed = PaymentIntent & { last_payment_error: NonNullable<PaymentIntent['last_payment_error']> };

export function fail(account: Account, intent: PaymentIntent, decline: Issuer['decline']): Failed {
  return account.record('payment_intent.payment_failed', {
    ...intent,
    status: 'requires_payment_method',
    last_payment_error: { type: 'card_error', message: 'The card was declined.', ...decline },
    next_action: null,
    payment_method: null,
  });
}

export const leaveWithBank = (account: Account, intent: PaymentIntent): PaymentIntent =>
  account.record('payment_intent.processing', { ...intent, status: 'processing' });

export function cancelIntent(account: Account, id: string, reason: string | null): PaymentIntent {
  return account.record('payment_intent.canceled', {
    ...intentIn([...UNPAID, 'requires_capture'], account, id),
    status: 'canceled',
    amount_capturable: 0,
    cancellation_reason: reason,
    next_action: null,
  });
}

/** The issuer's page is offered only when there is somewhere to come back to. */
function challengeOf(intentId: string, origin: string, returnUrl?: string): PaymentIntent['next_action'] {
  if (!returnUrl) return { type: 'use_stripe_sdk' };
  const url = `${origin}${CHALLENGE_PATH}/${intentId}`;
  return { type: 'redirect_to_url', redirect_to_url: { url, return_url: returnUrl } };
}

function confirm(unpaid: PaymentIntent, card: StoredCard | undefined, params: ConfirmParams, context: Context) {
  if (!card) throw invalidRequest('There is no payment method.', { code: 'payment_intent_unexpected_state' });
  const { account, leavePending } = context;
  const intent = { ...unpaid, payment_method: card.method.id, last_payment_error: null, next_action: null };
  const proof = params.payment_method_options?.card.three_d_secure;
  const proven = proof && proof.electronic_commerce_indicator !== UNAUTHENTICATED_ECI;
  const challenged = card.issuer.wantsAuthentication && !proven;

  if (leavePending) return leaveWithBank(account, intent);
  if (challenged && !params.off_session) {
    const next_action = challengeOf(intent.id, context.origin, params.return_url);
    return account.record('payment_intent.requires_action', { ...intent, status: 'requires_action', next_action });
  }
  const decline = challenged ? { code: 'authentication_required' } : card.issuer.decline;
  if (!decline) return succeed(account, intent);
  const failed = fail(account, intent, decline);
  throw new ApiError(402, { ...failed.last_payment_error, payment_intent: failed });
}

function cardFor(params: CreateParams, { account, preview }: Context): StoredCard | undefined {
  const tokenId = params.payment_method_data?.shared_payment_granted_token;
  if (tokenId === undefined) return params.payment_method ? cardNamed(account, params.payment_method) : undefined;
  if (preview) return redeemToken(account, tokenId, params.amount, params.currency);
  throw invalidRequest('Tokens need a preview API version.', { code: 'parameter_unknown', param: TOKEN_PARAM });
}

function create(params: CreateParams, context: Context): PaymentIntent {
  checkChargeable(params.amount, params.currency);
  if (params.confirm && !params.return_url && params.automatic_payment_methods?.allow_redirects !== 'never') {
    throw invalidRequest('Give a return_url, or set automatic_payment_methods[allow_redirects] to never.');
  }
  const card = cardFor(params, context);
  if (params.customer && card?.method.customer !== params.customer) {
    throw invalidRequest('The payment method does not belong to that customer.', { param: 'payment_method' });
  }
  const intent = newIntent(context.account, params, card);
  return params.confirm ? confirm(intent, card, params, context) : intent;
}

/** The bank's late word on an intent that is processing or waiting for the buyer. */
export function settleIntent(account: Account, id: string, verdict: 'succeeded' | 'failed'): PaymentIntent {
  const intent = intentIn(WITH_THE_BANK, account, id);
  if (verdict === 'succeeded') return succeed(account, intent);
  const code = intent.status === 'processing' ? 'card_declined' : 'payment_intent_authentication_failure';
  return fail(account, intent, { code });
}

const cancelParams = {
  cancellation_reason: z.enum(['abandoned', 'duplicate', 'fraudulent', 'requested_by_customer']).optional(),
};

export const paymentIntentEndpoints = [
  endpoint('POST', '/v1/payment_intents', createParams, create),
  endpoint('POST', '/v1/payment_intents/:id/confirm', confirmParams, (params, context) => {
    const intent = intentIn(UNPAID, context.account, context.id);
    const methodId = params.payment_method ?? intent.payment_method;
    return confirm(intent, methodId ? cardNamed(context.account, methodId) : undefined, params, context);
  }),
  endpoint('POST', '/v1/payment_intents/:id/capture', {}, (_, { account, id }) =>
    capture(account, intentIn(['requires_capture'], account, id)),
  ),
  endpoint('POST', '/v1/payment_intents/:id/cancel', cancelParams, (params, { account, id }) =>
    cancelIntent(account, id, params.cancellation_reason ?? null),
  ),
  endpoint('GET', '/v1/payment_intents/:id', {}, (_, { account, id }) => lookUp(account.intents, id)),
  endpoint('GET', '/v1/payment_intents', listParams, (params, { account }) => list(account.intents, params)),
];
