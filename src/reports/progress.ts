import { isOverdue, type Session, type Setback } from '../core/session.ts';
import { awaitsBuyer, type Status } from '../core/transitions.ts';

export const STAGES = ['opened', 'ready', 'payment_tried', 'ordered'] as const;

export type Stage = (typeof STAGES)[number];

/** A revision, or the code of a refusal. */
export type Step = Session | string;

const SETBACKS: Partial<Record<Setback['code'], string>> = {
  declined: 'payment_declined',
  not_sent: 'provider_unavailable',
};

const REFUSALS: Record<string, string> = { policy_denied: 'policy', out_of_stock: 'out_of_stock' };

/** A session is marked expired only when someone next asks for it, which for most is never. */
export const statusAt = (session: Session, nowMs: number): Status =>
  isOverdue(session, nowMs) ? 'expired' : session.status;

function stageAt({ status }: Session): Stage {
  if (status === 'completed') return 'ordered';
  if (status === 'in_progress' || awaitsBuyer(status)) return 'payment_tried';
  return status === 'ready_for_payment' || status === 'pending_approval' ? 'ready' : 'opened';
}

/** The furthest that it got. */
export function stageOf(latest: Session, trail: Step[]): Stage {
  const reached = [latest, ...trail].map((step) => (typeof step === 'string' ? 'opened' : stageAt(step)));
  return STAGES.findLast((stage) => reached.includes(stage)) ?? 'opened';
}

function troubleAt(step: Step): string | undefined {
  if (typeof step === 'string') return REFUSALS[step];
  if (step.setback) return SETBACKS[step.setback.code] ?? step.setback.code;
  return step.status === 'pending_approval' ? 'approval_unanswered' : undefined;
}

/** Why it ended unpaid: the agent's own word, or what still stood in its way, or the last thing to go wrong. */
export function reasonOf(latest: Session, trail: Step[]): string {
  const { signals, quote, approvals = [], status } = latest;
  const said = signals.intentTrace?.reason_code;
  if (typeof said === 'string') return said;
  const problems = quote.problems.map(({ code }) => code);
  const answered = !approvals.some((approval) => approval.status === 'pending');
  const troubles = trail.map(troubleAt).filter((code) => code && !(answered && code === 'approval_unanswered'));
  return (
    problems.find((code) => code === 'out_of_stock' || code === 'region_restricted') ??
    troubles.at(-1) ??
    (problems.length > 0 ? 'details_missing' : status === 'canceled' ? 'canceled' : 'expired')
  );
}
