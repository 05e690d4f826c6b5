import type { Context } from '../checkout/context.ts';
import { orderTrace, sessionTrace, type TraceRow } from '../checkout/tracing.ts';
import type { Approval } from '../core/approvals.ts';
import { displayMoney } from '../core/display-money.ts';
import { type Order, salesOf } from '../core/order.ts';
import type { Session } from '../core/session.ts';
import { listDeliveries } from '../orders/events/deliveries.ts';

const MOST = { limit: 1000 };

export const MOMENT_KINDS = [
  'approval',
  'attempt',
  'provider_webhook',
  'order_webhook',
  'fulfillment',
  'refund',
  'dispute',
  'case',
  'operator',
] as const;

/** Something that befell a session or an order, and that the trace has no line for. */
interface Moment {
  kind: (typeof MOMENT_KINDS)[number];
  id: string;
  atMs: number;
  summary: string;
  status: string;
  actor?: string;
}

const noted = (note?: string | null) => (note ? `: ${note}` : '');

function approvalsIn(sessions: Session[]): Moment[] {
  const asked = new Map<string, { approval: Approval; atMs: number }>();
  for (const { approvals = [], updatedAtMs } of sessions)
    for (const approval of approvals)
      asked.set(approval.id, { approval, atMs: asked.get(approval.id)?.atMs ?? updatedAtMs });
  return [...asked.values()].flatMap(({ approval: { id, status, approver, reasons, decision }, atMs }): Moment[] => {
    const why = reasons.map(({ message }) => message).join(' ');
    const summary = `Approval asked of ${approver ?? "the shop's operators"}${noted(why)}`;
    const question: Moment = { kind: 'approval', id, atMs, summary, status: 'asked' };
    if (!decision) return [question];
    const answer = `${status === 'approved' ? 'Approved' : 'Rejected'}${noted(decision.note)}`;
    return [question, { kind: 'approval', id, atMs: decision.atMs, summary: answer, status, actor: decision.by }];
  });
}

/** Ended attempts have no index by session, which would cost every sale. The session's revisions name them. */
async function paymentsOf({ prisma }: Context, shopId: string, sessions: Session[], order?: Order): Promise<Moment[]> {
  const ids = [...new Set(sessions.flatMap(({ attempt }) => attempt?.id ?? []))];
  const attempts = await prisma.attempt.findMany({ where: { id: { in: ids } } });
  const paid = order ? salesOf(order).flatMap(({ payment }) => payment?.reference ?? []) : [];
  const subjects = [...ids, ...paid, ...attempts.flatMap(({ paymentId }) => paymentId ?? [])];
  const events = await prisma.providerEvent.findMany({
    where: { shopId, subjectId: { in: subjects } },
    take: MOST.limit,
  });
  return [
    ...attempts.map(({ id, createdAt, amountMinor, currency, paidBy, provider, reference, step }): Moment => {
      const what = `Payment of ${displayMoney(Number(amountMinor), currency)} by ${paidBy} at ${provider}`;
      return { kind: 'attempt', id, atMs: createdAt.getTime(), summary: what + noted(reference), status: step };
    }),
    ...events.map(({ id, receivedAt, provider, type }): Moment => {
      const summary = `${provider} sent ${type}`;
      return { kind: 'provider_webhook', id, atMs: receivedAt.getTime(), summary, status: 'received' };
    }),
  ];
}

function historyOf({ sale, fulfillments, refunds, disputes }: Order): Moment[] {
  const money = (amountMinor: number) => displayMoney(amountMinor, sale.quote.currency);
  return [
    ...fulfillments.map(({ id, atMs, status, carrier, trackingNumber }): Moment => {
      const summary = `Fulfilment${noted([carrier, trackingNumber].join(' ').trim())}`;
      return { kind: 'fulfillment', id, atMs, status, summary };
    }),
    ...refunds.map(({ id, atMs, status, amountMinor, reason }): Moment => {
      return { kind: 'refund', id, atMs, status, summary: `Refund of ${money(amountMinor)}${noted(reason)}` };
    }),
    ...disputes.map(({ reference: id, atMs, status, amountMinor, reason }): Moment => {
      return { kind: 'dispute', id, atMs, status, summary: `Dispute of ${money(amountMinor)}${noted(reason)}` };
    }),
  ];
}

/** An operator's call that was carried out is in the trace. One that was refused is only in the audit. */
async function sequelsOf(context: Context, order: Order): Promise<Moment[]> {
  const { shopId } = order.sale;
  const { data: deliveries } = await listDeliveries(context, shopId, { orderId: order.id }, 'asc', MOST);
  const refused = await context.prisma.auditEntry.findMany({
    where: { shopId, subjectId: order.id, status: { gte: 400 } },
    take: MOST.limit,
  });
  return [
    ...historyOf(order),
    ...deliveries.map(({ id, atMs, body, url, status, lastError }): Moment => {
      const summary = `${JSON.parse(body).type} to ${url ? new URL(url).host : 'a former receiver'}${noted(lastError)}`;
      return { kind: 'order_webhook', id, atMs, status, summary };
    }),
    ...refused.map(({ id, createdAt, actor, summary, errorCode }): Moment => {
      const atMs = createdAt.getTime();
      return { kind: 'operator', id, atMs, actor, summary: summary + noted(errorCode), status: 'refused' };
    }),
  ];
}

async function casesOf({ prisma }: Context, shopId: string, sessionIds: string[]): Promise<Moment[]> {
  const cases = await prisma.case.findMany({ where: { shopId, sessionId: { in: sessionIds } } });
  return cases.map(({ id, createdAt, summary, closedAt }) => {
    return { kind: 'case', id, atMs: createdAt.getTime(), summary, status: closedAt ? 'closed' : 'open' };
  });
}

interface Timeline {
  calls: TraceRow[];
  moments: Moment[];
  /** False where the trace has more lines than these. */
  complete: boolean;
}

/** A session that made an order has the order's timeline. */
export async function timelineOf(
  context: Context,
  shopId: string,
  sessionId: string,
  order?: Order,
): Promise<Timeline> {
  const trace = await (order ? orderTrace(context, order, MOST) : sessionTrace(context, shopId, sessionId, MOST));
  const sessions = trace.data.flatMap(({ kind, state }): Session[] => (kind === 'session' ? [JSON.parse(state)] : []));
  const moments = [
    ...approvalsIn(sessions),
    ...(await paymentsOf(context, shopId, sessions, order)),
    ...(await casesOf(context, shopId, [...new Set([sessionId, ...sessions.map(({ id }) => id)])])),
    ...(order ? await sequelsOf(context, order) : []),
  ];
  return { calls: trace.data, moments, complete: trace.nextCursor === null };
}
