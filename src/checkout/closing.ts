import type { Order, OrderPayment } from '../core/order.ts';
import { advance, type Session } from '../core/session.ts';
import { confirmedBy, type Receipt, subjectOf } from '../core/supplied.ts';
import { reviewOf } from '../orders/bookings.ts';
import { codeLabel, sharedCodeLabel, subjectLabel } from '../orders/labels.ts';
import { followersOf } from '../orders/news.ts';
import { insertOrder } from '../orders/orders.ts';
import { commitStock } from '../orders/stock-ledger.ts';
import type { Change } from '../platform/database/change.ts';
import { newId } from '../platform/ids.ts';
import { bookingsOf } from '../verticals/port.ts';
import { closeExchange } from './changes/exchanging.ts';
import type { Context } from './context.ts';

async function placeOrder(context: Context, id: string, sale: Session, payment?: OrderPayment): Promise<Change[]> {
  const order: Order = { id, sale, payment, revision: 0, fulfillments: [], refunds: [], disputes: [] };
  const jobs = (await followersOf(context, sale))({ kind: 'placed' }, order);
  return [insertOrder(order), ...commitStock(order), ...jobs.map((work) => context.outbox.stage(sale.shopId, work))];
}

/** What an attempt brings to the session that it completes. */
interface Outcome extends Pick<Session, 'spentTokens'> {
  payment?: OrderPayment;
  receipt?: Receipt;
}

/** A supplier's codes are not ours to keep apart: an airline uses a record locator again once its trip is over. */
function labelsOf(shopId: string, orderId: string, supplierId: string, receipt: Receipt): Change[] {
  const codes = [receipt.confirmationCode ?? [], Object.values(receipt.ticketNumbers ?? {})].flat();
  return [
    subjectLabel(shopId, orderId, subjectOf(supplierId, receipt.reference)),
    ...codes.map((code) => sharedCodeLabel(shopId, orderId, code.toUpperCase())),
  ];
}

/** Gives a booking its codes. One of our own is reviewed at once, in case the catalogue changed while it was paid for. */
function confirmed(
  { verticals, outbox }: Context,
  { shopId, quote, attempt }: Session,
  orderId: string,
  receipt?: Receipt,
) {
  const supplied = receipt && quote.supplied && confirmedBy(quote.supplied, receipt, attempt?.id ?? '');
  const labels = receipt && supplied ? labelsOf(shopId, orderId, supplied.supplierId, receipt) : [];
  if (!quote.booking) return { quote: supplied ? { ...quote, supplied } : quote, changes: labels };
  const bookings = bookingsOf(verticals, quote.booking);
  const { booking, newCodes, subjects } = bookings.confirm(quote.booking, receipt);
  const changes = [
    ...labels,
    ...newCodes.map((code) => codeLabel(shopId, orderId, code)),
    ...subjects.map((subject) => subjectLabel(shopId, orderId, subject)),
    ...(bookings.review && !supplied ? [outbox.stage(shopId, reviewOf(orderId))] : []),
  ];
  return { quote: { ...quote, booking, supplied }, changes };
}

/** What a paid session becomes: a new order, or a change to one. Undefined if that change can no longer be made. */
export async function close(
  context: Context,
  session: Session,
  { spentTokens, payment, receipt }: Outcome,
  nowMs: number,
): Promise<[completed: Session, ...changes: Change[]] | undefined> {
  const { amends } = session.intent;
  const orderId = amends?.orderId ?? newId('ord');
  const { quote, changes } = confirmed(context, session, orderId, receipt);
  const completed = advance(session, 'completed', nowMs, { attempt: undefined, orderId, spentTokens, quote });
  const sold = await (amends
    ? closeExchange(context, completed, amends, payment)
    : placeOrder(context, orderId, completed, payment));
  return sold && [completed, ...sold, ...changes];
}
