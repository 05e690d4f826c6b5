import { groupBy } from './books.ts';

const named = (payments) => payments.map(({ id }) => id).join(' and ');

/** Promise 1. A buyer can pay a dead link beside the order's payment, but then only one of them may be kept. */
export function* once({ payments, sales, told }) {
  for (const [sessionId, all] of groupBy(payments, ({ sessionId }) => sessionId)) {
    const charges = all.filter(({ by, taken }) => by === 'token' && taken);
    const kept = all.filter(({ taken, amountMinor, refundedMinor }) => taken && refundedMinor < amountMinor);
    if (charges.length > 1) yield `${sessionId} was charged ${charges.length} times: ${named(charges)}`;
    else if (kept.length > 1) yield `${sessionId} has kept ${kept.length} payments: ${named(kept)}`;
  }
  for (const [sessionId, all] of groupBy(sales, ({ sessionId }) => sessionId)) {
    if (all.length > 1) yield `${sessionId} was sold ${all.length} times`;
  }
  for (const { id, orderIds } of told.values()) {
    if (orderIds.size > 1) yield `${id} was answered with ${[...orderIds].join(' and ')}`;
  }
}
