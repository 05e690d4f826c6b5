import { Prisma } from '../../../platform/database/generated/client.ts';
import { COLUMNS } from './packing.ts';

/** What a file may leave out. Most are named after the product's column that they fill. */
export const OPTIONAL_FIELDS = [
  ...['group_id', 'handle', 'description', 'hsn', 'url', 'image_url', 'brand', 'gtin', 'category', 'max_per_order'],
  ...['sale_price_minor', 'sale_starts_at', 'sale_ends_at', 'digital', 'tax_class', 'taxable', 'active'],
] as const;

export type OptionalField = (typeof OPTIONAL_FIELDS)[number];

/** What a file has no column for. Stored products keep their values of these. */
export interface AbsentColumns {
  fields: readonly OptionalField[];
  /** The lower-case names of the options that the file has columns for. Undefined if it states all options. */
  optionNames?: readonly string[];
}

/** The columns of a product that an import writes, besides its id. */
const MERGED_COLUMNS = [...COLUMNS, 'untracked_when_in_stock', 'active'];

export const joinColumns = (prefix = ''): Prisma.Sql =>
  Prisma.raw(MERGED_COLUMNS.map((column) => prefix + column).join(', '));

// In every expression, `r` is the file's row, `p` the stored product or nulls, and `k` the stored options to keep.
const { raw } = Prisma;

/** `r.availability` is set only where the file has no count for the row. */
const STOCK_EXPRESSIONS = {
  counter_id: `CASE r.availability
    WHEN 'unknown' THEN p.counter_id
    WHEN 'in_stock' THEN CASE WHEN NOT p.untracked_when_in_stock THEN p.counter_id END
    WHEN 'tracked' THEN CASE WHEN p.id IS NULL THEN r.counter_id ELSE p.counter_id END
    ELSE r.counter_id END`,
  untracked_when_in_stock: `CASE
    WHEN r.availability = 'out_of_stock' THEN p.counter_id IS NULL OR p.untracked_when_in_stock
    WHEN r.availability IN ('unknown', 'tracked') THEN coalesce(p.untracked_when_in_stock, false)
    ELSE false END`,
};

/** A variant's title names its options, so those that are kept are added to a title that lacks them. */
const TITLE_EXPRESSION = `CASE WHEN k.options IS NULL OR p.group_id IS NULL OR p.title = r.title THEN r.title
  ELSE concat_ws(CASE WHEN r.options = '[]' THEN ' - ' ELSE ' / ' END, r.title, (
    SELECT string_agg(o ->> 'value', ' / ') FROM jsonb_array_elements(k.options) o
    WHERE strpos(regexp_replace(lower(concat(' ', r.title, ' ')), '\\W+', ' ', 'g'),
      regexp_replace(lower(concat(' ', o ->> 'value', ' ')), '\\W+', ' ', 'g')) = 0)) END`;

function buildExpressions({ fields }: AbsentColumns): Record<string, string> {
  const isAbsent = (field: OptionalField): boolean => fields.includes(field);
  // A stored sale ends if the file's price is no higher, and the dates of a past sale do not apply to a new sale price.
  const salePrice = isAbsent('sale_price_minor')
    ? 'CASE WHEN p.sale_price_minor < r.price_minor THEN p.sale_price_minor END'
    : 'r.sale_price_minor';
  const mergeSaleDate = (column: OptionalField): string =>
    isAbsent(column) || isAbsent('sale_price_minor')
      ? `CASE WHEN p.sale_price_minor = ${salePrice} OR (${salePrice} IS NOT NULL AND coalesce(p.sale_ends_at > now(), true))
          THEN p.${column} END`
      : `r.${column}`;
  const storedClass = isAbsent('taxable') ? 'p.tax_class' : "nullif(p.tax_class, 'exempt')";
  return {
    ...Object.fromEntries(fields.map((column) => [column, `coalesce(r.${column}, p.${column})`])),
    ...STOCK_EXPRESSIONS,
    title: TITLE_EXPRESSION,
    options: "r.options || coalesce(k.options, '[]')",
    sale_price_minor: salePrice,
    sale_starts_at: mergeSaleDate('sale_starts_at'),
    sale_ends_at: mergeSaleDate('sale_ends_at'),
    digital: isAbsent('digital') ? 'coalesce(p.digital, r.digital)' : 'r.digital',
    tax_class: isAbsent('tax_class') ? `coalesce(r.tax_class, ${storedClass})` : 'r.tax_class',
    active: isAbsent('active') ? 'p.withdrawn_explicitly IS NOT TRUE' : 'true',
  };
}

function selectKeptOptions({ optionNames }: AbsentColumns): Prisma.Sql {
  if (!optionNames) return raw('NULL::jsonb');
  return Prisma.sql`CASE WHEN p.options <> r.options THEN (
    SELECT jsonb_agg(o) FROM jsonb_array_elements(p.options) o
    WHERE lower(o ->> 'name') <> ALL (${optionNames}::text[])
      AND NOT r.options @> jsonb_build_array(jsonb_build_object('name', o -> 'name'))) END`;
}

/**
 * Merges `rows`, a query from `productsIn`, with the stored products. Returns a query of those that differ, with `id`,
 * `MERGED_COLUMNS`, `availability`, and `old_family`, which is null for a new product.
 */
export function selectChangedProducts(shopId: string, rows: Prisma.Sql, absent: AbsentColumns): Prisma.Sql {
  const expressions = buildExpressions(absent);
  const merged = MERGED_COLUMNS.map((column) => `${expressions[column] ?? `r.${column}`} AS ${column}`);
  return Prisma.sql`
    SELECT r.id, m.*, r.availability, coalesce(p.group_id, p.id) AS old_family
    FROM (${rows}) r
    LEFT JOIN LATERAL (SELECT * FROM products WHERE shop_id = ${shopId} AND id = r.id LIMIT 1) p ON true
    CROSS JOIN LATERAL (SELECT ${selectKeptOptions(absent)} AS options OFFSET 0) k
    CROSS JOIN LATERAL (SELECT ${raw(merged.join())} OFFSET 0) m
    WHERE p.id IS NULL OR (${joinColumns('p.')}) IS DISTINCT FROM (${joinColumns('m.')})`;
}
