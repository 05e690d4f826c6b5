import { DAY_MS } from '../platform/time.ts';

/** ChatGPT goes on showing a row that has gone missing for this long, so a withdrawal is announced for as long. */
export const WITHDRAWAL_NOTICE_MS = 14 * DAY_MS;

/** A group may have the id of a product, and neither format allows that. */
export const GROUP_PREFIX = 'group:';

/** One thing that a feed lists, before any format has had its say. */
export interface Entry {
  /** A product can be checked out by its id. A showpiece, such as a route, is priced by a search. */
  kind: 'product' | 'showpiece';
  id: string;
  groupId?: string;
  title: string;
  description?: string;
  options: { name: string; value: string }[];
  url?: string;
  imageUrl?: string;
  brand?: string;
  gtin?: string;
  category?: string;
  digital: boolean;
  /** What one costs now. */
  priceMinor: number;
  /** What it would cost without its sale and promotions. Never less than the price. */
  listPriceMinor: number;
  availability: 'in_stock' | 'out_of_stock' | 'withdrawn';
}

/** Entries come in one order: showpieces, products in no group, then the groups. This is a place in it. */
export type Position = Pick<Entry, 'kind' | 'groupId' | 'id'>;
