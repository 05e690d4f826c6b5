import { noteDispute, noteOutsideRefund } from '../core/aftermath.ts';
import { formatMoney } from '../core/money.ts';
import { type Order, type Sale, salesOf } from '../core/order.ts';
import type { Aftermath } from '../payments/port.ts';
import type { Refund as Row } from '../platform/database/generated/client.ts';
import { newId } from '../platform/ids.ts';
import { DAY_MS } from '../platform/time.ts';
import { amenderOf } from './amending.ts';
import { LONGEST_WAIT_MS, openCase } from './cases.ts';
import { syncDisputeCases } from './dispute-cases.ts';
import { orderIdByLaterPayment } from './labels.ts';
import type { OrderContext } from './news.ts';
import { getOrder, lockOrder } from './orders.ts';
import { settleRefund } from './refunds.ts';

type Report = Aftermath['refunds'][number];

interface Named {
  provider: string;
  paymentId: string;
}

/** How long we ask about a payment that we have no record of. An event that is not signed can name any id. */
const STRANGER_WAIT_MS = DAY_MS;

const FAILED_LATER = 'The provider could not pay it to the buyer.';

/** Settles the refunds that are ours, and answers those that the order has to hear of as made at the provider. */
async function settleOurs(context: OrderContext, rows: Row[], reports: Report[]): Promise<Report[]> {
  const outside: Report[] = [];
  for (const report of reports) {
    const row = rows.find(({ id, reference }) => id === report.id || reference === report.reference);
    // One that we had given up for lost has freed its amount, and must take it again.
    if (row?.status === 'failed' && !row.reference) outside.push(report);
    else if (row) await settleRefund(context, row, report, report.status === 'failed' ? FAILED_LATER : undefined);
    // With an id and no row, it was begun after the rows were read, and its sender will settle it.
    else if (!report.id) outside.push(report);
  }
  return outside;
}

/** Answers whether every refund is now on the order, with nothing more to wait for. */
async function noteOnOrder(
  context: OrderContext,
  order: Order,
  sale: Sale,
  found: Aftermath,
  stepMinor: number,
): Promise<boolean> {
  const { prisma, clock } = context;
  const { shopId, id: sessionId, quote } = order.sale;
  const amend = await amenderOf(context, order);
  return prisma.$transaction(async (tx) => {
    for (const dispute of found.disputes)
      await amend(tx, (locked) => noteDispute(locked, { ...dispute, changeId: sale.changeId }, clock.nowMs()));
    if (found.disputes.length > 0) await syncDisputeCases(tx, clock, await lockOrder(tx, order.id));
    let settled = true;
    // Failures go first, since they free money that a later refund may have taken.
    for (const report of found.refunds.toSorted(
      (a, b) => Number(b.status === 'failed') - Number(a.status === 'failed'),
    )) {
      const draft = { id: newId('rf'), atMs: clock.nowMs(), stepMinor };
      const noted = await amend(tx, (locked) => noteOutsideRefund(locked, sale, report, draft));
      const refund = noted.order.refunds.find(({ reference }) => reference === report.reference);
      if (!refund || refund.status === 'pending') settled = false;
      if (refund?.status !== 'failed' || noted.happenings.length === 0) continue;
      const summary = `The refund of ${formatMoney(refund.amountMinor, quote.currency)} for ${order.id} failed: ${FAILED_LATER}`;
      await openCase({ prisma: tx, clock }, 'refund_failed', { id: refund.id, shopId, sessionId }, summary);
    }
    return settled;
  });
}

/** Brings our records up to the provider's. It reads the whole story each time, so repeats and order do not matter. */
async function catchUp(
  context: OrderContext,
  shopId: string,
  { provider: name, paymentId }: Named,
): Promise<'done' | 'later'> {
  const { prisma, shops } = context;
  const provider = (await shops.read(shopId)).providers.get(name);
  if (!provider) return 'later';
  const rows = await prisma.refund.findMany({ where: { shopId, provider: name, paymentId } });
  const found = await provider.aftermath(
    paymentId,
    rows.map((row) => row.id),
  );
  if (found.status !== 'found') return 'later';
  const refunds = await settleOurs(context, rows, found.refunds);
  if (!found.attemptId || refunds.length + found.disputes.length === 0) return 'done';

  const attempt = await prisma.attempt.findFirst({ where: { id: found.attemptId, shopId } });
  if (!attempt) return 'done';
  // The payment may be about to become an order.
  if (!attempt.endedAt) return 'later';
  const sold = await prisma.order.findFirst({
    where: { sessionId: attempt.sessionId, paymentReference: paymentId },
    select: { id: true },
  });
  const orderId = sold?.id ?? (await orderIdByLaterPayment(context, shopId, { provider: name, reference: paymentId }));
  if (!orderId) return 'done';
  const order = await getOrder(context, shopId, orderId);
  const sale = salesOf(order).find(({ payment }) => payment?.reference === paymentId) as Sale;
  const settled = await noteOnOrder(context, order, sale, { ...found, refunds }, provider.stepMinor(attempt.currency));
  return settled ? 'done' : 'later';
}

/** Tries to catch up for as long as that is worth it, and then tells a person, if the payment is one of ours. */
export async function checkAftermath(
  context: OrderContext,
  shopId: string,
  named: Named,
  ageMs: number,
): Promise<'done' | 'later'> {
  if ((await catchUp(context, shopId, named)) === 'done') return 'done';
  if (ageMs < STRANGER_WAIT_MS) return 'later';
  const { prisma } = context;
  const { provider, paymentId } = named;
  const select = { sessionId: true };
  const ours =
    (await prisma.refund.findFirst({ where: { shopId, provider, paymentId }, select })) ??
    (await prisma.order.findFirst({ where: { shopId, provider, paymentReference: paymentId }, select }));
  if (!ours) return 'done';
  if (ageMs < LONGEST_WAIT_MS) return 'later';
  const subject = { id: `aftermath ${ours.sessionId} ${paymentId}`, shopId, sessionId: ours.sessionId };
  const summary = `${paymentId} at ${provider} may have a refund or a dispute whose outcome we could not learn.`;
  await openCase(context, 'payment_unchecked', subject, summary);
  return 'done';
}
