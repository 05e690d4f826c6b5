import {
  type Amends,
  applyExchange,
  exchanged,
  objectionToService,
  turnToChange,
  versionOf,
  waivingBelow,
} from '../../core/exchange.ts';
import type { Order, OrderPayment } from '../../core/order.ts';
import { priceQuote } from '../../core/pricing.ts';
import type { Quote } from '../../core/quote.ts';
import { couponUsesOf } from '../../core/refunding.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Intent, Session } from '../../core/session.ts';
import { amendOnWritePath } from '../../orders/amending.ts';
import { standingOf } from '../../orders/bookings.ts';
import { paymentLabel } from '../../orders/labels.ts';
import { getOrder } from '../../orders/orders.ts';
import { stageOrderRefunds } from '../../orders/refunds.ts';
import { stepMinorOf } from '../../orders/servicing.ts';
import { leastChargeMinor } from '../../payments/minimums.ts';
import type { Change } from '../../platform/database/change.ts';
import { giveBack } from '../../verticals/counters.ts';
import { bookingsOf } from '../../verticals/port.ts';
import type { Context } from '../context.ts';
import type { Turn } from '../perform.ts';

/** Prices a change to an order as it is given, by the same rules as a purchase. No discount applies. */
export async function priceExchange(
  context: Context,
  turn: Turn,
  order: Order,
  { buyer, address }: Intent,
  { request }: Amends,
  quoteId: string,
): Promise<Quote> {
  const objection = objectionToService(order);
  if (objection) throw objection;
  const stepMinor = stepMinorOf(turn.shop, order);
  const standing = standingOf(order, stepMinor);
  if (!standing) {
    throw new Refusal(
      'conflict',
      'not_serviceable',
      'Only the shop can change or cancel this order. Contact the shop.',
    );
  }
  const proposal = await bookingsOf(context.verticals, standing.booking).amend(standing, request, turn);
  const priced = priceQuote(
    { ...turn.shop.priceList, discounts: [] },
    { ...proposal, quoteId, nowMs: turn.nowMs, address, taxId: buyer?.company?.taxId, codes: [] },
  );
  return waivingBelow(leastChargeMinor(priced.currency), exchanged(order, priced, proposal, stepMinor));
}

/** An order that has changed since voids the quote. */
export async function quoteExchange(
  context: Context,
  turn: Turn,
  intent: Intent,
  amends: Amends,
  quoteId: string,
): Promise<Quote> {
  const order = await getOrder(context, turn.shop.id, amends.orderId);
  if (versionOf(order) !== amends.version) {
    throw new Refusal(
      'conflict',
      'order_changed',
      'The order has changed since this quote was made. Ask for a new one.',
    );
  }
  const { counterId } = turnToChange(order);
  if ((await turn.usedOf([counterId]))(counterId) > 0) {
    const message = 'Another change to this order is being paid for. Let it finish, or cancel its checkout.';
    throw new Refusal('busy', 'change_in_progress', message);
  }
  return priceExchange(context, turn, order, intent, amends, quoteId);
}

/** What a paid exchange does to its order. Undefined if the shop has changed the order since the claim. */
export async function closeExchange(
  context: Context,
  completed: Session,
  amends: Amends,
  payment: OrderPayment | undefined,
): Promise<Change[] | undefined> {
  const { shopId, updatedAtMs: atMs } = completed;
  const [before, shop] = await Promise.all([getOrder(context, shopId, amends.orderId), context.shops.read(shopId)]);
  if (versionOf(before) !== amends.version) return undefined;
  const draft = { id: refundIdFor(completed), reason: amends.request.kind, atMs, stepMinor: stepMinorOf(shop, before) };
  const amendment = applyExchange(before, completed, amends, payment, draft);
  return [
    ...(await amendOnWritePath(context, amendment)),
    // Not with the units that the amendment returns: two kinds of change must never write one counter in the same batch.
    ...giveBack(completed, completed.quote.exchange?.ends ? couponUsesOf(before) : []),
    ...stageOrderRefunds(context, amendment.order, draft.id),
    ...(payment ? [paymentLabel(shopId, before.id, payment)] : []),
  ];
}

/** An exchange's refund is named after its session. */
export const refundIdFor = ({ id }: Session): string => `rf${id.slice(2)}`;
