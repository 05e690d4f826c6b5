// One caller at a time through each interface, as multiples of the emptiest request that the server answers.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { request } from 'undici';
import { bodiesFor, median } from './load.ts';
import { Servers } from './servers.ts';

const postgres = process.argv[2] ?? process.env.TEST_DATABASE_URL;
if (!postgres) throw new Error('Name a Postgres server: npm run bench:doors -- postgres://…');

const VERSIONS = ['2025-09-29', '2025-12-12', '2026-01-16', '2026-01-30', '2026-04-17'];
const WARM_UP_ROUNDS = 40;
const ROUNDS = 40;
const COMMAND_ROUNDS = 5;

const samples = new Map<string, number[]>();

async function timed<T>(name: string, work: () => Promise<T>): Promise<T> {
  const startedAtMs = performance.now();
  const result = await work();
  samples.set(name, [...(samples.get(name) ?? []), performance.now() - startedAtMs]);
  return result;
}

async function call(url: string, key: string, body?: unknown, apiVersion = '') {
  const headers = {
    authorization: `Bearer ${key}`,
    'api-version': apiVersion,
    'idempotency-key': randomUUID(),
    'content-type': 'application/json',
  };
  const response = await request(url, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) });
  const text = await response.body.text();
  if (response.statusCode >= 300) throw new Error(`${url} answered ${response.statusCode}: ${text}`);
  return text;
}

const servers = await Servers.on(postgres);
try {
  const { url, key, adminKey } = await servers.tillgate(await servers.provider(), []);
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    if (round === 0) samples.clear();
    await timed('GET /healthz', () => call(`${url}/healthz`, ''));
    await timed('REST search', () => call(`${url}/v1/products?query=product+99`, key));
    await timed('Admin, 20 orders', () => call(`${url}/admin/v1/shops/bench/orders?limit=20`, adminKey));
    for (const [version, lines] of VERSIONS.flatMap((version) => [1, 100].map((lines) => [version, lines] as const))) {
      const step = (name: string, target: string, body?: unknown) =>
        timed(`${name}, ${lines}-line cart`, () => call(target, key, body, version));
      const [create, update, complete] = bodiesFor(version, lines);
      const { id, continue_url } = JSON.parse(await step(`${version} create`, `${url}/checkout_sessions`, create));
      await step(`${version} update`, `${url}/checkout_sessions/${id}`, update);
      if (continue_url) await step('Checkout page', continue_url);
      const { order } = JSON.parse(
        await step(`${version} complete`, `${url}/checkout_sessions/${id}/complete`, complete),
      );
      await step('Order page', order.permalink_url);
    }
  }
  const env = { TILLGATE_URL: url, TILLGATE_ADMIN_KEY: adminKey };
  for (let round = 0; round < COMMAND_ROUNDS; round++) {
    for (const args of [['--help'], ['products', '--shop', 'bench']]) {
      await timed(`tillgate ${args[0]}`, () =>
        promisify(execFile)(process.execPath, ['dist/cli/main.js', ...args], { env }),
      );
    }
  }
  const demo = await servers.demo(true);
  await servers.end(await timed('npm start, the first time', demo.start));
  for (let round = 0; round < COMMAND_ROUNDS; round++) await servers.end(await timed('npm start, again', demo.start));
  const emptyMs = median(samples.get('GET /healthz') ?? []);
  const rows = [...samples].map(([name, times]) => [
    name,
    { ms: Number(median(times).toFixed(1)), times: Math.round(median(times) / emptyMs) },
  ]);
  console.table(Object.fromEntries(rows));
} finally {
  await servers.stop();
}
