import { join } from 'node:path';
import { expect } from 'vitest';
import { send } from '../../../support/http.ts';
import { ADMIN_KEY } from '../../../support/installation.ts';
import { startRelay } from '../../../support/relay.ts';
import { V8_FLAGS } from '../../../support/v8-flags.ts';
import { lastingPort } from './ports.ts';
import { comesToAnswer, startProgram } from './programs.ts';

/** A `tillgate serve` that comes back at the same address. It reaches Postgres through a relay of its own. */
export async function newServer({ scratch, cli, postgres, redis }) {
  const port = await lastingPort();
  const relay = await startRelay(postgres.url);
  const env = {
    PORT: port,
    DATABASE_URL: relay.url,
    REDIS_URL: redis.url,
    TILLGATE_SANDBOX: '1',
    TILLGATE_ADMIN_KEY: ADMIN_KEY,
    TILLGATE_SECRET: 'the-secret-of-a-run-under-faults',
    TILLGATE_DATA_DIR: join(scratch, 'data'),
    TILLGATE_MAIL_PER_SECOND: '1000',
    LOG_LEVEL: 'error',
  };
  const log = join(scratch, 'servers.log');
  const answers = async () => expect((await send('GET', `${server.url}/readyz`)).status).toBe(200);
  let program;
  const server = {
    url: `http://127.0.0.1:${port}`,
    relay,
    up: false,
    /** Starts it if it has been killed, and waits until it can reach Postgres. */
    async revive() {
      if (!server.up)
        program = await startProgram([process.execPath, ...V8_FLAGS, cli, 'serve'], { env, log, answers });
      else if (!(await comesToAnswer(answers, program.ended)))
        throw new Error(`A server has stopped answering. See ${log}`);
      server.up = true;
    },
    async kill() {
      if (server.up && program.ended()) throw new Error(`A server ended by itself. See ${log}`);
      await server.stop();
    },
    stop() {
      server.up = false;
      return program?.end('SIGKILL');
    },
  };
  return server;
}
