import type { Payer } from '../../authority/directory.ts';
import type { ApprovalRecord } from '../../checkout/policy/approval-records.ts';
import { isOfDuplicate } from '../../core/approvals.ts';
import { displayMoney } from '../../core/display-money.ts';
import { lossOf, purposeOf } from '../../core/exchange.ts';
import type { Order } from '../../core/order.ts';
import type { Reason } from '../../core/policy.ts';
import { contactOf } from '../../core/session.ts';
import { type Html, html } from '../../platform/html.ts';
import { utcTime } from '../../platform/time.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Paper } from '../../verticals/port.ts';
import { exchangeReceipt } from './exchange.ts';
import { type Filled, form, inputs } from './form.ts';
import type { Icon } from './icons.ts';
import { conditions, itinerary } from './itinerary.ts';
import { notice, outcome, type Page } from './page.ts';
import { receipt } from './receipt.ts';
import { addressLines, joined } from './wording.ts';

export interface ApprovalView {
  approval: ApprovalRecord;
  shop: Shop;
  url: string;
  people: Payer[];
  /** The booking that would be bought or changed to, or the one that would be given up. */
  paper?: Paper;
  /** The order that it would change or cancel. */
  amended?: Order;
}

type Fact = [label: string, text: string | Html | false | undefined];

const facts = (rows: Fact[]): Html =>
  html`<dl class="facts">${rows.map(([label, text]) => text && html`<div><dt>${label}</dt><dd>${text}</dd></div>`)}</dl>`;

const section = (heading: string, content: Html): Html =>
  html`<section class="stack"><h2>${heading}</h2>${content}</section>`;

function overview({ approval: { session }, paper, amended }: ApprovalView): Html {
  const { quote } = session;
  const money = (amountMinor: number) => displayMoney(amountMinor, quote.currency);
  const lossMinor = lossOf(quote);
  const stake = lossMinor > 0 ? 'that forfeits' : 'for';
  const heading = html`<h1>A ${purposeOf(session)} ${stake} <span class="amount">${money(lossMinor || quote.totalMinor)}</span></h1>`;
  const trip = paper && itinerary(paper);
  if (!amended || !quote.exchange) {
    return html`${heading}${paper && html`<p class="summary">${paper.headline}</p>`}${trip}${receipt(quote)}`;
  }
  const sums = facts([
    ['Lost for good', lossMinor > 0 && money(lossMinor)],
    ['Refunded', quote.totalMinor === 0 && money(quote.exchange.refundMinor)],
    ['More to pay', quote.totalMinor > 0 && money(quote.totalMinor)],
  ]);
  const when = quote.exchange.ends ? 'What would be given up' : 'The booking afterwards';
  return html`${heading}<p class="summary">${quote.exchange.summary}</p>${sums}
    ${exchangeReceipt(amended, quote, quote.exchange)}<h2 class="minor">${when}</h2>${trip}`;
}

function whoAsks({ approval, people }: ApprovalView): Html {
  const { askedBy, session } = approval;
  const { address, amends, buyer } = session.intent;
  const { booking } = session.quote;
  const costCentres = [...new Set(people.map(({ costCentre }) => costCentre))];
  return facts([
    ['Assistant', html`<bdi>${askedBy.name}</bdi>`],
    ['Acting for', askedBy.email],
    [people.length > 1 ? 'Travellers' : 'Traveller', booking && people.map(({ name }) => name).join(', ')],
    ['Cost centre', joined(', ', ...costCentres)],
    ['Deliver to', !booking && address && addressLines(address).join(', ')],
    ["Buyer's email", !isOfDuplicate(approval) && contactOf(session).email],
    ['Invoice to', joined(', ', buyer?.company?.name, buyer?.company?.taxId)],
    ['Booking', amends && booking?.confirmationCode],
  ]);
}

function ground({ message, rule }: Reason): Html {
  const source = joined(', ', `Rule ${rule.id}`, rule.effective_from && `in force since ${rule.effective_from}`);
  return html`<li>${message}<small>“${rule.text}” ${source}.</small></li>`;
}

function whyAsked({ reasons, justification }: ApprovalRecord): Html {
  const words =
    justification &&
    html`<figure class="quoted"><figcaption><small>The assistant's own words. Nobody has checked them.</small></figcaption>
      <blockquote><bdi>${justification}</bdi></blockquote></figure>`;
  return html`<ul class="stack">${reasons.map(ground)}</ul>${words}`;
}

function decisionForm({ approval: { session, toleranceMinor, expiresAtMs }, url }: ApprovalView, filled: Filled): Html {
  const slack = toleranceMinor > 0 && `, or one within ${displayMoney(toleranceMinor, session.quote.currency)} of it`;
  const note = { name: 'note', label: 'Note', optional: true, hint: 'Whoever asked can read it.' };
  // A first button that is disabled keeps Enter in the note from approving.
  const controls = html`<button disabled hidden></button>${inputs([note], filled)}
    <button class="button" name="decision" value="approve">Approve</button>
    <button class="button plain" name="decision" value="reject">Reject</button>`;
  return html`<p class="quiet">Approving lets it go ahead once, at this price${slack}, until ${utcTime(expiresAtMs)}.
    Nothing is charged or cancelled by this page.</p>${form(`${url}/decision`, controls)}`;
}

function ending({ status, decision, approver, expiresAtMs }: ApprovalRecord): [Icon, string, string] | undefined {
  const decided =
    decision && `${decision.by === approver ? 'You' : 'The shop'} ${status} it on ${utcTime(decision.atMs)}.`;
  switch (status) {
    case 'pending':
      return undefined;
    case 'approved':
      return ['done', 'Approved', `${decided} That lets it go ahead once, until ${utcTime(expiresAtMs)}.`];
    case 'rejected':
      return ['ended', 'Rejected', `${decided} It cannot go ahead.`];
    case 'withdrawn':
      return ['ended', 'This request was withdrawn', 'It changed or ended before you decided. There is nothing to do.'];
    case 'expired':
      return ['ended', 'This request has expired', 'Nobody decided in time, so it was not approved.'];
  }
}

export function approvalPage(view: ApprovalView, filled: Filled = { values: {}, errors: {} }): Page {
  const { approval, shop, paper } = view;
  const grounds = html`${section('Who asks', whoAsks(view))}${section('Why you are asked', whyAsked(approval))}`;
  const ended = ending(approval);
  if (ended) {
    const [emblem, title, text] = ended;
    const { quote } = approval.session;
    const cost = view.amended && quote.exchange ? exchangeReceipt(view.amended, quote, quote.exchange) : receipt(quote);
    const body = html`<div class="card">${outcome(emblem, title, text)}<div class="stack">${cost}</div></div>`;
    return { title, shop, body };
  }
  const terms = !approval.session.quote.exchange?.ends && conditions(paper);
  const body = html`<div class="stack">${notice(filled.errors.decision)}${overview(view)}</div>
    <div class="card">${grounds}${terms}${section('Your decision', decisionForm(view, filled))}</div>`;
  return { title: 'Approve or reject', shop, wide: true, body };
}
