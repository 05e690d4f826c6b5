import { createHmac } from 'node:crypto';
import { describe, expect, it, vi } from 'vitest';
import { isRead } from '../../src/authority/tools.ts';
import { displayMoney } from '../../src/core/display-money.ts';
import { OPERATIONS } from '../../src/doors/operations/catalogue.ts';
import { Connector, mcp } from '../oauth/connector.ts';
import { faultsIn, specIsPresent, VERSIONS } from '../support/acp-spec.ts';
import { ADDRESS, codesOf, totalOf } from '../support/agent.ts';
import { AIRLINE, INDIAN_SHOP, inDays, openAirline } from '../support/airline.ts';
import { send } from '../support/http.ts';
import { MUG_TOTAL } from '../support/shop.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';
import { connect, keyed, opening, paying } from './clients.ts';

const tillgate = useDedicatedTillgate({ TILLGATE_CORS_ORIGINS: 'https://inspector.example' });

const PING = { jsonrpc: '2.0', id: 7, method: 'ping' };

const post = ({ server, key }, body, headers) =>
  send('POST', `${server.url}/mcp`, { body, headers: { authorization: `Bearer ${key}`, ...headers } });

const calling = (name, input) => ({ ...PING, method: 'tools/call', params: { name, arguments: input } });

describe('the tool list', () => {
  it('has only what the shop, the key and the endpoint all have', async () => {
    const shop = await tillgate.openShop();
    const { names, client } = await connect(shop.agent);
    expect(names).toContain('complete_checkout_session');
    expect(names).not.toContain('complete_booking');
    await expect(client.callTool({ name: 'complete_booking' })).rejects.toThrow('There is no tool');

    const reader = await connect(shop.agent, { readOnly: true });
    expect(reader.names).toEqual(names.filter(isRead));
    await expect(reader.attempt('create_checkout_session', opening())).rejects.toThrow('There is no tool');

    const narrow = await shop.newAgent({ tools: ['search_products'] });
    expect((await connect(narrow)).names).toEqual(['search_products']);
    expect(await post(narrow, calling('create_checkout_session', opening()))).toMatchObject({
      status: 403,
      body: { id: 7, error: { data: { code: 'tool_not_allowed' } } },
    });
  });

  it('follows the shop on the very next call', async () => {
    const shop = await tillgate.openShop(INDIAN_SHOP);
    const { use, names } = await connect(shop.agent);
    expect(names).not.toContain('resolve_place');
    expect((await shop.admin('PUT', '/airline', AIRLINE)).status).toBe(200);
    expect((await use('resolve_place', { query: 'Bombay' })).places[0].code).toBe('BOM');
  });

  it('is flat, annotated, and under 40 KB with every operation that there is', async () => {
    const spies = OPERATIONS.filter(({ offeredBy }) => offeredBy).map((each) =>
      vi.spyOn(each, 'offeredBy').mockReturnValue(true),
    );
    // A stranger's list is the longest, as each tool says what sign-in it needs.
    const { server, id } = await tillgate.openShop({ mcp: { anonymous_reads: true } });
    const { tools } = (await mcp(`${server.url}/shops/${id}/mcp`)).body.result;
    for (const spy of spies) spy.mockRestore();
    expect(tools).toHaveLength(OPERATIONS.length);
    const text = JSON.stringify(tools);
    expect(Buffer.byteLength(text)).toBeLessThan(40_000);
    expect(text).not.toMatch(/\$ref|\$schema|\$defs|9007199254740991|"pattern":"[^"]{60}/);
    for (const { name, inputSchema, outputSchema, annotations } of tools) {
      expect([inputSchema.type, outputSchema.type, inputSchema.anyOf], name).toEqual(['object', 'object', undefined]);
      expect(annotations.readOnlyHint, name).toBe(isRead(name));
      if (/^(complete|confirm)_/.test(name)) {
        expect([annotations.destructiveHint, inputSchema.additionalProperties], name).toEqual([true, false]);
      }
    }
  });
});

it('gives the amounts in searches and seat maps with their display text', async () => {
  const goods = await connect((await tillgate.openShop()).agent);
  expect((await goods.use('search_products', { query: 'mug' })).data[0].price_display).toMatch(/^\$\d+\.\d\d$/);
  const { use } = await connect((await openAirline(tillgate)).agent);
  const found = await use('search_flights', { origin: 'BOM', destination: 'DEL', departure_date: inDays(20) });
  const [family] = Object.values(found.fare_families);
  expect(family.change_fee_display).toBe(displayMoney(family.change_fee, 'inr'));
  const [{ offer_id, segments }] = found.offers;
  const { price_display } = await use('get_available_seats', { offer_id, segment_id: segments[0].segment_id });
  expect(price_display).toEqual({ 21000: '₹210.00', 52500: '₹525.00', 84000: '₹840.00' });
});

describe('a failure', () => {
  it.each([
    [{ ...opening(), meta: {} }, 'missing', '$.meta.idempotency_key'],
    [{ ...opening(), meta: keyed({ api_version: '1999-01-01' }) }, 'unsupported_api_version', '$.meta.api_version'],
    [opening('mug', { line_items: [{ id: 'mug', quantity: 1.5 }] }), 'invalid', '$.payload.line_items[0].quantity'],
    [opening('mug', { currency: 'eur' }), 'unsupported_currency', '$.payload.currency'],
    [{ ...opening(), amount: 1 }, 'invalid', '$.amount'],
  ])('is an error result that names the field, and passes the 1.x schema check: %#', async (input, code, param) => {
    const { fail } = await connect((await tillgate.openShop()).agent, { sdk: '1.x' });
    expect(await fail('create_checkout_session', input)).toEqual({ code, param, message: expect.any(String) });
  });

  it.each([
    [{ adults: 'two' }, 'adults must be a number.'],
    [{ adults: 12 }, 'adults must be at most 9.'],
    [{ cabin: 'Coach' }, 'cabin must be one of: economy, premium_economy, business, first.'],
    [{ origin: null }, 'origin may not be null. Give a value.'],
  ])('says what to send in place of %j', async (fields, message) => {
    const { fail } = await connect((await openAirline(tillgate)).agent);
    const trip = { origin: 'BOM', destination: 'DEL', departure_date: inDays(20) };
    expect((await fail('search_flights', { ...trip, ...fields })).message).toBe(message);
  });

  it("gives a policy's reasons at the top level", async () => {
    const shop = await tillgate.openShop({ key: { policy: { per_order_max: 100 } } });
    const { use, fail } = await connect(shop.agent, { sdk: '1.x' });
    const denied = await fail(
      'complete_checkout_session',
      paying((await use('create_checkout_session', opening())).id),
    );
    expect(denied).toMatchObject({
      allowed: false,
      reasons: [{ code: 'per_order_max_exceeded' }],
      retry_hint: expect.any(String),
    });
  });

  it('carries the whole session after a decline, which another card can still pay', async () => {
    const { use, fail } = await connect((await tillgate.openShop()).agent, { sdk: '1.x' });
    const { id, continue_url } = await use('create_checkout_session', opening());
    const declined = await fail('complete_checkout_session', paying(id, 'spt_declined'));
    expect(declined).toMatchObject({ code: 'payment_declined', status: 'ready_for_payment', continue_url });
    expect((await use('complete_checkout_session', paying(id))).status).toBe('completed');
  });

  it('says when to retry a payment whose outcome is unknown, and the retry finds the one order', async () => {
    const shop = await tillgate.openShop();
    const { use, fail, attempt } = await connect(shop.agent);
    const call = paying((await use('create_checkout_session', opening())).id, 'spt_lost_reply');
    const unknown = await fail('complete_checkout_session', call);
    expect(unknown).toMatchObject({ code: 'payment_outcome_unknown', retry_after_seconds: 2 });
    const statusNow = async () => (await attempt('complete_checkout_session', call)).structuredContent.status;
    await expect.poll(statusNow, { timeout: 30_000 }).toBe('completed');
    expect(shop.charges()).toHaveLength(1);
  });

  it('on our side keeps its cause for the log', async () => {
    const { fail, client } = await connect((await tillgate.openShop()).agent);
    const sheet = OPERATIONS.find(({ name }) => name === 'complete_checkout');
    vi.spyOn(sheet, 'run').mockRejectedValueOnce(new Error('A private cause'));
    const failure = await fail('complete_checkout', { checkout_session_id: 'cs_1' });
    expect(failure).toEqual({ code: 'internal_error', message: expect.not.stringContaining('private') });
    vi.spyOn(sheet, 'offeredBy').mockRejectedValueOnce(new Error('A private cause'));
    await expect(client.listTools()).rejects.toThrow('The log has the cause');
    expect(tillgate.server.logs.join()).toContain('A private cause');
  });
});

describe("ACP's binding", () => {
  it.skipIf(!specIsPresent).each(VERSIONS)('answers in the schema of %s, with the link spelt out', async (version) => {
    const { agent } = await tillgate.openShop();
    const { use } = await connect(agent);
    const speaker = agent.speaking(version);
    const meta = () => keyed({ api_version: version, unheard_of: true });
    const opened = await use('create_checkout_session', { meta: meta(), payload: speaker.wire({ items: { mug: 1 } }) });
    const { id } = opened;
    const payload = speaker.wire({ address: ADDRESS });
    const ready = await use('update_checkout_session', { meta: meta(), id, payload });
    expect(ready.messages.at(-1).content).toMatch(/The total is \$15\.83\.\nShow the buyer .*\/checkout\/cs_/);
    const payment = { payment_data: speaker.paymentData('spt_ok') };
    const paid = await use('complete_checkout_session', { meta: meta(), id, payload: payment });
    for (const session of [opened, ready]) expect(faultsIn(session, version, 'CheckoutSession')).toEqual([]);
    expect(faultsIn(paid, version, 'CheckoutSessionWithOrder')).toEqual([]);
    expect((await agent.get(id)).body.order).toEqual(paid.order);
  });

  it('replays a key whatever else is in meta, and refuses it for another payload', async () => {
    const { agent } = await tillgate.openShop();
    const { use, fail } = await connect(agent);
    const { meta, payload } = opening();
    const { id } = await use('create_checkout_session', { meta, payload });
    const again = await agent.use('create_checkout_session', { meta: { ...meta, request_id: 'second' }, payload });
    expect(again.id).toBe(id);
    expect((await fail('create_checkout_session', { ...opening('lamp'), meta })).code).toBe('idempotency_conflict');
    expect((await use('cancel_checkout_session', { id })).status).toBe('canceled');
    expect((await use('get_checkout_session', { id })).status).toBe('canceled');
  });

  it("lets ChatGPT's sheet pay only the quote that it showed, once", async () => {
    const shop = await tillgate.openShop();
    const { use, fail } = await connect(shop.agent);
    const sheet = (id, token = 'spt_ok') => ({
      checkout_session_id: id,
      buyer: { name: 'Test Buyer', email: 'buyer@example.com' },
      payment_data: { token, provider: 'stripe', billing_address: ADDRESS },
    });
    const { id, quote_id: stale } = await use('create_checkout_session', opening('lamp'));
    const { quote_id: shown } = await use('update_checkout_session', { id, payload: opening().payload });
    expect((await fail('complete_checkout', sheet(stale))).code).toBe('quote_changed');
    expect(codesOf(await use('complete_checkout', sheet(shown, 'spt_declined')))).toEqual(['payment_declined']);
    const [paid, twin] = await Promise.all([shown, id].map((name) => use('complete_checkout', sheet(name))));
    expect(paid).toMatchObject({ id: shown, status: 'completed', order: twin.order });
    expect([totalOf(paid), shop.charges().length]).toEqual([MUG_TOTAL, 1]);
  });
});

describe('the door', () => {
  it('leads a stranger, and a grant that may only look, to sign in for more', async () => {
    const shop = await tillgate.openShop({ mcp: { anonymous_reads: true } });
    const connector = await Connector.at(shop);
    const { access_token } = await connector.connect({ scope: 'read' });
    for (const [bearer, status] of [
      [undefined, 401],
      [access_token, 403],
    ]) {
      const { tools } = (await mcp(connector.resource, bearer)).body.result;
      expect(tools[0].securitySchemes).toEqual([{ type: 'noauth' }, { type: 'oauth2', scopes: ['read'] }]);
      const refused = await mcp(connector.resource, bearer, 'tools/call', { name: 'create_checkout_session' });
      const challenge = refused.headers['www-authenticate'];
      expect(challenge).toMatch(/^Bearer resource_metadata=".+", scope="read book", error="insufficient_scope"/);
      expect(refused).toMatchObject({ status, body: { result: { _meta: { 'mcp/www_authenticate': [challenge] } } } });
    }
  });

  it('shows a stranger the tools that need a sign-in, and asks ChatGPT for one in a result', async () => {
    const { server, id } = await tillgate.openShop({ mcp: { anonymous_reads: true } });
    const url = `${server.url}/shops/${id}/mcp`;
    const schemesAt = async (at) =>
      Object.fromEntries((await mcp(at)).body.result.tools.map((tool) => [tool.name, tool.securitySchemes]));
    expect(await schemesAt(url)).toMatchObject({
      create_checkout_session: [{ type: 'oauth2', scopes: ['book'] }],
      get_order_details: [{ type: 'oauth2', scopes: ['read'] }],
    });
    expect(Object.keys(await schemesAt(`${url}/read-only`)).filter((name) => !isRead(name))).toEqual([]);
    const call = { name: 'create_checkout_session', arguments: opening(), _meta: { 'openai/session': 'a-chat' } };
    expect(await mcp(url, undefined, 'tools/call', call)).toMatchObject({
      status: 200,
      body: {
        result: { isError: true, _meta: { 'mcp/www_authenticate': [expect.stringContaining('error_description')] } },
      },
    });
  });

  it.each([
    ['broken JSON', '{"jsonrpc":', 400],
    ['no body', '', 400],
    ['a batch', [PING], 400],
    ['what is not JSON-RPC', { params: null }, 400],
    ['a NUL', calling('search_products', { query: '\0' }), 400],
    ['over a megabyte', calling('search_products', { query: 'x'.repeat(1024 * 1024) }), 413],
    ['arguments that are no object', calling('search_products', 'mug'), 200],
    ['a tool named like a built-in', calling('constructor', {}), 200],
    ['an unknown view', { ...PING, method: 'resources/read', params: { uri: 'ui://tillgate/../host' } }, 200],
  ])('answers %s with a JSON-RPC error', async (_name, body, status) => {
    const { agent } = await tillgate.openShop();
    expect(await post(agent, body)).toMatchObject({ status, body: { error: { code: expect.any(Number) } } });
  });

  it('takes its own origin and those that the operator lists, and only POST', async () => {
    const { agent, server } = await tillgate.openShop();
    const origins = [server.url, 'https://inspector.example', 'https://elsewhere.example', 'null'];
    const answers = await Promise.all(origins.map((origin) => post(agent, PING, { origin })));
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 403, 403]);
    const stream = await send('GET', `${server.url}/mcp`, { headers: { authorization: `Bearer ${agent.key}` } });
    expect([stream.status, stream.headers.allow]).toEqual([405, 'POST']);
  });

  it('holds a key to its signature, its rate limit and its revocation', async () => {
    const shop = await tillgate.openShop();
    const signer = await shop.newAgent({ signing_secret: 'test-secret' });
    const signature = createHmac('sha256', 'test-secret').update(JSON.stringify(PING)).digest('base64');
    expect((await post(signer, PING)).status).toBe(401);
    expect((await post(signer, PING, { signature, timestamp: new Date().toISOString() })).status).toBe(200);

    const slow = await shop.newAgent({ rate_limit_per_minute: 1 });
    expect([(await post(slow, PING)).status, (await post(slow, PING)).status]).toEqual([200, 429]);

    const search = calling('search_products', {});
    expect((await post(shop.agent, search)).status).toBe(200);
    await shop.admin('DELETE', `/keys/${shop.agent.keyId}`);
    expect((await post(shop.agent, search)).status).toBe(401);
  });
});
