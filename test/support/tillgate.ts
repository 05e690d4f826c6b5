import { afterAll, beforeAll, vi } from 'vitest';
import { startStripeSimulator } from '../../src/sandbox/stripe/simulator.ts';
import { dumpOf } from './dump.ts';
import { expectNoLeaks, newInstallation, onPostgres, schedulers, serveHere } from './installation.ts';
import { advanceClock, TestShop } from './shop.ts';

async function startSandbox(envOverrides, prepare) {
  const installation = await newInstallation();
  const env = { ...installation.env, ...envOverrides };
  return { installation, env, stripe: await startStripeSimulator(), server: await serveHere(env, prepare) };
}

function createFixture() {
  const tillgate = { openShop: (fields) => TestShop.open(tillgate.server, tillgate.stripe, fields) };
  return tillgate;
}

let sharedSandbox;

/**
 * The sandbox server and Stripe simulator that a worker's test files share, each test with a shop of its own. They end
 * with the worker. The clock must not be moved.
 */
export function useSharedTillgate() {
  const tillgate = createFixture();
  beforeAll(async () => {
    sharedSandbox ??= startSandbox();
    Object.assign(tillgate, await sharedSandbox);
  });
  afterAll(async () => {
    if (!tillgate.server) return;
    await expectNoLeaks(tillgate.env, await dumpOf(tillgate.server));
    tillgate.server.logs.length = 0;
  });
  return tillgate;
}

/** A sandbox server and Stripe simulator for tests that move the clock, or that need `env` or `prepare`. */
export function useDedicatedTillgate(env = {}, prepare = undefined) {
  const tillgate = createFixture();
  tillgate.advance = (seconds) => advanceClock(tillgate.server, seconds);
  beforeAll(async () => {
    Object.assign(tillgate, await startSandbox(env, prepare));
  });
  afterAll(async () => {
    if (!tillgate.server) return;
    if (!onPostgres) tillgate.installation.lastDump = await dumpOf(tillgate.server);
    await tillgate.server.stop();
    await tillgate.stripe.close();
    await tillgate.installation.remove();
  });
  return tillgate;
}

/** Starts the due jobs of the servers in this process. A child process starts its own when its clock is moved. */
function runDueJobs() {
  for (const scheduler of schedulers) scheduler.runNow();
}

/** Retries `assertions` until they pass, and runs the due jobs after each failure. */
export const waitUntil = (assertions) =>
  vi.waitFor(
    async () => {
      try {
        return await assertions();
      } catch (error) {
        runDueJobs();
        throw error;
      }
    },
    { timeout: 30_000, interval: 100 },
  );
