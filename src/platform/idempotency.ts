import stableStringify from 'safe-stable-stringify';
import { Refusal } from '../core/refusal.ts';
import type { Session } from '../core/session.ts';
import type { Transaction } from './database/database.ts';
import { newId } from './ids.ts';
import type { Platform } from './platform.ts';
import { sessionAt } from './revisions.ts';
import { type Secrets, sha256 } from './secrets.ts';
import { DAY_MS, MINUTE_MS } from './time.ts';
import { type Trace, traceText } from './trace.ts';

export interface Idempotency {
  key: string;
  /** As the caller wrote it. */
  given: string;
  requestHash: string;
}

/** Who asked, for what, and under which idempotency key. */
export interface Origin {
  actor: string;
  operation: string;
  idempotency?: Idempotency;
  trace?: Trace;
  /** The order that it is about, if it is about one that exists. */
  orderId?: string;
}

export interface Answer<T> {
  value: T;
  replayed: boolean;
}

/** A refusal that was first given to an earlier request with the same key. */
export class ReplayedRefusal extends Refusal {}

const KEY_LIFETIME_MS = DAY_MS;

/** A key counts within one caller and path. Bodies are compared as JSON values: the order of keys does not matter. */
export const idempotencyOf = (
  secrets: Secrets,
  actor: string,
  path: string,
  key: string,
  body: unknown,
): Idempotency => ({
  key: sha256(`${actor} ${path} ${key}`).slice(0, 27),
  given: key,
  requestHash: secrets.keyedHash(stableStringify(body === undefined ? {} : body) ?? ''),
});

export const inFlight = (): Refusal =>
  new Refusal('busy', 'idempotency_in_flight', 'A request with this Idempotency-Key is still being processed.');

/** A claim is answered by the first revision after its checkpoints. Until there is one, the answer is the claim itself. */
async function outcomeOf(platform: Platform, claim: Session): Promise<Session> {
  for (let revision = claim.revision + 1; ; revision++) {
    const next = await sessionAt(platform, claim.id, revision);
    if (next?.status !== 'in_progress') return next ?? claim;
  }
}

/** The answer that this key was given before, if any. An earlier refusal is thrown again. */
export async function recall<T>(platform: Platform, { key, requestHash }: Idempotency): Promise<Answer<T> | undefined> {
  const row = await platform.prisma.journalEntry.findUnique({ where: { key } });
  if (!row) return undefined;
  const stored = JSON.parse(row.state);
  const claimed = row.kind === 'session' && stored.status === 'in_progress';
  const session: Session | undefined = claimed ? await outcomeOf(platform, stored) : undefined;

  // A payment that was never sent was answered with a 503, and a 5xx is not kept.
  if (session?.setback?.code === 'not_sent' || platform.clock.nowMs() - row.createdAt.getTime() >= KEY_LIFETIME_MS) {
    await platform.prisma.journalEntry.updateMany({
      where: { key, createdAt: row.createdAt, revision: row.revision },
      data: { key: newId('req') },
    });
    return undefined;
  }
  if (row.requestHash !== requestHash) {
    throw new Refusal(
      'key_reused',
      'idempotency_conflict',
      'This Idempotency-Key was used with a different request body. A new request needs a new key.',
    );
  }
  if (row.kind === 'refusal') {
    const { kind, code, message, field, details } = stored;
    throw Object.assign(new ReplayedRefusal(kind, code, message, field), { details });
  }
  return { value: session ?? stored, replayed: true };
}

/** What `transactOnce` has already answered under this key, if anything. */
export async function recallResult<T>(
  platform: Platform,
  { idempotency }: Pick<Origin, 'idempotency'>,
): Promise<Answer<T> | undefined> {
  const earlier = idempotency && (await recall<string>(platform, idempotency));
  return earlier && { value: platform.secrets.unseal(earlier.value), replayed: true };
}

/**
 * For work off the write path: runs it in one transaction with its journal row, so that it happens once per key.
 * The answer is sealed, since it may hold a new secret.
 */
export async function transactOnce<T>(
  platform: Platform,
  shopId: string,
  origin: Origin,
  work: (tx: Transaction) => Promise<T>,
): Promise<Answer<T>> {
  const { actor, operation, idempotency, orderId } = origin;
  const { prisma, secrets, clock } = platform;
  const earlier = await recallResult<T>(platform, { idempotency });
  if (earlier) return earlier;

  const key = idempotency?.key ?? newId('req');
  const entry = { key, shopId, actor, operation, requestHash: idempotency?.requestHash, createdAt: clock.now() };
  const trace = origin.trace && traceText(origin.trace, idempotency?.given);
  const answer = await prisma.$transaction(
    async (tx) => {
      // A rival with the same key waits here until the first commits, and then inserts nothing.
      const { count } = await tx.journalEntry.createMany({
        data: { ...entry, orderId, trace, kind: 'result', state: 'null' },
        skipDuplicates: true,
      });
      if (count === 0) return undefined;
      const value = await work(tx);
      if (idempotency || trace)
        await tx.journalEntry.update({ where: { key }, data: { state: JSON.stringify(secrets.seal(value)) } });
      return { value, replayed: false };
    },
    { timeout: 10 * MINUTE_MS },
  );
  return answer ?? transactOnce(platform, shopId, origin, work);
}
