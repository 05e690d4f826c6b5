import type { Reason } from './policy.ts';

/** What is being asked for. */
export interface Terms {
  /** A hash of what is bought, and for whom. */
  subject: string;
  /** The policy versions in force. */
  stamp: string;
  /** What it costs: the amount due, or what a cancellation forfeits. */
  costMinor: number;
}

/** A person's yes to one quote under one policy version. It lives in its session, which makes one order at most. */
export interface Approval extends Terms {
  id: string;
  status: 'pending' | 'approved' | 'rejected';
  quoteId: string;
  toleranceMinor: number;
  reasons: Reason[];
  /** Who is asked. Without one, the shop's operators. */
  approver?: string;
  justification?: string;
  expiresAtMs: number;
  decision?: { by: string; atMs: number; note?: string };
}

export const stillApplies = (approval: Approval, terms: Omit<Terms, 'stamp'>, nowMs: number): boolean =>
  nowMs < approval.expiresAtMs &&
  approval.subject === terms.subject &&
  Math.abs(approval.costMinor - terms.costMinor) <= approval.toleranceMinor;

export const sameGround = (a: Reason, b: Reason): boolean =>
  a.code === b.code && a.effect === b.effect && a.rule.id === b.rule.id && a.rule.policy === b.rule.policy;

/** The approval that was asked for on this ground, whatever its answer. */
export const approvalOf = (approvals: readonly Approval[], reason: Reason, terms: Terms, nowMs: number) =>
  approvals.find(
    (approval) =>
      stillApplies(approval, terms, nowMs) &&
      approval.stamp === terms.stamp &&
      approval.reasons.some((asked) => sameGround(asked, reason)),
  );

/** Its approver is another booking's buyer, who may be a stranger to this one's. */
export const isOfDuplicate = ({ reasons }: Pick<Approval, 'reasons'>): boolean =>
  reasons.some(({ code }) => code === 'duplicate_booking');

export const isPending = ({ status }: Approval): boolean => status === 'pending';
