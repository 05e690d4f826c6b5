import { displayMoney } from '../../core/display-money.ts';
import { type Html, html } from '../../platform/html.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Inquiry } from '../../verticals/port.ts';
import type { Unavailable } from '../../verticals/supply.ts';
import type { Services } from '../door.ts';
import { type Field, type Filled, inputs, type Values } from './form.ts';
import { notice, type Page } from './page.ts';

export interface Results {
  /** What was searched for, in words. */
  heading: string;
  offers: { parts: { title: string; details: string[] }[]; totalMinor: number }[];
  /** Why there are none. */
  reason?: string;
  unavailable?: Unavailable[];
}

/** One vertical's search, as a person fills it in. */
export interface Search {
  title: string;
  fields: Field[];
  choices?(values: Values): Html;
  /** What a link from a feed leaves unsaid. */
  defaults(nowMs: number): Values;
  offeredBy(shop: Shop): boolean;
  /** Throws `Mistakes`, or a refusal that names one of the fields. */
  find(services: Services, inquiry: Inquiry, values: Values): Promise<Results>;
}

function offerRow({ parts, totalMinor }: Results['offers'][number], currency: string): Html {
  const price = html`<strong>${displayMoney(totalMinor, currency)}</strong>`;
  return html`<div class="stack">${parts.map(
    ({ title, details }, index) => html`<div><p class="row"><strong>${title}</strong>${index === 0 && price}</p>
      ${details.map((text) => html`<small>${text}</small>`)}</div>`,
  )}</div>`;
}

function offerList({ heading, offers, reason, unavailable = [] }: Results, currency: string): Html {
  const rows = offers.map((offer) => offerRow(offer, currency));
  const note = offers.length > 0 ? 'Prices as of now, for the whole party, with taxes and fees.' : reason;
  const missing = unavailable.map(({ message }) => html`<p class="quiet">${message}</p>`);
  return html`<div><h2>${heading}</h2><p class="quiet">${note}</p>${missing}</div>${rows}`;
}

function howToBook({ name, feeds }: Shop): Html {
  return html`<section class="stack"><h2>How to book</h2>
    <p class="quiet">Ask your AI assistant to book with ${name}, and tell it which offer you want. It shows you the final
      price before you pay. Nothing is reserved until then.</p>
    ${feeds.site_url && html`<a class="button plain" href="${feeds.site_url}">Or book on the ${name} site</a>`}</section>`;
}

export function searchPage(shop: Shop, search: Search, filled: Filled, results?: Results): Page {
  const body = html`<form class="stack" method="get"><h1>${search.title}</h1>${notice(filled.errors.form)}
      ${inputs(search.fields, filled)}${search.choices?.(filled.values)}<button class="button">Search</button></form>
    <div class="card">${results && offerList(results, shop.priceList.currency)}${howToBook(shop)}</div>`;
  return { title: search.title, shop, wide: true, body };
}
