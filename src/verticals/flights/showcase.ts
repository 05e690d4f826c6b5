import type { Prisma } from '../../platform/database/database.ts';
import { utcDay } from '../../platform/time.ts';
import type { Shop } from '../../shops/shop.ts';
import { priceOffer } from '../offers.ts';
import { addDays } from '../places/local-time.ts';
import type { Showpiece } from '../port.ts';
import { bareGoods } from './booking/fares.ts';
import { flightOn } from './catalogue/dating.ts';
import { runsOn, type Service } from './catalogue/schedule.ts';
import { sellsFlights, timetableOf } from './catalogue/shelves.ts';
import type { FareFamily, Flight } from './model.ts';
import type { Timetable } from './timetable.ts';

const ONE_ADULT = { adults: 1, childAges: [], infants: 0 };
const DAYS_TRIED = 14;

/** A flight of the service that can be bought now. */
function sampleOf(timetable: Timetable, service: Service, today: string, nowMs: number): Flight | undefined {
  const first = service.from && service.from > today ? service.from : today;
  for (let day = first, tries = 0; tries < DAYS_TRIED && day <= (service.until ?? day); tries++) {
    const flight = runsOn(service, day) && flightOn(timetable.airline, service, day, timetable.alterations);
    if (flight && timetable.onSale(flight, nowMs)) return flight;
    day = addDays(day, 1);
  }
  return undefined;
}

function describe({ carrier, origin, destination }: Flight, { name, cabin, bags, rules }: FareFamily): string {
  const checked = bags.checked > 0 ? `${bags.checked} × ${bags.checkedKg} kg checked` : 'no checked bag';
  return [
    `A one-way nonstop ${carrier.name} flight from ${origin.name} to ${destination.name}, in ${cabin.replace('_', ' ')}.`,
    `The ${name} fare has ${bags.cabinKg} kg of cabin baggage and ${checked}, and is ${rules.refundable ? '' : 'not '}refundable.`,
  ].join(' ');
}

/** Each nonstop route in each fare family, from what one adult pays on its cheapest flight while that is empty. */
export async function showcase(prisma: Prisma, shop: Shop, nowMs: number): Promise<Showpiece[]> {
  if (!sellsFlights(shop)) return [];
  const timetable = await timetableOf(prisma, shop);
  const today = utcDay(nowMs);
  const cheapest = new Map<string, { flight: Flight; family: FareFamily; fareMinor: number }>();
  for (const service of timetable.schedule.services()) {
    const flight = sampleOf(timetable, service, today, nowMs);
    if (!flight) continue;
    for (const family of flight.families) {
      const id = `${service.origin}-${service.destination}-${family.id}`;
      const fareMinor = service.fares[family.cabin] ?? Infinity;
      if (fareMinor < (cheapest.get(id)?.fareMinor ?? Infinity)) cheapest.set(id, { flight, family, fareMinor });
    }
  }
  return [...cheapest].flatMap(([id, { flight, family }]) => {
    const { origin, destination } = flight;
    const goods = bareGoods(timetable.airline, ONE_ADULT, [{ flights: [flight], family }], () => 0);
    if (!goods) return [];
    return {
      id,
      title: `Flight from ${origin.city} (${origin.code}) to ${destination.city} (${destination.code}), ${family.name}`,
      description: describe(flight, family),
      fromMinor: priceOffer(shop, goods, nowMs).totalMinor,
      search: { origin: origin.code, destination: destination.code, cabin: family.cabin, fare_family: family.id },
    };
  });
}
