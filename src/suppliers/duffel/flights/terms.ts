import type { Ability } from '../../../core/booking.ts';

/** Duffel's id for each traveller, by ours. */
export type PassengerIds = Record<string, string>;

export interface Sum {
  amountMinor: number;
  currency: string;
}

export interface Service {
  id: string;
  quantity: number;
}

export interface OfferTerms extends Sum {
  kind: 'offer';
  /** Not the offer that was chosen, if that had to be found again for the travellers' true ages. */
  offerId: string;
  passengerIds: PassengerIds;
  /** Duffel's id for the infant on each adult's lap, by our id for the adult. */
  laps: PassengerIds;
  services: Service[];
  needsPassports: boolean;
  holdable: boolean;
  abilities: Ability[];
}

export interface OrderTerms {
  kind: 'order';
  orderId: string;
  passengerIds: PassengerIds;
}

type OfOrder = Omit<OrderTerms, 'kind'>;

export interface HoldTerms extends OfOrder, Sum, Pick<OfferTerms, 'needsPassports' | 'abilities'> {
  kind: 'hold';
  /** Of the travellers that the airline was given. */
  digest: string;
}

/** A change or a cancellation that Duffel has quoted, and that waits to be confirmed. */
export interface QuoteTerms extends OfOrder, Sum {
  kind: 'change' | 'cancellation';
  quoteId: string;
}

export interface BagTerms extends OfOrder, Sum {
  kind: 'bags';
  services: Service[];
  /** How many the order has once these are added. */
  bagsAfter: number;
}

export type FlightTerms = OfferTerms | HoldTerms | OrderTerms | QuoteTerms | BagTerms;
