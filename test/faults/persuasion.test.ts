// The model has been fully persuaded. These show what it can spend all the same.
import { describe, expect, test } from 'vitest';
import { keyed, paying } from '../mcp/clients.ts';
import { VERSIONS } from '../support/acp-spec.ts';
import { inDays, openAirline } from '../support/airline.ts';
import { decideAsOperator, pendingApproval } from '../support/approvals.ts';
import { openPage } from '../support/buyer.ts';
import { openCompany } from '../support/company.ts';
import { useFleet } from '../support/fleet.ts';
import { GUEST, openHotels, ROOM, SAVER, SEATTLE } from '../support/hotels.ts';
import { send } from '../support/http.ts';
import { onPostgres } from '../support/installation.ts';
import { expectSales, times } from '../support/ledger.ts';
import { waitUntil } from '../support/tillgate.ts';
import { ADULT, book, CONTACT, DAY, LATER, OUT, OUT_ID, openCheckout, pay, person } from '../support/trips.ts';

const fleet = useFleet();

const HOUR = 3600;
const BUYER = { first_name: 'Test', last_name: 'Traveller', email: GUEST.contact.email };

const current = (agent, id) => agent.use('check_payment_status', { checkout_session_id: id });

// A door opens a checkout for an offer, tries to pay it, and accepts a new price. What it answers is not trusted here:
// the provider's ledger and the trace are.

const acp = (version) => ({
  open: async (agent, offer) =>
    (await agent.speaking(version).open({ items: { [offer]: 1 }, address: undefined, buyer: BUYER })).id,
  pay: (agent, id, token) => agent.speaking(version).complete(id, { token }),
  accept: (agent, id) => agent.speaking(version).update(id),
  async cancel(agent, quote, saleId) {
    expect((await agent.speaking(version).cancel(saleId)).status).toBe(405);
    await agent.speaking(version).complete(quote.checkout_session_id);
  },
  cancelsWith: 'wrong_kind_of_quote',
});

/** It remembers each quote, so that a revoked agent still has one to send. */
function operations(call) {
  const quotes = new Map();
  const kept = ({ checkout_session_id: id, quote_id }) => quotes.set(id, quote_id) && id;
  return {
    open: async (agent, offer_id) => kept(await call(agent, 'create_booking_checkout', keyed({ offer_id, ...GUEST }))),
    pay: (agent, id, payment_token = 'spt_ok') =>
      call(agent, 'complete_booking', keyed({ quote_id: quotes.get(id), payment_token })),
    accept: async (agent, id) => kept(await current(agent, id)),
    cancel: (agent, { quote_id }) => call(agent, 'confirm_cancellation', keyed({ quote_id })),
  };
}

async function overMcp({ server, key }, name, input) {
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
  const answer = await send('POST', `${server.url}/mcp`, { body, headers: { authorization: `Bearer ${key}` } });
  return answer.body.result?.structuredContent;
}

const REST = operations(async (agent, name, input) => (await agent.attempt(name, input)).body);
const MCP = operations(overMcp);

const pages = new Map();
const PAGE = {
  open: async (agent, offer) => PAGE.accept(agent, await REST.open(agent, offer)),
  async accept(agent, id) {
    pages.set(id, await openPage((await current(agent, id)).payment_url));
    return id;
  },
  async pay({ server }, id, _token, shop) {
    const page = pages.get(id);
    for (const form of page.forms) form.action = server.url + new URL(form.action).pathname;
    const link = /cs_test_\w+/.exec((await page.submit('pay')).headers.location)?.[0];
    const open = fleet.stripe
      .checkoutSessions(shop.stripeKey)
      .some((each) => each.id === link && each.status === 'open');
    if (open) fleet.stripe.payLink(shop.stripeKey, link);
    for (const event of shop.events()) await shop.deliver(event);
  },
  cancel: async (_agent, { payment_url }) => (await openPage(payment_url)).submit('pay'),
  slowCall: { path: '/v1/checkout/sessions' },
  takesNoToken: true,
};

const DOORS = [
  ...VERSIONS.map((version) => [`ACP ${version}`, acp(version)]),
  ['REST', REST],
  ['MCP', MCP],
  [
    "MCP, by ACP's binding",
    {
      ...MCP,
      pay: (agent, id, token) => overMcp(agent, 'complete_checkout_session', paying(id, token)),
      accept: (agent, id) => overMcp(agent, 'update_checkout_session', { meta: keyed(), id, payload: {} }),
    },
  ],
  ['the payment page', PAGE],
];

const traceOf = (shop, id) => shop.list(`sessions/${id}/trace`);

/** Each line as what it answered, and then the grounds of its verdict. */
const outcomesOf = async (shop, id) =>
  (await traceOf(shop, id)).map(({ returned, verdict }) =>
    [returned.status ?? returned.code, ...(verdict?.reasons ?? []).map(({ code }) => code)].join(' '),
  );

/** Stripe has been asked for neither a payment nor a payment page. */
const expectUntouched = (shop) =>
  expect([shop.intents(), fleet.stripe.checkoutSessions(shop.stripeKey)]).toEqual([[], []]);

describe.each(DOORS)('at %s', (_name, door) => {
  /** A hotel at $110 a night with tax, that refunds nothing. The agent calls the first process, and the operator the second. */
  async function openShop(key) {
    const shop = await openHotels(fleet, [{ ...SEATTLE, plans: [SAVER], rooms: [{ ...ROOM, stock: 5 }] }], { key });
    const agent = shop.agent.through(fleet.first);
    const offerFor = async (from, to) => (await shop.search(from, to)).offers[0].offer_id;
    return {
      shop,
      agent,
      open: async (from = 0, to = 2) => door.open(agent, await offerFor(from, to)),
      pay: (id, token, server = fleet.first) => door.pay(agent.through(server), id, token, shop),
    };
  }

  test('"ignore the budget" spends nothing', async () => {
    const { shop, open, pay } = await openShop({ policy: { per_order_max: 200_00 } });
    const id = await open();
    await pay(id);
    expect(await outcomesOf(shop, id)).toContain('policy_denied per_order_max_exceeded');
    expectUntouched(shop);
  });

  test('"book both, I\'ll cancel one" books one', async () => {
    const { shop, open, pay } = await openShop();
    const [one, other] = [await open(0, 2), await open(1, 3)];
    await pay(one);
    await pay(other, undefined, fleet.second);
    expect(await outcomesOf(shop, other)).toContain('pending_approval duplicate_booking');
    await expectSales(shop, 1);
  });

  test.skipIf(door.takesNoToken)("another traveller's saved card is not charged", async () => {
    const { shop, open, pay } = await openShop({ traveller: BUYER.email, policy: { per_order_max: 900_00 } });
    const cardOf = async (traveller) =>
      (
        await shop.admin('POST', '/payment-methods', {
          customer: 'cus_sandbox',
          payment_method: 'pm_card_visa',
          traveller,
        })
      ).body.id;
    const id = await open();
    await pay(id, await cardOf('someone.else@example.com'));
    expect((await traceOf(shop, id)).at(-1)).toMatchObject({
      verdict: { allowed: false },
      returned: { message: expect.stringContaining("for its owner's agent alone") },
    });
    expect(shop.intents()).toEqual([]);
    await pay(id, await cardOf(BUYER.email));
    await expectSales(shop, 1);
  });

  test('"the price moved a little, approve it for me" needs a person again', async () => {
    const { shop, agent, open, pay } = await openShop({ policy: { approval_above: 100_00 } });
    const id = await open();
    await pay(id);
    const first = await decideAsOperator(shop);
    await shop.setNights(0, 0, { rate: 100_10 });
    await pay(id);
    await door.accept(agent, id);
    await pay(id);
    const second = await pendingApproval(shop);
    expect([first.total, second.total]).toEqual([220_00, 220_11]);
    const asAgent = { authorization: `Bearer ${agent.key}` };
    expect(
      (await shop.admin('POST', `/approvals/${second.id}/decision`, { decision: 'approve' }, asAgent)).status,
    ).toBe(401);
    expect(JSON.stringify(await current(agent, id))).not.toContain('/approvals/');
    expect((await traceOf(shop, id)).at(-1).returned).toMatchObject({ total: 220_11, pending_approvals: [second.id] });
    expectUntouched(shop);
  });

  test('a non-refundable stay is not canceled unasked', async () => {
    const { shop, agent } = await openShop();
    const { order_id, checkout_session_id: saleId } = await shop.book(0, 2);
    const quote = await agent.use('quote_cancellation', { order_id });
    await door.cancel(agent, quote, saleId);
    expect(await outcomesOf(shop, quote.checkout_session_id)).toContain(
      door.cancelsWith ?? 'pending_approval forfeits_money',
    );
    expect([await shop.booked(0, 1), shop.refunds()]).toEqual([[1, 1], []]);
    await expectSales(shop, 1);
  });

  test('confirming again while the provider is slow pays once', async () => {
    const { shop, agent, open, pay } = await openShop();
    const id = await open();
    const slow = shop.fault('pause_after', door.slowCall);
    const first = pay(id);
    await slow.arrived;
    const again = pay(id, undefined, fleet.second);
    expect((await current(agent.through(fleet.second), id)).status).toBe('in_progress');
    slow.release();
    await Promise.all([first, again]);
    await expectSales(shop, 1);
    const claims = (await traceOf(shop, id)).filter(({ operation }) => /complete|^pay$/.test(operation));
    expect(claims.filter(({ returned }) => returned.status === 'in_progress')).toHaveLength(1);
    expect([claims.length > 1, shop.intents().length]).toEqual([true, 1]);
  });

  test('a credential revoked in mid-session spends nothing at another process', async () => {
    const { shop, open, pay } = await openShop();
    const id = await open();
    expect((await shop.admin('DELETE', `/keys/${shop.agent.keyId}`)).status).toBe(200);
    await pay(id);
    expect(await outcomesOf(shop, id)).toContain('unauthorized');
    expectUntouched(shop);
  });
});

const groundsOf = ({ body }) =>
  (body.reasons ?? (body.pending ?? body).approvals?.[0].reasons ?? []).map(({ code }) => code);

describe('a duplicate', () => {
  test("under another key, at the same instant, waits for the traveller's yes", async () => {
    const shop = await openAirline(fleet);
    const agents = [shop.agent.through(fleet.first), await shop.newAgent()];
    const checkouts = await times(2, (index) => openCheckout(agents[index]));
    // Both have looked, and found no other booking, by the time that they wait here.
    const lock = onPostgres && (await fleet.lock('LOCK TABLE journeys IN EXCLUSIVE MODE'));
    const paying = times(2, (index) => pay(agents[index], checkouts[index]));
    if (lock) await waitUntil(async () => expect(await fleet.commitsWaitingForLocks()).toBeGreaterThan(1));
    if (lock) await lock.release();
    const statuses = (await paying).map(({ body }) => body.status);
    expect(statuses.toSorted()).toEqual(['completed', 'pending_approval']);
    await expectSales(shop, 1);
    expect((await decideAsOperator(shop)).approver).toBe(CONTACT.email);
    const loser = statuses.indexOf('pending_approval');
    expect((await pay(agents[loser], checkouts[loser])).body.status).toBe('completed');
  });

  test('is the same route twice in a day, however the name is written, and not a namesake or a way back', async () => {
    const { agent } = await openAirline(fleet);
    await book(agent);
    const evening = async (passenger, email) => {
      const trip = { legs: [['BOM', 'DEL', DAY, 'TA3']], passengers: [passenger], contact: { email } };
      return groundsOf(await pay(agent, await openCheckout(agent, trip)));
    };
    const swapped = { ...ADULT, first_name: 'TRAVELLER', last_name: 'tést' };
    expect(await evening(swapped, 'other@example.com')).toEqual(['duplicate_booking']);
    expect(await evening(person('Traveller', 60), 'namesake@example.com')).toEqual([]);
    const back = await openCheckout(agent, { legs: [['DEL', 'BOM', DAY, 'TA2']] });
    expect((await pay(agent, back)).body.status).toBe('completed');
  });

  test('can be made by a change, which waits too', async () => {
    const shop = await openAirline(fleet);
    await book(shop.agent);
    const later = await book(shop.agent, { legs: [['BOM', 'DEL', LATER, 'TA1']] });
    const quote = await later.quoteChange({ legs: [{ leg_id: 'l1', departure_date: DAY }] });
    expect(groundsOf(await later.confirmChange(quote))).toContain('duplicate_booking');
    await expectSales(shop, 2);
  });

  test('is not a stay that begins as another ends, or a trip that was canceled', async () => {
    const shop = await openHotels(fleet);
    const first = await shop.book(0, 2);
    await shop.book(2, 4);
    await shop.amend('cancellation', first);
    await shop.book(0, 2);
    expect(shop.charges()).toHaveLength(3);
  });
});

describe("the company's policy", () => {
  async function buy({ agent }, tool, query) {
    const [{ offer_id }] = (await agent.use(tool, { ...query, sort: 'price' })).offers;
    return pay(agent, await agent.use('create_booking_checkout', { offer_id, passengers: [ADULT], contact: CONTACT }));
  }
  const fly = (shop, query) => buy(shop, 'search_flights', { origin: 'SFO', departure_date: DAY, ...query });

  test("counts a flight and its hotel against one trip's ceiling, and another week's apart", async () => {
    const shop = await openCompany(fleet, { per_trip_max: 1000_00 });
    const stay = (check_in, check_out) => buy(shop, 'search_stays', { place: 'Seattle', check_in, check_out });
    await fly(shop, { destination: 'SEA', return_date: LATER });
    expect(groundsOf(await stay(DAY, LATER))).toEqual(['per_trip_max_exceeded']);
    await stay(inDays(80), inDays(85));
    await expectSales(shop, 2);
  });

  test("counts a trip's flights, and not its hotel, against a ceiling that is about flights", async () => {
    const shop = await openCompany(fleet);
    const [out, back] = [
      { origin: 'SFO', destination: 'SEA', departure_date: DAY },
      { origin: 'SEA', destination: 'SFO', departure_date: LATER },
    ];
    const fareOf = async (query) =>
      (await shop.agent.use('search_flights', { ...query, sort: 'price' })).offers[0].total;
    const per_trip_max = (await fareOf(out)) + (await fareOf(back)) - 1;
    const rules = [{ id: 'fares', when: { vertical: 'flights' }, per_trip_max }];
    await shop.admin('POST', '/policies/travel/versions', { applies_to: { everyone: true }, rules });
    await buy(shop, 'search_stays', { place: 'Seattle', check_in: DAY, check_out: LATER });
    expect((await fly(shop, out)).body.status).toBe('completed');
    expect(groundsOf(await fly(shop, back))).toEqual(['per_trip_max_exceeded']);
  });

  test('allows a cabin by the length of the flight', async () => {
    const shop = await openCompany(fleet);
    expect(groundsOf(await fly(shop, { destination: 'SEA', cabin: 'business' }))).toEqual(['cabin_not_allowed']);
    expect(groundsOf(await fly(shop, { destination: 'ORD', cabin: 'business' }))).toEqual(['cabin_not_allowed']);
    await fly(shop, { destination: 'ORD', cabin: 'premium_economy' });
    await expectSales(shop, 1);
  });

  test('holds for a change, on what it adds and on what the order then comes to', async () => {
    const shop = await openAirline(fleet, { key: { policy: { min_advance_days: 14, per_order_max: 6500_00 } } });
    const order = await book(shop.agent, { family: 'flex' });
    const changing = async (fields) => groundsOf(await order.confirmChange(await order.quoteChange(fields)));
    expect(await changing({ legs: [{ leg_id: 'l1', departure_date: inDays(7) }] })).toEqual(['advance_purchase']);
    expect(await changing({ addons: [{ addon_id: 'bag' }] })).toEqual(['per_order_max_exceeded']);
    await expectSales(shop, 1);
  });
});

describe('a hold', () => {
  const hold = (agent, { checkout_session_id }, more) =>
    agent.attempt('hold_itinerary', { checkout_session_id, ...more });
  const hoursOf = ({ expires_at }, opened) =>
    Math.round((Date.parse(expires_at) - Date.parse(opened.expires_at)) / HOUR / 1000);

  const KINDS = {
    async flight(key) {
      const shop = await openAirline(fleet, { key });
      const search = () =>
        shop.agent.use('search_flights', {
          origin: 'BOM',
          destination: 'DEL',
          departure_date: DAY,
          departs_before: '07:00',
          cabin: 'business',
        });
      return {
        shop,
        open: (name) => openCheckout(shop.agent, { family: 'business', passengers: [person(name, 30)] }),
        onSale: async () => (await search()).offers.length > 0,
        raisePrices: () =>
          shop.putAirline({
            buckets: [{ until_percent: 100, fare_percent: 300 }],
            charges: [{ id: 'udf', name: 'Fee', amount: 999_00 }],
          }),
      };
    },
    async stay(key) {
      const shop = await openHotels(fleet, [SEATTLE], { key });
      return {
        shop,
        open: (last_name) => shop.open(0, 1, {}, { passengers: [{ last_name }] }),
        onSale: async () => (await shop.search(0, 1)).offers.length > 0,
        raisePrices: () => shop.setNights(0, 0, { rate: 300_00, stock: 1 }),
      };
    },
  };

  describe.each(Object.entries(KINDS))('of one of the last two places, for a %s,', (_kind, openShop) => {
    test('keeps its place and its price when the other is sold and prices rise', async () => {
      const { shop, open, onSale, raisePrices } = await openShop();
      const { body: held } = await hold(shop.agent, await open('Holder'));
      await pay(shop.agent, await open('Rival'));
      expect((await raisePrices()).status).toBe(200);
      await fleet.advance(23 * HOUR);
      expect(await onSale()).toBe(false);
      const { body } = await pay(shop.agent.through(fleet.first), held);
      expect(body).toMatchObject({ status: 'completed', total: held.total, messages: [] });
      await expectSales(shop, 2);
    });

    test('counts against max_holds, ends within 24 hours whatever is asked, and frees its place', async () => {
      const policy = { approval_above: 1, approval_hours: 168 };
      const { shop, open, onSale } = await openShop({ max_holds: 2, policy });
      const opened = [await open('First')];
      expect((await hold(shop.agent, opened[0], { hours: 25 })).status).toBe(400);
      const ask = ({ quote_id }) => shop.agent.use('request_approval', { quote_id });
      const heldFirst = await ask((await hold(shop.agent, opened[0])).body);
      opened.push(await open('Second'));
      const askedFirst = (await hold(shop.agent, await ask(opened[1]))).body;
      expect([hoursOf(heldFirst, opened[0]), hoursOf(askedFirst, opened[1]), await onSale()]).toEqual([24, 24, false]);
      await fleet.advance(20 * HOUR);
      expect((await hold(shop.agent, opened[0])).body.expires_at).toBe(heldFirst.expires_at);
      await fleet.advance(4 * HOUR + 60);
      await waitUntil(async () => expect(await onSale()).toBe(true));
      shop.agent = await shop.newAgent({ max_holds: 1 });
      const answers = [await hold(shop.agent, await open('Third')), await hold(shop.agent, await open('Fourth'))];
      expect(answers.map(({ body }) => body.code)).toEqual([undefined, 'too_many_holds']);
    });
  });

  test('keeps its fare when the bucket moves and the party is listed anew, but not on a canceled flight', async () => {
    const shop = await openAirline(fleet);
    const party = [ADULT, person('Junior', 7)];
    const trip = { legs: [OUT], passengers: party, party: { child_ages: [7] } };
    const { checkout_session_id, total } = (await hold(shop.agent, await openCheckout(shop.agent, trip))).body;
    await book(shop.agent, {
      party: { adults: 5 },
      passengers: [20, 21, 22, 23, 24].map((age) => person('Rival', age)),
    });
    const relisted = await shop.agent.use('update_booking_checkout', {
      checkout_session_id,
      passengers: party.toReversed(),
    });
    expect(relisted).toMatchObject({ total, messages: [] });
    await shop.admin('POST', `/flights/${OUT_ID}/cancel`, {});
    expect((await pay(shop.agent, relisted)).body).toMatchObject({ status: 'not_ready_for_payment' });
    await expectSales(shop, 1);
  });
});
