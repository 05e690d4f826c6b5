import { describe, expect, test } from 'vitest';
import { totalOf } from '../../support/agent.ts';
import { openPage } from '../../support/buyer.ts';
import { useSharedTillgate } from '../../support/tillgate.ts';

const tillgate = useSharedTillgate();

describe('free shipping', () => {
  const shipping = [
    { id: 'overnight', title: 'Overnight', amount: 4500 },
    { id: 'ground', title: 'Ground', amount: 500 },
    { id: 'letter', title: 'Letter', amount: 100, countries: ['CA'] },
  ];
  const openShop = (discount) =>
    tillgate.openShop({ shipping, tax: {}, discounts: [{ free_shipping: true, ...discount }] });

  test.each([
    [undefined, 'ground', { ground: 1000, overnight: 5500 }],
    [['overnight'], 'overnight', { ground: 1500, overnight: 1000 }],
    [['ground', 'overnight'], 'ground', { ground: 1000, overnight: 1000 }],
    [['letter'], 'ground', { ground: 1500, overnight: 5500 }],
  ])('with shipping_ids %j selects %s, and gives the totals %o', async (shipping_ids, selectedId, expected) => {
    const { agent } = await openShop({ min_subtotal: 1000, shipping_ids });
    const session = await agent.open();
    expect(session.selected_fulfillment_options[0].option_id).toBe(selectedId);
    for (const [id, total] of Object.entries(expected)) {
      expect(totalOf((await agent.update(session.id, { shipping: id })).body)).toBe(total);
    }
  });

  test('rejects its code for another option, and spends no use on that order', async () => {
    const shop = await openShop({ code: 'SHIP', max_uses: 1 });
    const discounts = { codes: ['ship'] };
    const { id } = await shop.agent.open({ discounts });
    expect((await shop.agent.update(id, { shipping: 'overnight' })).body.discounts).toMatchObject({
      applied: [],
      rejected: [{ code: 'ship', message: 'Code ship pays only for the shipping option "Ground".' }],
    });
    await shop.agent.complete(id);
    await shop.agent.buy({ discounts });
    expect(
      shop
        .charges()
        .map(({ amount }) => amount)
        .sort(),
    ).toEqual([1000, 5500]);
  });
});

describe('the minimum charge', () => {
  const openShop = (currency, totalMinor, fields) =>
    tillgate.openShop({
      currency,
      tax: {},
      shipping: [{ id: 'post', title: 'Post', amount: 0 }],
      discounts: [{ code: 'X', amount: 1000 - totalMinor }],
      ...fields,
    });
  const discounts = { codes: ['X'] };

  test('makes a lower total unpayable until it rises, and is named to the agent and the buyer', async () => {
    const shop = await openShop('usd', 30);
    const session = await shop.agent.open({ discounts });
    const content =
      'The total of 0.30 USD is below the minimum charge of 0.50 USD. Add an item, or remove a discount code.';
    expect(session).toMatchObject({ status: 'not_ready_for_payment', messages: [{ param: '$.line_items', content }] });
    expect((await openPage(session.continue_url)).words).toContain(content);
    expect((await shop.agent.complete(session.id)).body.status).toBe('not_ready_for_payment');
    expect(shop.intents()).toEqual([]);
    await shop.agent.update(session.id, { items: { mug: 2 } });
    expect((await shop.agent.complete(session.id)).body.status).toBe('completed');
  });

  test.each([
    ['usd', 50],
    ['gbp', 30],
    ['inr', 50],
    ['sek', 300],
  ])('in %s is exactly what Stripe takes: %i', async (currency, minimumMinor) => {
    const shop = await openShop(currency, minimumMinor);
    expect((await shop.agent.buy({ discounts })).status).toBe('completed');
    await shop.change({ discounts: [{ code: 'X', amount: 1001 - minimumMinor }] });
    expect((await shop.agent.open({ discounts })).status).toBe('not_ready_for_payment');
  });

  test('is compared with the total after Stripe Tax', async () => {
    const shop = await openShop('usd', 48, { tax: { source: 'stripe' } });
    expect((await shop.agent.buy({ discounts })).status).toBe('completed');
    await shop.change({ discounts: [{ code: 'X', amount: 970 }] });
    expect((await shop.agent.buy({ discounts })).messages[0].content).toContain('minimum charge');
  });
});
