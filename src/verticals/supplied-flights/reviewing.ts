import { Refusal } from '../../core/refusal.ts';
import type { Supplied } from '../../core/supplied.ts';
import type { Platform } from '../../platform/platform.ts';
import type { SuppliedLeg } from '../../suppliers/flights.ts';
import { routeOf } from '../flights/booking/booking.ts';
import { newsOf } from '../flights/booking/reviewing.ts';
import { isAhead } from '../flights/booking/rules.ts';
import { displayLeg } from '../flights/booking/wording.ts';
import type { Finding, Inquiry } from '../port.ts';
import { askOne } from '../supply.ts';
import { counterpart, revisedLeg } from './amending.ts';
import { type FlownLeg, type SuppliedItinerary, ticketedOf } from './itinerary.ts';

function reviewLeg(booking: SuppliedItinerary, was: FlownLeg, read: SuppliedLeg | undefined) {
  const now: FlownLeg = read?.flights.length
    ? { ...revisedLeg(booking, was, read), disrupted: 'altered' }
    : { ...was, flights: was.flights.map((flight) => ({ ...flight, status: 'canceled' })), disrupted: 'broken' };
  const numbersOf = ({ flights }: FlownLeg) => flights.map(({ number }) => number).join();
  const news =
    numbersOf(was) === numbersOf(now) && routeOf(was) === routeOf(now)
      ? now.flights.flatMap((flight, index) => newsOf(was.flights[index] ?? flight, flight))
      : [`The airline has replaced ${displayLeg(was)} with ${displayLeg(now)}.`];
  return { leg: news.length > 0 ? now : was, news };
}

/** A cancellation is proposed, and is offered only if the supplier makes it free. */
export async function review(
  platform: Platform,
  booking: SuppliedItinerary,
  supplied: Supplied,
  { shop, nowMs }: Inquiry,
): Promise<Finding<SuppliedItinerary> | undefined> {
  const read = await askOne(
    platform,
    shop,
    supplied.supplierId,
    ({ flights }) => flights?.read?.(ticketedOf(booking, supplied)),
    (reason) => new Refusal('conflict', 'not_readable', reason),
  ).catch((error) => {
    // Silence is tried again. A no would only be repeated.
    if (!(error instanceof Refusal) || error.passing) throw error;
  });
  if (!read) return undefined;
  const reviewed = booking.legs.map((leg, index) =>
    isAhead(leg, nowMs) ? reviewLeg(booking, leg, counterpart(booking, index, read.legs)) : { leg, news: [] },
  );
  const notice = reviewed.flatMap(({ news }) => news).join(' ');
  if (!notice) return undefined;
  return {
    booking: { ...booking, legs: reviewed.map(({ leg }) => leg) },
    supplied: { ...supplied, terms: read.terms },
    notice,
    remedies: [{ kind: 'cancellation' }],
  };
}
