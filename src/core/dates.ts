const resolvedTimeZones = new Map<string, string>();

/** Stored documents may have an abbreviation such as `IST`, which `Intl` knows and Temporal does not. */
export const resolveTimeZone = (name: string): string =>
  resolvedTimeZones.getOrInsertComputed(
    name.toLowerCase(),
    (timeZone) => new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone,
  );

/** `timeZone` is an IANA name or an offset such as `+05:30`. */
export const toZonedTime = (timeZone: string, atMs: number): Temporal.ZonedDateTime =>
  Temporal.Instant.fromEpochMilliseconds(Math.floor(atMs)).toZonedDateTimeISO(resolveTimeZone(timeZone));

/** The date in `timeZone` at `atMs`, as `2027-03-31`. */
export const getLocalDate = (timeZone: string, atMs: number): string =>
  toZonedTime(timeZone, atMs).toPlainDate().toString();

const getDayStartMs = (timeZone: string, date: Temporal.PlainDate): number =>
  date.toZonedDateTime(resolveTimeZone(timeZone)).epochMilliseconds;

/** The instant of an ISO date-time with an offset, or the first instant of an ISO date in `timeZone`. */
export const parseStartMs = (timeZone: string, text: string): number =>
  text.includes('T') ? Date.parse(text) : getDayStartMs(timeZone, Temporal.PlainDate.from(text));

/** The instant of an ISO date-time with an offset, or the first instant after an ISO date in `timeZone`. */
export const parseEndMs = (timeZone: string, text: string): number =>
  text.includes('T') ? Date.parse(text) : getDayStartMs(timeZone, Temporal.PlainDate.from(text).add({ days: 1 }));

/** Returns undefined where `parse` rejects its input, as Temporal's parsers do with a `RangeError`. */
export function tryParse<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

export const isTimeZone = (name: string): boolean => tryParse(() => resolveTimeZone(name)) !== undefined;

export const MONTH_NAMES = [
  ...['January', 'February', 'March', 'April', 'May', 'June'],
  ...['July', 'August', 'September', 'October', 'November', 'December'],
];
export const WEEKDAY_NAMES = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

/** Formats the date of an ISO date or date-time as `Mon 15 Feb 2027`, ignoring its offset. */
export function formatDate(iso: string): string {
  const { dayOfWeek, day, month, year } = Temporal.PlainDate.from(iso.slice(0, 10));
  return `${WEEKDAY_NAMES[dayOfWeek - 1]?.slice(0, 3)} ${day} ${MONTH_NAMES[month - 1]?.slice(0, 3)} ${year}`;
}

/** Formats the time of an ISO date-time as `06:00`, ignoring its offset. */
export const formatTime = (iso: string): string => iso.slice(11, 16);
