import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { openCase } from '../../src/orders/cases.ts';
import { BEHIND_A_PROXY, Connector } from '../oauth/connector.ts';
import { ADDRESS } from '../support/agent.ts';
import { flightId, inDays, openAirline } from '../support/airline.ts';
import { openPage } from '../support/buyer.ts';
import { advisedCases } from '../support/desk.ts';
import { dumpOf, tablesWith } from '../support/dump.ts';
import { openHotels } from '../support/hotels.ts';
import { ADMIN_KEY, CLI } from '../support/installation.ts';
import { TestOperator } from '../support/operators.ts';
import { paidBack, placeOrder } from '../support/orders.ts';
import { answering, startReceiver } from '../support/receiver.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';
import { ADULT, book, DAY, PARTNER, seat } from '../support/trips.ts';

const tillgate = useDedicatedTillgate(BEHIND_A_PROXY);

const DAY_SECONDS = 86_400;
const erase = (shop, email) => shop.admin('POST', '/erasures', { email });
const holding = async (pattern) => tablesWith(await dumpOf(tillgate.server, { opened: true }), pattern);

function delegate(shop, sessionId, billing_address = ADDRESS) {
  const expires_at = new Date(tillgate.server.services.clock.nowMs() + 60_000).toISOString();
  const terms = { reason: 'one_time', max_amount: 5000, currency: 'usd', merchant_id: shop.id, expires_at };
  return shop.agent.call('POST', '/agentic_commerce/delegate_payment', {
    payment_method: { type: 'card', number: '4242424242424242', exp_month: '11', exp_year: '2060' },
    allowance: { ...terms, checkout_session_id: sessionId },
    billing_address,
  });
}

describe('erasure', () => {
  it("leaves nothing of a shop's buyer in any table, and their orders readable and refundable", async () => {
    const email = 'vanishing@example.com';
    const names = { first_name: 'Placeholder', last_name: 'Vanishing' };
    const buyer = { ...names, email: 'Vanishing@Example.com', phone_number: '+14155550142' };
    const address = { ...ADDRESS, name: 'Placeholder Vanishing', line_one: '7 Forgotten Lane', postal_code: '94199' };
    const PERSONAL = /placeholder|vanishing|4155550142|forgotten|\b94199\b|1971-03-04/i;
    const receiver = await startReceiver(answering(500));
    const shop = await tillgate.openShop({ key: { webhook: receiver.settings, policy: { approval_above: 2000 } } });
    const neighbour = await placeOrder(shop, { buyer: { ...ADULT, date_of_birth: undefined, email: `not.${email}x` } });
    const neighbourBefore = await neighbour.read();
    const keyed = (key) => ({ 'idempotency-key': key });
    await shop.admin('PUT', `/travellers/${email}`, { ...names, date_of_birth: '1971-03-04' }, keyed('entry'));
    await shop.admin('PUT', '/travellers/report@example.com', { last_name: 'Report', manager: email });
    await shop.admin('POST', '/payment-methods', {
      customer: 'cus_sandbox',
      payment_method: 'pm_card_visa',
      traveller: email,
    });
    const own = await shop.newAgent({ traveller: email });
    await own.open({ address });
    const order = await placeOrder(shop, { buyer, address });
    await order.fulfil({ status: 'shipped' }, keyed('ship'));
    await order.refund({ amount: 100, reason: 'Placeholder Vanishing rang from +14155550142' });
    const waiting = await shop.agent.buy({ buyer, address, items: { lamp: 1 } });
    expect((await delegate(shop, waiting.id, address)).status).toBe(201);
    expect((await shop.agent.create({ buyer, address, items: { unknown: 1 } })).status).toBe(400);
    await shop.agent.call('POST', '/carts', { line_items: [{ id: 'mug', quantity: 1 }], buyer });
    const connector = await Connector.at(shop, {});
    const tokens = await connector.connect({ email });
    await waitUntil(async () => expect(await shop.list(`webhook_deliveries`)).toHaveLength(2));
    const found = async () => (await shop.admin('GET', '/orders?query=vanishing')).body.data.length;
    await waitUntil(async () => expect(await found()).toBe(1));
    expect(await holding(PERSONAL)).toEqual(
      expect.arrayContaining(['carts', 'journal', 'keys', 'orders', 'payment_methods', 'people', 'travellers']),
    );
    expect((await (await TestOperator.of(shop, 'operator')).in(shop, 'POST', '/erasures', { email })).status).toBe(403);

    const env = { TILLGATE_URL: shop.server.url, TILLGATE_ADMIN_KEY: ADMIN_KEY };
    const run = (...more) =>
      promisify(execFile)(process.execPath, [CLI, 'erase', email, '--shop', shop.id, ...more], { env });
    await expect(run()).rejects.toThrow('add --yes');
    expect((await run('--yes')).stdout).toContain('Checkouts: 3. Orders: 1. Credentials revoked: 2.');

    expect((await shop.agent.update(waiting.id, {})).status).toBeGreaterThanOrEqual(400);
    expect((await order.refund({ amount: 200 })).status).toBe(201);
    await waitUntil(() => expect(paidBack(shop).sort()).toEqual([100, 200]));
    expect(await holding(new RegExp(`(?<!not\\.)(?:${PERSONAL.source})`, 'i'))).toEqual([]);
    expect([(await order.read()).total, await found(), await neighbour.read()]).toEqual([
      order.total,
      0,
      neighbourBefore,
    ]);
    for (const path of ['/approvals', '/keys', '/overview', `/orders/${order.id}/trace`, `/sessions/${waiting.id}`])
      expect((await shop.admin('GET', path)).status, path).toBe(200);
    expect([await connector.statusWith(tokens), (await own.create()).status]).toEqual([401, 401]);
    expect((await erase(shop, email)).body).toMatchObject({ sessions: 0, orders: 0 });
  });

  it('leaves alone a buyer whose address ends like theirs, and one whose note mentions them', async () => {
    const shop = await tillgate.openShop();
    const email = 'test@example.com';
    const alike = await shop.agent.open({ buyer: { email: `o'${email}` } });
    const giver = await shop.agent.open({ buyer: { email: 'giver@example.com' } });
    await shop.agent.call('POST', `/checkout_sessions/${giver.id}`, { order_notes: `A gift for '${email}'` });
    expect((await erase(shop, email)).body.sessions).toBe(0);
    const intentOf = async ({ id }) => (await tillgate.server.services.journal.latest(id, true)).intent;
    const address = { lineOne: ADDRESS.line_one };
    expect(await intentOf(alike)).toMatchObject({ buyer: { email: `o'${email}` }, address });
    const notes = "A gift for 'erased@erased.invalid'";
    expect(await intentOf(giver)).toMatchObject({ buyer: { email: 'giver@example.com' }, address, notes });
  });

  it('is refused while a payment is under way, and for what is not an address', async () => {
    const shop = await tillgate.openShop();
    const { id } = await shop.agent.open({ buyer: { email: 'paying@example.com' } });
    const fault = shop.fault('pause_after');
    const paying = shop.agent.complete(id);
    await fault.arrived;
    expect((await erase(shop, 'paying@example.com')).body).toMatchObject({ code: 'payment_under_way' });
    fault.release();
    await shop.admin('POST', `/orders/${(await paying).body.order.id}/fulfillments`, { status: 'shipped' });
    expect((await erase(shop, ' Paying@example.com')).body.orders).toBe(1);
    expect((await erase(shop, '%')).body.param).toBe('$.email');
  });

  it("waits for a trip to end, and then leaves the traveller's name on the invoices alone", async () => {
    const receiver = await startReceiver(answering(500));
    const shop = await openAirline(tillgate, { key: { webhook: receiver.settings } });
    const contact = { email: 'departed@example.com', phone: '+919876500042' };
    const passport = { number: 'ZQ7654321', country: 'IN', expires_on: inDays(900) };
    const passengers = [{ first_name: 'Sample', last_name: 'Departed', date_of_birth: '1972-05-06', passport }];
    const order = await book(shop.agent, { contact, passengers, seats: [seat('p1', '4A')] });
    await order.change({ names: [{ passenger_id: 'p1', first_name: 'Sample', last_name: 'Departad' }] });
    await shop.admin('POST', `/flights/${flightId('TA1', DAY)}/cancel`, {});
    const [{ id }] = await advisedCases(shop);
    const refused = (await erase(shop, contact.email)).body;
    expect(refused).toMatchObject({ code: 'trip_to_come', message: expect.stringContaining(order.id) });

    const hotels = await openHotels(tillgate);
    const stay = await hotels.book(
      0,
      1,
      {},
      { contact, passengers: [{ first_name: 'Sample', last_name: 'Departed' }] },
    );

    await tillgate.advance(62 * DAY_SECONDS);
    expect((await erase(hotels, contact.email)).body.orders).toBe(1);
    expect((await openPage(stay.order.order_url)).status).toBe(200);
    const invoices = await shop.list('invoices');
    expect((await erase(shop, contact.email)).body).toMatchObject({ orders: 1, invoices_kept: invoices.length });
    expect(await holding(/sample dep|depart[ae]d\b|9876500042|1972-05-06|ZQ7654321/i)).toEqual(['invoices']);
    expect(await shop.list('invoices')).toEqual(invoices);
    expect((await order.read()).order_id).toBe(order.id);
    expect((await openPage(order.checkout.order.order_url)).status).toBe(200);
    for (const path of [`/orders/${order.id}`, `/orders/${order.id}/timeline`, `/cases/${id}`, `/cases/${id}/runs`])
      expect((await shop.admin('GET', path)).status, path).toBe(200);
    expect((await shop.admin('POST', `/orders/${order.id}/refunds`, { amount: 1000 })).status).toBe(201);
    await waitUntil(async () => expect((await shop.list('invoices')).length).toBeGreaterThan(invoices.length));
  });
});

describe('retention', () => {
  it('has a rule in docs/data.md for every table, and for no other', async () => {
    const section = /^## Retention.*?^## /ms.exec(readFileSync('docs/data.md', 'utf8'))[0];
    const stated = section.match(/^\| `.*?\|(?= \w)/gm).flatMap((cell) => cell.match(/\w+/g));
    expect(stated.sort()).toEqual(Object.keys(await dumpOf(tillgate.server)).sort());
  });

  it('leaves only the books, the catalogue and the settings once everything is old', async () => {
    const receiver = await startReceiver();
    const key = { webhook: receiver.settings, policy: { per_day_max: 9_000_000, per_month_max: 9_000_000 } };
    const [shop, airline] = [
      await tillgate.openShop({ key }),
      await openAirline(tillgate, { key: { policy: key.policy } }),
    ];
    const order = await placeOrder(shop);
    await shop.deliver(shop.events()[0]);
    await delegate(shop, (await shop.agent.buy({}, { token: 'spt_declined' })).id);
    await shop.agent.call('POST', '/carts', { line_items: [{ id: 'mug', quantity: 1 }] });
    const day = inDays(100);
    const trip = await book(airline.agent, { legs: [['BOM', 'DEL', day, 'TA1']] });
    await trip.change({ seats: [seat('p1', '4A', flightId('TA1', day))] });
    await (await openHotels(tillgate)).book(70, 72);
    const connector = await Connector.at(shop, {});
    await connector.connect();
    for (const { id } of (await shop.list('keys')).filter(({ kind }) => kind === 'grant'))
      await shop.admin('DELETE', `/keys/${id}`);
    const { prisma, clock } = tillgate.server.services;
    await prisma.case.updateMany({ data: { closedAt: clock.now() } });
    const kinds = async () => [...new Set((await prisma.counter.findMany()).map(({ id }) => id.split(':')[0]))].sort();
    expect(await kinds()).toEqual(expect.arrayContaining(['budget', 'cabin', 'journeys', 'order', 'room', 'seat']));
    const emptied = ['journal', 'journeys', 'approvals', 'provider_events', 'vault_tokens', 'carts', 'cases'];
    emptied.push('advisor_runs', 'audit_entries');

    await tillgate.advance(600 * DAY_SECONDS);
    await waitUntil(async () => {
      const dump = await dumpOf(tillgate.server);
      const ofAShop = (name) => dump[name].some((row) => /shop_|cart_/.test(row));
      expect([emptied.filter(ofAShop), await kinds()]).toEqual([[], ['stock']]);
      expect(await prisma.key.count({ where: { kind: 'grant' } })).toBe(0);
    });
    expect(new Set((await prisma.attempt.findMany()).map(({ step }) => step))).toEqual(new Set(['paid']));
    expect((await order.refund({ amount: 100 })).status).toBe(201);
  });

  it("keeps an open case's provider events, and a month's budget that refunds have emptied", async () => {
    const shop = await tillgate.openShop({ trace_days: 30 });
    const { prisma, clock } = tillgate.server.services;
    const shopId = shop.id;
    await shop.agent.buy();
    const { id, sessionId, paymentId } = await prisma.attempt.findFirstOrThrow({ where: { shopId } });
    await openCase({ prisma, clock }, 'payment_unsettled', { id, shopId, sessionId }, 'Test case');
    const event = { shopId, provider: 'test', type: 'test', receivedAt: clock.now() };
    const subjects = { attempt: id, payment: paymentId, other: 'other', none: null };
    await prisma.providerEvent.createMany({
      data: Object.entries(subjects).map(([id, subjectId]) => ({ ...event, id, subjectId })),
    });
    const budget = 'budget:test:month:2999-01';
    await prisma.counter.createMany({ data: [budget, 'holds:test'].map((id) => ({ shopId, id })) });
    const left = async (table, where) => (await table.findMany({ where: { shopId, ...where } })).map(({ id }) => id);

    await tillgate.advance(40 * DAY_SECONDS);
    await waitUntil(async () => expect(await left(prisma.counter, { id: { contains: ':test' } })).toEqual([budget]));
    expect((await left(prisma.providerEvent, { provider: 'test' })).sort()).toEqual(['attempt', 'payment']);
  });

  it("lets a booking be canceled piece by piece after its day's budget has been deleted", async () => {
    const shop = await openAirline(tillgate, { trace_days: 30, key: { policy: { per_day_max: 9_000_000 } } });
    const { prisma, clock } = tillgate.server.services;
    const day = new Date(clock.nowMs() + 100 * DAY_SECONDS * 1000).toISOString().slice(0, 10);
    const trip = { legs: [['BOM', 'DEL', day, 'TA1']], family: 'flex', party: { adults: 2 } };
    const order = await book(shop.agent, { ...trip, passengers: [ADULT, PARTNER] });
    const budgets = () => prisma.counter.count({ where: { shopId: shop.id, id: { startsWith: 'budget:' } } });
    expect(await budgets()).toBe(1);
    await tillgate.advance(40 * DAY_SECONDS);
    await waitUntil(async () => expect(await budgets()).toBe(0));
    for (const id of ['p2', 'p1']) await order.cancel({ passenger_ids: [id] });
    await waitUntil(() => expect(paidBack(shop)).toHaveLength(2));
  });
});
