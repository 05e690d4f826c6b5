import { priceMinorOf } from '../../../../spreadsheets/numbers.ts';
import { badCell, required, SkippedRow, type SourceRow } from '../../../../spreadsheets/source-row.ts';
import { SkuClaims } from '../claims.ts';
import { type Kinship, oncePerParent, withParents } from '../families.ts';
import {
  flagOf,
  importRow,
  type Outcome,
  optionsOf,
  type StockFields,
  UNTRACKED,
  unitsOf,
  variantTitle,
} from '../fields.ts';
import { barcodeOf, codeOf, derivedId, requiredCodeOf } from '../identifiers.ts';
import type { TableFormat } from '../row.ts';
import { descriptionOf, label, slug } from '../text.ts';
import { urlOf } from '../urls.ts';

// Where a column has several names, the older header's comes first.
const HANDLE = ['Handle', 'URL handle'] as const;
const SKU = ['Variant SKU', 'SKU'] as const;
const PRICE = ['Variant Price', 'Price'] as const;
const IMAGE = ['Image Src', 'Product image URL'] as const;
const OPTIONS = [
  ['Option1 Name', 'Option1 Value'],
  ['Option2 Name', 'Option2 Value'],
  ['Option3 Name', 'Option3 Value'],
] as const;

const OPTION_VALUES = OPTIONS.map(([, value]) => value);
const PUBLISHED = ['Published', 'Published on online store'] as const;
const VARIANT_IMAGE = ['Variant Image', 'Variant image URL'] as const;
const COLUMNS = {
  group_id: OPTION_VALUES,
  handle: HANDLE,
  description: ['Body (HTML)', 'Description'],
  digital: ['Variant Requires Shipping', 'Requires shipping'],
  taxable: ['Variant Taxable', 'Charge tax'],
  image_url: [...IMAGE, ...VARIANT_IMAGE],
  brand: ['Vendor'],
  gtin: ['Variant Barcode', 'Variant Barcodes', 'Barcode', 'Barcodes'],
  category: ['Type', 'Product category'],
  active: ['Status', ...PUBLISHED],
} as const;

export const shopifyCsv: TableFormat = {
  name: 'shopify',
  usualColumns: ['Handle', 'Title', 'Variant Price'],
  optionalColumns: COLUMNS,
  listOptionNames: (columns) => (columns.hasAny(...OPTION_VALUES) ? undefined : []),
  matches: (columns) =>
    columns.hasAll('Title', 'Variant Price') ||
    (columns.hasAll('Title', 'Price') && columns.hasAny(...HANDLE, 'Option1 value') && !columns.hasAny('id')),
  async *read(table, { currency }) {
    const claims = new SkuClaims();
    const productOf = oncePerParent(readProduct);
    for await (const [row, first] of withParents(table, byHandle)) {
      if (row !== first && isExtraPicture(row)) continue;
      yield importRow(row, () => readVariant(row, productOf(usableFirstRow(row, first)), claims, currency));
    }
  },
};

/** Shopify makes a missing handle from the title. */
const handleOf = (row: SourceRow): string => row.cell(...HANDLE).text || slug(row.cell('Title').text);

const byHandle: Kinship = {
  keysOf: (row) => (row.cell('Title').text && handleOf(row) ? [handleOf(row)] : []),
  parentKeyOf: handleOf,
};

const isExtraPicture = (row: SourceRow): boolean =>
  !row.fault &&
  !row.cell(...PRICE).text &&
  !row.cell(...SKU).text &&
  OPTIONS.every(([, value]) => !row.cell(value).text) &&
  row.cell(...IMAGE).text !== '';

function usableFirstRow(row: SourceRow, first: SourceRow | undefined): SourceRow {
  if (!first)
    throw badCell(required(row.cell(...HANDLE)), "has no row with a Title. Give the product's first row one.");
  if (first.fault) throw new SkippedRow(`The product's first row, ${first.number}, cannot be read. Correct that row.`);
  return first;
}

/** What only a product's first row says. */
const readProduct = (first: SourceRow) => ({
  handle: requiredCodeOf({ ...first.cell(...HANDLE), text: handleOf(first) }),
  notForSale: whyNotForSale(first),
  title: first.cell('Title').text,
  description: descriptionOf(first.cell(...COLUMNS.description).text),
  optionNames: OPTIONS.map(([name]) => first.cell(name).text),
  // A later row's image is the product's next picture, not that row's variant's.
  imageUrl: urlOf(first.cell(...IMAGE).text),
  brand: label(first.cell('Vendor').text),
  category: label(first.cell('Type').text || first.cell('Product category').text),
});
type Product = ReturnType<typeof readProduct>;

function readVariant(row: SourceRow, product: Product, claims: SkuClaims, currency: string): Outcome {
  const chosen = optionsOf(OPTIONS.map(([, value], n) => [product.optionNames[n] ?? '', row.cell(value).text]));
  const options = chosen.filter(({ value }) => !/^default title$/i.test(value));
  const id = claims.idFor(codeOf(row.cell(...SKU)), derivedId(product.handle, options));
  if (product.notForSale) return { skipped: product.notForSale, withdraws: id };
  return {
    id,
    groupId: options.length > 0 ? product.handle : undefined,
    handle: options.length === 0 && id !== product.handle ? product.handle : undefined,
    title: variantTitle(product.title, options),
    description: product.description,
    options,
    priceMinor: priceMinorOf(row.cell(...PRICE), currency),
    ...readTrackedStock(row),
    digital: flagOf(row.cell(...COLUMNS.digital)) === false,
    taxClass: flagOf(row.cell(...COLUMNS.taxable)) === false ? 'exempt' : undefined,
    imageUrl: urlOf(row.cell(...VARIANT_IMAGE).text) ?? product.imageUrl,
    brand: product.brand,
    ...barcodeOf(row.cell(...COLUMNS.gtin)),
    category: product.category,
  };
}

function whyNotForSale(first: SourceRow): string | undefined {
  const status = first.cell('Status');
  if (/^(draft|archived)$/i.test(status.text)) {
    return `The product's status is ${status.text.toLowerCase()}. Make it active to sell it.`;
  }
  if (!/^(active|unlisted|)$/i.test(status.text)) throw badCell(status, 'is unknown. Write active, draft or archived.');
  if (flagOf(first.cell(...PUBLISHED)) === false) {
    return 'The product is not published. Publish it to sell it.';
  }
  return flagOf(first.cell('Gift card')) ? 'Tillgate cannot issue gift cards. Sell this one in Shopify.' : undefined;
}

/** The export of a shop with several locations has a tracker and no quantity. */
function readTrackedStock(row: SourceRow): StockFields {
  const tracker = row.cell('Variant Inventory Tracker', 'Inventory tracker');
  const count = row.cell('Variant Inventory Qty', 'Inventory quantity');
  const policy = row.cell('Variant Inventory Policy', 'Continue selling when out of stock');
  if (tracker.absent && !count.text) return { availability: 'unknown' };
  if (!tracker.absent && !tracker.text) return UNTRACKED;
  if (/^continue$/i.test(policy.text) || (!/^deny$/i.test(policy.text) && flagOf(policy))) return UNTRACKED;
  return count.absent ? { availability: 'tracked' } : { stock: { units: unitsOf(count) ?? 0 } };
}
