import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { isRead } from '../../src/authority/tools.ts';
import { OPERATIONS } from '../../src/doors/operations/catalogue.ts';
import { retime } from '../../src/sandbox/duffel/flights/orders.ts';
import { startDuffelSimulator } from '../../src/sandbox/duffel/simulator.ts';
import { startFeedSimulator } from '../../src/sandbox/feeds/simulator.ts';
import { URLS } from '../feeds/files.ts';
import { BEHIND_A_PROXY, Connector, mcp, newEmail, resultOf } from '../oauth/connector.ts';
import { duffelAccount } from '../support/agency.ts';
import { Agent } from '../support/agent.ts';
import { AIRLINE, SCHEDULE } from '../support/airline.ts';
import { openPage, postForm } from '../support/buyer.ts';
import { dumpOf } from '../support/dump.ts';
import { administer, CARD, delegateCard, newTraveller, openEmporium } from '../support/emporium.ts';
import { gstinIn } from '../support/gstin.ts';
import { GOA } from '../support/hotels.ts';
import { onPostgres } from '../support/installation.ts';
import { TestOperator } from '../support/operators.ts';
import { deliverEvents } from '../support/orders.ts';
import { startReceiver } from '../support/receiver.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';
import { book, CONTACT, DAY, openCheckout, pay } from '../support/trips.ts';
import { adminSteps, namesakes, SHOP, slugOf } from './admin-steps.ts';
import { ACP_STEPS, BASKET, session, TOOL_STEPS } from './agent-steps.ts';
import { approvalLink, checkoutLink, follow, isLinkRoute, linkStep, orderLink } from './link-steps.ts';
import { expectUntouched, RANDOM, ROUTES, walk } from './walk.ts';

const tillgate = useDedicatedTillgate(BEHIND_A_PROXY);

const routes = (wanted) => [...ROUTES.keys()].filter(wanted);
const isList = (route) => route.startsWith(`GET ${SHOP}`) && !route.slice(`GET ${SHOP}`.length).includes(':');
const isSignIn = (route) => route.includes(':signIn');

/** Calls the tools over MCP, with a key, a person's token or neither. */
class Assistant extends Agent {
  constructor(shop, bearer) {
    super(shop.server, bearer);
    this.shopId = shop.id;
  }

  static async signedIn(shop, email, count) {
    return new Assistant(shop, (await (await Connector.at(shop)).connect({ email, count })).access_token);
  }

  async attempt(name, input = {}) {
    const keyed = !isRead(name) && 'idempotency_key' in OPERATIONS.find((each) => each.name === name).input.shape;
    const given = keyed ? { idempotency_key: randomUUID(), ...input } : input;
    const url = `${this.server.url}/shops/${this.shopId}/mcp`;
    const answer = await mcp(url, this.key, 'tools/call', { name, arguments: given });
    expect(resultOf(answer), answer.text).toBeDefined();
    const { isError, structuredContent: body } = resultOf(answer);
    return { status: isError ? 400 : 200, body, text: JSON.stringify(body) };
  }
}

/** Its airline has none of the other's flights, so that their ids mean nothing to it. */
const openNeighbour = (fields) =>
  openEmporium(tillgate, { schedule: SCHEDULE.replace(/^TA[13],.*\n/gm, ''), gstin: gstinIn(27, 1), ...fields });

describe.runIf(onPostgres)('a caller', () => {
  const email = newEmail();
  let shop;
  let callers;
  let keyless;
  beforeAll(async () => {
    const openToAll = { mcp: { anonymous_reads: true, anonymous_per_minute: 10_000 } };
    shop = await openEmporium(tillgate, { key: { traveller: email }, ...openToAll });
    await administer(shop, 'POST', '/policies/all/versions', { per_order_max: 9e7, applies_to: { everyone: true } });
    const neighbour = await openNeighbour(openToAll);
    const nextDoor = { next_door: true };
    callers = {
      key: shop.agent,
      person: await Assistant.signedIn(shop, email),
      'another key': await shop.newAgent(),
      'another person': await Assistant.signedIn(shop, newEmail()),
      "another shop's key": Object.assign(await neighbour.newAgent({ traveller: email }), nextDoor),
      'the same person at another shop': Object.assign(await Assistant.signedIn(neighbour, email, 2), nextDoor),
    };
    keyless = {
      'a caller with no key': new Assistant(shop),
      'a caller with no key at another shop': Object.assign(new Assistant(neighbour), nextDoor),
    };
    // They are let in, and the first to come makes the row of `keys` that all of them share.
    for (const caller of Object.values(keyless)) await caller.use('search_products', { query: 'mug' });
  });
  const allBut = (...names) => Object.fromEntries(Object.entries(callers).filter(([name]) => !names.includes(name)));

  test("reaches no other key's session or cart over ACP", async () => {
    const keys = allBut('key', 'person', 'another person', 'the same person at another shop');
    await walk(shop, callers.key, keys, ACP_STEPS);
  });

  test("reaches nothing of a key's through any tool, even as the person whom the key acts for", async () => {
    await walk(shop, callers.key, { ...allBut('key'), ...keyless }, TOOL_STEPS);
  });

  test("reaches nothing of a person's through any tool, even with a key that acts for them", async () => {
    await walk(shop, callers.person, { ...allBut('person'), ...keyless }, TOOL_STEPS);
  });

  test("with no key opens no session, and is shown nobody's policy or cards", async () => {
    for (const name of ['create_checkout_session', 'create_booking_checkout', 'get_policy', 'plan_trip']) {
      const { text } = await keyless['a caller with no key'].attempt(name);
      expect.soft(text, name).toContain('must sign in');
    }
  });

  test("is given a session of its own for another's request and idempotency key", async () => {
    const request = { meta: { idempotency_key: 'the same' }, payload: BASKET };
    const open = () =>
      Promise.all(
        Object.values(callers).map(async (agent) => (await agent.use('create_checkout_session', request)).id),
      );
    const ids = await open();
    expect([new Set(ids).size, await open()]).toEqual([ids.length, ids]);
  });

  test("pays with no vault token or stored card but its own, and is shown no other's", async () => {
    const { id } = await session(callers.key);
    const payWith = async (agent, token, { id }) => {
      const payload = { payment_data: { token, provider: 'stripe' } };
      const meta = { idempotency_key: randomUUID() };
      return (await agent.attempt('complete_checkout_session', { id, meta, payload })).body.status;
    };
    const card = (await administer(shop, 'POST', '/payment-methods', { ...CARD, traveller: email })).id;
    const charges = shop.intents().length;

    for (const stranger of Object.values(allBut('key', 'person'))) {
      const theirs = await session(stranger);
      // Even a token that names the stranger's session.
      for (const token of [await delegateCard(callers.key, theirs.id), card])
        expect(await payWith(stranger, token, theirs)).not.toBe('completed');
      expect((await stranger.use('get_policy')).payment_methods).toEqual([]);
    }
    expect(await payWith(callers.key, await delegateCard(callers['another key'], id), { id })).not.toBe('completed');
    expect(shop.intents()).toHaveLength(charges);

    expect(await payWith(callers.key, await delegateCard(callers.key, id), { id })).toBe('completed');
    expect(await payWith(callers.person, card, await session(callers.person))).toBe('completed');
  });

  test("learns neither the order nor the buyer of another's booking by naming its traveller", async () => {
    const passengers = [newTraveller()];
    const { id, checkout } = await book(callers.person, { passengers });
    const stranger = callers['another key'];
    const second = await openCheckout(stranger, { passengers, contact: { email: 'stranger@example.com' } });
    const heard = [
      await stranger.attempt('check_policy', { quote_id: second.quote_id }),
      await pay(stranger, second),
    ].map(({ text }) => text);
    for (const text of heard) expect(text).toContain('duplicate_booking');
    for (const secret of [id, checkout.checkout_session_id, checkout.order.confirmation_code, email, CONTACT.email])
      expect(heard.join()).not.toContain(secret);
  });
});

describe.runIf(onPostgres)('a link', () => {
  let shop;
  beforeAll(async () => {
    shop = await openEmporium(tillgate);
  });

  test("opens no other checkout, order or approval, nor another order's documents", async () => {
    const links = { checkout: await checkoutLink(shop), orders: await orderLink(shop) };
    const stranger = { server: shop.server, links: { ...links, approvals: await approvalLink(shop) } };
    await walk(shop, shop, { 'another buyer': stranger }, routes(isLinkRoute).map(linkStep));

    const { orders } = shop.links;
    const invoice = 'GET /orders/:id/:secret/documents/:document';
    expect((await follow(shop.server, invoice, { ...links.orders, document: orders.document })).status).toBe(404);
    expect((await follow(shop.server, invoice, { ...orders, cookie: links.orders.cookie })).status).toBe(303);
  });

  test("to a sign-in works in no other browser, and a client's tokens for no other client", async () => {
    const [ours, theirs, email] = [await Connector.at(shop), await Connector.at(shop), newEmail()];
    const consent = await ours.signIn({ email });
    await theirs.signIn();
    const signIn = /sign-in\/([\w-]+)/.exec(consent.url)[1];
    const { values } = consent.forms.find(({ action }) => action.endsWith('/allow'));
    const cookie = [...theirs.visitor.cookies].map((pair) => pair.join('=')).join('; ');
    for (const route of routes(isSignIn)) {
      const [method, path] = route.replace(':signIn', signIn).replace(':shop', shop.id).split(' ');
      const url = shop.server.url + path;
      const page = await (method === 'GET' ? openPage(url, { cookie }) : postForm(url, values, { cookie }));
      expect([page.text.includes(email), /code=/.test(page.headers.location)], route).toEqual([false, false]);
      if (path.includes('sign-in')) expect(page.status, route).toBe(404);
    }

    const tokens = (await ours.exchange(await ours.allow(consent))).body;
    expect((await theirs.refresh(tokens)).status).toBe(400);
    for (const token of [tokens.access_token, tokens.refresh_token]) await theirs.post('revoke', { token });
    expect([await ours.statusWith(tokens), (await ours.refresh(tokens)).status]).toEqual([200, 200]);
  });
});

describe.runIf(onPostgres)("a shop's admin path", () => {
  let feeds;
  beforeAll(async () => {
    feeds = await startFeedSimulator();
  });
  afterAll(() => feeds?.close());

  test("reads, lists and changes nothing of another shop's", async () => {
    const receiver = await startReceiver();
    const neighbour = await openNeighbour();
    const shop = await openEmporium(tillgate, { key: { webhook: receiver.settings } });
    const [carrier] = AIRLINE.carriers;
    await administer(shop, 'PUT', '/stays', { properties: [{ ...GOA, id: slugOf(shop) }] });
    await shop.putAirline({ carriers: [{ ...carrier, name: shop.id }] });
    await shop.change({ feeds: { ...URLS, acp: [{ id: slugOf(shop), url: feeds.url, api_key: 'key' }] } });
    await administer(shop, 'PUT', '/import-source', { url: `${shop.server.url}/healthz?${shop.id}` });
    await administer(shop, 'PUT', `/travellers/${CONTACT.email}`, { last_name: shop.id });

    await walk(shop, shop, { 'another shop': neighbour }, adminSteps(shop.server));

    // Whatever is random in one shop's rows, but for what the other has been asked about.
    const rows = Object.values(await dumpOf(shop.server)).flat();
    const randomsOf = ({ id }) => new Set(rows.filter((row) => row.includes(id)).flatMap((row) => row.match(RANDOM)));
    const marks = randomsOf(shop);
    const marksIn = ({ text }) => [
      ...(text.match(RANDOM) ?? []).filter((hex) => marks.has(hex)),
      ...(text.match(/TA1-/) ?? []),
    ];
    const third = await openNeighbour();
    await third.change({ feeds: URLS });
    for (const route of routes(isList)) {
      const path = route.slice(`GET ${SHOP}`.length) + (route.endsWith('/flights') ? `?date=${DAY}` : '');
      const [ours, theirs] = [await shop.admin('GET', path), await third.admin('GET', path)];
      expect.soft(marksIn(theirs), route).toEqual([]);
      expect.soft([ours.status, ours.text === theirs.text], `${route} ${ours.text}`).toEqual([200, false]);
    }
    const owner = await TestOperator.of(third, 'owner');
    for (const path of ['/shops', '/session']) {
      const { text } = await owner.call('GET', path);
      expect([text.includes(third.id), text.includes(shop.id)], path).toEqual([true, false]);
    }

    await expectUntouched(shop, async () => {
      for (const { request } of namesakes(shop, neighbour)) await administer(neighbour, ...request);
      // Both shops have one signing secret, so these are taken.
      await deliverEvents({ events: () => shop.events(), deliver: (event) => neighbour.deliver(event) });
    });
  }, 240_000);
});

describe.runIf(onPostgres)("a supplier's webhook", () => {
  let duffel;
  beforeAll(async () => {
    duffel = await startDuffelSimulator(() => tillgate.server.services.clock.nowMs());
  });
  afterAll(() => duffel?.close());

  test("signed with one shop's secret neither wakes nor reviews another's bookings, even at one account", async () => {
    const { settings, account } = duffelAccount(duffel);
    const [shop, neighbour] = await Promise.all(
      ['ours', 'theirs'].map((webhook_secret) =>
        tillgate.openShop({ suppliers: { duffel: { ...settings, webhook_secret } } }),
      ),
    );
    const buy = async (origin, destination) => {
      const { offers } = await shop.agent.use('search_flights', { origin, destination, departure_date: DAY });
      const { offer_id } = offers.find(({ segments }) => segments[0].segment_id.startsWith('ZZ'));
      const passengers = [{ ...newTraveller(), gender: 'female', title: 'dr' }];
      const checkout = await shop.agent.use('create_booking_checkout', { offer_id, passengers, contact: CONTACT });
      return (await pay(shop.agent, checkout)).body;
    };
    const { order } = await buy('JFK', 'ORD');
    // This route is answered with a 202. The next poll is put off, so that only a webhook can end the wait.
    const waiting = await buy('SEN', 'STN');
    const { prisma, clock } = shop.server.services;
    await waitUntil(async () => {
      const where = { shopId: shop.id, endedAt: null, leasedUntil: { lte: clock.now() } };
      const data = { dueAt: new Date(clock.nowMs() + 600_000) };
      expect(await prisma.attempt.updateMany({ where, data })).toEqual({ count: 1 });
    });

    const deliver = async ({ id }, secret) => {
      const url = `${shop.server.url}/webhooks/suppliers/duffel/${id}`;
      const events = [...account.events.values()];
      return [...new Set(await Promise.all(events.map((event) => duffel.deliver(event, url, secret))))];
    };
    await expectUntouched(shop, async () => {
      retime(account, [...account.flights.orders.values()][0], 180);
      account.hurry();
      // Wrong signatures are limited by address, and other test files count against loopback.
      for (const status of await deliver(shop, 'theirs')) expect.soft([400, 429]).toContain(status);
      expect(await deliver(neighbour, 'theirs')).toEqual([200]);
    });
    expect([await neighbour.list('orders'), await neighbour.list('cases')]).toEqual([[], []]);

    expect(await deliver(shop, 'ours')).toEqual([200]);
    await waitUntil(async () => {
      expect((await shop.agent.get(waiting.checkout_session_id)).body.status).toBe('completed');
      expect(await shop.agent.use('get_order_details', { order_id: order.order_id })).toHaveProperty('disruption');
    });
  });
});

/** Routes that name nothing of anyone's, or whose ids a test above tries by itself. */
const UNWALKED = [
  /^GET \/(healthz|readyz|docs|console|\.well-known|search\/:shop\/:vertical$)/,
  // Closed to all but the installation's admin: see the walk of the roles in test/authority/operators.test.ts.
  /^\w+ (\/metrics|\/admin\/v1\/audit|(\/admin\/v1)?\/sandbox\/(clock|inbox))/,
  /^\w+ \/admin\/v1\/(shops|session(\/link|\/password)?)$/,
  /^\w+ \/oauth\/(authorize|register|token|revoke|callback\/:shop)$/,
  /^POST \/(checkout_sessions|carts|agentic_commerce\/delegate_payment|webhooks(\/suppliers)?\/:name\/:shop)$/,
  // The tools, which are counted below.
  /^\w+ (\/shops\/:shop)?\/mcp(\/read-only)?$|^GET \/v1\/products$/,
];

/** Tools that take no id, and fields that name a part of the catalogue, or of what another field names. */
const UNNAMED = ['search_products', 'resolve_place', 'search_flights', 'search_multi_city_flights', 'search_stays'];
UNNAMED.push('search_cars', 'create_checkout_session', 'get_policy', 'plan_trip');
const PARTS = ['group_id', 'property_id', 'segment_id', 'passenger_ids', 'leg_ids', 'fulfillment_option_id'];

test('the walk knows every route and tool, and every field of theirs that takes an id', () => {
  const steps = [...ACP_STEPS, ...TOOL_STEPS, ...adminSteps(), ...namesakes({ document: {} }, tillgate)];
  const names = steps.map(({ name }) => name);
  const walked = (name) => names.some((each) => `${each} `.startsWith(`${name} `));
  const idFields = (name, ...schemas) =>
    schemas
      .flatMap((schema) => Object.keys(schema?.shape ?? {}))
      .filter((field) => /_ids?$|^(credentials|trial)$/.test(field) && !PARTS.includes(field))
      .map((field) => `${name} ${field}`);

  const tools = OPERATIONS.flatMap(({ name, input }) => [UNNAMED.includes(name) ? [] : name, idFields(name, input)]);
  const isTool = (route) => OPERATIONS.some(({ name }) => route === `POST /v1/${name}`);
  const others = [...ROUTES].flatMap(([route, schema]) => {
    if ([isTool, isLinkRoute, isSignIn].some((is) => is(route)) || UNWALKED.some((shape) => shape.test(route)))
      return [];
    return [isList(route) ? [] : route, idFields(route, schema?.body, schema?.querystring)];
  });
  expect(ROUTES.size).toBeGreaterThan(150);
  expect([...tools, ...others].flat().filter((name) => !walked(name))).toEqual([]);
});
