import { z } from 'zod';
import { isTimeZone } from '../core/dates.ts';

export const timeZoneSetting = z
  .string()
  .max(64)
  .refine(isTimeZone, 'must be a time zone, such as America/Los_Angeles')
  .optional()
  .describe('An IANA name, for sale dates in product files, rate dates and days in reports. The default is UTC.');

export const getTimeZone = ({ time_zone }: { time_zone?: string | null }): string => time_zone ?? 'UTC';
