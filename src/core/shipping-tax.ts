import { spread, sum } from './money.ts';
import { type Charge, chargeOf, type ShippingCharge } from './quote.ts';
import { areSameComponents, mergeTaxes, type TaxComponent } from './tax.ts';

/** A line that is shipped, with those of its tax components that also apply to shipping. */
export interface ShippedLine {
  quantity: number;
  amountMinor: number;
  discountMinor: number;
  components: TaxComponent[];
}

/** The shipped lines that have the same components, and their weight in the shipping charge. */
export interface ShippingShare {
  components: TaxComponent[];
  weight: number;
}

/** In order of preference. The first that is not zero for the whole order is used. */
const WEIGHT_FUNCTIONS: ((line: ShippedLine) => number)[] = [
  (line) => line.amountMinor - line.discountMinor,
  (line) => line.amountMinor,
  (line) => line.quantity,
];

/** Groups `lines` by their components, in proportion to their value after discounts. */
export function getShippingShares(lines: readonly ShippedLine[]): ShippingShare[] {
  const getWeight = WEIGHT_FUNCTIONS.find((candidate) => sum(lines, candidate) > 0);
  const shares: ShippingShare[] = [];
  for (const line of lines) {
    const weight = getWeight?.(line) ?? 0;
    const share = shares.find(({ components }) => areSameComponents(components, line.components));
    if (share) share.weight += weight;
    else if (weight > 0) shares.push({ components: line.components, weight });
  }
  return shares;
}

/** Splits a shipping amount into one taxable part for each share. */
export function splitShipping(amountMinor: number, waived: boolean, shares: readonly ShippingShare[]) {
  const weights = shares.map(({ weight }) => weight);
  const amountsMinor = shares.length === 1 ? [amountMinor] : spread(amountMinor, weights);
  return shares.map(({ components }, index) => {
    const partMinor = amountsMinor[index] ?? 0;
    return { amountMinor: partMinor, discountMinor: waived ? partMinor : 0, components };
  });
}

/** Adds up the parts of a shipping charge, and keeps them if there are several. */
export function mergeShippingParts(parts: Charge[]): Charge & Pick<ShippingCharge, 'parts'> {
  if (parts.length === 1) return parts[0] as Charge;
  const baseMinor = sum(parts, (part) => part.baseMinor);
  const discountMinor = sum(parts, (part) => part.discountMinor);
  return { ...chargeOf(baseMinor, discountMinor, mergeTaxes(parts), false), parts };
}
