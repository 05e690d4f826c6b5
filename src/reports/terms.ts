import { fullName } from '../core/booking.ts';
import { bookingOf, type Order, salesOf, suppliedOf } from '../core/order.ts';
import { contactOf, type Session } from '../core/session.ts';
import type { Secrets } from '../platform/secrets.ts';

/** 48 bits, so that two of a shop's words are unlikely ever to share one. */
const TERM_CHARS = 8;
const MAX_WORDS = 64;

/** Without case or accents. An email, a domain and a provider's reference each stay one word. */
function wordsIn(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f'’]/g, '')
    .toLowerCase();
  const chunks = plain.split(/[\s,;<>()"]+/).map((chunk) => chunk.replace(/^[@#]|\.$/g, ''));
  return chunks.flatMap((chunk) => (/[@.]/.test(chunk) ? chunk : chunk.split('-'))).filter(Boolean);
}

/** Hashed, so that no copy of a buyer's name is kept outside the session and the order. */
export const termsIn = (secrets: Secrets, shopId: string, text: string): string[] =>
  [...new Set(wordsIn(text))]
    .slice(0, MAX_WORDS)
    .map((word) => secrets.keyedHash(`${shopId} ${word}`).slice(0, TERM_CHARS));

/** All that a session or its order can be found by. */
export function searchTextOf(session: Session, order: Order | undefined): string {
  const { name, email } = contactOf(session);
  const { recipient, address } = session.intent;
  const booking = order ? bookingOf(order) : session.quote.booking;
  const references = order ? salesOf(order).map(({ payment }) => payment?.reference) : [];
  const supplied = order && suppliedOf(order)?.reference;
  const names = [name, recipient?.name, address?.name, ...(booking?.travellers.map(fullName) ?? [])];
  return [email, email?.split('@').at(-1), booking?.confirmationCode, supplied, ...references, ...names].join(' ');
}
