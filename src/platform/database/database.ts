import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import type { Config } from '../config.ts';
import type { Logger } from '../logger.ts';
import { markOf } from '../sealing.ts';
import { SetupError } from '../setup-error.ts';
import { type Prisma as Generated, PrismaClient } from './generated/client.ts';
import { migrate } from './migrate.ts';
import { Reads } from './reads.ts';
import { Store } from './store.ts';

export type Prisma = PrismaClient;
export type Transaction = Generated.TransactionClient;

export interface Database {
  /** Every query off the write path. */
  prisma: Prisma;
  /** The write path. */
  store: Store;
  reads: Reads;
  close(): Promise<void>;
}

interface Pools {
  general: pg.Pool;
  writes: pg.Pool;
  reads: pg.Pool;
  stop(): Promise<unknown>;
}

// The write path joins short lists to tables by their keys. Left to choose, the planner scans any table that was small
// when the statement was prepared, and keeps that plan as the table grows.
const WRITE_SETTINGS = `SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_hashjoin = off;
  SET enable_mergejoin = off; SET enable_bitmapscan = off; SET jit = off; SET lock_timeout = '250ms'`;

/** Says which secret a process has, so that a rotation can wait for those that lack the new one. */
export const connectionName = (mark: string): string => `tillgate ${mark}`;

function serverPools(connectionString: string, secret = ''): Pools {
  const application_name = connectionName(markOf(secret));
  const common = { connectionString, connectionTimeoutMillis: 5000, keepAlive: true, application_name };
  const general = new pg.Pool({ ...common, max: 10 });
  const prepared = {
    ...common,
    idleTimeoutMillis: 0,
    query_timeout: 10_000,
    onConnect: (client: pg.ClientBase) => client.query(WRITE_SETTINGS),
  };
  const [writes, reads] = [new pg.Pool({ ...prepared, max: 5 }), new pg.Pool({ ...prepared, max: 3 })];
  return { general, writes, reads, stop: () => Promise.all([general.end(), writes.end(), reads.end()]) };
}

async function embeddedPools(dataDir: string): Promise<Pools> {
  const { startEmbedded } = await import('./embedded.ts');
  const { pool, stop } = await startEmbedded(dataDir);
  return { general: pool, writes: pool, reads: pool, stop };
}

export function unreachable(error: NodeJS.ErrnoException): never {
  throw new SetupError(`Cannot connect to Postgres (${error.message || error.code}). Check DATABASE_URL.`);
}

async function prepare(pool: pg.Pool): Promise<void> {
  const client = await pool.connect().catch(unreachable);
  await migrate(client).finally(() => client.release());
}

export async function openDatabase(
  config: Pick<Config, 'databaseUrl' | 'dataDir' | 'secret'>,
  log: Logger,
): Promise<Database> {
  const pools = config.databaseUrl
    ? serverPools(config.databaseUrl, config.secret)
    : await embeddedPools(config.dataDir);
  for (const pool of new Set([pools.general, pools.writes, pools.reads])) {
    pool.on('error', (err) => log.warn({ err }, 'Lost an idle Postgres connection'));
    // A connection that breaks while in use fails its query, and would also crash the process without a listener.
    pool.on('connect', (client) => client.on('error', () => {}));
  }
  try {
    await prepare(pools.general);
  } catch (error) {
    await pools.stop();
    throw error;
  }
  // On the embedded database a transaction waits its turn for the one connection.
  const transactionOptions = { maxWait: 60_000, timeout: 60_000 };
  const prisma = new PrismaClient({ adapter: new PrismaPg(pools.general), transactionOptions });
  return {
    prisma,
    store: new Store(pools.writes),
    reads: new Reads(pools.reads),
    async close() {
      await prisma.$disconnect();
      await pools.stop();
    },
  };
}
