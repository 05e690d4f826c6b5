import { z } from 'zod';
import { isCurrency } from '../../core/money.ts';
import { type Api, answered, call, type Reading } from '../../platform/calling.ts';
import { MINUTE_MS, SECOND_MS } from '../../platform/time.ts';
import type { Link } from '../gateway.ts';
import type { Absent, LinkRequest, Payment } from '../port.ts';
import { collectionOf, integer, read } from './api.ts';

/** Razorpay's least is 15 minutes by its own clock, counted from when the request arrives. */
const SHORTEST_LIFETIME_MS = 20 * MINUTE_MS;

const currencyReply = z.string().toLowerCase().refine(isCurrency);

const linkReply = z.object({
  id: z.string(),
  short_url: z.url({ protocol: /^https?$/ }),
  status: z.string(),
  reference_id: z.string(),
  /** Razorpay makes an order when the buyer first tries to pay. It documents this field only for webhooks. */
  order_id: z.string().nullish(),
  currency: currencyReply,
  payments: z.array(z.object({ payment_id: z.string(), amount: integer, status: z.string() })).nullish(),
});

export const paymentReply = z.object({
  id: z.string(),
  status: z.string(),
  captured: z.boolean(),
  amount: integer,
  currency: currencyReply,
  created_at: integer,
});

function linkOf(link: z.infer<typeof linkReply>, payments: z.infer<typeof paymentReply>[] = []): Link {
  return {
    reference: link.id,
    url: link.short_url,
    // A link may show as paid a moment before its payment is listed, and must not then pass for dead.
    open: link.status !== 'cancelled' && link.status !== 'expired',
    // Money that is only authorised is not ours: Razorpay either captures it or gives it back.
    undecided: payments.some(({ status }) => status === 'created' || status === 'authorized'),
    taken: payments
      .filter(({ captured }) => captured)
      .sort((a, b) => a.created_at - b.created_at)
      .map(({ id, amount, currency }) => ({ paymentId: id, amountMinor: amount, currency })),
  };
}

const shownOn = ({ payments, currency }: z.infer<typeof linkReply>): Link['taken'] =>
  (payments ?? [])
    .filter(({ status }) => status === 'captured')
    .map(({ payment_id: paymentId, amount: amountMinor }) => ({ paymentId, amountMinor, currency }));

/** A standard link, which offers UPI among its methods. A `upi_link` offers nothing else, and test keys refuse it. */
export function createLink(api: Api, payment: Payment, request: LinkRequest) {
  const json = {
    amount: payment.amountMinor,
    currency: payment.currency.toUpperCase(),
    accept_partial: false,
    reference_id: payment.attemptId,
    description: request.description,
    expire_by: Math.ceil((Date.now() + Math.max(request.lifetimeMs, SHORTEST_LIFETIME_MS)) / SECOND_MS),
    notify: { sms: false, email: false },
    reminder_enable: false,
    notes: { tillgate_attempt: payment.attemptId, checkout_session_id: payment.sessionId },
    callback_url: request.returnUrl,
    callback_method: 'get',
  };
  const reply = linkReply.transform((link) => linkOf(link));
  return call(api, { method: 'POST', path: '/v1/payment_links', json }, reply);
}

export const closeLink = (api: Api, reference: string) =>
  call(api, { method: 'POST', path: `/v1/payment_links/${encodeURIComponent(reference)}/cancel` }, linkReply);

function lookUp(api: Api, { attemptId, reference }: Payment) {
  if (reference) return read(api, `/v1/payment_links/${encodeURIComponent(reference)}`, linkReply);
  const ours = z
    .object({ payment_links: z.array(linkReply) })
    .transform(({ payment_links: links }) => links.find((link) => link.reference_id === attemptId));
  return read(api, `/v1/payment_links?reference_id=${encodeURIComponent(attemptId)}`, ours);
}

export async function readLink(api: Api, payment: Payment): Promise<Reading<Link> | Absent> {
  const found = await lookUp(api, payment);
  if (found.status !== 'answered') return found;
  const link = found.reply;
  if (!link) return { status: 'absent' };
  if (!link.order_id) return answered({ ...linkOf(link), taken: shownOn(link) });
  // The link's own list leaves out tries that are under way, and money that came after it died.
  const payments = collectionOf(paymentReply).transform((items) => linkOf(link, items));
  return read(api, `/v1/orders/${encodeURIComponent(link.order_id)}/payments`, payments);
}
