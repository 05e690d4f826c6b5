export type Status =
  | 'not_ready_for_payment'
  | 'ready_for_payment'
  | 'pending_approval'
  | 'in_progress'
  | 'authentication_required'
  | 'awaiting_payment'
  | 'completed'
  | 'canceled'
  | 'expired';

/**
 * Where a session may go from each status. Nothing leads from a live payment to `canceled` or `expired`: the attempt
 * has to end first, and only the provider can say how.
 */
export const TRANSITIONS: Readonly<Record<Status, readonly Status[]>> = {
  not_ready_for_payment: ['not_ready_for_payment', 'ready_for_payment', 'canceled', 'expired'],
  ready_for_payment: [
    'not_ready_for_payment',
    'ready_for_payment',
    'pending_approval',
    'in_progress',
    'canceled',
    'expired',
  ],
  pending_approval: ['not_ready_for_payment', 'ready_for_payment', 'pending_approval', 'canceled', 'expired'],
  in_progress: ['in_progress', 'completed', 'ready_for_payment', 'authentication_required', 'awaiting_payment'],
  authentication_required: ['in_progress', 'completed', 'ready_for_payment'],
  awaiting_payment: ['in_progress', 'completed', 'ready_for_payment'],
  completed: [],
  canceled: [],
  expired: [],
};

export const canMove = (from: Status, to: Status): boolean => TRANSITIONS[from].includes(to);

export const hasEnded = (status: Status): boolean => TRANSITIONS[status].length === 0;

/** The attempt is live but idle: at a 3-D Secure challenge, or behind a payment link. */
export const awaitsBuyer = (status: Status): boolean =>
  status === 'authentication_required' || status === 'awaiting_payment';
