import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { request } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { MAX_QUEUED_COMMITS } from '../../src/doors/http/admission.ts';
import { useBackends } from '../suppliers/backend/rig.ts';
import { send } from '../support/http.ts';
import { ADMIN_KEY, newInstallation, serveApart } from '../support/installation.ts';
import { times } from '../support/ledger.ts';
import { TestShop } from '../support/shop.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const MAX_REQUESTS = 4;

const tillgate = useDedicatedTillgate({ TILLGATE_MAX_REQUESTS: String(MAX_REQUESTS) });
const backends = useBackends();

const get = (path, server = tillgate.server) =>
  send('GET', server.url + path, { headers: { authorization: `Bearer ${ADMIN_KEY}` } });

test('a full server sheds in the words of each door, unread, and still answers health checks', async () => {
  const shop = await tillgate.openShop();
  const sessions = await times(MAX_REQUESTS, () => shop.agent.open());
  const pause = shop.fault('pause_after', { times: MAX_REQUESTS });
  const completing = sessions.map(({ id }) => shop.agent.complete(id));
  await waitUntil(() => expect(shop.charges()).toHaveLength(MAX_REQUESTS));

  const flat = { type: 'service_unavailable', code: 'overloaded' };
  const post = (path) => send('POST', tillgate.server.url + path, { body: {} });
  for (const [response, shape] of [
    [await shop.agent.create(), { body: flat }],
    [await post('/v1/search_products'), { body: flat }],
    [await post(`/admin/v1/shops/${shop.id}/keys`), { body: flat }],
    [await post(`/webhooks/stripe/${shop.id}`), { body: flat }],
    [await post('/mcp'), { body: { jsonrpc: '2.0', error: { data: flat } } }],
    [await post('/oauth/token'), { body: { error: 'temporarily_unavailable' } }],
    [await send('GET', sessions[0].continue_url), { text: expect.stringContaining('<h1') }],
  ]) {
    expect(response).toMatchObject({ status: 503, headers: { 'retry-after': '1' }, ...shape });
  }
  const headers = { 'content-type': 'application/json', 'content-length': 1000 };
  const unfinished = request(`${tillgate.server.url}/checkout_sessions`, { method: 'POST', headers });
  unfinished.on('error', () => {}).flushHeaders();
  expect((await once(unfinished, 'response'))[0].statusCode).toBe(503);
  unfinished.destroy();
  for (const path of ['/healthz', '/readyz', '/metrics']) expect((await get(path)).status).toBe(200);

  pause.release();
  for (const { body } of await Promise.all(completing)) expect(body.status).toBe('completed');
  expect((await shop.agent.create()).status).toBe(201);
});

test('a server whose commits are piling up sheds too', async () => {
  const shop = await tillgate.openShop();
  const { store } = tillgate.server.services;
  const commits = [store.commit(shop.id, []), store.commit(shop.id, [])];
  expect(store.queued).toBeGreaterThanOrEqual(2);
  await Promise.allSettled(commits);
  const queued = vi.spyOn(store, 'queued', 'get').mockReturnValue(MAX_QUEUED_COMMITS);
  expect((await shop.agent.create()).body.code).toBe('overloaded');
  queued.mockRestore();
  expect((await shop.agent.create()).status).toBe(201);
});

test('metrics show a stuck attempt, its case and outside errors, and every alert names metrics that exist', async () => {
  const shop = await tillgate.openShop();
  const down = shop.fault({ status: 503 }, { method: undefined, path: /./, times: 1000 });
  onTestFinished(down.release);
  expect((await shop.agent.complete((await shop.agent.open()).id)).status).toBe(503);
  const supplied = await backends.openShop(tillgate);
  await supplied.shop.change({
    suppliers: Object.fromEntries(
      Object.entries(supplied.shop.document.suppliers).map(([id, settings]) => [
        id,
        { ...settings, secret: `whsec_${'A'.repeat(44)}` },
      ]),
    ),
  });
  expect((await supplied.agent.create({ items: { kettle: 1 } })).status).toBe(503);
  await tillgate.advance(16 * 60);
  await waitUntil(async () => expect((await get('/metrics')).text).toContain('{kind="payment_unsettled"} 1\n'));

  const { text } = await get('/metrics');
  expect(text).toContain('\ntillgate_stuck_attempts 1\n');
  expect(text).toContain(`tillgate_provider_errors_total{shop="${shop.id}",provider="stripe",outcome="unknown"}`);
  expect(text).toContain(`tillgate_supplier_errors_total{shop="${supplied.shop.id}"`);
  const exposed = text.match(/^\w+/gm);
  for (const { alert, expr } of parse(await readFile('deploy/alerts.yml', 'utf8')).groups[0].rules) {
    expect(exposed, alert).toEqual(expect.arrayContaining(expr.match(/tillgate_\w+/g)));
  }
});

/** A server that has been told to stop while Stripe sits on its reply to a payment. */
async function stopDuringPayment(env) {
  const server = await serveApart(env);
  onTestFinished(server.kill);
  const shop = await TestShop.open(server, tillgate.stripe);
  const { id } = await shop.agent.open();
  const pause = shop.fault('pause_after');
  const completing = shop.agent.complete(id).catch(() => undefined);
  await pause.arrived;
  return { server, shop, pause, completing, exited: server.stop() };
}

test('on SIGTERM a server turns unready and finishes the payment under way, unless its time runs out', async () => {
  const { env, remove } = await newInstallation();
  onTestFinished(remove);
  const { server, shop, pause, completing, exited } = await stopDuringPayment(env);
  await waitUntil(async () => expect((await get('/readyz', server)).status).toBe(503));
  expect((await get('/healthz', server)).status).toBe(200);
  expect(await shop.agent.create()).toMatchObject({ status: 503, body: { code: 'shutting_down' } });
  pause.release();
  expect((await completing).body.status).toBe('completed');
  expect(await exited).toEqual([0, null]);

  const hurried = await stopDuringPayment({ ...env, TILLGATE_DRAIN_SECONDS: '1' });
  expect(await hurried.exited).toEqual([1, null]);
  expect(await hurried.completing).toBeUndefined();
  hurried.pause.release();
});
