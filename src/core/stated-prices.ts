import { type AppliedDiscount, canonicalCode, type RejectedCode } from './discounts.ts';
import { sum } from './money.ts';
import { type Charge, chargeOf, type Line, type Problem, type Quote, type ShippingCharge, totalOf } from './quote.ts';
import { shortage } from './stock.ts';
import { mergeTaxes, type Tax } from './tax.ts';

// Goods that somebody else has priced in full. Nothing is worked out again: their rounding stands, line by line, so a
// refund gives back just what their books say that the line cost.

interface Reduction {
  name: string;
  code?: string;
  amountMinor: number;
}

export interface StatedCharge {
  discounts: Reduction[];
  taxes: Tax[];
}

export interface StatedLine
  extends StatedCharge,
    Pick<Line, 'itemId' | 'title' | 'imageUrl' | 'options' | 'quantity' | 'unitMinor' | 'digital'> {
  /** Absent if stock is not tracked. */
  unitsLeft?: number;
}

interface StatedShipping extends StatedCharge, Pick<ShippingCharge, 'id' | 'title' | 'carrier' | 'days'> {
  priceMinor: number;
}

export interface StatedPrices {
  taxIncluded: boolean;
  lines: StatedLine[];
  shippingOptions: StatedShipping[];
  shippingId?: string;
  /** Why a code was turned down, where they say. */
  refusedCodes: Omit<RejectedCode, 'index'>[];
  problems: Problem[];
}

const amountOf = (parts: readonly Reduction[]): number => sum(parts, (part) => part.amountMinor);

const keyOf = ({ code, name }: Reduction): string => (code === undefined ? name : canonicalCode(code));

const charged = (priceMinor: number, stated: StatedCharge, taxIncluded: boolean): Charge =>
  chargeOf(priceMinor, amountOf(stated.discounts), mergeTaxes([stated]), taxIncluded);

/** One entry for each discount on the lines, and one for each on the chosen delivery. */
function discountsOf({ lines, shippingOptions, shippingId }: StatedPrices): AppliedDiscount[] {
  const named = (each: Reduction) => ({ id: keyOf(each), name: each.name, code: each.code && keyOf(each) });
  const kinds = new Map(lines.flatMap(({ discounts }) => discounts.map((each) => [keyOf(each), each] as const)));
  const offLines = Array.from(kinds, ([key, each]): AppliedDiscount => {
    const linesMinor = lines.map(({ discounts }) => amountOf(discounts.filter((other) => keyOf(other) === key)));
    return { ...named(each), benefit: { amountMinor: sum(linesMinor, Number) }, linesMinor };
  });
  const offShipping = shippingOptions.find(({ id }) => id === shippingId)?.discounts ?? [];
  const linesMinor = lines.map(() => 0);
  return offLines.concat(offShipping.map((each) => ({ ...named(each), benefit: { freeShipping: true }, linesMinor })));
}

/** A code that they neither apply nor turn down must not look as if it had worked. */
function rejectedAmong(codes: string[], applied: AppliedDiscount[], { refusedCodes }: StatedPrices): RejectedCode[] {
  return codes.flatMap((code, index) => {
    const same = (other: { code?: string }) => canonicalCode(other.code ?? '') === canonicalCode(code);
    if (code !== '' && applied.some(same)) return [];
    const { reason = 'invalid', message = `Code ${code} takes nothing off this order.` } =
      refusedCodes.find(same) ?? {};
    return { index, code, reason, message };
  });
}

interface Frame extends Pick<Quote, 'id' | 'pricedAtMs' | 'currency' | 'supplied'> {
  codes: string[];
  stepMinor: number;
}

export function quoteAsStated(prices: StatedPrices, { codes, stepMinor, ...frame }: Frame): Quote {
  const { taxIncluded, shippingId } = prices;
  const lines = prices.lines.map(({ discounts, taxes, unitsLeft: _, ...line }) => ({
    id: `li_${line.itemId}`,
    ...line,
    ...charged(line.unitMinor * line.quantity, { discounts, taxes }, taxIncluded),
  }));
  const shippingOptions = prices.shippingOptions.map(({ discounts, taxes, priceMinor, ...option }) => ({
    ...option,
    ...charged(priceMinor, { discounts, taxes }, taxIncluded),
  }));
  const priced = { taxIncluded, lines, shippingOptions, shippingId };
  const discounts = discountsOf(prices);
  const shortages = prices.lines.flatMap(({ title, quantity, unitsLeft = Infinity }, index) =>
    unitsLeft < quantity ? shortage(title, unitsLeft, index) : [],
  );
  return {
    ...frame,
    ...priced,
    ...totalOf(priced, stepMinor),
    discounts,
    rejectedCodes: rejectedAmong(codes, discounts, prices),
    needs: [],
    problems: [...shortages, ...prices.problems],
  };
}
