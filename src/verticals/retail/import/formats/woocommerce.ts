import { priceMinorOf } from '../../../../spreadsheets/numbers.ts';
import { badCell, required, SkippedRow, type SourceRow } from '../../../../spreadsheets/source-row.ts';
import { withoutZeroFraction } from '../../../../spreadsheets/text.ts';
import { SkuClaims } from '../claims.ts';
import { type Kinship, oncePerParent, withParents } from '../families.ts';
import {
  completedTitle,
  flagOf,
  importRow,
  markOutOfStock,
  type Outcome,
  optionsOf,
  parseSale,
  readMaxPerOrder,
  type SaleCells,
  type StockFields,
  taxClassOf,
  UNTRACKED,
  unitsOf,
} from '../fields.ts';
import { barcodeOf, codeOf, derivedId } from '../identifiers.ts';
import type { ImportedProduct, ImportRow, ShopLocale, TableFormat } from '../row.ts';
import { descriptionOf, label, slug, stripMarkup } from '../text.ts';
import { urlOf } from '../urls.ts';

interface Reading extends ShopLocale {
  claims: SkuClaims;
  attributes: [nameColumn: string, valueColumn: string][];
}

const UNPUBLISHED = new Map([
  ['0', 'private'],
  ['-1', 'a draft'],
  ['2', 'pending review'],
]);

/** The first is set by WooCommerce's Min/Max Quantities extension. */
const MAX_QUANTITY = ['Meta: maximum_allowed_quantity', 'Maximum quantity'] as const;
const MAX_VARIANTS_PER_ROW = 250;

export const wooCommerceCsv: TableFormat = {
  name: 'woocommerce',
  usualColumns: ['Type', 'SKU', 'Name', 'Regular price'],
  optionalColumns: {
    group_id: ['Parent'],
    description: ['Description', 'Short description'],
    sale_price_minor: ['Sale price'],
    sale_starts_at: ['Date sale price starts'],
    sale_ends_at: ['Date sale price ends'],
    digital: ['Type'],
    tax_class: ['Tax class'],
    taxable: ['Tax status'],
    image_url: ['Images'],
    brand: ['Brands'],
    gtin: ['GTIN, UPC, EAN, or ISBN'],
    category: ['Categories'],
    max_per_order: ['Sold individually?', ...MAX_QUANTITY],
    active: ['Published', 'Visibility in catalog'],
  },
  listOptionNames: (columns) => (columns.hasAny('Attribute 1 name') ? undefined : []),
  matches: (columns) => columns.hasAll('Name', 'Regular price'),
  async *read(table, locale) {
    const reading: Reading = { ...locale, claims: new SkuClaims(), attributes: [] };
    for (let n = 1; table.columns.hasAny(`Attribute ${n} name`); n++) {
      reading.attributes.push([`Attribute ${n} name`, `Attribute ${n} value(s)`]);
    }
    const parentOf = oncePerParent(readParent);
    for await (const [row, parent] of withParents(table, byParentColumn)) {
      const kind = kindOf(row);
      if (kind === 'variable' && !row.fault) continue;
      const entry = importRow(row, () =>
        readProduct(row, kind === 'variation' ? parentOf(usableParent(row, parent)) : undefined, reading),
      );
      if (kind === 'variation' && parent && 'product' in entry) yield* expandAnyAttributes(entry, row, parent, reading);
      else yield entry;
    }
  },
};

/** `Type` lists the kind of product among its traits: "simple, downloadable, virtual". */
function kindOf(row: SourceRow): string {
  const type = row.cell('Type').text.toLowerCase();
  return type === 'variation' ? type : type.replace(/downloadable|virtual|[,\s]/g, '') || 'simple';
}

const postIdOf = (row: SourceRow): string => withoutZeroFraction(row.cell('ID').text);

const byParentColumn: Kinship = {
  keysOf: (row) =>
    kindOf(row) === 'variable' ? [row.cell('SKU').text, postIdOf(row) && `id:${postIdOf(row)}`].filter(Boolean) : [],
  parentKeyOf: (row) => (kindOf(row) === 'variation' ? row.cell('Parent').text : ''),
};

function usableParent(row: SourceRow, parent: SourceRow | undefined): SourceRow {
  if (!parent)
    throw badCell(required(row.cell('Parent')), 'is not a variable product in this file. Export the two together.');
  if (parent.fault) throw new SkippedRow(`Its parent, in row ${parent.number}, cannot be read. Correct that row.`);
  return parent;
}

const unescapeCommas = (text: string): string => text.replace(/\\,/g, ',');
const splitList = (list: string): string[] => list.split(/(?<!\\),/).map((value) => unescapeCommas(value).trim());
const firstListed = (list: string): string => list && (splitList(list)[0] ?? '');
/** A line break is exported as `\n`, and those two characters as `\\n`. */
const unescapeLines = (text: string): string => text.replace(/\\\\?n/g, (code) => (code === '\\n' ? '\n' : '\\n'));

/** What a variation takes from its parent where its own cell is blank. */
const inheritable = (row: SourceRow) => ({
  name: stripMarkup(row.cell('Name').text),
  description: descriptionOf(unescapeLines(row.cell('Description').text || row.cell('Short description').text)),
  taxStatus: row.cell('Tax status').text,
  maxPerOrder: flagOf(row.cell('Sold individually?')) ? 1 : readMaxPerOrder(row.cell(...MAX_QUANTITY)),
  imageUrl: urlOf(firstListed(row.cell('Images').text)),
  brand: label(stripMarkup(firstListed(row.cell('Brands').text))),
  category: label(stripMarkup(firstListed(row.cell('Categories').text))),
});

const readParent = (row: SourceRow) => ({
  ...inheritable(row),
  row,
  id: codeOf(row.cell('SKU')) || idWithoutSku(row, undefined, []),
  unpublishedState: unpublishedState(row),
  taxClass: taxClassOf(row.cell('Tax class').text),
});
type Parent = ReturnType<typeof readParent>;

function idWithoutSku(row: SourceRow, parentId: string | undefined, options: ImportedProduct['options']): string {
  const postId = postIdOf(row);
  if (postId) return derivedId(`woo-${postId}`, []);
  return derivedId(parentId ?? `woo-${slug(required(row.cell('Name')).text)}`, options);
}

function readProduct(row: SourceRow, parent: Parent | undefined, reading: Reading): Outcome {
  // A simple product's attributes describe it; only a variation's are choices. A blank one means "any".
  const attributes = parent ? reading.attributes : [];
  const options = optionsOf(
    attributes.map(([name, value]) => [row.cell(name).text, stripMarkup(unescapeCommas(row.cell(value).text))]),
  );
  const id = reading.claims.idFor(codeOf(row.cell('SKU')), idWithoutSku(row, parent?.id, options));
  const skipped = whyNotForSale(row, parent);
  if (skipped) return { skipped, withdraws: id };

  const own = inheritable(row);
  const name = required({ column: 'Name', text: own.name || (parent?.name ?? '') });
  const priceMinor = priceMinorOf(row.cell('Regular price'), reading.currency);
  return {
    id,
    groupId: parent?.id,
    title: completedTitle(name.text, options),
    description: own.description ?? parent?.description,
    options,
    priceMinor,
    sale: parseSale(saleCells(row), priceMinor, reading),
    ...(parent && sharesStock(row, parent.row) ? readPooledStock(parent) : readOwnStock(row)),
    maxPerOrder: own.maxPerOrder ?? parent?.maxPerOrder,
    digital: /virtual/i.test(row.cell('Type').text),
    taxClass: taxClassFor(row, own.taxStatus || parent?.taxStatus, parent),
    imageUrl: own.imageUrl ?? parent?.imageUrl,
    brand: own.brand ?? parent?.brand,
    ...barcodeOf(row.cell('GTIN, UPC, EAN, or ISBN')),
    category: own.category ?? parent?.category,
  };
}

/** A variation's blank attribute stands for each of its parent's values. The variants share the row's stock. */
function expandAnyAttributes(
  entry: { row: number; product: ImportedProduct },
  variation: SourceRow,
  parent: SourceRow,
  { attributes }: Reading,
): ImportRow[] {
  const { row, product } = entry;
  let combinations: ImportedProduct['options'][] = [[]];
  for (const [nameColumn, valueColumn] of attributes) {
    const name = variation.cell(nameColumn).text;
    if (!name || variation.cell(valueColumn).text) continue;
    const [, parentValueColumn] = attributes.find(([column]) => parent.cell(column).text === name) ?? [];
    const values = parentValueColumn ? splitList(parent.cell(parentValueColumn).text) : [];
    const options = optionsOf([...new Set(values)].map((value) => [name, stripMarkup(value)]));
    if (options.length === 0) continue;
    if (combinations.length * options.length > MAX_VARIANTS_PER_ROW) {
      const skipped = `Its "any" attributes make more than ${MAX_VARIANTS_PER_ROW} variants. Give each value a variation.`;
      return [importRow(variation, () => ({ skipped, withdraws: product.id }))];
    }
    combinations = combinations.flatMap((chosen) => options.map((option) => [...chosen, option]));
  }
  if (combinations[0]?.length === 0) return [entry];
  const stock = product.stock && { poolId: product.id, ...product.stock };
  const variants = combinations.map((chosen): ImportRow => {
    const title = completedTitle(product.title, chosen);
    const options = [...product.options, ...chosen];
    return { row, product: { ...product, id: derivedId(product.id, chosen), title, options, stock } };
  });
  return [...variants, { row, withdraws: product.id }];
}

function whyNotForSale(row: SourceRow, parent: Parent | undefined): string | undefined {
  if (!parent && kindOf(row) !== 'simple') {
    return badCell(row.cell('Type'), 'is not sold here. Only simple products and variations are.').message;
  }
  const state = unpublishedState(row);
  if (state) return `The product is ${state}. Publish it to sell it.`;
  if (!parent?.unpublishedState) return undefined;
  return `Its parent, in row ${parent.row.number}, is ${parent.unpublishedState}. Publish that to sell it.`;
}

function unpublishedState(row: SourceRow): string | undefined {
  if (/^hidden$/i.test(row.cell('Visibility in catalog').text)) return 'hidden from the catalog';
  const published = row.cell('Published');
  return (
    UNPUBLISHED.get(withoutZeroFraction(published.text)) ?? (flagOf(published) === false ? 'not published' : undefined)
  );
}

const saleCells = (row: SourceRow): SaleCells => ({
  price: row.cell('Sale price'),
  starts: row.cell('Date sale price starts'),
  ends: row.cell('Date sale price ends'),
});

/** A variation's blank class is the standard one; only `parent` inherits. The status `shipping` taxes nothing else. */
function taxClassFor(row: SourceRow, taxStatus: string | undefined, parent: Parent | undefined): string | undefined {
  if (/^(none|shipping)$/i.test(taxStatus ?? '')) return 'exempt';
  const own = taxClassOf(row.cell('Tax class').text);
  return own === 'parent' ? parent?.taxClass : own;
}

const isBackordered = (row: SourceRow): boolean => /^backorder$/i.test(row.cell('In stock?').text);
const isSoldOut = (row: SourceRow): boolean => !isBackordered(row) && flagOf(row.cell('In stock?')) === false;

function sharesStock(row: SourceRow, parent: SourceRow): boolean {
  const { text } = row.cell('Stock');
  return /^parent$/i.test(text) || (!text && parent.cell('Stock').text !== '' && !isSoldOut(row));
}

function readPooledStock(parent: Parent): StockFields {
  const { stock, availability } = readOwnStock(parent.row);
  return { stock: stock && { ...stock, poolId: parent.id }, availability };
}

function readOwnStock(row: SourceRow): StockFields {
  const count = row.cell('Stock');
  const units = unitsOf(count);
  const backorders = row.cell('Backorders allowed?');
  // WooCommerce heeds the backorder setting only where it counts stock.
  if (units !== undefined && (/^notify$/i.test(backorders.text) || flagOf(backorders))) return UNTRACKED;
  if (isSoldOut(row)) return markOutOfStock(count);
  if (isBackordered(row)) return UNTRACKED;
  if (count.absent) return { availability: row.cell('In stock?').text ? 'in_stock' : 'unknown' };
  return units === undefined ? UNTRACKED : { stock: { units } };
}
