import { CABINS } from '../../core/booking.ts';
import type { Flight, Room } from './answer.ts';
import type { Errand } from './errand.ts';
import type { Offer, Segment } from './port.ts';
import type { Trip } from './request.ts';

/** A search's first offer is its best, and its second the cheapest. */
const FROM_EACH_SEARCH = 2;
const ENOUGH = 4;

export interface Option<Details> {
  offer: Offer;
  details: Details;
}

export interface Shortlist<Details> {
  /** The best first. Where policy allows none, the one that would have been best. */
  options: Option<Details>[];
  /** Why there are none. */
  message?: string;
}

type Search<Details> = (filters: object) => Promise<Shortlist<Details>>;

/** Whatever is in policy comes before whatever needs approval, and within each the preferred suppliers come first. */
async function shortlist<Details>(searches: Search<Details>[]): Promise<Shortlist<Details>> {
  const found = new Map<string, Option<Details>>();
  for (const policy_filter of ['in_policy', 'approvable']) {
    for (const search of searches) {
      for (const preferred_only of [true, false]) {
        // An approver should be asked for as little as will do.
        const sort = policy_filter === 'approvable' ? 'price' : 'best';
        const { options } = await search({ policy_filter, preferred_only, sort, limit: FROM_EACH_SEARCH });
        for (const option of options) found.set(option.offer.offer_id, option);
        if (found.size >= ENOUGH) return { options: [...found.values()] };
      }
    }
  }
  return found.size > 0 ? { options: [...found.values()] } : (searches[0] as Search<Details>)({ limit: 1 });
}

const partyOf = ({ passengers, travellers = [] }: Trip): number => Math.max(1, passengers.length, travellers.length);

/** In the cabin that was asked for, and failing that in each lower one. */
export function flightsFor(errand: Errand, trip: Trip): Promise<Shortlist<Flight>> {
  const { origin, destination, departure_date, return_date, refundable_only } = trip;
  const { departs_after, departs_before, return_departs_after, return_departs_before } = trip;
  const times = { departs_after, departs_before, return_departs_after, return_departs_before };
  const wanted = { origin, destination, departure_date, return_date, ...times, refundable_only, adults: partyOf(trip) };
  const cabins = CABINS.slice(0, CABINS.indexOf(trip.cabin ?? 'economy') + 1).reverse();
  return shortlist(
    cabins.map((cabin) => async (filters) => {
      const { offers, carriers, message } = await errand.read('search_flights', { ...wanted, cabin, ...filters });
      const options = offers
        .filter(({ not_bookable }) => !not_bookable)
        .map(({ segments, ...offer }) => {
          const landing = segments.findLast(({ leg_id }) => leg_id === segments[0]?.leg_id) as Segment;
          const details = {
            carriers: [...new Set(segments.flatMap(({ segment_id }) => carriers[segment_id.slice(0, 2)] ?? []))],
            cabin,
            arrives_on: landing.arrives_at.slice(0, 10),
            segments: segments.map(({ leg_id: _leg, duration_minutes: _minutes, ...segment }) => segment),
          };
          return { offer, details };
        });
      return { options, message: message ?? offers[0]?.not_bookable };
    }),
  );
}

export async function roomsFor(errand: Errand, trip: Trip, check_in: string): Promise<Shortlist<Room>> {
  const { destination: place, return_date: check_out = '', refundable_only } = trip;
  if (check_out <= check_in) return { options: [], message: 'The trip has no night away.' };
  if (!errand.tools.allows('search_stays')) return { options: [], message: 'Hotels cannot be searched here.' };
  const wanted = { place, check_in, check_out, rooms: partyOf(trip), refundable_only };
  return shortlist([
    async (filters) => {
      const { offers, message } = await errand.read('search_stays', { ...wanted, ...filters });
      const options = offers
        .filter(({ not_bookable }) => !not_bookable)
        .map(({ hotel, room, cancellation, fees, ...offer }) => ({
          offer,
          details: { hotel, room, check_in, check_out, cancellation, fees },
        }));
      return { options, message: offers[0]?.not_bookable ?? message };
    },
  ]);
}
