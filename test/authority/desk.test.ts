import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, inject, it } from 'vitest';
import { decideAsOperator } from '../support/approvals.ts';
import { openPage, postForm } from '../support/buyer.ts';
import { useFleet } from '../support/fleet.ts';
import { openHotels } from '../support/hotels.ts';
import { ADMIN_KEY, CLI, onPostgres } from '../support/installation.ts';
import { expectSales, times } from '../support/ledger.ts';
import { placeOrder } from '../support/orders.ts';
import { waitUntil } from '../support/tillgate.ts';

const fleet = useFleet();

const DAY = 86_400;
const EMAIL = 'traveller@example.com';
const EVERYONE = { applies_to: { everyone: true } };
const PRODUCTS = 'id,title,price,digital\nlicence,Licence,40.00,yes\n';
const licences = (quantity) => ({ items: { licence: quantity } });
const openShop = (fields) => fleet.openShop({ products: PRODUCTS, tax: {}, ...fields });
const post = async (shop, action, body) => (await shop.admin('POST', `/policies/spend/${action}`, body)).body;

/** Through the process that the admin's calls do not go to. Answers the status, or the first reason for a denial. */
async function buy(agent, quantity = 1, token = undefined) {
  const { status, message } = await agent.through(fleet.first).buy(licences(quantity), { token });
  return status ?? JSON.parse(message).reasons[0].code;
}

describe('a policy', () => {
  it('goes from draft to trial to live and back, each seen by the very next call on another process', async () => {
    const shop = await openShop();
    const [first, rest] = [shop.agent, await shop.newAgent()];
    const allowed = async () => [await buy(first), await buy(rest)].map((outcome) => outcome === 'completed');
    await post(shop, 'versions', { ...EVERYONE, per_order_max: 5000 });
    await post(shop, 'versions', { ...EVERYONE, per_order_max: 1, draft: true });
    expect(await allowed()).toEqual([true, true]);
    const trial = await post(shop, 'versions', { ...EVERYONE, per_order_max: 100, trial: [first.keyId] });
    expect(trial).toMatchObject({ version: 3, live_version: 1, trial: { version: 3 }, warnings: [] });
    expect(await allowed()).toEqual([false, true]);
    await post(shop, 'rollback');
    expect(await allowed()).toEqual([true, true]);
    await post(shop, 'trial', { version: 3, trial: [rest.keyId] });
    expect(await post(shop, 'promote')).toMatchObject({ live_version: 3, trial: null });
    expect(await allowed()).toEqual([false, false]);
    expect((await post(shop, 'rollback')).live_version).toBe(1);
    expect(await allowed()).toEqual([true, true]);
    expect((await post(shop, 'rollback')).code).toBe('nothing_to_roll_back');
    const { versions } = (await shop.admin('GET', '/policies/spend')).body;
    expect(versions.map(({ document }) => document.per_order_max)).toEqual([100, 1, 5000]);
  });

  it('numbers versions that are saved at once, and saves a repeated request once', async () => {
    const shop = await openShop();
    const save = (key) => shop.admin('POST', '/policies/spend/versions', EVERYONE, { 'idempotency-key': key });
    const answers = await times(4, (index) => save(`key-${index % 3}`));
    expect([...new Set(answers.map(({ body }) => body.version))].sort()).toEqual([1, 2, 3]);
  });

  it("refuses another shop's credential, and warns of what can hardly be meant", async () => {
    const [shop, other] = [await openShop(), await openShop()];
    const strangers = [shop.agent.keyId, other.agent.keyId];
    expect((await post(shop, 'versions', { applies_to: { credentials: strangers } })).param).toBe(
      '$.applies_to.credentials[1]',
    );
    expect((await post(shop, 'versions', { trial: strangers })).param).toBe('$.trial[1]');
    expect(await shop.list('policies')).toEqual([]);
    expect((await shop.admin('POST', '/policies/tillgate/versions', {})).status).toBe(400);
    expect((await post(shop, 'versions', { applies_to: { groups: ['stafff'] }, currency: 'eur' })).warnings).toEqual([
      expect.stringContaining('deny everything'),
      expect.stringContaining('"stafff"'),
    ]);
    expect((await post(shop, 'versions', { trial: [shop.agent.keyId] })).warnings[1]).toContain('does not apply to it');
  });

  it("holds a traveller to the strictest of their key's and their group's, on any key", async () => {
    const shop = await openShop({ key: { traveller: EMAIL, policy: { per_order_max: 5000 } } });
    await shop.admin('PUT', `/travellers/${EMAIL}`, { last_name: 'Traveller', groups: ['Staff'] });
    await post(shop, 'versions', { applies_to: { groups: ['staff'] }, per_order_max: 9000, per_month_max: 10_000 });
    const second = await shop.newAgent({ traveller: EMAIL });
    const outcomes = [await buy(shop.agent, 2), await buy(second, 2), await buy(shop.agent)];
    expect(outcomes).toEqual(['per_order_max_exceeded', 'completed', 'per_month_max_exceeded']);
  });

  it('is tried against recent sessions, with budgets filling in order, and changes nothing', async () => {
    const shop = await openShop();
    await times(3, () => buy(shop.agent));
    await post(shop, 'versions', { ...EVERYONE, per_order_max: 15_000, approval_above: 5000 });
    await buy(shop.agent, 4);
    const approved = await shop.agent.buy(licences(2));
    await decideAsOperator(shop);
    await shop.agent.complete(approved.id);
    await shop.agent.open(licences(1));
    await fleet.advance(DAY);
    await post(shop, 'versions', { ...EVERYONE, per_month_max: 10_000, draft: true });
    await post(shop, 'versions', { ...EVERYONE, draft: true });
    const changes = async (query) => {
      const { replayed, differences } = (await shop.admin('GET', `/policies/spend/replay${query}`)).body;
      return [replayed, ...differences.map(({ total, was, would_be }) => `${total} ${was} ${would_be}`)];
    };
    expect(await changes('?version=1')).toEqual([5]);
    expect(await changes('?version=2')).toEqual([5, '4000 allowed denied', '8000 needs_approval denied']);
    expect(await changes('')).toEqual([5, '16000 denied allowed', '8000 needs_approval allowed']);
    expect(await buy(shop.agent, 4)).toBe('per_order_max_exceeded');
  });

  it('is tried against a stay as it was on the day of its sale', async () => {
    const shop = await openHotels(fleet, undefined, { base: new Date(Date.now() + 200 * DAY * 1000).toISOString() });
    await shop.amend('cancellation', await shop.book(0, 2));
    await post(shop, 'versions', { ...EVERYONE, nightly_max: 9000, min_advance_days: 7, draft: true });
    expect((await shop.admin('GET', '/policies/spend/replay')).body).toMatchObject({
      replayed: 2,
      differences: [{ total: 22_000, would_be: 'denied', reasons: [{ code: 'nightly_max_exceeded' }] }],
    });
  });
});

describe('the directory', () => {
  const load = async (shop, file) =>
    (await shop.admin('POST', '/travellers/import', file, { 'content-type': 'application/octet-stream' })).body;

  it.runIf(onPostgres)('holds up no other write to its shop while it is imported', async () => {
    const shop = await openShop();
    const lock = await fleet.lock('LOCK TABLE travellers IN EXCLUSIVE MODE');
    const loading = load(shop, `email,name\n${EMAIL},Test Traveller\n`);
    await waitUntil(async () => expect(await fleet.commitsWaitingForLocks()).toBe(1));
    await shop.change({ name: 'Renamed' });
    await lock.release();
    expect((await loading).imported).toBe(1);
  });

  it('takes a file as a spreadsheet saves it, and says which rows and columns it left', async () => {
    const shop = await openShop();
    const file = [
      'Staff list',
      'E-mail;Name;Date of birth;Manager;Cost Center;Groups;Floor',
      'ONE@example.com;Traveller, Tést;31.03.1990;Boss@example.com;0042;Sales, EXEC;3',
      '',
      'two@example.com;Mononym;1985-07-01T00:00:00+05:30;;;;',
      'one@example.com;Test Again;;;;;',
      'three@example.com;Test Three;01/02/1990;;;;',
      'four@example.com;Test Four;;The Boss;;;',
    ].join('\r\n');
    const report = await load(shop, Buffer.from(file, 'latin1'));
    expect(report).toMatchObject({ imported: 2, ignored_columns: ['Floor'] });
    expect(report.skipped.map(({ row, reason }) => `${row} ${reason}`)).toEqual([
      expect.stringMatching(/^6 .*already in row 3/),
      expect.stringMatching(/^7 .*ambiguous/),
      '8 Manager "The Boss" must be an email address.',
    ]);
    await load(shop, 'email,first_name,last_name,manager\none@example.com,Tést,Renamed,\n');
    expect(await shop.list('travellers')).toMatchObject([
      {
        first_name: 'Tést',
        last_name: 'Renamed',
        date_of_birth: '1990-03-31',
        manager: null,
        cost_centre: '0042',
        groups: ['sales', 'exec'],
      },
      { email: 'two@example.com', first_name: null, last_name: 'Mononym', date_of_birth: '1985-07-01', groups: [] },
    ]);
    expect((await load(shop, 'name\nTest Traveller\n')).message).toContain('lacks email');
    expect((await load(shop, 'email,last_name\none@example.com,Half\n')).message).toContain('lacks first_name');
    expect((await load(shop, '')).code).toBe('unreadable_file');
    const remove = async () => (await shop.admin('DELETE', '/travellers/Two@example.com')).status;
    expect([await remove(), await remove()]).toEqual([200, 404]);
  });
});

describe('a stored payment method', () => {
  const CAPPED = { per_order_max: 5000 };
  const store = async (shop, fields) =>
    (
      await shop.admin('POST', '/payment-methods', {
        customer: 'cus_sandbox',
        payment_method: 'pm_card_visa',
        ...fields,
      })
    ).body;

  it("pays for its owner's capped agent alone, until it is removed", async () => {
    const shop = await openShop({ key: { traveller: EMAIL, policy: CAPPED } });
    const { id, label } = await store(shop, { traveller: EMAIL });
    expect(label).toBe('Visa ending 4242');
    expect((await shop.agent.use('get_policy')).payment_methods).toEqual([{ id, label }]);
    const other = await shop.newAgent({ traveller: 'other@example.com', policy: CAPPED });
    expect(await buy(other, 1, id)).toBe('payment_method_not_allowed');
    expect(await buy(await shop.newAgent({ traveller: EMAIL }), 1, id)).toBe('no_delegated_cap');
    expect([await buy(shop.agent, 1, id), await buy(shop.agent, 1, id)]).toEqual(['completed', 'completed']);
    await shop.admin('DELETE', `/payment-methods/${id}`);
    expect(await buy(shop.agent, 1, id)).toBe('payment_method_not_allowed');
    expect(await shop.list('payment-methods')).toEqual([]);
    await expectSales(shop, 2);
  });

  it("of the company's pays for the credentials and groups that it names", async () => {
    const shop = await openShop({ key: { policy: CAPPED } });
    const { id } = await store(shop, { credentials: [shop.agent.keyId], groups: ['Staff'] });
    const member = await shop.newAgent({ traveller: EMAIL, policy: CAPPED });
    expect(await buy(member, 1, id)).toBe('payment_method_not_allowed');
    await shop.admin('PUT', `/travellers/${EMAIL}`, { last_name: 'Traveller', groups: ['staff'] });
    expect([await buy(member, 1, id), await buy(shop.agent, 1, id)]).toEqual(['completed', 'completed']);
  });

  it('whose bank wants its holder is declined, with the way on', async () => {
    const shop = await openShop({ key: { traveller: EMAIL, policy: CAPPED } });
    const { id } = await store(shop, { traveller: EMAIL, payment_method: 'pm_card_authenticationRequired' });
    const { status, messages } = await shop.agent.buy(licences(1), { token: id });
    expect([status, messages[0].content]).toEqual(['ready_for_payment', expect.stringContaining("checkout's link")]);
    expect(shop.charges()).toEqual([]);
  });

  it.each([
    [{ payment_method: '4242424242424242' }, '$.payment_method'],
    [{ payment_method: 'pm_unknown' }, '$.payment_method'],
    [{ customer: 'cus_other' }, '$.payment_method'],
    [{ label: '4242 4242 4242 4242' }, '$.label'],
    [{ traveller: undefined }, '$.traveller'],
    [{ traveller: undefined, credentials: ['key_unknown'] }, '$.credentials[0]'],
  ])('is refused with %j', async (fields, param) => {
    const refusal = await store(await openShop(), { traveller: EMAIL, ...fields });
    expect([refusal.param, refusal.message]).toEqual([param, expect.not.stringContaining('4242')]);
  });
});

describe('the trace', () => {
  it('tells an order from the request to the refund, to its shop and to its traveller', async () => {
    const tools = ['create_checkout_session', 'complete_checkout_session'];
    const shop = await openShop({ key: { tools, policy: { approval_above: 1000 } } });
    const { agent } = shop;
    const { id } = await agent.open({
      ...licences(1),
      buyer: { email: EMAIL },
      metadata: { user_request: 'One licence' },
    });
    await agent.create({ items: { 'someone-elses': 1 } });
    await agent.cancel(id);
    await agent.complete(id);
    const approval = await decideAsOperator(shop);
    const { order } = (await agent.complete(id, {}, { key: 'pay-once' })).body;
    await agent.create({ items: { later: 1 } });
    await shop.admin('POST', `/orders/${order.id}/refunds`, { amount: 500, reason: 'Goodwill' });
    await shop.admin('POST', `/orders/${order.id}/fulfillments`, { status: 'delivered' });

    const lines = await shop.list(`orders/${order.id}/trace`);
    expect(lines).toMatchObject([
      {
        actor: agent.keyId,
        user_request: 'One licence',
        tools,
        returned: { status: 'ready_for_payment', total: 4000 },
      },
      { checkout_session_id: null, outcome: 'refused', returned: { code: 'invalid_item_id' } },
      { operation: 'cancel_checkout_session', returned: { code: 'tool_not_allowed' } },
      { policies: [`${agent.keyId}@1`], verdict: { allowed: false }, returned: { pending_approvals: [approval.id] } },
      { actor: 'admin', operation: 'decide_approval' },
      { idempotency_key: 'pay-once', verdict: { allowed: true }, approved_by: [{ by: 'admin' }] },
      { actor: 'tillgate', returned: { status: 'completed', order_id: order.id } },
      { operation: 'refund_order', input: { reason: 'Goodwill' }, returned: { refund: 500 } },
      { operation: 'fulfil_order', returned: { status: 'delivered' } },
    ]);
    expect(JSON.stringify(lines)).not.toMatch(new RegExp(`spt_ok|${order.permalink_url.split('/').at(-1)}`));
    const page = async (query) => (await shop.admin('GET', `/sessions/${id}/trace?limit=4${query}`)).body;
    const first = await page('');
    expect([...first.data, ...(await page(`&cursor=${first.next_cursor}`)).data]).toEqual(lines.slice(0, 7));
    expect((await page('&cursor=nonsense')).param).toBe('$.cursor');
    const other = await openShop();
    for (const path of [`/sessions/${id}/trace`, `/orders/${order.id}/trace`])
      expect((await other.admin('GET', path)).status).toBe(404);

    const url = order.permalink_url;
    expect((await openPage(`${url}/trace`)).status).toBe(303);
    const cookie = (await postForm(url, { email: EMAIL })).cookies[0].split(';')[0];
    expect((await openPage(url, { cookie })).links).toContain(`${url}/trace`);
    const { body, text } = await openPage(`${url}/trace`, { cookie });
    expect([body.lines.length, text]).toEqual([8, expect.not.stringMatching(/someone-elses|Goodwill/)]);
  });

  it("is deleted after its shop's retention, but for a trip that is still to come, and orders stay", async () => {
    const [brief, long] = [
      await openShop({ trace_days: 30, key: { policy: { approval_above: 5000 } } }),
      await openShop(),
    ];
    const hotels = await openHotels(fleet, undefined, { trace_days: 30 });
    const stay = await hotels.book(60, 61);
    const [order, kept] = [await placeOrder(brief, licences(1)), await long.agent.open(licences(1))];
    const remembering = brief.agent.through(fleet.first);
    const { id } = await remembering.buy(licences(2));
    const status = async (shop, sessionId) => (await shop.admin('GET', `/sessions/${sessionId}/trace`)).status;
    await order.refund({ amount: 1 });
    await fleet.advance(32 * DAY);
    await waitUntil(async () => expect(await brief.list(`orders/${order.id}/trace`)).toEqual([]));
    expect((await remembering.update(id)).status).toBe(404);
    expect([
      await status(brief, id),
      await status(long, kept.id),
      await status(hotels, stay.checkout_session_id),
    ]).toEqual([404, 200, 200]);
    expect((await order.refund({ amount: 1 })).status).toBe(201);
    if (onPostgres) expect(await fleet.query('SELECT FROM approvals WHERE shop_id = $1', [brief.id])).toEqual([]);
    expect((await brief.admin('PUT', '', { ...brief.document, trace_days: 29 })).body.param).toBe('$.trace_days');
  });

  it('keeps a session whose payment is unsettled', async () => {
    const shop = await openShop({ trace_days: 30 });
    const [stuck, idle] = await times(2, () => shop.agent.open(licences(1)));
    shop.fault('leave_pending');
    expect((await shop.agent.complete(stuck.id)).body.status).toMatch(/in_progress/);
    await fleet.advance(32 * DAY);
    await waitUntil(async () => expect((await shop.admin('GET', `/sessions/${idle.id}`)).status).toBe(404));
    expect((await shop.admin('GET', `/sessions/${stuck.id}`)).body.status).toBe('in_progress');
  });
});

it('the command line runs a policy, the directory, an approval and its trace', async () => {
  const shop = await openShop({ key: { traveller: EMAIL } });
  const cwd = inject('scratch');
  const env = { TILLGATE_URL: shop.server.url, TILLGATE_ADMIN_KEY: ADMIN_KEY };
  const tillgate = async (line) =>
    (await promisify(execFile)(process.execPath, [CLI, ...line.split(' '), '--shop', shop.id], { cwd, env })).stdout;
  await writeFile(join(cwd, `${shop.id}.csv`), `email,name,groups\n${EMAIL},Test Traveller,staff\n`);
  await writeFile(join(cwd, `${shop.id}.yaml`), 'applies_to: { groups: [staff] }\napproval_above: 1000\n');
  await buy(shop.agent);
  expect(await tillgate(`travellers import ${shop.id}.csv`)).toContain('Imported 1');
  expect(await tillgate(`policy save spend ${shop.id}.yaml --draft`)).toContain('Saved version 1');
  expect(await tillgate('policy replay spend')).toContain('1 of 1 sessions');
  await tillgate('policy promote spend');
  const { id } = await shop.agent.buy(licences(1));
  await tillgate(`approvals approve ${/apr_\w+/.exec(await tillgate('approvals'))[0]}`);
  const { order } = (await shop.agent.complete(id)).body;
  expect(await tillgate(`trace ${order.id}`)).toMatch(/spend@1 +accepted +in_progress, 40.00 USD, approved by admin/);
}, 90_000);
