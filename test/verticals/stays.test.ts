import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { codesOf } from '../support/agent.ts';
import { useFleet } from '../support/fleet.ts';
import { gstinIn } from '../support/gstin.ts';
import { dayFrom, FLEXIBLE, GOA, GST_SHOP, GUEST, openHotels, ROOM, SAVER, SEATTLE } from '../support/hotels.ts';
import { ADMIN_KEY, CLI, onPostgres, onRedis } from '../support/installation.ts';
import { expectSales, times } from '../support/ledger.ts';
import { paidBack } from '../support/orders.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();
const DEMO_FILE = 'assets/demo/skyway/stays.yaml';
const demoHotels = () => openHotels(tillgate, parse(readFileSync(DEMO_FILE, 'utf8')).properties, GST_SHOP);
const refusalOf = ({ status, body }) => [status, body.code, body.param];
/** One guest's overlapping stays would wait for approval, as duplicates. */
const guestNumber = (index) => ({
  passengers: [{ last_name: `Guest ${String(index).replace(/\d/g, (digit) => 'abcdefghij'[digit])}` }],
});
const taxOf = ({ totals }) => totals.find(({ type }) => type === 'tax');

describe('searching', () => {
  test('finds hotels by a city, its old name, an airport, an area, a name or coordinates', async () => {
    const shop = await demoHotels();
    const found = async (where) => [...new Set((await shop.search(0, 1, where)).offers.map((o) => o.property_id))];
    expect(await found({ place: 'bombay' })).toEqual(['bom-airport', 'bom-marine']);
    expect(await found({ place: 'Goa' })).toEqual(['goi-panaji', 'goi-candolim']);
    expect(await found({ place: 'DEL', radius_km: 5 })).toEqual(['del-aerocity']);
    expect(await found({ place: 'Nariman Point' })).toEqual(['bom-marine']);
    expect(await found({ place: 'skyway inn whitefield' })).toEqual(['blr-whitefield']);
    const point = { place: undefined, latitude: 18.93, longitude: 72.82 };
    expect(await found({ ...point, radius_km: 3 })).toEqual(['bom-marine']);
    expect(await found({ ...point, sort: 'distance' })).toEqual(['bom-marine', 'bom-airport']);
  });

  test('gives five offers in under 6 KB, pages through the rest, and writes nothing', async () => {
    const shop = await demoHotels();
    const rows = () => tillgate.server.services.prisma.journalEntry.count({ where: { shopId: shop.id } });
    const before = await rows();
    const first = await shop.search(0, 30, { sort: 'price' });
    const rest = await shop.search(0, 30, { sort: 'price', cursor: first.next_cursor });
    expect([first.offers.length, rest.offers.length, rest.next_cursor]).toEqual([5, 3, null]);
    expect(JSON.stringify(first).length).toBeLessThan(6000);
    const totals = [...first.offers, ...rest.offers].map(({ total }) => total);
    expect(totals).toEqual(totals.toSorted((a, b) => a - b));
    expect(await rows()).toBe(before);
  });

  test('prices fewer hotels for a longer stay, the nearest first, and says so', async () => {
    const plans = Array.from({ length: 8 }, (_, index) => ({ ...SAVER, id: `plan${index}` }));
    const rooms = Array.from({ length: 5 }, (_, index) => ({ ...ROOM, id: `room${index}`, stock: 8 }));
    const far = { ...SEATTLE, id: 'far', latitude: 47.7, plans, rooms };
    const shop = await openHotels(tillgate, [far, { ...SEATTLE, plans, rooms }]);
    const found = async (nights, more) => {
      const { offers, message } = await shop.search(0, nights, { place: 'SEA', rooms: 8, ...more });
      return [[...new Set(offers.map(({ property_id }) => property_id))], message];
    };
    expect(await found(2)).toEqual([['harbor', 'far'], undefined]);
    expect(await found(30)).toEqual([['harbor'], expect.stringContaining('2 such hotels, and 1 was priced')]);
    expect(await found(30, { max_total: 1 })).toEqual([[], expect.stringMatching(/that price.*1 was priced/)]);
    expect(await found(30, { property_id: 'far' })).toEqual([['far'], undefined]);
  });

  test('says why it found nothing, and names the field that is wrong', async () => {
    const shop = await openHotels(tillgate, [{ ...SEATTLE, plans: [SAVER] }]);
    const why = async (more) => (await shop.search(0, 1, more)).message;
    expect(await why({ place: 'Washington' })).toMatch(/no hotel there.*Seattle/);
    expect(await why({ adults: 2, child_ages: [7] })).toMatch(/3 guests in 1 room/);
    expect(await why({ adults: 2, child_ages: [1] })).toBeUndefined();
    expect(await why({ rooms: 3 })).toMatch(/full/);
    expect(await why({ refundable_only: true })).toMatch(/refundable_only/);
    expect(await why({ max_total: 109_99 })).toMatch(/\$110\.00/);
    expect(await why({ amenities: ['Pool'] })).toMatch(/amenities/);
    const field = async (input) =>
      (await shop.agent.attempt('search_stays', { place: 'Seattle', ...input })).body.param;
    expect(await field(shop.dates(1, 1))).toBe('$.check_out');
    expect(await field(shop.dates(0, 31))).toBe('$.check_out');
    expect(await field(shop.dates(-40, -39))).toBe('$.check_in');
    expect(await field({ ...shop.dates(0, 1), latitude: 1 })).toBe('$.longitude');
  });
});

describe('booking', () => {
  test('two rooms with one booked on each of three nights still leave a three-night stay', async () => {
    const shop = await openHotels(tillgate);
    for (const night of [0, 1, 2]) await shop.book(night, night + 1, {}, guestNumber(night));
    expect((await shop.search(0, 3, { rooms: 2 })).offers).toEqual([]);
    const { total, order } = await shop.book(0, 3);
    expect([total, order.confirmation_code]).toEqual([330_00, expect.stringMatching(/^H\d{9}$/)]);
    expect(await shop.booked(0, 3)).toEqual([2, 2, 2, 0]);
    expect((await shop.search(2, 4)).offers).toEqual([]);
    await expectSales(shop, 4);
  });

  test('the last override wins, and a rate that moves after the search is told before anything is charged', async () => {
    const weekends = { ...ROOM, overrides: [{ weekdays: ['Friday', 'sat'], rate: 150_00 }] };
    const shop = await openHotels(tillgate, [{ ...SEATTLE, rooms: [weekends] }]);
    const checkout = await shop.open(0, 7);
    expect(checkout.total).toBe(880_00);
    await shop.setNights(0, 6, { rate: 90_00 });
    await shop.setNights(0, 6, { rate: 200_00 });
    expect((await shop.admin('GET', '/stays')).body.properties[0].rooms[0].overrides).toHaveLength(2);
    const refused = await shop.agent.attempt('complete_booking', {
      quote_id: checkout.quote_id,
      payment_token: 'spt_ok',
    });
    expect([refused.status, refused.body.total]).toEqual([409, 1540_00]);
    await shop.setNights(3, 3, { stock: 0 });
    const { checkout_session_id } = checkout;
    expect(codesOf(await shop.agent.use('update_booking_checkout', { checkout_session_id }))).toContain('out_of_stock');
    expect(shop.intents()).toEqual([]);
  });

  test('GST is 5% up to ₹7,500 a night and 18% above, judged night by night and after discounts', async () => {
    const discounts = [{ code: 'TEN', percent: 10 }];
    const shop = await openHotels(tillgate, [{ ...GOA, rooms: [{ ...ROOM, rate: 7500_00 }] }], {
      ...GST_SHOP,
      discounts,
    });
    await shop.setNights(1, 1, { rate: 7500_01 });
    await shop.setNights(2, 2, { rate: 8000_00 });
    expect(taxOf(await shop.open(0, 1, { rooms: 2 }))).toMatchObject({ amount: 750_00, display_text: 'Tax (5% GST)' });
    expect(taxOf(await shop.open(0, 2)).amount).toBe(375_00 + 1350_00);
    expect(taxOf(await shop.open(2, 3)).amount).toBe(1440_00);
    expect(taxOf(await shop.open(2, 3, {}, { discount_codes: ['TEN'] })).amount).toBe(360_00);
    const business = await shop.open(0, 1, {}, { gstin: gstinIn('27', 1) });
    expect(business.status).toBe('ready_for_payment');
    expect(taxOf(business).breakdown.map(({ jurisdiction }) => jurisdiction)).toEqual(['IGST']);
  });

  test('the shop is told when it leaves fewer rooms than are booked', async () => {
    const shop = await openHotels(tillgate);
    await shop.book(0, 2, { rooms: 2 });
    const short = (day, capacity) => ({ what: `harbor queen ${shop.day(day)}`, sold: 2, capacity });
    const load = async (room) =>
      (await shop.admin('PUT', '/stays', { properties: [{ ...SEATTLE, rooms: [{ ...ROOM, ...room }] }] })).body;
    expect((await shop.setNights(1, 2, { stock: 1 })).body.oversold).toEqual([short(1, 1)]);
    expect((await load({ id: 'king' })).oversold).toEqual([short(0, 0), short(1, 0)]);
    expect((await load({})).oversold).toBeUndefined();
  });

  test('a hold does not pass to another offer, which may have sold out', async () => {
    const shop = await openHotels(tillgate);
    const [other] = (await shop.search(5, 6)).offers;
    await shop.book(5, 6, { rooms: 2 });
    const { checkout_session_id } = await shop.open(0, 1);
    await shop.agent.use('hold_itinerary', { checkout_session_id });
    const { body } = await shop.agent.update(checkout_session_id, { items: { [other.offer_id]: 1 } });
    expect([codesOf(body), await shop.booked(0, 0)]).toEqual([['out_of_stock'], [0]]);
  });

  test("an ACP client buys an offer by its id, and the buyer's name will do for the guest", async () => {
    const shop = await openHotels(tillgate);
    const [{ offer_id, total }] = (await shop.search(0, 2)).offers;
    const session = await shop.agent.open({ items: { [offer_id]: 1 }, address: undefined });
    expect([session.status, ...codesOf(session)]).toEqual(['not_ready_for_payment', 'missing', 'missing']);
    const buyer = { first_name: 'Test', last_name: 'Buyer', email: 'buyer@example.com' };
    const { order } = (await shop.agent.complete(session.id, { buyer })).body;
    expect(await shop.agent.use('get_order_details', { order_id: order.id })).toMatchObject({
      total,
      passengers: [{ first_name: 'Test', last_name: 'Buyer' }],
      itinerary: { ...shop.dates(0, 2), hotel: SEATTLE.name },
    });
  });
});

describe('servicing', () => {
  test('new dates keep the price of the nights that stay, and free those that go', async () => {
    const shop = await openHotels(tillgate, [{ ...SEATTLE, plans: [{ ...FLEXIBLE, change_fee: 5_00 }] }]);
    const order = await shop.book(0, 3, { rooms: 2 });
    await shop.setNights(0, 9, { rate: 150_00 });
    const moved = await shop.amend('change', order, shop.dates(1, 4));
    expect([moved.fee, moved.amount_due, moved.refund]).toEqual([5_00, 115_00, 0]);
    expect(await shop.booked(0, 4)).toEqual([0, 2, 2, 2, 0]);
    const names = [{ passenger_id: 'p1', first_name: 'Test', last_name: 'Traveler' }];
    expect((await shop.amend('change', order, { names })).amount_due).toBe(0);
    expect((await shop.amend('cancellation', order)).refund).toBe(770_00);
    expect(await shop.booked(0, 4)).toEqual([0, 0, 0, 0, 0]);
    expect(paidBack(shop).reduce((a, b) => a + b)).toBe(770_00);
  });

  test('a non-refundable stay can only grow, and canceling it gives back exactly its taxes', async () => {
    const shop = await openHotels(
      tillgate,
      [{ ...GOA, plans: [SAVER], rooms: [{ ...ROOM, rate: 7000_00 }] }],
      GST_SHOP,
    );
    await shop.setNights(2, 2, { rate: 9000_00 });
    await shop.setNights(3, 3, { stock: 0 });
    const order = await shop.book(0, 2);
    const change = async (asked) =>
      refusalOf(await shop.agent.attempt('quote_change', { order_id: order.order_id, ...asked }));
    expect(await change(shop.dates(5, 7))).toEqual([409, 'change_not_allowed', '$.check_in']);
    expect(await change(shop.dates(0, 1))).toEqual([409, 'change_not_allowed', '$.check_out']);
    expect(await change(shop.dates(0, 4))).toEqual([409, 'sold_out', '$.check_out']);
    expect(await change({ addons: [{ addon_id: 'bag' }] })).toEqual([400, 'not_applicable', '$.addons']);
    await shop.amend('change', order, shop.dates(0, 3));
    expect(await shop.amend('cancellation', order)).toMatchObject({ fee: 23_000_00, refund: 700_00 + 1620_00 });
  });
});

test('the command loads a file and sets nights, and a bad file changes nothing', async () => {
  const shop = await openHotels(tillgate, [GOA], GST_SHOP);
  const env = { TILLGATE_URL: tillgate.server.url, TILLGATE_ADMIN_KEY: ADMIN_KEY };
  const run = async (...words) =>
    (await promisify(execFile)(process.execPath, [CLI, 'stays', ...words, '--shop', shop.id], { env })).stdout;
  expect(await run('load', DEMO_FILE)).toMatch(/goi-panaji +heritage +9 +3900\.00 INR/);
  expect(await run('nights', 'goi-panaji', 'heritage', '--from', shop.day(0), '--rate', '4100')).toMatch(
    /4100\.00 INR/,
  );
  const bad = await shop.admin('PUT', '/stays', { properties: [{ ...GOA, time_zone: 'IST+5' }] });
  expect(refusalOf(bad)).toEqual([400, 'invalid', '$.properties[0].time_zone']);
  expect((await shop.search(0, 1, { place: 'Panaji', sort: 'price' })).offers[0].nightly).toBe(3608_00);
});

// These move the clock, so they come last.
describe("the hotel's clock", () => {
  const moveTo = (time) =>
    tillgate.advance(Math.ceil((Date.parse(time) - tillgate.server.services.clock.nowMs()) / 1000));
  // Seattle's clocks go forward on the second Sunday of March.
  const eighth = `${new Date().getUTCFullYear() + 1}-03-08`;
  const sunday = dayFrom(eighth, (7 - new Date(eighth).getUTCDay()) % 7);

  test('a deadline holds its hour across daylight saving, and no change of dates gets round it', async () => {
    const shop = await openHotels(tillgate, [SEATTLE], { base: sunday });
    const order = await shop.book(1, 4);
    const { order_id } = order;
    expect(order.itinerary.free_cancellation_until).toBe(`${shop.day(-1)}T18:00:00-08:00`);
    expect(order.itinerary.check_in_from).toBe(`${shop.day(1)}T15:00:00-07:00`);
    await moveTo(`${shop.day(-1)}T17:58:00-08:00`);
    const inTime = await shop.agent.use('quote_cancellation', { order_id });
    expect([inTime.fee, inTime.refund]).toEqual([0, 330_00]);
    expect((await shop.admin('POST', `/orders/${order_id}/no-show`, {})).body.code).toBe('too_early');

    await moveTo(`${shop.day(-1)}T18:00:00-08:00`);
    expect((await shop.agent.attempt('confirm_cancellation', { quote_id: inTime.quote_id })).status).toBe(409);
    for (const dates of [shop.dates(20, 23), shop.dates(0, 4)]) {
      expect((await shop.agent.attempt('quote_change', { order_id, ...dates })).body.code).toBe('change_not_allowed');
    }
    expect((await shop.amend('change', order, shop.dates(1, 3))).refund).toBe(110_00);
    expect(await shop.agent.use('quote_cancellation', { order_id })).toMatchObject({ fee: 100_00, refund: 120_00 });

    await moveTo(`${shop.day(1)}T15:00:00-07:00`);
    expect((await shop.agent.attempt('quote_cancellation', { order_id })).body.code).toBe('stay_begun');
    const { body } = await shop.admin('POST', `/orders/${order_id}/no-show`, {});
    expect([body.status, paidBack(shop), await shop.booked(1, 2)]).toEqual(['canceled', [110_00, 20_00], [0, 0]]);
  });

  test('tonight can be booked until midnight at the hotel', async () => {
    const shop = await openHotels(tillgate, [SEATTLE], { base: sunday });
    await moveTo(`${shop.day(5)}T23:55:00-07:00`);
    const { quote_id, itinerary } = await shop.open(5, 6);
    expect(itinerary.refundable).toBe(false);
    await moveTo(`${shop.day(6)}T00:00:00-07:00`);
    const late = await shop.agent.attempt('complete_booking', { quote_id, payment_token: 'spt_ok' });
    expect(late.body.code).toBe('offer_unavailable');
  });
});

// The embedded database has one connection, so nothing races there.
describe.runIf(onPostgres).each(onRedis ? ['with', 'without'] : ['without'])('two processes %s Redis', (mode) => {
  const fleet = useFleet(async () => (mode === 'with' ? {} : { REDIS_URL: undefined }));

  test('200 buyers racing for the last room-night leave one winner and one charge', async () => {
    const shop = await openHotels(fleet, [{ ...SEATTLE, rooms: [{ ...ROOM, stock: 200 }] }], {
      key: { rate_limit_per_minute: 10_000 },
    });
    await shop.setNights(1, 1, { stock: 1 });
    const offers = [...(await shop.search(0, 2)).offers, ...(await shop.search(1, 3)).offers];
    const checkouts = await times(200, (index) =>
      fleet.either(shop.agent, index).use('create_booking_checkout', {
        offer_id: offers[index % 3 ? 0 : 1].offer_id,
        ...GUEST,
        ...guestNumber(index),
      }),
    );
    const answers = await times(200, (index) =>
      fleet
        .either(shop.agent, index)
        .attempt('complete_booking', { quote_id: checkouts[index].quote_id, payment_token: 'spt_ok' }),
    );
    expect(answers.map(({ body }) => body.code ?? body.status).sort()).toEqual([
      'completed',
      ...Array(199).fill('out_of_stock'),
    ]);
    expect(shop.intents()).toHaveLength(1);
    await expectSales(shop, 1);
    expect((await shop.booked(0, 2)).sort()).toEqual([0, 1, 1]);
  });
});
