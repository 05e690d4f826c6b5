import type { Shop } from '../../shops/shop.ts';
import { priceOffer } from '../offers.ts';
import { addDays, localDay } from '../places/local-time.ts';
import type { Showpiece } from '../port.ts';
import { nightsOf } from './calendar.ts';
import type { Property } from './document.ts';
import { nightGoods } from './goods.ts';
import { nightlyMinor, onNight, roomRatesOf } from './inventory.ts';
import { newStay } from './stay.ts';

const DAYS_AHEAD = 30;

/** A hotel, from its cheapest night of the coming month, with tax. Undefined while it is closed. */
export function showpieceOf(shop: Shop, property: Property, nowMs: number): Showpiece | undefined {
  const today = localDay(property.time_zone, nowMs);
  const month = nightsOf({ checkIn: today, checkOut: addDays(today, DAYS_AHEAD) });
  const [cheapest] = roomRatesOf(property)
    .flatMap((rate) => month.map((night) => ({ rate, night, priceMinor: nightlyMinor(rate, night) })))
    .filter(({ rate, night }) => !rate.room.contracted && onNight(rate.room, 'stock', night) > 0)
    .sort((a, b) => a.priceMinor - b.priceMinor);
  if (!cheapest) return undefined;
  const { rate, night } = cheapest;
  const stay = newStay(rate, { checkIn: night, checkOut: addDays(night, 1), rooms: 1, guests: 1 }, nowMs);
  return {
    id: `stay-${property.id}`,
    title: `${property.name}, ${property.city}`,
    description: property.description ?? `A night at ${property.name}, ${property.address}, ${property.city}.`,
    imageUrl: property.image_url,
    fromMinor: priceOffer(shop, nightGoods('', stay, rate.room, [night]), nowMs).totalMinor,
    search: { place: property.name },
  };
}
