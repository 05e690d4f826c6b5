import type { Callers, Credential } from '../authority/callers.ts';
import type { Happening, Order } from '../core/order.ts';
import type { Job } from '../platform/outbox.ts';
import type { Platform } from '../platform/platform.ts';
import type { Shop } from '../shops/shop.ts';
import type { Shops } from '../shops/shops.ts';
import type { Vertical } from '../verticals/port.ts';

interface News {
  happening: Happening;
  /** As the happening leaves it. */
  order: Order;
  shop: Shop;
  /** The key that made the sale. */
  key: Credential;
}

/** Says what must follow from a change to an order: an event, a mail, an invoice. It runs on every sale, without I/O. */
export type Follower = (news: News) => Job[];

/** Everything that a use case about an order may touch. */
export interface OrderContext extends Platform {
  shops: Shops;
  callers: Callers;
  followers: Follower[];
  verticals: Vertical[];
}

/** The jobs to stage in the commit that records a happening. Read it before any transaction opens. */
export async function followersOf(
  { shops, callers, followers }: OrderContext,
  sale: Order['sale'],
): Promise<(happening: Happening, order: Order) => Job[]> {
  const shop = shops.guess(sale.shopId) ?? (await shops.read(sale.shopId));
  const key = await callers.credential(sale.keyId);
  return (happening, order) =>
    ([] as Job[]).concat(...followers.map((follow) => follow({ happening, order, shop, key })));
}
