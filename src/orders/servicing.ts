import { type FulfillmentRequest, fulfil } from '../core/fulfilling.ts';
import type { Amendment, Order, OrderRefund } from '../core/order.ts';
import { cancel, type RefundDraft, type RefundRequest, refund, refundsFrom } from '../core/refunding.ts';
import { Refusal } from '../core/refusal.ts';
import { writeIn } from '../platform/database/writing.ts';
import { type Answer, type Origin, transactOnce } from '../platform/idempotency.ts';
import { newId } from '../platform/ids.ts';
import type { Shop } from '../shops/shop.ts';
import { amenderOf } from './amending.ts';
import { hashRefundRequest, rejectDuplicateRefund } from './duplicate-refunds.ts';
import type { OrderContext } from './news.ts';
import { getOrder } from './orders.ts';
import { sendRefundsNow, stageOrderRefunds } from './refunds.ts';

/** Which order a request is about, and who made it. */
export interface Service {
  shopId: string;
  orderId: string;
  origin: Origin;
}

export async function fulfilOrder(
  context: OrderContext,
  { shopId, orderId, origin }: Service,
  request: FulfillmentRequest,
): Promise<Answer<Order>> {
  const amend = await amenderOf(context, await getOrder(context, shopId, orderId));
  return transactOnce(context, shopId, origin, async (tx) => {
    const decide = (order: Order) => fulfil(order, request, () => newId('ful'), context.clock.nowMs());
    return (await amend(tx, decide)).order;
  });
}

export function stepMinorOf(shop: Shop, { payment, sale }: Order): number {
  if (!payment) return 1;
  const provider = shop.providers.get(payment.provider);
  if (provider) return provider.stepMinor(sale.quote.currency);
  const message = `This order was paid through ${payment.provider}. Put that back under the shop's payments first.`;
  throw new Refusal('conflict', 'provider_removed', message);
}

/** Commits a decision that may reserve a refund, and then tries to send it. Answers the order as that leaves it. */
export async function amendAndRefund(
  context: OrderContext,
  { shopId, orderId, origin }: Service,
  reason: string | undefined,
  decide: (order: Order, draft: RefundDraft) => Amendment,
): Promise<Answer<{ order: Order; refundId: string }>> {
  const found = await getOrder(context, shopId, orderId);
  const amend = await amenderOf(context, found);
  const stepMinor = stepMinorOf(await context.shops.read(shopId), found);
  const draft = { id: newId('rf'), reason, atMs: context.clock.nowMs(), stepMinor };
  const { value: refundId, replayed } = await transactOnce(context, shopId, origin, async (tx) => {
    const { order } = await amend(tx, (locked) => decide(locked, draft));
    await writeIn(tx, stageOrderRefunds(context, order, draft.id));
    return draft.id;
  });
  await sendRefundsNow(context, refundsFrom(await getOrder(context, shopId, orderId), refundId));
  return { value: { order: await getOrder(context, shopId, orderId), refundId }, replayed };
}

/** Returns one refund for each payment that it takes from. Without an idempotency key, a recent duplicate is refused. */
export async function refundOrder(
  context: OrderContext,
  service: Service,
  request: RefundRequest,
  reason?: string,
): Promise<Answer<OrderRefund[]>> {
  const { value, replayed } = await amendAndRefund(context, service, reason, (order, baseDraft) => {
    const draft = { ...baseDraft, requestHash: hashRefundRequest(request) };
    // Validation comes first, so that the duplicate error advises a key only where a key would succeed.
    const amendment = refund(order, request, draft);
    if (!service.origin.idempotency) rejectDuplicateRefund(order, draft);
    return amendment;
  });
  return { value: refundsFrom(value.order, value.refundId), replayed };
}

export async function cancelOrder(
  context: OrderContext,
  service: Service,
  restock: boolean,
  reason?: string,
): Promise<Answer<Order>> {
  const { value, replayed } = await amendAndRefund(context, service, reason, (order, draft) =>
    cancel(order, restock, draft),
  );
  return { value: value.order, replayed };
}
