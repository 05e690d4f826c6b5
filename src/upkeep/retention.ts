import type { Session } from '../core/session.ts';
import { hasEnded } from '../core/transitions.ts';
import { Prisma } from '../platform/database/generated/client.ts';
import { firstIdAt } from '../platform/ids.ts';
import type { Platform } from '../platform/platform.ts';
import { DAY_MS, SECOND_MS } from '../platform/time.ts';
import { DEFAULT_TRACE_DAYS, type PublicDocument } from '../shops/document.ts';
import { type Cutoffs, expiries } from './expiry.ts';

const SESSIONS_PER_BATCH = 200;
const ROWS_PER_BATCH = 5000;

async function cutoffsOf({ prisma, clock }: Platform): Promise<Cutoffs> {
  const shops = await prisma.shop.findMany({ select: { id: true, document: true } });
  const daysIn = ({ trace_days }: Partial<PublicDocument>) => trace_days ?? DEFAULT_TRACE_DAYS;
  return new Map(shops.map(({ id, document }) => [id, clock.nowMs() - daysIn(JSON.parse(document)) * DAY_MS]));
}

/** Those that nothing waits on. A trip that is still to come keeps its session, by which duplicates of it are found. */
async function finishedAmong({ prisma, clock }: Platform, ids: string[], cutoffs: Cutoffs): Promise<string[]> {
  const latest = await prisma.$queryRaw<{ state: string }[]>`
    SELECT (SELECT state FROM journal WHERE session_id = s.id AND revision IS NOT NULL ORDER BY revision DESC LIMIT 1)
    FROM unnest(${ids}::text[]) AS s(id)
    WHERE NOT EXISTS (SELECT FROM attempts WHERE session_id = s.id AND ended_at IS NULL)
      AND NOT EXISTS (SELECT FROM cases WHERE session_id = s.id AND closed_at IS NULL)
      AND NOT EXISTS (SELECT FROM journeys WHERE session_id = s.id AND ends_at > ${clock.now()})`;
  return latest
    .flatMap(({ state }): Session[] => (state ? [JSON.parse(state)] : []))
    .filter(({ status, shopId, expiresAtMs }) => hasEnded(status) || expiresAtMs < (cutoffs.get(shopId) ?? 0))
    .map(({ id }) => id);
}

/** Ids are in order of time, so the old sessions are the start of an index that the journal has anyway. */
async function* pruneSessions(platform: Platform, cutoffs: Cutoffs): AsyncGenerator<void> {
  const { prisma } = platform;
  const lastCutoffMs = [...cutoffs.values()].reduce((a, b) => Math.max(a, b), 0);
  for (let after: string | undefined = ''; after !== undefined;) {
    const batch: { id: string; shopId: string; lastAt: Date }[] = await prisma.$queryRaw`
      SELECT session_id AS id, min(shop_id) AS "shopId", max(created_at) AS "lastAt" FROM journal
      WHERE session_id > ${after} AND session_id < ${firstIdAt('cs', lastCutoffMs)}
      GROUP BY session_id ORDER BY session_id LIMIT ${SESSIONS_PER_BATCH}`;
    const old = batch.filter(({ shopId, lastAt }) => lastAt.getTime() < (cutoffs.get(shopId) ?? 0)).map(({ id }) => id);
    const ids = old.length > 0 ? await finishedAmong(platform, old, cutoffs) : [];
    if (ids.length > 0) {
      await prisma.$executeRaw`
        WITH approvals_gone AS (DELETE FROM approvals WHERE session_id = ANY(${ids}::text[])),
          summaries_gone AS (DELETE FROM summaries WHERE id = ANY(${ids}::text[]) AND order_status IS NULL),
          journeys_gone AS (DELETE FROM journeys WHERE session_id = ANY(${ids}::text[]))
        DELETE FROM journal WHERE session_id = ANY(${ids}::text[])`;
    }
    after = batch.at(-1)?.id;
    yield;
  }
}

/**
 * A row that someone is using is left for tomorrow, so this never waits on a checkout or deadlocks with one. Rows are
 * locked only once the scan is over, so no checkout waits for that. A batch may thus be short without being the last.
 */
async function* pruneExpired({ prisma, clock }: Platform, cutoffs: Cutoffs): AsyncGenerator<void> {
  for (const [name, condition] of expiries(cutoffs, clock.nowMs())) {
    const table = Prisma.raw(name);
    for (let deleted = ROWS_PER_BATCH; deleted > ROWS_PER_BATCH / 2;) {
      deleted = await prisma.$executeRaw`
        DELETE FROM ${table} WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM ${table} WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM ${table} t WHERE ${condition} LIMIT ${ROWS_PER_BATCH}))
          FOR UPDATE SKIP LOCKED))`;
      yield;
    }
  }
}

/** Once a day, one process deletes what is past its time, most of it by its shop's `trace_days`. The result stops it. */
export function startRetention(platform: Platform): () => Promise<void> {
  const { prisma, clock, scheduler } = platform;
  let dueMs = 0;
  let stopping = false;
  const stop = scheduler.repeat(SECOND_MS, async () => {
    const nowMs = clock.nowMs();
    if (nowMs < dueMs) return;
    const { count } = await prisma.installation.updateMany({
      where: { pruneDueMs: { lte: nowMs } },
      data: { pruneDueMs: nowMs + DAY_MS },
    });
    dueMs = Number((await prisma.installation.findFirstOrThrow()).pruneDueMs);
    if (count === 0) return;
    const cutoffs = await cutoffsOf(platform);
    for (const prune of [pruneSessions, pruneExpired]) {
      for await (const _batch of prune(platform, cutoffs)) if (stopping) return;
    }
  });
  return () => {
    stopping = true;
    return stop();
  };
}
