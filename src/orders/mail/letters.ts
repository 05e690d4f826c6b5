import { displayMoney } from '../../core/display-money.ts';
import { type Order, type OrderRefund, paidMinor, type RefundShare } from '../../core/order.ts';
import type { Line, Quote } from '../../core/quote.ts';
import { receiptRows } from '../../core/receipt.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Paper } from '../../verticals/port.ts';
import { type Entry, entriesOfShares } from '../papers/statement.ts';

export interface Row {
  label: string;
  note?: string;
  amount: string;
  /** The one total that matters. */
  main?: boolean;
}

export interface Option {
  summary: string;
  action: string;
  url: string;
}

/** What a mail says, apart from how it looks. */
export interface Letter {
  subject: string;
  heading: string;
  opening: string;
  code?: string;
  options?: Option[];
  /** A letter that sets a booking out also has its PDF attached. */
  paper?: Paper;
  lines: Row[];
  totals: Row[];
}

const rowIn =
  (currency: string) =>
  (label: string, amountMinor: number): Row => ({ label, amount: displayMoney(amountMinor, currency) });

export const entryRows = (entries: Entry[], currency: string): Row[] =>
  entries.map(({ label, note, amountMinor }) => ({ ...rowIn(currency)(label, amountMinor), note }));

export const totalRows = (quote: Quote): Row[] =>
  receiptRows(quote).map(({ kind, label, amount }) => ({ label, amount, main: kind === 'total' }));

function nameOf({ title, options = [] }: Line, quantity: number): string {
  const unsaid = options.map(({ value }) => value).filter((value) => !title.includes(value));
  const name = unsaid.length > 0 ? `${title} (${unsaid.join(', ')})` : title;
  return quantity > 0 ? `${quantity} × ${name}` : name;
}

export function confirmationLetter(shop: Shop, { sale: { quote } }: Order): Letter {
  const row = rowIn(quote.currency);
  return {
    subject: `Your order from ${shop.name} is confirmed`,
    heading: 'Thank you for your order',
    opening: 'Your order is confirmed. You can follow it on its own page.',
    lines: quote.lines.map((line) => row(nameOf(line, line.quantity), line.unitMinor * line.quantity)),
    totals: totalRows(quote),
  };
}

export function refundLetter(shop: Shop, order: Order, refund: OrderRefund): Letter {
  const { quote } = order.sale;
  const row = rowIn(quote.currency);
  const amount = displayMoney(refund.amountMinor, quote.currency);
  const unitRow = ({ lineId, quantity, amountMinor }: RefundShare) => {
    const line = quote.lines.find(({ id }) => id === lineId);
    return row(line ? nameOf(line, quantity) : 'Shipping', amountMinor);
  };
  return {
    subject: `${shop.name} has refunded ${amount}`,
    heading: 'Your refund is on its way',
    opening: `We have sent ${amount} back the way you paid, with any tax. Your bank may take some days to show it.`,
    lines: quote.booking
      ? entryRows(entriesOfShares(order, refund.shares), quote.currency)
      : refund.shares.map(unitRow),
    totals: [row('Order total', paidMinor(order)), { label: 'This refund', amount, main: true }],
  };
}
