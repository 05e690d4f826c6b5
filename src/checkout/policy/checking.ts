import { bindingsFor } from '../../authority/bindings.ts';
import { sameGround } from '../../core/approvals.ts';
import type { TripPart } from '../../core/booking.ts';
import { EMPTY_INTENT } from '../../core/intent.ts';
import { budgetOf, judge, type Proposal, type Verdict } from '../../core/judging.ts';
import { quoteIdFor } from '../../core/quote.ts';
import type { Session } from '../../core/session.ts';
import { newId } from '../../platform/ids.ts';
import { currentSession } from '../access.ts';
import type { Context } from '../context.ts';
import { newSession } from '../opening.ts';
import type { Turn } from '../perform.ts';
import { buildQuote } from '../quoting.ts';
import { type Ruling, rule } from './governing.ts';
import type { Weighing } from './weighing.ts';

async function sessionFor(context: Context, turn: Turn, itemId: string): Promise<Session> {
  const id = newId('cs');
  const intent = { ...EMPTY_INTENT, items: [{ id: itemId, quantity: 1 }] };
  return newSession(turn, id, intent, (await buildQuote(context, turn, intent, quoteIdFor(id, 0))).quote);
}

/** The verdict that completing would get now, for a session or for one item. It acts on nothing. */
export async function checkPolicy(
  context: Context,
  turn: Turn,
  about: { sessionId: string } | { itemId: string },
): Promise<Ruling> {
  const session = await ('sessionId' in about
    ? currentSession(context, turn, about.sessionId)
    : sessionFor(context, turn, about.itemId));
  return rule(context, turn, session, true);
}

/** An offer, before anyone is named for it. */
export interface Prospect {
  vertical: string;
  totalMinor: number;
  parts: TripPart[];
}

const proposalOf = (turn: Turn, { vertical, totalMinor, parts }: Prospect): Proposal => ({
  nowMs: turn.nowMs,
  vertical,
  currency: turn.shop.priceList.currency,
  dueMinor: totalMinor,
  orderSpentMinor: 0,
  tripSpentMinor: 0,
  verticalSpentMinor: 0,
  agentSession: turn.agentSession,
  parts,
  travellers: [],
  countries: [...new Set(parts.flatMap((part) => part.countries))],
  homeCountry: turn.shop.country,
});

/** What a search can ask of the caller's policies. */
interface Examiner {
  /** Whatever its price. */
  judgePart(vertical: string, part: TripPart): Verdict;
  /** With one read of the budgets. */
  judgeOffers(offers: Prospect[]): Promise<Verdict[]>;
}

/** Undefined for a caller who has no policy. */
export async function examinerFor(context: Context, turn: Turn): Promise<Examiner | undefined> {
  const { bindings } = await bindingsFor(context, [turn.caller]);
  if (bindings.length === 0) return undefined;
  const judgeAlone = (offer: Prospect) => judge(bindings, proposalOf(turn, offer), () => 0);
  return {
    judgePart: (vertical, part) => judgeAlone({ vertical, totalMinor: 0, parts: [part] }),
    async judgeOffers(offers) {
      const untouched = offers.map(judgeAlone);
      const budgets = new Set(untouched.flatMap(({ draws }) => draws.map(({ counterId }) => counterId)));
      if (budgets.size === 0) return untouched;
      const usedOf = await turn.usedOf([...budgets]);
      return offers.map((offer) => judge(bindings, proposalOf(turn, offer), usedOf));
    },
  };
}

/** What else a proposal would break if this much were first spent on the same trip. */
export async function reasonsAfter(turn: Turn, { bindings, proposal, verdict }: Weighing, plannedMinor: number) {
  const usedOf = await turn.usedOf(verdict.draws.map(({ counterId }) => counterId));
  // A budget with conditions may well not cover the other purchase.
  const general = bindings.flatMap((binding) =>
    binding.policy.rules.map((each) => !each.when && budgetOf(binding, each, proposal)),
  );
  const { reasons } = judge(
    bindings,
    { ...proposal, tripSpentMinor: proposal.tripSpentMinor + plannedMinor },
    (counterId) => usedOf(counterId) + (general.includes(counterId) ? plannedMinor : 0),
  );
  return reasons.filter((reason) => !verdict.reasons.some((known) => sameGround(known, reason)));
}
