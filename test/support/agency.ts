import { expect } from 'vitest';
import { dayFrom } from './hotels.ts';
import { uniqueName } from './installation.ts';

export const LEAD_GUEST = {
  passengers: [{ first_name: 'Test', last_name: 'Traveller' }],
  contact: { email: 'traveller@example.com', phone: '+1 206 555 0100' },
};

/** An account of its own at Duffel's simulator, and the settings by which a shop reaches it. */
export function duffelAccount(duffel) {
  const token = uniqueName('duffel_test');
  return {
    settings: { type: 'duffel', access_token: token, webhook_secret: 'secret', api_base: duffel.url },
    account: duffel.account(token),
    inject: (target, effect) => duffel.inject({ ...target, account: token }, effect),
  };
}

/** A shop that sells Duffel's hotels. Unless told otherwise, it looks for two nights in Seattle, a month away. */
export async function openAgency(host, duffel, { suppliers, ...fields } = {}) {
  const { settings, account, inject } = duffelAccount(duffel);
  const shop = await host.openShop({ ...fields, suppliers: { duffel: settings, ...suppliers } });
  const day = (days) => dayFrom(today, 30 + days);
  const today = account.timeIn();
  const asked = { place: 'Seattle', check_in: day(0), check_out: day(2) };
  const search = (more) => shop.agent.use('search_stays', { ...asked, ...more });
  const open = async (more, details) => {
    const [offer] = (await search(more)).offers;
    return {
      offer,
      ...(await shop.agent.use('create_booking_checkout', { offer_id: offer.offer_id, ...LEAD_GUEST, ...details })),
    };
  };
  const pay = ({ quote_id }, agent = shop.agent) =>
    agent.attempt('complete_booking', { quote_id, payment_token: 'spt_ok' });
  /** Each for another guest, since a second room for the same nights would wait for approval. */
  const book = async (more) => {
    const passengers = [{ first_name: 'Test', last_name: `Traveller ${'ABCDEFGH'[stays().length]}` }];
    const { body, text } = await pay(await open(more, { passengers }));
    expect(body.status, text).toBe('completed');
    return { ...body, order_id: body.order.order_id };
  };
  const stays = () => [...account.stays.bookings.values()];
  return Object.assign(shop, { settings, account, inject, asked, day, search, open, pay, book, stays });
}
