import { LRUCache } from 'lru-cache';
import { MONTH_NAMES, resolveTimeZone, tryParse, WEEKDAY_NAMES } from '../core/dates.ts';
import { badCell, type Cell } from './source-row.ts';

const MAX_DATE_CHARS = 60;
/** A two-digit year above this is in the 1900s. */
const TWO_DIGIT_YEAR_CUTOFF = 60;
const DATE_THEN_TIME = /^(?<date>.+?)(?:(?:T|,?\s+)(?<time>\d{1,2}:\d{2}.*))?$/;
const TIME = /^(?<hour>\d\d?)(?<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)(?:(?<meridiem>[ap]m)|(?<zone>[Z[+-].*))?$/i;

const TOKEN_PATTERNS: Record<string, string> = {
  yyyy: '(?<year>\\d{4})',
  yy: '(?<year>\\d{4}|\\d\\d)',
  MMM: '(?<month>[a-z]{3,})',
  MM: '(?<month>\\d\\d)',
  M: '(?<month>\\d\\d?)',
  dd: '(?<day>\\d\\d)',
  d: '(?<day>\\d\\d?)',
  EEEE: '(?<weekday>[a-z]+)',
  '.': '\\.',
};

/** Every separator is read as a space, except the dot, which only day-first locales use. */
const DATE_PATTERNS = [
  ...['yyyy M d', 'yyyy.M.d', 'yyyyMMdd'],
  ...['d.M.yy', 'd M yy', 'M d yy'],
  ...['d MMM yy', 'MMM d yy', 'EEEE MMM d yy', 'EEEE d MMM yy'],
].map((format) => new RegExp(`^${format.replace(/y+|M+|d+|E+|\./g, (token) => `${TOKEN_PATTERNS[token]}`)}$`));

/** The one-based position of a lower-case name or its first three letters, or 0. */
const findNameNumber = (names: string[], text: string): number =>
  names.findIndex((name) => [name, name.slice(0, 3)].some((spelling) => spelling.toLowerCase() === text)) + 1;

function buildIsoDate({ year = '', month = '', day, weekday }: Record<string, string>): string | undefined {
  const century = year.length > 2 ? 0 : Number(year) > TWO_DIGIT_YEAR_CUTOFF ? 1900 : 2000;
  const fields = {
    year: century + Number(year),
    month: Number(month) || findNameNumber(MONTH_NAMES, month),
    day: Number(day),
  };
  const date = tryParse(() => Temporal.PlainDate.from(fields, { overflow: 'reject' }));
  return weekday && findNameNumber(WEEKDAY_NAMES, weekday) !== date?.dayOfWeek ? undefined : date?.toString();
}

/** Every ISO date that a text could mean. A file repeats a few dates over many rows. */
const candidateDates = new LRUCache<string, string[]>({
  max: 4096,
  memoMethod(text): string[] {
    const normalized = text.toLowerCase().replace(/[-/,\s]+/g, ' ');
    const matches = DATE_PATTERNS.map((pattern) => pattern.exec(normalized)?.groups);
    return [...new Set(matches.flatMap((groups) => (groups && buildIsoDate(groups)) ?? []))];
  },
});

/** `isoDates` are the readings of `date`. Where there are two, the day-first one is first. */
function applyDateOrder({ conventions }: Cell, date: string, isoDates: string[]): string[] {
  if (isoDates.length > 1) {
    const order = conventions?.resolveDateOrder();
    return order ? isoDates.toSpliced(order === 'day_first' ? 1 : 0, 1) : isoDates;
  }
  const [, first, second] = /^(\d\d?)[-/ ](\d\d?)[-/ ]/.exec(date) ?? [];
  if (isoDates.length === 1 && Number(first) > 12) conventions?.recordDateOrder('day_first');
  if (isoDates.length === 1 && Number(second) > 12) conventions?.recordDateOrder('month_first');
  return isoDates;
}

function parseInstant(isoDate: string, time: string, timeZone: string): Temporal.Instant | undefined {
  const defaultZone = timeZone === 'UTC' || /UTC|GMT/.test(time) ? 'Z' : `[${resolveTimeZone(timeZone)}]`;
  const { hour, rest, meridiem, zone = defaultZone } = TIME.exec(time.replace(/\s|UTC|GMT/g, ''))?.groups ?? {};
  if (!hour || (meridiem && Number(hour) > 12)) return undefined;
  const hourOfDay = meridiem ? (Number(hour) % 12) + (/p/i.test(meridiem) ? 12 : 0) : Number(hour);
  // Temporal does not accept 24:00 for the end of a day.
  const dateAndHour =
    hourOfDay === 24 && !/[1-9]/.test(`${rest}`)
      ? `${Temporal.PlainDate.from(isoDate).add({ days: 1 })}T00`
      : `${isoDate}T${String(hourOfDay).padStart(2, '0')}`;
  const text = dateAndHour + rest + zone;
  return tryParse(() =>
    zone[0] === '[' ? Temporal.ZonedDateTime.from(text).toInstant() : Temporal.Instant.from(text),
  );
}

function parseCell(
  cell: Cell,
  edge: 'start' | 'end',
  timeZone: string,
): { isoDate: string; instant: Temporal.Instant } | undefined {
  if (!cell.text) return undefined;
  const parts = cell.text.length <= MAX_DATE_CHARS ? DATE_THEN_TIME.exec(cell.text)?.groups : undefined;
  const { date = '', time = edge === 'start' ? '00:00:00' : '23:59:59' } = parts ?? {};
  const isoDates = applyDateOrder(cell, date, candidateDates.memo(date));
  if (isoDates.length > 1) throw badCell(cell, `is ambiguous. Write ${isoDates.join(' or ')}, whichever is meant.`);
  const [isoDate] = isoDates;
  const instant = isoDate && parseInstant(isoDate, time, timeZone);
  if (!instant) throw badCell(cell, 'is not a date. Write it as 2027-03-31 or 2027-03-31 18:00.');
  return { isoDate, instant };
}

/** A time without a zone is in `timeZone`. A date without a time stands for its start or its end, as `edge` says. */
export function parseInstantCell(cell: Cell, edge: 'start' | 'end', timeZone: string): Date | undefined {
  const parsed = parseCell(cell, edge, timeZone);
  return parsed && new Date(parsed.instant.epochMilliseconds);
}

/** The ISO date as it is written. In UTC, midnight in India would be the day before. */
export const parseDateCell = (cell: Cell): string | undefined => parseCell(cell, 'start', 'UTC')?.isoDate;
