import { displayMoney } from './display-money.ts';
import { sum } from './money.ts';
import { formatTaxLabel, type Quote, selectedShipping, type Total, totalsOf } from './quote.ts';

export interface ReceiptRow extends Pick<Total, 'kind' | 'label'> {
  amount: string;
}

/** Leaves out the rows that say nothing: a subtotal that repeats the items, and no tax. */
function telling(totals: Total[]): Total[] {
  const discounted = totals.some(({ kind }) => kind === 'items_discount');
  return totals.filter(({ kind, amountMinor }) => (kind === 'subtotal' ? discounted : kind !== 'tax' || amountMinor));
}

/** Gives each tax a row of its own. India's GST keeps its one row, and its invoice shows the components. */
function splitTaxRow(quote: Quote, totals: Total[]): Total[] {
  if (quote.supply?.state) return totals;
  return totals.flatMap(
    (total) =>
      total.components?.map((tax) => ({
        kind: total.kind,
        label: formatTaxLabel(tax),
        amountMinor: tax.amountMinor,
      })) ?? total,
  );
}

/** Where prices include tax, the rows show them as the labels do, and the tax follows the total. */
function asLabelled(quote: Quote, totals: Total[]): Total[] {
  const linesMinor = sum(quote.lines, (line) => line.taxMinor);
  const taxesMinor: Partial<Record<Total['kind'], number>> = {
    items: linesMinor,
    subtotal: linesMinor,
    shipping: selectedShipping(quote)?.taxMinor,
  };
  const rows = totals.map(({ kind, label, amountMinor }) => ({
    kind,
    label: kind === 'items' ? 'Items' : kind === 'tax' ? `${label}, included` : label,
    amountMinor: amountMinor + (taxesMinor[kind] ?? 0),
  }));
  return rows.sort((a, b) => Number(a.kind === 'tax') - Number(b.kind === 'tax'));
}

function amountOf({ kind, amountMinor }: Total, currency: string): string {
  if (kind === 'shipping' && amountMinor === 0) return 'Free';
  return displayMoney(kind.endsWith('discount') ? -amountMinor : amountMinor, currency);
}

/** The totals as a buyer reads them, on a page or in a mail. */
export function receiptRows(quote: Quote): ReceiptRow[] {
  const rows = splitTaxRow(quote, totalsOf(quote));
  const totals = telling(quote.taxIncluded ? asLabelled(quote, rows) : rows);
  const labelOf = ({ kind, label }: Total) => (kind === 'items' && quote.booking ? 'Price' : label);
  return totals.map((total) => ({ kind: total.kind, label: labelOf(total), amount: amountOf(total, quote.currency) }));
}
