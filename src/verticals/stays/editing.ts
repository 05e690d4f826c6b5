import { notFound, Refusal } from '../../core/refusal.ts';
import type { Transaction } from '../../platform/database/database.ts';
import type { Platform } from '../../platform/platform.ts';
import { inUseLately, type Oversold } from '../overselling.ts';
import { addDays, localDay } from '../places/local-time.ts';
import { HORIZON_DAYS, nightsOf } from './calendar.ts';
import { MAX_OVERRIDES, type Override, type StaysDocument } from './document.ts';
import { counterOf, countersOf, onNight, roomsLeft, staysShelf, type Used } from './inventory.ts';

export interface RoomNights {
  propertyId: string;
  roomId: string;
  from: string;
  to: string;
}

const EMPTY: StaysDocument = { properties: [] };

/** Bookings keep their own copy of what they were sold, and their rooms stay counted. */
export async function saveStays({ prisma }: Platform, shopId: string, document: StaysDocument): Promise<void> {
  await prisma.$transaction((tx) => staysShelf(prisma).write(tx, shopId, () => document));
}

export const readStays = async ({ prisma }: Platform, shopId: string): Promise<StaysDocument> =>
  (await staysShelf(prisma).stored(prisma, shopId)) ?? EMPTY;

function locate({ properties }: StaysDocument, { propertyId, roomId, from, to }: RoomNights) {
  const property = properties.find(({ id }) => id === propertyId);
  const room = property?.rooms.find(({ id }) => id === roomId);
  if (!property || !room) throw notFound(property ? 'room' : 'property');
  if (to < from || to > addDays(from, HORIZON_DAYS)) {
    throw new Refusal('invalid', 'invalid', `to must be from 0 to ${HORIZON_DAYS} days after from.`, '$.to');
  }
  return { property, room };
}

const hides = (later: Override & RoomRange, earlier: Override): boolean =>
  (earlier.from ?? '') >= later.from &&
  earlier.to !== undefined &&
  earlier.to <= later.to &&
  (!later.weekdays || Boolean(earlier.weekdays?.every((day) => later.weekdays?.includes(day)))) &&
  (['rate', 'stock'] as const).every((field) => earlier[field] === undefined || later[field] !== undefined);

type RoomRange = Pick<RoomNights, 'from' | 'to'>;

/** Adds an override, and drops those that it hides or that are past, so that daily updates do not pile up. */
export function setNights(
  { prisma, clock }: Platform,
  tx: Transaction,
  shopId: string,
  { propertyId, roomId, ...override }: RoomNights & Override,
): Promise<void> {
  return staysShelf(prisma).write(tx, shopId, (document = EMPTY) => {
    const { property, room } = locate(document, { propertyId, roomId, ...override });
    const today = localDay(property.time_zone, clock.nowMs());
    const kept = room.overrides.filter((earlier) => (earlier.to ?? today) >= today && !hides(override, earlier));
    if (kept.length >= MAX_OVERRIDES) {
      const message = `A room can have ${MAX_OVERRIDES} overrides. Set a longer range, which replaces those inside it.`;
      throw new Refusal('conflict', 'too_many_overrides', message);
    }
    room.overrides = [...kept, override];
    return document;
  });
}

export async function readNights(
  platform: Platform,
  shopId: string,
  range: RoomNights,
  usedOf: (counterIds: string[]) => Promise<Used>,
) {
  const found = locate(await readStays(platform, shopId), range);
  const nights = nightsOf({ checkIn: range.from, checkOut: addDays(range.to, 1) });
  const used = await usedOf(countersOf(found, nights));
  return nights.map((night) => ({
    night,
    rate: onNight(found.room, 'rate', night),
    stock: onNight(found.room, 'stock', night),
    booked: used(counterOf(range.propertyId, range.roomId, night)),
    available: roomsLeft(found, night, used),
  }));
}

/** From tonight on. A room that the document no longer has has no stock. */
export async function oversoldNights(platform: Platform, shopId: string, { properties }: StaysDocument) {
  const byId = new Map(properties.map((property) => [property.id, property]));
  const counters = await inUseLately(platform, shopId, 'room', 1);
  return counters.flatMap(({ names: [propertyId = '', roomId, night = ''], sold }): Oversold[] => {
    const property = byId.get(propertyId);
    const room = property?.rooms.find(({ id }) => id === roomId);
    const capacity = room ? onNight(room, 'stock', night) : 0;
    const past = night < localDay(property?.time_zone ?? 'UTC', platform.clock.nowMs());
    return sold > capacity && !past ? [{ what: `${propertyId} ${roomId} ${night}`, sold, capacity }] : [];
  });
}
