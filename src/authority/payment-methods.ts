import type { PaymentMethod } from '../platform/database/generated/client.ts';
import type { Platform } from '../platform/platform.ts';
import { actorOf } from './bindings.ts';
import type { Caller } from './callers.ts';
import { entryAt } from './directory.ts';

export const STORED_PREFIX = 'card';

export const isStoredMethod = (token: string): boolean => token.startsWith(`${STORED_PREFIX}_`);

/** A traveller's own, through a credential that acts for them; and the company's, where it names them or the key. */
export async function usableMethods(platform: Platform, { key, shop }: Caller): Promise<PaymentMethod[]> {
  const email = actorOf(key);
  const groups = (await entryAt(platform, shop.id, email))?.groups ?? [];
  const ours = { ownerEmail: null, OR: [{ credentials: { has: key.id } }, { groups: { hasSome: groups } }] };
  return platform.prisma.paymentMethod.findMany({
    where: { shopId: shop.id, removedAt: null, OR: email ? [{ ownerEmail: email }, ours] : [ours] },
    orderBy: { id: 'asc' },
  });
}
