import { z } from 'zod';
import { reading } from '../../platform/calling.ts';
import type { RefundRecord } from '../gateway.ts';
import type { Refund } from '../port.ts';
import { rupees, toRupees } from '../rupees.ts';
import { ifOurs, shortId } from '../short-id.ts';
import { callAbout, readOrder } from './api.ts';
import type { JuspaySettings } from './settings.ts';

const REQUEST_ID_LENGTH = 20;

/** A repeated id, or the same amount twice within a few seconds. */
export const REPEAT_CODES = ['duplicate.call'];

/** `MANUAL_REVIEW` stays pending: Juspay itself does not know whether the money went. */
const REFUND_STATUSES: Record<string, RefundRecord['status']> = { SUCCESS: 'succeeded', FAILURE: 'failed' };

const refundReply = z.object({ unique_request_id: z.string(), amount: rupees, status: z.string() }).transform(
  (refund): RefundRecord => ({
    reference: refund.unique_request_id,
    key: ifOurs(refund.unique_request_id, REQUEST_ID_LENGTH),
    amountMinor: refund.amount,
    status: REFUND_STATUSES[refund.status] ?? 'pending',
  }),
);

const paymentReply = z
  .object({ order_id: z.string(), udf6: z.string().nullish(), refunds: z.array(refundReply).nullish() })
  .transform(({ udf6, refunds }) => ({ attemptId: udf6 || undefined, refunds: refunds ?? [], disputes: [] }));

const refundsReply = paymentReply.transform(({ refunds }) => refunds);

export const refundKey = (refundId: string): string => shortId(refundId, REQUEST_ID_LENGTH);

export function createRefund(settings: JuspaySettings, { id, paymentId, amountMinor }: Refund) {
  const form = { unique_request_id: refundKey(id), amount: toRupees(amountMinor) };
  const path = `/orders/${encodeURIComponent(paymentId)}/refunds`;
  // The reply is the whole order.
  const ours = refundsReply
    .transform((refunds) => refunds.find(({ key }) => key === form.unique_request_id))
    .pipe(z.custom<RefundRecord>(Boolean));
  return callAbout(settings, paymentId, { method: 'POST', path, form }, ours);
}

export const readRefunds = async (settings: JuspaySettings, paymentId: string) =>
  reading(await readOrder(settings, paymentId, refundsReply));

export const readPayment = async (settings: JuspaySettings, paymentId: string) =>
  reading(await readOrder(settings, paymentId, paymentReply));
