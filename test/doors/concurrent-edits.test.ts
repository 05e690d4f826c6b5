import { describe, expect, test } from 'vitest';
import { onPostgres, uniqueName } from '../support/installation.ts';
import { TestOperator } from '../support/operators.ts';
import { connectClient } from '../support/postgres.ts';
import { admin } from '../support/shop.ts';
import { useSharedTillgate, waitUntil } from '../support/tillgate.ts';

const tillgate = useSharedTillgate();

const LOCK_SHOP = 'SELECT FROM shops WHERE id = $1 FOR NO KEY UPDATE';
const LOCK_ROLES = 'SELECT FROM operator_roles WHERE shop_id = $1 FOR UPDATE';

const ifMatch = ({ headers }) => ({ 'if-match': headers.etag });
const getSortedStatuses = (responses) => responses.map(({ status }) => status).sort();

/** Starts `requests` while a transaction holds the locks of `sql`, and commits it once all of them wait for a lock. */
async function raceBehindLock(sql, shopId, requests) {
  if (!onPostgres) return Promise.all(requests.map((sendRequest) => sendRequest()));
  const client = await connectClient(tillgate.env.DATABASE_URL);
  try {
    await client.query('BEGIN');
    await client.query(sql, [shopId]);
    const responses = Promise.all(requests.map((sendRequest) => sendRequest()));
    await waitUntil(async () => {
      const waiting = await tillgate.server.services.prisma.$queryRaw`
        SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      expect(waiting.length).toBeGreaterThanOrEqual(requests.length);
    });
    await client.query('COMMIT');
    return await responses;
  } finally {
    await client.end();
  }
}

describe('a shop', () => {
  const withRate = (state) => ({ tax: { rates: [{ country: 'US', state, percent: '5' }] } });

  test.each(['PUT', 'PATCH'])('refuses a %s with a stale ETag, and takes the current one or none', async (method) => {
    const shop = await tillgate.openShop();
    const writeState = (state, headers) =>
      shop.admin(method, '', { ...(method === 'PUT' && shop.document), ...withRate(state) }, headers);
    const original = await shop.admin('GET', '');
    expect(original.headers.etag).toMatch(/^"[\w-]+"$/);
    const saved = await writeState('NY', ifMatch(original));
    expect(await writeState('TX', ifMatch(original))).toMatchObject({
      status: 412,
      body: { code: 'precondition_failed' },
    });
    expect(await shop.admin('GET', '')).toMatchObject({ body: withRate('NY'), headers: { etag: saved.headers.etag } });
    expect((await writeState('TX', { 'if-match': `"other", W/${saved.headers.etag}` })).status).toBe(200);
    expect((await writeState('WA', { 'if-match': '*' })).status).toBe(200);
    expect((await writeState('FL')).body).toMatchObject(withRate('FL'));
  });

  test('changes its ETag with a secret, and not with a policy, a key or a sale', async () => {
    const shop = await tillgate.openShop();
    const { etag } = (await shop.admin('GET', '')).headers;
    await shop.admin('POST', '/policies/house/versions', { per_order_max: 9000 });
    await (await shop.newAgent()).buy();
    expect((await shop.admin('GET', '')).headers.etag).toBe(etag);
    const saved = await shop.admin('PATCH', '', { payments: { stripe: { webhook_secret: 'whsec_other' } } });
    expect(saved.status).toBe(200);
    expect(saved.headers.etag).not.toBe(etag);
  });

  test('saves one of two simultaneous writes with one ETag', async () => {
    const shop = await tillgate.openShop();
    const headers = ifMatch(await shop.admin('GET', ''));
    const responses = await raceBehindLock(LOCK_SHOP, shop.id, [
      () => shop.admin('PATCH', '', withRate('NY'), headers),
      () => shop.admin('PUT', '', { ...shop.document, ...withRate('TX') }, headers),
    ]);
    expect(getSortedStatuses(responses)).toEqual([200, 412]);
    expect((await shop.admin('GET', '')).body).toEqual(responses.find(({ status }) => status === 200).body);
  });

  test('keeps both of two simultaneous unconditional patches', async () => {
    const shop = await tillgate.openShop();
    const patches = [{ name: 'Renamed' }, withRate('NY')];
    await raceBehindLock(
      LOCK_SHOP,
      shop.id,
      patches.map((patch) => () => shop.admin('PATCH', '', patch)),
    );
    expect((await shop.admin('GET', '')).body).toMatchObject({ ...patches[0], ...patches[1] });
  });

  test('is created once under If-None-Match, and never under If-Match', async () => {
    const { document } = await tillgate.openShop();
    const path = `/shops/${uniqueName('shop')}`;
    const createDocument = (headers) => admin(tillgate.server, 'PUT', path, document, headers);
    expect((await createDocument({ 'if-match': '*' })).status).toBe(412);
    const responses = await Promise.all([1, 2, 3].map(() => createDocument({ 'if-none-match': '*' })));
    expect(getSortedStatuses(responses)).toEqual([200, 412, 412]);
  });
});

describe('a product', () => {
  test.each([
    ['a withdrawal', (shop) => shop.admin('PATCH', '/products/lamp', { active: false })],
    ['a stock count', (shop) => shop.admin('POST', '/products/bulk', { updates: [{ id: 'lamp', stock: 1 }] })],
    ['an import', (shop) => shop.import('id,title,price,stock\nlamp,Lamp,30.00,3\n')],
  ])('refuses an edit that was read before %s', async (_, change) => {
    const shop = await tillgate.openShop();
    const original = await shop.admin('GET', '/products/lamp');
    await change(shop);
    const changed = await shop.admin('GET', '/products/lamp');
    const edit = { stock: 9, active: true };
    expect((await shop.admin('PATCH', '/products/lamp', edit, ifMatch(original))).status).toBe(412);
    expect((await shop.admin('GET', '/products/lamp')).body).toEqual(changed.body);
    const saved = await shop.admin('PATCH', '/products/lamp', edit, ifMatch(changed));
    expect(saved.body).toMatchObject(edit);
    expect((await shop.admin('GET', '/products/lamp')).headers.etag).toBe(saved.headers.etag);
  });

  test('takes an edit that was read before a sale, and is 404 if unknown', async () => {
    const shop = await tillgate.openShop();
    const headers = ifMatch(await shop.admin('GET', '/products/lamp'));
    await shop.agent.buy({ items: { lamp: 1 } });
    expect((await shop.admin('PATCH', '/products/lamp', { price: 1 }, headers)).body).toMatchObject({
      price: 1,
      stock: 2,
    });
    expect((await shop.admin('PATCH', '/products/none', { price: 1 }, headers)).status).toBe(404);
  });

  test.runIf(onPostgres)('refuses an edit that waited for the transaction of another', async () => {
    const shop = await tillgate.openShop();
    const headers = ifMatch(await shop.admin('GET', '/products/lamp'));
    const withdraw = `UPDATE products SET active = false, version = version + 1
      WHERE shop_id = $1 AND EXISTS (${LOCK_SHOP})`;
    const [response] = await raceBehindLock(withdraw, shop.id, [
      () => shop.admin('PATCH', '/products/lamp', { active: true }, headers),
    ]);
    expect(response.status).toBe(412);
    expect((await shop.admin('GET', '/products/lamp')).body.active).toBe(false);
  });
});

describe('a policy', () => {
  const PATH = '/policies/house';
  const saveVersion = (shop, fields, headers) => shop.admin('POST', `${PATH}/versions`, fields, headers);

  test('refuses every kind of write after another version or release', async () => {
    const shop = await tillgate.openShop();
    const first = await saveVersion(shop, { per_order_max: 100 });
    expect((await shop.admin('GET', PATH)).headers.etag).toBe(first.headers.etag);
    const draft = await saveVersion(shop, { per_order_max: 200, draft: true }, ifMatch(first));
    const writes = { versions: {}, promote: {}, rollback: {}, trial: { trial: [shop.agent.keyId] } };
    for (const [action, body] of Object.entries(writes))
      expect((await shop.admin('POST', `${PATH}/${action}`, body, ifMatch(first))).status, action).toBe(412);
    expect((await shop.admin('POST', `${PATH}/promote`, {}, ifMatch(draft))).body.live_version).toBe(2);
    expect((await saveVersion(shop, {}, ifMatch(draft))).status).toBe(412);
    expect((await shop.admin('GET', PATH)).body.versions).toHaveLength(2);
  });

  test('replays a conditional write under its Idempotency-Key', async () => {
    const shop = await tillgate.openShop();
    const headers = { 'if-none-match': '*', 'idempotency-key': 'create' };
    const {
      body,
      headers: { etag },
    } = await saveVersion(shop, {}, headers);
    expect(await saveVersion(shop, {}, headers)).toMatchObject({ status: 201, body, headers: { etag } });
  });

  test.each(['If-Match', 'If-None-Match'])('saves one of two simultaneous versions under %s', async (header) => {
    const shop = await tillgate.openShop();
    const headers = header === 'If-Match' ? ifMatch(await saveVersion(shop, {})) : { [header]: '*' };
    const requests = [100, 200].map((per_order_max) => () => saveVersion(shop, { per_order_max }, headers));
    expect(getSortedStatuses(await raceBehindLock(LOCK_SHOP, shop.id, requests))).toEqual([201, 412]);
  });
});

describe('a team', () => {
  const listRoles = async (shop) => (await shop.list('operators')).map(({ role }) => role).sort();

  test.each([
    ['remove', 'DELETE', undefined, [200, 404], ['owner']],
    ['demote', 'PATCH', { role: 'operator' }, [200, 403], ['operator', 'owner']],
  ])('keeps an owner when two owners %s each other at once', async (_, method, body, statuses, roles) => {
    const shop = await tillgate.openShop();
    const owners = [await TestOperator.of(shop, 'owner'), await TestOperator.of(shop, 'owner')];
    const requests = owners.map(
      (owner, index) => () => owner.in(shop, method, `/operators/${owners[1 - index].email}`, body),
    );
    const responses = await raceBehindLock(LOCK_ROLES, shop.id, requests);
    if (onPostgres) expect(getSortedStatuses(responses)).toEqual(statuses);
    expect(await listRoles(shop)).toEqual(roles);
  });

  test.each([
    ['read_only', 'operator'],
    ['read_only', undefined],
    ['owner', 'read_only'],
  ])('keeps the role %s through a password reset that names %s', async (role, requestedRole) => {
    const shop = await tillgate.openShop();
    const member = await TestOperator.of(shop, role);
    const invitation = await shop.admin('POST', '/operators', member.as(requestedRole));
    expect(invitation.body.role).toBe(role);
    expect((await member.accept(invitation, 'another long password')).status).toBe(200);
    expect((await member.signIn('another long password')).status).toBe(200);
    expect(await listRoles(shop)).toEqual([role]);
  });

  test('requires a role only of someone who is neither a member nor invited', async () => {
    const shop = await tillgate.openShop();
    const inviteOperator = async (role) =>
      (await shop.admin('POST', '/operators', { email: 'new@example.com', role })).body;
    expect(await inviteOperator()).toMatchObject({ code: 'missing', param: '$.role' });
    await inviteOperator('read_only');
    expect((await inviteOperator()).role).toBe('read_only');
    expect((await inviteOperator('operator')).role).toBe('operator');
  });
});
