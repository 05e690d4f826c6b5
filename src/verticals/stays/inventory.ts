import { portion, WHOLE_PPM } from '../../core/money.ts';
import type { Prisma } from '../../platform/database/database.ts';
import { toPpm } from '../../shops/fields.ts';
import { Shelf } from '../shelf.ts';
import { weekdayOf } from './calendar.ts';
import type { Override, Plan, Property, Room, StaysDocument } from './document.ts';

export const STAYS = 'stays';

export type Properties = ReadonlyMap<string, Property>;

const SHELVES = new WeakMap<Prisma, Shelf<StaysDocument, Properties>>();

/** One for each server, so that its searches and its checkouts share what has been read. */
export function staysShelf(prisma: Prisma): Shelf<StaysDocument, Properties> {
  const byId = ({ properties }: StaysDocument): Properties =>
    new Map(properties.map((property) => [property.id, property]));
  const shelf = SHELVES.get(prisma) ?? new Shelf(prisma, STAYS, byId);
  SHELVES.set(prisma, shelf);
  return shelf;
}

/** A kind of room, on one plan's conditions. */
export interface RoomRate {
  property: Property;
  room: Room;
  plan: Plan;
}

export const roomRatesOf = (property: Property): RoomRate[] =>
  property.rooms.flatMap((room) => property.plans.map((plan) => ({ property, room, plan })));

export function findRoomRate(properties: Properties | undefined, [propertyId = '', roomId, planId]: string[]) {
  const property = properties?.get(propertyId);
  return property && roomRatesOf(property).find(({ room, plan }) => room.id === roomId && plan.id === planId);
}

const covers = ({ from, to, weekdays }: Override, night: string): boolean =>
  night >= (from ?? night) && night <= (to ?? night) && (!weekdays || weekdays.includes(weekdayOf(night)));

export const onNight = (room: Room, field: 'rate' | 'stock', night: string): number =>
  room.overrides.findLast((override) => override[field] !== undefined && covers(override, night))?.[field] ??
  room[field];

export function nightlyMinor({ room, plan }: RoomRate, night: string): number {
  const rateMinor = onNight(room, 'rate', night);
  return rateMinor - portion(rateMinor, toPpm(plan.percent_off ?? 0), WHOLE_PPM) + plan.supplement;
}

/** Every plan draws on the same rooms. */
export const counterOf = (propertyId: string, roomId: string, night: string): string =>
  `room:${propertyId}:${roomId}:${night}`;

export type Used = (counterId: string) => number;

export const countersOf = ({ property, room }: Omit<RoomRate, 'plan'>, nights: readonly string[]): string[] =>
  nights.map((night) => counterOf(property.id, room.id, night));

export const roomsLeft = ({ property, room }: Omit<RoomRate, 'plan'>, night: string, used: Used): number =>
  Math.max(0, onNight(room, 'stock', night) - used(counterOf(property.id, room.id, night)));
