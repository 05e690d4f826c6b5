import { sum } from '../../../../src/core/money.ts';
import { historyOf, refundedMinor, suppliedOf } from '../../../../src/core/order.ts';

/**
 * Recovery may leave a thing to a person only where it cannot know: a request that it must not send again shows no
 * trace at the other end. That is so after a 500, once a key has lapsed, and for every booking.
 */
function leftToPeople({ attempts, refunds, cases, keysSinceMs }) {
  const told = new Set(cases.map(({ subject_id }) => subject_id));
  return {
    attempts: attempts.filter(
      ({ id, step, created_at }) => told.has(id) && (['look_up', 'book'].includes(step) || created_at < keysSinceMs),
    ),
    refunds: refunds.filter(
      ({ id, may_resend, reference, sent_at }) => told.has(id) && !reference && (!may_resend || sent_at < keysSinceMs),
    ),
  };
}

function* payments(books, left) {
  const claims = new Map(books.sales.map((sale) => [sale.payment?.reference, sale]));
  const booking = new Set(left.attempts.filter(({ step }) => step === 'book').map(({ session_id }) => session_id));
  for (const payment of books.payments) {
    const { id, provider, sessionId, taken, amountMinor } = payment;
    const sale = claims.get(id);
    const name = `${id} at ${provider}, for ${sessionId},`;
    if (!sale && booking.has(sessionId)) continue;
    const waitingMinor = sum(left.refunds, (refund) => (refund.payment_id === id ? Number(refund.amount_minor) : 0));
    const dueMinor = (sale ? refundedMinor(historyOf(sale.order, sale)) : amountMinor) - waitingMinor;
    if (!taken) yield `${name} is still only authorised`;
    else if (payment.refundedMinor !== dueMinor)
      yield `${name} has ${sale?.order.id ?? 'no order'}, and ${payment.refundedMinor} refunded in place of ${dueMinor}`;
  }
}

function* sales(books) {
  const taken = new Map(books.payments.filter(({ taken }) => taken).map((payment) => [payment.id, payment]));
  for (const { order, sessionId, quote, payment } of books.sales.filter(({ quote }) => quote.totalMinor > 0)) {
    const paid = taken.get(payment?.reference);
    const right =
      paid?.sessionId === sessionId && paid.amountMinor === quote.totalMinor && paid.currency === quote.currency;
    if (!right)
      yield `${order.id} is confirmed at ${quote.totalMinor}, and ${sessionId} paid ${paid?.amountMinor ?? 'nothing'}`;
  }
}

function* bookings(books) {
  const standing = new Map(books.bookings.map((booking) => [`${booking.id} of ${booking.shopId}`, booking]));
  for (const order of books.orders.filter((each) => suppliedOf(each) && each.canceledAtMs === undefined)) {
    const name = `${suppliedOf(order).reference} of ${order.sale.shopId}`;
    const booking = standing.get(name);
    const changes = order.changes?.length ?? 0;
    if (!standing.delete(name)) yield `${order.id} is confirmed, and the supplier has no booking ${name}`;
    else if (booking.changes !== changes)
      yield `${order.id} has ${changes} changes, and the supplier has made ${booking.changes}`;
  }
  for (const name of standing.keys()) yield `The booking ${name} stands, and no order pays for it`;
}

/** The shop's staff get each refund that they were promised, and none that they did not ask for. */
function* refundsAsked({ orders, told }) {
  for (const order of orders.filter(({ changes }) => !changes)) {
    const askedMinor = told.get(order.sale.id)?.askedBackMinor ?? 0;
    if (refundedMinor(order) > askedMinor)
      yield `${order.id} has ${refundedMinor(order)} refunded, and ${askedMinor} was asked for`;
  }
}

/** Promise 2. Until a person has closed the cases, what they are about may wait. Afterwards nothing may. */
export function* money(books, { casesClosed }) {
  const left = casesClosed ? { attempts: [], refunds: [] } : leftToPeople(books);
  for (const attempt of books.attempts)
    if (!left.attempts.includes(attempt)) yield `${attempt.id} of ${attempt.session_id} is stuck at ${attempt.step}`;
  for (const refund of books.refunds)
    if (!left.refunds.includes(refund)) yield `${refund.id} of ${refund.payment_id} is stuck`;
  yield* payments(books, left);
  yield* sales(books);
  yield* bookings(books);
  yield* refundsAsked(books);
}
