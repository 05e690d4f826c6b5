import { serviceSession } from '../checkout/changes/servicing.ts';
import type { Context } from '../checkout/context.ts';
import type { Turn } from '../checkout/perform.ts';
import type { ServiceRequest } from '../core/booking.ts';
import { feeOf } from '../core/exchange.ts';
import { bookingOf, type Order } from '../core/order.ts';
import type { Session } from '../core/session.ts';
import { type FlightBooking, isDisrupted } from '../verticals/flights/booking/booking.ts';
import { legsAhead } from '../verticals/flights/booking/rules.ts';
import { FLIGHTS } from '../verticals/flights/catalogue/shelves.ts';
import { stale } from './outcome.ts';

/** A supplier's itinerary has the same legs and coupons as the shop's own. */
export function flightBookingOf(order: Order): FlightBooking | undefined {
  const booking = bookingOf(order);
  return booking?.vertical === FLIGHTS ? (booking as FlightBooking) : undefined;
}

/** `lost`: it cannot be flown as it stands. `altered`: it can, though not as it was sold. */
export function plightOf(order: Order, nowMs: number): 'lost' | 'altered' | undefined {
  const booking = flightBookingOf(order);
  if (!booking || order.canceledAtMs !== undefined) return undefined;
  const legs = legsAhead(booking, nowMs).filter(isDisrupted);
  if (legs.length === 0) return undefined;
  return legs.some(({ disrupted }) => disrupted === 'broken') ? 'lost' : 'altered';
}

/** The quote that the buyer would get, unwritten. The desk never spends a buyer's money, so it has to be free. */
export async function draftRemedy(
  context: Context,
  turn: Turn,
  order: Order,
  request: ServiceRequest,
): Promise<Session> {
  const session = await serviceSession(context, turn, order, request, turn.shop.sessionMs);
  const { problems, totalMinor } = session.quote;
  if (problems[0]) throw stale(problems[0].message);
  if (totalMinor > 0 || feeOf(session.quote) > 0) throw stale('It is no longer free for the buyer.');
  return session;
}
