import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import pg from 'pg';
import { Secrets } from '../src/platform/secrets.ts';
import { LEFT_TO_SERVER, seed } from './console-seed.ts';
import { measure, median } from './load.ts';
import { Servers } from './servers.ts';

const { values } = parseArgs({ options: { orders: { type: 'string', default: '1000000' } } });
const LIMIT_MS = 200;
const ROUNDS = 7;

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
const secondsSince = (startMs: number) => ((performance.now() - startMs) / 1000).toFixed(0);

const pathsFor = (order: Record<string, string>, rareKey: string) => [
  '/overview?days=30',
  '/overview?days=366',
  '/orders',
  '/orders?status=canceled',
  '/orders?status=shipped',
  `/orders?key_id=${rareKey}`,
  `/orders?key_id=${rareKey}&status=canceled`,
  `/orders?from=${daysAgo(200)}&to=${daysAgo(190)}`,
  `/orders?query=${order.id}`,
  `/orders?query=${order.payment_reference}`,
  `/orders?query=${order.email}`,
  '/orders?query=mail2.example',
  `/orders?query=mail2.example&key_id=${rareKey}`,
  '/orders?query=mail2.example&status=shipped',
  '/orders?query=mail2.example&status=canceled',
  '/orders?query=First7',
  '/orders?query=Last7+First7',
  '/orders?query=First7+mail3.example',
  '/orders?query=nobody',
  `/orders/${order.id}/timeline`,
  '/sessions',
  '/sessions?status=expired',
  '/sessions?query=First6',
  '/webhook_deliveries',
  '/webhook_deliveries?status=failed',
  '/audit',
  '/audit?actor=operator7@shop.example',
  '/keys',
  '/products',
  '/approvals',
  '/cases',
];

if (!process.env.DATABASE_URL) throw new Error('Set DATABASE_URL to a Postgres in which databases can be made.');
const servers = await Servers.on(process.env.DATABASE_URL);
let db: pg.Client | undefined;
try {
  const { url, key, adminKey, database } = await servers.tillgate(await servers.provider(), []);
  const client = new pg.Client(Object.assign(new URL(process.env.DATABASE_URL), { pathname: database }).href);
  db = client;
  await client.connect();
  const one = async (sql: string) => (await client.query(sql)).rows[0];

  async function admin(path: string, body?: object): Promise<string> {
    const response = await fetch(`${url}/admin/v1/shops/bench${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${adminKey}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.text();
  }

  await admin('/keys', { name: 'Second platform' });
  const rareKey = JSON.parse(await admin('/keys', { name: 'Rare platform' })).id;
  await measure({ name: 'Tillgate', url, key, apiVersion: '2026-04-17' }, { clients: 1, seconds: 0.2, lines: 1 });

  let startMs = performance.now();
  const [stamp] = (await client.query('SELECT sealed_hashing_key FROM installation')).rows;
  await seed(client, new Secrets(stamp.sealed_hashing_key, adminKey), Number(values.orders));
  console.log(`Seeded ${values.orders} orders in ${secondsSince(startMs)} s.`);
  startMs = performance.now();
  const newest = await one("SELECT max(session_id) AS id FROM journal WHERE created_at < now() - interval '1 hour'");
  while (!(await one(`SELECT true FROM summaries WHERE id = '${newest.id}'`))) await sleep(1000);
  console.log(`The server summarised the last ${LEFT_TO_SERVER} sessions in ${secondsSince(startMs)} s.`);
  // Over a year, autovacuum would have done this.
  await client.query('ANALYZE');

  const order = await one(`SELECT id, payment_reference, sale::json->'intent'->'buyer'->>'email' AS email
    FROM (SELECT * FROM orders ORDER BY id DESC OFFSET 9000 LIMIT 1) far_back`);
  for (const path of pathsFor(order, rareKey)) {
    const timesMs: number[] = [];
    let answer = '';
    for (let round = 0; round < ROUNDS; round++) {
      const sentMs = performance.now();
      answer = await admin(path);
      timesMs.push(performance.now() - sentMs);
    }
    if (median(timesMs) > LIMIT_MS) process.exitCode = 1;
    const figures = [median(timesMs), Math.max(...timesMs)].map((ms) => ms.toFixed(0).padStart(4));
    const rows = String(JSON.parse(answer).data?.length ?? '').padStart(3);
    console.log(`median ${figures[0]} ms, slowest ${figures[1]} ms, ${rows} rows  ${path}`);
  }
  startMs = performance.now();
  const csv = await admin(`/orders.csv?from=${daysAgo(7)}`);
  console.log(`Exported ${csv.split('\n').length - 2} orders in ${secondsSince(startMs)} s.`);
} finally {
  await db?.end();
  await servers.stop();
}
