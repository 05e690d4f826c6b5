import { afterAll, describe, expect, test } from 'vitest';
import { startDuffelSimulator } from '../../src/sandbox/duffel/simulator.ts';
import { airportAt } from '../../src/verticals/places/airports.ts';
import { duffelAccount, LEAD_GUEST, openAgency } from '../support/agency.ts';
import { approving } from '../support/approvals.ts';
import { openPage } from '../support/buyer.ts';
import { SEATTLE } from '../support/hotels.ts';
import { send } from '../support/http.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();
const duffel = await startDuffelSimulator(() => tillgate.server.services.clock.nowMs());
afterAll(() => duffel.close());

const agency = (fields) => openAgency(tillgate, duffel, fields);

const DAY = 86_400;
const SEARCH = { path: '/stays/search' };
const RATES = { path: /fetch_all_rates$/ };
const BOOK = { method: 'POST', path: '/stays/bookings' };
const FLEXIBLE = { refundable_only: true };

const callsTo = ({ account }) => [...account.windows.values()].reduce((count, { used }) => count + used, 0);

async function withOwnHotel(fields) {
  const shop = await agency(fields);
  expect((await shop.admin('PUT', '/stays', { properties: [SEATTLE] })).status).toBe(200);
  return shop;
}

async function cancel(shop, { order_id }) {
  const quote = await shop.agent.use('quote_cancellation', { order_id });
  const confirm = () => shop.agent.attempt('confirm_cancellation', { quote_id: quote.quote_id });
  const { body, text } = await approving('forfeits_money', shop.agent, confirm);
  expect(body.confirmed, text).toBe(true);
  return quote;
}

describe('a search for stays', () => {
  test("merges the shop's rooms with its supplier's, in nine calls, and pages through them all", async () => {
    const shop = await withOwnHotel();
    const first = await shop.search({ sort: 'price', limit: 10 });
    expect(callsTo(shop)).toBe(9);
    expect(first.message).toContain('12 such hotels, and 8 were priced');
    const second = await shop.search({ sort: 'price', limit: 10, cursor: first.next_cursor });
    expect(second.next_cursor).toBeNull();
    const offers = [...first.offers, ...second.offers];
    const totals = offers.map(({ total }) => total);
    expect(totals).toEqual(totals.toSorted((a, b) => a - b));
    expect(new Set(offers.map(({ hotel, plan }) => hotel + plan)).size).toBe(17);
    expect(offers.filter(({ supplier }) => !supplier)).toMatchObject([{ hotel: SEATTLE.name, total: 220_00 }]);
    expect(offers.map(({ plan }) => plan)).not.toContain('Pay at the hotel');
  });

  test('filters hotels before it asks for their rates, and says what the hotel collects', async () => {
    const shop = await withOwnHotel();
    expect([(await shop.search({ property_id: SEATTLE.id })).offers.length, callsTo(shop)]).toEqual([1, 0]);
    const { offers } = await shop.search({ min_stars: 5, amenities: ['Spa'], rooms: 2, ...FLEXIBLE });
    expect(callsTo(shop)).toBe(4);
    const due = {
      due_at_hotel: { amount: 100_00, currency: 'usd' },
      fees: expect.stringContaining('$100.00 more is due'),
    };
    expect(offers).toMatchObject(Array(3).fill({ stars: 5, refundable: true, includes: ['Breakfast'], ...due }));
    expect(offers[0].free_cancellation_until).toMatch(`${shop.day(-3)}T18:00:00-0`);

    const [silent] = (await shop.search({ property_id: 'acc_0000SEA4' })).offers;
    expect([silent.due_at_hotel, silent.fees]).toEqual([undefined, expect.stringContaining('has not said')]);
    expect((await shop.search({ max_nightly: 10_00 })).message).toContain('Nothing is within that price');
    expect((await shop.search({ amenities: ['moat'] })).message).toContain('wifi');
  });

  test('sorts a hotel whose position is not known after the rest', async () => {
    const shop = await agency();
    const { check_in, check_out } = shop.asked;
    const location = { radius: 2, geographic_coordinates: airportAt('SEA') };
    const data = {
      check_in_date: check_in,
      check_out_date: check_out,
      rooms: 1,
      guests: [{ type: 'adult' }],
      location,
    };
    const headers = { authorization: `Bearer ${shop.settings.access_token}`, 'duffel-version': 'v2' };
    const { body } = await send('POST', `${duffel.url}/stays/search`, { body: { data }, headers });
    body.data.results[0].accommodation.location.geographic_coordinates = null;
    shop.inject(SEARCH, { status: 200, body: JSON.stringify(body) });
    const { offers } = await shop.search({ place: 'SEA', radius_km: 2, sort: 'distance' });
    expect(offers.map(({ distance_km }) => distance_km)).toEqual([1.8, 1.8, undefined, undefined]);
  });

  test('measures from an airport or a point, and says why it finds nothing', async () => {
    const shop = await agency();
    const { offers } = await shop.search({ place: 'SEA', radius_km: 2, sort: 'distance' });
    expect(offers.map(({ distance_km }) => distance_km)).toEqual([0.9, 0.9, 1.8, 1.8]);
    expect((await shop.search({ latitude: -40, longitude: -130 })).message).toContain('No hotel there');
    expect((await shop.search({ place: 'Xqzzy' })).message).toContain('latitude and longitude');
    expect(
      (await shop.agent.attempt('search_stays', { ...shop.asked, check_in: shop.day(-33), check_out: shop.day(-32) }))
        .body,
    ).toMatchObject({
      code: 'invalid_dates',
      param: '$.check_in',
    });
  });

  test('names a supplier that is slow or down, and goes on without one slow hotel', async () => {
    const [slow, down] = [duffelAccount(duffel), duffelAccount(duffel)];
    const shop = await withOwnHotel({ search_seconds: 3, suppliers: { slow: slow.settings, down: down.settings } });
    const pauses = [slow.inject(SEARCH, 'pause_before'), shop.inject(RATES, 'pause_before')];
    down.inject(SEARCH, { status: 500 });
    const { offers, unavailable, message } = await shop.search({ limit: 20 });
    for (const pause of pauses) pause.release();
    expect(unavailable).toMatchObject([
      { supplier: 'slow', reason: 'slow' },
      { supplier: 'down', reason: 'down' },
    ]);
    expect([offers.length, message]).toEqual([15, expect.stringContaining('7 were priced')]);
  });

  test('holds its offers to the policy, which the checkout then enforces', async () => {
    const shop = await agency({
      key: { policy: { rules: [{ id: 'flex', when: { vertical: 'stays' }, refundable_only: true }] } },
    });
    const { offers } = await shop.search({ limit: 20 });
    expect(offers.map(({ in_policy }) => in_policy)).toEqual(offers.map(({ refundable }) => refundable));
    expect((await shop.search({ policy_filter: 'in_policy', limit: 20 })).offers).toHaveLength(8);
    expect((await shop.pay(await shop.open())).body.reasons).toMatchObject([{ rule: { id: 'flex' } }]);
    expect(shop.stays()).toEqual([]);
  });

  test("shows another currency's offers last and in their own, and never sells them", async () => {
    const shop = await withOwnHotel();
    shop.account.currency = 'KWD';
    const [own, foreign] = (await shop.search({ sort: 'price' })).offers;
    expect(own).toMatchObject({ hotel: SEATTLE.name, currency: 'usd' });
    expect(foreign).toMatchObject({ currency: 'kwd', not_bookable: expect.stringContaining('priced in KWD') });
    expect(foreign.total_display).toMatch(/^KWD\s\d+\.\d{3}$/);
    expect((await shop.search({ max_total: 100_000_00 })).offers).toHaveLength(1);
    const refused = await shop.agent.attempt('create_booking_checkout', { offer_id: foreign.offer_id, ...LEAD_GUEST });
    expect(refused.body.code).toBe('foreign_currency');
  });
});

describe("a supplier's stay", () => {
  test('is charged what Duffel takes, without what is due at the hotel, and has a voucher', async () => {
    const shop = await agency();
    const passengers = [{ ...LEAD_GUEST.passengers[0], special_requests: ['A quiet room'] }];
    const checkout = await shop.open({ min_stars: 4, adults: 2, child_ages: [1, 9] }, { passengers });
    expect(checkout).toMatchObject({
      total: checkout.offer.total,
      itinerary: { guests: 3, due_at_hotel: { amount: 50_00 } },
    });
    const { order } = (await shop.pay(checkout)).body;
    const [{ booking, paidMinor }] = shop.stays();
    expect([paidMinor, ...shop.charges().map(({ amount }) => amount)]).toEqual([checkout.total, checkout.total]);
    expect(booking).toMatchObject({
      reference: order.confirmation_code,
      phone_number: '+12065550100',
      accommodation_special_requests: 'A quiet room',
    });
    const { text } = await openPage(order.order_url);
    for (const words of ['$50.00 more is due at the hotel', 'Non-refundable', 'photo ID']) {
      expect(text).toContain(words);
    }
  });

  test('asks for what Duffel needs, and can be neither forged nor held', async () => {
    const shop = await agency();
    const { offer, status, messages } = await shop.open(
      {},
      { passengers: [{ last_name: 'Traveller' }], contact: { email: 'a@example.com' } },
    );
    expect([status, messages.length]).toEqual(['not_ready_for_payment', 2]);
    expect(JSON.stringify(messages)).toMatch(/first_name.*phone/);
    const forged = await shop.agent.attempt('create_booking_checkout', {
      offer_id: offer.offer_id.replace('rat_0', 'rat_1'),
      ...LEAD_GUEST,
    });
    expect(forged.body.code).toBe('invalid_item_id');
    const { checkout_session_id } = await shop.open();
    expect((await shop.agent.attempt('hold_itinerary', { checkout_session_id })).body.code).toBe('not_holdable');
  });

  test('is not charged once its price has moved, or its room has gone', async () => {
    const shop = await agency();
    const [dearer, gone] = [await shop.open(), await shop.open()];
    shop.account.stays.surchargeCents = 10_00;
    expect((await shop.pay(dearer)).body.total).toBeGreaterThan(dearer.total);
    shop.account.stays.soldOut = true;
    expect((await shop.pay(gone)).body).toMatchObject({
      code: 'offer_unavailable',
      message: 'This offer is no longer available. Search again.',
    });
    expect([shop.intents(), shop.stays()]).toEqual([[], []]);
  });

  test('that Duffel answers with 202 is found later, behind a page of newer bookings', async () => {
    const shop = await agency();
    shop.inject(BOOK, 'leave_pending');
    const checkout = await shop.open();
    expect((await shop.pay(checkout)).body.status).toBe('in_progress');
    const [ours] = shop.stays();
    for (let count = 0; count < 250; count++) {
      const booking = { ...ours.booking, id: `bok_${count}`, metadata: null };
      shop.account.stays.bookings.set(booking.id, { booking, listedFromMs: 0 });
    }
    const { checkout_session_id } = checkout;
    await waitUntil(async () => {
      await tillgate.advance(30);
      const { order } = await shop.agent.use('check_payment_status', { checkout_session_id });
      expect(order?.confirmation_code).toBe(ours.booking.reference);
    });
    expect([shop.charges().length, shop.stays().length]).toEqual([1, 251]);
  });

  test.each([
    ['made', false, 'succeeded'],
    ['not made', true, 'canceled'],
  ])(
    "that is %s after a 202 is settled on Duffel's webhook, with no wait for the next look",
    async (_, failsLate, status) => {
      const shop = await agency();
      duffel.enrol(shop.settings, `${shop.server.url}/webhooks/suppliers/duffel/${shop.id}`);
      shop.account.stays.failsLate = failsLate;
      shop.inject(BOOK, 'leave_pending');
      await shop.pay(await shop.open());
      const { prisma, clock } = tillgate.server.services;
      const asleep = {
        where: { shopId: shop.id, leasedUntil: { lte: clock.now() } },
        data: { dueAt: new Date('2100') },
      };
      expect(await prisma.attempt.updateMany(asleep)).toEqual({ count: 1 });
      shop.account.hurry();
      await waitUntil(() => expect(shop.intents()).toMatchObject([{ status }]));
    },
  );

  test("is canceled for what Duffel's timeline gives back, and offers nothing else", async () => {
    const shop = await agency();
    const [free, late, lost, saver] = [
      await shop.book(FLEXIBLE),
      await shop.book(FLEXIBLE),
      await shop.book(FLEXIBLE),
      await shop.book(),
    ];
    const abilities = async ({ order_id }) =>
      (await shop.agent.use('get_order_details', { order_id })).available_actions;
    const refusal = async (tool, { order_id }, more) =>
      (await shop.agent.attempt(tool, { order_id, ...more })).body.code;
    expect([await abilities(free), await abilities(saver)]).toEqual([['cancel_order'], []]);
    expect(await refusal('quote_change', free, { check_out: shop.day(3) })).toBe('change_not_allowed');
    expect(await refusal('quote_cancellation', saver)).toBe('not_cancelable');
    expect(await cancel(shop, free)).toMatchObject({ refund: free.total, fee: 0 });

    const deadlineMs = Date.parse(late.itinerary.free_cancellation_until);
    await tillgate.advance(Math.round((deadlineMs - shop.account.nowMs()) / 1000) - 50);
    expect(await refusal('quote_cancellation', late)).toBe('not_cancelable');
    await tillgate.advance(DAY);
    const half = Math.ceil(late.total / 2);
    expect(await cancel(shop, late)).toMatchObject({ refund: half, fee: late.total - half });
    expect(shop.stays().map(({ refundedMinor }) => refundedMinor)).toEqual([free.total, half, 0, 0]);
    await waitUntil(() =>
      expect(
        shop
          .refunds()
          .map(({ amount }) => amount)
          .sort((a, b) => a - b),
      ).toEqual([half, free.total]),
    );

    await tillgate.advance(2 * DAY);
    expect([await abilities(lost), await refusal('quote_cancellation', lost)]).toEqual([[], 'not_cancelable']);
  });

  test('is canceled at Duffel when the shop cancels its order, unless that would cost money', async () => {
    const shop = await agency();
    for (const { order_id } of [await shop.book(FLEXIBLE), await shop.book()]) {
      expect((await shop.admin('POST', `/orders/${order_id}/cancel`, {})).status).toBe(200);
    }
    await waitUntil(async () => {
      expect(shop.stays().map(({ booking }) => booking.status)).toEqual(['cancelled', 'confirmed']);
      expect(await shop.list('cases')).toHaveLength(1);
    });
  });
});

test('a place is asked of suppliers only where our own data is in doubt', async () => {
  const shop = await agency();
  const resolve = (query) => shop.agent.use('resolve_place', { query });
  expect([(await resolve('Bombay')).places[0].code, callsTo(shop)]).toEqual(['BOM', 0]);
  expect((await resolve('Big Apple')).places[0]).toMatchObject({
    code: 'NYC',
    kind: 'metro',
    latitude: expect.any(Number),
  });
  shop.inject({ path: '/places/suggestions' }, { status: 500 });
  const guessed = await resolve('Seatle');
  expect([guessed.places[0].code, guessed.unavailable[0].supplier]).toEqual(['SEA', 'duffel']);
});

describe('a search for cars', () => {
  const hire = (shop, more) => ({
    place: 'SEA',
    pickup_at: `${shop.day(0)}T10:00`,
    dropoff_at: `${shop.day(2)} 10:00:00`,
    ...more,
  });

  test("gives every supplier's, the cheapest first, a page at a time", async () => {
    const shop = await agency({ suppliers: { other: duffelAccount(duffel).settings } });
    const search = (more) => shop.agent.use('search_cars', hire(shop, more));
    const first = await search();
    const totals = [...first.cars, ...(await search({ cursor: first.next_cursor })).cars].map(({ total }) => total);
    expect([totals.length, totals]).toEqual([12, totals.toSorted((a, b) => a - b)]);
    const [young] = (await search({ driver_age: 21, dropoff_place: '45.59, -122.6' })).cars;
    expect(young).toMatchObject({ total: totals[0] + 115_00, dropoff: expect.stringContaining('Portland') });
    expect((await search({ min_seats: 6 })).cars.map(({ model }) => model)).toEqual(Array(4).fill('Test Van'));
    expect((await search({ min_seats: 6, transmission: 'manual' })).message).toContain('min_seats');
  });

  test.each([
    ['place', 'Xqzzy'],
    ['dropoff_place', '95,200'],
    ['pickup_at', '2020-01-01T10:00'],
    ['pickup_at', '2090-02-30T10:00'],
    ['pickup_at', '2090-01-01T10:00Z'],
    ['dropoff_at', '2020-01-01T10:00'],
  ])('refuses a %s of %s, naming it', async (field, value) => {
    const shop = await agency();
    const { status, body } = await shop.agent.attempt('search_cars', hire(shop, { [field]: value }));
    expect([status, body.param]).toEqual([400, `$.${field}`]);
  });
});
