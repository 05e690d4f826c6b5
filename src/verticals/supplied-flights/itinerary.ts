import type { Ability, Traveller } from '../../core/booking.ts';
import type { Supplied } from '../../core/supplied.ts';
import { sha256 } from '../../platform/secrets.ts';
import type { Extra, Stop, SuppliedFlight, SuppliedLeg, SuppliedOffer, Ticketed } from '../../suppliers/flights.ts';
import { dayOf, type Itinerary, type ItineraryLeg, legIdAt } from '../flights/booking/booking.ts';
import { riderOn } from '../flights/booking/party.ts';
import { FLIGHTS } from '../flights/catalogue/shelves.ts';
import type { FareTerms, Hop } from '../flights/model.ts';
import { airportAt } from '../places/airports.ts';

// A supplier's flights, in the shape of the shop's own, so that one set of views, papers and checks serves both.

const FARE_NAME_CHARS = 24;
const FARE_HASH_CHARS = 6;

/** It is still all that the supplier said, so it can be shown to the supplier again. */
export interface FlownLeg extends ItineraryLeg, SuppliedLeg {
  flights: (Hop & SuppliedFlight)[];
}

export interface SuppliedItinerary extends Itinerary<FlownLeg> {
  supplierId: string;
  /** What the supplier said that the order could do. */
  abilities: Ability[];
  /** The names of the lines that paid for seats and add-ons. */
  extraParts: string[];
}

function placed(stop: Stop) {
  const { city = stop.name, state } = airportAt(stop.code) ?? {};
  return { ...stop, city, state };
}

export const hopOf = (flight: SuppliedFlight): Hop & SuppliedFlight => ({
  ...flight,
  origin: placed(flight.origin),
  destination: placed(flight.destination),
  scope: flight.origin.country === flight.destination.country ? 'domestic' : 'international',
  departsAtMs: Date.parse(flight.departsAt),
  arrivesAtMs: Date.parse(flight.arrivesAt),
  status: 'scheduled',
});

export const fareSlugOf = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, FARE_NAME_CHARS);

/** Two airlines' "Basic" are not one fare, so its id also stands for its conditions. */
function fareOf({ cabin, fareName, checkedBags, conditions }: SuppliedLeg, currency: string): FareTerms {
  const { refundable, cancellationFeeMinor, changeable, changeFeeMinor, notes } = conditions;
  const terms = {
    name: fareName ?? 'Standard',
    cabin,
    bags: { checked: checkedBags },
    rules: { refundable, cancellationFeeMinor, changeable, changeFeeMinor },
    supplied: { currency, notes },
  };
  const hash = Buffer.from(sha256(JSON.stringify(terms)), 'base64url').toString('hex');
  return { id: `${fareSlugOf(terms.name)}-${hash.slice(0, FARE_HASH_CHARS)}`, ...terms };
}

export const legOf = (leg: SuppliedLeg, id: string, currency: string, travellers: readonly Traveller[]): FlownLeg => ({
  ...leg,
  id,
  flights: leg.flights.map(hopOf),
  family: fareOf(leg, currency),
  included: [],
  coupons: travellers.map((traveller) => ({ ...riderOn(traveller, dayOf(leg)), seats: {}, addons: [] })),
});

export const itineraryOf = (supplierId: string, offer: SuppliedOffer, travellers: Traveller[]): SuppliedItinerary => ({
  vertical: FLIGHTS,
  supplierId,
  travellers,
  asks: offer.needsPassports ? ['dateOfBirth', 'passport'] : ['dateOfBirth'],
  currency: offer.currency,
  legs: offer.legs.map((leg, index) => legOf(leg, legIdAt(index), offer.currency, travellers)),
  abilities: [],
  extraParts: [],
});

export const ticketedOf = ({ travellers, legs }: SuppliedItinerary, supplied: Supplied): Ticketed<unknown> => ({
  supplied,
  travellers,
  legs,
});

export const isSupplied = (booking: Itinerary): booking is SuppliedItinerary => booking.supplierId !== undefined;

export const legsWith = ({ legs }: SuppliedItinerary, { flightIds }: Pick<Extra, 'flightIds'>): FlownLeg[] =>
  legs.filter(({ flights }) => flights.some(({ id }) => flightIds.includes(id)));
