import { stockCounterId } from '../../../core/stock.ts';
import { Prisma } from '../../../platform/database/generated/client.ts';
import type { ImportedProduct } from './row.ts';

type Value = string | number | boolean | undefined;

/** Control characters are taken out of every cell as it is read, so no value holds this one. */
const SEPARATOR = '\x1f';

/** A list travels as one text, which Postgres takes apart in a third of the time that it needs for JSON. */
export const packed = (values: Value[]) => Prisma.sql`string_to_array(${values.join(SEPARATOR)}, ${SEPARATOR}, '')`;

export const getCounterId = ({ id, stock, availability }: ImportedProduct): string | undefined =>
  stock || availability === 'tracked' ? stockCounterId(stock?.poolId ?? id) : undefined;

const PRODUCT_COLUMNS: [name: string, type: string, read: (product: ImportedProduct) => Value][] = [
  ['group_id', 'text', ({ groupId }) => groupId],
  ['handle', 'text', ({ handle }) => handle],
  ['title', 'text', ({ title }) => title],
  ['options', 'jsonb', ({ options }) => JSON.stringify(options)],
  ['price_minor', 'bigint', ({ priceMinor }) => priceMinor],
  ['sale_price_minor', 'bigint', ({ sale }) => sale?.priceMinor],
  ['sale_starts_at', 'timestamptz', ({ sale }) => sale?.startsAt?.toISOString()],
  ['sale_ends_at', 'timestamptz', ({ sale }) => sale?.endsAt?.toISOString()],
  ['counter_id', 'text', getCounterId],
  ['digital', 'boolean', ({ digital }) => digital],
  ['tax_class', 'text', ({ taxClass }) => taxClass],
  ['hsn', 'text', ({ hsn }) => hsn],
  ['url', 'text', ({ url }) => url],
  ['image_url', 'text', ({ imageUrl }) => imageUrl],
  ['brand', 'text', ({ brand }) => brand],
  ['gtin', 'text', ({ gtin }) => gtin],
  ['category', 'text', ({ category }) => category],
  ['max_per_order', 'int', ({ maxPerOrder }) => maxPerOrder],
];

/** The columns of a product that a file sets, besides its id. */
export const COLUMNS = [...PRODUCT_COLUMNS.map(([name]) => name), 'description'];

const column = (name: string, type: string, values: Value[]) =>
  Prisma.sql`unnest(${packed(values)}::${Prisma.raw(type)}[]) AS ${Prisma.raw(name)}`;

/** Descriptions are half of a file, so variants in a row that share one send it once. */
function descriptionColumn(products: ImportedProduct[]): Prisma.Sql {
  const texts: Value[] = [];
  const places = products.map(({ description }) =>
    description === texts.at(-1) ? texts.length : texts.push(description),
  );
  return Prisma.sql`(${packed(texts)})[unnest(${packed(places)}::int[])] AS description`;
}

/** A query of the products, with an `id`, an `availability` and the `COLUMNS`. */
export function productsIn(products: ImportedProduct[]): Prisma.Sql {
  const ids = products.map(({ id }) => id);
  const columns = PRODUCT_COLUMNS.map(([name, type, read]) => column(name, type, products.map(read)));
  const availability = column(
    'availability',
    'text',
    products.map((product) => product.availability),
  );
  return Prisma.sql`SELECT ${Prisma.join([column('id', 'text', ids), availability, ...columns, descriptionColumn(products)])}`;
}
