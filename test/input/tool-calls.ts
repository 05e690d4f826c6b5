// A good input for each tool, and the shops to call it in. REST and MCP both take these.
import { ADDRESS } from '../support/agent.ts';
import { inDays } from '../support/airline.ts';
import { CONTACT } from '../support/trips.ts';
import { someone } from './scenes.ts';
import { NEW_KEY } from './wire.ts';

const GOODS = ['goods', 'gst'];
const FLIGHTS = ['flights', 'suppliedFlights'];
const STAYS = ['stays', 'suppliedStays'];
const TRAVEL = [...FLIGHTS, ...STAYS];

const meta = { idempotency_key: NEW_KEY };
export const SESSION = {
  line_items: [{ id: 'mug', quantity: 2 }],
  buyer: { email: CONTACT.email },
  fulfillment_details: { address: ADDRESS },
  discounts: { codes: ['SAVE'] },
};
export const PAYMENT = { payment_data: { instrument: { credential: { token: 'spt_ok' } } } };

const onCheckout = (shops, input) => [shops, async (shop) => input(await shop.checkout(), shop)];
const onOrder = (shops, input) => [shops, async (shop) => input(await shop.order(), shop)];
const onOffer = (shops, input = () => ({})) => [
  shops,
  async (shop) => {
    const offer = await shop.offer();
    return { offer_id: offer.offer_id, ...input(offer, shop) };
  },
];

const seatsOf = ({ segmentId, passengers }) => [
  { segment_id: segmentId, passenger_id: passengers[0].passenger_id, seat: '5A' },
];

function changeOf({ id, segmentId }) {
  if (!segmentId) return { order_id: id, check_in: inDays(40), check_out: inDays(43) };
  return { order_id: id, legs: [{ leg_id: 'l1', departure_date: inDays(250) }] };
}

const confirming = (tool, input, more) => async (order, shop) => ({
  quote_id: (await shop.agent.use(tool, input(order))).quote_id,
  ...more,
});

export const TOOL_CALLS = {
  search_products: [['goods'], () => ({ query: 'mug' })],
  resolve_place: [['flights', 'suppliedStays'], () => ({ query: 'Goa' })],
  search_flights: [[...FLIGHTS, 'company'], (shop) => shop.wanted()],
  search_multi_city_flights: [FLIGHTS, (shop) => ({ legs: [shop.wanted()] })],
  check_flight_availability: onOffer(FLIGHTS),
  get_flight_details: onOffer(FLIGHTS),
  get_available_seats: onOffer(FLIGHTS, ({ segments }) => ({ segment_id: segments[0].segment_id })),
  get_addons: onOffer(FLIGHTS),
  search_stays: [STAYS, (shop) => shop.wanted()],
  search_cars: [
    ['suppliedStays'],
    () => ({ place: 'SEA', pickup_at: `${inDays(30)}T10:00`, dropoff_at: `${inDays(32)}T10:00` }),
  ],
  create_checkout_session: [GOODS, () => ({ meta, payload: SESSION })],
  get_checkout_session: onCheckout(['goods'], ({ id }) => ({ id })),
  update_checkout_session: onCheckout(GOODS, ({ id }) => ({ meta, id, payload: SESSION })),
  complete_checkout_session: onCheckout(GOODS, ({ id }) => ({ meta, id, payload: PAYMENT })),
  complete_checkout: onCheckout(GOODS, ({ id }) => ({ checkout_session_id: id, ...PAYMENT })),
  cancel_checkout_session: onCheckout(['goods'], ({ id }) => ({ meta, id })),
  create_booking_checkout: onOffer(TRAVEL, (offer, shop) => ({ ...shop.booking(offer), ...meta })),
  update_booking_checkout: onCheckout(TRAVEL, ({ id }) => ({
    checkout_session_id: id,
    passengers: [someone()],
    ...meta,
  })),
  select_seats: onCheckout(['flights'], (checkout) => ({
    checkout_session_id: checkout.id,
    seats: seatsOf(checkout),
    ...meta,
  })),
  get_policy: [['company'], () => ({})],
  check_policy: onOffer(['company']),
  hold_itinerary: onCheckout(['flights', 'stays'], ({ id }) => ({ checkout_session_id: id, ...meta })),
  request_approval: onCheckout(['guarded'], ({ quote_id }) => ({ quote_id, ...meta })),
  plan_trip: [['company'], (shop) => ({ ...shop.wanted(), return_date: inDays(240), goal: 'search', ...meta })],
  complete_booking: onCheckout(TRAVEL, ({ quote_id }) => ({ quote_id, payment_token: 'spt_ok', ...meta })),
  check_payment_status: onCheckout(['stays'], ({ id }) => ({ checkout_session_id: id })),
  get_order_details: onOrder(['goods', 'flights'], ({ id }) => ({ order_id: id })),
  quote_change: onOrder(['flights', 'stays'], (order) => ({ ...changeOf(order), ...meta })),
  confirm_change: onOrder(['stays'], confirming('quote_change', changeOf, { payment_token: 'spt_ok', ...meta })),
  quote_cancellation: onOrder(['flights', 'stays'], ({ id }) => ({ order_id: id, ...meta })),
  confirm_cancellation: onOrder(
    ['stays'],
    confirming('quote_cancellation', ({ id }) => ({ order_id: id }), meta),
  ),
};
