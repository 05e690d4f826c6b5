import { Refusal } from '../../../core/refusal.ts';
import type { Transaction } from '../../../platform/database/database.ts';
import { Prisma } from '../../../platform/database/generated/client.ts';
import type { PageRequest } from '../../../platform/paging.ts';
import { variantsOf } from './family.ts';
import type { Term } from './spelling.ts';
import { inTitle } from './words.ts';

/** Matches are ranked this many at a time, so that a word in half the catalogue costs what a rare one does. */
const RANKED_TOGETHER = 200;
const MAX_OFFSET = 10_000;

export interface Filter {
  shopId: string;
  now: Date;
  minPriceMinor?: number;
  maxPriceMinor?: number;
  inStock?: boolean;
}

/** A family, and the cursor that goes on after it. */
export interface Match {
  id: string;
  cursor: string;
}

const within = ({ minPriceMinor, maxPriceMinor }: Filter, lowest: Prisma.Sql, highest = lowest) =>
  Prisma.sql`${highest} >= ${minPriceMinor ?? 0}::bigint AND ${lowest} <= ${maxPriceMinor ?? Number.MAX_SAFE_INTEGER}::bigint`;

/** A family's variants that pass the filter, with their `price` and `stock` as `priceAt` and `unitsLeft` give them. */
export const passingVariants = (filter: Filter, family: Prisma.Sql) => Prisma.sql`
  SELECT * FROM (
    SELECT v.*,
      CASE WHEN sale_price_minor IS NOT NULL AND coalesce(sale_starts_at <= ${filter.now}, true)
        AND coalesce(sale_ends_at > ${filter.now}, true) THEN sale_price_minor ELSE price_minor END AS price,
      (SELECT greatest(0, capacity - used) FROM counters WHERE shop_id = v.shop_id AND id = v.counter_id) AS stock
    FROM (${variantsOf(filter.shopId, family)}) v) priced
  WHERE ${within(filter, Prisma.sql`price`)} ${filter.inStock ? Prisma.sql`AND stock IS DISTINCT FROM 0` : Prisma.empty}`;

/** The entry's own bounds turn most families away without a look at their variants. */
const entriesFor = (filter: Filter) => Prisma.sql`
  SELECT id, words, title_chars FROM search_entries
  WHERE shop_id = ${filter.shopId} AND ${within(filter, Prisma.sql`min_price_minor`, Prisma.sql`max_price_minor`)}`;

function hasPassingVariant(filter: Filter): Prisma.Sql {
  if (!filter.inStock && (filter.minPriceMinor ?? filter.maxPriceMinor) === undefined) return Prisma.sql`true`;
  return Prisma.sql`EXISTS (${passingVariants(filter, Prisma.sql`e.id`)} OFFSET 0)`;
}

/** Without words, families come in the order of their ids. */
export function browse(tx: Transaction, filter: Filter, { limit, cursor = '' }: PageRequest): Promise<Match[]> {
  return tx.$queryRaw`
    SELECT id, id AS cursor FROM (${entriesFor(filter)} AND id > ${cursor} ORDER BY id OFFSET 0) e
    WHERE ${hasPassingVariant(filter)} ORDER BY id LIMIT ${limit}`;
}

function offsetOf(cursor = '0'): number {
  if (/^\d+$/.test(cursor) && Number(cursor) <= MAX_OFFSET) return Number(cursor);
  const message = `cursor must be the next_cursor of the same search, which ends after ${MAX_OFFSET} results.`;
  throw new Refusal('invalid', 'invalid', message, '$.cursor');
}

/** Words hold only letters and digits, so quoting them is all that they need. */
const tsquery = (groups: string[][]) =>
  Prisma.sql`${groups.map((words) => `('${words.join("' | '")}')`).join(' & ')}::tsquery`;

/**
 * Families that have every term: those with all of them in a title, and then the rest. `candidates` is read only as far
 * as the page needs, but is planned whole, so that the planner does not hope to come upon matches without the index.
 */
export async function match(tx: Transaction, filter: Filter, terms: Term[], page: PageRequest): Promise<Match[]> {
  const offset = offsetOf(page.cursor);
  const titled = terms.map(({ forms }) => forms.map(inTitle));
  const anywhere = terms.map(({ forms }) => [...forms, ...forms.map(inTitle)]);
  const rows = await tx.$queryRaw<{ id: string }[]>`
    WITH candidates AS MATERIALIZED (
      SELECT id, title_chars, 1::real AS rank FROM (${entriesFor(filter)}) e WHERE words @@ ${tsquery(titled)}
      UNION ALL
      SELECT id, title_chars, ts_rank(words, ${tsquery([titled.flat()])}) FROM (${entriesFor(filter)}) e
      WHERE words @@ ${tsquery(anywhere)} AND NOT words @@ ${tsquery(titled)})
    SELECT id FROM (
      SELECT *, (row_number() OVER () - 1) / ${RANKED_TOGETHER}::int AS run FROM (
        SELECT * FROM candidates e WHERE ${hasPassingVariant(filter)}
        LIMIT ${Math.ceil((offset + page.limit) / RANKED_TOGETHER) * RANKED_TOGETHER}) passing) numbered
    ORDER BY run, rank DESC, title_chars, id OFFSET ${offset} LIMIT ${page.limit}`;
  return rows.map(({ id }, index) => ({ id, cursor: String(offset + index + 1) }));
}
