import { z } from 'zod';
import { reading } from '../../platform/calling.ts';
import type { RefundRecord } from '../gateway.ts';
import type { Refund } from '../port.ts';
import { rupees, toRupees } from '../rupees.ts';
import { ifOurs, shortId } from '../short-id.ts';
import { type PayuApi, RATE_LIMITED } from './api.ts';

const TOKEN_LENGTH = 23;

export const REPEAT_CODES = Object.values({
  repeatedToken: ['106', '109', '227'],
  sameAmountInFiveMinutes: ['214'],
  notNow: ['120', '249', '259', '267', '302', RATE_LIMITED],
  pending: ['112', '122', '123', '126', '127', '225', '226', '248', '258'],
  errorAtPayu: ['261', '262', '264', '265', '500'],
}).flat();

const REFUND_STATUSES: Record<string, RefundRecord['status']> = { success: 'succeeded', failure: 'failed' };

/** It comes with `error_code` 102, which means only "queued". */
const queuedReply = z
  .object({ status: z.literal('1'), request_id: z.string() })
  .transform(({ request_id: reference }) => ({ reference, status: 'pending' as const }));

const action = z.object({
  request_id: z.string(),
  action: z.string(),
  token: z.string().nullish(),
  amt: rupees,
  status: z.string().toLowerCase(),
});

/** By payment, then by request. The capture is listed among the refunds. */
const refundsReply = z
  .object({ transaction_details: z.record(z.string(), z.record(z.string(), action)) })
  .transform((reply) =>
    Object.values(reply.transaction_details)
      .flatMap((actions) => Object.values(actions))
      .filter((each) => each.action === 'refund')
      .map(
        (refund): RefundRecord => ({
          reference: refund.request_id,
          key: ifOurs(refund.token, TOKEN_LENGTH),
          amountMinor: refund.amt,
          status: REFUND_STATUSES[refund.status] ?? 'pending',
        }),
      ),
  );

const paymentReply = z
  .object({ transaction_details: z.object({ udf1: z.string().nullish() }) })
  .transform(({ transaction_details: { udf1 } }) => ({ attemptId: udf1 || undefined, disputes: [] }));

export const refundKey = (refundId: string): string => shortId(refundId, TOKEN_LENGTH);

export function createRefund(api: PayuApi, { id, paymentId, amountMinor }: Refund) {
  const vars = { var1: paymentId, var2: refundKey(id), var3: toRupees(amountMinor) };
  return api.command('cancel_refund_transaction', vars, queuedReply);
}

export const readRefunds = async (api: PayuApi, paymentId: string) =>
  reading(await api.command('check_action_status', { var1: paymentId, var2: 'payuid' }, refundsReply));

export const readPayment = async (api: PayuApi, paymentId: string) =>
  reading(await api.command('check_payment', { var1: paymentId }, paymentReply));
