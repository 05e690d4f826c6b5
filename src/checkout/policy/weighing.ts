import { actorOf, bindingsFor } from '../../authority/bindings.ts';
import type { Caller } from '../../authority/callers.ts';
import { type Entry, type Known, lookUp } from '../../authority/directory.ts';
import { stillApplies } from '../../core/approvals.ts';
import { type Booking, fullName, type TripPart } from '../../core/booking.ts';
import { displayMoney } from '../../core/display-money.ts';
import { lossOf } from '../../core/exchange.ts';
import { judge, type Party, type Proposal, type Verdict } from '../../core/judging.ts';
import { sum } from '../../core/money.ts';
import { bookingOf, type Order, paidMinor, refundedMinor } from '../../core/order.ts';
import { countryCode } from '../../core/places.ts';
import { type Binding, houseRule, type Reason } from '../../core/policy.ts';
import { contactOf, type Session } from '../../core/session.ts';
import { getOrder } from '../../orders/orders.ts';
import type { Change } from '../../platform/database/change.ts';
import { partsOfTrip } from '../../verticals/port.ts';
import type { Context } from '../context.ts';
import type { Turn } from '../perform.ts';
import { termsOf } from './approvals.ts';
import { clashes, journeysAround, type Neighbour, type Outlook } from './journeys.ts';

const FORFEIT = houseRule(
  'forfeit',
  'A change or a cancellation that loses money needs a person who was shown the loss.',
);
const DUPLICATE = houseRule(
  'duplicate',
  "A traveller's second booking for the same dates needs a person's confirmation.",
);

/** All that has a say in a quote, and what it said. */
export interface Weighing {
  proposal: Proposal;
  bindings: Binding[];
  verdict: Verdict;
  /** Those of the directory who ask for it or gain by it, the credential's own person first. */
  people: Entry[];
  /** Who must confirm what a house rule stopped, by its id. */
  confirmers: Record<string, string | undefined>;
  /** To commit with the claim. */
  changes: Change[];
}

/** A person who opens a session under one grant and pays under another is held to both. */
async function callersOf({ callers }: Context, { caller }: Turn, { keyId }: Session): Promise<Caller[]> {
  return keyId === caller.key.id ? [caller] : [caller, { key: await callers.credential(keyId), shop: caller.shop }];
}

const namesOf = (booking?: Booking): string[] => booking?.travellers.map(fullName) ?? [];

/** What a quote adds to its order: for a purchase, everything. */
function newsIn(context: Context, { quote: { booking }, intent }: Session, order: Order | undefined) {
  const partsOf = (each?: Booking): TripPart[] => (each ? partsOfTrip(context.verticals, each) : []);
  const all = partsOf(booking);
  const before = order && bookingOf(order);
  // Giving something up breaks no rule, and nor does what the shop offered in place of a flight that it canceled.
  if (intent.amends?.offered || intent.amends?.request.kind === 'cancellation') return { all, parts: [], names: [] };
  const had = new Set(partsOf(before).map((part) => JSON.stringify(part)));
  return {
    all,
    parts: all.filter((part) => !had.has(JSON.stringify(part))),
    names: namesOf(booking).filter((name) => !namesOf(before).includes(name)),
  };
}

/** An agent chooses the buyer's email, so travellers are also known by whom it acts for and whose trips are capped. */
function outlookOn({ caller }: Turn, bindings: Binding[], known: Known[]): Outlook {
  const capped = bindings
    .filter(({ policy }) => policy.rules.some(({ limit }) => limit.kind === 'ceiling' && limit.scope === 'trip'))
    .map(({ spender }) => spender);
  function marksOf(name: string) {
    const [entry, namesake] = known.find((party) => party.name === name)?.entries ?? [];
    return [namesake ? undefined : entry?.email, actorOf(caller.key), ...capped];
  }
  return { marksOf, wholeTrip: capped.length > 0 };
}

/**
 * A new name must not inherit a booking that it could not have had. The policies that come with it judge the whole, as
 * on the day of the sale, and whatever was approved for the old name is asked again.
 */
async function renamingReasons(
  context: Context,
  turn: Turn,
  order: Order,
  bindings: Binding[],
  whole: Proposal,
): Promise<Reason[]> {
  const { sale } = order;
  const emailsOf = (parties: Party[]) => parties.flatMap(({ entries }) => entries.map(({ email }) => email));
  const before = emailsOf(await lookUp(context, sale.shopId, bookingOf(order)?.travellers ?? []));
  const newcomers = emailsOf(whole.travellers).filter((email) => ![...before, whole.actorEmail].includes(email));
  const { orderSpentMinor, tripSpentMinor, verticalSpentMinor, dueMinor } = whole;
  const asSold = {
    ...whole,
    nowMs: sale.updatedAtMs,
    dueMinor: dueMinor + orderSpentMinor,
    orderSpentMinor: 0,
    tripSpentMinor: tripSpentMinor - orderSpentMinor,
    verticalSpentMinor: verticalSpentMinor - orderSpentMinor,
  };
  const theirs = bindings.filter(({ spender }) => newcomers.includes(spender));
  const approved = (sale.approvals ?? [])
    .filter((approval) => approval.status === 'approved' && stillApplies(approval, termsOf(sale), 0))
    .flatMap(({ reasons }) => reasons)
    .filter(({ rule }) => bindings.some(({ policy }) => policy.id === rule.policy));
  return [...(await verdictOn(turn, theirs, asSold, true)).reasons, ...approved];
}

/** Whom a sale's credential acts for, which no agent can choose. Failing that, the email that the sale was made with. */
const buyerOf = async ({ callers }: Context, sale: Session): Promise<string | undefined> =>
  actorOf(await callers.credential(sale.keyId)) ?? contactOf(sale).email;

function houseReasons({ quote }: Session, twin: Neighbour | undefined): Reason[] {
  const reasons: Reason[] = [];
  const amount = lossOf(quote);
  if (amount > 0) {
    const display = displayMoney(amount, quote.currency);
    const message = `This forfeits ${display}, so the buyer has to agree to it themselves.`;
    const proposed = { amount, currency: quote.currency, display, scope: 'order' as const };
    reasons.push({ code: 'forfeits_money', effect: 'approval', message, proposed, rule: FORFEIT });
  }
  if (twin) {
    const message = `A traveller ${twin.paid ? 'already has a' : 'is paying for another'} booking for the same or overlapping dates.`;
    reasons.push({ code: 'duplicate_booking', effect: 'approval', message, rule: DUPLICATE });
  }
  return reasons;
}

/** A first pass guesses that every budget is untouched, and the commit holds it to the ceiling. */
async function verdictOn(turn: Turn, bindings: Binding[], proposal: Proposal, exact: boolean): Promise<Verdict> {
  const guess = judge(bindings, proposal, () => 0);
  if (guess.draws.length === 0 || !(exact || turn.fresh || guess.reasons.length > 0)) return guess;
  return judge(bindings, proposal, await turn.usedOf(guess.draws.map(({ counterId }) => counterId)));
}

/** Holds a session's quote against every policy and house rule. It changes nothing. */
export async function weigh(context: Context, turn: Turn, session: Session, exact = false): Promise<Weighing> {
  const { shopId, quote, intent } = session;
  const { booking } = quote;
  const order = intent.amends && (await getOrder(context, shopId, intent.amends.orderId));
  const news = newsIn(context, session, order);
  const known = booking ? await lookUp(context, shopId, booking.travellers) : [];
  const callers = await callersOf(context, turn, session);
  const { bindings, people } = await bindingsFor(
    context,
    callers,
    known.flatMap(({ entries }) => entries),
  );
  const { neighbours, changes } = booking
    ? await journeysAround(context, turn, session, booking, outlookOn(turn, bindings, known))
    : { neighbours: [], changes: [] };
  const orderSpentMinor = order ? paidMinor(order) - refundedMinor(order) : 0;
  const alike = neighbours.filter(({ vertical }) => vertical === booking?.vertical);
  const delivery = intent.address && countryCode(intent.address.country);
  const proposal: Proposal = {
    nowMs: turn.nowMs,
    vertical: booking?.vertical ?? 'retail',
    currency: quote.currency,
    dueMinor: quote.totalMinor,
    orderSpentMinor,
    tripSpentMinor: orderSpentMinor + sum(neighbours, ({ spentMinor }) => spentMinor),
    verticalSpentMinor: orderSpentMinor + sum(alike, ({ spentMinor }) => spentMinor),
    agentSession: session.agentSession,
    parts: news.parts,
    travellers: known.filter(({ name }) => news.names.includes(name)),
    countries: booking ? [...new Set(news.all.flatMap((part) => part.countries))] : delivery ? [delivery] : [],
    homeCountry: turn.shop.country,
    actorEmail: actorOf(turn.caller.key),
  };
  const verdict = await verdictOn(turn, bindings, proposal, exact);
  if (order && news.names.length > 0)
    verdict.reasons.push(...(await renamingReasons(context, turn, order, bindings, { ...proposal, parts: news.all })));
  const moved = news.names.length > 0 ? news.all : news.parts;
  const twin = alike.find(({ parts }) => moved.length > 0 && clashes(moved, parts));
  verdict.reasons.push(...houseReasons(session, twin));
  // Each address was given before this request, so the agent that is asking cannot choose it.
  const confirmers = {
    [FORFEIT.id]: proposal.actorEmail ?? (order && contactOf(order.sale).email),
    [DUPLICATE.id]: twin && (await buyerOf(context, twin.sale)),
  };
  return { proposal, bindings, verdict, people, confirmers, changes };
}
