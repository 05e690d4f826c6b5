import { expect } from 'vitest';
import { flightId, inDays } from './airline.ts';
import { approving } from './approvals.ts';

export const DAY = inDays(60);
export const LATER = inDays(65);
export const CONTACT = { email: 'traveller@example.com', phone: '+919876543210' };

/** The day so many years before another, which is never 29 February. */
export const yearsBefore = (day, years) => `${day.slice(0, 4) - years}${day.slice(4).replace('02-29', '03-01')}`;

export const person = (last_name, years, more) => ({
  first_name: 'Test',
  last_name,
  date_of_birth: yearsBefore(inDays(-30), years),
  ...more,
});

export const ADULT = person('Traveller', 40);
export const PARTNER = person('Companion', 38);
export const CHILD = person('Junior', 7);
export const INFANT = person('Baby', 1);
export const FAMILY = {
  passengers: [ADULT, PARTNER, CHILD, INFANT],
  party: { adults: 2, child_ages: [7], infants: 1 },
};

/** Legs of the test airline: an origin, a destination, a day and the flights. */
export const OUT = ['BOM', 'DEL', DAY, 'TA1'];
export const BACK = ['DEL', 'BOM', LATER, 'TA2'];
export const OUT_ID = flightId('TA1', DAY);
export const BACK_ID = flightId('TA2', LATER);

export const seat = (passenger_id, name, segment_id = OUT_ID) => ({ segment_id, passenger_id, seat: name });

export async function findOffer(agent, { legs = [OUT], party, family = 'saver' } = {}) {
  const { offers } = await agent.use('search_multi_city_flights', {
    legs: legs.map(([origin, destination, departure_date]) => ({ origin, destination, departure_date })),
    ...party,
    fare_family: family,
    cabin: family === 'business' ? family : 'economy',
    limit: 50,
  });
  const numbers = legs.flatMap((leg) => leg.slice(3));
  const offer = offers.find(({ segments }) =>
    numbers.every((number, index) => segments[index].segment_id.startsWith(`${number}-`)),
  );
  expect(offer).toBeDefined();
  return offer;
}

/** One adult on TA1 in Saver, unless told otherwise. Other fields go to the checkout. */
export async function tryCheckout(agent, { legs, party, family, passengers = [ADULT], ...fields } = {}) {
  const { offer_id } = await findOffer(agent, { legs, party, family });
  return agent.attempt('create_booking_checkout', { offer_id, passengers, contact: CONTACT, ...fields });
}

export async function openCheckout(agent, { seats, ...trip } = {}) {
  const { status, text, body } = await tryCheckout(agent, trip);
  expect(status, text).toBe(200);
  return seats ? agent.use('select_seats', { checkout_session_id: body.checkout_session_id, seats }) : body;
}

export const pay = (agent, { quote_id }) => agent.attempt('complete_booking', { quote_id, payment_token: 'spt_ok' });

/** Books a trip, even a second one for the same travellers, and answers the agent's handle on its order. */
export async function book(agent, trip) {
  const checkout = await openCheckout(agent, trip);
  const paid = await approving('duplicate_booking', agent, () => pay(agent, checkout));
  expect(paid.body.status, paid.text).toBe('completed');
  const { order_id } = paid.body.order;
  const order = {
    id: order_id,
    checkout: paid.body,
    total: paid.body.total,
    read: () => agent.use('get_order_details', { order_id }),
    tryChange: (fields) => agent.attempt('quote_change', { order_id, ...fields }),
    tryCancel: (fields) => agent.attempt('quote_cancellation', { order_id, ...fields }),
    quoteChange: (fields) => agent.use('quote_change', { order_id, ...fields }),
    quoteCancel: (fields) => agent.use('quote_cancellation', { order_id, ...fields }),
    confirmChange: ({ quote_id }) => agent.attempt('confirm_change', { quote_id, payment_token: 'spt_ok' }),
    confirmCancel: ({ quote_id }) => agent.attempt('confirm_cancellation', { quote_id }),
    change: async (fields) => commit(agent, await order.quoteChange(fields), order.confirmChange),
    cancel: async (fields) => commit(agent, await order.quoteCancel(fields), order.confirmCancel),
  };
  return order;
}

async function commit(agent, quote, confirm) {
  const { body, text } = await approving('forfeits_money', agent, () => confirm(quote));
  expect(body.confirmed, text).toBe(true);
  return quote;
}

export const refusalOf = ({ body }) => [body.code, body.param];

/** The cabins and seats that are in use, by their counters. */
export async function inUse({ prisma }, shopId) {
  const counters = await prisma.counter.findMany({ where: { shopId, used: { not: 0 } } });
  const ours = counters.filter(({ id }) => /^(cabin|seat|holds):/.test(id));
  return Object.fromEntries(ours.map(({ id, used }) => [id, Number(used)]));
}
