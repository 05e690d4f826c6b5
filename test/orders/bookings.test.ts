import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, inject, test } from 'vitest';
import { faultsInEvent, NEWEST, specIsPresent, VERSIONS } from '../support/acp-spec.ts';
import { AIRLINE, INDIAN_SHOP, inDays, openAirline } from '../support/airline.ts';
import { openPage } from '../support/buyer.ts';
import { gstinIn } from '../support/gstin.ts';
import { GOA, GST_SHOP, openHotels, ROOM, SAVER } from '../support/hotels.ts';
import { ADMIN_KEY, CLI } from '../support/installation.ts';
import { paidBack } from '../support/orders.ts';
import { mailAbout, readPdf } from '../support/papers.ts';
import { startReceiver } from '../support/receiver.ts';
import { useSharedTillgate, waitUntil } from '../support/tillgate.ts';
import {
  ADULT,
  BACK,
  book,
  CONTACT,
  DAY,
  FAMILY,
  findOffer,
  OUT,
  OUT_ID,
  openCheckout,
  seat,
} from '../support/trips.ts';

const tillgate = useSharedTillgate();

const ABROAD = ['BOM', 'DXB', DAY, 'TA9'];
const PASSPORT = { number: 'Z1234567', country: 'IN', expires_on: inDays(900) };
/** An agent's bookings have no free 48 hours, so their changes bear fees. */
const WITH_FEES = { airline: { carriers: [{ ...AIRLINE.carriers[0], direct: false }] } };
const E_INVOICING = { tax: { ...INDIAN_SHOP.tax, e_invoice: true, hsn: '9505' } };
const NEXT_DAY = { legs: [{ leg_id: 'l1', departure_date: inDays(61) }] };

const total = (items, amountOf = Number) => items.reduce((sum, item) => sum + amountOf(item), 0);
const settled = (shop) =>
  waitUntil(async () => {
    const topic = { in: ['invoices.issue', 'event.send', 'mail.send'] };
    expect(await tillgate.server.services.prisma.job.count({ where: { shopId: shop.id, topic } })).toBe(0);
  });

async function pdfAt(shop, path, name) {
  const url = `${shop.server.url}/admin/v1/shops/${shop.id}${path}/pdf`;
  const response = await fetch(url, { headers: { authorization: `Bearer ${ADMIN_KEY}` } });
  return readPdf(Buffer.from(await response.arrayBuffer()), name);
}

/** Invoices less credit notes: in all, and for each tax in each place. */
async function books(shop) {
  await settled(shop);
  const net = { total: 0 };
  for (const { kind, total, taxes, place_of_supply } of await shop.list('invoices')) {
    const sign = kind === 'credit_note' ? -1 : 1;
    net.total += sign * total;
    for (const { name, percent, amount } of taxes) {
      const key = `${place_of_supply} ${name} ${percent}`;
      net[key] = (net[key] ?? 0) + sign * amount;
    }
  }
  expect(net.total).toBe(total(shop.charges(), ({ amount }) => amount) - total(paidBack(shop)));
  return Object.fromEntries(Object.entries(net).filter(([, amount]) => amount !== 0));
}

describe('GST documents', () => {
  test('each place of supply has an invoice, and invoices less credit notes are the money kept, tax by tax', async () => {
    const shop = await openAirline(tillgate, WITH_FEES);
    const order = await book(shop.agent, { legs: [OUT, BACK], family: 'flex' });
    // Each leg is a fare of ₹5,000 and ₹300 of airport fees. The seller is in Maharashtra.
    const outbound = { 'MH CGST 2.5': 125_00, 'MH SGST 2.5': 125_00 };
    expect(await books(shop)).toEqual({ total: 11_100_00, ...outbound, 'DL IGST 5': 250_00 });
    const delhi = (await shop.list('invoices')).find(({ place_of_supply }) => place_of_supply === 'DL');
    expect(delhi).toMatchObject({ taxable: 5000_00, total: 5550_00 });
    expect((await pdfAt(shop, `/invoices/${delhi.id}`, 'flight-invoice')).words).toMatch(
      /Test Traveller.*not a taxable supply/,
    );

    await order.change({ legs: [{ leg_id: 'l1', departure_date: DAY, flight_numbers: ['TA3'] }] });
    const dearer = { 'MH CGST 2.5': 150_00, 'MH SGST 2.5': 150_00 };
    expect(await books(shop)).toEqual({ total: 12_150_00, ...dearer, 'DL IGST 5': 250_00 });

    // What is left of each leg is a fee of ₹500, which holds its own 5%.
    await order.cancel({ leg_ids: ['l2'] });
    expect(await books(shop)).toEqual({ total: 7100_00, ...dearer, 'DL IGST 5': 23_81 });
    await order.cancel();
    expect(await books(shop)).toEqual({
      total: 1000_00,
      'MH CGST 2.5': 11_90,
      'MH SGST 2.5': 11_90,
      'DL IGST 5': 23_81,
    });
    await shop.admin('POST', `/orders/${order.id}/refunds`, { amount: 1000_00 });
    expect(await books(shop)).toEqual({});
  });

  test("a family's changes, and a refund by amount among them, leave nothing on the books once all is refunded", async () => {
    const shop = await openAirline(tillgate, WITH_FEES);
    const order = await book(shop.agent, {
      ...FAMILY,
      legs: [OUT, BACK],
      seats: [seat('p1', '2A')],
      addons: [{ addon_id: 'bag' }],
    });
    await shop.admin('POST', `/orders/${order.id}/refunds`, { amount: 1234_57 });
    await order.change(NEXT_DAY);
    await order.cancel({ passenger_ids: ['p3'] });
    expect((await books(shop)).total).toBeGreaterThan(0);
    await shop.admin('POST', `/orders/${order.id}/cancel`, {});
    expect(await books(shop)).toEqual({});
    expect((await mailAbout(tillgate.server, order.id, /is cancelled/)).files).toEqual([]);
  });

  test("a business's flights have one invoice and no e-invoice, and its hotel asks for an address to make one", async () => {
    const gstin = gstinIn(29);
    const airline = await openAirline(tillgate, E_INVOICING);
    await book(airline.agent, { legs: [OUT, BACK], gstin, company_name: 'Test Traders' });
    await settled(airline);
    expect(await airline.list('invoices')).toMatchObject([{ place_of_supply: 'KA', e_invoice: false }]);

    const hotel = await openHotels(tillgate, [GOA], { ...GST_SHOP, ...E_INVOICING });
    const { payment_url, checkout_session_id } = await hotel.open(0, 2, {}, { gstin, company_name: 'Test Traders' });
    const renamed = await hotel.agent.attempt('update_booking_checkout', {
      checkout_session_id,
      company_name: 'Other',
    });
    expect(renamed.body).toMatchObject({ param: '$.company_name', message: 'company_name must come with gstin.' });
    const address = {
      name: 'Test Buyer',
      line_one: '5 Test Road',
      city: 'Bengaluru',
      state: 'KA',
      postal_code: '560025',
    };
    expect((await (await openPage(payment_url)).submit('details', address)).status).toBe(303);
    await hotel.agent.complete(checkout_session_id);
    await settled(hotel);
    const [{ id }] = await hotel.list('invoices');
    expect((await hotel.admin('GET', `/invoices/${id}/e-invoice`)).body.BuyerDtls).toMatchObject({
      Stcd: '29',
      Pos: '30',
    });
  });
});

test('a voucher is mailed, mailed anew after a change, and gone once the stay is canceled', async () => {
  const shop = await openHotels(tillgate, [{ ...GOA, plans: [SAVER], rooms: [{ ...ROOM, rate: 7000_00 }] }], GST_SHOP);
  const order = await shop.book(0, 2, {}, { passengers: [{ last_name: '<b>Traveller</b>' }] });
  const first = await mailAbout(tillgate.server, order.order_id, /is confirmed/);
  expect(first.html).not.toContain('<b>Traveller');
  expect(await readPdf(first.files[0])).toEqual({
    words: expect.stringMatching(/2 nights.*<b>Traveller<\/b>.*Non-refundable/),
    barcodes: [order.order.confirmation_code],
  });
  await shop.amend('change', order, shop.dates(0, 3));
  const second = await mailAbout(tillgate.server, order.order_id, /has changed/);
  expect((await readPdf(second.files[0])).words).toContain('3 nights');
  const file = join(inject('scratch'), `${order.order_id}.pdf`);
  const env = { TILLGATE_URL: tillgate.server.url, TILLGATE_ADMIN_KEY: ADMIN_KEY };
  await promisify(execFile)(process.execPath, [CLI, 'orders', order.order_id, '--shop', shop.id, '--pdf', file], {
    env,
  });
  expect((await readPdf(readFileSync(file))).words).toContain('3 nights');
  expect((await openPage(`${order.order.order_url}/booking`)).status).toBe(303);

  await shop.amend('cancellation', order);
  const last = await mailAbout(tillgate.server, order.order_id, /is cancelled/);
  expect([last.files, last.text]).toEqual([
    [],
    expect.stringMatching(/Cancellation fee: ₹21,000.00\s+Refund: ₹1,050.00/),
  ]);
  expect((await shop.admin('GET', `/orders/${order.order_id}/booking/pdf`)).status).toBe(409);
  expect(await books(shop)).toEqual({ total: 21_000_00, 'GA IGST 5': 1000_00 });
});

test('events and the admin view take in changes and disruptions, add up, and keep passports back', async () => {
  const receiver = await startReceiver();
  const shop = await openAirline(tillgate, { ...WITH_FEES, key: { webhook: receiver.settings } });
  const order = await book(shop.agent, {
    legs: [
      ['BOM', 'DEL', DAY, 'TA3'],
      ['BOM', 'DXB', inDays(62), 'TA9'],
    ],
    family: 'flex',
    passengers: [{ ...ADULT, passport: PASSPORT }],
  });
  const cheaper = [{ leg_id: 'l1', departure_date: DAY, flight_numbers: ['TA1'] }];
  const change = await order.change({ legs: cheaper, addons: [{ addon_id: 'bag' }] });
  await shop.admin('POST', `/flights/${OUT_ID}/cancel`, {});
  await waitUntil(() => expect(receiver.requests).toHaveLength(3));
  const paid = order.total + change.amount_due;

  for (const { body, raw } of receiver.requests) {
    if (specIsPresent) expect(faultsInEvent(body, NEWEST)).toEqual([]);
    expect(raw).not.toContain('Traveller');
  }
  const { totals, line_items, adjustments } = receiver.requests[2].body.data;
  const rows = Object.fromEntries(totals.map(({ type, amount }) => [type, amount]));
  expect([rows.total, rows.subtotal + rows.tax - rows.discount]).toEqual([paid, paid]);
  expect(total(line_items, ({ subtotal }) => subtotal)).toBe(rows.subtotal);
  expect(adjustments.map(({ type, status }) => `${type} ${status}`)).toEqual([
    'disruption pending',
    'exchange completed',
  ]);

  const { body, text } = await shop.admin('GET', `/orders/${order.id}`);
  expect(text).not.toContain(PASSPORT.number);
  expect(body.booking.passengers[0].passport.number).toBe('******67');
  expect(total(body.line_items, (line) => line.total) - body.changes[0].credited).toBe(paid);
  expect([body.total, ...body.payments.map(({ amount }) => amount)]).toEqual([paid, order.total, change.amount_due]);
  expect(body.disruptions[0].options.length).toBeGreaterThan(1);
});

describe("the travellers' form", () => {
  test('every ACP version is told to send the buyer to it, and is given no path that it lacks', async () => {
    const shop = await openAirline(tillgate);
    const { offer_id } = await findOffer(shop.agent, { legs: [ABROAD] });
    for (const version of VERSIONS) {
      const { messages } = await shop.agent.speaking(version).open({ items: { [offer_id]: 1 }, address: undefined });
      expect(messages.flatMap(({ param }) => param ?? [])).toEqual(['$.buyer.email']);
      expect(messages.at(-1).content).toMatch(/Send the buyer to http/);
    }
  });

  test('puts each mistake beside its field, keeps what was typed, and never gives a saved passport back', async () => {
    const shop = await openAirline(tillgate);
    const checkout = await openCheckout(shop.agent, { legs: [ABROAD], passengers: [{ ...ADULT, passport: PASSPORT }] });
    const page = await openPage(checkout.payment_url);
    expect([page.text.includes(PASSPORT.number), page.words.includes('******67')]).toEqual([false, true]);
    const faultsOf = async (typed) => {
      const answer = await page.submit('travellers', { ...typed, t1_requests: 'Aisle, please' });
      expect(answer.forms[0].values).toMatchObject({
        t1_requests: 'Aisle, please',
        email: typed.email ?? CONTACT.email,
      });
      return [...answer.text.matchAll(/id="(\w+)-note" class="error"/g)].map(([, name]) => name);
    };
    expect(await faultsOf({ t1_date_of_birth: '31/02/1990', email: 'nobody' })).toEqual(['t1_date_of_birth', 'email']);
    expect(await faultsOf({ t1_date_of_birth: inDays(-900) })).toEqual(['t1_date_of_birth']);
    expect(await faultsOf({ t1_passport_country: 'Atlantis', t1_flyer_number: '123456' })).toEqual([
      't1_passport_number',
      't1_passport_country',
      't1_passport_expires_on',
      't1_flyer_carrier',
    ]);
    expect((await page.submit('travellers', { t1_requests: 'Aisle, please; Quiet row' })).status).toBe(303);
    expect(
      await shop.agent.use('check_payment_status', { checkout_session_id: checkout.checkout_session_id }),
    ).toMatchObject({
      status: 'ready_for_payment',
      passengers: [{ passport: { number: '******67' }, special_requests: ['Aisle, please', 'Quiet row'] }],
    });
  });
});
