import { type Approval, isPending, stillApplies, type Terms } from '../../core/approvals.ts';
import { lossOf } from '../../core/exchange.ts';
import { notFound, Refusal } from '../../core/refusal.ts';
import { advance, contactOf, isOverdue, readiness, type Session } from '../../core/session.ts';
import { canMove } from '../../core/transitions.ts';
import { at, type Change, defineChange } from '../../platform/database/change.ts';
import type { Origin } from '../../platform/idempotency.ts';
import { job, type Topic } from '../../platform/outbox.ts';
import { sha256 } from '../../platform/secrets.ts';
import type { Context } from '../context.ts';

// An approval lives in its session, so a claim needs no read to find it, and a decision collides with a racing update.
// Its row is a copy, for lists and for the approver's page.

const MAX_TRIES = 8;

/** Staged when an approval is opened for someone who has an address. */
export const ASK_APPROVER: Topic<{ approvalId: string }> = 'approval.ask';

const saveRow = defineChange({
  name: 'approvals_saved',
  columns: {
    id: 'text',
    shop_id: 'text',
    session_id: 'text',
    revision: 'int',
    status: 'text',
    content: 'text',
    expires_ms: 'bigint',
  },
  writes: {
    upsert: `INSERT INTO approvals (id, shop_id, session_id, revision, status, content, expires_at)
      SELECT id, shop_id, session_id, revision, status, content, ${at('expires_ms')} FROM approvals_saved
      ON CONFLICT (id) DO UPDATE SET status = excluded.status, content = excluded.content`,
  },
});

const saved = (session: Session, approval: Approval, status: string = approval.status): Change =>
  saveRow({
    id: approval.id,
    shop_id: session.shopId,
    session_id: session.id,
    revision: session.revision,
    status,
    content: JSON.stringify(approval),
    expires_ms: approval.expiresAtMs,
  });

/** Sealing a passport again, as a rotation does, makes it no other passport. */
const withoutSeals = (field: string, value: unknown): unknown => (field === 'sealedNumber' ? undefined : value);

export function termsOf({ intent, quote }: Session): Omit<Terms, 'stamp'> {
  const { items, wishes, address, amends, buyer, recipient } = intent;
  // Where nothing is shipped, the email is the address.
  const mailed = quote.booking || quote.lines.some(({ digital }) => digital);
  const emails = mailed ? [contactOf({ intent }).email, recipient?.email].map((email) => email?.toLowerCase()) : [];
  const company = [buyer?.company?.name, buyer?.company?.taxId];
  return {
    subject: sha256(JSON.stringify([items, wishes, address, amends, quote.shippingId, emails, company], withoutSeals)),
    costMinor: quote.totalMinor + lossOf(quote),
  };
}

/** Goes in the commit that appends the revision which holds the approval. */
export const opened = ({ outbox }: Context, session: Session, approval: Approval): Change[] => [
  saved(session, approval),
  ...(approval.approver
    ? [outbox.stage(session.shopId, job(ASK_APPROVER, { approvalId: approval.id }, { party: 'mail' }))]
    : []),
];

/** Takes back from their approvers the questions that are no longer being asked. */
export const withdrawn = (session: Session, approvals: readonly Approval[]): Change[] =>
  approvals.filter(isPending).map((approval) => saved(session, approval, 'withdrawn'));

/** A revision with a new quote still waits for the approvals that fit it. An answer is kept even if it does not. */
export function withApprovals(next: Session, nowMs: number): [next: Session, ...changes: Change[]] {
  if (!next.approvals) return [next];
  const terms = termsOf(next);
  const stale = next.approvals.filter((approval) => isPending(approval) && !stillApplies(approval, terms, nowMs));
  const approvals = next.approvals.filter((approval) => !stale.includes(approval));
  const waits = next.status === 'ready_for_payment' && approvals.some(isPending);
  return [{ ...next, approvals, status: waits ? 'pending_approval' : next.status }, ...withdrawn(next, stale)];
}

interface Decision {
  approved: boolean;
  /** The approver's email, or `admin`. */
  by: string;
  note?: string;
}

function decided(session: Session, approval: Approval, { approved, by, note }: Decision, atMs: number) {
  const answer: Approval = { ...approval, status: approved ? 'approved' : 'rejected', decision: { by, atMs, note } };
  const others = (session.approvals ?? []).filter(({ id }) => id !== approval.id);
  // One no is enough, so nobody else need be asked.
  const moot = approved ? [] : others.filter(isPending);
  const approvals = [...others.filter((other) => !moot.includes(other)), answer];
  const status = !approved
    ? 'not_ready_for_payment'
    : approvals.some(isPending)
      ? session.status
      : readiness(session.quote);
  const message = `The approver has rejected it${note ? `, saying ${JSON.stringify(note)}` : ''}. Nothing was charged.`;
  const setback = approved ? undefined : { code: 'approval_rejected' as const, message };
  const next = advance(session, status, atMs, { approvals, setback: setback ?? session.setback });
  return { next, changes: [saved(next, answer), ...withdrawn(next, moot)] };
}

/** Charges nothing: the session waits for its agent. The same decision again changes nothing. */
export async function decideApproval(context: Context, shopId: string, id: string, decision: Decision): Promise<void> {
  const row = await context.prisma.approval.findFirst({ where: { id, shopId } });
  if (!row) throw notFound('approval');
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const nowMs = context.clock.nowMs();
    const session = await context.journal.latest(row.sessionId, true);
    const approval = session?.approvals?.find((each) => each.id === id);
    if (approval && !isPending(approval)) {
      if ((approval.status === 'approved') === decision.approved) return;
      throw new Refusal('conflict', 'already_decided', `It has already been ${approval.status}.`);
    }
    if (nowMs >= row.expiresAt.getTime() || (session && isOverdue(session, nowMs))) {
      throw new Refusal('expired', 'approval_expired', 'This request has expired.');
    }
    if (!approval || !session || !canMove(session.status, 'expired')) {
      throw new Refusal(
        'conflict',
        'approval_withdrawn',
        'This request was withdrawn: its checkout has changed or ended.',
      );
    }
    const { next, changes } = decided(session, approval, decision, nowMs);
    const origin: Origin = {
      actor: decision.by,
      operation: 'decide_approval',
      trace: { input: { approval_id: id, ...decision } },
    };
    if (await context.store.tryCommit(shopId, [...changes, context.journal.append(origin, next)])) return;
  }
  throw new Refusal('busy', 'too_many_changes', 'Other requests keep changing this checkout. Try again.');
}
