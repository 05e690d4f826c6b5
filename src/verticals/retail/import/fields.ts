import { parseDecimal } from '../../../core/money.ts';
import { canonicalClass } from '../../../core/tax.ts';
import type { Columns } from '../../../spreadsheets/columns.ts';
import { parseInstantCell } from '../../../spreadsheets/dates.ts';
import { priceMinorOf, toPlainDecimal } from '../../../spreadsheets/numbers.ts';
import { badCell, type Cell, type Names, SkippedRow, type SourceRow } from '../../../spreadsheets/source-row.ts';
import { excerpt, withoutZeroFraction } from '../../../spreadsheets/text.ts';
import { MAX_STOCK_UNITS } from './limits.ts';
import type { ImportedProduct, ImportRow, ShopLocale } from './row.ts';
import { label, rememberingLast, slug } from './text.ts';

type Options = ImportedProduct['options'];
export type StockFields = Pick<ImportedProduct, 'stock' | 'availability'>;
export type Outcome = ImportedProduct | { skipped: string; withdraws: string };

// A spreadsheet saves TRUE and FALSE in its own language.
const YES = new Set(['1', 'true', 'yes', 'y', 'wahr', 'vrai', 'verdadero', 'verdadeiro', 'vero', 'waar']);
const NO = new Set(['0', 'false', 'no', 'n', 'falsch', 'faux', 'falso', 'onwaar']);
export const UNTRACKED: StockFields = { stock: undefined };
export const STOCK_COLUMNS: Names = [
  'stock',
  ...['quantity', 'qty', 'inventory', 'on hand', 'stock qty', 'stock quantity', 'stock count', 'stock level'],
  ...['inventory qty', 'inventory quantity', 'inventory count', 'qty on hand', 'quantity on hand', 'stock on hand'],
  ...['qty in stock', 'quantity in stock', 'units in stock', 'available qty', 'available quantity', 'qty available'],
  ...['quantity available', 'sell_on_google_quantity'],
];
const OPTION_COLUMNS: Names[] = [['Color', 'Colour'], ['Size'], ['Material'], ['Pattern']];

/** The id and title as they are written, in whichever format the row is. */
function describeProduct(source: SourceRow): string | undefined {
  const parts = [source.cell('Variant SKU', 'SKU', 'id', 'Handle', 'URL handle'), source.cell('Title', 'Name')];
  return (
    parts
      .map(({ text }) => excerpt(text))
      .filter(Boolean)
      .join(': ') || undefined
  );
}

/** Reads one row, and reports a refusal from any of its cells as the reason that it was skipped. */
export function importRow(source: SourceRow, read: () => Outcome): ImportRow {
  const row = source.number;
  const skipRow = (skipped: string, withdraws?: string): ImportRow => ({
    row,
    skipped,
    withdraws,
    productName: describeProduct(source),
  });
  if (source.fault) return skipRow(source.fault);
  try {
    const outcome = read();
    if ('skipped' in outcome) return skipRow(outcome.skipped, outcome.withdraws);
    if (!`${outcome.id}${outcome.title}`.includes('\uFFFD')) return { row, product: outcome };
    return skipRow('The id or title has an unreadable character (\uFFFD). Retype it and save as "CSV UTF-8".');
  } catch (error) {
    if (error instanceof SkippedRow) return skipRow(error.message);
    throw error;
  }
}

export function flagOf(cell: Cell): boolean | undefined {
  if (!cell.text) return undefined;
  const text = withoutZeroFraction(cell.text).toLowerCase();
  if (YES.has(text)) return true;
  if (NO.has(text)) return false;
  throw badCell(cell, 'is neither yes nor no. Write TRUE or FALSE.');
}

export const taxClassOf = (name: string): string | undefined => canonicalClass(label(name));

export interface SaleCells {
  price: Cell;
  starts: Cell;
  ends: Cell;
}

const [EARLIEST_MS, LATEST_MS] = [Date.UTC(1900, 0), Date.UTC(9999, 11, 31)];

/** Exports write the years 1 and 9999 for "always", and an offset can take those beyond what Postgres reads. */
const storable = (time?: Date) => time && new Date(Math.min(Math.max(time.getTime(), EARLIEST_MS), LATEST_MS));

/** A sale price that is no lower than the price is no sale. */
export function parseSale(
  cells: SaleCells,
  regularMinor: number,
  { currency, timeZone }: ShopLocale,
): ImportedProduct['sale'] {
  if (!cells.price.text) return undefined;
  const priceMinor = priceMinorOf(cells.price, currency);
  if (priceMinor >= regularMinor) return undefined;
  // Feed generators and spreadsheets write 0 for "no sale", and a wrong guess would give the goods away.
  if (priceMinor === 0)
    throw badCell(cells.price, 'could mean free or no sale. Clear it, or set the price itself to 0.');
  const startsAt = storable(parseInstantCell(cells.starts, 'start', timeZone));
  const endsAt = storable(parseInstantCell(cells.ends, 'end', timeZone));
  if (startsAt && endsAt && endsAt < startsAt)
    throw badCell(cells.ends, "is before the sale's start. Correct one of them.");
  return { priceMinor, startsAt, endsAt };
}

/** Stock from a count and from an availability in Google's words. Either may be blank. */
export function readStock(count: Cell, availability: Cell): StockFields {
  const state = availability.text.toLowerCase().replace(/[\s_-]/g, '');
  if (/^(outofstock|soldout|discontinued)$/.test(state)) return markOutOfStock(count);
  if (/^(preorder|backorder|availablefororder|buildtoorder)$/.test(state)) return UNTRACKED;
  if (!/^(instock|limitedavailability|)$/.test(state)) {
    throw badCell(availability, 'is not an availability. Write in_stock, out_of_stock, preorder or backorder.');
  }
  if (count.absent) return { availability: state ? 'in_stock' : 'unknown' };
  const units = unitsOf(count);
  return units === undefined ? UNTRACKED : { stock: { units } };
}

export const markOutOfStock = (count: Cell): StockFields => ({
  stock: { units: 0 },
  availability: count.absent && 'out_of_stock',
});

export function readMaxPerOrder(cell: Cell): number | undefined {
  const units = unitsOf(cell);
  if (units === 0) throw badCell(cell, 'could mean no limit or no sale. Clear it, or write 1 or more.');
  return units;
}

/** The lower-case names of the options that `columnOptionsOf` finds in such a table. */
export const listColumnOptionNames = (columns: Columns): string[] =>
  OPTION_COLUMNS.filter((names) => columns.hasAny(...names)).map(([name]) => name.toLowerCase());

/** Keeps the options that have a value. */
export const optionsOf = (pairs: readonly (readonly [name: string, value: string])[]): Options =>
  pairs
    .filter(([, value]) => value)
    .map(([name, value]) => ({ name: label(name) ?? 'Option', value: label(value) ?? '' }));

/** Options that have a column each, as opposed to a column for the name and one for the value. */
export const columnOptionsOf = (row: SourceRow): Options =>
  optionsOf(OPTION_COLUMNS.map((names) => [names[0], row.cell(...names).text]));

export function variantTitle(title: string, options: Options): string {
  const values = options.map(({ value }) => value).join(' / ');
  return label(values ? `${title} - ${values}` : title) ?? '';
}

const wordsOfTitle = rememberingLast((title) => `-${slug(title.replace(/['’]/g, ''))}-`);

/** For files that give each variant a title of its own, which may name some of its options already. */
export function completedTitle(title: string, options: Options): string {
  if (options.length === 0) return variantTitle(title, options);
  const words = wordsOfTitle(title);
  const unnamed = options.filter(({ value }) => !words.includes(`-${slug(value)}-`));
  return variantTitle(title, unnamed);
}

/** A stock count, or undefined for a blank. An oversold product, whose count is negative, has none on hand. */
export function unitsOf(cell: Cell): number | undefined {
  if (!cell.text) return undefined;
  if (/^\d{1,9}$/.test(cell.text)) return Number(cell.text);
  const digits = cell.text.replace(/^[-−+]/, '');
  const plain = toPlainDecimal(digits, 0, cell);
  const units = parseDecimal(plain ?? '', 0);
  if (units === undefined || units > MAX_STOCK_UNITS) {
    throw badCell(cell, `is not a stock count. Write a whole number up to ${MAX_STOCK_UNITS}, or leave it blank.`);
  }
  return /^[-−]/.test(cell.text) ? 0 : units;
}
