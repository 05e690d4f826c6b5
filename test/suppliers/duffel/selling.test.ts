import { afterAll, expect, test } from 'vitest';
import { errorReply } from '../../../src/sandbox/duffel/errors.ts';
import { retime } from '../../../src/sandbox/duffel/flights/orders.ts';
import { startDuffelSimulator } from '../../../src/sandbox/duffel/simulator.ts';
import { inDays } from '../../support/airline.ts';
import { decideAsOperator } from '../../support/approvals.ts';
import { useFleet } from '../../support/fleet.ts';
import { onPostgres, uniqueName } from '../../support/installation.ts';
import { waitUntil } from '../../support/tillgate.ts';
import { ADULT, CONTACT, DAY, pay } from '../../support/trips.ts';
import { supplierContract } from '../contract.ts';

// Duffel's flights through real server processes. The simulator keeps their time.

const fleet = useFleet();
const simulator = await startDuffelSimulator(fleet.nowMs);
afterAll(() => simulator.close());

const passport = { number: 'X1234567', country: 'GB', expires_on: inDays(2000) };
const passengers = [{ ...ADULT, gender: 'female', title: 'dr', passport }];

async function openAgency(route = 'JFK-ORD', fare = 'standard', currency = 'USD') {
  const duffel = {
    type: 'duffel',
    access_token: uniqueName('duffel_test'),
    webhook_secret: 'secret',
    api_base: simulator.url,
  };
  const shop = await fleet.openShop({ suppliers: { duffel } });
  simulator.enrol(duffel, `${fleet.second.url}/webhooks/suppliers/duffel/${shop.id}`, currency);
  const account = simulator.account(duffel.access_token);
  const [origin, destination] = route.split('-');
  const { offers } = await shop.agent.use('search_flights', {
    origin,
    destination,
    departure_date: DAY,
    fare_family: fare,
  });
  const offer = offers.find(({ segments }) => segments[0].segment_id.startsWith('ZZ'));
  const checkout = { offer_id: offer.offer_id, passengers, contact: CONTACT };
  return {
    shop,
    account,
    offer,
    checkout,
    open: () => shop.agent.use('create_booking_checkout', checkout),
    orders: () => [...account.flights.orders.values()],
    inject: (target, effect) => simulator.inject({ ...target, account: duffel.access_token }, effect),
  };
}

async function sold(route?, fare?) {
  const agency = await openAgency(route, fare);
  const checkout = await agency.open();
  await pay(agency.shop.agent, checkout);
  await waitUntil(async () => expect(await statusOf(agency.shop, checkout)).toBe('completed'));
  const [{ id: order_id }] = await agency.shop.list('orders');
  return { ...agency, order_id, order: agency.orders()[0] };
}

const statusOf = async ({ agent }, { checkout_session_id }) => (await agent.get(checkout_session_id)).body.status;
const moneyOf = (shop) => shop.intents().map(({ status, amount }) => [status, amount]);

test('a booking that takes two minutes answers in_progress, with the money only authorised, and finishes by itself', async () => {
  const { shop, account, offer, open, orders } = await openAgency('LHR-SEN');
  const checkout = await open();
  expect((await pay(shop.agent, checkout)).body.status).toBe('in_progress');
  expect([moneyOf(shop), orders()]).toEqual([[['requires_capture', offer.total]], []]);
  account.hurry();
  await waitUntil(async () => expect(await statusOf(shop, checkout)).toBe('completed'));
  expect([moneyOf(shop), orders().map(({ paidMinor }) => paidMinor)]).toEqual([
    [['succeeded', offer.total]],
    [offer.total],
  ]);
});

test.each([
  ['a 200', 'LTN-STN', 'succeeded', 1],
  ['a 202', 'SEN-STN', 'succeeded', 1],
  ['a 202 that fails', 'LCY-STN', 'canceled', 0],
])('%s is settled without a second order', async (_, route, status, made) => {
  const { shop, account, offer, open, orders } = await openAgency(route);
  expect((await pay(shop.agent, await open())).body.status).toBe('in_progress');
  await fleet.advance(30);
  account.hurry();
  await waitUntil(async () => {
    await fleet.advance(5);
    expect(moneyOf(shop)).toEqual([[status, offer.total]]);
  });
  expect([orders().length, account.windows.get('POST/air/orders').used]).toEqual([made, 1]);
});

test('an offer in another currency is shown in it, and is not sold', async () => {
  const { shop, offer, checkout } = await openAgency('JFK-ORD', 'standard', 'GBP');
  expect(offer).toMatchObject({ currency: 'gbp', not_bookable: expect.any(String) });
  expect((await shop.agent.attempt('create_booking_checkout', checkout)).body.message).toMatch(/GBP/);
});

test('a hold that is not paid for is canceled at the airline when its session ends', async () => {
  const { shop, open, orders } = await openAgency();
  const { checkout_session_id } = await open();
  const { expires_at } = await shop.agent.use('hold_itinerary', { checkout_session_id });
  expect(orders()).toMatchObject([{ paidMinor: 0 }]);
  await fleet.advance(Math.ceil((Date.parse(expires_at) - fleet.nowMs()) / 1000) + 1);
  await waitUntil(() => expect(orders()[0].cancelledAt).toBeDefined());
  expect(shop.intents()).toEqual([]);
});

test('a hold that is paid for at the second try is not taken for a stray of the first', async () => {
  const { shop, offer, open, orders, inject } = await openAgency('JFK-EWR', 'flex');
  const checkout = await open();
  const held = await shop.agent.use('hold_itinerary', { checkout_session_id: checkout.checkout_session_id, hours: 24 });
  inject({ method: 'POST', path: '/air/payments' }, 'drop_request');
  await pay(shop.agent, held);
  const { id } = await waitUntil(async () => {
    await fleet.advance(300);
    const cases = await shop.list('cases');
    expect(cases).toMatchObject([{ kind: 'booking_unsettled' }]);
    return cases[0];
  });
  await shop.admin('POST', `/cases/${id}/resolution`, { resolution: 'not_booked' });
  await pay(shop.agent, held);
  await waitUntil(async () => expect(await statusOf(shop, checkout)).toBe('completed'));
  await fleet.advance(5 * 86_400);
  const checks = "SELECT FROM outbox WHERE shop_id = $1 AND topic = 'booking.check'";
  if (onPostgres) await waitUntil(async () => expect(await fleet.query(checks, [shop.id])).toEqual([]));
  await waitUntil(() =>
    expect(moneyOf(shop).sort()).toEqual([
      ['canceled', offer.total],
      ['succeeded', offer.total],
    ]),
  );
  expect(orders().map(({ cancelledAt }) => Boolean(cancelledAt))).toEqual([false]);
  expect((await shop.list('cases')).map(({ kind }) => kind)).not.toContain('booking_unpaid');
});

test("a passport's number is struck out of an airline's error", async () => {
  const { shop, open, inject } = await openAgency('JFK-LHR');
  const errors = [{ code: 'validation_format', message: `${passport.number} is no passport number` }];
  inject({ method: 'POST', path: '/air/orders' }, { status: 422, body: JSON.stringify({ errors }) });
  await pay(shop.agent, await open());
  const logged = () => [fleet.first, fleet.second].flatMap(({ logs }) => logs).join();
  await waitUntil(() => expect(logged()).toContain('… is no passport number'));
  expect(logged()).not.toContain(passport.number);
});

test('a refund in airline credit is said to be that, and no money goes back', async () => {
  const { shop, order_id } = await sold('LTN-SYD', 'flex');
  const quote = await shop.agent.use('quote_cancellation', { order_id });
  expect(quote).toMatchObject({ refund: 0, summary: expect.stringMatching(/credit with the airline/) });
});

test("the airline's change reaches the order by webhook, and the buyer can have all their money back", async () => {
  const { shop, account, offer, order, order_id } = await sold('JFK-ORD', 'basic');
  retime(account, order, 180);
  const { options } = await waitUntil(async () => {
    const { disruption } = await shop.agent.use('get_order_details', { order_id });
    expect(disruption?.options).toHaveLength(1);
    return disruption;
  });
  await fleet.advance(3600);
  await shop.agent.use('confirm_cancellation', { quote_id: options[0].quote_id });
  await waitUntil(() => expect(shop.refunds()).toMatchObject([{ amount: offer.total }]));
  expect(order.paidMinor).toBe(0);
});

test('the sandbox refuses a live token, and gives a test token the built-in simulator', async () => {
  const shop = await fleet.openShop({
    suppliers: { duffel: { type: 'duffel', access_token: 'duffel_test_built_in' } },
  });
  const { offers } = await shop.agent.use('search_flights', { origin: 'BOM', destination: 'NYC', departure_date: DAY });
  expect(offers[0]).toMatchObject({ supplier: 'duffel', currency: 'usd' });
  const suppliers = { duffel: { type: 'duffel', access_token: 'duffel_live_example', api_base: simulator.url } };
  expect((await shop.admin('PUT', '', { ...shop.document, suppliers })).body.param).toBe('$.suppliers.duffel');
});

const get = (path) => ({ method: 'GET', path });
const post = (path) => ({ method: 'POST', path });
const ORDER = /^\/air\/orders\/ord_\w+$/;

/** `prepare` gets as far as the quote. A look-up may share its path with the claim's pricing, so its fault waits for the write. */
function errand(name, { pays = true, write, others, lookUps }, prepare) {
  supplierContract(fleet, {
    name,
    pays,
    write,
    others,
    lookUps,
    refusal: errorReply(422),
    async begin() {
      const { shop, inject, quote, commit, count } = await prepare();
      let written: Promise<void>;
      return {
        shop,
        sessionId: quote.checkout_session_id,
        commit: (agent) => commit(agent, { quote_id: quote.quote_id }),
        count,
        inject(target, effect) {
          if (lookUps.includes(target)) return void written.then(() => inject(target, effect));
          const injection = inject(target, effect);
          written = injection.arrived;
          return injection;
        },
      };
    },
  });
}

const paidOrders = ({ orders }) => orders().filter(({ paidAt, cancelledAt }) => paidAt && !cancelledAt).length;
const confirmChange = (agent, quote) => agent.attempt('confirm_change', { ...quote, payment_token: 'spt_ok' });

errand(
  'a flight is bought',
  { write: post('/air/orders'), others: [get(/^\/air\/offers\//)], lookUps: [get('/air/orders')] },
  async () => {
    const agency = await openAgency();
    return { ...agency, quote: await agency.open(), commit: pay, count: () => paidOrders(agency) };
  },
);

errand(
  'a held flight is paid for',
  { write: post('/air/payments'), others: [get(ORDER)], lookUps: [get(ORDER)] },
  async () => {
    const agency = await openAgency();
    const { checkout_session_id } = await agency.open();
    const quote = await agency.shop.agent.use('hold_itinerary', { checkout_session_id });
    return { ...agency, quote, commit: pay, count: () => paidOrders(agency) };
  },
);

errand(
  'a flight is changed',
  {
    write: post(/order_changes.*confirm$/),
    others: [get(ORDER), get(/order_changes\//)],
    lookUps: [get(/order_changes\//), get(ORDER)],
  },
  async () => {
    const { order_id, account, ...agency } = await sold('JFK-EWR');
    const legs = [{ leg_id: 'l1', departure_date: inDays(70) }];
    const quote = await agency.shop.agent.use('quote_change', { order_id, legs });
    // Fares vary by date. A fee that comes out of a cheaper one is money forfeited, which a person must allow.
    if (quote.fee > quote.total) {
      await confirmChange(agency.shop.agent, { quote_id: quote.quote_id });
      await decideAsOperator(agency.shop);
    }
    const count = () => [...account.flights.changes.values()].filter(({ confirmedAt }) => confirmedAt).length;
    return { ...agency, quote, commit: confirmChange, count };
  },
);

errand(
  'a flight is canceled',
  {
    pays: false,
    write: post(/order_cancellations.*confirm$/),
    others: [get(ORDER), get('/air/order_cancellations')],
    lookUps: [get('/air/order_cancellations')],
  },
  async () => {
    const { order_id, order, ...agency } = await sold('JFK-ORD', 'flex');
    const quote = await agency.shop.agent.use('quote_cancellation', { order_id });
    const commit = (agent, named) => agent.attempt('confirm_cancellation', named);
    return { ...agency, quote, commit, count: () => (order.cancelledAt ? 1 : 0) };
  },
);

errand(
  'a bag is added',
  { write: post(/\/services$/), others: [get(/available_services$/)], lookUps: [get(ORDER)] },
  async () => {
    const { order_id, order, offer, ...agency } = await sold();
    const addons = [{ addon_id: `checked-23kg-${offer.segments[0].segment_id}-1` }];
    const quote = await agency.shop.agent.use('quote_change', { order_id, addons });
    return { ...agency, quote, commit: confirmChange, count: () => order.services.length };
  },
);
