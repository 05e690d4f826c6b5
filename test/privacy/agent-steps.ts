import { bookStay, IN_MUMBAI, newTraveller } from '../support/emporium.ts';
import { book, CONTACT, findOffer, OUT_ID, openCheckout, seat } from '../support/trips.ts';

const MUG = { line_items: [{ id: 'mug', quantity: 1 }] };
export const BASKET = { ...MUG, fulfillment_details: { address: IN_MUMBAI }, buyer: { email: CONTACT.email } };
const PAYMENT = { payment_data: { token: 'spt_ok', provider: 'stripe' } };

let seatsTaken = 0;
const freeSeat = () => [seat('p1', `${10 + seatsTaken++}A`)];

export const session = async (agent) => ({
  id: (await agent.use('create_checkout_session', { meta: { idempotency_key: crypto.randomUUID() }, payload: BASKET }))
    .id,
});

async function checkout(agent) {
  const { checkout_session_id, quote_id } = await openCheckout(agent, { passengers: [newTraveller()] });
  return { id: checkout_session_id, quote_id, seats: freeSeat() };
}

const flight = (agent) => book(agent, { passengers: [newTraveller()] });
const order = async (agent) => ({ id: (await flight(agent)).id, seats: freeSeat() });
const offer = async (agent) => ({ id: (await findOffer(agent)).offer_id });
const cart = async (agent) => ({ id: (await agent.call('POST', '/carts', MUG)).body.id });

const stay = async (agent) => ({ id: await bookStay(agent) });

const acp = (name, arrange, body) => {
  const [method, path] = name.split(' ');
  return { name, arrange, ask: (agent, { id, key }) => agent.call(method, path.replace(':id', id), body, { key }) };
};

export const ACP_STEPS = [
  acp('GET /checkout_sessions/:id', session),
  acp('POST /checkout_sessions/:id', session, { buyer: { email: 'changed@example.com' } }),
  acp('POST /checkout_sessions/:id/complete', session, PAYMENT),
  acp('POST /checkout_sessions/:id/cancel', session, {}),
  acp('GET /carts/:id', cart),
  acp('PUT /carts/:id', cart, MUG),
  acp('POST /carts/:id/cancel', cart, {}),
];

/** `name` is a tool and the field that takes the id. `more` gives the rest of its input. */
function tool(name, arrange, more = () => ({})) {
  const [called, field] = name.split(' ');
  const ask = (agent, ids) => agent.attempt(called, { [field]: ids[field] ?? ids.id, ...more(ids) });
  // An offer says nothing of who searched, and any caller of its shop may take it up.
  return { name, arrange, ask, excused: field === 'offer_id' ? ({ next_door }) => !next_door : undefined };
}

const keyed = (fields) => (ids) => ({ idempotency_key: ids.key, ...fields });
const bound = (payload) => (ids) => ({ meta: { idempotency_key: ids.key }, payload });
const seated = ({ key, seats }) => ({ idempotency_key: key, seats });
const segment = () => ({ segment_id: OUT_ID });
const quoted = (name, arrange, more) => async (agent) => {
  const ids = await arrange(agent);
  return { id: (await agent.use(name, { order_id: ids.id, ...more?.(ids) })).quote_id };
};

export const TOOL_STEPS = [
  tool('check_flight_availability offer_id', offer),
  tool('get_flight_details offer_id', offer),
  tool('get_available_seats offer_id', offer, segment),
  tool('get_available_seats checkout_session_id', checkout, segment),
  tool('get_available_seats order_id', order, segment),
  tool('get_addons offer_id', offer),
  tool('get_addons checkout_session_id', checkout),
  tool('get_addons order_id', order),
  tool('get_checkout_session id', session),
  tool('update_checkout_session id', session, bound({ buyer: { email: 'changed@example.com' } })),
  tool('complete_checkout_session id', session, bound(PAYMENT)),
  tool('complete_checkout checkout_session_id', session, () => PAYMENT),
  tool('cancel_checkout_session id', session, bound()),
  tool('create_booking_checkout offer_id', offer, keyed()),
  tool('update_booking_checkout checkout_session_id', checkout, keyed({ contact: { email: 'changed@example.com' } })),
  tool('select_seats checkout_session_id', checkout, seated),
  tool('check_policy quote_id', checkout),
  tool('check_policy checkout_session_id', checkout),
  tool('check_policy offer_id', offer),
  tool('hold_itinerary checkout_session_id', checkout, keyed()),
  tool('request_approval quote_id', checkout, keyed()),
  tool('complete_booking quote_id', checkout, keyed({ payment_token: 'spt_ok' })),
  tool('check_payment_status checkout_session_id', checkout),
  tool('get_order_details order_id', order),
  tool('get_order_details order_id as a confirmation code', async (agent) => ({
    id: (await flight(agent)).checkout.order.confirmation_code,
  })),
  tool('quote_change order_id', order, seated),
  tool(
    'confirm_change quote_id',
    quoted('quote_change', order, ({ seats }) => ({ seats })),
    keyed({ payment_token: 'spt_ok' }),
  ),
  tool('quote_cancellation order_id', stay, keyed()),
  tool('confirm_cancellation quote_id', quoted('quote_cancellation', stay), keyed()),
];
