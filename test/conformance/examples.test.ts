import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { readSpecFile, SPEC_DIR, specIsPresent, VERSIONS } from '../support/acp-spec.ts';
import { useSharedTillgate } from '../support/tillgate.ts';

const tillgate = useSharedTillgate();

const ITEMS = ['123', '456', 'shirt', 'pants', 'laptop', 'mouse'];

const SHOP = {
  products: `id,title,price\n${ITEMS.map((name) => `item_${name},${name},3.00\n`).join('')}`,
  shipping: [123, 456].map((amount) => ({ id: `fulfillment_option_${amount}`, title: 'Post', amount })),
  discounts: [{ code: 'SAVE10', amount: 100 }],
  three_d_secure: { acquirer_bin: '424242', acquirer_country: 'US', acquirer_merchant_id: 'm1' },
};

function requestsOf(version) {
  const folder = join(SPEC_DIR, 'examples', version);
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true }).flatMap((file) => {
    if (/^discount-extension.*json$/.test(file))
      return [[`create: ${file}`, readSpecFile('examples', version, file).request]];
    if (!/^examples\.(agentic_checkout|multi_item_checkout|delegate_payment)\.json$/.test(file)) return [];
    return Object.entries(readSpecFile('examples', version, file)).filter(
      ([name]) => /^(create|update|complete|cancel|delegate)_.*request/.test(name) && !name.includes('error'),
    );
  });
}

function expected(version, name) {
  if (name.startsWith('create') && version === '2025-09-29')
    return { status: 400, body: { param: '$.items[0].quantity' } };
  if (name.includes('seller_backed')) return { status: 400, body: { param: '$.payment_data.handler_id' } };
  if (name.includes('denied')) return { status: 200, body: { messages: [{ code: 'payment_declined' }] } };
  if (/^(create|delegate)/.test(name)) return { status: 201 };
  const status = { update: 'ready_for_payment', complete: 'completed', cancel: 'canceled' }[name.split('_')[0]];
  return { status: 200, body: { status } };
}

describe.skipIf(!specIsPresent).each(VERSIONS)('the official examples of %s', (version) => {
  let shop;
  beforeAll(async () => {
    shop = await tillgate.openShop(SHOP);
  });

  async function replay(name, request) {
    const agent = shop.agent.speaking(version);
    const [verb] = /^[a-z]+/.exec(name);
    if (verb === 'create') return agent.call('POST', '/checkout_sessions', request);
    const { id } = await agent.open({ items: { item_123: 1 } });
    if (verb !== 'delegate')
      return agent.call('POST', `/checkout_sessions/${id}${verb === 'update' ? '' : `/${verb}`}`, request);
    // The example's dates have passed, and it names another merchant.
    return agent.call('POST', '/agentic_commerce/delegate_payment', {
      ...request,
      payment_method: { ...request.payment_method, exp_year: '2060' },
      allowance: { ...request.allowance, merchant_id: shop.id, expires_at: '2060-01-01T00:00:00Z' },
    });
  }

  test('are each answered as the protocol says', async () => {
    const requests = requestsOf(version);
    expect(requests.length).toBeGreaterThanOrEqual(4);
    for (const [name, request] of requests) {
      const answer = await replay(name, request);
      expect(answer, `${name}: ${answer.text}`).toMatchObject(expected(version, name));
    }
  });
});
