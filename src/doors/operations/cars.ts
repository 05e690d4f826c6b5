import { z } from 'zod';
import { country } from '../../shops/fields.ts';
import type { Desk } from '../../suppliers/cars.ts';
import { type FoundCar, findCars } from '../../verticals/cars/search.ts';
import { anySupplier } from '../../verticals/supply.ts';
import { amount, amountFields, offsetCursor } from './fields.ts';
import { defineOperation, reading } from './operation.ts';
import { renderUnavailable, unavailableFields } from './supply-view.ts';

const PAGE_SIZE = 10;
const USUAL_DRIVER_AGE = 30;

const place = z.string().trim().min(1).max(100);

const localTime = z
  .string()
  .overwrite((typed) =>
    typed
      .trim()
      .replace(' ', 'T')
      .replace(/(T\d\d:\d\d):00$/, '$1'),
  )
  .refine(
    (text) => z.iso.datetime({ precision: -1 }).safeParse(`${text}Z`).success,
    'must be a local time without an offset, as 2027-02-15T10:30',
  );

const carBody = z
  .object({
    supplier: z.string(),
    company: z.string(),
    model: z.string().describe('Or one like it.'),
    category: z.string(),
    transmission: z.string().optional(),
    fuel: z.string().optional(),
    seats: z.int().optional(),
    large_bags: z.int().optional(),
    mileage: z.string().optional(),
    pickup: z.string(),
    dropoff: z.string().optional().describe('Only where it is another desk.'),
    paid_at_desk: z.boolean(),
    currency: z.string(),
    ...amountFields('total'),
  })
  .meta({ id: 'CarOffer', description: 'What is absent is unknown.' });

const renderDesk = ({ name, address, access }: Desk): string =>
  [name, address].filter(Boolean).join(', ') + (access ? ` (${access})` : '');

function renderCar(car: FoundCar): z.input<typeof carBody> {
  const { company, model, category, transmission, fuel, seats, mileage, currency } = car;
  const [pickup, dropoff] = [renderDesk(car.pickup), renderDesk(car.dropoff)];
  return {
    supplier: car.supplierId,
    ...{ company, model, category, transmission, fuel, seats, large_bags: car.largeBags, mileage, pickup },
    dropoff: dropoff === pickup ? undefined : dropoff,
    paid_at_desk: car.paidAtDesk,
    currency,
    ...amount('total', car.totalMinor, currency),
  };
}

export const searchCars = defineOperation({
  name: 'search_cars',
  title: 'Search hire cars',
  description: 'Finds hire cars, the cheapest first. They cannot be booked here.',
  input: z.strictObject({
    place: place.describe('A city, an airport, or "latitude,longitude".'),
    dropoff_place: place.optional(),
    pickup_at: localTime.describe('Local, as 2027-02-15T10:30.'),
    dropoff_at: localTime,
    driver_age: z.int().min(18).max(99).default(USUAL_DRIVER_AGE),
    driver_country: country.optional(),
    transmission: z.enum(['automatic', 'manual']).optional(),
    min_seats: z.int().min(1).optional(),
    cursor: offsetCursor,
  }),
  output: z.object({
    cars: z.array(carBody),
    next_cursor: z.string().nullable(),
    message: z.string().optional().describe('Why nothing was found, and what to try.'),
    ...unavailableFields,
  }),
  offeredBy: (shop) => anySupplier(shop, ({ cars }) => cars),
  run: reading(async (services, turn, given) => {
    const { cars, unavailable, reason } = await findCars(services, turn, {
      pickup: { place: given.place, at: given.pickup_at },
      dropoff: { place: given.dropoff_place ?? given.place, at: given.dropoff_at },
      driver: { age: given.driver_age, country: given.driver_country ?? turn.shop.country },
      transmission: given.transmission,
      minSeats: given.min_seats,
    });
    const end = Number(given.cursor ?? 0) + PAGE_SIZE;
    return {
      cars: cars.slice(end - PAGE_SIZE, end).map(renderCar),
      next_cursor: end < cars.length ? String(end) : null,
      message: reason,
      ...renderUnavailable(unavailable),
    };
  }),
});
