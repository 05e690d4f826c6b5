import type { SeatChoice, Wishes } from '../../core/booking.ts';
import type { Session } from '../../core/session.ts';
import { legsWith, type SuppliedItinerary } from './itinerary.ts';

export const hasSeat = (booking: SuppliedItinerary, { segmentId, travellerId, seat }: SeatChoice): boolean =>
  legsWith(booking, { flightIds: [segmentId] }).some(({ coupons }) =>
    coupons.some((coupon) => coupon.travellerId === travellerId && coupon.seats[segmentId]?.id === seat),
  );

export interface Losses {
  seats: string[];
  addons: number;
  /** The change that gives them up, and keeps the rest. */
  without: Pick<Wishes, 'seats' | 'addons'>;
}

/** The seats and add-ons that were chosen, and that the supplier can no longer give. */
export function lossesOf({ intent: { wishes = {} }, quote }: Session): Losses | undefined {
  const fields = quote.problems.map(({ field }) => field);
  if (!quote.booking?.supplierId || !fields.some((field) => /^(seats|addons)/.test(field))) return undefined;
  const { seats = [], addons = [] } = wishes;
  const lost = seats.filter((choice) => choice.seat && !hasSeat(quote.booking as SuppliedItinerary, choice));
  const kept = addons.filter(
    (_, index) => !fields.some((field) => field === 'addons' || field.startsWith(`addons[${index}]`)),
  );
  return {
    seats: lost.flatMap(({ seat }) => seat ?? []),
    addons: addons.length - kept.length,
    without: {
      seats: lost.map(({ segmentId, travellerId }) => ({ segmentId, travellerId, seat: null })),
      addons: kept,
    },
  };
}
