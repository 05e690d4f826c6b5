import { z } from 'zod';
import { getFulfillmentHold } from '../../core/fulfilling.ts';
import {
  fulfilledQuantity,
  getUnshippedQuantity,
  hasUnshippedUnits,
  type Order,
  type OrderRefund,
  paidMinor,
  type RefundShare,
  refundableMinor,
  refundedMinor,
  refundedQuantity,
  salesOf,
  statusOf,
} from '../../core/order.ts';
import { totalOfShares } from '../../core/refund-shares.ts';
import { isoTime } from '../../platform/time.ts';
import { unitsIn } from '../acp/order.ts';
import type { Services } from '../door.ts';
import { orderUrl } from '../links.ts';
import { bookedFields, renderBooked } from './booking-view.ts';
import { lineBody, renderLine, renderSale, saleBody } from './sale-view.ts';

const changeId = z.string().optional().describe('Absent for the first sale.');
const paymentBody = z.object({ provider: z.string(), reference: z.string() });
const lineQuantity = z.object({ id: z.string(), quantity: z.int() });

const fulfillmentBody = z.object({
  id: z.string(),
  status: z.enum(['processing', 'shipped', 'delivered']),
  line_items: z.array(lineQuantity),
  carrier: z.string().optional(),
  tracking_number: z.string().optional(),
  tracking_url: z.string().optional(),
  updated_at: z.iso.datetime(),
});

export const refundBody = z
  .object({
    id: z.string(),
    amount: z.int(),
    tax: z.int().describe('The part of the amount that is tax.'),
    status: z.enum(['pending', 'succeeded', 'failed']),
    line_items: z
      .array(lineQuantity.extend({ shipped: z.boolean().optional() }))
      .describe('Empty for a refund by amount. Shipped and unshipped units of a line are separate entries.'),
    source: z.enum(['tillgate', 'provider']).describe("`provider` for a refund made in the provider's dashboard."),
    reference: z.string().optional(),
    reason: z.string().optional(),
    created_at: z.iso.datetime(),
  })
  .meta({ id: 'Refund' });

const disputeBody = z.object({
  reference: z.string(),
  amount: z.int(),
  status: z.enum(['open', 'won', 'lost']),
  reason: z.string().optional(),
  created_at: z.iso.datetime(),
});

export const orderBody = saleBody
  .extend({
    id: z.string(),
    checkout_session_id: z.string(),
    status: z.enum(['confirmed', 'processing', 'shipped', 'delivered', 'canceled']),
    line_items: z.array(
      lineBody.extend({
        change_id: changeId,
        fulfilled_quantity: z.int(),
        refunded_quantity: z.int(),
        unshipped_quantity: z.int().describe('Units still to be sent.'),
      }),
    ),
    total: z.int().describe('All that was paid: the lines and shipping, less what changes credited.'),
    refunded: z.int().describe('Refunds that have been made or are on their way.'),
    refundable: z.int().describe('What is neither refunded nor disputed.'),
    fulfillment_hold: z
      .enum(['disputed', 'refunded'])
      .optional()
      .describe('Why its unshipped units are sent only with `force`.'),
    fulfillments: z.array(fulfillmentBody),
    refunds: z.array(refundBody),
    disputes: z.array(disputeBody),
    payment: paymentBody.optional().describe('The first.'),
    payments: z.array(paymentBody.extend({ change_id: changeId, amount: z.int() })),
    ...bookedFields,
    permalink_url: z.string(),
    created_at: z.iso.datetime(),
  })
  .meta({ id: 'Order' });

function renderRefundedUnits(share: RefundShare) {
  const { quantity, shippedQuantity } = share;
  return unitsIn([share]).flatMap((units) =>
    shippedQuantity === undefined
      ? [units]
      : [
          { ...units, quantity: shippedQuantity, shipped: true },
          { ...units, quantity: quantity - shippedQuantity, shipped: false },
        ].filter((entry) => entry.quantity > 0),
  );
}

const renderRefund = ({ id, amountMinor, status, shares, source, reference, reason, atMs }: OrderRefund) => ({
  id,
  amount: amountMinor,
  tax: totalOfShares(shares.flatMap((share) => share.taxes)),
  status,
  line_items: shares.flatMap(renderRefundedUnits),
  source,
  reference,
  reason,
  created_at: isoTime(atMs),
});

/** A refund that takes from several payments is answered as one, and is no further on than its slowest part. */
export function renderRefunds(parts: OrderRefund[]) {
  const slowest = parts.find(({ status }) => status !== 'succeeded') ?? (parts[0] as OrderRefund);
  return renderRefund({ ...slowest, amountMinor: totalOfShares(parts), shares: parts.flatMap(({ shares }) => shares) });
}

export const renderOrder = (order: Order, services: Services): z.input<typeof orderBody> => ({
  id: order.id,
  checkout_session_id: order.sale.id,
  status: statusOf(order),
  ...renderSale(order.sale),
  line_items: salesOf(order).flatMap(({ changeId, quote }) =>
    quote.lines.map((line) => ({
      ...renderLine(line),
      change_id: changeId,
      fulfilled_quantity: fulfilledQuantity(order, line.id),
      refunded_quantity: refundedQuantity(order, line.id),
      unshipped_quantity: getUnshippedQuantity(order, line),
    })),
  ),
  total: paidMinor(order),
  refunded: refundedMinor(order),
  refundable: refundableMinor(order),
  fulfillment_hold: hasUnshippedUnits(order) ? getFulfillmentHold(order) : undefined,
  fulfillments: order.fulfillments.map(({ lines, trackingNumber, trackingUrl, atMs, ...same }) => ({
    ...same,
    line_items: lines,
    tracking_number: trackingNumber,
    tracking_url: trackingUrl,
    updated_at: isoTime(atMs),
  })),
  refunds: order.refunds.map(renderRefund),
  disputes: order.disputes.map(({ amountMinor, atMs, ...same }) => ({
    ...same,
    amount: amountMinor,
    created_at: isoTime(atMs),
  })),
  payment: order.payment,
  payments: salesOf(order).flatMap(({ changeId, payment, quote }) =>
    payment ? { ...payment, change_id: changeId, amount: quote.totalMinor } : [],
  ),
  ...renderBooked(order, services),
  permalink_url: orderUrl(services.publicUrl(), order.sale),
  created_at: isoTime(order.sale.updatedAtMs),
});
