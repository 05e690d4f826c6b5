import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { normaliseArguments } from '../../src/doors/operations/arguments.ts';
import { OPERATIONS } from '../../src/doors/operations/catalogue.ts';
import { ADDRESS, totalOf } from '../support/agent.ts';
import { flightId, inDays, openAirline } from '../support/airline.ts';
import { gstinIn } from '../support/gstin.ts';
import { openHotels } from '../support/hotels.ts';
import { send } from '../support/http.ts';
import { MUG_TOTAL } from '../support/shop.ts';
import { useSharedTillgate } from '../support/tillgate.ts';
import { DAY, openCheckout } from '../support/trips.ts';
import { connect, keyed, opening } from './clients.ts';

const tillgate = useSharedTillgate();

const EMPTY_VALUES = [null, '', []];
const TRIP = { origin: 'BOM', destination: 'DEL', departure_date: DAY };

const listOptionalNames = ({ properties, required = [] }) =>
  Object.keys(properties).filter((name) => !required.includes(name));
const fillOptional = (schema, value) => Object.fromEntries(listOptionalNames(schema).map((name) => [name, value]));
const getInputSchema = (tools, toolName) => tools.find(({ name }) => name === toolName).inputSchema;

test.each(OPERATIONS)('$name drops each empty optional argument, and reads text as numbers and flags', ({ input }) => {
  const schema = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  for (const value of EMPTY_VALUES) expect(normaliseArguments(input, fillOptional(schema, value))).toEqual({});
  for (const [name, { type }] of Object.entries(schema.properties)) {
    const expected = { integer: 2, number: 2.5, boolean: false, string: '2' }[type];
    if (expected !== undefined)
      expect(normaliseArguments(input, { [name]: String(expected) })).toEqual({ [name]: expected });
  }
});

describe('a search', () => {
  test.each(['1.x', '2.x'])('finds the same with every optional argument empty, under the %s SDK', async (sdk) => {
    const { use, tools } = await connect((await openAirline(tillgate)).agent, { sdk });
    const listPrices = ({ offers, data }) => (offers ?? data).map(({ total, price }) => total ?? price);
    for (const [name, required] of Object.entries({ search_flights: TRIP, search_products: {} })) {
      const expected = listPrices(await use(name, required));
      expect(expected.length).toBeGreaterThan(0);
      for (const value of EMPTY_VALUES)
        expect(
          listPrices(await use(name, { ...fillOptional(getInputSchema(tools, name), value), ...required })),
        ).toEqual(expected);
    }
  });

  test('reads text as numbers and flags, but no decimal text as minor units', async () => {
    const { use, fail } = await connect((await openAirline(tillgate)).agent);
    const listTotals = async (fields) =>
      (await use('search_flights', { ...TRIP, ...fields })).offers.map(({ total }) => total);
    expect(await listTotals({ adults: '2', child_ages: ['7'], refundable_only: 'false' })).toEqual(
      await listTotals({ adults: 2, child_ages: [7] }),
    );
    expect(await listTotals({ refundable_only: 'true' })).toEqual(await listTotals({ fare_family: 'flex' }));
    expect((await fail('search_products', { max_price: '25.00' })).param).toBe('$.max_price');
    expect((await fail('search_flights', { ...TRIP, adult: null })).param).toBe('$.adult');
  });

  test('ignores an empty query parameter under /v1', async () => {
    const { server, agent } = await tillgate.openShop();
    const url = `${server.url}/v1/products?query=lamp&group_id=&max_price=&in_stock=true&limit=2`;
    const { body } = await send('GET', url, { headers: { authorization: `Bearer ${agent.key}` } });
    expect(body.data).toMatchObject([{ id: 'lamp' }]);
  });
});

test('the Idempotency-Key header stands in for a null idempotency_key', async () => {
  const { server, agent } = await openAirline(tillgate);
  const { checkout_session_id } = await openCheckout(agent);
  const { status } = await send('POST', `${server.url}/v1/update_booking_checkout`, {
    body: { checkout_session_id, idempotency_key: null },
    headers: { authorization: `Bearer ${agent.key}`, 'idempotency-key': 'from-header' },
  });
  expect(status).toBe(200);
});

describe('an update', () => {
  const discounts = [{ code: 'SAVE', amount: 100 }];

  test('of a booking keeps what its empty arguments name, and removes what clear names', async () => {
    const shop = await openAirline(tillgate, { discounts });
    const { use, tools } = await connect(shop.agent);
    const plain = await openCheckout(shop.agent);
    const extras = { addons: [{ addon_id: 'bag' }], discount_codes: ['SAVE'], gstin: gstinIn('29') };
    const { checkout_session_id, total, totals } = await openCheckout(shop.agent, extras);
    const updateCheckout = (fields) => use('update_booking_checkout', keyed({ ...fields, checkout_session_id }));
    expect(total).not.toBe(plain.total);
    for (const value of EMPTY_VALUES)
      expect(
        (await updateCheckout(fillOptional(getInputSchema(tools, 'update_booking_checkout'), value))).totals,
      ).toEqual(totals);
    expect((await updateCheckout({ contact: { email: '', phone: null } })).status).toBe('ready_for_payment');
    expect((await updateCheckout({ clear: Object.keys(extras) })).totals).toEqual(plain.totals);
  });

  test('of an ACP session keeps what its null fields name, and removes codes and what clear names', async () => {
    const { use } = await connect((await tillgate.openShop({ discounts })).agent);
    const fields = { line_items: [{ id: 'mug', quantity: '1' }], buyer: null, discounts: { codes: ['SAVE'] } };
    const created = await use('create_checkout_session', opening('mug', fields));
    const updateCheckout = (payload, clear) =>
      use('update_checkout_session', { meta: null, id: created.id, payload, clear });
    const kept = await updateCheckout(
      { line_items: [], fulfillment_details: null, discounts: null, coupons: [] },
      null,
    );
    expect(kept).toMatchObject({ totals: created.totals, fulfillment_details: { address: ADDRESS } });
    expect(totalOf(created)).toBeLessThan(MUG_TOTAL);
    expect(totalOf(await updateCheckout({ discounts: { codes: [] } }))).toBe(MUG_TOTAL);
    expect(await updateCheckout({}, ['fulfillment_details'])).not.toHaveProperty('fulfillment_details');
  });
});

describe("an error's advice", () => {
  test.each([{ handler_id: 'upi' }, { provider: 'razorpay' }, { instrument: { credential: { type: 'upi' } } }])(
    'is the payment link, where the shop has no handler: %j',
    async (payment_data) => {
      const razorpay = { key_id: 'rzp_test_advice', key_secret: 'unused', webhook_secret: 'unused' };
      const { agent } = await tillgate.openShop({ currency: 'inr', payments: { stripe: undefined, razorpay } });
      const { id } = await agent.open();
      const { fail } = await connect(agent);
      for (const { message } of [
        (await agent.complete(id, { payment_data })).body,
        await fail('complete_checkout_session', { meta: keyed(), id, payload: { payment_data } }),
      ]) {
        expect(message).toContain('payment link');
        expect(message).not.toMatch(/card_tokenized|stripe/);
      }
    },
  );

  test('is the handler, where the shop has one', async () => {
    const { agent } = await tillgate.openShop();
    const { body } = await agent.complete((await agent.open()).id, { payment_data: { handler_id: 'upi' } });
    expect(body.message).toContain('Use card_tokenized');
  });

  test('is to leave a null field out only if it is optional', async () => {
    const shop = await tillgate.openShop();
    const getMessage = async (fields) => (await shop.admin('PUT', '', { ...shop.document, ...fields })).body.message;
    expect(await getMessage({ host: null })).toBe('host may not be null. Give a value, or leave it out.');
    expect(await getMessage({ name: null })).toBe('name may not be null. Give a value.');
  });

  test('is no return date before the departure, and no party that is too large', async () => {
    const shop = await openAirline(tillgate);
    for (const number of ['TA2', 'TA4', 'TA7'])
      expect((await shop.admin('POST', `/flights/${flightId(number, DAY)}/cancel`, {})).status).toBe(200);
    const { nearby_dates } = await shop.agent.use('search_flights', { ...TRIP, return_date: DAY });
    expect(nearby_dates.length).toBeGreaterThan(0);
    expect(nearby_dates.filter((day) => day < DAY)).toEqual([]);
    const { body } = await shop.agent.attempt('search_flights', {
      ...TRIP,
      adults: 4,
      child_ages: [5, 5, 5, 5, 5],
      infants: 5,
    });
    expect(body.message).toContain('Split the party');
  });

  test.each([
    [{ adults: 3 }, 'Ask for more rooms.'],
    [{ adults: 1, child_ages: [9, 9, 9] }, 'Another room needs another adult.'],
    [{ adults: 18, rooms: 8 }, 'Split the party into several bookings.'],
  ])('is no room count that a search refuses: %j', async (party, advice) => {
    const { agent } = await openHotels(tillgate);
    const stay = { place: 'Seattle', check_in: inDays(30), check_out: inDays(31) };
    expect((await agent.use('search_stays', { ...stay, ...party })).message).toContain(advice);
  });
});
