import { expect, test } from 'vitest';
import { useSharedTillgate } from '../support/tillgate.ts';

const tillgate = useSharedTillgate();

const rates = (...entries) => ({ tax: { rates: entries.map((rate) => ({ country: 'US', percent: '5', ...rate })) } });
const shipping = (...entries) => ({
  shipping: entries.map((option) => ({ id: 'post', title: 'Post', amount: 1, ...option })),
});
const discounts = (...entries) => ({ discounts: entries.map((discount) => ({ amount: 1, ...discount })) });

test.each([
  ['name', { name: undefined }],
  ['id', { id: 'another' }],
  ['currency', { currency: 'dollars' }],
  ['currency', { currency: 'eur' }],
  ['country', { country: 'Narnia' }],
  ['shiping', { shiping: [] }],
  ['links.terms_of_use', { links: { terms_of_use: 'javascript:alert(1)' } }],
  ['links.privacy_policy', { links: {}, marketing_consent: [{ channel: 'email', text: 'News' }] }],
  ['payments.stripe', { payments: { stripe: { secret_key: 'sk_live_x' } } }],
  ['tax.rates[0].state', rates({ state: 'Ontario' })],
  ['tax.rates[0].percent', rates({ percent: '8,25' })],
  ['tax.rates[0].percent', rates({ percent: 101 })],
  ['tax.rates[0].postal_code', rates({ postal_code: 2134 })],
  ['tax.rates[0].class', rates({ class: 'Exempt' })],
  ['tax.rates[1]', rates({ state: 'CA' }, { state: 'California' })],
  ['tax.rates[1]', rates({}, { class: 'Standard' })],
  ['tax.rates[1]', rates({ country: 'GB', postal_code: 'bt 1' }, { country: 'UK', postal_code: 'BT1' })],
  ['tax.rates[1]', rates({ state: 'PR' }, { country: 'PR' })],
  ['tax.rates[1]', rates({ state: 'NY' }, { state: 'NY', stacks: true })],
  ['time_zone', { time_zone: 'Pacific Time', ...rates({ from: '2027-03-01' }) }],
  ['shipping[0].amount', shipping({ amount: 4.99 })],
  ['shipping[0].id', shipping({ id: 'digital' })],
  ['shipping[0].days', shipping({ days: [5, 3] })],
  ['shipping[0].states', shipping({ states: ['CA'] })],
  ['shipping[0].states[1]', shipping({ countries: ['US'], states: ['CA', 'ON'] })],
  ['shipping[1]', shipping({}, {})],
  ['discounts[0]', discounts({ percent: 5 })],
  ['discounts[0].shipping_ids', discounts({ shipping_ids: ['express'] })],
  ['discounts[0].shipping_ids[1]', { discounts: [{ free_shipping: true, shipping_ids: ['express', 'drone'] }] }],
  ['discounts[0].id', discounts({ max_uses: 1 })],
  ['discounts[0].ends_at', discounts({ ends_at: '2027-03-01' })],
  ['discounts[0].ends_at', discounts({ starts_at: '2027-03-02T00:00:00Z', ends_at: '2027-03-01T00:00:00Z' })],
  ['discounts[1]', discounts({ code: 'a' }, { code: 'A' })],
])('a fault at %s is named, and the shop stays as it was: %j', async (field, change) => {
  const shop = await tillgate.openShop();
  const before = await shop.admin('GET', '');
  expect(await shop.admin('PUT', '', { ...shop.document, ...change })).toMatchObject({
    status: 400,
    body: { param: `$.${field}` },
  });
  expect((await shop.admin('GET', '')).body).toEqual(before.body);
});

test('a shop is read back without its secrets', async () => {
  const { body, text } = await (await tillgate.openShop()).admin('GET', '');
  expect(body).toMatchObject({ name: 'Test Shop', session_minutes: 15 });
  expect(text).not.toMatch(/sk_test|whsec/);
});

test('two shops cannot have one host', async () => {
  await tillgate.openShop({ host: 'shop.example' });
  const second = await tillgate.openShop();
  expect((await second.admin('PUT', '', { ...second.document, host: 'SHOP.example' })).body.param).toBe('$.host');
});
