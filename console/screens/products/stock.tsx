import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Item } from '../../api/client.ts';
import { Stacked, When } from '../../parts/text.tsx';
import { count } from '../../parts/words.ts';

type Product = Item<'GET {s}/products'>;

export function AvailableStock({ stock, on_hand }: Product): ReactNode {
  if (stock === null) return <small>Untracked</small>;
  return <Stacked under={on_hand !== stock && `${count(on_hand ?? 0)} on hand`}>{count(stock)}</Stacked>;
}

/** Links to the oldest order, so that a merchant who does not mark orders shipped sees what holds the stock. */
export function CommittedStock({ committed, oldest_unshipped_order: oldest }: Product): ReactNode {
  if (!oldest) return null;
  const link = (
    <Link href={`/orders/${oldest.id}`}>
      oldest <When at={oldest.created_at} />
    </Link>
  );
  return <Stacked under={link}>{count(committed)}</Stacked>;
}
