import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { ADDRESS } from './agent.ts';
import { INDIAN_SHOP, inDays } from './airline.ts';
import { openRoomyAirline } from './desk.ts';
import { GOA, ROOM } from './hotels.ts';
import { CONTACT, pay, person } from './trips.ts';

export const IN_MUMBAI = { ...ADDRESS, city: 'Mumbai', state: 'MH', country: 'IN', postal_code: '400020' };
export const CARD = { customer: 'cus_sandbox', payment_method: 'pm_card_visa' };

/** Someone who has no other booking, and so waits for no approval. */
export const newTraveller = () =>
  person(String.fromCharCode(84, ...randomBytes(10).map((byte) => 97 + (byte % 26))), 40);

/** The body of an admin call that is expected to succeed. */
export async function administer(shop, ...request) {
  const { status, text, body } = await shop.admin(...request);
  expect(status, text).toBeLessThan(300);
  return body;
}

/** An Indian shop that sells goods, flights and stays, and issues e-invoices. `hotel` replaces parts of its hotel. */
export async function openEmporium(tillgate, { hotel, gstin = INDIAN_SHOP.tax.gstin, ...fields } = {}) {
  const shop = await openRoomyAirline(tillgate, {
    seats: 200,
    shipping: [{ id: 'post', title: 'Post', amount: 4900 }],
    tax: { ...INDIAN_SHOP.tax, gstin, e_invoice: true, hsn: '9505' },
    ...fields,
  });
  await administer(shop, 'PUT', '/stays', { properties: [{ ...GOA, rooms: [{ ...ROOM, stock: 100 }], ...hotel }] });
  return shop;
}

/** Answers the order's id. */
export async function bookStay(agent) {
  const { offers } = await agent.use('search_stays', { place: GOA.city, check_in: inDays(30), check_out: inDays(31) });
  const details = { offer_id: offers[0].offer_id, passengers: [newTraveller()], contact: CONTACT };
  return (await pay(agent, await agent.use('create_booking_checkout', details))).body.order.order_id;
}

/** Answers a vault token for this session. */
export async function delegateCard(agent, checkout_session_id) {
  const expires_at = new Date(Date.now() + 3_600_000).toISOString();
  const terms = { reason: 'one_time', max_amount: 9e6, currency: 'inr', merchant_id: agent.shopId, expires_at };
  const { status, text, body } = await agent.call('POST', '/agentic_commerce/delegate_payment', {
    payment_method: { type: 'card', number: '4242424242424242', exp_month: '11', exp_year: '2060' },
    allowance: { ...terms, checkout_session_id },
  });
  expect(status, text).toBe(201);
  return body.id;
}
