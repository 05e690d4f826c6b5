import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Plan, Proposal } from '../../assistants/planner/answer.ts';
import type { CheckoutBody } from '../../doors/operations/checkout-view.ts';
import { SetupError } from '../../platform/setup-error.ts';
import { MINUTE_MS } from '../../platform/time.ts';
import { AgentClient } from '../agent-client.ts';
import { printJson } from '../output.ts';
import { Terminal } from '../terminal.ts';
import { draftOf, type TripOptions, withAnswers } from './trip-request.ts';

interface Options extends TripOptions {
  url?: string;
  json?: boolean;
  yes?: boolean;
  wait?: string;
  payWith?: string;
  id?: string;
}

const EXIT_CODES = { planned: 0, bought: 0, refused: 1, incomplete: 2, waiting: 3 };
const FIRST_POLL_MS = 250;
const SLOWEST_POLL_MS = 5000;

type Ending = keyof typeof EXIT_CODES;

interface Run {
  client: AgentClient;
  terminal: Terminal;
  options: Options;
  /** When to stop waiting for an approver. */
  untilMs: number;
  orders: object[];
}

const clockOf = (time: string): string => time.slice(0, 16).replace('T', ' ');

function show(terminal: Terminal, { summary, itinerary, citations }: Plan): void {
  const { flight, hotel } = itinerary ?? {};
  terminal.say('', summary, '');
  for (const { segment_id, origin, departs_at, destination, arrives_at } of flight?.segments ?? []) {
    terminal.say(
      `  ${segment_id.split('-')[0]}  ${origin} ${clockOf(departs_at)}  ${destination} ${clockOf(arrives_at)}`,
    );
  }
  if (hotel)
    terminal.say(`  ${hotel.hotel}, ${hotel.room}, ${hotel.check_in} to ${hotel.check_out}`, `  ${hotel.cancellation}`);
  if (hotel?.fees) terminal.say(`  ${hotel.fees}`);
  if (itinerary) terminal.say(`  Total ${itinerary.total_display}`, '');
  if (citations.length > 0) terminal.say('Rules applied:', ...citations.map(({ id, text }) => `  ${id}: ${text}`), '');
}

async function planned({ client, terminal, options }: Run, sentence: string, id: string): Promise<Plan> {
  let draft = await draftOf(sentence, options);
  for (let round = 1; ; round++) {
    const plan = await client.use<Plan>('plan_trip', { ...draft, idempotency_key: `${id}_${round}` });
    const filled = plan.missing && (await withAnswers(terminal, draft, plan.missing));
    // A yes that was given beforehand was to the whole trip.
    if (draft.hotel && plan.itinerary && !plan.itinerary.hotel) options.yes = false;
    if (!filled) return plan;
    draft = filled;
  }
}

/** The checkout, once it waits for neither an approver nor a payment, or the time is up. */
async function settled({ client, terminal, untilMs }: Run, checkout_session_id: string): Promise<CheckoutBody> {
  for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(pauseMs * 2, SLOWEST_POLL_MS)) {
    const checkout = await client.use<CheckoutBody>('check_payment_status', { checkout_session_id });
    if (!['pending_approval', 'in_progress'].includes(checkout.status) || Date.now() >= untilMs) return checkout;
    const asked = checkout.approvals?.find(({ status }) => status === 'pending');
    if (asked && pauseMs === FIRST_POLL_MS)
      terminal.say(`Waiting for ${asked.approver} to decide ${asked.approval_id}...`);
    await sleep(pauseMs);
  }
}

async function agrees({ terminal, options }: Run, question: string): Promise<boolean> {
  return options.yes || /^y(es)?$/i.test((await terminal.ask(`${question} [y/N]`)) ?? '');
}

function endingOf({ terminal, orders }: Run, kind: string, checkout: CheckoutBody): Ending {
  const { status, order, messages, payment_url, total_display } = checkout;
  if (order) {
    orders.push(order);
    terminal.say(
      `Booked the ${kind} for ${total_display}. Confirmation ${order.confirmation_code}: ${order.order_url}`,
    );
    return 'bought';
  }
  terminal.say(
    ...messages.map(({ content }) => content),
    `The ${kind} is not booked. See it, or pay, at ${payment_url}`,
  );
  return ['not_ready_for_payment', 'canceled'].includes(status) ? 'refused' : 'waiting';
}

/** Buys the quote that was shown and no other: if the price has moved, its id is refused. */
async function buy(run: Run, kind: string, sessionId: string, proposal?: Proposal): Promise<Ending> {
  const { client, terminal, options } = run;
  let checkout = await settled(run, sessionId);
  const payment_token = options.payWith ?? proposal?.args.payment_token;
  if (checkout.status !== 'ready_for_payment' || !proposal || !payment_token) return endingOf(run, kind, checkout);
  if (!(await agrees(run, `Buy the ${kind} for ${checkout.total_display}?`))) {
    terminal.say(`The ${kind} was not bought. It is held until ${checkout.expires_at}: ${checkout.payment_url}`);
    return 'planned';
  }
  // Paying may itself ask for an approval, after which it is paid under a new key. One quote is charged once.
  do {
    await client.use('complete_booking', { ...proposal.args, payment_token, idempotency_key: randomUUID() });
    checkout = await settled(run, sessionId);
  } while (checkout.status === 'ready_for_payment' && checkout.messages.length === 0);
  return endingOf(run, kind, checkout);
}

async function carryOut(run: Run, plan: Plan): Promise<Ending> {
  const { terminal } = run;
  if (plan.missing) {
    terminal.say(plan.summary, ...plan.missing.map(({ field, question }) => `  ${field}: ${question}`));
    return 'incomplete';
  }
  show(terminal, plan);
  if (!plan.itinerary) return 'refused';
  let ending: Ending = 'planned';
  for (const kind of ['flight', 'hotel'] as const) {
    const { checkout_session_id, quote_id } = plan.itinerary[kind] ?? {};
    if (!checkout_session_id) break;
    const proposal = plan.tool_proposals.find(({ args }) => args.quote_id === quote_id);
    ending = await buy(run, kind, checkout_session_id, proposal);
    if (ending !== 'bought') break;
  }
  return ending;
}

export async function trip(words: string[], options: Options): Promise<void> {
  const { id = randomUUID().slice(0, 13), json = false, wait } = options;
  const waitMs = wait === undefined ? Infinity : Number(wait) * MINUTE_MS;
  if (!(waitMs >= 0)) throw new SetupError('--wait takes a number of minutes, such as 0 or 30.');
  const terminal = new Terminal(json);
  const run: Run = {
    client: new AgentClient(options.url),
    terminal,
    options,
    untilMs: Date.now() + waitMs,
    orders: [],
  };
  try {
    const plan = await planned(run, words.join(' '), id);
    const outcome = await carryOut(run, plan);
    if (outcome === 'waiting') terminal.say(`To go on later, give the same request with --id ${id}`);
    if (json) printJson({ id, outcome, plan, orders: run.orders });
    process.exitCode = EXIT_CODES[outcome];
  } finally {
    terminal.close();
  }
}
