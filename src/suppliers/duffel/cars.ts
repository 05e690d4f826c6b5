import type { CarsSearchParams } from '@duffel/api/types';
import { z } from 'zod';
import type { CarSupply, Desk, SuppliedCar } from '../cars.ts';
import { count, currencyCode, minorOf, readable } from './amounts.ts';
import type { DuffelApi } from './api.ts';
import { areaAround } from './geography.ts';

/** Wide enough for an airport's off-site desks. */
const RADIUS_KM = 10;

/** Duffel's "in_terminal", as "in terminal". */
const term = z.string().transform((text) => text.replaceAll('_', ' '));

const desk = z
  .object({
    name: z.string(),
    address: z.object({ line_one: z.string().nullish(), city_name: z.string().nullish() }).nullish(),
    access: term.nullish(),
  })
  .transform(
    ({ name, address, access }): Desk => ({
      name,
      address: [address?.line_one, address?.city_name].filter(Boolean).join(', ') || undefined,
      access: access ?? undefined,
    }),
  );

const mileage = z.union([
  z.object({ type: z.literal('unlimited') }).transform(({ type }) => type),
  z.object({ limit: count, unit: z.string() }).transform(({ limit, unit }) => `${limit} ${unit}`),
]);

const rate = z
  .object({
    total_amount: z.string(),
    total_currency: currencyCode,
    payment_type: z.string(),
    mileage: mileage.optional().catch(undefined),
    supplier: z.object({ name: z.string() }),
    car: z.object({
      name: z.string(),
      category: term,
      transmission: z.enum(['automatic', 'manual']).optional().catch(undefined),
      fuel: term.nullish(),
      max_passengers: count.nullish(),
      baggage: z.object({ large: count }).nullish(),
    }),
    pickup_location: desk,
    dropoff_location: desk,
  })
  .transform(
    ({ car, ...found }, context): SuppliedCar => ({
      company: found.supplier.name,
      model: car.name,
      category: car.category,
      transmission: car.transmission,
      fuel: car.fuel && car.fuel !== 'unspecified fuel' ? car.fuel : undefined,
      seats: car.max_passengers ?? undefined,
      largeBags: car.baggage?.large,
      mileage: found.mileage,
      pickup: found.pickup_location,
      dropoff: found.dropoff_location,
      paidAtDesk: found.payment_type !== 'prepaid',
      currency: found.total_currency,
      totalMinor: minorOf(found.total_amount, found.total_currency, context),
    }),
  );

const results = z.object({ rates: readable(rate) }).transform(({ rates }) => rates);

export const carSupply = (api: DuffelApi): CarSupply => ({
  search({ pickup, dropoff, driver }, timeoutMs) {
    const data: CarsSearchParams = {
      pickup_date: pickup.day,
      pickup_time: pickup.time,
      pickup_location: areaAround(pickup.near, RADIUS_KM),
      dropoff_date: dropoff.day,
      dropoff_time: dropoff.time,
      dropoff_location: areaAround(dropoff.near, RADIUS_KM),
      driver: { age: driver.age, residence_country_code: driver.country },
    };
    return api.ask({ method: 'POST', path: '/cars/search', data, timeoutMs }, results);
  },
});
