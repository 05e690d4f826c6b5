import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../platform/setup-error.ts';
import { DAY_MS, MINUTE_MS, utcDay } from '../../platform/time.ts';
import { AdminClient, type List, type Options } from '../admin-client.ts';
import { AgentClient } from '../agent-client.ts';
import { printJson } from '../output.ts';
import type { Case } from './cases.ts';
import type { Flight } from './flights.ts';

const DAYS_AHEAD = 14;
const MAX_BOOKINGS = 100;
const LONGEST_WAIT_MS = 2 * MINUTE_MS;
const POLL_MS = 250;

interface Found {
  offers: { offer_id: string; segments: { segment_id: string }[] }[];
}

/** A name takes no digits. Each is another, since a traveller's second booking would wait for a confirmation. */
const placeholderName = (): string =>
  randomUUID()
    .slice(0, 8)
    .replace(/\d/g, (digit) => 'ghijklmnop'[Number(digit)] as string);

async function book(agent: AgentClient, { id, origin, destination }: Flight, departure_date: string): Promise<string> {
  const { offers } = await agent.use<Found>('search_flights', {
    origin,
    destination,
    departure_date,
    max_stops: 0,
    limit: 50,
  });
  const name = placeholderName();
  const { quote_id } = await agent.use<{ quote_id: string }>('create_booking_checkout', {
    offer_id: offers.find(({ segments }) => segments[0]?.segment_id === id)?.offer_id,
    passengers: [{ first_name: 'Demo', last_name: `Traveller-${name}`, date_of_birth: '1990-01-31' }],
    contact: { email: `${name}@traveller.example`, phone: '+15555550100' },
    idempotency_key: randomUUID(),
  });
  const paid = await agent.use<{ status: string; order?: { order_id: string } }>('complete_booking', {
    quote_id,
    payment_token: 'spt_ok',
    idempotency_key: randomUUID(),
  });
  if (!paid.order) throw new SetupError(`A booking on ${id} was left ${paid.status}, so nothing was canceled.`);
  return paid.order.order_id;
}

/** Cases are opened and read in the background, and whatever is typed next expects to find their proposals. */
async function untilAdvised(admin: AdminClient, orderIds: string[]): Promise<void> {
  const waiting = new Set<string | null>(orderIds);
  for (const untilMs = Date.now() + LONGEST_WAIT_MS; Date.now() < untilMs; await sleep(POLL_MS)) {
    const { data } = await admin.inShop<List<Case>>('GET', '/cases?kind=flight_disrupted&limit=1000');
    for (const { order_id, run_id } of data) if (run_id) waiting.delete(order_id);
    if (waiting.size === 0) return;
  }
  throw new SetupError(`The flight is canceled, but ${waiting.size} of its bookings have no advised case yet.`);
}

/** Through the calls that an agent and an operator would make, so the cases that it opens are real ones. */
export async function drill(options: Options & { bookings: string }): Promise<void> {
  const count = Number(options.bookings);
  if (!Number.isInteger(count) || count < 1 || count > MAX_BOOKINGS)
    throw new SetupError(`--bookings must be a number from 1 to ${MAX_BOOKINGS}.`);
  const admin = new AdminClient(options);
  // Only a sandbox answers this, so no real flight can be canceled.
  const { now } = await admin.call<{ now: string }>('POST', '/sandbox/clock', { advance_seconds: 0 });
  const day = utcDay(Date.parse(now) + DAYS_AHEAD * DAY_MS);
  const { data } = await admin.inShop<List<Flight>>('GET', `/flights?date=${day}`);
  const flight = data.find(
    ({ status, cabins }) =>
      status === 'scheduled' && cabins.some(({ cabin, seats, sold }) => cabin === 'economy' && seats - sold >= count),
  );
  if (!flight) throw new SetupError(`No flight of ${options.shop} on ${day} has ${count} seats free in economy.`);

  const { secret } = await admin.inShop<{ secret: string }>('POST', '/keys', { name: 'Drill agent' });
  const agent = new AgentClient(admin.url, { TILLGATE_KEY: secret });
  const orderIds: string[] = [];
  while (orderIds.length < count) orderIds.push(await book(agent, flight, day));
  await admin.inShop('POST', `/flights/${flight.id}/cancel`, {});
  await untilAdvised(admin, orderIds);
  if (options.json) return printJson({ flight_id: flight.id, bookings: count });
  console.log(`Made ${count} bookings on ${flight.id}, and canceled it. See: tillgate cases --shop ${options.shop}`);
}
