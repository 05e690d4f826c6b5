import type { Columns } from '../../../spreadsheets/columns.ts';
import type { Table } from '../../../spreadsheets/table.ts';
import type { AbsentColumns, OptionalField } from './merging.ts';

/** One thing that can be bought: a product without options, or one variant of a product. */
export interface ImportedProduct {
  /** The ACP item id. At most 255 characters, and the same whenever the file is imported again. */
  id: string;
  /** Shared by the variants of one product. */
  groupId?: string;
  /** What the shop's own site calls a product in no group, where that is not its id. */
  handle?: string;
  /** Names the variant too: "Linen shirt - Blue / M". */
  title: string;
  /** Plain text. */
  description?: string;
  options: { name: string; value: string }[];
  priceMinor: number;
  sale?: { priceMinor: number; startsAt?: Date; endsAt?: Date };
  /** Units on hand, never negative. Absent when stock is not tracked. Variants that share a count share its `poolId`. */
  stock?: { units: number; poolId?: string };
  /** What is known of the stock where the file has no column for a count. `tracked` says only that it is counted. */
  availability?: 'in_stock' | 'out_of_stock' | 'tracked' | 'unknown';
  maxPerOrder?: number;
  /** Needs no shipping. */
  digital: boolean;
  /** In lower case. Absent for the standard class; `exempt` is never taxed. */
  taxClass?: string;
  hsn?: string;
  url?: string;
  imageUrl?: string;
  brand?: string;
  gtin?: string;
  category?: string;
  /** Names a detail of its row that was left out, and why. */
  warning?: string;
}

/** `row` is the row number that a spreadsheet shows, the file's first being 1; in XML, the item's position. */
export type ImportRow =
  | { row: number; product: ImportedProduct }
  /** `withdraws` names a product that the file says is not for sale (a draft, say), in case we sell it now. */
  | { row: number; skipped: string; withdraws?: string; productName?: string }
  /** An id that the row's products replace. */
  | { row: number; withdraws: string };

/** The shop's settings that give a file's prices and times their meaning. */
export interface ShopLocale {
  currency: string;
  timeZone: string;
}

export interface TableFormat {
  name: string;
  /** For telling the owner of a header that nearly matches what it lacks. */
  usualColumns: string[];
  /** The names of the columns that give each optional field. Without any of them, the stored value is kept. */
  optionalColumns: Partial<Record<OptionalField, readonly string[]>>;
  listOptionNames(columns: Columns): AbsentColumns['optionNames'];
  matches(columns: Columns): boolean;
  read(table: Table, locale: ShopLocale): AsyncIterable<ImportRow>;
}
