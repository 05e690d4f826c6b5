import { bookingOf, type OrderStatus, statusOf } from '../../core/order.ts';
import { selectedShipping } from '../../core/quote.ts';
import { contactOf } from '../../core/session.ts';
import { INVOICE_TITLES } from '../../orders/invoices/content.ts';
import type { Invoice } from '../../orders/invoices/invoices.ts';
import { displayRupees } from '../../orders/invoices/rupees.ts';
import { type Html, html } from '../../platform/html.ts';
import type { Paper } from '../../verticals/port.ts';
import { savedDetails } from './buyer-details.ts';
import { type Filled, form, inputs } from './form.ts';
import { conditions, itinerary } from './itinerary.ts';
import { disruption, history, STEPS, section, type Viewing } from './order-history.ts';
import { type Page, sellerName } from './page.ts';
import { receipt } from './receipt.ts';
import { formatDay } from './wording.ts';

export interface OrderView extends Viewing {
  url: string;
  /** The booking as it stands. It names nobody until the visitor is confirmed. */
  paper?: Paper;
  /** Empty until the visitor is confirmed. */
  documents: Invoice[];
}

const HEADINGS: Record<OrderStatus, string> = {
  confirmed: 'Your order is confirmed',
  processing: 'Your order is being prepared',
  shipped: 'Your order is on its way',
  delivered: 'Your order has been delivered',
  canceled: 'This order was cancelled',
};

function progress(status: OrderStatus): Html {
  const at = Object.keys(STEPS).indexOf(status);
  const steps = Object.values(STEPS).map(
    (label, index) =>
      html`<li class="${index <= at && 'reached'}" ${index === at && html`aria-current="step"`}>${label}</li>`,
  );
  return html`<ol class="steps" aria-label="Progress">${steps}</ol>`;
}

function personal({ order, url, documents }: OrderView): Html {
  const links = documents.map(
    ({
      id,
      kind,
      number,
      totalMinor,
    }) => html`<li><a href="${url}/documents/${id}">${INVOICE_TITLES[kind]} ${number} (PDF)</a>
      <small>${displayRupees(totalMinor)}</small></li>`,
  );
  const trace = html`<li><a href="${url}/trace">Record of what was asked and done (JSON)</a></li>`;
  return html`${savedDetails(order.sale)}${section('Documents', [...links, trace])}`;
}

function pass({ order, url }: OrderView, paper: Paper): Html {
  const live = order.canceledAtMs === undefined;
  return html`<section class="stack"><div><h2 class="minor">Confirmation code</h2>
    <p class="code">${bookingOf(order)?.confirmationCode}</p></div>
    ${live && html`<a class="button" href="${url}/booking">Download ${paper.kind.toLowerCase()} (PDF)</a>`}</section>`;
}

function gate({ order, shop, url, paper }: OrderView, filled: Filled): Html {
  const ofBooking = paper && `your confirmation code, travellers and ${paper.kind.toLowerCase()}`;
  const what = ofBooking ?? 'your address, tracking numbers and documents';
  const field = { name: 'email', label: 'Email', type: 'email', autocomplete: 'email' } as const;
  const content = contactOf(order.sale).email
    ? html`<p class="quiet">To see ${what}, enter the email address on this order.</p>
        ${form(url, html`${inputs([field], filled)}<button class="button">Show my details</button>`)}`
    : html`<p class="quiet">This order has no email address to check, so ${what} are not shown here.
        ${sellerName(shop)} can send them if you quote the order's number.</p>`;
  return html`<section class="stack"><h2>Your details</h2>${content}</section>`;
}

const placed = ({ order, shop }: OrderView): Html =>
  html`<small>Placed on ${formatDay(order.sale.updatedAtMs, shop)}, with the number<br>${order.id}</small>`;

function bookingPage(view: OrderView, paper: Paper, filled: Filled): Page {
  const { order, shop, confirmed } = view;
  const live = order.canceledAtMs === undefined;
  const news = disruption(view);
  const heading = news ? 'We have had to change your booking' : 'Your booking is confirmed';
  const payment = html`<section class="stack"><h2>${order.changes ? 'As first booked' : 'Payment'}</h2>${receipt(order.sale.quote)}</section>`;
  const body = html`<div class="stack"><h1>${live ? heading : 'This booking was cancelled'}</h1>
    <p>${paper.headline}</p>${placed(view)}${news}${live && itinerary(paper)}</div>
    <div class="card">${confirmed ? pass(view, paper) : gate(view, filled)}${history(view)}${payment}
    ${confirmed && personal(view)}${live && conditions(paper)}</div>`;
  return { title: 'Your booking', shop, wide: true, body };
}

export function orderPage(view: OrderView, filled: Filled = { values: {}, errors: {} }): Page {
  const { order, shop, paper } = view;
  if (paper) return bookingPage(view, paper, filled);
  const { quote } = order.sale;
  const status = statusOf(order);
  const body = html`<div class="stack"><h1>${HEADINGS[status]}</h1>${placed(view)}
    ${status !== 'canceled' && selectedShipping(quote) && progress(status)}${receipt(quote)}</div>
    <div class="card">${history(view)}${view.confirmed ? personal(view) : gate(view, filled)}</div>`;
  return { title: 'Your order', shop, wide: true, body };
}
