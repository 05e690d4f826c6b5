import type { Traveller } from '../../core/booking.ts';
import type { Good } from '../../core/pricing.ts';
import { plural } from '../../core/words.ts';
import type { Extra, SuppliedOffer } from '../../suppliers/flights.ts';
import { type Itinerary, routeOf, travellerNamed } from '../flights/booking/booking.ts';
import { titleFor } from '../flights/booking/parts.ts';
import { ticketTax } from '../flights/booking/tax.ts';
import { listed } from '../flights/booking/wording.ts';
import { FLIGHTS } from '../flights/catalogue/shelves.ts';
import { suppliedGood } from '../supply.ts';
import { legsWith, type SuppliedItinerary } from './itinerary.ts';

export const FARE_PART = 'fare';

type Amounts = Pick<SuppliedOffer, 'totalMinor' | 'taxMinor'>;

const countOf = ({ length }: readonly Traveller[]): string => plural(length, 'passenger');

/** A supplier prices the whole party and trip at once, so that is one line. */
export function fareGood(itemId: string, { legs, travellers }: Itinerary, { totalMinor, taxMinor }: Amounts): Good {
  const title = `${listed(legs.map(routeOf))} fare for ${countOf(travellers)}`;
  return { ...suppliedGood(itemId, FARE_PART, title, totalMinor, taxMinor), groupId: FLIGHTS };
}

function takeExtra(itemId: string, booking: SuppliedItinerary, extra: Extra, index: number, withGst: boolean): Good {
  const { travellerId, flightIds, seat, addon, priceMinor } = extra;
  const legs = legsWith(booking, extra);
  const flights = legs.flatMap((leg) => leg.flights.filter(({ id }) => flightIds.includes(id)));
  for (const leg of legs) {
    const coupon = leg.coupons.find((each) => each.travellerId === travellerId);
    if (addon) coupon?.addons.push({ id: addon.id, name: addon.name });
    for (const { id } of leg.flights) if (coupon && seat && flightIds.includes(id)) coupon.seats[id] = { id: seat };
  }
  const what = `${addon?.name ?? `Seat ${seat}`} on ${listed(flights.map(({ number }) => number))}`;
  const { type } = travellerNamed(booking, travellerId, 'passengers');
  const good = suppliedGood(itemId, `extra_${index + 1}`, titleFor(what, { travellerId, type }), priceMinor);
  return withGst && legs[0] ? { ...good, localTax: ticketTax(legs[0]) } : good;
}

/** Writes seats and add-ons onto the booking, and answers their lines. */
export function takeExtras(
  itemId: string,
  booking: SuppliedItinerary,
  extras: readonly Extra[],
  withGst = false,
): Good[] {
  const goods = extras.map((extra, index) =>
    takeExtra(itemId, booking, extra, booking.extraParts.length + index, withGst),
  );
  booking.extraParts.push(...goods.flatMap(({ part }) => part ?? []));
  return goods;
}
