import type { Platform } from '../../../platform/platform.ts';
import { type Offer, priceOffer } from '../../offers.ts';
import type { Inquiry } from '../../port.ts';
import { availabilityOf, type Used } from '../availability.ts';
import { bareGoods } from '../booking/fares.ts';
import { type Airline, type Leg, type Party, type Passage, seatsFor } from '../model.ts';
import { flightOffers, writeTerms } from '../offer-terms.ts';

export interface FlightOffer extends Offer {
  legs: readonly Passage[];
  /** On its fullest flight. */
  seatsLeft?: number;
  /** Present for a supplier's. Its total is in this currency, which may not be the shop's. */
  supplied?: { supplierId: string; currency: string; notBookable?: string };
}

/** Prices legs exactly as their checkout would. Undefined when a flight has no room. */
type Offering = (legs: readonly Leg[]) => FlightOffer | undefined;

export function offering(
  platform: Pick<Platform, 'secrets'>,
  { shop, nowMs }: Inquiry,
  airline: Airline,
  party: Party,
  usedOf: Used,
): Offering {
  const offers = flightOffers(platform);
  const seatsLeftOn = ({ flights, family }: Leg) =>
    flights.map((flight) => availabilityOf(airline, flight, family.cabin, seatsFor(party), usedOf)?.seatsLeft ?? 0);
  return (legs) => {
    const goods = bareGoods(airline, party, legs, usedOf);
    if (!goods) return undefined;
    const terms = writeTerms({
      party,
      legs: legs.map(({ flights, family }) => ({ familyId: family.id, flightIds: flights.map(({ id }) => id) })),
    });
    const offer = offers.make(shop.id, terms, priceOffer(shop, goods, nowMs).totalMinor, nowMs);
    return { ...offer, legs, seatsLeft: Math.min(...legs.flatMap(seatsLeftOn)) };
  };
}
