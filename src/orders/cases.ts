import type { Clock } from '../platform/clock.ts';
import { at, type Change, defineChange } from '../platform/database/change.ts';
import type { Transaction } from '../platform/database/database.ts';
import type { Case } from '../platform/database/generated/client.ts';
import { newId } from '../platform/ids.ts';
import { type Job, job, type Topic } from '../platform/outbox.ts';
import { DAY_MS, MINUTE_MS } from '../platform/time.ts';

export type { Case };

export const CASE_KINDS = [
  'flight_disrupted',
  'hotels_full',
  'policy_mismatch',
  'payment_unsettled',
  'payment_unchecked',
  'payment_disputed',
  'tax_record',
  'refund_unsettled',
  'refund_failed',
  'booking_unsettled',
  'booking_unpaid',
  'supplier_refusing',
] as const;

export type CaseKind = (typeof CASE_KINDS)[number];

/** How long recovery works alone before it tells a person. It goes on working afterwards. */
export const CASE_AFTER_MS = 15 * MINUTE_MS;

/** No bank should take longer. A check that still has no answer ends, and a refund that is pending becomes a case. */
export const LONGEST_WAIT_MS = 14 * DAY_MS;

export const ADVISE: Topic<{ caseId: string }> = 'desk.advise';

/** The advisor may wait on a model, so it takes only a party's share of the workers. */
const ADVISOR = 'advisor';

export const advice = (caseId: string): Job => job(ADVISE, { caseId }, { party: ADVISOR });

interface Subject {
  id: string;
  shopId: string;
  sessionId?: string;
  orderId?: string | null;
  holderId?: string;
  matter?: object;
}

/**
 * One case for each stuck thing, however often recovery meets it. Trouble of another kind, or with another matter,
 * opens it again. The statement that opens it also stages its advice.
 */
export async function openCase(
  { prisma, clock }: { prisma: Transaction; clock: Clock },
  kind: CaseKind,
  { id, shopId, sessionId, orderId, holderId, matter = {} }: Subject,
  summary: string,
): Promise<void> {
  const now = clock.now();
  const opened = await prisma.$executeRaw`
    WITH opened AS (
      INSERT INTO cases AS c (id, shop_id, kind, subject_id, session_id, order_id, holder_id, summary, matter, created_at)
      VALUES (${newId('case')}, ${shopId}, ${kind}, ${id}, ${sessionId ?? null}, ${orderId ?? null}, ${holderId ?? null},
        ${summary}, ${JSON.stringify(matter)}, ${now})
      ON CONFLICT (subject_id) DO UPDATE SET kind = excluded.kind, summary = excluded.summary, matter = excluded.matter,
        round = c.round + 1, created_at = CASE WHEN c.closed_at IS NULL THEN c.created_at ELSE excluded.created_at END,
        closed_at = NULL, resolution = NULL, resolved_by = NULL, application_id = NULL, applied_rank = NULL
      WHERE (c.kind, c.matter) <> (excluded.kind, excluded.matter)
      RETURNING id)
    INSERT INTO outbox (id, shop_id, topic, payload, party, due_at, created_at)
    SELECT ${newId('job')}, ${shopId}, ${ADVISE}, json_build_object('caseId', id)::text, ${ADVISOR}, ${now}, ${now}
    FROM opened`;
  if (!opened) await prisma.case.updateMany({ where: { subjectId: id }, data: { summary } });
}

const closeRow = defineChange({
  name: 'cases_settled',
  columns: { subject_id: 'text', at_ms: 'bigint' },
  writes: {
    update: `UPDATE cases c SET closed_at = ${at('s.at_ms')}, resolution = 'settled'
      FROM cases_settled s WHERE c.subject_id = s.subject_id AND c.closed_at IS NULL`,
  },
});

export const closeSettledCase = (subjectId: string, nowMs: number): Change =>
  closeRow({ subject_id: subjectId, at_ms: nowMs });
