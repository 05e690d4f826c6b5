import { actorOf } from '../../authority/bindings.ts';
import type { Approval } from '../../core/approvals.ts';
import type { Quote } from '../../core/quote.ts';
import { notFound } from '../../core/refusal.ts';
import type { Session } from '../../core/session.ts';
import { paperOf } from '../../orders/bookings.ts';
import type { Approval as Row } from '../../platform/database/generated/client.ts';
import { type Page, type PageRequest, readPage } from '../../platform/paging.ts';
import type { Platform } from '../../platform/platform.ts';
import { sameSecret } from '../../platform/secrets.ts';
import type { Context } from '../context.ts';

export const APPROVAL_STATUSES = ['pending', 'approved', 'rejected', 'withdrawn', 'expired'] as const;

export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];

/** An approval, with all that its approver needs to know. */
export interface ApprovalRecord extends Omit<Approval, 'status'> {
  status: ApprovalStatus;
  /** As it was when the question was put, whatever has become of it since. */
  session: Session;
  summary: string;
  askedBy: { keyId: string; name: string; email?: string };
}

function summaryOf(context: Context, { exchange, booking, lines }: Quote): string {
  if (exchange) return exchange.summary;
  return booking
    ? paperOf(context, booking).headline
    : lines.map((line) => `${line.quantity} × ${line.title}`).join(', ');
}

async function recordsOf(context: Context, rows: Row[]): Promise<ApprovalRecord[]> {
  const { prisma, clock, callers } = context;
  const entries = await prisma.journalEntry.findMany({
    where: { sessionId: { in: rows.map((row) => row.sessionId) }, revision: { in: rows.map((row) => row.revision) } },
    select: { sessionId: true, revision: true, state: true },
  });
  const states = new Map(entries.map(({ sessionId, revision, state }) => [`${sessionId} ${revision}`, state]));
  const records: ApprovalRecord[] = [];
  for (const { sessionId, revision, status, content, expiresAt } of rows) {
    const state = states.get(`${sessionId} ${revision}`);
    // Retention has taken it since its row was read.
    if (!state) continue;
    const session: Session = JSON.parse(state);
    const key = await callers.credential(session.keyId);
    records.push({
      ...(JSON.parse(content) as Approval),
      status: status === 'pending' && expiresAt <= clock.now() ? 'expired' : (status as ApprovalStatus),
      session,
      summary: summaryOf(context, session.quote),
      askedBy: { keyId: key.id, name: key.settings.name, email: actorOf(key) },
    });
  }
  return records;
}

function having(status: ApprovalStatus | undefined, now: Date) {
  if (status === 'expired') return { status: 'pending', expiresAt: { lte: now } };
  return status === 'pending' ? { status, expiresAt: { gt: now } } : { status };
}

export function listApprovals(
  context: Context,
  shopId: string,
  status: ApprovalStatus | undefined,
  page: PageRequest,
): Promise<Page<ApprovalRecord>> {
  const where = { shopId, ...having(status, context.clock.now()) };
  return readPage(page, 'desc', async ({ id, ...query }) =>
    recordsOf(context, await context.prisma.approval.findMany({ where: { ...where, id }, ...query })),
  );
}

export async function findApproval(context: Context, id: string): Promise<ApprovalRecord | undefined> {
  return (await recordsOf(context, await context.prisma.approval.findMany({ where: { id } })))[0];
}

export async function getApproval(context: Context, shopId: string, id: string): Promise<ApprovalRecord> {
  const record = await findApproval(context, id);
  if (record?.session.shopId !== shopId) throw notFound('approval');
  return record;
}

/** Worked out each time and stored nowhere, so that no answer, event or trace can carry it. */
export const decidingSecret = ({ secrets }: Platform, id: string): string => secrets.keyedHash(`approval link ${id}`);

/** What a mailed link leads to. It writes nothing, since mail scanners open links. */
export async function approvalBehindLink(context: Context, id: string, secret: string) {
  const record = sameSecret(secret, decidingSecret(context, id)) ? await findApproval(context, id) : undefined;
  if (!record?.approver) throw notFound('approval');
  return { ...record, approver: record.approver };
}
