import { type Flight, MAX_STEPS, MAX_SUMMARY_WORDS, type Proposal, type Room } from './answer.ts';
import type { Trip } from './request.ts';
import type { Outcome } from './securing.ts';

const wordsIn = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** Sentences come in order of importance. One that does not fit is left out, and the first is cut if it must be. */
export function summarise(sentences: (string | false | undefined)[]): string {
  const words: string[] = [];
  for (const sentence of sentences.map((each) => wordsIn(each || ''))) {
    if (words.length === 0 || words.length + sentence.length <= MAX_SUMMARY_WORDS) words.push(...sentence);
  }
  return words.slice(0, MAX_SUMMARY_WORDS).join(' ');
}

const spoken = (cabin: string): string => cabin.replace('_', ' ');

const priceOf = ({ checkout, option }: Outcome): string | undefined => (checkout ?? option?.offer)?.total_display;

const verbFor = ({ checkout }: Outcome): string => (checkout ? 'Held' : 'Found');

export const awaitsApproval = ({ checkout }: Outcome): boolean => checkout?.status === 'pending_approval';

function aboutApproval(outcome: Outcome): string | false {
  const { kind, option, verdict, checkout } = outcome;
  const asked = awaitsApproval(outcome) ? `, asked of ${checkout?.approvals?.[0]?.approver}` : '';
  return Boolean(option && verdict?.needs_approval) && `The ${kind} needs approval${asked}.`;
}

export function summaryOf(trip: Trip, flight: Outcome<Flight>, hotel?: Outcome<Room>): string {
  const { origin, destination, departure_date, return_date, cabin: wanted = 'economy' } = trip;
  if (!flight.option) return summarise([`No flight from ${origin} to ${destination} was held.`, flight.obstacle]);
  const { carriers, cabin } = flight.option.details;
  const days = return_date ? `${departure_date} to ${return_date}` : `${departure_date}, one way`;
  const outcomes = hotel ? [flight, hotel] : [flight];
  const offered = outcomes.filter(({ option }) => option);
  return summarise([
    `${verbFor(flight)} ${carriers.join(' and ')} ${spoken(cabin)}, ${origin} to ${destination}, ${days}: ${priceOf(flight)}.`,
    flight.obstacle,
    hotel && (hotel.option ? `${verbFor(hotel)} ${hotel.option.details.hotel}: ${priceOf(hotel)}.` : 'No hotel.'),
    hotel?.obstacle,
    ...outcomes.map(aboutApproval),
    offered.every(({ verdict, option }) => verdict?.allowed && option?.offer.in_policy) && 'It is within policy.',
    'Nothing has been bought.',
    cabin !== wanted && `No ${spoken(wanted)} fare was both on sale and within policy.`,
    ...offered.map(({ verdict }) => verdict?.reasons[0]?.message),
    flight.option.offer.preferred === false && 'No preferred carrier had a suitable flight.',
  ]);
}

function stepsFor(outcome: Outcome, proposal: Proposal | undefined): string[] {
  const { kind, checkout, verdict } = outcome;
  if (!checkout) return proposal ? [`To go ahead with the ${kind}, run its proposal.`] : [];
  const { payment_url: link, messages, status, total_display: total, expires_at } = checkout;
  const lacking = status === 'not_ready_for_payment' && messages.find(({ type }) => type === 'error')?.content;
  const unasked = verdict?.needs_approval && `Paying for the ${kind} will first ask a person to approve it.`;
  const waiting = `Wait for the ${kind}'s approver: check_payment_status will show ready_for_payment.`;
  const before = lacking ? `${lacking} Add it at ${link}` : awaitsApproval(outcome) ? waiting : unasked;
  const buy = proposal?.args.payment_token ? 'run its complete_booking proposal' : `have them pay at ${link}`;
  return [...(before ? [before] : []), `If the traveller agrees to ${total} for the ${kind} by ${expires_at}, ${buy}`];
}

export function nextStepsOf(outcomes: Outcome[], proposals: (Proposal | undefined)[]): string[] {
  if (!outcomes[0]?.option) return ['Tell the traveller why.', 'Plan again with other dates or airports.'];
  const steps = outcomes.flatMap((outcome, index) => stepsFor(outcome, proposals[index]));
  return ['Show the traveller the itinerary and the rules cited.', ...steps].slice(0, MAX_STEPS);
}
