import type { Booking } from '../../core/booking.ts';
import { bookingOf, type Order } from '../../core/order.ts';
import { notFound, Refusal } from '../../core/refusal.ts';
import type { Shop } from '../../shops/shop.ts';
import { paperOf } from '../bookings.ts';
import type { OrderContext } from '../news.ts';
import { print } from './printer.ts';

export interface PdfFile {
  filename: string;
  bytes: Buffer;
}

/** For a page that anyone with its link can open. A vertical cannot print what it is not given. */
export const anonymous = (booking: Booking): Booking => ({
  ...booking,
  confirmationCode: undefined,
  travellers: booking.travellers.map(({ id, type, canceled }) => ({ id, type, canceled })),
});

/** The e-ticket or the voucher, of the booking as it stands. It is drawn afresh each time. */
export async function bookingPdf(context: OrderContext, shop: Shop, order: Order): Promise<PdfFile> {
  const booking = bookingOf(order);
  if (!booking) throw notFound('booking');
  if (order.canceledAtMs !== undefined) {
    throw new Refusal('conflict', 'order_canceled', 'This booking is canceled, so it has no ticket or voucher.');
  }
  const paper = paperOf(context, booking);
  const code = booking.confirmationCode ?? '';
  const { name, seller, brand } = shop;
  const bytes = await print('paper', {
    paper,
    code,
    shop: { name, seller, brand },
    order,
    nowMs: context.clock.nowMs(),
  });
  return { filename: `${`${paper.kind}-${code}`.replace(/\W+/g, '-')}.pdf`, bytes };
}
