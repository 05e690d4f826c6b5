import { describe, expect, it, onTestFinished } from 'vitest';
import { opening } from '../mcp/clients.ts';
import { NEWEST } from '../support/acp-spec.ts';
import { ADDRESS } from '../support/agent.ts';
import { openPage } from '../support/buyer.ts';
import { send } from '../support/http.ts';
import { onPostgres, serveApart } from '../support/installation.ts';
import { times } from '../support/ledger.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';
import { BEHIND_A_PROXY, Connector, mailedCode, mcp, newEmail, resultOf, toolsAt, Visitor } from './connector.ts';
import { startMerchantProvider } from './merchant-provider.ts';

// Through a shared Redis, other files' strangers on loopback would count against this one's.
const tillgate = useDedicatedTillgate({ ...BEHIND_A_PROXY, REDIS_URL: undefined });

const grantsOf = async (shop) => (await shop.list('keys')).filter(({ kind }) => kind === 'grant');

async function connected(options, path) {
  const shop = await tillgate.openShop();
  const connector = await Connector.at(shop, {}, path);
  return { shop, connector, tokens: await connector.connect(options) };
}

describe('a caller without a token', () => {
  it('is led from a 401 to the metadata of that shop, and on to the authorization server', async () => {
    const { server, id } = await tillgate.openShop({ name: 'Found Shop' });
    const resource = `${server.url}/shops/${id}/mcp/read-only`;
    const { status, headers } = await mcp(resource);
    expect(status).toBe(401);
    const { body } = await send('GET', /^Bearer resource_metadata="(.+?)"/.exec(headers['www-authenticate'])[1]);
    expect(body).toMatchObject({ resource, resource_name: 'Found Shop', scopes_supported: ['read'] });
    expect(
      (await send('GET', `${body.authorization_servers}/.well-known/oauth-authorization-server`)).body,
    ).toMatchObject({
      issuer: server.url,
      code_challenge_methods_supported: ['S256'],
      client_id_metadata_document_supported: true,
    });
  });

  it("may search where the shop allows it, within a limit, and see nobody's data", async () => {
    const shop = await tillgate.openShop({ mcp: { anonymous_reads: true, anonymous_per_minute: 3 } });
    const url = `${shop.server.url}/shops/${shop.id}/mcp`;
    expect(await toolsAt(url)).toContain('search_products');
    const found = await mcp(url, undefined, 'tools/call', { name: 'search_products', arguments: { query: 'mug' } });
    expect(JSON.stringify(resultOf(found))).toContain('Mug');
    expect((await mcp(url, 'no-such-token')).status).toBe(401);
    expect([(await mcp(url)).status, (await mcp(url)).status]).toEqual([200, 429]);
    expect(await shop.list('keys')).toHaveLength(1);
    await shop.change({ mcp: undefined });
    expect((await mcp(url)).status).toBe(401);
  });
});

describe('a token', () => {
  it('is good at its own endpoint and the read-only twin, and nowhere else', async () => {
    const { shop, connector, tokens } = await connected();
    const other = await tillgate.openShop();
    const statusAt = async (path, bearer = tokens.access_token) => (await mcp(shop.server.url + path, bearer)).status;
    expect(await statusAt(`/shops/${shop.id}/mcp/read-only`)).toBe(200);
    expect(await statusAt(`/shops/${other.id}/mcp`)).toBe(401);
    expect(await statusAt(`/shops/${other.id}/mcp`, shop.agent.key)).toBe(401);
    expect(await statusAt('/mcp')).toBe(401);
    expect(await statusAt('/checkout_sessions')).toBe(401);
    expect(await statusAt(`/shops/${shop.id}/mcp`, tokens.refresh_token)).toBe(401);
    const elsewhere = await connector.refresh(tokens, { resource: `${shop.server.url}/shops/${other.id}/mcp` });
    expect(elsewhere.body.error).toBe('invalid_target');
  });

  it('carries no more than the client asked for, the person allowed and the endpoint offers', async () => {
    const narrowed = [await connected({ access: 'read' }), await connected({ scope: 'read openid', access: 'book' })];
    const full = await connected();
    expect(await toolsAt(full.connector.resource, full.tokens.access_token)).toContain('complete_checkout_session');
    narrowed.push({ ...full, tokens: (await full.connector.refresh(full.tokens, { scope: 'read' })).body });
    for (const { connector, tokens } of narrowed) {
      expect(tokens.scope).toBe('read');
      expect(await toolsAt(connector.resource, tokens.access_token)).not.toContain('create_checkout_session');
    }
    const { shop, tokens } = await connected({ scope: 'read book' }, '/mcp/read-only');
    expect(tokens.scope).toBe('read');
    expect((await mcp(`${shop.server.url}/shops/${shop.id}/mcp`, tokens.access_token)).status).toBe(401);
  });

  it('expires, and a refresh token replaces it once: a later use ends the grant', async () => {
    const { shop, connector, tokens } = await connected();
    expect(await connector.statusWith(tokens)).toBe(200);
    await tillgate.advance(tokens.expires_in);
    const expired = await mcp(connector.resource, tokens.access_token);
    expect(expired.headers['www-authenticate']).toMatch(/resource_metadata=.*error="invalid_token"/);

    const next = (await connector.refresh(tokens)).body;
    expect(await connector.statusWith(next)).toBe(200);
    await tillgate.advance(30);
    expect((await connector.refresh(tokens)).body.error).toBe('invalid_grant');
    expect(await connector.statusWith(next)).toBe(401);
    expect((await connector.refresh(next)).body.error).toBe('invalid_grant');
    expect((await grantsOf(shop))[0].revoked_at).not.toBeNull();
  });

  it.each([0, 3])('survives refreshes that race, and then goes on from only one of their answers: %i', async (kept) => {
    const { connector, tokens } = await connected();
    const twins = await times(4, async () => (await connector.refresh(tokens)).body);
    expect(await times(4, (index) => connector.statusWith(twins[index]))).toEqual([200, 200, 200, 200]);
    await tillgate.advance(30);
    const next = (await connector.refresh(twins[kept])).body;
    expect(await connector.statusWith(next)).toBe(200);
    await tillgate.advance(30);
    expect((await connector.refresh(twins[1])).body.error).toBe('invalid_grant');
    expect(await connector.statusWith(next)).toBe(401);
  });

  it('needs the verifier of its code, and dies if the code is used again', async () => {
    const connector = await Connector.at(await tillgate.openShop());
    const code = await connector.allow(await connector.signIn());
    expect((await connector.exchange(code, { code_verifier: 'x'.repeat(43) })).body.error).toBe('invalid_grant');
    const tokens = (await connector.exchange(code)).body;
    expect(await connector.statusWith(tokens)).toBe(200);
    expect((await connector.exchange(code)).body.error).toBe('invalid_grant');
    expect(await connector.statusWith(tokens)).toBe(401);
  });

  it('is nowhere in the database or the log', async () => {
    const { tokens } = await connected();
    const { prisma, secrets } = tillgate.server.services;
    const rows = (await prisma.oauthRecord.findMany()).map((row) => [row, secrets.unseal(row.sealedPayload)]);
    const written = JSON.stringify([rows, tillgate.server.logs]);
    expect([tokens.access_token, tokens.refresh_token].filter((token) => written.includes(token))).toEqual([]);
  });
});

describe('a grant', () => {
  it('is listed beside the keys, where an operator revokes it', async () => {
    const email = newEmail();
    const { shop, connector, tokens } = await connected({ email });
    const [grant] = await grantsOf(shop);
    expect(grant).toMatchObject({ name: 'Test Assistant', person: { email }, scopes: ['read', 'book'] });
    await shop.admin('DELETE', `/keys/${grant.id}`);
    expect(await connector.statusWith(tokens)).toBe(401);
    expect((await connector.refresh(tokens)).body.error).toBe('invalid_grant');
  });

  it.runIf(onPostgres)(
    'is refreshed and revoked through any process, which writes only its log to stdout',
    async () => {
      // Each process has an inbox of its own, so the code is mailed before the second can take that job.
      const { shop, connector, tokens } = await connected();
      const second = await serveApart({ ...tillgate.env, TILLGATE_PUBLIC_URL: tillgate.server.url });
      onTestFinished(() => second.kill());
      const next = (await connector.refresh(tokens, {}, second)).body;
      await (await Connector.at(shop)).post('revoke', { token: next.refresh_token }, second);
      expect(await connector.statusWith(next)).toBe(200);
      expect((await connector.post('revoke', { token: next.refresh_token }, second)).status).toBe(200);
      expect(await connector.statusWith(next)).toBe(401);
      expect(second.logs.filter((line) => !line.startsWith('{'))).toEqual([]);
    },
  );

  it("shows a person their own sessions and orders through any client, and nobody else's", async () => {
    const email = newEmail();
    const { shop, connector, tokens } = await connected({ email });
    const call = async ({ access_token }, name, input) =>
      resultOf(await mcp(connector.resource, access_token, 'tools/call', { name, arguments: input }));
    const meta = { api_version: NEWEST, idempotency_key: 'the-only-purchase' };
    const payload = {
      currency: 'usd',
      line_items: [{ id: 'ebook' }],
      capabilities: {},
      buyer: { email },
      fulfillment_details: { address: ADDRESS },
    };
    const { id } = (await call(tokens, 'create_checkout_session', { meta, payload })).structuredContent;
    const samePerson = await (await Connector.at(shop)).connect({ email: email.toUpperCase(), count: 2 });
    const someoneElse = await (await Connector.at(shop)).connect();
    const notFound = { isError: true, content: [{ text: expect.stringContaining('no such') }] };

    const payment = { meta, id, payload: { payment_data: shop.agent.paymentData('spt_ok') } };
    expect(await call(someoneElse, 'get_checkout_session', { id })).toMatchObject(notFound);
    expect(await call(someoneElse, 'complete_checkout_session', payment)).toMatchObject(notFound);
    expect((await shop.agent.get(id)).status).toBe(404);
    const order_id = (await call(samePerson, 'complete_checkout_session', payment)).structuredContent.order.id;
    expect((await call(tokens, 'get_order_details', { order_id })).structuredContent).toMatchObject({ order_id });
    expect(await call(someoneElse, 'get_order_details', { order_id })).toMatchObject(notFound);
  });

  it("that may only look is not given the secret of a buyer's link, with which it could do more", async () => {
    const email = newEmail();
    const { shop, connector, tokens } = await connected({ email });
    const call = async ({ access_token }, name, input) =>
      JSON.stringify(resultOf(await mcp(connector.resource, access_token, 'tools/call', { name, arguments: input })));
    const payload = { line_items: [{ id: 'ebook' }] };
    const opened = await call(tokens, 'create_checkout_session', { meta: { idempotency_key: 'a' }, payload });
    const { id, continue_url } = JSON.parse(opened).structuredContent;
    const secret = continue_url.split('/').at(-1);
    const looker = await (await Connector.at(shop)).connect({ email, count: 2, access: 'read' });
    const narrowed = (await connector.refresh(tokens, { scope: 'read' })).body;
    for (const read of [
      ['get_checkout_session', { id }],
      ['check_payment_status', { checkout_session_id: id }],
    ]) {
      expect(await call(tokens, ...read)).toContain(secret);
      for (const seen of [await call(looker, ...read), await call(narrowed, ...read)]) {
        expect(seen).toContain(`/checkout/${id}/withheld`);
        expect(seen).not.toContain(secret);
      }
    }
  });

  it('does not let a person shed its policy by connecting again', async () => {
    const email = newEmail();
    const { shop } = await connected({ email });
    const applies_to = { credentials: [(await grantsOf(shop))[0].id] };
    await shop.admin('POST', '/policies/spend/versions', { per_order_max: 100, applies_to });
    const rulesFor = async (options) => {
      const tokens = await (await Connector.at(shop)).connect(options);
      const answer = await mcp(`${shop.server.url}/shops/${shop.id}/mcp`, tokens.access_token, 'tools/call', {
        name: 'get_policy',
        arguments: {},
      });
      return resultOf(answer).structuredContent.rules.map(({ id }) => id);
    };
    expect([await rulesFor({ email, count: 2 }), await rulesFor()]).toEqual([['per_order_max'], []]);
  });

  it.each([
    [
      'its client gave it up',
      'awaiting_payment',
      ({ connector, tokens }) => connector.post('revoke', { token: tokens.refresh_token }),
    ],
    [
      'an operator revoked it',
      'ready_for_payment',
      async ({ shop }) => shop.admin('DELETE', `/keys/${(await grantsOf(shop))[0].id}`),
    ],
  ])(
    'leaves its links to a person who connects again only if it ended without cause: %s',
    async (_how, status, end) => {
      const email = newEmail();
      const first = await connected({ email });
      const { shop, connector } = first;
      const call = async ({ access_token }, name, input) =>
        resultOf(await mcp(connector.resource, access_token, 'tools/call', { name, arguments: input }))
          .structuredContent;
      const { id, continue_url } = await call(
        first.tokens,
        'create_checkout_session',
        opening('mug', { buyer: { email } }),
      );
      const page = await openPage(continue_url);
      await end(first);
      const tokens = await (await Connector.at(shop)).connect({ email, count: 2 });
      await page.submit('pay');
      expect((await call(tokens, 'check_payment_status', { checkout_session_id: id })).status).toBe(status);
    },
  );

  it('is made once by a form sent twice, and never by a refusal, a forged form or another browser', async () => {
    const shop = await tillgate.openShop();
    const connector = await Connector.at(shop);
    const { visitor } = connector;
    const consent = await connector.signIn({ state: 'kept' });
    expect((await visitor.submit(consent, 'allow', { form_token: 'forged' })).status).toBe(404);
    expect((await new Visitor().submit(consent, 'allow')).status).toBe(404);
    const { answer } = await visitor.submit(consent, 'deny');
    expect(answer).toMatchObject({ error: 'access_denied', state: 'kept', iss: shop.server.url });
    const early = await connector.begin();
    early.forms[0].action = `${early.url}/allow`;
    expect((await visitor.submit(early, 'allow', { access: 'book' })).status).toBe(404);
    expect(await grantsOf(shop)).toEqual([]);

    const again = await connector.signIn();
    await times(2, () => visitor.submit(again, 'allow'));
    expect(await grantsOf(shop)).toHaveLength(1);
  });
});

describe('a mailed code', () => {
  async function asked(email = newEmail()) {
    const connector = await Connector.at(await tillgate.openShop());
    const page = await connector.askForCode(email);
    const enter = async (code) => (await connector.visitor.submit(page, 'code', { code })).words;
    return { connector, page, email, enter, code: await mailedCode(tillgate.server, email) };
  }

  it('allows five tries, even when they come at once', async () => {
    const { enter, code } = await asked();
    const answers = await times(9, () => enter(code === '000000' ? '000001' : '000000'));
    expect(answers.filter((words) => words.includes('not the code'))).toHaveLength(5);
    expect(await enter(code)).toContain('no longer works');
  });

  it('works once, for ten minutes, and only in the sign-in that asked for it', async () => {
    const [first, second] = [await asked(), await asked()];
    expect(await second.enter(first.code)).toContain('not the code');
    expect(await first.enter(first.code.replace(/.../, '$& '))).toContain(`Signed in as ${first.email}`);
    await tillgate.advance(600);
    expect(await second.enter(second.code)).toContain('no longer works');
  });

  it('goes to one address five times an hour at most', async () => {
    const { connector, page, email } = await asked();
    const pages = await times(7, () => connector.visitor.submit(page, 'email'));
    expect(pages.filter(({ words }) => words.includes('Too many codes'))).toHaveLength(3);
    await mailedCode(tillgate.server, email, 5);
  });
});

describe("a shop's own rules for signing in", () => {
  it('keep out other domains, even of people who have signed in before', async () => {
    const shop = await tillgate.openShop({ sign_in: { email_domains: ['Corp.example'] } });
    const connector = await Connector.at(shop);
    expect((await connector.askForCode('a@example.com')).words).toContain('Addresses at example.com cannot sign in');
    expect((await connector.askForCode('a@example.com,b@corp.example')).words).toContain('Enter an email address');
    const tokens = await connector.connect({ email: 'a@corp.example' });
    expect(await connector.statusWith(tokens)).toBe(200);
    await shop.change({ sign_in: { email_domains: [] } });
    expect(await connector.statusWith(tokens)).toBe(401);
  });

  it('leave no way in but its provider, with a verified address and the right secret', async () => {
    const shop = await tillgate.openShop();
    const oidc = await startMerchantProvider(shop, { email: newEmail(), email_verified: false });
    expect((await shop.admin('GET', '')).body.sign_in).toEqual({
      oidc: { issuer: `${oidc.issuer}/`, client_id: 'tillgate' },
    });
    const connector = await Connector.at(shop);
    const page = await connector.begin();
    expect((await connector.visitor.submit(page, 'merchant')).words).toContain('needs a verified email address');
    await shop.change({ sign_in: { oidc: { ...oidc, client_secret: 'wrong' } } });
    expect((await connector.visitor.submit(page, 'merchant')).words).toContain('did not work');
    page.forms[0].action = `${page.url}/email`;
    expect((await connector.visitor.submit(page, 'email', { email: newEmail() })).status).toBe(404);
  });
});
