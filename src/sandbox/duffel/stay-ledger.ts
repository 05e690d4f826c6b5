import type { StaysBooking, StaysRoomRate } from '@duffel/api/types';
import { BoundedMap } from '../bounded-map.ts';
import type { Listing, Plan } from './hotels.ts';

interface BookedStay {
  booking: StaysBooking;
  /** What the balance paid, and what a cancellation gave back to it. */
  paidMinor: number;
  refundedMinor: number;
  /** A booking that was answered 202 is in no list until then. */
  listedFromMs: number;
}

/** One account's hotel business. */
export class StayLedger {
  /** Added to every night from now on, in US cents. */
  surchargeCents = 0;
  soldOut = false;
  /** A booking that is answered 202 then comes to nothing. */
  failsLate = false;
  readonly results = new BoundedMap<string, Listing>(5_000);
  readonly rates = new BoundedMap<string, { listing: Listing; plan: Plan }>(10_000);
  readonly quotes = new BoundedMap<string, { listing: Listing; rate: StaysRoomRate }>(2_000);
  readonly bookings = new BoundedMap<string, BookedStay>(2_000);
}
