import type { TripPart } from '../../core/booking.ts';
import type { Good } from '../../core/pricing.ts';
import type { Shop } from '../../shops/shop.ts';
import type { RefundStep, SuppliedHotel, SuppliedRate, Visit } from '../../suppliers/stays.ts';
import { nearestAirport } from '../places/airports.ts';
import { localIso } from '../places/local-time.ts';
import { daysBetween } from '../stays/calendar.ts';
import { STAYS } from '../stays/inventory.ts';
import { bedsFor, type Lodging, lodgingPart } from '../stays/stay.ts';
import { displayDates } from '../stays/voucher.ts';
import { suppliedGood } from '../supply.ts';

export const OFFER_PREFIX = 'ss';
export const STAY_PART = 'stay';

/** It keeps the supplier's price and conditions as they were sold. */
export interface SuppliedStay
  extends Lodging,
    Pick<SuppliedRate, 'currency' | 'totalMinor' | 'taxMinor' | 'dueAtHotel' | 'notes'> {
  supplierId: string;
  /** Those that were still to come. */
  refunds: RefundStep[];
  /** Whether its supplier quotes cancellations. */
  cancelable: boolean;
}

/** Suppliers do not say what clock a hotel keeps, so it is taken to keep the nearest airport's. */
const propertyOf = (hotel: SuppliedHotel): Lodging['property'] => ({
  id: hotel.id,
  name: hotel.name,
  chain: hotel.chain,
  stars: hotel.stars,
  address: hotel.address,
  city: hotel.city,
  country: hotel.country,
  phone: hotel.phone,
  image_url: hotel.imageUrl,
  time_zone: (hotel.at && nearestAirport(hotel.at, hotel.country)?.timeZone) ?? 'UTC',
  check_in: hotel.checkInFrom,
  check_out: hotel.checkOutBy,
});

type Source = Pick<SuppliedStay, 'supplierId' | 'cancelable' | 'property'>;

export const sourceOf = (shop: Shop, supplierId: string, hotel: SuppliedHotel): Source => ({
  supplierId,
  cancelable: shop.suppliers.get(supplierId)?.stays?.cancellation !== undefined,
  property: propertyOf(hotel),
});

export function suppliedStay(source: Source, rate: SuppliedRate, visit: Visit, nowMs: number): SuppliedStay {
  const { currency, totalMinor, taxMinor, dueAtHotel, notes } = rate;
  const refunds = rate.refunds.filter(({ beforeMs }) => nowMs < beforeMs);
  const free = refunds.findLast(({ refundMinor }) => refundMinor === totalMinor);
  return {
    ...source,
    vertical: STAYS,
    travellers: [],
    asks: ['requests'],
    room: { name: rate.room },
    plan: { name: rate.name ?? 'Standard rate', includes: rate.includes },
    checkIn: visit.checkIn,
    checkOut: visit.checkOut,
    rooms: visit.rooms,
    guests: bedsFor(visit),
    freeUntil: free && localIso(source.property.time_zone, free.beforeMs),
    currency,
    totalMinor,
    taxMinor,
    dueAtHotel,
    notes,
    refunds,
  };
}

/** A supplier prices the stay as a whole, so its average night stands in for its dearest. */
export const nightlyMinorOf = ({ totalMinor, taxMinor, rooms, checkIn, checkOut }: SuppliedStay): number =>
  Math.ceil((totalMinor - taxMinor) / (rooms * daysBetween(checkIn, checkOut)));

export const tripPartOf = (stay: SuppliedStay): TripPart => lodgingPart(stay, nightlyMinorOf(stay));

export function stayGood(itemId: string, stay: SuppliedStay): Good {
  const title = `${stay.property.name}, ${stay.room.name}, ${displayDates(stay)}`;
  const good = suppliedGood(itemId, STAY_PART, title, stay.totalMinor, stay.taxMinor);
  return { ...good, imageUrl: stay.property.image_url, groupId: STAYS };
}

/** A supplier's name has no dot. */
export const termsOf = (supplierId: string, handle: string): string => `${supplierId}.${handle}`;

export function readTerms(terms: string): { supplierId: string; handle: string } {
  const [supplierId = '', ...rest] = terms.split('.');
  return { supplierId, handle: rest.join('.') };
}

export const isSupplied = (stay: Lodging): stay is SuppliedStay => stay.supplierId !== undefined;
