import type { Transaction } from './database.ts';

/** Transactions that lock the same name take turns, in every process. */
export async function lockName(tx: Transaction, name: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${name}, 0))`;
}
