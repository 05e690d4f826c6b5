import { setTimeout as sleep } from 'node:timers/promises';
import type { Note, NoteTerms } from './facilities.ts';
import { newId } from './ids.ts';
import type { Platform } from './platform.ts';
import { HOUR_MS, SECOND_MS } from './time.ts';

const RETRY_MS = 40;

/** One statement, so that of two callers who find the lease over, only one takes it. */
async function lease({ prisma, clock }: Platform, key: string, holder: string, { leaseMs, keepMs }: NoteTerms) {
  const nowMs = clock.nowMs();
  const [row] = await prisma.$queryRaw<{ sealed: string | null }[]>`
    INSERT INTO notes (key, holder, leased_until, expires_at)
    VALUES (${key}, ${holder}, ${new Date(nowMs + leaseMs)}, ${new Date(nowMs + keepMs)})
    ON CONFLICT (key) DO UPDATE
      SET holder = excluded.holder, leased_until = excluded.leased_until, expires_at = excluded.expires_at
      WHERE notes.holder IS NULL OR notes.leased_until <= ${new Date(nowMs)}
    RETURNING sealed`;
  return row;
}

/** Answers undefined if someone else had it for the whole wait. No transaction is open while it is held. */
export async function takeNote<T>(platform: Platform, key: string, terms: NoteTerms): Promise<Note<T> | undefined> {
  const { prisma, clock, secrets } = platform;
  const where = { key, holder: newId('hld') };
  const deadlineMs = Date.now() + terms.waitMs;
  let row = await lease(platform, key, where.holder, terms);
  while (!row && Date.now() < deadlineMs) {
    await sleep(RETRY_MS);
    row = await lease(platform, key, where.holder, terms);
  }
  if (!row) return undefined;

  async function store(value: T, holder: string | null, keepMs = terms.keepMs): Promise<boolean> {
    const after = (ms: number) => new Date(clock.nowMs() + ms);
    const data = { sealed: secrets.seal(value), holder, leasedUntil: after(terms.leaseMs), expiresAt: after(keepMs) };
    return (await prisma.note.updateMany({ where, data })).count === 1;
  }
  return {
    value: row.sealed === null ? undefined : secrets.unseal<T>(row.sealed),
    write: (value) => store(value, where.holder),
    async leave(value, keepMs) {
      await (value === undefined ? prisma.note.deleteMany({ where }) : store(value, null, keepMs));
    },
  };
}

/** Every hour, deletes the notes that nobody came back for. The result stops it. */
export function discardOldNotes({ prisma, clock, scheduler }: Platform): () => Promise<void> {
  let dueMs = 0;
  return scheduler.repeat(SECOND_MS, async () => {
    if (clock.nowMs() < dueMs) return;
    dueMs = clock.nowMs() + HOUR_MS;
    await prisma.note.deleteMany({ where: { expiresAt: { lte: clock.now() } } });
  });
}
