import { LRUCache } from 'lru-cache';
import { toZonedTime } from '../../core/dates.ts';
import { DAY_MS, isoTime, MINUTE_MS, utcDay } from '../../platform/time.ts';

// A day is an ISO date. A wall time is what a clock shows, counted in milliseconds as if it were UTC.

export const dayNumberOf = (day: string): number => Date.parse(day) / DAY_MS;

export const dayAt = (dayNumber: number): string => utcDay(dayNumber * DAY_MS);

export const addDays = (day: string, days: number): string => dayAt(dayNumberOf(day) + days);

const WEEK_MS = 7 * DAY_MS;

// Asking the zone database is slow, and a search asks thousands of times. Null marks a week in which the clocks change.
const weeklyOffsets = new LRUCache<string, { minutes: number | null }>({ max: 50_000 });

const lookUpOffsetMinutes = (timeZone: string, atMs: number): number =>
  toZonedTime(timeZone, atMs).offsetNanoseconds / 1e6 / MINUTE_MS;

function offsetMinutesAt(timeZone: string, atMs: number): number {
  const week = Math.floor(atMs / WEEK_MS);
  const key = timeZone + week;
  let known = weeklyOffsets.get(key);
  if (!known) {
    const [first = 0, last] = [week, week + 1].map((edge) => lookUpOffsetMinutes(timeZone, edge * WEEK_MS));
    known = { minutes: first === last ? first : null };
    weeklyOffsets.set(key, known);
  }
  return known.minutes ?? lookUpOffsetMinutes(timeZone, atMs);
}

export const wallTimeAt = (timeZone: string, atMs: number): number =>
  atMs + offsetMinutesAt(timeZone, atMs) * MINUTE_MS;

export const localDay = (timeZone: string, atMs: number): string => utcDay(wallTimeAt(timeZone, atMs));

/** "2027-02-15T06:00:00+05:30". */
export function localIso(timeZone: string, atMs: number): string {
  const offset = offsetMinutesAt(timeZone, atMs);
  const [hours, minutes] = [Math.floor(Math.abs(offset) / 60), Math.abs(offset) % 60];
  const hoursAndMinutes = `${String(hours).padStart(2, '0')}:${String(minutes).padStart(2, '0')}`;
  return `${isoTime(atMs + offset * MINUTE_MS).slice(0, 19)}${offset < 0 ? '-' : '+'}${hoursAndMinutes}`;
}

/** When a clock shows this time: twice if it is put back. A time that it skips is read by the clock before the jump. */
export function instantsOf(timeZone: string, wallMs: number): [number, ...number[]] {
  const before = wallMs - offsetMinutesAt(timeZone, wallMs - DAY_MS) * MINUTE_MS;
  const after = wallMs - offsetMinutesAt(timeZone, wallMs + DAY_MS) * MINUTE_MS;
  if (before === after) return [before];
  const [first = before, ...second] = [before, after].filter((atMs) => wallTimeAt(timeZone, atMs) === wallMs);
  return [first, ...second];
}
