import { displayMoney } from '../../core/display-money.ts';
import { type Exchange, feeOf, purposeOf } from '../../core/exchange.ts';
import type { Order } from '../../core/order.ts';
import type { Quote } from '../../core/quote.ts';
import type { Session } from '../../core/session.ts';
import { statementOf } from '../../orders/papers/statement.ts';
import { type Html, html } from '../../platform/html.ts';
import { entryList } from './receipt.ts';

/** What the buyer is about to pay, or to get back. */
export function balanceOf({ totalMinor, exchange, currency }: Quote): { label: string; amount: string } {
  const refundMinor = exchange?.refundMinor ?? 0;
  const label = refundMinor > 0 || exchange?.ends ? 'Your refund' : 'To pay';
  return { label: totalMinor > 0 ? 'To pay' : label, amount: displayMoney(totalMinor + refundMinor, currency) };
}

export function exchangeReceipt(order: Order, quote: Quote, exchange: Exchange): Html {
  const { label, amount } = balanceOf(quote);
  const groups = statementOf(order, quote, exchange).groups.map(
    ({ heading, entries }) => html`<h2 class="minor">${heading}</h2>${entryList(entries, quote.currency, heading)}`,
  );
  const noFee = feeOf(quote) === 0 && html`<div class="row"><dt>Fee</dt><dd>None</dd></div>`;
  return html`${groups}<dl class="stack totals">${noFee}<div class="row total"><dt>${label}</dt><dd>${amount}</dd></div></dl>
    ${groups.length > 0 && html`<small>Amounts include tax.</small>`}`;
}

/** The words on the button that commits it. */
export function commitLabel(session: Session): string {
  const { totalMinor, exchange } = session.quote;
  const { amount } = balanceOf(session.quote);
  const part = purposeOf(session) === 'cancellation' ? 'Cancel this part' : 'Change booking';
  const deed = exchange?.ends ? 'Cancel booking' : part;
  if (totalMinor > 0) return `${deed} and pay ${amount}`;
  if (exchange?.refundMinor) return `${deed} and refund ${amount}`;
  return purposeOf(session) === 'change' ? `${deed} at no cost` : `${deed} with no refund`;
}
