import { z } from 'zod';
import { displayMoney } from '../../core/display-money.ts';
import { isoTime } from '../../platform/time.ts';
import type { Shop } from '../../shops/shop.ts';
import { daysBetween } from '../../verticals/stays/calendar.ts';
import type { StayOffer } from '../../verticals/stays/search.ts';
import { endsAt, type Lodging, type Stay, startsAt } from '../../verticals/stays/stay.ts';
import { addressOf, cancellationTerms } from '../../verticals/stays/voucher.ts';
import { isSupplied, type SuppliedStay } from '../../verticals/supplied-stays/stay.ts';
import { dueTerms, refundTerms } from '../../verticals/supplied-stays/wording.ts';
import { barToSale } from '../../verticals/supply.ts';
import { amount, amountFields } from './fields.ts';
import { markFields } from './screening.ts';
import { supplyFields } from './supply-view.ts';

const FEW_ROOMS = 5;
const MAX_AMENITIES_SHOWN = 6;

export const cancellationOf = (stay: Lodging): string =>
  isSupplied(stay) ? refundTerms(stay) : cancellationTerms(stay as Stay);

const renderSupplied = (stay: SuppliedStay) => ({
  supplier: stay.supplierId,
  due_at_hotel: stay.dueAtHotel && {
    amount: stay.dueAtHotel.amountMinor,
    currency: stay.dueAtHotel.currency,
    display: displayMoney(stay.dueAtHotel.amountMinor, stay.dueAtHotel.currency),
  },
  fees: dueTerms(stay),
});

const renderRoom = (stay: Lodging) => ({
  property_id: stay.property.id,
  hotel: stay.property.name,
  address: addressOf(stay),
  room: stay.room.name,
  plan: stay.plan.name,
  includes: stay.plan.includes,
  refundable: stay.freeUntil !== undefined,
  free_cancellation_until: stay.freeUntil,
  cancellation: cancellationOf(stay),
  ...(isSupplied(stay) && renderSupplied(stay)),
});

export const renderStay = (stay: Lodging) => ({
  ...renderRoom(stay),
  phone: stay.property.phone,
  check_in: stay.checkIn,
  check_out: stay.checkOut,
  check_in_from: stay.property.check_in && startsAt(stay),
  check_out_by: stay.property.check_out && endsAt(stay),
  nights: daysBetween(stay.checkIn, stay.checkOut),
  rooms: stay.rooms,
  guests: stay.guests,
  conditions: isSupplied(stay) ? stay.notes : undefined,
  canceled: stay.canceled,
});

export const stayOfferBody = z
  .object({
    offer_id: z.string(),
    property_id: z.string(),
    hotel: z.string(),
    stars: z.int().optional(),
    address: z.string(),
    distance_km: z.number().optional(),
    amenities: z.array(z.string()),
    room: z.string(),
    plan: z.string(),
    includes: z.array(z.string()),
    refundable: z.boolean(),
    free_cancellation_until: z.string().optional(),
    cancellation: z.string(),
    rooms_left: z.int().optional(),
    due_at_hotel: z
      .object({ amount: z.int(), currency: z.string(), display: z.string() })
      .optional()
      .describe("What a supplier's hotel collects on top of the total, if it says."),
    fees: z.string().optional().describe('The same in words, unless it is known to be nothing.'),
    ...supplyFields,
    ...markFields,
    currency: z.string(),
    ...amountFields('total'),
    ...amountFields('nightly'),
    expires_at: z.iso.datetime(),
  })
  .meta({ id: 'StayOffer', description: '`total` is with tax. `nightly` is the average for one room, before tax.' });

export function renderStayOffer(shop: Shop, found: StayOffer): z.input<typeof stayOfferBody> {
  const { offer, stay, left = Infinity, distanceKm, currency, untilMs = Infinity } = found;
  return {
    offer_id: offer.id,
    ...renderRoom(stay),
    stars: stay.property.stars,
    distance_km: distanceKm && Number(distanceKm.toFixed(1)),
    amenities: found.amenities.slice(0, MAX_AMENITIES_SHOWN),
    rooms_left: left <= FEW_ROOMS ? left : undefined,
    not_bookable: isSupplied(stay) ? barToSale(shop, currency)?.message : undefined,
    currency,
    ...amount('total', offer.totalMinor, currency),
    ...amount('nightly', found.nightlyMinor, currency),
    expires_at: isoTime(Math.min(offer.expiresAtMs, untilMs)),
  };
}
