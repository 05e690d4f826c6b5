import { openDisruption } from '../../core/exchange.ts';
import { sum } from '../../core/money.ts';
import {
  bookingOf,
  type Dispute,
  type Disruption,
  type Fulfillment,
  fulfilledQuantity,
  getUnshippedQuantity,
  linesOf,
  type Order,
  type OrderChange,
  type OrderRefund,
  paidMinor,
  type RefundShare,
  refundedQuantity,
  salesOf,
  statusOf,
} from '../../core/order.ts';
import { type Line, type Quote, totalsOf } from '../../core/quote.ts';
import { isoTime } from '../../platform/time.ts';
import { orderUrl } from '../links.ts';
import { renderTotal, total } from './version.ts';
import { v2026_04_17 } from './versions/2026-04-17.ts';

const REFUND_STATUSES = { pending: 'pending', succeeded: 'completed', failed: 'failed' };
/** An adjustment is money for the buyer, so a dispute that the merchant won is one that failed. */
const DISPUTE_STATUSES = { open: 'pending', lost: 'completed', won: 'failed' };

const paidBack = ({ refunds }: Order): OrderRefund[] => refunds.filter(({ status }) => status === 'succeeded');

function lineStatus(current: number, fulfilled: number): string {
  if (current === 0) return 'removed';
  if (fulfilled >= current) return 'fulfilled';
  return fulfilled > 0 ? 'partial' : 'processing';
}

function renderLine(order: Order, line: Line) {
  const current = statusOf(order) === 'canceled' ? 0 : line.quantity - refundedQuantity(order, line.id);
  const unshipped = getUnshippedQuantity(order, line);
  // Agents derive the status from these counts, so returned units must not make a line with unshipped ones look fulfilled.
  const fulfilled = unshipped > 0 ? current - unshipped : fulfilledQuantity(order, line.id);
  return {
    id: line.id,
    title: line.title,
    product_id: line.itemId,
    image_url: line.imageUrl,
    quantity: { ordered: line.quantity, current, fulfilled },
    unit_price: line.unitMinor,
    subtotal: line.baseMinor - line.discountMinor,
    status: lineStatus(current, fulfilled),
  };
}

function renderFulfillment(order: Order, { id, status, lines, carrier, trackingNumber, trackingUrl }: Fulfillment) {
  const digital = lines.every((sent) => linesOf(order).find((line) => line.id === sent.id)?.digital);
  return {
    id,
    type: digital ? 'digital' : 'shipping',
    status,
    line_items: lines.map(({ id, quantity }) => ({ id, quantity })),
    carrier,
    tracking_number: trackingNumber,
    tracking_url: trackingUrl,
  };
}

export const unitsIn = (shares: readonly RefundShare[]) =>
  shares.flatMap(({ lineId, quantity }) => (lineId && quantity > 0 ? [{ id: lineId, quantity }] : []));

/** Without its reason, which is the merchant's own note. */
const renderRefund = ({ id, atMs, status, shares, amountMinor }: OrderRefund, currency: string) => ({
  id,
  type: 'refund',
  occurred_at: isoTime(atMs),
  status: REFUND_STATUSES[status],
  line_items: unitsIn(shares),
  amount: amountMinor,
  currency,
});

const renderDispute = ({ reference, atMs, status, amountMinor, reason }: Dispute, currency: string) => ({
  id: reference,
  type: 'dispute',
  occurred_at: isoTime(atMs),
  status: DISPUTE_STATUSES[status],
  amount: amountMinor,
  currency,
  reason,
});

/** It has no amount, since any money that it returns is a refund. Its summary may name a traveller, and is left out. */
const renderChange = ({ id, kind, quote, atMs }: OrderChange) => ({
  id,
  type: kind === 'change' ? 'exchange' : 'cancellation',
  occurred_at: isoTime(atMs),
  status: 'completed',
  line_items: unitsIn(quote.exchange?.credits ?? []),
});

const renderDisruption = (order: Order, disruption: Disruption) => ({
  id: `disruption_${disruption.version}`,
  type: 'disruption',
  occurred_at: isoTime(disruption.atMs),
  status: disruption === openDisruption(order) && disruption.remedies.length > 0 ? 'pending' : 'completed',
  description: disruption.notice,
});

/** The first sale and every change as one quote, whose total is all that was paid. */
function allSales(order: Order): Quote {
  const quotes = salesOf(order).map(({ quote }) => quote);
  const last = quotes.at(-1)?.exchange;
  return {
    ...order.sale.quote,
    lines: linesOf(order),
    roundingMinor: sum(quotes, (quote) => quote.roundingMinor),
    totalMinor: paidMinor(order),
    exchange: last && { ...last, appliedMinor: sum(quotes, ({ exchange }) => exchange?.appliedMinor ?? 0) },
  };
}

/** The whole order, as 2026-04-17 writes it. */
export function renderOrder(order: Order, publicUrl: string): object {
  const { id, sale } = order;
  const whole = allSales(order);
  const { currency, lines } = whole;
  const status = statusOf(order);
  const refundedMinor = sum(paidBack(order), (refund) => refund.amountMinor);
  return {
    type: 'order',
    id,
    checkout_session_id: sale.id,
    order_number: bookingOf(order)?.confirmationCode,
    permalink_url: orderUrl(publicUrl, sale),
    status: status === 'delivered' ? 'completed' : status,
    line_items: lines.map((line) => renderLine(order, line)),
    fulfillments: order.fulfillments.map((fulfillment) => renderFulfillment(order, fulfillment)),
    adjustments: [
      ...(order.disruptions ?? []).map((disruption) => renderDisruption(order, disruption)),
      ...(order.changes ?? []).map(renderChange),
      ...order.refunds.map((refund) => renderRefund(refund, currency)),
      ...order.disputes.map((dispute) => renderDispute(dispute, currency)),
    ],
    totals: [
      ...totalsOf(whole).map((row) => renderTotal(v2026_04_17, row)),
      ...(refundedMinor > 0 ? [total('amount_refunded', 'Refunded', refundedMinor)] : []),
    ],
  };
}

const SUMMARY_STATUSES = {
  confirmed: 'confirmed',
  processing: 'confirmed',
  shipped: 'shipped',
  delivered: 'fulfilled',
  canceled: 'canceled',
};

/** All that earlier versions say of an order. Their refunds have no status, so only those that were paid are listed. */
export const renderOrderSummary = (order: Order, publicUrl: string): object => ({
  type: 'order',
  checkout_session_id: order.sale.id,
  permalink_url: orderUrl(publicUrl, order.sale),
  status: SUMMARY_STATUSES[statusOf(order)],
  refunds: paidBack(order).map(({ amountMinor }) => ({ type: 'original_payment', amount: amountMinor })),
});
