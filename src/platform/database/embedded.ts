import { once } from 'node:events';
import { mkdir, mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { tryLock } from 'fs-native-extensions';
import pg from 'pg';
import { FolderInUse, SetupError } from '../setup-error.ts';
import { shipped } from '../shipped.ts';

const THREAD = shipped('dist/platform/database/embedded-thread.js');

/**
 * Postgres inside this process, reached through a private socket so that the rest of the code cannot tell. It has a
 * thread of its own, so that it starts while the server loads, and no query holds up a request that needs none.
 */
export async function startEmbedded(dataDir: string): Promise<{ pool: pg.Pool; stop(): Promise<void> }> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((error: NodeJS.ErrnoException) => {
    throw new SetupError(
      `Cannot make the folder ${dataDir} (${error.code}). Set TILLGATE_DATA_DIR to one that can be written.`,
    );
  });
  // A second process would corrupt the files. The kernel drops this lock however we die.
  const lock = await open(join(dataDir, 'lock'), 'a');
  if (!tryLock(lock.fd)) {
    await lock.close();
    throw new FolderInUse(`Another Tillgate is using ${dataDir}. Stop it, or set TILLGATE_DATA_DIR to another folder.`);
  }
  const socketDir = await mkdtemp(join(tmpdir(), 'tillgate-'));
  const workerData = { path: join(dataDir, 'postgres'), socket: join(socketDir, '.s.PGSQL.5432') };
  const thread = new Worker(THREAD, { workerData, execArgv: [] });
  await once(thread, 'message');
  // It is a single Postgres session: more connections would cross their replies.
  const pool = new pg.Pool({ host: socketDir, port: 5432, user: 'postgres', ssl: false, max: 1, idleTimeoutMillis: 0 });
  return {
    pool,
    async stop() {
      await pool.end();
      thread.postMessage('stop');
      await once(thread, 'exit');
      await rm(socketDir, { recursive: true, force: true });
      await lock.close();
    },
  };
}
