import type { CreateOrderCancellation, OrderCancellation } from '@duffel/api/types';
import { z } from 'zod';
import { formatMoney } from '../../../core/money.ts';
import { answered, unknown } from '../../../platform/calling.ts';
import { MINUTE_MS } from '../../../platform/time.ts';
import type { Rework } from '../../flights.ts';
import type { BookingOutcome, Reply } from '../../port.ts';
import { currencyCode, type FieldsOf, instant, minorOf, readable } from '../amounts.ts';
import { type DuffelApi, declined, lookedUp } from '../api.ts';
import { type Order, order, readOrder, unseen } from './orders.ts';
import type { FlightTerms, OrderTerms, QuoteTerms, Sum } from './terms.ts';

const PATH = '/air/order_cancellations';

/** Where a refund comes back to the merchant, who can then pass it on. */
const IN_MONEY = ['balance', 'arc_bsp_cash', 'original_form_of_payment'];

const cancellation = z
  .object({
    id: z.string(),
    created_at: instant,
    expires_at: instant.nullish(),
    confirmed_at: z.string().nullish(),
    refund_amount: z.string().nullish(),
    refund_currency: currencyCode.nullish(),
    refund_to: z.string().nullish(),
  } satisfies FieldsOf<OrderCancellation>)
  .transform(({ refund_amount: amount, refund_currency: currency, ...rest }, context) => ({
    ...rest,
    refund: amount && currency ? { amountMinor: minorOf(amount, currency, context), currency } : undefined,
  }));

type Cancellation = z.output<typeof cancellation>;

/** What the merchant gets back in money, and what the buyer must be told of the rest. */
export function refundOf(refund: Sum | undefined, to: string | null | undefined) {
  if (!refund)
    return { moneyMinor: 0, notes: ['The airline has not said what it would refund, so no refund is promised.'] };
  if (refund.amountMinor === 0 || IN_MONEY.includes(to ?? '')) return { moneyMinor: refund.amountMinor, notes: [] };
  const form = to === 'voucher' ? 'a voucher' : 'credit with the airline';
  const amount = formatMoney(refund.amountMinor, refund.currency);
  return {
    moneyMinor: 0,
    notes: [`The airline returns ${amount} as ${form}, not as money. Ask the shop how to use it.`],
  };
}

/** Whether a quote of Duffel's is still worth confirming. */
export const stands = (api: DuffelApi, quote: Pick<Cancellation, 'confirmed_at' | 'expires_at'>): boolean =>
  !quote.confirmed_at && (quote.expires_at ?? Infinity) > api.nowMs() + MINUTE_MS;

function newQuote(api: DuffelApi, orderId: string): Promise<Reply<Cancellation>> {
  const data: CreateOrderCancellation = { order_id: orderId };
  return api.ask({ method: 'POST', path: PATH, data }, cancellation);
}

const quotesOf = (api: DuffelApi, orderId: string) =>
  api.get(PATH, readable(cancellation), { order_id: orderId, limit: '200' });

/** Only an order's latest quote can be confirmed, so the earlier one stands until somebody asks for another. */
async function quoteFor(api: DuffelApi, orderId: string, earlierId?: string): Promise<Reply<Cancellation>> {
  if (!earlierId) return newQuote(api, orderId);
  const all = await quotesOf(api, orderId);
  if (all.status !== 'answered') return all;
  const earlier = all.reply.find(({ id }) => id === earlierId);
  const latest = earlier && all.reply.every((other) => other === earlier || other.created_at < earlier.created_at);
  return latest && stands(api, earlier) ? answered(earlier) : newQuote(api, orderId);
}

/** It sets no deadline. A remedy may be taken up days later, and is quoted again then. */
export async function quoteCancellation(
  api: DuffelApi,
  booked: Order,
  of: OrderTerms,
  earlierId?: string,
): Promise<Reply<Rework<FlightTerms>>> {
  const quote = await quoteFor(api, booked.id, earlierId);
  if (quote.status !== 'answered') return quote;
  const { id: quoteId, refund, refund_to } = quote.reply;
  const { moneyMinor, notes } = refundOf(refund, refund_to);
  const currency = (moneyMinor > 0 && refund?.currency) || booked.currency;
  const balanceMinor = 0 - moneyMinor;
  return answered({
    terms: { ...of, kind: 'cancellation', quoteId, amountMinor: balanceMinor, currency },
    currency,
    balanceMinor,
    legs: [],
    notes,
  });
}

const confirm = (api: DuffelApi, id: string) => api.commit(`${PATH}/${id}/actions/confirm`, undefined, cancellation);

function outcomeOf(
  api: DuffelApi,
  quote: Cancellation,
  { orderId, passengerIds }: QuoteTerms,
): BookingOutcome<FlightTerms> {
  if (!quote.confirmed_at) return unseen(api, 'cancellation', quote.expires_at);
  return { status: 'booked', reference: orderId, terms: { kind: 'order', orderId, passengerIds } };
}

function refundsAsQuoted({ refund, refund_to }: Cancellation, { amountMinor, currency }: QuoteTerms): boolean {
  const { moneyMinor } = refundOf(refund, refund_to);
  return moneyMinor + amountMinor === 0 && (moneyMinor === 0 || refund?.currency === currency);
}

/** Anybody's question about the order can displace our quote. Duffel then says no, and a new one with the same refund will do. */
export async function confirmCancellation(api: DuffelApi, terms: QuoteTerms): Promise<BookingOutcome<FlightTerms>> {
  let confirmed = await confirm(api, terms.quoteId);
  if (confirmed.status === 'declined' && confirmed.code === 'order_cancellation_stale') {
    const renewed = await newQuote(api, terms.orderId);
    if (renewed.status === 'answered' && refundsAsQuoted(renewed.reply, terms))
      confirmed = await confirm(api, renewed.reply.id);
  }
  return confirmed.status === 'answered' ? outcomeOf(api, confirmed.reply, terms) : confirmed;
}

export async function findCancellation(api: DuffelApi, terms: QuoteTerms): Promise<BookingOutcome<FlightTerms>> {
  const all = lookedUp(await quotesOf(api, terms.orderId));
  if (all.status !== 'answered') return all;
  const decisive =
    all.reply.find(({ confirmed_at }) => confirmed_at) ?? all.reply.toSorted((a, b) => b.created_at - a.created_at)[0];
  if (decisive?.confirmed_at && !refundsAsQuoted(decisive, terms)) {
    return unknown(`${terms.orderId} has been canceled, but not for the refund that was quoted`, false);
  }
  return decisive ? outcomeOf(api, decisive, terms) : unseen(api, 'cancellation');
}

/** Cancels an order that is unpaid, or whose whole price comes back in money. */
export async function cancelAtNoCost(api: DuffelApi, orderId: string): Promise<Reply<null>> {
  const read = await readOrder(api, orderId, order);
  if (read.status !== 'answered') return read;
  const { cancelled_at, payment_status, totalMinor, currency } = read.reply;
  if (cancelled_at) return answered(null);
  const quote = await newQuote(api, orderId);
  if (quote.status !== 'answered') return quote;

  const { id, refund, refund_to } = quote.reply;
  const moneyMinor = refund?.currency === currency ? refundOf(refund, refund_to).moneyMinor : 0;
  if (!payment_status.awaiting_payment && moneyMinor < totalMinor) {
    return declined(
      `Duffel would return ${formatMoney(moneyMinor, currency)} of ${formatMoney(totalMinor, currency)}.`,
    );
  }
  const confirmed = await confirm(api, id);
  if (confirmed.status === 'answered' && confirmed.reply.confirmed_at) return answered(null);
  return 'cause' in confirmed ? confirmed : unknown('Duffel has not yet confirmed the cancellation');
}
