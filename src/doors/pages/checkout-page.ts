import { displayMoney } from '../../core/display-money.ts';
import type { Line, ShippingCharge } from '../../core/quote.ts';
import type { Session } from '../../core/session.ts';
import { type Html, html } from '../../platform/html.ts';
import { approvalNotice } from './approval-notices.ts';
import { billingSection, businessSection, detailsSection, savedDetails } from './buyer-details.ts';
import { errorsFrom, savedValues } from './edits.ts';
import { balanceOf, exchangeReceipt } from './exchange.ts';
import { type Filled, form, hidden } from './form.ts';
import { conditions, itinerary } from './itinerary.ts';
import { notice, type Page, sellerName } from './page.ts';
import { payForm, paySection, timeLeft, totalOf } from './pay-section.ts';
import { receipt } from './receipt.ts';
import { travellersSection } from './travellers.ts';
import type { Visit } from './visit.ts';
import { joined } from './wording.ts';

/** What came of the form that was just sent, if it did not go through. */
export interface Feedback extends Partial<Filled> {
  notice?: string;
}

export const newTotal = (session: Session): string =>
  session.quote.exchange
    ? 'Nothing has been done yet. Check the new terms, then confirm.'
    : `The total is now ${totalOf(session)}. Nothing was charged. Check the order, then pay.`;

function setbackNotice({ session, nowMs }: Visit): string | undefined {
  const { setback } = session;
  if (setback?.code === 'price_changed') return `The price has changed. ${newTotal(session)}`;
  if (setback?.code === 'not_booked') return setback.message;
  if (setback && setback.code !== 'approval_rejected') return `The payment did not go through. ${setback.message}`;
  return approvalNotice(session, nowMs) ?? session.quote.notice;
}

function shortage({ session: { quote }, url }: Visit, line: Line, index: number): Html | undefined {
  const problem = quote.problems.find(({ field }) => field === `lines[${index}]`);
  if (!problem) return undefined;
  const removable = quote.lines.length > 1;
  const lower = html`<div class="field"><label for="quantity-${index}">Quantity</label>
    <input id="quantity-${index}" name="quantity" type="number" min="1" max="${line.quantity}" value="${line.quantity}" required>
    </div><button class="button plain">Update</button>`;
  const recheck = !removable && html`<button class="button plain" name="quantity" value="1">Check again</button>`;
  const remove =
    removable && html`<button class="button plain" name="remove" value="yes" formnovalidate>Remove</button>`;
  const controls = html`${hidden('line_id', line.id)}${line.quantity > 1 ? lower : recheck}${remove}`;
  return html`<div class="stack shortage"><p class="error">${problem.message}</p>${form(`${url}/quantity`, controls, 'inline')}</div>`;
}

function arrival({ days }: ShippingCharge): string | undefined {
  if (!days) return undefined;
  const [earliest, latest] = days;
  return `${earliest === latest ? latest : `${earliest}–${latest}`} ${latest === 1 ? 'day' : 'days'}`;
}

/** Each option is a button, so that one press both chooses it and brings the new total. */
function shippingSection({ session: { quote }, url }: Visit): Html | undefined {
  if (quote.shippingOptions.length === 0) return undefined;
  const options = quote.shippingOptions.map((option) => {
    const { id, title, carrier, totalMinor, taxMinor } = option;
    const costMinor = quote.taxIncluded ? totalMinor : totalMinor - taxMinor;
    return html`<button class="row choice" name="option_id" value="${id}" aria-pressed="${String(id === quote.shippingId)}">
      <span class="dot"></span><span class="grow">${title}<small>${joined(' · ', arrival(option), carrier)}</small></span>
      <span>${costMinor === 0 ? 'Free' : displayMoney(costMinor, quote.currency)}</span></button>`;
  });
  const choices = html`<fieldset><legend>Delivery</legend><div class="choices">${options}</div></fieldset>`;
  return html`<section id="delivery">${form(`${url}/shipping`, choices)}</section>`;
}

function overview(visit: Visit): Html {
  const { session, shop, paper, amended } = visit;
  const { exchange, problems } = session.quote;
  if (amended && exchange) {
    const { label, amount } = balanceOf(session.quote);
    return html`<h1>${label} <span class="amount">${amount}</span></h1><p class="summary">${exchange.summary}</p>
      ${exchangeReceipt(amended, session.quote, exchange)}`;
  }
  const heading = html`<h1>Pay ${sellerName(shop)} <span class="amount">${totalOf(session)}</span></h1>`;
  if (paper)
    return html`${heading}<p class="summary">${paper.headline}</p>${itinerary(paper)}${receipt(session.quote)}`;
  const provisional = problems.some(({ field }) => field.startsWith('address'));
  return html`${heading}${receipt(session.quote, (line, index) => shortage(visit, line, index))}
    ${provisional && html`<small>Delivery and tax are worked out from your address.</small>`}`;
}

/** It comes last, so that on a phone the button follows the sum. */
function afterwards({ session: { quote }, paper }: Visit): Html | undefined {
  if (!paper || !quote.exchange || quote.exchange.ends) return undefined;
  return html`<div class="stack afterwards"><h2 class="minor">Your booking afterwards</h2>${itinerary(paper)}</div>`;
}

function twoColumns(visit: Visit, message: string | undefined, sections: (Html | undefined)[]): Page {
  const { shop, paper, amended } = visit;
  // An itinerary may be taller than the window, and so must scroll with it.
  const body = html`<div class="stack ${!paper && 'overview'}">${notice(message)}${overview(visit)}</div>
    <div class="card" id="checkout">${sections}</div>${afterwards(visit)}`;
  return { title: amended ? 'Change or cancel' : 'Checkout', shop, wide: true, body };
}

function formsOf(visit: Visit, filled: Filled): (Html | undefined)[] {
  const { booking, exchange } = visit.session.quote;
  const pay = paySection(visit, filled);
  const terms = conditions(visit.paper);
  if (exchange) return exchange.ends ? [pay] : [pay, terms];
  const business = businessSection(visit, filled);
  if (!booking) return [detailsSection(visit, filled), shippingSection(visit), business, pay];
  return [travellersSection(visit, booking, filled), business, billingSection(visit, filled), terms, pay];
}

export function checkoutPage(visit: Visit, feedback: Feedback): Page {
  const { session } = visit;
  const filled = {
    values: { ...savedValues(visit), ...feedback.values },
    errors: feedback.errors ?? errorsFrom(session.quote.problems, session),
  };
  return twoColumns(visit, feedback.notice ?? setbackNotice(visit), formsOf(visit, filled));
}

/** A payment waits for the buyer, who may go on with it or give it up. */
function unfinishedPage(visit: Visit, feedback: Feedback, heading: string, text: string, goOn: Html): Page {
  const reopen = html`<button class="button plain">Change order or payment</button>
    <small class="centred">This cancels the unfinished payment.</small>`;
  return twoColumns(visit, feedback.notice, [
    visit.amended ? undefined : savedDetails(visit.session),
    html`<section>${form(`${visit.url}/reopen`, reopen)}</section>`,
    html`<section class="stack"><h2>${heading}</h2><p class="quiet">${text}</p>${goOn}${timeLeft(visit)}</section>`,
  ]);
}

export function openLinkPage(visit: Visit, feedback: Feedback): Page {
  const name = visit.session.attempt?.provider ?? '';
  const title = visit.shop.providers.get(name)?.title ?? 'the provider';
  const button = html`${hidden('provider', name)}<button class="button">Continue to pay ${totalOf(visit.session)}</button>`;
  const goOn = html`${payForm(visit, button)}<a class="centred" href="${visit.url}/return">I have already paid</a>`;
  return unfinishedPage(visit, feedback, 'Finish your payment', `A payment is open with ${title}.`, goOn);
}

export function challengePage(visit: Visit, feedback: Feedback): Page {
  const button = html`<button class="button">Confirm and pay ${totalOf(visit.session)}</button>`;
  const text = "Your card's bank wants to check that this payment is yours.";
  return unfinishedPage(visit, feedback, 'Confirm with your bank', text, form(`${visit.url}/authenticate`, button));
}
