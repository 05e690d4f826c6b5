import { button, callTool, draw, el, joined, money, openLink, shop, start } from './host.js';
import { sheetFor } from './payment-sheet.js';
import { legRow, stayRow } from './travel.js';

const STATUSES = {
  not_ready_for_payment: 'Needs details',
  ready_for_payment: 'Not paid yet',
  awaiting_payment: 'Not paid yet',
  authentication_required: 'Waiting for your bank',
  pending_approval: 'Waiting for approval',
  in_progress: 'Payment under way',
  completed: 'Confirmed',
  canceled: 'Canceled',
  expired: 'Expired',
};

const ENDED = ['completed', 'canceled', 'expired'];

const row = (className, label, amount) => el('li', `row ${className}`, el('span', '', label), el('span', '', amount));

const isWorthARow = ({ type, amount }, _index, [items]) =>
  type === 'total' || (amount !== 0 && !(type === 'subtotal' && amount === items.amount));

function totalRow({ type, display_text: label, amount }) {
  const off = type.endsWith('discount') && amount > 0;
  return row(type === 'total' ? 'total' : 'quiet', label, `${off ? '−' : ''}${money(amount)}`);
}

const nameOf = ({ first_name, last_name }) => [first_name, last_name].filter(Boolean).join(' ');

function bookedLeg({ segments, carrier, fare, addons = [] }) {
  const seats = segments.flatMap((segment) => Object.values(segment.seats ?? {})).join(', ');
  return legRow(segments, carrier, fare, seats && `Seats ${seats}`, ...addons.map(({ name }) => name));
}

function contentsOf({ itinerary, passengers, lines }) {
  if (!itinerary) return lines.map(({ title, price }) => row('', title, price));
  const trip = itinerary.legs?.filter(({ segments }) => segments.length > 0).map(bookedLeg) ?? [stayRow(itinerary)];
  return [...trip, el('p', 'quiet', joined(passengers.map(nameOf)))].map((part) => el('li', '', part));
}

async function payInSheet(checkout, sheet) {
  await window.openai.requestCheckout(sheet);
  await refresh(checkout);
}

async function refresh({ checkout_session_id }) {
  show(await callTool('check_payment_status', { checkout_session_id }));
}

function actionsFor(checkout, sheet) {
  const { status, order, payment_url: link } = checkout;
  if (order) return [button('View order', 'primary', () => openLink(order.order_url))];
  if (ENDED.includes(status)) return [];
  const verb = status.endsWith('ready_for_payment') ? 'Review and pay' : 'Open checkout';
  return [
    sheet && button(`Pay ${checkout.total_display}`, 'primary', () => payInSheet(checkout, sheet)),
    link && button(sheet ? 'Pay another way' : verb, sheet ? '' : 'primary', () => openLink(link)),
    button('Check payment', '', () => refresh(checkout)),
  ];
}

function show(checkout, sheet) {
  const { status, order, totals, messages } = checkout;
  const problems = messages.filter(({ type }) => type !== 'info');
  draw(
    el(
      'header',
      'row',
      el('h1', '', shop.shop),
      el('span', order ? 'badge good' : 'badge', STATUSES[status] ?? status),
    ),
    order?.confirmation_code && el('p', '', 'Confirmation code ', el('strong', '', order.confirmation_code)),
    el('ul', 'stack', contentsOf(checkout)),
    el('ul', 'totals', totals.filter(isWorthARow).map(totalRow)),
    problems.length > 0 && el('ul', 'notice', ...problems.map(({ content }) => el('li', '', content))),
    el('footer', 'actions', actionsFor(checkout, sheet)),
  );
}

/** ACP's session, in any version, in the shape of our own checkout. */
function fromAcp({ id, status, line_items, totals, messages, continue_url }) {
  const lines = line_items.map(({ name, item, quantity = item.quantity, base_amount, totals }) => ({
    title: `${quantity > 1 ? `${quantity} × ` : ''}${name ?? item.id}`,
    price: money(base_amount ?? totals[0].amount),
  }));
  const total_display = money(totals.find(({ type }) => type === 'total').amount);
  return { checkout_session_id: id, status, lines, totals, total_display, messages, payment_url: continue_url };
}

start((answer) => {
  if (!answer.line_items) show(answer);
  else show(fromAcp(answer), window.openai?.requestCheckout && sheetFor(answer));
});
