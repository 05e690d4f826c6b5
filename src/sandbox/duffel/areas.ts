import { z } from 'zod';
import { type Airport, nearestAirport } from '../../verticals/places/airports.ts';
import { kmBetween } from '../../verticals/places/distance.ts';

const INHABITED_KM = 150;

export const area = z.object({
  radius: z.int().min(1).max(100).default(5),
  geographic_coordinates: z.object({ latitude: z.number().min(-90).max(90), longitude: z.number().min(-180).max(180) }),
});

type Area = z.output<typeof area>;

/** Every airport has hotels and cars around it, and the open sea has none. */
export function airportIn({ geographic_coordinates: centre }: Area): Airport | undefined {
  const airport = nearestAirport(centre);
  return airport && kmBetween(airport, centre) <= INHABITED_KM ? airport : undefined;
}
