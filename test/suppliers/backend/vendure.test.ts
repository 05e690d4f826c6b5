// Runs when VENDURE_DIR names a folder in which examples/vendure/package.json has been installed, on Postgres.
// VENDURE_NODE names the Node that runs Vendure, if this one is older than 22.
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { codesOf, totalOf } from '../../support/agent.ts';
import { send } from '../../support/http.ts';
import { newInstallation, onPostgres } from '../../support/installation.ts';
import { units } from '../../support/orders.ts';
import { useDedicatedTillgate, waitUntil } from '../../support/tillgate.ts';
import { backendAt, checkBackend, newSecret, spawnBackend } from './rig.ts';

const { VENDURE_DIR } = process.env;

describe.runIf(VENDURE_DIR && onPostgres)('with Vendure as the backend', { timeout: 300_000 }, () => {
  const tillgate = useDedicatedTillgate();
  const secret = newSecret();
  const buyer = { first_name: 'Test', last_name: 'Buyer', email: 'buyer@example.com' };
  let database, folder, vendure, token, shop;

  async function graphql(query) {
    const headers = { authorization: token && `Bearer ${token}` };
    const reply = await send('POST', `${vendure.url}/admin-api`, { body: { query }, headers });
    expect(reply.body.errors).toBeUndefined();
    token ??= reply.headers['vendure-auth-token'];
    return reply.body.data;
  }

  const orders = async (filter = '') =>
    (
      await graphql(`{ orders(options: { filter: { ${filter} }, sort: { id: DESC } }) { items {
        state totalWithTax couponCodes customer { emailAddress } shippingAddress { postalCode }
        lines { quantity proratedLinePriceWithTax productVariant { sku stockLevels { stockAllocated } } }
        payments { state amount transactionId } } } }`)
    ).orders.items;

  beforeAll(async () => {
    database = await newInstallation();
    folder = await mkdtemp(join(VENDURE_DIR, 'run-'));
    for (const name of ['src', 'tsconfig.json', 'products.csv']) {
      await cp(join('examples/vendure', name), join(folder, name), { recursive: true });
    }
    const env = {
      BACKEND_SECRET: secret,
      SUPERADMIN_PASSWORD: secret,
      VENDURE_DATABASE_URL: database.env.DATABASE_URL,
      VENDURE_DISABLE_TELEMETRY: 'true',
    };
    vendure = await spawnBackend(process.execPath, ['--import', 'tsx', 'src/demo.ts'], env, folder);
    await graphql(`mutation { login(username: "superadmin", password: "${secret}") { __typename } }`);
    await graphql(`mutation { createPromotion(input: { enabled: true, couponCode: "SAVE15", conditions: [],
      translations: [{ languageCode: en, name: "15% off" }],
      actions: [{ code: "order_percentage_discount", arguments: [{ name: "discount", value: "15" }] },
        { code: "free_shipping", arguments: [] }] }) { __typename } }`);
    shop = await tillgate.openShop(backendAt(`${vendure.url}/tillgate`, secret, { timeout_ms: 60_000 }));
  }, 300_000);

  afterAll(async () => {
    await vendure?.stop();
    await database?.remove();
    if (folder) await rm(folder, { recursive: true });
  });

  /** A slow backend finishes in the background. */
  async function buy(fields) {
    const { id } = await shop.agent.open({ buyer, ...fields });
    await shop.agent.complete(id);
    return waitUntil(async () => {
      const { body } = await shop.agent.get(id);
      expect(body.status, JSON.stringify(body.messages)).toBe('completed');
      return body;
    });
  }

  test("an agent's order is paid in Vendure, at Vendure's prices, and a line is refunded as Vendure has it", async () => {
    const session = await buy({ items: { kettle: 2, tea: 3 }, shipping: 'express', discounts: { codes: ['save15'] } });
    const [order, ...others] = await orders();
    expect(others).toEqual([]);
    expect(order).toMatchObject({
      state: 'PaymentSettled',
      totalWithTax: totalOf(session),
      couponCodes: ['SAVE15'],
      customer: { emailAddress: buyer.email },
      shippingAddress: { postalCode: '94105' },
      payments: [{ state: 'Settled', amount: totalOf(session), transactionId: shop.charges()[0].id }],
    });
    expect(shop.charges()).toMatchObject([{ amount: order.totalWithTax }]);
    const tea = order.lines.find(({ productVariant }) => productVariant.sku === 'tea');
    const refund = await shop.admin('POST', `/orders/${session.order.id}/refunds`, {
      line_items: units({ li_tea: 3 }),
    });
    expect(refund.body.amount).toBe(tea.proratedLinePriceWithTax);
  });

  test("Vendure's stock holds a session back, and an order canceled here gives its stock back there", async () => {
    expect(codesOf(await shop.agent.open({ buyer, items: { kettle: 6 } }))).toEqual(['out_of_stock']);
    const { order } = await buy({ items: { 'tillgate-test': 1 } });
    await shop.admin('POST', `/orders/${order.id}/cancel`, {});
    const lines = [{ productVariant: { stockLevels: [{ stockAllocated: 0 }] } }];
    await waitUntil(async () => expect((await orders())[0]).toMatchObject({ state: 'Cancelled', lines }));
  });

  test.each([false, true])('check-backend passes and leaves no order, with pricesIncludeTax %s', async (included) => {
    await graphql(`mutation { updateChannel(input: { id: 1, pricesIncludeTax: ${included} }) { __typename } }`);
    const standing = () => orders('state: { notEq: "Cancelled" }');
    const before = await standing();
    const flags = ['--timeout', '60', ...(included ? ['--code', 'SAVE15'] : [])];
    const { code, said } = await checkBackend(`${vendure.url}/tillgate`, secret, ...flags);
    expect(code, said).toBe(0);
    expect(said).toContain('calls: [quote, commit, lookup, cancel]');
    expect(await standing()).toEqual(before);
  });
});
