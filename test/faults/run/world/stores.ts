import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Redis } from 'ioredis';
import { connectClient } from '../../../support/postgres.ts';
import { lastingPort } from './ports.ts';
import { startProgram } from './programs.ts';

// A Postgres and a Redis of the run's own, which it may therefore crash.

const DEBIAN = '/usr/lib/postgresql';

function binary(name) {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  const folders = [...process.env.PATH.split(delimiter), ...versions.map((version) => join(DEBIAN, version, 'bin'))];
  const found = folders.map((folder) => join(folder, name)).find(existsSync);
  if (found) return found;
  throw new Error(`${name} is not on PATH. Install Postgres and Redis: apt-get install postgresql redis-server`);
}

/** Postgres refuses to run as root. */
function postgresUser() {
  const idOf = (flag) => Number(execFileSync('id', [flag, 'postgres']));
  return process.getuid() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : {};
}

/** The signals behind pg_ctl's modes. After an immediate stop, Postgres has to replay its log. */
const STOPS = { fast: 'SIGINT', immediate: 'SIGQUIT' };

export async function newPostgres(scratch) {
  const data = join(scratch, 'postgres');
  const user = { ...postgresUser(), cwd: scratch };
  mkdirSync(data);
  if (user.uid) chownSync(data, user.uid, user.gid);
  const settings = ['--username=postgres', '--auth=trust', '--encoding=UTF8', '--locale=C', '--no-sync'];
  execFileSync(binary('initdb'), ['-D', data, ...settings], user);
  const port = await lastingPort();
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  let program;
  const postgres = {
    url,
    async query(sql, values) {
      const client = await connectClient(url);
      return (await client.query(sql, values).finally(() => client.end())).rows;
    },
    async start() {
      const command = [binary('postgres'), '-D', data, '-h', '127.0.0.1', '-p', port, '-k', ''];
      const log = join(scratch, 'postgres.log');
      program = await startProgram(command, { ...user, log, answers: () => postgres.query('SELECT') });
    },
    stop: (mode = 'immediate') => program?.end(STOPS[mode]),
  };
  return postgres;
}

export async function newRedis(scratch) {
  const port = await lastingPort();
  const url = `redis://127.0.0.1:${port}`;
  let program;
  function call(command) {
    const client = new Redis(url, { retryStrategy: null }).on('error', () => {});
    return client.call(command).finally(() => client.disconnect());
  }
  const isUp = () => program?.ended() === false;
  return {
    url,
    isUp,
    flush: () => call('flushall'),
    async start() {
      if (isUp()) return;
      const command = [binary('redis-server'), '--bind', '127.0.0.1', '--port', port, '--dir', scratch, '--save', ''];
      program = await startProgram(command, { log: join(scratch, 'redis.log'), answers: () => call('ping') });
    },
    stop: () => program?.end('SIGKILL'),
  };
}
