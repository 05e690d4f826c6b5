import { z } from 'zod';
import { airportAt } from '../../verticals/places/airports.ts';
import type { Point } from '../../verticals/places/distance.ts';
import type { Place } from '../../verticals/places/resolve.ts';
import type { PlaceSupply } from '../places.ts';
import { readable } from './amounts.ts';
import type { DuffelApi } from './api.ts';

const MAX_RADIUS_KM = 100;

const degrees = z.string().transform(Number).pipe(z.number());

export const point = z.object({ latitude: degrees, longitude: degrees });

export const areaAround = ({ latitude, longitude }: Point, radiusKm: number) => ({
  radius: Math.min(Math.ceil(radiusKm), MAX_RADIUS_KM),
  geographic_coordinates: { latitude, longitude },
});

const coded = z.looseObject({ iata_code: z.string().regex(/^[A-Z]{3}$/) });

/** A city may have no coordinates of its own. Its first airport's then stand in, as they do in our own data. */
const place = coded
  .extend({
    type: z.enum(['airport', 'city']),
    name: z.string(),
    iata_country_code: z.string(),
    airports: readable(coded).nullish(),
  })
  .transform((found): Place[] => {
    const { type, name, iata_code: code, iata_country_code: country } = found;
    const airports = found.airports?.length ? found.airports : [found];
    const at = [found, ...airports]
      .map((each) => point.safeParse(each).data ?? airportAt(each.iata_code))
      .find(Boolean);
    if (!at) return [];
    const kind = airports.length > 1 ? 'metro' : type;
    const { latitude, longitude } = at;
    return [{ code, kind, name, country, latitude, longitude, airports: airports.map((each) => each.iata_code) }];
  });

const places = readable(place).transform((found) => found.flat());

export const placeSupply = (api: DuffelApi): PlaceSupply => ({
  suggest: (query, timeoutMs) =>
    api.ask({ method: 'GET', path: '/places/suggestions', query: { query }, timeoutMs }, places),
});
