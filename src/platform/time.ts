export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const isoTime = (ms: number): string => new Date(ms).toISOString();

export const utcDay = (ms: number): string => isoTime(ms).slice(0, 10);

/** One second after the first try, doubling up to a ceiling. */
export const backoffMs = (tries: number, ceilingMs: number): number =>
  Math.min(SECOND_MS * 2 ** (tries - 1), ceilingMs);

/** For a reader whose time zone we do not know: "2 Jan 2027, 13:05 UTC". */
export const utcTime = (ms: number): string =>
  `${new Date(ms).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short', timeZone: 'UTC' })} UTC`;
