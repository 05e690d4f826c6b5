import { readFile } from 'node:fs/promises';
import { describe, expect, it } from 'vitest';
import { admin } from '../support/shop.ts';
import { waitUntil } from '../support/tillgate.ts';
import { audit, DESKTOP, executablePath, PHONE } from './chromium.ts';
import { follow, press, see, type, useDemo } from './demo.ts';

const EMAIL = 'buyer@example.com';
const BENGALURU = {
  name: 'Test Buyer',
  line_one: '12 MG Road',
  city: 'Bengaluru',
  state: 'KA',
  country: 'IN',
  postal_code: '560001',
};

if (!executablePath) console.warn('No Chromium on PATH: the browser tests are skipped. Set CHROMIUM_PATH to run them.');

describe.skipIf(!executablePath)('a buyer in the demo, with scripts off', { timeout: 180_000 }, () => {
  const { demo, printed, agentOf, open } = useDemo();

  it('fills in the printed link, pays through Stripe, and sees the parcel after confirming the email', async () => {
    const page = await open(printed('acme +(http\\S+)'), DESKTOP);
    expect(await page.locator('.mark').evaluate((mark) => getComputedStyle(mark).backgroundColor)).toBe(
      'rgb(31, 111, 74)',
    );
    await audit(page, 'address');
    await type(page, {
      email: EMAIL,
      name: 'Test Buyer',
      line_one: '1 Market St',
      city: 'San Francisco',
      state: 'Calfornia',
      postal_code: '94105',
      country: 'usa',
    });
    await press(page, 'Continue');
    await see(page, 'We do not know this state');
    await audit(page, 'address-error');
    await type(page, { state: 'california' });
    await press(page, 'Continue');
    await press(page, 'Express');
    await see(page, 'Pay $141.65');
    await audit(page, 'ready');
    await press(page, 'Pay $141.65');
    await press(page, /^Pay$/);
    await see(page, 'Thank you');
    await audit(page, 'paid');
    await follow(page, 'View your order');
    await see(page, 'enter the email address');
    await audit(page, 'order-locked');

    const order = `/shops/acme/orders/${/ord_\w+/.exec(page.url())}`;
    await admin(demo, 'POST', `${order}/fulfillments`, {
      status: 'shipped',
      carrier: 'UPS',
      tracking_number: '1Z999AA10123456784',
    });
    await admin(demo, 'POST', `${order}/refunds`, { amount: 1500 });
    await type(page, { email: EMAIL });
    await press(page, 'Show my details');
    await see(page, '1Z999AA10123456784');
    await audit(page, 'order');
  });

  it('adds a GSTIN at a desktop, scans the QR code, pays through Razorpay on a phone, and gets the invoice', async () => {
    const page = await open(printed('skyway +(http\\S+)'), DESKTOP);
    await type(page, { ...BENGALURU, email: EMAIL, state: 'Karnataka', country: 'India' });
    await press(page, 'Continue');
    await page.getByText('GSTIN for a business').click();
    expect(await page.getByRole('button', { name: /^Pay/ }).isVisible()).toBe(false);
    await type(page, { gstin: '29AAGCB7383J1Z5', business_name: 'Test Traders' });
    await press(page, 'Save');
    await see(page, 'Correct it');
    await audit(page, 'gstin-error');
    await type(page, { gstin: '29AAGCB7383J1Z4' });
    await press(page, 'Save');
    await see(page, 'GSTIN 29AAGCB7383J1Z4');
    await audit(page, 'ready-india');
    await press(page, 'Pay ₹3,596.00');
    await see(page, 'Scan to pay');
    await audit(page, 'scan');

    const link = await page.getByRole('link', { name: 'Pay on this computer' }).getAttribute('href');
    await press(await open(link, PHONE), /^Pay$/);
    await follow(page, 'View your order');
    await type(page, { email: EMAIL });
    await press(page, 'Show my details');
    await waitUntil(async () => {
      await page.reload();
      expect(await page.content()).toContain('Tax invoice');
    });
    await audit(page, 'order-india');
    const [download] = await Promise.all([page.waitForEvent('download'), follow(page, 'Tax invoice')]);
    expect(await readFile(await download.path(), 'latin1')).toMatch(/^%PDF/);
  });

  it.each(['PayU', 'Juspay'])('goes straight to %s on a phone, and comes back to the order', async (provider) => {
    const session = await agentOf('skyway').open({ items: { 'cabin-bag': 1 }, address: BENGALURU });
    const page = await open(session.continue_url, PHONE);
    await page.getByRole('radio', { name: provider }).check();
    await type(page, { email: EMAIL, phone: '+91 98765 43210' });
    await press(page, 'Pay ₹6,098.00');
    await see(page, `${provider} simulator`);
    await press(page, /^Pay$/);
    await page.getByText(/Return to the shop|Waiting for your payment|Thank you/).waitFor();
    if (!page.url().startsWith(demo.url)) await press(page, 'Return to the shop');
    await follow(page, 'View your order');
    await see(page, 'Your order is confirmed');
    const { body } = await admin(demo, 'GET', `/shops/skyway/orders/${/ord_\w+/.exec(page.url())}`);
    expect(body).toMatchObject({ total: 609_800, payment: { provider: provider.toLowerCase() } });
  });

  it('fails 3-D Secure for a token, then passes it for another', async () => {
    const agent = agentOf('acme');
    const { id, continue_url } = await agent.open();
    await agent.complete(id, { token: 'spt_3ds' });
    const page = await open(continue_url, PHONE);
    await audit(page, 'challenge');
    await press(page, 'Confirm and pay');
    await press(page, 'Fail');
    await see(page, 'did not go through');
    await audit(page, 'declined');

    await follow(page, 'Back to checkout');
    await see(page, 'Pay $20.16');
    await audit(page, 'after-decline');
    await agent.complete(id, { token: 'spt_3ds' });
    await page.reload();
    await press(page, 'Confirm and pay');
    await press(page, 'Pass');
    await follow(page, 'View your order');
    expect((await agent.get(id)).body.order.permalink_url).toBe(page.url());
  });

  it('mends what is out of stock, turns back from the provider, and finds the checkout cancelled', async () => {
    const agent = agentOf('acme');
    const { id, continue_url } = await agent.open({ items: { tent: 5, lantern: 1 } });
    const page = await open(continue_url, PHONE);
    await audit(page, 'out-of-stock');
    await page.getByRole('button', { name: 'Remove' }).last().click();
    await page.getByText('Storm lantern').first().waitFor({ state: 'detached' });
    await type(page, { quantity: '2' });
    await press(page, 'Update');
    await type(page, { email: EMAIL });
    await press(page, 'Pay $539.09');
    await press(page, 'Back to the shop');
    await follow(page, 'Pause');
    await see(page, 'Check again');
    await audit(page, 'waiting');
    await follow(page, 'Back to checkout');
    await see(page, 'Finish your payment');
    await audit(page, 'open-link');
    await agent.cancel(id);
    await press(page, 'Continue to pay');
    await see(page, 'This checkout was cancelled');
    await audit(page, 'canceled');
    expect((await page.goto(`${continue_url}0`)).status()).toBe(404);
    await audit(page, 'not-found');
  });
});
