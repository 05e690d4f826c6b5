import type { Session } from '../core/session.ts';
import type { Platform } from './platform.ts';

/** A session as it was at one revision. Undefined if that has not been written, or retention has deleted it. */
export async function sessionAt({ prisma }: Platform, id: string, revision: number): Promise<Session | undefined> {
  const row = await prisma.journalEntry.findFirst({ where: { sessionId: id, revision }, select: { state: true } });
  return row ? JSON.parse(row.state) : undefined;
}
