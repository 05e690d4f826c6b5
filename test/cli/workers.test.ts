import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { startStripeSimulator } from '../../src/sandbox/stripe/simulator.ts';
import { send } from '../support/http.ts';
import { ADMIN_KEY, CLI, newInstallation, onPostgres, serveApart } from '../support/installation.ts';
import { expectSales, times } from '../support/ledger.ts';
import { onCluster } from '../support/postgres.ts';
import { admin, TestShop } from '../support/shop.ts';
import { waitUntil } from '../support/tillgate.ts';

const workersOf = ({ logs }) =>
  logs.filter((line) => line.includes('listening at')).map((line) => JSON.parse(line).pid);

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test.runIf(onPostgres)(
  'workers share a port and their metrics, one that dies is replaced, and all stop together',
  async () => {
    const { env, remove } = await newInstallation({ migrated: false });
    const stripe = await startStripeSimulator();
    const server = await serveApart(env, 'serve --workers 2');
    onTestFinished(() => server.stop().then(stripe.close).then(remove));
    await waitUntil(() => expect(workersOf(server)).toHaveLength(2));

    const shop = await TestShop.open(server, stripe);
    await times(20, () => shop.agent.buy());
    await expectSales(shop, 20);
    const { text } = await send('GET', `${server.url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_KEY}` } });
    expect(text).toContain('tillgate_request_seconds_count{route="POST /checkout_sessions",status="201"} 20');
    const unsimulated = await admin(server, 'PUT', '/shops/plain', { name: 'Plain', currency: 'usd', country: 'US' });
    expect((await admin(server, 'GET', '/shops/plain/orders')).text + unsimulated.text).toContain('without --workers');

    // Its first replacement finds the database closed, which must not stop the worker that still serves.
    const allowConnections = (allow) =>
      onCluster(`ALTER DATABASE ${new URL(env.DATABASE_URL).pathname.slice(1)} ALLOW_CONNECTIONS ${allow}`);
    await allowConnections(false);
    process.kill(workersOf(server)[0], 'SIGKILL');
    await waitUntil(() => expect(server.logs.join()).toContain('could not start'));
    await allowConnections(true);
    await waitUntil(() => expect(workersOf(server)).toHaveLength(3));

    // A signal to the whole group reaches each worker twice, and must not cut a payment short.
    const { id } = await shop.agent.open();
    const fault = shop.fault('pause_after');
    const paying = shop.agent.complete(id);
    await fault.arrived;
    const stopped = server.stop();
    await waitUntil(() => expect(workersOf(server).filter(isAlive)).toHaveLength(1));
    process.kill(workersOf(server).find(isAlive), 'SIGTERM');
    fault.release();
    expect((await paying).body.status).toBe('completed');
    expect(await stopped).toEqual([0, null]);
    expect(workersOf(server).filter(isAlive)).toEqual([]);
  },
);

test.each([
  ['2', {}, 'needs DATABASE_URL'],
  ['many', {}, 'whole number'],
  [
    '2',
    {
      DATABASE_URL: 'postgres://127.0.0.1/x?host=/nowhere',
      TILLGATE_ADMIN_KEY: ADMIN_KEY,
      TILLGATE_SECRET: 'x'.repeat(32),
    },
    'Cannot connect',
  ],
])('--workers %s stops at once when it cannot serve', (count, env, message) => {
  const { status, stderr } = spawnSync(process.execPath, [CLI, 'serve', '--workers', count], { env, encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
});
