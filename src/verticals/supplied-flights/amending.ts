import type { ServiceRequest } from '../../core/booking.ts';
import { sum } from '../../core/money.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Supplied } from '../../core/supplied.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Rework, SuppliedLeg } from '../../suppliers/flights.ts';
import { routeOf } from '../flights/booking/booking.ts';
import { displayFlights } from '../flights/booking/wording.ts';
import type { Inquiry, Proposal } from '../port.ts';
import { askOne, barToSale, isForeign } from '../supply.ts';
import { type Sold, settleCancellation, settleChange } from './balance.ts';
import { takeExtras } from './goods.ts';
import { type FlownLeg, hopOf, legOf, type SuppliedItinerary, ticketedOf } from './itinerary.ts';
import { requestFor } from './requests.ts';

const EXTRAS_LEFT = 'Seats and add-ons bought for the old flights may not carry over.';

const idsOf = ({ flights }: SuppliedLeg): string => flights.map(({ id }) => id).join();

/** By its place, unless the airline has dropped a leg. */
export function counterpart(booking: SuppliedItinerary, index: number, legs: SuppliedLeg[]): SuppliedLeg | undefined {
  if (legs.length === booking.legs.length) return legs[index];
  const route = routeOf(booking.legs[index] as FlownLeg);
  return legs.find(({ flights }) => flights.length > 0 && routeOf({ flights: flights.map(hopOf) }) === route);
}

/** A leg as its supplier now has it. Seats stay on the flights that remain, and add-ons only if all do. */
export function revisedLeg({ currency, travellers }: SuppliedItinerary, was: FlownLeg, now: SuppliedLeg): FlownLeg {
  const remains = ([flightId]: [string, unknown]) => now.flights.some(({ id }) => id === flightId);
  const coupons = was.coupons.map((coupon) => ({
    ...coupon,
    seats: Object.fromEntries(Object.entries(coupon.seats).filter(remains)),
    addons: idsOf(was) === idsOf(now) ? [...coupon.addons] : [],
  }));
  const disrupted = idsOf(was) === idsOf(now) ? was.disrupted : undefined;
  return { ...legOf(now, was.id, currency, travellers), coupons, disrupted };
}

const extrasOn = ({ coupons }: FlownLeg): number =>
  sum(coupons, ({ seats, addons }) => Object.keys(seats).length + addons.length);

function cancellation(sold: Sold, { balanceMinor }: Rework<unknown>) {
  const { travellers, legs } = sold.booking;
  const booking = {
    ...sold.booking,
    travellers: travellers.map((traveller) => ({ ...traveller, canceled: true })),
    legs: legs.map((leg) => ({ ...leg, coupons: [] })),
  };
  return { ...settleCancellation(sold, balanceMinor), booking, ends: true, sentences: ['Cancel the whole booking.'] };
}

function change(sold: Sold, { legs: reworked, extras = [], balanceMinor, feeMinor = 0 }: Rework<unknown>) {
  const before = sold.booking;
  const pairs = before.legs.map((was, index) => {
    const read = counterpart(before, index, reworked);
    return { was, now: read ? revisedLeg(before, was, read) : structuredClone(was) };
  });
  const moved = pairs.filter(({ was, now }) => idsOf(was) !== idsOf(now));
  const leavesExtras = moved.some(({ was, now }) => extrasOn(now) < extrasOn(was));
  const booking = { ...before, legs: pairs.map(({ now }) => now), extraParts: [...before.extraParts] };
  const added = takeExtras(sold.itemId, booking, extras);
  const restMinor = balanceMinor - sum(extras, ({ priceMinor }) => priceMinor);
  const { goods, credited } = settleChange(sold, booking, restMinor, feeMinor);
  const sentences = [
    ...moved.map(({ now }) => `Move ${routeOf(now)} to ${displayFlights(now)}.`),
    ...added.map(({ title }) => `Add: ${title}.`),
    ...(leavesExtras ? [EXTRAS_LEFT] : []),
  ];
  return { goods: [...goods, ...added], credited, booking, sentences };
}

export async function amend(
  platform: Platform,
  sold: Sold,
  asked: ServiceRequest,
  inquiry: Inquiry,
): Promise<Proposal<SuppliedItinerary>> {
  inquiry.insistOnFresh();
  const { shop, shown } = inquiry;
  const supplied = sold.supplied as Supplied;
  const request = await requestFor(platform, inquiry, sold.booking, asked);
  const cancels = request.kind === 'cancellation';
  const refuse = (reason: string) => new Refusal('conflict', cancels ? 'not_cancelable' : 'not_changeable', reason);
  const rework = await askOne(
    platform,
    shop,
    supplied.supplierId,
    ({ flights }) => flights?.rework?.(ticketedOf(sold.booking, supplied), request, shown?.supplied),
    refuse,
  );
  if (isForeign(shop, rework.currency)) {
    throw refuse(
      `The supplier prices this in ${rework.currency.toUpperCase()}, so it cannot be done here. Ask the shop.`,
    );
  }
  const { sentences, ...exchange } = cancels ? cancellation(sold, rework) : change(sold, rework);
  // The shop may have begun to issue GST invoices since the sale.
  const bar = exchange.goods.length > 0 && barToSale(shop, rework.currency, { field: 'order_id' });
  if (bar) throw bar;
  return {
    ...exchange,
    taxIncluded: false,
    summary: [...sentences, ...(rework.notes ?? [])].join(' '),
    supplied: { ...supplied, terms: rework.terms, untilMs: rework.untilMs },
  };
}
