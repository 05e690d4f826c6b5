import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { FastifyReply } from 'fastify';
import { countryName } from '../../core/places.ts';
import { Html, html } from '../../platform/html.ts';
import { shipped } from '../../platform/shipped.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Services } from '../door.ts';
import { extendContentSecurityPolicy } from '../http/headers.ts';
import { type Icon, icon } from './icons.ts';
import { paletteOf } from './palette.ts';
import { joined } from './wording.ts';

export interface Page {
  title: string;
  /** Absent where the link leads nowhere. */
  shop?: Shop;
  /** Two columns, where there is room. */
  wide?: boolean;
  body: Html;
  /** A scheme besides the web's that a form may end up at, such as a desktop app's. */
  formLeadsTo?: string;
  refresh?: { afterSeconds: number; url: string };
}

const STYLESHEET = readFileSync(shipped('assets/pages.css'), 'utf8');
const NO_BRAND = '#1f2937';

const LINK_TITLES: Record<string, string> = {
  terms_of_use: 'Terms',
  privacy_policy: 'Privacy',
  return_policy: 'Returns',
  shipping_policy: 'Shipping',
  contact_us: 'Contact',
  support: 'Support',
};

export const sellerName = ({ seller, name }: Shop): string => seller?.legal_name ?? name;

export const notice = (text: string | undefined) =>
  text && html`<p class="notice" role="alert">${icon('alert')}<span>${text}</span></p>`;

/** The head of a page that has one thing to say. */
export const outcome = (emblem: Icon, heading: string, text: string, ...rest: (Html | false | undefined)[]): Html =>
  html`<div class="stack outcome"><span class="emblem ${emblem}">${icon(emblem)}</span>
    <h1>${heading}</h1><p class="quiet">${text}</p>${rest}</div>`;

function masthead({ name, brand, terms }: Shop): Html {
  const mark = brand.logo_url
    ? html`<img src="${brand.logo_url}" alt="">`
    : html`<span class="mark" aria-hidden="true">${[...name][0]}</span>`;
  return html`${mark}<span>${name}</span>${!terms.live && html`<span class="badge">Test mode</span>`}`;
}

function smallPrint(shop: Shop): Html {
  const { address, email, phone } = shop.seller ?? {};
  const town = address && joined(', ', address.city, joined(' ', address.state, address.postal_code));
  const place = address && joined(', ', address.line_one, address.line_two, town, countryName(shop.country));
  const links = Object.entries(shop.terms.links).map(
    ([type, url]) => html`<li><a href="${url}">${LINK_TITLES[type]}</a></li>`,
  );
  return html`<footer><p>Sold by <strong>${sellerName(shop)}</strong>, the seller of record.</p>
    ${place && html`<p>${joined(' · ', place, email, phone)}</p>`}
    ${links.length > 0 && html`<ul>${links}</ul>`}</footer>`;
}

function styleOf(shop: Shop | undefined): string {
  const { brand, ink, accent } = paletteOf(shop?.brand.color ?? NO_BRAND);
  return `:root{--brand:${brand};--ink:${ink};--accent:${accent}}${STYLESHEET}`;
}

const render = ({ title, shop, wide, body }: Page, style: string): Html => html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${joined(' · ', title, shop?.name)}</title><link rel="icon" href="data:,"><style>${new Html(style)}</style></head>
<body class="${wide ? 'wide' : 'narrow'}"><header>${shop && masthead(shop)}</header>
<main>${body}</main>${shop && smallPrint(shop)}</body></html>`;

export function sendPage({ sandbox }: Services, reply: FastifyReply, page: Page): FastifyReply {
  const style = styleOf(page.shop);
  const web = sandbox ? ['https:', 'http:'] : ['https:'];
  extendContentSecurityPolicy(reply, {
    styleSrc: [`'sha256-${hash('sha256', style, 'base64')}'`],
    imgSrc: ['data:', ...web],
    baseUri: ["'none'"],
    // This also governs every redirect that follows a form, and a provider's or an issuer's host is not known before.
    formAction: ["'self'", ...new Set([...web, page.formLeadsTo ?? 'https:'])],
  });
  if (page.refresh) reply.header('refresh', `${page.refresh.afterSeconds}; url=${page.refresh.url}`);
  return reply.type('text/html; charset=utf-8').send(render(page, style).markup);
}
