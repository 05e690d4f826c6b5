import type { TravellerType } from '../../core/booking.ts';
import { portion, WHOLE_PPM } from '../../core/money.ts';
import type { Airline, Cabin, FareFamily, Flight } from './model.ts';

/** What `Inquiry.usedOf` answers. */
export type Used = (counterId: string) => number;

export interface Availability {
  counterId: string;
  /** An adult's fare, before the family's uplift. */
  baseMinor: number;
  /** The bucket's ceiling. As a need's limit, it makes the commit itself refuse a price that has gone. */
  limit: number;
  /** In the whole cabin, before this party. */
  seatsLeft: number;
}

export const cabinCounters = (flights: readonly Flight[], cabin: Cabin): string[] =>
  flights.flatMap(({ cabins }) => cabins[cabin]?.counterId ?? []);

/** The lowest bucket that fits the whole party. Undefined when the cabin is sold out, or the flight has none. */
export function availabilityOf(
  { buckets }: Airline,
  flight: Flight,
  cabin: Cabin,
  seats: number,
  usedOf: Used,
): Availability | undefined {
  const sold = flight.cabins[cabin];
  if (!sold || flight.status === 'canceled') return undefined;
  const { counterId, fareMinor, map } = sold;
  const used = usedOf(counterId);
  for (const { untilPpm, farePpm } of buckets) {
    const limit = Math.floor((map.seats.size * untilPpm) / WHOLE_PPM);
    if (used + seats > limit) continue;
    return { counterId, baseMinor: portion(fareMinor, farePpm, WHOLE_PPM), limit, seatsLeft: map.seats.size - used };
  }
  return undefined;
}

/** What one passenger pays for one flight, before charges and tax. */
export function fareOf(airline: Airline, baseMinor: number, family: FareFamily, type: TravellerType): number {
  const adultMinor = baseMinor + portion(baseMinor, family.upliftPpm, WHOLE_PPM) + family.upliftMinor;
  const { farePpm, flatMinor } = airline.passengerPrices[type];
  return portion(adultMinor, farePpm, WHOLE_PPM) + flatMinor;
}
