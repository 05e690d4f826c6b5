import { expect } from 'vitest';
import { approving } from './approvals.ts';

export const FLEXIBLE = {
  id: 'flexible',
  name: 'Flexible',
  refundable: true,
  free_cancellation: { days_before: 2, until: '18:00' },
};
export const SAVER = { id: 'saver', name: 'Saver', refundable: false };
export const ROOM = { id: 'queen', name: 'Queen room', sleeps: 2, stock: 2, rate: 100_00 };

export const SEATTLE = {
  id: 'harbor',
  name: 'Test Harbor Hotel',
  address: '1 Pike Street, Belltown',
  city: 'Seattle',
  state: 'WA',
  country: 'US',
  latitude: 47.61,
  longitude: -122.34,
  time_zone: 'America/Los_Angeles',
  taxes: [{ name: 'Lodging tax', percent: 10 }],
  plans: [FLEXIBLE],
  rooms: [ROOM],
};

export const GOA = {
  ...SEATTLE,
  name: 'Test Beach Hotel',
  address: '1 Beach Road',
  city: 'Candolim',
  state: 'Goa',
  country: 'IN',
  latitude: 15.5,
  longitude: 73.77,
  time_zone: 'Asia/Kolkata',
};

export const GST_SHOP = {
  currency: 'inr',
  country: 'IN',
  seller: {
    legal_name: 'Test Seller Private Limited',
    address: { line_one: '1 Test Road', city: 'Mumbai', state: 'MH', postal_code: '400001' },
  },
  tax: { gstin: '27AAPFU0939F1ZV', prices_include_tax: true, rates: [{ country: 'IN', percent: 18, name: 'GST' }] },
  shipping: [],
};

export const GUEST = {
  passengers: [{ first_name: 'Test', last_name: 'Traveller' }],
  contact: { email: 'traveller@example.com' },
};

export const dayFrom = (day, days) => new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);

/** A shop with these hotels. Its nights are counted from `base`, a month away unless given. */
export async function openHotels(tillgate, properties = [SEATTLE], { base, ...fields } = {}) {
  const shop = await tillgate.openShop(fields);
  const loaded = await shop.admin('PUT', '/stays', { properties });
  expect(loaded.status, loaded.text).toBe(200);
  const day = (days) => dayFrom(base ?? new Date().toISOString(), (base ? 0 : 30) + days);
  const dates = (from, to) => ({ check_in: day(from), check_out: day(to) });
  const search = (from, to, more) =>
    shop.agent.use('search_stays', { place: properties[0].city, ...dates(from, to), ...more });
  const open = async (from, to, more, details) => {
    const { offers } = await search(from, to, more);
    return shop.agent.use('create_booking_checkout', { offer_id: offers[0].offer_id, ...GUEST, ...details });
  };
  const book = async (...asked) => {
    const paid = await shop.agent.use('complete_booking', {
      quote_id: (await open(...asked)).quote_id,
      payment_token: 'spt_ok',
    });
    expect(paid.status, JSON.stringify(paid.messages)).toBe('completed');
    return { ...paid, order_id: paid.order.order_id };
  };
  /** Quotes and confirms a `change` or a `cancellation`, and answers the quote. */
  const amend = async (kind, { order_id }, asked) => {
    const quote = await shop.agent.use(`quote_${kind}`, { order_id, ...asked });
    const payment = kind === 'change' ? { payment_token: 'spt_ok' } : {};
    const confirm = () => shop.agent.attempt(`confirm_${kind}`, { quote_id: quote.quote_id, ...payment });
    const { body, text } = await approving('forfeits_money', shop.agent, confirm);
    expect(body.confirmed, text).toBe(true);
    return quote;
  };
  const nightsPath = `/stays/${properties[0].id}/rooms/${properties[0].rooms[0].id}/nights`;
  const setNights = (from, to, setting) => shop.admin('POST', nightsPath, { from: day(from), to: day(to), ...setting });
  const booked = async (from, to) =>
    (await shop.admin('GET', `${nightsPath}?from=${day(from)}&to=${day(to)}`)).body.nights.map((each) => each.booked);
  return Object.assign(shop, { day, dates, search, open, book, amend, setNights, booked });
}
