import type { CancellationRequest } from '../../core/booking.ts';
import { type Amends, applyExchange, versionOf } from '../../core/exchange.ts';
import type { Order } from '../../core/order.ts';
import { Refusal } from '../../core/refusal.ts';
import { getOrder } from '../../orders/orders.ts';
import { amendAndRefund, type Service } from '../../orders/servicing.ts';
import { type Answer, recallResult } from '../../platform/idempotency.ts';
import type { Context } from '../context.ts';
import { serviceSession, turnOnBehalf } from './servicing.ts';

/** An exchange like any cancellation, so that its credit note and invoice are too. The shop's word commits it. */
export async function refundNoShow(
  context: Context,
  service: Service,
  absent: Pick<CancellationRequest, 'travellerIds' | 'legIds'>,
): Promise<Answer<Order>> {
  const { shopId, orderId, origin } = service;
  const found = await getOrder(context, shopId, orderId);
  if (await recallResult(context, origin)) return { value: found, replayed: true };
  const request: CancellationRequest = { kind: 'cancellation', ...absent, noShow: true };
  const session = await serviceSession(context, await turnOnBehalf(context, found), found, request);
  const { value, replayed } = await amendAndRefund(context, service, 'no-show', (order, draft) => {
    const amends = session.intent.amends as Amends;
    if (versionOf(order) === amends.version) return applyExchange(order, session, amends, undefined, draft);
    throw new Refusal('conflict', 'order_changed', 'The order changed meanwhile. Read it, and try again.');
  });
  return { value: value.order, replayed };
}
