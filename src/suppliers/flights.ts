import type { Ability, AddonChoice, SeatChoice, ServiceRequest, Traveller } from '../core/booking.ts';
import type { Problem } from '../core/quote.ts';
import type { Recipient } from '../core/session.ts';
import type { Supplied } from '../core/supplied.ts';
import type { AddonKind, Cabin, Party } from '../verticals/flights/model.ts';
import type { Reply } from './port.ts';

// Flights as a supplier sells them. Every amount is what the supplier asks, with its taxes, in minor units of the
// offer's own currency, which may not be the shop's.

export interface FlightRequest {
  /** Airport or metro codes, and local days. */
  legs: { origin: string; destination: string; day: string }[];
  /** Ages are on the first leg's day. */
  party: Party;
  cabin: Cabin;
  maxStops?: number;
}

export interface Stop {
  code: string;
  name: string;
  country: string;
  timeZone: string;
}

export interface SuppliedFlight {
  /** "BA117-20270215", as `flightIdOf` makes it. */
  id: string;
  number: string;
  carrier: { code: string; name: string };
  /** The name of the carrier that flies it, if that is another. */
  operatedBy?: string;
  origin: Stop;
  destination: Stop;
  /** Local, with the offset: "2027-02-15T06:00:00+05:30". */
  departsAt: string;
  arrivesAt: string;
}

/** What is absent is unknown, and is shown so. Fees are for the whole party. */
export interface Conditions {
  refundable?: boolean;
  cancellationFeeMinor?: number;
  changeable?: boolean;
  changeFeeMinor?: number;
  /** Further rules, each a sentence. */
  notes: string[];
}

export interface SuppliedLeg {
  flights: SuppliedFlight[];
  cabin: Cabin;
  fareName?: string;
  checkedBags?: number;
  conditions: Conditions;
}

/** One leg's price for the whole party. What is neither GST nor collected is the airline's own, and bears GST. */
export interface LegPrice {
  totalMinor: number;
  gstMinor: number;
  /** For an airport or a government. */
  collectedMinor: number;
}

export interface SuppliedOffer {
  /** What the adapter knows it by. It goes into the offer's id, so it is at most 120 letters, digits and `_-.~`. */
  handle: string;
  currency: string;
  /** For the whole party. */
  totalMinor: number;
  taxMinor: number;
  legs: SuppliedLeg[];
  /** One for each leg, from a supplier that `statesGst`. */
  legPrices?: LegPrice[];
  expiresAtMs?: number;
  seatsLeft?: number;
  needsPassports: boolean;
}

/** An offer with the party that it was searched for. Its travellers' ids are `travellerIdAt` their place. */
export interface Choice {
  handle: string;
  /** Adults, then children, then infants, until the buyer names them. They may have no names yet. */
  travellers: Traveller[];
}

/** What a session wants now. */
export interface Wanted<Terms> extends Choice {
  sessionId: string;
  seats: SeatChoice[];
  addons: AddonChoice[];
  contact: Recipient;
  /** From the session's last quote, if that was for this offer. */
  earlier?: Supplied<Terms>;
}

export interface SeatOnOffer {
  /** "12A". */
  seat: string;
  /** Absent if it cannot be had. */
  priceMinor?: number;
  position?: 'window' | 'middle' | 'aisle';
  exitRow: boolean;
}

export interface AddonOnOffer {
  id: string;
  kind: AddonKind;
  name: string;
  /** For one traveller. */
  priceMinor: number;
  travellerIds: string[];
  flightIds: string[];
}

/** A seat or an add-on that is part of a price. */
export interface Extra {
  travellerId: string;
  flightIds: string[];
  seat?: string;
  addon?: Pick<AddonOnOffer, 'id' | 'name'>;
  priceMinor: number;
}

export interface Priced<Terms> extends Pick<Supplied<Terms>, 'terms' | 'untilMs'> {
  /** At today's price, or the hold's, without the extras. */
  offer: SuppliedOffer;
  extras: Extra[];
  /** What the supplier still needs to be told, and each seat or add-on that cannot be had. */
  problems: Problem[];
  /** What it takes of each traveller beside a name. */
  asks: ('dateOfBirth' | 'gender' | 'passport' | 'frequentFlyer' | 'requests')[];
  /** What the order will offer. */
  abilities: Ability[];
}

/** A booking that the supplier has confirmed. */
export interface Ticketed<Terms> {
  supplied: Supplied<Terms>;
  travellers: Traveller[];
  legs: SuppliedLeg[];
}

/** What a change or a cancellation would cost. Its terms are what `book` is given to carry it out. */
export interface Rework<Terms> extends Pick<Supplied<Terms>, 'terms' | 'untilMs'> {
  currency: string;
  /** What the merchant would pay. Below zero, what it would get back in money. */
  balanceMinor: number;
  /** The part of it that is a penalty, where the supplier says. */
  feeMinor?: number;
  /** As they would be. None after a cancellation. */
  legs: SuppliedLeg[];
  /** The seats and add-ons that it adds. Their prices are part of the balance. */
  extras?: Extra[];
  /** What the buyer must know before agreeing, each a sentence: a refund that is a voucher, say. */
  notes?: string[];
}

export interface FlightSupply<Terms = unknown> {
  /** Pricing a session takes its party's places, so each open one counts as a hold. */
  readonly keepsPlaces?: boolean;
  /** The shop is the airline, and can invoice its fares under GST. That does not extend to `rework`. */
  readonly statesGst?: boolean;
  search(request: FlightRequest, timeoutMs: number): Promise<Reply<SuppliedOffer[]>>;
  /** The offer as it stands, outside any session. It declines one that has gone. */
  offer(choice: Choice): Promise<Reply<SuppliedOffer>>;
  seats?(choice: Choice, flightId: string): Promise<Reply<SeatOnOffer[]>>;
  addons?(choice: Choice): Promise<Reply<AddonOnOffer[]>>;
  /** What `rework` can add to a booking. */
  laterAddons?(booking: Ticketed<Terms>): Promise<Reply<AddonOnOffer[]>>;
  /** Asked at every revision and again at the claim, and perhaps twice for one. It declines an offer that has gone. */
  price(wanted: Wanted<Terms>): Promise<Reply<Priced<Terms>>>;
  /** Changes nothing yet. `earlier` is the session's last quote for the same request, which stands while it can. */
  rework?(booking: Ticketed<Terms>, request: ServiceRequest, earlier?: Supplied<Terms>): Promise<Reply<Rework<Terms>>>;
  /** The booking as the supplier has it now, which the airline may have altered. */
  read?(booking: Ticketed<Terms>): Promise<Reply<Pick<Rework<Terms>, 'legs' | 'terms'>>>;
}
