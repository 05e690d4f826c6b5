import { type Html, html } from '../../platform/html.ts';
import { waitingWords } from './approval-notices.ts';
import { challengePage, checkoutPage, type Feedback, openLinkPage } from './checkout-page.ts';
import type { Icon } from './icons.ts';
import { outcome, type Page, sellerName } from './page.ts';
import { totalOf } from './pay-section.ts';
import { qrCode } from './qr-code.ts';
import { receipt } from './receipt.ts';
import type { Visit } from './visit.ts';

const RETURN_PACE = { afterSeconds: 2, times: 45 };
const APPROVAL_PACE = { afterSeconds: 10, times: 180 };
const SCAN_PACE = { afterSeconds: 5, times: 180 };

const START_AGAIN = 'To buy these items, start again where you got this link.';
const IF_PAID = 'If you have just paid, this page will show your order once the payment is confirmed.';

const button = (url: string, label: string, kind = '') => html`<a class="button ${kind}" href="${url}">${label}</a>`;

/** These pages say nothing about the buyer: the link outlives the session, in chats and in browser histories. */
const card = (visit: Visit, title: string, head: Html): Page => ({
  title,
  shop: visit.shop,
  body: html`<div class="card">${head}${!visit.amended && html`<div class="stack">${receipt(visit.session.quote)}</div>`}</div>`,
});

const statement = (visit: Visit, emblem: Icon, heading: string, text: string, ...rest: (Html | false)[]): Page =>
  card(visit, heading, outcome(emblem, heading, text, ...rest));

/** Has a page reload itself for a while. `count` is how often it has, and is all that a query string can tell us. */
function following(url: string, count: number, { afterSeconds, times }: typeof RETURN_PACE) {
  if (count >= times) return { control: button(url, 'Check again') };
  return {
    refresh: { afterSeconds, url: `${url}?checks=${count + 1}` },
    control: html`<small>This page updates by itself. <a href="${url}?checks=${times}">Pause</a></small>`,
  };
}

function undecidedPage(visit: Visit, count: number, heading: string, text: string, wayBack: boolean): Page {
  const { refresh, control } = following(`${visit.url}/return`, count, RETURN_PACE);
  const back = wayBack && button(visit.url, 'Back to checkout', 'plain');
  return { ...statement(visit, 'waiting', heading, text, control, back), refresh };
}

/** It reloads the checkout's own address, which is the checkout again once the approver has answered. */
function waitingPage(visit: Visit, count: number): Page {
  const { refresh, control } = following(visit.url, count, APPROVAL_PACE);
  const text = waitingWords(visit.session, visit.nowMs);
  return { ...statement(visit, 'waiting', 'Waiting for approval', text, control), refresh };
}

function completedPage(visit: Visit): Page {
  const { session, shop } = visit;
  const paid = session.quote.totalMinor > 0;
  const text = paid ? `${sellerName(shop)} has your payment of ${totalOf(session)}.` : 'There was nothing to pay.';
  const { booking, exchange } = session.quote;
  const what = booking ? 'booking' : 'order';
  const view = button(visit.orderUrl, `View your ${what}`);
  if (!exchange) return statement(visit, 'done', `Thank you, your ${what} is confirmed`, text, view);
  const heading = exchange.ends ? 'Your booking is cancelled' : 'Your booking has changed';
  return statement(
    visit,
    'done',
    heading,
    exchange.refundMinor > 0 ? 'Your booking shows how the refund is going.' : text,
    view,
  );
}

/** The page for the session's own link. */
export function currentPage(visit: Visit, feedback: Feedback = {}, count = 0): Page {
  switch (visit.stage) {
    case 'open':
      return checkoutPage(visit, feedback);
    case 'awaiting_payment':
      return openLinkPage(visit, feedback);
    case 'authentication_required':
      return challengePage(visit, feedback);
    case 'in_progress':
      return undecidedPage(
        visit,
        count,
        'Your payment is in progress',
        'We are waiting for your bank. There is no need to pay again.',
        false,
      );
    case 'pending_approval':
      return waitingPage(visit, count);
    case 'lapsing':
      return undecidedPage(visit, count, 'This checkout has expired', `${IF_PAID} ${START_AGAIN}`, false);
    case 'completed':
      return completedPage(visit);
    case 'canceled':
      return endedPage(visit, 'This checkout was cancelled');
    case 'expired':
      return endedPage(visit, 'This checkout has expired');
    case 'overtaken':
      return endedPage(visit, 'Your booking has changed since this offer');
    case 'revoked':
      return visit.session.attempt
        ? undecidedPage(visit, count, 'This checkout is no longer available', IF_PAID, false)
        : endedPage(visit, 'This checkout is no longer available');
  }
}

function endedPage(visit: Visit, heading: string): Page {
  const refund = 'and any late payment will be refunded.';
  if (!visit.amended) return statement(visit, 'ended', heading, `No order was made, ${refund} ${START_AGAIN}`);
  const view = button(visit.orderUrl, 'View your booking');
  return statement(visit, 'ended', heading, `This offer was not taken up, ${refund}`, view);
}

/** What came of paying, by our own records. */
export function returnPage(visit: Visit, count: number): Page {
  const { stage, session, url } = visit;
  if (stage === 'awaiting_payment' || stage === 'authentication_required') {
    const text = `${IF_PAID} If you have not, you can go back.`;
    return undecidedPage(visit, count, 'Waiting for your payment', text, true);
  }
  if (stage !== 'open' || session.setback?.code === 'approval_rejected') return currentPage(visit, {}, count);
  const { setback } = session;
  const back = button(url, 'Back to checkout');
  return setback && setback.code !== 'price_changed'
    ? statement(
        visit,
        'alert',
        setback.code === 'not_booked' ? 'It could not be confirmed' : 'The payment did not go through',
        setback.message,
        back,
      )
    : statement(visit, 'ended', 'This order has not been paid', 'Any late payment will be refunded.', back);
}

/** The open link as a QR code, for a buyer whose UPI app is on another device. */
export async function scanPage(visit: Visit, count: number): Promise<Page> {
  const link = visit.session.attempt?.url;
  if (visit.stage !== 'awaiting_payment' || !link) return returnPage(visit, 0);
  const { refresh, control } = following(`${visit.url}/scan`, count, SCAN_PACE);
  const head = html`<div class="stack outcome"><h1>Scan to pay ${totalOf(visit.session)}</h1>
    <p class="quiet">Point your phone's camera at the code, then pay with any UPI app.</p>
    ${await qrCode(link, 'QR code of the payment link')}${control}
    ${button(link, 'Pay on this computer instead', 'plain')}<a href="${visit.url}">Back to checkout</a></div>`;
  return { ...card(visit, 'Scan to pay', head), refresh };
}
