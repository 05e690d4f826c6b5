import { displayMoney } from '../../core/display-money.ts';
import { sum } from '../../core/money.ts';
import type { Citation } from '../../core/policy.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Flight, Part, Plan, Proposal, Room } from './answer.ts';
import { Errand } from './errand.ts';
import type { Tools } from './port.ts';
import { type Colleague, type Question, questionsAbout, type Trip, type TripRequest, tripOf } from './request.ts';
import { type Kind, look, type Outcome, openingOf, secure } from './securing.ts';
import { flightsFor, roomsFor, type Shortlist } from './shortlist.ts';
import { awaitsApproval, nextStepsOf, summarise, summaryOf } from './wording.ts';

const asking = (missing: Question[]): Plan => ({
  summary: summarise(['More is needed before planning:', `${missing.map(({ field }) => field).join(', ')}.`]),
  decision: 'need_more_info',
  itinerary: null,
  citations: [],
  next_steps: ['Ask the traveller all of missing at once.', 'Call plan_trip again, with a new idempotency_key.'],
  tool_proposals: [],
  receipts: [],
  missing,
});

const costOf = ({ checkout, option }: Outcome): number => (checkout ?? option?.offer)?.total ?? 0;

function partOf<Details extends object>({ option, checkout, verdict }: Outcome<Details>): (Part & Details) | undefined {
  if (!option) return undefined;
  const { total, total_display } = checkout ?? option.offer;
  return {
    offer_id: option.offer.offer_id,
    ...option.details,
    total,
    total_display,
    in_policy: verdict?.allowed ?? true,
    status: checkout?.status ?? 'offered',
    checkout_session_id: checkout?.checkout_session_id,
    quote_id: checkout?.quote_id,
    held_until: checkout?.expires_at,
    payment_url: checkout?.payment_url,
  };
}

function itineraryOf(flown: Outcome<Flight>, lodged?: Outcome<Room>): Plan['itinerary'] {
  const [flight, currency = ''] = [partOf(flown), flown.option?.offer.currency];
  if (!flight) return null;
  const total = sum(lodged ? [flown, lodged] : [flown], costOf);
  return { flight, hotel: lodged && partOf(lodged), total, total_display: displayMoney(total, currency), currency };
}

function citationsOf(outcomes: Outcome[]): Citation[] {
  const rules = outcomes.flatMap(({ verdict }) =>
    verdict ? [...verdict.citations, ...verdict.reasons.flatMap(({ rule }) => rule ?? [])] : [],
  );
  return [...new Map(rules.map((rule) => [`${rule.policy} ${rule.id} ${rule.text}`, rule])).values()];
}

/** The next write for one half of the trip. The planner never runs it. */
function proposalFor(errand: Errand, trip: Trip, outcome: Outcome, card?: string): Proposal | undefined {
  const { kind, option, checkout, verdict } = outcome;
  if (!option) return undefined;
  if (!checkout) {
    const opening = openingOf(trip, option.offer);
    return errand.propose(`${kind}_open`, 'create_booking_checkout', opening, [`The traveller wants this ${kind}.`]);
  }
  // Adding what it lacks will give it another quote.
  if (checkout.status === 'not_ready_for_payment') return undefined;
  return errand.propose(`${kind}_buy`, 'complete_booking', { quote_id: checkout.quote_id, payment_token: card }, [
    `The traveller has agreed to pay ${checkout.total_display}.`,
    ...(awaitsApproval(outcome) ? ['It has been approved.'] : []),
    ...(kind === 'hotel' ? ['The flight has been bought.'] : []),
    ...(verdict?.needs_approval && !awaitsApproval(outcome) ? ['The traveller knows that it needs approval.'] : []),
    `The hold, which ends at ${checkout.expires_at}, still stands.`,
  ]);
}

function decisionOn({ goal }: Trip, outcomes: Outcome[], proposals: (Proposal | undefined)[]): Plan['decision'] {
  const held = outcomes.filter(({ checkout }) => checkout);
  if (held.length === 0) return 'search_only';
  if (held.some(({ verdict }) => verdict?.needs_approval)) return 'need_approval';
  // A trip that has lost its hotel is not what was asked for.
  return goal === 'purchase' && proposals.every(Boolean) ? 'purchase' : 'hold';
}

/** Once a flight is held, a hotel that cannot be had must not hide that from the caller. */
function withoutHotel(error: unknown): Outcome<Room> {
  if (error instanceof Refusal && error.kind === 'invalid') return { kind: 'hotel', obstacle: error.message };
  throw error;
}

async function arrange(errand: Errand, trip: Trip): Promise<Plan> {
  const { tools } = errand;
  const holds = trip.goal !== 'search' && tools.allows('create_booking_checkout') && tools.allows('hold_itinerary');
  const choose = async <Details>(kind: Kind, plannedMinor: number, search: () => Promise<Shortlist<Details>>) => {
    const task = { errand, trip, kind, plannedMinor };
    return holds ? secure(task, await tools.once(`${kind}_options`, search)) : look(task, await search());
  };
  const policy = tools.allows('get_policy') ? await errand.read('get_policy', {}) : undefined;
  const flight = await choose('flight', 0, () => flightsFor(errand, trip));
  const checkIn = trip.hotel && flight.option?.details.arrives_on;
  const hotel = checkIn
    ? await choose('hotel', costOf(flight), () => roomsFor(errand, trip, checkIn)).catch(withoutHotel)
    : undefined;

  const outcomes = hotel ? [flight, hotel] : [flight];
  const proposals = outcomes.map((outcome) => proposalFor(errand, trip, outcome, policy?.payment_methods[0]?.id));
  return {
    summary: summaryOf(trip, flight, hotel),
    decision: decisionOn(trip, outcomes, proposals),
    itinerary: itineraryOf(flight, hotel),
    citations: citationsOf(outcomes),
    next_steps: nextStepsOf(outcomes, proposals),
    tool_proposals: proposals.filter((proposal) => proposal !== undefined),
    receipts: errand.receipts,
  };
}

/** No model and no chance have a part in this: the same request, policy and offers give the same plan. */
export async function planTrip(tools: Tools, request: TripRequest, colleagues: Colleague[]): Promise<Plan> {
  const missing = questionsAbout(request, colleagues);
  return missing.length > 0 ? asking(missing) : arrange(new Errand(tools), tripOf(request, colleagues));
}
