import { formatMoney, portion, spread, sum, WHOLE_PPM } from './money.ts';

export type Benefit = { ratePpm: number } | { amountMinor: number } | FreeShipping;

interface FreeShipping {
  freeShipping: true;
  /** The options that it pays for. Absent: the cheapest that serves the address. */
  shippingIds?: string[];
}

export interface Discount {
  id: string;
  name: string;
  /** In upper case. A discount without a code applies by itself. */
  code?: string;
  benefit: Benefit;
  /** Item ids or group ids. Absent: everything. */
  products?: string[];
  minSubtotalMinor: number;
  startsAtMs?: number;
  endsAtMs?: number;
  maxUses?: number;
  /** Two codes apply together only if both are combinable. */
  combinable: boolean;
}

export interface AppliedDiscount extends Pick<Discount, 'id' | 'name' | 'code' | 'benefit'> {
  /** What it takes off each line. Free shipping takes nothing off them. */
  linesMinor: number[];
}

export interface RejectedCode {
  index: number;
  code: string;
  reason:
    | 'invalid'
    | 'expired'
    | 'already_applied'
    | 'combination_disallowed'
    | 'minimum_not_met'
    | 'usage_limit_reached';
  message: string;
}

interface Basket {
  lines: { itemId: string; groupId?: string; amountMinor: number; digital: boolean; fixed?: boolean }[];
  currency: string;
  nowMs: number;
  usedUp(discount: Discount): boolean;
}

type Objection = [RejectedCode['reason'], string];

export const canonicalCode = (typed: string): string => typed.trim().toUpperCase();

export const discountCounterId = (discountId: string): string => `discount:${discountId}`;

/** The discounts that these codes could bring into play. */
export function candidates(discounts: readonly Discount[], codes: readonly string[]): Discount[] {
  const wanted = codes.map(canonicalCode);
  return discounts.filter(({ code }) => code === undefined || wanted.includes(code));
}

export const waivesShipping = ({ benefit }: Pick<Discount, 'benefit'>): boolean => 'freeShipping' in benefit;

function covers(discount: Discount, { itemId, groupId, digital, fixed }: Basket['lines'][number]): boolean {
  if (fixed || (digital && waivesShipping(discount))) return false;
  return discount.products?.some((id) => id === itemId || id === groupId) ?? true;
}

function objectionTo(discount: Discount, basket: Basket): Objection | undefined {
  if (basket.nowMs < (discount.startsAtMs ?? 0)) return ['invalid', 'is not valid yet'];
  if (basket.nowMs >= (discount.endsAtMs ?? Infinity)) return ['expired', 'has expired'];
  if (basket.usedUp(discount)) return ['usage_limit_reached', 'has been used up'];
  if (!basket.lines.some((line) => covers(discount, line))) return ['invalid', 'does not apply to these items'];
  if (sum(basket.lines, (line) => line.amountMinor) < discount.minSubtotalMinor) {
    return ['minimum_not_met', `needs an order of at least ${formatMoney(discount.minSubtotalMinor, basket.currency)}`];
  }
  return undefined;
}

function clashWith(accepted: readonly Discount[], discount: Discount): Objection | undefined {
  if (accepted.includes(discount)) return ['already_applied', 'is already applied'];
  const rival = accepted.find((other) => other.code !== undefined && !(other.combinable && discount.combinable));
  return rival && ['combination_disallowed', `cannot be combined with ${rival.code}`];
}

function amountOff(benefit: Benefit, coveredMinor: number): number {
  if ('ratePpm' in benefit) return portion(coveredMinor, benefit.ratePpm, WHOLE_PPM);
  return 'amountMinor' in benefit ? Math.min(benefit.amountMinor, coveredMinor) : 0;
}

/** Automatic discounts come first, then codes in the order given. Each works on what the earlier ones left. */
export function applyDiscounts(
  discounts: readonly Discount[],
  codes: readonly string[],
  basket: Basket,
): { applied: AppliedDiscount[]; rejected: RejectedCode[] } {
  const accepted = discounts.filter((discount) => discount.code === undefined && !objectionTo(discount, basket));
  const rejected: RejectedCode[] = [];
  codes.forEach((code, index) => {
    const discount = discounts.find((candidate) => candidate.code === canonicalCode(code));
    const objection: Objection | undefined = discount
      ? (objectionTo(discount, basket) ?? clashWith(accepted, discount))
      : ['invalid', 'is not valid'];
    if (objection) rejected.push({ index, code, reason: objection[0], message: `Code ${code} ${objection[1]}.` });
    else if (discount) accepted.push(discount);
  });

  let lines = basket.lines;
  const applied = accepted.map((discount): AppliedDiscount => {
    const { id, name, code, benefit } = discount;
    const covered = lines.map((line) => (covers(discount, line) ? line.amountMinor : 0));
    const linesMinor = spread(amountOff(benefit, sum(covered, Number)), covered);
    lines = lines.map((line, index) => ({ ...line, amountMinor: line.amountMinor - (linesMinor[index] ?? 0) }));
    return { id, name, code, benefit, linesMinor };
  });
  return { applied, rejected };
}
