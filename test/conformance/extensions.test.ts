import { describe, expect, test } from 'vitest';
import { faultsIn, NEWEST, specIsPresent, VERSIONS } from '../support/acp-spec.ts';
import { totalOf } from '../support/agent.ts';
import { send } from '../support/http.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate({ TILLGATE_TRUSTED_PROXIES: '127.0.0.1' });

test('discovery describes the shop at the host, or else the first shop', async () => {
  await tillgate.openShop();
  await tillgate.openShop({ host: 'euro.example', currency: 'eur' });
  const discover = (host) =>
    send('GET', `${tillgate.server.url}/.well-known/acp.json`, { headers: { 'x-forwarded-host': host } });

  const [first, euro] = [await discover('other.example'), await discover('EURO.example:443')];
  expect(first.body).toMatchObject({
    protocol: { version: NEWEST, supported_versions: VERSIONS },
    api_base_url: tillgate.server.url,
    capabilities: { supported_currencies: ['usd'] },
  });
  expect(first.headers['cache-control']).toBe('public, max-age=3600');
  expect(euro.body.capabilities).toMatchObject({ supported_currencies: ['eur'], intervention_types: ['3ds'] });
  if (specIsPresent) expect(faultsIn(euro.body, NEWEST, 'DiscoveryResponse')).toEqual([]);
});

describe.each(VERSIONS.slice(3))('in %s', (version) => {
  test('capabilities are those that both sides have', async () => {
    const shop = await tillgate.openShop();
    const negotiate = async (supported, extensions) => {
      const asked = { capabilities: { interventions: { supported }, extensions } };
      const { capabilities: agreed } = await shop.agent.speaking(version).open(asked);
      expect(agreed.payment.handlers).toMatchObject([{ id: 'card_tokenized', config: { merchant_id: shop.id } }]);
      return [...agreed.interventions.supported, ...(agreed.extensions ?? []).map(({ name }) => name)];
    };
    expect(await negotiate(['3ds', 'biometric'], ['discount@2026-01-27', 'loyalty'])).toEqual(['3ds', 'discount']);
    expect(await negotiate(['biometric'], ['loyalty'])).toEqual([]);
    expect(await negotiate([], undefined)).toEqual(['discount']);
  });

  test('discount codes are applied, rejected with a reason, kept until replaced, and cleared', async () => {
    const shop = await tillgate.openShop({ discounts: [{ code: 'SAVE25', percent: 25 }] });
    const agent = shop.agent.speaking(version);
    const session = await agent.open({ items: { mug: 1, ebook: 1 }, discounts: { codes: ['save25', 'NOPE'] } });
    const allocations = [
      { path: '$.line_items[0]', amount: 250 },
      { path: '$.line_items[1]', amount: 200 },
    ];
    expect(session.discounts).toMatchObject({
      applied: [{ code: 'SAVE25', amount: 450, automatic: false, coupon: { percent_off: 25 }, allocations }],
      rejected: [{ code: 'NOPE', reason: 'discount_code_invalid' }],
    });
    expect(session.messages).toMatchObject([{ type: 'warning', param: '$.discounts.codes[1]' }]);

    const offAfter = async (change) => totalOf((await agent.update(session.id, change)).body, 'items_discount');
    expect(await offAfter({})).toBe(450);
    expect(await offAfter({ discounts: { codes: [] } })).toBeUndefined();
    expect(await offAfter({ coupons: ['SAVE25'] })).toBe(450);
    expect(await offAfter({ discounts: null })).toBeUndefined();
  });
});

test('attribution and intent traces reach the merchant and are never echoed', async () => {
  const shop = await tillgate.openShop();
  const [first_touch, last_touch] = ['private_1', 'private_2'].map((token) => ({ provider: 'impact.com', token }));
  const opened = await shop.agent.open({ affiliate_attribution: first_touch });
  const bought = await shop.agent.complete(opened.id, { affiliate_attribution: last_touch });
  const { id } = await shop.agent.open();
  const left = await shop.agent.cancel(id, { intent_trace: { reason_code: 'newer', trace_summary: 'private_3' } });

  expect(JSON.stringify([opened, bought, left, await shop.agent.get(id)])).not.toContain('private_');
  expect(await shop.list('orders')).toMatchObject([{ affiliate_attribution: { first_touch, last_touch } }]);
  expect((await shop.admin('GET', `/sessions/${id}`)).body.intent_trace).toEqual({
    reason_code: 'other',
    trace_summary: 'private_3',
  });
});

test.each([
  [{}, 'invalid'],
  [{ publisher_id: 'buyer@example.com' }, 'pii_not_allowed'],
  [{ token: 't', metadata: { user_phone: '1' } }, 'pii_not_allowed'],
])('the attribution %j is refused', async (claim, code) => {
  const { agent } = await tillgate.openShop();
  const { body } = await agent.create({ affiliate_attribution: { provider: 'impact.com', ...claim } });
  expect(body).toMatchObject({ code, param: '$.affiliate_attribution' });
});

test('marketing consent is kept only for a channel that was offered', async () => {
  const shop = await tillgate.openShop({ marketing_consent: [{ channel: 'email', text: 'Send me offers' }] });
  const session = await shop.agent.open({ buyer: { email: 'buyer@example.com', phone_number: '555' } });
  expect(session.marketing_consent_options).toEqual([
    { channel: 'email', display_text: 'Send me offers', privacy_policy_url: 'https://shop.example/privacy' },
  ]);
  const marketing_consents = ['email', 'sms'].map((channel) => ({ channel, opted_in: true }));
  await shop.agent.complete(session.id, { marketing_consents });
  expect(await shop.list('orders')).toMatchObject([
    { marketing_consents: [{ channel: 'email', opted_in: true, contact: 'buyer@example.com' }] },
  ]);
});
