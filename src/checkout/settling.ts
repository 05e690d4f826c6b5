import { advance, type Session, type Setback } from '../core/session.ts';
import { closeSettledCase } from '../orders/cases.ts';
import { partyOf } from '../payments/party.ts';
import type { Authorised, Notice, Paid } from '../payments/port.ts';
import type { Change } from '../platform/database/change.ts';
import { type Job, job, type Topic } from '../platform/outbox.ts';
import { DAY_MS, HOUR_MS, SECOND_MS } from '../platform/time.ts';
import { type Attempt, endAttempt, stepAttempt } from './attempts.ts';
import { close } from './closing.ts';
import type { Context } from './context.ts';
import { postHolds, unpinHolds } from './holds.ts';
import { bookingChecksOf } from './supply/strays.ts';

/** Asks the provider about an attempt's payment again, and refunds it if it has no order. */
export const CHECK_PAYMENT: Topic<NonNullable<Notice['payment']>> = 'payment.check';

/** A bank may confirm a payment three days after it seemed to fail, and its webhook may never come. */
export const RECHECKS_MS = [HOUR_MS, DAY_MS, 4 * DAY_MS];
const FIRST_POLL_MS = 5 * SECOND_MS;
const MAX_TRIES = 4;

type Decision = [next: Session, ...changes: Change[]];
type Settlement = (session: Session, nowMs: number) => Decision | undefined | Promise<Decision>;

/**
 * Appends what an attempt's outcome means for its session, unless another process has done so first. Answers the
 * session as it then stands, and whether this call changed it.
 */
async function settle(context: Context, attempt: Attempt, decide: Settlement) {
  for (let tries = 1; ; tries++) {
    const fresh = tries > 1;
    const session = await context.journal.latest(attempt.sessionId, fresh);
    if (!session) throw new Error(`Attempt ${attempt.id} has no session`);
    const decision = session.attempt?.id === attempt.id ? await decide(session, context.clock.nowMs()) : undefined;
    if (fresh && (!decision || tries > MAX_TRIES)) return { session, changed: false };
    if (!decision) continue;
    const [next, ...changes] = decision;
    // Only an attempt that needed recovery can have a case.
    if (attempt.leases > 1 && next.status !== 'in_progress')
      changes.push(closeSettledCase(attempt.id, next.updatedAtMs));
    changes.push(context.journal.append({ actor: 'tillgate', operation: 'settle' }, next));
    if (await context.store.tryCommit(session.shopId, changes)) return { session: next, changed: true };
  }
}

const spend = ({ spentTokens, attempt }: Session): string[] =>
  attempt?.vaultTokenId ? [...spentTokens, attempt.vaultTokenId] : spentTokens;

const checkOf = (attempt: Attempt, { reference, paymentId }: Partial<Paid | Authorised>): Job =>
  job(CHECK_PAYMENT, { attemptId: attempt.id, reference, paymentId }, { party: partyOf(attempt) });

export const rechecksOf = (attempt: Attempt, delaysMs = RECHECKS_MS): Job[] =>
  delaysMs.map((delayMs) => job(CHECK_PAYMENT, { attemptId: attempt.id }, { delayMs, party: partyOf(attempt) }));

/** Jobs that send back whatever an attempt took or authorised. */
export const returning = (attempt: Attempt, money: Partial<Paid | Authorised> = {}): Job[] => [
  checkOf(attempt, money),
  ...rechecksOf(attempt),
];

/** For money that found its attempt ended. Whoever ended it may have taken it for unpaid. */
export const checkLater = ({ store, outbox }: Context, attempt: Attempt, money: Paid | Authorised): Promise<void> =>
  store.commit(attempt.shopId, [outbox.stage(attempt.shopId, checkOf(attempt, money))]);

/** What must follow when an attempt ends unpaid after its quote has gone to a supplier. */
function unwinding(attempt: Attempt, setback: Setback | undefined, afterRefusal: Job[]): Job[] {
  const { money } = attempt.request?.sent ?? {};
  const doubts = setback?.code === 'not_booked' ? afterRefusal : bookingChecksOf(attempt, [0, ...RECHECKS_MS]);
  return money ? [...returning(attempt, money), ...doubts] : doubts;
}

const ORDER_CHANGED: Setback = {
  code: 'declined',
  message: 'The shop changed the order meanwhile, so this change was not made. Any payment for it is being refunded.',
};

function undoing(
  { outbox }: Context,
  attempt: Attempt,
  session: Session,
  nowMs: number,
  setback: Setback | undefined,
  jobs: Job[],
): Decision {
  const ending = setback?.code === 'not_sent' ? 'not_sent' : 'rejected';
  const spentTokens = ending === 'not_sent' ? session.spentTokens : spend(session);
  return [
    advance(session, 'ready_for_payment', nowMs, { attempt: undefined, setback, spentTokens }),
    endAttempt(attempt, ending, nowMs),
    ...unpinHolds(session),
    ...(attempt.request?.sent ? unwinding(attempt, setback, jobs) : jobs).map((work) =>
      outbox.stage(session.shopId, work),
    ),
  ];
}

/** The third step of completing: the order, the posted holds and what follows from a sale, in one commit. */
export async function finalise(context: Context, attempt: Attempt, paid?: Paid): Promise<Session> {
  const { shopId } = attempt;
  const payment = paid && { provider: attempt.provider, reference: paid.paymentId };
  const { session, changed } = await settle(context, attempt, async (session, nowMs) => {
    const closed = await close(
      context,
      session,
      { spentTokens: spend(session), payment, receipt: attempt.request?.receipt },
      nowMs,
    );
    if (!closed) return undoing(context, attempt, session, nowMs, ORDER_CHANGED, paid ? returning(attempt, paid) : []);
    closed.push(endAttempt(attempt, 'paid', nowMs, paid?.paymentId), ...postHolds(session));
    // A link that has been paid may take more money, or may have already.
    const jobs = attempt.by === 'link' ? rechecksOf(attempt, paid?.others ? [0, ...RECHECKS_MS] : RECHECKS_MS) : [];
    for (const work of jobs) closed.push(context.outbox.stage(shopId, work));
    return closed;
  });
  if (!changed && paid) await checkLater(context, attempt, paid);
  return session;
}

/** The claim's undo. Only for a payment that took no money, or whose money one of these jobs will send back. */
export async function undo(
  context: Context,
  attempt: Attempt,
  setback?: Setback,
  // Whatever the buyer has been to the provider's page for, they may yet contrive to pay.
  jobs = attempt.step === 'awaiting_buyer' ? rechecksOf(attempt) : [],
): Promise<Session> {
  const { session } = await settle(context, attempt, (session, nowMs) => {
    // "It took no money" holds only for the step that was tried. Another worker may since have shown the buyer a
    // link, or passed a checkpoint on the way to a booking.
    const outdated = session.revision !== attempt.revision;
    if (outdated && (jobs.length === 0 || session.attempt?.withSupplier)) return undefined;
    return undoing(context, attempt, session, nowMs, setback, jobs);
  });
  return session;
}

/** Saves the attempt's next step towards a booking. Only the one caller that gets the attempt back may take it. */
export async function checkpoint(
  context: Context,
  stepped: Attempt,
  busyMs?: number,
): Promise<{ session: Session; attempt?: Attempt }> {
  const { session, changed } = await settle(context, stepped, (session, nowMs) => {
    const { attempt, revision } = session;
    if (!attempt || (stepped.step === 'book' ? attempt.withSupplier : revision !== stepped.revision)) return undefined;
    const next = advance(session, 'in_progress', nowMs, {
      attempt: { ...attempt, url: undefined, withSupplier: true },
    });
    return [next, stepAttempt(context, { ...stepped, revision: next.revision }, { busyMs })];
  });
  return { session, attempt: changed ? { ...stepped, revision: session.revision } : undefined };
}

/** Keeps the holds pinned while the buyer is at the provider's page or the issuer's. Recovery polls meanwhile. */
export async function awaitBuyer(
  context: Context,
  attempt: Attempt,
  { url, cardBrand }: { url?: string; cardBrand?: string },
): Promise<Session> {
  const { session } = await settle(context, attempt, (session, nowMs) => {
    // A slow reply to an earlier step says nothing about the present one.
    if (session.revision !== attempt.revision || !session.attempt) return undefined;
    const status = attempt.by === 'link' ? 'awaiting_payment' : 'authentication_required';
    const next = advance(session, status, nowMs, { attempt: { ...session.attempt, url, cardBrand } });
    return [
      next,
      stepAttempt(
        context,
        { ...attempt, step: 'awaiting_buyer', revision: next.revision },
        { sleepUntilMs: nowMs + FIRST_POLL_MS },
      ),
    ];
  });
  return session;
}

/** The link can no longer be paid, and a bank is deciding on a try. The buyer is not to be sent there again. */
export async function awaitBank(context: Context, attempt: Attempt): Promise<void> {
  await settle(context, attempt, (session, nowMs) => {
    if (session.status !== 'awaiting_payment' || !session.attempt) return undefined;
    return [advance(session, 'in_progress', nowMs, { attempt: { ...session.attempt, url: undefined } })];
  });
}
