import type { AirlineInitiatedChange, OrderDocument, OrderPassenger, OrderService } from '@duffel/api/types';
import { BoundedMap } from '../../bounded-map.ts';
import type { Trip } from './fares.ts';
import type { Quirk } from './quirks.ts';

export interface Search {
  id: string;
  quirk?: Quirk;
  offers: Offered[];
  /** One search makes at most one order. */
  booked: boolean;
}

export interface Offered extends Trip {
  id: string;
  search: Search;
  fareMinor: number;
  createdAtMs: number;
  expiresAtMs: number;
}

export interface Booking extends Trip {
  id: string;
  offerId: string;
  quirk?: Quirk;
  reference: string;
  createdAt: string;
  metadata: Record<string, string>;
  people: OrderPassenger[];
  services: OrderService[];
  documents: OrderDocument[];
  totalMinor: number;
  /** What the balance has paid, less what has come back to it. */
  paidMinor: number;
  paidAt?: string;
  /** Present if it was made as a hold. */
  held?: { payByMs: number; guaranteedUntilMs: number };
  cancelledAt?: string;
  /** The only one that can be confirmed. */
  latestCancellationId?: string;
  airlineChanges: AirlineInitiatedChange[];
}

/** A change or a cancellation that has been priced. */
export interface Quoted {
  id: string;
  booking: Booking;
  createdAt: string;
  expiresAtMs: number;
  confirmedAt?: string;
}

export interface Cancellation extends Quoted {
  refundMinor: number;
}

export interface Change extends Quoted {
  add: Trip['slices'];
  remove: Trip['slices'];
  balanceMinor: number;
  penaltyMinor: number;
}

/** One account's airline business. */
export class FlightLedger {
  readonly searches = new BoundedMap<string, Search>(200);
  readonly offers = new BoundedMap<string, Offered>(4_000);
  readonly orders = new BoundedMap<string, Booking>(2_000);
  readonly cancellations = new BoundedMap<string, Cancellation>(2_000);
  readonly changeOffers = new BoundedMap<string, Change>(2_000);
  readonly changes = new BoundedMap<string, Change>(2_000);
  /** The order that has each seat that has been sold. */
  readonly seats = new BoundedMap<string, Booking>(10_000);
}
