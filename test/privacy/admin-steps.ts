import { expect } from 'vitest';
import { AIRLINE, flightId, inDays, SCHEDULE } from '../support/airline.ts';
import { pendingApproval } from '../support/approvals.ts';
import { administer, CARD, IN_MUMBAI, newTraveller } from '../support/emporium.ts';
import { GOA, ROOM } from '../support/hotels.ts';
import { uniqueName } from '../support/installation.ts';
import { TestOperator } from '../support/operators.ts';
import { advanceClock, PRODUCTS } from '../support/shop.ts';
import { waitUntil } from '../support/tillgate.ts';
import { book, CONTACT } from '../support/trips.ts';

export const SHOP = '/admin/v1/shops/:shop';

/** The id of its hotel and of its feed, which no other shop has. */
export const slugOf = (shop) => shop.id.replace('_', '-');

const FILE = { 'content-type': 'application/octet-stream' };
const BUSINESS = { email: CONTACT.email, company: { name: 'Buyer Traders', tax_id: '29AAGCB7383J1Z4' } };
const IRN = 'ab'.repeat(32);

const firstOf = (shop, path, wanted = () => true) =>
  waitUntil(async () => {
    const found = (await administer(shop, 'GET', path)).data.find(wanted);
    expect(found, path).toBeDefined();
    return found;
  });

async function order(shop) {
  const { id, order } = await shop.agent.buy({ address: IN_MUMBAI, buyer: BUSINESS });
  return { id: order.id, found: order.id, session: id, key_id: shop.agent.keyId };
}

const session = async (shop) => ({ id: (await order(shop)).session });
const key = async (shop) => ({ id: (await shop.newAgent()).keyId });
const booking = (day) => async (shop) => ({
  id: (await book(shop.agent, { passengers: [newTraveller()], legs: [['BOM', 'DEL', inDays(day), 'TA1']] })).id,
});
const flight = (day) => async () => ({ id: flightId('TA3', inDays(day)), day: inDays(day) });
const operator = async (shop) => ({ email: (await TestOperator.of(shop, 'operator')).email });
const room = async (shop) => ({ property: slugOf(shop), room: ROOM.id });
const newest = (list) => async (shop) => ({ id: (await firstOf(shop, `/${list}`)).id });

/** An order, once a list has something about it. */
const listed = (path) => async (shop) => {
  const ids = await order(shop);
  const named = (entry) => [entry.id, entry.order_id].includes(ids.id) || entry.id === ids.session;
  return { ...ids, entry: await firstOf(shop, path, named) };
};
const entryIn = (path) => async (shop) => (await listed(path)(shop)).entry;
const sessionListed = async (shop) => {
  const ids = await listed('/sessions')(shop);
  return { ...ids, found: ids.session };
};

async function product(shop) {
  const id = uniqueName('product');
  await administer(shop, 'POST', '/products/import', `${PRODUCTS}${id},Thing,1.00,5,\n`, FILE);
  return { id };
}

async function canceledFlight(shop) {
  const { id } = await flight(72)();
  await administer(shop, 'POST', `/flights/${id}/cancel`, {});
  return { id };
}

async function approval(shop) {
  await (await shop.newAgent({ policy: { approval_above: 1 } })).buy({ address: IN_MUMBAI });
  return { id: (await pendingApproval(shop)).id };
}

async function denied(shop) {
  const agent = await shop.newAgent({ policy: { per_order_max: 1 } });
  const { id } = await agent.open({ address: IN_MUMBAI });
  await agent.complete(id);
  const found = await firstOf(shop, '/cases', (each) => each.checkout_session_id === id && each.run_id);
  return { id: found.id, run: found.run_id, proposal: found.proposals[0].id };
}

async function policy(shop) {
  const id = uniqueName('policy');
  for (const per_order_max of [1000, 2000])
    await administer(shop, 'POST', `/policies/${id}/versions`, { per_order_max });
  return { id, credential: (await key(shop)).id };
}

async function traveller(shop) {
  const email = `${uniqueName('traveller')}@example.com`;
  await administer(shop, 'PUT', `/travellers/${email}`, { last_name: 'Traveller' });
  return { email };
}

const storedCard = async (shop) => administer(shop, 'POST', '/payment-methods', { ...CARD, groups: ['staff'] });

function registrationOf({ number, total, seller }) {
  const data = JSON.stringify({ SellerGstin: seller, DocNo: number, DocTyp: 'INV', TotInvVal: total / 100, Irn: IRN });
  const signed_qr_code = `e30.${Buffer.from(JSON.stringify({ data })).toString('base64url')}.c2lnbmVk`;
  return { irn: IRN, ack_no: 1, ack_date: '2027-01-02 14:05:00', signed_qr_code };
}

/** `route` is under a shop, and may end with a query. A third word names the field of its body that takes an id. */
function step(route, arrange, body = undefined, options = {}) {
  const [method, path, field] = route.split(' ');
  const [url, query = ''] = path.split('?');
  const filter = /(\w+)=:/.exec(query)?.[1];
  return {
    name: [method, SHOP + url, field ?? (options.filters && filter)].filter(Boolean).join(' '),
    arrange,
    ask: (shop, ids) =>
      shop.admin(
        method,
        path.replace(/:(\w+)/g, (_, name) => ids[name]),
        typeof body === 'function' ? body(ids) : body,
        { 'idempotency-key': ids.key },
      ),
    ...options,
  };
}

const filter = (route, arrange) => step(route, arrange, undefined, { filters: true });
const NIGHTS = { from: inDays(10), to: inDays(11) };

/** What one shop's path does with another's ids. */
export const adminSteps = (server) => [
  step('POST /keys/:id/rotate', key, {}),
  step('DELETE /keys/:id', key),
  step('POST /keys policy', policy, ({ id }) => ({ name: 'Bound', policy: id })),
  step('PATCH /operators/:email', operator, { role: 'owner' }),
  step('DELETE /operators/:email', operator),
  filter('GET /audit?subject_id=:id', async (shop) => {
    const { id } = await key(shop);
    await administer(shop, 'DELETE', `/keys/${id}`);
    return { id, found: id };
  }),
  step('GET /imports/:id', newest('imports')),
  step('GET /products/:id', product),
  step('PATCH /products/:id', product, { stock: 0 }),
  step('GET /flights/:id', flight(70)),
  step('POST /flights/:id/cancel', flight(70), {}),
  step('POST /flights/:id/retime', flight(71), ({ day }) => ({ departs_at: `${day}T18:30:00` })),
  step('POST /flights/:id/reinstate', canceledFlight, {}),
  step(`GET /stays/:property/rooms/:room/nights?${new URLSearchParams(NIGHTS)}`, room),
  step('POST /stays/:property/rooms/:room/nights', room, { ...NIGHTS, stock: 1 }),
  ...['orders', 'orders.csv'].flatMap((list) => [
    filter(`GET /${list}?key_id=:key_id`, listed('/orders')),
    filter(`GET /${list}?query=:id`, listed('/orders')),
  ]),
  ...['sessions', 'sessions.csv'].flatMap((list) => [
    filter(`GET /${list}?key_id=:key_id`, sessionListed),
    filter(`GET /${list}?query=:session`, sessionListed),
  ]),
  ...['', '/timeline', '/trace'].flatMap((part) => [
    step(`GET /orders/:id${part}`, order),
    step(`GET /sessions/:id${part}`, session),
  ]),
  step('GET /orders/:id/booking/pdf', booking(60)),
  step('POST /orders/:id/fulfillments', order, { status: 'shipped' }),
  step('POST /orders/:id/refunds', order, { amount: 100 }),
  step('POST /orders/:id/cancel', order, {}),
  filter('GET /invoices?order_id=:id', listed('/invoices')),
  step('GET /invoices/:id/pdf', entryIn('/invoices')),
  step('GET /invoices/:id/e-invoice', entryIn('/invoices')),
  step(
    'POST /invoices/:id/registration',
    async (shop) => ({ ...(await entryIn('/invoices')(shop)), seller: shop.document.tax.gstin }),
    registrationOf,
  ),
  filter('GET /webhook_deliveries?order_id=:id', listed('/webhook_deliveries')),
  step('POST /webhook_deliveries/:id/replay', entryIn('/webhook_deliveries'), {}),
  step('GET /cases/:id', denied),
  step('GET /cases/:id/runs', denied),
  step('POST /cases/:id/runs', denied, {}),
  step('GET /cases/:id/runs/:run/replay', denied),
  step('POST /cases/:id/resolution', denied, { resolution: 'handled' }),
  step(
    'POST /cases/apply proposal_ids',
    async (shop) => ({ ...(await denied(shop)), found: '"applied"' }),
    ({ proposal }) => ({ proposal_ids: [proposal] }),
    { filters: true },
  ),
  step('GET /approvals/:id', approval),
  step('POST /approvals/:id/decision', approval, { decision: 'approve' }),
  step('GET /policies/:id', policy),
  step('GET /policies/:id/replay', policy),
  step('POST /policies/:id/trial trial', policy, ({ credential }) => ({ trial: [credential] })),
  step('POST /policies/:id/promote', policy, { version: 1 }),
  step('POST /policies/:id/rollback', policy, {}),
  step(
    'POST /policies/:id/versions trial',
    async (shop) => ({ id: 'tried', credential: (await key(shop)).id }),
    ({ credential }) => ({ trial: [credential] }),
  ),
  step('DELETE /travellers/:email', traveller),
  step('POST /payment-methods credentials', key, ({ id }) => ({ ...CARD, credentials: [id] })),
  step('DELETE /payment-methods/:id', storedCard),
  step('POST /feeds/:id/runs', async (shop) => ({ id: slugOf(shop) }), {}),
  step('GET /feed-runs/:id', newest('feed-runs')),
  // Last, since its flight has to leave.
  step('POST /orders/:id/no-show', booking(2), {}, { beforehand: () => advanceClock(server, 3 * 86_400) }),
];

/** Writes that a shop may make with the very names that another uses: each route, its path and its body. */
export const namesakes = ({ document }, neighbour) =>
  [
    ['PUT ', '', neighbour.document],
    ['PATCH ', '', { name: document.name }],
    ['POST /keys', '/keys', { name: 'Test agent' }],
    ['POST /operators', '/operators', { email: CONTACT.email, role: 'owner' }],
    ['POST /products/import', '/products/import', 'id,title,price,stock\nmug,Cup,1.00,0\n', FILE],
    ['POST /products/bulk', '/products/bulk', { updates: [{ id: 'mug', stock: 1 }] }],
    ['PUT /import-source', '/import-source', { url: `${neighbour.server.url}/healthz` }],
    ['POST /import-source/run', '/import-source/run', {}],
    ['DELETE /import-source', '/import-source'],
    ['PUT /airline', '/airline', AIRLINE],
    ['POST /flights/import', '/flights/import', SCHEDULE, FILE],
    ['PUT /stays', '/stays', { properties: [GOA] }],
    ['POST /policies/:id/versions', '/policies/tried/versions', { per_order_max: 1 }],
    ['POST /travellers/import', '/travellers/import', `email,name\n${CONTACT.email},Test Namesake\n`, FILE],
    ['PUT /travellers/:email', `/travellers/${CONTACT.email}`, { last_name: 'Namesake' }],
    ['POST /erasures', '/erasures', { email: CONTACT.email }],
  ].map(([route, ...request]) => ({
    name: route.replace(' ', ` ${SHOP}`),
    request: [route.split(' ')[0], ...request],
  }));
