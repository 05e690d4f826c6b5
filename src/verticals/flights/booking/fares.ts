import { type TravellerType, travellerIdAt } from '../../../core/booking.ts';
import { sum } from '../../../core/money.ts';
import type { Good } from '../../../core/pricing.ts';
import { type Availability, availabilityOf, fareOf, type Used } from '../availability.ts';
import { FLIGHTS } from '../catalogue/shelves.ts';
import { type Airline, appliesTo, type Leg, type Party } from '../model.ts';
import { firstOf, goesAbroad, legIdAt, type Rider, routeOf, seated } from './booking.ts';
import { goodsOf, type Part, partName, partOf } from './parts.ts';
import { noTax, ticketTax } from './tax.ts';

export type NamedLeg = Leg & { id: string };

/** What one passenger pays for one leg. */
export interface Fare {
  rider: Rider;
  fare: Part;
  /** Airport fees and the like, which may come to nothing. */
  charges: Part;
}

const CHILD_FROM_YEARS = 2;
const ADULT_FROM_YEARS = 12;

export function typeAtAge(years: number): TravellerType {
  if (years >= ADULT_FROM_YEARS) return 'adult';
  return years >= CHILD_FROM_YEARS ? 'child' : 'infant';
}

export const typesOf = ({ adults, childAges, infants }: Party): TravellerType[] => [
  ...Array<TravellerType>(adults).fill('adult'),
  ...childAges.map(typeAtAge),
  ...Array<TravellerType>(infants).fill('infant'),
];

/** The bucket of each flight. Undefined if any has no room for them all. */
export function bucketsFor(
  airline: Airline,
  { flights, family }: Leg,
  riders: readonly Rider[],
  usedOf: Used,
): Availability[] | undefined {
  const buckets = flights.map((flight) => availabilityOf(airline, flight, family.cabin, seated(riders).length, usedOf));
  return buckets.every((bucket) => bucket !== undefined) ? buckets : undefined;
}

function chargesOf({ charges }: Airline, leg: NamedLeg, rider: Rider): Part {
  const due = leg.flights.flatMap((flight) =>
    charges.filter((charge) => charge.passengers.includes(rider.type) && appliesTo(charge, flight)),
  );
  const amountMinor = sum(due, (charge) => charge.amountMinor);
  const part = partOf(partName('fees', rider, leg), `${routeOf(leg)} airport fees`, rider, leg, amountMinor);
  return { ...part, fixed: true, localTax: noTax(leg) };
}

export function faresOf(
  airline: Airline,
  leg: NamedLeg,
  riders: readonly Rider[],
  buckets: readonly Pick<Availability, 'counterId' | 'baseMinor' | 'limit'>[],
): Fare[] {
  const journey = { ...firstOf(leg), scope: goesAbroad(leg) ? 'international' : 'domestic' } as const;
  const taxes = airline.taxes.filter((tax) => appliesTo(tax, journey)).map(({ name, ratePpm }) => ({ name, ratePpm }));
  const takes = buckets.map(({ counterId, limit }) => ({ counterId, limit }));
  return riders.map((rider) => {
    const fareMinor = sum(buckets, ({ baseMinor }) => fareOf(airline, baseMinor, leg.family, rider.type));
    const fare: Part = {
      ...partOf(partName('fare', rider, leg), `${routeOf(leg)} ${leg.family.name} fare`, rider, leg, fareMinor),
      groupId: FLIGHTS,
      localTax: ticketTax(leg, taxes),
      takes: rider.type === 'infant' ? undefined : takes,
    };
    return { rider, fare, charges: chargesOf(airline, leg, rider) };
  });
}

export const partsOfFares = (fares: readonly Fare[]): Part[] =>
  fares.flatMap(({ fare, charges }) => (charges.unitMinor > 0 ? [fare, charges] : fare));

/** An offer with nothing added, for `priceOffer`. Undefined when a flight has no room for the party. */
export function bareGoods(airline: Airline, party: Party, legs: readonly Leg[], usedOf: Used): Good[] | undefined {
  const riders = typesOf(party).map((type, index) => ({ travellerId: travellerIdAt(index), type }));
  const fares: Fare[] = [];
  for (const [index, leg] of legs.entries()) {
    const buckets = bucketsFor(airline, leg, riders, usedOf);
    if (!buckets) return undefined;
    fares.push(...faresOf(airline, { ...leg, id: legIdAt(index) }, riders, buckets));
  }
  return goodsOf('', partsOfFares(fares));
}
