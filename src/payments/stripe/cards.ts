import { hash } from 'node:crypto';
import type Stripe from 'stripe';
import { z } from 'zod';
import { capitalised } from '../../core/words.ts';
import type { Card, CardOutcome, Instrument, StoredCardFinding } from '../port.ts';
import { addressParams } from './address.ts';
import { call, read } from './call.ts';
import { reasonFor } from './reasons.ts';

const methodReply = z.object({ id: z.string(), card: z.object({ brand: z.string().optional() }).nullish() });

const storedReply = z.object({
  customer: z.string().nullish(),
  card: z.object({ brand: z.string(), last4: z.string() }).nullish(),
});

const FIELDS_BY_PARAM: [RegExp, keyof Card][] = [
  [/\bnumber\b/, 'number'],
  [/\bexp_month\b/, 'expMonth'],
  [/\bexp_year\b/, 'expYear'],
  [/\bcvc\b/, 'cvc'],
  [/\bname\b/, 'name'],
  [/\baddress\b/, 'billingAddress'],
];

function methodParams({ billingAddress: address, ...card }: Card): Stripe.PaymentMethodCreateParams {
  return {
    type: 'card',
    card: { number: card.number, exp_month: card.expMonth, exp_year: card.expYear, cvc: card.cvc },
    billing_details: {
      name: card.name ?? address?.name,
      address: address && addressParams(address),
    },
  };
}

export async function saveCard(stripe: Stripe, card: Card, key: string): Promise<CardOutcome> {
  // Hashed, since the key may come from a caller and Stripe's must be a header value of at most 255 characters.
  const idempotencyKey = `${hash('sha256', key)}:card`;
  const answer = await call(methodReply, () => stripe.paymentMethods.create(methodParams(card), { idempotencyKey }));
  if (answer.status === 'answered') {
    return { status: 'succeeded', instrument: { kind: 'saved_card', token: answer.reply.id } };
  }
  if (answer.status !== 'refused') return answer;
  const field = FIELDS_BY_PARAM.find(([param]) => param.test(answer.param ?? ''))?.[1];
  return { status: 'rejected', reason: reasonFor(answer, 'The card could not be saved.'), field };
}

export async function describeStored(stripe: Stripe, { token, customer }: Instrument): Promise<StoredCardFinding> {
  const answer = await call(storedReply, () => stripe.paymentMethods.retrieve(token));
  if (answer.status === 'refused') return { status: 'absent' };
  if (answer.status !== 'answered') return answer;
  const { card, customer: holder } = answer.reply;
  if (!card || holder !== customer) return { status: 'absent' };
  return {
    status: 'found',
    description: `${capitalised(card.brand)} ending ${card.last4}`,
  };
}

/** Best effort, and a call of its own so that the payments that need no challenge do not pay for an expansion. */
export async function brandOf(stripe: Stripe, methodId: string): Promise<string | undefined> {
  const answer = await read(methodReply, () => stripe.paymentMethods.retrieve(methodId));
  return answer.status === 'answered' ? answer.reply.card?.brand : undefined;
}
