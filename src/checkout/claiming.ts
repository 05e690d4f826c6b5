import { isPending } from '../core/approvals.ts';
import type { ServiceRequest } from '../core/booking.ts';
import { revise } from '../core/intent.ts';
import { formatMoney, sum } from '../core/money.ts';
import { endOf, type Quote, quoteIdFor, samePrice } from '../core/quote.ts';
import { Refusal } from '../core/refusal.ts';
import {
  advance,
  type Browser,
  type Buyer,
  contactOf,
  type LiveAttempt,
  type Session,
  type Setback,
  type Signals,
} from '../core/session.ts';
import type { AuthenticationProof, Instrument } from '../payments/port.ts';
import { newId } from '../platform/ids.ts';
import { type Attempt, type AttemptRequest, beginAttempt } from './attempts.ts';
import type { Context } from './context.ts';
import { linkAllowances, pinHolds } from './holds.ts';
import type { Turn } from './perform.ts';
import { withApprovals, withdrawn } from './policy/approvals.ts';
import { govern } from './policy/governing.ts';
import { buildQuote } from './quoting.ts';
import { cardProvider, isVaultToken, redeem } from './vault.ts';

/** The buyer pressed pay on our page. */
interface LinkChoice {
  /** A free order needs none. */
  provider?: string;
  returnUrl: string;
}

/** A request to pay, by token or by link. It names no amount: the session's quote does. */
export interface Completion {
  /** The quote that the buyer agreed to, where the protocol can say. */
  quoteId?: string;
  /** What the caller means to commit, if not a purchase. Asking for `approval` commits nothing. */
  purpose?: ServiceRequest['kind'] | 'approval';
  /** Shown to an approver, if one has to be asked. */
  justification?: string;
  link?: LinkChoice;
  /** A free order needs none. */
  token?: string;
  /** What came of 3-D Secure: a proof if it passed. */
  authentication?: { proof?: AuthenticationProof };
  /** Whether the caller's protocol has a way to report 3-D Secure. */
  canAuthenticate?: boolean;
  browser?: Browser;
  buyer?: Buyer;
  notes?: string;
  attribution?: Record<string, unknown>;
  consents?: { channel: string; optedIn: boolean }[];
}

export interface Claim {
  session: Session;
  /** Absent when the session could not be claimed, and says why. */
  attempt?: Attempt;
}

const AUTHENTICATION_FAILED: Setback = {
  code: 'declined',
  message: 'The card could not be authenticated. Try again or use another card.',
};

/** Consent counts only for a channel that was offered, and on which we can reach the buyer. */
function consentsOf(session: Pick<Session, 'terms' | 'intent'>, completion: Completion): Signals['consents'] {
  return completion.consents?.flatMap(({ channel, optedIn }) => {
    const contact = contactOf(session)[channel === 'email' ? 'email' : 'phone'];
    return contact && session.terms.consents.some((offer) => offer.channel === channel)
      ? [{ channel, optedIn, contact }]
      : [];
  });
}

/** What a completion tells us beside the payment. */
export function detailsOf(session: Session, completion: Completion): Pick<Session, 'intent' | 'signals'> {
  const intent = revise(session.intent, { buyer: completion.buyer, notes: completion.notes });
  const lastTouch = session.signals.lastTouch ?? completion.attribution;
  const consents = consentsOf({ terms: session.terms, intent }, completion) ?? session.signals.consents;
  return { intent, signals: { firstTouch: session.signals.firstTouch, lastTouch, consents } };
}

/**
 * A tax service is not asked about a quote that has problems, and an untaxed price cannot be compared with a taxed
 * one. So the session keeps the price that was shown, for the next completion to be held to.
 */
const comparable = (shown: Quote, current: Quote): Quote =>
  current.problems.length > 0 && shown.taxCalculation ? { ...shown, problems: current.problems } : current;

function whatMoved(shown: Quote, current: Quote): string {
  const [was, now] = [shown, current].map(({ totalMinor, exchange, currency }) =>
    exchange?.refundMinor
      ? `a refund of ${formatMoney(exchange.refundMinor, currency)}`
      : formatMoney(totalMinor, currency),
  );
  return was === now && shown.booking
    ? 'The details of the booking have changed, at the same total.'
    : `The price has changed: the total was ${was} and is now ${now}.`;
}

/** Until an update, or a completion that names it, shows that the new quote was seen, nothing can be charged. */
function priceSetback({ quote: shown, setback }: Session, current: Quote, named: boolean): Setback | undefined {
  if (samePrice(shown, current)) return setback?.code === 'price_changed' && !named ? setback : undefined;
  const next = named
    ? 'confirm it by its own quote_id'
    : 'update the session (an empty update will do) and complete it';
  const message = `${whatMoved(shown, current)} Nothing was charged. Show the buyer the new quote, then ${next}.`;
  return { code: 'price_changed', message };
}

/** How an attempt will pay. A free order needs only a name for its provider. */
type Means = Pick<Attempt, 'provider' | 'by'> &
  Pick<AttemptRequest, 'instrument' | 'link'> &
  Pick<LiveAttempt, 'allowances'>;

async function byToken(
  context: Context,
  turn: Turn,
  session: Session,
  completion: Completion,
  stored?: Instrument,
): Promise<Means | Setback> {
  const { token, authentication } = completion;
  const provider = cardProvider(turn.caller.shop).name;
  if (token === undefined) {
    const message = "A payment token is needed. Without one, the buyer pays at the checkout's link.";
    throw new Refusal('invalid', 'missing', message, 'token');
  }
  if (authentication && !authentication.proof) return AUTHENTICATION_FAILED;
  const instrument = isVaultToken(token)
    ? await redeem(context, session, token, turn.nowMs)
    : (stored ?? ({ kind: 'shared_token', token } as const));
  return typeof instrument === 'string'
    ? { code: 'declined', message: instrument }
    : { provider, by: 'token', instrument };
}

function byLink({ caller: { shop }, nowMs }: Turn, session: Session, choice: LinkChoice): Means {
  const provider = shop.providers.get(choice.provider ?? '');
  if (!provider)
    throw new Refusal('invalid', 'unsupported_payment', 'This shop does not take that way to pay.', 'provider');
  const customer = contactOf(session);
  const lacking = provider.needs.find((field) => !customer[field]);
  if (lacking)
    throw new Refusal('invalid', 'missing', `${provider.title} needs the buyer's ${lacking}.`, `buyer.${lacking}`);
  const units = sum(session.quote.lines, (line) => line.quantity);
  const description = `${shop.name}: ${session.quote.booking ? 'booking' : `${units} ${units === 1 ? 'item' : 'items'}`}`;
  const link = { description, customer, returnUrl: choice.returnUrl, lifetimeMs: session.expiresAtMs - nowMs };
  return { provider: provider.name, by: 'link', link };
}

/** Undefined where the caller is only to be shown the quote: it asked for approval, or left the paying to the buyer. */
async function meansFor(
  context: Context,
  turn: Turn,
  session: Session,
  completion: Completion,
  stored?: Instrument,
): Promise<Means | Setback | undefined> {
  const { purpose, link, quoteId, token } = completion;
  if (purpose === 'approval') return undefined;
  if (session.quote.totalMinor === 0) return { provider: 'none', by: 'token' };
  if (link) return { ...byLink(turn, session, link), allowances: await linkAllowances(turn, session) };
  return quoteId && !token ? undefined : byToken(context, turn, session, completion, stored);
}

function begin(context: Context, turn: Turn, ready: Session, completion: Completion, means: Means): Claim {
  const { shop } = turn.caller;
  const { provider, by, instrument, link, allowances } = means;
  const id = newId('att');
  const vaultTokenId = instrument?.kind === 'saved_card' ? completion.token : undefined;
  const session = advance(ready, 'in_progress', turn.nowMs, {
    attempt: { id, provider, vaultTokenId, browser: completion.browser, allowances },
  });
  const attempt: Attempt = {
    id,
    shopId: shop.id,
    sessionId: session.id,
    revision: session.revision,
    provider,
    by,
    amountMinor: session.quote.totalMinor,
    currency: session.quote.currency,
    step: link ? 'make_link' : 'charge',
    request: {
      instrument,
      link,
      proof: completion.authentication?.proof,
      fingerprint: shop.fingerprints.get(provider),
      supplierId: session.quote.supplied?.supplierId,
    },
    reference: undefined,
    leases: 1,
    createdAtMs: turn.nowMs,
    startedAtMs: Date.now(),
  };
  turn.append(session, beginAttempt(context, attempt), ...pinHolds(session));
  return { session, attempt };
}

/** The first step of completing: checks the price and the policy, pins the holds and writes the attempt, in one commit. */
export async function claim(context: Context, turn: Turn, found: Session, completion: Completion): Promise<Claim> {
  const session = { ...found, ...detailsOf(found, completion), terms: turn.caller.shop.terms };
  const { quote: repriced } = await buildQuote(context, turn, session.intent, quoteIdFor(found.id, found.revision + 1));
  const current = comparable(found.quote, repriced);
  const priceMoved = priceSetback(found, current, completion.quoteId !== undefined);
  if (priceMoved || current.problems.length > 0) {
    const changes = { quote: current, setback: priceMoved, expiresAtMs: endOf(current, session.expiresAtMs) };
    const refused = advance(session, 'not_ready_for_payment', turn.nowMs, changes);
    return { session: turn.append(...withApprovals(refused, turn.nowMs)) };
  }

  // The price is the one shown, so the quote keeps its name. What held the session back, if anything, has gone.
  const quote = { ...current, id: found.quote.id, pricedAtMs: found.quote.pricedAtMs };
  const ready: Session = {
    ...session,
    status: 'ready_for_payment',
    quote,
    expiresAtMs: endOf(quote, session.expiresAtMs),
  };
  const clearance = await govern(context, turn, ready, completion);
  if ('waiting' in clearance) return { session: clearance.waiting };
  const means = await meansFor(context, turn, ready, completion, clearance.instrument);
  if (!means || !('provider' in means)) {
    return { session: turn.append(advance(ready, 'ready_for_payment', turn.nowMs, { setback: means })) };
  }
  quote.needs = quote.needs.concat(clearance.budgets);
  // The policy has stopped asking, so nobody should be left with the question.
  if (ready.approvals) turn.changes.push(...withdrawn(ready, ready.approvals));
  ready.approvals &&= ready.approvals.filter((approval) => !isPending(approval));
  turn.changes.push(...clearance.changes);
  return begin(context, turn, ready, completion, means);
}
