import type { Ability, Booking } from '../core/booking.ts';
import { appraiser, objectionToService } from '../core/exchange.ts';
import { bookingOf, type Order, suppliedOf } from '../core/order.ts';
import { type Job, job, type Topic } from '../platform/outbox.ts';
import { bookingsOf, type Paper, type Standing } from '../verticals/port.ts';
import type { OrderContext } from './news.ts';

export function standingOf(order: Order, stepMinor: number): Standing<Booking> | undefined {
  const booking = bookingOf(order);
  const { quote, updatedAtMs } = order.sale;
  const itemId = quote.lines[0]?.itemId ?? '';
  return (
    booking && {
      booking,
      supplied: suppliedOf(order),
      itemId,
      bookedAtMs: updatedAtMs,
      worthOf: appraiser(order, stepMinor),
    }
  );
}

/** What the buyer's side can do with this order now. */
export function abilitiesOf({ verticals, clock }: OrderContext, order: Order): Ability[] {
  const standing = objectionToService(order) ? undefined : standingOf(order, 1);
  return standing ? bookingsOf(verticals, standing.booking).abilities(standing, clock.nowMs()) : [];
}

export const paperOf = ({ verticals }: Pick<OrderContext, 'verticals'>, booking: Booking): Paper =>
  bookingsOf(verticals, booking).describe(booking);

export const REVIEW_ORDER: Topic<{ orderId: string }> = 'order.review';

/** Holds the order's booking against the catalogue. One at a time, so that an old reading cannot follow a new one. */
export const reviewOf = (orderId: string): Job => job(REVIEW_ORDER, { orderId }, { lane: `review ${orderId}` });
