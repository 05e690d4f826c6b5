import { displayMoney } from '../../core/display-money.ts';
import type { Exchange } from '../../core/exchange.ts';
import { sum } from '../../core/money.ts';
import { linesOf, type Order, type RefundShare, type Remedy } from '../../core/order.ts';
import type { Quote } from '../../core/quote.ts';

/** One row of a booking's receipt, on a page or in a mail. */
export interface Entry {
  label: string;
  /** What it is made of: "2 × ₹4,000.00 + ₹3,000.00". */
  note?: string;
  amountMinor: number;
}

type Priced = [title: string, amountMinor: number];

const MAX_PRICES_NOTED = 3;

function noteOn(amounts: number[], currency: string): string {
  const prices = [...new Set(amounts)];
  const [least, most] = [Math.min(...prices), Math.max(...prices)];
  const times = (count: number, priceMinor: number) => `${count}\u00a0×\u00a0${displayMoney(priceMinor, currency)}`;
  // Tax is spread over the lines to the last minor unit, so equal prices can end up one apart.
  if (most - least === 1) return `${amounts.length} at about ${displayMoney(most, currency)}`;
  if (prices.length > MAX_PRICES_NOTED) {
    return `${amounts.length} at ${displayMoney(least, currency)} to ${displayMoney(most, currency)}`;
  }
  return prices.map((price) => times(amounts.filter((amount) => amount === price).length, price)).join(' + ');
}

/** A part's title says what it is and then, after a last comma, for whom or when. Those alike share a row. */
function gathered(parts: readonly Priced[], currency: string): Entry[] {
  const alike = new Map<string, [Priced, ...Priced[]]>();
  for (const part of parts.filter(([, amountMinor]) => amountMinor > 0)) {
    const what = part[0].replace(/, [^,]*$/, '');
    alike.set(what, [part, ...(alike.get(what) ?? [])]);
  }
  return Array.from(alike, ([what, [[title, amountMinor], ...earlier]]) => {
    if (earlier.length === 0) return { label: title, amountMinor };
    const amounts = [amountMinor, ...earlier.map(([, amount]) => amount)].reverse();
    return { label: what, note: noteOn(amounts, currency), amountMinor: sum(amounts, Number) };
  });
}

/** At their prices before discount, as on any receipt. */
export const entriesOf = ({ lines, currency }: Quote): Entry[] =>
  gathered(
    lines.map(({ title, unitMinor, quantity }) => [title, unitMinor * quantity]),
    currency,
  );

export function entriesOfShares(order: Order, shares: readonly RefundShare[]): Entry[] {
  const titles = new Map<string | undefined, string>(linesOf(order).map(({ id, title }) => [id, title]));
  return gathered(
    shares.map(({ lineId, amountMinor }) => [titles.get(lineId) ?? '', amountMinor]),
    order.sale.quote.currency,
  );
}

/** A change or a cancellation. Every amount has its tax in it, so what is new less what is given back is the balance. */
interface Statement {
  groups: { heading: string; entries: Entry[] }[];
  /** Below zero for a refund. */
  balanceMinor: number;
}

export function statementOf(order: Order, quote: Quote, { credits, refundMinor }: Exchange): Statement {
  const charged = (fee: boolean) =>
    gathered(
      quote.lines.filter((line) => Boolean(line.fee) === fee).map((line) => [line.title, line.totalMinor]),
      quote.currency,
    );
  const givenBack = entriesOfShares(order, credits).map((entry) => ({ ...entry, amountMinor: -entry.amountMinor }));
  const rounding = quote.roundingMinor > 0 ? [{ label: 'Rounding', amountMinor: -quote.roundingMinor }] : [];
  const groups = [
    { heading: 'Given back', entries: givenBack },
    { heading: 'New', entries: [...charged(false), ...rounding] },
    { heading: 'Fees', entries: charged(true) },
  ];
  return { groups: groups.filter(({ entries }) => entries.length > 0), balanceMinor: quote.totalMinor - refundMinor };
}

/** The words of the link to a disruption's option. */
export const actionOf = ({ kind, refundMinor }: Remedy, currency: string): string =>
  `Review this ${kind}${refundMinor > 0 ? `, with ${displayMoney(refundMinor, currency)} back` : ''}`;
