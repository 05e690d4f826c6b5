import { type Change, statementFor } from './change.ts';
import type { Transaction } from './database.ts';

/** Makes the write path's changes inside a transaction, for work that locks and reads before it decides. */
export async function writeIn(tx: Transaction, changes: readonly Change[]): Promise<void> {
  if (changes.length === 0) return;
  const { text, values = [] } = statementFor(changes);
  await tx.$executeRawUnsafe(text, ...values);
}
