import { describe, expect, test } from 'vitest';
import { NEWEST, VERSIONS } from '../support/acp-spec.ts';
import { codesOf, PASSED_3DS } from '../support/agent.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();

const three_d_secure = { acquirer_bin: '424242', acquirer_country: 'US', acquirer_merchant_id: 'm1' };
const token = 'spt_3ds';

/** A session for one of three lamps, whose card has asked for 3-D Secure. */
async function challenged(version) {
  const shop = await tillgate.openShop({ three_d_secure });
  const agent = shop.agent.speaking(version);
  const session = await agent.buy({ items: { lamp: 1 } }, { token });
  const ledger = async () => ({
    stock: await shop.stock('lamp'),
    intents: shop
      .intents()
      .map(({ status }) => status)
      .sort(),
  });
  return { agent, session, id: session.id, ledger };
}

const WAITING = { stock: 2, intents: ['requires_action'] };
const UNDONE = { stock: 3, intents: ['canceled'] };
const PAID_ANOTHER_WAY = { stock: 2, intents: ['canceled', 'succeeded'] };

describe.each(VERSIONS.slice(1))('in %s', (version) => {
  test('a challenge holds the stock, insists on a result, and a passed one finishes the same payment', async () => {
    const { agent, session, id, ledger } = await challenged(version);
    expect(session).toMatchObject({
      status: 'authentication_required',
      authentication_metadata: { acquirer_details: { acquirer_bin: '424242' }, directory_server: 'visa' },
    });
    expect(await agent.complete(id, { token })).toMatchObject({
      status: 400,
      body: { type: 'invalid_request', code: 'requires_3ds', param: '$.authentication_result' },
    });
    const unproved = await agent.complete(id, { token, authentication_result: { outcome: 'authenticated' } });
    expect(unproved.body.param).toBe('$.authentication_result.outcome_details');
    expect(await ledger()).toEqual(WAITING);

    expect((await agent.complete(id, { token, authentication_result: PASSED_3DS })).body.status).toBe('completed');
    expect(await ledger()).toEqual({ stock: 2, intents: ['succeeded'] });
  });

  test('a failed result is a decline, and another card may then pay', async () => {
    const { agent, id, ledger } = await challenged(version);
    const { body } = await agent.complete(id, { token, authentication_result: { outcome: 'rejected' } });
    expect([body.status, ...codesOf(body)]).toEqual(['ready_for_payment', 'payment_declined']);
    expect(await ledger()).toEqual(UNDONE);
    expect((await agent.complete(id)).body.status).toBe('completed');
  });

  test('a result that comes with another token pays with that token alone', async () => {
    const { agent, id, ledger } = await challenged(version);
    expect((await agent.complete(id, { authentication_result: PASSED_3DS })).body.status).toBe('completed');
    expect(await ledger()).toEqual(PAID_ANOTHER_WAY);
  });
});

test('2025-09-29, which cannot report a result, is told why and may pay with another token', async () => {
  const { agent, session, id, ledger } = await challenged('2025-09-29');
  expect([session.status, ...codesOf(session)]).toEqual(['ready_for_payment', 'requires_3ds']);
  expect((await agent.complete(id, { token })).body.code).toBe('requires_3ds');
  expect((await agent.complete(id)).body.status).toBe('completed');
  expect(await ledger()).toEqual(PAID_ANOTHER_WAY);
});

describe.each(VERSIONS)('while %s waits for the buyer', (version) => {
  test.each([
    ['update', 'ready_for_payment'],
    ['cancel', 'canceled'],
  ])('%s cancels the payment and returns the stock', async (call, status) => {
    const { agent, id, ledger } = await challenged(version);
    expect((await agent[call](id)).body.status).toBe(status);
    expect(await ledger()).toEqual(UNDONE);
  });

  test('expiry cancels the payment and returns the stock, unasked', async () => {
    const { agent, id, ledger } = await challenged(version);
    await tillgate.advance(15 * 60);
    await waitUntil(async () => expect(await ledger()).toEqual(UNDONE));
    expect((await agent.complete(id, { token, authentication_result: PASSED_3DS })).status).toBe(410);
  });
});

test('an update may take all the stock that its own waiting payment holds', async () => {
  const { agent, id } = await challenged(NEWEST);
  expect((await agent.update(id, { items: { lamp: 3 } })).body.status).toBe('ready_for_payment');
});

test('a refused update leaves the challenge standing', async () => {
  const { agent, id, ledger } = await challenged(NEWEST);
  expect((await agent.update(id, { shipping: 'drone' })).status).toBe(400);
  expect(await ledger()).toEqual(WAITING);
});

test('in a shop without an acquirer, 3-D Secure is not offered to agents, and another token may pay', async () => {
  const shop = await tillgate.openShop({ three_d_secure: null });
  const session = await shop.agent.buy(
    { capabilities: { interventions: { supported: ['3ds'] } } },
    { token: 'spt_3ds' },
  );
  expect(session).toMatchObject({ status: 'requires_escalation', capabilities: { interventions: { supported: [] } } });
  const { body: older } = await shop.agent.speaking('2026-01-16').get(session.id);
  expect(older.messages).toMatchObject([
    { code: 'requires_3ds' },
    { content: expect.stringContaining(session.continue_url) },
  ]);

  expect((await shop.agent.complete(session.id)).body.status).toBe('completed');
  expect(shop.intents().map(({ status }) => status)).toEqual(['canceled', 'succeeded']);
});
