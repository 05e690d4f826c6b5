import { applyDiscounts, type Discount } from '../core/discounts.ts';
import { sum } from '../core/money.ts';
import type { Pass } from './context.ts';
import { note } from './report.ts';

type Line = Parameters<typeof applyDiscounts>[2]['lines'][number];

/** A feed has one price for an item, so it can carry only what every buyer gets on every unit. */
const fitsInAPrice = ({ code, benefit, minSubtotalMinor, maxUses }: Discount): boolean =>
  code === undefined && 'ratePpm' in benefit && minSubtotalMinor === 0 && maxUses === undefined;

/** Prices one unit as a session would. */
export function promotedPrice(pass: Pass): (line: Line) => number {
  const { currency, discounts } = pass.shop.priceList;
  const { nowMs } = pass;
  const shown = discounts.filter(fitsInAPrice);
  const ahead = shown.flatMap(({ startsAtMs = 0, endsAtMs = 0 }) => [startsAtMs, endsAtMs]).filter((ms) => ms > nowMs);
  pass.pricesHoldUntilMs = Math.min(pass.pricesHoldUntilMs, ...ahead);

  // A product that no discount names need not be held against every list of names.
  const general = shown.filter(({ products }) => !products);
  const named = new Set(shown.flatMap(({ products = [] }) => products));
  return (line) => {
    const candidates = named.has(line.itemId) || named.has(line.groupId ?? '') ? shown : general;
    if (candidates.length === 0) return line.amountMinor;
    const { applied } = applyDiscounts(candidates, [], { lines: [line], currency, nowMs, usedUp: () => false });
    return line.amountMinor - sum(applied, ({ linesMinor }) => linesMinor[0] ?? 0);
  };
}

export function noteHiddenDiscounts({ shop, nowMs, report }: Pass): void {
  for (const discount of shop.priceList.discounts) {
    if (!fitsInAPrice(discount) && nowMs < (discount.endsAtMs ?? Infinity)) {
      note(report, 'discount_not_shown', discount.name);
    }
  }
}
