import { owns } from '../authority/callers.ts';
import { notFound, Refusal } from '../core/refusal.ts';
import { isOverdue, type Session } from '../core/session.ts';
import { awaitsBuyer } from '../core/transitions.ts';
import { Conflict } from '../platform/database/store.ts';
import type { Context } from './context.ts';
import { expiryOf } from './holds.ts';
import { withdrawAttempt } from './paying.ts';
import type { Turn } from './perform.ts';

export const paymentInProgress = (): Refusal =>
  new Refusal(
    'busy',
    'payment_in_progress',
    'A payment for this session is under way. Get the session to see how it ends.',
  );

function alreadyEnded({ status }: Session): Refusal {
  const fix = status === 'completed' ? 'Only its order can be changed or canceled now.' : 'Create a new one.';
  return new Refusal('ended', `session_${status}`, `This session is already ${status}. ${fix}`);
}

/** Ends an attempt that waits for the buyer, and starts the turn again. Returns only if the provider would not let it. */
async function supersede(context: Context, turn: Turn, session: Session): Promise<void> {
  turn.insistOnFresh();
  const after = await withdrawAttempt(context, session);
  if (after.revision > session.revision) throw new Conflict('The waiting attempt has ended');
}

/** The caller's own session. One that has run out is marked so here. */
export async function currentSession(context: Context, turn: Turn, id: string): Promise<Session> {
  const session = await context.journal.latest(id, turn.fresh);
  if (!session || !owns(turn.caller.key, session)) throw notFound('checkout session');
  turn.found = session;
  if (awaitsBuyer(session.status) && turn.nowMs >= session.expiresAtMs) {
    await supersede(context, turn, session);
  }
  if (isOverdue(session, turn.nowMs)) {
    await context.store.commit(session.shopId, expiryOf(context, session, turn.nowMs));
    throw new Conflict('The session has just expired');
  }
  if (session.status === 'expired') {
    throw new Refusal('expired', 'session_expired', 'This session has expired. Create a new one.');
  }
  return session;
}

export function checkChangeable(session: Session): Session {
  if (session.status === 'completed' || session.status === 'canceled') throw alreadyEnded(session);
  if (session.status === 'in_progress') throw paymentInProgress();
  return session;
}

/** Returns only if the session is free to be changed. A payment under way wins; one that waits for the buyer loses. */
export async function makeWay(context: Context, turn: Turn, session: Session): Promise<void> {
  checkChangeable(session);
  if (!awaitsBuyer(session.status)) return;
  await supersede(context, turn, session);
  const message = 'The payment provider has not confirmed that the unfinished payment is cancelled. Try again.';
  throw new Refusal('unavailable', 'provider_unavailable', message);
}
