import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished } from 'vitest';
import { deleteStaleRecords } from '../../src/authority/oauth/records.ts';
import { send } from '../support/http.ts';
import { newInstallation, serveApart, uniqueName } from '../support/installation.ts';
import { times } from '../support/ledger.ts';
import { startReceiver } from '../support/receiver.ts';
import { admin } from '../support/shop.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';
import { BEHIND_A_PROXY, Connector, REDIRECT_URI, register } from './connector.ts';

const FORM = 'application/x-www-form-urlencoded';
const DOCUMENT = { name: 'Test Shop', currency: 'usd', country: 'US' };

async function openShop(server, fields) {
  const id = uniqueName('shop');
  const { status, text } = await admin(server, 'PUT', `/shops/${id}`, { ...DOCUMENT, ...fields });
  expect(status, text).toBe(200);
  return { server, id };
}

describe('in production, behind a proxy', () => {
  const PUBLIC_URL = 'https://checkout.example';
  const tillgate = useDedicatedTillgate({
    TILLGATE_SANDBOX: '0',
    TILLGATE_PUBLIC_URL: PUBLIC_URL,
    ...BEHIND_A_PROXY,
    REDIS_URL: undefined,
  });
  const payments = { stripe: { secret_key: 'sk_test_unused', webhook_secret: 'whsec_unused' } };
  let shop;
  beforeAll(async () => {
    shop = await openShop(tillgate.server, { payments, host: 'shop.example' });
  });

  it("knows a shop by its host, and believes no host that is not a shop's", async () => {
    const resourceAt = async (host) => {
      const url = `${shop.server.url}/.well-known/oauth-protected-resource/mcp`;
      return (await send('GET', url, { headers: { 'x-forwarded-host': host } })).body.resource;
    };
    expect(await resourceAt('shop.example')).toBe('https://shop.example/mcp');
    expect(await resourceAt('stranger.example')).toBe(`${PUBLIC_URL}/mcp`);
  });

  it('sends a browser to the public URL, and says so when the shop has no way to sign in', async () => {
    const connector = await Connector.at(shop);
    expect((await connector.begin({ resource: 'https://shop.example/mcp' })).answer).toEqual({});
    const page = await connector.visitor.open(
      `${shop.server.url}/oauth/sign-in/${connector.visitor.cookies.get('tillgate_sign_in')}`,
    );
    expect(page.words).toContain('TILLGATE_MAIL_URL');
    expect(page.forms[0].action).toMatch(`${PUBLIC_URL}/oauth/sign-in/`);
  });

  it.each([
    [{ code_challenge: undefined, code_challenge_method: undefined }, 'invalid_request'],
    [{ code_challenge_method: 'plain' }, 'invalid_request'],
    [{ resource: 'https://stranger.example/mcp' }, 'invalid_target'],
    [{ resource: `${PUBLIC_URL}/shops/none/mcp` }, 'invalid_target'],
    [{ resource: `${PUBLIC_URL}/admin/v1` }, 'invalid_target'],
  ])('refuses a request with %j', async (parameters, error) => {
    const connector = await Connector.at(shop);
    expect((await connector.begin({ resource: `${PUBLIC_URL}/mcp`, ...parameters })).answer.error).toBe(error);
  });

  it('shows a page, and goes nowhere, for a redirect URI or a client that is not registered', async () => {
    const connector = await Connector.at(shop);
    for (const parameters of [{ redirect_uri: 'https://stranger.example/' }, { client_id: 'unknown' }]) {
      const page = await connector.begin(parameters);
      expect([page.status, page.words]).toEqual([400, expect.stringContaining('This app cannot connect')]);
    }
  });

  it('fetches no metadata document, and takes no issuer, at an address that is not public', async () => {
    const receiver = await startReceiver();
    for (const origin of ['https://127.0.0.1', 'https://localhost', 'http://127.0.0.1']) {
      const url = `${origin}:${receiver.port}/client.json`;
      expect((await new Connector(shop, url).begin()).status).toBe(400);
      const sign_in = { oidc: { issuer: url, client_id: 'id', client_secret: 'secret' } };
      const refused = await admin(shop.server, 'PUT', '/shops/other', { ...DOCUMENT, payments, sign_in });
      expect(refused.body.param).toBe('$.sign_in.oidc.issuer');
    }
    expect(receiver.connections).toBe(0);
  });

  it.each([
    [{ redirect_uris: ['http://localhost:33418/callback'], scope: 'read book other' }, 201],
    [{ redirect_uris: ['editor://mcp/callback'] }, 201],
    [{ redirect_uris: ['http://assistant.example/callback'] }, 400],
    [{ redirect_uris: ['javascript:alert(1)'] }, 400],
    [{ redirect_uris: 5 }, 400],
    [{ grant_types: ['client_credentials'] }, 400],
  ])('answers a registration with %j by %i', async (metadata, status) => {
    expect((await register(shop.server, metadata)).status).toBe(status);
  });

  it.each([
    ['POST', '/oauth/register', 'null', 'application/json'],
    ['POST', '/oauth/register', '{"redirect_uris":[{"toString":1}],"client_name":[]}', 'application/json'],
    ['POST', '/oauth/register', '{', 'application/json'],
    ['POST', '/oauth/token', '{}', 'application/json'],
    ['POST', '/oauth/token', 'grant_type=refresh_token&client_id=%00&refresh_token=%ff', FORM],
    ['POST', '/oauth/revoke', 'x'.repeat(100_000), FORM],
    ['POST', '/oauth/sign-in/none/allow', 'access=book', FORM],
    ['GET', '/oauth/authorize?client_id=a&client_id=b'],
    ['GET', '/oauth/authorize/none'],
    ['GET', '/oauth/callback/shop?state=../../admin'],
    ['GET', '/.well-known/oauth-protected-resource/shops/none/mcp'],
  ])('blames the caller for a malformed %s %s', async (method, path, body, type) => {
    const { status } = await send(method, shop.server.url + path, { body, headers: { 'content-type': type } });
    expect([400, 401, 404]).toContain(status);
  });

  it('bounds the size of a registration, and how many come from one IPv6 network', async () => {
    expect((await register(shop.server, { client_name: 'x'.repeat(9000) })).body.error).toBe('invalid_client_metadata');
    const from = (host) => ({ 'x-forwarded-for': `2001:db8:0:7::${host}` });
    const body = { redirect_uris: [REDIRECT_URI] };
    const answers = await times(32, (host) =>
      send('POST', `${shop.server.url}/oauth/register`, { body, headers: from(host) }),
    );
    expect(answers.filter(({ status }) => status === 429)).toHaveLength(2);
  });

  it('keeps only the newest 10,000 clients that nobody has used', async () => {
    const { services } = tillgate.server;
    const data = Array.from({ length: 10_000 }, (_, index) => ({
      model: 'Client',
      idHash: `older ${index}`,
      sealedPayload: '',
      expiresAt: new Date(Date.now() + 3_600_000 + index),
    }));
    await services.prisma.oauthRecord.createMany({ data });
    const connector = await Connector.at(shop);
    await deleteStaleRecords(services);
    expect(await services.prisma.oauthRecord.count({ where: { model: 'Client' } })).toBe(10_000);
    expect((await connector.begin({ resource: undefined })).answer).toEqual({});
  });
});

describe('a client with a metadata document', () => {
  const [key, cert] = ['key', 'cert'].map((name) => join(inject('scratch'), `client-${name}.pem`));
  let installation;
  let shop;
  beforeAll(async () => {
    const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
    execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'ignore' });
    installation = await newInstallation();
    shop = await openShop(await serveApart({ ...installation.env, NODE_EXTRA_CA_CERTS: cert }));
  });
  afterAll(async () => {
    await shop?.server.kill();
    await installation?.remove();
  });

  /** Serves a document over HTTPS on loopback, which only the sandbox will fetch from. */
  async function publish(metadataAt, status = 200) {
    const site = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
      const document = { client_id: url, client_name: 'Published', redirect_uris: [REDIRECT_URI], ...metadataAt(url) };
      response.writeHead(request.url === '/client.json' ? status : 200, { location: '/moved.json' });
      response.end(JSON.stringify(request.url === '/keys.json' ? { keys: document.keys } : document));
    });
    await once(site.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => site.close().closeAllConnections());
    const url = `https://127.0.0.1:${site.address().port}/client.json`;
    return new Connector(shop, url);
  }

  it('needs no registration, is shown with its host, and may prove itself with its own key', async () => {
    const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const connector = await publish((url) => ({
      token_endpoint_auth_method: 'private_key_jwt',
      jwks_uri: new URL('keys.json', url).href,
      keys: [publicKey.export({ format: 'jwk' })],
    }));
    const { clientId } = connector;
    const consent = await connector.signIn();
    expect(consent.words).toContain('Access goes to assistant.example');
    expect(consent.words).toContain(`details come from ${new URL(clientId).host}`);
    const code = await connector.allow(consent);
    expect((await connector.exchange(code)).body.error).toBe('invalid_client');

    const claims = {
      iss: clientId,
      sub: clientId,
      aud: shop.server.url,
      jti: randomUUID(),
      exp: Math.ceil(Date.now() / 1000) + 60,
    };
    const signed = [{ alg: 'RS256' }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    const { body } = await connector.exchange(code, {
      client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
      client_assertion: `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`,
    });
    expect(body).toMatchObject({ scope: 'read book', refresh_token: expect.any(String) });
    expect(shop.server.logs.filter((line) => !line.startsWith('{'))).toEqual([]);
  });

  it('may have a scheme of its own, which the browser is then allowed to follow', async () => {
    const redirect_uri = 'editor://mcp/callback';
    const connector = await publish(() => ({ redirect_uris: [redirect_uri] }));
    const consent = await connector.signIn({ redirect_uri });
    expect(consent.headers['content-security-policy']).toMatch(/form-action [^;]* editor:/);
    expect((await connector.exchange(await connector.allow(consent), { redirect_uri })).status).toBe(200);
  });

  it('may be a desktop app that listens on any port', async () => {
    const connector = await publish(() => ({ redirect_uris: ['http://localhost/callback'] }));
    const consent = await connector.signIn({ redirect_uri: 'http://localhost:50123/callback' });
    expect(consent.words).toContain('on this device, at http://localhost:50123');
  });

  it.each([
    ['names another client', { client_id: 'https://assistant.example/client.json' }, 200],
    ['is too large', { client_name: 'x'.repeat(100_000) }, 200],
    ['has moved', {}, 302],
  ])('is refused if the document %s', async (_what, metadata, status) => {
    expect((await (await publish(() => metadata, status)).begin()).words).toContain('This app cannot connect');
  });
});
