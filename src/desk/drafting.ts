import { toolsUnder } from '../authority/bindings.ts';
import { usableMethods } from '../authority/payment-methods.ts';
import type { Tool } from '../authority/tools.ts';
import type { Context } from '../checkout/context.ts';
import { newSession } from '../checkout/opening.ts';
import type { Turn } from '../checkout/perform.ts';
import { type Ruling, rule } from '../checkout/policy/governing.ts';
import { buildQuote } from '../checkout/quoting.ts';
import { revise } from '../core/intent.ts';
import type { Need } from '../core/needs.ts';
import type { Measure, Reason } from '../core/policy.ts';
import { quoteIdFor } from '../core/quote.ts';
import { advance, type Intent, isOverdue, readiness, type Session } from '../core/session.ts';
import { canMove } from '../core/transitions.ts';
import type { PaymentMethod } from '../platform/database/generated/client.ts';
import { newId } from '../platform/ids.ts';
import { shortHash } from '../platform/secrets.ts';
import { Offers } from '../verticals/offers.ts';
import type { CheckoutAction, Wanted } from './actions.ts';
import { type Dossier, hasOtherBasket, intentOf, ReadingTurn } from './dossier.ts';
import { stale } from './outcome.ts';

// The advisor's tools draft a checkout to propose it, and applying drafts it again. It is stale if the two differ.

const PAYING_TOOLS: Tool[] = ['complete_booking', 'complete_checkout', 'complete_checkout_session'];

/** A checkout for the case's credential, priced and judged, and not written. */
export interface Draft {
  session: Session;
  holds: Need[];
  ruling: Ruling;
  /** The rules that an exception would set aside. */
  denials: Reason[];
  method?: PaymentMethod;
  action: CheckoutAction;
}

/** Someone is paying for it, or has. */
export const isBeingBought = ({ status }: Session): boolean =>
  status !== 'canceled' && status !== 'expired' && !canMove(status, 'canceled');

async function quoted(context: Context, turn: Turn, intent: Intent, open?: Session) {
  const id = open?.id ?? newId('cs');
  const { quote, holds } = await buildQuote(context, turn, intent, quoteIdFor(id, open ? open.revision + 1 : 0));
  const session = open ? advance(open, readiness(quote), turn.nowMs, { quote }) : newSession(turn, id, intent, quote);
  return { session, holds };
}

/** The denied checkout itself while it lasts, so that its agent's next try goes through. After that, a copy. */
function samePurchase(context: Context, turn: Turn, denied: Session) {
  if (canMove(denied.status, 'canceled') && !isOverdue(denied, turn.nowMs)) {
    turn.found = denied;
    // It may not be priced again for advice, so it is taken as its agent last saw it.
    const supplier = turn.shop.suppliers.get(denied.quote.supplied?.supplierId ?? '');
    if (turn instanceof ReadingTurn && supplier?.flights?.keepsPlaces) return { session: denied, holds: [] };
    return quoted(context, turn, denied.intent, denied);
  }
  const intent = { ...denied.intent, held: undefined };
  // An offer that has been quoted does not expire for its buyer.
  turn.found = { ...denied, intent, held: undefined };
  return quoted(context, turn, intent);
}

function otherPurchase(context: Context, turn: Turn, intent: Intent, { prefix, terms, totalMinor }: Wanted) {
  const { id } = new Offers(context.secrets, prefix).make(turn.shop.id, terms, totalMinor, turn.nowMs);
  return quoted(context, turn, revise(intent, { items: [{ id, quantity: 1 }] }));
}

/** By how much it is over a ceiling. 0 for any other rule. */
export function excessOf({ ceiling, proposed }: Reason): number {
  const [most, asked] = [ceiling, proposed] as (Partial<Measure> | undefined)[];
  return (asked?.amount ?? 0) - (most?.amount ?? 0);
}

/** The shop's own rules can be set aside. A person's caps on their assistant cannot, nor can a person's no. */
const isWaivable = ({ code, rule }: Reason, { weighing }: Ruling): boolean =>
  !['approval_rejected', 'currency_mismatch'].includes(code) &&
  weighing.bindings.some(({ policy }) => policy.id === rule.policy && !policy.personal);

/**
 * A card that someone put at this credential's disposal, under a ceiling. A denied purchase is paid only with the card
 * that its agent offered, and a traveller's own card only for the very thing that it was offered for. An agent that
 * cancels the checkout takes its offer back.
 */
async function methodFor(context: Context, turn: Turn, { session, matter }: Dossier, ruling: Ruling, wanted?: Wanted) {
  const { verdict, bindings } = ruling.weighing;
  const paying: Tool[] = session ? PAYING_TOOLS : ['complete_booking'];
  const tools = toolsUnder(turn.caller.key, bindings, turn.nowMs);
  const mayPay = session?.status !== 'canceled' && paying.some((tool) => tools.includes(tool));
  if (!mayPay || !verdict.capped || ruling.reasons.some(({ effect }) => effect === 'approval')) return undefined;
  return (await usableMethods(context, turn.caller)).find(
    ({ id, ownerEmail }) => (!session || id === matter.methodId) && (!wanted || !ownerEmail),
  );
}

/** Refuses what nobody at the desk could make go through. */
export async function draftCheckout(context: Context, turn: Turn, dossier: Dossier, wanted?: Wanted): Promise<Draft> {
  if (dossier.session && isBeingBought(dossier.session)) throw stale('The checkout has been paid for meanwhile.');
  if (hasOtherBasket(dossier)) throw stale('The agent has put something else in the checkout.');
  const intent = await intentOf(context, dossier, turn.caller);
  const { session, holds } = await (wanted
    ? otherPurchase(context, turn, intent, wanted)
    : samePurchase(context, turn, dossier.session as Session));
  const { problems, totalMinor } = session.quote;
  const obstacle = problems.find(({ code }) => code !== 'missing');
  if (obstacle) throw stale(obstacle.message);

  const ruling = await rule(context, turn, session, true);
  const denials = ruling.reasons.filter(({ effect }) => effect === 'deny');
  // An exception is for named people, so it would be void once the missing details were filled in.
  const barred = ruling.reasons.find(
    (reason) =>
      reason.code === 'duplicate_booking' ||
      (reason.effect === 'deny' && (problems.length > 0 || !isWaivable(reason, ruling))),
  );
  if (barred) throw stale(barred.message);

  // A booking that its agent has made since is found as a duplicate. Nothing would find goods, so a copy is not charged.
  const payable = problems.length === 0 && (session.quote.booking || session.id === dossier.session?.id);
  const method = payable ? await methodFor(context, turn, dossier, ruling, wanted) : undefined;
  const action: CheckoutAction = {
    type: denials.length > 0 ? 'approve_exception' : 'book',
    wanted,
    totalMinor,
    basis: shortHash(JSON.stringify(intent)),
    stamp: ruling.terms.stamp,
    grounds: ruling.reasons.map((reason) =>
      [reason.rule.policy, reason.rule.id, reason.code, excessOf(reason)].join('/'),
    ),
    methodId: method?.id,
  };
  return { session, holds, ruling, denials, method, action };
}
