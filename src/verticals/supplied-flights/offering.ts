import type { Person, Traveller } from '../../core/booking.ts';
import type { Quote } from '../../core/quote.ts';
import type { Platform } from '../../platform/platform.ts';
import { DAY_MS, utcDay } from '../../platform/time.ts';
import type { Shop } from '../../shops/shop.ts';
import type { SuppliedOffer } from '../../suppliers/flights.ts';
import { dayOf } from '../flights/booking/booking.ts';
import { travellersOf } from '../flights/booking/party.ts';
import type { Party } from '../flights/model.ts';
import { readParty, writeParty } from '../flights/offer-terms.ts';
import type { FlightOffer } from '../flights/search/offering.ts';
import { type Offer, Offers, priceOffer } from '../offers.ts';
import type { Inquiry } from '../port.ts';
import { isForeign } from '../supply.ts';
import { type Fares, faresOf } from './fares.ts';
import { type FlownLeg, itineraryOf } from './itinerary.ts';

/** What an offer's id says, under our seal. */
export interface Terms {
  supplierId: string;
  party: Party;
  /** Of the first flight, on which the party's ages are counted. */
  day: string;
  currency: string;
  handle: string;
}

export const suppliedOffers = ({ secrets }: Pick<Platform, 'secrets'>): Offers => new Offers(secrets, 'sf');

const writeTerms = ({ supplierId, party, day, currency, handle }: Terms): string =>
  [supplierId, writeParty(party), day, currency, handle].join('.');

export function readTerms({ terms }: Offer): Terms {
  const [supplierId = '', party = '', day = '', currency = '', ...handle] = terms.split('.');
  return { supplierId, party: readParty(party), day, currency, handle: handle.join('.') };
}

/** The origin's clock is not known yet, so a birth is in the future only if it is so everywhere. */
export const travellersFor = (
  { party, day }: Pick<Terms, 'party' | 'day'>,
  people: readonly Person[],
  nowMs: number,
): Traveller[] => travellersOf(party, people, day, utcDay(nowMs + DAY_MS));

/** What a checkout would ask. What the shop cannot sell keeps its supplier's price, in its supplier's currency. */
export function bareQuote(shop: Shop, { goods, withGst, bar }: Fares, currency: string, nowMs: number): Quote {
  const tax = { pricesIncludeTax: false, rates: [], outside: false };
  const asSupplied = { currency, stepMinor: 1, tax, shipping: [], discounts: [] };
  const seller = isForeign(shop, currency) || bar ? { ...shop, priceList: asSupplied } : shop;
  return priceOffer(seller, goods, nowMs, withGst);
}

export function offerFrom(
  offers: Offers,
  { shop, nowMs }: Inquiry,
  { supplierId, party }: Pick<Terms, 'supplierId' | 'party'>,
  supplied: SuppliedOffer,
): FlightOffer {
  const { handle, currency, seatsLeft, expiresAtMs = Infinity } = supplied;
  const day = dayOf(supplied.legs[0] as FlownLeg);
  const booking = itineraryOf(supplierId, supplied, travellersFor({ party, day }, [], nowMs));
  const fares = faresOf({ shop, nowMs }, '', booking, supplied);
  const { totalMinor } = bareQuote(shop, fares, currency, nowMs);
  const offer = offers.make(shop.id, writeTerms({ supplierId, party, day, currency, handle }), totalMinor, nowMs);
  return {
    ...offer,
    expiresAtMs: Math.min(offer.expiresAtMs, expiresAtMs),
    legs: booking.legs,
    seatsLeft,
    supplied: { supplierId, currency, notBookable: fares.bar?.message },
  };
}
