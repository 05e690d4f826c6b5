import Stripe from 'stripe';
import type { z } from 'zod';
import { answered, type Reading, TransportError, unknown } from '../../platform/calling.ts';
import type { NotSent, Unknown } from '../port.ts';

const { StripeCardError, StripeError, StripeInvalidRequestError, StripeRateLimitError } = Stripe.errors;

/** Stripe read the request and said no. Its message is left behind, since it can quote a token or a key. */
export interface Refused {
  status: 'refused';
  cause: string;
  /** True when the card was at fault rather than the request. */
  declined: boolean;
  code?: string;
  declineCode?: string;
  param?: string;
  intentId?: string;
}

type Failure = Refused | NotSent | Unknown;

type Answer<T> = Reading<T> | Refused;

function transportErrorOf(error: unknown): TransportError | undefined {
  return error instanceof StripeError && error.detail instanceof TransportError ? error.detail : undefined;
}

function classifyReply(error: InstanceType<typeof StripeError>): Failure {
  const { statusCode, rawType, code, requestId } = error;
  const cause = ['Stripe answered', statusCode, code ?? rawType, requestId].filter(Boolean).join(' ');

  if (statusCode === 409) return unknown(cause);
  if (statusCode === 500 || rawType === 'idempotency_error') return unknown(cause, false);
  if (statusCode === 401 || statusCode === 403 || error instanceof StripeRateLimitError) {
    return { status: 'not_sent', cause };
  }
  if (!(error instanceof StripeCardError || error instanceof StripeInvalidRequestError)) return unknown(cause);
  return {
    status: 'refused',
    cause,
    declined: rawType === 'card_error',
    code,
    declineCode: error.decline_code,
    param: error.param,
    intentId: error.payment_intent?.id,
  };
}

function classify(error: unknown): Failure {
  const broken = transportErrorOf(error);
  if (broken?.kind === 'unsent') return { status: 'not_sent', cause: `Could not reach Stripe: ${broken.message}` };
  if (broken) return unknown(`No reply from Stripe: ${broken.message}`);
  if (error instanceof StripeError && error.statusCode) return classifyReply(error);
  return unknown("Stripe's reply could not be read");
}

/**
 * Makes one SDK call, which must be safe to repeat, and sorts out what came of it. Never throws.
 * A dropped connection is most often an idle one that Stripe had just closed, so it gets one more send at once.
 */
export async function call<T>(schema: z.ZodType<T>, send: () => Promise<unknown>): Promise<Answer<T>> {
  let mayHaveArrived = false;
  try {
    const reply = await send().catch((error: unknown) => {
      if (transportErrorOf(error)?.kind !== 'dropped') throw error;
      mayHaveArrived = true;
      return send();
    });
    return answered(schema.parse(reply));
  } catch (error) {
    const failure = classify(error);
    if (failure.status !== 'not_sent' || !mayHaveArrived) return failure;
    return unknown(`The connection dropped, and the resend failed. ${failure.cause}`);
  }
}

/** A call that changes nothing. Its refusal settles nothing: an id that is not found may be in another account. */
export async function read<T>(schema: z.ZodType<T>, send: () => Promise<unknown>): Promise<Reading<T>> {
  const answer = await call(schema, send);
  return answer.status === 'refused' ? unknown(answer.cause, false) : answer;
}
