import type { Context } from '../checkout/context.ts';
import { advice, closeSettledCase, openCase } from '../orders/cases.ts';
import type { Follower } from '../orders/news.ts';
import { getOrder } from '../orders/orders.ts';
import { job, type Topic } from '../platform/outbox.ts';
import type { Matter } from './dossier.ts';
import { plightOf } from './remedies.ts';

export const FOLLOW_DISRUPTION: Topic<{ orderId: string }> = 'desk.disruption';

/** One at a time for each order, so that an old reading cannot follow a new one. */
export const disruptionFollower: Follower = ({ order }) =>
  order.disruptions ? [job(FOLLOW_DISRUPTION, { orderId: order.id }, { lane: `desk ${order.id}` })] : [];

/** Keeps an order's one case in step with it: open from each disruption, until the buyer has taken a remedy. */
export async function followDisruption(context: Context, shopId: string, orderId: string): Promise<void> {
  const order = await getOrder(context, shopId, orderId);
  const { disruptions = [], sale } = order;
  const nowMs = context.clock.nowMs();
  if (!plightOf(order, nowMs)) return context.store.commit(shopId, [closeSettledCase(orderId, nowMs)]);

  const matter: Matter = { disruptions: disruptions.length };
  const known = await context.prisma.case.findFirst({ where: { subjectId: orderId, matter: JSON.stringify(matter) } });
  // The order has changed in some other way, which voids what was proposed.
  if (known) return context.outbox.stageIn(context.prisma, shopId, [advice(known.id)]);
  const subject = { id: orderId, shopId, sessionId: sale.id, orderId, matter };
  await openCase(context, 'flight_disrupted', subject, disruptions.at(-1)?.notice ?? '');
}
