import type { AddServices } from '@duffel/api/types';
import type { AddonChoice } from '../../../core/booking.ts';
import { sum } from '../../../core/money.ts';
import { answered } from '../../../platform/calling.ts';
import type { AddonOnOffer, Rework } from '../../flights.ts';
import type { BookingOutcome, Reply } from '../../port.ts';
import { paymentOf, readable } from '../amounts.ts';
import { type DuffelApi, declined } from '../api.ts';
import { addonsOf, bag, bagsOn, extrasOf, type Purchasable, pickBags, servicesOf } from './bags.ts';
import { type Order, order, readOrder, receiptOf, unseen, type WholeOrder, wholeOrder } from './orders.ts';
import { legsOf } from './slices.ts';
import type { BagTerms, FlightTerms, OrderTerms } from './terms.ts';

// Bags that are added after the sale.

const bagsAmong = (services: Order['services']): number =>
  sum(services, ({ type, quantity }) => (type === 'baggage' ? quantity : 0));

async function bagsFor(api: DuffelApi, booked: WholeOrder, of: OrderTerms): Promise<Reply<Purchasable[]>> {
  const available = await api.get(`/air/orders/${booked.id}/available_services`, readable(bag));
  if (available.status !== 'answered') return available;
  // Bags are numbered on from those already bought, so that a request for one of those buys nothing.
  const onSale = bagsOn(booked, available.reply, of.passengerIds, ({ passenger_ids: [passengerId], segment_ids }) =>
    bagsAmong(
      booked.services.filter(
        (each) => each.passenger_ids.includes(passengerId) && each.segment_ids.some((id) => segment_ids.includes(id)),
      ),
    ),
  );
  return answered(onSale);
}

export async function listBags(api: DuffelApi, of: OrderTerms): Promise<Reply<AddonOnOffer[]>> {
  const booked = await readOrder(api, of.orderId, wholeOrder);
  const bags = booked.status === 'answered' ? await bagsFor(api, booked.reply, of) : booked;
  return bags.status === 'answered' ? answered(addonsOf(bags.reply)) : bags;
}

export async function quoteBags(
  api: DuffelApi,
  booked: WholeOrder,
  of: OrderTerms,
  choices: readonly AddonChoice[],
): Promise<Reply<Rework<FlightTerms>>> {
  const onSale = await bagsFor(api, booked, of);
  if (onSale.status !== 'answered') return onSale;
  const { picked, problems } = pickBags(onSale.reply, choices);
  if (problems[0]) return declined(problems[0].message);

  const { currency } = booked;
  const amountMinor = sum(picked, ({ priceMinor }) => priceMinor);
  const bagsAfter = bagsAmong(booked.services) + picked.length;
  return answered({
    terms: { ...of, kind: 'bags', services: servicesOf(picked), bagsAfter, amountMinor, currency },
    currency,
    balanceMinor: amountMinor,
    legs: legsOf(booked),
    extras: extrasOf(picked),
  });
}

export async function addBags(api: DuffelApi, terms: BagTerms): Promise<BookingOutcome<FlightTerms>> {
  const data: AddServices = { add_services: terms.services, payment: paymentOf(terms.amountMinor, terms.currency) };
  const added = await api.commit(`/air/orders/${terms.orderId}/services`, data, order);
  return added.status === 'answered' ? receiptOf(added.reply, terms.passengerIds) : added;
}

/** A service carries no reference of ours, so they are counted. An order has one change under way at a time. */
export async function findBags(api: DuffelApi, terms: BagTerms): Promise<BookingOutcome<FlightTerms>> {
  const read = await readOrder(api, terms.orderId, order);
  if (read.status !== 'answered') return read;
  const added = bagsAmong(read.reply.services) >= terms.bagsAfter;
  return added ? receiptOf(read.reply, terms.passengerIds) : unseen(api, 'new bag');
}
