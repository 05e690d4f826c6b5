import type Stripe from 'stripe';
import { z } from 'zod';
import { unknown } from '../../platform/calling.ts';
import type { Refund, TaxRecord } from '../port.ts';
import { toStripeAmount } from './amounts.ts';
import { call } from './call.ts';

const transactionReply = z.object({ id: z.string() });

/**
 * Stripe keeps references unique, so nothing is recorded twice even once a key has lapsed. Such a repeat is refused,
 * and transactions cannot be listed, so a refusal does not prove that there is no record.
 */
async function transact(send: () => Promise<unknown>): Promise<TaxRecord> {
  const answer = await call(transactionReply, send);
  if (answer.status === 'answered') return { status: 'succeeded', reference: answer.reply.id };
  return answer.status === 'refused' ? unknown(answer.cause, false) : answer;
}

export function recordTax(stripe: Stripe, calculationId: string, orderId: string): Promise<TaxRecord> {
  const params = { calculation: calculationId, reference: orderId };
  return transact(() => stripe.tax.transactions.createFromCalculation(params, { idempotencyKey: `${orderId}:tax` }));
}

export function reverseTax(
  stripe: Stripe,
  recordReference: string,
  refund: Pick<Refund, 'id' | 'amountMinor' | 'currency'>,
): Promise<TaxRecord> {
  const params = {
    mode: 'partial',
    original_transaction: recordReference,
    reference: refund.id,
    flat_amount: -toStripeAmount(refund.amountMinor, refund.currency),
  } satisfies Stripe.Tax.TransactionCreateReversalParams;
  return transact(() => stripe.tax.transactions.createReversal(params, { idempotencyKey: `${refund.id}:tax` }));
}
