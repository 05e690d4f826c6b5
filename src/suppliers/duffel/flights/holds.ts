import type { CreatePayment } from '@duffel/api/types';
import { z } from 'zod';
import type { Problem } from '../../../core/quote.ts';
import type { Supplied } from '../../../core/supplied.ts';
import { afterWrite, answered, unknown } from '../../../platform/calling.ts';
import type { Priced, Wanted } from '../../flights.ts';
import type { BookingOutcome, Commitment, Reply } from '../../port.ts';
import { paymentOf } from '../amounts.ts';
import { type DuffelApi, declined } from '../api.ts';
import { reasonFor } from '../reasons.ts';
import { cancelAtNoCost } from './cancellations.ts';
import { readOffer } from './offers.ts';
import { type Order, order, orderUnder, readOrder, receiptOf, unseen, wholeOrder } from './orders.ts';
import { asksOf, digestOf } from './passengers.ts';
import { placeOrder } from './purchases.ts';
import { legsOf } from './slices.ts';
import type { FlightTerms, HoldTerms, OfferTerms } from './terms.ts';

const NO_EXTRAS = 'A held booking cannot have seats or bags.';
const LAPSED = declined(reasonFor('past_payment_required_by_date'));
const REPRICED = declined(reasonFor('price_changed'));

/** A hold that has lapsed stops awaiting payment, just as one that has been paid does. */
const isHeld = ({ payment_status: status, cancelled_at }: Order): boolean => status.awaiting_payment && !cancelled_at;

/** The places may be kept for longer than the price, but we promise both. */
const deadlineOf = ({ payment_status: status }: Order): number | undefined =>
  [status.payment_required_by, status.price_guarantee_expires_at]
    .flatMap((atMs) => atMs ?? [])
    .sort((a, b) => a - b)[0];

/** Sending it again is safe: it spends nothing, and Duffel makes at most one order from a search. */
async function heldOrder(api: DuffelApi, commitment: Commitment, terms: OfferTerms): Promise<Reply<Order>> {
  const earlier = await orderUnder(api, terms.offerId, commitment.reference);
  if (earlier.status !== 'answered') return earlier;
  if (earlier.reply) return answered(earlier.reply);
  const offer = await readOffer(api, terms.offerId);
  if (offer.status !== 'answered') return offer;
  if (offer.reply.totalMinor !== terms.amountMinor) return REPRICED;
  const placed = await placeOrder(api, commitment, terms, 'hold');
  return placed.status === 'pending' ? unknown('Duffel has not yet confirmed the hold') : placed;
}

export async function hold(api: DuffelApi, commitment: Commitment<FlightTerms>): Promise<Reply<Supplied<FlightTerms>>> {
  const { supplied, session } = commitment;
  const { terms } = supplied;
  if (terms.kind === 'hold') return answered(supplied);
  if (terms.kind !== 'offer' || !terms.holdable)
    return declined('This fare cannot be held. It must be paid for at once.');
  if (terms.services.length > 0) return declined(`${NO_EXTRAS} Remove them, or pay now.`);
  const held = await heldOrder(api, commitment, terms);
  if (held.status !== 'answered') return held;
  if (!isHeld(held.reply)) return LAPSED;

  const { id: orderId, totalMinor, metadata } = held.reply;
  const { amountMinor, currency, passengerIds, needsPassports, abilities } = terms;
  // A hold names no price, and one that is found again may be from before the travellers were edited.
  const digest = digestOf(session.quote.booking?.travellers ?? []);
  if (totalMinor !== amountMinor || metadata?.tillgate_travellers !== digest) {
    await cancelAtNoCost(api, orderId);
    return declined('The price or the travellers changed while the airline was holding this. Search again.');
  }
  const kept = { orderId, amountMinor, currency, passengerIds, needsPassports, abilities, digest };
  return answered({ ...supplied, terms: { kind: 'hold', ...kept }, untilMs: deadlineOf(held.reply) });
}

function problemsOf({ travellers, seats, addons }: Wanted<FlightTerms>, { digest }: HoldTerms): Problem[] {
  const faults: [at: boolean, field: string, message: string][] = [
    [
      digestOf(travellers) !== digest,
      'passengers',
      'The airline holds this for the travellers as they were. Put them back, or search again.',
    ],
    [seats.some(({ seat }) => seat), 'seats', `${NO_EXTRAS} Remove the seats.`],
    [addons.length > 0, 'addons', `${NO_EXTRAS} Remove the bags, and add them once it is paid for.`],
  ];
  return faults.filter(([at]) => at).map(([, field, message]) => ({ code: 'invalid', field, message }));
}

export async function priceHold(
  api: DuffelApi,
  wanted: Wanted<FlightTerms>,
  terms: HoldTerms,
): Promise<Reply<Priced<FlightTerms>>> {
  const read = await readOrder(api, terms.orderId, wholeOrder);
  if (read.status !== 'answered') return read;
  if (!isHeld(read.reply)) return LAPSED;
  const { currency, totalMinor, taxMinor } = read.reply;
  const { needsPassports, abilities } = terms;
  return answered({
    terms: { ...terms, amountMinor: totalMinor, currency },
    untilMs: deadlineOf(read.reply),
    offer: { handle: wanted.handle, currency, totalMinor, taxMinor, legs: legsOf(read.reply), needsPassports },
    extras: [],
    problems: problemsOf(wanted, terms),
    asks: asksOf(terms),
    abilities,
  });
}

export async function findPayment(api: DuffelApi, terms: HoldTerms): Promise<BookingOutcome<FlightTerms>> {
  const read = await readOrder(api, terms.orderId, order);
  if (read.status !== 'answered') return read;
  const { payment_status: status, cancelled_at } = read.reply;
  if (cancelled_at) return LAPSED;
  return status.paid_at
    ? receiptOf(read.reply, terms.passengerIds)
    : unseen(api, 'payment', status.payment_required_by);
}

export async function payHold(api: DuffelApi, terms: HoldTerms): Promise<BookingOutcome<FlightTerms>> {
  const data: CreatePayment = { order_id: terms.orderId, payment: paymentOf(terms.amountMinor, terms.currency) };
  const paid = await api.commit('/air/payments', data, z.object({ id: z.string() }));
  // The tickets are on the order, and so is the last word on whether the airline took the payment.
  return paid.status === 'answered' ? afterWrite(await findPayment(api, terms)) : paid;
}

export async function release(
  api: DuffelApi,
  { reference, supplied: { terms } }: Commitment<FlightTerms>,
): Promise<Reply<null>> {
  // A hold whose reply was lost is known only by our reference.
  const found =
    terms.kind === 'hold'
      ? await readOrder(api, terms.orderId, order)
      : terms.kind === 'offer' && terms.holdable
        ? await orderUnder(api, terms.offerId, reference)
        : answered(undefined);
  if (found.status !== 'answered') return found;
  return found.reply && isHeld(found.reply) ? cancelAtNoCost(api, found.reply.id) : answered(null);
}
