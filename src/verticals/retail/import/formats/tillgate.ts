import type { Columns } from '../../../../spreadsheets/columns.ts';
import { checkCurrency, priceMinorOf } from '../../../../spreadsheets/numbers.ts';
import { required, type SourceRow } from '../../../../spreadsheets/source-row.ts';
import {
  columnOptionsOf,
  completedTitle,
  flagOf,
  importRow,
  listColumnOptionNames,
  type Outcome,
  optionsOf,
  parseSale,
  readMaxPerOrder,
  readStock,
  STOCK_COLUMNS,
  taxClassOf,
} from '../fields.ts';
import { barcodeOf, codeOf, hsnOf, requiredCodeOf } from '../identifiers.ts';
import type { ShopLocale, TableFormat } from '../row.ts';
import { descriptionOf, label } from '../text.ts';
import { urlOf } from '../urls.ts';

const CUSTOM_OPTION = /^option\s*:\s*(.+)/i;

const COLUMNS = {
  group_id: ['group_id', 'item_group_id'],
  description: ['description'],
  sale_price_minor: ['sale_price'],
  sale_starts_at: ['sale_starts_at'],
  sale_ends_at: ['sale_ends_at'],
  digital: ['digital', 'requires_shipping'],
  tax_class: ['tax_class'],
  taxable: ['taxable'],
  hsn: ['hsn', 'hsn_code', 'sac'],
  url: ['url', 'link'],
  image_url: ['image_url', 'image_link'],
  brand: ['brand'],
  gtin: ['gtin', 'barcode'],
  category: ['category'],
  max_per_order: ['max_per_order', 'max qty', 'max quantity', 'maximum quantity'],
  active: ['active'],
} as const;

const listOptionColumns = (columns: Columns): string[] => columns.aliases.filter((name) => CUSTOM_OPTION.test(name));

export const tillgateCsv: TableFormat = {
  name: 'tillgate',
  usualColumns: ['id', 'title', 'price'],
  optionalColumns: COLUMNS,
  listOptionNames: (columns) => [
    ...listColumnOptionNames(columns),
    ...listOptionColumns(columns).map((name) => name.replace(CUSTOM_OPTION, '$1').toLowerCase()),
  ],
  matches: (columns) => columns.hasAll('id', 'title', 'price'),
  async *read(table, locale) {
    const optionColumns = listOptionColumns(table.columns);
    for await (const row of table.rows()) yield importRow(row, () => readProduct(row, optionColumns, locale));
  },
};

function readProduct(row: SourceRow, optionColumns: string[], locale: ShopLocale): Outcome {
  const { currency } = locale;
  const id = requiredCodeOf(row.cell('id'));
  if (flagOf(row.cell('active')) === false) return { skipped: 'The product is not active.', withdraws: id };
  checkCurrency(row.cell('currency'), row.cell('currency').text, currency);

  const groupId = codeOf(row.cell(...COLUMNS.group_id)) || undefined;
  const options = [
    ...columnOptionsOf(row),
    ...optionsOf(optionColumns.map((column) => [column.replace(CUSTOM_OPTION, '$1'), row.cell(column).text])),
  ];
  const title = completedTitle(required(row.cell('title')).text, groupId ? options : []);
  const priceMinor = priceMinorOf(row.cell('price'), currency);
  const sale = { price: row.cell('sale_price'), starts: row.cell('sale_starts_at'), ends: row.cell('sale_ends_at') };
  const { gtin, warning } = barcodeOf(row.cell(...COLUMNS.gtin));
  return {
    id,
    groupId,
    title,
    description: descriptionOf(row.cell('description').text),
    options,
    priceMinor,
    sale: parseSale(sale, priceMinor, locale),
    ...readStock(row.cell(...STOCK_COLUMNS), row.cell('availability')),
    maxPerOrder: readMaxPerOrder(row.cell(...COLUMNS.max_per_order)),
    digital: flagOf(row.cell('digital')) ?? flagOf(row.cell('requires_shipping')) === false,
    taxClass: flagOf(row.cell('taxable')) === false ? 'exempt' : taxClassOf(row.cell('tax_class').text),
    hsn: hsnOf(row.cell(...COLUMNS.hsn)),
    url: urlOf(row.cell(...COLUMNS.url).text),
    imageUrl: urlOf(row.cell(...COLUMNS.image_url).text),
    brand: label(row.cell('brand').text),
    gtin,
    warning,
    category: label(row.cell('category').text),
  };
}
