import { unsealKey } from '../authority/keys.ts';
import { getLocalDate } from '../core/dates.ts';
import { statusOf } from '../core/order.ts';
import type { Session } from '../core/session.ts';
import { canMove, hasEnded } from '../core/transitions.ts';
import type { Transaction } from '../platform/database/database.ts';
import type { Platform } from '../platform/platform.ts';
import { isoTime, MINUTE_MS } from '../platform/time.ts';
import { getTimeZone } from '../shops/time-zone.ts';
import { reasonOf, type Step, stageOf, statusAt } from './progress.ts';
import { readSources, readTrails, type Source } from './sources.ts';
import { listTakings } from './takings.ts';
import { searchTextOf, termsIn } from './terms.ts';

/** No request takes so long from its start to its commit, even with the clocks of a fleet somewhat apart. */
export const LONGEST_REQUEST_MS = 15 * MINUTE_MS;

/** A session that has run out is watched a while longer, for a payment that was claimed in its last moment. */
function watchOn({ status, expiresAtMs }: Session, nowMs: number) {
  if (!canMove(status, 'expired')) return { watched: !hasEnded(status) };
  const reviewAtMs = [expiresAtMs, expiresAtMs + LONGEST_REQUEST_MS].find((atMs) => atMs > nowMs);
  return { watched: reviewAtMs !== undefined, review_at: reviewAtMs && isoTime(reviewAtMs) };
}

function buildSummary(
  { secrets, clock }: Platform,
  { session, order }: Source,
  timeZone = 'UTC',
  platform = '',
  trail: Step[] = [],
) {
  const nowMs = clock.nowMs();
  const status = statusAt(session, nowMs);
  return {
    id: session.id,
    shop_id: session.shopId,
    key_id: session.keyId,
    revision: session.revision,
    status,
    platform,
    stage: session.intent.amends ? null : stageOf(session, trail),
    reason: status === 'canceled' || status === 'expired' ? reasonOf(session, trail) : '',
    terms: termsIn(secrets, session.shopId, searchTextOf(session, order)),
    ...watchOn(session, nowMs),
    created_at: isoTime(session.createdAtMs),
    created_on: getLocalDate(timeZone, session.createdAtMs),
    order_status: order && statusOf(order),
    ordered_at: order && isoTime(session.updatedAtMs),
    takings: order ? listTakings(order, timeZone) : [],
  };
}

/** Anyone can register an OAuth client under any name, so those are kept apart from the shop's own keys. */
async function platformsOf(platform: Platform, tx: Transaction, sources: Source[]): Promise<Map<string, string>> {
  const ids = [...new Set(sources.map(({ session }) => session.keyId))];
  const keys = await tx.key.findMany({ where: { id: { in: ids } } });
  return new Map(
    keys.map((key) => [key.id, unsealKey(platform, key).settings.name + (key.kind === 'grant' ? ' (OAuth)' : '')]),
  );
}

/** By shop id. A change of `time_zone` waits for the lock that `tx` holds, and then marks the shop's summaries stale. */
async function readTimeZones(tx: Transaction, sources: Source[]): Promise<Map<string, string>> {
  const shopIds = [...new Set(sources.map(({ session }) => session.shopId))];
  const rows = await tx.$queryRaw<{ id: string; time_zone: string | null }[]>`
    SELECT id, document::json ->> 'time_zone' AS time_zone FROM shops WHERE id = ANY (${shopIds}::text[])`;
  return new Map(rows.map((row) => [row.id, getTimeZone(row)]));
}

/** The totals lose what the old rows gave and gain what the new ones give, so saving a row twice changes nothing. */
const save = (tx: Transaction, summaries: object[]) => tx.$executeRaw`
  WITH fresh AS (SELECT * FROM jsonb_populate_recordset(NULL::summaries, ${JSON.stringify(summaries)}::jsonb)),
    moves AS (
      SELECT 1 AS sign, * FROM fresh
      UNION ALL SELECT -1, * FROM summaries WHERE id = ANY (ARRAY(SELECT id FROM fresh))),
    sessions AS (
      INSERT INTO daily_sessions AS d (shop_id, day, platform, stage, reason, sessions)
      SELECT shop_id, coalesce(created_on, (created_at AT TIME ZONE 'UTC')::date), platform, stage, reason, sum(sign)
      FROM moves WHERE stage IS NOT NULL GROUP BY 1, 2, 3, 4, 5 HAVING sum(sign) <> 0
      ON CONFLICT (shop_id, day, platform, stage, reason) DO UPDATE SET sessions = d.sessions + excluded.sessions),
    sales AS (
      INSERT INTO daily_sales AS d (shop_id, currency, day, orders, gross_minor, refunded_minor)
      SELECT shop_id, currency, day,
        sum(sign * coalesce(orders, 0)), sum(sign * coalesce(gross, 0)), sum(sign * coalesce(refunded, 0))
      FROM moves, jsonb_to_recordset(takings) AS t (day date, currency text, orders int, gross bigint, refunded bigint)
      GROUP BY 1, 2, 3
      ON CONFLICT (shop_id, currency, day) DO UPDATE SET orders = d.orders + excluded.orders,
        gross_minor = d.gross_minor + excluded.gross_minor, refunded_minor = d.refunded_minor + excluded.refunded_minor)
  INSERT INTO summaries SELECT * FROM fresh
  ON CONFLICT (id) DO UPDATE
  SET (revision, status, stage, reason, terms, watched, review_at, created_on, order_status, ordered_at, takings)
    = (excluded.revision, excluded.status, excluded.stage, excluded.reason, excluded.terms, excluded.watched,
       excluded.review_at, excluded.created_on, excluded.order_status, excluded.ordered_at, excluded.takings)`;

/** Brings these sessions' summaries, and the totals with them, up to what has been committed. */
export async function summarise(platform: Platform, sessionIds: string[]): Promise<void> {
  if (sessionIds.length === 0) return;
  await platform.prisma.$transaction(async (tx) => {
    // Processes take turns, and read only once it is theirs, so that none can save an older state over a newer.
    // Nor need this wait for the disk: what a crash loses of it is found and summarised again.
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended('summaries', 0)),
      set_config('synchronous_commit', 'off', true), set_config('jit', 'off', true),
      set_config('enable_seqscan', 'off', true)`;
    const sources = await readSources(tx, [...new Set(sessionIds)]);
    const unpaid = sources.flatMap(({ session }) => (session.status === 'completed' ? [] : session.id));
    const trails = await readTrails(tx, unpaid);
    const platforms = await platformsOf(platform, tx, sources);
    const timeZones = await readTimeZones(tx, sources);
    const summaries = sources.map((source) => {
      const { id, shopId, keyId } = source.session;
      return buildSummary(platform, source, timeZones.get(shopId), platforms.get(keyId), trails.get(id));
    });
    await save(tx, summaries);
  });
}
