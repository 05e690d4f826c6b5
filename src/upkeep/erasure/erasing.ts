import type { Context } from '../../checkout/context.ts';
import { expiryOf } from '../../checkout/holds.ts';
import { bookingOf, getUnshippedQuantity, isPaymentReversed, type Order } from '../../core/order.ts';
import { Refusal } from '../../core/refusal.ts';
import { canMove, hasEnded } from '../../core/transitions.ts';
import { ISSUE_INVOICES } from '../../orders/invoices/issuing.ts';
import { isoTime, MINUTE_MS } from '../../platform/time.ts';
import { raiseVersion } from '../../shops/raising.ts';
import { partsOfTrip } from '../../verticals/port.ts';
import { dropBelongings, dropLooseRows } from './belongings.ts';
import { scrubRecords } from './records.ts';
import { findSubject, idsOf, type Subject } from './subject.ts';

interface Erasure {
  sessions: number;
  orders: number;
  credentials: number;
  /** These still carry the buyer's name and address, as tax law requires. */
  invoicesKept: number;
}

/** Whether the order is paid for and has physical units still to be sent to its address. */
const needsAddress = (order: Order): boolean =>
  !isPaymentReversed(order) &&
  order.sale.quote.lines.some((line) => !line.digital && getUnshippedQuantity(order, line) > 0);

async function requireNothingPending({ prisma, verticals, clock }: Context, { shopId, sessions, orders }: Subject) {
  const paying = sessions.find(({ status }) => !hasEnded(status) && !canMove(status, 'expired'));
  if (paying) {
    const message = `A payment of theirs is under way, in checkout ${paying.id}. Try again once it has ended.`;
    throw new Refusal('conflict', 'payment_under_way', message);
  }
  const unshipped = orders.find(needsAddress);
  if (unshipped) {
    const message = `Order ${unshipped.id} is paid for and has unshipped units, which need its address. Ship or refund them first.`;
    throw new Refusal('conflict', 'order_unshipped', message);
  }
  for (const order of orders) {
    const booking = order.canceledAtMs === undefined && bookingOf(order);
    const endsAtMs = Math.max(...(booking ? partsOfTrip(verticals, booking) : []).map((part) => part.endsAtMs));
    if (endsAtMs <= clock.nowMs()) continue;
    const message = `The trip of order ${order.id} is still to come. Cancel it, or try again after ${isoTime(endsAtMs)}.`;
    throw new Refusal('conflict', 'trip_to_come', message);
  }
  const payload = { in: orders.map(({ id }) => JSON.stringify({ orderId: id })) };
  if (await prisma.job.count({ where: { shopId, topic: ISSUE_INVOICES, payload } }))
    throw new Refusal('busy', 'invoice_pending', 'An invoice of theirs is being issued. Try again in a moment.');
}

/** A process that remembers an open session could write it back whole. Its next revision collides with this one. */
async function endOpenSessions(context: Context, { shopId, sessions }: Subject): Promise<void> {
  for (const session of sessions) {
    if (hasEnded(session.status)) continue;
    if (await context.store.tryCommit(shopId, expiryOf(context, session, context.clock.nowMs()))) continue;
    throw new Refusal('busy', 'checkout_in_use', `Their checkout ${session.id} has just changed. Try again.`);
  }
}

/** Takes one person out of a shop, all at once or not at all. Doing it again changes nothing. */
export async function erase(context: Context, shopId: string, email: string): Promise<Erasure> {
  const { prisma, secrets } = context;
  const subject = await findSubject(context, shopId, email);
  await requireNothingPending(context, subject);
  await endOpenSessions(context, subject);
  await prisma.$transaction(
    async (tx) => {
      await dropLooseRows(context, tx, subject);
      await scrubRecords(tx, secrets, subject);
      await dropBelongings(context, tx, subject);
      await raiseVersion(tx, shopId);
    },
    { timeout: 10 * MINUTE_MS },
  );
  const { sessions, orders, keyIds } = subject;
  const invoicesKept = await prisma.invoice.count({ where: { orderId: { in: idsOf(orders) } } });
  return { sessions: sessions.length, orders: orders.length, credentials: keyIds.length, invoicesKept };
}
