import type { Session } from '../core/session.ts';
import { CASE_AFTER_MS, openCase } from '../orders/cases.ts';
import { backoffMs, MINUTE_MS, SECOND_MS } from '../platform/time.ts';
import { type Attempt, postponeAttempt } from './attempts.ts';
import type { Context } from './context.ts';

const MAX_PAUSE_MS = 10 * MINUTE_MS;
/** How seldom we ask again, in case a webhook never comes. */
export const MAX_POLL_MS = 20 * SECOND_MS;

/** Where a run has left an attempt's session. */
export interface Progress {
  session: Session;
  /** Who has not said what became of our request. */
  unknown?: 'payment' | 'booking';
}

export async function sessionOf(context: Context, attempt: Attempt): Promise<Session> {
  const session = await context.journal.latest(attempt.sessionId, true);
  if (!session) throw new Error(`Attempt ${attempt.id} has no session`);
  return session;
}

/** Nothing is released and nothing is guessed: the attempt sleeps, and in the end a person is told. */
export async function putOff(
  context: Context,
  attempt: Attempt,
  kind: 'payment_unsettled' | 'booking_unsettled',
  summary: string,
): Promise<Session> {
  const nowMs = context.clock.nowMs();
  const overdue = nowMs - (attempt.request?.sent?.atMs ?? attempt.createdAtMs) >= CASE_AFTER_MS;
  await postponeAttempt(context, attempt, nowMs + backoffMs(attempt.leases, overdue ? MAX_PAUSE_MS : MAX_POLL_MS));
  context.log.warn({ attempt: attempt.id, session: attempt.sessionId, summary }, 'An attempt is not settled yet');
  const session = await sessionOf(context, attempt);
  if (overdue && session.attempt?.id === attempt.id) await openCase(context, kind, attempt, summary);
  return session;
}
