import { z } from 'zod';
import type { RazorpaySettings } from '../../payments/razorpay/settings.ts';
import { basicAuth } from '../../platform/calling.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../platform/time.ts';
import { type Call, jsonReply, type Operation, type Route } from '../dialect.ts';
import type { Reply } from '../faults.ts';
import { type Link, type Payment, refundableMinor } from '../ledger.ts';
import { disputeEntity, linkEntity, linkIdOf, paymentEntity, refundEntity, statusOf } from './entities.ts';

type RazorpayCall = Call<RazorpaySettings>;

const SHORTEST_LIFETIME_MS = 15 * MINUTE_MS;
const SIX_MONTHS_MS = 183 * DAY_MS;
const LEAST_PAISE = 100;

const integer = z.string().regex(/^\d+$/).transform(Number);
const notes = z
  .record(z.string(), z.string().max(255))
  .refine((pairs) => Object.keys(pairs).length <= 15)
  .default({});

const linkParams = z.strictObject({
  amount: integer,
  currency: z.string().length(3).default('INR'),
  reference_id: z.string().max(40),
  description: z.string().max(2048).default(''),
  expire_by: integer.optional(),
  accept_partial: z.literal(false).optional(),
  upi_link: z.boolean().optional(),
  customer: z.object({}).optional(),
  notify: z.object({}).optional(),
  reminder_enable: z.boolean().optional(),
  notes,
  callback_url: z.url().optional(),
  callback_method: z.literal('get').optional(),
});

const refundParams = z.strictObject({ amount: integer.optional(), notes });

export const errorReply = (status: number, description = `The request failed with status ${status}.`): Reply =>
  jsonReply({ error: { code: status < 500 ? 'BAD_REQUEST_ERROR' : 'SERVER_ERROR', description } }, status);

const refuse = (description: string): Reply => errorReply(400, description);
const invalid = ({ issues }: z.ZodError): Reply => refuse(`${issues[0]?.path.join('.')}: ${issues[0]?.message}`);
const NO_SUCH_ID = refuse('The id provided does not exist');

/** Newest first, and ten at a time unless asked otherwise. */
function collection(all: object[], { count = '10', skip = '0' }: RazorpayCall['query']): Reply {
  const items = all.toReversed().slice(Number(skip), Number(skip) + Math.min(Number(count), 100));
  return jsonReply({ entity: 'collection', count: items.length, items });
}

function createLink({ body, ledger }: RazorpayCall): Reply {
  const { data: params, error } = linkParams.safeParse(body);
  if (error) return invalid(error);
  const lifetimeMs = params.expire_by ? params.expire_by * SECOND_MS - Date.now() : SIX_MONTHS_MS;
  if (params.upi_link) return refuse('UPI links are not available in test mode.');
  if (params.currency === 'INR' && params.amount < LEAST_PAISE) return refuse('The amount must be at least INR 1.00.');
  if (lifetimeMs < SHORTEST_LIFETIME_MS || lifetimeMs > SIX_MONTHS_MS) {
    return refuse('expire_by must be from 15 minutes to six months ahead.');
  }
  if (ledger.linksByReference.has(params.reference_id)) return refuse('A link with this reference_id already exists.');
  const link = ledger.openLink({
    reference: params.reference_id,
    description: params.description,
    amountMinor: params.amount,
    currency: params.currency.toLowerCase(),
    expiresAtMs: Date.now() + lifetimeMs,
    returnUrl: params.callback_method && params.callback_url,
    notes: params.notes,
  });
  return jsonReply(linkEntity(link));
}

function listLinks({ query, ledger }: RazorpayCall): Reply {
  const link = ledger.linksByReference.get(query.reference_id ?? '');
  return jsonReply({ payment_links: link ? [linkEntity(link)] : [] });
}

function cancelLink(link: Link, { ledger }: RazorpayCall): Reply {
  if (statusOf(link) !== 'created') return refuse(`A link that is ${statusOf(link)} cannot be cancelled.`);
  ledger.cancel(link);
  return jsonReply(linkEntity(link));
}

function listPaymentsOfOrder({ params, ledger }: RazorpayCall): Reply {
  const link = ledger.links.get(linkIdOf(params.id ?? ''));
  return link ? collection(link.payments.map(paymentEntity), { count: '100' }) : NO_SUCH_ID;
}

function listPayments({ query, ledger }: RazorpayCall): Reply {
  const [from, to] = [Number(query.from ?? 0), Number(query.to ?? Infinity)];
  const payments = [...ledger.payments.values()].map(paymentEntity);
  return collection(
    payments.filter(({ created_at: at }) => at >= from && at <= to),
    query,
  );
}

function createRefund(payment: Payment, { headers, body, ledger, leavePending }: RazorpayCall): Reply {
  const { data: params, error } = refundParams.safeParse(body);
  if (error) return invalid(error);
  const { amount: amountMinor = payment.amountMinor } = params;
  const key = headers['x-refund-idempotency'];
  if (key !== undefined && !/^[\w-]{10,}$/.test(key)) return refuse('The idempotency key is not valid.');
  const earlier = key && payment.refunds.find((refund) => refund.key === key);
  if (earlier && earlier.amountMinor !== amountMinor) return errorReply(409, 'The key was used for another request.');
  if (earlier) return jsonReply(refundEntity(earlier));
  if (payment.currency === 'inr' && amountMinor < LEAST_PAISE) return refuse('The amount must be at least INR 1.00.');
  if (Date.now() - payment.atMs > SIX_MONTHS_MS) return refuse('The payment is too old to refund.');
  if (amountMinor > refundableMinor(payment)) return refuse('The refund is more than is left of the payment.');
  const status = leavePending ? 'pending' : 'succeeded';
  return jsonReply(refundEntity(ledger.refund(payment, { amountMinor, key, notes: params.notes, status })));
}

const ofLink = (serve: (link: Link, call: RazorpayCall) => Reply) => (call: RazorpayCall) => {
  const link = call.ledger.links.get(call.params.id ?? '');
  return link ? serve(link, call) : NO_SUCH_ID;
};

const ofPayment = (serve: (payment: Payment, call: RazorpayCall) => Reply) => (call: RazorpayCall) => {
  const payment = call.ledger.payments.get(call.params.id ?? '');
  return payment ? serve(payment, call) : NO_SUCH_ID;
};

const showLink = (link: Link) => jsonReply(linkEntity(link));
const showPayment = (payment: Payment) => jsonReply(paymentEntity(payment));
const listRefunds = (payment: Payment, { query }: RazorpayCall) => collection(payment.refunds.map(refundEntity), query);
const listDisputes = ({ ledger, query }: RazorpayCall) =>
  collection([...ledger.disputes.values()].map(disputeEntity), query);

const route = (operation: Operation, path: string, serve: (call: RazorpayCall) => Reply): Route<RazorpaySettings> => ({
  method: operation === 'read' ? 'GET' : 'POST',
  path: `/v1${path}`,
  operation,
  admits: ({ headers }, settings) => headers.authorization === basicAuth(settings.key_id, settings.key_secret),
  serve,
});

export const routes = [
  route('createLink', '/payment_links', createLink),
  route('read', '/payment_links', listLinks),
  route('read', '/payment_links/:id', ofLink(showLink)),
  route('cancel', '/payment_links/:id/cancel', ofLink(cancelLink)),
  route('read', '/orders/:id/payments', listPaymentsOfOrder),
  route('read', '/payments', listPayments),
  route('read', '/payments/:id', ofPayment(showPayment)),
  route('refund', '/payments/:id/refund', ofPayment(createRefund)),
  route('read', '/payments/:id/refunds', ofPayment(listRefunds)),
  route('read', '/disputes', listDisputes),
];
