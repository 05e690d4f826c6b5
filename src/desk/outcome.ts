import { Refusal } from '../core/refusal.ts';
import type { Session } from '../core/session.ts';

export const OUTCOMES = ['applied', 'stale', 'taken', 'failed', 'pending', 'not_found'] as const;

/** What came of carrying an action out. */
export interface Effect {
  status: (typeof OUTCOMES)[number];
  message: string;
  orderId?: string;
  sessionId?: string;
  link?: Pick<Session, 'id' | 'linkSecret'>;
  /** The action failed, but its case closes, since a `refund_failed` case now tracks the failure. */
  superseded?: boolean;
}

export interface Outcome extends Effect {
  proposalId: string;
  caseId?: string;
  actor?: string;
}

/** Returns the effect of an action that `summary` describes and that sent `refunds`. It has failed if any of them did. */
export function getRefundEffect(summary: string, refunds: readonly { status: string }[]): Effect {
  const statuses = new Set(refunds.map(({ status }) => status));
  if (statuses.has('failed')) {
    const message = `${summary} The refund failed, so the buyer has not been paid: see its refund_failed case.`;
    return { status: 'failed', message, superseded: true };
  }
  return { status: 'applied', message: statuses.has('pending') ? `${summary} The refund is still pending.` : summary };
}

export const stale = (what: string): Refusal => new Refusal('conflict', 'stale', what);
