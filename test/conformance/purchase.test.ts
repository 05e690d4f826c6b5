import { describe, expect, test } from 'vitest';
import { VERSIONS } from '../support/acp-spec.ts';
import { totalOf } from '../support/agent.ts';
import { MUG_TOTAL } from '../support/shop.ts';
import { useSharedTillgate } from '../support/tillgate.ts';

const tillgate = useSharedTillgate();

describe.each(VERSIONS)('in %s', (version) => {
  test('an agent creates, updates and completes a checkout, and is charged its total once', async () => {
    const shop = await tillgate.openShop();
    const agent = shop.agent.speaking(version);

    const session = await agent.open();
    expect(session.status).toBe('ready_for_payment');
    expect(totalOf(session)).toBe(MUG_TOTAL);

    const updated = await agent.update(session.id, { shipping: 'express' });
    expect(totalOf(updated.body)).toBe(MUG_TOTAL + 1000);

    const completed = await agent.complete(session.id);
    expect(completed).toMatchObject({
      status: 200,
      body: { status: 'completed', order: { checkout_session_id: session.id } },
    });
    expect((await agent.get(session.id)).body).toEqual(completed.body);
    expect(shop.charges()).toMatchObject([{ amount: MUG_TOTAL + 1000, currency: 'usd' }]);
    expect(await shop.list('orders')).toMatchObject([
      { id: completed.body.order.id, total: MUG_TOTAL + 1000, refunded: 0 },
    ]);
  });
});

describe.each(VERSIONS)('in %s, a shop that is paid only by link', (version) => {
  test('offers no way to pay by token, gives the link, and refuses a token by name', async () => {
    const razorpay = { key_id: 'rzp_test_links', key_secret: 'secret', webhook_secret: 'secret' };
    const shop = await tillgate.openShop({ currency: 'inr', payments: { stripe: undefined, razorpay } });
    const agent = shop.agent.speaking(version);
    const session = await agent.open();

    expect(session.payment_provider ?? session.capabilities?.payment.handlers[0]).toBeUndefined();
    expect(session.continue_url ?? session.messages[0].content).toContain(
      `${tillgate.server.url}/checkout/${session.id}/`,
    );
    expect(await agent.complete(session.id)).toMatchObject({ status: 400, body: { code: 'unsupported_payment' } });
  });
});
