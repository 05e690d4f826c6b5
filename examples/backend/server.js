// A whole backend for Tillgate, in memory. Run: BACKEND_SECRET=whsec_… node server.js
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

const webhook = new Webhook(process.env.BACKEND_SECRET);
const products = new Map([
  ['kettle', { title: 'Kettle', price: 3499, stock: 5 }],
  ['tillgate-test', { title: 'Test item', price: 199, stock: 100 }],
]);
const shipping = [
  { id: 'ground', title: 'Ground', price: 500, days: [3, 5] },
  { id: 'air', title: 'Air', price: 1500, days: [1, 2] },
];
// In a database, these are tables whose primary keys are the reference and the checkout's id. Nothing below awaits, so
// no two calls overlap. Yours will: write the outcome and the order in one transaction, and let that key settle races.
const outcomes = new Map();
const holds = new Map();

const sum = (parts, field) => parts.reduce((total, part) => total + part[field], 0);

function available(id, checkoutId) {
  const others = [...holds].filter(([holder, { until }]) => holder !== checkoutId && until > Date.now());
  const held = others.flatMap(([, { items }]) => items).filter((item) => item.id === id);
  return (products.get(id)?.stock ?? 0) - sum(held, 'quantity');
}

const inStock = (items, checkoutId) => items.every(({ id, quantity }) => quantity <= available(id, checkoutId));

function quote({ checkout_id, items, address, shipping_id, codes }) {
  const unknown = items.find(({ id }) => !products.has(id));
  if (unknown) return { status: 'unknown_item', id: unknown.id };
  const lines = items.map(({ id, quantity }) => {
    const { title, price } = products.get(id);
    const off = codes.includes('TEN') ? Math.round((price * quantity) / 10) : 0;
    const discounts = off > 0 ? [{ name: '10% off', code: 'TEN', amount: off }] : [];
    const net = price * quantity - off;
    const tax = { name: 'Sales tax', percent: 7.25, amount: Math.round((net * 725) / 10_000) };
    const taxes = address?.state === 'CA' ? [tax] : [];
    const total = net + sum(taxes, 'amount');
    return { id, quantity, title, available: available(id, checkout_id), unit_price: price, discounts, taxes, total };
  });
  const options = address?.country === 'US' ? shipping.map((option) => ({ ...option, total: option.price })) : [];
  const chosen = options.find(({ id }) => id === shipping_id) ?? options[0];
  const total = sum(lines, 'total') + (chosen?.total ?? 0);
  return { status: 'quoted', currency: 'usd', lines, shipping_options: options, shipping_id: chosen?.id, total };
}

function hold({ checkout_id, items, seconds }) {
  if (!inStock(items, checkout_id)) return { status: 'declined', message: 'It has just sold out.' };
  if (items.length === 0) holds.delete(checkout_id);
  else holds.set(checkout_id, { items, until: Date.now() + seconds * 1000 });
  return { status: 'held' };
}

function place(request) {
  const { checkout_id, lines, total, currency } = request;
  if (!inStock(lines, checkout_id)) return { status: 'declined', message: 'It has just sold out.' };
  const now = quote({ ...request, items: lines, shipping_id: request.shipping?.id });
  if (now.total !== total || now.currency !== currency) return { status: 'declined', message: 'The price has moved.' };
  for (const { id, quantity } of lines) products.get(id).stock -= quantity;
  holds.delete(checkout_id);
  const order_id = `order-${crypto.randomUUID()}`;
  console.log(`${order_id}: ${total} ${currency}${request.test ? ' (a test: ship nothing)' : ''}`);
  return { status: 'committed', order_id, total, currency, lines };
}

function lookup({ reference }) {
  const { lines: _, ...outcome } = outcomes.get(reference) ?? { status: 'not_found' };
  return { reference, ...outcome };
}

// A reference has one outcome for ever, so a decline is kept too.
function commit(request) {
  if (!outcomes.has(request.reference)) outcomes.set(request.reference, place(request));
  return lookup(request);
}

// An unknown reference is canceled too: its commit may still be on its way.
function cancel(request) {
  for (const { id, quantity } of outcomes.get(request.reference)?.lines ?? []) products.get(id).stock += quantity;
  outcomes.set(request.reference, { status: 'canceled' });
  return lookup(request);
}

const calls = new Map(Object.entries({ quote, hold, commit, lookup, cancel }));

const server = createServer(async (request, response) => {
  let message;
  try {
    // On the raw bytes. It also refuses a timestamp that is more than five minutes off.
    message = webhook.verify(await buffer(request), request.headers);
  } catch {
    return response.writeHead(401).end();
  }
  const call = calls.get(message?.type);
  if (!call) return response.writeHead(501).end();
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(call(message)));
});

server.listen(process.env.PORT ?? 4300, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
