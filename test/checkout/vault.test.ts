import { expect, onTestFinished, test } from 'vitest';
import { VERSIONS } from '../support/acp-spec.ts';
import { ADDRESS, PASSED_3DS } from '../support/agent.ts';
import { send } from '../support/http.ts';
import { newInstallation, onPostgres, serveHere } from '../support/installation.ts';
import { admin, MUG_TOTAL } from '../support/shop.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();

const CARD = { type: 'card', number: '4242424242424242', exp_month: '11', exp_year: '2060', cvc: '7391' };
const DECLINED_CARD = '4000000000000002';
const SAVING = { path: '/v1/payment_methods' };

/** A session for a mug, and a way to ask for a token that pays exactly for it. */
async function checkout(fields) {
  const shop = await tillgate.openShop(fields);
  const session = await shop.agent.open();
  const expires_at = new Date(Date.parse(session.created_at) + 60_000).toISOString();
  const terms = { reason: 'one_time', max_amount: MUG_TOTAL, currency: 'usd', merchant_id: shop.id, expires_at };
  const delegate = ({ card, allowance, by = shop.agent, ...rest } = {}, options) => {
    const body = {
      payment_method: { ...CARD, ...card },
      allowance: { ...terms, checkout_session_id: session.id, ...allowance },
      billing_address: ADDRESS,
      ...rest,
    };
    return by.call('POST', '/agentic_commerce/delegate_payment', body, options);
  };
  const pay = async ({ body }, rest) => (await shop.agent.complete(session.id, { token: body.id, ...rest })).body;
  return { shop, delegate, pay };
}

const declined = (reason) => ({
  status: 'ready_for_payment',
  messages: [{ code: 'payment_declined', content: expect.stringContaining(reason) }],
});

test('a shop that takes no card numbers refuses one, until it is told to take them', async () => {
  const { shop, delegate } = await checkout({ accept_card_numbers: false });
  expect(await delegate()).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining('accept_card_numbers'), code: 'invalid_card' },
  });
  await shop.change({ accept_card_numbers: true });
  expect((await delegate()).status).toBe(201);
});

test.runIf(onPostgres)('a shop with live keys offers to take card numbers only if it says so', async () => {
  const { env, remove } = await newInstallation();
  const server = await serveHere({ ...env, TILLGATE_SANDBOX: '0' });
  onTestFinished(() => server.stop().then(remove));
  const live = { name: 'Real', currency: 'usd', country: 'US', payments: { stripe: { secret_key: 'sk_live_1' } } };
  async function services(document) {
    expect((await admin(server, 'PUT', '/shops/real', document)).status).toBe(200);
    return (await send('GET', `${server.url}/.well-known/acp.json`)).body.capabilities.services;
  }
  expect(await services(live)).not.toContain('delegate_payment');
  expect(await services({ ...live, accept_card_numbers: true })).toContain('delegate_payment');
});

test.each(VERSIONS)('in %s a card becomes a token that pays, and a retry gets the same token', async (version) => {
  const { shop, delegate, pay } = await checkout();
  const request = {
    by: shop.agent.speaking(version),
    metadata: { source: 'chat' },
    risk_signals: [{ action: 'manual_review' }],
  };
  const minted = await delegate(request, { key: 'k' });
  expect(minted).toMatchObject({ status: 201, body: { metadata: { source: 'chat', merchant_id: shop.id } } });
  expect((await pay(minted)).status).toBe('completed');
  expect(shop.charges()).toMatchObject([{ amount: MUG_TOTAL }]);

  expect(await delegate(request, { key: 'k' })).toMatchObject({
    text: minted.text,
    headers: { 'idempotent-replayed': 'true' },
  });
  expect((await delegate({ ...request, card: { cvc: '111' } }, { key: 'k' })).body.code).toBe('idempotency_conflict');
});

test.each([
  ['another session', { checkout_session_id: 'cs_other' }],
  ['is for eur', { currency: 'eur' }],
  ['maximum', { max_amount: MUG_TOTAL - 1 }],
])('a token outside its allowance is declined: %s', async (reason, allowance) => {
  const { shop, delegate, pay } = await checkout();
  expect(await pay(await delegate({ allowance }))).toMatchObject(declined(reason));
  expect(shop.intents()).toEqual([]);
});

test('a token made by another key or in another shop is unknown', async () => {
  const { shop, delegate, pay } = await checkout();
  const other = await tillgate.openShop();
  for (const request of [{ by: await shop.newAgent() }, { by: other.agent, allowance: { merchant_id: other.id } }]) {
    expect(await pay(await delegate(request))).toMatchObject(declined('unknown'));
  }
});

test('a token expires with its allowance', async () => {
  const { delegate, pay } = await checkout();
  const minted = await delegate();
  await tillgate.advance(60);
  expect(await pay(minted)).toMatchObject(declined('expired'));
});

test('a token is tried once, even if that try is declined', async () => {
  const { shop, delegate, pay } = await checkout();
  const minted = await delegate({ card: { number: DECLINED_CARD } });
  await pay(minted);
  expect(await pay(minted)).toMatchObject(declined('already been used'));
  expect(shop.intents()).toHaveLength(1);
});

test('a token lasts through its own 3-D Secure challenge', async () => {
  const three_d_secure = { acquirer_bin: '424242', acquirer_country: 'US', acquirer_merchant_id: 'm1' };
  const { delegate, pay } = await checkout({ three_d_secure });
  const minted = await delegate({ card: { number: '4000002760003184' } });
  expect((await pay(minted)).status).toBe('authentication_required');
  expect((await pay(minted, { authentication_result: PASSED_3DS })).status).toBe('completed');
});

test.each([
  ['$.risk_signals', { risk_signals: [{ action: 'authorized' }, { action: 'blocked' }] }],
  ['$.payment_method.number', { card: { number: '4242424242424241' } }],
  ['$.payment_method.number', { card: { number: 4242424242424242 } }],
  ['$.payment_method.exp_month', { card: { exp_month: '13' } }],
  ['$.payment_method.exp_year', { card: { exp_year: '2020' } }],
  ['$.payment_method.cvc', { card: { cvc: '12' } }],
  ['$.payment_method.card_number_type', { card: { card_number_type: 'network_token' } }],
  ['$.allowance.merchant_id', { allowance: { merchant_id: 'other' } }],
  ['$.allowance.expires_at', { allowance: { expires_at: '2020-01-01T00:00:00Z' } }],
  ['$.allowance.max_amount', { allowance: { max_amount: -1 } }],
])('a fault in %s makes no token: %j', async (param, request) => {
  const { delegate } = await checkout();
  expect(await delegate(request)).toMatchObject({ status: 400, body: { code: 'invalid_card', param } });
});

test("a retry after Stripe's 500 is a fresh request", async () => {
  const { shop, delegate } = await checkout();
  shop.fault('fail_after', SAVING);
  expect((await delegate({}, { key: 'k' })).status).toBe(503);
  expect((await delegate({}, { key: 'k' })).status).toBe(201);
});

test('a retry that overtakes the first request shares its token', async () => {
  const { shop, delegate } = await checkout();
  const pause = shop.fault('pause_before', SAVING);
  const first = delegate({}, { key: 'k' });
  await pause.arrived;
  const second = await delegate({}, { key: 'k' }).finally(pause.release);
  expect(await first).toMatchObject({ status: 201, text: second.text });
});

test('no card number or CVC reaches an answer, the log or any table', async () => {
  const { shop, delegate, pay } = await checkout();
  shop.fault({ status: 500 }, SAVING);
  const answers = [
    await delegate(),
    await delegate({ card: { number: `${CARD.number}1` } }),
    await delegate({ card: { exp_month: CARD.number } }),
    await shop.agent.call('POST', '/agentic_commerce/delegate_payment', `{"number": x${CARD.number}}`),
    await pay(await delegate()),
  ];
  const { prisma } = tillgate.server.services;
  const tables = await prisma.$queryRaw`SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`;
  const rows = [];
  for (const { tablename } of tables) rows.push(await prisma.$queryRawUnsafe(`SELECT t::text FROM "${tablename}" t`));

  const everything = JSON.stringify([answers, tillgate.server.logs, rows]);
  expect(everything).toContain('vt_');
  expect(everything).not.toMatch(new RegExp(`${CARD.number}|"${CARD.cvc}\\\\*"`));
});
