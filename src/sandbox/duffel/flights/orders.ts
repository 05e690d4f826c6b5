import { randomInt } from 'node:crypto';
import { z } from 'zod';
import { MINUTE_MS } from '../../../platform/time.ts';
import type { Account } from '../account.ts';
import { ApiError, invalid, invalidState, lookUp } from '../errors.ts';
import { newId } from '../ids.ts';
import { type Context, get, type Outcome, pageOf, post, type Route } from '../route.ts';
import type { Booking, Offered } from './ledger.ts';
import { awaitsPayment, holdOf, orderOf, slicesOf } from './objects.ts';
import { liveOffer } from './offers.ts';
import { orderPassenger, peopleFor } from './passengers.ts';
import { bagsOn, checkPayment, costOf, payment, servicesFor, takeSeats, wantedServices } from './services.ts';
import type { Routing } from './timetable.ts';

const orderRequest = z.object({
  type: z.enum(['instant', 'hold', 'pay_later']).default('instant'),
  selected_offers: z.tuple([z.string()]),
  passengers: z.array(orderPassenger),
  services: wantedServices.optional(),
  payments: z.tuple([payment]).optional(),
  metadata: z.record(z.string().max(40), z.string().max(500)).default({}),
});

const ACCEPTED = { message: 'The request has been accepted. Do not send it again.' };

type OrderRequest = z.output<typeof orderRequest>;

export function issueTickets(booking: Booking): void {
  booking.documents = booking.people.map(({ id }) => ({
    type: 'electronic_ticket',
    unique_identifier: `999${randomInt(1e9, 1e10)}`,
    passenger_ids: [id],
  }));
}

function pay(account: Account, booking: Booking): void {
  booking.paidMinor = booking.totalMinor;
  booking.paidAt = account.timeIn();
  issueTickets(booking);
}

/** The airline moves an order's first slice, and says so by webhook. */
export function retime(account: Account, booking: Booking, minutes: number): void {
  const byMs = minutes * MINUTE_MS;
  const removed = slicesOf(account, booking).slice(0, 1);
  booking.slices = booking.slices.map((slice, index) => {
    const routing = slice.routing.map((each) => ({
      ...each,
      departsAtMs: each.departsAtMs + byMs,
      arrivesAtMs: each.arrivesAtMs + byMs,
    }));
    return index === 0 ? { ...slice, routing: routing as Routing } : slice;
  });
  const [id, now] = [newId('aic'), account.timeIn()];
  booking.airlineChanges.push({
    id,
    order_id: booking.id,
    created_at: now,
    updated_at: now,
    removed,
    added: slicesOf(account, booking).slice(0, 1),
    available_actions: ['cancel', 'change'],
    action_taken: null,
    action_taken_at: null,
    travel_agent_ticket: null,
  });
  account.emit('order.airline_initiated_change_detected', id, { id, order_id: booking.id });
}

function bookingFor(account: Account, offer: Offered, request: OrderRequest): Booking {
  const { slices, passengers, brand, cabin, search } = offer;
  if (search.booked) throw invalidState('offer_request_already_booked', 'An offer from this request has been booked.');
  const people = peopleFor(offer, request.passengers);
  const services = servicesFor(account, offer, request.services ?? []);
  const totalMinor = offer.fareMinor + costOf(account, services);
  const held = request.type === 'instant' ? undefined : holdOf(offer);
  if (request.type === 'instant') checkPayment(account, request.payments?.[0], totalMinor);
  else if (!held) throw invalid('invalid_order_create_type', 'This offer needs instant payment.');
  else if (request.payments) throw invalid('payments_not_allowed_for_order_type', 'A hold takes no payments.');
  else if (request.services) throw invalid('services_not_allowed_for_order_type', 'A hold takes no services.');

  if (search.quirk === 'order_fails') {
    throw new ApiError(502, 'airline_error', 'order_not_created', 'The airline did not make the order.');
  }
  if (search.quirk === 'low_balance') {
    throw new ApiError(422, 'invalid_state_error', 'insufficient_balance', 'Your balance is too low for this order.');
  }
  const reference = Array.from({ length: 6 }, () => 'ABCDEFGHJKLMNPQRSTUVWXYZ23456789'[randomInt(32)]).join('');
  const made = { id: newId('ord'), offerId: offer.id, quirk: search.quirk, reference, createdAt: account.timeIn() };
  const sold = { slices, passengers, brand, cabin, people, services, totalMinor, held, metadata: request.metadata };
  return { ...made, ...sold, paidMinor: 0, documents: [], airlineChanges: [] };
}

function createOrder(request: OrderRequest, { account, leavePending }: Context): Outcome {
  const offer = liveOffer(account, request.selected_offers[0]);
  const booking = bookingFor(account, offer, request);
  const { id, quirk } = booking;
  offer.search.booked = true;
  takeSeats(account, booking);
  if (!booking.held) pay(account, booking);

  const decide = () => {
    if (quirk === 'fails_after_202') return account.emit('order.creation_failed', id, { offer_id: offer.id });
    account.flights.orders.set(id, booking);
    account.emit('order.created', id, { id, offer_id: offer.id });
    if (quirk === 'airline_changes') void account.later(account.slowMs / 4, () => retime(account, booking, 90));
  };
  // Until it is decided, an order is in no list.
  if (quirk === 'slow_booking')
    return { data: orderOf(account, booking), after: account.later(account.slowMs, decide) };
  const undecided = leavePending || quirk === 'answers_202' || quirk === 'fails_after_202';
  if (undecided || quirk === 'answers_200') {
    void account.later(account.slowMs / 4, decide);
    return { status: undecided ? 202 : 200, data: ACCEPTED };
  }
  decide();
  return { data: orderOf(account, booking) };
}

export function liveOrder(account: Account, id: string): Booking {
  const booking = lookUp(account.flights.orders, id);
  if (booking.cancelledAt) throw invalidState('already_cancelled', 'The order has been cancelled.');
  return booking;
}

export const orderRoutes: Route[] = [
  post('/air/orders', orderRequest, createOrder),
  get('/air/orders', ({ account, query }) => {
    const orders = [...account.flights.orders.values()].filter(
      ({ offerId }) => offerId === (query.offer_id ?? offerId),
    );
    return pageOf(
      orders.reverse().map((booking) => orderOf(account, booking)),
      query,
    );
  }),
  get('/air/orders/:id', ({ account, id }) => ({ data: orderOf(account, lookUp(account.flights.orders, id)) })),
  post('/air/payments', z.object({ order_id: z.string(), payment }), (request, { account, leavePending }) => {
    const booking = liveOrder(account, request.order_id);
    if (booking.paidAt) throw invalidState('already_paid', 'The order has been paid for.');
    if (!awaitsPayment(account, booking)) throw invalidState('past_payment_required_by_date', 'The hold has lapsed.');
    checkPayment(account, request.payment, booking.totalMinor);
    if (leavePending) {
      void account.later(account.slowMs / 4, () => pay(account, booking));
      return { status: 202, data: ACCEPTED };
    }
    pay(account, booking);
    return { data: { id: newId('pay'), created_at: booking.paidAt, ...request.payment } };
  }),
  get('/air/orders/:id/available_services', ({ account, id }) => {
    const booking = liveOrder(account, id);
    return { data: booking.paidAt ? bagsOn(account, booking, booking.services) : [] };
  }),
  post('/air/orders/:id/services', z.object({ add_services: wantedServices, payment }), (request, { account, id }) => {
    const booking = liveOrder(account, id);
    const services = servicesFor(account, booking, request.add_services, booking.services);
    const costMinor = costOf(account, services);
    checkPayment(account, request.payment, costMinor);
    booking.services.push(...services);
    booking.totalMinor += costMinor;
    booking.paidMinor += costMinor;
    return { data: orderOf(account, booking) };
  }),
  get('/air/airline_initiated_changes', ({ account, query }) => ({
    data: lookUp(account.flights.orders, query.order_id ?? '').airlineChanges,
  })),
  get('/air/webhooks/events', ({ account, query }) =>
    pageOf([...account.events.values()].filter(({ type }) => type === (query.type ?? type)).reverse(), query),
  ),
];
