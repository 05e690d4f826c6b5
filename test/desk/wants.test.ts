import { afterAll, describe, expect, test } from 'vitest';
import { startDuffelSimulator } from '../../src/sandbox/duffel/simulator.ts';
import { openAgency } from '../support/agency.ts';
import { openPage } from '../support/buyer.ts';
import { CORP_POLICY, openCompany, TRAVELLER } from '../support/company.ts';
import { advisedCases, apply } from '../support/desk.ts';
import { GUEST, openHotels, ROOM, SEATTLE } from '../support/hotels.ts';
import { deliverEvents, paidBack, placeOrder } from '../support/orders.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';
import { DAY, LATER } from '../support/trips.ts';

const tillgate = useDedicatedTillgate();
const duffel = await startDuffelSimulator(() => tillgate.server.services.clock.nowMs());
afterAll(() => duffel.close());

const actions = ({ proposals }) => proposals.map(({ action }) => action);
const proposed = ({ proposals }, type) => proposals.find(({ action }) => action === type);
const cardOf = async (agent) => (await agent.use('get_policy', {})).payment_methods[0].id;

const FULL = {
  ...SEATTLE,
  rooms: [
    { ...ROOM, stock: 0 },
    { ...ROOM, id: 'block', name: 'Crew room', contracted: true },
  ],
};
const FAR = { ...SEATTLE, id: 'far', name: 'Test Capitol Hotel', city: 'Olympia', latitude: 47.04, longitude: -122.9 };
const NIGHTS = { place: 'Seattle', check_in: DAY, check_out: LATER };
const DEMO_TRAVELLER = { first_name: 'Demo', last_name: 'Traveller', date_of_birth: '1990-01-31' };

async function fullCompany(settings) {
  const shop = await openCompany(tillgate, settings);
  await shop.admin('PUT', '/stays', { properties: [FULL, FAR] });
  return shop;
}

describe('when every hotel is full', () => {
  test("a contracted room is booked on the company's card, for the person whom the key acts for", async () => {
    const shop = await fullCompany();
    expect((await shop.agent.use('search_stays', NIGHTS)).offers).toEqual([]);
    const [found] = await advisedCases(shop);
    expect(found.proposals).toMatchObject([
      {
        summary: expect.stringMatching(/^Book Crew room.*contracted/),
        cost: 550_00,
        cost_note: 'Charged to Company Visa',
      },
      { summary: expect.stringMatching(/Test Capitol Hotel, 76 km away/) },
      { action: 'close' },
    ]);
    const [{ order_id }] = await apply(shop, [found.proposals[0]]);
    expect(JSON.stringify(await shop.agent.use('get_order_details', { order_id }))).toContain('Crew room');
    expect(shop.charges()).toMatchObject([{ amount: 550_00 }]);
  });

  test('the trip planner opens the case too, and a price that has moved since books nothing', async () => {
    const shop = await fullCompany();
    await shop.agent.use('plan_trip', {
      origin: 'SFO',
      destination: 'SEA',
      departure_date: DAY,
      return_date: LATER,
      hotel: true,
    });
    const [found] = await advisedCases(shop);
    await shop.admin('POST', '/stays/harbor/rooms/block/nights', { from: DAY, to: DAY, rate: 200_00 });
    expect(await apply(shop, [found.proposals[0]])).toMatchObject([
      { status: 'stale', message: 'The amount was $550.00 and is now $660.00. Nothing was done.' },
    ]);
    expect([found.kind, shop.intents()]).toEqual(['hotels_full', []]);
  });

  test.each([
    ['may not pay', { traveller: TRAVELLER, tools: ['search_stays', 'create_booking_checkout'] }],
    ['acts for nobody', {}],
  ])('a key that %s is left a link, which still works hours later', async (_, key) => {
    const shop = await fullCompany();
    await (await shop.newAgent(key)).use('search_stays', NIGHTS);
    const [found] = await advisedCases(shop);
    const [{ status, payment_url }] = await apply(shop, [found.proposals[0]]);
    await tillgate.advance(6 * 3600);
    expect((await openPage(payment_url)).words).toContain('Crew room');
    expect([status, found.proposals[0].cost_note, shop.intents()]).toEqual(['applied', 'Paid at its link', []]);
  });

  test('a chatty agent opens one case for each stay and twenty a day, and a choosy one opens none', async () => {
    const shop = await openHotels(tillgate, [FULL, FAR]);
    await shop.search(0, 1, { place: 'Olympia', max_total: 1 });
    await Promise.all([1, 2, 3].map((min_stars) => shop.search(0, 1, { min_stars })));
    for (let night = 1; night < 24; night++) await shop.search(night, night + 1);
    const other = await shop.newAgent();
    await other.use('search_stays', NIGHTS);
    // Cases are opened in turn, so the other key's comes last.
    const summaries = (await advisedCases(shop, 21)).map(({ summary }) => summary);
    expect(summaries[0]).toContain(`from ${DAY}`);
    expect(summaries.filter((summary) => summary.includes(`from ${shop.day(0)}`))).toHaveLength(1);
  });
});

describe('a policy mismatch', () => {
  async function deniedBusinessClass() {
    const shop = await openCompany(tillgate);
    const search = { origin: 'SFO', destination: 'SEA', departure_date: DAY, cabin: 'business' };
    const { offer_id } = (await shop.agent.use('search_flights', search)).offers[0];
    const payment_token = await cardOf(shop.agent);
    const buy = async () => {
      const { quote_id } = await shop.agent.use('create_booking_checkout', {
        offer_id,
        ...GUEST,
        passengers: [DEMO_TRAVELLER],
      });
      return (await shop.agent.attempt('complete_booking', { quote_id, payment_token })).status;
    };
    expect([await buy(), await buy()]).toEqual([403, 403]);
    return { shop, found: (await advisedCases(shop))[0] };
  }

  const askAgain = async (shop, { id }) => (await shop.admin('POST', `/cases/${id}/runs`, {})).body;

  test.each([
    ['cancels the checkout', (shop, found) => shop.agent.cancel(found.checkout_session_id)],
    [
      'may no longer pay',
      async (shop) => {
        const policy = { ...CORP_POLICY, tools: ['search_flights'] };
        await shop.admin('POST', '/policies/travel/versions', policy);
        await shop.admin('POST', '/policies/travel/promote', { version: 2 });
      },
    ],
  ])('the card that an agent offered is not charged once it %s', async (_, change) => {
    const { shop, found } = await deniedBusinessClass();
    await change(shop, found);
    expect(await apply(shop, [proposed(found, 'approve_exception')])).toMatchObject([{ status: 'stale' }]);
    const again = proposed(await askAgain(shop, found), 'approve_exception');
    expect(await apply(shop, [again])).toMatchObject([{ status: 'applied', payment_url: expect.any(String) }]);
    expect([again.cost_note, shop.intents()]).toEqual(['Paid at its link', []]);
  });

  test('denied goods are charged to the card only while their checkout lasts', async () => {
    const shop = await openCompany(tillgate, { rules: [{ id: 'small', per_order_max: 1_00 }] });
    await shop.import('id,title,price,digital\nlicence,Licence,40.00,yes\n');
    await shop.agent.buy({ items: { licence: 1 } }, { token: await cardOf(shop.agent) });
    const [found] = await advisedCases(shop);
    await tillgate.advance(3600);
    expect(await apply(shop, [found.proposals[0]])).toMatchObject([{ status: 'stale' }]);
    expect([found, await askAgain(shop, found)].map(({ proposals }) => proposals[0].cost_note)).toEqual([
      'Charged to Company Visa',
      'Paid at its link',
    ]);
  });

  test('an exception to a budget is stale once more has been spent than the operator was shown', async () => {
    const shop = await tillgate.openShop({ key: { policy: { per_month_max: 20_00 } } });
    await shop.agent.buy({ items: { mug: 2 } });
    const [found] = await advisedCases(shop);
    expect((await shop.agent.buy()).status).toBe('completed');
    expect(await apply(shop, [proposed(found, 'approve_exception')])).toMatchObject([
      { status: 'stale', message: expect.stringContaining('budgets') },
    ]);
  });

  test('a denied fare is replaced by one in policy, on the card that the agent offered', async () => {
    const { shop, found } = await deniedBusinessClass();
    expect(actions(found)).toEqual(['book', 'approve_exception', 'close']);
    expect(found.proposals[1].summary).toMatch(/despite the rule economy \(\$[\d.]+ more than in policy\)/);
    await tillgate.advance(3600);
    expect(await apply(shop, [found.proposals[0]])).toMatchObject([
      { status: 'applied', order_id: expect.any(String) },
    ]);
    expect(shop.charges()).toMatchObject([{ amount: found.proposals[0].cost }]);
    expect(await shop.list(`cases/${found.id}/runs`)).toMatchObject([
      { policy_versions: ['travel@1'], advisor: 'rules' },
    ]);
  });

  test('an exception outlives the denied checkout, and not a new version of the policy', async () => {
    const { shop, found } = await deniedBusinessClass();
    await tillgate.advance(3600);
    const rules = [
      { id: 'economy', text: 'Economy only.', cabins: ['economy'] },
      { id: 'cap', text: 'A cap.', per_order_max: 5000_00 },
    ];
    await shop.admin('POST', '/policies/travel/versions', { applies_to: { everyone: true }, rules });
    await shop.admin('POST', '/policies/travel/promote', { version: 2 });
    expect(await apply(shop, [proposed(found, 'approve_exception')])).toMatchObject([{ status: 'stale' }]);
    const again = proposed(await askAgain(shop, found), 'approve_exception');
    expect(await apply(shop, [again])).toMatchObject([{ status: 'applied' }]);
    expect(shop.charges()).toMatchObject([{ amount: again.cost }]);
  });

  test('an exception lets that one checkout through, and the next is denied as before', async () => {
    const shop = await tillgate.openShop({ key: { policy: { per_order_max: 10_00 } } });
    const { id } = await shop.agent.open();
    expect((await shop.agent.complete(id)).status).toBe(403);
    const [found] = await advisedCases(shop);
    expect(found.proposals[0].summary).toContain('$5.83 over the ceiling');
    expect(await apply(shop, [found.proposals[0]])).toMatchObject([{ status: 'applied', checkout_session_id: id }]);
    expect(shop.intents()).toEqual([]);
    expect((await shop.agent.complete(id)).body.status).toBe('completed');
    expect((await shop.agent.complete((await shop.agent.open()).id)).status).toBe(403);
    expect(await shop.list('approvals')).toMatchObject([{ status: 'approved' }]);
  });

  test("a supplier's room that was denied can be allowed, or replaced by another of its rooms", async () => {
    const shop = await openAgency(tillgate, duffel, { key: { policy: { refundable_only: true } } });
    const checkout = await shop.open({ sort: 'price' });
    expect((await shop.pay(checkout)).status).toBe(403);
    const [found] = await advisedCases(shop);
    expect(actions(found)).toEqual(['book', 'approve_exception', 'close']);
    const [{ payment_url }] = await apply(shop, [found.proposals[0]]);
    expect((await openPage(payment_url)).words).toContain(found.proposals[0].cost_display);
    expect([shop.stays(), shop.intents()]).toEqual([[], []]);
  });

  test('an exception is not carried over to what the agent puts in the checkout instead', async () => {
    const shop = await tillgate.openShop({ key: { policy: { per_order_max: 10_00 } } });
    const { id } = await shop.agent.open();
    await shop.agent.complete(id);
    const [found] = await advisedCases(shop);
    await shop.agent.update(id, { items: { lamp: 1 } });
    expect(await apply(shop, [found.proposals[0]])).toMatchObject([{ status: 'stale' }]);
    expect(actions(await askAgain(shop, found))).toEqual(['close']);
    await shop.agent.update(id, { items: { mug: 1 } });
    expect(await apply(shop, [found.proposals[0]])).toMatchObject([{ status: 'applied' }]);
    await shop.agent.update(id, { items: { lamp: 1 } });
    expect([(await shop.agent.complete(id)).status, shop.intents()]).toEqual([403, []]);
  });

  test.each([
    ['room', { nightly_max: 50_00 }, 'search_stays', NIGHTS],
    [
      'flight',
      { min_advance_days: 90 },
      'search_flights',
      { origin: 'SFO', destination: 'SEA', departure_date: DAY, policy_filter: 'in_policy' },
    ],
  ])('opens when no %s on sale fits', async (what, limit, tool, search) => {
    const shop = await openCompany(tillgate, { rules: [{ id: 'strict', text: 'Strict.', ...limit }] });
    await shop.agent.use(tool, search);
    const [found] = await advisedCases(shop);
    expect([found.summary, actions(found)]).toEqual([
      expect.stringContaining(`No ${what} on sale fits`),
      ['approve_exception', 'close'],
    ]);
    await apply(shop, [found.proposals[0]]);
    expect(shop.charges()).toMatchObject([{ amount: found.proposals[0].cost }]);
  });
});

describe('stuck money', () => {
  async function caseInTime(shop) {
    await waitUntil(async () => {
      await tillgate.advance(600);
      expect(await shop.list('cases')).toHaveLength(1);
    });
    return (await advisedCases(shop))[0];
  }

  test('a booking that its supplier cannot account for is looked up, and then given up with its authorisation', async () => {
    const shop = await openAgency(tillgate, duffel);
    shop.inject({ method: 'POST', path: '/stays/bookings' }, 'drop_request');
    await shop.pay(await shop.open());
    const found = await caseInTime(shop);
    expect(await apply(shop, [proposed(found, 'look_up')])).toMatchObject([{ status: 'failed' }]);
    expect(await apply(shop, [proposed(found, 'resolve')])).toMatchObject([{ message: 'Closed as not_booked.' }]);
    await waitUntil(() => expect(shop.intents()).toMatchObject([{ status: 'canceled' }]));
  });

  test('a payment that a look does not find stays open, until it is declared unpaid', async () => {
    const shop = await tillgate.openShop();
    const { id } = await shop.agent.open({ items: { lamp: 1 } });
    shop.fault({ status: 500 });
    await shop.agent.complete(id);
    const found = await caseInTime(shop);
    expect(await apply(shop, [proposed(found, 'look_up')])).toMatchObject([{ status: 'failed' }]);
    expect(await apply(shop, [proposed(found, 'resolve')])).toMatchObject([{ message: 'Closed as not_paid.' }]);
    expect(await shop.stock('lamp')).toBe(3);
  });

  test('a refund that failed is sent again, once', async () => {
    const shop = await tillgate.openShop();
    await (await placeOrder(shop)).refund({ amount: 500 });
    tillgate.stripe.settleRefund(shop.stripeKey, shop.refunds()[0].id, 'failed');
    await deliverEvents(shop);
    const [{ proposals }] = await advisedCases(shop);
    expect(proposals).toMatchObject([{ action: 'refund_again', cost: 500 }, { action: 'close' }]);
    await Promise.all([apply(shop, [proposals[0]]), apply(shop, [proposals[0]])]);
    expect(paidBack(shop)).toEqual([500]);
  });
});

test('a want that nobody takes up lapses after a week, and is left out of the median', async () => {
  const shop = await tillgate.openShop({ key: { policy: { per_order_max: 10_00 } } });
  await shop.agent.buy();
  const [found] = await advisedCases(shop);
  await tillgate.advance(7 * 86_400);
  await waitUntil(async () =>
    expect((await shop.admin('GET', `/cases/${found.id}`)).body).toMatchObject({ resolution: 'lapsed' }),
  );
  expect(await apply(shop, [found.proposals[0]])).toMatchObject([{ status: 'taken' }]);
  expect((await shop.admin('GET', '/cases/figures')).body).toMatchObject({
    open: 0,
    median_seconds_to_resolve: null,
  });
});
