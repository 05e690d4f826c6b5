import { z } from 'zod';
import { feeOf, openDisruption } from '../../core/exchange.ts';
import { bookingOf, linesOf, type Order, paidMinor, type Remedy, refundedMinor, statusOf } from '../../core/order.ts';
import { abilitiesOf } from '../../orders/bookings.ts';
import { isoTime } from '../../platform/time.ts';
import type { Services } from '../door.ts';
import { checkoutUrl, orderUrl } from '../links.ts';
import { bookingFields, linesField, receiptFields, renderBooking, renderLines, renderReceipt } from './booking-view.ts';
import { amount, amountFields } from './fields.ts';

export const optionBody = z.object({
  quote_id: z.string(),
  kind: z.enum(['change', 'cancellation']),
  summary: z.string(),
  ...amountFields('refund'),
  url: z.string(),
  expires_at: z.iso.datetime(),
});

export const orderDetailsBody = z
  .object({
    ...receiptFields,
    status: z.string(),
    currency: z.string(),
    ...amountFields('total'),
    ...amountFields('refunded'),
    ...bookingFields,
    lines: linesField.optional(),
    refunds: z.array(z.object({ status: z.string(), ...amountFields('amount') })),
    changes: z.array(
      z.object({
        summary: z.string(),
        at: z.iso.datetime(),
        ...amountFields('fee'),
        ...amountFields('paid'),
        ...amountFields('refund'),
      }),
    ),
    shipments: z
      .array(
        z.object({
          status: z.string(),
          carrier: z.string().optional(),
          tracking_number: z.string().optional(),
          tracking_url: z.string().optional(),
        }),
      )
      .optional(),
    available_actions: z.array(z.string()).describe('What quote_change and quote_cancellation can do with it now.'),
    disruption: z
      .object({ notice: z.string(), options: z.array(optionBody) })
      .optional()
      .describe('Each option is free. Commit one with confirm_change or confirm_cancellation.'),
  })
  .meta({ id: 'OrderDetails', description: '`total` is all that was paid, with changes.' });

export const renderRemedy = (remedy: Remedy, { sale }: Order, publicUrl: string): z.input<typeof optionBody> => ({
  quote_id: remedy.quoteId,
  kind: remedy.kind,
  summary: remedy.summary,
  ...amount('refund', remedy.refundMinor, sale.quote.currency),
  url: checkoutUrl(publicUrl, { id: remedy.sessionId, linkSecret: sale.linkSecret }),
  expires_at: isoTime(remedy.expiresAtMs),
});

export function renderOrderDetails(order: Order, services: Services): z.input<typeof orderDetailsBody> {
  const { currency } = order.sale.quote;
  const publicUrl = services.publicUrl();
  const booking = bookingOf(order);
  const disruption = openDisruption(order);
  const shipments = order.fulfillments.map(({ status, carrier, trackingNumber, trackingUrl }) => ({
    status,
    carrier,
    tracking_number: trackingNumber,
    tracking_url: trackingUrl,
  }));
  return {
    ...renderReceipt(order.id, booking, orderUrl(publicUrl, order.sale)),
    status: statusOf(order),
    currency,
    ...amount('total', paidMinor(order), currency),
    ...amount('refunded', refundedMinor(order), currency),
    ...(booking ? renderBooking(booking, currency) : { lines: renderLines(linesOf(order), currency), shipments }),
    refunds: order.refunds.map(({ status, amountMinor }) => ({ status, ...amount('amount', amountMinor, currency) })),
    changes: (order.changes ?? []).map(({ quote, atMs }) => ({
      summary: quote.exchange?.summary ?? '',
      at: isoTime(atMs),
      ...amount('fee', feeOf(quote), currency),
      ...amount('paid', quote.totalMinor, currency),
      ...amount('refund', quote.exchange?.refundMinor ?? 0, currency),
    })),
    available_actions: abilitiesOf(services, order),
    disruption: disruption && {
      notice: disruption.notice,
      options: disruption.remedies.map((remedy) => renderRemedy(remedy, order, publicUrl)),
    },
  };
}
