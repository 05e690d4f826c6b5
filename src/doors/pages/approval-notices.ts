import { termsOf } from '../../checkout/policy/approvals.ts';
import { type Approval, isOfDuplicate, isPending, stillApplies } from '../../core/approvals.ts';
import type { Refusal } from '../../core/refusal.ts';
import type { Session } from '../../core/session.ts';
import { utcTime } from '../../platform/time.ts';

// What a buyer is told of policy and approvals. None of it names the approver: the agent can open these pages too.

export const awaited = ({ approvals = [] }: Session, nowMs: number): Approval[] =>
  approvals.filter((approval) => isPending(approval) && nowMs < approval.expiresAtMs);

function whoWasAsked(approval: Approval): string {
  if (!approval.approver) return "The shop's staff have to decide it.";
  if (isOfDuplicate(approval)) return "We have sent a mail to the other booking's buyer, to confirm it.";
  return approval.reasons.every(({ code }) => code === 'forfeits_money')
    ? "We have sent a mail to the buyer's own address. Open it to confirm."
    : 'The person who must approve it has been asked.';
}

export function waitingWords(session: Session, nowMs: number): string {
  const approvals = awaited(session, nowMs);
  const untilMs = Math.min(session.expiresAtMs, ...approvals.map(({ expiresAtMs }) => expiresAtMs));
  const rules = approvals.flatMap(({ reasons }) => reasons.map(({ rule }) => rule.text));
  const next = `Nothing has been charged. If it is approved by ${utcTime(untilMs)}, you can finish here.`;
  return [...new Set([...rules, ...approvals.map(whoWasAsked), next])].join(' ');
}

/** Where a checkout stands with its approver, once it no longer waits for them. */
export function approvalNotice(session: Session, nowMs: number): string | undefined {
  if (!session.approvals) return undefined;
  if (session.status === 'pending_approval') return 'Nobody approved this in time. Going ahead will ask again.';
  const terms = termsOf(session);
  const answers = session.approvals.filter((approval) => stillApplies(approval, terms, nowMs));
  const rejection = answers.find(({ status }) => status === 'rejected');
  if (!rejection) return answers.length > 0 ? 'This has been approved, and you can finish it now.' : undefined;
  const note = rejection.decision?.note;
  return `The approver has rejected this${note ? `, saying “${note}”` : ''}. Nothing was charged. Choose something else.`;
}

export const denialNotice = ({ message }: Refusal): string =>
  `Your spending policy does not allow this. ${message} Nothing was charged.`;
