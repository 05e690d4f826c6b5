import { displayMoney } from '../../core/display-money.ts';
import type { Quote } from '../../core/quote.ts';
import { contactOf, type Session } from '../../core/session.ts';
import type { PaymentProvider } from '../../payments/port.ts';
import { type Html, html } from '../../platform/html.ts';
import { MINUTE_MS } from '../../platform/time.ts';
import { type Losses, lossesOf } from '../../verticals/supplied-flights/losses.ts';
import { contactFields } from './buyer-details.ts';
import { commitLabel } from './exchange.ts';
import { type Filled, form, hidden, inputs } from './form.ts';
import type { Visit } from './visit.ts';

export const totalOf = ({ quote }: Session): string => displayMoney(quote.totalMinor, quote.currency);

function providerChoice({ session, shop }: Visit, picked: string | undefined): Html {
  // In India, most buyers look for UPI first.
  const rank = ({ upi }: PaymentProvider) => (upi && session.quote.currency === 'inr' ? 0 : 1);
  const providers = [...shop.providers.values()].sort((a, b) => rank(a) - rank(b));
  const usable = ({ needs }: PaymentProvider) => needs.every((name) => contactOf(session)[name]);
  const chosen = shop.providers.get(picked ?? '') ?? providers.find(usable) ?? providers[0];
  if (providers.length === 1) {
    return html`${hidden('provider', chosen?.name)}<p class="quiet">${chosen?.methods}, on ${chosen?.title}'s secure page.</p>`;
  }
  const options = providers.map(
    (provider) => html`<label class="row choice">
      <input class="dot" type="radio" name="provider" value="${provider.name}" ${provider === chosen && 'checked'}>
      <span class="grow">${provider.title}<small>${provider.methods}</small></span></label>`,
  );
  return html`<fieldset class="choices" aria-label="Pay with">${options}</fieldset>`;
}

export const payForm = ({ session, url }: Visit, content: Html): Html =>
  form(`${url}/pay`, html`${hidden('quote_id', session.quote.id)}${content}`);

export function timeLeft({ session, nowMs }: Visit): Html {
  const minutes = Math.ceil((session.expiresAtMs - nowMs) / MINUTE_MS);
  const hours = Math.floor(minutes / 60);
  const left = hours > 48 ? `${Math.floor(hours / 24)} days` : minutes > 120 ? `${hours} hours` : `${minutes} min`;
  return html`<small class="centred">This ${session.quote.exchange ? 'offer' : 'checkout'} ends in ${left}.</small>`;
}

function whatIsLacking({ problems, booking, exchange }: Quote): string {
  const soldOut = problems.find(({ code }) => code === 'out_of_stock');
  if (soldOut) return booking ? soldOut.message : 'Some of this order is not in stock.';
  // A change has no form to put its problems beside.
  return problems.find(({ field }) => exchange || field.startsWith('lines'))?.message ?? 'Complete your details first.';
}

function forgoing({ url }: Visit, { seats, addons }: Losses): Html {
  const lost = [
    ...seats.map((seat) => `seat ${seat}`),
    ...(addons > 0 ? [addons > 1 ? `${addons} add-ons` : 'an add-on'] : []),
  ];
  const button = html`<button class="button">Continue without ${seats.length + addons > 1 ? 'them' : 'it'}</button>`;
  return html`<p class="error" role="alert">The airline no longer has ${lost.join(', ')} for you. The total leaves that out.</p>
    ${form(`${url}/forgo`, button)}`;
}

function withoutPayment({ exchange }: Quote): string {
  if (!exchange) return 'There is nothing to pay.';
  const refund = exchange.refundMinor > 0 ? 'The refund goes back the way you paid.' : 'There is nothing to pay.';
  return `${refund} This cannot be undone.`;
}

export function paySection(visit: Visit, filled: Filled): Html {
  const { session } = visit;
  const { quote } = session;
  const free = quote.totalMinor === 0;
  const heading = html`<h2>${quote.exchange && free ? 'Confirm' : 'Payment'}</h2>`;
  const losses = !quote.exchange && lossesOf(session);
  if (losses) return html`<section class="stack">${heading}${forgoing(visit, losses)}</section>`;
  if (quote.problems.length > 0) {
    const button = html`<button class="button" disabled>${quote.exchange ? 'Confirm' : 'Pay'}</button>`;
    const waiting = html`<p class="quiet">${whatIsLacking(quote)}</p>${button}`;
    return html`<section class="stack">${heading}${payForm(visit, waiting)}</section>`;
  }
  const label = quote.exchange ? commitLabel(session) : free ? 'Place order' : `Pay ${totalOf(session)}`;
  const means = free
    ? html`<p class="quiet">${withoutPayment(quote)}</p>`
    : providerChoice(visit, filled.values.provider);
  const unknown = contactFields(visit).filter(({ known }) => !known);
  const keep = quote.exchange && html`<a class="centred" href="${visit.orderUrl}">Back to your booking</a>`;
  return html`<section class="stack pay">${heading}<p class="quiet unsaved">Save or cancel your change first.</p>
    ${payForm(visit, html`${means}${inputs(unknown, filled)}<button class="button">${label}</button>${keep}${timeLeft(visit)}`)}</section>`;
}
