import { z } from 'zod';
import { exponentOf, isCurrency } from '../../core/money.ts';
import { type Answer, answered, type Reading, reading } from '../../platform/calling.ts';
import { MINUTE_MS } from '../../platform/time.ts';
import type { Link } from '../gateway.ts';
import type { Absent, LinkRequest, Payment } from '../port.ts';
import { rupees, toRupees } from '../rupees.ts';
import { shortId } from '../short-id.ts';
import { callAbout, NOT_FOUND, readOrder } from './api.ts';
import type { JuspaySettings } from './settings.ts';

const ORDER_ID_LENGTH = 20;

/** No try is under way. A failed order stays open, and can still turn `CHARGED`. */
const IDLE = ['NEW', 'CREATED', 'JUSPAY_DECLINED', 'AUTHENTICATION_FAILED', 'AUTHORIZATION_FAILED'];
const OVER = ['AUTO_REFUNDED', 'CANCELLED', 'VOIDED'];

const pageReply = z.object({
  id: z.string(),
  payment_links: z.object({ web: z.url({ protocol: /^https?$/ }).nullish() }).nullish(),
});

const sessionReply = pageReply.transform(
  ({ id, payment_links }): Link => ({
    reference: id,
    url: payment_links?.web ?? undefined,
    open: true,
    undecided: false,
    taken: [],
  }),
);

const orderReply = pageReply
  .extend({
    order_id: z.string(),
    status: z.string(),
    amount: rupees,
    currency: z
      .string()
      .toLowerCase()
      .refine((code) => isCurrency(code) && exponentOf(code) === 2),
    order_expiry: z.string().nullish(),
  })
  .transform(({ id, payment_links, order_id: paymentId, status, amount, currency, order_expiry: expiry }): Link => {
    const expired = Date.parse(expiry ?? '') <= Date.now();
    return {
      reference: id,
      url: payment_links?.web ?? undefined,
      open: !expired && !OVER.includes(status),
      undecided: !IDLE.includes(status) && !OVER.includes(status),
      // Refunds cite the order, so its id is the payment's.
      taken: status === 'CHARGED' ? [{ paymentId, amountMinor: amount, currency }] : [],
    };
  });

const orderIdOf = ({ attemptId }: Payment): string => shortId(attemptId, ORDER_ID_LENGTH);

export async function readLink(settings: JuspaySettings, payment: Payment): Promise<Reading<Link> | Absent> {
  const answer = await readOrder(settings, orderIdOf(payment), orderReply);
  return answer.status === 'refused' && answer.code === NOT_FOUND ? { status: 'absent' } : reading(answer);
}

/** Reads first, since a second session for an order is not refused, and may reopen it. */
export async function createLink(
  settings: JuspaySettings,
  payment: Payment,
  request: LinkRequest,
): Promise<Answer<Link>> {
  const earlier = await readLink(settings, payment);
  if (earlier.status !== 'absent') return earlier;
  const orderId = orderIdOf(payment);
  const json = {
    order_id: orderId,
    amount: toRupees(payment.amountMinor),
    // Without it the session is made, but may be unpayable.
    currency: payment.currency.toUpperCase(),
    customer_id: orderId,
    customer_email: request.customer.email,
    customer_phone: request.customer.phone?.replace(/^\+91|\D/g, ''),
    payment_page_client_id: settings.client_id,
    action: 'paymentPage',
    return_url: request.returnUrl,
    description: request.description,
    'metadata.expiryInMins': String(Math.ceil(request.lifetimeMs / MINUTE_MS)),
    // udf1 to udf5 take no underscore.
    udf6: payment.attemptId,
    udf7: payment.sessionId,
  };
  return callAbout(settings, orderId, { method: 'POST', path: '/session', json }, sessionReply);
}

/**
 * Juspay does not say how a cancelled order reads, so a refusal may only mean that this is a repeat. It counts as done:
 * the order lapses by itself, and money that comes before then is refunded.
 */
export async function closeLink(settings: JuspaySettings, payment: Payment): Promise<Answer<unknown>> {
  const orderId = orderIdOf(payment);
  const path = `/merchants/${encodeURIComponent(settings.merchant_id)}/order/${orderId}/cancel`;
  const json = { cancel_reason: 'The checkout changed or ended' };
  const answer = await callAbout(settings, orderId, { method: 'POST', path, json }, z.object({}));
  return answer.status === 'refused' ? answered(undefined) : answer;
}
