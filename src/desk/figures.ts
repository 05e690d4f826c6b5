import type { Platform } from '../platform/platform.ts';
import { DAY_MS } from '../platform/time.ts';

/** So that the figures cost the same however busy the desk has been. */
export const MAX_CASES_COUNTED = 10_000;

interface Tally {
  closed: number;
  /** Closed by a person. */
  decided: number;
  firstTaken: number;
  medianSeconds: number | null;
}

export async function figuresOf({ prisma, clock }: Platform, shopId: string, days: number) {
  const open = await prisma.$queryRaw<{ kind: string; count: number }[]>`
    SELECT kind, count(*)::int FROM cases WHERE shop_id = ${shopId} AND closed_at IS NULL GROUP BY kind ORDER BY kind`;
  const [tally] = await prisma.$queryRaw<[Tally]>`
    SELECT count(*)::int AS closed, count(*) FILTER (WHERE resolved_by IS NOT NULL)::int AS decided,
      count(*) FILTER (WHERE applied_rank = 1)::int AS "firstTaken",
      round(percentile_cont(0.5) WITHIN GROUP (ORDER BY extract(epoch FROM closed_at - created_at))
        FILTER (WHERE resolution IS DISTINCT FROM 'lapsed'))::int AS "medianSeconds"
    FROM (
      SELECT resolution, resolved_by, applied_rank, created_at, closed_at FROM cases
      WHERE shop_id = ${shopId} AND closed_at >= ${new Date(clock.nowMs() - days * DAY_MS)}
      ORDER BY closed_at DESC LIMIT ${MAX_CASES_COUNTED}) latest`;
  return { open, ...tally, firstShare: tally.decided > 0 ? tally.firstTaken / tally.decided : null };
}
