import type { SeatChoice } from '../../../core/booking.ts';
import { Refusal } from '../../../core/refusal.ts';
import type { Used } from '../availability.ts';
import type { Flight, Seat } from '../model.ts';
import type { Timetable } from '../timetable.ts';
import {
  type BookedLeg,
  type BookedSeat,
  type Coupon,
  dayOf,
  type FlightBooking,
  type Itinerary,
  type ItineraryLeg,
  invalid,
  liveLegs,
  type Rider,
  type Route,
  type Segment,
  travellerNamed,
  travellerOf,
} from './booking.ts';
import { type Part, partName, partOf } from './parts.ts';
import { isAtLeast, labelOf, lapsOn, unaccompanied } from './party.ts';

const EXIT_ROW_FROM_YEARS = 15;

/** Special requests are free text: the airlines' service codes, or everyday words. */
const ASSISTANCE =
  /\b(wch[rsc]|wcob|blnd|dpna|maas|meda|stcr|blind|deaf|stretcher|oxygen)\b|wheel ?chair|assist|mobility|disab|impair|pregnan|(guide|service) (dog|animal)/i;

/** A choice, with the parts of the booking that it names. */
interface SeatSlot<Leg extends ItineraryLeg = BookedLeg> {
  leg: Leg;
  segment: Leg['flights'][number];
  coupon: Leg['coupons'][number];
  seatId: string | null;
  field: string;
}

export const seatCounterId = (flightId: string, seatId: string): string => `seat:${flightId}:${seatId}`;

export const seatsOf = (flight: Flight | undefined, { family }: Route): ReadonlyMap<string, Seat> =>
  flight?.aircraft.cabins[family.cabin]?.seats ?? new Map();

export const seatPriceOf = ({ kind, priceMinor }: Seat, { family }: Route): number =>
  family.freeSeats.includes(kind) ? 0 : priceMinor;

/** Why this passenger may not sit in an exit row, if they may not. */
export function exitRowBar(booking: Itinerary, leg: ItineraryLeg, coupon: Rider): string | undefined {
  const traveller = travellerOf(booking, coupon);
  const name = labelOf(traveller);
  if (!isAtLeast(EXIT_ROW_FROM_YEARS, traveller, dayOf(leg))) return `${name} is under ${EXIT_ROW_FROM_YEARS}`;
  if ([...lapsOn(booking, leg).values()].includes(traveller.id)) return `${name} flies with an infant`;
  return traveller.requests?.some((request) => ASSISTANCE.test(request)) ? `${name} needs assistance` : undefined;
}

export function segmentNamed<Leg extends ItineraryLeg>(
  booking: Itinerary<Leg>,
  id: string,
  field: string,
): Pick<SeatSlot<Leg>, 'leg' | 'segment'> {
  const all = liveLegs(booking).flatMap((leg) => leg.flights.map((segment) => ({ leg, segment })));
  const found = all.find(({ segment }) => segment.id === id);
  if (found) return found;
  const message = `This trip has no segment "${id}". It has ${all.map(({ segment }) => segment.id).join(', ')}.`;
  throw invalid('unknown_segment', message, field);
}

export function slotsOf<Leg extends ItineraryLeg>(
  booking: Itinerary<Leg>,
  choices: readonly SeatChoice[],
): SeatSlot<Leg>[] {
  const slots = choices.flatMap(({ segmentId, travellerId, seat, earlier }, index) => {
    const at = (name: string) => (earlier ? 'seats' : `seats[${index}].${name}`);
    const { leg, segment } = segmentNamed(booking, segmentId, at('segment_id'));
    const name = labelOf(travellerNamed(booking, travellerId, at('passenger_id')));
    const coupon = leg.coupons.find((each) => each.travellerId === travellerId);
    if (!coupon || coupon.type === 'infant') {
      if (seat === null) return [];
      const why = coupon ? "is an infant, and flies on an adult's lap" : `is not on ${segment.number}`;
      throw invalid('seat_not_allowed', `${name} ${why}.`, at('passenger_id'));
    }
    if (choices.slice(0, index).some((other) => other.segmentId === segmentId && other.travellerId === travellerId)) {
      throw invalid('invalid', `${name} is given two seats on ${segment.number}.`, at('seat'));
    }
    return { leg, segment, coupon, seatId: seat, field: at('seat'), earlier };
  });
  // Those who have a seat sit down first, so that a clash is laid at the new choice.
  return slots.sort((a, b) => Number(!a.earlier) - Number(!b.earlier));
}

function checkedSeat(booking: FlightBooking, slot: SeatSlot, timetable: Timetable, usedOf: Used): BookedSeat {
  const { leg, segment, coupon, seatId, field } = slot;
  const seat = seatsOf(timetable.flight(segment.id), leg).get(seatId ?? '');
  const named = `Seat ${seatId} on ${segment.number}`;
  if (!seat)
    throw invalid('unknown_seat', `${named} is not in this fare's cabin. Choose one from the seat map.`, field);
  const bar = seat.kind === 'exit' && exitRowBar(booking, leg, coupon);
  if (bar) throw invalid('seat_not_allowed', `${named} is in an exit row, and ${bar}. Choose another seat.`, field);
  const companion = leg.coupons.find(({ seats }) => seats[segment.id]?.id === seat.id);
  if (companion || usedOf(seatCounterId(segment.id, seat.id)) > 0) {
    const whose = companion ? `already ${labelOf(travellerOf(booking, companion))}'s` : 'taken';
    throw new Refusal('conflict', 'seat_taken', `${named} is ${whose}, so no seat was changed. Choose another.`, field);
  }
  return { id: seat.id, kind: seat.kind, priceMinor: seatPriceOf(seat, leg) };
}

/** Writes the seats onto their coupons, or refuses them all. `usedOf` counts only what others have. */
export function takeSeats(booking: FlightBooking, slots: SeatSlot[], timetable: Timetable, usedOf: Used): void {
  // All stand up first, so that two may swap.
  for (const { coupon, segment } of slots) delete coupon.seats[segment.id];
  for (const slot of slots) {
    if (slot.seatId) slot.coupon.seats[slot.segment.id] = checkedSeat(booking, slot, timetable, usedOf);
  }
}

export const countersOfSlots = (slots: readonly SeatSlot[]): string[] =>
  slots.flatMap(({ segment, seatId }) => (seatId ? seatCounterId(segment.id, seatId) : []));

export const seatPart = (leg: Route, segment: Segment, coupon: Coupon, { id, priceMinor }: BookedSeat): Part => ({
  ...partOf(partName('seat', coupon, segment), `Seat ${id} on ${segment.number}`, coupon, leg, priceMinor),
  takes: [{ counterId: seatCounterId(segment.id, id), limit: 1 }],
  held: true,
});

/** The seats that the party has, in the order of its flights. */
export const seatingOn = (leg: BookedLeg): { segment: Segment; coupon: Coupon; seat: BookedSeat }[] =>
  leg.flights.flatMap((segment) =>
    leg.coupons.flatMap((coupon) => {
      const seat = coupon.seats[segment.id];
      return seat ? { segment, coupon, seat } : [];
    }),
  );

/** After a change to who flies, or when: nobody is left without an adult, or in an exit row that is not for them. */
export function checkCompany(booking: FlightBooking, leg: BookedLeg, field: string): void {
  const alone = unaccompanied(booking, leg);
  if (alone) throw invalid('unaccompanied', `${alone} This would leave them without one.`, field);
  for (const { segment, coupon, seat } of seatingOn(leg)) {
    const bar = seat.kind === 'exit' && !seat.lost && exitRowBar(booking, leg, coupon);
    if (!bar) continue;
    const message = `Seat ${seat.id} on ${segment.number} is in an exit row, and after this ${bar}. Change that seat first.`;
    throw invalid('seat_not_allowed', message, field);
  }
}
