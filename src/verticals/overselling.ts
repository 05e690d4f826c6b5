import type { Platform } from '../platform/platform.ts';
import { DAY_MS } from '../platform/time.ts';
import { localDay } from './places/local-time.ts';

/** More is sold than there is now room for. The shop may have no choice, so it is told, and not refused. */
export interface Oversold {
  /** A cabin of a dated flight, or a room on a night. */
  what: string;
  sold: number;
  capacity: number;
}

/**
 * What is in use of each counter of one kind, by the rest of its id, split at the colons. The last date in an id is
 * its day, and days long past are left out.
 */
export async function inUseLately({ prisma, clock }: Platform, shopId: string, kind: string, daysBack: number) {
  const first = localDay('UTC', clock.nowMs() - daysBack * DAY_MS).replaceAll('-', '');
  const rows = await prisma.$queryRaw<{ id: string; used: bigint }[]>`
    SELECT id, used FROM counters WHERE shop_id = ${shopId} AND starts_with(id, ${`${kind}:`}) AND used > 0
      AND substring(replace(id, '-', '') FROM '([0-9]{8})[^0-9]*$') >= ${first} ORDER BY id`;
  return rows.map(({ id, used }) => ({ names: id.split(':').slice(1), sold: Number(used) }));
}
