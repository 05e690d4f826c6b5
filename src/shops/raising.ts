import type { Transaction } from '../platform/database/database.ts';
import type { PublicDocument } from './document.ts';

/**
 * Makes every process decide its next call afresh, and fails the commits that are under way. It also locks the shop's
 * row, so that writers who call this first take turns.
 */
export async function raiseVersion(tx: Transaction, id: string): Promise<PublicDocument> {
  const data = { version: { increment: 1 } };
  return JSON.parse((await tx.shop.update({ where: { id }, data, select: { document: true } })).document);
}
