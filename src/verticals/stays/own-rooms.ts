import { sum } from '../../core/money.ts';
import { plural } from '../../core/words.ts';
import { priceOffer } from '../offers.ts';
import type { Inquiry } from '../port.ts';
import { nightsOf, objectionToArrival } from './calendar.ts';
import type { Property } from './document.ts';
import { nightGoods } from './goods.ts';
import { countersOf, roomRatesOf, roomsLeft } from './inventory.ts';
import { around, inPlace, type Nearby } from './nearby.ts';
import {
  ALL_FULL,
  type Candidate,
  type Finds,
  MAX_ROOMS,
  noneSuits,
  partlyPriced,
  type StayQuery,
  some,
  suits,
} from './query.ts';
import { bedsFor, newStay, OFFER_PREFIX, termsOf, tripPartOf } from './stay.ts';

/** Every night of every rate is priced as a checkout would price it, so these bound the time that a search takes. */
const MAX_RATES = 1500;
const MAX_ROOM_NIGHTS = 12_000;
const MAX_CITIES_NAMED = 10;

function hotelsFor(properties: Property[], query: StayQuery, nowMs: number): Nearby[] {
  const { where, radiusKm } = query;
  const cities = () => [...new Set(properties.map(({ city }) => city))].slice(0, MAX_CITIES_NAMED).join(', ');
  const near = some(
    typeof where === 'string' ? inPlace(properties, where, radiusKm) : around(properties, where, radiusKm),
    () => `This shop has no hotel there. It has some in: ${cities() || 'nowhere yet'}.`,
  );
  const objections = near.map(({ property }) => objectionToArrival(property.time_zone, query.checkIn, nowMs));
  if (objections.every(Boolean)) throw objections[0];
  return some(
    near.filter(({ property }, index) => !objections[index] && suits(query, property)),
    () => noneSuits(near.map(({ property }) => property)),
  );
}

/** The first hotels, whole, as far as the bounds allow. There is always one. */
function shortlist(hotels: Nearby[], roomNights: number): Nearby[] {
  let ratesLeft = Math.min(MAX_RATES, MAX_ROOM_NIGHTS / roomNights);
  return hotels.filter(({ property }, index) => {
    ratesLeft -= property.rooms.length * property.plans.length;
    return index === 0 || ratesLeft >= 0;
  });
}

/** A search takes at most `MAX_ROOMS` rooms, and needs an adult for each. */
function getRoomCountAdvice({ rooms, adults }: StayQuery): string {
  if (rooms >= MAX_ROOMS) return 'Split the party into several bookings.';
  return rooms < adults ? 'Ask for more rooms.' : 'Another room needs another adult.';
}

/** The shop's own rooms that are free on every night. It reads the counters once. */
export async function ownRooms(properties: Property[], query: StayQuery, inquiry: Inquiry): Promise<Finds> {
  const { shop, nowMs } = inquiry;
  const [{ rooms }, guests, nights] = [query, bedsFor(query), nightsOf(query)];
  const suitable = hotelsFor(properties, query, nowMs);
  const hotels = shortlist(suitable, nights.length * rooms);
  const all = hotels.flatMap((hotel) => roomRatesOf(hotel.property).map((rate) => ({ hotel, rate })));
  const fitting = some(
    all.filter(({ rate }) => rate.room.sleeps * rooms >= guests),
    () => `No hotel there fits ${plural(guests, 'guest')} in ${plural(rooms, 'room')}. ${getRoomCountAdvice(query)}`,
  );
  const taken = await inquiry.usedOf([...new Set(fitting.flatMap(({ rate }) => countersOf(rate, nights)))]);
  const candidates = fitting.flatMap(({ hotel: { property, distanceKm }, rate }): Candidate[] => {
    const left = Math.min(...nights.map((night) => roomsLeft(rate, night, taken)));
    if (left < rooms || !rate.room.contracted !== !query.contracted) return [];
    const stay = newStay(rate, { ...query, guests }, nowMs);
    const { currency, totalMinor, lines } = priceOffer(shop, nightGoods('', stay, rate.room, nights), nowMs);
    const nightlyMinor = Math.round(sum(lines, (line) => line.unitMinor) / lines.length);
    const price = { currency, totalMinor, nightlyMinor, prefix: OFFER_PREFIX, terms: termsOf(stay) };
    return [{ stay, part: tripPartOf(stay), amenities: property.amenities, distanceKm, left, ...price }];
  });
  if (hotels.length === suitable.length) return { candidates: some(candidates, () => ALL_FULL) };
  return { candidates, reason: partlyPriced('This shop has', suitable.length, hotels.length) };
}
