// Events from each sender. They are signed once they are spoilt, so that they get past the signature.
import { createHmac, hash } from 'node:crypto';
import { duffelAccount } from '../support/agency.ts';
import { NEW_KEY, textOf } from './wire.ts';

const SECRET = 'whsec_test';
const ATTEMPT = 'att_unknown';

const hmac = (prefix, bytes) => createHmac('sha256', SECRET).update(prefix).update(bytes).digest('hex');

const timed = (header) => (bytes) => {
  const seconds = Math.floor(Date.now() / 1000);
  return { [header]: `t=${seconds},v1=${hmac(`${seconds}.`, bytes)}` };
};

function hashedForPayu(form) {
  const { status, udf1, txnid } = form ?? {};
  const signed = ['salt', status, ...Array(9).fill(''), udf1, '', '', '', '', txnid, 'key'].map(textOf).join('|');
  return { ...form, hash: hash('sha512', signed) };
}

/** The sandbox points each of these at its own simulator. */
const PAYMENTS = {
  razorpay: { key_id: 'rzp_test_input', key_secret: 'secret', webhook_secret: SECRET },
  payu: { client_id: 'id', client_secret: 'secret', merchant_id: 1, key: 'key', salt: 'salt', mode: 'test' },
  juspay: {
    api_key: 'key',
    merchant_id: 'id',
    client_id: 'id',
    webhook_username: 'user',
    webhook_password: SECRET,
    mode: 'test',
  },
};

const from = (name, body, { headers, ...more } = {}) => ({
  name: `a webhook from ${name}`,
  method: 'POST',
  path: name === 'duffel' ? '/webhooks/suppliers/{name}/{shop}' : '/webhooks/{name}/{shop}',
  shops: ['gst'],
  async prepare(shop, { duffel }) {
    const suppliers = { duffel: { ...duffelAccount(duffel).settings, webhook_secret: SECRET } };
    await shop.change({ payments: { ...shop.document.payments, ...PAYMENTS }, suppliers });
  },
  good: (shop) => ({ params: { name, shop: shop.id }, headers, body }),
  ...more,
});

const stripe = (type) => ({
  id: NEW_KEY,
  type,
  data: { object: { id: 'pi_1', payment_intent: 'pi_1', metadata: { tillgate_attempt: ATTEMPT } } },
});
const razorpay = {
  sign: (bytes) => ({ 'x-razorpay-signature': hmac('', bytes) }),
  headers: { 'x-razorpay-event-id': NEW_KEY },
};
const duffel = (type) => ({
  id: NEW_KEY,
  type,
  data: { object: { id: 'ord_1', metadata: { tillgate_reference: ATTEMPT } } },
});

export const WEBHOOKS = [
  ...['payment_intent.succeeded', 'charge.refunded'].map((type) =>
    from('stripe', stripe(type), { sign: timed('stripe-signature') }),
  ),
  from(
    'razorpay',
    {
      event: 'payment_link.paid',
      payload: { payment_link: { entity: { id: 'plink_1', notes: { tillgate_attempt: ATTEMPT } } } },
    },
    razorpay,
  ),
  from(
    'payu',
    { status: 'success', udf1: ATTEMPT, txnid: '1', mihpayid: '1' },
    { encoding: 'form', wrap: hashedForPayu },
  ),
  from('payu', { key: 'key', action: 'refund', mihpayid: '1', status: 'success' }),
  from(
    'juspay',
    { id: NEW_KEY, event_name: 'ORDER_SUCCEEDED', content: { order: { id: 'ord_1', order_id: '1', udf6: ATTEMPT } } },
    { headers: { authorization: `Basic ${btoa(`user:${SECRET}`)}` } },
  ),
  ...['order.created', 'order.airline_initiated_change_detected'].map((type) =>
    from('duffel', duffel(type), { sign: timed('x-duffel-signature') }),
  ),
];
