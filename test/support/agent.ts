import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { isRead } from '../../src/authority/tools.ts';
import { OPERATIONS } from '../../src/doors/operations/catalogue.ts';
import { faultsIn, NEWEST, specIsPresent, VERSIONS } from './acp-spec.ts';
import { send } from './http.ts';

export const ADDRESS = {
  name: 'Test Buyer',
  line_one: '1 Market St',
  city: 'San Francisco',
  state: 'CA',
  country: 'US',
  postal_code: '94105',
};

export const PASSED_3DS = {
  outcome: 'authenticated',
  outcome_details: {
    three_ds_cryptogram: 'AbCdEfGhIjKlMnOpQrStUvWxY0E=',
    electronic_commerce_indicator: '05',
    transaction_id: 'ds_transaction_1',
    version: '2.2.0',
  },
};

export const totalOf = (session, type = 'total') => session.totals.find((total) => total.type === type)?.amount;
export const codesOf = (session) => session.messages.flatMap((message) => message.code ?? []);

function expectConformance({ status, body }, version, path) {
  if (path.startsWith('/carts') && status < 400) {
    expect(faultsIn(body, version, 'Cart', 'cart')).toEqual([]);
  } else if (!path.includes('delegate_payment')) {
    const session = body.status === 'completed' ? 'CheckoutSessionWithOrder' : 'CheckoutSession';
    expect(faultsIn(body, version, status < 400 ? session : 'Error')).toEqual([]);
  } else if (status === 201) {
    expect(faultsIn(body, version, 'DelegatePaymentResponse', 'delegate_payment')).toEqual([]);
  } else {
    // This schema lists no code for a bad key, a bad header or an outage, so those are held to the flat shape alone.
    const aboutTheRequest = body.param || [409, 422, 429].includes(status);
    expect(faultsIn(body, version, 'Error', aboutTheRequest ? 'delegate_payment' : 'agentic_checkout')).toEqual([]);
  }
}

/** An ACP client that writes requests in its version's own words, and checks every answer against the official schema. */
export class Agent {
  constructor(server, key, version = NEWEST) {
    Object.assign(this, { server, key, version });
  }

  speaking(version) {
    return new Agent(this.server, this.key, version);
  }

  through(server) {
    return new Agent(server, this.key, this.version);
  }

  /** `key` is the idempotency key, new for each call unless given. Other options are headers. */
  async call(method, path, body, { key = randomUUID(), ...extra } = {}) {
    const headers = {
      authorization: `Bearer ${this.key}`,
      'api-version': this.version,
      'idempotency-key': method === 'POST' ? key : undefined,
      ...extra,
    };
    const response = await send(method, this.server.url + path, { body, headers });
    const asked = headers['api-version'] === '2025-09-12' ? VERSIONS[0] : headers['api-version'];
    if (specIsPresent) expectConformance(response, VERSIONS.includes(asked) ? asked : NEWEST, path);
    return response;
  }

  /** Calls an operation under /v1, and holds a good answer to its own schema. A write gets a new key unless given one. */
  async attempt(name, input = {}) {
    const { input: takes, output } = OPERATIONS.find((operation) => operation.name === name);
    const keyed = !isRead(name) && 'idempotency_key' in takes.shape;
    const response = await send('POST', `${this.server.url}/v1/${name}`, {
      body: keyed ? { idempotency_key: randomUUID(), ...input } : input,
      headers: { authorization: `Bearer ${this.key}` },
    });
    if (response.status === 200) expect(output.safeParse(response.body).error).toBeUndefined();
    return response;
  }

  /** The answer of an operation that is expected to succeed. */
  async use(name, input) {
    const { status, text, body } = await this.attempt(name, input);
    expect(status, text).toBe(200);
    return body;
  }

  /** `items` maps ids to quantities, and `shipping` is an option's id. Other fields are sent as they are. */
  wire({ items, address, shipping, ...rest }) {
    const lines = items && Object.entries(items).map(([id, quantity]) => ({ id, quantity }));
    if (this.version <= '2025-09-29') {
      return { items: lines, fulfillment_address: address, fulfillment_option_id: shipping, ...rest };
    }
    const modern = this.version >= '2026-01-30';
    const choice = { option_id: shipping, item_ids: [] };
    return {
      [modern ? 'line_items' : 'items']: lines,
      fulfillment_details: address === undefined ? undefined : { address },
      selected_fulfillment_options: shipping && [{ type: 'shipping', ...(modern ? choice : { shipping: choice }) }],
      ...rest,
    };
  }

  paymentData(token) {
    if (this.version < '2026-01-30') return { token, provider: 'stripe' };
    return { handler_id: 'card_tokenized', instrument: { type: 'card', credential: { type: 'spt', token } } };
  }

  /** One mug to California, unless told otherwise. */
  create(fields = {}, options) {
    return this.call(
      'POST',
      '/checkout_sessions',
      this.wire({ items: { mug: 1 }, address: ADDRESS, ...fields }),
      options,
    );
  }

  /** Creates a session and answers it. */
  async open(fields) {
    const { status, body } = await this.create(fields);
    expect(status, JSON.stringify(body)).toBe(201);
    return body;
  }

  get(id, options) {
    return this.call('GET', `/checkout_sessions/${id}`, undefined, options);
  }

  update(id, fields = {}, options) {
    return this.call('POST', `/checkout_sessions/${id}`, this.wire(fields), options);
  }

  complete(id, { token = 'spt_ok', ...rest } = {}, options) {
    return this.call(
      'POST',
      `/checkout_sessions/${id}/complete`,
      { payment_data: this.paymentData(token), ...rest },
      options,
    );
  }

  cancel(id, body, options) {
    return this.call('POST', `/checkout_sessions/${id}/cancel`, body, options);
  }

  /** Opens and completes a session, and answers it. */
  async buy(fields, payment) {
    return (await this.complete((await this.open(fields)).id, payment)).body;
  }
}
