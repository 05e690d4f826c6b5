import cluster from 'node:cluster';
import { readConfig } from '../../platform/config.ts';
import { createLogger } from '../../platform/logger.ts';
import { sumWorkersMetrics } from '../../platform/metrics.ts';
import { SetupError } from '../../platform/setup-error.ts';

const MAX_WORKERS = 64;
const RETRY_MS = 1000;

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Keeps so many processes serving on one port. They share the database, as separate servers would. */
export function superviseWorkers(count: number): void {
  const { databaseUrl, logLevel } = readConfig(process.env);
  const log = createLogger(logLevel);
  if (!Number.isInteger(count) || count < 1 || count > MAX_WORKERS) {
    throw new SetupError(`--workers must be a whole number from 1 to ${MAX_WORKERS}.`);
  }
  if (!databaseUrl) throw new SetupError('--workers needs DATABASE_URL: the embedded database serves one process.');
  const env = sumWorkersMetrics();
  /** Those of the first workers that have not yet listened. */
  const untried = new Set<number>();
  const started = new Set<number>();
  let stopping = false;
  function stop() {
    stopping = true;
    for (const worker of Object.values(cluster.workers ?? {})) worker?.process.kill('SIGTERM');
  }
  for (const signal of STOP_SIGNALS) process.once(signal, stop);

  cluster.on('listening', ({ id }) => {
    untried.delete(id);
    started.add(id);
  });
  cluster.on('exit', ({ id }, code, signal) => {
    if (stopping) return;
    if (started.delete(id)) {
      log.error({ code, signal }, 'A worker died, and another takes its place');
      cluster.fork(env);
    } else if (!untried.has(id)) {
      // The settings have served, so its trouble may pass, and the others must go on meanwhile.
      log.error({ code, signal }, 'A new worker could not start, and another will be tried');
      setTimeout(() => stopping || cluster.fork(env), RETRY_MS);
    } else {
      // It has said what is wrong with the settings, and another would fare no better.
      process.exitCode = 1;
      stop();
    }
  });
  for (let made = 0; made < count; made++) untried.add(cluster.fork(env).id);
}
