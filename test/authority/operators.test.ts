import { subscribe } from 'node:diagnostics_channel';
import { describe, expect, test } from 'vitest';
import { demoToken } from '../../src/authority/operators/invitations.ts';
import { traceFile } from '../../src/doors/http/trace-view.ts';
import { getOrder } from '../../src/orders/orders.ts';
import { pendingApproval } from '../support/approvals.ts';
import { send } from '../support/http.ts';
import { newInstallation, serveHere } from '../support/installation.ts';
import { PASSWORD, TestOperator, tokenIn } from '../support/operators.ts';
import { placeOrder } from '../support/orders.ts';
import { admin, MUG_TOTAL } from '../support/shop.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const routes = new Map();
subscribe('fastify.initialization', ({ fastify }) =>
  fastify.addHook('onRoute', ({ method, url, schema }) => {
    const isAdmin = url.startsWith('/admin/') || schema?.security?.some((way) => way.admin);
    if (isAdmin && method !== 'HEAD' && !/^\/admin\/v1\/session\b/.test(url))
      routes.set(`${method} ${url}`, { method, url });
  }),
);

// Each operator then has an address of their own, and so a limit of their own.
const tillgate = useDedicatedTillgate({ TILLGATE_TRUSTED_PROXIES: '127.0.0.1' });
const statusOf = async (operator) => (await operator.call('GET', '/session')).status;
const twinOf = (operator) => new TestOperator(tillgate.server, operator.email);

describe('signing in', () => {
  test('an invitation is mailed, asks for a password, works once, and leaves no secret in the database', async () => {
    const shop = await tillgate.openShop();
    const operator = new TestOperator(tillgate.server);
    const invitation = await shop.admin('POST', '/operators', {
      email: operator.email.toUpperCase(),
      role: 'operator',
    });
    await waitUntil(async () => {
      const { data } = (await admin(tillgate.server, 'GET', '/sandbox/inbox')).body;
      expect(data.find(({ to }) => to === operator.email).text).toContain(invitation.body.url);
    });
    expect(await shop.list('operators')).toMatchObject([{ email: operator.email, status: 'invited' }]);

    const asked = await operator.call('POST', '/session/link', { token: tokenIn(invitation.body.url) });
    expect(asked.body).toMatchObject({ code: 'password_required', email: operator.email, new_password: true });
    expect((await operator.accept(invitation, 'short')).body.param).toBe('$.password');
    const answers = await Promise.all([operator.accept(invitation), operator.accept(invitation)]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 410]);
    expect(answers.flatMap(({ cookies }) => cookies)).toEqual([expect.stringMatching(/HttpOnly; SameSite=Strict$/)]);
    expect((await operator.call('GET', '/session')).body).toMatchObject({
      name: operator.email,
      sandbox: true,
      shops: [{ id: shop.id, role: 'operator' }],
    });

    const { prisma } = tillgate.server.services;
    const stored = JSON.stringify([
      await prisma.operator.findMany({ include: { sessions: true } }),
      tillgate.server.logs,
    ]);
    for (const secret of [PASSWORD, operator.cookie.split('=')[1], tokenIn(invitation.body.url)])
      expect(stored).not.toContain(secret);
  });

  test('a wrong password and an unknown address get one answer, and then one rate limit', async () => {
    const known = await TestOperator.of(await tillgate.openShop(), 'owner');
    const [real, unknown] = await Promise.all(
      [twinOf(known), new TestOperator(tillgate.server)].map(async (guesser) => {
        const answers = await Promise.all(Array.from({ length: 11 }, () => guesser.signIn('wrong')));
        return answers.map(({ status, body }) => `${status} ${body.code}`).sort();
      }),
    );
    expect(real).toEqual([...Array(10).fill('401 wrong_password'), '429 too_many_requests']);
    expect(unknown).toEqual(real);
  });

  test('a session ends on sign-out, a change of password, expiry and removal, and not when the clock is moved', async () => {
    const shop = await tillgate.openShop();
    const operator = await TestOperator.of(shop, 'operator');
    const other = twinOf(operator);
    await other.signIn();
    const { cookie } = other;
    await other.call('DELETE', '/session');
    expect(await statusOf(Object.assign(other, { cookie }))).toBe(401);

    await other.signIn();
    const changed = { current_password: PASSWORD, new_password: 'another long password' };
    expect((await operator.call('POST', '/session/password', changed)).status).toBe(200);
    await tillgate.advance(86_400);
    expect([await statusOf(operator), await statusOf(other), (await other.signIn()).status]).toEqual([200, 401, 401]);

    const where = { email: operator.email };
    await tillgate.server.services.prisma.operatorSession.updateMany({ where, data: { expiresAt: new Date() } });
    expect(await statusOf(operator)).toBe(401);
    expect((await operator.signIn(changed.new_password)).status).toBe(200);
    await shop.admin('DELETE', `/operators/${operator.email}`);
    expect(await statusOf(operator)).toBe(401);
  });

  test("an invitation resets a password only if whoever made it owns all of that person's shops", async () => {
    const [first, second] = [await tillgate.openShop(), await tillgate.openShop()];
    const [colleague, owner] = [await TestOperator.of(first, 'owner'), await TestOperator.of(second, 'owner')];
    const invitation = await owner.in(second, 'POST', '/operators', colleague.as('read_only'));
    expect((await twinOf(colleague).accept(invitation, 'chosen by the inviter')).status).toBe(401);
    expect((await colleague.accept(invitation)).body.shops).toHaveLength(2);

    const reset = await first.admin('POST', '/operators', colleague.as('owner'));
    expect((await twinOf(colleague).accept(reset, 'chosen after forgetting')).status).toBe(200);
    expect(await statusOf(colleague)).toBe(401);
  });

  test('a link dies with its time, and with the ownership of whoever made it', async () => {
    const shop = await tillgate.openShop();
    const [owner, guest] = [await TestOperator.of(shop, 'owner'), new TestOperator(tillgate.server)];
    const invitation = await owner.in(shop, 'POST', '/operators', guest.as('owner'));
    expect((await owner.in(shop, 'DELETE', `/operators/${owner.email}`)).body.code).toBe('own_role');
    await shop.admin('PATCH', `/operators/${owner.email}`, { role: 'operator' });
    expect((await guest.accept(invitation)).status).toBe(410);

    const late = await shop.admin('POST', '/operators', guest.as('owner'));
    await tillgate.server.services.prisma.operatorLink.updateMany({ data: { expiresAt: new Date() } });
    expect((await guest.accept(late)).status).toBe(410);
  });

  test("the demo's link signs in as an owner, who may make a shop and move the clock", async () => {
    const shop = await tillgate.openShop();
    const visitor = new TestOperator(tillgate.server);
    const token = await demoToken(tillgate.server.services, [shop.id]);
    for (const _ of [1, 2]) expect((await visitor.call('POST', '/session/link', { token })).status).toBe(200);
    expect((await visitor.call('PUT', '/shops/made-here', shop.document)).status).toBe(200);
    expect((await visitor.call('GET', '/shops')).body.data.map(({ id }) => id)).toEqual(['made-here', shop.id]);
    expect((await visitor.call('POST', '/sandbox/clock', { advance_seconds: 1 })).status).toBe(200);
  });

  test('outside the sandbox an owner does not stand in for the admin key, and under https the cookie is Secure', async () => {
    const { env, remove } = await newInstallation();
    const server = await serveHere({ ...env, TILLGATE_SANDBOX: '0', TILLGATE_PUBLIC_URL: 'https://shop.example' });
    try {
      const document = {
        name: 'Real',
        currency: 'usd',
        country: 'US',
        payments: { stripe: { secret_key: 'sk_test_1' } },
      };
      await admin(server, 'PUT', '/shops/real', document);
      const owner = new TestOperator(server);
      const { cookies } = await owner.accept(await admin(server, 'POST', '/shops/real/operators', owner.as('owner')));
      expect(cookies[0]).toMatch(/^__Host-.*; Secure/);
      expect((await owner.call('PUT', '/shops/real', document)).status).toBe(200);
      expect((await owner.call('PUT', '/shops/another', document)).status).toBe(404);
      expect((await send('GET', `${server.url}/metrics`, { headers: { cookie: owner.cookie } })).status).toBe(403);

      const indian = { ...document, currency: 'inr', country: 'IN' };
      const claims = {
        '$.host': { host: 'shop.example' },
        '$.tax.gstin': { tax: { gstin: '27AAPFU0939F1ZV', hsn: '6912' } },
      };
      for (const [param, claim] of Object.entries(claims)) {
        const save = (method) => owner.call(method, '/shops/real', { ...indian, ...claim });
        for (const method of ['PUT', 'PATCH'])
          expect(await save(method)).toMatchObject({ status: 403, body: { param } });
        expect((await admin(server, 'PUT', '/shops/real', { ...indian, ...claim })).status).toBe(200);
        expect((await save('PUT')).status).toBe(200);
      }
    } finally {
      await server.stop();
      await remove();
    }
  });
});

describe('every admin route', () => {
  const OWNERS =
    /^\/admin\/v1\/shops\/:shop($|\/(keys|erasures|operators|policies|payment-methods|travellers|airline|stays$|import-source$))/;

  /** What each route says to this caller: 401, the code of a refusal at the door, or `in`. */
  async function walk(shop, headers) {
    const verdicts = [];
    for (const { method, url } of routes.values()) {
      const path = url.replace(':shop', shop.id).replace(/:\w+/g, 'none');
      const body = method === 'GET' || method === 'DELETE' ? undefined : '[]';
      const { status, body: answer } = await send(method, tillgate.server.url + path, { body, headers });
      const hidden = answer?.message === 'There is no such shop.';
      const said = hidden ? 'hidden' : status === 401 || status === 403 ? answer.code : 'in';
      verdicts.push({ method, url, said });
    }
    expect(verdicts.length).toBeGreaterThan(70);
    return verdicts;
  }

  const expectEach = (verdicts, expected) =>
    expect(verdicts).toEqual(verdicts.map((it) => ({ ...it, said: expected(it) })));
  const outside = (url) =>
    url === '/admin/v1/shops' ? 'in' : url.includes(':shop') ? undefined : 'admin_key_required';
  const as = ({ cookie }) => ({ cookie, 'tillgate-console': '1' });

  test("turns away a stranger, an agent's key, and another shop's operator", async () => {
    const [shop, other] = [await tillgate.openShop(), await tillgate.openShop()];
    expectEach(await walk(shop, {}), () => 'unauthorized');
    expectEach(await walk(shop, { authorization: `Bearer ${shop.agent.key}` }), () => 'unauthorized');
    const owner = await TestOperator.of(other, 'owner');
    expectEach(await walk(shop, as(owner)), ({ url }) => (url.includes(':shop') ? 'hidden' : 'in'));
  });

  test('lets read-only read, an operator do the daily work, and an owner do the rest', async () => {
    const shop = await tillgate.openShop();
    const walkAs = async (role) => walk(shop, as(await TestOperator.of(shop, role)));
    expectEach(
      await walkAs('read_only'),
      ({ method, url }) => outside(url) ?? (method === 'GET' ? 'in' : 'role_too_low'),
    );
    expectEach(
      await walkAs('operator'),
      ({ method, url }) => outside(url) ?? (method !== 'GET' && OWNERS.test(url) ? 'role_too_low' : 'in'),
    );
    expectEach(await walkAs('owner'), () => 'in');
  });

  test("refuses a cookie's write that does not come from the console's own pages", async () => {
    const shop = await tillgate.openShop();
    const owner = await TestOperator.of(shop, 'owner');
    for (const headers of [
      { 'tillgate-console': undefined },
      { 'sec-fetch-site': 'same-site' },
      { origin: 'https://elsewhere.example' },
    ]) {
      expectEach(await walk(shop, { ...as(owner), ...headers }), ({ method }) =>
        method === 'GET' ? 'in' : 'cross_site_request',
      );
      expect((await owner.call('POST', '/session', { email: owner.email, password: PASSWORD }, headers)).status).toBe(
        403,
      );
    }
    const ours = { origin: tillgate.server.url };
    expect((await owner.in(shop, 'POST', '/keys', { name: 'Ours' }, ours)).status).toBe(201);
  });

  test("withholds the buyer's link from someone who may only read", async () => {
    const shop = await tillgate.openShop();
    const order = await placeOrder(shop);
    const secret = (await order.read()).permalink_url.split('/').at(-1);
    const reader = await TestOperator.of(shop, 'read_only');
    for (const path of ['/orders', `/orders/${order.id}`, `/orders/${order.id}/timeline`]) {
      const { status, text } = await reader.in(shop, 'GET', path);
      expect([status, text.includes(secret)]).toEqual([200, false]);
    }
  });
});

describe('the audit', () => {
  test('names who did what to which thing, refused or not, and keeps no secret', async () => {
    const shop = await tillgate.openShop();
    const [operator, reader] = [await TestOperator.of(shop, 'operator'), await TestOperator.of(shop, 'read_only')];
    const order = await placeOrder(shop);
    const refund = (who) =>
      who.in(shop, 'POST', `/orders/${order.id}/refunds`, { amount: 100 }, { 'idempotency-key': 'one' });
    for (const who of [operator, operator, reader]) await refund(who);
    await order.refund({ amount: 100 }, { 'idempotency-key': 'one' });
    const key = await shop.admin('POST', '/keys', { name: 'Signed', signing_secret: 'not-for-the-audit' });

    expect((await order.read()).refunded, 'the same key from another caller is another request').toBe(200);
    const { text, body } = await reader.in(shop, 'GET', '/audit?limit=5');
    expect(body.data).toMatchObject([
      { actor: 'admin', summary: 'Create a key', subject_id: key.body.id, outcome: 'done' },
      { actor: 'admin', subject_id: order.id },
      { actor: reader.email, outcome: 'refused', error_code: 'role_too_low' },
      { actor: operator.email, outcome: 'replayed' },
      { actor: operator.email, outcome: 'done', subject_id: order.id, details: { amount: 100 } },
    ]);
    expect(text).not.toMatch(/not-for-the-audit|tg_/);
    expect((await shop.list(`orders/${order.id}/trace`)).map(({ actor }) => actor)).toContain(operator.email);
    expect((await admin(tillgate.server, 'GET', `/audit?actor=${reader.email}`)).body.data).toHaveLength(1);
  });

  test('tells how an import ended that was answered as a stream', async () => {
    const shop = await tillgate.openShop();
    for (const [file, outcome] of [
      ['id,title,price\ncup,Cup,1.00\n', 'done'],
      ['no,columns\n1,2\n', 'refused'],
    ]) {
      await shop.import(file, { accept: 'application/x-ndjson' });
      await waitUntil(async () =>
        expect((await shop.list('audit'))[0]).toMatchObject({ summary: 'Import a product file', outcome }),
      );
    }
  });

  test("an approval bears its operator's name, which the buyer's copy of the trace leaves out", async () => {
    const shop = await tillgate.openShop({ key: { policy: { approval_above: 1 } } });
    const operator = await TestOperator.of(shop, 'operator');
    await shop.agent.buy();
    const { id, checkout_session_id } = await pendingApproval(shop);
    const { body } = await operator.in(shop, 'POST', `/approvals/${id}/decision`, { decision: 'approve' });
    expect(body.decision.by).toBe(operator.email);
    const { data } = (await shop.admin('GET', `/sessions/${checkout_session_id}/timeline`)).body;
    expect(data.filter(({ kind }) => kind === 'approval')).toMatchObject([
      { status: 'asked' },
      { status: 'approved', actor: operator.email },
    ]);

    const { order } = (await shop.agent.complete(checkout_session_id)).body;
    const copy = await traceFile(tillgate.server.services, await getOrder(tillgate.server.services, shop.id, order.id));
    expect(copy).toContain('"by": "admin"');
    expect(copy).not.toContain(operator.email);
  });
});

describe('rotating a key', () => {
  const rotate = async (shop, body) => {
    const { secret } = (await shop.admin('POST', `/keys/${shop.agent.keyId}/rotate`, body)).body;
    return Object.assign(shop.agent.through(shop.server), { key: secret });
  };

  test('keeps its sessions and its budget, and stops the old secret at once', async () => {
    const shop = await tillgate.openShop({ key: { policy: { per_month_max: 2 * MUG_TOTAL } } });
    await shop.agent.buy();
    const { id } = await shop.agent.open();
    const renewed = await rotate(shop, {});
    expect((await renewed.complete(id)).body.status).toBe('completed');
    expect((await shop.agent.create()).status).toBe(401);
    expect((await renewed.complete((await renewed.open()).id)).body.code).toBe('policy_denied');
    expect((await shop.list('keys'))[0].ceilings).toMatchObject([
      { scope: 'month', amount: 2 * MUG_TOTAL, spent: 2 * MUG_TOTAL },
    ]);
  });

  test('lets the old secret work through the overlap, unless the key is rotated again or revoked', async () => {
    const shop = await tillgate.openShop();
    const statuses = (...agents) => Promise.all(agents.map(async (agent) => (await agent.create()).status));
    const second = await rotate(shop, { overlap_minutes: 10 });
    expect(await statuses(shop.agent, second)).toEqual([201, 201]);
    const third = await rotate(shop, { overlap_minutes: 10 });
    expect(await statuses(shop.agent, second, third)).toEqual([401, 201, 201]);
    await tillgate.advance(601);
    expect(await statuses(second, third)).toEqual([401, 201]);
    await shop.admin('DELETE', `/keys/${shop.agent.keyId}`);
    expect((await shop.admin('POST', `/keys/${shop.agent.keyId}/rotate`, {})).status).toBe(404);
  });
});

describe("editing a shop's settings", () => {
  const webhook = { url: 'http://127.0.0.1:9/events', secret: 'kept' };

  test('what was read back can be changed and sent again without its secrets', async () => {
    const shop = await tillgate.openShop({ webhooks: [webhook], host: 'edited.example' });
    const { body: shown } = await shop.admin('GET', '');
    const { body } = await shop.admin('PATCH', '', { ...shown, name: 'Renamed', host: null });
    expect(body).toEqual({ ...shown, name: 'Renamed', host: undefined });
    expect((await tillgate.server.services.shops.read(shop.id)).webhooks).toMatchObject([webhook]);
    await shop.admin('PATCH', '', { webhooks: [] });
    await placeOrder(shop);
    expect(shop.charges()).toHaveLength(1);
  });

  test('a secret does not follow its setting to a new address, and a bad edit changes nothing', async () => {
    const shop = await tillgate.openShop({ webhooks: [webhook] });
    const before = (await shop.admin('GET', '')).body;
    for (const [patch, param] of [
      [{ webhooks: [{ url: 'http://127.0.0.1:9/other' }] }, '$.webhooks[0].secret'],
      [{ payments: { stripe: { api_base: 'http://127.0.0.1:9' } } }, '$.payments.stripe.secret_key'],
      [{ name: null }, '$.name'],
      [{ nmae: 'Typo' }, '$.nmae'],
    ]) {
      expect((await shop.admin('PATCH', '', patch)).body.param).toBe(param);
    }
    expect((await shop.admin('GET', '')).body).toEqual(before);
  });
});
