import { type AppliedDiscount, canonicalCode, type RejectedCode, waivesShipping } from './discounts.ts';
import type { ShippingOption } from './shipping.ts';

interface DiscountResult {
  applied: AppliedDiscount[];
  rejected: RejectedCode[];
}

/** The options among `offered` that the discount pays for. */
export function getWaivedOptions({ benefit }: AppliedDiscount, offered: readonly ShippingOption[]): ShippingOption[] {
  if (!('freeShipping' in benefit)) return [];
  const { shippingIds } = benefit;
  if (shippingIds) return offered.filter(({ id }) => shippingIds.includes(id));
  const lowestMinor = Math.min(...offered.map(({ amountMinor }) => amountMinor));
  return offered.filter(({ amountMinor }) => amountMinor === lowestMinor);
}

/** Removes each free-shipping discount that does not pay for `selected`, so that it spends no use, and rejects its code. */
export function removeUnusedWaivers(
  result: DiscountResult,
  codes: readonly string[],
  offered: readonly ShippingOption[],
  selected: ShippingOption | undefined,
): DiscountResult {
  if (!selected) return result;
  const unused = result.applied.filter(
    (discount) => waivesShipping(discount) && !getWaivedOptions(discount, offered).includes(selected),
  );
  if (unused.length === 0) return result;
  const rejected = unused.flatMap((discount): RejectedCode[] => {
    const index = codes.findIndex((typed) => canonicalCode(typed) === discount.code);
    const code = codes[index];
    if (code === undefined) return [];
    const titles = getWaivedOptions(discount, offered).map(({ title }) => `"${title}"`);
    const detail =
      titles.length > 0
        ? `pays only for the shipping option ${titles.join(' or ')}`
        : 'pays for no shipping option to this address';
    return [{ index, code, reason: 'invalid', message: `Code ${code} ${detail}.` }];
  });
  return {
    applied: result.applied.filter((discount) => !unused.includes(discount)),
    rejected: [...result.rejected, ...rejected].sort((a, b) => a.index - b.index),
  };
}
