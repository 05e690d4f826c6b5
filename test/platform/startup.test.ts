import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { readConfig } from '../../src/platform/config.ts';
import { newInstallation, serveApart, serveHere } from '../support/installation.ts';
import { admin } from '../support/shop.ts';

const SHOP = { name: 'Shop', currency: 'usd', country: 'US' };

async function install(options) {
  const { env, remove } = await newInstallation({ ...options, migrated: false });
  onTestFinished(remove);
  return env;
}

test.each([
  [{ PORT: '70000' }, 'PORT must be a port number'],
  [{ DATABASE_URL: 'mysql://db' }, 'DATABASE_URL must be a URL such as postgres://'],
  [{ DATABASE_URL: 'postgres://db' }, /TILLGATE_ADMIN_KEY is required.*\nTILLGATE_SECRET is required/],
  [{ REDIS_URL: 'localhost:6379' }, 'REDIS_URL must be a URL such as redis://'],
  [{ TILLGATE_PUBLIC_URL: 'shop.example' }, 'TILLGATE_PUBLIC_URL must be a URL such as https://'],
  [{ TILLGATE_SECRET: 'short' }, 'TILLGATE_SECRET must have 32 characters'],
  [{ TILLGATE_ADMIN_KEY: 'short' }, 'TILLGATE_ADMIN_KEY must have 16 characters'],
  [{ TILLGATE_SANDBOX: 'maybe' }, 'TILLGATE_SANDBOX must be 1 or 0'],
  [{ TILLGATE_TRUSTED_PROXIES: '10.0.0.0/8, all' }, 'TILLGATE_TRUSTED_PROXIES must be an IP address'],
  [{ TILLGATE_CORS_ORIGINS: '*' }, 'TILLGATE_CORS_ORIGINS must be a URL'],
  [{ LOG_LEVEL: 'loud' }, 'LOG_LEVEL must be one of fatal, error'],
])('%j is refused with its fix', (env, message) => {
  expect(() => readConfig(env)).toThrow(message);
});

test('an empty variable counts as not set', () => {
  expect(readConfig({ PORT: '', DATABASE_URL: '' })).toMatchObject({
    port: 4242,
    host: '127.0.0.1',
    databaseUrl: undefined,
  });
});

test('a data folder serves one process at a time, and keeps its data through kill -9', async () => {
  const env = await install({ embedded: true });
  const first = await serveApart(env);
  onTestFinished(first.kill);
  await admin(first, 'PUT', '/shops/kept', SHOP);
  await expect(serveHere(env)).rejects.toThrow('Another Tillgate is using');

  await first.kill();
  const second = await serveHere(env);
  onTestFinished(second.stop);
  expect((await admin(second, 'GET', '/shops/kept')).body).toMatchObject(SHOP);
});

test("a sandbox's database is refused outside the sandbox, under another secret, and on a busy port", async () => {
  const env = await install();
  await (await serveHere(env)).stop();
  await expect(serveHere({ ...env, TILLGATE_SANDBOX: '0' })).rejects.toThrow('belongs to a sandbox');
  await expect(serveHere({ ...env, TILLGATE_SECRET: 'x'.repeat(32) })).rejects.toThrow(
    'TILLGATE_SECRET is not the one',
  );

  const squatter = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void squatter.close());
  await once(squatter, 'listening');
  await expect(serveHere({ ...env, PORT: `${squatter.address().port}` })).rejects.toThrow('Set PORT or HOST');
});

test('outside the sandbox, the embedded database takes only test keys, and no simulator', async () => {
  const env = { ...(await install({ embedded: true })), TILLGATE_SANDBOX: '0' };
  const server = await serveHere(env);
  onTestFinished(server.stop);
  const apply = async (stripe) => (await admin(server, 'PUT', '/shops/real', { ...SHOP, payments: { stripe } })).body;

  expect((await apply(undefined)).message).toContain('Name a payment provider');
  expect((await apply({ secret_key: 'sk_live_x' })).message).toContain('Live keys need DATABASE_URL');
  expect((await apply({ secret_key: 'sk_test_x', api_base: server.url })).param).toBe('$.payments.stripe.api_base');
  expect(await apply({ secret_key: 'sk_test_x' })).toMatchObject(SHOP);

  await server.stop();
  await expect(serveHere({ ...env, TILLGATE_SANDBOX: '1' })).rejects.toThrow('is not a sandbox');
});
