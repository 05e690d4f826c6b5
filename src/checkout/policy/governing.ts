import { credentialBindings, hasGroupPolicies } from '../../authority/bindings.ts';
import type { Entry } from '../../authority/directory.ts';
import { isStoredMethod, usableMethods } from '../../authority/payment-methods.ts';
import { type Approval, approvalOf, isPending, type Terms } from '../../core/approvals.ts';
import { denial } from '../../core/denial.ts';
import { budgetsFor, type Proposal } from '../../core/judging.ts';
import { portion, WHOLE_PPM } from '../../core/money.ts';
import type { Need } from '../../core/needs.ts';
import { type Binding, houseRule, type Reason, stampOf } from '../../core/policy.ts';
import { endOf } from '../../core/quote.ts';
import { advance, contactOf, type Session } from '../../core/session.ts';
import type { Instrument } from '../../payments/port.ts';
import type { Change } from '../../platform/database/change.ts';
import { newId } from '../../platform/ids.ts';
import { DAY_MS } from '../../platform/time.ts';
import type { Context } from '../context.ts';
import { expiringLater, latestEndOf } from '../holds.ts';
import type { Turn } from '../perform.ts';
import { opened, termsOf, withdrawn } from './approvals.ts';
import { type Weighing, weigh } from './weighing.ts';

/** So that an agent cannot wear an approver down. */
const MAX_ASKED = 6;

const OWN_METHOD = houseRule('own_payment_method', "A stored payment method is for its owner's agent alone.");
const DELEGATED_CAP = houseRule('delegated_cap', 'A stored payment method can be used only under a spending ceiling.');
const FEW_REQUESTS = houseRule('few_requests', `One checkout can ask for approval ${MAX_ASKED} times.`);

/** A verdict, less what a person has approved. */
export interface Ruling {
  weighing: Weighing;
  terms: Terms;
  /** What still stands in the way. */
  reasons: Reason[];
}

/** What the trace keeps of a ruling. */
export interface TracedVerdict {
  policies: string[];
  applied: string[];
  reasons: Reason[];
  approved_by: { approval_id: string; by?: string }[];
  /** What a replay could not work out later, once the order and its trip have moved on. */
  facts?: Pick<Proposal, 'orderSpentMinor' | 'tripSpentMinor' | 'verticalSpentMinor' | 'parts'>;
}

const rejected = (reason: Reason): Reason => ({
  ...reason,
  code: 'approval_rejected',
  effect: 'deny',
  message: `The approver has rejected it. ${reason.message}`,
});

export async function rule(context: Context, turn: Turn, session: Session, exact?: boolean): Promise<Ruling> {
  const weighing = await weigh(context, turn, session, exact);
  const stamp = stampOf(weighing.bindings);
  const { reasons: all, applied } = weighing.verdict;
  const terms = { ...(all.length > 0 ? termsOf(session) : { subject: '', costMinor: 0 }), stamp: stamp.join() };
  const granted = new Set<Approval>();
  const reasons = all.flatMap((reason): Reason[] => {
    // Nobody is ever asked about a denial, so an approval of one is an exception that an operator made at the desk.
    const approval = approvalOf(session.approvals ?? [], reason, terms, turn.nowMs);
    if (!approval || isPending(approval)) return [reason];
    if (approval.status === 'rejected') return [rejected(reason)];
    granted.add(approval);
    return [];
  });
  const approvedBy = Array.from(granted, ({ id, decision }) => ({ approval_id: id, by: decision?.by }));
  const { orderSpentMinor, tripSpentMinor, verticalSpentMinor, parts } = weighing.proposal;
  turn.verdict = {
    policies: stamp,
    applied: applied.map(({ id }) => id),
    reasons,
    approved_by: approvedBy,
    facts: session.quote.booking && { orderSpentMinor, tripSpentMinor, verticalSpentMinor, parts },
  } satisfies TracedVerdict;
  return { weighing, terms, reasons };
}

/**
 * Nobody approves their own request: it goes to their manager, and failing that to the shop's operators. It only ever
 * goes up, so an agent gains nothing by naming the approver as a guest or as the buyer.
 */
function approverUnder({ policy, spender }: Binding, people: readonly Entry[], requesters: readonly unknown[]) {
  if (policy.personal) return policy.approver;
  const entryOf = (email?: string | null) => people.find((entry) => entry.email === email);
  let approver = policy.approver === 'manager' ? (entryOf(spender) ?? people[0])?.managerEmail : policy.approver;
  for (let steps = 0; approver && requesters.includes(approver); steps++)
    approver = steps < people.length ? entryOf(approver)?.managerEmail : undefined;
  return approver ?? undefined;
}

/** One approval for each person who has to be asked. Without mail, only the shop's operators can be. */
function approvalsFor(
  { sendsMail }: Context,
  { weighing, terms }: Ruling,
  session: Session,
  reasons: Reason[],
): Approval[] {
  const { bindings, people, confirmers, proposal } = weighing;
  const requesters = [
    proposal.actorEmail ?? contactOf(session).email?.toLowerCase(),
    ...people.map(({ email }) => email),
  ];
  const asked = new Map<string | undefined, Approval>();
  for (const reason of reasons) {
    const binding = bindings.find(({ policy }) => policy.id === reason.rule.policy);
    const policy = binding?.policy;
    const person = binding ? approverUnder(binding, people, requesters) : confirmers[reason.rule.id];
    const approver = sendsMail ? person : undefined;
    const { amountMinor = 0, ratePpm = 0 } = policy?.tolerance ?? {};
    const toleranceMinor = Math.max(amountMinor, portion(terms.costMinor, ratePpm, WHOLE_PPM));
    const expiresAtMs = proposal.nowMs + (policy?.approvalMs ?? DAY_MS);
    const same = asked.get(approver);
    asked.set(approver, {
      ...terms,
      id: same?.id ?? newId('apr'),
      status: 'pending',
      quoteId: session.quote.id,
      approver,
      reasons: [...(same?.reasons ?? []), reason],
      toleranceMinor: Math.min(toleranceMinor, same?.toleranceMinor ?? toleranceMinor),
      expiresAtMs: Math.min(expiresAtMs, same?.expiresAtMs ?? expiresAtMs),
    });
  }
  return [...asked.values()];
}

/** Asks whoever has not been asked yet. The session lasts as long as they have to answer. */
function awaitApproval(
  context: Context,
  turn: Turn,
  session: Session,
  ruling: Ruling,
  justification?: string,
): Session {
  const { nowMs } = turn;
  const { approvals: earlier = [], approvalsAsked = 0 } = session;
  const awaited = ruling.reasons.map((reason) => approvalOf(earlier, reason, ruling.terms, nowMs));
  const unasked = ruling.reasons.filter((_, index) => !awaited[index]);
  const added = approvalsFor(context, ruling, session, unasked).map((approval) => ({ ...approval, justification }));
  if (approvalsAsked + added.length > MAX_ASKED) {
    throw denial([{ code: 'approval_limit', effect: 'deny', message: FEW_REQUESTS.text, rule: FEW_REQUESTS }]);
  }
  const moot = earlier.filter((approval) => isPending(approval) && !awaited.includes(approval));
  const next = advance(session, 'pending_approval', nowMs, {
    approvals: [...earlier.filter((approval) => !moot.includes(approval)), ...added],
    approvalsAsked: approvalsAsked + added.length,
    expiresAtMs: Math.min(
      endOf(session.quote, latestEndOf(session)),
      Math.max(session.expiresAtMs, ...added.map((each) => each.expiresAtMs)),
    ),
  });
  return turn.append(
    next,
    ...added.flatMap((approval) => opened(context, next, approval)),
    ...withdrawn(next, moot),
    ...expiringLater(context, turn, next),
  );
}

/** Adds to the ruling's reasons, and so to the trace, if the method may not be used. */
async function storedInstrument(
  context: Context,
  turn: Turn,
  id: string,
  { weighing, reasons }: Ruling,
): Promise<Instrument | undefined> {
  const method = (await usableMethods(context, turn.caller)).find((each) => each.id === id);
  if (method && weighing.verdict.capped) return context.secrets.unseal(method.sealedInstrument);
  // Someone else's gets the same answer as one that does not exist.
  const [code, rule] = method ? ['no_delegated_cap', DELEGATED_CAP] : ['payment_method_not_allowed', OWN_METHOD];
  reasons.push({ code, effect: 'deny', message: rule.text, rule });
  return undefined;
}

/** Leave to go ahead, with what must be committed in the same claim. */
interface Clearance {
  budgets: Need[];
  changes: Change[];
  instrument?: Instrument;
}

const UNGOVERNED: Clearance = { budgets: [], changes: [] };

function isGoverned({ caller }: Turn, session: Session): boolean {
  const plain = !session.quote.booking && !session.approvals && session.keyId === caller.key.id;
  return !plain || credentialBindings(caller).length > 0 || hasGroupPolicies(caller.shop);
}

/** For a payment that was cleared, and has waited since. Its budgets are still held. */
export const stillCleared = async (context: Context, turn: Turn, session: Session): Promise<boolean> =>
  !isGoverned(turn, session) || (await rule(context, turn, session, true)).reasons.length === 0;

/**
 * The last word before money moves, at every door. Throws a denial, answers the session if it has to wait for a
 * person, and otherwise clears it.
 */
export async function govern(
  context: Context,
  turn: Turn,
  session: Session,
  { token = '', link, justification }: { token?: string; link?: object; justification?: string },
): Promise<Clearance | { waiting: Session }> {
  const stored = isStoredMethod(token) && session.quote.totalMinor > 0;
  if (!stored && !isGoverned(turn, session)) return UNGOVERNED;

  // A call that brings no means of payment takes no budget, so no commit would correct a guess.
  const ruling = await rule(context, turn, session, !token && !link);
  const { reasons, weighing } = ruling;
  const denials = reasons.filter(({ effect, code }) => effect === 'deny' && code !== 'approval_rejected');
  if (denials.length > 0 && !session.intent.amends) turn.trouble = { denied: session, reasons: denials, token };
  const instrument = stored ? await storedInstrument(context, turn, token, ruling) : undefined;
  if (reasons.some(({ effect }) => effect === 'deny')) throw denial(reasons);
  if (reasons.length > 0) return { waiting: awaitApproval(context, turn, session, ruling, justification) };
  return { budgets: budgetsFor(weighing.verdict, session.quote.totalMinor), changes: weighing.changes, instrument };
}
