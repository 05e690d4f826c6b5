import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { retime } from '../../../src/sandbox/duffel/flights/orders.ts';
import { startDuffelSimulator } from '../../../src/sandbox/duffel/simulator.ts';
import { settleCancellation, settleChange } from '../../../src/verticals/supplied-flights/balance.ts';
import { INDIAN_SHOP, inDays, openAirline } from '../../support/airline.ts';
import { approving } from '../../support/approvals.ts';
import { openPage } from '../../support/buyer.ts';
import { advisedCases, apply } from '../../support/desk.ts';
import { send } from '../../support/http.ts';
import { mailAbout, readPdf } from '../../support/papers.ts';
import { useSharedTillgate, waitUntil } from '../../support/tillgate.ts';
import { ADULT, CHILD, CONTACT, DAY, INFANT, LATER, pay, refusalOf, seat } from '../../support/trips.ts';

const tillgate = useSharedTillgate();
const duffel = await startDuffelSimulator();
afterAll(() => duffel.close());

const SEARCHES = { method: 'POST', path: '/air/offer_requests' };
const DOMESTIC = { origin: 'SFO', destination: 'SEA', departure_date: DAY };
const titled = (person) => ({ ...person, gender: 'female', title: 'ms' });

/** A shop with an account of its own for each of `suppliers`, billed in that currency. */
async function openAgency({ suppliers = { duffel: 'usd' }, airline = false, ...fields } = {}) {
  const settings = Object.fromEntries(
    Object.keys(suppliers).map((name) => [
      name,
      { type: 'duffel', access_token: `duffel_test_${randomUUID()}`, api_base: duffel.url, webhook_secret: 'secret' },
    ]),
  );
  const document = { suppliers: settings, ...fields };
  const shop = await (airline ? openAirline(tillgate, document) : tillgate.openShop(document));
  for (const [name, currency] of Object.entries(suppliers)) {
    duffel.enrol(settings[name], `${shop.server.url}/webhooks/suppliers/${name}/${shop.id}`, currency);
  }
  const { agent } = shop;
  const search = (more) => agent.use('search_flights', { ...DOMESTIC, limit: 50, ...more });
  const offer = async (more) => (await search({ carriers: ['ZZ'], sort: 'departure', ...more })).offers[0];
  const tryCheckout = ({ offer_id }, more) =>
    agent.attempt('create_booking_checkout', { offer_id, passengers: [titled(ADULT)], contact: CONTACT, ...more });
  async function book(fare_family, more) {
    const { body, text } = await pay(agent, (await tryCheckout(await offer({ fare_family }), more)).body);
    expect(body.status, text).toBe('completed');
    return { order_id: body.order.order_id, total: body.total };
  }
  async function commit(kind, request) {
    const quote = await agent.use(`quote_${kind}`, request);
    const given = { quote_id: quote.quote_id, payment_token: kind === 'change' ? 'spt_ok' : undefined };
    const { body, text } = await approving('forfeits_money', agent, () => agent.attempt(`confirm_${kind}`, given));
    expect(body.confirmed, text).toBe(true);
    return { quote, order: body };
  }
  const account = duffel.account(Object.values(settings)[0].access_token);
  return Object.assign(shop, {
    account,
    search,
    offer,
    tryCheckout,
    book,
    commit,
    booked: () => [...account.flights.orders.values()],
    fail: (name, effect, target = SEARCHES) =>
      duffel.inject({ ...target, account: settings[name].access_token, times: 9 }, effect),
  });
}

const totals = ({ offers }) => offers.map(({ total }) => total);
const ascending = (numbers) => numbers.toSorted((a, b) => a - b);

describe('searching', () => {
  const INDIAN = { origin: 'Bombay', destination: 'DEL' };

  test("the shop's own flights and its suppliers' are one list, sorted, filtered and paged alike", async () => {
    const shop = await openAgency({ airline: true, tax: {}, suppliers: { one: 'inr', two: 'inr' } });
    const all = await shop.search({ ...INDIAN, sort: 'price' });
    expect(new Set(all.offers.map(({ supplier }) => supplier))).toEqual(new Set([undefined, 'one', 'two']));
    expect(totals(all)).toEqual(ascending(totals(all)));
    expect(totals(await shop.search(INDIAN)).slice(0, 2)).toContain(all.offers[0].total);

    const first = await shop.search({ ...INDIAN, sort: 'price', limit: 4 });
    const searches = shop.account.flights.searches.size;
    const rest = await shop.search({ ...INDIAN, sort: 'price', cursor: first.next_cursor });
    expect([[...totals(first), ...totals(rest)], rest.next_cursor]).toEqual([totals(all), null]);
    expect(shop.account.flights.searches.size).toBe(searches);

    const max_total = all.offers[3].total;
    expect(totals(await shop.search({ ...INDIAN, sort: 'price', max_total }))).toEqual(
      totals(all).filter((total) => total <= max_total),
    );
    const late = await shop.search({ ...INDIAN, departs_after: '17:00', carriers: ['ZZ', 'TA'], checked_bag: true });
    expect(Object.keys(late.carriers).sort()).toEqual(['TA', 'ZZ']);
    expect(late.offers.filter(({ segments }) => segments[0].departs_at.slice(11, 16) < '17:00')).toEqual([]);
    expect(Object.values(late.fare_families).map(({ checked_bags }) => checked_bags)).not.toContain(0);
    const cheapest = await shop.search({ ...INDIAN, max_total: 1 });
    expect(cheapest).toMatchObject({ reason: 'over_max_total', message: expect.stringContaining(`${totals(all)[0]}`) });
  });

  test('a supplier that is slow or down is named, and costs only its own results', async () => {
    const shop = await openAgency({ suppliers: { up: 'usd', slow: 'usd', down: 'usd' }, search_seconds: 3 });
    const paused = shop.fail('slow', 'pause_before');
    shop.fail('down', { status: 503 });
    const { offers, unavailable } = await shop.search();
    expect(new Set(offers.map(({ supplier }) => supplier))).toEqual(new Set(['up']));
    expect(unavailable).toMatchObject([
      { supplier: 'slow', reason: 'slow' },
      { supplier: 'down', reason: 'down' },
    ]);
    paused.release();
    for (const name of ['up', 'slow']) shop.fail(name, { status: 503 });
    expect(await shop.search()).toMatchObject({ offers: [], reason: 'unavailable' });
  });

  test('an unknown condition is shown as unknown, and neither a filter nor a policy takes it for refundable', async () => {
    const shop = await openAgency({ key: { policy: { refundable_only: true } } });
    const { offers, fare_families } = await shop.search({ carriers: ['ZX'], fare_family: 'Flex' });
    expect(fare_families[offers[0].legs[0].fare_family]).toMatchObject({ refundable: null, changeable: null });
    expect(offers[0]).toMatchObject({ in_policy: false, segments: [{ operated_by: 'Example Regional' }] });
    const { legs } = await shop.agent.use('get_flight_details', { offer_id: offers[0].offer_id });
    expect(legs[0].rules).toContain('Whether it can be refunded is unknown.');
    for (const filter of [{ refundable_only: true }, { policy_filter: 'in_policy' }]) {
      expect((await shop.search(filter)).carriers).toEqual({ ZZ: 'Duffel Airways' });
    }
    const refused = await pay(shop.agent, (await shop.tryCheckout(offers[0])).body);
    expect([refused.status, shop.booked()]).toEqual([403, []]);
  });

  test('an offer in another currency is shown in it, comes last, is never judged, and cannot be bought', async () => {
    const shop = await openAgency({
      suppliers: { home: 'usd', abroad: 'gbp' },
      key: { policy: { per_order_max: 1e7 } },
    });
    const { offers } = await shop.search({ sort: 'price' });
    expect(offers.map(({ currency }) => currency).join()).toMatch(/^(usd,)+(gbp,?)+$/);
    const foreign = offers.at(-1);
    expect(foreign).toMatchObject({ total_display: expect.stringContaining('£'), not_bookable: expect.any(String) });
    expect(foreign).not.toHaveProperty('in_policy');
    for (const filter of [{ max_total: 1e7 }, { policy_filter: 'in_policy' }]) {
      expect(new Set((await shop.search(filter)).offers.map(({ supplier }) => supplier))).toEqual(new Set(['home']));
    }
    const { offer_id, total } = foreign;
    for (const name of ['get_flight_details', 'check_flight_availability']) {
      const answer = await shop.agent.use(name, { offer_id });
      expect({ ...answer, ...answer.offer }).toMatchObject({ available: false, currency: 'gbp', total });
    }
    expect(refusalOf(await shop.tryCheckout(foreign))).toEqual(['foreign_currency', '$.offer_id']);
  });

  test("a shop that issues GST invoices sells no supplier's flight, and says why", async () => {
    const shop = await openAgency({ ...INDIAN_SHOP, suppliers: { duffel: 'inr' } });
    const offer = await shop.offer(INDIAN);
    expect(offer.not_bookable).toContain('GST');
    expect(refusalOf(await shop.tryCheckout(offer))).toEqual(['gst_unsupported', '$.offer_id']);
  });

  test('a check gives the price now and the other fares, and an altered id is no offer', async () => {
    const shop = await openAgency();
    const check = ({ offer_id }) => shop.agent.use('check_flight_availability', { offer_id });
    const offer = await shop.offer();
    const checked = await check(offer);
    expect(checked).toMatchObject({ available: true, price_changed: false, offer: { total: offer.total } });
    const names = checked.other_fares.map(({ fare_families: [id] }) => checked.fare_families[id].name);
    expect(names).toEqual(['Standard', 'Flex']);

    const rising = await shop.offer({ origin: 'STN', destination: 'LTN' });
    expect(await check(rising)).toMatchObject({ price_changed: true, offer: { total: rising.total + 1000 } });
    expect((await shop.tryCheckout(rising)).text).toContain('The price has changed since the search');
    const gone = await shop.offer({ origin: 'LHR', destination: 'STN' });
    expect(await check(gone)).toMatchObject({ available: false });
    expect(refusalOf(await shop.tryCheckout(gone))).toEqual(['offer_unavailable', '$.offer_id']);

    const altered = { offer_id: offer.offer_id.replace('.10.', '.20.') };
    expect(refusalOf(await shop.tryCheckout(altered))).toEqual(['invalid_item_id', '$.offer_id']);
    expect(refusalOf(await (await openAgency()).tryCheckout(offer))).toEqual(['invalid_item_id', '$.offer_id']);
    shop.fail('duffel', { status: 503 }, { path: /^\/air\/offers/ });
    expect(await shop.tryCheckout(offer)).toMatchObject({ status: 503, body: { code: 'supplier_unavailable' } });
  });

  test('a shop with a supplier alone has the flight tools, and those for changes only if it can make them', async () => {
    async function toolsOf({ agent, server }) {
      const { body } = await send('POST', `${server.url}/mcp`, {
        body: { jsonrpc: '2.0', id: 1, method: 'tools/list' },
        headers: { authorization: `Bearer ${agent.key}`, accept: 'application/json, text/event-stream' },
      });
      return body.result.tools.map(({ name }) => name);
    }
    const selling = ['search_flights', 'select_seats', 'get_addons', 'hold_itinerary', 'plan_trip', 'complete_booking'];
    const servicing = ['quote_change', 'confirm_change', 'quote_cancellation', 'confirm_cancellation'];
    expect(await toolsOf(await openAgency())).toEqual(expect.arrayContaining([...selling, ...servicing]));
    const airline = { type: 'pss', name: 'Test Air', mode: 'test', username: 'agency', password: 'secret' };
    const tools = await toolsOf(await tillgate.openShop({ suppliers: { airline } }));
    expect([...selling, ...servicing].filter((name) => tools.includes(name))).toEqual(selling);
  });

  test("the public search page lists suppliers' flights, and names a supplier that is missing", async () => {
    const shop = await openAgency({ suppliers: { up: 'usd', down: 'usd' }, feeds: { public_search: true } });
    shop.fail('down', { status: 503 });
    const { words } = await openPage(`${shop.server.url}/search/${shop.id}/flights?${new URLSearchParams(DOMESTIC)}`);
    for (const text of ['Duffel Airways', 'Refund rules unknown', 'could not be reached'])
      expect(words).toContain(text);
  });
});

describe('buying', () => {
  test("a family buys a round trip with a seat and a bag at the supplier's price, and is mailed its tickets", async () => {
    const shop = await openAgency();
    const { agent } = shop;
    const offer = await shop.offer({ return_date: LATER, child_ages: [7], infants: 1 });
    const { checkout_session_id, total } = (
      await shop.tryCheckout(offer, { passengers: [ADULT, CHILD, INFANT].map(titled) })
    ).body;
    expect(total).toBe(offer.total);

    const { segment_id } = offer.segments[0];
    const { seats } = await agent.use('get_available_seats', { checkout_session_id, segment_id });
    const [free, taken] = [
      seats.find(({ price, exit_row }) => price > 0 && !exit_row),
      seats.find((each) => !each.available),
    ];
    const choose = (who, { seat: name }) =>
      agent.attempt('select_seats', { checkout_session_id, seats: [seat(who, name, segment_id)] });
    expect(refusalOf(await choose('p1', taken))).toEqual(['seat_taken', '$.seats[0].seat']);
    expect(refusalOf(await choose('p3', free))).toEqual(['seat_not_allowed', '$.seats[0].passenger_id']);
    await choose('p1', free);
    const [bag] = (await agent.use('get_addons', { checkout_session_id })).addons;
    const addons = [{ addon_id: bag.addon_id, passenger_id: 'p1' }];
    const checkout = await agent.use('update_booking_checkout', { checkout_session_id, addons });
    expect(checkout.total).toBe(total + free.price + bag.price);
    expect(checkout.totals).toContainEqual(expect.objectContaining({ type: 'tax', amount: Math.round(total * 0.15) }));

    const { order } = (await pay(agent, checkout)).body;
    expect(shop.booked()).toMatchObject([{ totalMinor: checkout.total }]);
    expect(shop.charges()).toMatchObject([{ amount: checkout.total }]);
    const details = await agent.use('get_order_details', { order_id: order.confirmation_code });
    expect(details.itinerary.legs[0].segments[0].seats).toEqual({ p1: free.seat });
    const mail = await mailAbout(shop.server, order.order_id, /./);
    const { words, barcodes } = await readPdf(mail.files[0], 'supplied-ticket');
    for (const text of [order.confirmation_code, order.tickets[0].number, free.seat, 'Duffel Airways']) {
      expect(words).toContain(text);
    }
    expect(barcodes).toHaveLength(6);
  });

  test('the buyer gives on the page what the agent left out', async () => {
    const shop = await openAgency();
    const { body } = await shop.tryCheckout(await shop.offer(), {
      passengers: [ADULT],
      contact: { email: CONTACT.email },
    });
    expect(body.messages.map(({ param }) => param)).toEqual(
      expect.arrayContaining(['$.passengers[0].gender', '$.contact.phone']),
    );
    const page = await openPage(body.payment_url);
    expect((await page.submit('travellers', { t1_gender: '<b>' })).words).toContain('Choose one from the list.');
    await page.submit('travellers', { t1_gender: 'male', t1_title: 'dr', phone: CONTACT.phone });
    expect(
      await shop.agent.use('check_payment_status', { checkout_session_id: body.checkout_session_id }),
    ).toMatchObject({
      status: 'ready_for_payment',
      passengers: [{ gender: 'male', title: 'dr' }],
    });
    expect((await openPage(body.payment_url)).words).toContain('Taxes and fees');
  });

  test('the planner holds what can be held, and otherwise says why not', async () => {
    const shop = await openAgency();
    const plan = (more) =>
      shop.agent.use('plan_trip', { ...DOMESTIC, passengers: [titled(ADULT)], contact: CONTACT, ...more });
    expect(await plan()).toMatchObject({
      decision: 'search_only',
      summary: expect.stringContaining('cannot be held'),
      tool_proposals: [{ name: 'create_booking_checkout' }],
    });
    const held = await plan({ refundable_only: true });
    expect([held.decision, shop.booked().length]).toEqual(['hold', 1]);
    expect((await pay(shop.agent, held.itinerary.flight)).body.status).toBe('completed');
  });
});

describe('after the sale', () => {
  test("changes, bags and a cancellation each move exactly the supplier's balance", async () => {
    const shop = await openAgency();
    const { order_id } = await shop.book('standard');
    const [booked] = shop.booked();
    const { offer_id, segments } = await shop.offer({ departure_date: inDays(70) });
    async function change(request) {
      const { order } = await shop.commit('change', { order_id, ...request });
      expect(order.total - order.refunded).toBe(booked.totalMinor);
    }
    await change({ legs: [{ leg_id: 'l1', departure_date: LATER }] });
    await change({ legs: [{ leg_id: 'l1', offer_id }] });
    const [bag] = (await shop.agent.use('get_addons', { order_id })).addons;
    await change({ addons: [{ addon_id: bag.addon_id }] });
    expect((await shop.agent.use('get_order_details', { order_id })).itinerary.legs).toMatchObject([
      { segments: [{ segment_id: segments[0].segment_id }], addons: [{ name: bag.name }] },
    ]);
    const { order } = await shop.commit('cancellation', { order_id });
    expect([order.status, order.total - order.refunded, order.available_actions]).toEqual(['canceled', 4000, []]);
  });

  test('nobody gets back more than they paid, after a discount and a refund', async () => {
    const shop = await openAgency({ discounts: [{ code: 'HALF', percent: '50' }] });
    const { order_id, total } = await shop.book('flex', { discount_codes: ['HALF'] });
    expect(total).toBeLessThan(shop.booked()[0].totalMinor);
    await shop.admin('POST', `/orders/${order_id}/refunds`, { amount: 1000 });
    const { quote, order } = await shop.commit('cancellation', { order_id });
    expect([quote.refund, quote.fee, order.refunded]).toEqual([total - 1000, 0, total]);
  });

  test('whatever an order is still worth, an exchange comes to the balance, or to all that is left', async () => {
    const amount = fc.nat(100_000);
    const worths = fc.record({ fare: amount, extra_1: amount, change: amount });
    await fc.assert(
      fc.property(worths, fc.integer({ min: -400_000, max: 100_000 }), amount, (worth, balance, fee) => {
        const booking = { legs: [], travellers: [], extraParts: ['extra_1'] };
        const worthOf = (part) => ({ totalMinor: worth[part], netMinor: Math.floor(worth[part] / 2) });
        const sold = { booking, itemId: '', worthOf };
        const total = (amounts) => amounts.reduce((sum, each) => sum + each, 0);
        for (const { goods, credited } of [
          settleCancellation(sold, balance),
          settleChange(sold, booking, balance, fee),
        ]) {
          const amounts = goods.flatMap(({ unitMinor, localTax }) => [
            unitMinor,
            ...localTax.stated.map((tax) => tax.amountMinor),
          ]);
          expect(Math.min(0, ...amounts)).toBe(0);
          expect(total(amounts) - total(credited.map((part) => worth[part]))).toBe(
            Math.max(balance, 0 - total(Object.values(worth))),
          );
        }
      }),
      { seed: 8, numRuns: 500 },
    );
  });

  test('an order offers only what its supplier declares', async () => {
    const shop = await openAgency();
    const { order_id } = await shop.book('basic');
    const { available_actions } = await shop.agent.use('get_order_details', { order_id });
    expect(available_actions).toEqual(['change_addons', 'cancel_order']);
    const asked = {
      legs: [{ leg_id: 'l1', departure_date: LATER }],
      names: [{ passenger_id: 'p1', last_name: 'Traveler' }],
    };
    for (const [field, value] of Object.entries(asked)) {
      const answer = await shop.agent.attempt('quote_change', { order_id, [field]: value });
      expect(refusalOf(answer)).toEqual(['not_supported', `$.${field}`]);
    }
  });

  test('when the airline moves a flight, the buyer is told, and can cancel for nothing', async () => {
    const shop = await openAgency();
    const { order_id, total } = await shop.book('basic');
    retime(shop.account, shop.booked()[0], 90);
    const { disruption } = await waitUntil(async () => {
      const order = await shop.agent.use('get_order_details', { order_id });
      expect(order.disruption?.notice).toMatch(/now leaves/);
      return order;
    });
    expect(disruption.options).toMatchObject([{ kind: 'cancellation', refund: total }]);
    const [{ proposals }] = await advisedCases(shop);
    expect(proposals).toMatchObject([{ action: 'close' }, { action: 'refund_booking', cost: total }]);
    expect(shop.account.flights.cancellations.size, "the advisor leaves the buyer's quote the latest").toBe(1);
    const done = await shop.agent.use('confirm_cancellation', { quote_id: disruption.options[0].quote_id });
    expect([done.confirmed, done.refunded]).toEqual([true, total]);
  });

  test('when the airline moves a flight, an operator can apply the same refund', async () => {
    const shop = await openAgency();
    const { total } = await shop.book('basic');
    retime(shop.account, shop.booked()[0], 90);
    const [{ proposals }] = await advisedCases(shop);
    expect(await apply(shop, [proposals[1]])).toMatchObject([{ status: 'applied' }]);
    expect(shop.refunds()).toMatchObject([{ amount: total }]);
  });
});
