import type { Prisma as Client, Transaction } from '../../platform/database/database.ts';
import type { Prisma } from '../../platform/database/generated/client.ts';
import { MINUTE_MS } from '../../platform/time.ts';

/**
 * The planner has no statistics for a shop or an import that is new, and takes a million rows for a handful. So the
 * catalogue's statements make no plain joins: they look rows up by key in a LATERAL subquery, or merge lists with
 * GROUP BY. This rules out the plans that would spoil that, for one transaction.
 */
export async function planByKeys(tx: Transaction): Promise<void> {
  await tx.$executeRaw`
    SELECT set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true), set_config('jit', 'off', true),
      set_config('max_parallel_workers_per_gather', '0', true), set_config('work_mem', '64MB', true)`;
}

/** For one long statement. */
export const queryByKeys = <Rows>(prisma: Client, sql: Prisma.Sql): Promise<Rows> =>
  prisma.$transaction((tx) => planByKeys(tx).then(() => tx.$queryRaw<Rows>(sql)), { timeout: 10 * MINUTE_MS });
