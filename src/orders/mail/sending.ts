import { bookingOf, type Happening, type Order } from '../../core/order.ts';
import { contactOf, type Session } from '../../core/session.ts';
import type { Mailer } from '../../platform/mail/mailer.ts';
import { job, type Topic } from '../../platform/outbox.ts';
import { DAY_MS } from '../../platform/time.ts';
import type { Shop } from '../../shops/shop.ts';
import { paperOf } from '../bookings.ts';
import type { Follower, OrderContext } from '../news.ts';
import { getOrder } from '../orders.ts';
import { bookingPdf } from '../papers/papers.ts';
import { bookedLetter, canceledLetter, changedLetter, disruptedLetter } from './booking-letters.ts';
import { asHtml, asText } from './layout.ts';
import { confirmationLetter, type Letter, refundLetter } from './letters.ts';

const RETRY_FOR_MS = 3 * DAY_MS;

/** `id` is that of the refund or the change, or else is made from the order's. No two mails share one. */
interface Occasion {
  kind: 'placed' | 'refund' | 'changed' | 'disrupted' | 'canceled';
  id: string;
}

const SEND_MAIL: Topic<Occasion & { orderId: string }> = 'mail.send';

export interface Links {
  order(sale: Session): string;
  checkout(session: Pick<Session, 'id' | 'linkSecret'>): string;
}

const disruptionId = (order: Order, version: number): string => `${order.id}.disrupted.${version}`;

function idOf(happening: Happening, order: Order): string | false {
  switch (happening.kind) {
    case 'placed':
      return order.id;
    case 'refund':
      return happening.refund.status === 'succeeded' && happening.refund.amountMinor > 0 && happening.refund.id;
    case 'changed':
      return happening.change.id;
    case 'disrupted':
      return disruptionId(order, happening.disruption.version);
    case 'canceled':
      return bookingOf(order) !== undefined && `${order.id}.canceled`;
    default:
      return false;
  }
}

/** Writes to the buyer of a sale, of a refund that has returned money, and of whatever befalls a booking. */
export const mailFollower: Follower = ({ happening, order }) => {
  const id = idOf(happening, order);
  if (!id || !contactOf(order.sale).email) return [];
  const mail = { orderId: order.id, kind: happening.kind as Occasion['kind'], id };
  return [job(SEND_MAIL, mail, { lane: `mail ${order.id}`, party: 'mail' })];
};

/** Undefined if the news has gone stale while its mail waited: a refund can fail after it has succeeded. */
function letterFor(context: OrderContext, shop: Shop, order: Order, { kind, id }: Occasion, links: Links) {
  if (kind === 'refund') {
    const refund = order.refunds.find((each) => each.id === id && each.status === 'succeeded');
    return refund && refundLetter(shop, order, refund);
  }
  const booking = bookingOf(order);
  if (!booking) return confirmationLetter(shop, order);
  const booked = { shop, order, paper: paperOf(context, booking), code: booking.confirmationCode ?? '' };
  const change = order.changes?.find((each) => each.id === id);
  const disruption = order.disruptions?.find(({ version }) => disruptionId(order, version) === id);
  const { linkSecret } = order.sale;
  if (change) return changedLetter(booked, change);
  if (disruption)
    return disruptedLetter(booked, disruption, ({ sessionId }) => links.checkout({ id: sessionId, linkSecret }));
  return kind === 'canceled' ? canceledLetter(booked) : bookedLetter(booked);
}

export function sendMails(context: OrderContext, mailer: Mailer, links: Links): void {
  context.outbox.handle(SEND_MAIL, async (shopId, { orderId, ...occasion }, ageMs) => {
    const [shop, order] = await Promise.all([context.shops.read(shopId), getOrder(context, shopId, orderId)]);
    const to = contactOf(order.sale).email;
    const letter: Letter | undefined = letterFor(context, shop, order, occasion, links);
    if (!to || !letter) return 'done';

    const stationery = { shop, orderId, link: links.order(order.sale) };
    const dispatch = await mailer.send({
      id: occasion.id,
      senderName: shop.name,
      replyTo: shop.seller?.email,
      to,
      subject: letter.subject,
      text: asText(letter, stationery),
      html: asHtml(letter, stationery),
      attachments: letter.paper ? [await bookingPdf(context, shop, order)] : [],
    });
    if (dispatch.status === 'sent') return 'done';

    const about = { shop: shopId, order: orderId, mail: occasion.id, cause: dispatch.cause };
    if (dispatch.status === 'failed' && ageMs < RETRY_FOR_MS) {
      context.log.warn(about, 'A mail was not sent, and will be tried again');
      return 'later';
    }
    context.log.error(about, 'A mail was not sent, and will not be tried again');
    return 'done';
  });
}
