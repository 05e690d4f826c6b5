import type { OrderCancellation, OrderChange, OrderChangeOfferSlices } from '@duffel/api/types';
import { z } from 'zod';
import { sum } from '../../../core/money.ts';
import { isoTime, MINUTE_MS } from '../../../platform/time.ts';
import type { Account } from '../account.ts';
import { invalid, invalidState, lookUp } from '../errors.ts';
import { newId } from '../ids.ts';
import { get, pageOf, post, type Route } from '../route.ts';
import { fareOf, feeOf } from './fares.ts';
import type { Booking, Cancellation, Change, Quoted } from './ledger.ts';
import { actionsOn, firstOf, slicesOf } from './objects.ts';
import { follows, routingsFor, wantedSlice } from './offers.ts';
import { issueTickets, liveOrder } from './orders.ts';
import { checkPayment, payment } from './services.ts';

const QUOTE_LIFE_MS = 20 * MINUTE_MS;

const changeRequest = z.object({
  order_id: z.string(),
  slices: z.object({ remove: z.array(z.object({ slice_id: z.string() })), add: z.array(wantedSlice).min(1) }),
});

const quoted = (account: Account, prefix: string, booking: Booking): Quoted => ({
  id: newId(prefix),
  booking,
  createdAt: account.timeIn(),
  expiresAtMs: account.nowMs() + QUOTE_LIFE_MS,
});

function orderOpenTo(account: Account, id: string, action: 'cancel' | 'change'): Booking {
  const booking = liveOrder(account, id);
  if (actionsOn(account, booking).includes(action)) return booking;
  throw invalidState(
    action === 'cancel' ? 'order_not_cancellable' : 'order_not_changeable',
    `You cannot ${action} it.`,
  );
}

function checkConfirmable(account: Account, { booking, confirmedAt, expiresAtMs }: Quoted): void {
  liveOrder(account, booking.id);
  if (confirmedAt) throw invalidState('order_change_already_actioned', 'It has already been confirmed.');
  if (expiresAtMs <= account.nowMs()) throw invalidState('expired', 'The quote has expired.');
}

/** After a change of the airline's, everything comes back. */
function refundFor(account: Account, booking: Booking): number {
  const { paidMinor, brand, airlineChanges } = booking;
  if (airlineChanges.length > 0) return paidMinor;
  return brand.refundCents === undefined ? 0 : Math.max(paidMinor - feeOf(account, booking, brand.refundCents), 0);
}

const refundTo = ({ paidAt, quirk }: Booking) =>
  !paidAt ? 'awaiting_payment' : quirk === 'refund_as_credit' ? 'airline_credits' : 'balance';

// The SDK's types leave out that `confirmed_at` and `refund_to` can be null.
type Nullable<T, Field extends keyof T> = Omit<T, Field> & { [F in Field]: T[F] | null };

const datesOf = ({ id, booking, createdAt, expiresAtMs, confirmedAt }: Quoted) => ({
  id,
  order_id: booking.id,
  live_mode: false,
  created_at: createdAt,
  expires_at: isoTime(expiresAtMs),
  confirmed_at: confirmedAt ?? null,
});

function cancellationOf(account: Account, cancellation: Cancellation): Nullable<OrderCancellation, 'confirmed_at'> {
  const known = cancellation.booking.quirk !== 'refund_unknown';
  return {
    ...datesOf(cancellation),
    refund_amount: known ? account.decimal(cancellation.refundMinor) : null,
    refund_currency: known ? account.currency : null,
    refund_to: refundTo(cancellation.booking),
    airline_credits: [],
  };
}

function changeOf(account: Account, change: Change): Nullable<OrderChange, 'refund_to'> {
  const { booking, add, remove, balanceMinor, penaltyMinor } = change;
  const { currency } = account;
  const [added, removed] = [add, remove].map((slices) => slicesOf(account, { ...booking, slices }));
  return {
    ...datesOf(change),
    change_total_amount: account.decimal(balanceMinor),
    change_total_currency: currency,
    new_total_amount: account.decimal(booking.totalMinor + (change.confirmedAt ? 0 : balanceMinor)),
    new_total_currency: currency,
    penalty_total_amount: account.decimal(penaltyMinor),
    penalty_total_currency: currency,
    refund_to: balanceMinor >= 0 ? null : booking.quirk === 'refund_as_credit' ? 'voucher' : 'original_form_of_payment',
    // The SDK's type gives every passenger a seat.
    slices: { add: added, remove: removed } as unknown as OrderChangeOfferSlices,
  };
}

const slicesAfter = ({ booking, add, remove }: Pick<Change, 'booking' | 'add' | 'remove'>): Booking['slices'] =>
  [...booking.slices.filter(({ id }) => !remove.some((old) => old.id === id)), ...add].sort(
    (a, b) => a.routing[0].departsAtMs - b.routing[0].departsAtMs,
  );

function changeOffersFor(account: Account, request: z.output<typeof changeRequest>): Change[] {
  const booking = orderOpenTo(account, request.order_id, 'change');
  const remove = request.slices.remove.map(({ slice_id }) => {
    const slice = booking.slices.find(({ id }) => id === slice_id);
    if (!slice) throw invalid('validation_inclusion', `The order has no slice ${slice_id}.`);
    return slice;
  });
  const waived = booking.airlineChanges.length > 0;
  const penaltyMinor = waived ? 0 : feeOf(account, booking, booking.brand.changeCents);
  const faresOf = (slices: Booking['slices']) => sum(slices, ({ routing }) => fareOf(account, routing, booking));
  const [first = [], ...others] = request.slices.add.map((slice) =>
    routingsFor(account, slice).filter(([flight]) => flight.carrier === firstOf(booking).carrier),
  );
  return first.flatMap((routing, wave) => {
    const routings = [routing, ...others.map((options) => options[wave] ?? options[0])];
    const add = routings.flatMap((each) => (each ? { id: newId('sli'), routing: each } : []));
    const after = slicesAfter({ booking, add, remove });
    if (add.length < routings.length || !after.every((each, at) => follows(each.routing, after[at - 1]?.routing)))
      return [];
    const balanceMinor = waived ? 0 : faresOf(add) - faresOf(remove) + penaltyMinor;
    return { ...quoted(account, 'oco', booking), add, remove, balanceMinor, penaltyMinor };
  });
}

function confirmChange(account: Account, change: Change, paid?: z.output<typeof payment>): void {
  const { booking, balanceMinor } = change;
  checkConfirmable(account, change);
  if (!change.remove.every((slice) => booking.slices.includes(slice))) {
    throw invalidState('order_change_stale', 'The order has changed since this was priced.');
  }
  if (balanceMinor > 0) checkPayment(account, paid, balanceMinor);
  booking.slices = slicesAfter(change);
  booking.totalMinor += balanceMinor;
  if (changeOf(account, change).refund_to !== 'voucher') booking.paidMinor += balanceMinor;
  booking.latestCancellationId = undefined;
  issueTickets(booking);
  change.confirmedAt = account.timeIn();
}

export const servicingRoutes: Route[] = [
  post('/air/order_cancellations', z.object({ order_id: z.string() }), ({ order_id }, { account }) => {
    const booking = orderOpenTo(account, order_id, 'cancel');
    const cancellation = { ...quoted(account, 'ore', booking), refundMinor: refundFor(account, booking) };
    account.flights.cancellations.set(cancellation.id, cancellation);
    booking.latestCancellationId = cancellation.id;
    return { data: cancellationOf(account, cancellation) };
  }),
  get('/air/order_cancellations', ({ account, query }) => {
    const all = [...account.flights.cancellations.values()].map((each) => cancellationOf(account, each));
    return pageOf(
      all.filter(({ order_id }) => order_id === (query.order_id ?? order_id)),
      query,
    );
  }),
  get('/air/order_cancellations/:id', ({ account, id }) => ({
    data: cancellationOf(account, lookUp(account.flights.cancellations, id)),
  })),
  post('/air/order_cancellations/:id/actions/confirm', z.object({}), (_, { account, id }) => {
    const cancellation = lookUp(account.flights.cancellations, id);
    const { booking } = cancellation;
    checkConfirmable(account, cancellation);
    if (booking.latestCancellationId !== id) throw invalidState('order_cancellation_stale', 'There is a newer quote.');
    cancellation.confirmedAt = booking.cancelledAt = account.timeIn();
    if (refundTo(booking) === 'balance') booking.paidMinor -= cancellation.refundMinor;
    const data = cancellationOf(account, cancellation);
    account.emit('order_cancellation.confirmed', id, data);
    return { data };
  }),

  post('/air/order_change_requests', changeRequest, (request, { account }) => {
    const offers = changeOffersFor(account, request);
    for (const offer of offers) account.flights.changeOffers.set(offer.id, offer);
    const order_change_offers = offers.map((offer) => changeOf(account, offer));
    return { data: { id: newId('ocr'), order_id: request.order_id, live_mode: false, order_change_offers } };
  }),
  post('/air/order_changes', z.object({ selected_order_change_offer: z.string() }), (request, { account }) => {
    const change = { ...lookUp(account.flights.changeOffers, request.selected_order_change_offer), id: newId('oce') };
    checkConfirmable(account, change);
    account.flights.changes.set(change.id, change);
    return { data: changeOf(account, change) };
  }),
  get('/air/order_changes/:id', ({ account, id }) => ({
    data: changeOf(account, lookUp(account.flights.changes, id)),
  })),
  post(
    '/air/order_changes/:id/actions/confirm',
    z.object({ payment: payment.optional() }),
    (request, { account, id }) => {
      const change = lookUp(account.flights.changes, id);
      confirmChange(account, change, request.payment);
      return { data: changeOf(account, change) };
    },
  ),
];
