// Shops that sell each kind of thing, and in them the sessions, orders and cases that a good request names.
import { expect } from 'vitest';
import { duffelAccount } from '../support/agency.ts';
import { flightId, inDays } from '../support/airline.ts';
import { pendingApproval } from '../support/approvals.ts';
import { openCompany } from '../support/company.ts';
import { openRoomyAirline } from '../support/desk.ts';
import { gstinIn } from '../support/gstin.ts';
import { GST_SHOP, openHotels, ROOM, SEATTLE } from '../support/hotels.ts';
import { waitUntil } from '../support/tillgate.ts';
import { CONTACT, person } from '../support/trips.ts';

export const EMAIL = CONTACT.email;
export const BUYER = { email: EMAIL, company: { name: 'Buyer Traders', tax_id: gstinIn(29, 1) } };

const MUMBAI = {
  name: 'Test Buyer',
  line_one: '1 Road',
  city: 'Mumbai',
  state: 'MH',
  country: 'IN',
  postal_code: '400020',
};
const key = { max_holds: 10_000 };
const feedsOf = ({ mock }) => ({
  public_search: true,
  product_url: `${mock.url}/{id}`,
  image_url: `${mock.url}/{id}.png`,
});

let made = 0;

/** A second booking for one person would wait for approval. */
export const someone = () => person(`Traveller ${String(made++).replace(/\d/g, (digit) => 'abcdefghij'[digit])}`, 40);

/** Flights fill up, so each booking takes another day. */
const someDay = () => inDays(30 + (made++ % 200));

function sellingGoods(shop, fields = {}) {
  const wanted = { items: { mug: 2, ebook: 1 }, buyer: { email: EMAIL }, ...fields };
  return Object.assign(shop, {
    async checkout() {
      const { id, continue_url } = await shop.agent.open(wanted);
      return { id, url: continue_url };
    },
    async order() {
      const { id, order } = await shop.agent.buy(wanted);
      return { id: order.id, sessionId: id, url: order.permalink_url };
    },
    browse: () => shop.agent.create(wanted).then(({ body }) => shop.agent.complete(body.id ?? 'none')),
  });
}

function sellingTravel(shop, tool, wanted) {
  const { agent } = shop;
  const booking = ({ offer_id }) => ({
    offer_id,
    passengers: [{ ...someone(), gender: 'female', title: 'ms' }],
    contact: CONTACT,
  });
  const paying = ({ quote_id }) => ({ quote_id, payment_token: 'spt_ok' });
  return Object.assign(shop, {
    wanted,
    booking,
    offer: async () => (await agent.use(tool, wanted())).offers[0],
    async checkout() {
      const offer = await shop.offer();
      const checkout = await agent.use('create_booking_checkout', booking(offer));
      return {
        ...checkout,
        id: checkout.checkout_session_id,
        url: checkout.payment_url,
        segmentId: offer.segments?.[0].segment_id,
      };
    },
    async order() {
      const checkout = await shop.checkout();
      const { order } = await agent.use('complete_booking', paying(checkout));
      return { ...checkout, id: order.order_id, sessionId: checkout.id, url: order.order_url };
    },
    async browse() {
      const offer = (await agent.attempt(tool, wanted())).body.offers?.[0];
      const checkout = offer && (await agent.attempt('create_booking_checkout', booking(offer))).body;
      if (checkout?.quote_id) await agent.attempt('complete_booking', paying(checkout));
    },
  });
}

const flying = (shop, origin, destination) =>
  sellingTravel(shop, 'search_flights', () => ({ origin, destination, departure_date: someDay() }));

const staying = (shop) =>
  sellingTravel(shop, 'search_stays', () => ({ place: 'Seattle', check_in: inDays(30), check_out: inDays(32) }));

const openAgency = (tillgate) =>
  tillgate.openShop({ suppliers: { duffel: duffelAccount(tillgate.duffel).settings }, key });

export const HOTEL = { ...SEATTLE, rooms: [{ ...ROOM, stock: 5000 }] };

/** Each opens a shop that can make a `checkout` and an `order`, and `browse` as a buyer whatever its settings now are. */
export const SHOPS = {
  goods: async (tillgate) =>
    sellingGoods(await tillgate.openShop({ feeds: feedsOf(tillgate), discounts: [{ code: 'SAVE', percent: '10' }] })),
  gst: async (tillgate) => {
    const tax = { ...GST_SHOP.tax, gstin: gstinIn(27, ++made), e_invoice: true, hsn: '9505' };
    const shop = await tillgate.openShop({
      ...GST_SHOP,
      tax,
      shipping: [{ id: 'standard', title: 'Post', amount: 0 }],
    });
    return sellingGoods(shop, { address: MUMBAI, buyer: BUYER });
  },
  flights: async (tillgate) =>
    flying(await openRoomyAirline(tillgate, { key, feeds: feedsOf(tillgate) }), 'BOM', 'DEL'),
  stays: async (tillgate) => staying(await openHotels(tillgate, [HOTEL], { key, feeds: feedsOf(tillgate) })),
  company: async (tillgate) => flying(await openCompany(tillgate, { key }), 'SFO', 'SEA'),
  suppliedFlights: async (tillgate) => flying(await openAgency(tillgate), 'SFO', 'SEA'),
  suppliedStays: async (tillgate) => staying(await openAgency(tillgate)),
  guarded: async (tillgate) =>
    staying(
      await openHotels(tillgate, [HOTEL], {
        key: { ...key, policy: { approval_above: 1, approver: 'approver@example.com' } },
      }),
    ),
};

/** The body of an admin call that is expected to succeed. */
export async function done(shop, method, path, body) {
  const answer = await shop.admin(method, path, body);
  expect(answer.status, answer.text).toBeLessThan(300);
  return answer.body;
}

/** The newest of a list that background work fills. */
export const newest = (shop, path) =>
  waitUntil(async () => {
    const { data } = await done(shop, 'GET', path);
    expect(data, path).not.toEqual([]);
    return data[0];
  });

export const someFlight = () => flightId('TA7', someDay());

export async function someCase(shop) {
  const order = await shop.order();
  await done(shop, 'POST', `/flights/${order.segmentId}/cancel`, {});
  return waitUntil(async () => {
    const advised = (await shop.list('cases')).find(({ order_id, run_id }) => order_id === order.id && run_id);
    expect(advised).toBeDefined();
    return advised;
  });
}

export async function someApproval(shop) {
  await shop.agent.use('request_approval', { quote_id: (await shop.checkout()).quote_id });
  return pendingApproval(shop);
}
