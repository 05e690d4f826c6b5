import type { CreateOrder } from '@duffel/api/types';
import { contactOf } from '../../../core/session.ts';
import { SECOND_MS } from '../../../platform/time.ts';
import type { BookingOutcome, Commitment } from '../../port.ts';
import { paymentOf } from '../amounts.ts';
import { type DuffelApi, declined } from '../api.ts';
import { hasFailed } from '../failures.ts';
import { order, orderUnder, receiptOf, unseen } from './orders.ts';
import { digestOf, orderPassengers } from './passengers.ts';
import type { FlightTerms, OfferTerms } from './terms.ts';

/** A failure dated this close to our request may be that of an earlier try, if the two clocks differ. */
const CLOCK_DOUBT_MS = 10 * SECOND_MS;

/** The type that Duffel's guide calls "hold", its SDK calls "pay_later". */
export async function placeOrder(
  api: DuffelApi,
  { reference, session, numberOf }: Commitment,
  terms: OfferTerms,
  type: 'instant' | 'hold',
) {
  const travellers = session.quote.booking?.travellers ?? [];
  const passengers = orderPassengers(travellers, contactOf(session), terms, numberOf);
  if (!passengers) return declined("The airline needs each traveller's details, an email address and a phone number.");
  const data: Omit<CreateOrder, 'type'> = {
    selected_offers: [terms.offerId],
    passengers,
    metadata: {
      tillgate_reference: reference,
      tillgate_session: session.id,
      tillgate_travellers: digestOf(travellers),
    },
    services: terms.services.length > 0 ? terms.services : undefined,
    // Duffel refuses a payment that is not the order's exact total, so a moved price books nothing.
    payments: type === 'instant' ? [paymentOf(terms.amountMinor, terms.currency)] : undefined,
  };
  const passports = travellers.flatMap(({ passport }) => (passport ? numberOf(passport) : []));
  return api.commit('/air/orders', { type, ...data }, order, passports);
}

export async function buy(
  api: DuffelApi,
  commitment: Commitment,
  terms: OfferTerms,
): Promise<BookingOutcome<FlightTerms>> {
  const placed = await placeOrder(api, commitment, terms, 'instant');
  return placed.status === 'answered' ? receiptOf(placed.reply, terms.passengerIds) : placed;
}

/** An order can be listed long after it was sent, so an empty list proves nothing. Only Duffel's record of a failure does. */
export async function findPurchase(
  api: DuffelApi,
  { reference, sentAtMs }: Commitment,
  { offerId, passengerIds }: OfferTerms,
): Promise<BookingOutcome<FlightTerms>> {
  const found = await orderUnder(api, offerId, reference);
  if (found.status !== 'answered') return found;
  if (found.reply?.cancelled_at)
    return declined('The airline has canceled the booking.', `${found.reply.id} is canceled`);
  if (found.reply) return receiptOf(found.reply, passengerIds);

  return (await hasFailed(api, 'order.creation_failed', offerId, sentAtMs + CLOCK_DOUBT_MS))
    ? declined('The airline did not confirm the booking. Search again.', 'Duffel recorded order.creation_failed')
    : unseen(api, 'order');
}
