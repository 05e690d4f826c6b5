// The thread on which the embedded Postgres runs. It says when it is listening, and ends when it is told to.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';

const { path, socket }: { path: string; socket: string } = workerData;
const parent = parentPort as MessagePort;

// Made aside and then moved, so that a first start that is interrupted leaves no half-made database.
if (!existsSync(path)) {
  const unfinished = `${path}.new`;
  await rm(unfinished, { recursive: true, force: true });
  await (await PGlite.create(unfinished)).close();
  await rename(unfinished, path);
}

const db = await PGlite.create(path);
const server = new PGLiteSocketServer({ db, path: socket, maxConnections: 2 });
await server.start();
parent.postMessage('listening');

await once(parent, 'message');
await server.stop();
await db.close();
process.exit();
