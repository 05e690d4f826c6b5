import type { ChangeRequest } from '../../../core/booking.ts';
import { Refusal } from '../../../core/refusal.ts';
import { type Offers, unexpired } from '../../offers.ts';
import { sameCity } from '../../places/airports.ts';
import type { Inquiry } from '../../port.ts';
import { missedConnection } from '../connections.ts';
import type { Flight } from '../model.ts';
import { readTerms } from '../offer-terms.ts';
import type { Timetable } from '../timetable.ts';
import { type Alternative, clashOf, isSameJourney, journeysOn, ranked, serves, withRoom } from './alternatives.ts';
import {
  type BookedLeg,
  type Coupon,
  dayOf,
  finalOf,
  firstOf,
  invalid,
  legNamed,
  routeOf,
  segmentOf,
} from './booking.ts';
import type { Draft } from './draft.ts';
import { type Fare, faresOf } from './fares.ts';
import { partName } from './parts.ts';
import { passportProblem } from './party.ts';
import { checkMovable, isFree, keptOfFare } from './rules.ts';
import { checkCompany, seatingOn } from './seats.ts';
import { displayFlights, displayLeg, displayTime } from './wording.ts';

export type Move = NonNullable<ChangeRequest['legs']>[number];

/** What a change is worked out against. */
export interface Market {
  timetable: Timetable;
  offers: Offers;
  inquiry: Inquiry;
}

/** An offer names only the flights. The fare family, and so its rules, stay the ticket's. */
function offeredFlights({ timetable, offers, inquiry }: Market, leg: BookedLeg, offerId: string, field: string) {
  const offer = offers.read(inquiry.shop.id, offerId, field);
  // A quote outlives the offer that it was made from.
  const { legs } = readTerms((inquiry.shown ? offer : unexpired(offer, inquiry.nowMs, field)).terms);
  const [{ flightIds = [], familyId = '' } = {}] = legs;
  const flights = flightIds.flatMap((id) => timetable.flight(id) ?? []);
  const onSale = flights.length === flightIds.length && flights.every((each) => timetable.onSale(each, inquiry.nowMs));
  if (!onSale || missedConnection(timetable.airline, flights)) {
    throw new Refusal('conflict', 'offer_unavailable', 'These flights are no longer on sale. Search again.', field);
  }
  const sameRoute =
    sameCity(firstOf({ flights }).origin, firstOf(leg).origin) &&
    sameCity(finalOf({ flights }).destination, finalOf(leg).destination);
  if (legs.length > 1 || !sameRoute) throw invalid('invalid', `The offer must be one-way, for ${routeOf(leg)}.`, field);
  const { name, cabin } = leg.family;
  if (timetable.airline.families.get(familyId)?.cabin !== cabin || !flights.every((flight) => serves(flight, leg))) {
    const message = `A change keeps the carrier, the cabin and the ${name} fare. For another, cancel the leg and book again.`;
    throw invalid('fare_mismatch', message, field);
  }
  if (isSameJourney(flights, leg)) throw invalid('no_change', `${routeOf(leg)} is already on these flights.`, field);
  return flights;
}

function journeysFor(market: Market, leg: BookedLeg, { offerId, date, flightNumbers }: Move, at: string): Flight[][] {
  if (Boolean(offerId) === Boolean(date ?? flightNumbers)) {
    throw invalid('invalid', 'Give either offer_id, or departure_date and perhaps flight_numbers.', at);
  }
  if (offerId) return [offeredFlights(market, leg, offerId, `${at}.offer_id`)];
  const numbers = flightNumbers?.map((number) => number.replace(/[\s-]/g, ''));
  const day = date ?? dayOf(leg);
  const journeys = journeysOn(market.timetable, leg, day, market.inquiry.nowMs, numbers);
  if (journeys.length > 0) return journeys;
  const message = `No ${numbers ? 'such' : 'other'} flight for ${routeOf(leg)} is on sale on ${day} in the ${leg.family.name} fare. Search to see what is.`;
  throw invalid('no_flights', message, `${at}.${numbers ? 'flight_numbers' : 'departure_date'}`);
}

function refare(draft: Draft, leg: BookedLeg, coupon: Coupon, { rider, fare, charges }: Fare): void {
  const { ticketed } = draft;
  coupon.type = rider.type;
  if (leg.disrupted) {
    draft.move({ ...fare, unitMinor: 0 }, 0);
    return;
  }
  // A cheaper flight must not give back what a cancellation would keep.
  const keptMinor = keptOfFare(ticketed, leg, coupon, ticketed.worthOf(fare.part).netMinor);
  coupon.fareMinor = draft.move(fare, coupon.fareMinor, keptMinor);
  if (charges.unitMinor !== coupon.chargesMinor) coupon.chargesMinor = draft.move(charges, coupon.chargesMinor);
  const free = isFree(ticketed, leg) || coupon.type === 'infant';
  draft.charge('change', 'Change fee', coupon, leg, free ? 0 : leg.family.rules.changeFeeMinor);
}

function rebook(draft: Draft, { airline }: Timetable, leg: BookedLeg, next: Alternative): void {
  faresOf(airline, next, next.riders, next.buckets).forEach((fare, index) => {
    refare(draft, leg, leg.coupons[index] as Coupon, fare);
  });
  const left = seatingOn(leg).filter(({ segment }) => !next.flights.some(({ id }) => id === segment.id));
  for (const { segment, coupon } of left) {
    draft.credited.push(partName('seat', coupon, segment));
    delete coupon.seats[segment.id];
  }
  draft.sentences.push(
    `Move ${routeOf(leg)} to ${displayFlights(next)}, landing ${displayTime(finalOf(next).arrivesAt)}.`,
  );
  if (left.length > 0) draft.sentences.push('Seats on the old flights are given up and credited.');
  leg.flights = next.flights.map(segmentOf);
  leg.disrupted = undefined;
}

function checkTrip({ booking }: Draft, { airline }: Timetable, leg: BookedLeg, field: string): void {
  const clash = clashOf(airline, booking, leg);
  if (clash) {
    const message = `${displayLeg(leg)} would be out of order with ${displayLeg(clash)}, or leave no time between them. Choose other flights, or move both.`;
    throw invalid('legs_out_of_order', message, field);
  }
  checkCompany(booking, leg, field);
  const problem = booking.travellers.map((traveller) => passportProblem(booking, traveller, field)).find(Boolean);
  if (problem) throw invalid('passport_invalid', problem.message, field);
}

/** Puts legs on other flights. The trip is checked as a whole once all have moved. */
export async function moveLegs(draft: Draft, moves: readonly Move[], market: Market): Promise<void> {
  const { timetable, inquiry } = market;
  const { booking } = draft;
  const moved: BookedLeg[] = [];
  for (const [index, move] of moves.entries()) {
    const at = `legs[${index}]`;
    const leg = legNamed(booking, move.legId, `${at}.leg_id`);
    if (moved.includes(leg)) throw invalid('invalid', `${leg.id} is listed twice.`, `${at}.leg_id`);
    checkMovable(draft.ticketed, leg, `${at}.leg_id`);
    const roomy = await withRoom(timetable, booking, leg, journeysFor(market, leg, move, at), inquiry);
    const best = ranked(roomy, leg, move.date ?? dayOf(leg));
    const pending = moves.slice(index + 1).map(({ legId }) => legId);
    const next = best.find((each) => !clashOf(timetable.airline, booking, each, pending)) ?? best[0];
    if (!next) throw new Refusal('conflict', 'out_of_stock', 'Those flights have too few seats left. Try others.', at);
    rebook(draft, timetable, leg, next);
    moved.push(leg);
  }
  for (const [index, leg] of moved.entries()) checkTrip(draft, timetable, leg, `legs[${index}]`);
}
