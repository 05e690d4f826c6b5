import { z } from 'zod';
import type { JuspaySettings } from '../../payments/juspay/settings.ts';
import { rupees } from '../../payments/rupees.ts';
import { basicAuth } from '../../platform/calling.ts';
import { MINUTE_MS, SECOND_MS } from '../../platform/time.ts';
import { type ApiRequest, type Call, jsonReply, type Route } from '../dialect.ts';
import type { Reply } from '../faults.ts';
import { isBeingRefunded, isPayable, type Link, paymentTaken, refundableMinor } from '../ledger.ts';
import { orderOf } from './orders.ts';

type JuspayCall = Call<JuspaySettings>;

const SAME_AMOUNT_WINDOW_MS = 5 * SECOND_MS;

const plainUdf = z
  .string()
  .regex(/^[a-z\d ]*$/i)
  .optional();

const sessionParams = z.object({
  order_id: z.string().regex(/^[a-z\d]{1,21}$/i),
  amount: rupees,
  currency: z.string().length(3).optional(),
  customer_id: z.string(),
  customer_email: z.email(),
  customer_phone: z.string().regex(/^\d+$/),
  payment_page_client_id: z.string(),
  action: z.literal('paymentPage'),
  return_url: z.url(),
  description: z.string().default(''),
  'metadata.expiryInMins': z.coerce.number().positive().default(15),
  ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`udf${n}`, plainUdf])),
});

const refundParams = z.object({ unique_request_id: z.string().regex(/^[a-z\d]{1,20}$/i), amount: rupees });

export const errorReply = (
  status: number,
  code = 'error',
  message = `The request failed with status ${status}.`,
): Reply => jsonReply({ status: 'ERROR', error_code: code, error_message: message }, status);

const invalid = (field: unknown): Reply => errorReply(400, 'invalid_request', `${field} is missing or not valid.`);

const sessionOf = ({ id, reference, url }: Link): Reply =>
  jsonReply({ id, order_id: reference, status: 'NEW', payment_links: { web: url } });

function createSession({ body, ledger, settings }: JuspayCall): Reply {
  const { data: params, error } = sessionParams.safeParse(body);
  if (error) return invalid(error.issues[0]?.path[0]);
  if (params.payment_page_client_id !== settings.client_id) return invalid('payment_page_client_id');
  // A repeat is answered as new, whatever has become of the order.
  const earlier = ledger.linksByReference.get(params.order_id);
  if (earlier) return sessionOf(earlier);
  const udfs = Object.entries(body).filter(([name]) => /^udf\d+$/.test(name));
  const link = ledger.openLink({
    reference: params.order_id,
    description: params.description,
    amountMinor: params.amount,
    currency: params.currency?.toLowerCase() ?? 'inr',
    // A session without a currency is made, but cannot be paid.
    expiresAtMs: Date.now() + (params.currency ? params['metadata.expiryInMins'] * MINUTE_MS : 0),
    returnUrl: params.return_url,
    notes: Object.fromEntries(udfs.map(([name, value]) => [name, String(value)])),
  });
  return sessionOf(link);
}

function cancelOrder(link: Link, { body, ledger }: JuspayCall): Reply {
  if (!body.cancel_reason) return invalid('cancel_reason');
  if (!isPayable(link)) return errorReply(400, 'invalid_request', 'The order is not active.');
  ledger.cancel(link);
  return jsonReply({ order_id: link.reference, status: 'Success', message: 'The order is cancelled.' });
}

function refundOrder(link: Link, { body, ledger }: JuspayCall): Reply {
  const { data: params, error } = refundParams.safeParse(body);
  if (error) return invalid(error.issues[0]?.path[0]);
  const { unique_request_id: key, amount: amountMinor } = params;
  const payment = paymentTaken(link);
  if (!payment) return errorReply(400, 'invalid.order.not_successful', 'The order has not been paid.');
  if (
    payment.refunds.some((refund) => refund.key === key) ||
    isBeingRefunded(payment, amountMinor, SAME_AMOUNT_WINDOW_MS)
  ) {
    return errorReply(400, 'duplicate.call', 'Such a refund has already been asked for.');
  }
  if (amountMinor > refundableMinor(payment))
    return errorReply(400, 'invalid.amount.exceeded', 'The amount is more than is left.');
  ledger.refund(payment, { amountMinor, key, status: 'pending' });
  return showOrder(link);
}

const showOrder = (link: Link): Reply => jsonReply(orderOf(link));

const ofOrder = (serve: (link: Link, call: JuspayCall) => Reply) => (call: JuspayCall) => {
  const link = call.ledger.linksByReference.get(call.params.id ?? '');
  return link ? serve(link, call) : jsonReply({ status: 'NOT_FOUND', status_id: 40, order_id: call.params.id }, 400);
};

const admits = ({ headers }: ApiRequest, settings: JuspaySettings): boolean =>
  headers.authorization === basicAuth(settings.api_key, '') &&
  headers['x-merchantid'] === settings.merchant_id &&
  Boolean(headers['x-routing-id']);

export const routes: Route<JuspaySettings>[] = [
  { method: 'POST', path: '/session', operation: 'createLink', admits, serve: createSession },
  { method: 'GET', path: '/orders/:id', operation: 'read', admits, serve: ofOrder(showOrder) },
  {
    method: 'POST',
    path: '/merchants/:mid/order/:id/cancel',
    operation: 'cancel',
    admits,
    serve: ofOrder(cancelOrder),
  },
  { method: 'POST', path: '/orders/:id/refunds', operation: 'refund', admits, serve: ofOrder(refundOrder) },
];
