// A call of every tool that the demo's shops have, in an order in which each succeeds.
import { randomUUID } from 'node:crypto';
import { dayIn } from './calls.ts';
import { bodiesFor } from './load.ts';

// biome-ignore lint/suspicious/noExplicitAny: each tool answers in a shape of its own
export type Use = (shop: string, tool: string, input: object) => Promise<any>;

const keyed = (input: object = {}) => ({ idempotency_key: randomUUID(), ...input });

async function goods(use: Use): Promise<void> {
  const acme = (tool: string, input: object) => use('acme', tool, input);
  const [opening, , payment] = bodiesFor('2026-04-17', 1, 'mug');
  const open = async () => (await acme('create_checkout_session', { meta: keyed(), payload: opening })).id;
  await acme('search_products', { query: 'mug' });
  const id = await open();
  await acme('update_checkout_session', { meta: keyed(), id, payload: { buyer: { first_name: 'Bench' } } });
  await acme('get_checkout_session', { id });
  await acme('complete_checkout_session', { meta: keyed(), id, payload: payment });
  await acme('complete_checkout', {
    checkout_session_id: await open(),
    payment_data: { token: 'spt_ok', provider: 'stripe' },
  });
  await acme('cancel_checkout_session', { meta: keyed(), id: await open() });
}

/** Answers the order, which is left standing unless it is to be serviced. */
export async function flight(use: Use, round: number, serviced = true): Promise<string> {
  const skyway = (tool: string, input: object) => use('skyway', tool, input);
  const leg = { origin: 'BOM', destination: 'DEL', departure_date: dayIn(20 + round) };
  await skyway('resolve_place', { query: 'Bombay' });
  await skyway('search_multi_city_flights', {
    legs: [leg, { origin: 'DEL', destination: 'BLR', departure_date: dayIn(25 + round) }],
  });
  const [{ offer_id, segments }] = (await skyway('search_flights', { ...leg, max_stops: 0, refundable_only: true }))
    .offers;
  const { segment_id } = segments[0];
  for (const tool of ['check_flight_availability', 'get_flight_details', 'get_addons', 'check_policy'])
    await skyway(tool, { offer_id });
  const { seats } = await skyway('get_available_seats', { offer_id, segment_id, available_only: true });
  const passengers = [{ first_name: 'Bench', last_name: 'Traveller', date_of_birth: `${1950 + (round % 50)}-01-01` }];
  const { checkout_session_id } = await skyway('create_booking_checkout', keyed({ offer_id, passengers }));
  const checkout = { checkout_session_id };
  await skyway(
    'update_booking_checkout',
    keyed({ ...checkout, contact: { email: 'bench@example.com', phone: '+919876543210' } }),
  );
  await skyway(
    'select_seats',
    keyed({ ...checkout, seats: [{ segment_id, passenger_id: 'p1', seat: seats.at(-1).seat }] }),
  );
  const { quote_id } = await skyway('hold_itinerary', keyed(checkout));
  await skyway('request_approval', keyed({ quote_id }));
  const { order_id } = (await skyway('complete_booking', keyed({ quote_id, payment_token: 'spt_ok' }))).order;
  await skyway('check_payment_status', checkout);
  await skyway('get_order_details', { order_id });
  if (!serviced) return order_id;
  const change = await skyway(
    'quote_change',
    keyed({ order_id, seats: [{ segment_id, passenger_id: 'p1', seat: seats.at(-2).seat }] }),
  );
  await skyway('confirm_change', keyed({ quote_id: change.quote_id, payment_token: 'spt_ok' }));
  const cancellation = await skyway('quote_cancellation', keyed({ order_id }));
  await skyway('confirm_cancellation', keyed({ quote_id: cancellation.quote_id }));
  return order_id;
}

export async function errands(use: Use, round: number): Promise<void> {
  await goods(use);
  await flight(use, round);
  await use('skyway', 'search_stays', { place: 'Delhi', check_in: dayIn(20 + round), check_out: dayIn(23 + round) });
  await use('corp', 'get_policy', {});
  const trip = {
    origin: 'SFO',
    destination: 'SEA',
    departure_date: dayIn(20 + round),
    return_date: dayIn(22 + round),
  };
  await use('corp', 'plan_trip', keyed({ ...trip, hotel: true, goal: 'search' }));
}
