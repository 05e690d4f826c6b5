// Sends one server more than it can take, under a cap on its heap, and watches its resident memory.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Agent, request } from 'undici';
import { bodiesFor } from './load.ts';
import { residentMegabytes } from './processes.ts';
import { Servers } from './servers.ts';
import { admin } from './shop.ts';

const postgres = process.argv[2] ?? process.env.TEST_DATABASE_URL;
if (!postgres) throw new Error('Name a Postgres server: npm run bench:overload -- postgres://…');

const HEAP_MEGABYTES = 512;
const VERSION = '2026-04-17';
const MIB = 2 ** 20;
const ROUND_MS = 5000;
const MAX_REQUESTS_A_ROUND = 50_000;
const FLOOD_ROUNDS = 12;
const SAMPLE_MS = 50;

const cart = JSON.stringify(bodiesFor(VERSION, 1)[0]);
const fullCart = Buffer.from(cart.padEnd(MIB));
const tooLong = Buffer.from(cart.padEnd(2 * MIB));
const deep = Buffer.from('['.repeat(MIB / 2) + ']'.repeat(MIB / 2));
const wide = Buffer.from(`{"line_items":[${'{},'.repeat(49_000)}{}]}`);
/** Members of a gzip file may follow one another, so a megabyte is packed only once. */
const bombOf = (megabytes: number) => Buffer.concat(Array(megabytes).fill(gzipSync(Buffer.alloc(MIB))));
const bomb = bombOf(900);

interface Attack {
  clients: number;
  body(): string | Buffer | Readable;
  headers?: Record<string, string>;
}

const ATTACKS: [name: string, Attack][] = [
  ['Ordinary carts', { clients: 32, body: () => cart }],
  ['2 MiB', { clients: 200, body: () => tooLong }],
  ['2 MiB in chunks', { clients: 200, body: () => Readable.from([tooLong]) }],
  ['900 MiB, gzipped', { clients: 200, body: () => bomb, headers: { 'content-encoding': 'gzip' } }],
  ['Nested 500,000 deep', { clients: 200, body: () => deep }],
  ['49,000 bad lines', { clients: 200, body: () => wide }],
  ['Carts padded to 1 MiB', { clients: 1000, body: () => fullCart }],
  ['The same in chunks', { clients: 1000, body: () => Readable.from([fullCart]) }],
  ...Array.from({ length: FLOOD_ROUNDS }, (_, round): [string, Attack] => [
    `A flood of carts, round ${round + 1}`,
    { clients: 6000, body: () => cart },
  ]),
];

/** Answers how many requests ended each way. */
async function attack(url: string, key: string, { clients, body, headers }: Attack): Promise<string> {
  const dispatcher = new Agent({ connect: { timeout: 60_000 } });
  const endsAtMs = Date.now() + ROUND_MS;
  const outcomes = new Map<string, number>();
  let sent = 0;

  async function send(): Promise<string> {
    const ours = { 'api-version': VERSION, 'idempotency-key': randomUUID(), 'content-type': 'application/json' };
    const options = { dispatcher, headers: { authorization: `Bearer ${key}`, ...ours, ...headers }, body: body() };
    const response = await request(`${url}/checkout_sessions`, { method: 'POST', ...options });
    await response.body.dump();
    if (response.statusCode === 503 && !response.headers['retry-after']) return '503 without Retry-After';
    return String(response.statusCode);
  }

  async function client(): Promise<void> {
    while (Date.now() < endsAtMs && sent++ < MAX_REQUESTS_A_ROUND) {
      // A server that refuses a body hangs up, which a client that is still writing may notice first.
      const outcome = await send().catch(() => 'hung up');
      outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
    }
  }

  await Promise.all(Array.from({ length: clients }, client));
  await dispatcher.destroy();
  if (outcomes.has('500') || outcomes.has('503 without Retry-After')) process.exitCode = 1;
  return [...outcomes]
    .sort()
    .map(([outcome, count]) => `${outcome}: ${count}`)
    .join(', ');
}

/** The one place where the server unpacks anything: a product file that it fetches. */
async function importBomb(at: { url: string; adminKey: string }): Promise<string> {
  const source = createServer((_request, response) => response.end(bombOf(4096)));
  await once(source.listen(0, '127.0.0.1'), 'listening');
  try {
    await admin(at, 'PUT', 'bench/import-source', {
      url: `http://127.0.0.1:${(source.address() as AddressInfo).port}/`,
    });
    for (let looks = 0; looks < 1200; looks++) {
      await sleep(500);
      const { data } = await admin<{ data: { error: { code: string } | null }[] }>(at, 'GET', 'bench/imports');
      if (data[0]?.error) return data[0].error.code;
    }
    throw new Error('The import did not fail');
  } finally {
    source.close().closeAllConnections();
  }
}

const servers = await Servers.on(postgres);
try {
  const tillgate = await servers.tillgate(await servers.provider(), [`--max-old-space-size=${HEAP_MEGABYTES}`]);
  const watched = async (name: string, work: () => Promise<string>) => {
    let peak = 0;
    const sampler = setInterval(() => {
      peak = Math.max(peak, residentMegabytes(tillgate.pid));
    }, SAMPLE_MS);
    const outcomes = await work().finally(() => clearInterval(sampler));
    if (!(await fetch(`${tillgate.url}/readyz`)).ok) throw new Error(`The server is not ready after: ${name}`);
    console.log(`${name.padEnd(36)} peak ${Math.round(peak)} MB   ${outcomes}`);
  };
  for (const [name, each] of ATTACKS) await watched(name, () => attack(tillgate.url, tillgate.key, each));
  await watched('A product file of 4 GiB, gzipped', () => importBomb(tillgate));
} finally {
  await servers.stop();
}
