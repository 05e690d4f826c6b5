import type { Good } from '../../../core/pricing.ts';
import type { Rider, Route } from './booking.ts';
import { ticketTax } from './tax.ts';

/** One line of a flight offer. A change names what it takes back by `part`. */
export type Part = Omit<Good, 'itemId'> & { part: string };

/** "fare_p1_l2", or "seat_p1_SW101-20270215". */
export const partName = (kind: string, { travellerId }: Rider, { id }: { id: string }): string =>
  `${kind}_${travellerId}_${id}`;

/** Titles carry no name or date, since a line outlives a correction of either. */
export const titleFor = (what: string, { travellerId, type }: Rider): string =>
  `${what}, passenger ${travellerId.slice(1)} (${type})`;

export const partOf = (part: string, what: string, rider: Rider, leg: Route, unitMinor: number): Part => ({
  part,
  title: titleFor(what, rider),
  quantity: 1,
  unitMinor,
  digital: true,
  withdrawn: false,
  localTax: ticketTax(leg),
});

export const goodsOf = (itemId: string, parts: readonly Part[]): Good[] => parts.map((part) => ({ ...part, itemId }));
