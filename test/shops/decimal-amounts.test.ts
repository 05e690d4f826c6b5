import { expect, test } from 'vitest';
import { runWithFile } from '../cli/run-with-file.ts';
import { useSharedTillgate } from '../support/tillgate.ts';

const tillgate = useSharedTillgate();

const buildShopFile = (id, amount) => `id: ${id}
name: Test shop
currency: usd
country: US
search_seconds: 5.0
tax: { rates: [{ country: US, state: CA, percent: 7.00 }] }
shipping: [{ id: post, title: Post, amount: ${amount} }]
`;

test('apply refuses an amount with a decimal point, and takes a decimal point elsewhere', async () => {
  const shop = await tillgate.openShop();
  for (const amount of ['5.00', '5.0']) {
    expect(await runWithFile(shop.server, ['apply'], buildShopFile(shop.id, amount))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('shipping[0].amount has a decimal point'),
    });
  }
  expect((await runWithFile(shop.server, ['apply'], buildShopFile(shop.id, '500'))).stderr).toBe('');
  expect((await shop.admin('GET', '')).body).toMatchObject({
    search_seconds: 5,
    tax: { rates: [{ percent: 7 }] },
    shipping: [{ amount: 500 }],
  });
});

test('policy save refuses a ceiling with a decimal point, also behind an alias', async () => {
  const shop = await tillgate.openShop();
  const text = 'price_tolerance: { percent: &limit 50.00 }\nrules: [{ id: cap, per_order_max: *limit }]';
  const { stderr } = await runWithFile(shop.server, ['policy', 'save', '--shop', shop.id, 'house'], text);
  expect(stderr).toContain('rules[0].per_order_max has a decimal point');
  expect(await shop.list('policies')).toEqual([]);
});

test.each([
  ['PATCH', '', '{"discounts": [{"code": "A", "amount": AMOUNT}]}', '$.discounts[0].amount'],
  ['PATCH', '/products/mug', '{"price": AMOUNT}', '$.price'],
  ['POST', '/policies/house/versions', '{"approval_above": AMOUNT}', '$.approval_above'],
  ['POST', '/keys', '{"name": "Version 1.00", "policy": {"per_day_max": AMOUNT}}', '$.policy.per_day_max'],
])('%s {s}%s refuses 5.00, and takes the serialised float 500.0', async (method, path, template, param) => {
  const shop = await tillgate.openShop();
  const sendAmount = (amount) => shop.admin(method, path, template.replace('AMOUNT', amount));
  expect(await sendAmount('5.00')).toMatchObject({ status: 400, body: { param } });
  expect((await sendAmount('500.0')).status).toBeLessThan(300);
});
