import { fullName } from '../core/booking.ts';
import { bookingOf } from '../core/order.ts';
import { contactOf } from '../core/session.ts';
import type { Dossier } from './dossier.ts';

const MAX_CHARS = 600;

/** Addresses, and whatever is long and has a digit in it: ids, keys, and card, phone and passport numbers. */
const TELLING = /\S+@\S+|(?<![\w-])(?!\d{4}-\d\d-\d\d\b)(?=[\w*-]*\d)[\w*-]{8,}/g;

function namesIn({ session, order }: Dossier): Set<string> {
  const people = [session?.intent.wishes?.travellers ?? [], (order && bookingOf(order)?.travellers) ?? []].flat();
  const names = [...people.map(fullName), (session && contactOf(session).name) ?? ''];
  return new Set(names.flatMap((name) => name.toLowerCase().match(/[\p{L}\p{M}]{2,}/gu) ?? []));
}

/** A case's summary, fit to leave the building. */
export function discreetSummary(dossier: Dossier): string {
  const names = namesIn(dossier);
  return dossier.found.summary
    .slice(0, MAX_CHARS * 2)
    .replace(TELLING, '[withheld]')
    .replace(/[\p{L}\p{M}]+/gu, (word) => (names.has(word.toLowerCase()) ? '[name]' : word))
    .slice(0, MAX_CHARS);
}
