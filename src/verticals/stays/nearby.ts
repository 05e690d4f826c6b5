import { fold } from '../../core/places.ts';
import { kmBetween, type Point } from '../places/distance.ts';
import { resolvePlace } from '../places/resolve.ts';
import type { Property } from './document.ts';

export const DEFAULT_RADIUS_KM = 50;

export interface Nearby {
  property: Property;
  /** Present where the search has a centre: coordinates, or an airport. */
  distanceKm?: number;
}

/** The nearest first. */
export const around = (properties: readonly Property[], point: Point, radiusKm = DEFAULT_RADIUS_KM): Nearby[] =>
  properties
    .map((property) => ({ property, distanceKm: kmBetween(point, property) }))
    .filter(({ distanceKm }) => distanceKm <= radiusKm)
    .sort((a, b) => a.distanceKm - b.distanceKm);

const wordsOf = (text: string): string[] =>
  text
    .split(/[\s,]+/)
    .map(fold)
    .filter(Boolean);

/** A neighbourhood, a street or part of a hotel's name. */
function mentioning(properties: readonly Property[], text: string): Property[] {
  const wanted = wordsOf(text);
  return properties.filter(({ name, address, city, state = '' }) => {
    const known = wordsOf(`${name} ${address} ${city} ${state}`);
    return wanted.length > 0 && wanted.every((word) => known.includes(word));
  });
}

/** A city is known to us by its main airport, so distances from it would mislead, and are left out. */
export function inPlace(properties: readonly Property[], text: string, radiusKm?: number): Nearby[] {
  const unmeasured = (found: Property[]) => [...new Set(found)].map((property) => ({ property }));
  const named = (field: 'name' | 'city') => properties.filter((property) => fold(property[field]) === fold(text));
  if (named('name').length > 0) return unmeasured(named('name'));
  const [place] = resolvePlace(text);
  const near = place ? around(properties, place, radiusKm) : [];
  if (near.length > 0 && place?.kind === 'airport') return near;
  const found = [...named('city'), ...near.map(({ property }) => property)];
  // "Washington" is the city, even where the shop has hotels only in the state.
  const certain = found.length > 0 || (place && fold(place.name) === fold(text));
  return unmeasured(certain ? found : mentioning(properties, text));
}
