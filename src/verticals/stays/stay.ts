import type { Booking, TripPart } from '../../core/booking.ts';
import type { Visit } from '../../suppliers/stays.ts';
import { addDays } from '../places/local-time.ts';
import { type Dates, daysBetween, localTime, nightsOf } from './calendar.ts';
import { type Plan, type Property, USUAL_CHECK_IN, USUAL_CHECK_OUT } from './document.ts';
import { nightlyMinor, type RoomRate, STAYS } from './inventory.ts';

interface Party {
  rooms: number;
  /** Without children under two. */
  guests: number;
}

const NEEDS_A_BED_FROM_AGE = 2;

export const bedsFor = ({ adults, childAges }: Pick<Visit, 'adults' | 'childAges'>): number =>
  adults + childAges.filter((age) => age >= NEEDS_A_BED_FROM_AGE).length;

/** What the shop's own stays and a supplier's have in common. */
export interface Lodging extends Booking, Dates, Party {
  property: Pick<Property, 'id' | 'name' | 'address' | 'city' | 'country' | 'time_zone'> &
    Partial<Pick<Property, 'chain' | 'stars' | 'phone' | 'image_url' | 'check_in' | 'check_out'>>;
  room: { name: string };
  plan: Pick<Plan, 'name' | 'includes'>;
  /** When free cancellation ends. Absent if there was none to be had when these dates were chosen. */
  freeUntil?: string;
  canceled?: boolean;
}

/** It keeps the hotel's conditions as they were sold. */
export interface Stay extends Lodging {
  property: Omit<Property, 'rooms' | 'plans' | 'description' | 'amenities'>;
  room: { id: string; name: string };
  plan: Plan;
  /** What one room was sold for on each night, before discount and tax. */
  nightlyMinor: Record<string, number>;
}

export const startsAt = ({ property, checkIn }: Lodging): string =>
  localTime(property.time_zone, checkIn, property.check_in ?? USUAL_CHECK_IN);

export const endsAt = ({ property, checkOut }: Lodging): string =>
  localTime(property.time_zone, checkOut, property.check_out ?? USUAL_CHECK_OUT);

export const lodgingPart = (stay: Lodging, nightlyMinor: number): TripPart => ({
  suppliers: [[stay.property.id, ...(stay.property.chain ? [stay.property.chain] : []), stay.property.name]],
  countries: [stay.property.country],
  startsAtMs: Date.parse(startsAt(stay)),
  endsAtMs: Date.parse(endsAt(stay)),
  refundable: stay.freeUntil !== undefined,
  nightlyMinor,
});

export const tripPartOf = (stay: Stay): TripPart => lodgingPart(stay, Math.max(...Object.values(stay.nightlyMinor)));

/** Days are counted on the calendar, so the hour holds across a change of the clocks. */
export function deadlineOf({ property, plan }: Pick<Stay, 'property' | 'plan'>, checkIn: string, nowMs: number) {
  const rule = plan.free_cancellation;
  const deadline = rule && localTime(property.time_zone, addDays(checkIn, -rule.days_before), rule.until);
  return deadline && nowMs < Date.parse(deadline) ? deadline : undefined;
}

const isFree = ({ freeUntil }: Stay, nowMs: number): boolean =>
  freeUntil !== undefined && nowMs < Date.parse(freeUntil);

/** A deadline may fall on the evening of arrival, after the desk has opened. */
export const hasBegun = (stay: Stay, nowMs: number): boolean =>
  nowMs >= Date.parse(startsAt(stay)) && !isFree(stay, nowMs);

/** How many nights, from the first, the hotel is owed whatever the guest now does. */
export function nightsOwed(stay: Stay, nowMs: number): number {
  if (isFree(stay, nowMs)) return 0;
  const all = daysBetween(stay.checkIn, stay.checkOut);
  return hasBegun(stay, nowMs) ? all : Math.min(all, stay.plan.free_cancellation?.late_fee_nights ?? all);
}

export function newStay(rate: RoomRate, { checkIn, checkOut, rooms, guests }: Dates & Party, nowMs: number): Stay {
  const { rooms: _rooms, plans: _plans, description: _description, amenities: _amenities, ...property } = rate.property;
  const nights = nightsOf({ checkIn, checkOut });
  return {
    vertical: STAYS,
    travellers: [],
    asks: [],
    property,
    room: { id: rate.room.id, name: rate.room.name },
    plan: rate.plan,
    checkIn,
    checkOut,
    rooms,
    guests,
    nightlyMinor: Object.fromEntries(nights.map((night) => [night, nightlyMinor(rate, night)])),
    freeUntil: deadlineOf(rate, checkIn, nowMs),
  };
}

export const OFFER_PREFIX = 'st';

export const termsOf = ({ property, room, plan, checkIn, checkOut, rooms, guests }: Stay): string =>
  [property.id, room.id, plan.id, checkIn, daysBetween(checkIn, checkOut), rooms, guests].join('.');

export function readTerms(terms: string): Dates & Party & { ids: string[] } {
  const fields = terms.split('.');
  const [checkIn = '', nights, rooms, guests] = fields.slice(3);
  const checkOut = addDays(checkIn, Number(nights));
  return { ids: fields.slice(0, 3), checkIn, checkOut, rooms: Number(rooms), guests: Number(guests) };
}
