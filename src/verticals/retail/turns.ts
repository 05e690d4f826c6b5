import type { Transaction } from '../../platform/database/database.ts';
import { type Answer, type Origin, transactOnce } from '../../platform/idempotency.ts';
import type { Platform } from '../../platform/platform.ts';
import { lockShop } from '../../shops/locking.ts';
import { planByKeys } from './planning.ts';

/** The end of each shop's line in this process. Changes that waited in Postgres would use up every connection. */
const lines = new Map<string, Promise<unknown>>();

/** Changes to one shop's products take turns, or they could deadlock. Checkouts only read the shop, and do not wait. */
export function inTurn<T>(
  platform: Platform,
  shopId: string,
  origin: Origin,
  change: (tx: Transaction) => Promise<T>,
): Promise<Answer<T>> {
  const run = () =>
    transactOnce(platform, shopId, origin, async (tx) => {
      await planByKeys(tx);
      await lockShop(tx, shopId);
      return change(tx);
    });
  const turn = (lines.get(shopId) ?? Promise.resolve()).then(run, run).finally(() => {
    if (lines.get(shopId) === turn) lines.delete(shopId);
  });
  lines.set(shopId, turn);
  return turn;
}
