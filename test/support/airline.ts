import { expect } from 'vitest';
import { send } from './http.ts';

/** A tiny aircraft, so that a few bookings move the price: 12 economy seats (rows 2 to 4) and 2 in business. */
export const AIRLINE = {
  carriers: [{ code: 'TA', name: 'Test Air', ticket_prefix: '999', direct: true }],
  aircraft: [
    {
      code: 'T1',
      name: 'Test Jet',
      cabins: {
        business: { rows: [1, 1], layout: 'A-D' },
        economy: {
          rows: [2, 4],
          layout: 'AB-CD',
          seat_price: 20000,
          premium_rows: [2],
          premium_price: 50000,
          exit_rows: [3],
          exit_price: 80000,
        },
      },
    },
  ],
  fare_families: [
    { id: 'saver', name: 'Saver', change_fee: 200000, name_correction_fee: 50000 },
    {
      id: 'flex',
      name: 'Flex',
      uplift: 100000,
      checked_bags: 1,
      includes: ['meal'],
      free_seats: ['standard'],
      refundable: true,
      cancellation_fee: 50000,
    },
    { id: 'business', name: 'Business', cabin: 'business', checked_bags: 2, refundable: true },
  ],
  passengers: { child: { percent: 75 }, infant: { amount: 100000 } },
  buckets: [
    { until_percent: 50, fare_percent: 100 },
    { until_percent: 100, fare_percent: 150 },
  ],
  charges: [{ id: 'udf', name: 'User development fee', amount: 30000, countries: ['IN'] }],
  addons: [
    { id: 'bag', kind: 'bag', name: 'Extra bag', price: 150000, refundable: true },
    { id: 'meal', kind: 'meal', name: 'Meal', price: 40000 },
    { id: 'priority', kind: 'priority', name: 'Priority boarding', price: 30000 },
  ],
  bundles: [{ id: 'comfort', name: 'Comfort', price: 55000, includes: ['meal', 'priority'] }],
  connections: { domestic: 60, international: 120 },
};

/** Guwahati is reached from Mumbai only through Delhi. */
export const SCHEDULE = `flight,origin,destination,departs,arrives,days,aircraft,economy,business
TA1,BOM,DEL,06:00,08:10,daily,T1,4000,12000
TA3,BOM,DEL,18:00,20:10,daily,T1,5000,12000
TA2,DEL,BOM,10:00,12:10,daily,T1,4000,12000
TA4,DEL,BOM,23:00,01:10,daily,T1,3500,12000
TA5,DEL,GAU,10:00,12:20,daily,T1,4500,
TA6,GAU,DEL,18:00,20:40,daily,T1,4500,
TA7,DEL,BLR,14:00,16:45,daily,T1,5500,15000
TA8,BLR,BOM,19:00,20:40,daily,T1,3000,9000
TA9,BOM,DXB,09:00,10:45,daily,T1,12000,40000
TA10,DXB,BOM,12:30,17:00,daily,T1,12000,40000
`;

export const INDIAN_SHOP = {
  currency: 'inr',
  country: 'IN',
  seller: {
    legal_name: 'Test Air Private Limited',
    address: { line_one: '1 Test Road', city: 'Mumbai', state: 'Maharashtra', postal_code: '400099' },
  },
  tax: { gstin: '27AAPFU0939F1ZV', rates: [{ country: 'IN', percent: '18', name: 'GST' }] },
  shipping: [],
};

/** A day so many days after today in UTC. */
export const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

export const flightId = (number, day) => `${number}-${day.replaceAll('-', '')}`;

/** A shop that sells flights. `airline` replaces parts of the airline document, and other fields the shop's. */
export async function openAirline(tillgate, { airline, schedule = SCHEDULE, ...fields } = {}) {
  const shop = await tillgate.openShop({ ...INDIAN_SHOP, ...fields });
  shop.putAirline = (parts, headers) => shop.admin('PUT', '/airline', { ...AIRLINE, ...airline, ...parts }, headers);
  shop.importSchedule = (file, query = '', headers = {}) =>
    shop.admin('POST', `/flights/import${query}`, file, { 'content-type': 'application/octet-stream', ...headers });
  const { secret } = (await shop.admin('POST', '/keys', { name: 'Test travel agent' })).body;
  /** Calls an operation under /v1. */
  shop.call = (name, body) =>
    send('POST', `${shop.server.url}/v1/${name}`, { body, headers: { authorization: `Bearer ${secret}` } });
  const saved = await shop.putAirline({});
  expect(saved.status, saved.text).toBe(200);
  const imported = await shop.importSchedule(schedule);
  expect(imported.body.skipped, imported.text).toEqual([]);
  return shop;
}
