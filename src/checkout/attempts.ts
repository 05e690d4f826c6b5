import type { Receipt } from '../core/supplied.ts';
import type { AuthenticationProof, Authorised, Instrument, LinkRequest, Paid, Payment } from '../payments/port.ts';
import { at, type Change, defineChange } from '../platform/database/change.ts';
import type { Prisma, Attempt as Row } from '../platform/database/generated/client.ts';
import type { Platform } from '../platform/platform.ts';
import { SECOND_MS } from '../platform/time.ts';

/** A lease only saves work. Two processes on one attempt send the same key, and collide on the session's revision. */
const LEASE_MS = 15 * SECOND_MS;

/** The recovery points: what to do next for a live attempt. */
type Step = 'charge' | 'make_link' | 'authenticate' | 'look_up' | 'awaiting_buyer' | 'book' | 'capture';
export type Ending = 'paid' | 'rejected' | 'not_sent';

export interface AttemptRequest {
  /** A free order has neither an instrument nor a link. */
  instrument?: Instrument;
  link?: LinkRequest;
  proof?: AuthenticationProof;
  /** Of the provider's account when it was first sent. */
  fingerprint?: string;
  /** Who must confirm the quote before its money is taken. */
  supplierId?: string;
  /** From the `book` step on: when the supplier was asked, of which account, and with what money in hand. */
  sent?: { atMs: number; fingerprint?: string; money?: Paid | Authorised };
  receipt?: Receipt;
}

export interface Attempt {
  id: string;
  shopId: string;
  sessionId: string;
  /** The session's revision when the attempt entered its step. */
  revision: number;
  provider: string;
  by: Payment['by'];
  amountMinor: number;
  currency: string;
  step: Step | Ending;
  /** Wiped when the attempt ends. */
  request?: AttemptRequest;
  reference?: string;
  /** The money that became the order. */
  paymentId?: string;
  leases: number;
  createdAtMs: number;
  startedAtMs: number;
}

const insertRow = defineChange({
  name: 'attempts_begun',
  columns: {
    id: 'text',
    shop_id: 'text',
    session_id: 'text',
    revision: 'int',
    provider: 'text',
    paid_by: 'text',
    amount_minor: 'bigint',
    currency: 'text',
    step: 'text',
    sealed_request: 'text',
    created_ms: 'bigint',
    started_ms: 'bigint',
  },
  writes: {
    insert: `INSERT INTO attempts (id, shop_id, session_id, revision, provider, paid_by, amount_minor, currency, step,
        sealed_request, created_at, started_at, leased_until, due_at)
      SELECT id, shop_id, session_id, revision, provider, paid_by, amount_minor, currency, step, sealed_request,
        ${at('created_ms')}, ${at('started_ms')}, ${at(`(created_ms + ${LEASE_MS})`)}, ${at('created_ms')}
      FROM attempts_begun`,
  },
});

const stepRow = defineChange({
  name: 'attempts_stepped',
  columns: {
    id: 'text',
    revision: 'int',
    step: 'text',
    reference: 'text',
    sealed_request: 'text',
    leased_ms: 'bigint',
    due_ms: 'bigint',
  },
  writes: {
    update: `UPDATE attempts a SET revision = s.revision, step = s.step, reference = s.reference,
        sealed_request = s.sealed_request, leased_until = ${at('s.leased_ms')}, due_at = ${at('s.due_ms')}
      FROM attempts_stepped s WHERE a.id = s.id`,
  },
});

const endRow = defineChange({
  name: 'attempts_ended',
  columns: { id: 'text', ending: 'text', reference: 'text', payment_id: 'text', at_ms: 'bigint' },
  writes: {
    // "Not sent" is one sender's word. It is the truth only if no other process has leased the attempt since.
    update: `UPDATE attempts a SET step = e.ending, reference = coalesce(e.reference, a.reference), sealed_request = NULL,
        payment_id = e.payment_id, ended_at = ${at('e.at_ms')},
        leases = CASE WHEN e.ending = 'not_sent' AND a.leases > 1 THEN refuse('sole sender') ELSE a.leases END
      FROM attempts_ended e WHERE a.id = e.id`,
  },
});

/** The new attempt is leased to the request that claims it. */
export const beginAttempt = ({ secrets }: Platform, attempt: Attempt): Change =>
  insertRow({
    id: attempt.id,
    shop_id: attempt.shopId,
    session_id: attempt.sessionId,
    revision: attempt.revision,
    provider: attempt.provider,
    paid_by: attempt.by,
    amount_minor: attempt.amountMinor,
    currency: attempt.currency,
    step: attempt.step,
    sealed_request: secrets.seal(attempt.request),
    created_ms: attempt.createdAtMs,
    started_ms: attempt.startedAtMs,
  });

/** Saves a new step. With `sleepUntilMs` the attempt is put down. Otherwise the caller's lease is `busyMs` longer. */
export const stepAttempt = (
  { secrets, clock }: Platform,
  attempt: Attempt,
  { sleepUntilMs, busyMs = 0 }: { sleepUntilMs?: number; busyMs?: number } = {},
): Change =>
  stepRow({
    id: attempt.id,
    revision: attempt.revision,
    step: attempt.step,
    reference: attempt.reference ?? null,
    sealed_request: secrets.seal(attempt.request),
    leased_ms: clock.nowMs() + (sleepUntilMs === undefined ? LEASE_MS + busyMs : 0),
    due_ms: sleepUntilMs ?? clock.nowMs(),
  });

export const endAttempt = ({ id, reference }: Attempt, ending: Ending, nowMs: number, paymentId?: string): Change =>
  endRow({ id, ending, reference: reference ?? null, payment_id: paymentId ?? null, at_ms: nowMs });

export function paymentOf(attempt: Attempt): Payment {
  const { id, sessionId, by, amountMinor, currency, startedAtMs, reference, request } = attempt;
  const authoriseOnly = request?.supplierId !== undefined;
  return { attemptId: id, sessionId, by, amountMinor, currency, startedAtMs, reference, authoriseOnly };
}

const fromRow = ({ secrets }: Platform, row: Row): Attempt => ({
  id: row.id,
  shopId: row.shopId,
  sessionId: row.sessionId,
  revision: row.revision,
  provider: row.provider,
  by: row.paidBy as Attempt['by'],
  amountMinor: Number(row.amountMinor),
  currency: row.currency,
  step: row.step as Attempt['step'],
  request: row.sealedRequest ? secrets.unseal(row.sealedRequest) : undefined,
  reference: row.reference ?? undefined,
  paymentId: row.paymentId ?? undefined,
  leases: row.leases,
  createdAtMs: row.createdAt.getTime(),
  startedAtMs: row.startedAt.getTime(),
});

export async function findAttempt(platform: Platform, shopId: string, id: string): Promise<Attempt | undefined> {
  const row = await platform.prisma.attempt.findFirst({ where: { id, shopId } });
  return row ? fromRow(platform, row) : undefined;
}

export async function attemptsWhere(
  platform: Platform,
  where: Prisma.AttemptWhereInput,
  take: number,
): Promise<Attempt[]> {
  return (await platform.prisma.attempt.findMany({ where, take })).map((row) => fromRow(platform, row));
}

/** Takes a live attempt that nobody is working on. */
export async function leaseAttempt(platform: Platform, id: string): Promise<Attempt | undefined> {
  const now = platform.clock.now();
  const [row] = await platform.prisma.attempt.updateManyAndReturn({
    where: { id, endedAt: null, leasedUntil: { lte: now } },
    data: { leasedUntil: new Date(now.getTime() + LEASE_MS), leases: { increment: 1 } },
  });
  return row && fromRow(platform, row);
}

export async function dueAttemptIds({ prisma, clock }: Platform, limit: number): Promise<string[]> {
  const now = clock.now();
  const rows = await prisma.attempt.findMany({
    where: { endedAt: null, dueAt: { lte: now }, leasedUntil: { lte: now } },
    orderBy: { dueAt: 'asc' },
    take: limit,
    select: { id: true },
  });
  return rows.map((row) => row.id);
}

/** Gives up the lease until a later time. Does nothing if the attempt has moved to another revision meanwhile. */
export async function postponeAttempt({ prisma, clock }: Platform, attempt: Attempt, untilMs: number): Promise<void> {
  const { id, revision, reference, step } = attempt;
  await prisma.attempt.updateMany({
    where: { id, revision, endedAt: null },
    // Looking up is a one-way street: a slower process must not turn it back into sending.
    data: {
      step: step === 'look_up' ? step : undefined,
      reference,
      leasedUntil: clock.now(),
      dueAt: new Date(untilMs),
    },
  });
}

export async function wakeAttempt({ prisma, clock }: Platform, id: string, reference?: string): Promise<void> {
  await prisma.attempt.updateMany({ where: { id, endedAt: null }, data: { reference, dueAt: clock.now() } });
}
