import { formatMoney } from '../../core/money.ts';
import type { Options } from '../admin-client.ts';
import { list } from '../listing.ts';

export interface Product {
  id: string;
  title: string;
  price: number;
  currency: string;
  stock: number | null;
  on_hand: number | null;
  committed: number;
  oldest_unshipped_order: { created_at: string } | null;
  active: boolean;
}

export const products = (query: string | undefined, options: Options) =>
  list<Product>(
    '/products',
    options,
    ({ id, title, price, currency, stock, on_hand, committed, oldest_unshipped_order: oldest, active }) => ({
      id,
      price: formatMoney(price, currency),
      stock: active ? (stock ?? 'not tracked') : 'withdrawn',
      on_hand: on_hand ?? '',
      committed: oldest ? `${committed} since ${oldest.created_at.slice(0, 10)}` : committed,
      title,
    }),
    { query },
  );
