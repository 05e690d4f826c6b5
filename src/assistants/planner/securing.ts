import { Refusal } from '../../core/refusal.ts';
import type { Errand } from './errand.ts';
import type { Checkout, Offer, Verdict } from './port.ts';
import type { Trip } from './request.ts';
import type { Option, Shortlist } from './shortlist.ts';

export type Kind = 'flight' | 'hotel';

/** What came of the flight, or of the hotel. */
export interface Outcome<Details = object> {
  kind: Kind;
  /** Absent if nothing can be had. */
  option?: Option<Details>;
  verdict?: Verdict;
  /** Present once it is held. */
  checkout?: Checkout;
  /** Why there is no option, or why it is not held. */
  obstacle?: string;
}

/** One half of a trip, and what the other half will have cost before it. */
interface Task {
  errand: Errand;
  trip: Trip;
  kind: Kind;
  plannedMinor: number;
}

export const openingOf = ({ passengers, contact, user_request }: Trip, { offer_id }: Offer) => ({
  offer_id,
  passengers: passengers.length > 0 && passengers.every(({ last_name }) => last_name) ? passengers : undefined,
  contact,
  user_request,
});

/** A caller who may not ask has only the search's word. The claim has the last one in any case. */
function verdictOn({ errand, plannedMinor }: Task, offer: Offer, about: object): Promise<Verdict> | Verdict {
  if (errand.tools.allows('check_policy'))
    return errand.read('check_policy', { ...about, planned_total: plannedMinor });
  const { in_policy: allowed = true, approvable: needs_approval = false, why_not } = offer;
  return { allowed, needs_approval, reasons: why_not ? [{ message: why_not }] : [], citations: [] };
}

const isDenied = ({ allowed, needs_approval }: Verdict): boolean => !allowed && !needs_approval;

const denied = (kind: Kind, verdict: Verdict): Outcome<never> => ({
  kind,
  verdict,
  obstacle: `Policy allows none. ${verdict.reasons[0]?.message}`,
});

/** The best option, judged and left alone. */
export async function look<Details>(task: Task, { options, message }: Shortlist<Details>): Promise<Outcome<Details>> {
  const [{ kind }, [option]] = [task, options];
  if (!option) return { kind, obstacle: message };
  const verdict = await verdictOn(task, option.offer, { offer_id: option.offer.offer_id });
  return isDenied(verdict) ? denied(kind, verdict) : { kind, option, verdict };
}

interface Opened<Details> {
  step: string;
  option: Option<Details>;
  checkout: Checkout;
  verdict: Verdict;
}

/** Only a checkout can be judged on who is travelling. It holds nothing, and lapses if it is not chosen. */
async function open<Details>(task: Task, option: Option<Details>, index: number): Promise<Opened<Details> | Refusal> {
  const { errand, trip, kind } = task;
  const step = `${kind}${index + 1}`;
  const checkout = await errand.write(`${step}_open`, 'create_booking_checkout', openingOf(trip, option.offer));
  if (checkout instanceof Refusal) return checkout;
  const { checkout_session_id } = checkout;
  const verdict = await errand.tools.once(`${step}_verdict`, async () =>
    verdictOn(task, option.offer, { checkout_session_id }),
  );
  return { step, option, checkout, verdict };
}

async function hold<Details>({ errand, trip, kind }: Task, opened: Opened<Details>) {
  const { step, option, verdict } = opened;
  const { checkout_session_id } = opened.checkout;
  const held = await errand.write(`${step}_hold`, 'hold_itinerary', { checkout_session_id });
  // A supplier may hold nothing, or not without details that only the buyer has. Its offer can still be bought.
  if (held instanceof Refusal)
    return held.code === 'not_holdable' ? { kind, option, verdict, obstacle: held.message } : held;
  const { quote_id } = held;
  const { justification } = trip;
  const asked = verdict.allowed
    ? held
    : await errand.write(`${step}_ask`, 'request_approval', { quote_id, justification });
  return { kind, option, verdict, checkout: asked instanceof Refusal ? held : asked };
}

/** Such an option may have a successor that fares better. No other "no" depends on the option. */
const isGone = ({ code }: Refusal): boolean =>
  ['out_of_stock', 'offer_unavailable', 'offer_expired', 'policy_denied'].includes(code);

/** The options that policy allows, then those that a person could approve. Each is opened only when it is needed. */
async function* inOrderOfMerit<Details>(task: Task, options: Option<Details>[]) {
  const approvable: Opened<Details>[] = [];
  for (const [index, option] of options.entries()) {
    // The shortlist has nothing in policy after this.
    if (option.offer.in_policy === false) yield* approvable.splice(0);
    const opened = await open(task, option, index);
    if (opened instanceof Refusal || !opened.verdict.needs_approval) yield opened;
    else approvable.push(opened);
  }
  yield* approvable;
}

/** Every turn is taken on a stored answer, so a retry walks the same path and ends at the same hold. */
export async function secure<Details>(task: Task, { options, message }: Shortlist<Details>): Promise<Outcome<Details>> {
  const { kind } = task;
  let failure: Outcome<Details> = { kind, obstacle: message };
  for await (const opened of inOrderOfMerit(task, options)) {
    if (!(opened instanceof Refusal) && isDenied(opened.verdict)) {
      failure = denied(kind, opened.verdict);
      continue;
    }
    const held = opened instanceof Refusal ? opened : await hold(task, opened);
    if (!(held instanceof Refusal)) return held;
    if (held.kind === 'invalid') throw held;
    failure = { kind, obstacle: held.message };
    if (!isGone(held)) break;
  }
  return failure;
}
