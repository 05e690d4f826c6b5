import type { Transaction } from '../../../platform/database/database.ts';
import { Prisma } from '../../../platform/database/generated/client.ts';
import { firstIdAt } from '../../../platform/ids.ts';
import { DAY_MS } from '../../../platform/time.ts';
import type { Batch } from './batches.ts';
import { getCounterId, packed } from './packing.ts';

/** Keeps what can be acted on only once the whole file is known: which ids it has, and its counts. */
export function parkBatch(importId: string, batch: number, { products, draftIds }: Batch): Prisma.Sql {
  const counted = products.filter(({ stock }) => stock);
  return Prisma.sql`
    INSERT INTO import_batches (import_id, batch, sold_ids, draft_ids, counter_ids, units)
    VALUES (${importId}, ${batch}, ${packed(products.map(({ id }) => id))}, ${packed(draftIds)},
      ${packed(counted.map(getCounterId))}, ${packed(counted.map(({ stock }) => stock?.units))}::int[])`;
}

export const parkedIds = (importId: string, kind: 'sold' | 'draft') =>
  Prisma.sql`SELECT unnest(${Prisma.raw(kind)}_ids) COLLATE "C" FROM import_batches WHERE import_id = ${importId}`;

export const parkedCounts = (importId: string, isAvailable: boolean): Prisma.Sql =>
  Prisma.sql`SELECT unnest(counter_ids), unnest(units), ${isAvailable}::boolean FROM import_batches WHERE import_id = ${importId}`;

export async function clearParked(db: Transaction, importId: string): Promise<void> {
  // Ids are time-ordered, so this also clears what a killed process left behind.
  const where = { OR: [{ importId }, { importId: { lt: firstIdAt('imp', Date.now() - DAY_MS) } }] };
  await db.importBatch.deleteMany({ where });
  await db.importCount.deleteMany({ where });
}
