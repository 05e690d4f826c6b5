import * as fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { VERSIONS } from '../support/acp-spec.ts';
import { ADDRESS, PASSED_3DS, totalOf } from '../support/agent.ts';
import { send } from '../support/http.ts';
import { admin } from '../support/shop.ts';
import { useSharedTillgate } from '../support/tillgate.ts';

const tillgate = useSharedTillgate();

let shop;
beforeAll(async () => {
  shop = await tillgate.openShop();
});

const flat = (code, param) => ({ type: 'invalid_request', code, message: expect.any(String), param });
const withMug = (fields) => `{"items":[{"id":"mug"}],${fields}}`;

test.each([
  ['cut short', '{"items":', 'invalid_json'],
  ['not UTF-8', Buffer.from(withMug('"order_notes":"\xff"'), 'latin1'), 'invalid_json'],
  ['a list', '[]', 'invalid', '$'],
  ['null', 'null', 'invalid', '$'],
  ['of a wrong type', '{"items":[{"id":7}]}', 'invalid', '$.items[0].id'],
  ['an endless number', '{"items":[{"id":"mug","quantity":1e999}]}', 'invalid', '$.items[0].quantity'],
  ['a NUL', withMug('"order_notes":"\\u0000"'), 'invalid', '$.order_notes'],
  ['half a surrogate pair', withMug('"buyer":{"name":"\\ud800"}'), 'invalid', '$.buyer.name'],
  ['a NUL in a name', withMug('"metadata":{"\\u0000":1}'), 'invalid', '$.metadata["\\u0000"]'],
  ['a long text', withMug(`"buyer":{"email":"${'a.'.repeat(400_000)}"}`), 'invalid', '$.buyer.email'],
  ['deep', `${'['.repeat(400_000)}${']'.repeat(400_000)}`, 'invalid', `$${'[0]'.repeat(16)}`],
  ['wide', `{"items":[${'0,'.repeat(400_000)}0]}`, 'invalid', '$.items[49998]'],
  ['only inherited', '{"__proto__":{"items":[{"id":"mug"}]}}', 'missing', '$.line_items'],
])('a body that is %s gets a flat 400', async (_, body, code, param = undefined) => {
  const answer = await shop.agent.call('POST', '/checkout_sessions', body);
  expect([answer.status, answer.body]).toEqual([400, flat(code, param)]);
});

test.each([
  ['a body over a megabyte', '/checkout_sessions', {}, 413, 'body_too_large', ' '.repeat(1024 * 1024 + 1)],
  [
    'a form',
    '/checkout_sessions',
    { 'content-type': 'application/x-www-form-urlencoded' },
    400,
    'unsupported_media_type',
  ],
  ['a broken content type', '/checkout_sessions', { 'content-type': ';;' }, 400, 'unsupported_media_type'],
  ['bad percent-encoding', '/checkout_sessions/%c3%28', {}, 400, 'invalid'],
  ['a NUL in the path', '/checkout_sessions/%00', {}, 400, 'invalid'],
  ['a long id', `/checkout_sessions/${'a'.repeat(2000)}`, {}, 400, 'invalid'],
  ['headers in Latin-1', '/checkout_sessions/x', { 'request-id': 'ÿ', 'idempotency-key': 'ÿ' }, 404, 'not_found'],
  ['huge headers', '/checkout_sessions', { 'request-id': 'a'.repeat(20_000) }, 431, 'invalid_http'],
  ['an unknown path', '/checkout_session', {}, 404, 'not_found'],
])('%s gets a flat error', async (_, path, headers, status, code, body = '{}') => {
  const answer = await shop.agent.call('POST', path, body, headers);
  expect([answer.status, answer.body]).toEqual([status, flat(code)]);
});

test.each(['cursor=%00', 'cursor=%ed%a0%80', 'query=%ff', 'query=a&query=b', 'limit=1e99', '__proto__=1', 'query=%5C'])(
  'the query %s is no server error',
  async (query) => {
    const headers = { authorization: `Bearer ${shop.agent.key}` };
    expect([200, 400]).toContain((await send('GET', `${shop.server.url}/v1/products?${query}`, { headers })).status);
    expect([200, 400]).toContain((await shop.admin('GET', `/products?${query}`)).status);
  },
);

describe('a good body with one value replaced is accepted, or refused by name', () => {
  const pathsIn = (value) =>
    typeof value === 'object'
      ? Object.entries(value).flatMap(([key, child]) => [[key], ...pathsIn(child).map((path) => [key, ...path])])
      : [];

  function replaced(body, [key, ...rest], value) {
    const child = rest.length > 0 ? replaced(body[key], rest, value) : value;
    return Object.assign(Array.isArray(body) ? [...body] : { ...body }, { [key]: child });
  }

  const oddValue = fc.oneof(
    fc.constantFrom(
      undefined,
      null,
      '',
      ' ',
      '__proto__',
      'constructor',
      '😀'.repeat(200),
      'a@b.c',
      0,
      -1,
      2 ** 31,
      1e21,
      [],
      {},
      [null],
    ),
    fc.string({ unit: 'binary' }),
    fc.jsonValue({ maxDepth: 2 }),
  );

  const buyer = {
    first_name: 'Test',
    email: 'buyer@example.com',
    phone_number: '1',
    company: { name: 'E', tax_id: '1' },
  };
  const affiliate_attribution = { provider: 'p', token: 't', source: { type: 'url' }, metadata: { a: 1 } };
  const session = {
    line_items: [{ id: 'mug', quantity: 1 }, { item: { id: 'ebook' } }],
    buyer,
    fulfillment_details: { name: 'Test', email: 'buyer@example.com', address: ADDRESS },
    selected_fulfillment_options: [{ option_id: 'express', item_ids: ['mug'] }],
    discounts: { codes: ['X'] },
    capabilities: { interventions: { supported: ['3ds'] }, extensions: ['discount'] },
    metadata: { a: 1 },
    affiliate_attribution,
  };
  const completion = {
    buyer,
    payment_data: { handler_id: 'card_tokenized', instrument: { credential: { token: 'spt_ok' } } },
    authentication_result: PASSED_3DS,
    marketing_consents: [{ channel: 'email', opted_in: true }],
    risk_signals: { ip_address: '203.0.113.7' },
    affiliate_attribution,
  };
  const delegation = () => ({
    payment_method: { type: 'card', number: '4242424242424242', exp_month: '1', exp_year: '60', cvc: '123', name: 'A' },
    allowance: {
      reason: 'one_time',
      max_amount: 1,
      currency: 'usd',
      checkout_session_id: 'cs',
      merchant_id: shop.id,
      expires_at: '2060-01-01T00:00:00Z',
    },
    billing_address: ADDRESS,
    metadata: { a: 'b' },
  });
  const key = {
    name: 'K',
    rate_limit_per_minute: 1,
    allowed_cidrs: ['::/0'],
    signing_secret: 's',
    tools: ['search_products'],
  };

  const post = (path) => (body, agent) => agent.call('POST', path, body);
  const onSession = (suffix) => async (body, agent) =>
    post(`/checkout_sessions/${(await shop.agent.open()).id}${suffix}`)(body, agent);

  test.each([
    ['create', () => session, post('/checkout_sessions')],
    ['update', () => session, onSession('')],
    ['complete', () => completion, onSession('/complete')],
    ['cancel', () => ({ intent_trace: { reason_code: 'other', metadata: { a: 1 } } }), onSession('/cancel')],
    ['delegate_payment', delegation, post('/agentic_commerce/delegate_payment')],
    ['a new key', () => key, (body) => shop.admin('POST', '/keys', body)],
    ['a shop', () => shop.document, (body) => admin(shop.server, 'PUT', '/shops/mutated', body)],
  ])('%s', async (_, good, call) => {
    const cases = [fc.constantFrom(...pathsIn(good())), oddValue, fc.constantFrom(...VERSIONS)];
    const property = fc.property(...cases, async (path, value, version) => {
      const { status, body, text } = await call(replaced(good(), path, value), shop.agent.speaking(version));
      if (status < 300) return;
      expect([status, body], text).toEqual([400, flat(expect.any(String), expect.stringMatching(/^\$/))]);
    });
    await fc.assert(property, { seed: 1, numRuns: 80, endOnFailure: true });
  });
});

test.each([
  ['0000-01-01', 400],
  ['0001-01-01T00:00:00+23:59', 400],
  ['1900-01-01T00:00:00+23:59', 200],
  ['9999-12-31', 200],
  ['9999-12-31T23:59:59-23:59', 200],
])('a list from or to %s answers %i', async (time, status) => {
  for (const list of ['orders?from', 'orders?to', 'sessions.csv?from', 'sessions?to']) {
    const answer = await shop.admin('GET', `/${list}=${encodeURIComponent(time)}`);
    expect([answer.status, answer.body?.message], list).toEqual([
      status,
      status === 400 ? expect.stringMatching(/^(from|to) must be in 1900 or later/) : undefined,
    ]);
  }
});

test('a webhook that names what Postgres cannot store is refused', async () => {
  const event = { type: 'charge.refunded', data: { object: { id: 'ch_1', payment_intent: 'pi_1' } } };
  for (const id of ['evt_\0', 'e'.repeat(501)]) expect(await shop.deliver({ ...event, id })).toBe(400);
  expect(await shop.deliver({ ...event, id: 'evt_1' })).toBe(200);
});

test('a sale from the first time that can be written to the last is on', async () => {
  const row = 'vase,Vase,10,8,0001-01-01T00:00:00+05:30,9999-12-31T23:59:59-08:00';
  expect((await shop.import(`id,title,price,sale_price,sale_starts_at,sale_ends_at\n${row}`)).body.imported).toBe(1);
  expect(totalOf(await shop.agent.open({ items: { vase: 1 } }), 'subtotal')).toBe(800);
});
