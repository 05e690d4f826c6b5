import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll } from 'vitest';
import { startBackendSimulator } from '../../../src/sandbox/backend/simulator.ts';
import { CLI } from '../../support/installation.ts';

const EVERY_CALL = ['quote', 'hold', 'commit', 'lookup', 'cancel'];

export const newSecret = () => `whsec_${randomBytes(32).toString('base64')}`;

export const backendAt = (url, secret, settings = {}) => ({
  suppliers: { store: { type: 'backend', url, secret, mode: 'test', ...settings } },
});

/** One simulator for a test file, and an account of its own for each backend. */
export function useBackends() {
  let simulator;
  beforeAll(async () => {
    simulator = await startBackendSimulator();
  });
  afterAll(() => simulator?.close());

  function account(calls = EVERY_CALL) {
    const secret = newSecret();
    const opened = simulator.enrol({ secret, calls });
    const fault = (path, effect, times = 1) => opened.faults.inject({ path, times }, effect);
    return Object.assign(opened, { url: simulator.url, secret, fault });
  }

  /** `host` is what `useTillgate` or `useFleet` gave. */
  async function openShop(host, { calls = EVERY_CALL, timeout_ms = 10_000, ...fields } = {}) {
    const backend = account(calls);
    const shop = await host.openShop({ ...fields, ...backendAt(backend.url, backend.secret, { calls, timeout_ms }) });
    return { shop, agent: shop.agent, backend, store: backend.store };
  }
  return { account, openShop };
}

/** A backend in a process of its own. It is ready once it prints its address. */
export async function spawnBackend(node, args, env, cwd = undefined) {
  const child = spawn(node, args, { cwd, env: { PORT: '0', ...env }, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const lines = [];
  const url = await new Promise((resolve, reject) => {
    exited.then(([code]) => reject(new Error(`The backend exited with ${code}: ${lines.join('\n')}`)));
    createInterface(child.stdout).on('line', (line) => {
      lines.push(line);
      const address = /^(?:Ready at )?(http:\S+)$/.exec(line);
      if (address) resolve(address[1]);
    });
  });
  const stop = () => {
    child.kill('SIGKILL');
    return exited;
  };
  return { url, lines, stop };
}

export const checkBackend = (url, secret, ...flags) =>
  new Promise((resolve) => {
    execFile(process.execPath, [CLI, 'check-backend', url, '--secret', secret, ...flags], (error, out, err) =>
      resolve({ code: error?.code ?? 0, said: out + err }),
    );
  });
