import { formatDate, formatTime } from '../../core/dates.ts';
import { Refusal } from '../../core/refusal.ts';
import { addDays, dayNumberOf, instantsOf, localDay, localIso } from '../places/local-time.ts';
import { MAX_NIGHTS, WEEKDAYS } from './document.ts';

// A night is named by the ISO day on which it begins, at the hotel.

export const HORIZON_DAYS = 500;

export interface Dates {
  checkIn: string;
  checkOut: string;
}

export const daysBetween = (from: string, to: string): number => dayNumberOf(to) - dayNumberOf(from);

export const nightsOf = ({ checkIn, checkOut }: Dates): string[] =>
  Array.from({ length: daysBetween(checkIn, checkOut) }, (_, index) => addDays(checkIn, index));

export const weekdayOf = (day: string) => WEEKDAYS[(new Date(day).getUTCDay() + 6) % 7] as (typeof WEEKDAYS)[number];

/** A time on the hotel's clock, with the offset that it has on that day. */
export const localTime = (zone: string, day: string, time: string): string =>
  localIso(zone, instantsOf(zone, Date.parse(`${day}T${time}Z`))[0]);

export const displayTime = (local: string): string => `${formatTime(local)} on ${formatDate(local)}`;

export const badDates = (field: string, message: string) => new Refusal('invalid', 'invalid_dates', message, field);

export function checkLength({ checkIn, checkOut }: Dates): void {
  const nights = daysBetween(checkIn, checkOut);
  if (nights < 1) throw badDates('check_out', `check_out must be after check_in, which is ${checkIn}.`);
  if (nights > MAX_NIGHTS) throw badDates('check_out', `A stay can be up to ${MAX_NIGHTS} nights. Book it in parts.`);
}

/** Why a hotel takes no arrival on that day, if it does not. */
export function objectionToArrival(zone: string, checkIn: string, nowMs: number): Refusal | undefined {
  const today = localDay(zone, nowMs);
  if (checkIn < today) return badDates('check_in', `check_in has passed: it is already ${today} at the hotel.`);
  const last = addDays(today, HORIZON_DAYS);
  return checkIn > last ? badDates('check_in', `Rooms are on sale for arrivals up to ${last}.`) : undefined;
}
