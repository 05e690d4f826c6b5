import { setTimeout as sleep } from 'node:timers/promises';
import { COMMITTED_BY, purposeOf } from '../core/exchange.ts';
import { Refusal } from '../core/refusal.ts';
import { advance, type Buyer, type Session } from '../core/session.ts';
import { awaitsBuyer } from '../core/transitions.ts';
import { Conflict } from '../platform/database/store.ts';
import { type Answer, inFlight } from '../platform/idempotency.ts';
import { SECOND_MS } from '../platform/time.ts';
import { currentSession, makeWay, paymentInProgress } from './access.ts';
import { type Attempt, findAttempt, leaseAttempt, stepAttempt } from './attempts.ts';
import { type Claim, type Completion, claim, detailsOf } from './claiming.ts';
import type { Context } from './context.ts';
import { runAttempt } from './paying.ts';
import { type Call, perform, type Turn } from './perform.ts';
import { stillCleared } from './policy/governing.ts';
import { cardProvider } from './vault.ts';

/** How long a completion waits for a rival's payment, so that both can be given the one order. */
const RIVAL_WAIT_MS = 5 * SECOND_MS;

async function waitForRival(turn: Turn, startedAtMs: number): Promise<never> {
  turn.insistOnFresh();
  const waitedMs = Date.now() - startedAtMs;
  if (waitedMs >= RIVAL_WAIT_MS) throw paymentInProgress();
  await sleep(Math.max(20, waitedMs / 4));
  throw new Conflict('A rival payment may have ended');
}

/** A tax id changes the quote, and the payment that is being authenticated is for the quote as it stands. */
const withoutCompany = (buyer?: Buyer): Buyer | undefined => buyer && { ...buyer, company: undefined };

/**
 * Carries on with the payment that asked for 3-D Secure, so that there is still only one that can succeed. Answers
 * undefined where that payment has to make way instead: the check failed, another card is offered, or policy now objects.
 */
async function answerChallenge(
  context: Context,
  turn: Turn,
  session: Session,
  completion: Completion,
): Promise<Claim | undefined> {
  const waiting = session.attempt && (await findAttempt(context, session.shopId, session.attempt.id));
  if (!waiting?.request) throw new Conflict('The waiting attempt has ended');
  const sameToken = completion.token === (session.attempt?.vaultTokenId ?? waiting.request.instrument?.token);
  const { authentication } = completion;
  const canAuthenticate = completion.canAuthenticate && session.terms.acquirer;
  if (!authentication && (canAuthenticate || sameToken)) {
    const advice = canAuthenticate ? 'Send its result with the payment, send' : 'Send';
    const message = `The card's issuer asks for 3-D Secure. ${advice} the buyer to the session's link, or update the session to pay another way.`;
    throw new Refusal('invalid', 'requires_3ds', message, 'authentication');
  }
  if (!sameToken || !authentication?.proof || turn.nowMs >= session.expiresAtMs) return undefined;
  const next = advance(
    session,
    'in_progress',
    turn.nowMs,
    detailsOf(session, { ...completion, buyer: withoutCompany(completion.buyer) }),
  );
  if (!(await stillCleared(context, turn, next))) return undefined;
  const request = { ...waiting.request, proof: authentication.proof };
  const attempt: Attempt = { ...waiting, step: 'authenticate', revision: next.revision, request };
  return { session: turn.append(next, stepAttempt(context, attempt)), attempt };
}

function checkPurpose(session: Session, { purpose }: Completion): void {
  const kind = purposeOf(session);
  if (purpose === 'approval' || kind === (purpose ?? 'purchase')) return;
  const message = `This is a quote for a ${kind}. Commit it with ${COMMITTED_BY[kind]}.`;
  throw new Refusal('invalid', 'wrong_kind_of_quote', message);
}

async function decide(
  context: Context,
  turn: Turn,
  id: string,
  completion: Completion,
  startedAtMs: number,
): Promise<Claim> {
  const session = await currentSession(context, turn, id);
  const { link, quoteId } = completion;
  if (!link) checkPurpose(session, completion);
  if (session.status === 'completed') return { session };
  if (session.status === 'in_progress') return waitForRival(turn, startedAtMs);
  if (quoteId !== undefined && quoteId !== session.quote.id) {
    const message = `That quote has been replaced by ${session.quote.id}. Nothing was charged. Get the checkout, show it to the buyer, and confirm that one.`;
    throw new Refusal('conflict', 'quote_changed', message, 'quote_id');
  }
  // Asking again without a token must not cost the buyer the payment that they have begun.
  if (quoteId && !link && !completion.token && awaitsBuyer(session.status)) return { session };
  // Pressing pay twice leads to the same link.
  if (link && session.status === 'awaiting_payment' && session.attempt?.provider === link.provider) return { session };
  const resumed =
    !link &&
    session.status === 'authentication_required' &&
    (await answerChallenge(context, turn, session, completion));
  if (resumed) return resumed;
  // A token that this shop cannot take must not cost the buyer their open link.
  if (!link && session.status === 'awaiting_payment') cardProvider(turn.caller.shop);
  await makeWay(context, turn, session);
  return claim(context, turn, session, completion);
}

/** Claim, pay, finalise. A retry of a request whose payment is unsettled takes up that same attempt. */
export async function completeSession(
  context: Context,
  call: Call,
  id: string,
  completion: Completion,
): Promise<Answer<Session>> {
  const startedAtMs = Date.now();
  let claimed: Attempt | undefined;
  let { shop } = call.caller;
  const answer = await perform(context, call, async (turn) => {
    const { session, attempt } = await decide(context, turn, id, completion, startedAtMs);
    claimed = attempt;
    shop = turn.caller.shop;
    return session;
  });
  const { status, attempt: live, shopId } = answer.value;
  if (status !== 'in_progress' || !live) return answer;

  const attempt = answer.replayed ? await leaseAttempt(context, live.id) : claimed;
  // Its first answer may have been this very one, since a slow booking is finished in the background.
  if (!attempt && answer.value.quote.supplied) return answer;
  if (!attempt) throw inFlight();
  if (answer.replayed) shop = await context.shops.read(shopId);
  const { session, unknown } = await runAttempt(context, shop, attempt);
  if (session.setback?.code === 'not_sent')
    throw new Refusal('unavailable', 'provider_unavailable', session.setback.message);
  if (unknown && session.status === 'in_progress') {
    const message = `The ${unknown === 'payment' ? 'payment provider' : 'supplier'} has not answered yet. The ${unknown} will be settled without you: retry with the same Idempotency-Key, or get the session.`;
    throw new Refusal('unavailable', `${unknown}_outcome_unknown`, message, undefined, 2);
  }
  return { value: session, replayed: false };
}
