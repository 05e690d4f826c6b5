import type { Problem } from './quote.ts';

export const stockCounterId = (productId: string): string => `stock:${productId}`;

/** What can be sold of a counter now. Null: no limit. */
export const unitsLeft = ({
  capacity,
  used,
}: {
  capacity: bigint | number | null;
  used: bigint | number;
}): number | null => (capacity === null ? null : Math.max(0, Number(capacity) - Number(used)));

export const shortage = (title: string, left: number, lineIndex: number): Problem => ({
  code: 'out_of_stock',
  field: `lines[${lineIndex}]`,
  message: left > 0 ? `Only ${left} left of ${title}.` : `${title} is out of stock.`,
});
