import { setTimeout as sleep } from 'node:timers/promises';
import type { Assembly, Mounting, Prepare } from './assembly.ts';
import type { Config } from './platform/config.ts';
import { openDatabase } from './platform/database/database.ts';
import type { Logger } from './platform/logger.ts';

export interface Server extends Assembly {
  /** Finishes the requests and jobs under way, then lets go of everything. Answers false if time ran out first. */
  stop(): Promise<boolean>;
}

export async function startServer(
  config: Config,
  log: Logger,
  prepare?: Prepare,
  mounting?: Mounting,
): Promise<Server> {
  const resources = new AsyncDisposableStack();
  const stopServer = async (): Promise<boolean> => {
    const disposed = resources.disposeAsync().then(() => true);
    const inTime = await Promise.race([disposed, sleep(config.drainMs, false, { ref: false })]);
    if (!inTime) log.error('TILLGATE_DRAIN_SECONDS ran out. Recovery will finish the work under way');
    return inTime;
  };
  try {
    // The embedded database starts on its own thread while the code loads. Loading blocks this thread, and on a busy
    // machine for long enough to time out a connection to a Postgres server, so that connection is opened afterwards.
    const loading = import('./assembly.ts');
    if (config.databaseUrl) await loading;
    const [database, { assemble }] = await Promise.all([openDatabase(config, log), loading]);
    resources.defer(database.close);
    return { ...(await assemble(config, log, database, resources, prepare, mounting)), stop: stopServer };
  } catch (error) {
    await stopServer();
    throw error;
  }
}
