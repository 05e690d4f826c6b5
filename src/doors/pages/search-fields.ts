import { z } from 'zod';
import { addDays, localDay } from '../../verticals/places/local-time.ts';

export const OFFERS_SHOWN = 10;

/** A feed's link names no day. A week ahead is soon enough to matter, and is in the future everywhere. */
export const nextWeek = (nowMs: number, daysLater = 0): string => addDays(localDay('UTC', nowMs), 7 + daysLater);

export const typedDay = z.iso.date('Choose a date.');

export const typedPlace = z.string('Enter a place.').min(1, 'Enter a place.');

export const typedCount = (most: number) => {
  const message = `Enter a number from 1 to ${most}.`;
  return z.coerce.number(message).int(message).min(1, message).max(most, message);
};
