import { Refusal } from '../core/refusal.ts';
import type { Transaction } from '../platform/database/database.ts';
import type { Shop } from './shop.ts';

/**
 * For a transaction that stores prices which were parsed in the currency of `shop`. Call it after `lockShop`, so that a
 * later change of currency waits, finds the prices and is refused.
 */
export async function checkCurrencyUnchanged(tx: Transaction, shop: Shop): Promise<void> {
  const [{ currency }] = await tx.$queryRaw<[{ currency: string }]>`
    SELECT document::json ->> 'currency' AS currency FROM shops WHERE id = ${shop.id}`;
  const expected = shop.priceList.currency;
  if (currency === expected) return;
  const message = `The shop's currency changed from ${expected} to ${currency} during the upload, so nothing was saved. Send prices in ${currency}.`;
  throw new Refusal('conflict', 'currency_changed', message);
}
