import { hash } from 'node:crypto';
import { z } from 'zod';
import { getLocalDate, tryParse } from '../../core/dates.ts';
import { IST_OFFSET } from '../../core/gst.ts';
import type { PayuSettings } from '../../payments/payu/settings.ts';
import { rupees, toRupees } from '../../payments/rupees.ts';
import { DAY_MS } from '../../platform/time.ts';
import { type ApiRequest, asNumber, type Call, jsonReply, type Route } from '../dialect.ts';
import type { Reply } from '../faults.ts';
import { isPayable, type Link, paymentTaken } from '../ledger.ts';
import { PAYMENT_STATUSES, txnIdOf } from './commands.ts';

type PayuCall = Call<PayuSettings>;

const EXPIRY_FORMAT = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/;

const parseExpiryMs = (text: string): number | undefined =>
  EXPIRY_FORMAT.test(text) ? tryParse(() => Temporal.Instant.from(text + IST_OFFSET).epochMilliseconds) : undefined;

const linkParams = z.object({
  subAmount: rupees.refine((paise) => paise >= 100, 'is less than 1'),
  description: z.string().min(1),
  source: z.literal('API'),
  invoiceNumber: z.string().regex(/^[a-z\d]{1,16}$/i),
  expiryDate: z.string().default(''),
  udf: z.record(z.string().regex(/^udf[1-5]$/), z.string().max(255)).default({}),
  successURL: z.url().optional(),
});

const succeed = (result: object): Reply => jsonReply({ status: 0, message: null, result, errorCode: null });

export const fail = (message: string, httpStatus = 200): Reply =>
  jsonReply({ status: -1, message, result: null, errorCode: null }, httpStatus);

const tokenOf = ({ client_id, client_secret }: PayuSettings): string => hash('sha256', `${client_id} ${client_secret}`);

function statusOf(link: Link): string {
  if (link.cancelledAtMs) return 'inactive';
  if (paymentTaken(link)) return 'paid';
  return isPayable(link) ? 'active' : 'expired';
}

const showLink = (link: Link): Reply =>
  succeed({
    invoiceNumber: link.reference,
    paymentLink: link.url,
    description: link.description,
    totalAmount: asNumber(toRupees(link.amountMinor)),
    currency: (paymentTaken(link) ?? link).currency.toUpperCase(),
    // Expiry alone does not clear it.
    active: !link.cancelledAtMs && !paymentTaken(link),
    status: statusOf(link),
    udf: link.notes,
  });

function createLink({ body, ledger }: PayuCall): Reply {
  const { data: params, error } = linkParams.safeParse(body);
  if (error) return fail(`${error.issues[0]?.path.join('.')} ${error.issues[0]?.message}`);
  if (ledger.linksByReference.has(params.invoiceNumber)) return fail('The invoice number is taken.');
  const link = ledger.openLink({
    reference: params.invoiceNumber,
    description: params.description,
    amountMinor: params.subAmount,
    currency: 'inr',
    expiresAtMs: parseExpiryMs(params.expiryDate) ?? Date.now() + 365 * DAY_MS,
    returnUrl: params.successURL,
    notes: params.udf,
  });
  return showLink(link);
}

function updateLink(link: Link, { body, ledger }: PayuCall): Reply {
  if (body.active === false && isPayable(link)) ledger.cancel(link);
  return showLink(link);
}

function listTries(link: Link, { query: { dateFrom, dateTo, pageSize = '10' } }: PayuCall): Reply {
  if (!dateFrom || !dateTo) return fail('dateFrom and dateTo are required.');
  if (link.payments.length === 0) return succeed([]);
  const data = link.payments
    .filter(({ atMs }) => {
      const date = getLocalDate(IST_OFFSET, atMs);
      return dateFrom <= date && date <= dateTo;
    })
    .map((payment) => ({
      transactionId: payment.id,
      merchantReferenceId: txnIdOf(payment),
      status: PAYMENT_STATUSES[payment.status],
      settledAmount: asNumber(toRupees(payment.amountMinor)),
      mode: 'UPI',
    }));
  return succeed({ rows: data.length, data: data.slice(0, Number(pageSize)) });
}

const ofLink = (serve: (link: Link, call: PayuCall) => Reply) => (call: PayuCall) => {
  const link = call.ledger.linksByReference.get(call.params.invoice ?? '');
  return link ? serve(link, call) : fail('paymentLink not found');
};

const admits = ({ headers }: ApiRequest, settings: PayuSettings): boolean =>
  headers.authorization === `Bearer ${tokenOf(settings)}` && headers.merchantid === String(settings.merchant_id);

export const linkRoutes: Route<PayuSettings>[] = [
  {
    method: 'POST',
    path: '/oauth/token',
    operation: 'token',
    admits: ({ body }, settings) =>
      body.client_id === settings.client_id && body.client_secret === settings.client_secret,
    serve: ({ body, settings }) =>
      body.grant_type === 'client_credentials' && body.scope
        ? jsonReply({ access_token: tokenOf(settings), token_type: 'Bearer', expires_in: 7200, scope: body.scope })
        : jsonReply({ error: 'invalid_request' }, 400),
  },
  { method: 'POST', path: '/payment-links', operation: 'createLink', admits, serve: createLink },
  { method: 'GET', path: '/payment-links/:invoice', operation: 'read', admits, serve: ofLink(showLink) },
  { method: 'PUT', path: '/payment-links/:invoice', operation: 'cancel', admits, serve: ofLink(updateLink) },
  { method: 'GET', path: '/payment-links/:invoice/txns', operation: 'read', admits, serve: ofLink(listTries) },
];
