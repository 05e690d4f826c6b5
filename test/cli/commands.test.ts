import { execFile } from 'node:child_process';
import { cp, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { inDays } from '../support/airline.ts';
import { openPage } from '../support/buyer.ts';
import { send } from '../support/http.ts';
import { CLI, serveApart } from '../support/installation.ts';
import { TestOperator, tokenIn } from '../support/operators.ts';
import { waitUntil } from '../support/tillgate.ts';

const ENV = { PATH: process.env.PATH, PORT: '0' };

let cwd: string;
let demo: Awaited<ReturnType<typeof serveApart>>;

beforeAll(async () => {
  cwd = await mkdtemp(join(inject('scratch'), 'cli-'));
  await cp(join(inject('scratch'), 'empty'), join(cwd, '.tillgate-demo'), { recursive: true });
  demo = await serveApart(ENV, 'demo', cwd);
});
afterAll(() => demo?.stop());

const run = (program, args, env = {}) =>
  new Promise((resolve) => {
    execFile(program, args, { cwd, env: { ...ENV, ...env } }, (error, out, err) =>
      resolve({ code: error?.code ?? 0, out, err }),
    );
  });

const attempt = (line, env) => run(process.execPath, [CLI, ...line.split(' ')], env);

async function tillgate(line) {
  const { code, out, err } = await attempt(line);
  expect({ code, err }).toEqual({ code: 0, err: '' });
  return out;
}

const paste = async (printed) => JSON.parse((await run('bash', ['-c', /^acp\(\).*; echo$/ms.exec(printed)[0]])).out);
const write = (name, text) => writeFile(join(cwd, name), text);

test('the demo prints a purchase that works when pasted', async () => {
  await waitUntil(() => expect(demo.logs.join('\n')).toContain('tillgate orders'));
  const { order } = await paste(demo.logs.join('\n'));
  expect(await tillgate('orders --shop acme')).toMatch(new RegExp(`${order.id}.*1 × Enamel camp mug`));
});

test("the demo's link opens the console, and the first operator is made from the command line", async () => {
  const visitor = new TestOperator(demo);
  const url = /http\S+#token=\S+/.exec(demo.logs.join('\n'))[0];
  expect((await visitor.call('POST', '/session/link', { token: tokenIn(url) })).body.shops).toHaveLength(3);

  const printed = await tillgate('operators invite first@shop.example --role read-only --shop acme');
  expect((await visitor.accept({ body: { url: /http\S+/.exec(printed)[0] } })).status).toBe(200);
  expect(await tillgate('operators --shop acme')).toMatch(/first@shop.example +read_only +active/);
  await tillgate('operators remove first@shop.example --shop acme');
  expect(await tillgate('audit --shop acme')).toMatch(/admin +done +Remove an operator +first@shop.example/);
  expect(await tillgate('orders --shop acme --csv --status confirmed')).toContain('1 × Enamel camp mug');
  const { id } = JSON.parse(await tillgate('keys create Rotated --shop acme --json'));
  expect(await tillgate(`keys rotate ${id} --overlap 5 --shop acme`)).toMatch(/works until .* tg_/s);
});

test("init, apply, import and a new key lead to a first sale of one's own product, with no flags", async () => {
  await tillgate('init');
  await tillgate('apply');
  await write('products.csv', `id,title,price,gtin\nit's $HOME,Teapot,20.00,3.65E+11\nbad,No price,,\n`);
  expect(await tillgate('import products.csv')).toMatch(/my-shop: 1 .*Row 3: price.*Row 2: gtin/s);

  const created = await tillgate('keys create Agent --try');
  const { order } = await paste(created);
  expect(await tillgate('orders')).toMatch(new RegExp(`${order.id}.*25.00 USD +1 × Teapot`));
  expect(await tillgate('products teapot')).toMatch(/20.00 USD +not tracked +1 since \S+ +Teapot/);

  await write('products.csv', 'id,title,price\ncup,Cup,4.00\n');
  expect((await attempt('import products.csv --missing withdraw')).err).toContain('lacks 1 of the 1 products');
  expect(await tillgate('imports')).toMatch(/upload +failed +The file lacks.*applied +1 new, 0 changed/s);
  expect(await tillgate(`imports schedule ${demo.url}/healthz --every 30`)).toContain('on schedule');
  expect(await tillgate('imports stop')).toContain('No longer');

  await tillgate(`keys revoke ${/Created (\S+)/.exec(created)[1]}`);
  await write('shop.yaml', `${await readFile(join(cwd, 'shop.yaml'), 'utf8')}\nhalf: [written`);
  expect(await tillgate('keys')).toMatch(/revoked +Agent/);
});

test('the purchase to try goes where the shop delivers', async () => {
  const tax = { rates: [{ country: 'CA', state: 'ON', percent: 13 }] };
  const shipping = [{ id: 'post', title: 'Post', amount: 0, countries: ['CA'] }];
  await write(
    'north.json',
    JSON.stringify({ id: 'north', name: 'North', currency: 'cad', country: 'CA', tax, shipping }),
  );
  await write('north.csv', 'id,title,price\ntoque,Toque,10\n');
  await tillgate('apply north.json');
  await tillgate('import north.csv --shop north');
  expect((await paste(await tillgate('keys create Agent --try --shop north'))).status).toBe('completed');
});

test.each([
  ['init given', '', {}, 'given already exists'],
  ['apply absent.yaml', '', {}, 'absent.yaml does not exist'],
  ['apply given', 'id: [', {}, 'not valid YAML'],
  ['apply given', 'name: Shop', {}, 'needs an id'],
  ['apply given', `id: shop\nname: \${SHOP_NAME}`, {}, 'environment variable SHOP_NAME'],
  ['apply given', 'id: shop\nname: Shop\ncurrency: dollars', {}, 'currency must be an ISO 4217 code'],
  ['import . --shop acme', '', {}, '. is a folder'],
  ['import given --shop acme', 'id,title\n', {}, 'lacks price'],
  ['orders --shop absent', '', {}, 'no such shop'],
  ['orders', '', { TILLGATE_ADMIN_KEY: 'wrong' }, 'Set TILLGATE_ADMIN_KEY'],
  ['orders', '', { TILLGATE_DATA_DIR: 'unused' }, 'Start it with `tillgate demo`'],
  ['serve', '', { PORT: 'http' }, 'PORT must be a port number'],
])('%s, given %j and %j, fails with "%s" and no stack', async (line, file, env, message) => {
  await write('given', file);
  const { code, err } = await attempt(line, env);
  expect({ code, err }).toEqual({ code: 1, err: expect.stringContaining(message) });
  expect(err).not.toMatch(/^\s+at .*:\d+/m);
});

test("trip works in the demo with no settings, and its manager's mail is in the inbox", async () => {
  const line = `trip --from SFO --to JFK --depart ${inDays(30)} --return ${inDays(33)} --refundable --yes`;
  const buying = tillgate(line);
  const headers = { authorization: `Bearer ${(await readFile(join(cwd, '.tillgate-demo/admin-key'), 'utf8')).trim()}` };
  const link = await waitUntil(async () => {
    const { data } = (await send('GET', `${demo.url}/admin/v1/sandbox/inbox`, { headers })).body;
    return /http\S+\/approvals\/\S+/.exec(data.find(({ to }) => to === 'manager@corp.example').text)[0];
  });
  await (await openPage(link)).submit('decision', { decision: 'approve' });
  expect(await buying).toMatch(/domestic-cap.*Booked the flight/s);
});
