import { displayMoney } from '../../core/display-money.ts';
import { feeOf, openDisruption } from '../../core/exchange.ts';
import type { Fulfillment, Order, OrderChange, OrderRefund, Remedy } from '../../core/order.ts';
import { actionOf } from '../../orders/papers/statement.ts';
import { type Html, html } from '../../platform/html.ts';
import type { Shop } from '../../shops/shop.ts';
import { notice } from './page.ts';
import { formatDay, joined } from './wording.ts';

/** An order, as one visitor may see it. */
export interface Viewing {
  order: Order;
  shop: Shop;
  /** Whether the visitor has shown that they know the order's email address. */
  confirmed: boolean;
  nowMs: number;
  linkTo(remedy: Remedy): string;
}

export const STEPS = { confirmed: 'Confirmed', processing: 'Preparing', shipped: 'Shipped', delivered: 'Delivered' };

const REFUND_WORDS: Record<OrderRefund['status'], string> = {
  pending: 'Refund on its way',
  succeeded: 'Refunded',
  failed: 'Refund failed',
};

export const section = (title: string, rows: Html[]) =>
  rows.length > 0 && html`<section class="stack"><h2>${title}</h2><ul class="stack">${rows}</ul></section>`;

function parcel({ order, shop, confirmed }: Viewing, fulfillment: Fulfillment): Html {
  const { status, lines, carrier, trackingNumber, trackingUrl, atMs } = fulfillment;
  const titleOf = (lineId: string) => order.sale.quote.lines.find(({ id }) => id === lineId)?.title;
  const contents = lines.map(({ id, quantity }) => `${quantity} × ${titleOf(id)}`).join(', ');
  // A carrier's page shows where a parcel is going.
  const tracking =
    confirmed &&
    (trackingUrl
      ? html`<a href="${trackingUrl}">Track ${trackingNumber ?? 'this parcel'}</a>`
      : trackingNumber && html`Tracking number ${trackingNumber}`);
  return html`<li>${joined(' · ', STEPS[status], carrier)}<small>${formatDay(atMs, shop)} · ${contents}</small>
    ${tracking && html`<p class="tracking">${tracking}</p>`}</li>`;
}

const refundRow = ({ status, amountMinor, atMs }: OrderRefund, currency: string, shop: Shop): Html =>
  html`<li class="row"><div class="grow">${REFUND_WORDS[status]}<small>${formatDay(atMs, shop)}</small></div>
    <div>${status === 'failed' ? html`<s>${displayMoney(amountMinor, currency)}</s>` : displayMoney(amountMinor, currency)}</div></li>`;

/** Its summary may name a traveller. */
function changeRow({ shop, confirmed }: Viewing, { kind, quote, atMs }: OrderChange): Html {
  const money = (label: string, amountMinor = 0) =>
    amountMinor > 0 && `${label} ${displayMoney(amountMinor, quote.currency)}`;
  const amounts = [
    money('Fee', feeOf(quote)),
    money('Paid', quote.totalMinor),
    money('Refund', quote.exchange?.refundMinor),
  ];
  const what = confirmed ? quote.exchange?.summary : kind === 'change' ? 'Change' : 'Cancellation';
  return html`<li>${what}<small>${joined(' · ', formatDay(atMs, shop), joined(' · ', ...amounts) || 'No charge')}</small></li>`;
}

export function history(view: Viewing): Html {
  const { order, shop } = view;
  const parcels = order.fulfillments.map((fulfillment) => parcel(view, fulfillment));
  const changes = (order.changes ?? []).map((change) => changeRow(view, change));
  const refunds = order.refunds.map((refund) => refundRow(refund, order.sale.quote.currency, shop));
  return html`${section('Delivery', parcels)}${section('Changes', changes)}${section('Refunds', refunds)}`;
}

/** What the shop has had to change, until the buyer has answered it. */
export function disruption({ order, confirmed, nowMs, linkTo }: Viewing): Html | undefined {
  const open = openDisruption(order);
  if (!open) return undefined;
  // An order's link gets forwarded, and an option's link can cancel the trip.
  if (!confirmed) return html`${notice(`${open.notice} Enter your email address to see your free options.`)}`;
  const options = open.remedies
    .filter(({ expiresAtMs }) => nowMs < expiresAtMs)
    .map(
      (remedy) => html`<li><a class="choice option" href="${linkTo(remedy)}">${remedy.summary}
        <strong>${actionOf(remedy, order.sale.quote.currency)}</strong></a></li>`,
    );
  return html`<div class="stack">${notice(open.notice)}${section('Your options, at no cost', options)}</div>`;
}
