import { describe, expect, test } from 'vitest';
import { NEWEST, VERSIONS } from '../support/acp-spec.ts';
import { ADDRESS, codesOf, totalOf } from '../support/agent.ts';
import { send } from '../support/http.ts';
import { MUG_TOTAL } from '../support/shop.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();

const LINKS = ['terms_of_use', 'privacy_policy', 'return_policy', 'shipping_policy', 'contact_us', 'support'];

const RICH_SHOP = {
  links: Object.fromEntries(LINKS.map((type) => [type, `https://shop.example/${type}`])),
  discounts: [
    { code: 'SAVE25', percent: '25', combinable: true },
    { name: 'Two off', amount: 200, combinable: true },
    { code: 'SHIP', free_shipping: true, combinable: true },
  ],
  marketing_consent: [{ channel: 'email', text: 'Send me offers' }],
  products: `id,title,price,stock,digital,image_url
mug,Mug,10.00,,,https://shop.example/mug.png
lamp,Lamp,25.00,3,,
ebook,E-book,8.00,,yes,
`,
};

const RICH_SESSION = {
  items: { mug: 2, lamp: 1, ebook: 1 },
  address: { ...ADDRESS, company: 'Engines Ltd', line_two: 'Floor 2' },
  buyer: { full_name: 'Test Middle Buyer', email: 'buyer@example.com', company: { name: 'Engines Ltd', tax_id: '12' } },
  discounts: { codes: ['save25', 'SHIP', 'NOPE'] },
  metadata: { campaign: 'spring' },
};

const everyCall = (agent, id) =>
  Promise.all([agent.get(id), agent.update(id), agent.complete(id), agent.cancel(id)]).then((answers) =>
    answers.map(({ status, body }) => `${status} ${body.code ?? body.status}`),
  );

describe.each(VERSIONS)('in %s', (version) => {
  const enter = async (fields) => {
    const shop = await tillgate.openShop(fields);
    return { shop, agent: shop.agent.speaking(version) };
  };

  test('a session that does not exist is 404, and a cancelled one can only be read', async () => {
    const { agent } = await enter();
    expect(await everyCall(agent, 'cs_none')).toEqual(Array(4).fill('404 not_found'));

    const { id } = await agent.open();
    expect(await agent.cancel(id)).toMatchObject({ status: 200, body: { status: 'canceled' } });
    expect(await everyCall(agent, id)).toEqual(['200 canceled', ...Array(3).fill('405 session_canceled')]);
  });

  test('after 15 minutes an open session is 410, while a completed one keeps its order', async () => {
    const { shop, agent } = await enter();
    const [open, bought] = [await agent.open(), await agent.buy()];
    await tillgate.advance(14 * 60);
    expect((await agent.update(open.id)).status).toBe(200);

    await tillgate.advance(60);
    expect(await everyCall(agent, open.id)).toEqual(Array(4).fill('410 session_expired'));
    const ended = '405 session_completed';
    expect(await everyCall(agent, bought.id)).toEqual(['200 completed', ended, '200 completed', ended]);
    expect(shop.charges()).toHaveLength(1);
  });

  test('a rich session reads the same in every version, through problems, a decline and a new price', async () => {
    const { shop, agent } = await enter(RICH_SHOP);
    const { id } = await agent.open({ ...RICH_SESSION, items: { lamp: 4 }, address: undefined });
    const expectEverywhere = async ({ body }, status, codes) => {
      for (const other of VERSIONS) {
        const { body: read } = await agent.speaking(other).get(id);
        const totals = body.totals.map(({ breakdown, ...inEveryVersion }) => inEveryVersion);
        expect(read).toMatchObject({ status, totals, buyer: { email: 'buyer@example.com' } });
        expect(codesOf(read)).toEqual(expect.arrayContaining(typeof codes === 'function' ? codes(other) : codes));
      }
    };

    await expectEverywhere(await agent.complete(id), 'not_ready_for_payment', ['out_of_stock', 'missing']);
    await expectEverywhere(await agent.update(id, RICH_SESSION), 'ready_for_payment', []);
    await expectEverywhere(await agent.complete(id, { token: 'spt_declined' }), 'ready_for_payment', [
      'payment_declined',
    ]);
    await shop.admin('PATCH', '/products/mug', { price: 1200 });
    await expectEverywhere(await agent.complete(id), 'not_ready_for_payment', (other) => [
      other >= '2026-01-30' ? 'price_change' : 'invalid',
    ]);
    const accepted = await agent.update(id);
    await expectEverywhere(await agent.complete(id), 'completed', []);
    expect(shop.charges()).toMatchObject([{ amount: totalOf(accepted.body) }]);
  });

  test('a session shows that its payment is under way, and cannot be changed meanwhile', async () => {
    const { shop, agent } = await enter();
    const { id } = await agent.open();
    const pause = shop.fault('pause_before');
    const completing = agent.complete(id);
    await pause.arrived;
    expect((await agent.get(id)).body.status).toBe(version >= '2026-01-30' ? 'complete_in_progress' : 'in_progress');
    expect(await agent.cancel(id)).toMatchObject({ status: 409, body: { code: 'payment_in_progress' } });
    pause.release();
    expect((await completing).body.status).toBe('completed');
  });

  test("a refusal names the field in this version's words", async () => {
    const { agent } = await enter();
    const { id } = await agent.open();
    const modern = version >= '2026-01-30';
    const items = modern ? '$.line_items' : '$.items';
    const choice = version === VERSIONS[0] ? '$.fulfillment_option_id' : '$.selected_fulfillment_options';
    const token = modern ? '$.payment_data.instrument.credential.token' : '$.payment_data.token';
    for (const [{ status, body }, code, param] of [
      [await agent.create({ items: undefined }), 'missing', items],
      [await agent.create({ items: { mug: 1, nope: 1 } }), 'invalid_item_id', `${items}[1].id`],
      [await agent.create({ items: { mug: 1.5 } }), 'invalid', `${items}[0].quantity`],
      [await agent.create({ currency: 'eur' }), 'unsupported_currency', '$.currency'],
      [await agent.update(id, { shipping: 'drone' }), 'invalid_fulfillment_option', choice],
      [await agent.complete(id, { payment_data: undefined }), 'missing', token],
      [await agent.complete(id, { payment_data: { handler_id: 'cash' } }), 'invalid', '$.payment_data.handler_id'],
    ]) {
      expect({ status, ...body }).toMatchObject({ status: 400, type: 'invalid_request', code, param });
    }
  });
});

describe('headers', () => {
  test.each([
    [undefined, 'missing_api_version'],
    ['2025-09-12', 'unsupported_api_version'],
    ['constructor', 'unsupported_api_version'],
  ])('the API-Version %s is refused with the supported ones', async (asked, code) => {
    const { server, agent } = await tillgate.openShop();
    const headers = { authorization: `Bearer ${agent.key}`, 'api-version': asked };
    const { status, body } = await send('GET', `${server.url}/checkout_sessions/cs_none`, { headers });
    expect({ status, ...body }).toMatchObject({ status: 400, code, supported_versions: VERSIONS });
    expect(body.message).toContain(VERSIONS.join(', '));
  });

  test('four headers are echoed, on errors too', async () => {
    const { agent } = await tillgate.openShop();
    const sent = {
      'api-version': NEWEST,
      'idempotency-key': 'k',
      'request-id': 'r',
      timestamp: '2030-01-01T00:00:00Z',
    };
    for (const answer of [
      await agent.create({}, sent),
      await agent.cancel('cs_none', {}, sent),
      await agent.cancel('cs_%00', {}, sent),
      await agent.call('POST', '/checkout_sessions', '{', sent),
      await agent.create({}, { ...sent, authorization: undefined }),
    ]) {
      expect(answer.headers).toMatchObject(sent);
    }
  });
});

test("a key with the openai profile speaks ChatGPT's dialect", async () => {
  const shop = await tillgate.openShop({ key: { profile: 'openai' } });
  const agent = shop.agent.speaking(VERSIONS[0]);
  const chatGpt = { 'api-version': '2025-09-12' };
  const fields = {
    buyer: { name: 'Sample Shopper', email: 'buyer@example.com' },
    address: { ...ADDRESS, phone_number: '555' },
  };

  const { body: session, headers } = await agent.create(fields, chatGpt);
  expect(headers).toMatchObject(chatGpt);
  expect(session).toMatchObject({
    buyer: { first_name: 'Sample', last_name: 'Shopper' },
    fulfillment_address: ADDRESS,
  });
  expect((await agent.complete(session.id, { token: 'spt_declined' }, chatGpt)).status).toBe(200);
  expect((await agent.complete(session.id, {}, { ...chatGpt, key: 'k' })).status).toBe(201);
  expect((await agent.complete(session.id, {}, { ...chatGpt, key: 'k' })).status).toBe(201);
  expect(await shop.agent.complete(session.id, { token: 'spt_other' }, { key: 'k' })).toMatchObject({
    status: 409,
    body: { code: 'idempotency_conflict' },
  });
  expect(await shop.list('orders')).toMatchObject([{ total: MUG_TOTAL, recipient: { phone_number: '555' } }]);
});
