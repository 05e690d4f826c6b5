import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { inDays } from '../support/airline.ts';
import { freePort } from '../support/free-port.ts';
import { ADMIN_KEY } from '../support/installation.ts';
import { startReceiver } from '../support/receiver.ts';
import { admin, advanceClock } from '../support/shop.ts';
import { ADULT, book, findOffer, PARTNER } from '../support/trips.ts';
import { pageAt } from './pages.ts';

const PRODUCTS = pageAt('docs/product-files.md').blocks.find(({ file }) => file === 'products.csv').text;
const flightIn = (days) => ({ legs: [['BOM', 'DEL', inDays(days), 'SW101']] });

async function emptyShop(demo, id) {
  await admin(demo, 'PUT', `/shops/${id}`, { name: 'Test Shop', currency: 'usd', country: 'US' });
  return id;
}

async function approveNext(demo) {
  const pending = async () => (await admin(demo, 'GET', '/shops/corp/approvals?status=pending')).body.data[0];
  const { id } = await vi.waitUntil(pending, { timeout: 60_000, interval: 250 });
  await admin(demo, 'POST', `/shops/corp/approvals/${id}/decision`, { decision: 'approve' });
}

/**
 * What the reader of each page has that the page leaves to them: a `shop`, `files`, `env`, and `standIns` for its
 * placeholders, hosts and dates. `meanwhile` is what others do, and `sees` what the commands must print.
 */
export const READERS = {
  'docs/catalogue.md': () => ({ sees: [/1 new/, /acp\(\)/] }),

  'docs/going-live.md': (demo) => ({
    files: { 'products.csv': PRODUCTS },
    standIns: {
      'https://checkout.shop.example': demo.url,
      'KEY=…': `KEY=${ADMIN_KEY}`,
      'sk_…': 'sk_test_docs',
      'whsec_…': 'whsec_docs',
    },
    sees: [/#token=/, /"continue_url":"http.*\/checkout\//],
  }),

  'docs/live-in-india.md': () => ({ standIns: { 'rzp_…': 'rzp_test_docs', '…': 'docs' }, sees: [/1 new/] }),

  'docs/live-with-chatgpt.md': async (demo) => ({
    shop: 'acme',
    env: { SIGNING_SECRET: 's'.repeat(32), WEBHOOK_SECRET: 'w'.repeat(32), WEBHOOK_URL: (await startReceiver()).url },
    standIns: { 'https://checkout.shop.example': demo.url, 'my-shop': 'acme' },
    sees: [/"issuer"/, /"resource"/, /tg_/],
  }),

  'docs/live-with-claude.md': (demo) => ({
    shop: 'acme',
    standIns: { 'https://checkout.shop.example': demo.url, 'my-shop': 'acme' },
    sees: [/"resource"/, /tg_/],
  }),

  'docs/backend.md': async () => {
    const PORT = await freePort();
    const untilItListens = `until (: </dev/tcp/127.0.0.1/${PORT}) 2>/dev/null; do sleep 0.1; done`;
    const standIns = { 4300: PORT, 'examples/': `${resolve('examples')}/`, ' &': ` & ${untilItListens}` };
    return { env: { PORT }, standIns, sees: [/passed/] };
  },

  'docs/bookings.md': async (demo) => {
    const agent = demo.agentOf('skyway');
    const missed = await book(agent, { ...flightIn(2), party: { adults: 2 }, passengers: [ADULT, PARTNER] });
    await advanceClock(demo, 3 * 86_400);
    return {
      env: { KEY: agent.key, ORDER: missed.id },
      standIns: { 'localhost:4242': demo.url, 'fl_…': (await findOffer(agent, flightIn(50))).offer_id },
      sees: [/"status":"ready_for_payment"/, /"refunded":[1-9]/],
    };
  },

  'docs/console.md': () => ({ shop: 'acme', sees: [/#token=/] }),

  'docs/corporate-travel.md': (demo) => {
    const answers = (days) => `<<< $'${inDays(days)}\\n${inDays(days + 2)}\\ny\\ny'`;
    return {
      standIns: { '--hotel': `--hotel ${answers(30)}`, '--refundable': `--refundable ${answers(60)}` },
      meanwhile: approveNext(demo),
      sees: [/Booked the hotel.*needs approval.*Booked the flight/s],
    };
  },

  'docs/data.md': async (demo) => {
    const { order } = await demo.agentOf('acme').buy({ buyer: { email: 'buyer@example.com' } });
    await admin(demo, 'POST', `/shops/acme/orders/${order.id}/fulfillments`, { status: 'shipped' });
    return { shop: 'acme', sees: [/Erased/] };
  },

  'docs/desk.md': () => ({ sees: [/flight_disrupted/, /Applied 40 of 40/] }),

  'docs/events.md': async () => ({
    shop: 'acme',
    env: { SECRET: 'the-webhook-secret' },
    standIns: { 'https://agent.example/events': (await startReceiver()).url },
    sees: [/tg_/],
  }),

  'docs/feeds.md': async (demo) => {
    const acp = [{ id: 'assistant', url: 'sandbox', api_key: 'docs' }];
    await admin(demo, 'PATCH', '/shops/acme', { feeds: { acp } });
    return { shop: 'acme', sees: [/feed\/acme-0001.parquet/, /assistant/] };
  },

  'docs/flights.md': async (demo) => {
    // SW101 does not fly on Sundays.
    const day = [40, 41].map(inDays).find((each) => new Date(each).getUTCDay() !== 0);
    const standIns = { '2027-02-15': day, 20270215: day.replaceAll('-', '') };
    return { shop: await emptyShop(demo, 'airline'), standIns, sees: [/Imported 2/, /SW101.*SW109/s] };
  },

  'docs/keys.md': () => {
    const env = { TIMESTAMP: new Date().toISOString(), BODY: '{}', SECRET: 'the-signing-secret' };
    return { env, sees: [createHmac('sha256', env.SECRET).update(`${env.TIMESTAMP}.{}`).digest('base64')] };
  },

  'docs/operations.md': async (demo) => {
    await demo.agentOf('acme').buy();
    return { shop: 'acme', standIns: { '2027-01-01': inDays(-10), '2027-01-31': inDays(20) }, sees: [/stripe/] };
  },

  'docs/orders.md': async (demo) => {
    const buy = async () => (await demo.agentOf('acme').buy({ items: { mug: 3 } })).order.id;
    return {
      shop: 'acme',
      standIns: { 'cancel ord_…': `cancel ${await buy()}`, 'ord_…': await buy() },
      sees: [/12\.50/],
    };
  },

  'docs/policy.md': async (demo) => ({ shop: await emptyShop(demo, 'company'), sees: [/tg_/, /Imported 1/] }),

  'docs/product-files.md': async (demo) => {
    const site = createServer((_request, response) => response.end(PRODUCTS));
    await once(site.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => site.close().closeAllConnections());
    const standIns = { 'https://shop.example': `http://127.0.0.1:${site.address().port}` };
    return { shop: await emptyShop(demo, 'store'), standIns, sees: [/3 new/, /now, and on schedule/] };
  },

  'docs/stays.md': async (demo) => ({
    shop: await emptyShop(demo, 'hotels'),
    standIns: { '2027-12-20': inDays(100), '2027-12-31': inDays(111) },
    sees: [/249\.00/],
  }),
};
