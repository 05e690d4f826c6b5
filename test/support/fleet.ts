import pg from 'pg';
import { afterAll, beforeAll } from 'vitest';
import { startStripeSimulator } from '../../src/sandbox/stripe/simulator.ts';
import { newInstallation, onPostgres, serveApart, serveHere } from './installation.ts';
import { connectClient } from './postgres.ts';
import { advanceClock, TestShop } from './shop.ts';

/**
 * Two servers on one Postgres: `first` in a child process, which can be killed, and by default `second` in this process. The
 * embedded database allows only one, and then both are the child. `envOf` may add to their environment.
 */
export function useFleet(envOf = async () => ({}), startSecond = serveHere) {
  let aheadMs = 0;
  let pool;
  const fleet = {
    openShop: (fields) => TestShop.open(fleet.second, fleet.stripe, fields),
    advance(seconds) {
      aheadMs += seconds * 1000;
      return advanceClock(fleet.second, seconds);
    },
    /** The servers' time, for a simulator whose clock must keep up with theirs. */
    nowMs: () => Date.now() + aheadMs,
    /** Spreads calls over the processes in turn. */
    either: (agent, index) => agent.through(index % 2 ? fleet.second : fleet.first),
    /** Kills the first process, and starts another in its place. */
    async crash() {
      await fleet.first.kill();
      Object.assign(fleet.first, await serveApart(fleet.env));
    },
    /** Takes a lock in a transaction of its own, to stop a commit halfway. Postgres only. */
    async lock(sql, values) {
      const client = await connectClient(fleet.env.DATABASE_URL);
      await client.query('BEGIN');
      await client.query(sql, values);
      return { release: () => client.end() };
    },
    query: async (sql, values) => (await pool.query(sql, values)).rows,
    async commitsWaitingForLocks() {
      const sql = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
      return (await fleet.query(sql)).length;
    },
  };
  let installation;
  beforeAll(async () => {
    installation = await newInstallation();
    fleet.env = { ...installation.env, ...(await envOf(installation.env)) };
    if (onPostgres) pool = new pg.Pool({ connectionString: installation.env.DATABASE_URL });
    fleet.stripe = await startStripeSimulator();
    [fleet.first, fleet.second = fleet.first] = await Promise.all([
      serveApart(fleet.env),
      onPostgres ? startSecond(fleet.env) : undefined,
    ]);
  });
  afterAll(async () => {
    await Promise.all([fleet.first?.kill(), fleet.second?.stop(), pool?.end()]);
    await fleet.stripe?.close();
    await installation?.remove();
  });
  return fleet;
}
