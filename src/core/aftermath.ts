import { BUDGET, type Need } from './needs.ts';
import {
  type Amendment,
  type Dispute,
  historyOf,
  type Order,
  type OrderRefund,
  refundedMinor,
  type Sale,
  salesOf,
} from './order.ts';
import { sharesOfAmount } from './refund-shares.ts';
import type { RefundDraft } from './refunding.ts';

// What a provider reports may be read twice, or late. Statuses move only forward, so a stale report changes nothing.

const REFUND_PROGRESS: readonly string[] = ['pending', 'succeeded', 'failed'] satisfies OrderRefund['status'][];
const DISPUTE_PROGRESS: readonly string[] = ['open', 'lost', 'won'] satisfies Dispute['status'][];

export type RefundVerdict = Pick<OrderRefund, 'status' | 'reference'>;

export const refundMovesOn = (from: string, to: OrderRefund['status']): boolean =>
  REFUND_PROGRESS.indexOf(to) > REFUND_PROGRESS.indexOf(from);

/** Money that has gone back to the buyer goes back to the budgets that it came from, and leaves them if it bounces. */
function budgetsMoved(
  order: Order,
  { changeId, amountMinor, status }: OrderRefund,
  was?: OrderRefund['status'],
): Need[] {
  const quantity = amountMinor * (Number(status === 'succeeded') - Number(was === 'succeeded'));
  const { needs = [] } = salesOf(order).find((sale) => sale.changeId === changeId)?.quote ?? {};
  return needs.flatMap(({ counterId }) =>
    quantity !== 0 && counterId.startsWith(BUDGET) ? { counterId, quantity } : [],
  );
}

export function noteRefundVerdict(order: Order, id: string, { status, reference }: RefundVerdict): Amendment {
  const known = order.refunds.find((each) => each.id === id);
  if (!known) return { order, happenings: [] };
  const movesOn = refundMovesOn(known.status, status);
  const refund = { ...known, status: movesOn ? status : known.status, reference: known.reference ?? reference };
  return {
    order: { ...order, refunds: order.refunds.with(order.refunds.indexOf(known), refund) },
    happenings: movesOn ? [{ kind: 'refund', refund, was: known.status }] : [],
    returned: budgetsMoved(order, refund, known.status),
  };
}

/**
 * A refund that was made at the provider. It is left out while it does not fit: then a refund of ours has reserved
 * the same money, and the provider is about to refuse that one.
 */
export function noteOutsideRefund(
  order: Order,
  sale: Sale,
  { reference, amountMinor, status }: Required<Pick<OrderRefund, 'reference' | 'amountMinor' | 'status'>>,
  { id, atMs, stepMinor }: RefundDraft,
): Amendment {
  const known = order.refunds.find((each) => each.reference === reference);
  if (known) return noteRefundVerdict(order, known.id, { status });
  const fits = amountMinor <= sale.quote.totalMinor - refundedMinor(historyOf(order, sale));
  if (!fits && status !== 'failed') return { order, happenings: [] };
  // One that has failed takes nothing, whatever has been refunded since.
  const shares = sharesOfAmount(fits ? order : { ...order, refunds: [] }, amountMinor, stepMinor);
  const refund: OrderRefund = {
    id,
    changeId: sale.changeId,
    amountMinor,
    status,
    shares,
    source: 'provider',
    reference,
    atMs,
  };
  return {
    order: { ...order, refunds: [...order.refunds, refund] },
    happenings: [{ kind: 'refund', refund }],
    returned: budgetsMoved(order, refund),
  };
}

export function noteDispute(order: Order, report: Omit<Dispute, 'atMs'>, atMs: number): Amendment {
  const known = order.disputes.find((each) => each.reference === report.reference);
  if (known && DISPUTE_PROGRESS.indexOf(report.status) <= DISPUTE_PROGRESS.indexOf(known.status)) {
    return { order, happenings: [] };
  }
  const dispute = { ...report, atMs: known?.atMs ?? atMs };
  const disputes = known ? order.disputes.with(order.disputes.indexOf(known), dispute) : [...order.disputes, dispute];
  return { order: { ...order, disputes }, happenings: [{ kind: 'dispute', dispute }] };
}
