import type { Ability, Booking, ServiceRequest, TripPart } from '../core/booking.ts';
import type { Surrender, Worth } from '../core/exchange.ts';
import type { Basket } from '../core/pricing.ts';
import type { Quote } from '../core/quote.ts';
import type { Intent } from '../core/session.ts';
import type { Receipt, Supplied } from '../core/supplied.ts';
import type { Change } from '../platform/database/change.ts';
import { job, type Topic } from '../platform/outbox.ts';
import type { Shop } from '../shops/shop.ts';

/** One pass at deciding a request. */
export interface Reading {
  nowMs: number;
  /** False on the first pass, when an answer may come from memory. */
  fresh: boolean;
  /** Makes the commit check what was read. */
  relyOn(guard: Change): void;
}

/** What a vertical may know while it prices. */
export interface Inquiry extends Reading {
  shop: Shop;
  /** Absent in a search. */
  sessionId?: string;
  /** The session's last quote. An offer that it was made from has not expired for this buyer. */
  shown?: Quote;
  /** What the session has been holding of this same offer. Its fares or rates stand, whatever today's are. */
  keptOf(itemId: string): Booking | undefined;
  /** Call before acting on the outside world: no guard can undo that, so it must not rest on a guess. */
  insistOnFresh(): void;
  /** Refuses if the caller may not hold so many more. Present for a session. */
  checkRoomToHold?(units: number): Promise<void>;
  /** How many units of each counter others have taken, read from Postgres in one query. */
  usedOf(counterIds: readonly string[]): Promise<(counterId: string) => number>;
}

/** A booking that has been paid for. */
export interface Standing<B extends Booking> {
  booking: B;
  /** As its supplier last confirmed it. */
  supplied?: Supplied;
  /** The item that was first bought. */
  itemId: string;
  bookedAtMs: number;
  worthOf(part: string): Worth;
}

/** A change or a cancellation, as its vertical prices it: new goods and fees, and what they replace. */
export interface Proposal<B extends Booking> extends Basket, Surrender {
  booking: B;
}

/** The catalogue no longer has the booking as it was sold. */
export interface Finding<B extends Booking> {
  /** Brought up to date, so that the next review finds nothing. */
  booking: B;
  /** The same for its supplier's terms. */
  supplied?: Supplied;
  notice: string;
  /** What the buyer may have for nothing, the best first. */
  remedies: ServiceRequest[];
}

export interface Confirmation<B extends Booking> {
  booking: B;
  /** Those just made up. If the shop has used one before, the booking is confirmed again. */
  newCodes: string[];
  /** What in the catalogue it depends on, for `reviewBookings` to find it by. */
  subjects: string[];
}

/** A booking in words, for a page, a mail or a PDF. All of it is plain text, and a row's may have several lines. */
export interface Paper {
  /** "E-ticket", say. */
  kind: string;
  headline: string;
  sections: { heading: string; rows: [label: string, text: string][] }[];
  conditions: string[];
  barcodes: { format: 'pdf417' | 'qrcode'; text: string; caption: string }[];
}

/** The part of a vertical that lives on after the sale. */
export interface Bookings<B extends Booking = Booking> {
  /** Gives a paid booking its code and tickets, or those of its supplier's receipt. After a change, it gives only what is lacking. */
  confirm(booking: B, receipt?: Receipt): Confirmation<B>;
  /** Refuses, naming the field, what the booking's rules do not allow. */
  amend(standing: Standing<B>, request: ServiceRequest, inquiry: Inquiry): Promise<Proposal<B>>;
  review?(booking: B, inquiry: Inquiry, supplied?: Supplied): Promise<Finding<B> | undefined>;
  abilities(standing: Standing<B>, nowMs: number): Ability[];
  describe(booking: B): Paper;
  /** Without what has been canceled. */
  partsOf(booking: B): TripPart[];
}

/** Something that is always on sale, though never at one price. */
export interface Showpiece {
  id: string;
  title: string;
  description: string;
  imageUrl?: string;
  fromMinor: number;
  /** The fields of the search that finds it. */
  search: Record<string, string>;
}

/** A kind of thing that is sold. It prices its own items and names the counters that they draw on. */
export interface Vertical {
  name: string;
  /** It sells suppliers' stock, under the same name as the shop's own, so that policy and reports see one kind. */
  supplied?: boolean;
  /** Judged from the id alone. The first vertical that says yes is asked to price it. */
  recognises(itemId: string): boolean;
  basketFor(intent: Intent, inquiry: Inquiry): Promise<Basket>;
  bookings?: Bookings;
  showcase?(shop: Shop, nowMs: number): Promise<Showpiece[]>;
}

export function bookingsOf(verticals: readonly Vertical[], { vertical, supplierId }: Booking): Bookings {
  const bookings = verticals.find(({ name, supplied }) => name === vertical && !supplied === !supplierId)?.bookings;
  if (!bookings) throw new Error(`No vertical services ${vertical}`);
  return bookings;
}

export const partsOfTrip = (verticals: readonly Vertical[], booking: Booking): TripPart[] =>
  bookingsOf(verticals, booking).partsOf(booking);

export const REVIEW_BOOKINGS: Topic<{ subjectPrefix: string }> = 'bookings.review';

/** Stage this with a change to the catalogue. Each booking with such a subject is then held against it. */
export const reviewBookings = (subjectPrefix: string) => job(REVIEW_BOOKINGS, { subjectPrefix });
