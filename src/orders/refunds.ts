import { noteRefundVerdict, type RefundVerdict, refundMovesOn } from '../core/aftermath.ts';
import { formatMoney } from '../core/money.ts';
import { type Order, type OrderRefund, salesOf } from '../core/order.ts';
import { refundsFrom } from '../core/refunding.ts';
import { partyOf } from '../payments/party.ts';
import { type Absent, keyStillLives, type Money, type PaymentProvider, type RefundOutcome } from '../payments/port.ts';
import { at, type Change, defineChange } from '../platform/database/change.ts';
import type { Transaction } from '../platform/database/database.ts';
import type { Refund as Row } from '../platform/database/generated/client.ts';
import { writeIn } from '../platform/database/writing.ts';
import { newId } from '../platform/ids.ts';
import { type Job, job, type Topic } from '../platform/outbox.ts';
import type { Platform } from '../platform/platform.ts';
import { sha256 } from '../platform/secrets.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../platform/time.ts';
import { ask } from '../shops/shop.ts';
import { amenderOf } from './amending.ts';
import { CASE_AFTER_MS, closeSettledCase, LONGEST_WAIT_MS, openCase } from './cases.ts';
import type { OrderContext } from './news.ts';
import { getOrder } from './orders.ts';

export const SEND_REFUND: Topic<{ refundId: string }> = 'refund.send';

/** Asks a provider what has befallen a payment: refunds that failed, refunds made there, and disputes. */
export const CHECK_AFTERMATH: Topic<{ provider: string; paymentId: string }> = 'payment.aftermath';

/** Keeps a second worker away during a send. Should a call outlast it, `sentAt` still allows only a safe repeat. */
const LEASE_MS = MINUTE_MS;

/** The request that makes a refund has the first try at it, so that its answer can say how that went. */
const HEAD_START_MS = 2 * SECOND_MS;

/** The pause before each new try at returning a payment that bought nothing. */
const STRAY_RETRIES_MS = [HOUR_MS, 6 * HOUR_MS, DAY_MS];

const sending = (refund: Pick<Row, 'id' | 'shopId' | 'provider'>, delayMs?: number): Job =>
  job(SEND_REFUND, { refundId: refund.id }, { delayMs, party: partyOf(refund) });

const insertRefund = defineChange({
  name: 'refunds_begun',
  columns: {
    id: 'text',
    shop_id: 'text',
    session_id: 'text',
    order_id: 'text',
    provider: 'text',
    payment_id: 'text',
    amount_minor: 'bigint',
    currency: 'text',
    at_ms: 'bigint',
  },
  writes: {
    insert: `INSERT INTO refunds (id, shop_id, session_id, order_id, provider, payment_id, amount_minor, currency, created_at)
      SELECT id, shop_id, session_id, order_id, provider, payment_id, amount_minor, currency, ${at('at_ms')}
      FROM refunds_begun`,
  },
});

type NewRefund = Pick<Row, 'id' | 'shopId' | 'sessionId' | 'orderId' | 'provider' | 'paymentId' | 'currency'> & {
  amountMinor: number;
};

const staged = ({ outbox, clock }: Platform, refund: NewRefund, delayMs?: number): Change[] => [
  insertRefund({
    id: refund.id,
    shop_id: refund.shopId,
    session_id: refund.sessionId,
    order_id: refund.orderId,
    provider: refund.provider,
    payment_id: refund.paymentId,
    amount_minor: refund.amountMinor,
    currency: refund.currency,
    at_ms: clock.nowMs(),
  }),
  outbox.stage(refund.shopId, sending(refund, delayMs)),
];

/** Returns a payment that bought nothing. The refund is named after the payment, so it is begun only once. */
export async function refundStrayPayment(
  platform: Platform,
  { shopId, sessionId, provider }: { shopId: string; sessionId: string; provider: string },
  { paymentId, amountMinor, currency }: Money,
): Promise<void> {
  const id = `rf_${sha256(`${shopId} ${provider} ${paymentId}`).slice(0, 32)}`;
  const refund = { id, shopId, sessionId, orderId: null, provider, paymentId, amountMinor, currency };
  await platform.store.tryCommit(shopId, staged(platform, refund));
}

/** What has to be sent for the refunds that a draft has just reserved. */
function toSend(order: Order, draftId: string): NewRefund[] {
  const { shopId, id: sessionId, quote } = order.sale;
  const pending = refundsFrom(order, draftId).filter(({ status }) => status === 'pending');
  return pending.map(({ id, changeId, amountMinor }) => {
    const payment = salesOf(order).find((sale) => sale.changeId === changeId)?.payment;
    if (!payment) throw new Error(`Order ${order.id} has no payment to refund`);
    const money = { provider: payment.provider, paymentId: payment.reference, amountMinor, currency: quote.currency };
    return { id, shopId, sessionId, orderId: order.id, ...money };
  });
}

/** Goes in the commit that reserves the refunds on their order. */
export const stageOrderRefunds = (platform: Platform, order: Order, draftId: string): Change[] =>
  toSend(order, draftId).flatMap((refund) => staged(platform, refund, HEAD_START_MS));

/** Goes in the one transaction that fails a stray payment's refund, so two are never live. Answers if a try was left. */
async function retryStrayRefund(platform: Platform, tx: Transaction, failed: Row): Promise<boolean> {
  const { shopId, provider, paymentId } = failed;
  const delayMs = STRAY_RETRIES_MS[(await tx.refund.count({ where: { shopId, provider, paymentId } })) - 1];
  if (delayMs === undefined) return false;
  const retry = { ...failed, id: newId('rf'), amountMinor: Number(failed.amountMinor) };
  await writeIn(tx, staged(platform, retry, delayMs));
  return true;
}

const describe = ({ amountMinor, currency, orderId, paymentId }: Row): string =>
  `The refund of ${formatMoney(Number(amountMinor), currency)} for ${orderId ?? paymentId}`;

/** Records the word on a refund of ours, on its row and its order at once. `failure` says why, for its case. */
export async function settleRefund(
  context: OrderContext,
  row: Row,
  verdict: RefundVerdict,
  failure?: string,
): Promise<void> {
  const { prisma, outbox, clock } = context;
  const { id, shopId, orderId, provider, paymentId } = row;
  const { status, reference } = verdict;
  if (!refundMovesOn(row.status, status) && row.reference) return;
  const amend = orderId ? await amenderOf(context, await getOrder(context, shopId, orderId)) : undefined;
  await prisma.$transaction(async (tx) => {
    await amend?.(tx, (order) => noteRefundVerdict(order, id, verdict));
    // This write takes the row's lock, so the status that it reads back is the latest.
    const latest = await tx.refund.update({ where: { id }, data: { reference, mayResend: false } });
    if (!refundMovesOn(latest.status, status)) return;
    await tx.refund.update({ where: { id }, data: { status } });
    await writeIn(tx, [closeSettledCase(id, clock.nowMs())]);
    if (!failure) return;
    // No case while we go on trying: a person who paid the buyer another way would make that twice.
    if (!orderId && (await retryStrayRefund(context, tx, row))) return;
    await openCase({ prisma: tx, clock }, 'refund_failed', row, `${describe(row)} failed: ${failure}`);
    // A refusal may come of a dispute, or of a refund at the provider, that no webhook has told us about.
    await outbox.stageIn(tx, shopId, [job(CHECK_AFTERMATH, { provider, paymentId }, { party: partyOf(row) })]);
  });
}

/** Sends where that is safe: for the first time, or under a key that the same account still knows. Otherwise looks up. */
async function sendOrFind(
  { prisma, clock }: Platform,
  provider: PaymentProvider,
  fingerprint: string | null,
  row: Row,
): Promise<RefundOutcome | Absent> {
  const { id, paymentId, currency, sentAt, mayResend, leasedUntil } = row;
  const refund = {
    id,
    paymentId,
    currency,
    amountMinor: Number(row.amountMinor),
    reference: row.reference ?? undefined,
  };
  if (sentAt) {
    const sameAccount = row.fingerprint === fingerprint;
    const safe = mayResend && sameAccount && keyStillLives(provider, clock.nowMs() - sentAt.getTime());
    return safe ? provider.refund(refund) : provider.findRefund(refund);
  }
  const first = await prisma.refund.updateMany({
    where: { id, sentAt: null },
    data: { sentAt: clock.now(), fingerprint },
  });
  if (first.count === 0) return provider.findRefund(refund);
  const outcome = await provider.refund(refund);
  // "Not sent" is the whole truth only if nobody else has had the lease meanwhile.
  if (outcome.status === 'not_sent')
    await prisma.refund.updateMany({ where: { id, leasedUntil }, data: { sentAt: null } });
  return outcome;
}

/** A refund that the provider has no record of is given up only once a person has closed its case. */
async function escalate(
  context: OrderContext,
  row: Row,
  cause?: string,
  afterMs = CASE_AFTER_MS,
): Promise<'done' | 'later'> {
  if (context.clock.nowMs() - row.createdAt.getTime() < afterMs) return 'later';
  if (!cause && (await context.prisma.case.findFirst({ where: { subjectId: row.id, resolution: 'handled' } }))) {
    await settleRefund(context, row, { status: 'failed' });
    return 'done';
  }
  const summary = `${describe(row)} is unsettled: ${cause ?? 'the provider has no record of it'}`;
  await openCase(context, 'refund_unsettled', row, summary);
  return 'later';
}

async function pursue(context: OrderContext, row: Row): Promise<'done' | 'later'> {
  const shop = await context.shops.read(row.shopId);
  const fingerprint = shop.fingerprints.get(row.provider) ?? null;
  const finding = await ask(shop, row.provider, (provider) => sendOrFind(context, provider, fingerprint, row));
  switch (finding.status) {
    case 'succeeded':
      await settleRefund(context, row, finding);
      return 'done';
    case 'pending':
      await settleRefund(context, row, finding);
      return escalate(context, row, 'the provider says that it is still pending', LONGEST_WAIT_MS);
    case 'rejected':
      await settleRefund(context, row, { status: 'failed', reference: finding.reference }, finding.reason);
      return 'done';
    case 'absent':
      return escalate(context, row);
    default:
      if (finding.status === 'unknown' && !finding.mayResend) {
        await context.prisma.refund.update({ where: { id: row.id }, data: { mayResend: false } });
      }
      return escalate(context, row, finding.cause);
  }
}

/** Like a charge, a refund is written before it is sent, and sent again only under the same key. Safe to repeat. */
export async function sendRefund(context: OrderContext, id: string): Promise<'done' | 'later'> {
  const { prisma, clock } = context;
  const pending = { id, status: 'pending' };
  const leasedUntil = new Date(clock.nowMs() + LEASE_MS);
  const [row] = await prisma.refund.updateManyAndReturn({
    where: { ...pending, OR: [{ leasedUntil: null }, { leasedUntil: { lte: clock.now() } }] },
    data: { leasedUntil },
  });
  if (!row) return (await prisma.refund.count({ where: pending })) > 0 ? 'later' : 'done';
  const verdict = await pursue(context, row);
  if (verdict === 'later') await prisma.refund.updateMany({ where: { id, leasedUntil }, data: { leasedUntil: null } });
  return verdict;
}

/** These are committed with their jobs, so a failure here must not read as a refusal and invite a second refund. */
export async function sendRefundsNow(context: OrderContext, refunds: readonly OrderRefund[]): Promise<void> {
  for (const { id } of refunds) {
    await sendRefund(context, id).catch((err) => context.log.error({ err }, 'A refund is left to the outbox'));
  }
}
