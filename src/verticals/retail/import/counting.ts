import type { Prisma as Client, Transaction } from '../../../platform/database/database.ts';
import { Prisma } from '../../../platform/database/generated/client.ts';
import { queryByKeys } from '../planning.ts';
import { type CountType, planCounts, type StockCount, saveCounts } from '../stock.ts';
import { parkedCounts } from './parking.ts';
import type { Start } from './runs.ts';

const BATCH_COUNTERS = 2000;

export interface FileCount extends StockCount {
  /** The default is `on_hand`. */
  type?: CountType;
}

export interface Counted {
  /** Sold units that were taken off the file's counts. */
  soldSince: number;
  /** Counts that were skipped, since the shop has later ones. */
  superseded: number;
  /** Counts that changed what can be sold. */
  stockChanged: number;
}

/**
 * In one statement, so that the sales, the holds and the counters are seen as they were at one moment. New counters are
 * made at once: no checkout can be waiting for one, and nothing else makes them during the shop's turn.
 */
const parkCounts = ({ id, shopId }: Start, count: FileCount): Prisma.Sql => Prisma.sql`
  WITH counts AS (${planCounts(shopId, parkedCounts(id, count.type === 'available'), count)}),
  made AS (${saveCounts(shopId, Prisma.sql`SELECT * FROM counts WHERE is_new`, count)}),
  parked AS (
    INSERT INTO import_counts (import_id, batch, counter_ids, capacities, units)
    SELECT ${id}, (position - 1) / ${BATCH_COUNTERS}::int AS batch, array_agg(id), array_agg(capacity), array_agg(units)
    FROM (
      SELECT *, row_number() OVER () AS position FROM counts
      WHERE NOT is_new AND (NOT is_repeated OR capacity <> old_capacity)) numbered
    GROUP BY batch RETURNING batch)
  SELECT (SELECT count(*) FROM parked)::int AS "batchCount", count(*) FILTER (WHERE capacity IS NULL)::int AS superseded,
    count(*) FILTER (WHERE is_new OR capacity <> old_capacity)::int AS "stockChanged",
    coalesce(sum(deducted) FILTER (WHERE capacity IS NOT NULL AND deducted > 0), 0)::float8 AS "soldSince"
  FROM counts`;

type Plan = [Counted & { batchCount: number }];

async function saveStagedCounts(
  db: Transaction,
  { id, shopId }: Start,
  count: FileCount,
  plan: Plan,
): Promise<Counted> {
  const [{ batchCount, ...counted }] = plan;
  for (let batch = 0; batch < batchCount; batch++) {
    const parked = Prisma.sql`
      SELECT unnest(counter_ids) AS id, unnest(capacities) AS capacity, unnest(units) AS units FROM import_counts
      WHERE import_id = ${id} AND batch = ${batch}`;
    await db.$executeRaw(saveCounts(shopId, parked, count));
  }
  return counted;
}

/** Sets the stock that a file counts, in the commit of its products. From here to there, checkouts wait for it. */
export const applyCounts = async (tx: Transaction, start: Start, count: FileCount): Promise<Counted> =>
  saveStagedCounts(tx, start, count, await tx.$queryRaw<Plan>(parkCounts(start, count)));

/**
 * The same for a large file, in commits of a few thousand, so that no checkout waits for long. They stay if the import
 * then fails. That sells nothing twice: each count is true by itself, and setting it again changes nothing.
 */
export const applyCountsApart = async (prisma: Client, start: Start, count: FileCount): Promise<Counted> =>
  saveStagedCounts(prisma, start, count, await queryByKeys<Plan>(prisma, parkCounts(start, count)));
