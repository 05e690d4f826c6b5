import { type Columns, toColumnKey } from '../../../spreadsheets/columns.ts';
import type { Conventions } from '../../../spreadsheets/conventions.ts';
import { headOf, openText } from '../../../spreadsheets/decode.ts';
import { type Header, possibleHeaders, Table } from '../../../spreadsheets/table.ts';
import { excerpt } from '../../../spreadsheets/text.ts';
import { UnreadableFile } from '../../../spreadsheets/unreadable-file.ts';
import { convertIfWorkbook } from '../../../spreadsheets/workbook.ts';
import { GOOGLE_XML_ABSENT, googleTable, readGoogleItems } from './formats/google.ts';
import { shopifyCsv } from './formats/shopify.ts';
import { tillgateCsv } from './formats/tillgate.ts';
import { wooCommerceCsv } from './formats/woocommerce.ts';
import { translateWooCommerceColumn } from './formats/woocommerce-headers.ts';
import { type AbsentColumns, OPTIONAL_FIELDS } from './merging.ts';
import type { Watcher } from './progress.ts';
import type { ImportRow, ShopLocale, TableFormat } from './row.ts';
import { feedItems } from './xml-feed.ts';

/** The first that matches wins, so ours, which asks the least of a header, is last. */
const TABLE_FORMATS = [shopifyCsv, wooCommerceCsv, googleTable, tillgateCsv];

/** From a column's name in one of the formats to its name in the file. */
export type ColumnMapping = Record<string, string>;

export interface ProductFile {
  format: string;
  rows: AsyncIterable<ImportRow>;
  absent: AbsentColumns;
  /** Valid once `rows` has been consumed. */
  listIgnoredColumns(): string[];
}

/**
 * Recognises a product file by its contents and streams its rows, not always in order: a variant listed far from its
 * product comes last. `UnreadableFile` may be thrown here or while the rows are read.
 */
export async function openProductFile(
  path: string,
  locale: ShopLocale,
  { watch, columns: mapping = {} }: { watch?: Watcher; columns?: ColumnMapping } = {},
): Promise<ProductFile> {
  const text = await openText(await convertIfWorkbook(path), (done, total) =>
    watch?.({ phase: 'reading', done, total }),
  );
  const head = await headOf(text);
  if (/^\s*</.test(head)) {
    if (Object.keys(mapping).length > 0)
      throw new UnreadableFile('A column mapping applies to tables, and this is XML.');
    const rows = readGoogleItems(feedItems(text()), locale);
    return { format: 'google-xml', rows, absent: GOOGLE_XML_ABSENT, listIgnoredColumns: () => [] };
  }

  const headers = applyMapping(possibleHeaders(head), mapping);
  for (const header of headers) {
    const { format, columns } = matchFormat(header.columns) ?? {};
    if (!format || !columns) continue;
    const table = new Table(text, { ...header, columns });
    return {
      format: format.name,
      rows: readWithConventions(() => format.read(table, locale), table.conventions),
      absent: findAbsentColumns(format, columns),
      listIgnoredColumns: () => columns.listUnread(Object.values(format.optionalColumns).flat()),
    };
  }
  throw unrecognised(headers);
}

function applyMapping(headers: Header[], mapping: ColumnMapping): Header[] {
  const fileNames = Object.values(mapping);
  const mapped = headers.filter(({ columns }) => columns.hasAll(...fileNames));
  if (mapped.length === 0 && headers.length > 0) {
    const unknown = fileNames.filter((name) => !headers.some(({ columns }) => columns.hasAny(name)));
    const names = excerpt((unknown.length > 0 ? unknown : fileNames).join(', '));
    throw new UnreadableFile(`The column mapping names "${names}", which the header does not have.`);
  }
  const targets = new Map(Object.entries(mapping).map(([target, fileName]) => [toColumnKey(fileName), target]));
  const targetKeys = new Set(Object.keys(mapping).map(toColumnKey));
  // A column that already has a target's name gives way to the mapped one.
  const resolveColumnName = (name: string): string =>
    targets.get(toColumnKey(name)) ?? (targetKeys.has(toColumnKey(name)) ? '' : name);
  return mapped.map((header) => ({ ...header, columns: header.columns.rename(resolveColumnName) }));
}

function matchFormat(columns: Columns): { format: TableFormat; columns: Columns } | undefined {
  const format = TABLE_FORMATS.find(({ matches }) => matches(columns));
  if (format) return { format, columns };
  const translated = columns.rename(translateWooCommerceColumn);
  return wooCommerceCsv.matches(translated) ? { format: wooCommerceCsv, columns: translated } : undefined;
}

const findAbsentColumns = (format: TableFormat, columns: Columns): AbsentColumns => ({
  fields: OPTIONAL_FIELDS.filter((field) => !columns.hasAny(...(format.optionalColumns[field] ?? []))),
  optionNames: format.listOptionNames(columns),
});

/** Rows with an ambiguous number or date are put off to a second pass, which knows the whole file's conventions. */
async function* readWithConventions(
  readRows: () => AsyncIterable<ImportRow>,
  conventions: Conventions,
): AsyncGenerator<ImportRow> {
  const deferredRows = new Set<number>();
  let ambiguousCellCount = 0;
  for await (const entry of readRows()) {
    if (conventions.ambiguousCellCount > ambiguousCellCount) deferredRows.add(entry.row);
    if (!deferredRows.has(entry.row)) yield entry;
    ambiguousCellCount = conventions.ambiguousCellCount;
  }
  if (deferredRows.size === 0) return;
  conventions.settle();
  for await (const entry of readRows()) if (deferredRows.has(entry.row)) yield entry;
}

function unrecognised(headers: Header[]): UnreadableFile {
  const named = headers.filter(({ columns }) => columns.names.length > 0);
  const likeliest = named.find(({ columns }) => columns.names.length > 1) ?? named[0];
  if (!likeliest) return new UnreadableFile('The file is empty. It needs a header, such as id,title,price, and rows.');
  const missing = TABLE_FORMATS.map(({ usualColumns }) =>
    usualColumns.filter((name) => !likeliest.columns.hasAny(name)),
  ).reduce((fewest, names) => (names.length <= fewest.length ? names : fewest));
  return new UnreadableFile(
    `The header lacks ${missing.join(', ')}: row ${likeliest.row} has "${excerpt(likeliest.columns.names.join(', '))}". ` +
      'Import a table with the columns id, title and price, or a Shopify, WooCommerce or Google Merchant export. ' +
      'For other names, give a column mapping such as price=Cost.',
  );
}
