import { BUDGET } from '../core/needs.ts';
import { Prisma } from '../platform/database/generated/client.ts';
import { firstIdAt } from '../platform/ids.ts';
import { DAY_MS } from '../platform/time.ts';
import { DEFAULT_TRACE_DAYS } from '../shops/document.ts';

const { sql } = Prisma;

/** For each shop, the time before which its traces are not kept. */
export type Cutoffs = Map<string, number>;

/** The rows of a table, which is `t` in the condition, that are no longer wanted. */
type Expiry = [table: string, condition: Prisma.Sql];

/**
 * Counters that are made on first use, so that a missing one is the same as one at zero. A day's or a month's budget
 * is not among them: a refund that bounces is charged to it again, and does not make it.
 */
const MADE_ON_USE = `^(${BUDGET}[^:]+:agent_session:|cabin:|seat:|room:|holds:|supplied:|order:)`;

/** Each captures the day or the month that a counter is for. */
const DATED = [
  '^(?:cabin|seat):[^:]+-([0-9]{8}):',
  '^room:.+:([0-9]{4}-[0-9]{2}-[0-9]{2})$',
  `^${BUDGET}[^:]+:(?:day|month):([0-9-]+)`,
];

function countersPast(cutoff: Prisma.Sql): Prisma.Sql {
  const dated = Prisma.join(DATED.map((pattern) => sql`substring(id FROM ${pattern}::text)`));
  // A month counts as its last day. An order's turn can only be asked for by a session, which is in the journal.
  return sql`(used = 0 AND id ~ ${MADE_ON_USE})
    OR rpad(replace(coalesce(${dated}), '-', ''), 8, '9') < to_char(${cutoff}, 'YYYYMMDD')
    OR (starts_with(id, 'order:') AND NOT EXISTS (SELECT FROM journal WHERE order_id = split_part(t.id, ':', 2)))
    OR (starts_with(id, 'journeys:')
      AND NOT EXISTS (SELECT FROM journeys WHERE shop_id = t.shop_id AND key = split_part(t.id, ':', 2)))`;
}

/** The attempts and payments that an open case is about. A provider's events name them. */
const UNDER_INQUIRY = sql`
  SELECT unnest(ARRAY[id, coalesce(payment_id, id)]) FROM attempts
  WHERE session_id IN (SELECT session_id FROM cases WHERE closed_at IS NULL)`;

/** In an order in which what refers to a row goes before it, or finds it gone. docs/data.md has every table's rule. */
export function expiries(cutoffs: Cutoffs, nowMs: number): Expiry[] {
  const now = new Date(nowMs);
  const usual = new Date(nowMs - DEFAULT_TRACE_DAYS * DAY_MS);
  const byShop = JSON.stringify(Object.fromEntries(Array.from(cutoffs, ([id, atMs]) => [id, new Date(atMs)])));
  // Some rows belong to no shop.
  const cutoff = sql`coalesce((${byShop}::jsonb ->> t.shop_id)::timestamptz, ${usual})`;
  const caseGone = sql`NOT EXISTS (SELECT FROM cases WHERE id = t.case_id)`;
  const monthAgoMs = nowMs - 30 * DAY_MS;
  return [
    ['journal', sql`session_id IS NULL AND created_at < ${cutoff}`],
    [
      'attempts',
      sql`ended_at < ${cutoff} AND step <> 'paid' AND NOT EXISTS (SELECT FROM journal WHERE session_id = t.session_id)
        AND NOT EXISTS (SELECT FROM refunds WHERE session_id = t.session_id)`,
    ],
    ['vault_tokens', sql`expires_at < ${new Date(nowMs - DAY_MS)} OR id < ${firstIdAt('vt', monthAgoMs)}`],
    ['carts', sql`expires_at < ${now}`],
    ['provider_events', sql`received_at < ${cutoff} AND coalesce(subject_id, '') NOT IN (${UNDER_INQUIRY})`],
    ['deliveries', sql`status <> 'waiting' AND tried_at < ${cutoff}`],
    ['cases', sql`closed_at < ${cutoff}`],
    ['advisor_runs', caseGone],
    ['case_applications', sql`outcome IS NOT NULL AND ${caseGone}`],
    ['counters', countersPast(cutoff)],
    ['payment_methods', sql`removed_at < ${cutoff}`],
    // An owner who shortens `trace_days` must not thereby shorten the record of what they did.
    ['audit_entries', sql`created_at < least(${cutoff}, ${usual})`],
    ['operator_sessions', sql`expires_at < now()`],
    ['operator_links', sql`expires_at < now()`],
    [
      'keys',
      sql`kind = 'grant' AND created_at < ${cutoff}
        AND (revoked_at < ${cutoff} OR NOT EXISTS (SELECT FROM oauth_records WHERE grant_id = t.id AND expires_at > ${now}))
        AND NOT EXISTS (SELECT FROM summaries WHERE key_id = t.id)
        AND NOT EXISTS (SELECT FROM cases WHERE holder_id = t.person_id)`,
    ],
    [
      'people',
      sql`id < ${firstIdAt('person', monthAgoMs)} AND NOT EXISTS (SELECT FROM keys WHERE person_id = t.id)
        AND NOT EXISTS (SELECT FROM sign_in_codes WHERE shop_id = t.shop_id AND email = t.email)`,
    ],
  ];
}
