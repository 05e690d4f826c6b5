import type { Booking, Person, Traveller, TravellerType } from '../../../core/booking.ts';
import { Refusal } from '../../../core/refusal.ts';
import type { Addon, FareFamily, Flight, Hop, Passage, Seat } from '../model.ts';

/** A flight as the buyer was last told of it. */
export interface Segment extends Omit<Flight, 'aircraft' | 'cabins' | 'families'> {
  aircraftName: string;
}

export interface BookedSeat extends Pick<Seat, 'id' | 'kind' | 'priceMinor'> {
  /** The aircraft no longer has it for this passenger. */
  lost?: boolean;
}

export interface BookedAddon extends Pick<Addon, 'id' | 'name' | 'refundable'> {
  /** For a bundle, the add-ons that it was paid for. */
  covers?: string[];
}

/** A passenger on one leg, whose type goes by their age on its day. */
export interface Rider {
  travellerId: string;
  type: TravellerType;
}

/** What one passenger has on one leg. */
export interface Boarding extends Rider {
  /** By flight id. */
  seats: Record<string, Pick<BookedSeat, 'id' | 'lost'>>;
  addons: Pick<BookedAddon, 'id' | 'name'>[];
}

export interface ItineraryLeg extends Passage {
  id: string;
  flights: Hop[];
  /** The names of the add-ons that come with its fare. */
  included: string[];
  /** None once it is canceled. */
  coupons: Boarding[];
  /** It has been altered, or can no longer be flown. On the shop's own flights, one change or cancellation is then free. */
  disrupted?: 'altered' | 'broken';
}

/** What a booking of the shop's own flights has in common with one of a supplier's. */
export interface Itinerary<Leg extends ItineraryLeg = ItineraryLeg> extends Booking {
  /** Of its fares' fees. */
  currency: string;
  legs: Leg[];
  /** Present where India's rules for direct bookings apply. A later booking is too late for the free 48 hours. */
  dgca?: { bookByMs: number };
}

export interface Coupon extends Boarding {
  /** The list prices that they have paid up to. A change costs what it comes to beyond these. */
  fareMinor: number;
  chargesMinor: number;
  seats: Record<string, BookedSeat>;
  addons: BookedAddon[];
}

export interface Route {
  id: string;
  flights: readonly Omit<Segment, 'aircraftName'>[];
  family: FareFamily;
}

export interface BookedLeg extends ItineraryLeg {
  flights: Segment[];
  family: FareFamily;
  coupons: Coupon[];
}

export interface FlightBooking extends Itinerary<BookedLeg> {
  /** By traveller id, once corrected, so that a run of corrections cannot make another person. */
  namesAsSold?: Record<string, Partial<Pick<Person, 'firstName' | 'lastName'>>>;
}

export const legIdAt = (index: number): string => `l${index + 1}`;

export const segmentOf = ({ aircraft, cabins: _cabins, families: _families, ...flight }: Flight): Segment => ({
  ...flight,
  aircraftName: aircraft.name,
});

type Flown<F> = { flights: readonly F[] };

export const firstOf = <F>({ flights }: Flown<F>): F => flights[0] as F;

export const finalOf = <F>({ flights }: Flown<F>): F => flights.at(-1) as F;

/** Local to its origin. */
export const dayOf = (leg: Flown<Pick<Flight, 'departsAt'>>): string => firstOf(leg).departsAt.slice(0, 10);

/** "BOM–DEL". */
export const routeOf = (leg: Flown<Hop>): string => `${firstOf(leg).origin.code}–${finalOf(leg).destination.code}`;

export const goesAbroad = ({ flights }: Flown<Hop>): boolean => flights.some(({ scope }) => scope === 'international');

export const liveLegs = <Leg extends ItineraryLeg>({ legs }: Itinerary<Leg>): Leg[] =>
  legs.filter(({ coupons }) => coupons.length > 0);

/** A seat that is lost disrupts its leg until it has been replaced or given up. */
export const isDisrupted = ({ disrupted, coupons }: ItineraryLeg): boolean =>
  disrupted !== undefined || coupons.some(({ seats }) => Object.values(seats).some(({ lost }) => lost));

export const seated = <R extends Rider>(riders: readonly R[]): R[] => riders.filter(({ type }) => type !== 'infant');

export const travellerOf = ({ travellers }: Pick<Booking, 'travellers'>, { travellerId }: Rider): Traveller =>
  travellers.find(({ id }) => id === travellerId) as Traveller;

export const invalid = (code: string, message: string, field?: string): Refusal =>
  new Refusal('invalid', code, message, field);

export function travellerNamed({ travellers }: Pick<Booking, 'travellers'>, id: string, field: string): Traveller {
  const party = travellers.filter(({ canceled }) => !canceled);
  const traveller = party.find((each) => each.id === id);
  if (traveller) return traveller;
  const message = `This booking has no passenger "${id}". It has ${party.map((each) => each.id).join(', ')}.`;
  throw invalid('unknown_passenger', message, field);
}

export function legNamed<Leg extends ItineraryLeg>(booking: Itinerary<Leg>, id: string, field: string): Leg {
  const legs = liveLegs(booking);
  const leg = legs.find((each) => each.id === id);
  if (leg) return leg;
  const known = legs.map((each) => `${each.id} (${routeOf(each)})`).join(', ');
  throw invalid('unknown_leg', `This booking has no leg "${id}". It has ${known}.`, field);
}
