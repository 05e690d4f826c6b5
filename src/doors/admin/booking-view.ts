import { z } from 'zod';
import { feeOf, openDisruption } from '../../core/exchange.ts';
import { bookingOf, type Order } from '../../core/order.ts';
import { paperOf } from '../../orders/bookings.ts';
import { isoTime } from '../../platform/time.ts';
import type { Services } from '../door.ts';
import { bookingFields, receiptFields, renderBooking, ticketsOf } from '../operations/booking-view.ts';
import { optionBody, renderRemedy } from '../operations/order-view.ts';

const booked = z.object({
  booking: z
    .object({
      vertical: z.string(),
      headline: z.string(),
      confirmation_code: z.string().optional(),
      tickets: receiptFields.tickets,
      ...bookingFields,
    })
    .optional()
    .describe('As it stands.'),
  changes: z.array(
    z.object({
      id: z.string(),
      kind: z.enum(['change', 'cancellation']),
      summary: z.string(),
      fee: z.int(),
      credited: z.int().describe('What older lines gave towards its own.'),
      paid: z.int(),
      refund: z.int(),
      created_at: z.iso.datetime(),
    }),
  ),
  disruptions: z.array(
    z.object({
      notice: z.string(),
      options: z.array(optionBody).describe('Empty once the order has changed.'),
      created_at: z.iso.datetime(),
    }),
  ),
});

export const bookedFields = booked.shape;

export function renderBooked(order: Order, services: Services): z.input<typeof booked> {
  const booking = bookingOf(order);
  const open = openDisruption(order);
  return {
    booking: booking && {
      vertical: booking.vertical,
      headline: paperOf(services, booking).headline,
      confirmation_code: booking.confirmationCode,
      tickets: ticketsOf(booking),
      ...renderBooking(booking, order.sale.quote.currency),
    },
    changes: (order.changes ?? []).map(({ id, kind, quote, atMs }) => ({
      id,
      kind,
      summary: quote.exchange?.summary ?? '',
      fee: feeOf(quote),
      credited: quote.exchange?.appliedMinor ?? 0,
      paid: quote.totalMinor,
      refund: quote.exchange?.refundMinor ?? 0,
      created_at: isoTime(atMs),
    })),
    disruptions: (order.disruptions ?? []).map((disruption) => ({
      notice: disruption.notice,
      options:
        disruption === open ? open.remedies.map((remedy) => renderRemedy(remedy, order, services.publicUrl())) : [],
      created_at: isoTime(disruption.atMs),
    })),
  };
}
