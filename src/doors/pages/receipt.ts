import { displayMoney } from '../../core/display-money.ts';
import type { Line, Quote } from '../../core/quote.ts';
import { type ReceiptRow, receiptRows } from '../../core/receipt.ts';
import { type Entry, entriesOf } from '../../orders/papers/statement.ts';
import { type Html, html } from '../../platform/html.ts';
import { joined } from './wording.ts';

const MAX_UNFOLDED = 8;

function lineRow(line: Line, currency: string): Html {
  const { title, imageUrl, options = [], quantity, unitMinor } = line;
  const each = quantity > 1 && `${displayMoney(unitMinor, currency)} each`;
  const about = joined(' · ', ...options.map(({ name, value }) => `${name}: ${value}`), `Qty ${quantity}`, each);
  return html`<div class="row">${imageUrl && html`<img src="${imageUrl}" alt="">`}
    <div class="grow">${title}<small>${about}</small></div><div>${displayMoney(unitMinor * quantity, currency)}</div></div>`;
}

const totalRow = ({ kind, label, amount }: ReceiptRow): Html =>
  html`<div class="row ${kind}"><dt>${label}</dt><dd>${amount}</dd></div>`;

export function entryList(entries: readonly Entry[], currency: string, name: string): Html {
  const rows = entries.map(
    ({
      label,
      note,
      amountMinor,
    }) => html`<li class="row"><div class="grow">${label}${note && html`<small>${note}</small>`}</div>
      <div>${displayMoney(amountMinor, currency)}</div></li>`,
  );
  return html`<ul class="stack entries" aria-label="${name}">${rows}</ul>`;
}

/** A long list is folded away, since the totals say what most buyers want to know. */
function bookingLines(quote: Quote): Html {
  const entries = entriesOf(quote);
  const list = entryList(entries, quote.currency, 'Items');
  if (entries.length <= MAX_UNFOLDED) return list;
  return html`<details class="more"><summary>The price, item by item</summary>${list}</details>`;
}

/** Lines and totals, with nothing about the buyer. `beneath` may add to each line. */
export function receipt(quote: Quote, beneath?: (line: Line, index: number) => Html | undefined): Html {
  const { lines, currency } = quote;
  const totals = html`<dl class="stack totals">${receiptRows(quote).map(totalRow)}</dl>`;
  if (quote.booking) return html`${bookingLines(quote)}${totals}`;
  const rows = lines.map(
    (line, index) => html`<li class="stack">${lineRow(line, currency)}${beneath?.(line, index)}</li>`,
  );
  return html`<ul class="stack lines" aria-label="Items">${rows}</ul>${totals}`;
}
