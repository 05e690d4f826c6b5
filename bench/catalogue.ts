import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { seeded, VOCABULARY, wordFrom, writeCatalogue } from './catalogue-file.ts';
import { measure, median } from './load.ts';
import { Servers } from './servers.ts';

const { values } = parseArgs({
  options: {
    variants: { type: 'string', default: '1000000' },
    'most-per-product': { type: 'string', default: '8' },
    seed: { type: 'string', default: String(Date.now() % 1e6) },
  },
});
const SEARCHES_PER_KIND = 100;
const TICKS_PER_SECOND = 100;

const random = seeded(Number(values.seed));
const among = (from: number, to: number) => VOCABULARY[from + Math.floor(random() * (to - from))] ?? '';

function mistyped(word: string): string {
  const at = Math.floor(random() * (word.length - 1));
  const pair = word.slice(at, at + 2);
  const slips = [[...pair].reverse().join(''), pair[0], `x${pair[1]}`, pair[0] + pair];
  return word.slice(0, at) + slips[Math.floor(random() * slips.length)] + word.slice(at + 2);
}

function priceBand() {
  const min_price = Math.round(500 * 100 ** random());
  return { min_price, max_price: Math.round(min_price * 1.2) };
}

const SEARCHES: Record<string, () => object> = {
  'a common word': () => ({ query: among(0, 20) }),
  'two common words': () => ({ query: `${among(0, 50)} ${among(0, 50)}` }),
  'a rare word': () => ({ query: among(5000, 60_000) }),
  'three words as they fall': () => ({ query: `${wordFrom(random)} ${wordFrom(random)} creme` }),
  'a typo': () => ({ query: mistyped(wordFrom(random)) }),
  'a word, price and stock': () => ({ query: wordFrom(random), ...priceBand(), in_stock: true }),
  'price and stock alone': () => ({ ...priceBand(), in_stock: true }),
};

const proc = (pid: number | string, file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');

function cpuSeconds(pid: number | string): number {
  const [user, system] = proc(pid, 'stat').split(') ')[1]?.split(' ').slice(11, 13) ?? [];
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

/** Adds up the CPU time of a database's connections, which come and go. It sees only a Postgres on this machine. */
function postgresMeter(database: string): () => number {
  const byPid = new Map<string, number>();
  return () => {
    for (const pid of readdirSync('/proc').filter(Number)) {
      try {
        if (proc(pid, 'cmdline').includes(database)) byPid.set(pid, cpuSeconds(pid));
      } catch {
        // It has just ended.
      }
    }
    return [...byPid.values()].reduce((total, seconds) => total + seconds, 0);
  };
}

if (!process.env.DATABASE_URL) throw new Error('Set DATABASE_URL to a Postgres in which databases can be made.');
const servers = await Servers.on(process.env.DATABASE_URL);
const folder = await mkdtemp(join(tmpdir(), 'tillgate-bench-'));
try {
  const { url, key, adminKey, pid, database } = await servers.tillgate(await servers.provider(), []);
  const postgresSeconds = postgresMeter(database);

  /** Answers how to stop the meters. */
  const startMeters = () => {
    const [startedAtMs, ours, theirs] = [performance.now(), cpuSeconds(pid), postgresSeconds()];
    const sampling = setInterval(postgresSeconds, 2000);
    return () => {
      clearInterval(sampling);
      return {
        wall: (performance.now() - startedAtMs) / 1000,
        server: cpuSeconds(pid) - ours,
        postgres: postgresSeconds() - theirs,
      };
    };
  };

  /** Through the command, while a buyer in the same shop checks out ten times a second. */
  async function timeImport(name: string, edition: number) {
    const path = join(folder, 'products.csv');
    const shape = { variants: Number(values.variants), mostPerProduct: Number(values['most-per-product']), edition };
    await writeCatalogue(path, shape);
    const stopMeters = startMeters();
    const env = { TILLGATE_URL: url, TILLGATE_ADMIN_KEY: adminKey };
    const command = spawn(process.execPath, ['dist/cli/main.js', 'import', path], { env, stdio: 'inherit' });
    const exited = once(command, 'exit');
    const checkoutsMs: number[] = [];
    while (command.exitCode === null) {
      const target = { name: 'Tillgate', url, key, apiVersion: '2026-04-17' };
      checkoutsMs.push(1000 / (await measure(target, { clients: 1, seconds: 0.001, lines: 1 })));
      await sleep(100);
    }
    if ((await exited)[0] !== 0) throw new Error('The import failed');
    const { wall, server, postgres } = stopMeters();
    const peakMb = Number(/VmHWM:\s*(\d+)/.exec(proc(pid, 'status'))?.[1]) / 1024;
    console.log(
      `${name} (${(statSync(path).size / 1e6).toFixed(0)} MB): ${wall.toFixed(1)} s; CPU ${server.toFixed(1)} s and Postgres ` +
        `${postgres.toFixed(1)} s; peak ${peakMb.toFixed(0)} MB; ${checkoutsMs.length} checkouts, median ` +
        `${median(checkoutsMs).toFixed(0)} ms, slowest ${Math.max(...checkoutsMs).toFixed(0)} ms\n`,
    );
  }

  async function timeSearches(name: string, request: () => object) {
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
    const [timesMs, bytes]: [number[], number[]] = [[], []];
    let found = 0;
    const stopMeters = startMeters();
    while (timesMs.length < SEARCHES_PER_KIND) {
      const startedAtMs = performance.now();
      const response = await fetch(`${url}/v1/search_products`, {
        method: 'POST',
        headers,
        body: JSON.stringify(request()),
      });
      const text = await response.text();
      timesMs.push(performance.now() - startedAtMs);
      if (!response.ok) throw new Error(text);
      bytes.push(Buffer.byteLength(text));
      if (JSON.parse(text).data.length > 0) found++;
    }
    const { server, postgres } = stopMeters();
    const cpuMs = (seconds: number) => ((1000 * seconds) / SEARCHES_PER_KIND).toFixed(1);
    console.log(
      `${name}: median ${median(timesMs).toFixed(1)} ms, slowest ${Math.max(...timesMs).toFixed(0)} ms; mean CPU ` +
        `${cpuMs(server)} ms and Postgres ${cpuMs(postgres)} ms; ${found} found something; at most ${Math.max(...bytes)} bytes`,
    );
  }

  await timeImport('First import', 0);
  console.log(`Searches, from seed ${values.seed}`);
  for (const [name, request] of Object.entries(SEARCHES)) await timeSearches(name, request);
  await timeImport('Again, with new counts and some new prices', 1);
} finally {
  await servers.stop();
  await rm(folder, { recursive: true });
}
