import { createHmac } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { keySettings } from '../../src/authority/keys.ts';
import { VERSION_IDS } from '../../src/doors/acp/dialect.ts';
import { renderOrder } from '../../src/doors/acp/order.ts';
import { jobFor } from '../../src/orders/events/event.ts';
import { mailFollower } from '../../src/orders/mail/sending.ts';
import { getOrder } from '../../src/orders/orders.ts';
import { receiverSettings } from '../../src/shops/receiver-settings.ts';
import { faultsIn, faultsInEvent, NEWEST, specIsPresent, VERSIONS } from '../support/acp-spec.ts';
import { newInstallation, serveHere } from '../support/installation.ts';
import { answering, startReceiver } from '../support/receiver.ts';
import { admin, MUG_TOTAL } from '../support/shop.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();

const DAY_SECONDS = 86_400;
const hmac = (text, encoding = 'hex') => createHmac('sha256', 'the-webhook-secret').update(text).digest(encoding);
const idsOf = (receiver) => [...new Set(receiver.requests.map(({ headers }) => headers['request-id']))];
const jobsOf = (shop) => tillgate.server.services.prisma.job.findMany({ where: { shopId: shop.id } });
const waitForJobs = (shop) => waitUntil(async () => expect(await jobsOf(shop)).toEqual([]));
const waitForRequests = (receiver, count) =>
  waitUntil(() => expect(receiver.requests.length).toBeGreaterThanOrEqual(count));

async function service(shop, order, what, body) {
  const { status, text } = await shop.admin('POST', `/orders/${order.id}/${what}`, body);
  expect(status, text).toBeLessThan(300);
}

function expectSigned({ headers, raw }, version = NEWEST) {
  const seconds = Math.floor(Date.parse(headers.timestamp) / 1000);
  expect(Math.abs(Date.now() / 1000 - seconds)).toBeLessThan(300);
  expect(headers['merchant-signature']).toBe(
    version === NEWEST ? `t=${seconds},v1=${hmac(`${seconds}.${raw}`)}` : hmac(raw),
  );
}

test.each(VERSIONS)("in %s, an order's life is told in order, signed and valid against the spec", async (version) => {
  const receiver = await startReceiver();
  const shop = await tillgate.openShop({ key: { webhook: { ...receiver.settings, api_version: version } } });
  const affiliate_attribution = { provider: 'network.example', token: 'attribution-token' };
  const { id, order } = await shop.agent.buy({ items: { mug: 2, ebook: 1 }, affiliate_attribution });
  await service(shop, order, 'fulfillments', { status: 'shipped', line_items: [{ id: 'mug', quantity: 1 }] });
  await service(shop, order, 'fulfillments', { status: 'shipped', carrier: 'USPS', tracking_number: '94001' });
  await service(shop, order, 'fulfillments', { status: 'delivered' });
  await service(shop, order, 'refunds', { line_items: [{ id: 'mug', quantity: 1 }], reason: 'A private note' });
  await waitForJobs(shop);

  const [first, ...later] = receiver.requests.map(({ body }) => body);
  expect(first).toMatchObject({
    type: 'order_create',
    data: { checkout_session_id: id, permalink_url: order.permalink_url },
  });
  expect(new Set(later.map(({ type }) => type))).toEqual(new Set(['order_update']));
  expect(idsOf(receiver)).toHaveLength(receiver.requests.length);
  for (const request of receiver.requests) {
    expectSigned(request, version);
    expect(request.raw).not.toMatch(/attribution|private note/);
    if (specIsPresent) expect(faultsInEvent(request.body, version)).toEqual([]);
    if (specIsPresent && version === NEWEST) expect(faultsIn(request.body.data, version, 'Order')).toEqual([]);
  }

  const statuses = [first, ...later].map(({ data }) => data.status).filter((status, at, all) => status !== all[at - 1]);
  const { amount } = shop.refunds()[0];
  if (version !== NEWEST) {
    expect(statuses).toEqual(['confirmed', 'shipped', 'fulfilled']);
    return expect(later.at(-1).data.refunds).toEqual([{ type: 'original_payment', amount }]);
  }
  expect(statuses).toEqual(['confirmed', 'processing', 'shipped', 'completed']);
  expect(later[0].data.line_items[0]).toMatchObject({ status: 'partial', quantity: { ordered: 2, fulfilled: 1 } });
  const { adjustments, totals, fulfillments } = later.at(-1).data;
  expect(adjustments).toMatchObject([{ type: 'refund', status: 'completed', amount, line_items: [{ quantity: 1 }] }]);
  expect(totals.at(-1)).toMatchObject({ type: 'amount_refunded', amount });
  expect(fulfillments.map((sent) => sent.tracking_number)).toContain('94001');
});

test("ChatGPT gets its own names and header, while the shop's own systems get plain ACP from every key", async () => {
  const [chatgpt, own] = [await startReceiver(), await startReceiver()];
  const key = { profile: 'openai', webhook: { ...chatgpt.settings, api_version: '2025-09-12' } };
  const shop = await tillgate.openShop({ name: 'Café & Co', key, webhooks: [own.settings] });
  await service(shop, (await shop.agent.buy()).order, 'cancel', {});
  await waitForJobs(shop);
  await (await shop.newAgent()).buy();
  await waitForJobs(shop);

  expect(new Set(chatgpt.requests.map(({ body }) => body.type))).toEqual(new Set(['order_created', 'order_updated']));
  const { headers, raw, body } = chatgpt.requests.at(-1);
  expect(headers['cafe_co-signature']).toBe(hmac(raw, 'base64'));
  expect(body.data).toMatchObject({ status: 'canceled', refunds: [{ amount: MUG_TOTAL }] });
  expect(own.requests.filter(({ body }) => body.type === 'order_create')).toHaveLength(2);
  expect(own.requests.at(-2).body.data).toMatchObject({ status: 'canceled', line_items: [{ status: 'removed' }] });
});

test('disputes and failed refunds are adjustments that refund nothing', async () => {
  const shop = await tillgate.openShop();
  const placed = await getOrder(tillgate.server.services, shop.id, (await shop.agent.buy()).order.id);
  const entry = { id: 'rf_1', reference: 'dp_1', amountMinor: 100, shares: [], atMs: 0 };
  const disputes = ['open', 'lost', 'won'].map((status) => ({ ...entry, status }));
  const order = renderOrder({ ...placed, refunds: [{ ...entry, status: 'failed' }], disputes }, tillgate.server.url);

  const adjustments = order.adjustments.map(({ type, status }) => `${type} ${status}`);
  expect(adjustments).toEqual(['refund failed', 'dispute pending', 'dispute completed', 'dispute failed']);
  expect(order.totals.at(-1)).toMatchObject({ type: 'total', amount: MUG_TOTAL });
  if (specIsPresent) expect(faultsIn(order, NEWEST, 'Order')).toEqual([]);
});

test('an event is retried for three days ahead of later ones, then kept, and can be replayed', async () => {
  const receiver = await startReceiver(answering(500));
  const shop = await tillgate.openShop({ key: { webhook: receiver.settings } });
  const failed = async () => (await shop.admin('GET', '/webhook_deliveries?status=failed')).body.data;
  const { order } = await shop.agent.buy();
  await tillgate.advance(2.9 * DAY_SECONDS);
  await service(shop, order, 'fulfillments', { status: 'shipped' });
  await waitForRequests(receiver, receiver.requests.length + 2);
  expect(idsOf(receiver)).toHaveLength(1);
  expect(await failed()).toEqual([]);
  expect((await jobsOf(shop)).map(({ payload }) => payload).join()).not.toMatch(/the-webhook-secret|\/events/);

  receiver.answer = (response) =>
    answering(receiver.requests.at(-1).body.type === 'order_create' ? 500 : 204)(response);
  await tillgate.advance(0.2 * DAY_SECONDS);
  await waitForJobs(shop);
  const [id, next] = idsOf(receiver);
  expect(receiver.requests.at(-1).headers['request-id']).toBe(next);
  expect(await failed()).toMatchObject([
    { id, order_id: order.id, key_id: shop.agent.keyId, url: receiver.url, last_error: 'The receiver answered 500' },
  ]);

  const replay = (from, key) =>
    from.admin('POST', `/webhook_deliveries/${id}/replay`, undefined, { 'idempotency-key': key });
  receiver.answer = answering(200);
  expect((await replay(await tillgate.openShop())).status).toBe(404);
  const sent = receiver.requests.length;
  expect((await replay(shop, 'a')).status).toBe(200);
  await waitForJobs(shop);
  expect((await replay(shop, 'a')).status).toBe(200);
  await waitForJobs(shop);
  expect(receiver.requests).toHaveLength(sent + 1);
  expect(receiver.requests.at(-1)).toMatchObject({ raw: receiver.requests[0].raw, headers: { 'request-id': id } });
  expect(await failed()).toEqual([]);
  for (const request of receiver.requests) expectSigned(request);
});

test('a receiver that hangs holds up no sale, no refund and no other receiver', async () => {
  const held = [];
  const [hanging, prompt] = [await startReceiver((response) => held.push(response)), await startReceiver()];
  const shop = await tillgate.openShop({ webhooks: [hanging.settings, prompt.settings] });
  const sales = await Promise.all(Array.from({ length: 40 }, () => shop.agent.buy()));
  await service(shop, sales[0].order, 'refunds', { amount: 100 });
  await waitUntil(() => expect(prompt.requests.at(-1)?.body.data.adjustments).toMatchObject([{ status: 'completed' }]));
  await waitForRequests(prompt, 41);
  expect(held.filter((response) => !response.destroyed).length).toBeLessThanOrEqual(32);

  hanging.answer = answering(200);
  for (const response of held) response.end();
  await waitForJobs(shop);
  expect(idsOf(hanging)).toHaveLength(prompt.requests.length);
});

test('events stop once the key is revoked, and follow a change of secret', async () => {
  const [platform, own] = [await startReceiver(answering(500)), await startReceiver(answering(401))];
  const shop = await tillgate.openShop({
    key: { webhook: platform.settings },
    webhooks: [{ url: own.url, secret: 'old' }],
  });
  const { order } = await shop.agent.buy();
  await waitForRequests(platform, 1);
  await shop.admin('DELETE', `/keys/${shop.agent.keyId}`);
  await shop.change({ webhooks: [own.settings] });
  own.answer = answering(200);
  await service(shop, order, 'fulfillments', { status: 'shipped' });
  await waitForJobs(shop);

  expect([idsOf(platform).length, idsOf(own).length]).toEqual([1, 2]);
  expectSigned(own.requests.at(-1));
  expect((await shop.list('keys'))[0].webhook).toEqual({ url: platform.url, api_version: NEWEST });
  expect((await shop.admin('GET', '')).text + tillgate.server.logs.join()).not.toContain('the-webhook-secret');
});

test('a version that events cannot be written in is refused when it is set', async () => {
  expect(receiverSettings.shape.api_version.unwrap().options).toEqual(['2025-09-12', ...VERSION_IDS]);
  const { settings } = await startReceiver();
  const shop = await tillgate.openShop();
  for (const api_version of ['2031-01-01', '2025-09-12']) {
    const webhook = { ...settings, api_version };
    expect((await shop.admin('POST', '/keys', { name: 'A', webhook })).body.param).toBe('$.webhook.api_version');
    const { body } = await shop.admin('PUT', '', { ...shop.document, webhooks: [webhook] });
    expect(body.param).toBe('$.webhooks[0].api_version');
  }
});

test('outside the sandbox, loopback is refused when it is set and again when an event is sent', async () => {
  const receiver = await startReceiver();
  const installation = await newInstallation();
  const server = await serveHere({ ...installation.env, TILLGATE_SANDBOX: '0' });
  onTestFinished(() => server.stop().then(installation.remove));
  // Nothing is sold, so the provider is never called.
  const document = {
    name: 'Live',
    currency: 'usd',
    country: 'US',
    payments: { stripe: { secret_key: 'sk_test_unused' } },
  };
  expect((await admin(server, 'PUT', '/shops/live', document)).status).toBe(200);
  const { prisma, secrets, outbox } = server.services;

  for (const origin of ['http://127.0.0.1', 'https://127.0.0.1', 'https://localhost']) {
    const webhook = { ...receiver.settings, url: `${origin}:${receiver.port}/` };
    const asKey = await admin(server, 'POST', '/shops/live/keys', { name: 'A', webhook });
    expect([asKey.status, asKey.body.message]).toEqual([400, 'webhook.url must be a public https URL.']);
    expect((await admin(server, 'PUT', '/shops/live', { ...document, webhooks: [webhook] })).body.param).toBe(
      '$.webhooks[0].url',
    );

    // Written past the check, like a name that has since moved.
    const { id } = (await admin(server, 'POST', '/shops/live/keys', { name: 'A' })).body;
    const sealedSettings = secrets.seal(keySettings.parse({ name: 'A', webhook }));
    await prisma.key.update({ where: { id }, data: { sealedSettings } });
    const event = { id: `evt_${id}`, orderId: 'ord_1', keyId: id, urlHash: id, atMs: 0, version: NEWEST, body: '{}' };
    await outbox.stageIn(prisma, 'live', [jobFor(event)]);
    await waitUntil(() => expect(server.logs.find((line) => line.includes(event.id))).toMatch(/is not (at )?a public/));
  }
  expect(receiver.connections).toBe(0);
  expect((await admin(server, 'GET', '/sandbox/inbox')).status).toBe(404);
  expect(server.services.followers).not.toContain(mailFollower);
});
