import { Refusal } from '../core/refusal.ts';
import type { ShopDocument } from '../shops/document.ts';

/** The built-in simulators keep their ledgers in one process's memory, so a sandbox with workers has none. */
export function withoutSimulators(shopId: string, document: ShopDocument): ShopDocument {
  const accounts = [...Object.values(document.payments), ...Object.values(document.suppliers)];
  if (accounts.length > 0 && accounts.every(({ api_base }) => api_base)) return document;
  const message = `${shopId} needs the sandbox's simulators, which serve one process. Start it without --workers.`;
  throw new Refusal('invalid', 'invalid', message);
}
