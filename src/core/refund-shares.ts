import { spread, sum } from './money.ts';
import {
  creditedLineIds,
  type LineQuantity,
  type Order,
  type RefundShare,
  salesOf,
  spentShares,
  unitsOf,
} from './order.ts';
import { type Quote, selectedShipping } from './quote.ts';
import { mergeTaxes, type Tax } from './tax.ts';

// Every share is cut from what is left of its line, so the last one takes the remainder and the sums come out exact.
// `stepMinor` is the provider's: every amount here is a multiple of it, so that any choice of lines can be sent.

const spreadInSteps = (amountMinor: number, weights: readonly number[], stepMinor: number): number[] =>
  spread(amountMinor / stepMinor, weights).map((steps) => steps * stepMinor);

const amountsOf = (parts: readonly { amountMinor: number }[]): number[] => parts.map((part) => part.amountMinor);

export const totalOfShares = (parts: readonly { amountMinor: number }[]): number =>
  sum(parts, (part) => part.amountMinor);

const withAmounts = (taxes: readonly Tax[], amounts: readonly number[]): Tax[] =>
  taxes.map((tax, index) => ({ ...tax, amountMinor: amounts[index] ?? 0 }));

/** What each line and the shipping really paid. Rounding comes off the price, and off the tax only when that runs out. */
function paidShares(quote: Quote, stepMinor: number): RefundShare[] {
  const shipping = selectedShipping(quote);
  const charges = [...quote.lines, ...(shipping ? [{ ...shipping, id: undefined, quantity: 0 }] : [])];
  const totals = charges.map((charge) => charge.totalMinor);
  const paid = spreadInSteps(quote.totalMinor + (quote.exchange?.appliedMinor ?? 0), totals, stepMinor);
  return charges.map(({ id, quantity, taxes, taxMinor }, index) => {
    const amountMinor = paid[index] ?? 0;
    const taxesMinor = spread(Math.min(taxMinor, amountMinor), amountsOf(taxes));
    return { lineId: id, quantity, amountMinor, taxes: withAmounts(taxes, taxesMinor) };
  });
}

/** What is left of each line and of the shipping, after the changes and the refunds that stand. */
export function remainingShares(order: Order, stepMinor: number): RefundShare[] {
  const spent = spentShares(order);
  const shares = salesOf(order).flatMap(({ quote }) => paidShares(quote, stepMinor));
  return shares.map((paid) => deduct(paid, spent));
}

function deduct(paid: RefundShare, spent: readonly RefundShare[]): RefundShare {
  const gone = spent.filter((share) => share.lineId === paid.lineId);
  const taxesGone = gone.flatMap(({ taxes }) => taxes.map((tax) => ({ ...tax, amountMinor: -tax.amountMinor })));
  return {
    ...paid,
    quantity: paid.quantity - sum(gone, (share) => share.quantity),
    amountMinor: paid.amountMinor - totalOfShares(gone),
    taxes: mergeTaxes([paid, { taxes: taxesGone }]),
  };
}

/** Whether the units, the amount and each tax of every share are still left to refund. */
export function areSharesRefundable(order: Order, shares: readonly RefundShare[], stepMinor: number): boolean {
  return remainingShares(order, stepMinor)
    .map((left) => deduct(left, shares))
    .every(
      ({ quantity, amountMinor, taxes }) =>
        Math.min(quantity, amountMinor - totalOfShares(taxes), ...amountsOf(taxes)) >= 0,
    );
}

/** A piece of what is left of one line, with its part of each tax. */
function cut(
  { lineId, taxes, amountMinor: leftMinor }: RefundShare,
  amountMinor: number,
  quantity: number,
): RefundShare {
  const parts = spread(amountMinor, [...amountsOf(taxes), leftMinor - totalOfShares(taxes)]);
  return { lineId, quantity, amountMinor, taxes: withAmounts(taxes, parts) };
}

export const hasSubstance = (share: RefundShare): boolean => share.amountMinor > 0 || share.quantity > 0;

/** In proportion to what is left of each. */
function sharesAmong(remaining: RefundShare[], amountMinor: number, stepMinor: number): RefundShare[] {
  const amounts = spreadInSteps(amountMinor, amountsOf(remaining), stepMinor);
  return remaining.map((left, index) => cut(left, amounts[index] ?? 0, 0)).filter(hasSubstance);
}

/**
 * A bare amount falls on every line, and on shipping. But it first pays what a failed refund has left owing on lines
 * that were given back: taken from the others, it would lower what those are worth when their own turn comes.
 */
export function sharesOfAmount(order: Order, amountMinor: number, stepMinor: number): RefundShare[] {
  const credited = creditedLineIds(order);
  const remaining = remainingShares(order, stepMinor);
  const owing = remaining.filter(({ lineId }) => credited.has(lineId));
  const standing = remaining.filter(({ lineId }) => !credited.has(lineId));
  const owingMinor = Math.min(amountMinor, totalOfShares(owing));
  return [...sharesAmong(owing, owingMinor, stepMinor), ...sharesAmong(standing, amountMinor - owingMinor, stepMinor)];
}

/** So much of the shares, and the rest of them. The units go with the rest, unless no money is left there. */
export function splitShares(
  shares: RefundShare[],
  amountMinor: number,
  stepMinor: number,
): [part: RefundShare[], rest: RefundShare[]] {
  if (amountMinor === totalOfShares(shares)) return [shares, []];
  const part = sharesAmong(shares, amountMinor, stepMinor);
  return [part, shares.map((share) => deduct(share, part)).filter(hasSubstance)];
}

export function sharesOfUnits(remaining: RefundShare[], units: LineQuantity[], stepMinor: number): RefundShare[] {
  return remaining.flatMap((left) => {
    const quantity = left.lineId === undefined ? 0 : unitsOf(units, left.lineId);
    if (quantity === 0) return [];
    const steps = (BigInt(left.amountMinor / stepMinor) * BigInt(quantity)) / BigInt(left.quantity);
    return cut(left, Number(steps) * stepMinor, quantity);
  });
}
