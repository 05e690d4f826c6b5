import { describe, expect, test } from 'vitest';
import { INDIAN_SHOP } from '../../support/airline.ts';
import { openPage } from '../../support/buyer.ts';
import { advisedCases, apply } from '../../support/desk.ts';
import { send } from '../../support/http.ts';
import { onPostgres, onRedis } from '../../support/installation.ts';
import { waitUntil } from '../../support/tillgate.ts';
import { ADULT, CONTACT, DAY, FAMILY, LATER, PARTNER, pay } from '../../support/trips.ts';
import { COMMIT, female, openAgency, RECOMMIT, SETTINGS, TRIP, usePss } from './rig.ts';

const fleet = usePss();

const SAVER = 448056;
const [SEAT, BAG] = [25050, 180000];
const WITH_EXTRAS = { seats: ['3A'], addons: [{ addon_id: 'XB15-1' }] };
const AVAILABILITY = { method: 'POST', path: /availability\/search/ };

const moneyOf = ({ shop }) => shop.intents().map(({ status, amount }) => [status, amount]);
const seatsOf = ({ items }) => items.flatMap(({ seat }) => seat ?? []).sort();
const statusesOf = ({ airline }) => airline.ledger().map(({ status }) => status);
const notesOf = ({ shop }) => fleet.query('SELECT sealed, holder FROM notes WHERE key LIKE $1', [`${shop.id}/%`]);

/** On a busy machine a completion may answer before the airline has. */
const ends = (checkout, status, stepSeconds = 0) =>
  waitUntil(async () => {
    const found = await checkout.read();
    if (found.status !== status && stepSeconds) await fleet.advance(stepSeconds);
    expect(found.status).toBe(status);
    return found;
  });

async function expectBought(agency, checkout, { total, quote_id }) {
  await pay(agency.agent, { quote_id });
  const { order } = await ends(checkout, 'completed');
  expect(agency.booked()).toMatchObject([{ locator: order.confirmation_code, paidMinor: total }]);
  expect(moneyOf(agency).filter(([status]) => status !== 'canceled')).toEqual([['succeeded', total]]);
  expect(agency.airline.counts.concurrent).toBe(0);
  return order;
}

describe('availability', () => {
  test('identical searches share one call, which is kept until the cache runs out', async () => {
    const { agent, airline, search, inject } = await openAgency(fleet);
    const slow = inject(AVAILABILITY, 'pause_after');
    const through = (index) => (onRedis ? fleet.either(agent, index) : agent);
    const searches = Array.from({ length: 6 }, (_, index) => through(index).use('search_flights', TRIP));
    await slow.arrived;
    slow.release();
    const found = await Promise.all(searches);
    expect(found.map(({ offers }) => offers.length)).toEqual(Array(6).fill(3));
    await search({ return_date: LATER });
    expect(airline.counts.availability).toBe(2);
    await fleet.advance(121);
    await search();
    expect(airline.counts.availability).toBe(3);
  });

  test('searches stop at the call budget, and leave some of it for checkouts', async () => {
    const agency = await openAgency(fleet, { availability_calls_per_minute: 3 });
    const { agent, airline, search } = agency;
    const [offer] = (await search()).offers;
    await (onRedis ? agent.through(fleet.first) : agent).use('search_flights', { ...TRIP, destination: 'GOI' });
    expect(await search({ destination: 'BLR' })).toMatchObject({ offers: [], unavailable: [{ supplier: 'air' }] });
    expect(airline.counts.availability).toBe(2);

    airline.farePercent = 110;
    const details = { offer_id: offer.offer_id, passengers: [female(ADULT)], contact: CONTACT };
    expect((await agent.use('create_booking_checkout', details)).total).toBe(492862);
  });

  test('a fare rule is read from the table, and one that it lacks is shown as unknown', async () => {
    const { search } = await openAgency(fleet);
    const familyOf = async (fare_family) => Object.values((await search({ fare_family, adults: 2 })).fare_families);
    expect(await familyOf('saver')).toMatchObject([
      { name: 'Saver', refundable: false, rules: expect.stringContaining('₹6,000.00') },
    ]);
    const [flex] = await familyOf('flex');
    expect([flex.refundable ?? 'unknown', flex.changeable ?? 'unknown']).toEqual(['unknown', 'unknown']);
    expect(flex.rules).toContain('Fare rule FX01 is unknown');
  });

  test('looking at seats and add-ons holds nothing, and offers only the services in the table', async () => {
    const { agent, airline, search, drafts } = await openAgency(fleet);
    airline.blocked.add('1A');
    const [{ offer_id, segments }] = (await search()).offers;
    const { seats } = await agent.use('get_available_seats', { offer_id, segment_id: segments[0].segment_id });
    expect(seats.filter(({ available }) => !available)).toMatchObject([{ seat: '1A' }]);
    expect(seats.find(({ seat }) => seat === '5C')).toMatchObject({ price: 80000, exit_row: true });
    const { addons } = await agent.use('get_addons', { offer_id });
    expect(addons.map(({ addon_id }) => addon_id)).toEqual(['XB15-1', 'VGML-1']);
    await waitUntil(() => expect(drafts()).toEqual([]));
  });
});

describe('a checkout', () => {
  test("a family's return trip is one draft, revised in place, and bought at the searched price with its extras", async () => {
    const agency = await openAgency(fleet);
    const trip = { ...FAMILY.party, return_date: LATER };
    const addons = [{ addon_id: 'XB15-2', passenger_id: 'p2' }, { addon_id: 'VGML-1' }];
    const checkout = await agency.checkout({ trip, passengers: FAMILY.passengers, addons, seats: ['3A', '3B', '3C'] });
    const { body: swapped } = await checkout.choose(['3B', '3A']);
    expect(swapped.total).toBe(checkout.offer.total + 3 * SEAT + BAG + 3 * 35000);
    expect(agency.drafts().map(({ journeys }) => journeys.length)).toEqual([2]);

    const { order_id } = await expectBought(agency, checkout, swapped);
    const names = agency.booked()[0].passengers.map(({ name, infant }) => [name.last, infant?.name.last]);
    expect(names).toEqual([
      ['TRAVELLER', 'BABY'],
      ['COMPANION', undefined],
      ['JUNIOR', undefined],
    ]);
    await waitUntil(() => expect(agency.airline.sessions.size).toBe(0));
    expect((await agency.agent.attempt('quote_cancellation', { order_id })).status).toBeOneOf([400, 409, 422]);
  });

  test('it ends before the airline would drop its draft, and then gives the seats up', async () => {
    const agency = await openAgency(fleet);
    agency.airline.idleMinutes = 10;
    const checkout = await agency.checkout(WITH_EXTRAS);
    const [{ usedAtMs }] = [...agency.airline.sessions.values()].filter(({ draft }) => draft);
    expect(Date.parse(checkout.expires_at)).toBeLessThan(usedAtMs + 10 * 60_000);
    await agency.agent.call('POST', `/checkout_sessions/${checkout.checkout_session_id}/cancel`, {});
    await waitUntil(() => expect(agency.drafts()).toEqual([]));
    if (onPostgres) await waitUntil(async () => expect(await notesOf(agency)).toEqual([]));
  });

  test('the advisor takes no places for one that policy denied, and an operator can allow it', async () => {
    const agency = await openAgency(fleet);
    const agent = await agency.shop.newAgent({ policy: { per_order_max: SAVER } });
    const [{ offer_id }] = (await agency.search()).offers;
    const details = { offer_id, passengers: [female(ADULT)], contact: CONTACT, addons: WITH_EXTRAS.addons };
    const quote = await agent.use('create_booking_checkout', details);
    expect((await pay(agent, quote)).status).toBe(403);
    const [{ proposals }] = await advisedCases(agency.shop);
    expect(proposals).toMatchObject([{ action: 'approve_exception', cost: SAVER + BAG }, { action: 'close' }]);
    expect(agency.drafts()).toHaveLength(1);
    const { checkout_session_id } = quote;
    expect(await apply(agency.shop, [proposals[0]])).toMatchObject([{ status: 'applied', checkout_session_id }]);
  });

  test("its places count towards the key's cap on holds, and one too many never reaches the airline", async () => {
    const agency = await openAgency(fleet);
    const agent = await agency.shop.newAgent({ max_holds: 1 });
    const [{ offer_id }] = (await agency.search()).offers;
    const open = () =>
      agent.attempt('create_booking_checkout', { offer_id, passengers: [female(ADULT)], contact: CONTACT });
    const first = await open();
    expect([(await open()).body.code, agency.drafts().length]).toEqual(['too_many_holds', 1]);
    await agent.cancel(first.body.checkout_session_id);
    expect((await open()).status).toBe(200);
  });

  test("a seat that another checkout has is refused, and the buyer's own is kept", async () => {
    const agency = await openAgency(fleet);
    await agency.checkout({ passengers: [PARTNER], seats: ['3A'] });
    const checkout = await agency.checkout({ seats: ['4A'] });
    expect((await checkout.choose(['3A'])).body.code).toBe('seat_taken');
    expect(agency.drafts().map(seatsOf)).toEqual([['3A'], ['4A']]);
  });

  test('a draft that died 40 seconds before complete is built again, and bought at the same price and seat', async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout(WITH_EXTRAS);
    agency.airline.idleMinutes = 5;
    await fleet.advance(5 * 60 + 40);
    agency.airline.catchUp();
    expect([agency.drafts(), checkout.total]).toEqual([[], SAVER + SEAT + BAG]);
    await expectBought(agency, checkout, checkout);
    expect(seatsOf(agency.booked()[0])).toEqual(['3A']);
  });

  test.each([
    ['the draft died and the fare rose', true, { farePercent: 110 }, 492862 + SEAT + BAG],
    ['a bag became dearer while the draft lived', false, { extrasPercent: 150 }, SAVER + SEAT + 1.5 * BAG],
  ])('when %s, there is a new quote and no charge', async (_, dies, prices, total) => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout(WITH_EXTRAS);
    if (dies) agency.airline.sessions.clear();
    Object.assign(agency.airline, prices);
    await pay(agency.agent, checkout);
    const requoted = await checkout.read();
    expect([requoted.total, moneyOf(agency), statusesOf(agency)]).toEqual([total, [], []]);
    await expectBought(agency, checkout, requoted);
  });

  test('when the draft died and its seat went to another, nothing is charged until a new one is chosen', async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout(WITH_EXTRAS);
    agency.airline.sessions.clear();
    agency.airline.blocked.add('3A');
    await pay(agency.agent, checkout);
    const { status, messages } = await checkout.read();
    expect([status, moneyOf(agency)]).toEqual(['not_ready_for_payment', []]);
    expect(JSON.stringify(messages)).toContain('Seat 3A');
    await expectBought(agency, checkout, (await checkout.choose(['3B'])).body);
  });

  test("on the buyer's page, a seat that has gone can be done without, and the bag is kept", async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout(WITH_EXTRAS);
    const page = await openPage((await agency.agent.get(checkout.checkout_session_id)).body.continue_url);
    agency.airline.sessions.clear();
    agency.airline.blocked.add('3A');
    const refused = await page.submit('pay');
    expect(refused.words).toContain('The airline no longer has seat 3A');
    const revised = await openPage((await refused.submit('forgo')).headers.location);
    expect((await revised.submit('pay')).status).toBe(303);
    expect(await checkout.read()).toMatchObject({ status: 'awaiting_payment', total: SAVER + BAG });
  });

  test('a draft that dies while the card is being authorised is not booked at a new price', async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout();
    const bank = agency.shop.fault('pause_after');
    const paying = pay(agency.agent, checkout);
    await bank.arrived;
    agency.airline.sessions.clear();
    agency.airline.farePercent = 110;
    bank.release();
    await paying;
    await waitUntil(() => expect(moneyOf(agency)).toEqual([['canceled', SAVER]]));
    expect(statusesOf(agency)).toEqual([]);
  });

  test.runIf(onPostgres)('two processes take turns on its one token, which is sealed', async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout();
    const inside = agency.inject({ method: 'POST', path: /seats/ }, 'pause_before');
    const first = checkout.choose(['3A'], agency.agent.through(fleet.first));
    await inside.arrived;
    // Every try at the lease locks the row, which marks it.
    const rival = async () =>
      (await fleet.query('SELECT xmax::text FROM notes WHERE key LIKE $1', [`${agency.shop.id}/%`]))[0].xmax;
    const second = checkout.choose(['4A'], agency.agent.through(fleet.second));
    const seen = new Set();
    await waitUntil(async () => expect(seen.add(await rival()).size).toBeGreaterThan(2));
    const open = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'";
    await waitUntil(async () => expect(await fleet.query(open)).toEqual([]));
    const [token] = agency.airline.sessions.keys();
    expect(JSON.stringify(await notesOf(agency))).not.toContain(token);
    inside.release();
    expect((await Promise.all([first, second])).map(({ status }) => status)).toEqual([200, 200]);
    expect(agency.drafts()).toHaveLength(1);
    await expectBought(agency, checkout, await checkout.read());
    expect(seatsOf(agency.booked()[0])).toHaveLength(1);
  });
});

describe('under GST', () => {
  const gst = { codes: ['K3'], collected: ['UDF'] };

  test("the buyer pays the airline's price, and each leg is invoiced where it is boarded", async () => {
    const agency = await openAgency(fleet, { gst }, INDIAN_SHOP);
    const checkout = await agency.checkout({ ...WITH_EXTRAS, trip: { return_date: LATER } });
    expect([checkout.offer.total, checkout.total]).toEqual([2 * SAVER, 2 * SAVER + SEAT + BAG]);
    await expectBought(agency, checkout, checkout);
    await waitUntil(async () => expect(await agency.shop.list('invoices')).toHaveLength(2));
    const invoices = (await agency.shop.list('invoices')).sort((a, b) => b.total - a.total);
    // A fare of 4,000.50 bears 200.03, and 280.03 is the airport's. Going out, the seat and the bag include 97.64.
    const half = (name) => ({ name, percent: 2.5, amount: 14883 });
    expect(invoices).toMatchObject([
      { place_of_supply: 'MH', total: SAVER + SEAT + BAG, taxable: 595337, taxes: [half('CGST'), half('SGST')] },
      { place_of_supply: 'DL', total: SAVER, taxable: 400050, taxes: [{ name: 'IGST', percent: 5, amount: 20003 }] },
    ]);
  });

  test("a family's checkout comes to its offer", async () => {
    const agency = await openAgency(fleet, { gst }, INDIAN_SHOP);
    const { total, offer } = await agency.checkout({ trip: FAMILY.party, passengers: FAMILY.passengers });
    expect([total, offer.not_bookable]).toEqual([offer.total, undefined]);
  });

  test.each([
    ['gst_mismatch', { gst }, 'GAU'],
    ['gst_mismatch', { gst: { codes: ['K3'] } }, 'DEL'],
    ['gst_unsupported', {}, 'DEL'],
  ])('a fare whose GST is not known to be ours is refused: %s %j to %s', async (code, settings, destination) => {
    const { agent, search } = await openAgency(fleet, settings, INDIAN_SHOP);
    const [{ offer_id, not_bookable }] = (await search({ destination })).offers;
    const { body } = await agent.attempt('create_booking_checkout', { offer_id, contact: CONTACT });
    expect([body.code, body.message]).toEqual([code, not_bookable]);
  });
});

describe('a commit', () => {
  test('whose payment the airline declined has a record locator, and is no sale', async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout();
    agency.airline.declinesPayments = true;
    await pay(agency.agent, checkout);
    await waitUntil(() => expect(moneyOf(agency)).toEqual([['canceled', SAVER]]));
    expect(statusesOf(agency)).toEqual(['held']);
    agency.airline.declinesPayments = false;
    await expectBought(agency, checkout, await checkout.read());
    expect(statusesOf(agency)).toEqual(['confirmed']);
  });

  test('that the airline is still working on is waited for', async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout();
    agency.inject(COMMIT, 'leave_pending');
    const asked = agency.inject({ path: '/v2/booking/status', times: 100 }, 'pause_after');
    const paying = pay(agency.agent, checkout);
    await asked.arrived;
    asked.release();
    expect((await paying).body.status).toBe('in_progress');
    await fleet.advance(120);
    expect(moneyOf(agency)).toEqual([['requires_capture', SAVER]]);
    agency.airline.finishCommits();
    await ends(checkout, 'completed', 20);
    expect([moneyOf(agency), statusesOf(agency)]).toEqual([[['succeeded', SAVER]], ['confirmed']]);
  });

  test('of which neither its token nor a search can tell stays unknown, with the money only authorised', async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout();
    void agency.inject(COMMIT, 'drop_request').arrived.then(() => agency.airline.sessions.clear());
    await pay(agency.agent, checkout);
    await waitUntil(async () => {
      await fleet.advance(240);
      expect(await agency.shop.list('cases')).toMatchObject([{ kind: 'booking_unsettled' }]);
    });
    expect(moneyOf(agency)).toEqual([['requires_capture', SAVER]]);
  });

  test.each([
    ['is canceled at the airline while that is free', 86_400_000, 'canceled', 0, []],
    ['is left to a person once the airline would keep a penalty', 0, 'confirmed', SAVER, ['booking_unpaid']],
  ])('that cannot be captured %s', async (_, voidMs, status, paidMinor, cases) => {
    const agency = await openAgency(fleet);
    agency.airline.voidMs = voidMs;
    const checkout = await agency.checkout();
    const capture = agency.shop.fault('pause_before', { path: /capture$/ });
    const paying = pay(agency.agent, checkout);
    await capture.arrived;
    const [{ id }] = agency.shop.intents();
    const headers = { authorization: `Bearer ${agency.shop.stripeKey}` };
    await send('POST', `${fleet.stripe.url}/v1/payment_intents/${id}/cancel`, { headers });
    capture.release();
    await paying;
    await waitUntil(async () => {
      expect(agency.airline.ledger()).toMatchObject([{ status, paidMinor }]);
      expect((await agency.shop.list('cases')).map(({ kind }) => kind)).toEqual(cases);
    });
  });
});

describe('a hold', () => {
  test("outlasts the token, keeps its prices, takes a new seat, and ends no later than the airline's", async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout(WITH_EXTRAS);
    const { body: held } = await checkout.hold();
    expect(Date.parse(held.expires_at)).toBe(agency.airline.ledger()[0].holdUntilMs - 60_000);
    Object.assign(agency.airline, { farePercent: 200 });
    await fleet.advance(3 * 3600);
    const { body: moved } = await checkout.choose(['4A']);
    agency.airline.extrasPercent = 200;
    expect([moved.total, agency.airline.ledger().map(seatsOf)]).toEqual([checkout.total, [['4A']]]);
    await expectBought(agency, checkout, moved);
    expect(statusesOf(agency)).toEqual(['confirmed']);
  });

  test.each(['drop_request', 'drop_reply', 'fail_after'])('asked for again after %s is made once', async (effect) => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout(WITH_EXTRAS);
    agency.inject(COMMIT, effect);
    await checkout.hold();
    expect((await checkout.hold()).body.hold).toBeDefined();
    expect(agency.airline.ledger().map((booking) => [booking.status, seatsOf(booking)])).toEqual([['held', ['3A']]]);
  });

  test('whose process was killed at the commit is found by the next, and paid for', async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout(WITH_EXTRAS);
    const committed = agency.inject(COMMIT, 'pause_after');
    const holding = agency.agent.through(fleet.first).attempt('hold_itinerary', checkout.session);
    await committed.arrived;
    await Promise.allSettled([holding, fleet.crash()]);
    committed.release();
    await fleet.advance(30);
    await expectBought(agency, checkout, (await checkout.hold()).body);
    expect(statusesOf(agency)).toEqual(['confirmed']);
  });

  test('that the airline drops is noticed, and its session ends', async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout();
    await checkout.hold();
    const polled = agency.inject({ path: /retrieve/ }, { status: 503 });
    await fleet.advance(301);
    await polled.arrived;
    expect((await checkout.read()).hold).toBeDefined();
    const [{ holdUntilMs }] = agency.airline.ledger();
    agency.airline.shortenHolds(0);
    await waitUntil(async () => {
      await fleet.advance(60);
      expect((await agency.agent.attempt('check_payment_status', checkout.session)).body.code).toBe('session_expired');
    });
    expect(fleet.nowMs()).toBeLessThan(holdUntilMs - 3_600_000);
  });

  test('that the airline shortens takes its session with it', async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout();
    await checkout.hold();
    const untilMs = fleet.nowMs() + 3_600_000;
    agency.airline.shortenHolds(untilMs);
    await fleet.advance(301);
    await waitUntil(async () => expect(Date.parse((await checkout.read()).expires_at)).toBe(untilMs - 60_000));
    await expectBought(agency, checkout, await checkout.read());
  });

  test('is canceled at the airline with its session, even if the first reply is lost', async () => {
    const agency = await openAgency(fleet);
    const checkout = await agency.checkout();
    await checkout.hold();
    agency.inject(RECOMMIT, 'drop_reply');
    await agency.agent.call('POST', `/checkout_sessions/${checkout.checkout_session_id}/cancel`, {});
    await waitUntil(() => expect([statusesOf(agency), agency.drafts()]).toEqual([['canceled'], []]));
  });

  test('is refused where the airline offers none, and the checkout can still be paid', async () => {
    const agency = await openAgency(fleet);
    agency.airline.holdMinutes = 0;
    const checkout = await agency.checkout();
    expect((await checkout.hold()).body.code).toBe('not_holdable');
    await expectBought(agency, checkout, checkout);
  });
});

test.runIf(onPostgres)('what is kept for a checkout that nobody comes back to is deleted', async () => {
  const agency = await openAgency(fleet);
  await agency.checkout();
  expect(await notesOf(agency)).toHaveLength(1);
  await fleet.advance(3 * 86_400 + 3600);
  await waitUntil(async () => expect(await notesOf(agency)).toEqual([]));
});

test('the sandbox gives a shop the built-in simulator, and never shows its credentials', async () => {
  const shop = await fleet.openShop({ suppliers: { air: SETTINGS } });
  const { offers } = await shop.agent.use('search_flights', { origin: 'SFO', destination: 'JFK', departure_date: DAY });
  expect(offers[0]).toMatchObject({ total: 8961, currency: 'usd' });
  expect((await shop.admin('GET', '')).text).not.toMatch(/test-password|test-agency/);
});

test('the simulator refuses overlapping calls on one token, and adds a second sell to the draft', async () => {
  const airline = fleet.pss.enrol(SETTINGS);
  const post = (path, body, token?) =>
    send('POST', `${fleet.pss.url}/api/nsk${path}`, { body, headers: { authorization: `Bearer ${token}` } });
  const { token } = (await post('/v1/token', { credentials: SETTINGS })).body.data;
  const party = { passengers: { types: [{ type: 'ADT', count: 1 }] }, currencyCode: 'INR' };
  const found = await post('/v4/availability/search/simple', { ...TRIP, beginDate: DAY, ...party }, token);
  const [{ journeyKey, fares }] = found.body.data.results[0].trips[0].journeysAvailableByMarket['BOM|DEL'];
  const keys = [{ journeyKey, fareAvailabilityKey: fares[0].fareAvailabilityKey, inventoryControl: 'HoldSpace' }];
  const sell = () => post('/v4/trip/sell', { keys, ...party }, token);

  const paused = fleet.pss.inject({ path: '/v4/trip/sell', account: SETTINGS.username }, 'pause_before');
  const first = sell();
  await paused.arrived;
  expect([(await sell()).status, airline.counts.concurrent]).toEqual([409, 1]);
  paused.release();
  await first;
  expect((await sell()).body.data.breakdown.totalAmount).toBe(8961.12);
});
