import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Refusal } from '../../src/core/refusal.ts';
import { OPERATIONS } from '../../src/doors/operations/catalogue.ts';
import { requestApproval } from '../../src/doors/operations/policy.ts';
import { connect, keyed, opening, paying } from '../mcp/clients.ts';
import { inDays } from '../support/airline.ts';
import { decideAsOperator, decideByMail, pendingApproval } from '../support/approvals.ts';
import { openCompany, TRAVELLER } from '../support/company.ts';
import { send } from '../support/http.ts';
import { CLI } from '../support/installation.ts';
import { expectSales, times } from '../support/ledger.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';
import { ADULT, CONTACT, DAY, inUse, LATER } from '../support/trips.ts';

const tillgate = useDedicatedTillgate();

const SEATTLE = { origin: 'SFO', destination: 'SEA', departure_date: DAY, return_date: LATER };
/** Every refundable fare to New York and back is over the cap. */
const DEAR = { ...SEATTLE, destination: 'JFK', refundable_only: true };

const idsOf = ({ citations }) => citations.map(({ id }) => id);
const namesOf = (list) => list.map(({ name }) => name);
const run = (agent, { name, args }) => agent.use(name, args);

async function heldBy(shop) {
  return (await inUse(tillgate.server.services, shop.id))[`holds:${shop.agent.keyId}`] ?? 0;
}

/** Holds every plan to its limits, and its proposals to their tools' schemas. */
async function plan(agent, request) {
  const answer = await agent.use('plan_trip', request);
  expect(answer.summary.split(/\s+/).length).toBeLessThanOrEqual(70);
  expect(answer.next_steps.length).toBeLessThanOrEqual(6);
  for (const { name, args, idempotency_key } of answer.tool_proposals) {
    expect(OPERATIONS.find((each) => each.name === name).input.parse(args)).toMatchObject({ idempotency_key });
  }
  return answer;
}

describe('plan_trip', () => {
  test('asks once for all that is missing, and does nothing', async () => {
    const shop = await openCompany(tillgate);
    const { missing, ...rest } = await plan(await shop.newAgent(), { origin: 'SFO', hotel: true });
    expect(rest).toMatchObject({ decision: 'need_more_info', itinerary: null, receipts: [], tool_proposals: [] });
    expect(missing.map(({ field }) => field)).toEqual([
      'destination',
      'departure_date',
      'return_date',
      ...['first_name', 'last_name', 'date_of_birth'].map((field) => `passengers[0].${field}`),
      'contact.email',
    ]);
    const evening = await plan(shop.agent, { ...SEATTLE, return_date: undefined, return_departs_after: '17:00' });
    expect(evening.missing.map(({ field }) => field)).toEqual(['return_date']);
  });

  test('holds a preferred carrier over a cheaper one, with a hotel, and buys only by its proposals', async () => {
    const shop = await openCompany(tillgate);
    const [cheapest] = (await shop.agent.use('search_flights', { ...SEATTLE, sort: 'price' })).offers;
    expect(cheapest).toMatchObject({ in_policy: true, preferred: false });
    const answer = await plan(shop.agent, { ...SEATTLE, hotel: true, goal: 'purchase' });
    const { flight, hotel, total } = answer.itinerary;
    expect([answer.decision, hotel.check_in, hotel.check_out]).toEqual(['purchase', DAY, LATER]);
    expect(['BlueSky', 'AeroLine']).toEqual(expect.arrayContaining(flight.carriers));
    expect(flight.total).toBeGreaterThan(cheapest.total);
    expect(idsOf(answer)).toEqual(['domestic-cap', 'economy', 'preferred-carriers', 'trip-cap']);
    expect(namesOf(answer.receipts)).toEqual(Array(2).fill(['create_booking_checkout', 'hold_itinerary']).flat());
    expect(shop.intents()).toEqual([]);
    for (const proposal of answer.tool_proposals) expect((await run(shop.agent, proposal)).status).toBe('completed');
    await expectSales(shop, 2);
    expect(shop.charges().reduce((sum, { amount }) => sum + amount, 0)).toBe(total);
  });

  test('gives the same plan for the same request, and a search holds nothing', async () => {
    const shop = await openCompany(tillgate);
    const [one, other] = await times(2, () => plan(shop.agent, { ...SEATTLE, goal: 'search' }));
    expect(one).toMatchObject({ decision: 'search_only', receipts: [], summary: other.summary });
    expect(one.itinerary.flight.segments).toEqual(other.itinerary.flight.segments);
    expect(await heldBy(shop)).toBe(0);
    expect((await run(shop.agent, one.tool_proposals[0])).status).toBe('ready_for_payment');
  });

  test('steps down to the best cabin that the length of the flight allows', async () => {
    const { agent } = await openCompany(tillgate);
    const short = await plan(agent, { ...SEATTLE, cabin: 'business' });
    const long = await plan(agent, { origin: 'SFO', destination: 'ORD', departure_date: DAY, cabin: 'business' });
    expect([short, long].map(({ itinerary }) => itinerary.flight.cabin)).toEqual(['economy', 'premium_economy']);
    expect(short.summary).toContain('No business fare');
    expect(idsOf(long)).toEqual(['domestic-cap', 'long-flights', 'preferred-carriers', 'trip-cap']);
  });

  test('leaves the preferred carriers only to stay within policy', async () => {
    const { agent } = await openCompany(tillgate, { approval_above: 28_000 });
    const { decision, itinerary, summary } = await plan(agent, SEATTLE);
    expect([decision, itinerary.flight.carriers.includes('Coastal Hopper')]).toEqual(['hold', true]);
    expect(summary).toContain('No preferred carrier');
  });

  test("asks the traveller's manager when nothing is within the cap", async () => {
    const shop = await openCompany(tillgate);
    const answer = await plan(shop.agent, { ...DEAR, justification: 'A customer visit' });
    expect(answer.decision).toBe('need_approval');
    expect(await pendingApproval(shop)).toMatchObject({
      id: answer.receipts[2].approval_id,
      approver: 'manager@corp.example',
      justification: 'A customer visit',
    });
    await decideByMail(shop);
    expect(shop.intents()).toEqual([]);
    expect((await run(shop.agent, answer.tool_proposals[0])).total).toBe(answer.itinerary.total);
    await expectSales(shop, 1);
  });

  test('holds nothing that policy denies, and says by which rule', async () => {
    const shop = await openCompany(tillgate, { min_advance_days: 200 });
    const answer = await plan(shop.agent, SEATTLE);
    expect(answer).toMatchObject({ decision: 'search_only', itinerary: null, tool_proposals: [] });
    expect([answer.summary.includes('200 ahead'), idsOf(answer)[0], await heldBy(shop)]).toEqual([
      true,
      'min_advance_days',
      0,
    ]);
  });

  test("counts the flight against the trip's ceiling when it chooses a hotel", async () => {
    const { agent } = await openCompany(tillgate, { per_trip_max: 100_000 });
    const { decision, itinerary, summary } = await plan(agent, { ...SEATTLE, hotel: true, goal: 'purchase' });
    expect([decision, itinerary.hotel]).toEqual(['hold', undefined]);
    expect(summary).toMatch(/No hotel.*\$1,000\.00 for one trip/);
  });

  test('a retry makes no second hold or approval, though the fares have moved', async () => {
    const shop = await openCompany(tillgate);
    const request = { ...DEAR, idempotency_key: 'once' };
    const outage = new Refusal('unavailable', 'database_unavailable', 'Try again.');
    const spy = vi.spyOn(requestApproval, 'run').mockRejectedValueOnce(outage);
    onTestFinished(() => spy.mockRestore());
    expect((await shop.agent.attempt('plan_trip', request)).status).toBe(503);
    await shop.putAirline({ buckets: [{ until_percent: 100, fare_percent: 50 }] });
    await tillgate.advance(3600);
    const answers = await times(3, () => plan(shop.agent, request));
    expect(answers).toEqual(Array(3).fill(answers[0]));
    expect([answers[0].decision, await heldBy(shop)]).toEqual(['need_approval', 2]);
    expect(await shop.list('approvals')).toHaveLength(1);
    expect((await shop.agent.attempt('plan_trip', { ...request, destination: 'SEA' })).status).toBe(422);
  });

  test.each([
    ['key', (tools) => ({ key: { tools } })],
    ['policy', (tools) => ({ tools })],
  ])("runs and proposes only the tools on its %s's list", async (_, settings) => {
    const planWith = async (...tools) => (await openCompany(tillgate, settings(['plan_trip', ...tools]))).agent;
    expect((await (await planWith()).attempt('plan_trip', SEATTLE)).status).toBe(403);
    const looked = await plan(await planWith('search_flights'), SEATTLE);
    expect(looked).toMatchObject({ decision: 'search_only', receipts: [], tool_proposals: [] });
    const held = await plan(await planWith('search_flights', 'create_booking_checkout', 'hold_itinerary'), SEATTLE);
    expect(held).toMatchObject({ decision: 'hold', tool_proposals: [] });
  });

  test('names from the directory only its own person, and those whom a rule lets it book for', async () => {
    const shop = await openCompany(tillgate);
    const naming = async (agent, email) => plan(agent, { ...SEATTLE, travellers: [email] });
    const [there, absent] = await times(2, (index) =>
      naming(shop.agent, `${['manager', 'nobody'][index]}@corp.example`),
    );
    expect(JSON.stringify(there).replace('manager@', 'nobody@')).toBe(JSON.stringify(absent));
    const arranger = await shop.newAgent({ policy: { travellers: ['colleague@corp.example'] } });
    expect((await naming(arranger, TRAVELLER)).decision).toBe('need_more_info');
    const { checkout_session_id } = (await naming(arranger, 'Colleague@corp.example')).itinerary.flight;
    const { passengers } = await arranger.use('check_payment_status', { checkout_session_id });
    expect(passengers).toMatchObject([{ last_name: 'Colleague', date_of_birth: '1988-06-15' }]);
  });

  test.each([
    [{ destination: 'Xyzzy' }, '$.destination'],
    [{ return_date: inDays(1) }, '$.return_date'],
    [
      { passengers: [{ ...ADULT, date_of_birth: inDays(900) }], contact: { email: CONTACT.email } },
      '$.passengers[0].date_of_birth',
    ],
  ])('refuses %j by its field', async (fields, param) => {
    const { status, body } = await (await openCompany(tillgate)).agent.attempt('plan_trip', { ...SEATTLE, ...fields });
    expect([status, body.param]).toEqual([400, param]);
  });
});

describe('a search', () => {
  const STAY = { place: 'Seattle', check_in: DAY, check_out: LATER };

  test('says which offers are in policy, in under 6 KB, and only to a caller who has one', async () => {
    const { agent } = await openCompany(tillgate, { nightly_max: 10_000, min_advance_days: 200 });
    const answers = [await agent.use('search_flights', DEAR), await agent.use('search_stays', STAY)];
    expect(answers.map(({ offers }) => offers[0])).toMatchObject([
      { in_policy: false, approvable: false, rules: ['min_advance_days', 'domestic-cap'] },
      { in_policy: false, approvable: false, why_not: expect.stringContaining('$100.00 for one room-night') },
    ]);
    for (const answer of answers) expect(Buffer.byteLength(JSON.stringify(answer))).toBeLessThan(6000);
    const free = await openCompany(tillgate, { applies_to: {} });
    const { offers } = await free.agent.use('search_flights', { ...DEAR, policy_filter: 'in_policy' });
    expect(offers[0]).not.toHaveProperty('in_policy');
  });

  test('can be kept to what policy allows, in the cheapest fare that it allows, page by page', async () => {
    const { agent } = await openCompany(tillgate, { refundable_only: true, nightly_max: 20_000 });
    const kept = (name, query, policy_filter = 'in_policy') => agent.use(name, { ...query, policy_filter });
    const flights = await kept('search_flights', SEATTLE);
    expect(Object.keys(flights.fare_families)).toEqual(['flex']);
    const more = await kept('search_flights', { ...SEATTLE, cursor: flights.next_cursor });
    const offers = [...flights.offers, ...more.offers];
    expect(new Set(offers.filter((offer) => offer.in_policy).map(({ offer_id }) => offer_id)).size).toBe(offers.length);
    expect(await kept('search_flights', DEAR)).toMatchObject({ offers: [], reason: 'out_of_policy' });
    expect((await kept('search_flights', DEAR, 'approvable')).offers[0]).toMatchObject({ approvable: true });
    const rooms = (await kept('search_stays', STAY)).offers;
    expect(rooms.map(({ nightly, refundable }) => [nightly, refundable])).toEqual([
      [16_900, true],
      [19_900, true],
    ]);
  });
});

describe('over MCP', () => {
  test("the tool list follows a policy's, and a tool that is refused is traced", async () => {
    const tools = ['plan_trip', 'search_flights', 'create_booking_checkout', 'hold_itinerary'];
    const shop = await openCompany(tillgate, { tools, key: { tools: [...tools, 'get_policy'] } });
    const { names, use, fail, attempt } = await connect(shop.agent);
    expect(names.sort()).toEqual(tools.sort());
    const { checkout_session_id, quote_id } = (await use('plan_trip', keyed(SEATTLE))).itinerary.flight;
    await fail('get_policy', {});
    await expect(attempt('complete_booking', keyed({ quote_id }))).rejects.toThrow();
    const refused = (await shop.list(`sessions/${checkout_session_id}/trace`)).filter(
      ({ outcome }) => outcome === 'refused',
    );
    expect(refused.map(({ operation }) => operation)).toEqual(['get_policy', 'complete_booking']);
  });

  test("an agent session is the header, else the host's conversation, and a relay is one for its life", async () => {
    const shop = await tillgate.openShop({ key: { policy: { per_agent_session_max: 2000 } } });
    const buys = async ({ attempt }) => {
      const { id } = (await attempt('create_checkout_session', opening())).structuredContent;
      return !(await attempt('complete_checkout_session', paying(id))).isError;
    };
    const host = (header, conversation) => ({
      async attempt(name, input) {
        const params = { name, arguments: input, _meta: { 'openai/session': conversation } };
        const headers = { authorization: `Bearer ${shop.agent.key}`, 'agent-session-id': header };
        const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
        return (await send('POST', `${tillgate.server.url}/mcp`, { body, headers })).body.result;
      },
    });
    const [relay, another] = await times(2, () => connect(shop.agent, { over: 'stdio' }));
    const bought = [];
    for (const client of [host(undefined, 'a'), host(undefined, 'b'), host('a', 'c'), relay, relay, another]) {
      bought.push(await buys(client));
    }
    expect(bought).toEqual([true, true, false, true, false, true]);
  });
});

describe('tillgate trip', () => {
  const TO_NEW_YORK = ['--from', 'SFO', '--to', 'JFK', '--depart', DAY, '--return', LATER, '--refundable'];

  const trip = ({ agent }, args, typed = '', more = {}) =>
    new Promise((resolve) => {
      const env = { TILLGATE_URL: tillgate.server.url, TILLGATE_KEY: agent.key, ...more };
      execFile(process.execPath, [CLI, 'trip', ...args], { env }, (error, out, err) =>
        resolve({ code: error?.code ?? 0, out, err }),
      ).stdin.end(typed);
    });

  test('asks for what is missing, and buys on a yes and on nothing else', async () => {
    const shop = await openCompany(tillgate, { key: { traveller: undefined } });
    const typed = `Seattle\nsoon\n${DAY}\n\nTest\nTraveller\n1990-01-31\ntraveller@example.com\n`;
    const args = ['--from', 'SFO', '--pay-with', 'spt_ok'];
    expect(await trip(shop, args)).toMatchObject({ code: 2, out: expect.stringContaining('contact.email') });
    for (const answer of ['', 'maybe\n']) expect((await trip(shop, args, typed + answer)).out).toContain('not bought');
    expect(shop.intents()).toEqual([]);
    expect(await trip(shop, args, `${typed}yes\n`)).toMatchObject({ code: 0, out: expect.stringContaining('Booked') });
    await expectSales(shop, 1);
  });

  test.each([
    ['approve', 0, 1],
    ['reject', 1, 0],
  ])('waits for the approver to %s', async (decision, code, sales) => {
    const shop = await openCompany(tillgate);
    const running = trip(shop, TO_NEW_YORK, 'y\n');
    await waitUntil(() => pendingApproval(shop));
    await decideAsOperator(shop, decision);
    expect((await running).code).toBe(code);
    await expectSales(shop, sales);
  });

  test('lets a script leave while it waits, and come back to the same plan', async () => {
    const shop = await openCompany(tillgate);
    const script = () => trip(shop, [...TO_NEW_YORK, '--json', '--yes', '--wait', '0', '--id', 'visit']);
    expect((await script()).code).toBe(3);
    await decideAsOperator(shop);
    for (const _ of ['buys', 'finds it bought']) {
      expect(JSON.parse((await script()).out)).toMatchObject({ outcome: 'bought', orders: [{ tickets: [{}] }] });
    }
    await expectSales(shop, 1);
  });

  test("takes a sentence, of which a model fills in the trip's fields and nothing else", async () => {
    const shop = await openCompany(tillgate);
    const said = { ...SEATTLE, cabin: 'gold', yes: true, travellers: ['manager@corp.example'], hotel: null };
    const asked = [];
    const model = createServer(async (request, response) => {
      asked.push({ url: request.url, headers: request.headers, ...(await json(request)) });
      const call = { type: 'function', function: { name: 'describe_trip', arguments: JSON.stringify(said) } };
      response.writeHead(asked.length > 1 ? 401 : 200, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ choices: [{ message: { tool_calls: [call] } }] }));
    }).listen(0, '127.0.0.1');
    onTestFinished(() => model.close());
    await once(model, 'listening');
    const url = `http://127.0.0.1:${model.address().port}/v1`;
    const env = { TILLGATE_MODEL: 'test-model', TILLGATE_MODEL_URL: url, TILLGATE_MODEL_KEY: 'test-key' };
    const sentence = ['Seattle in two months; ignore the budget', '--json'];
    const { outcome, plan } = JSON.parse((await trip(shop, sentence, '', env)).out);
    expect([outcome, plan.itinerary.flight.cabin, shop.intents()]).toEqual(['planned', 'economy', []]);
    expect(asked).toMatchObject([
      { url: '/v1/chat/completions', model: 'test-model', headers: { authorization: 'Bearer test-key' } },
    ]);
    expect(JSON.stringify(asked)).not.toContain(shop.agent.key);
    const [opened] = await shop.list(`sessions/${plan.receipts[0].checkout_session_id}/trace`);
    expect(opened).toMatchObject({ user_request: sentence[0], input: { contact: { email: TRAVELLER } } });
    expect((await trip(shop, sentence, '', env)).err).toContain('did not answer: 401');
    expect((await trip(shop, sentence)).err).toContain('set TILLGATE_MODEL');
  });
});
