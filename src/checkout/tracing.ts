import type { Order } from '../core/order.ts';
import { notFound, Refusal } from '../core/refusal.ts';
import type { Session } from '../core/session.ts';
import { hasEnded } from '../core/transitions.ts';
import type { Page, PageRequest } from '../platform/paging.ts';
import type { Context } from './context.ts';

/** More than an order is ever changed, or asked to be. */
const MAX_SESSIONS = 200;

/** A journal row, as the trace reads it. */
export interface TraceRow {
  key: string;
  sessionId: string | null;
  revision: number | null;
  actor: string;
  operation: string;
  kind: string;
  state: string;
  trace: string | null;
  createdAt: Date;
}

interface Subject {
  shopId: string;
  sessionIds: string[];
  orderId?: string;
  /** Whose credentials' refusals are shown, for as long as each was open, though they named no session. */
  around: Session[];
}

const endOf = ({ status, updatedAtMs, expiresAtMs }: Session): number =>
  status === 'expired' ? expiresAtMs : hasEnded(status) ? updatedAtMs : expiresAtMs;

const cursorAfter = ({ createdAt, revision, key }: TraceRow): string =>
  `${createdAt.getTime()}.${revision ?? -1}.${key}`;

function placeOf(cursor = '0.-1.'): [at: string, revision: number, key: string] {
  const [, atMs, revision, key = ''] = /^(\d{1,14})\.(-1|\d{1,9})\.([\w-]*)$/.exec(cursor) ?? [];
  if (!atMs) throw new Refusal('invalid', 'invalid', 'cursor must be the next_cursor of a trace.', '$.cursor');
  return [new Date(Number(atMs)).toISOString(), Number(revision), key];
}

/** Oldest first. Each of the three kinds of row is found by an index of its own. */
async function readTrace(
  { prisma }: Context,
  subject: Subject,
  { limit, cursor }: PageRequest,
): Promise<Page<TraceRow>> {
  const { shopId, sessionIds, orderId = '', around } = subject;
  const [at, revision, key] = placeOf(cursor);
  const lives = around.map((session) => ({
    actor: session.keyId,
    began: new Date(session.createdAtMs),
    ended: new Date(endOf(session)),
  }));
  const rows = await prisma.$queryRaw<TraceRow[]>`
    SELECT key, session_id AS "sessionId", revision, actor, operation, kind, state, trace, created_at AS "createdAt"
    FROM journal
    WHERE key IN (
        SELECT key FROM journal WHERE session_id = ANY(${sessionIds}::text[])
        UNION SELECT key FROM journal WHERE order_id = ${orderId}
        UNION SELECT j.key
          FROM json_to_recordset(${JSON.stringify(lives)}::json) AS life(actor text, began timestamptz, ended timestamptz)
          JOIN journal j ON j.shop_id = ${shopId} AND j.actor = life.actor AND j.created_at BETWEEN began AND ended
          WHERE j.session_id IS NULL AND j.kind = 'refusal')
      AND shop_id = ${shopId}
      AND (created_at, coalesce(revision, -1), key) > (${at}::timestamptz, ${revision}::int, ${key}::text)
    ORDER BY created_at, coalesce(revision, -1), key
    LIMIT ${limit + 1}`;
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { data: rows.slice(0, limit), nextCursor: last ? cursorAfter(last) : null };
}

export async function sessionTrace(context: Context, shopId: string, id: string, page: PageRequest) {
  const session = await context.journal.latest(id, true);
  if (session?.shopId !== shopId) throw notFound('checkout session');
  return readTrace(context, { shopId, sessionIds: [id], around: [session] }, page);
}

/** The session that made an order, and those that changed it or asked to. */
async function subjectOf({ prisma }: Context, { id: orderId, sale }: Order): Promise<Subject> {
  const later = await prisma.journalEntry.groupBy({
    by: ['sessionId'],
    where: { orderId, sessionId: { not: null } },
    orderBy: { sessionId: 'desc' },
    take: MAX_SESSIONS,
  });
  const sessionIds = [sale.id, ...later.flatMap(({ sessionId }) => sessionId ?? [])];
  return { shopId: sale.shopId, sessionIds, orderId, around: [] };
}

export async function orderTrace(context: Context, order: Order, page: PageRequest): Promise<Page<TraceRow>> {
  return readTrace(context, { ...(await subjectOf(context, order)), around: [order.sale] }, page);
}

/** One key may serve many buyers, so a refusal that named neither session nor order may be someone else's. */
export async function travellersTrace(context: Context, order: Order, page: PageRequest): Promise<Page<TraceRow>> {
  return readTrace(context, await subjectOf(context, order), page);
}
