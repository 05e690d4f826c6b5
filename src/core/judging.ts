import type { TripPart } from './booking.ts';
import { getLocalDate } from './dates.ts';
import { displayMoney } from './display-money.ts';
import { BUDGET, type Need } from './needs.ts';
import {
  type Binding,
  type Citation,
  type Conditions,
  cite,
  type Limit,
  type Measure,
  type Reason,
  type Rule,
  rulesInForce,
  type Scope,
} from './policy.ts';

const DAY_MS = 86_400_000;

/** Someone who is to travel, and the entries of the shop's directory that bear their name. */
export interface Party {
  name: string;
  entries: { email: string; groups: string[] }[];
}

/** A quote, as a policy sees it. */
export interface Proposal {
  nowMs: number;
  vertical: string;
  currency: string;
  /** What would be charged now. */
  dueMinor: number;
  /** What has been paid and kept already: for this order, and for its trip with this order in it. */
  orderSpentMinor: number;
  tripSpentMinor: number;
  /** Of the trip's, what went on this vertical. */
  verticalSpentMinor: number;
  agentSession?: string;
  /** Only what is new: a change is not judged on the parts and people that it leaves alone. */
  parts: TripPart[];
  travellers: Party[];
  /** Of the whole trip, or of the delivery. */
  countries: string[];
  /** The shop's. Whatever touches another is international. */
  homeCountry: string;
  /** The person whom the credential acts for. */
  actorEmail?: string;
}

/** What a proposal takes of a budget, and the rule that keeps it. */
interface Draw {
  counterId: string;
  ceilingMinor: number;
  rule: Citation;
}

export interface Verdict {
  reasons: Reason[];
  /** Every rule that had something to say about it, kept or broken. */
  applied: Citation[];
  draws: Draw[];
  /** Whether any ceiling covers it. */
  capped: boolean;
  /** False if a rule prefers other suppliers. */
  preferred: boolean;
}

type Breach = Pick<Reason, 'code' | 'message' | 'ceiling' | 'proposed'>;

const within = ({ overMinutes, upToMinutes }: Conditions, { flightMinutes }: TripPart): boolean =>
  (overMinutes === undefined || (flightMinutes ?? 0) > overMinutes) &&
  (upToMinutes === undefined || (flightMinutes ?? Infinity) <= upToMinutes);

/** The parts that a rule is about. Undefined if it is not about this proposal at all. */
function partsUnder({ when }: Rule, proposal: Proposal): TripPart[] | undefined {
  if (!when) return proposal.parts;
  const route = proposal.countries.some((code) => code !== proposal.homeCountry) ? 'international' : 'domestic';
  if ((when.vertical ?? proposal.vertical) !== proposal.vertical || (when.route ?? route) !== route) return undefined;
  const parts = proposal.parts.filter((part) => within(when, part));
  return parts.length > 0 || (when.overMinutes ?? when.upToMinutes) === undefined ? parts : undefined;
}

/** What a ceiling with no budget has counted already. One that is about flights does not count the trip's hotel. */
function spentUnder({ limit, when }: Rule, proposal: Proposal): number {
  if (limit.kind !== 'ceiling' || limit.scope !== 'trip') return proposal.orderSpentMinor;
  const ofOneVertical = (when?.vertical ?? when?.overMinutes ?? when?.upToMinutes) !== undefined;
  return ofOneVertical ? proposal.verticalSpentMinor : proposal.tripSpentMinor;
}

/** A budget outlives the versions of its policy. Calls that name no agent session share one for each day. */
export function budgetOf(
  { policy, spender }: Binding,
  { id, when, limit }: Rule,
  { nowMs, agentSession }: Pick<Proposal, 'nowMs' | 'agentSession'>,
): string | undefined {
  if (limit.kind !== 'ceiling' || limit.scope === 'order' || limit.scope === 'trip') return undefined;
  const day = getLocalDate(policy.timeZone, nowMs);
  const period = { day, month: day.slice(0, 7), agent_session: agentSession ?? day }[limit.scope];
  // Two policies' days are the same day only in the same zone.
  const zone = policy.timeZone === 'UTC' ? '' : `@${policy.timeZone}`;
  return `${BUDGET}${spender}:${limit.scope}:${period}${zone}${when ? `:${policy.id}/${id}` : ''}`;
}

const SCOPE_WORDS: Record<Scope | 'night', string> = {
  order: 'for one order',
  trip: 'for one trip',
  agent_session: 'for one agent session',
  day: 'for one day',
  month: 'for one month',
  night: 'for one room-night',
};

function overCeiling(
  scope: Measure['scope'],
  ceiling: [number, string],
  proposed: [number, string],
): Breach | undefined {
  if (proposed[1] === ceiling[1] && proposed[0] <= ceiling[0]) return undefined;
  const [most, asked] = [ceiling, proposed].map(
    ([amount, currency]): Measure => ({ amount, currency, display: displayMoney(amount, currency), scope }),
  ) as [Measure, Measure];
  const limit = `the ceiling of ${most.display} ${SCOPE_WORDS[scope]}`;
  const amounts = { ceiling: most, proposed: asked };
  if (most.currency !== asked.currency) {
    return { code: 'currency_mismatch', message: `${asked.display} cannot be compared with ${limit}.`, ...amounts };
  }
  const code = scope === 'night' ? 'nightly_max_exceeded' : `per_${scope}_max_exceeded`;
  return { code, message: `It would come to ${asked.display}, which is over ${limit}.`, ...amounts };
}

function outside(code: string, what: string, allowed: string[], strays: string[]): Breach | undefined {
  const proposed = [...new Set(strays)];
  if (proposed.length === 0) return undefined;
  return {
    code,
    message: `${proposed.join(', ')} is not among the ${what}: ${allowed.join(', ')}.`,
    ceiling: allowed,
    proposed,
  };
}

export const mayTravel = ({ entries }: Party, allowed: string[], actorEmail?: string): boolean =>
  entries.some(({ email, groups }) =>
    allowed.some((name) => name === email || groups.includes(name) || (name === 'self' && email === actorEmail)),
  );

function tooSoon(days: number, parts: TripPart[], nowMs: number): Breach | undefined {
  const proposed = Math.max(0, Math.floor((Math.min(...parts.map((part) => part.startsAtMs)) - nowMs) / DAY_MS));
  if (proposed >= days) return undefined;
  const message = `It starts in ${proposed} days, and must be booked at least ${days} ahead.`;
  return { code: 'advance_purchase', message, ceiling: days, proposed };
}

/** Null where the limit has nothing to judge. */
function breachOf(limit: Limit, parts: TripPart[], proposal: Proposal, policyCurrency: string, spentMinor: number) {
  const { currency, dueMinor, travellers } = proposal;
  switch (limit.kind) {
    case 'tools':
      return null;
    case 'ceiling':
      if (dueMinor === 0) return null;
      return overCeiling(limit.scope, [limit.amountMinor, policyCurrency], [spentMinor + dueMinor, currency]);
    case 'nightly': {
      const rates = parts.flatMap((part) => part.nightlyMinor ?? []);
      if (rates.length === 0) return null;
      return overCeiling('night', [limit.amountMinor, policyCurrency], [Math.max(...rates), currency]);
    }
    case 'travellers': {
      if (travellers.length === 0) return null;
      const strangers = travellers.filter((party) => !mayTravel(party, limit.allowed, proposal.actorEmail));
      return outside(
        'traveller_not_allowed',
        'travellers that may be booked for',
        limit.allowed,
        strangers.map(({ name }) => name),
      );
    }
    case 'cabins': {
      const cabins = parts.flatMap((part) => part.cabin ?? []);
      if (cabins.length === 0) return null;
      return outside(
        'cabin_not_allowed',
        'cabins allowed',
        limit.allowed,
        cabins.filter((cabin) => !limit.allowed.includes(cabin)),
      );
    }
    case 'suppliers':
    case 'preferred': {
      if (parts.length === 0) return null;
      const listed = (name: string) => limit.allowed.some((allowed) => allowed.toLowerCase() === name.toLowerCase());
      const strays = parts.flatMap(({ suppliers }) =>
        suppliers.filter((names) => !names.some(listed)).map((names) => names.at(-1) ?? ''),
      );
      const word = limit.kind === 'preferred' ? 'preferred' : 'allowed';
      return outside(`supplier_not_${word}`, `${word} suppliers`, limit.allowed, strays);
    }
    case 'markets': {
      if (proposal.countries.length === 0 || (dueMinor === 0 && parts.length === 0)) return null;
      return outside(
        'market_not_allowed',
        'markets allowed',
        limit.allowed,
        proposal.countries.filter((code) => !limit.allowed.includes(code)),
      );
    }
    case 'refundable':
      if (parts.length === 0) return null;
      return parts.every((part) => part.refundable)
        ? undefined
        : { code: 'not_refundable', message: 'It is not refundable.' };
    case 'advance':
      return parts.length === 0 ? null : tooSoon(limit.days, parts, proposal.nowMs);
  }
}

/** Every rule of every policy has its say, so the strictest wins. `usedOf` tells what a budget has spent. */
export function judge(
  bindings: readonly Binding[],
  proposal: Proposal,
  usedOf: (counterId: string) => number,
): Verdict {
  const verdict: Verdict = { reasons: [], applied: [], draws: [], capped: false, preferred: true };
  for (const binding of bindings) {
    const { policy } = binding;
    for (const rule of rulesInForce(policy, proposal.nowMs)) {
      const { limit, effect } = rule;
      const parts = partsUnder(rule, proposal);
      if (!parts) continue;
      const counterId = budgetOf(binding, rule, proposal);
      const spentMinor = counterId ? usedOf(counterId) : spentUnder(rule, proposal);
      const breach = breachOf(limit, parts, proposal, policy.currency, spentMinor);
      if (breach === null) continue;
      const citation = cite(policy, rule);
      verdict.applied.push(citation);
      if (limit.kind === 'ceiling') verdict.capped = true;
      if (limit.kind === 'ceiling' && counterId)
        verdict.draws.push({ counterId, ceilingMinor: limit.amountMinor, rule: citation });
      if (!breach) continue;
      if (effect === 'prefer') verdict.preferred = false;
      // Nobody can approve their way past a ceiling that cannot be read.
      else
        verdict.reasons.push({
          ...breach,
          effect: breach.code === 'currency_mismatch' ? 'deny' : effect,
          rule: citation,
        });
    }
  }
  return verdict;
}

/** Whether nothing stands in the way that a person's yes would not clear. */
export const isApprovable = ({ reasons }: Pick<Verdict, 'reasons'>): boolean =>
  reasons.every(({ effect }) => effect === 'approval');

/** The budgets to take when the money moves. One that a person has agreed to exceed is counted, and not limited. */
export function budgetsFor({ draws, reasons }: Verdict, dueMinor: number): Need[] {
  const limits = new Map<string, number>();
  for (const { counterId, ceilingMinor, rule } of draws) {
    const limit = reasons.some((reason) => reason.rule === rule) ? Number.MAX_SAFE_INTEGER : ceilingMinor;
    limits.set(counterId, Math.min(limit, limits.get(counterId) ?? limit));
  }
  return Array.from(limits, ([counterId, limit]) => ({ counterId, quantity: dueMinor, limit }));
}
