import type { ServiceRequest } from '../../core/booking.ts';
import { feeOf, turnToChange, versionOf } from '../../core/exchange.ts';
import { bookingOf, type Disruption, type Order, type Remedy, suppliedOf } from '../../core/order.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Session } from '../../core/session.ts';
import { amendOnWritePath } from '../../orders/amending.ts';
import { REVIEW_ORDER, reviewOf } from '../../orders/bookings.ts';
import { orderIdsBySubject } from '../../orders/labels.ts';
import { getOrder } from '../../orders/orders.ts';
import { DAY_MS } from '../../platform/time.ts';
import { bookingsOf, REVIEW_BOOKINGS } from '../../verticals/port.ts';
import type { Context } from '../context.ts';
import type { Turn } from '../perform.ts';
import { serviceSession, turnOnBehalf } from './servicing.ts';

/** A mail may lie unread for days. Each quote is priced again when it is confirmed, so a long life risks nothing. */
const REMEDY_LIFETIME_MS = 14 * DAY_MS;

async function quoteRemedies(context: Context, turn: Turn, order: Order, requests: ServiceRequest[]) {
  const sessions: Session[] = [];
  for (const request of requests) {
    const session = await serviceSession(context, turn, order, request, REMEDY_LIFETIME_MS).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
    });
    const free = session?.quote.totalMinor === 0 && feeOf(session.quote) === 0;
    if (free && session.status === 'ready_for_payment') sessions.push(session);
  }
  return sessions;
}

const remedyOf = ({ id, quote, intent, expiresAtMs }: Session): Remedy => ({
  sessionId: id,
  quoteId: quote.id,
  kind: intent.amends?.request.kind ?? 'change',
  summary: quote.exchange?.summary ?? '',
  refundMinor: quote.exchange?.refundMinor ?? 0,
  expiresAtMs,
});

/** Holds a booking against the catalogue. If they differ, the order, its quotes and the news go in one commit. */
async function reviewOrder(context: Context, shopId: string, orderId: string): Promise<'done' | 'later'> {
  const before = await getOrder(context, shopId, orderId);
  const booking = bookingOf(before);
  if (!booking || before.canceledAtMs !== undefined) return 'done';
  const turn = await turnOnBehalf(context, before);
  // While a supplier is making the buyer's own change, its record differs from ours, and that is no disruption.
  const { counterId } = turnToChange(before);
  if (suppliedOf(before) && (await turn.usedOf([counterId]))(counterId) > 0) return 'later';
  const finding = await bookingsOf(context.verticals, booking).review?.(booking, turn, suppliedOf(before));
  if (!finding) return 'done';

  const told: Disruption = { notice: finding.notice, remedies: [], version: versionOf(before) + 1, atMs: turn.nowMs };
  const orderWith = (last: Disruption): Order => ({
    ...before,
    booking: finding.booking,
    supplied: finding.supplied ?? before.supplied,
    disruptions: [...(before.disruptions ?? []), last],
  });
  const sessions = await quoteRemedies(context, turn, orderWith(told), finding.remedies);
  const disruption = { ...told, remedies: sessions.map(remedyOf) };
  const changes = [
    ...(await amendOnWritePath(context, {
      order: orderWith(disruption),
      happenings: [{ kind: 'disrupted', disruption }],
    })),
    ...sessions.map((session) => context.journal.append({ actor: 'tillgate', operation: 'offer_remedy' }, session)),
  ];
  return (await context.store.tryCommit(shopId, changes)) ? 'done' : 'later';
}

export function reviewBookingsOnChange(context: Context): void {
  const { outbox, prisma } = context;
  outbox.handle(REVIEW_ORDER, (shopId, { orderId }) => reviewOrder(context, shopId, orderId));
  outbox.handle(REVIEW_BOOKINGS, async (shopId, { subjectPrefix }) => {
    await outbox.stageIn(prisma, shopId, (await orderIdsBySubject(context, shopId, subjectPrefix)).map(reviewOf));
    return 'done';
  });
}
