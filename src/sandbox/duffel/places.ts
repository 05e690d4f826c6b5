import type { Places } from '@duffel/api/types';
import { airportAt } from '../../verticals/places/airports.ts';
import { type Place, resolvePlace } from '../../verticals/places/resolve.ts';
import { get, type Route } from './route.ts';

/** Duffel knows names that our own data does not. */
const NICKNAMES: Record<string, string> = {
  'big apple': 'New York',
  'windy city': 'Chicago',
  'emerald city': 'Seattle',
};

function airport(code: string) {
  const { name, city, country, timeZone, latitude, longitude } = airportAt(code) ?? {};
  const where = { city_name: city, iata_country_code: country, time_zone: timeZone, latitude, longitude };
  return { type: 'airport', id: `arp_${code.toLowerCase()}`, iata_code: code, name, ...where };
}

/** A city has no coordinates and no clock of its own. */
function suggestionOf({ kind, code, name, country, airports }: Place): Partial<Record<keyof Places, unknown>> {
  if (kind === 'airport') return airport(code);
  const nowhere = { time_zone: null, latitude: null, longitude: null };
  const city = { type: 'city', id: `cit_${code.toLowerCase()}`, iata_code: code, name, iata_country_code: country };
  return { ...city, ...nowhere, airports: airports.map(airport) };
}

export const placeRoutes: Route[] = [
  get('/places/suggestions', ({ query: { query = '' } }) => ({
    data: resolvePlace(NICKNAMES[query.toLowerCase()] ?? query).map(suggestionOf),
  })),
];
