import { type Attempt, attemptsWhere } from '../../checkout/attempts.ts';
import { Refusal } from '../../core/refusal.ts';
import { LONGEST_WAIT_MS } from '../../orders/cases.ts';
import { orderIdByLaterPayment, orderIdsByLaterPayments } from '../../orders/labels.ts';
import { fromRow } from '../../orders/orders.ts';
import type { Period } from '../../payments/port.ts';
import { firstIdAt } from '../../platform/ids.ts';
import type { Platform } from '../../platform/platform.ts';

/** Both sides are held in memory. */
const MAX_RECORDS = 100_000;

const BATCH = 500;

/** What an order says was paid for it, or for a change to it. */
export interface Claim {
  orderId: string;
  forChange?: boolean;
  provider?: string;
  paymentId?: string;
  amountMinor: number;
  currency: string;
}

export function checkCount(count: number, limit = MAX_RECORDS): void {
  if (count <= limit) return;
  const message = `This period has more than ${limit} payments. Reconcile it in shorter parts.`;
  throw new Refusal('invalid', 'period_too_busy', message, '$.from');
}

/** An id begins with its wall-clock time, which is what a provider's records go by. */
const idsIn = (prefix: string, { fromMs, beforeMs }: Period) => ({
  gte: firstIdAt(prefix, fromMs),
  lt: firstIdAt(prefix, beforeMs),
});

async function inBatches<T, R>(items: T[], read: (batch: T[]) => Promise<R[]>): Promise<R[]> {
  const results: R[] = [];
  for (let start = 0; start < items.length; start += BATCH) {
    results.push(...(await read(items.slice(start, start + BATCH))));
  }
  return results;
}

/** Those that may have moved money. */
export async function attemptsIn(platform: Platform, shopId: string, period: Period): Promise<Attempt[]> {
  const where = { shopId, id: idsIn('att', period), amountMinor: { gt: 0 }, step: { not: 'not_sent' } };
  const attempts = await attemptsWhere(platform, where, MAX_RECORDS + 1);
  checkCount(attempts.length);
  return attempts;
}

/** The attempts that paid for the period's orders, though they began before it. */
export function earlierAttempts(platform: Platform, shopId: string, { fromMs }: Period, paymentIds: string[]) {
  const id = idsIn('att', { fromMs: fromMs - LONGEST_WAIT_MS, beforeMs: fromMs });
  return inBatches(paymentIds, (batch) => attemptsWhere(platform, { shopId, id, paymentId: { in: batch } }, BATCH));
}

async function purchasesIn({ prisma }: Platform, shopId: string, period: Period): Promise<Claim[]> {
  const rows = await prisma.order.findMany({
    where: { shopId, id: idsIn('ord', period), totalMinor: { gt: 0 } },
    select: { id: true, provider: true, paymentReference: true, totalMinor: true, currency: true },
    orderBy: { id: 'asc' },
    take: MAX_RECORDS + 1,
  });
  checkCount(rows.length);
  return rows.map(({ id, provider, paymentReference, totalMinor, currency }) => ({
    orderId: id,
    provider: provider ?? undefined,
    paymentId: paymentReference ?? undefined,
    amountMinor: Number(totalMinor),
    currency,
  }));
}

/** A change may be to an order of any age, so it is found by the attempt that paid for it. */
async function changesPaidBy(platform: Platform, shopId: string, attempts: Attempt[]): Promise<Claim[]> {
  const payments = attempts.flatMap(({ provider, paymentId }) => (paymentId ? { provider, reference: paymentId } : []));
  const id = { in: await orderIdsByLaterPayments(platform, shopId, payments) };
  const orders = (await platform.prisma.order.findMany({ where: { shopId, id } })).map(fromRow);
  return orders.flatMap(({ id: orderId, changes = [] }) =>
    changes
      .filter((change) => attempts.some(({ sessionId }) => sessionId === change.id))
      .map(({ payment, quote: { totalMinor: amountMinor, currency } }) => ({
        orderId,
        forChange: true,
        provider: payment?.provider,
        paymentId: payment?.reference,
        amountMinor,
        currency,
      })),
  );
}

export async function claimsIn(platform: Platform, shopId: string, period: Period, attempts: Attempt[]) {
  const paid = attempts.filter(({ paymentId }) => paymentId);
  const changes = await inBatches(paid, (batch) => changesPaidBy(platform, shopId, batch));
  return [...(await purchasesIn(platform, shopId, period)), ...changes];
}

/** Whether a payment bought something, in any period. Shops may share an account, so a purchase may be another's. */
export async function hasOrder(
  platform: Platform,
  shopId: string,
  provider: string,
  { paymentId, sessionId }: { paymentId: string; sessionId?: string },
): Promise<boolean> {
  if (sessionId && (await platform.prisma.order.count({ where: { sessionId, paymentReference: paymentId } })))
    return true;
  return (await orderIdByLaterPayment(platform, shopId, { provider, reference: paymentId })) !== undefined;
}
