import { Refusal } from '../../core/refusal.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Shop } from '../../shops/shop.ts';
import type { CarRequest, Handover, SuppliedCar } from '../../suppliers/cars.ts';
import { nearestAirport } from '../places/airports.ts';
import { instantsOf } from '../places/local-time.ts';
import { suggestPlaces } from '../places/suggesting.ts';
import type { Inquiry } from '../port.ts';
import { askAll, NONE_ANSWERED, type Unavailable } from '../supply.ts';

const COORDINATES = /^(-?\d{1,2}(?:\.\d+)?) *, *(-?\d{1,3}(?:\.\d+)?)$/;

/** A place's name or its coordinates, and a time on its clock: "2027-02-15T10:30". */
interface Wanted {
  place: string;
  at: string;
}

interface CarQuery extends Pick<CarRequest, 'driver'> {
  pickup: Wanted;
  dropoff: Wanted;
  transmission?: SuppliedCar['transmission'];
  minSeats?: number;
}

export interface FoundCar extends SuppliedCar {
  supplierId: string;
}

async function pointOf(platform: Platform, shop: Shop, place: string, field: string): Promise<Handover['near']> {
  const [latitude = Number.NaN, longitude = 0] = COORDINATES.exec(place)?.slice(1).map(Number) ?? [];
  if (Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180) return { latitude, longitude };
  const [found] = (await suggestPlaces(platform, shop, place)).places;
  if (found) return found;
  const message = `${field} is no place that is known. Give a city, an airport's code, or "latitude,longitude".`;
  throw new Refusal('invalid', 'unknown_place', message, field);
}

const handover = (near: Handover['near'], { at }: Wanted): Handover => ({
  near,
  day: at.slice(0, 10),
  time: at.slice(11, 16),
});

const instantOf = ({ near, day, time }: Handover): number =>
  instantsOf(nearestAirport(near)?.timeZone ?? 'UTC', Date.parse(`${day}T${time}Z`))[0];

async function requestFor(platform: Platform, shop: Shop, query: CarQuery, nowMs: number): Promise<CarRequest> {
  const from = await pointOf(platform, shop, query.pickup.place, 'place');
  const oneWay = query.dropoff.place !== query.pickup.place;
  const to = oneWay ? await pointOf(platform, shop, query.dropoff.place, 'dropoff_place') : from;
  const [pickup, dropoff] = [handover(from, query.pickup), handover(to, query.dropoff)];
  if (instantOf(pickup) <= nowMs)
    throw new Refusal('invalid', 'invalid_dates', 'pickup_at has passed there.', 'pickup_at');
  if (instantOf(dropoff) <= instantOf(pickup)) {
    throw new Refusal('invalid', 'invalid_dates', 'dropoff_at must be after pickup_at.', 'dropoff_at');
  }
  return { pickup, dropoff, driver: query.driver };
}

/** Every supplier's cars, the cheapest first within each currency, or why there are none. */
export async function findCars(
  platform: Platform,
  { shop, nowMs }: Inquiry,
  query: CarQuery,
): Promise<{ cars: FoundCar[]; unavailable: Unavailable[]; reason?: string }> {
  const request = await requestFor(platform, shop, query, nowMs);
  const { answers, unavailable } = await askAll(platform, shop, ({ cars }, timeoutMs) =>
    cars?.search(request, timeoutMs),
  );
  const all = answers.flatMap(({ supplierId, reply }) => reply.map((car) => ({ ...car, supplierId })));
  const cars = all
    .filter(({ transmission }) => transmission === (query.transmission ?? transmission))
    .filter(({ seats = 0 }) => seats >= (query.minSeats ?? 0))
    .sort((a, b) => a.currency.localeCompare(b.currency) || a.totalMinor - b.totalMinor);
  if (cars.length > 0) return { cars, unavailable };
  if (answers.length === 0) return { cars, unavailable, reason: NONE_ANSWERED };
  const reason =
    all.length > 0
      ? 'No car there matches transmission and min_seats.'
      : 'No car is free there then. Try a nearby airport.';
  return { cars, unavailable, reason };
}
