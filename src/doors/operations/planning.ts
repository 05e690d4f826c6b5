import type { z } from 'zod';
import { plan } from '../../assistants/planner/answer.ts';
import { planTrip as makePlan } from '../../assistants/planner/planning.ts';
import type { Answers, ToolName, Tools } from '../../assistants/planner/port.ts';
import { type Colleague, type TripRequest, tripRequest } from '../../assistants/planner/request.ts';
import { actorOf } from '../../authority/bindings.ts';
import type { Caller } from '../../authority/callers.ts';
import { nameableAmong } from '../../authority/naming.ts';
import { type Call, perform, type Turn } from '../../checkout/perform.ts';
import { Refusal } from '../../core/refusal.ts';
import { idempotencyOf } from '../../platform/idempotency.ts';
import { shortHash } from '../../platform/secrets.ts';
import { flightsWith } from '../../verticals/supplied-flights/selling.ts';
import type { Services } from '../door.ts';
import { check } from '../http/validation.ts';
import { completeBooking, createBookingCheckout } from './booking.ts';
import { searchFlights } from './flight-search.ts';
import { defineOperation, idempotencyKey, invoke, type Operation } from './operation.ts';
import { checkPolicy, getPolicy, holdItinerary, requestApproval } from './policy.ts';
import { searchStays } from './stays.ts';

const RUNNABLE = {
  get_policy: getPolicy,
  search_flights: searchFlights,
  search_stays: searchStays,
  create_booking_checkout: createBookingCheckout,
  check_policy: checkPolicy,
  hold_itinerary: holdItinerary,
  request_approval: requestApproval,
} satisfies { [Name in keyof Answers]: { output: z.ZodType<Answers[Name]> } };

const KNOWN: Record<ToolName, Operation> = { ...RUNNABLE, complete_booking: completeBooking };

/** The operations as the caller has them. Each call is traced, and keyed, as if the caller had made it. */
async function toolsFor(services: Services, call: Call, { caller, tools }: Turn, planKey: string): Promise<Tools> {
  const allowed = new Set<string>();
  for (const { name, offeredBy } of Object.values(KNOWN)) {
    if ((tools?.includes(name) ?? true) && ((await offeredBy?.(caller.shop, services)) ?? true)) allowed.add(name);
  }
  const keyFor = (step: string) => `plan_${shortHash(planKey)}_${step}`;
  return {
    keyFor,
    allows: (name) => allowed.has(name),
    checkArgs(name, args) {
      const checked = check(KNOWN[name].input, args);
      if (checked instanceof Refusal) throw checked;
    },
    run: async (name, args) => (await invoke(services, RUNNABLE[name], caller, args, call.agentSession)).value as never,
    async once(step, read) {
      const idempotency = idempotencyOf(services.secrets, caller.key.id, 'plan_trip step', keyFor(step), call.input);
      return (await perform(services, { ...call, caller, idempotency, input: { step } }, read)).value;
    },
  };
}

async function colleaguesIn(services: Services, caller: Caller, request: TripRequest): Promise<Colleague[]> {
  const self = request.passengers?.length ? undefined : actorOf(caller.key);
  const emails = request.travellers?.length ? request.travellers : self ? [self] : [];
  return (await nameableAmong(services, caller, emails)).map((entry) => ({
    email: entry.email,
    first_name: entry.firstName ?? undefined,
    last_name: entry.lastName,
    date_of_birth: entry.dateOfBirth ?? undefined,
  }));
}

export const planTrip = defineOperation({
  name: 'plan_trip',
  title: 'Plan a trip within policy',
  description:
    'Reads the policy, searches, holds the best flight that it allows (and a hotel), and asks for approval if that is needed. Send what you know: it asks once for the rest. It never buys: run its tool_proposals when their preconditions hold.',
  input: tripRequest.extend({ idempotency_key: idempotencyKey }),
  output: plan,
  offeredBy: flightsWith('price'),
  run: (services, call, { idempotency_key: planKey, ...request }) =>
    perform(services, call, async (turn) => {
      turn.insistOnFresh();
      const tools = await toolsFor(services, call, turn, planKey);
      const colleagues = await colleaguesIn(services, turn.caller, request);
      const email = request.contact?.email ?? colleagues[0]?.email ?? actorOf(turn.caller.key);
      return makePlan(tools, { ...request, contact: email ? { ...request.contact, email } : undefined }, colleagues);
    }),
});
