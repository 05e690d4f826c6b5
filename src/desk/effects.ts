import { refundIdFor } from '../checkout/changes/exchanging.ts';
import { commitQuote } from '../checkout/changes/servicing.ts';
import type { Completion } from '../checkout/claiming.ts';
import type { Context } from '../checkout/context.ts';
import { latestEndOf, withHolds } from '../checkout/holds.ts';
import { type Call, perform, type Turn } from '../checkout/perform.ts';
import { opened, withApprovals } from '../checkout/policy/approvals.ts';
import type { Approval } from '../core/approvals.ts';
import { displayMoney } from '../core/display-money.ts';
import { versionOf } from '../core/exchange.ts';
import type { Order } from '../core/order.ts';
import { endOf } from '../core/quote.ts';
import { refundsFrom } from '../core/refunding.ts';
import { Refusal } from '../core/refusal.ts';
import type { Session } from '../core/session.ts';
import { getOrder } from '../orders/orders.ts';
import type { CaseApplication } from '../platform/database/generated/client.ts';
import { idempotencyOf, inFlight, type Origin } from '../platform/idempotency.ts';
import { newId } from '../platform/ids.ts';
import { DAY_MS } from '../platform/time.ts';
import type { CheckoutAction, RemedyAction } from './actions.ts';
import { type Dossier, dossierOf } from './dossier.ts';
import { type Draft, draftCheckout } from './drafting.ts';
import { type Effect, getRefundEffect, stale } from './outcome.ts';
import { draftRemedy } from './remedies.ts';

// Each step has an idempotency key of its application's, so whoever takes it up after a crash repeats nothing.

/** A checkout made at 2 a.m. has to last until its traveller wakes. It is priced again when they pay. */
const LINK_LIFETIME_MS = DAY_MS;

export const originFor = ({ secrets }: Context, { id, actor }: CaseApplication, step: string): Origin => ({
  actor,
  operation: 'apply_proposal',
  idempotency: idempotencyOf(secrets, 'desk', step, id, {}),
});

function callFor(context: Context, application: CaseApplication, { caller, matter }: Dossier, step: string): Call {
  if (!caller) throw stale('The credential has been revoked.');
  const input = { case_id: application.caseId, step };
  return { ...originFor(context, application, step), caller, input, agentSession: matter.agentSession };
}

type Quoting = (turn: Turn, dossier: Dossier) => Promise<Session>;

/** Makes the session, once. */
async function quoteOnce(context: Context, application: CaseApplication, dossier: Dossier, quote: Quoting) {
  const made = application.sessionId && (await context.journal.latest(application.sessionId, true));
  if (made) return made;
  const { value } = await perform(context, callFor(context, application, dossier, 'quote'), async (turn) =>
    quote(turn, turn.fresh ? await dossierOf(context, application.caseId) : dossier),
  );
  await context.prisma.caseApplication.update({ where: { id: application.id }, data: { sessionId: value.id } });
  return value;
}

const isClaimed = ({ status }: Session): boolean => status === 'completed' || status === 'in_progress';

/** Answers the session as that leaves it. A payment whose outcome is unknown is left to recovery, like any other. */
async function commit(
  context: Context,
  application: CaseApplication,
  dossier: Dossier,
  session: Session,
  how: Completion,
): Promise<Session> {
  if (isClaimed(session)) return session;
  try {
    const call = callFor(context, application, dossier, 'commit');
    return (await commitQuote(context, call, { ...how, quoteId: session.quote.id })).value;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const latest = (await context.journal.latest(session.id, true)) as Session;
    if (isClaimed(latest) || error.kind === 'unavailable') return latest;
    throw error;
  }
}

const obstacleIn = ({ setback, quote }: Session): string =>
  quote.problems[0]?.message ?? setback?.message ?? 'The quote has changed.';

function checkPrice(wasMinor: number, nowMinor: number, currency: string): void {
  const [was, now] = [wasMinor, nowMinor].map((amountMinor) => displayMoney(amountMinor, currency));
  if (wasMinor !== nowMinor) throw stale(`The amount was ${was} and is now ${now}.`);
}

export function checkOrder(order: Order | undefined, version: number): asserts order is Order {
  if (!order || versionOf(order) !== version) throw stale('The order has changed since this was proposed.');
}

export async function applyRemedy(
  context: Context,
  application: CaseApplication,
  dossier: Dossier,
  action: RemedyAction,
): Promise<Effect> {
  const quoted = await quoteOnce(context, application, dossier, async (turn, { order, currency }) => {
    checkOrder(order, action.orderVersion);
    const session = await draftRemedy(context, turn, order, action.request);
    checkPrice(action.refundMinor, session.quote.exchange?.refundMinor ?? 0, currency);
    return turn.append(session);
  });
  const session = await commit(context, application, dossier, quoted, { purpose: action.request.kind });
  if (session.status === 'in_progress') throw inFlight();
  if (session.status !== 'completed') throw stale(obstacleIn(session));
  const order = await getOrder(context, session.shopId, session.orderId as string);
  const effect = getRefundEffect(session.quote.exchange?.summary ?? '', refundsFrom(order, refundIdFor(session)));
  return { ...effect, orderId: order.id, sessionId: session.id };
}

function checkDraft({ action: now, session }: Draft, was: CheckoutAction): void {
  if (now.basis !== was.basis) throw stale('What it is for, or whom, has changed.');
  checkPrice(was.totalMinor, now.totalMinor, session.quote.currency);
  if (now.stamp !== was.stamp || now.grounds.join() !== was.grounds.join())
    throw stale('The policy, or what is left of its budgets, has changed.');
  if (now.methodId !== was.methodId) throw stale('The way that it would be paid for has changed.');
}

/** The operator's yes to this one purchase, at this price, under these versions of the policy. */
const exceptionFor = ({ ruling, denials }: Draft, session: Session, { actor, note }: CaseApplication): Approval => ({
  ...ruling.terms,
  id: newId('apr'),
  status: 'approved',
  quoteId: session.quote.id,
  toleranceMinor: 0,
  reasons: denials,
  expiresAtMs: session.expiresAtMs,
  decision: { by: actor, atMs: session.updatedAtMs, note: note ?? undefined },
});

async function openDraft(context: Context, turn: Turn, application: CaseApplication, draft: Draft): Promise<Session> {
  const session = { ...draft.session };
  // Seats are not kept from others for that long.
  const lifetimeMs = draft.holds.length > 0 ? turn.shop.sessionMs : LINK_LIFETIME_MS;
  session.expiresAtMs = Math.min(
    endOf(session.quote, latestEndOf(session)),
    Math.max(session.expiresAtMs, turn.nowMs + lifetimeMs),
  );
  if (draft.denials.length > 0) {
    const exception = exceptionFor(draft, session, application);
    session.approvals = [...(session.approvals ?? []), exception];
    turn.changes.push(...opened(context, session, exception));
  }
  return turn.append(...withApprovals(await withHolds(context, turn, session, draft.holds), turn.nowMs));
}

const STANDINGS: Partial<Record<Session['status'], string>> = {
  completed: 'It is paid for and confirmed.',
  in_progress: 'Its payment is under way, and will be settled without you.',
  pending_approval: 'Its approver has been asked. Nothing was charged: give the traveller its link.',
};

export async function applyCheckout(
  context: Context,
  application: CaseApplication,
  dossier: Dossier,
  action: CheckoutAction,
): Promise<Effect> {
  const quoted = await quoteOnce(context, application, dossier, async (turn, current) => {
    const draft = await draftCheckout(context, turn, current, action.wanted);
    checkDraft(draft, action);
    return openDraft(context, turn, application, draft);
  });
  // Without a card this charges nothing, and only asks whichever approver the policy names.
  const how: Completion = action.methodId ? { token: action.methodId } : { purpose: 'approval' };
  const whole = quoted.quote.problems.length === 0;
  const session = whole ? await commit(context, application, dossier, quoted, how) : quoted;
  if (whole && session.status === 'not_ready_for_payment') throw stale(obstacleIn(session));
  const { id, linkSecret, orderId, status, setback } = session;
  const message =
    STANDINGS[status] ??
    `${setback?.message ?? 'The checkout is open, and nothing was charged.'} Give the traveller its link.`;
  return { status: 'applied', message, orderId, sessionId: id, link: orderId ? undefined : { id, linkSecret } };
}
