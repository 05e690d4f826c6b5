import type { Traveller } from '../core/booking.ts';
import type { Problem } from '../core/quote.ts';
import type { Recipient } from '../core/session.ts';
import type { Supplied } from '../core/supplied.ts';
import type { Point } from '../verticals/places/distance.ts';
import type { Reply } from './port.ts';

// Hotel rooms as a supplier sells them. Every amount is for all the rooms and nights, in minor units of the rate's own
// currency, which may not be the shop's. What is absent is unknown.

export interface Visit {
  checkIn: string;
  checkOut: string;
  rooms: number;
  adults: number;
  childAges: number[];
}

export interface StayRequest extends Visit {
  near: Point;
  radiusKm: number;
  /** A hint, which lets the supplier leave out hotels. */
  refundableOnly: boolean;
}

export interface SuppliedHotel {
  id: string;
  name: string;
  chain?: string;
  stars?: number;
  address: string;
  city: string;
  country: string;
  at?: Point;
  phone?: string;
  imageUrl?: string;
  /** In lower case. */
  amenities: string[];
  /** By the hotel's clock: "15:00". */
  checkInFrom?: string;
  checkOutBy?: string;
}

export interface Vacancy {
  /** What `rates` knows it by. */
  handle: string;
  hotel: SuppliedHotel;
  /** Its cheapest rate. */
  fromMinor: number;
}

/** What a cancellation before that moment brings back. */
export interface RefundStep {
  beforeMs: number;
  refundMinor: number;
}

export interface SuppliedRate {
  /** What the adapter knows it by. It goes into the offer's id, so it is at most 120 letters, digits and `_-.~`. */
  handle: string;
  room: string;
  name?: string;
  includes: string[];
  currency: string;
  /** What the supplier charges. */
  totalMinor: number;
  /** The part of it that is taxes and fees. */
  taxMinor: number;
  /** What the hotel collects on top, in a currency of its own. */
  dueAtHotel?: { amountMinor: number; currency: string };
  /** The earliest first. After the last, nothing comes back. */
  refunds: RefundStep[];
  /** What the guest must be told, each a sentence or more. */
  notes: string[];
  roomsLeft?: number;
  expiresAtMs?: number;
  /** False where the hotel wants the guest's own card or membership, which we never pass on. */
  bookable: boolean;
}

export interface WantedStay {
  handle: string;
  /** The lead guest first. */
  guests: Traveller[];
  contact: Recipient;
}

interface PricedStay<Terms> extends Pick<Supplied<Terms>, 'terms'> {
  visit: Visit;
  hotel: SuppliedHotel;
  /** At today's price. */
  rate: SuppliedRate;
  /** What the supplier still needs to be told. */
  problems: Problem[];
}

/** Its terms are what `book` is given to carry it out. */
export interface StayCancellation<Terms> extends Pick<Supplied<Terms>, 'terms' | 'untilMs'> {
  /** What the merchant gets back, in the currency of the booking. */
  refundMinor: number;
}

export interface StaySupply<Terms = unknown> {
  search(request: StayRequest, timeoutMs: number): Promise<Reply<Vacancy[]>>;
  /** One call for each hotel, so a search asks about only a few. */
  rates(handle: string, timeoutMs: number): Promise<Reply<SuppliedRate[]>>;
  /** Asked at every revision and again at the claim. It declines a rate that has gone. */
  price(wanted: WantedStay): Promise<Reply<PricedStay<Terms>>>;
  /** Changes nothing yet. It declines unless it knows exactly what would come back. */
  cancellation?(booking: Supplied<Terms>): Promise<Reply<StayCancellation<Terms>>>;
}
