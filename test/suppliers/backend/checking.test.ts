import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { backendOpenApi } from '../../../src/suppliers/http/openapi.ts';
import { checkBackend, newSecret, spawnBackend, useBackends } from './rig.ts';

const backends = useBackends();
const EXAMPLE = readFileSync('examples/backend/server.js', 'utf8');

/** Checks the example backend, with each piece of its source replaced by the one after it. */
async function checkExample(edits = [], ...flags) {
  let source = EXAMPLE;
  for (let index = 0; index < edits.length; index += 2) {
    expect(source).toContain(edits[index]);
    source = source.replace(edits[index], edits[index + 1]);
  }
  const secret = newSecret();
  const backend = await spawnBackend(process.execPath, ['--input-type=module', '-e', source], {
    BACKEND_SECRET: secret,
  });
  onTestFinished(backend.stop);
  return { ...(await checkBackend(backend.url, secret, ...flags)), orders: backend.lines.slice(1) };
}

test('the committed contract is what the schemas describe, and every reference in it leads somewhere', () => {
  const text = readFileSync('openapi/backend.json', 'utf8');
  const document = JSON.parse(text);
  expect(document, 'It is stale. Run: npm run openapi').toEqual(backendOpenApi());
  const lost = text
    .match(/(?<="\$ref": "#\/)[^"]+/g)
    .filter((ref) => !ref.split('/').reduce((at, key) => at?.[key], document));
  expect(lost).toEqual([]);
});

test('the example backend passes every check, and is told that each order is a test', async () => {
  const { code, said, orders } = await checkExample([], '--code', 'ten');
  expect(code, said).toBe(0);
  expect(said).not.toContain('not tried');
  expect(said).toContain('calls: [quote, hold, commit, lookup, cancel]');
  expect(new Set(orders.map((line) => line.endsWith('(a test: ship nothing)')))).toEqual(new Set([true]));
});

test('the simulator passes too, and is left with no order, no hold and all its stock', async () => {
  const { url, secret, store } = backends.account();
  const { code, said } = await checkBackend(url, secret, '--item', 'kettle', '--code', 'FIVEOFF');
  expect(code, said).toBe(0);
  expect(store.orders.size).toBeGreaterThan(0);
  expect([store.ledger(), store.holds.size, store.catalogue.get('kettle').stock]).toEqual([[], 0, 5]);
});

const VERIFY = 'webhook.verify(await buffer(request), request.headers)';
const ONCE = 'if (!outcomes.has(request.reference)) outcomes.set(request.reference, place(request));';
const AWAITED = [
  'JSON.stringify(call(message))',
  'JSON.stringify(await call(message))',
  'function commit',
  'async function commit',
];
const SLOW_WRITE = `if (!outcomes.has(request.reference)) {
  await new Promise((done) => setTimeout(done, 300));
  outcomes.set(request.reference, place(request));
}`;
const NO_WINDOW = `await buffer(request).then((body) => {
  const { 'webhook-id': id, 'webhook-timestamp': at, 'webhook-signature': given } = request.headers;
  if (webhook.sign(id, new Date(at * 1000), body) !== given) throw new Error();
  return JSON.parse(body);
})`;

test.each([
  ['verifies nothing', [VERIFY, 'JSON.parse(await buffer(request))'], /with no signature got 200. Verify every/],
  ['takes old signatures', [VERIFY, NO_WINDOW], /ten minutes old got 200. Answer 401 when webhook-timestamp/],
  [
    'verifies its own encoding',
    ['await buffer(request)', 'JSON.stringify(JSON.parse(await buffer(request)))'],
    /Verify the bytes that came/,
  ],
  [
    'orders again on a repeat',
    ['!outcomes.has(request.reference)', "outcomes.get(request.reference)?.status !== 'canceled'"],
    /and the repeat the order .* Store the outcome.*cancel them by hand:\n {2}order-/s,
  ],
  ['checks, waits, then writes', [ONCE, SLOW_WRITE, ...AWAITED], /a unique key.*cancel them by hand/s],
  [
    'loses its orders in a look-up',
    [
      'commit, lookup,',
      "commit, lookup: ({ reference }) => lookup({ reference }).order_id ? { reference, status: 'not_found' } : lookup({ reference }),",
    ],
    /FAIL After a lost reply.*\n.*The look-up says not_found/,
  ],
  [
    'forgets the cancel of an unknown reference',
    [
      'function cancel(request) {',
      "function cancel(request) { if (!outcomes.has(request.reference)) return { ...request, status: 'canceled' };",
    ],
    /FAIL A commit that arrives after its cancel.*\n.*which nobody would pay for/,
  ],
  [
    'leaves shipping out of its total',
    [' + (chosen?.total ?? 0)', ''],
    /its total is 213, but its lines and shipping add up to 713/,
  ],
  [
    'writes decimals',
    ['unit_price: price', 'unit_price: price / 100'],
    /lines\[0\].unit_price: must be a whole number/,
  ],
  ['ignores the choice of shipping', ['id === shipping_id', 'false'], /chose the shipping "air", and it has "ground"/],
  ['takes any price', ['now.total !== total', 'false'], /off by 1 gave the order .* Price the order again/],
  ['oversells', ['!inStock(lines, checkout_id)', 'false'], /101 units gave the order .* Check stock/],
  [
    'forgets a decline',
    ['!outcomes.has(request.reference)', "(outcomes.get(request.reference)?.status ?? 'declined') === 'declined'"],
    /was declined later gave the order/,
  ],
  ['answers 404 for what it lacks', ['hold, commit', 'commit', '501', '404'], /answered hold with 404.*or 501/],
])('a backend that %s fails, and is told what to mend', async (_, edits, advice) => {
  const { code, said } = await checkExample(edits);
  expect(said).toMatch(advice);
  expect(code).toBe(1);
});

test('once a cancel has failed no more orders are made, and the one that stands is named', async () => {
  const edits = [
    'function cancel(request) {',
    'function cancel(request) { if (lookup(request).order_id) return lookup(request);',
  ];
  const { code, said, orders } = await checkExample(edits);
  expect([code, orders.length]).toEqual([1, 1]);
  expect(said).toContain(`cancel them by hand:\n  ${orders[0].split(':')[0]}\n`);
});

test('a backend without cancel gets no order until that is allowed, and then each is named', async () => {
  const { url, secret, store } = backends.account(['commit']);
  expect(await checkBackend(url, secret)).toMatchObject({ code: 1, said: expect.stringContaining('--leave-orders') });
  expect(store.ledger()).toEqual([]);
  const { code, said } = await checkBackend(url, secret, '--leave-orders');
  expect(code, said).toBe(0);
  expect(said.match(/SIM-\d+/g)).toEqual(store.ledger().map(({ id }) => id));
  expect(said).toContain('calls: [commit]');
});

test('a mistake in the command is named', async () => {
  const { url, secret } = backends.account();
  for (const [args, advice] of [
    [[url, newSecret()], 'It answered 401. Check the secret'],
    [[url, 'hunter2'], '--secret must be 24 to 64 bytes in base64'],
    [['shop.example', secret], 'The URL must start with https://'],
    [[url, secret], 'It has no item "tillgate-test". Make a product with that id, or name one of yours with --item.'],
    [[url, secret, '--address', 'Somewhere'], '--address must be "street, city'],
  ]) {
    expect(await checkBackend(...args)).toMatchObject({ code: 1, said: expect.stringContaining(advice) });
  }
});
