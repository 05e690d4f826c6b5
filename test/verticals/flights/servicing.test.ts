import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { AIRLINE, flightId, inDays, openAirline, SCHEDULE } from '../../support/airline.ts';
import { approving } from '../../support/approvals.ts';
import { openPage } from '../../support/buyer.ts';
import { paidBack } from '../../support/orders.ts';
import { startReceiver } from '../../support/receiver.ts';
import { useDedicatedTillgate, waitUntil } from '../../support/tillgate.ts';
import {
  ADULT,
  BACK,
  BACK_ID,
  book,
  DAY,
  FAMILY,
  findOffer,
  inUse,
  LATER,
  OUT,
  OUT_ID,
  openCheckout,
  PARTNER,
  refusalOf,
  seat,
} from '../../support/trips.ts';

const tillgate = useDedicatedTillgate();

const HOUR = 3600;
const NEXT_DAY = inDays(61);
/** An agent's bookings have no free 48 hours. */
const THROUGH_AN_AGENT = { airline: { carriers: [{ ...AIRLINE.carriers[0], direct: false }] } };

const COUPLE = { passengers: [ADULT, PARTNER], party: { adults: 2 } };

const total = (amounts) => amounts.reduce((sum, amount) => sum + amount, 0);
const taken = (shop) => inUse(tillgate.server.services, shop.id);
const moneyOf = ({ fee, amount_due, refund }) => ({ fee, due: amount_due, refund });
const moveTo = (departure_date, ...numbers) => ({
  legs: [{ leg_id: 'l1', departure_date, flight_numbers: numbers.length ? numbers : undefined }],
});
const daysFromNow = (days) =>
  new Date(tillgate.server.services.clock.nowMs() + days * 86_400_000).toISOString().slice(0, 10);

/** What the shop has of the buyer's money, by Stripe's own ledger. */
const expectKept = (shop, amount) =>
  waitUntil(() => expect(total(shop.charges().map((charge) => charge.amount)) - total(paidBack(shop))).toBe(amount));

/** The counters that an itinerary accounts for. */
function countersOf({ itinerary }) {
  const entries = itinerary.legs.flatMap(({ segments, cabin, passenger_ids, on_lap_of = {} }) =>
    segments.flatMap(({ segment_id, seats = {} }) => [
      [`cabin:${segment_id}:${cabin}`, passenger_ids.length - Object.keys(on_lap_of).length],
      ...Object.values(seats).map((name) => [`seat:${segment_id}:${name}`, 1]),
    ]),
  );
  return Object.fromEntries(entries);
}

test("a family books a multi-city trip on the demo's airline, changes a leg and cancels a passenger", async () => {
  const demo = (name) => readFileSync(`assets/demo/skyway/${name}`, 'utf8');
  const { id: _id, payments: _payments, ...skyway } = parse(demo('shop.yaml'));
  const shop = await openAirline(tillgate, {
    ...skyway,
    airline: parse(demo('airline.yaml')),
    schedule: demo('schedule.csv'),
  });
  const trip = {
    ...FAMILY,
    legs: [
      ['BOM', 'DEL', DAY],
      ['DEL', 'BLR', LATER],
      ['BLR', 'BOM', inDays(70)],
    ],
  };
  const offer = await findOffer(shop.agent, trip);
  const seats = offer.segments.flatMap(({ segment_id }) =>
    ['A', 'B', 'C'].map((letter, index) => seat(`p${index + 1}`, `20${letter}`, segment_id)),
  );
  const order = await book(shop.agent, { ...trip, seats, addons: [{ addon_id: 'comfort' }] });
  // Nine seats of 250 and nine bundles of 699, with 5% GST.
  expect(Math.abs(order.total - offer.total - 9 * (25_000 + 69_900) * 1.05)).toBeLessThanOrEqual(2);
  await tillgate.advance(49 * HOUR);

  const change = await order.change({ legs: [{ leg_id: 'l2', departure_date: inDays(66) }] });
  expect(change.fee).toBe(3 * 262_500);
  expect(change.amount_due).toBe(change.fee - 3 * 26_250);
  const cancellation = await order.cancel({ passenger_ids: ['p2'] });
  // 3,000 a leg, or the fare before tax where that is less.
  const fares = order.checkout.lines.filter(({ title }) => title.includes('fare, passenger 2'));
  expect(cancellation.fee).toBe(total(fares.map(({ amount }) => Math.min(300_000, Math.round(amount / 1.05)))));
  await expectKept(shop, order.total + change.amount_due - cancellation.refund);

  const after = await order.read();
  expect(after).toMatchObject({ total: order.total + change.amount_due, refunded: cancellation.refund });
  expect(after.tickets).toEqual(order.checkout.order.tickets.toSpliced(1, 1));
  expect(after.itinerary.legs.map(({ segments }) => segments[0].seats)).toEqual([
    { p1: '20A', p3: '20C' },
    undefined,
    { p1: '20A', p3: '20C' },
  ]);
  expect(await taken(shop)).toEqual(countersOf(after));

  const last = await order.cancel();
  await expectKept(shop, change.fee + cancellation.fee + last.fee);
  expect([(await order.read()).status, await taken(shop)]).toEqual(['canceled', {}]);
});

test('after any run of changes and cancellations, the shop has kept its fees and nothing else', async () => {
  const leg = fc.constantFrom(0, 1);
  const who = fc.constantFrom('p1', 'p2', 'p3', 'p4');
  const addons = fc.tuple(
    fc.record({ addon_id: fc.constantFrom('bag', 'meal@l1', 'comfort', 'priority@l2'), passenger_id: who }),
  );
  const move = fc.tuple(leg, fc.constantFrom(0, 1), fc.constantFrom(0, 1)).map(([index, days, flight]) => ({
    legs: [
      {
        leg_id: `l${index + 1}`,
        departure_date: inDays(60 + 5 * index + days),
        flight_numbers: [`TA${1 + index + 2 * flight}`],
      },
    ],
  }));
  const reseat = fc.tuple(leg, who, fc.constantFrom('2A', '2B', '3C', '4A', '4D', null));
  const step = fc.oneof(
    { weight: 4, arbitrary: move.map((fields) => ({ change: () => fields })) },
    {
      weight: 3,
      arbitrary: reseat.map(([index, id, name]) => ({
        change: (legs) => ({ seats: [seat(id, name, legs[index].segments[0]?.segment_id)] }),
      })),
    },
    { weight: 2, arbitrary: addons.map((list) => ({ change: () => ({ addons: list }) })) },
    addons.map((list) => ({ change: () => ({ remove_addons: list }) })),
    who.map((id) => ({ cancel: { passenger_ids: [id] } })),
    fc.tuple(leg, who).map(([index, id]) => ({ cancel: { passenger_ids: [id], leg_ids: [`l${index + 1}`] } })),
  );
  let spanning = 0;
  const property = fc.property(
    fc.constantFrom('saver', 'flex'),
    fc.boolean(),
    fc.array(step, { minLength: 5, maxLength: 8 }),
    async (family, direct, steps) => {
      const shop = await openAirline(tillgate, {
        ...(direct ? {} : THROUGH_AN_AGENT),
        schedule: SCHEDULE.replaceAll('00,12000', '33.37,12000'),
        discounts: [{ code: 'SEVEN', percent: '7' }],
      });
      const seats = [seat('p1', '4A'), seat('p3', '2B', BACK_ID)];
      const order = await book(shop.agent, {
        ...FAMILY,
        legs: [OUT, BACK],
        family,
        seats,
        addons: [{ addon_id: 'bag@l1' }],
        discount_codes: ['SEVEN'],
      });
      let [kept, fees, details] = [order.total, 0, await order.read()];
      for (const { change, cancel } of [...steps, { cancel: {} }]) {
        const { status, body: quote } = await (change
          ? order.tryChange(change(details.itinerary.legs))
          : order.tryCancel(cancel));
        expect(status).toBeLessThan(500);
        if (status !== 200) continue;
        const confirm = () => (change ? order.confirmChange : order.confirmCancel)(quote);
        const confirmed = await approving('forfeits_money', shop.agent, confirm);
        expect(confirmed.body.confirmed, confirmed.text).toBe(true);
        [kept, fees, details] = [kept + quote.amount_due - quote.refund, fees + quote.fee, confirmed.body];
        await expectKept(shop, kept);
        expect(await taken(shop)).toEqual(countersOf(details));
      }
      expect([details.status, kept]).toEqual(['canceled', fees]);
      if (new Set(shop.refunds().map((refund) => refund.payment_intent)).size > 1) spanning++;
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 8, endOnFailure: true });
  expect(spanning).toBeGreaterThan(0);
}, 180_000);

describe('fare rules', () => {
  test('a cancellation keeps a fee or the bare fare, and always returns taxes and airport fees', async () => {
    const { agent } = await openAirline(tillgate, THROUGH_AN_AGENT);
    const saver = await book(agent, { seats: [seat('p1', '4A')], addons: [{ addon_id: 'meal' }, { addon_id: 'bag' }] });
    expect(moneyOf(await saver.quoteCancel())).toEqual({
      fee: 400_000 + 40_000,
      due: 0,
      refund: saver.total - 440_000,
    });
    expect(refusalOf(await saver.tryChange({ remove_addons: [{ addon_id: 'meal' }] }))[0]).toBe('not_refundable');
    const flex = await book(agent, { family: 'flex' });
    expect(moneyOf(await flex.quoteCancel())).toEqual({ fee: 50_000, due: 0, refund: flex.total - 50_000 });
  });

  test("outside India, a fare bears the airline's own tax, which a cancellation returns", async () => {
    const { agent } = await openAirline(tillgate, {
      currency: 'usd',
      country: 'US',
      seller: undefined,
      tax: { rates: [] },
      airline: { taxes: [{ name: 'Excise tax', percent: '7.5', countries: ['US'] }] },
      schedule: 'flight,origin,destination,departs,arrives,days,aircraft,economy\nTA1,SFO,SEA,06:00,08:10,daily,T1,200',
    });
    const order = await book(agent, { legs: [['SFO', 'SEA', DAY]] });
    expect([order.total, moneyOf(await order.cancel())]).toEqual([21_500, { fee: 20_000, due: 0, refund: 1500 }]);
  });

  test("a leg may move to another airport of its city, but not to the city's namesake", async () => {
    const rows = ['TA11,ORD,PDX,06:00,08:30', 'TA12,MDW,PDX,07:00,09:30', 'TA13,ORD,PWM,06:00,09:30'];
    const schedule = SCHEDULE + rows.map((row) => `${row},daily,T1,4000,`).join('\n');
    const { agent } = await openAirline(tillgate, { schedule });
    const order = await book(agent, { legs: [['ORD', 'PDX', DAY]] });
    const moveBetween = async (origin, destination) => {
      const { offer_id } = await findOffer(agent, { legs: [[origin, destination, DAY]] });
      return order.tryChange({ legs: [{ leg_id: 'l1', offer_id }] });
    };
    expect((await moveBetween('MDW', 'PDX')).status).toBe(200);
    expect(refusalOf(await moveBetween('ORD', 'PWM'))).toEqual(['invalid', '$.legs[0].offer_id']);
  });

  test('a cheaper flight refunds only a refundable fare, and an offer cannot swap the fare family', async () => {
    const { agent } = await openAirline(tillgate, THROUGH_AN_AGENT);
    const legs = [['BOM', 'DEL', DAY, 'TA3']];
    const [saver, flex] = [
      await book(agent, { legs }),
      await book(agent, { legs, family: 'flex', passengers: [PARTNER] }),
    ];
    expect(moneyOf(await flex.change(moveTo(DAY, 'TA1')))).toEqual({ fee: 0, due: 0, refund: 105_000 });

    const offered = async (trip) => ({ legs: [{ leg_id: 'l1', offer_id: (await findOffer(agent, trip)).offer_id }] });
    expect(refusalOf(await saver.tryChange(await offered({ family: 'business' })))[0]).toBe('fare_mismatch');
    expect(refusalOf(await saver.tryChange(await offered({ legs: [BACK] })))).toEqual([
      'invalid',
      '$.legs[0].offer_id',
    ]);
    expect(moneyOf(await saver.change(await offered({ family: 'flex' })))).toEqual({
      fee: 210_000,
      due: 210_000,
      refund: 0,
    });
    expect((await saver.read()).itinerary.legs[0].fare).toBe('Saver');
    expect((await saver.quoteCancel()).fee).toBe(500_000);
  });

  test('a direct booking a week ahead is free for 48 hours, which no change restarts, and its names for 24', async () => {
    const { agent } = await openAirline(tillgate);
    const [order, soon] = [await book(agent), await book(agent, { legs: [['BOM', 'DEL', daysFromNow(6), 'TA1']] })];
    const named = (last_name) => ({ names: [{ passenger_id: 'p1', first_name: 'Test', last_name }] });
    expect((await soon.quoteCancel()).fee).toBe(400_000);
    expect((await order.change(named('Travellor'))).fee).toBe(0);
    await tillgate.advance(47 * HOUR);
    expect(moneyOf(await order.change(moveTo(DAY, 'TA3')))).toEqual({ fee: 0, due: 105_000, refund: 0 });
    expect((await order.quoteCancel()).refund).toBe(order.total + 105_000);
    expect((await order.change(named('Travillar'))).fee).toBe(52_500);
    expect(refusalOf(await order.tryChange(named('Trevillas')))).toEqual(['not_a_correction', '$.names[0]']);
    await tillgate.advance(2 * HOUR);
    expect((await order.quoteCancel()).fee).toBe(500_000);
  });

  test('nobody is left without an adult, and legs stay in order', async () => {
    const { agent } = await openAirline(tillgate);
    const order = await book(agent, { ...FAMILY, legs: [OUT, BACK], seats: [seat('p2', '3A')] });
    expect(refusalOf(await order.tryCancel({ passenger_ids: ['p1', 'p2'] }))).toEqual([
      'unaccompanied',
      '$.passenger_ids',
    ]);
    expect(refusalOf(await order.tryCancel({ passenger_ids: ['p1'] }))[0]).toBe('seat_not_allowed');
    expect(refusalOf(await order.tryChange(moveTo(LATER, 'TA3')))).toEqual(['legs_out_of_order', '$.legs[0]']);
    expect(refusalOf(await order.tryChange(moveTo(DAY, 'TA1')))[0]).toBe('no_flights');
    expect(refusalOf(await order.tryChange({}))[0]).toBe('no_change');
    await order.change({
      legs: [
        { leg_id: 'l1', departure_date: inDays(70) },
        { leg_id: 'l2', departure_date: inDays(72) },
      ],
    });
    await order.cancel({ leg_ids: ['l1'] });
    expect((await order.read()).itinerary.legs.map(({ status }) => status)).toEqual(['canceled', undefined]);
  });

  test('once changes close only taxes come back, and a leg that has left stays as it is', async () => {
    const { agent } = await openAirline(tillgate, THROUGH_AN_AGENT);
    const order = await book(agent, { legs: [['BOM', 'DEL', daysFromNow(2), 'TA1'], BACK], family: 'flex' });
    const leavesMs = Date.parse(order.checkout.itinerary.legs[0].segments[0].departs_at);
    await tillgate.advance(Math.round((leavesMs - tillgate.server.services.clock.nowMs()) / 1000) - HOUR);
    expect(refusalOf(await order.tryChange(moveTo(DAY)))[0]).toBe('too_late');
    const [bag] = (await agent.use('get_addons', { order_id: order.id })).addons;
    expect(bag).toMatchObject({ price: 157_500, by_leg: [{ addon_id: 'bag@l2' }] });
    expect((await order.quoteChange({ addons: [{ addon_id: 'bag' }] })).amount_due).toBe(bag.price);
    expect(moneyOf(await order.quoteCancel({ leg_ids: ['l1'] }))).toEqual({ fee: 500_000, due: 0, refund: 55_000 });
    await tillgate.advance(2 * HOUR);
    expect(refusalOf(await order.tryCancel({ leg_ids: ['l1'] }))[0]).toBe('too_late');
    expect((await order.cancel()).refund).toBe(505_000);
    expect(await order.read()).toMatchObject({ status: 'confirmed', available_actions: [] });
  });

  test("the shop refunds a no-show's taxes and airport fees, once, and credits and invoices the rest", async () => {
    const shop = await openAirline(tillgate, THROUGH_AN_AGENT);
    const day = daysFromNow(2);
    const order = await book(shop.agent, {
      ...COUPLE,
      legs: [['BOM', 'DEL', day, 'TA1'], BACK],
      seats: [seat('p2', '4A', flightId('TA1', day))],
      addons: [{ addon_id: 'bag' }],
    });
    const noShow = (body, headers) => shop.admin('POST', `/orders/${order.id}/no-show`, body, headers);
    expect(refusalOf(await noShow({ leg_ids: ['l1'] }))).toEqual(['too_early', '$.leg_ids[0]']);
    await tillgate.advance(72 * HOUR);

    // 5% of a fare of 4,000, a seat of 200 and a bag of 1,500, and 300 of airport fees.
    const owed = 28_500 + 30_000;
    for (let again = 0; again < 2; again++) {
      const { body } = await noShow({ passenger_ids: ['p2'] }, { 'idempotency-key': 'absent' });
      expect(body).toMatchObject({ status: 'confirmed', refunded: owed, changes: [{ fee: 570_000 }] });
    }
    expect((await noShow({ passenger_ids: ['p2'] })).body.code).toBe('nothing_to_cancel');
    expect(paidBack(shop)).toEqual([owed]);
    expect((await order.read()).itinerary.legs.map((leg) => leg.passenger_ids)).toEqual([['p1'], ['p1', 'p2']]);
    await waitUntil(async () => {
      const signed = (await shop.list('invoices')).map((each) => (each.kind === 'credit_note' ? -1 : 1) * each.total);
      expect(total(signed)).toBe(order.total - owed);
    });
  });

  test('a balance too small for a provider to charge is waived, and is never refunded', async () => {
    const shop = await openAirline(tillgate, { schedule: SCHEDULE.replace('T1,5000', 'T1,4000.40') });
    const order = await book(shop.agent);
    const change = await order.change(moveTo(DAY, 'TA3'));
    expect([change.amount_due, change.summary]).toEqual([0, expect.stringContaining('₹0.42 is waived')]);
    expect([(await order.cancel()).refund, shop.charges().length]).toEqual([order.total, 1]);
  });
});

describe('a cancellation', () => {
  test('whose refund fails and is made again by amount leaves the other passenger worth as much', async () => {
    const shop = await openAirline(tillgate);
    const order = await book(shop.agent, COUPLE);
    shop.fault({ status: 400 }, { path: '/v1/refunds' });
    const { refund: amount } = await order.cancel({ passenger_ids: ['p2'] });
    await waitUntil(async () => expect((await order.read()).refunds).toMatchObject([{ status: 'failed', amount }]));
    await shop.admin('POST', `/orders/${order.id}/refunds`, { amount });
    expect((await order.cancel()).refund).toBe(450_000);
    await expectKept(shop, 0);
  });

  test('of the whole booking gives its coupon back', async () => {
    const { agent } = await openAirline(tillgate, { discounts: [{ code: 'ONCE', percent: 10, max_uses: 1 }] });
    const trip = { ...COUPLE, discount_codes: ['ONCE'] };
    const order = await book(agent, trip);
    await order.cancel({ passenger_ids: ['p2'] });
    expect((await openCheckout(agent, trip)).total).toBe(900_000);
    await order.cancel();
    expect((await book(agent, trip)).total).toBe(816_000);
  });
});

test('a changed order that the shop cancels gives back both payments and every place', async () => {
  const shop = await openAirline(tillgate, THROUGH_AN_AGENT);
  const order = await book(shop.agent, { seats: [seat('p1', '4A')] });
  await order.change({ ...moveTo(NEXT_DAY), seats: [seat('p1', '2A', flightId('TA1', NEXT_DAY))] });
  expect((await shop.admin('POST', `/orders/${order.id}/cancel`, {})).status).toBe(200);
  await expectKept(shop, 0);
  expect([shop.refunds().length, await taken(shop)]).toEqual([2, {}]);
});

describe('a quote', () => {
  test('keeps the old seat until the new one is paid for, and is void once the order has changed', async () => {
    const shop = await openAirline(tillgate);
    const order = await book(shop.agent, { seats: [seat('p1', '4A')] });
    const [upgrade, cancellation] = [await order.quoteChange({ seats: [seat('p1', '2A')] }), await order.quoteCancel()];
    const declined = await shop.agent.attempt('confirm_change', {
      quote_id: upgrade.quote_id,
      payment_token: 'spt_declined',
    });
    expect([declined.status, upgrade.amount_due]).toEqual([402, 31_500]);
    expect(await taken(shop)).toEqual({ [`cabin:${OUT_ID}:economy`]: 1, [`seat:${OUT_ID}:4A`]: 1 });

    expect((await order.confirmChange(declined.body.pending)).body.confirmed).toBe(true);
    expect(await taken(shop)).toEqual({ [`cabin:${OUT_ID}:economy`]: 1, [`seat:${OUT_ID}:2A`]: 1 });
    expect((await order.confirmCancel(cancellation)).body.code).toBe('order_changed');
  });

  test('outlives the offer that it was made from', async () => {
    const { agent } = await openAirline(tillgate, { session_minutes: 60 });
    const order = await book(agent);
    const { offer_id } = await findOffer(agent, { legs: [['BOM', 'DEL', DAY, 'TA3']] });
    const quote = await order.quoteChange({ legs: [{ leg_id: 'l1', offer_id }] });
    await tillgate.advance(0.75 * HOUR);
    expect((await order.tryChange({ legs: [{ leg_id: 'l1', offer_id }] })).body.code).toBe('offer_expired');
    expect((await order.confirmChange(quote)).body.confirmed).toBe(true);
  });

  test('swaps two seats, and is refused a seat that was taken meanwhile', async () => {
    const shop = await openAirline(tillgate);
    const order = await book(shop.agent, {
      passengers: [ADULT, PARTNER],
      party: { adults: 2 },
      seats: [seat('p1', '4A'), seat('p2', '4B')],
    });
    expect(moneyOf(await order.change({ seats: [seat('p1', '4B'), seat('p2', '4A')] }))).toEqual({
      fee: 0,
      due: 0,
      refund: 0,
    });
    const quote = await order.quoteChange({ seats: [seat('p1', '2A')] });
    await openCheckout(shop.agent, { seats: [seat('p1', '2A')] });
    expect((await order.confirmChange(quote)).body.code).toBe('seat_taken');
    const free = await shop.agent.use('get_available_seats', {
      order_id: order.id,
      segment_id: OUT_ID,
      available_only: true,
      position: 'window',
    });
    expect(free.seats.map((each) => each.seat)).toEqual(['2D', '3A', '3D', '4D']);
  });

  test('whose order the shop refunds while its link is being paid changes nothing, and its money goes back', async () => {
    const shop = await openAirline(tillgate, THROUGH_AN_AGENT);
    const order = await book(shop.agent);
    const quote = await order.quoteChange(moveTo(NEXT_DAY));
    expect((await (await openPage(quote.payment_url)).submit('pay', { provider: 'stripe' })).status).toBe(303);
    expect((await shop.admin('POST', `/orders/${order.id}/refunds`, { amount: 10_000 })).status).toBeLessThan(300);
    tillgate.stripe.payLink(shop.stripeKey, tillgate.stripe.checkoutSessions(shop.stripeKey)[0].id);
    await openPage(`${quote.payment_url}/return`);

    await waitUntil(() => expect(paidBack(shop)).toEqual([10_000, quote.amount_due]));
    expect((await order.read()).changes).toEqual([]);
    expect(await taken(shop)).toEqual({ [`cabin:${OUT_ID}:economy`]: 1 });
  });
});

describe('a disruption', () => {
  const disruptionOf = (order) =>
    waitUntil(async () => {
      const { disruption } = await order.read();
      expect(disruption).toBeDefined();
      return disruption;
    });

  test('by a canceled flight is announced with ranked alternatives, of which one is free', async () => {
    const receiver = await startReceiver();
    const shop = await openAirline(tillgate, { ...THROUGH_AN_AGENT, key: { webhook: receiver.settings } });
    const order = await book(shop.agent, { legs: [OUT, BACK], seats: [seat('p1', '4A')] });
    await shop.admin('POST', `/flights/${OUT_ID}/cancel`, {});
    const { notice, options } = await disruptionOf(order);
    expect(notice).toMatch(/TA1.*has been canceled/);
    expect(options.map(({ kind, refund }) => [kind, refund])).toEqual([
      ...Array(3).fill(['change', 21_000]),
      ['cancellation', order.total],
    ]);
    await waitUntil(() =>
      expect(receiver.requests.map(({ body }) => body.type)).toEqual(['order_create', 'order_update']),
    );

    const { body } = await shop.agent.attempt('confirm_change', { quote_id: options[0].quote_id });
    expect(body.disruption).toBeUndefined();
    expect(await taken(shop)).toEqual({
      [`cabin:${flightId('TA3', DAY)}:economy`]: 1,
      [`cabin:${BACK_ID}:economy`]: 1,
    });
    expect((await order.confirmCancel(options[3])).body.code).toBe('order_changed');
    expect((await order.quoteChange(moveTo(NEXT_DAY))).fee).toBe(210_000);
    expect((await order.quoteCancel()).fee).toBe(800_000);
  });

  test('by a retiming that breaks a connection leaves the whole trip free to cancel', async () => {
    const shop = await openAirline(tillgate, THROUGH_AN_AGENT);
    const order = await book(shop.agent, {
      legs: [['BOM', 'GAU', DAY, 'TA1', 'TA5'], BACK],
      addons: [{ addon_id: 'meal' }],
    });
    await shop.admin('POST', `/flights/${OUT_ID}/retime`, { departs_at: `${DAY}T07:30:00` });
    expect((await disruptionOf(order)).notice).toMatch(/07:30.*no longer time to catch TA5/);
    expect((await order.quoteChange(moveTo(NEXT_DAY))).amount_due).toBe(0);
    expect((await order.cancel()).refund).toBe(order.total);
    await expectKept(shop, 0);
  });

  test('by a flight that has left the schedule is noticed, and other bookings are left alone', async () => {
    const shop = await openAirline(tillgate, THROUGH_AN_AGENT);
    const [hit, spared] = [await book(shop.agent), await book(shop.agent, { legs: [BACK] })];
    await shop.importSchedule(SCHEDULE.replace(/^TA1,.*\n/m, ''), '?missing=withdraw');
    expect((await disruptionOf(hit)).options[0].summary).toContain('TA3');
    expect((await spared.read()).disruption).toBeUndefined();
  });

  test('by a flight brought forward to a time that has passed is told, and refunded in full', async () => {
    const shop = await openAirline(tillgate, THROUGH_AN_AGENT);
    const day = daysFromNow(2);
    const order = await book(shop.agent, { legs: [['BOM', 'DEL', day, 'TA3']] });
    const noonMs = Date.parse(`${day}T12:00:00+05:30`);
    await tillgate.advance(Math.round((noonMs - tillgate.server.services.clock.nowMs()) / 1000));
    await shop.importSchedule(SCHEDULE.replace('18:00,20:10', '09:00,11:10'));
    expect((await disruptionOf(order)).options.at(-1)).toMatchObject({ kind: 'cancellation', refund: order.total });
  });

  test('by an aircraft with too few seats for those booked is told to the shop', async () => {
    const shop = await openAirline(tillgate);
    await book(shop.agent, FAMILY);
    const [jet] = AIRLINE.aircraft;
    const small = { ...jet, cabins: { ...jet.cabins, economy: { rows: [2, 2], layout: 'A-D' } } };
    const oversold = [{ what: `${OUT_ID} economy`, sold: 3, capacity: 2 }];
    expect((await shop.putAirline({ aircraft: [small] })).body.oversold).toEqual(oversold);
    expect((await shop.putAirline({ aircraft: [jet, { ...small, code: 'T2' }] })).body.oversold).toBeUndefined();
    expect((await shop.importSchedule(SCHEDULE.replaceAll('T1', 'T2'))).body.oversold).toEqual(oversold);
  });

  test('by an aircraft that has lost a seat offers the nearest, for nothing', async () => {
    const shop = await openAirline(tillgate, THROUGH_AN_AGENT);
    const order = await book(shop.agent, { seats: [seat('p1', '4A')] });
    const [jet] = AIRLINE.aircraft;
    await shop.putAirline({
      aircraft: [{ ...jet, cabins: { ...jet.cabins, economy: { ...jet.cabins.economy, rows: [2, 3] } } }],
    });
    const { notice, options } = await disruptionOf(order);
    expect([notice, options.length]).toEqual([expect.stringContaining('no longer has seat 4A'), 2]);
    await order.confirmChange(options[0]);
    expect(await taken(shop)).toEqual({ [`cabin:${OUT_ID}:economy`]: 1, [`seat:${OUT_ID}:2A`]: 1 });
    expect([shop.charges().length, (await order.quoteCancel()).fee]).toEqual([1, 400_000]);
  });
});
