import { readdir, readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { send } from './support/http.ts';
import { useSharedTillgate } from './support/tillgate.ts';

const tillgate = useSharedTillgate();

const served = async () => (await send('GET', `${tillgate.server.url}/docs/json`)).body;

test('the committed OpenAPI file is what the routes describe', async () => {
  const committed = JSON.parse(await readFile('openapi/tillgate.json', 'utf8'));
  expect(committed, 'It is stale. Run: npm run openapi').toEqual(await served());
});

test('every reference in it leads to a schema', async () => {
  const document = await served();
  const references = JSON.stringify(document).match(/(?<="\$ref":")[^"]+/g);
  const schemas = Object.keys(document.components.schemas).map((name) => `#/components/schemas/${name}`);
  expect(references.filter((reference) => !schemas.includes(reference))).toEqual([]);
});

test('it declares Idempotency-Key on the operations that honour it', async () => {
  const { paths } = await served();
  const declaresKey = (method, path) =>
    (paths[path][method].parameters ?? []).some(
      ({ name, in: location }) => name === 'Idempotency-Key' && location === 'header',
    );
  const shop = '/admin/v1/shops/{shop}';
  const postPaths = Object.keys(paths).filter((path) => paths[path].post);
  const hasKeyField = (path) =>
    paths[path].post.requestBody.content['application/json'].schema.properties.idempotency_key;
  const honouring = [
    ...postPaths
      .filter((path) => path.startsWith(shop) || (path.startsWith('/v1/') && hasKeyField(path)))
      .map((path) => ['post', path]),
    ['post', '/checkout_sessions'],
    ['put', `${shop}/airline`],
    ['put', `${shop}/travellers/{email}`],
    ['delete', `${shop}/travellers/{email}`],
    ['delete', `${shop}/payment-methods/{id}`],
  ];
  expect(honouring).toEqual(
    expect.arrayContaining([
      ['post', `${shop}/orders/{id}/refunds`],
      ['post', '/v1/complete_booking'],
    ]),
  );
  expect(honouring.filter((operation) => !declaresKey(...operation))).toEqual([]);
  const ignoring = [
    ['get', `${shop}/orders`],
    ['post', '/admin/v1/session'],
    ['post', '/v1/search_flights'],
  ];
  expect(ignoring.filter((operation) => declaresKey(...operation))).toEqual([]);
});

// zod keeps one registry of names for the whole process, and the last schema to load would stand for both.
test('no two schemas have one name', async () => {
  const files = (await readdir('src', { recursive: true })).filter((path) => path.endsWith('.ts'));
  const source = (await Promise.all(files.map((path) => readFile(`src/${path}`, 'utf8')))).join('');
  const names = source.match(/(?<=\.meta\(\{\s+id: ')\w+/g);
  expect(names).toContain('Address');
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});
