import { distance } from 'fastest-levenshtein';
import type { Person } from '../../../core/booking.ts';

type Name = Partial<Pick<Person, 'firstName' | 'lastName'>>;

/** Letters that a passport's machine-readable lines spell otherwise than by dropping a mark (ICAO Doc 9303). */
// biome-ignore format: a table
const SPELLINGS: Record<string, string> = {
  Ä: 'AE', Æ: 'AE', Å: 'AA', Ö: 'OE', Ø: 'OE', Œ: 'OE', Ü: 'UE', Þ: 'TH', ẞ: 'SS',
  Ð: 'D', Đ: 'D', Ħ: 'H', Ł: 'L', Ŀ: 'L', Ŋ: 'N', Ŧ: 'T', Ə: 'A',
};

/** "First name unknown", which is how airlines ticket a person with one name. */
const NO_FIRST_NAME = 'FNU';

const MAX_CORRECTED_LETTERS = 3;

/** In the capitals A to Z and spaces. Undefined if it has anything else. */
function ticketSpelling(typed: string): string | undefined {
  const spelt = typed
    .toUpperCase()
    .normalize('NFC')
    .replace(/./gu, (letter) => SPELLINGS[letter] ?? letter)
    .replace(/['’‘`´ʻʼ]/g, '')
    .normalize('NFKD')
    .replace(/[\p{M}\p{Cf}]/gu, '')
    .replace(/[\s.,\p{Pd}]+/gu, ' ')
    .trim();
  return /^[A-Z ]+$/.test(spelt) ? spelt : undefined;
}

/** "MUELLER/JOERG". */
export const ticketName = ({ firstName = '', lastName = '' }: Name): string =>
  `${ticketSpelling(lastName)}/${ticketSpelling(firstName) ?? NO_FIRST_NAME}`;

/** The first of a name's fields that a ticket cannot carry, and what to tell the buyer. */
export function nameFault({ firstName, lastName }: Name): { field: string; message: string } | undefined {
  const parts = Object.entries({ first_name: firstName, last_name: lastName });
  const [field, typed] = parts.find(([, part]) => part !== undefined && !ticketSpelling(part)) ?? [];
  const message = `A ticket cannot carry the name "${typed}". Write it in Latin letters only, as a passport does.`;
  return field ? { field, message } : undefined;
}

const wordsOf = ({ firstName = '', lastName = '' }: Name): string[] =>
  (ticketSpelling(`${firstName} ${lastName}`) ?? '').split(' ');

const sorted = (pieces: Iterable<string>): string => [...pieces].sort().join();

/** Three letters are all of a short name, so each part must keep most of its own, or have two of them swapped. */
function slipsBetween(booked = '', corrected = ''): number {
  const [was = '', now = ''] = [booked, corrected].map((part) => ticketSpelling(part)?.replaceAll(' ', ''));
  const slips = distance(was, now);
  const allowed = sorted(was) === sorted(now) ? 2 : 1;
  return slips <= Math.max(allowed, Math.floor(was.length / 3)) ? slips : Infinity;
}

/** Whether both could be one person's: a few letters apart, in another order, or with a middle name more or less. */
export function isCorrection(booked: Name, corrected: Name): boolean {
  const [was, now] = [wordsOf(booked), wordsOf(corrected)];
  const [fewer, more] = was.length < now.length ? [was, now] : [now, was];
  const sameEnds = fewer.length > 1 && was[0] === now[0] && was.at(-1) === now.at(-1);
  if (sameEnds && fewer.every((word) => more.includes(word))) return true;
  const slips = slipsBetween(booked.firstName, corrected.firstName) + slipsBetween(booked.lastName, corrected.lastName);
  return slips <= MAX_CORRECTED_LETTERS || sorted(was) === sorted(now);
}
