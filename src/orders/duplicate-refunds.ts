import { formatMoney } from '../core/money.ts';
import { type Order, standingRefunds } from '../core/order.ts';
import type { RefundDraft, RefundRequest } from '../core/refunding.ts';
import { Refusal } from '../core/refusal.ts';
import { shortHash } from '../platform/secrets.ts';
import { isoTime, MINUTE_MS } from '../platform/time.ts';

const DUPLICATE_WINDOW_MS = 10 * MINUTE_MS;

/** The hash ignores the order of the lines. It omits `reason`, which may be personal data that erasure must remove. */
export function hashRefundRequest(request: RefundRequest): string {
  if ('amountMinor' in request) return shortHash(`${request.amountMinor}`);
  const lines = request.lines.map(({ id, quantity, shipped }) => JSON.stringify([id, quantity, shipped])).sort();
  return shortHash(JSON.stringify([lines, request.shipping, request.restock]));
}

/** Throws if `order` has a recent refund, not failed, with the same `requestHash` and `reason`. Needs the order's lock. */
export function rejectDuplicateRefund(order: Order, { requestHash, reason, atMs }: RefundDraft): void {
  const original = standingRefunds(order).findLast(
    (refund) =>
      refund.requestHash === requestHash && refund.reason === reason && atMs - refund.atMs < DUPLICATE_WINDOW_MS,
  );
  if (!original) return;
  const amount = formatMoney(original.amountMinor, order.sale.quote.currency);
  const message =
    `An identical request made refund ${original.id} of ${amount} at ${isoTime(original.atMs)}. ` +
    'To refund again, send it with a new Idempotency-Key header (--idempotency-key in the CLI).';
  throw Object.assign(new Refusal('conflict', 'duplicate_refund', message), { details: { refund_id: original.id } });
}
