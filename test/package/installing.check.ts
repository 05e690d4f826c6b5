// Installs the last commit as a stranger would, outside the checkout and with none of its node_modules in reach.
import { execFile } from 'node:child_process';
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { VERSION } from '../../src/platform/version.ts';
import { Agent } from '../support/agent.ts';
import { inDays } from '../support/airline.ts';
import { openPage } from '../support/buyer.ts';
import { openDemo } from '../support/demo.ts';
import { freePort } from '../support/free-port.ts';
import { send } from '../support/http.ts';
import { ADMIN_KEY, serveApart } from '../support/installation.ts';
import { readPdf } from '../support/papers.ts';
import { admin, PRODUCTS } from '../support/shop.ts';
import { book } from '../support/trips.ts';

const PATH = process.env.PATH.split(delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(delimiter);
const SERVER_ENV = { PATH, PORT: '0', TILLGATE_ADMIN_KEY: ADMIN_KEY };
const QUIETLY = '--no-audit --no-fund --prefer-offline --loglevel=error';

let scratch: string;
const at = (...names) => join(scratch, ...names);

async function run(folder, line) {
  const options = { cwd: at(folder), env: { ...process.env, PATH, NODE_ENV: undefined, NODE_PATH: undefined } };
  const { stdout } = await promisify(execFile)('sh', ['-c', line], options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

async function install(folder, packages) {
  await mkdir(at(folder));
  // The install must work without its dependencies' scripts, which compile optional addons for most of its time.
  const { allowScripts } = JSON.parse(await readFile('package.json', 'utf8'));
  await writeFile(at(folder, 'package.json'), JSON.stringify({ private: true, type: 'module', allowScripts }));
  await run(folder, `npm install ${QUIETLY} ${packages}`);
}

async function installTarball() {
  await run('clone', `npm install ${QUIETLY} && npm pack --ignore-scripts --pack-destination .. --loglevel=error`);
  await install('tarball', `../tillgate-${VERSION}.tgz fastify@5 typescript @types/node@26`);
}

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'tillgate-package-'));
  await promisify(execFile)('git', ['clone', '--quiet', '.', at('clone')]);
  await Promise.all([installTarball(), install('git', `git+file://${at('clone')}`)]);
});
afterAll(() => rm(scratch, { recursive: true, force: true }));

test('a clone has the command once it is installed, and its lock file is left alone', async () => {
  expect(await run('clone', `npx --offline --cache ../cache tillgate --version`)).toBe(`${VERSION}\n`);
  expect(await run('clone', 'git status --porcelain')).toBe('');
});

test.for(['tarball', 'git'])('from a %s, the demo sells, prints a ticket and serves the console', async (folder) => {
  const tillgate = (line) => run(folder, `TILLGATE_ADMIN_KEY=${ADMIN_KEY} node_modules/.bin/tillgate ${line}`);
  const demo = await openDemo(SERVER_ENV, at(folder), 'node_modules/.bin/tillgate');
  onTestFinished(demo.stop);

  const { order } = await demo.agentOf('acme').buy();
  expect(await tillgate('orders --shop acme')).toContain(order.id);
  expect((await openPage(order.permalink_url)).words).toContain('Enamel camp mug');

  const trip = await book(demo.agentOf('skyway'), { legs: [['BOM', 'DEL', inDays(30), 'SW101']] });
  await tillgate(`orders ${trip.id} --shop skyway --pdf ticket.pdf`);
  expect((await readPdf(await readFile(at(folder, 'ticket.pdf')))).words).toContain(
    trip.checkout.order.confirmation_code,
  );

  const [, script] = /src="(.+?)"/.exec((await send('GET', `${demo.url}/console/`)).text);
  expect((await send('GET', demo.url + script)).headers['content-type']).toContain('javascript');
  expect((await send('GET', `${demo.url}/.well-known/oauth-authorization-server`)).status).toBe(200);
  expect(await tillgate('init')).toContain('Wrote shop.yaml');
});

test('the example app compiles under --strict, and sells and refunds through its own adapters', async () => {
  await cp(at('clone/examples/embedding'), at('tarball'), { recursive: true });
  await run('tarball', 'node_modules/.bin/tsc --strict --module nodenext --types node app.ts');
  const app = await serveApart({ ...SERVER_ENV, PORT: await freePort() }, '', at('tarball'), 'app.js');
  onTestFinished(app.stop);
  const server = { url: `${app.url}/shop` };
  const books = async () => (await send('GET', `${app.url}/books`)).body;

  await admin(server, 'PUT', '/shops/own', { name: 'Test Shop', currency: 'usd', country: 'US' });
  await admin(server, 'POST', '/shops/own/products/import', PRODUCTS, { 'content-type': 'application/octet-stream' });
  const agent = new Agent(server, (await admin(server, 'POST', '/shops/own/keys', { name: 'Test' })).body.secret);
  const basket = { items: { ebook: 1 }, buyer: { email: 'buyer@example.com' } };
  const { order } = await agent.buy(basket, { token: 'WELCOME' });
  expect(await books()).toEqual({ credit: [4200], shipments: [{ status: 'booked', reference: 'W1' }] });

  await admin(server, 'POST', `/shops/own/orders/${order.id}/refunds`, { amount: 300 });
  expect((await books()).credit).toEqual([4500]);
});
