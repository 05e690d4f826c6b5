import { join } from 'node:path';
import axe from 'axe-core';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { executablePath, launch } from '../browser/chromium.ts';
import { inDays, openAirline } from '../support/airline.ts';
import { GUEST, openHotels, SEATTLE } from '../support/hotels.ts';
import { MUG_TOTAL } from '../support/shop.ts';
import { useSharedTillgate } from '../support/tillgate.ts';
import { connect, FAMILY, keyed, opening } from './clients.ts';

const { SCREENSHOT_DIR } = process.env;

const MARKUP = '<img src=x onerror=alert(1)></script>';

/** Stands in for ChatGPT's sheet, which calls complete_checkout with the id that it was given. */
function installSheet() {
  window.openai = {
    async requestCheckout(session) {
      window.sheet = session;
      const payment_data = { token: 'spt_ok', provider: 'stripe' };
      await window.callTool({
        name: 'complete_checkout',
        arguments: { checkout_session_id: session.id, payment_data },
      });
    },
  };
}

describe.skipIf(!executablePath)('a view under the official bridge', { timeout: 120_000 }, () => {
  const tillgate = useSharedTillgate();
  let browser;
  let host;
  beforeAll(async () => {
    browser = await launch();
    [host] = (await build({ entryPoints: ['test/mcp/host.js'], bundle: true, write: false })).outputFiles;
  });
  afterAll(() => browser?.close());

  /** Calls a tool, and shows its result in the view that the tool names. */
  async function show({ client, tools, attempt }, name, input, { sheet = false } = {}) {
    const result = await attempt(name, input);
    const { contents } = await client.readResource({
      uri: tools.find((tool) => tool.name === name)._meta.ui.resourceUri,
    });
    const page = await browser.newPage();
    const faults = [];
    onTestFinished(() => page.close().then(() => expect(faults).toEqual([])));
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (line) => line.type() === 'error' && faults.push(line.text()));
    await page.exposeFunction('callTool', (params) => client.callTool(params));
    if (sheet) await page.addInitScript(installSheet);
    await page.goto('about:blank');
    await page.addScriptTag({ content: host.text });
    await page.evaluate((shown) => window.show(shown), { html: contents[0].text, input, result, theme: 'light' });
    const view = await (await page.locator('iframe').elementHandle()).contentFrame();
    await view.locator('h1, .notice').first().waitFor();
    return {
      view,
      answer: result.structuredContent,
      words: () => view.locator('main').innerText(),
      press: (label) => view.getByRole('button', { name: label }).first().click(),
      asked: () => page.evaluate('asked'),
      audit: (label) => audit(page, view, label),
    };
  }

  async function audit(page, view, label) {
    await view.evaluate(axe.source);
    for (const [theme, width] of Object.entries({ light: 640, dark: 360 })) {
      await page.setViewportSize({ width, height: 900 });
      await page.evaluate((next) => window.setTheme(next), theme);
      await view.waitForFunction((next) => document.documentElement.style.colorScheme === next, theme);
      await view.waitForFunction(() => Math.abs(innerHeight - document.body.offsetHeight) < 2);
      const { violations } = await view.evaluate('axe.run()');
      expect(violations.map(({ id, nodes }) => `${label}: ${id} at ${nodes[0].html}`)).toEqual([]);
      expect(await view.evaluate('document.documentElement.scrollWidth'), label).toBe(width);
      if (SCREENSHOT_DIR)
        await page.locator('iframe').screenshot({ path: join(SCREENSHOT_DIR, `${label}-${theme}.png`) });
    }
  }

  it("sums up a checkout, keeps the merchant's words as text, and leads to the payment page", async () => {
    const products = `id,title,price\nmug,${MARKUP.replaceAll('<', '&lt;')},10.00\n`;
    const shop = await tillgate.openShop({ name: `"${MARKUP}`, products });
    const agent = await connect(shop.agent);
    const { answer, words, press, asked, view } = await show(agent, 'create_checkout_session', opening());
    expect(await words()).toContain(`"${MARKUP}`);
    expect(await words()).toContain(answer.line_items[0].name);
    expect(await words()).toMatch(/Total\s+\$15\.83/);
    expect(await view.locator('img').count()).toBe(0);
    await press('Review and pay');
    await expect.poll(asked).toEqual([answer.continue_url]);
    await shop.agent.complete(answer.id);
    await press('Check payment');
    await expect.poll(words).toContain('Confirmed');

    const refused = await show(agent, 'create_checkout_session', opening('mug', { currency: 'eur' }));
    expect(await refused.words()).toBe('This shop sells in usd, not eur.');
  });

  it("pays in ChatGPT's sheet for goods that ship, and offers it for no others", async () => {
    const shop = await tillgate.openShop({ brand: { color: '#1f6f4a' } });
    const agent = await connect(shop.agent);
    const mug = await show(agent, 'create_checkout_session', opening(), { sheet: true });
    await mug.audit('checkout');
    await mug.press('Pay $15.83');
    await expect.poll(mug.words, { timeout: 10_000 }).toContain('Confirmed');
    expect(await mug.view.evaluate('sheet')).toMatchObject({
      currency: 'USD',
      payment_mode: 'test',
      line_items: [{ item: { id: 'mug', quantity: 1 }, base_amount: 1000, tax: 83, total: 1083 }],
      fulfillment_options: [{ id: 'standard', total: 500 }],
    });
    expect(await shop.list('orders')).toMatchObject([{ total: MUG_TOTAL }]);
    await mug.audit('checkout-paid');

    const ebook = await show(agent, 'create_checkout_session', opening('ebook'), { sheet: true });
    expect(await ebook.view.getByRole('button').allInnerTexts()).toEqual(['Review and pay', 'Check payment']);
  });

  it('offers flights, then seats, and sums up the booking', async () => {
    const agent = await connect((await openAirline(tillgate)).agent);
    const trip = { origin: 'BOM', destination: 'GAU', departure_date: inDays(20), return_date: inDays(24) };
    const flights = await show(agent, 'search_flights', { ...trip, adults: 2, child_ages: [8] });
    const [{ offer_id, total_display, segments }] = flights.answer.offers;
    expect(await flights.words()).toMatch(/06:00 BOM → 12:20 GAU\s+.*6 h 20 min · via DEL · TA1, TA5 · Test Air/);
    await flights.audit('flights');
    await flights.press('Choose');
    await expect.poll(flights.asked).toEqual([`I choose offer ${offer_id}, at ${total_display}.`]);

    const [{ segment_id }] = segments;
    const booking = await show(agent, 'create_booking_checkout', keyed({ offer_id, ...FAMILY }), { sheet: true });
    expect(await booking.words()).toContain(total_display);
    expect(await booking.view.getByRole('button').allInnerTexts()).toEqual(['Review and pay', 'Check payment']);
    const { checkout_session_id, passengers } = booking.answer;
    const taken = [{ segment_id, passenger_id: passengers[0].passenger_id, seat: '4A' }];
    const seated = await show(agent, 'select_seats', keyed({ checkout_session_id, seats: taken }));
    expect(await seated.words()).toContain('4A');
    await seated.audit('booking');

    const seats = await show(agent, 'get_available_seats', { offer_id, segment_id });
    expect(await seats.view.getByRole('button', { name: '4A' }).isDisabled()).toBe(true);
    for (const seat of ['2A', '4C', '4D', '2A']) await seats.press(new RegExp(`^${seat}`));
    await seats.audit('seats');
    await seats.press('Choose 4C, 4D');
    await expect.poll(seats.asked).toEqual([expect.stringContaining(`4C, 4D on segment ${segment_id}`)]);
  });

  it("offers stays, with the hotel's words as text", async () => {
    const shop = await openHotels(tillgate, [SEATTLE, { ...SEATTLE, id: 'other', name: MARKUP, stars: 4 }]);
    const agent = await connect(shop.agent);
    const stays = await show(agent, 'search_stays', { place: 'Seattle', ...shop.dates(0, 2) });
    expect(await stays.words()).toContain(MARKUP);
    await stays.audit('stays');
    const { offer_id } = stays.answer.offers[0];
    const booking = await show(agent, 'create_booking_checkout', keyed({ offer_id, ...GUEST }));
    expect(await booking.words()).toMatch(/Test Traveller[\s\S]*Total\s+\$220\.00/);
    await booking.audit('stay');
  });
});
