// Long carts, many shops, and a database with years in it.
import pg from 'pg';
import { interleave, type Load, measure, median, PRODUCT_COUNT, ratioOf, type Target } from '../load.ts';
import { openShop } from '../shop.ts';
import { type Rig, warmTillgate, warmUp } from './rig.ts';

const CARTS = [1, 25, 50, 100];
const SHOPS = 1000;
const PRODUCTS_IN_A_SMALL_SHOP = 8;
const JOURNAL_ROWS = 10_000_000;
const ORDERS = 1_000_000;
const PRODUCTS = 1_000_000;

export async function longCarts(rig: Rig) {
  const target = await warmTillgate(rig);
  const rates = await interleave(
    CARTS.map((lines): [Target, Load] => [target, { ...rig.load, lines }]),
    rig.rounds,
  );
  const costs = rates.map((each) => 1e6 / median(each));
  return CARTS.map((lines, index) => ({
    lines,
    'µs a checkout': Math.round(costs[index] ?? 0),
    'µs a further line': index === 0 ? null : Math.round(((costs[index] ?? 0) - (costs[0] ?? 0)) / (lines - 1)),
  }));
}

export async function manyShops(rig: Rig) {
  const one = await warmTillgate(rig);
  const keys: string[] = [];
  for (let shop = 0; shop < SHOPS; shop++)
    keys.push(await openShop(one, `shop${shop}`, one.providerUrl, PRODUCTS_IN_A_SMALL_SHOP));
  const load = { ...rig.load, products: PRODUCTS_IN_A_SMALL_SHOP };
  await warmUp({ ...one, keys }, load);
  await warmUp({ ...one, keys }, load);
  const [single, many] = await interleave(
    [
      [one, load],
      [{ ...one, keys }, load],
    ],
    rig.rounds,
  );
  return [{ shops: SHOPS, 'of one shop': ratioOf(many, single) }];
}

/** Older ids than any that the server makes. Keys are hashes, so new ones land all over their index, as they would. */
const oldId = (prefix: string, n: string) =>
  `'${prefix}_' || lpad(to_hex(${n}), 12, '0') || left(md5((${n})::text), 20)`;

// The rows are short, as only the indexes are read. Each order and attempt has a sale's journal rows.
const FILL = [
  `INSERT INTO journal (key, session_id, revision, shop_id, actor, operation, kind, state, created_at)
    SELECT left(encode(sha256(n::text::bytea), 'base64'), 27), ${oldId('cs', 'n / 10')}, n % 10, 'old', 'key', 'update', 'session', '{}', now()
    FROM generate_series(0, ${JOURNAL_ROWS - 1}) n`,
  `INSERT INTO orders (id, shop_id, session_id, total_minor, currency, sale, created_at)
    SELECT ${oldId('ord', 'n')}, 'old', ${oldId('cs', 'n')}, 1000, 'usd', '{}', now() FROM generate_series(1, ${ORDERS}) n`,
  `INSERT INTO attempts (id, shop_id, session_id, revision, provider, paid_by, amount_minor, currency, step, leased_until, due_at, created_at, started_at, ended_at)
    SELECT ${oldId('att', 'n')}, 'old', ${oldId('cs', 'n')}, 2, 'stripe', 'token', 1000, 'usd', 'paid', now(), now(), now(), now(), now()
    FROM generate_series(1, ${ORDERS}) n`,
  `INSERT INTO products (shop_id, id, title, options, price_minor, counter_id, digital)
    SELECT 'bench', 'sku_' || n, 'Product ' || n, '[]', 500, 'stock:sku_' || n, false FROM generate_series(${PRODUCT_COUNT}, ${PRODUCTS - 1}) n`,
  `INSERT INTO counters (shop_id, id, capacity)
    SELECT 'bench', 'stock:sku_' || n, 1000 FROM generate_series(${PRODUCT_COUNT}, ${PRODUCTS - 1}) n`,
  'VACUUM ANALYZE',
  'CHECKPOINT',
];

export async function fullDatabase(rig: Rig) {
  const [empty, full] = [await warmTillgate(rig), await warmTillgate(rig)];
  const client = new pg.Client(full.databaseUrl);
  await client.connect();
  for (const sql of FILL) await client.query(sql);
  await client.end();
  await measure(full, rig.load);
  const [emptyRates, fullRates, coldRates] = await interleave(
    [
      [empty, rig.load],
      [full, rig.load],
      [full, { ...rig.load, products: PRODUCTS }],
    ],
    rig.rounds,
  );
  return [
    { 'products bought from': PRODUCT_COUNT, 'of an empty database': ratioOf(fullRates, emptyRates) },
    { 'products bought from': PRODUCTS, 'of an empty database': ratioOf(coldRates, emptyRates) },
  ];
}
