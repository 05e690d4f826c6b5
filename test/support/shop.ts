import { expect } from 'vitest';
import { Agent } from './agent.ts';
import { send } from './http.ts';
import { ADMIN_KEY, uniqueName } from './installation.ts';

export const PRODUCTS = `id,title,price,stock,digital
mug,Mug,10.00,,
lamp,Lamp,25.00,3,
ebook,E-book,8.00,,yes
`;

/** A mug to California comes to 1000 + 500 shipping + 83 tax. */
export const MUG_TOTAL = 1583;

const DOCUMENT = {
  name: 'Test Shop',
  currency: 'usd',
  country: 'US',
  links: { terms_of_use: 'https://shop.example/terms', privacy_policy: 'https://shop.example/privacy' },
  tax: { rates: [{ country: 'US', state: 'CA', percent: '8.25', name: 'Sales tax' }] },
  shipping: [
    { id: 'standard', title: 'Standard', amount: 500, countries: ['US'], days: [3, 5] },
    { id: 'express', title: 'Express', amount: 1500, countries: ['US'], days: [1, 2] },
  ],
};

export const admin = (server, method, path, body, headers) =>
  send(method, `${server.url}/admin/v1${path}`, {
    body,
    headers: { authorization: `Bearer ${ADMIN_KEY}`, ...headers },
  });

/** A shop of its own for one test, with its own account at the Stripe simulator. It gets no webhooks unless sent them. */
export class TestShop {
  constructor(server, stripe, fields) {
    this.server = server;
    this.stripe = stripe;
    this.id = uniqueName('shop');
    this.stripeKey = `sk_test_${this.id}`;
    const settings = { secret_key: this.stripeKey, webhook_secret: 'whsec_test', api_base: stripe.url };
    this.document = { ...DOCUMENT, ...fields, payments: { stripe: settings, ...fields.payments } };
  }

  /** `products` is a product file and `key` the first key's settings. Other fields replace the shop document's. */
  static async open(server, stripe, { products = PRODUCTS, key, ...fields } = {}) {
    const shop = new TestShop(server, stripe, fields);
    await shop.change({});
    expect((await shop.import(products)).body.skipped).toEqual([]);
    shop.agent = await shop.newAgent(key);
    return shop;
  }

  admin(method, path, body, headers) {
    return admin(this.server, method, `/shops/${this.id}${path}`, body, headers);
  }

  async change(fields) {
    Object.assign(this.document, fields);
    const { status, text } = await this.admin('PUT', '', this.document);
    expect(status, text).toBe(200);
  }

  import(file, headers) {
    return this.admin('POST', '/products/import', file, { 'content-type': 'application/octet-stream', ...headers });
  }

  async newAgent(settings) {
    const { status, text, body } = await this.admin('POST', '/keys', { name: 'Test agent', ...settings });
    expect(status, text).toBe(201);
    return Object.assign(new Agent(this.server, body.secret), { keyId: body.id, shopId: this.id });
  }

  async list(what) {
    return (await this.admin('GET', `/${what}?limit=1000`)).body.data;
  }

  async stock(id) {
    return (await this.admin('GET', `/products/${encodeURIComponent(id)}`)).body.stock;
  }

  /** What Stripe has been asked for, and what it has taken, by its own ledger. */
  intents() {
    return this.stripe.paymentIntents(this.stripeKey);
  }

  charges() {
    return this.intents().filter((intent) => intent.status === 'succeeded');
  }

  refunds() {
    return this.stripe.refunds(this.stripeKey);
  }

  /** Injects a fault into this shop's next call to Stripe: by default, its next charge. */
  fault(effect, target) {
    return this.stripe.inject(
      { method: 'POST', path: '/v1/payment_intents', account: this.stripeKey, ...target },
      effect,
    );
  }

  events() {
    return this.stripe.events(this.stripeKey);
  }

  deliver(event, server = this.server) {
    return this.stripe.deliver(event, { url: `${server.url}/webhooks/stripe/${this.id}`, secret: 'whsec_test' });
  }
}

export async function advanceClock(server, seconds) {
  expect((await admin(server, 'POST', '/sandbox/clock', { advance_seconds: seconds })).status).toBe(200);
}
