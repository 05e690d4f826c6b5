import { wholeRatePpm } from '../../core/gst.ts';
import { localComponents } from '../../core/local-tax.ts';
import { formatMoney, portion, sum, WHOLE_PPM } from '../../core/money.ts';
import type { Good } from '../../core/pricing.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Shop } from '../../shops/shop.ts';
import type { LegPrice, SuppliedOffer } from '../../suppliers/flights.ts';
import { routeOf } from '../flights/booking/booking.ts';
import { noTax, ticketTax } from '../flights/booking/tax.ts';
import { barToSale, suppliedGood } from '../supply.ts';
import { FARE_PART, fareGood } from './goods.ts';
import type { FlownLeg, SuppliedItinerary } from './itinerary.ts';

// An airline that sells from its own system owes the GST. Its prices are taken as including that, so the buyer pays
// exactly what it asks, and our rules say whose tax it is.

/** An airline may round each passenger's GST on each flight to a rupee. */
const ROUNDING_MINOR = 100;

/** An offer's own lines, before any seat or add-on. */
export interface Fares {
  goods: Good[];
  /** Its prices, and so those of its extras, include GST. */
  withGst: boolean;
  /** Why the shop cannot sell it, if it cannot. */
  bar?: Refusal;
}

function goodsOn(itemId: string, booking: SuppliedItinerary, leg: FlownLeg, price: LegPrice): Good[] {
  const { totalMinor, collectedMinor } = price;
  const fare = fareGood(itemId, { ...booking, legs: [leg] }, { totalMinor: totalMinor - collectedMinor, taxMinor: 0 });
  const fees = suppliedGood(itemId, `fees_${leg.id}`, `${routeOf(leg)} airport fees`, collectedMinor);
  return [
    { ...fare, part: `${FARE_PART}_${leg.id}`, localTax: ticketTax(leg) },
    ...(collectedMinor > 0 ? [{ ...fees, fixed: true, localTax: noTax(leg) }] : []),
  ];
}

/** An invoice that disagreed with the airline's own books would be wrong in one of the two. */
function disagreement(shop: Shop, booking: SuppliedItinerary, leg: FlownLeg, price: LegPrice, nowMs: number) {
  const { tax, currency } = shop.priceList;
  const supply = tax.gst && { sellerGstin: tax.gst.gstin };
  const taxableMinor = price.totalMinor - price.collectedMinor - price.gstMinor;
  const ratePpm = wholeRatePpm(localComponents(tax, ticketTax(leg), supply, taxableMinor, nowMs));
  const dueMinor = portion(Math.max(0, taxableMinor), ratePpm, WHOLE_PPM);
  const leewayMinor = ROUNDING_MINOR * booking.travellers.length * leg.flights.length;
  if (Math.abs(dueMinor - price.gstMinor) <= leewayMinor) return undefined;
  const [theirs, ours] = [price.gstMinor, dueMinor].map((amountMinor) => formatMoney(amountMinor, currency));
  return `the airline charges GST of ${theirs} on ${routeOf(leg)}, and this shop's rates come to ${ours}`;
}

export function faresOf(
  { shop, nowMs }: { shop: Shop; nowMs: number },
  itemId: string,
  booking: SuppliedItinerary,
  offer: SuppliedOffer,
): Fares {
  const { currency, legPrices, totalMinor } = offer;
  const bar = barToSale(shop, currency, { statesGst: legPrices !== undefined });
  const asOneSum = { goods: [fareGood(itemId, booking, offer)], withGst: false, bar };
  if (bar || !legPrices || !shop.priceList.tax.gst) return asOneSum;

  const legs = booking.legs.map((leg, index) => [leg, legPrices[index] as LegPrice] as const);
  const fault =
    sum(legPrices, (price) => price.totalMinor) === totalMinor
      ? legs.map(([leg, price]) => disagreement(shop, booking, leg, price, nowMs)).find(Boolean)
      : "the airline's charges do not add up to its total";
  if (!fault) return { goods: legs.flatMap(([leg, price]) => goodsOn(itemId, booking, leg, price)), withGst: true };
  const message = `It cannot be booked here: ${fault}.`;
  return { ...asOneSum, bar: new Refusal('conflict', 'gst_mismatch', message, 'items[0].id') };
}
