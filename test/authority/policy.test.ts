import { expect, test } from 'vitest';
import { VERSIONS } from '../support/acp-spec.ts';
import { codesOf } from '../support/agent.ts';
import { openPage } from '../support/buyer.ts';
import { useFleet } from '../support/fleet.ts';
import { expectSales, times } from '../support/ledger.ts';
import { placeOrder } from '../support/orders.ts';

const fleet = useFleet();

const PRODUCTS = 'id,title,price,digital\nlicence,Licence,40.00,yes\n';
const licences = (quantity) => ({ items: { licence: quantity } });
const shopUnder = (policy) => fleet.openShop({ products: PRODUCTS, tax: {}, key: { policy } });
const denialOf = ({ status, body }) => ({ status, ...JSON.parse(body.message) });

async function attempt(agent, quantity = 1, payment = {}, headers = {}) {
  const { body } = await agent.create(licences(quantity), headers);
  return agent.complete(body.id, payment);
}

test.each(VERSIONS)(
  'a ceiling denies over ACP %s, with its amounts, and again when the call is replayed',
  async (version) => {
    const shop = await shopUnder({ per_order_max: 5000 });
    const agent = shop.agent.speaking(version);
    const { id } = await agent.open(licences(2));
    const denied = await agent.complete(id, {}, { key: 'once' });
    expect(denialOf(denied)).toMatchObject({
      status: 403,
      allowed: false,
      retry_hint: expect.stringContaining('within the ceiling'),
      reasons: [
        {
          code: 'per_order_max_exceeded',
          ceiling: { amount: 5000, currency: 'usd', scope: 'order' },
          proposed: { amount: 8000, currency: 'usd', scope: 'order' },
          rule: { id: 'per_order_max', text: 'At most $50.00 for each order.', version: 1 },
        },
      ],
    });
    expect((await agent.complete(id, {}, { key: 'once' })).body).toEqual(denied.body);
    expect(shop.intents()).toEqual([]);
    await agent.update(id, licences(1));
    expect((await agent.complete(id)).body.status).toBe('completed');
  },
);

test('with 10000 left, five purchases of 4000 at once on two processes give two orders', async () => {
  const shop = await shopUnder({ per_day_max: 10_000 });
  const sessions = await times(5, () => shop.agent.open(licences(1)));
  const answers = await times(5, (index) => fleet.either(shop.agent, index).complete(sessions[index].id));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 403, 403, 403]);
  expect(denialOf(answers.find(({ status }) => status === 403)).reasons).toMatchObject([
    { code: 'per_day_max_exceeded', proposed: { amount: 12_000, scope: 'day' } },
  ]);
  await expectSales(shop, 2);
});

test('a decline and a refund give budget back, and so does the next day', async () => {
  const shop = await shopUnder({ per_day_max: 8000, per_month_max: 100_000 });
  const left = async () => (await shop.agent.use('get_policy')).rules.find(({ id }) => id === 'per_day_max').left;
  expect(codesOf((await attempt(shop.agent, 2, { token: 'spt_declined' })).body)).toEqual(['payment_declined']);
  const order = await placeOrder(shop, licences(2));
  expect(await left()).toBe(0);
  await order.refund({ amount: 3999 });
  expect((await attempt(shop.agent)).status).toBe(403);
  await order.refund({ amount: 1 });
  expect((await attempt(shop.agent)).body.status).toBe('completed');
  await fleet.advance(24 * 3600);
  expect(await left()).toBe(8000);
});

test('an agent session has a ceiling of its own, and calls that name none share one', async () => {
  const shop = await shopUnder({ per_agent_session_max: 4000 });
  const statuses = [];
  for (const name of ['a', 'a', 'b', undefined, undefined]) {
    statuses.push((await attempt(shop.agent, 1, {}, { 'agent-session-id': name })).status);
  }
  expect(statuses).toEqual([200, 403, 200, 200, 403]);
});

test('a ceiling in another currency denies, however high it is, and cannot be approved', async () => {
  const shop = await shopUnder({ currency: 'jpy', approval_above: 1_000_000 });
  expect(denialOf(await attempt(shop.agent)).reasons).toMatchObject([
    { code: 'currency_mismatch', ceiling: { currency: 'jpy' }, proposed: { currency: 'usd' } },
  ]);
});

test('the payment page is held to the policy of the key that opened the session', async () => {
  const shop = await shopUnder({ per_order_max: 100 });
  const page = await openPage((await shop.agent.open(licences(1))).continue_url);
  expect((await page.submit('pay')).status).toBe(403);
  expect(shop.intents()).toEqual([]);
});

test('a rule waits for its effective date, and check_policy gives the verdict without acting', async () => {
  const tomorrow = new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 10);
  const rules = [{ id: 'later', text: 'Small orders only.', effective_from: tomorrow, per_order_max: 100 }];
  const shop = await shopUnder({ rules });
  expect(await shop.agent.use('check_policy', { offer_id: 'licence' })).toMatchObject({ allowed: true, citations: [] });
  await fleet.advance(4 * 24 * 3600);
  const { id } = await shop.agent.open(licences(1));
  const verdict = await shop.agent.use('check_policy', { checkout_session_id: id });
  expect(verdict).toMatchObject({ allowed: false, citations: [{ id: 'later', text: 'Small orders only.' }] });
  expect(denialOf(await shop.agent.complete(id)).reasons).toEqual(verdict.reasons);
});

test("a policy's list of tools is refused like a key's own", async () => {
  const shop = await shopUnder({ tools: ['create_checkout_session'] });
  const { id } = await shop.agent.open(licences(1));
  expect(denialOf(await shop.agent.complete(id))).toMatchObject({
    status: 403,
    reasons: [{ code: 'tool_not_allowed' }],
  });
  expect((await shop.agent.attempt('get_policy')).body).toMatchObject({ code: 'tool_not_allowed', allowed: false });
});

test('a secret that is rotated away stops at another process, whether or not that has read the shop since', async () => {
  const shop = await fleet.openShop();
  const agents = [shop.agent, await shop.newAgent()];
  const bystander = (await shop.newAgent()).through(fleet.first);
  for (const [index, agent] of agents.entries()) {
    expect((await agent.through(fleet.first).create()).status).toBe(201);
    expect((await shop.admin('POST', `/keys/${agent.keyId}/rotate`, {})).status).toBe(200);
    if (index > 0) await bystander.open();
    expect((await agent.through(fleet.first).create()).status).toBe(401);
  }
});
