import type { TripPart } from '../../core/booking.ts';
import type { Visit } from '../../suppliers/stays.ts';
import type { Point } from '../places/distance.ts';
import type { Lodging } from './stay.ts';

export const SORTS = ['best', 'price', 'distance', 'stars'] as const;

export const MAX_ROOMS = 8;

export const ALL_FULL = 'Every hotel there is full on at least one of those nights. Try other dates.';

export interface StayQuery extends Visit {
  where: string | Point;
  radiusKm?: number;
  propertyId?: string;
  minStars?: number;
  amenities?: string[];
  refundableOnly?: boolean;
  maxTotalMinor?: number;
  /** For one room, before tax, on the dearest night. */
  maxNightlyMinor?: number;
  /** The rooms that are kept back for the exception desk, in place of those on sale. */
  contracted?: boolean;
  sort: (typeof SORTS)[number];
}

/** A room that a search has found, whoever has it. */
export interface Candidate {
  stay: Lodging;
  part: TripPart;
  amenities: string[];
  /** Present where the search has a centre: coordinates, or an airport. */
  distanceKm?: number;
  left?: number;
  currency: string;
  totalMinor: number;
  /** The average for one room, before tax. */
  nightlyMinor: number;
  /** What its offer's id is made of. */
  prefix: string;
  terms: string;
  /** Where its supplier's offer may end before ours would. */
  untilMs?: number;
}

/** Thrown to end a search that has nothing left, with the reason. */
class NothingFound extends Error {}

export function some<T>(found: T[], why: () => string): T[] {
  if (found.length === 0) throw new NothingFound(why());
  return found;
}

export interface Finds {
  candidates: Candidate[];
  /** Why there are none, or what was left out. */
  reason?: string;
}

export function orReason(error: unknown): Finds {
  if (error instanceof NothingFound) return { candidates: [], reason: error.message };
  throw error;
}

interface Described {
  id: string;
  stars?: number;
  amenities: string[];
}

export const suits = ({ propertyId, minStars = 0, amenities = [] }: StayQuery, hotel: Described): boolean =>
  hotel.id === (propertyId ?? hotel.id) &&
  (hotel.stars ?? 0) >= minStars &&
  amenities.every((wanted) => hotel.amenities.includes(wanted));

export function noneSuits(hotels: Described[]): string {
  const offered = [...new Set(hotels.flatMap(({ amenities }) => amenities))].slice(0, 30).join(', ');
  return `No hotel there matches property_id, min_stars and amenities. Their amenities are: ${offered || 'none'}.`;
}

export const partlyPriced = (whoHas: string, suitable: number, priced: number): string =>
  `${whoHas} ${suitable} such hotels, and ${priced} ${priced === 1 ? 'was' : 'were'} priced. For others, change min_stars, amenities, or the coordinates and radius_km.`;
