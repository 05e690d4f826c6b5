import { z } from 'zod';
import { sellsFlights, timetableOf } from '../../verticals/flights/catalogue/shelves.ts';
import { suggestPlaces } from '../../verticals/places/suggesting.ts';
import { anySupplier } from '../../verticals/supply.ts';
import { sellsTravel } from './fields.ts';
import { defineOperation, reading } from './operation.ts';
import { renderUnavailable, unavailableFields } from './supply-view.ts';

const PLACES_SHOWN = 5;

export const resolvePlace = defineOperation({
  name: 'resolve_place',
  title: 'Find a place',
  description:
    'Turns a city, old name, metro area or airport into codes and coordinates, the likeliest first. If two are likely, ask the buyer.',
  input: z.strictObject({ query: z.string().trim().min(1).max(100).describe('Such as Bombay, or London, Ontario.') }),
  output: z.object({
    places: z.array(
      z.object({
        code: z.string(),
        kind: z.enum(['airport', 'metro', 'city']),
        name: z.string(),
        country: z.string(),
        latitude: z.number(),
        longitude: z.number(),
        airports: z.array(z.string()),
        has_flights: z.boolean().optional().describe('Whether this shop flies there.'),
      }),
    ),
    message: z.string().optional(),
    ...unavailableFields,
  }),
  offeredBy: sellsTravel,
  run: reading(async (services, { shop }, { query }) => {
    const served = sellsFlights(shop) ? (await timetableOf(services.prisma, shop)).schedule.served : undefined;
    const found = await suggestPlaces(services, shop, query);
    // Where a supplier flies is known only by searching.
    const knowsAll = served && !anySupplier(shop, ({ flights }) => flights);
    const places = found.places.slice(0, PLACES_SHOWN).map((place) => {
      const flown = place.airports.find((code) => served?.has(code));
      // A city's code is an airport's, so it should be one that a search will find.
      const code = place.kind === 'city' && flown ? flown : place.code;
      return { ...place, code, has_flights: flown !== undefined || (knowsAll ? false : undefined) };
    });
    const message = places[0] ? undefined : 'No such place is known. Try the nearest city with an airport.';
    return { places, message, ...renderUnavailable(found.unavailable) };
  }),
});
