import type { Ability } from '../../../core/booking.ts';
import { Refusal } from '../../../core/refusal.ts';
import { DAY_MS, HOUR_MS } from '../../../platform/time.ts';
import type { Standing } from '../../port.ts';
import {
  type BookedLeg,
  type Coupon,
  type FlightBooking,
  firstOf,
  goesAbroad,
  type ItineraryLeg,
  isDisrupted,
  liveLegs,
  type Route,
  routeOf,
} from './booking.ts';

// India's rules for bookings made with the airline itself: DGCA CAR Section 3, Series M, Part II.
export const FREE_HOURS = 48;
export const FREE_NAME_HOURS = 24;
export const NOTICE_DAYS = { domestic: 7, international: 15 };

/** A paid booking, at the moment that something is asked of it. */
export interface Ticketed extends Standing<FlightBooking> {
  nowMs: number;
}

/** Fixed at the sale, so that no change can start the 48 hours again, or bring them about. */
export function dgcaTermsOf(legs: readonly Route[]): FlightBooking['dgca'] {
  const flights = legs.flatMap((leg) => leg.flights);
  const inIndia = flights.some(({ origin, destination }) => [origin.country, destination.country].includes('IN'));
  if (!inIndia || !flights.every(({ carrier }) => carrier.direct)) return undefined;
  const days = NOTICE_DAYS[goesAbroad({ flights }) ? 'international' : 'domestic'];
  return { bookByMs: firstOf({ flights }).departsAtMs - days * DAY_MS };
}

export const inFreeHours = ({ booking: { dgca }, bookedAtMs, nowMs }: Ticketed): boolean =>
  dgca !== undefined && bookedAtMs <= dgca.bookByMs && nowMs < bookedAtMs + FREE_HOURS * HOUR_MS;

export const correctsNamesFree = ({ booking, bookedAtMs, nowMs }: Ticketed): boolean =>
  booking.dgca !== undefined && nowMs < bookedAtMs + FREE_NAME_HOURS * HOUR_MS;

/** We are not told who boarded, so a leg is taken as flown once it has left, unless nobody could have flown it. */
export const isAhead = (leg: ItineraryLeg, nowMs: number): boolean =>
  leg.disrupted === 'broken' || nowMs < firstOf(leg).departsAtMs;

export const legsAhead = (booking: FlightBooking, nowMs: number): BookedLeg[] =>
  liveLegs(booking).filter((leg) => isAhead(leg, nowMs));

export const isFree = (ticketed: Ticketed, leg: BookedLeg): boolean => isDisrupted(leg) || inFreeHours(ticketed);

const hasClosed = (leg: BookedLeg, nowMs: number): boolean =>
  nowMs >= firstOf(leg).departsAtMs - leg.family.rules.closingHours * HOUR_MS;

const isOpen = (ticketed: Ticketed, leg: BookedLeg): boolean =>
  isAhead(leg, ticketed.nowMs) && (isFree(ticketed, leg) || !hasClosed(leg, ticketed.nowMs));

const mayMove = (ticketed: Ticketed, leg: BookedLeg): boolean => leg.family.rules.changeable || isFree(ticketed, leg);

export const openLegs = (ticketed: Ticketed): BookedLeg[] =>
  liveLegs(ticketed.booking).filter((leg) => isOpen(ticketed, leg));

export function checkOpen(ticketed: Ticketed, leg: BookedLeg, field: string): void {
  if (isOpen(ticketed, leg)) return;
  const why = isAhead(leg, ticketed.nowMs)
    ? `Changes close ${leg.family.rules.closingHours} hours before departure`
    : 'It has already left';
  throw new Refusal('conflict', 'too_late', `${routeOf(leg)} can no longer be changed. ${why}.`, field);
}

export function checkMovable(ticketed: Ticketed, leg: BookedLeg, field: string): void {
  checkOpen(ticketed, leg, field);
  if (mayMove(ticketed, leg)) return;
  const message = `The ${leg.family.name} fare of ${routeOf(leg)} allows no change of flights. Cancel it and book again.`;
  throw new Refusal('conflict', 'not_changeable', message, field);
}

/** What the shop keeps of a fare that is worth so much before tax, if it is canceled now. Never more than that. */
export function keptOfFare(ticketed: Ticketed, leg: BookedLeg, { type }: Coupon, netMinor: number): number {
  const { refundable, cancellationFeeMinor } = leg.family.rules;
  if (isFree(ticketed, leg)) return 0;
  if (!refundable || hasClosed(leg, ticketed.nowMs)) return netMinor;
  return type === 'infant' ? 0 : Math.min(cancellationFeeMinor, netMinor);
}

export function abilitiesOf(ticketed: Ticketed): Ability[] {
  const { booking, nowMs } = ticketed;
  const [open, ahead] = [openLegs(ticketed), legsAhead(booking, nowMs)];
  const movable = open.some((leg) => mayMove(ticketed, leg));
  const can: Record<Ability, boolean> = {
    change_dates: movable,
    change_flights: movable,
    change_seats: open.length > 0,
    change_addons: open.length > 0,
    correct_name: open.length > 0,
    cancel_order: ahead.length > 0,
    cancel_passenger: ahead.some(({ coupons }) => coupons.length > 1),
    cancel_leg: ahead.length > 0 && liveLegs(booking).length > 1,
  };
  return (Object.keys(can) as Ability[]).filter((ability) => can[ability]);
}
