import { expect, test } from 'vitest';
import { ADDRESS, codesOf, totalOf } from '../support/agent.ts';
import { useSharedTillgate, waitUntil } from '../support/tillgate.ts';

const tillgate = useSharedTillgate();

const NEW_YORK = { ...ADDRESS, city: 'New York', state: 'New York', postal_code: '10001' };
const CALCULATIONS = { path: '/v1/tax/calculations' };

const openShop = (fields) => tillgate.openShop({ ...fields, tax: { source: 'stripe', ...fields?.tax } });

test("the buyer pays Stripe's tax, after discounts and on shipping where it is due", async () => {
  const shop = await openShop({ discounts: [{ code: 'HALF', percent: 50 }] });
  const session = await shop.agent.open({ items: { mug: 4 }, discounts: { codes: ['HALF'] } });
  expect([totalOf(session, 'tax'), totalOf(session)]).toEqual([145, 2645]);

  const { body: moved } = await shop.agent.update(session.id, { address: NEW_YORK });
  expect([totalOf(moved, 'tax'), totalOf(moved)]).toEqual([178 + 44, 2722]);
  expect(moved.fulfillment_options.map((option) => totalOf(option, 'tax'))).toEqual([44, 134]);

  // Completing asks nothing new, so it does not depend on the tax service.
  shop.fault({ status: 503 }, { ...CALCULATIONS, times: 9 });
  await shop.agent.complete(session.id);
  expect(shop.charges()).toMatchObject([{ amount: 2722 }]);
});

test('prices that include tax stay as labelled', async () => {
  const shop = await openShop({ currency: 'eur', tax: { prices_include_tax: true } });
  const session = await shop.agent.open({
    items: { ebook: 1 },
    address: { ...ADDRESS, country: 'Germany', state: '' },
  });
  expect([totalOf(session, 'tax'), totalOf(session)]).toEqual([128, 800]);
});

test('a missing address, or one that Stripe cannot place, is never sold untaxed', async () => {
  const { agent } = await openShop();
  expect(codesOf(await agent.buy({ items: { ebook: 1 }, address: undefined }))).toEqual(['missing']);
  expect(codesOf(await agent.buy({ address: { ...ADDRESS, postal_code: '00000' } }))).toEqual(['invalid']);
});

test.each([400, 500])(
  'when Stripe Tax answers %i there is no quote, and the same key may try again',
  async (status) => {
    const shop = await openShop();
    const outage = shop.fault({ status }, { ...CALCULATIONS, times: 9 });
    expect(await shop.agent.create({}, { key: 'k' })).toMatchObject({ status: 503, body: { code: 'tax_unavailable' } });
    outage.release();
    expect(totalOf((await shop.agent.create({}, { key: 'k' })).body, 'tax')).toBe(73);
  },
);

test("the sale and its refund reach Stripe's tax records once each, though a reply is lost, and a refund that then fails is a case", async () => {
  const shop = await openShop();
  shop.fault('drop_reply', { path: /create_from_calculation$/, times: 2 });
  const { order } = await shop.agent.buy();
  const { body: refund } = await shop.admin('POST', `/orders/${order.id}/refunds`, { amount: 500 });
  const references = () => tillgate.stripe.taxTransactions(shop.stripeKey).map(({ reference }) => reference);
  await waitUntil(() => expect(references()).toEqual([order.id, refund.id]));

  tillgate.stripe.settleRefund(shop.stripeKey, shop.refunds()[0].id, 'failed');
  await shop.deliver(shop.events().at(-1));
  const kinds = async () => (await shop.list('cases')).map(({ kind }) => kind).sort();
  await waitUntil(async () => expect(await kinds()).toEqual(['refund_failed', 'tax_record']));
});

test('a sale that Stripe refuses to record becomes a case', async () => {
  const shop = await openShop();
  shop.fault({ status: 400 }, { path: /create_from_calculation$/ });
  await shop.agent.buy();
  await waitUntil(async () => expect(await shop.list('cases')).toMatchObject([{ kind: 'tax_record' }]));
});

test('more lines than Stripe Tax takes is a message, and no sale', async () => {
  const ids = Array.from({ length: 101 }, (_, index) => `p${index}`);
  const shop = await openShop({ products: ['id,title,price', ...ids.map((id) => `${id},Thing,1.00`)].join('\n') });
  const session = await shop.agent.buy({ items: Object.fromEntries(ids.map((id) => [id, 1])) });
  expect(session).toMatchObject({ status: 'not_ready_for_payment', messages: [{ param: '$.line_items' }] });
});

test('running out of stock is no change of price, and hides none', async () => {
  const shop = await openShop();
  const stock = (price, units) => shop.import(`id,title,price,stock\nlamp,Lamp,${price},${units}\n`);
  const session = await shop.agent.open({ items: { lamp: 1 } });
  const complete = async () => (await shop.agent.complete(session.id)).body;
  await stock('30.00', 0);
  const short = await complete();
  expect([codesOf(short), totalOf(short)]).toEqual([['out_of_stock'], totalOf(session)]);

  await stock('30.00', 1);
  expect(codesOf(await complete())).toEqual(['price_change']);
  await stock('30.00', 0);
  expect(codesOf(await complete())).toEqual(['price_change', 'out_of_stock']);
  await stock('30.00', 1);
  expect([codesOf(await complete()), shop.charges()]).toEqual([['price_change'], []]);
});

test('a quote that was shown untaxed is not charged with tax once the stock is back', async () => {
  const shop = await openShop();
  const { id } = await shop.agent.open({ items: { lamp: 4 } });
  await shop.import('id,title,price,stock\nlamp,Lamp,25.00,4\n');
  expect([codesOf((await shop.agent.complete(id)).body), shop.charges()]).toEqual([['price_change'], []]);
});
