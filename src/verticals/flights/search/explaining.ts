import { CABINS } from '../../../core/booking.ts';
import { addDays } from '../../places/local-time.ts';
import type { Inquiry } from '../../port.ts';
import { MAX_STOPS, pathsWith } from '../connections.ts';
import { seatsFor } from '../model.ts';
import type { Timetable } from '../timetable.ts';
import { journeysFor, optionsFor } from './options.ts';
import type { FlightQuery, LocatedLeg } from './query.ts';

const NEARBY_DAYS = [1, -1, 2, -2, 3, -3, 4, -4, 5, 6, 7];
const NEARBY_DAYS_SHOWN = 3;
const DESTINATIONS_SHOWN = 20;

export const REASONS = [
  'no_route',
  'not_on_sale_yet',
  'no_flights',
  'no_cabin',
  'filtered',
  'sold_out',
  'legs_overlap',
  'over_max_total',
  'out_of_policy',
  'unavailable',
] as const;

/** Why a search found nothing, and what to try. */
export interface Explanation {
  reason: (typeof REASONS)[number];
  message: string;
  /** On which the leg at fault has seats. */
  nearbyDays?: string[];
  /** The least total, where that is over the limit. */
  leastMinor?: number;
}

function noRoute(timetable: Timetable, leg: LocatedLeg, route: string): Explanation | undefined {
  for (let stops = 0; stops <= MAX_STOPS; stops++) if (pathsWith(timetable, leg, stops).length > 0) return undefined;
  const { routes } = timetable.schedule;
  const onward = new Set(leg.origins.flatMap((code) => [...(routes.get(code) ?? [])]));
  const [lead, codes] =
    onward.size > 0 ? [`From ${leg.origins[0]} it flies to`, onward] : ['It flies from', routes.keys()];
  const listed = [...codes].slice(0, DESTINATIONS_SHOWN).join(', ');
  return { reason: 'no_route', message: `This shop does not fly ${route}. ${lead} ${listed || 'nowhere yet'}.` };
}

function causeOf(
  timetable: Timetable,
  leg: LocatedLeg,
  query: FlightQuery,
  nowMs: number,
): [Explanation['reason'], string] {
  const { cabin, party } = query;
  if (journeysFor(timetable, leg, query, nowMs).length > 0)
    return ['sold_out', `has no flight with room for ${seatsFor(party)} in ${cabin}`];
  const anyTime = { ...leg, after: undefined, before: undefined };
  const flown = CABINS.filter((each) => journeysFor(timetable, anyTime, { party, cabin: each, filters: {} }, nowMs)[0]);
  if (flown.includes(cabin)) return ['filtered', 'has flights, but none that pass the filters. Search with fewer'];
  if (flown.length > 0) return ['no_cabin', `has no ${cabin} cabin. Try ${flown.join(' or ')}`];
  return ['no_flights', 'has no flight on sale'];
}

/** For a leg that has no option. */
export async function explain(
  timetable: Timetable,
  inquiry: Inquiry,
  leg: LocatedLeg,
  query: FlightQuery,
): Promise<Explanation> {
  const route = `${leg.origins[0]}–${leg.destinations[0]}`;
  const unserved = noRoute(timetable, leg, route);
  if (unserved) return unserved;
  const [today, last] = timetable.daysOnSale(leg.timeZone, inquiry.nowMs);
  if (leg.day > last) return { reason: 'not_on_sale_yet', message: `Flights are on sale up to ${last}.` };

  const [reason, cause] = causeOf(timetable, leg, query, inquiry.nowMs);
  // A search refuses legs that are out of order, so a suggested day lies between those of the adjacent legs.
  const legIndex = query.legs.findIndex(({ fields }) => fields === leg.fields);
  const [earliest, latest] = [query.legs[legIndex - 1]?.day ?? today, query.legs[legIndex + 1]?.day ?? last];
  const days = NEARBY_DAYS.map((days) => addDays(leg.day, days)).filter(
    (day) => day >= today && day <= last && day >= earliest && day <= latest,
  );
  const nearby = days.map((day) => ({ ...leg, day }));
  const { options } = await optionsFor(timetable, inquiry, nearby, query);
  const nearbyDays = days
    .filter((_, index) => options[index]?.length)
    .slice(0, NEARBY_DAYS_SHOWN)
    .sort();
  const hint = nearbyDays.length > 0 ? ` There are seats on ${nearbyDays.join(', ')}.` : '';
  return { reason, message: `${route} on ${leg.day} ${cause}.${hint}`, nearbyDays };
}
