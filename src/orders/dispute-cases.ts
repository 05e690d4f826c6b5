import { formatMoney } from '../core/money.ts';
import { type Dispute, hasUnshippedUnits, type Order } from '../core/order.ts';
import type { Clock } from '../platform/clock.ts';
import type { Transaction } from '../platform/database/database.ts';
import { writeIn } from '../platform/database/writing.ts';
import { closeSettledCase, openCase } from './cases.ts';

function describeDispute(order: Order, { amountMinor, status, reason }: Dispute): string {
  const amount = formatMoney(amountMinor, order.sale.quote.currency);
  const state = status === 'open' ? "is open. Respond to it in the provider's dashboard" : 'was lost';
  const hold = hasUnshippedUnits(order) ? ' The order is on hold, and ships only if the fulfilment is forced.' : '';
  return `The dispute of ${amount} on ${order.id}${reason ? ` (${reason})` : ''} ${state}.${hold}`;
}

/** Keeps one case for each of the order's disputes. It opens with the dispute, reopens if lost, and closes if won. */
export async function syncDisputeCases(tx: Transaction, clock: Clock, order: Order): Promise<void> {
  const { shopId, id: sessionId } = order.sale;
  for (const dispute of order.disputes) {
    const id = `dispute ${order.id} ${dispute.reference}`;
    const subject = { id, shopId, sessionId, orderId: order.id, matter: { disputeStatus: dispute.status } };
    if (dispute.status === 'won') await writeIn(tx, [closeSettledCase(id, clock.nowMs())]);
    else await openCase({ prisma: tx, clock }, 'payment_disputed', subject, describeDispute(order, dispute));
  }
}
