import { discoverOAuthServerInfo } from '@modelcontextprotocol/client';
import Fastify from 'fastify';
import { beforeAll, describe, expect, it, onTestFinished, test } from 'vitest';
import { mountTillgate, type PaymentProvider, type Supplier } from '../../src/index.ts';
import { startStripeSimulator } from '../../src/sandbox/stripe/simulator.ts';
import { executablePath } from '../browser/chromium.ts';
import { useConsole } from '../browser/console.ts';
import { see } from '../browser/demo.ts';
import { Connector } from '../oauth/connector.ts';
import { Agent } from '../support/agent.ts';
import { freePort } from '../support/free-port.ts';
import { send } from '../support/http.ts';
import { newInstallation } from '../support/installation.ts';
import { admin, PRODUCTS, TestShop } from '../support/shop.ts';

test('an app mounts Tillgate beside its own routes, and sells through its own provider and supplier', async () => {
  const paid = new Map();
  const booked = [];
  const provider = {
    name: 'credits',
    title: 'Store credit',
    needs: [],
    keyLifetimeMs: Infinity,
    stepMinor: () => 1,
    cards: {
      async charge({ attemptId: id, amountMinor, currency }) {
        paid.set(id, { status: 'succeeded', reference: id, paymentId: id, amountMinor, currency });
        return paid.get(id);
      },
    },
    find: async ({ attemptId }) => paid.get(attemptId) ?? { status: 'absent' },
  } as PaymentProvider;
  const warehouse = {
    title: 'The warehouse',
    bookingTimeoutMs: 1000,
    goods: {},
    book: async ({ reference }) => ({ status: 'booked', reference: `W${booked.push(reference)}` }),
  } as Supplier;

  const { env, remove } = await newInstallation();
  const app = Fastify().post('/echo', async ({ body }) => body);
  onTestFinished(() => app.close().then(remove));
  await expect(mountTillgate(app, { env })).rejects.toThrow('TILLGATE_PUBLIC_URL');
  const elsewhere = { ...env, TILLGATE_PUBLIC_URL: 'https://app.example' };
  await expect(mountTillgate(app, { prefix: '/shop', env: elsewhere })).rejects.toThrow('TILLGATE_PUBLIC_URL');
  await mountTillgate(app, {
    prefix: '/shop',
    env: { ...env, TILLGATE_PUBLIC_URL: 'https://app.example/shop', LOG_LEVEL: 'silent' },
    adapters: (shopId) => ({
      providers: [{ provider, live: shopId === 'real', account: 'ledger' }],
      suppliers: { warehouse: { live: false, account: 'warehouse', open: () => warehouse } },
    }),
  });
  const origin = await app.listen({ host: '127.0.0.1', port: 0 });
  const server = { url: `${origin}/shop` };
  expect((await send('POST', `${origin}/echo`, { body: { own: true } })).body).toEqual({ own: true });

  const document = { name: 'Test Shop', currency: 'usd', country: 'US' };
  expect((await admin(server, 'PUT', '/shops/real', document)).body.message).toContain('refuses live keys');
  expect((await admin(server, 'PUT', '/shops/own', document)).status).toBe(200);
  await admin(server, 'POST', '/shops/own/products/import', PRODUCTS, { 'content-type': 'application/octet-stream' });
  const agent = new Agent(server, (await admin(server, 'POST', '/shops/own/keys', { name: 'Test' })).body.secret);
  const { order } = await agent.buy({ items: { ebook: 1 }, buyer: { email: 'buyer@example.com' } });

  expect([...paid.values()]).toMatchObject([{ amountMinor: 800, reference: booked[0] }]);
  expect((await send('GET', order.permalink_url.replace('https://app.example', origin))).text).toContain('E-book');
  expect((await admin(server, 'GET', '/shops/own/reconciliation')).body).toMatchObject({
    providers: [{ provider: 'credits', payments: 1, orders: 1 }],
    findings: [],
  });
});

describe('under a prefix', () => {
  const app = Fastify({ forceCloseConnections: true });
  let origin: string;
  let shop: TestShop;
  beforeAll(async () => {
    const [{ env, remove }, stripe, port] = await Promise.all([newInstallation(), startStripeSimulator(), freePort()]);
    origin = `http://127.0.0.1:${port}`;
    const server = { url: `${origin}/shop` };
    await mountTillgate(app, {
      prefix: '/shop',
      env: { ...env, TILLGATE_PUBLIC_URL: server.url, LOG_LEVEL: 'silent' },
    });
    await app.listen({ host: '127.0.0.1', port });
    shop = await TestShop.open(server, stripe);
    return () => Promise.all([app.close().then(remove), stripe.close()]);
  });

  it('clients find ACP and OAuth at the root of the host, and sign in', async () => {
    expect((await send('GET', `${origin}/.well-known/acp.json`)).body.api_base_url).toBe(shop.server.url);
    const connector = await Connector.at(shop);
    expect(await discoverOAuthServerInfo(connector.resource)).toMatchObject({
      resourceMetadata: { resource: connector.resource },
      authorizationServerMetadata: { issuer: shop.server.url },
    });
    expect(await connector.statusWith(await connector.connect())).toBe(200);
  });

  it('the API reference finds its files', async () => {
    const [, script] = /<script src="(.+?)"/.exec((await send('GET', `${shop.server.url}/docs`)).text);
    expect((await send('GET', new URL(script, `${shop.server.url}/docs`))).status).toBe(200);
  });

  describe.skipIf(!executablePath)('an operator', () => {
    const { signIn } = useConsole();

    it('opens a screen of the console by its address', async () => {
      const { page } = await signIn(shop, 'owner', '/products');
      await see(page, 'E-book');
      expect(page.url()).toBe(`${shop.server.url}/console/${shop.id}/products`);
    });
  });
});
