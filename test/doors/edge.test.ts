import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { send } from '../support/http.ts';
import { ADMIN_KEY } from '../support/installation.ts';
import { useDedicatedTillgate, useSharedTillgate } from '../support/tillgate.ts';

const ORIGIN = 'https://shop.example';

const plain = useSharedTillgate();
const proxied = useDedicatedTillgate({
  TILLGATE_TRUSTED_PROXIES: '127.0.0.1, 10.0.0.0/8',
  TILLGATE_CORS_ORIGINS: ORIGIN,
});

const get = ({ server }, path, headers) => send('GET', server.url + path, { headers });

describe('behind a configured proxy', () => {
  test.each([
    ['203.0.113.7', 201],
    ['::ffff:203.0.113.7', 201],
    ['2001:db8::1', 201],
    ['198.51.100.1, 203.0.113.7, 10.1.1.1', 201],
    ['203.0.113.7, 198.51.100.1', 403],
    ['203.0.113.7, nonsense', 403],
    [undefined, 403],
  ])('the caller is the last address in %s that is no proxy of ours', async (forwarded, status) => {
    const { agent } = await proxied.openShop({ key: { allowed_cidrs: ['203.0.113.0/24', '2001:db8::/32'] } });
    expect((await agent.create({}, { 'x-forwarded-for': forwarded })).status).toBe(status);
  });

  test('an address gets 600 calls a minute without a good key, which does not shut out a good one', async () => {
    const { agent } = await proxied.openShop();
    const from = { 'x-forwarded-for': `2001:db8:${randomBytes(4).toString('hex').match(/.{4}/g).join(':')}::1` };
    for (let count = 0; count < 600; count++) expect((await get(proxied, '/v1/products', from)).status).toBe(401);
    expect((await get(proxied, '/admin/v1/shops', from)).status).toBe(429);
    expect((await agent.create({}, from)).status).toBe(201);
  });
});

test.each(['/healthz', '/readyz', '/nowhere', '/v1/products', '/checkout_sessions/%zz'])(
  '%s carries the security headers',
  async (path) => {
    expect((await get(plain, path)).headers).toMatchObject({
      'content-security-policy': "default-src 'none';frame-ancestors 'none'",
      'strict-transport-security': expect.stringContaining('max-age'),
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
  },
);

test('CORS is closed, except to the origins that are configured', async () => {
  const allowed = async ({ server }, origin) => {
    const headers = { origin, 'access-control-request-method': 'POST' };
    return (await send('OPTIONS', `${server.url}/checkout_sessions`, { headers })).headers[
      'access-control-allow-origin'
    ];
  };
  expect(await allowed(plain, ORIGIN)).toBeUndefined();
  expect(await allowed(proxied, 'https://other.example')).toBeUndefined();
  expect(await allowed(proxied, ORIGIN)).toBe(ORIGIN);
  expect((await get(proxied, '/v1/products', { origin: ORIGIN })).headers).toMatchObject({
    'access-control-allow-origin': ORIGIN,
    'access-control-expose-headers': expect.stringContaining('retry-after'),
  });
});

test('/docs loads only its own files, which its content security policy allows', async () => {
  const { text, headers } = await get(plain, '/docs');
  expect(headers['content-security-policy']).toMatch(/^default-src 'self';/);
  expect(text).not.toMatch(/<script(?![^>]* src=)/);
  const files = Array.from(text.matchAll(/(?:src|href)="([^"]+)"/g), ([, path]) => path);
  expect(files).toContain('/docs/static/swagger-ui-bundle.js');
  for (const path of files) expect((await get(plain, path)).status, path).toBe(200);
  expect((await get(plain, '/docs/json')).body.paths).toHaveProperty(['/checkout_sessions']);
});

test('/metrics needs the admin key, and counts requests by route and not by path', async () => {
  await get(plain, '/checkout_sessions/cs_private');
  expect((await get(plain, '/metrics')).status).toBe(401);
  const { text } = await get(plain, '/metrics', { authorization: `Bearer ${ADMIN_KEY}` });
  expect(text).toContain('tillgate_request_seconds_count{route="GET /checkout_sessions/:id",status="401"}');
  expect(text).not.toContain('cs_private');
});

test.each(['keys', 'orders', 'products'])('the pages of %s hold each row once', async (what) => {
  const shop = await plain.openShop();
  for (const agent of [shop.agent, await shop.newAgent(), await shop.newAgent()]) await agent.buy();
  const first = (await shop.admin('GET', `/${what}?limit=2`)).body;
  const last = (await shop.admin('GET', `/${what}?limit=1&cursor=${first.next_cursor}`)).body;
  expect([...first.data, ...last.data]).toEqual(await shop.list(what));
  expect(last.next_cursor).toBeNull();
  expect((await shop.admin('GET', `/${what}?limit=1001`)).body.param).toBe('$.limit');
});
