import { owns } from '../../authority/callers.ts';
import type { ServiceRequest } from '../../core/booking.ts';
import { versionOf } from '../../core/exchange.ts';
import type { Order } from '../../core/order.ts';
import { quoteIdFor, sessionIdOf } from '../../core/quote.ts';
import { refundsFrom } from '../../core/refunding.ts';
import { notFound } from '../../core/refusal.ts';
import type { Session } from '../../core/session.ts';
import { orderIdByCode } from '../../orders/labels.ts';
import { getOrder } from '../../orders/orders.ts';
import { sendRefundsNow } from '../../orders/refunds.ts';
import type { Answer } from '../../platform/idempotency.ts';
import { newId } from '../../platform/ids.ts';
import type { Completion } from '../claiming.ts';
import { completeSession } from '../completing.ts';
import type { Context } from '../context.ts';
import { newSession } from '../opening.ts';
import { type Call, perform, Turn } from '../perform.ts';
import { priceExchange, refundIdFor } from './exchanging.ts';

/** The caller's own order, by its id, its confirmation code or a ticket number. */
export async function ownOrder(context: Context, turn: Turn, name: string): Promise<Order> {
  const { key, shop } = turn.caller;
  const id = name.startsWith('ord_') ? name : await orderIdByCode(context, shop.id, name.toUpperCase());
  const order = await getOrder(context, shop.id, id ?? name);
  if (!owns(key, order.sale)) throw notFound('order');
  turn.orderId = order.id;
  return order;
}

export function readOrder(context: Context, call: Call, name: string): Promise<Answer<Order>> {
  return perform(context, { ...call, readOnly: true }, (turn) => ownOrder(context, turn, name));
}

/** For what the shop does to an order unasked. It is priced as the key that made the sale would have it. */
export async function turnOnBehalf(context: Context, { sale }: Order): Promise<Turn> {
  const caller = { key: await context.callers.credential(sale.keyId), shop: await context.shops.read(sale.shopId) };
  return new Turn(context, caller, true);
}

/** A change or a cancellation is a session like a purchase, so it is confirmed, paid and recovered by the same code. */
export async function serviceSession(
  context: Context,
  turn: Turn,
  order: Order,
  request: ServiceRequest,
  offeredForMs?: number,
): Promise<Session> {
  const { sale } = order;
  const { buyer, recipient, address } = sale.intent;
  const amends = { orderId: order.id, version: versionOf(order), request, offered: offeredForMs !== undefined };
  const intent = { items: [], codes: [], buyer, recipient, address, amends };
  const id = newId('cs');
  const quote = await priceExchange(context, turn, order, intent, amends, quoteIdFor(id, 0));
  // It leads back to the order's page, and whoever has that link may see it.
  const session = { ...newSession(turn, id, intent, quote), linkSecret: sale.linkSecret };
  return offeredForMs === undefined ? session : { ...session, expiresAtMs: turn.nowMs + offeredForMs };
}

export function quoteService(
  context: Context,
  call: Call,
  orderName: string,
  request: ServiceRequest,
): Promise<Answer<Session>> {
  return perform(context, call, async (turn) =>
    turn.append(await serviceSession(context, turn, await ownOrder(context, turn, orderName), request)),
  );
}

/** Commits a quote by its id alone. A refund that it leaves is sent at once, so that the answer can say how it went. */
export async function commitQuote(
  context: Context,
  call: Call,
  completion: Completion & { quoteId: string },
): Promise<Answer<Session>> {
  const answer = await completeSession(context, call, sessionIdOf(completion.quoteId), completion);
  const { shopId, orderId, quote } = answer.value;
  if (orderId && quote.exchange?.refundMinor) {
    await sendRefundsNow(context, refundsFrom(await getOrder(context, shopId, orderId), refundIdFor(answer.value)));
  }
  return answer;
}
