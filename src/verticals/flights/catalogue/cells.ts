import { WEEKDAY_NAMES } from '../../../core/dates.ts';
import { badCell, type Cell, required } from '../../../spreadsheets/source-row.ts';
import { withoutZeroFraction } from '../../../spreadsheets/text.ts';

const WEEKDAYS = WEEKDAY_NAMES.map((name) => name.toLowerCase());
const CLOCK = /^(\d{1,2})(?:[:.h](\d\d)(?::00)?|(\d\d)(?:\.0)?)?\s*(?:([ap])\.?m\.?)?$/i;
const DAYS_LATER = /^(.+?)\s*\(?([+-])\s*([0-2])\)?$/;

/** "SW 0101" is SW101. */
export function flightNumberIn(text: string): string | undefined {
  const [, carrier, digits] = /^([a-z][a-z\d]|\d[a-z])[\s-]?(\d{1,4})$/i.exec(text.trim()) ?? [];
  return carrier && `${carrier.toUpperCase()}${Number(digits)}`;
}

export function flightNumberOf(cell: Cell): string {
  const number = flightNumberIn(required(cell).text);
  if (number) return number;
  if (/E\+\d/i.test(cell.text)) throw badCell(cell, 'was made a number by a spreadsheet. Format the column as text.');
  throw badCell(cell, "is not a flight number. Write the carrier's code and up to four digits, such as SW101.");
}

export function airportCodeOf(cell: Cell): string {
  if (/^[a-z]{3}$/i.test(required(cell).text)) return cell.text.toUpperCase();
  throw badCell(cell, "is not an airport's code. Write its three letters, such as BOM.");
}

/** Minutes after midnight, from "06:30", "6:30 pm" or "0630". */
export function clockOf(cell: Cell, text = required(cell).text): number {
  const [, hours, apart, joined, half] = CLOCK.exec(text) ?? [];
  const [hour, minute] = [Number(hours), Number(apart ?? joined ?? (half ? 0 : Number.NaN))];
  if (!(minute < 60 && hour <= (half ? 12 : 23))) throw badCell(cell, 'is not a time of day. Write it as 18:30.');
  return (half ? (hour % 12) + (/p/i.test(half) ? 12 : 0) : hour) * 60 + minute;
}

export function arrivalOf(cell: Cell): { arrives: number; arrivesDays?: number } {
  const [, time, sign, days] = DAYS_LATER.exec(cell.text) ?? [];
  return { arrives: clockOf(cell, time), arrivesDays: time ? Number(`${sign}${days}`) : undefined };
}

/** From "130", "2:10" or "2h 10m". */
export function durationOf(cell: Cell): number {
  const [, hours, minutes] = /^(\d{1,2})\s*[:h]\s*(?:([0-5]?\d)\s*(?:m|min|:00)?)?$/i.exec(cell.text) ?? [];
  const plain = /^(\d{1,4})\s*(?:m|min)?$/i.exec(withoutZeroFraction(cell.text))?.[1];
  const total = hours ? Number(hours) * 60 + Number(minutes ?? 0) : Number(plain);
  if (total > 0) return total;
  throw badCell(cell, 'is not a duration. Write it as 2:10, or in minutes.');
}

/** One to seven, or zero for a word that is no weekday. */
const weekdayIn = (word: string): number =>
  /^[1-7]$/.test(word) ? Number(word) : WEEKDAYS.findIndex((name) => word.length > 1 && name.startsWith(word)) + 1;

function weekdaysIn(part: string): number[] {
  if (/^[1-7]+$/.test(part)) return [...part].map(Number);
  const ends = part.split('-').map(weekdayIn);
  const [first = 0, last = first] = ends;
  if (!first || !last || ends.length > 2) return [0];
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => ((first + step - 1) % 7) + 1);
}

/** From "Mon Wed", "Mon-Fri", "135" or a timetable's "1.3.5..". Undefined for every day. */
export function weekdaysOf(cell: Cell): string | undefined {
  const text = withoutZeroFraction(cell.text).toLowerCase();
  if (/^(daily|all|every ?day|)$/.test(text)) return undefined;
  const positional = /^[1-][2-][3-][4-][5-][6-][7-]$/.test(text) ? text.replaceAll('-', '') : text;
  const parts = positional
    .split(/\s*[–-]\s*/)
    .join('-')
    .split(/[\s.,;/|]+/)
    .filter(Boolean);
  const days = [...new Set(parts.flatMap(weekdaysIn))].sort();
  if (!days[0])
    throw badCell(cell, 'is not a list of weekdays. Write daily, Mon Wed Fri, Mon-Fri, or 135 (Monday is 1).');
  return days.length === 7 ? undefined : days.join('');
}
