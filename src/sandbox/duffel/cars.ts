import type { Car, CarsLocation, CarsRate } from '@duffel/api/types';
import { z } from 'zod';
import { DAY_MS } from '../../platform/time.ts';
import type { Airport } from '../../verticals/places/airports.ts';
import { airportIn, area } from './areas.ts';
import { invalid } from './errors.ts';
import { hashToInteger, newId } from './ids.ts';
import { post, type Route } from './route.ts';

const YOUNG_UNTIL_AGE = 25;
const YOUNG_CENTS_A_DAY = 20_00;
const ONE_WAY_CENTS = 75_00;
const COMPANIES = ['Duffel Test Drive', 'Sandbox Motors'];

const FLEET: [name: string, code: string, Car['category'], Car['transmission'], seats: number, cents: number][] = [
  ['Test Hatchback', 'ECMR', 'economy', 'manual', 4, 31_00],
  ['Test Saloon', 'IDAR', 'intermediate', 'automatic', 5, 44_50],
  ['Test Van', 'FVAR', 'fullsize', 'automatic', 7, 79_99],
];

const clock = z.iso.time({ precision: -1 });

const search = z.object({
  pickup_date: z.iso.date(),
  pickup_time: clock,
  pickup_location: area,
  dropoff_date: z.iso.date(),
  dropoff_time: clock,
  dropoff_location: area,
  driver: z.object({ age: z.int().min(18), residence_country_code: z.string().regex(/^[A-Z]{2}$/) }),
});

const deskAt = ({ name, city, country, latitude, longitude }: Airport, inside: boolean): CarsLocation => ({
  name,
  geographic_coordinates: { latitude, longitude },
  address: { line_one: '1 Test Road', city_name: city, postal_code: null, region: null, country_code: country },
  phone_number: null,
  access: inside ? 'in_terminal' : 'shuttle',
  additional_information: [],
  opening_hours: [],
});

export const carRoutes: Route[] = [
  post('/cars/search', search, (asked, { account }) => {
    const lengthMs =
      Date.parse(`${asked.dropoff_date}T${asked.dropoff_time}Z`) -
      Date.parse(`${asked.pickup_date}T${asked.pickup_time}Z`);
    if (lengthMs <= 0) throw invalid('validation_format', "Field 'dropoff_date' must be after the pick-up.");
    const [from, to] = [airportIn(asked.pickup_location), airportIn(asked.dropoff_location)];
    const found = { id: newId('seh'), live_mode: false, created_at: account.timeIn(), ...asked };
    if (!from || !to) return { data: { ...found, rates: [] } };

    const surcharge = asked.driver.age < YOUNG_UNTIL_AGE ? YOUNG_CENTS_A_DAY : 0;
    const rates = COMPANIES.flatMap((company, index) =>
      FLEET.map(([name, code, category, transmission, seats, cents]): CarsRate => {
        const daily = cents + surcharge + hashToInteger(company + code + from.code, 9_00);
        const total = daily * Math.ceil(lengthMs / DAY_MS) + (from === to ? 0 : ONE_WAY_CENTS);
        const build = { type: 'four_door', fuel: 'unspecified_fuel', air_conditioning: true, images: null } as const;
        return {
          id: newId('rae'),
          base_amount: null,
          base_currency: null,
          total_amount: account.decimal(account.priceOf(total)),
          total_currency: account.currency,
          payment_type: index === 0 ? 'prepaid' : 'postpaid',
          mileage: index === 0 ? { type: 'unlimited' } : { type: 'limited', unit: 'miles', limit: 300 },
          supplier: { name: company, logo_url: null },
          car: { ...build, name, code, category, transmission, max_passengers: seats, baggage: { large: 2, small: 1 } },
          pickup_location: deskAt(from, index === 0),
          dropoff_location: deskAt(to, index === 0),
        };
      }),
    );
    return { data: { ...found, rates } };
  }),
];
