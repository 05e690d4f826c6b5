import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { inject } from 'vitest';
import { readConfig } from '../../src/platform/config.ts';
import { createLogger } from '../../src/platform/logger.ts';
import { startServer } from '../../src/server.ts';
import { dumpThrough } from './dump.ts';
import { leaksIn, redisContents } from './leaks.ts';
import { connectClient, getDatabaseUrl, onCluster } from './postgres.ts';
import { takeStderrOfChildren } from './stderr.ts';
import { V8_FLAGS } from './v8-flags.ts';

export const ADMIN_KEY = 'admin-key-for-the-tests';
export const CLI = resolve('dist/cli/main.js');

const { TEST_DATABASE_URL, TEST_REDIS_URL } = process.env;

/** The embedded database is one session in one process, so some things can only be tested on a server. */
export const onPostgres = Boolean(TEST_DATABASE_URL);
export const onRedis = Boolean(TEST_REDIS_URL);

export const uniqueName = (prefix) => `${prefix}_${randomBytes(6).toString('hex')}`;

/** The environment and the log of each server whose installation has not been removed. */
const started = new Set();

/** The `Scheduler` of each server that is running in this process. */
export const schedulers = new Set();

async function dumpAt(url) {
  const client = await connectClient(url);
  return dumpThrough(async (sql) => (await client.query(sql)).rows).finally(() => client.end());
}

const findServers = (env) =>
  [...started].filter((server) => server.env.TILLGATE_DATA_DIR?.startsWith(env.TILLGATE_DATA_DIR));

export async function expectNoLeaks(env, dump) {
  const ours = findServers(env);
  // The demo prints its keys for whoever runs it, and that is no line of the log.
  const logs = ours.flatMap((server) => server.logs).filter((line) => line.startsWith('{'));
  const redis = onRedis ? await redisContents(TEST_REDIS_URL) : [];
  const leaks = leaksIn({ logs, stderr: takeStderrOfChildren(), dump, redis }, [
    env,
    ...ours.map((server) => server.env),
  ]);
  if (leaks.length > 0) throw new Error(`Secrets have leaked:\n${leaks.join('\n')}`);
}

function checkLeaksAndReleaseServers(env, dump) {
  return expectNoLeaks(env, dump).finally(() => {
    for (const server of findServers(env)) started.delete(server);
  });
}

/**
 * A database without rows, and the environment that a server needs to run on it. It is copied from a template, which
 * has the tables unless `migrated` is false. `remove` fails if the database, Redis, a server's log or a child process's
 * stderr holds a secret. An embedded database is slow to open again, so only its `lastDump` is searched.
 */
export async function newInstallation({ embedded = !onPostgres, migrated = true } = {}) {
  const name = uniqueName(inject('templateName'));
  const env = {
    PORT: '0',
    LOG_LEVEL: 'debug',
    REDIS_URL: TEST_REDIS_URL,
    TILLGATE_SANDBOX: '1',
    TILLGATE_ADMIN_KEY: ADMIN_KEY,
    TILLGATE_SECRET: randomBytes(16).toString('hex'),
    TILLGATE_DATA_DIR: join(inject('scratch'), name),
  };
  if (embedded) {
    await cp(join(inject('scratch'), migrated ? 'migrated' : 'empty'), env.TILLGATE_DATA_DIR, { recursive: true });
    const installation = { env, lastDump: {}, remove: () => checkLeaksAndReleaseServers(env, installation.lastDump) };
    return installation;
  }
  await onCluster(`CREATE DATABASE ${name} TEMPLATE ${migrated ? inject('templateName') : 'template1'}`);
  const url = getDatabaseUrl(name);
  const drop = () => onCluster(`DROP DATABASE ${name} WITH (FORCE)`);
  const remove = async () => checkLeaksAndReleaseServers(env, await dumpAt(url).finally(drop));
  return { env: { ...env, DATABASE_URL: url }, remove };
}

/** A server in this process. `logs` collects what it writes. */
export async function serveHere(env, prepare = undefined) {
  const logs = [];
  started.add({ env, logs });
  const server = await startServer(
    readConfig(env),
    createLogger('debug', { write: (line) => logs.push(line) }),
    prepare,
  );
  const { scheduler } = server.services;
  schedulers.add(scheduler);
  return { ...server, logs, stop: () => server.stop().finally(() => schedulers.delete(scheduler)) };
}

/** A server in a process of its own, which can be killed. */
export async function serveApart(env, command = 'serve', cwd = undefined, script = CLI) {
  const child = spawn(process.execPath, [...V8_FLAGS, script, ...command.split(' ')], {
    env,
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  child.stderr.on('data', (chunk) => process.stderr.write(chunk));
  const exited = once(child, 'exit');
  const logs = [];
  started.add({ env, logs });
  const url = await new Promise((resolve, reject) => {
    exited.then(([code]) => reject(new Error(`The server exited with ${code}`)));
    createInterface(child.stdout).on('line', (line) => {
      logs.push(line);
      const listening = /listening at (http[^"]+)/.exec(line);
      if (listening) resolve(listening[1]);
    });
  });
  const end = (signal) => {
    child.kill(signal);
    return exited;
  };
  return { url, logs, kill: () => end('SIGKILL'), stop: () => end('SIGTERM') };
}
