import { contactOf, type Session } from '../../core/session.ts';
import { type Html, html } from '../../platform/html.ts';
import { type Field, type Filled, form, inputs } from './form.ts';
import type { Visit } from './visit.ts';
import { addressLines } from './wording.ts';

const ADDRESS_FIELDS: Field[] = [
  { name: 'name', label: 'Full name', autocomplete: 'name' },
  { name: 'company', label: 'Company', autocomplete: 'organization', optional: true },
  { name: 'line_one', label: 'Address', autocomplete: 'address-line1' },
  { name: 'line_two', label: 'Apartment, floor or landmark', autocomplete: 'address-line2', optional: true },
  { name: 'city', label: 'City', autocomplete: 'address-level2', half: true },
  { name: 'postal_code', label: 'Postal code', autocomplete: 'postal-code', half: true, maybe: true },
  { name: 'state', label: 'State or province', autocomplete: 'address-level1', half: true, maybe: true },
  { name: 'country', label: 'Country', autocomplete: 'country-name', half: true },
];

const BUSINESS_FIELDS: Field[] = [
  {
    name: 'gstin',
    label: 'GSTIN',
    maybe: true,
    hint: 'It goes on the tax invoice, and cannot be added after you pay.',
  },
  { name: 'business_name', label: 'Registered business name', autocomplete: 'organization', maybe: true },
];

/** The ways to reach the buyer that are worth asking for, and whether the session has each. */
export function contactFields({ session, shop }: Visit): (Field & { known: boolean })[] {
  const { email, phone } = contactOf(session);
  const providers = session.quote.totalMinor > 0 ? [...shop.providers.values()] : [];
  const titles = providers.filter(({ needs }) => needs.includes('phone')).map(({ title }) => title);
  const { booking, problems } = session.quote;
  const wanted = problems.find(({ field }) => field === 'contact.phone');
  const optional = !phone && !wanted && (titles.length === 0 || titles.length < providers.length);
  const emailHint = `For your receipt, and to see ${booking ? 'your booking' : 'tracking'} and invoices later.`;
  const onTheDay = booking && problems.length > 0 ? 'In case we need to reach you on the day.' : undefined;
  const phoneHint = titles.length > 0 ? `Needed to pay with ${titles.join(' or ')}.` : onTheDay;
  const fields: ReturnType<typeof contactFields> = [
    // Only the browser insists on it: a sale is good without one, but its order page can then never be opened.
    { name: 'email', known: Boolean(email), label: 'Email', type: 'email', autocomplete: 'email', hint: emailHint },
    {
      name: 'phone',
      known: Boolean(phone),
      label: 'Phone',
      type: 'tel',
      autocomplete: 'tel',
      hint: wanted?.message ?? phoneHint,
      optional,
    },
  ];
  return fields.filter(({ known, hint }) => known || hint);
}

const spans = (lines: (string | undefined)[]): Html[] =>
  lines.filter(Boolean).map((line) => html`<span>${line}</span>`);

export function personalLines(session: Session): Html[] {
  const { name, email, phone } = contactOf(session);
  const { address } = session.intent;
  if (session.quote.booking) return spans([email, phone]);
  return spans([...(address ? addressLines(address) : [name]), email, phone]);
}

function businessLines({ intent: { buyer } }: Session): Html[] {
  return buyer?.company?.taxId ? spans([buyer.company.name, `GSTIN ${buyer.company.taxId}`]) : [];
}

/** Who is buying and where it goes, to read only. */
export function savedDetails(session: Session): Html | undefined {
  const lines = [...personalLines(session), ...businessLines(session)];
  if (lines.length === 0) return undefined;
  return html`<section><h2>Your details</h2><address class="saved">${lines}</address></section>`;
}

/** What has been saved, which opens into its form. */
export function editor(title: string, saved: Html[], content: Html, open: boolean): Html {
  return html`<details ${open && 'open'}><summary><span class="row"><strong>${title}</strong><span class="toggle">
    <span class="when-closed">${saved.length > 0 ? 'Change' : 'Add'}</span><span class="when-open">Cancel</span></span></span>
    ${saved.length > 0 && html`<span class="saved">${saved}</span>`}</summary>${content}</details>`;
}

export const atFault = (fields: readonly Field[], { errors }: Filled) => fields.some(({ name }) => errors[name]);

/** Once nothing else is lacking, contact details that are still unknown are asked for beside the pay button instead. */
export function detailsSection(visit: Visit, filled: Filled): Html | undefined {
  const { intent, quote } = visit.session;
  const lacking = quote.problems.some(({ field }) => field.startsWith('address'));
  const address = ADDRESS_FIELDS.filter(({ name }) => name !== 'company' || intent.address?.company);
  const fields = [
    ...contactFields(visit).filter(({ known }) => known || quote.problems.length > 0),
    ...(lacking || intent.address ? address : []),
  ];
  if (fields.length === 0) return undefined;
  const button = html`<button class="button">${lacking ? 'Continue' : 'Save'}</button>`;
  const content = form(`${visit.url}/details`, html`${inputs(fields, filled)}${button}`);
  if (lacking) return html`<section class="stack"><h2>Your details</h2>${content}</section>`;
  return editor('Your details', personalLines(visit.session), content, atFault(fields, filled));
}

/** A booking needs an address only for a business's e-invoice. */
export function billingSection({ session: { intent, quote }, url }: Visit, filled: Filled): Html | undefined {
  const lacking = quote.problems.some(({ field }) => field.startsWith('address'));
  const content = form(`${url}/details`, html`${inputs(ADDRESS_FIELDS, filled)}<button class="button">Save</button>`);
  if (lacking) return html`<section class="stack"><h2>Address for the invoice</h2>${content}</section>`;
  if (!intent.address || !quote.supply?.buyerGstin) return undefined;
  return editor(
    'Address for the invoice',
    spans(addressLines(intent.address)),
    content,
    atFault(ADDRESS_FIELDS, filled),
  );
}

export function businessSection({ session, shop, url }: Visit, filled: Filled): Html | undefined {
  if (!shop.priceList.tax.gst) return undefined;
  const content = form(`${url}/business`, html`${inputs(BUSINESS_FIELDS, filled)}<button class="button">Save</button>`);
  return editor('GSTIN for a business', businessLines(session), content, atFault(BUSINESS_FIELDS, filled));
}
