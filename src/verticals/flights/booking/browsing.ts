import type { Booking } from '../../../core/booking.ts';
import { sum } from '../../../core/money.ts';
import type { Platform } from '../../../platform/platform.ts';
import { priceNotice, priceOffer, unexpired } from '../../offers.ts';
import type { Inquiry, Standing } from '../../port.ts';
import { FLIGHTS, timetableOf } from '../catalogue/shelves.ts';
import type { Seat } from '../model.ts';
import { flightOffers } from '../offer-terms.ts';
import type { Timetable } from '../timetable.ts';
import { addonIdOn, type Extra, priceBeside } from './addons.ts';
import { tripOf } from './basket.ts';
import { type BookedLeg, type Coupon, type FlightBooking, invalid, liveLegs } from './booking.ts';
import { partsOfFares } from './fares.ts';
import { goodsOf, partOf } from './parts.ts';
import { openLegs } from './rules.ts';
import { seatCounterId, seatPriceOf, seatsOf, segmentNamed } from './seats.ts';

// What a buyer looks at before choosing. Seats and add-ons are priced for one passenger, with tax.

export interface SeatsOnSale {
  layout?: string;
  seats: (Pick<Seat, 'id' | 'kind' | 'priceMinor'> & { position?: Seat['position']; available: boolean })[];
}

interface AddonOnSale {
  extra: Extra;
  /** The names of what a bundle has. */
  contents?: string[];
  priceMinor: number;
  /** Those whose fare does not include it. */
  legs: { id: string; priceMinor: number }[];
}

export async function viewOffer(platform: Platform, offerId: string, inquiry: Inquiry) {
  const { shop, nowMs } = inquiry;
  const offer = unexpired(flightOffers(platform).read(shop.id, offerId, 'offer_id'), nowMs, 'offer_id');
  const { booking, fares, obstacle } = await tripOf(await timetableOf(platform.prisma, shop), offer, {}, inquiry);
  const goods = goodsOf(offerId, partsOfFares(fares));
  const notice = obstacle ?? priceNotice(inquiry, offer, goods);
  return { offer, booking, quote: priceOffer(shop, goods, nowMs), available: !obstacle, notice };
}

export function asFlights(booking: Booking | undefined, field: string): FlightBooking {
  if (booking?.vertical === FLIGHTS) return booking as FlightBooking;
  throw invalid('not_applicable', 'That has no flights.', field);
}

function withTax({ shop, nowMs }: Inquiry, leg: BookedLeg, priceMinor: number): number {
  const part = partOf('extra', '', leg.coupons[0] as Coupon, leg, priceMinor);
  return priceOffer(shop, goodsOf('', [{ ...part, fixed: true }]), nowMs).totalMinor;
}

export async function seatMapOf(
  timetable: Timetable,
  booking: FlightBooking,
  segmentId: string,
  inquiry: Inquiry,
): Promise<SeatsOnSale> {
  const { leg, segment } = segmentNamed(booking, segmentId, 'segment_id');
  const flight = timetable.flight(segment.id);
  const seats = [...seatsOf(flight, leg).values()];
  const usedOf = await inquiry.usedOf(seats.map(({ id }) => seatCounterId(segment.id, id)));
  const prices = new Set(seats.map((seat) => seatPriceOf(seat, leg)));
  const taxed = new Map([...prices].map((priceMinor) => [priceMinor, withTax(inquiry, leg, priceMinor)]));
  return {
    layout: flight?.aircraft.cabins[leg.family.cabin]?.layout,
    seats: seats.map((seat) => ({
      ...seat,
      priceMinor: taxed.get(seatPriceOf(seat, leg)) as number,
      available: flight?.status === 'scheduled' && usedOf(seatCounterId(segment.id, seat.id)) === 0,
    })),
  };
}

/** Once a booking is paid for, only the legs that can still be changed take add-ons. */
export function addonsOnSale(
  { airline }: Timetable,
  booking: FlightBooking,
  inquiry: Inquiry,
  paid?: Standing<Booking>,
): AddonOnSale[] {
  const open = paid ? openLegs({ ...paid, booking, nowMs: inquiry.nowMs }) : liveLegs(booking);
  return [...airline.addons.values(), ...airline.bundles.values()].flatMap((extra) => {
    const legs = open.flatMap((leg) => {
      const priced = priceBeside(airline, extra, leg.family.includes);
      return priced ? { id: addonIdOn(extra.id, leg), priceMinor: withTax(inquiry, leg, priced.priceMinor) } : [];
    });
    const contents =
      'includes' in extra ? extra.includes.flatMap((id) => airline.addons.get(id)?.name ?? []) : undefined;
    return legs.length > 0 ? { extra, contents, legs, priceMinor: sum(legs, (leg) => leg.priceMinor) } : [];
  });
}
