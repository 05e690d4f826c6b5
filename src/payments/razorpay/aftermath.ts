import { z } from 'zod';
import { type Api, answered, call } from '../../platform/calling.ts';
import type { RefundRecord } from '../gateway.ts';
import type { Aftermath, Refund } from '../port.ts';
import { integer, notes, read, readAll } from './api.ts';

const REFUND_STATUSES: Record<string, RefundRecord['status']> = { processed: 'succeeded', failed: 'failed' };

/** A dispute is `closed` when the merchant settled it without a chargeback. */
const DISPUTE_STATUSES: Record<string, Aftermath['disputes'][number]['status']> = {
  won: 'won',
  closed: 'won',
  lost: 'lost',
};

const refundReply = z.object({ id: z.string(), amount: integer, status: z.string(), notes }).transform(
  (refund): RefundRecord => ({
    reference: refund.id,
    key: refund.notes.tillgate_refund,
    amountMinor: refund.amount,
    status: REFUND_STATUSES[refund.status] ?? 'pending',
  }),
);

const disputeReply = z.object({
  id: z.string(),
  payment_id: z.string(),
  amount: integer,
  status: z.string(),
  reason_code: z.string().optional().catch(undefined),
});

const pathOf = (paymentId: string) => `/v1/payments/${encodeURIComponent(paymentId)}`;

export function createRefund(api: Api, { id, paymentId, amountMinor }: Refund) {
  const headers = { 'x-refund-idempotency': id };
  const json = { amount: amountMinor, notes: { tillgate_refund: id } };
  return call(api, { method: 'POST', path: `${pathOf(paymentId)}/refund`, headers, json }, refundReply);
}

export const readRefunds = (api: Api, paymentId: string) => readAll(api, `${pathOf(paymentId)}/refunds`, refundReply);

export async function readPayment(api: Api, paymentId: string) {
  const payment = await read(api, pathOf(paymentId), z.object({ notes }));
  if (payment.status !== 'answered') return payment;
  // Disputes cannot be listed by payment.
  const everyDispute = await readAll(api, '/v1/disputes', disputeReply);
  if (everyDispute.status !== 'answered') return everyDispute;
  const disputes = everyDispute.reply
    .filter((dispute) => dispute.payment_id === paymentId)
    .map(({ id, amount, status, reason_code: reason }) => ({
      reference: id,
      amountMinor: amount,
      status: DISPUTE_STATUSES[status] ?? 'open',
      reason,
    }));
  return answered({ attemptId: payment.reply.notes.tillgate_attempt, disputes });
}
