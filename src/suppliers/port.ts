import type { IncomingHttpHeaders } from 'node:http';
import type { Passport, ServiceRequest } from '../core/booking.ts';
import type { Session } from '../core/session.ts';
import type { Receipt, Supplied } from '../core/supplied.ts';
import type { Facilities } from '../platform/facilities.ts';
import type { NotSent, Unknown } from '../platform/outcomes.ts';
import type { Targets } from '../platform/targets.ts';
import type { CarSupply } from './cars.ts';
import type { FlightSupply } from './flights.ts';
import type { GoodsSupply } from './goods.ts';
import type { PlaceSupply } from './places.ts';
import type { StaySupply } from './stays.ts';

/** The supplier read the request and said no, for good. `reason` is for the buyer, `cause` for the operator. */
export interface Declined {
  status: 'declined';
  reason: string;
  cause: string;
}

/** What comes of a question. */
export type Reply<T> = { status: 'answered'; reply: T } | Declined | NotSent | Unknown;

export interface Booked<Terms = unknown> extends Receipt<Terms> {
  status: 'booked';
}

/** `pending`: the supplier has the request, and has not decided or has not yet said what it made. */
export type BookingOutcome<Terms = unknown> = Booked<Terms> | Declined | { status: 'pending' } | NotSent | Unknown;

/** A session's quote, as it is put to its supplier. */
export interface Commitment<Terms = unknown> {
  /** Ours. Each try at paying has its own, and is sent at most once. For a hold it is the session's id. */
  reference: string;
  /** Its intent has the buyer and the address, and its quote the lines and the travellers. */
  session: Session;
  supplied: Supplied<Terms>;
  /** Present where the quote changes or cancels what the supplier booked before. */
  request?: ServiceRequest;
  /** The provider's id for the money, which is taken as soon as the supplier says yes. Absent if there is none. */
  payment?: { provider: string; reference: string };
  /** Its attempt has ended unpaid, or went to another account, so `find` must do nothing that could make the booking. */
  abandoned?: boolean;
  /** When it was sent, in business time. */
  sentAtMs: number;
  numberOf(passport: Passport): string;
}

/** A verified webhook. It says only what to look at again: its contents are never believed. */
export interface SupplierNotice<Terms = unknown> {
  eventId: string;
  type: string;
  /** Whether it is about what was sent on these terms, which is then looked up at once. */
  concerns?(terms: Terms): boolean;
  /** The supplier's, when it has altered a booking. */
  altered?: string;
}

/**
 * One shop's account with whoever really has the stock. It declares what it can do by the parts that it has. No
 * method throws for anything that the network or the supplier does.
 */
export interface Supplier<Terms = unknown> {
  /** As buyers and operators know it. */
  readonly title: string;
  /** The longest that `book` can take. Nobody looks the booking up before then, unless `book` has answered. */
  readonly bookingTimeoutMs: number;

  readonly goods?: GoodsSupply;
  readonly flights?: FlightSupply<Terms>;
  readonly stays?: StaySupply<Terms>;
  readonly cars?: CarSupply;
  readonly places?: PlaceSupply;

  /** Books, changes or cancels exactly what was quoted, at that price, or declines. It is never called twice. */
  book(commitment: Commitment<Terms>): Promise<BookingOutcome<Terms>>;
  /**
   * What became of a `book` that may or may not have been sent. `declined` promises that nothing was booked and that
   * nothing can be any more, even if the request is still on its way. Short of that, finding nothing is `unknown`.
   */
  find(commitment: Commitment<Terms>): Promise<BookingOutcome<Terms>>;
  /**
   * Undoes a purchase that nobody is paying for: its payment failed, or the shop canceled the order. Safe to repeat.
   * It declines where that would cost the merchant money, so that a person decides. `supplied.reference` is set.
   */
  cancel?(commitment: Commitment<Terms>): Promise<Reply<null>>;

  /**
   * Keeps the quote's price and places, for `hold_itinerary`, and answers how it then stands. Safe to repeat for a
   * session, also after a lost reply.
   */
  hold?(commitment: Commitment<Terms>): Promise<Reply<Supplied<Terms>>>;
  /** For a supplier that drops holds without notice: how one stands now. It declines one that has gone. */
  checkHold?(commitment: Commitment<Terms>): Promise<Reply<Supplied<Terms>>>;
  /** Sets goods aside until the session expires, while the buyer is at the provider's page. Safe to repeat. */
  reserve?(commitment: Commitment<Terms>): Promise<Reply<null>>;
  /** Lets go of whatever is kept for a session that has ended unpaid: a hold, a reservation, a draft. Safe to repeat. */
  release?(commitment: Commitment<Terms>): Promise<Reply<null>>;

  /** Answers undefined unless the supplier's proof over the raw bytes is good. */
  readWebhook?(body: Buffer, headers: IncomingHttpHeaders): SupplierNotice<Terms> | undefined;
}

/** What an adapter is told of the shop that it serves. */
export interface Client extends Facilities {
  shopId: string;
  supplierId: string;
  currency: string;
  /** For a URL that the merchant typed. */
  targets: Targets;
  /** Business time, which the sandbox can move. */
  nowMs(): number;
}
