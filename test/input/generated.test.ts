// INPUT_SEED picks other requests, and INPUT_SCALE multiplies their number.
import { once } from 'node:events';
import { createServer } from 'node:http';
import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startDuffelSimulator } from '../../src/sandbox/duffel/simulator.ts';
import { BEHIND_A_PROXY } from '../oauth/connector.ts';
import { onPostgres } from '../support/installation.ts';
import { PRODUCTS } from '../support/shop.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';
import { ROUTES } from './routes.ts';
import { SHOPS } from './scenes.ts';
import { spoiling } from './spoiling.ts';
import { transmit } from './wire.ts';

const SEED = Number(process.env.INPUT_SEED ?? 1);
const SCALE = Number(process.env.INPUT_SCALE ?? 1);

const SERVER_FAULT = /"(internal_error|database_unavailable|server_error)"|"code":-32603/;
/** A tool that is turned away answers 200 all the same. */
const TOOL_TURNED_AWAY = /"structuredContent":\{"code":"(invalid|missing|not_found)"/;

const isFault = ({ status, text }) => status === 500 || SERVER_FAULT.test(text.slice(0, 1000));
const gotPast = ({ status, text }) => ![400, 401, 404, 429].includes(status) && !TOOL_TURNED_AWAY.test(text);

describe.runIf(onPostgres)('a request with one thing wrong is never a fault of the server', () => {
  const tillgate = useDedicatedTillgate({ ...BEHIND_A_PROXY, TILLGATE_MAIL_PER_SECOND: '1000' });
  const listener = createServer((request, response) => request.resume().on('end', () => response.end(PRODUCTS)));
  const mock = {};
  tillgate.mock = mock;
  const shared = {};

  beforeAll(async () => {
    tillgate.duffel = await startDuffelSimulator();
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    mock.port = listener.address().port;
    mock.url = `http://127.0.0.1:${mock.port}/mock`;
  });
  afterAll(async () => {
    listener.close().closeAllConnections();
    await tillgate.duffel?.close();
  });

  async function shopFor({ alters, prepare }, kind) {
    if (!alters && !prepare) {
      shared[kind] ??= await SHOPS[kind](tillgate);
      return shared[kind];
    }
    const shop = await SHOPS[kind](tillgate);
    await prepare?.(shop, tillgate);
    return shop;
  }

  /** What the server has thrown and logged since it was last asked, in a request or behind one. */
  const loggedErrors = () =>
    tillgate.server.logs
      .splice(0)
      .filter((line) => line.startsWith('{"level":50'))
      .map((line) => JSON.parse(line))
      .filter(({ err }) => err)
      .map(({ msg, err }) => `${msg}: ${err.stack?.slice(0, 700)}`);

  async function attempt(route, shop, { request, spoilt }) {
    const answer = await transmit(shop.server, route, request);
    const past = gotPast(answer);
    if (past && route.alters && route.method !== 'GET') await shop.browse();
    const story = `With ${spoilt} spoilt: ${answer.status} ${answer.text.slice(0, 300)}`;
    expect.soft([...loggedErrors(), ...(isFault(answer) ? ['The answer is a fault'] : [])].join('\n'), story).toBe('');
    if (spoilt === 'nothing') expect(past, story).toBe(true);
    return { past, wrote: past && answer.status < 400 && !(route.reads ?? route.method === 'GET') };
  }

  async function spoil(route, kind, seed) {
    const shop = await shopFor(route, kind);
    const schemas = (await route.schemas?.(shop)) ?? {};
    const good = await route.good(shop, mock);
    let { arbitrary, places } = spoiling(route, schemas, good, mock);
    const count = (SCALE * Math.min(4 + places / 4, 30)) / route.shops.length;
    const fairShare = Math.ceil(count / 4);
    let { wrote } = await attempt(route, shop, { request: good, spoilt: 'nothing' });
    let passed = 0;
    for (let sent = 0; sent < count || (passed < fairShare && sent < 40 * fairShare); sent++) {
      // A write may use up what it names.
      if (wrote) ({ arbitrary } = spoiling(route, schemas, await route.good(shop, mock), mock));
      const [spoilt] = await fc.sample(arbitrary, { seed: seed + sent, numRuns: 1, unbiased: true });
      const outcome = await attempt(route, shop, spoilt);
      wrote = outcome.wrote;
      if (outcome.past) passed++;
    }
    expect(passed, `spoilt requests that got past the door in ${kind}`).toBeGreaterThanOrEqual(fairShare);
  }

  const cases = ROUTES.flatMap((route) => route.shops.map((kind) => [route.name, kind, route]));

  test.each(cases.map((each, index) => [...each, SEED * 1e7 + index * 1e4]))(
    '%s, in %s',
    { timeout: SCALE * 60_000 },
    (_, kind, route, seed) => spoil(route, kind, seed),
  );
});
