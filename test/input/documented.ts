// What makes a good request to each operation of the OpenAPI file, beyond the least that its schema asks for.
import { isRead } from '../../src/authority/tools.ts';
import { AIRLINE, inDays } from '../support/airline.ts';
import { CORP_POLICY, TRAVELLER } from '../support/company.ts';
import { uniqueName } from '../support/installation.ts';
import { PASSWORD, TestOperator, tokenIn } from '../support/operators.ts';
import { done, EMAIL, HOTEL, newest, someApproval, someCase, someFlight } from './scenes.ts';
import { PAYMENT, SESSION, TOOL_CALLS } from './tool-calls.ts';

/** `shops` are the kinds to try it in. `good` answers parts of the request, and for short an `id` in the path. */
const on = (shops, good, more) => ({ shops: [shops].flat(), good, ...more });

/** It changes how the shop sells, so it gets a shop of its own, and a buyer comes by after each change. */
const setting = (shops, good, more) => on(shops, good, { alters: true, ...more });

const naming = (shops, make, parts = () => ({})) =>
  on(shops, async (shop, mock) => {
    const made = await make(shop, mock);
    return { id: made.id, ...parts(made, shop) };
  });

const checkout = (shop) => shop.checkout();
const order = (shop) => shop.order();
const EVERY = ['gst', 'flights', 'stays'];
const withBody = (body) => () => ({ body });

const cart = async ({ agent }) => (await agent.call('POST', '/carts', { line_items: SESSION.line_items })).body;
const key = (shop) => done(shop, 'POST', '/keys', { name: 'Another' });
const invoice = async (shop) => newest(shop, `/invoices?order_id=${(await shop.order()).id}`);
const flight = () => ({ id: someFlight() });
const invite = (shop, email = `${uniqueName('operator')}@example.com`) =>
  done(shop, 'POST', '/operators', { email, role: 'read_only' }).then((invitation) => ({ ...invitation, email }));
const operator = async (shop) => ({ params: { email: (await invite(shop)).email } });
const source = (shop, mock) => done(shop, 'PUT', '/import-source', { url: mock.url }).then(() => ({}));
const card = { customer: 'cus_sandbox', payment_method: 'pm_card_visa', groups: ['employees'] };
const nights = { params: { property: HOTEL.id, room: HOTEL.rooms[0].id } };
const period = { from: inDays(30), to: inDays(33) };

const policy = (release) => async (shop) => {
  await done(shop, 'POST', '/policies/travel/versions', CORP_POLICY);
  await done(shop, 'POST', '/policies/travel/versions', { ...CORP_POLICY, ...release });
  return { id: 'travel' };
};

async function signedIn(shop) {
  const { cookie, email } = await TestOperator.of(shop, 'read_only');
  return { email, headers: { authorization: undefined, cookie, 'tillgate-console': '1' } };
}

async function delivery(shop, mock) {
  await shop.change({ webhooks: [{ url: mock.url, secret: 'the-secret' }] });
  return newest(shop, `/webhook_deliveries?order_id=${(await shop.order()).id}`);
}

async function feedRun(shop) {
  await shop.change({ feeds: { ...shop.document.feeds, acp: [{ id: 'partner', url: 'sandbox', api_key: 'key' }] } });
  return done(shop, 'POST', '/feeds/partner/runs');
}

function registration({ number }, { document }) {
  const irn = 'ab'.repeat(32);
  const data = JSON.stringify({
    SellerGstin: document.tax.gstin,
    DocNo: number,
    DocTyp: 'INV',
    TotInvVal: 28,
    Irn: irn,
  });
  const signed_qr_code = `e30.${Buffer.from(JSON.stringify({ data })).toString('base64url')}.${'sig'.repeat(230)}`;
  return { body: { irn, ack_no: 1, ack_date: '2027-01-02 14:05:00', signed_qr_code } };
}

const delegation = async (shop) => ({
  body: {
    payment_method: { type: 'card', number: '4242424242424242', exp_month: '1', exp_year: '60', cvc: '123' },
    allowance: {
      reason: 'one_time',
      max_amount: 10_000,
      currency: 'usd',
      checkout_session_id: (await shop.checkout()).id,
      merchant_id: shop.id,
      expires_at: '2060-01-01T00:00:00Z',
    },
  },
});

const tools = Object.entries(TOOL_CALLS).map(([name, [shops, input]]) => [
  `POST /v1/${name}`,
  on(shops, async (shop) => ({ body: await input(shop) }), { reads: isRead(name) }),
]);

/** `S` stands for /admin/v1/shops/{shop}. An operation that is not here needs nothing, and is tried in a shop of goods. */
export const DOCUMENTED = {
  ...Object.fromEntries(tools),
  'POST /checkout_sessions': on(['goods', 'gst'], withBody(SESSION)),
  'GET /checkout_sessions/{id}': naming(EVERY, checkout),
  'POST /checkout_sessions/{id}': naming(['goods', ...EVERY], checkout),
  'POST /checkout_sessions/{id}/complete': naming(EVERY, checkout, withBody(PAYMENT)),
  'POST /checkout_sessions/{id}/cancel': naming(['goods', 'flights'], checkout),
  'POST /carts': on('goods', withBody({ line_items: SESSION.line_items })),
  'GET /carts/{id}': naming('goods', cart),
  'PUT /carts/{id}': naming('goods', cart, withBody({ line_items: SESSION.line_items })),
  'POST /carts/{id}/cancel': naming('goods', cart),
  'POST /agentic_commerce/delegate_payment': on('goods', delegation),

  'POST /admin/v1/session': on('goods', async (shop) => {
    const { email, headers } = await signedIn(shop);
    return { headers, body: { email, password: PASSWORD } };
  }),
  'DELETE /admin/v1/session': on('goods', () => ({
    headers: { 'tillgate-console': '1', cookie: 'tillgate_console=a' },
  })),
  'POST /admin/v1/session/link': on('goods', async (shop) => ({
    headers: { 'tillgate-console': '1' },
    body: { token: tokenIn((await invite(shop)).url), password: PASSWORD },
  })),
  'POST /admin/v1/session/password': on('goods', async (shop) => ({
    headers: (await signedIn(shop)).headers,
    body: { current_password: PASSWORD, new_password: PASSWORD },
  })),

  'PUT S': setting(['goods', 'gst', 'flights'], (shop) => ({ body: shop.document })),
  'PATCH S': setting('goods', (shop) => ({ body: shop.document })),
  'POST S/keys/{id}/rotate': naming('goods', key),
  'DELETE S/keys/{id}': naming('goods', key),
  'POST S/operators': on('goods', withBody({ email: EMAIL, role: 'read_only' })),
  'PATCH S/operators/{email}': on('goods', operator),
  'DELETE S/operators/{email}': on('goods', operator),

  'POST S/products/import': setting(
    ['goods', 'gst'],
    withBody({
      id: 'mug',
      title: 'Mug',
      price: '10.00',
      stock: 9000,
      description: 'Tall',
      brand: 'Test',
      group_id: 'mugs',
      sale_price: '9',
      sale_starts_at: inDays(-1),
      sale_ends_at: `${inDays(9)}T10:00:00Z`,
      hsn: '6912',
      gtin: '4006381333931',
    }),
    { encoding: 'csv' },
  ),
  'GET S/imports/{id}': naming('goods', (shop) => newest(shop, '/imports')),
  'PUT S/import-source': setting('goods'),
  'GET S/import-source': setting('goods', source),
  'DELETE S/import-source': setting('goods', source),
  'POST S/import-source/run': setting('goods', source),
  'GET S/products/{id}': on('goods', () => ({ id: 'mug' })),
  'PATCH S/products/{id}': setting(['goods', 'gst'], () => ({
    id: 'mug',
    body: { price: 1000, stock: 9000, active: true },
  })),
  'POST S/products/bulk': setting(
    'goods',
    withBody({ updates: [{ id: 'mug', price: 1000, stock: 9000, active: true }] }),
  ),

  'GET S/airline': on('flights'),
  'PUT S/airline': setting('flights', withBody(AIRLINE)),
  'POST S/flights/import': setting(
    'flights',
    withBody({
      flight: 'TA1',
      origin: 'BOM',
      destination: 'DEL',
      departs: '06:00',
      arrives: '08:10',
      days: 'daily',
      from: inDays(0),
      until: inDays(300),
      aircraft: 'T1',
      economy: 4000,
    }),
    { encoding: 'csv' },
  ),
  'GET S/flights': on('flights'),
  'GET S/flights/{id}': naming('flights', flight),
  'POST S/flights/{id}/cancel': naming('flights', flight),
  'POST S/flights/{id}/retime': naming('flights', flight, ({ id }) => ({
    body: { departs_at: id.replace(/.*-(\d{4})(\d\d)(\d\d)/, '$1-$2-$3T15:00') },
  })),
  'POST S/flights/{id}/reinstate': naming('flights', (shop) =>
    done(shop, 'POST', `/flights/${someFlight()}/cancel`, {}),
  ),
  'GET S/stays': on('stays'),
  'PUT S/stays': setting('stays', withBody({ properties: [HOTEL] })),
  'GET S/stays/{property}/rooms/{room}/nights': on('stays', () => ({ ...nights, query: period })),
  'POST S/stays/{property}/rooms/{room}/nights': setting('stays', () => ({
    ...nights,
    body: { ...period, rate: 9000 },
  })),

  'GET S/orders/{id}': naming(EVERY, order),
  'GET S/orders/{id}/booking/pdf': naming(['flights', 'stays'], order),
  'GET S/orders/{id}/timeline': naming(EVERY, order),
  'GET S/orders/{id}/trace': naming('flights', order),
  'GET S/sessions/{id}': naming(EVERY, checkout),
  'GET S/sessions/{id}/timeline': naming(EVERY, checkout),
  'GET S/sessions/{id}/trace': naming('goods', checkout),
  'POST S/orders/{id}/fulfillments': naming(
    'goods',
    order,
    withBody({ status: 'shipped', line_items: [{ id: 'mug', quantity: 1 }] }),
  ),
  'POST S/orders/{id}/refunds': naming(EVERY, order, (_, shop) => ({
    body: shop.offer ? { amount: 1 } : { line_items: [{ id: 'mug', quantity: 1 }] },
  })),
  'POST S/orders/{id}/cancel': naming(EVERY, order),
  'POST S/orders/{id}/no-show': naming('flights', order),
  'GET S/invoices/{id}/pdf': naming('gst', invoice),
  'GET S/invoices/{id}/e-invoice': naming('gst', invoice),
  'POST S/invoices/{id}/registration': naming('gst', invoice, registration),
  'POST S/webhook_deliveries/{id}/replay': { ...naming('goods', delivery), alters: true },

  'GET S/cases/{id}': naming('flights', someCase),
  'POST S/cases/apply': naming('flights', someCase, ({ proposals }) => ({ body: { proposal_ids: [proposals[0].id] } })),
  'POST S/cases/{id}/resolution': naming('flights', someCase, withBody({ resolution: 'handled' })),
  'GET S/cases/{id}/runs': naming('flights', someCase),
  'POST S/cases/{id}/runs': naming('flights', someCase),
  'GET S/cases/{id}/runs/{run}/replay': naming('flights', someCase, ({ run_id }) => ({ params: { run: run_id } })),
  'GET S/approvals/{id}': naming('guarded', someApproval),
  'POST S/approvals/{id}/decision': naming('guarded', someApproval),

  'POST S/policies/{id}/versions': setting('company', () => ({ id: 'travel', body: CORP_POLICY })),
  'POST S/policies/{id}/trial': setting('company', async (shop) => ({
    ...(await policy({ draft: true })(shop)),
    body: { trial: [shop.agent.keyId] },
  })),
  'POST S/policies/{id}/promote': setting('company', policy({ draft: true })),
  'POST S/policies/{id}/rollback': setting('company', policy({})),
  'GET S/policies/{id}': on('company', () => ({ id: 'travel' })),
  'GET S/policies/{id}/replay': on('company', () => ({ id: 'travel' })),
  'POST S/travellers/import': setting(
    'company',
    withBody({
      email: TRAVELLER,
      first_name: 'Test',
      last_name: 'Traveller',
      date_of_birth: '1990-01-31',
      manager: EMAIL,
      cost_centre: 'A',
      groups: 'employees',
    }),
    { encoding: 'csv' },
  ),
  'PUT S/travellers/{email}': setting('company', () => ({ params: { email: TRAVELLER } })),
  'DELETE S/travellers/{email}': on('goods', async (shop) => {
    await done(shop, 'PUT', `/travellers/${EMAIL}`, { last_name: 'Traveller' });
    return { params: { email: EMAIL } };
  }),
  'POST S/payment-methods': setting('company', withBody(card)),
  'DELETE S/payment-methods/{id}': naming('goods', (shop) => done(shop, 'POST', '/payment-methods', card)),
  'POST S/erasures': setting('goods', withBody({ email: EMAIL })),
  'POST S/feeds/{id}/runs': setting('goods', (shop) => feedRun(shop).then(() => ({ id: 'partner' }))),
  'GET S/feed-runs/{id}': { ...naming('goods', feedRun), alters: true },
  'GET S/feeds/openai': on(['goods', 'flights', 'stays']),
};
