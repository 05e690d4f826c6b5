import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { openShop } from './shop.ts';

export interface Hosting {
  workers?: number;
  redisUrl?: string;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** The processes and scratch databases of one run. */
export class Servers {
  readonly #resources = new AsyncDisposableStack();

  readonly #pids = new Map<string, number | undefined>();

  readonly #ends = new Map<string, () => Promise<unknown>>();
  readonly #cluster: pg.Client;
  readonly #clusterUrl: string;

  private constructor(cluster: pg.Client, clusterUrl: string) {
    this.#cluster = cluster;
    this.#clusterUrl = clusterUrl;
  }

  static async on(clusterUrl: string): Promise<Servers> {
    const cluster = new pg.Client(clusterUrl);
    await cluster.connect();
    const { rows } = await cluster.query(
      "SELECT name FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'off'",
    );
    if (rows.length > 0) throw new Error(`Turn ${rows[0].name} on: the benchmark is of durable checkouts.`);
    return new Servers(cluster, clusterUrl);
  }

  provider(delayMs = 0): Promise<string> {
    return this.#start(['bench/provider.mjs'], { DELAY_MS: String(delayMs) });
  }

  async floor(providerUrl: string): Promise<string> {
    return this.#start(['bench/floor.mjs'], { DATABASE_URL: await this.#database(), STRIPE_URL: providerUrl });
  }

  /** As it is run for real, but for the sandbox flag, which lets a shop name the stub as its provider. */
  async tillgate(providerUrl: string, nodeFlags: string[], { workers = 1, redisUrl }: Hosting = {}) {
    const adminKey = randomBytes(16).toString('hex');
    const databaseUrl = await this.#database();
    const env = {
      DATABASE_URL: databaseUrl,
      REDIS_URL: redisUrl,
      TILLGATE_SANDBOX: '1',
      TILLGATE_ADMIN_KEY: adminKey,
      TILLGATE_SECRET: adminKey,
    };
    const serve = () => this.#start([...nodeFlags, 'dist/cli/main.js', 'serve', '--workers', String(workers)], env);
    const url = await serve();
    return {
      url,
      key: await openShop({ url, adminKey }, 'bench', providerUrl),
      adminKey,
      pid: this.pidOf(url),
      databaseUrl,
      database: new URL(databaseUrl).pathname.slice(1),
      /** Starts another process on the same database. */
      serve,
    };
  }

  /** The demo's shops, on a scratch database or on the embedded one. Answers how to start it, and to read its keys. */
  async demo(embedded = false) {
    const adminKey = randomBytes(16).toString('hex');
    const dataDir = await mkdtemp(join(tmpdir(), 'tillgate-bench-'));
    this.#resources.defer(() => rm(dataDir, { recursive: true }));
    const DATABASE_URL = embedded ? undefined : await this.#database();
    const env = { DATABASE_URL, TILLGATE_DATA_DIR: dataDir, TILLGATE_ADMIN_KEY: adminKey, TILLGATE_SECRET: adminKey };
    return {
      adminKey,
      start: () => this.#start(['dist/cli/main.js', 'demo'], env),
      keys: async (): Promise<Record<string, string>> => JSON.parse(await readFile(join(dataDir, 'demo-keys'), 'utf8')),
    };
  }

  async end(url: string): Promise<void> {
    await this.#ends.get(url)?.();
  }

  pidOf(url: string): number {
    return this.#pids.get(url) ?? 0;
  }

  async stop(): Promise<void> {
    await this.#resources.disposeAsync();
    await this.#cluster.end();
  }

  async #database(): Promise<string> {
    const name = `tillgate_bench_${randomBytes(4).toString('hex')}`;
    await this.#cluster.query(`CREATE DATABASE ${name}`);
    this.#resources.defer(() => this.#cluster.query(`DROP DATABASE ${name} WITH (FORCE)`));
    return Object.assign(new URL(this.#clusterUrl), { pathname: name }).href;
  }

  async #start(args: string[], env: NodeJS.ProcessEnv): Promise<string> {
    const port = await freePort();
    const child = spawn(process.execPath, args, {
      env: { ...env, PORT: String(port) },
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    const exited = once(child, 'exit');
    const end = () => Promise.all([child.kill(), exited]);
    this.#resources.defer(end);
    const url = `http://127.0.0.1:${port}`;
    this.#ends.set(url, end);
    this.#pids.set(url, child.pid);
    while (!(await fetch(url).catch(() => undefined))) {
      if (child.exitCode !== null) throw new Error(`${args.join(' ')} exited with ${child.exitCode}`);
      await sleep(25);
    }
    return url;
  }
}
