import { z } from 'zod';
import { parseExactly } from '../../platform/calling.ts';
import { sameSecret, sha256 } from '../../platform/secrets.ts';
import type { Notice } from '../port.ts';
import { sha512 } from './api.ts';
import { invoiceNumberOf } from './links.ts';
import type { PayuSettings } from './settings.ts';

/** The five blanks stand for udf10 to udf6. */
const SIGNED_FIELDS = 'status||||||udf5|udf4|udf3|udf2|udf1|email|firstname|productinfo|amount|txnid'.split('|');

const refundEvent = z.object({
  key: z.string(),
  action: z.literal('refund'),
  mihpayid: z
    .string()
    .trim()
    .regex(/^\d{1,30}$/),
  status: z.string().max(30),
});

/** The hash leaves out `mihpayid`, which is no matter: `find` looks for it only among the link's own payments. */
function paymentNotice(form: URLSearchParams, { key, salt }: PayuSettings): Notice | undefined {
  const field = (name: string) => (name && form.get(name)) || '';
  const charges = field('additionalCharges');
  const expected = sha512([...(charges ? [charges] : []), salt, ...SIGNED_FIELDS.map(field), key]);
  if (!sameSecret(field('hash'), expected)) return undefined;

  const attemptId = field('udf1');
  const notice = { eventId: `${field('txnid')}:${field('status')}`, type: `payment.${field('status')}` };
  if (!attemptId) return notice;
  return { ...notice, payment: { attemptId, reference: invoiceNumberOf(attemptId), paymentId: field('mihpayid') } };
}

/**
 * PayU does not sign its refund events, yet nothing else tells of a refund made in its dashboard. So one that names the
 * merchant's key is let in. The most that a forger gains is that we read a payment again.
 */
function refundNotice(body: Buffer, { key }: PayuSettings): Notice | undefined {
  const event = refundEvent.safeParse(parseExactly(body)).data;
  if (!event || !sameSecret(event.key, key)) return undefined;
  return { eventId: sha256(body.toString()), type: `refund.${event.status}`, aftermathOf: event.mihpayid };
}

export const readWebhook = (body: Buffer, settings: PayuSettings): Notice | undefined =>
  paymentNotice(new URLSearchParams(body.toString()), settings) ?? refundNotice(body, settings);
