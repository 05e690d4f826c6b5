import type { Transaction } from '../platform/database/database.ts';

/** Locks the row of `shopId`, if there is one, until `tx` ends. Checkouts only read the row, and do not wait. */
export async function lockShop(tx: Transaction, shopId: string): Promise<void> {
  await tx.$executeRaw`SELECT FROM shops WHERE id = ${shopId} FOR NO KEY UPDATE`;
}
