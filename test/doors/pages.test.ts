import { randomBytes } from 'node:crypto';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { contrast, paletteOf } from '../../src/doors/pages/palette.ts';
import { ADDRESS } from '../support/agent.ts';
import { openPage, postForm } from '../support/buyer.ts';
import { send } from '../support/http.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate();

const BUYER = { email: 'buyer@example.com', phone_number: '+14155550123' };
const PERSONAL = /Test Buyer|Market St|94105|buyer@example|5550123|TRACK123/;
const LINKS = { path: '/v1/checkout/sessions' };
const INDIA = {
  currency: 'inr',
  country: 'IN',
  tax: { gstin: '27AAPFU0939F1ZV', rates: [{ country: 'IN', percent: 18 }] },
  shipping: [{ id: 'post', title: 'Post', amount: 0 }],
};
const IN_PUNE = { address: { ...ADDRESS, city: 'Pune', state: 'MH', country: 'IN', postal_code: '411001' } };

async function checkout(shopFields, sessionFields) {
  const shop = await tillgate.openShop(shopFields);
  const { id, continue_url: url } = await shop.agent.open({ buyer: BUYER, ...sessionFields });
  return { shop, id, url, page: await openPage(url), session: async () => (await shop.agent.get(id)).body };
}

async function order(shopFields, sessionFields) {
  const { shop, id } = await checkout(shopFields, sessionFields);
  const { order } = (await shop.agent.complete(id)).body;
  return { shop, id: order.id, url: order.permalink_url };
}

const rowsOf = (sessionId) => tillgate.server.services.prisma.journalEntry.count({ where: { sessionId } });
const cookieFrom = ({ headers }) => ({ cookie: headers['set-cookie'].split(';')[0] });

describe('the checkout page', () => {
  it('shows the lines, totals, seller and links, and ends with the pay button', async () => {
    const seller = {
      legal_name: 'Test Trading Ltd',
      address: { line_one: '2 Quay', city: 'Reno', postal_code: '89501' },
    };
    const { page, url } = await checkout({ seller });
    expect(page.status).toBe(200);
    expect(page.words).toMatch(/Mug.*\$10\.00.*Sales tax \(8\.25%\)\$0\.83Total\$15\.83.*Sold by Test Trading Ltd/);
    expect(page.links).toContain('https://shop.example/terms');
    expect(page.forms.at(-1)).toEqual({
      action: `${url}/pay`,
      values: { quote_id: expect.stringMatching(/^qt_/), provider: 'stripe' },
    });
    expect(page.headers).toMatchObject({
      'cache-control': 'no-store',
      'referrer-policy': 'no-referrer',
      'x-robots-tag': 'noindex, nofollow',
      'content-security-policy': expect.stringMatching(/^default-src 'none';(?!.*(script|unsafe))/),
    });
  });

  it('keeps text as text, whoever wrote it', async () => {
    const text = `"><script>'`;
    const products = `id,title,price\nmug,"${text.replace('"', '""')}",10\n`;
    const { shop, id, page } = await checkout({ name: text, products }, { address: { ...ADDRESS, name: text } });
    const retyped = await page.submit('details', { email: text });
    const sold = await openPage((await shop.agent.complete(id)).body.order.permalink_url);
    for (const each of [page, retyped, sold]) {
      expect(each.text).not.toContain('<script');
      expect(each.words).toContain(text);
    }
    expect(retyped.forms[0].values).toMatchObject({ email: text, name: text });
  });

  it('changes nothing on a GET, even once the session is overdue', async () => {
    const { shop, id, url } = await checkout();
    const openAll = () => Promise.all(['', '/pay', '/reopen', '/return', '/scan'].map((end) => openPage(url + end)));
    expect((await openAll()).map(({ status }) => status)).toEqual([200, 303, 303, 200, 200]);
    await tillgate.advance(16 * 60);
    const [overdue] = await openAll();
    expect(overdue.words).toContain('This checkout has expired');
    expect([await rowsOf(id), shop.intents()]).toEqual([1, []]);
  });

  it('puts errors beside their fields, keeps what was typed, and takes places by name', async () => {
    const { page, url, session } = await checkout({}, { address: undefined, buyer: undefined });
    const typed = { ...ADDRESS, state: 'california', country: 'U.S.A.' };
    const wrong = await page.submit('details', { ...typed, email: 'nobody', city: ' ' });
    expect(wrong.status).toBe(400);
    expect(wrong.text).toMatch(/id="email-note"[^>]*>Enter an email.*id="city-note"[^>]*>Enter a city/s);
    expect(wrong.forms[0].values).toMatchObject({ email: 'nobody', line_one: ADDRESS.line_one });

    await wrong.submit('details', { ...typed, email: BUYER.email, country: 'France' });
    expect((await openPage(url)).text).toMatch(/id="country-note"[^>]*>This shop does not ship to FR/);
    expect((await page.submit('details', typed)).headers.location).toBe(url);
    expect(await session()).toMatchObject({
      status: 'ready_for_payment',
      buyer: { email: BUYER.email },
      fulfillment_details: { address: ADDRESS },
    });
  });

  it('lets a quantity be lowered, but not raised or emptied', async () => {
    const { page, url } = await checkout({}, { items: { lamp: 5 } });
    for (const quantity of ['6', '0', '-1', '1.5', '']) {
      expect((await page.submit('quantity', { quantity })).status).toBe(400);
    }
    await page.submit('quantity', { quantity: '3' });
    expect((await openPage(url)).words).toContain('Pay $86.19');
  });

  it('takes a GSTIN with its name, and takes both off again', async () => {
    const { page, session } = await checkout(INDIA, IN_PUNE);
    const gstin = '29AAGCB7383J1Z4';
    expect((await page.submit('business', { gstin })).words).toContain('Enter the name');
    await page.submit('business', { gstin, business_name: 'Test Traders' });
    expect((await session()).buyer.company).toEqual({ name: 'Test Traders', tax_id: gstin });
    await page.submit('business', { business_name: 'Test Traders' });
    expect((await session()).buyer).toEqual(BUYER);
  });

  it('answers bad forms and wrong links with a page', async () => {
    const { page, url, id } = await checkout();
    const answers = [
      await page.submit('details', { name: 'a\0b' }),
      await page.submit('details', { name: 'a'.repeat(20_000) }),
      await page.submit('shipping', { option_id: 'teleport' }),
      await page.submit('pay', { provider: 'barter' }),
      await send('POST', `${url}/pay`, { body: {} }),
      await send('POST', `${url}/pay`),
      await openPage(`${url}0`),
      await openPage(url.replace(/\/\w+$/, '')),
      await openPage(url.replace('/checkout/', '/orders/')),
    ];
    expect(answers.map(({ status }) => status)).toEqual([400, 413, 400, 400, 400, 409, 404, 404, 404]);
    expect(new Set(answers.map(({ headers }) => headers['content-type']))).toEqual(
      new Set(['text/html; charset=utf-8']),
    );
    expect(tillgate.server.logs.join()).toContain(id);
    expect(tillgate.server.logs.join()).not.toContain(url.split('/').at(-1));
  });

  it('stays out of the OpenAPI file', async () => {
    const paths = Object.keys((await send('GET', `${tillgate.server.url}/docs/json`)).body.paths);
    expect(paths.filter((path) => /^\/(checkout|orders)\//.test(path))).toEqual([]);
  });

  it('can be read in any colour', async () => {
    const colour = fc.nat(0xffffff).map((rgb) => `#${rgb.toString(16).padStart(6, '0')}`);
    const readable = (brand) => {
      const { ink, accent } = paletteOf(brand);
      expect(Math.min(contrast(ink, brand), contrast(accent, '#f7f8fa'))).toBeGreaterThanOrEqual(4.5);
    };
    await fc.assert(fc.property(colour, readable), { seed: 1, numRuns: 1000, examples: [['#ffffff'], ['#777777']] });
    expect(contrast('#767676', '#ffffff')).toBeCloseTo(4.54, 2);
  });
});

describe('pressing pay', () => {
  it('leads to one link, which changing the order kills', async () => {
    const { page, url } = await checkout();
    const { status, headers } = await page.submit('pay');
    expect([status, headers.location]).toEqual([303, expect.stringContaining(tillgate.stripe.url)]);
    const open = await openPage(url);
    expect((await open.submit('pay')).headers.location).toBe(headers.location);
    await open.submit('reopen');
    expect((await openPage(headers.location)).text).toContain('expired');
    expect((await openPage(url)).words).toContain('Pay $15.83');
  });

  it('shows the new total, and makes no link, when the quote is stale or the price has moved', async () => {
    const { shop, id, page } = await checkout();
    await shop.agent.update(id, { shipping: 'express' });
    const stale = await page.submit('pay');
    expect([stale.status, stale.words]).toEqual([409, expect.stringContaining('now $25.83. Nothing was charged')]);
    await shop.admin('PATCH', '/products/mug', { price: 2000 });
    const moved = await stale.submit('pay');
    expect([moved.status, moved.words]).toEqual([409, expect.stringContaining('The total is now $36.65')]);
    expect(await tillgate.server.services.prisma.attempt.count({ where: { sessionId: id } })).toBe(0);
    expect((await openPage((await moved.submit('pay')).headers.location)).text).toContain('$36.65');
  });

  it('has the browser ask for an email that the session lacks, and pays without one', async () => {
    const { page } = await checkout({}, { buyer: undefined });
    expect(page.text).toMatch(/<input id="email"[^>]*required/);
    expect((await page.submit('pay')).headers.location).toContain(tillgate.stripe.url);
  });

  it('places a free order at once', async () => {
    const { page, session } = await checkout({ products: 'id,title,price,digital\nmug,Gift,0,yes\n' });
    expect(page.words).toContain('Place order');
    expect((await page.submit('pay')).headers.location).toBe((await session()).order.permalink_url);
  });

  it('asks for what the provider needs, and offers a QR code only at a desktop', async () => {
    const account = { api_key: 'k', merchant_id: 'm', client_id: 'c', webhook_username: 'u', webhook_password: 'p' };
    const payments = { juspay: { mode: 'test', ...account } };
    const { page, url } = await checkout({ ...INDIA, payments }, { ...IN_PUNE, buyer: { email: BUYER.email } });
    const lacking = await page.submit('pay', { provider: 'juspay' });
    expect(lacking.text).toMatch(/id="phone-note"[^>]*>Juspay needs your phone/);
    const next = async (headers) => (await lacking.submit('pay', { phone: '98765 43210' }, headers)).headers.location;
    const desktop = { 'user-agent': 'Mozilla/5.0 (Windows NT 10.0; Win64; x64) Firefox/130.0' };
    expect(await next(desktop)).toBe(`${url}/scan`);
    const scan = await openPage(`${url}/scan`);
    expect(scan.text).toMatch(/class="qr"[^>]*><svg/);
    const iPhone = { 'user-agent': 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Mobile/15E148' };
    for (const headers of [{}, iPhone, { ...desktop, 'sec-ch-ua-mobile': '?1' }]) {
      expect(scan.links).toContain(await next(headers));
    }
  });

  it('says so when the provider is down, or has not answered', async () => {
    const down = await checkout();
    down.shop.fault({ status: 429 }, LINKS);
    const refused = await down.page.submit('pay');
    expect([refused.status, refused.words]).toEqual([503, expect.stringMatching(/not answering.*Pay \$15\.83/)]);

    const { shop, page } = await checkout();
    shop.fault({ status: 500 }, LINKS);
    const unsure = await page.submit('pay');
    expect(unsure.words).toContain('Your payment is in progress');
    expect([unsure.forms, unsure.headers.refresh]).toEqual([[], expect.stringContaining('/return')]);
  });

  it('shows why a token was declined, and offers to pay', async () => {
    const { shop, id, url } = await checkout();
    await shop.agent.complete(id, { token: 'spt_declined' });
    expect((await openPage(url)).words).toMatch(/The payment did not go through\..*Pay \$15\.83/);
  });
});

describe('coming back', () => {
  it('believes our records and not the request, and stops refreshing in the end', async () => {
    const { page, url, session } = await checkout();
    const link = (await page.submit('pay')).headers.location;
    const claims = { status: 'success', redirect_status: 'succeeded' };
    const back = `${url}/return`;
    for (const each of [await openPage(`${back}?${new URLSearchParams(claims)}`), await postForm(back, claims)]) {
      expect(each.words).toContain('Waiting for your payment');
      expect([each.headers.refresh, each.links]).toEqual([`2; url=${back}?checks=1`, expect.arrayContaining([url])]);
    }
    expect((await openPage(`${back}?checks=45`)).headers.refresh).toBeUndefined();

    await postForm(link, { action: 'pay' });
    await waitUntil(async () => expect((await openPage(`${back}?status=failure`)).words).toContain('Thank you'));
    expect((await openPage(url)).links).toContain((await session()).order.permalink_url);
  });

  it('still shows the page, and prompts no poll, after thirty visits in a minute', async () => {
    const { page, url, id } = await checkout();
    await page.submit('pay');
    const { prisma, clock } = tillgate.server.services;
    for (let visit = 0; visit < 30; visit++) await openPage(`${url}/return`);
    // A poll that those visits prompted may still move the time, but only a visit moves it into the past.
    await prisma.attempt.updateMany({ where: { sessionId: id }, data: { dueAt: new Date(clock.nowMs() + 60_000) } });
    expect((await openPage(`${url}/return`)).words).toContain('Waiting for your payment');
    expect(await prisma.attempt.count({ where: { sessionId: id, dueAt: { gt: clock.now() } } })).toBe(1);
  });

  it.each([
    ['your order is confirmed', ({ shop, id }) => shop.agent.complete(id)],
    ['was cancelled', ({ shop, id }) => shop.agent.cancel(id)],
    ['has expired', () => tillgate.advance(16 * 60)],
    ['has expired', ({ page }) => page.submit('pay').then(() => tillgate.advance(16 * 60))],
    ['no longer available', ({ shop }) => shop.admin('DELETE', `/keys/${shop.agent.keyId}`)],
  ])('says "%s" and nothing personal once the session has ended', async (words, end) => {
    const started = await checkout();
    const { page, url } = started;
    expect(page.text).toMatch(PERSONAL);
    await end(started);
    const pages = [await openPage(url), await openPage(`${url}/return`), await page.submit('details')];
    expect(pages.map(({ status }) => status)).toEqual([200, 200, 410]);
    for (const each of pages) {
      expect(each.words).toContain(words);
      expect(each.text).not.toMatch(PERSONAL);
      expect(each.forms).toEqual([]);
    }
  });
});

describe('the order page', () => {
  it('shows status and refunds to the link, and personal details for a day after the email is confirmed', async () => {
    const { shop, id, url } = await order();
    const parcel = { status: 'shipped', tracking_number: 'TRACK123', tracking_url: 'https://post.example/TRACK123' };
    await shop.admin('POST', `/orders/${id}/fulfillments`, parcel);
    await shop.admin('POST', `/orders/${id}/refunds`, { amount: 300 });
    const page = await openPage(url);
    expect(page.words).toMatch(/on its way.*1 × Mug.*Refunded.*\$3\.00/);
    const wrong = await postForm(url, { email: 'other@example.org' });
    expect([wrong.status, wrong.headers['set-cookie']]).toEqual([403, undefined]);
    expect(page.text + wrong.text).not.toMatch(PERSONAL);

    const right = await postForm(url, { email: ' Buyer@Example.com' });
    expect(right.headers['set-cookie']).toContain(`Path=${new URL(url).pathname}; HttpOnly; SameSite=Lax`);
    const pass = cookieFrom(right);
    expect((await openPage(url, pass)).words).toMatch(/TRACK123.*Test Buyer.*1 Market St/);
    expect((await openPage((await order()).url, pass)).text).not.toMatch(PERSONAL);
    expect((await openPage(url, { cookie: pass.cookie.replace('=', '=9') })).text).not.toMatch(PERSONAL);
    await tillgate.advance(24 * 60 * 60);
    expect((await openPage(url, pass)).text).not.toMatch(PERSONAL);
  });

  it('allows five guesses a minute', async () => {
    const { url } = await order();
    for (let guess = 0; guess < 5; guess++) await postForm(url, { email: `${guess}@example.com` });
    const { status, words } = await postForm(url, BUYER);
    expect([status, words]).toEqual([429, expect.stringContaining('Too many tries')]);
  });

  it('never opens an order that has no email', async () => {
    const { url } = await order({}, { buyer: undefined });
    const page = await postForm(url, { email: '' });
    expect([page.status, page.forms, page.words]).toEqual([403, [], expect.stringContaining('no email address')]);
    expect(page.text).not.toMatch(PERSONAL);
  });

  it('gives an invoice only to its own confirmed buyer, ten times a minute', async () => {
    const { shop, url } = await order(INDIA, IN_PUNE);
    const pass = cookieFrom(await postForm(url, BUYER));
    const document = await waitUntil(async () => {
      const found = (await openPage(url, pass)).links.find((link) => link.includes('/documents/'));
      expect(found).toBeDefined();
      return found;
    });
    expect((await openPage(url)).links).not.toContain(document);
    expect((await openPage(document)).headers.location).toBe(url);
    expect((await send('GET', document, { headers: pass })).text).toMatch(/^%PDF/);
    const other = (await shop.agent.buy({ ...IN_PUNE, buyer: BUYER })).order.permalink_url;
    expect((await openPage(document.replace(url, other), cookieFrom(await postForm(other, BUYER)))).status).toBe(404);

    for (let count = 1; count < 10; count++) expect((await openPage(`${url}/documents/inv_0`, pass)).status).toBe(404);
    const { status, words } = await openPage(document, pass);
    expect([status, words]).toEqual([429, expect.stringContaining('Wait a minute')]);
  });
});

describe('behind a proxy that strips a path prefix', () => {
  const PUBLIC = 'https://shop.example/till';
  const proxied = useDedicatedTillgate({ TILLGATE_PUBLIC_URL: PUBLIC, TILLGATE_TRUSTED_PROXIES: '127.0.0.1' });
  const local = (url) => url.replace(PUBLIC, proxied.server.url);

  it('keeps every form, redirect and cookie under the prefix', async () => {
    const { agent } = await proxied.openShop();
    const { id, continue_url: url } = await agent.open({ buyer: BUYER });
    const { forms } = await openPage(local(url));
    expect(forms.map(({ action }) => action)).toEqual(['details', 'shipping', 'pay'].map((end) => `${url}/${end}`));
    expect((await postForm(local(`${url}/reopen`))).headers.location).toBe(url);
    const { permalink_url } = (await agent.complete(id)).body.order;
    const { headers } = await postForm(local(permalink_url), BUYER);
    expect(headers).toMatchObject({
      location: permalink_url,
      'set-cookie': expect.stringMatching(/Path=\/till\/orders\/.*Secure/),
    });
  });

  it('counts wrong links against their address', async () => {
    const address = `198.18.${randomBytes(2).join('.')}`;
    for (let count = 1; count < 600; count++) await proxied.server.services.rateCounter.increment(`ip:${address}`);
    const guess = async () =>
      (await openPage(local(`${PUBLIC}/orders/ord_0/0`), { 'x-forwarded-for': address })).status;
    expect([await guess(), await guess()]).toEqual([404, 429]);
  });
});
