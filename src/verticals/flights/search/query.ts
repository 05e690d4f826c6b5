import { DAY_MS } from '../../../platform/time.ts';
import type { Airport } from '../../places/airports.ts';
import { localDay, wallTimeAt } from '../../places/local-time.ts';
import { resolvePlace } from '../../places/resolve.ts';
import { invalid } from '../booking/booking.ts';
import { typeAtAge } from '../booking/fares.ts';
import { airportOf } from '../catalogue/dating.ts';
import { type Airline, type Cabin, type Party, type Passage, seatsFor } from '../model.ts';

export const MAX_SEATS = 9;
export const SORTS = ['best', 'price', 'duration', 'departure', 'arrival'] as const;

export type Sort = (typeof SORTS)[number];

export interface WantedLeg {
  /** As typed: a code or a name. */
  origin: string;
  destination: string;
  day: string;
  /** Local, as HH:MM. A window whose end comes first is the two ends of the day. */
  after?: string;
  before?: string;
  /** What the request calls these, for a refusal to name. */
  fields: Record<'origin' | 'destination' | 'day', string>;
}

export interface Filters {
  maxStops?: number;
  carriers?: string[];
  familyId?: string;
  refundableOnly?: boolean;
  checkedBag?: boolean;
  /** Asked of each fare, so that a flight is offered in the cheapest that a policy allows. */
  admits?(leg: Passage): boolean;
}

export interface FlightQuery {
  legs: WantedLeg[];
  party: Party;
  cabin: Cabin;
  filters: Filters;
  maxTotalMinor?: number;
  sort: Sort;
}

export interface LocatedLeg extends WantedLeg {
  origins: string[];
  destinations: string[];
  /** An airport's or a metro area's, for each end. */
  codes: { origin: string; destination: string };
  /** The origin's. */
  timeZone: string;
}

/** Where the shop itself flies. */
export interface Network {
  schedule: { served: ReadonlySet<string> };
  airline: Pick<Airline, 'airports'>;
}

/** A "child" of twelve pays as an adult, and one under two travels as an infant. */
export function partyOf(adults: number, ages: readonly number[], infants: number): Party {
  const aged = (type: string) => ages.filter((age) => typeAtAge(age) === type);
  const party = {
    adults: adults + aged('adult').length,
    childAges: aged('child'),
    infants: infants + aged('infant').length,
  };
  if (party.infants > adults) {
    const advice = seatsFor(party) + party.infants - adults > MAX_SEATS ? 'Split the party, and add' : 'Add';
    throw invalid('too_many_infants', `Each infant travels on an adult's lap. ${advice} an adult.`, 'infants');
  }
  if (seatsFor(party) > MAX_SEATS)
    throw invalid('party_too_large', `One booking takes up to ${MAX_SEATS} seats. Split the party.`, 'adults');
  return party;
}

/** Of the places that a name may mean, the first that the shop flies to. */
function placeFor({ schedule: { served }, airline }: Network, typed: string, field: string) {
  const code = typed.toUpperCase();
  if (served.has(typed) || airline.airports.has(code)) return { code, airports: [code] };
  const places = resolvePlace(typed);
  const place = places.find(({ airports }) => airports.some((airport) => served.has(airport))) ?? places[0];
  if (place) return place;
  throw invalid('unknown_place', `${field} is not an airport or a city that we know. Try resolve_place.`, field);
}

export function locate(network: Network, legs: readonly WantedLeg[], nowMs: number): LocatedLeg[] {
  return legs.map((leg, index) => {
    const { day, fields } = leg;
    const { code: origin, airports: origins } = placeFor(network, leg.origin, fields.origin);
    const { code: destination, airports: destinations } = placeFor(network, leg.destination, fields.destination);
    if (destinations.some((code) => origins.includes(code)))
      throw invalid('invalid', `${fields.destination} is the same place as ${fields.origin}.`, fields.destination);
    const { code, timeZone } = airportOf(network.airline, origins[0] as string) as Airport;
    const today = localDay(timeZone, nowMs);
    if (day < today) throw invalid('invalid_dates', `${fields.day} has passed: it is ${today} at ${code}.`, fields.day);
    const previous = legs[index - 1];
    // Eastward over the date line, the next leg may well leave on an earlier date.
    if (previous && day < previous.day && !gainsADay(network, previous, timeZone, nowMs))
      throw invalid('invalid_dates', `${fields.day} is before ${previous.fields.day}.`, fields.day);
    return { ...leg, origins, destinations, codes: { origin, destination }, timeZone };
  });
}

function gainsADay(network: Network, previous: WantedLeg, timeZone: string, nowMs: number): boolean {
  const [code = ''] = placeFor(network, previous.origin, previous.fields.origin).airports;
  const from = airportOf(network.airline, code) as Airport;
  return wallTimeAt(from.timeZone, nowMs) - wallTimeAt(timeZone, nowMs) > DAY_MS / 2;
}
