import { z } from 'zod';
import { isCurrency, MAX_AMOUNT_MINOR, parseDecimal, WHOLE_PPM } from '../core/money.ts';
import { countryCode } from '../core/places.ts';

export const label = z.string().trim().min(1).max(200);

export const slug = z.string().regex(/^[\w.-]{1,64}$/, 'must be 1 to 64 letters, digits, dots, dashes or underscores');

export const NOT_MINOR_UNITS = 'must be a whole number of minor units: 500 for 5.00';

export const amountMinor = z
  .int(NOT_MINOR_UNITS)
  .min(0, 'must be at least 0')
  .max(MAX_AMOUNT_MINOR, `must be at most ${MAX_AMOUNT_MINOR}`)
  .describe('Minor units: 500 for 5.00.');

export const webUrl = z
  .url({ protocol: /^https?$/, normalize: true, error: 'must be an http or https URL' })
  .max(2048)
  .regex(/^(?:[\w.~:/?#@!$&'()*+,;=-]|%[\da-f]{2})*$/i, 'must have its special characters percent-encoded');

export const currency = z.string().toLowerCase().refine(isCurrency, 'must be an ISO 4217 code such as usd');

export const country = z
  .string()
  .overwrite((typed) => countryCode(typed) ?? '')
  .min(1, 'must be a country, such as US');

export const toPpm = (percent: string | number): number => parseDecimal(String(percent), 4) ?? Number.NaN;

export const percent = z
  .union([z.string(), z.number()])
  .refine((typed) => toPpm(typed) <= WHOLE_PPM, 'must be from 0 to 100, with at most four decimals: "8.25"');

/** For a day or a time in ISO 8601. Postgres has no year 0, which an offset can also reach from the year 1. */
export const since1900 = z.refine<string>((typed) => typed >= '1900', 'must be in 1900 or later');

export const instant = z.iso
  .datetime({ offset: true, error: 'must be a time with its offset: 2027-03-01T00:00:00Z' })
  .check(since1900);

export const complain = (context: z.RefinementCtx, path: PropertyKey[], message: string) =>
  context.addIssue({ code: 'custom', path, message });

/** Two entries with one identity would make the second unreachable. */
export const distinct =
  <T>(identityOf: (entry: T) => string | undefined, message: string) =>
  (entries: T[], context: z.RefinementCtx) => {
    const seen = new Set<string | undefined>();
    entries.map(identityOf).forEach((identity, index) => {
      if (identity !== undefined && seen.has(identity)) complain(context, [index], message);
      seen.add(identity);
    });
  };
