import { checkPrecondition, type Precondition } from '../../core/precondition.ts';
import { stockCounterId } from '../../core/stock.ts';
import { canonicalClass } from '../../core/tax.ts';
import type { Transaction } from '../../platform/database/database.ts';
import { Prisma } from '../../platform/database/generated/client.ts';
import type { Answer, Origin } from '../../platform/idempotency.ts';
import type { Platform } from '../../platform/platform.ts';
import { readProductEtag } from './etag.ts';
import { familyOf, type Product } from './product.ts';
import { reindex } from './search/indexing.ts';
import {
  type CountType,
  planCounts,
  readDatabaseTime,
  resolveCountTime,
  type StockCount,
  saveCounts,
} from './stock.ts';
import { inTurn } from './turns.ts';

export interface ProductPatch {
  id: string;
  title?: string;
  description?: string | null;
  /** Also ends any sale. */
  priceMinor?: number;
  /** A count. Null stops tracking. */
  stock?: number | null;
  /** The default is `on_hand`. */
  countType?: CountType;
  maxPerOrder?: number | null;
  digital?: boolean;
  taxClass?: string | null;
  hsn?: string | null;
  active?: boolean;
  precondition?: Precondition;
}

type Known = Pick<Product, 'id' | 'groupId' | 'counterId' | 'withdrawnAt'>;
type Found = [before: Known, patch: ProductPatch];

const PATCHABLE = Prisma.raw(`title, description, price_minor, sale_price_minor, sale_starts_at, sale_ends_at,
  counter_id, max_per_order, digital, tax_class, hsn, active, withdrawn_at, withdrawn_explicitly, untracked_when_in_stock`);

const counterOf = ({ id, counterId }: Known): string => counterId ?? stockCounterId(id);

const columnsOf = (
  [
    before,
    { id: _, precondition: _precondition, countType: _countType, priceMinor, stock, maxPerOrder, taxClass, ...same },
  ]: Found,
  now: Date,
) => ({
  ...same,
  max_per_order: maxPerOrder,
  ...(priceMinor !== undefined && {
    price_minor: priceMinor,
    sale_price_minor: null,
    sale_starts_at: null,
    sale_ends_at: null,
  }),
  ...(stock !== undefined && { counter_id: stock === null ? null : counterOf(before), untracked_when_in_stock: false }),
  ...(taxClass !== undefined && { tax_class: (taxClass && canonicalClass(taxClass)) ?? null }),
  ...(same.active !== undefined && {
    withdrawn_at: same.active ? null : (before.withdrawnAt ?? now),
    withdrawn_explicitly: !same.active,
  }),
});

/** Leaves alone a product that would not change, so that a new count does not cost its checkouts a second pass. */
function saveColumns(tx: Transaction, shopId: string, found: Found[], now: Date): Promise<Known[]> {
  const patches = JSON.stringify(Object.fromEntries(found.map((pair) => [pair[0].id, columnsOf(pair, now)])));
  const patched = Prisma.sql`SELECT ${PATCHABLE} FROM jsonb_populate_record(p, (SELECT ${patches}::jsonb) -> p.id)`;
  return tx.$queryRaw`
    UPDATE products p SET (${PATCHABLE}) = (${patched}), version = version + 1
    WHERE shop_id = ${shopId} AND id = ANY (${found.map(([{ id }]) => id)}::text[])
      AND NOT EXISTS (${patched} INTERSECT SELECT ${PATCHABLE})
    RETURNING id, group_id AS "groupId"`;
}

/** Returns the ids of the products whose counts were superseded. */
async function applyCounts(tx: Transaction, shopId: string, found: Found[], countedAt: Date): Promise<string[]> {
  const counted = found.filter(([, { stock }]) => typeof stock === 'number');
  if (counted.length === 0) return [];
  const count: StockCount = { countedAt, source: 'call', isTimeInferred: false };
  const counts = Prisma.sql`SELECT * FROM unnest(
    ${counted.map(([before]) => counterOf(before))}::text[], ${counted.map(([, { stock }]) => stock)}::int[],
    ${counted.map(([, { countType }]) => countType === 'available')}::boolean[])`;
  const rows = await tx.$queryRaw<{ id: string }[]>`
    WITH plan AS (${planCounts(shopId, counts, count)}),
      saved AS (${saveCounts(shopId, Prisma.sql`SELECT * FROM plan`, count)})
    SELECT id FROM plan WHERE capacity IS NULL`;
  const supersededCounterIds = new Set(rows.map(({ id }) => id));
  return counted.flatMap(([before]) => (supersededCounterIds.has(counterOf(before)) ? before.id : []));
}

/** Changes products all at once. Counts are as of `asOf`, or now. Unknown ids are skipped. */
export async function patchProducts(
  platform: Platform,
  shopId: string,
  origin: Origin,
  patches: ProductPatch[],
  asOf?: Date,
): Promise<Answer<{ updated: number; unknownIds: string[]; supersededIds: string[] }>> {
  const countedAt = resolveCountTime(asOf, await readDatabaseTime(platform.prisma));
  return inTurn(platform, shopId, origin, async (tx) => {
    for (const { id, precondition } of patches) {
      if (precondition) checkPrecondition(precondition, `product ${id}`, await readProductEtag(tx, shopId, id));
    }
    const products = await tx.product.findMany({
      where: { shopId, id: { in: patches.map(({ id }) => id) } },
      select: { id: true, groupId: true, counterId: true, withdrawnAt: true },
    });
    const known = new Map(products.map((product) => [product.id, product]));
    const found = patches.flatMap((patch): Found[] => {
      const before = known.get(patch.id);
      return before ? [[before, patch]] : [];
    });
    const changed = await saveColumns(tx, shopId, found, platform.clock.now());
    if (changed.length > 0) await reindex(tx, shopId, Prisma.sql`SELECT unnest(${changed.map(familyOf)}::text[])`);
    // Last, because from here to the commit checkouts wait for these counters.
    const supersededIds = await applyCounts(tx, shopId, found, countedAt);
    return {
      updated: found.length,
      supersededIds,
      unknownIds: patches.map(({ id }) => id).filter((id) => !known.has(id)),
    };
  });
}
