import { Refusal } from '../../../core/refusal.ts';
import type { Transaction } from '../../../platform/database/database.ts';
import { Prisma } from '../../../platform/database/generated/client.ts';
import { reindex, tidyIndex } from '../search/indexing.ts';
import { type Batch, batchesOf, type Remarks } from './batches.ts';
import { type AbsentColumns, joinColumns, selectChangedProducts } from './merging.ts';
import { productsIn } from './packing.ts';
import { parkBatch, parkedIds } from './parking.ts';
import type { Watcher } from './progress.ts';
import type { ImportRow } from './row.ts';
import type { Start } from './runs.ts';

const BATCHES_IN_FLIGHT = 2;
const FAMILIES_PER_TIDY = 20_000;

export interface Applied extends Remarks {
  imported: number;
  /** Of the rows imported, those that were new, and those that differed from what the shop had. */
  added: number;
  changed: number;
  withdrawn: number;
  /** Of the rows imported, those that had a stock count. */
  counted: number;
}

interface ProductRows {
  rows: AsyncIterable<ImportRow>;
  absent: AbsentColumns;
}

/** What becomes of products that a file does not list. */
export interface Absence {
  missing: 'keep' | 'withdraw';
  maxMissingPercent: number;
}

/** Writes a batch's products, where they differ, and notes the families that they join and leave. */
const saveBatch = (shopId: string, { products }: Batch, absent: AbsentColumns) => Prisma.sql`
  WITH differing AS (${selectChangedProducts(shopId, productsIn(products), absent)}),
  added AS (
    INSERT INTO products (shop_id, id, ${joinColumns()})
    SELECT ${shopId}, id, ${joinColumns()} FROM differing WHERE old_family IS NULL),
  changed AS (
    INSERT INTO products AS p (shop_id, id, ${joinColumns()})
    SELECT ${shopId}, id, ${joinColumns()} FROM differing WHERE old_family IS NOT NULL
    ON CONFLICT (shop_id, id) DO UPDATE
    SET (${joinColumns()}) = (${joinColumns('excluded.')}), version = p.version + 1, withdrawn_explicitly = NOT excluded.active,
      withdrawn_at = CASE WHEN NOT excluded.active THEN p.withdrawn_at END),
  uncounted AS (
    INSERT INTO counters (shop_id, id, capacity)
    SELECT ${shopId}, counter_id, 0 FROM differing WHERE availability = 'tracked' AND old_family IS NULL
    ON CONFLICT DO NOTHING),
  noted AS (
    INSERT INTO touched_families
    SELECT coalesce(group_id, id) FROM differing UNION SELECT old_family FROM differing WHERE old_family IS NOT NULL)
  SELECT (count(*) - count(old_family))::int AS added, count(old_family)::int AS changed FROM differing`;

const buildWithdrawalSql = (shopId: string, ids: Prisma.Sql, now: Date, explicitly: boolean) => Prisma.sql`
  WITH withdrawn AS (
    UPDATE products SET active = false, withdrawn_at = ${now}, withdrawn_explicitly = ${explicitly}, version = version + 1
    WHERE shop_id = ${shopId} AND id = ANY (ARRAY(${ids})) AND active
    RETURNING coalesce(group_id, id))
  INSERT INTO touched_families SELECT * FROM withdrawn`;

/** Postgres writes one batch while the next is read. */
async function saveRows(tx: Transaction, parking: Transaction, { id, shopId }: Start, { rows, absent }: ProductRows) {
  const applied: Applied = { imported: 0, added: 0, changed: 0, withdrawn: 0, counted: 0, skipped: [], warnings: [] };
  const tally = ([[{ added, changed }]]: [[Applied], number]) => {
    applied.added += added;
    applied.changed += changed;
  };
  const saving: Promise<void>[] = [];
  let hasDrafts = false;
  try {
    let number = 0;
    for await (const batch of batchesOf(rows, applied)) {
      if (saving.length === BATCHES_IN_FLIGHT) await saving.shift();
      const saved = Promise.all([
        tx.$queryRaw<[Applied]>(saveBatch(shopId, batch, absent)),
        parking.$executeRaw(parkBatch(id, number++, batch)),
      ]).then(tally);
      // Its failure is met when its turn comes.
      saved.catch(() => {});
      saving.push(saved);
      hasDrafts ||= batch.draftIds.length > 0;
      applied.imported += batch.products.length;
      applied.counted += batch.products.filter(({ stock, availability }) => stock && !availability).length;
    }
    await Promise.all(saving);
  } finally {
    await Promise.allSettled(saving);
  }
  return { ...applied, hasDrafts };
}

/** A file that was cut short at the end of a row looks like any other, except for how much it lacks. */
function checkWhole(missing: number, onSale: number, maxPercent: number, { skipped }: Remarks): void {
  if (missing * 100 <= onSale * maxPercent) return;
  const [first] = skipped;
  throw new Refusal(
    'conflict',
    'too_many_missing',
    `The file lacks ${missing} of the ${onSale} products on sale, so it may have been cut short, and nothing was changed. ` +
      `If they are to be withdrawn, raise max_missing_percent from ${maxPercent} to ${Math.ceil((100 * missing) / onSale)}.` +
      (first ? ` Rows skipped: ${skipped.length}. Row ${first.row}: ${first.reason}` : ''),
  );
}

/** Puts a file's products on sale as it is read. Nobody sees them until `tx` commits, and a fault in the file undoes it. */
export async function applyProducts(
  tx: Transaction,
  start: Start,
  file: ProductRows,
  { missing, maxMissingPercent, now, spare }: Absence & { now: Date; spare?: Transaction },
): Promise<Applied> {
  const { id, shopId } = start;
  const onSale = missing === 'withdraw' ? await tx.product.count({ where: { shopId, active: true } }) : 0;
  await tx.$executeRaw`CREATE TEMPORARY TABLE touched_families (id text COLLATE "C") ON COMMIT DROP`;
  const { hasDrafts, ...applied } = await saveRows(tx, spare ?? tx, start, file);
  const withdrawUnsold = (ids: Prisma.Sql, explicitly: boolean) =>
    tx.$executeRaw(buildWithdrawalSql(shopId, Prisma.sql`${ids} EXCEPT ${parkedIds(id, 'sold')}`, now, explicitly));
  if (hasDrafts) applied.withdrawn += await withdrawUnsold(parkedIds(id, 'draft'), true);
  if (onSale > 0) {
    const lacking = await withdrawUnsold(
      Prisma.sql`SELECT id FROM products WHERE shop_id = ${shopId} AND active`,
      false,
    );
    checkWhole(lacking, onSale, maxMissingPercent, applied);
    applied.withdrawn += lacking;
  }
  return applied;
}

/** Follows `applyProducts`. A large index is tidied meanwhile on `spare`, another connection, and so on another core. */
export async function applySearch(tx: Transaction, shopId: string, watch: Watcher, spare?: Transaction): Promise<void> {
  const [{ total }] = await tx.$queryRaw<[{ total: number }]>`
    SELECT count(DISTINCT id)::int AS total FROM touched_families`;
  let tidying: Promise<void> | undefined;
  await reindex(tx, shopId, Prisma.sql`SELECT id FROM touched_families`, (done) => {
    watch({ phase: 'search', done, total });
    if (!spare || tidying || done % FAMILIES_PER_TIDY !== 0) return;
    const finish = () => {
      tidying = undefined;
    };
    // What it leaves undone, `reindex` does at its end.
    tidying = tidyIndex(spare).then(finish, finish);
  });
}
