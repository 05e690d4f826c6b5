import type { Product } from '../../platform/database/generated/client.ts';

export type { Product };

/** Variants are found together, under their group's id. A product without options is a family by itself. */
export const familyOf = ({ id, groupId }: Pick<Product, 'id' | 'groupId'>): string => groupId ?? id;

export const optionsOf = (product: Pick<Product, 'options'>) => product.options as { name: string; value: string }[];

export interface Prices extends Pick<Product, 'saleStartsAt' | 'saleEndsAt'> {
  priceMinor: bigint | number;
  salePriceMinor: bigint | number | null;
}

/** The sale price between its dates, and otherwise the regular one. */
export function priceAt({ priceMinor, salePriceMinor, saleStartsAt, saleEndsAt }: Prices, nowMs: number): number {
  const onSale = nowMs >= (saleStartsAt?.getTime() ?? 0) && nowMs < (saleEndsAt?.getTime() ?? Infinity);
  return Number((onSale ? salePriceMinor : null) ?? priceMinor);
}
