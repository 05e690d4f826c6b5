import { priceMinorOf } from '../../../../spreadsheets/numbers.ts';
import { badCell, required, type SourceRow } from '../../../../spreadsheets/source-row.ts';
import {
  columnOptionsOf,
  completedTitle,
  importRow,
  listColumnOptionNames,
  parseSale,
  readStock,
  type SaleCells,
  STOCK_COLUMNS,
} from '../fields.ts';
import { barcodeOf, codeOf, requiredCodeOf } from '../identifiers.ts';
import { type AbsentColumns, OPTIONAL_FIELDS } from '../merging.ts';
import type { ImportedProduct, ImportRow, ShopLocale, TableFormat } from '../row.ts';
import { descriptionOf, label } from '../text.ts';
import { urlOf } from '../urls.ts';

const GOOGLE_ONLY = ['availability', 'link', 'image_link', 'item_group_id', 'sale_price_effective_date'];
/** Our own CSV has Google's three required columns too. A file with any of these is ours. */
const OURS_ONLY = [
  'stock',
  'url',
  'image_url',
  'group_id',
  'digital',
  'requires_shipping',
  'tax_class',
  'active',
  'max_per_order',
  'sale_starts_at',
  'sale_ends_at',
  'taxable',
  'hsn',
];

const COLUMNS = {
  group_id: ['item_group_id'],
  description: ['description', 'summary', 'content'],
  sale_price_minor: ['sale_price'],
  sale_starts_at: ['sale_price_effective_date'],
  sale_ends_at: ['sale_price_effective_date'],
  url: ['link'],
  image_url: ['image_link'],
  brand: ['brand'],
  gtin: ['gtin'],
  category: ['product_type', 'google_product_category'],
} as const;

/** An element that an item lacks keeps the stored value, except that a feed ends a sale by leaving it out. */
export const GOOGLE_XML_ABSENT: AbsentColumns = {
  fields: OPTIONAL_FIELDS.filter((field) => !field.startsWith('sale_')),
  optionNames: [],
};

export const googleTable: TableFormat = {
  name: 'google',
  usualColumns: ['id', 'title', 'price', 'link', 'availability'],
  optionalColumns: COLUMNS,
  listOptionNames: listColumnOptionNames,
  matches: (columns) =>
    columns.hasAll('id', 'title', 'price') && columns.hasAny(...GOOGLE_ONLY) && !columns.hasAny(...OURS_ONLY),
  read: (table, locale) => readGoogleItems(table.rows(), locale),
};

/** Merchant Center's attributes are the same in a table and in XML. */
export async function* readGoogleItems(items: AsyncIterable<SourceRow>, locale: ShopLocale): AsyncGenerator<ImportRow> {
  for await (const item of items) yield importRow(item, () => readProduct(item, locale));
}

function readProduct(item: SourceRow, locale: ShopLocale): ImportedProduct {
  const id = requiredCodeOf(item.cell('id'));
  const groupId = codeOf(item.cell('item_group_id')) || undefined;
  const options = columnOptionsOf(item);
  const priceMinor = priceMinorOf(item.cell('price'), locale.currency);
  return {
    id,
    groupId,
    title: completedTitle(required(item.cell('title')).text, groupId ? options : []),
    description: descriptionOf(item.cell(...COLUMNS.description).text),
    options,
    priceMinor,
    sale: parseSale(saleCells(item), priceMinor, locale),
    ...readStock(item.cell(...STOCK_COLUMNS), item.cell('availability')),
    digital: false,
    url: urlOf(item.cell('link').text),
    imageUrl: urlOf(item.cell('image_link').text),
    brand: label(item.cell('brand').text),
    ...barcodeOf(item.cell('gtin')),
    category: label(item.cell('product_type').text || item.cell('google_product_category').text),
  };
}

function saleCells(item: SourceRow): SaleCells {
  const price = item.cell('sale_price');
  const window = item.cell('sale_price_effective_date');
  const edges = window.text.split('/').map((edge) => edge.trim());
  if (price.text && window.text && edges.length !== 2) {
    throw badCell(window, 'is not two times joined by "/". Write it as 2027-03-01T00:00Z/2027-03-31T23:59Z.');
  }
  const [starts = '', ends = ''] = edges;
  return { price, starts: { ...window, text: starts }, ends: { ...window, text: ends } };
}
