import { HOUR_MS } from '../../../platform/time.ts';
import { instantsOf, wallTimeAt } from '../../places/local-time.ts';
import type { Inquiry } from '../../port.ts';
import { type Availability, cabinCounters } from '../availability.ts';
import { journeysOf, missedConnection } from '../connections.ts';
import type { Airline, Flight } from '../model.ts';
import type { Timetable } from '../timetable.ts';
import {
  type BookedLeg,
  dayOf,
  type FlightBooking,
  finalOf,
  firstOf,
  liveLegs,
  type Rider,
  type Route,
  seated,
  travellerOf,
} from './booking.ts';
import { bucketsFor, type NamedLeg } from './fares.ts';
import { riderOn } from './party.ts';

/** In ranking, a stop is as bad as leaving or landing this much further from the booked times. */
const STOP_MS = 4 * HOUR_MS;

/** Other flights for a leg, with room for its passengers. */
export interface Alternative extends NamedLeg {
  riders: Rider[];
  buckets: Availability[];
}

/** A ticket stays with its carrier and its fare family. After a disruption, any flight with its cabin will do. */
export const serves = ({ carrier, families, cabins }: Flight, leg: BookedLeg): boolean =>
  carrier.code === firstOf(leg).carrier.code &&
  (leg.disrupted ? leg.family.cabin in cabins : families.some(({ id }) => id === leg.family.id));

export const isSameJourney = (flights: readonly Flight[], leg: BookedLeg): boolean =>
  flights.length === leg.flights.length && flights.every(({ id }, index) => id === leg.flights[index]?.id);

export function journeysOn(timetable: Timetable, leg: BookedLeg, day: string, nowMs: number, numbers?: string[]) {
  const journeys = journeysOf(timetable, {
    origins: [firstOf(leg).origin.code],
    destinations: [finalOf(leg).destination.code],
    day,
    nowMs,
    usable: (flight) => serves(flight, leg) && (numbers?.includes(flight.number) ?? true),
  });
  return journeys.filter((flights) => flights.length === (numbers ?? flights).length && !isSameJourney(flights, leg));
}

/** Those that have room. Where one shares a flight with the leg, the party's own seats on it count as free. */
export async function withRoom(
  { airline }: Timetable,
  booking: FlightBooking,
  leg: BookedLeg,
  journeys: readonly Flight[][],
  inquiry: Inquiry,
): Promise<Alternative[]> {
  const { id, family, coupons } = leg;
  const all = await inquiry.usedOf(cabinCounters(journeys.flat(), family.cabin));
  const shared = journeys.flat().filter((flight) => leg.flights.some((segment) => segment.id === flight.id));
  const own = cabinCounters(shared, family.cabin);
  const usedOf = (counterId: string) => all(counterId) - (own.includes(counterId) ? seated(coupons).length : 0);
  return journeys.flatMap((flights) => {
    const riders = coupons.map((coupon) => riderOn(travellerOf(booking, coupon), dayOf({ flights })));
    const buckets = bucketsFor(airline, { flights, family }, riders, usedOf);
    return buckets ? { id, flights, family, riders, buckets } : [];
  });
}

/** The closest to the leg's own time of day, on the given day, come first. */
export function ranked(alternatives: readonly Alternative[], leg: BookedLeg, day: string): Alternative[] {
  const { origin, departsAtMs } = firstOf(leg);
  const wallMs = wallTimeAt(origin.timeZone, departsAtMs) + Date.parse(day) - Date.parse(dayOf(leg));
  const [leavesMs] = instantsOf(origin.timeZone, wallMs);
  const landsMs = leavesMs + finalOf(leg).arrivesAtMs - departsAtMs;
  const distanceMs = (other: Alternative) =>
    Math.abs(firstOf(other).departsAtMs - leavesMs) +
    Math.abs(finalOf(other).arrivesAtMs - landsMs) +
    other.flights.length * STOP_MS;
  return alternatives.toSorted((a, b) => distanceMs(a) - distanceMs(b));
}

/** The leg before or after that these flights leave no time for. Those that cannot be flown are passed over. */
export function clashOf(airline: Airline, booking: FlightBooking, moved: Route, ignored: readonly string[] = []) {
  const legs = liveLegs(booking).filter(
    ({ id, disrupted }) => id === moved.id || (disrupted !== 'broken' && !ignored.includes(id)),
  );
  const index = legs.findIndex(({ id }) => id === moved.id);
  const [before, after] = [legs[index - 1], legs[index + 1]];
  if (before && missedConnection(airline, [finalOf(before), firstOf(moved)])) return before;
  return after && missedConnection(airline, [finalOf(moved), firstOf(after)]) ? after : undefined;
}
