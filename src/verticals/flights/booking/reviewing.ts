import type { ChangeRequest, SeatChoice, ServiceRequest } from '../../../core/booking.ts';
import { addDays } from '../../places/local-time.ts';
import type { Finding, Inquiry } from '../../port.ts';
import { missedConnection } from '../connections.ts';
import type { Hop } from '../model.ts';
import type { Timetable } from '../timetable.ts';
import { clashOf, journeysOn, ranked, withRoom } from './alternatives.ts';
import {
  type BookedLeg,
  dayOf,
  type FlightBooking,
  firstOf,
  legNamed,
  liveLegs,
  routeOf,
  type Segment,
  segmentOf,
  travellerOf,
} from './booking.ts';
import { labelOf } from './party.ts';
import { legsAhead } from './rules.ts';
import { exitRowBar, seatCounterId, seatingOn, seatsOf } from './seats.ts';
import { displayLeg, displayTime } from './wording.ts';

const MAX_ALTERNATIVES = 3;
const DAYS_AROUND = [0, 1, -1, 2, -2, 3];

/** A flight that has lost its route or the ticket's cabin is as good as canceled. */
function segmentNow(timetable: Timetable, leg: BookedLeg, segment: Segment, nowMs: number): Segment {
  // A new schedule says nothing of the past.
  if (segment.departsAtMs <= nowMs && !timetable.alterations[segment.id]) return segment;
  const flight = timetable.flight(segment.id);
  const flies =
    flight?.status === 'scheduled' &&
    routeOf({ flights: [flight] }) === routeOf({ flights: [segment] }) &&
    leg.family.cabin in flight.aircraft.cabins;
  return flies ? segmentOf(flight) : { ...segment, status: 'canceled' };
}

export function newsOf(was: Hop, now: Hop): string[] {
  const name = displayLeg({ flights: [was] });
  if (now.status === 'canceled') return was.status === 'canceled' ? [] : [`${name} has been canceled.`];
  const times = `leaves ${displayTime(now.departsAt)} and lands ${displayTime(now.arrivesAt)}`;
  if (was.status === 'canceled') return [`${name} will fly after all. It ${times}.`];
  return was.departsAtMs === now.departsAtMs && was.arrivesAtMs === now.arrivesAtMs ? [] : [`${name} now ${times}.`];
}

function reviewFlights(timetable: Timetable, leg: BookedLeg, nowMs: number): string[] {
  const flights = leg.flights.map((segment) => segmentNow(timetable, leg, segment, nowMs));
  const news = leg.flights.flatMap((was, index) => newsOf(was, flights[index] as Segment));
  const canceled = flights.some(({ status }) => status === 'canceled');
  const missed = canceled ? undefined : missedConnection(timetable.airline, flights);
  if (missed && missed.departsAtMs > nowMs && (news.length > 0 || leg.disrupted !== 'broken')) {
    news.push(`There is no longer time to catch ${missed.number} at ${missed.origin.city}.`);
  }
  // Brought forward to a time that has passed, it has left without them.
  const gone = nowMs < firstOf(leg).departsAtMs && firstOf({ flights }).departsAtMs <= nowMs;
  if (news.length > 0) Object.assign(leg, { flights, disrupted: canceled || missed || gone ? 'broken' : 'altered' });
  return news;
}

/** A leg that another now runs into is the shop's doing too. */
function reviewOrder({ airline }: Timetable, booking: FlightBooking, leg: BookedLeg): string[] {
  const clash = leg.disrupted === 'altered' && clashOf(airline, booking, leg);
  if (!clash) return [];
  clash.disrupted ??= 'altered';
  return [`That leaves no time for ${displayLeg(clash)}, which can also be changed for free.`];
}

function reviewSeats(timetable: Timetable, booking: FlightBooking, leg: BookedLeg): string[] {
  return seatingOn(leg).flatMap(({ segment, coupon, seat }) => {
    const current = seatsOf(timetable.flight(segment.id), leg).get(seat.id);
    const usable = current && !(current.kind === 'exit' && exitRowBar(booking, leg, coupon));
    if (usable || seat.lost || segment.status === 'canceled') return [];
    seat.lost = true;
    return `The aircraft of ${segment.number} has changed, and ${labelOf(travellerOf(booking, coupon))} no longer has seat ${seat.id}.`;
  });
}

/** `booked` has the times that the buyer had chosen. */
async function movesFor(
  timetable: Timetable,
  booking: FlightBooking,
  leg: BookedLeg,
  booked: BookedLeg,
  inquiry: Inquiry,
) {
  const day = dayOf(booked);
  const journeys = DAYS_AROUND.flatMap((days) => journeysOn(timetable, leg, addDays(day, days), inquiry.nowMs));
  const roomy = await withRoom(timetable, booking, leg, journeys, inquiry);
  return ranked(roomy, booked, day)
    .filter((other) => !clashOf(timetable.airline, booking, other))
    .map((other) => ({ legId: leg.id, date: dayOf(other), flightNumbers: other.flights.map(({ number }) => number) }));
}

/** The nearest free seat for each that was lost, outside the exit rows. */
async function reseating(timetable: Timetable, legs: BookedLeg[], inquiry: Inquiry): Promise<SeatChoice[]> {
  const choices: SeatChoice[] = [];
  for (const leg of legs) {
    for (const { segment, coupon, seat } of seatingOn(leg).filter((each) => each.seat.lost)) {
      const seats = [...seatsOf(timetable.flight(segment.id), leg).values()];
      const usedOf = await inquiry.usedOf(seats.map(({ id }) => seatCounterId(segment.id, id)));
      const given = choices.flatMap((choice) => (choice.segmentId === segment.id ? choice.seat : []));
      const row = Number.parseInt(seat.id, 10);
      const [nearest] = seats
        .filter(({ id, kind }) => kind !== 'exit' && !given.includes(id) && usedOf(seatCounterId(segment.id, id)) === 0)
        .sort((a, b) => Math.abs(a.row - row) - Math.abs(b.row - row));
      choices.push({ segmentId: segment.id, travellerId: coupon.travellerId, seat: nearest?.id ?? null });
    }
  }
  return choices;
}

/** Each moves every leg that is hit, to its best flights, then its second best, and so on. */
async function changesFor(
  timetable: Timetable,
  before: FlightBooking,
  booking: FlightBooking,
  hit: BookedLeg[],
  inquiry: Inquiry,
) {
  const choices = await Promise.all(
    hit.map((leg) => movesFor(timetable, booking, leg, legNamed(before, leg.id, 'legs'), inquiry)),
  );
  const staying = legsAhead(booking, inquiry.nowMs).filter((leg) => !hit.includes(leg));
  const seats = await reseating(timetable, staying, inquiry);
  const count = Math.min(MAX_ALTERNATIVES, Math.max(Math.sign(seats.length), ...choices.map(({ length }) => length)));
  return Array.from({ length: count }, (_, rank): ChangeRequest => {
    return { kind: 'change', legs: choices.flatMap((moves) => moves[rank] ?? moves.at(-1) ?? []), seats };
  });
}

/** For a booking that was disrupted earlier: the changes that have room now. */
export function changesNow(timetable: Timetable, booking: FlightBooking, inquiry: Inquiry): Promise<ChangeRequest[]> {
  const hit = legsAhead(booking, inquiry.nowMs).filter(({ disrupted }) => disrupted);
  return changesFor(timetable, booking, booking, hit, inquiry);
}

export async function review(
  timetable: Timetable,
  before: FlightBooking,
  inquiry: Inquiry,
): Promise<Finding<FlightBooking> | undefined> {
  const booking = structuredClone(before);
  const altered = new Map(liveLegs(booking).map((leg) => [leg, reviewFlights(timetable, leg, inquiry.nowMs)]));
  const ahead = legsAhead(booking, inquiry.nowMs);
  const hit = ahead.filter((leg) => altered.get(leg)?.length || leg.disrupted === 'broken');
  const news = ahead.flatMap((leg) => [
    ...(altered.get(leg)?.length ? [...(altered.get(leg) ?? []), ...reviewOrder(timetable, booking, leg)] : []),
    ...reviewSeats(timetable, booking, leg),
  ]);
  if (news.length === 0) return undefined;
  const remedies: ServiceRequest[] = await changesFor(timetable, before, booking, hit, inquiry);
  return { booking, notice: news.join(' '), remedies: [...remedies, { kind: 'cancellation' }] };
}
