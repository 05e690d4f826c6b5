import type { Order } from '../core/order.ts';
import type { Session } from '../core/session.ts';
import { fromRow } from '../orders/orders.ts';
import type { Transaction } from '../platform/database/database.ts';
import type { Order as OrderRow } from '../platform/database/generated/client.ts';
import type { Step } from './progress.ts';

/** More than most sessions have in all. */
const STEPS_READ = 24;

/** A session as last written, and the order that it made. */
export interface Source {
  session: Session;
  order?: Order;
}

/** In the order asked for, and as of one moment. Those that retention has deleted are left out. */
export async function readSources(db: Transaction, sessionIds: string[]): Promise<Source[]> {
  const rows = await db.$queryRaw<(OrderRow & { state: string | null })[]>`
    SELECT o.id, o.revision, o.sale, o.history, o.provider, o.payment_reference AS "paymentReference",
      CASE WHEN o.id IS NULL THEN (
        SELECT state FROM journal WHERE session_id = s.id AND revision IS NOT NULL ORDER BY revision DESC LIMIT 1)
      END AS state
    FROM unnest(${sessionIds}::text[]) WITH ORDINALITY AS s (id, place)
    LEFT JOIN LATERAL (SELECT * FROM orders WHERE session_id = s.id LIMIT 1) o ON true
    ORDER BY place`;
  return rows.flatMap((row): Source[] => {
    if (!row.id) return row.state ? [{ session: JSON.parse(row.state) }] : [];
    const order = fromRow(row);
    return [{ session: order.sale, order }];
  });
}

/** Each session's last steps, oldest first. */
export async function readTrails(db: Transaction, sessionIds: string[]): Promise<Map<string, Step[]>> {
  const rows = await db.$queryRaw<{ id: string; kind: string; state: string }[]>`
    SELECT s.id, kind, state FROM unnest(${sessionIds}::text[]) AS s (id), LATERAL (
      SELECT kind, state, created_at, revision FROM journal WHERE session_id = s.id AND kind <> 'result'
      ORDER BY created_at DESC, revision DESC LIMIT ${STEPS_READ}) step
    ORDER BY created_at, revision`;
  const trails = new Map(sessionIds.map((id): [string, Step[]] => [id, []]));
  for (const { id, kind, state } of rows) {
    const stored = JSON.parse(state);
    trails.get(id)?.push(kind === 'session' ? stored : stored.code);
  }
  return trails;
}
