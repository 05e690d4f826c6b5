// A counter stores `capacity` and `used`, whose difference is what can be sold. Units on hand are derived: those, plus
// the units that payments in progress hold, plus the committed ones.

import { Refusal } from '../../core/refusal.ts';
import { stockCounterId } from '../../core/stock.ts';
import type { Transaction } from '../../platform/database/database.ts';
import { Prisma } from '../../platform/database/generated/client.ts';
import { MINUTE_MS } from '../../platform/time.ts';
import type { Product } from './product.ts';

const CLOCK_SKEW_MS = 5 * MINUTE_MS;

export const COUNT_TYPES = ['on_hand', 'available'] as const;
export type CountType = (typeof COUNT_TYPES)[number];

export interface StockCount {
  countedAt: Date;
  source: 'file' | 'call';
  /** True for a file without `as_of`. */
  isTimeInferred: boolean;
}

export interface StockLevel {
  /** Null if the product is not tracked. */
  available: number | null;
  onHand: number | null;
  committed: number;
  /** The oldest order that has committed units. */
  oldestOrderId: string | null;
  oldestSoldAt: Date | null;
}

/** Counts, sales and shipments are ordered by this clock, since the clocks of processes may differ. */
export async function readDatabaseTime(db: Transaction): Promise<Date> {
  const [{ now }] = await db.$queryRaw<[{ now: Date }]>`SELECT date_trunc('milliseconds', clock_timestamp()) AS now`;
  return now;
}

/** Refuses an `asOf` in the future: a wrong time zone must not date a count after sales that it lacks. */
export function resolveCountTime(asOf: Date | undefined, now: Date): Date {
  if (asOf && asOf.getTime() > now.getTime() + CLOCK_SKEW_MS) {
    const message = `as_of is in the future: it is ${asOf.toISOString()}, and the time is ${now.toISOString()}. Check its time zone.`;
    throw new Refusal('invalid', 'invalid', message, '$.as_of');
  }
  return asOf && asOf < now ? asOf : now;
}

/** The units of counter `n.id` that payments in progress hold. `holds` is small and has no index by counter. */
const selectHeldUnits = (shopId: string): Prisma.Sql => Prisma.sql`coalesce(((
  SELECT jsonb_object_agg(counter_id, quantity)
  FROM (SELECT counter_id, sum(quantity) AS quantity FROM holds WHERE shop_id = ${shopId} GROUP BY counter_id) h
) ->> n.id)::bigint, 0)`;

/** One level for each of `products`, in order, from one snapshot. */
export function readStockLevels(
  db: Transaction,
  shopId: string,
  products: Pick<Product, 'id' | 'counterId'>[],
): Promise<StockLevel[]> {
  const counterIds = products.map(({ id, counterId }) => counterId ?? stockCounterId(id));
  const tracked = products.map(({ counterId }) => counterId !== null);
  return db.$queryRaw`
    SELECT CASE WHEN c.net_units < 0 THEN 0 ELSE c.net_units END::float8 AS available, k.committed::float8,
      (c.net_units + ${selectHeldUnits(shopId)} + k.committed)::float8 AS "onHand",
      oldest.order_id AS "oldestOrderId", oldest.sold_at AS "oldestSoldAt"
    FROM unnest(${counterIds}::text[], ${tracked}::boolean[]) WITH ORDINALITY AS n (id, tracked, position)
    LEFT JOIN LATERAL (
      SELECT capacity - used AS net_units FROM counters WHERE shop_id = ${shopId} AND id = n.id AND n.tracked LIMIT 1) c ON true
    CROSS JOIN LATERAL (
      SELECT coalesce(sum(quantity), 0) AS committed FROM stock_commitments WHERE shop_id = ${shopId} AND counter_id = n.id) k
    LEFT JOIN LATERAL (
      SELECT order_id, sold_at FROM stock_commitments WHERE shop_id = ${shopId} AND counter_id = n.id
      ORDER BY sold_at LIMIT 1) oldest ON true
    ORDER BY n.position`;
}

/** Whether an undated file gives counter `c` the `units` of its newest file, or of an older one imported since. */
const isRepeatedCount = ({ isTimeInferred }: Pick<StockCount, 'isTimeInferred'>, units: Prisma.Sql): Prisma.Sql =>
  Prisma.sql`(${isTimeInferred}::boolean AND coalesce(${units} IN (c.file_units, c.older_file_units), false))`;

/**
 * Turns `counts`, a query of `(counter id, units, is available)`, into a row for each counter with:
 * - `capacity`: the new one, or null if a later count supersedes this one. Sales only raise `used`, so it stays right
 *   however long it waits to be saved.
 * - `old_capacity` and `is_new`: the counter as it is now.
 * - `is_repeated`: the count is not new, and so keeps its earlier time.
 * - `deducted`: the sold units that were taken off the count.
 *
 * An older count may still lower the stock if the later one's time was only inferred.
 */
export const planCounts = (shopId: string, counts: Prisma.Sql, count: StockCount): Prisma.Sql => Prisma.sql`
  SELECT n.id, n.units, c.id IS NULL AS is_new, c.capacity AS old_capacity, t.is_repeated, k.units + m.units AS deducted,
    CASE WHEN t.is_repeated AND n.units <> c.file_units THEN NULL
      WHEN c.counted_at > t.counted_at AND (NOT c.counted_at_is_inferred OR p.capacity > c.capacity) THEN NULL
      ELSE p.capacity END AS capacity
  FROM (
    SELECT id COLLATE "C", min(units) AS units, bool_and(is_available) AS is_available
    FROM (${counts}) AS counts (id, units, is_available) GROUP BY 1 ORDER BY 1) n
  LEFT JOIN LATERAL (SELECT * FROM counters WHERE shop_id = ${shopId} AND id = n.id LIMIT 1) c ON true
  CROSS JOIN LATERAL (
    SELECT is_repeated, CASE WHEN is_repeated THEN c.file_counted_at ELSE ${count.countedAt}::timestamptz END AS counted_at
    FROM (SELECT ${isRepeatedCount(count, Prisma.sql`n.units`)} AS is_repeated) r) t
  CROSS JOIN LATERAL (
    SELECT coalesce(sum(quantity), 0) AS units FROM stock_commitments
    WHERE shop_id = ${shopId} AND counter_id = n.id AND (NOT n.is_available OR sold_at >= t.counted_at)) k
  CROSS JOIN LATERAL (
    SELECT coalesce(sum(quantity), 0) AS units FROM stock_movements
    WHERE shop_id = ${shopId} AND counter_id = n.id AND moved_at >= t.counted_at
      AND (NOT n.is_available OR sold_at >= t.counted_at)) m
  CROSS JOIN LATERAL (
    SELECT greatest(0, n.units - m.units) - k.units - ${selectHeldUnits(shopId)} + coalesce(c.used, 0) AS capacity) p`;

/**
 * Writes `plan`, a query of `(id, units, capacity)` from `planCounts`, and locks the counters in the write path's order.
 * It must run in the shop's turn, so that no other count is saved between the plan and this statement.
 */
export function saveCounts(
  shopId: string,
  plan: Prisma.Sql,
  { countedAt, source, isTimeInferred }: StockCount,
): Prisma.Sql {
  const isFile = source === 'file';
  const isRepeated = isRepeatedCount({ isTimeInferred }, Prisma.sql`excluded.file_units`);
  const isNewestFile = Prisma.sql`(${isFile}::boolean AND NOT ${isRepeated}
    AND coalesce(c.file_counted_at <= excluded.file_counted_at, true))`;
  const isLatest = Prisma.sql`(excluded.capacity IS NOT NULL AND NOT ${isRepeated}
    AND coalesce(c.counted_at <= excluded.counted_at, true))`;
  return Prisma.sql`
    INSERT INTO counters AS c (shop_id, id, capacity, counted_at, counted_at_is_inferred, file_units, file_counted_at)
    SELECT ${shopId}, id, capacity, ${countedAt}::timestamptz, ${isTimeInferred}::boolean,
      CASE WHEN ${isFile}::boolean THEN units END, ${isFile ? countedAt : null}::timestamptz
    FROM (${plan}) plan ORDER BY id COLLATE "C"
    ON CONFLICT (shop_id, id) DO UPDATE SET
      capacity = coalesce(excluded.capacity, c.capacity),
      counted_at = CASE WHEN ${isLatest} THEN excluded.counted_at ELSE c.counted_at END,
      counted_at_is_inferred = CASE WHEN ${isLatest} THEN excluded.counted_at_is_inferred ELSE c.counted_at_is_inferred END,
      file_units = CASE WHEN ${isNewestFile} THEN excluded.file_units ELSE c.file_units END,
      file_counted_at = CASE WHEN ${isNewestFile} THEN excluded.file_counted_at ELSE c.file_counted_at END,
      older_file_units = CASE WHEN NOT ${isNewestFile} THEN coalesce(excluded.file_units, c.older_file_units) END`;
}
