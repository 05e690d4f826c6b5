import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { inDays } from '../support/airline.ts';
import { mailAbout, readPdf } from '../support/papers.ts';
import { admin } from '../support/shop.ts';
import { book, CONTACT, DAY, FAMILY, LATER, yearsBefore } from '../support/trips.ts';
import { audit, DESKTOP, executablePath, PHONE } from './chromium.ts';
import { follow, press, see, type, useDemo } from './demo.ts';

describe.skipIf(!executablePath)('a traveller in the demo, with scripts off', { timeout: 180_000 }, () => {
  const { demo, agentOf, open } = useDemo();

  async function openMail(orderId, subject, name) {
    const mail = await mailAbout(demo, orderId, subject);
    const page = await open('about:blank', { viewport: { width: 620, height: 700 } });
    await page.setContent(mail.html);
    const { SCREENSHOT_DIR } = process.env;
    if (SCREENSHOT_DIR) await page.screenshot({ path: join(SCREENSHOT_DIR, `mail-${name}.png`), fullPage: true });
    return page;
  }

  async function download(page, name) {
    const [file] = await Promise.all([page.waitForEvent('download'), follow(page, name)]);
    return readPdf(await readFile(await file.path()), name);
  }

  async function unlock(page) {
    await type(page, { email: CONTACT.email });
    await press(page, 'Show my details');
  }

  it("takes a flight abroad that ACP opened, through the travellers' form and payment, to its e-ticket", async () => {
    const agent = agentOf('skyway');
    const trip = { origin: 'BOM', destination: 'DXB', departure_date: DAY, return_date: LATER, child_ages: [7] };
    const [{ offer_id }] = (await agent.use('search_flights', trip)).offers;
    const session = await agent.open({ items: { [offer_id]: 1 }, address: undefined });
    const page = await open(/Send the buyer to (\S+),/.exec(session.messages.at(-1).content)[1], DESKTOP);
    await audit(page, 'travellers');
    await type(page, {
      t1_first_name: 'Tést',
      t1_last_name: 'Traveller',
      t1_date_of_birth: '1985-04-12',
      t1_passport_number: 'z123 4567',
      t1_passport_country: 'india',
      t1_passport_expires_on: inDays(900),
      t2_first_name: 'Test',
      t2_last_name: 'Junior',
      t2_date_of_birth: yearsBefore(inDays(-30), 7),
      t2_passport_number: 'Y7654321',
      t2_passport_country: 'IN',
      t2_passport_expires_on: inDays(62),
      email: CONTACT.email,
    });
    await page.getByText('Add frequent flyer').first().click();
    await type(page, { t1_flyer_carrier: 'sw', t1_flyer_number: '1234 5678', t1_requests: 'Vegetarian meal' });
    await press(page, 'Continue');
    await see(page, 'before the trip ends');
    expect(await page.content()).not.toMatch(/1234567\b|7654321/);
    await audit(page, 'travellers-error');
    await type(page, {
      t2_passport_number: 'Y7654329',
      t2_passport_country: 'India',
      t2_passport_expires_on: inDays(900),
    });
    await press(page, 'Continue');
    await page.getByRole('radio', { name: 'Stripe' }).check();
    await audit(page, 'flight-ready');
    await press(page, /^Pay ₹/);
    await press(page, /^Pay$/);
    await follow(page, 'View your booking');
    await audit(page, 'booking-locked');

    const { order } = (await agent.get(session.id)).body;
    const { confirmation_code } = await agent.use('get_order_details', { order_id: order.id });
    expect(await page.content()).not.toMatch(new RegExp(`Junior|Vegetarian|${confirmation_code}`));
    await openMail(order.id, /is confirmed/, 'booked');
    await unlock(page);
    await audit(page, 'booking');
    const ticket = await download(page, 'Download e-ticket');
    expect(ticket.words).toContain('Passport ******67');
    expect(ticket.barcodes).toHaveLength(4);
    expect(ticket.barcodes[0]).toMatch(new RegExp(`^M1TRAVELLER/TEST +E${confirmation_code} BOMDXB`));
  });

  it("confirms a disruption's option from the mail's link, and then cancels a leg from the agent's", async () => {
    const legs = [
      ['BOM', 'DEL', DAY],
      ['DEL', 'GOI', LATER],
      ['GOI', 'BOM', inDays(70)],
    ];
    const order = await book(agentOf('skyway'), { ...FAMILY, legs, addons: [{ addon_id: 'meal' }] });
    const { segment_id } = order.checkout.itinerary.legs[0].segments[0];
    expect((await admin(demo, 'POST', `/shops/skyway/flights/${segment_id}/cancel`, {})).status).toBe(200);
    const mail = await openMail(order.id, /has had to change/, 'disrupted');
    const options = await mail.getByRole('link', { name: /^Review this/ }).all();
    const links = await Promise.all(options.map((link) => link.getAttribute('href')));
    const page = await open(order.checkout.order.order_url, PHONE);
    expect(await page.content()).not.toContain(links[0]);
    await unlock(page);
    expect(await page.content()).toContain(links[0]);
    await audit(page, 'disrupted');
    await page.goto(links[0]);
    expect(await page.content()).not.toMatch(/Junior|traveller@example/);
    await audit(page, 'remedy');
    await press(page, 'Change booking at no cost');
    await see(page, 'Your booking is confirmed');
    expect((await order.read()).itinerary.legs[0].segments[0].segment_id).not.toBe(segment_id);
    await openMail(order.id, /has changed/, 'changed');
    await page.goto(links.at(-1));
    await see(page, 'has changed since this offer');
    await audit(page, 'overtaken');

    const quote = await order.quoteCancel({ leg_ids: ['l3'] });
    await page.goto(quote.payment_url);
    await audit(page, 'cancel-leg');
    await press(page, `Cancel this part and refund ${quote.refund_display}`);
    await see(page, quote.summary);
    await audit(page, 'booking-changed');
  });

  it('books a hotel, pays for another night, and cancels', async () => {
    const agent = agentOf('corp');
    const stay = { place: 'Seattle', check_in: DAY, check_out: inDays(63), refundable_only: true };
    const [{ offer_id }] = (await agent.use('search_stays', stay)).offers;
    const page = await open((await agent.use('create_booking_checkout', { offer_id })).payment_url, PHONE);
    await type(page, { t1_last_name: 'Traveller', email: CONTACT.email });
    await audit(page, 'guest');
    await press(page, 'Continue');
    await press(page, /^Pay \$/);
    await press(page, /^Pay$/);
    await follow(page, 'View your booking');
    const [order_id] = /ord_\w+/.exec(page.url());
    const longer = await agent.use('quote_change', { order_id, check_out: LATER });
    await page.goto(longer.payment_url);
    await audit(page, 'longer');
    await press(page, `Change booking and pay ${longer.amount_due_display}`);
    await press(page, /^Pay$/);
    await follow(page, 'View your booking');
    await unlock(page);
    expect((await download(page, 'Download hotel voucher')).words).toContain('5 nights');
    await page.goto((await agent.use('quote_cancellation', { order_id })).payment_url);
    await press(page, /^Cancel booking and refund/);
    await see(page, 'This booking was cancelled');
    await audit(page, 'booking-canceled');
    await openMail(order_id, /is cancelled/, 'canceled');
  });
});
