import { z } from 'zod';
import { getLocalDate, toZonedTime } from '../../core/dates.ts';
import { IST_OFFSET } from '../../core/gst.ts';
import { isCurrency } from '../../core/money.ts';
import { answered, type Reading, reading, unknown } from '../../platform/calling.ts';
import { DAY_MS } from '../../platform/time.ts';
import type { Link } from '../gateway.ts';
import type { Absent, LinkRequest, Payment } from '../port.ts';
import { rupees, toRupees } from '../rupees.ts';
import { shortId } from '../short-id.ts';
import type { PayuApi } from './api.ts';

const INVOICE_NUMBER_LENGTH = 16;
const MAX_TRIES = 50;

const linkReply = z.object({
  invoiceNumber: z.string(),
  paymentLink: z.url({ protocol: /^https?$/ }),
  active: z.boolean(),
  status: z.string().nullish(),
  currency: z.string().toLowerCase().refine(isCurrency).nullish(),
});

/** Before the first try, the result may be an empty list instead of a page. */
const triesReply = z.union([
  z.tuple([]),
  z
    .object({ data: z.array(z.object({ merchantReferenceId: z.string() })).nullish() })
    .transform(({ data }) => data ?? []),
]);

const verifiedTry = z.union([
  z.object({ status: z.literal('success'), mihpayid: z.string(), amt: rupees }),
  z.object({ status: z.literal('failure') }),
  z
    .object({ status: z.string().refine((status) => status !== 'success') })
    .transform(() => ({ status: 'pending' as const })),
]);

const verifiedTries = z
  .object({ transaction_details: z.record(z.string(), verifiedTry) })
  .transform((reply) => Object.values(reply.transaction_details));

export const invoiceNumberOf = (attemptId: string): string => shortId(attemptId, INVOICE_NUMBER_LENGTH);

const pathOf = ({ attemptId }: Payment) => `/payment-links/${invoiceNumberOf(attemptId)}`;

/** PayU takes a date in any other form to mean a year from now, and does not complain. */
const formatExpiry = (ms: number): string =>
  toZonedTime(IST_OFFSET, ms).toPlainDateTime().toString({ smallestUnit: 'second' }).replace('T', ' ');

function linkOf(link: z.infer<typeof linkReply>, tries: z.infer<typeof verifiedTries> = []): Link {
  return {
    reference: link.invoiceNumber,
    url: link.paymentLink,
    open: link.active && link.status !== 'expired',
    // A link may show as paid a moment before its payment is listed, and must not then pass for dead.
    undecided: link.status === 'paid' || tries.some(({ status }) => status === 'pending'),
    taken: tries
      .filter((each) => each.status === 'success')
      .map(({ mihpayid, amt }) => ({ paymentId: mihpayid, amountMinor: amt, currency: link.currency ?? 'inr' })),
  };
}

export function createLink(api: PayuApi, payment: Payment, request: LinkRequest) {
  const fields = JSON.stringify({
    invoiceNumber: invoiceNumberOf(payment.attemptId),
    description: request.description,
    source: 'API',
    currency: payment.currency.toUpperCase(),
    expiryDate: formatExpiry(Date.now() + request.lifetimeMs),
    maxPaymentsAllowed: 1,
    isPartialPaymentAllowed: false,
    customer: { name: request.customer.name, email: request.customer.email },
    udf: { udf1: payment.attemptId, udf2: payment.sessionId },
    // PayU's pages spell these both ways.
    successURL: request.returnUrl,
    successUrl: request.returnUrl,
    failureURL: request.returnUrl,
    failureUrl: request.returnUrl,
  });
  // The amount is a JSON number, written as text so that it is never a float.
  const json = `{"subAmount":${toRupees(payment.amountMinor)},${fields.slice(1)}`;
  const reply = linkReply.transform((link) => linkOf(link));
  return api.links({ method: 'POST', path: '/payment-links', json }, reply);
}

export const closeLink = (api: PayuApi, payment: Payment) =>
  api.links({ method: 'PUT', path: pathOf(payment), json: { active: false } }, z.unknown());

/** The link's list gives amounts only as settled, so each try is read from `verify_payment`. */
async function readTries(api: PayuApi, payment: Payment): Promise<Reading<z.infer<typeof verifiedTries>>> {
  const query = new URLSearchParams({
    dateFrom: getLocalDate(IST_OFFSET, payment.startedAtMs - DAY_MS),
    dateTo: getLocalDate(IST_OFFSET, Date.now() + DAY_MS),
    pageSize: String(MAX_TRIES),
  });
  const listed = reading(await api.links({ method: 'GET', path: `${pathOf(payment)}/txns?${query}` }, triesReply));
  if (listed.status !== 'answered') return listed;
  const txnIds = listed.reply.map((each) => each.merchantReferenceId);
  if (txnIds.length === 0) return answered([]);
  if (txnIds.length >= MAX_TRIES) return unknown(`PayU lists ${MAX_TRIES} or more tries at one link`);
  return reading(await api.command('verify_payment', { var1: txnIds.join('|') }, verifiedTries));
}

export async function readLink(api: PayuApi, payment: Payment): Promise<Reading<Link> | Absent> {
  const answer = await api.links({ method: 'GET', path: pathOf(payment) }, linkReply);
  if (answer.status === 'refused' && answer.code === 'not_found') return { status: 'absent' };
  const link = reading(answer);
  if (link.status !== 'answered') return link;
  const tries = await readTries(api, payment);
  return tries.status === 'answered' ? answered(linkOf(link.reply, tries.reply)) : tries;
}
