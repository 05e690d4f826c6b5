import { MINUTE_MS } from '../../platform/time.ts';
import { addDays, localDay } from '../places/local-time.ts';
import type { Airline, Flight, Hop } from './model.ts';
import type { Timetable } from './timetable.ts';

export const MAX_STOPS = 2;
const MAX_JOURNEYS = 60;
/** Two stops are offered only where there are fewer ways than this with less. */
const ENOUGH_JOURNEYS = 3;
/** Bounds the flights that are followed to a second stop. */
const MAX_PARTIAL_JOURNEYS = 300;

/** The flights of one leg, in order. */
export type Journey = [Flight, ...Flight[]];

interface LegQuery {
  /** Airport codes. */
  origins: readonly string[];
  destinations: readonly string[];
  /** Local to the origin. */
  day: string;
  nowMs: number;
  maxStops?: number;
  /** Flights that fail this are passed over. */
  usable?(flight: Flight): boolean;
  /** And so are journeys whose first flight fails this. */
  starts?(flight: Flight): boolean;
}

export const lastOf = <F>(flights: readonly F[]): F => flights.at(-1) as F;

export const minutesOf = (flights: readonly Hop[]): number =>
  (lastOf(flights).arrivesAtMs - (flights[0] as Hop).departsAtMs) / MINUTE_MS;

type Timed = Pick<Flight, 'scope' | 'origin' | 'departsAtMs' | 'arrivesAtMs'>;

/** Whether there is time to get from one flight to the next. */
export function connects({ connections }: Airline, inbound: Timed, onward: Timed): boolean {
  const scope = inbound.scope === 'domestic' ? onward.scope : 'international';
  const minutes = (connections.at.get(onward.origin.code) ?? connections.minimum)[scope];
  return onward.departsAtMs - inbound.arrivesAtMs >= minutes * MINUTE_MS;
}

/** The first of these flights that cannot be reached from the one before it. */
export const missedConnection = <F extends Timed>(airline: Airline, flights: readonly F[]): F | undefined =>
  flights.find((onward, index) => index > 0 && !connects(airline, flights[index - 1] as F, onward));

function onwardFrom(timetable: Timetable, inbound: Flight, to: string): Flight[] {
  const { airline } = timetable;
  const { code, timeZone } = inbound.destination;
  const latestMs = inbound.arrivesAtMs + airline.connections.longestMinutes * MINUTE_MS;
  const [first, last] = [inbound.arrivesAt.slice(0, 10), localDay(timeZone, latestMs)];
  return (first === last ? [first] : [first, addDays(first, 1)])
    .flatMap((day) => timetable.between(code, to, day))
    .filter(
      (next) => next.carrier === inbound.carrier && next.departsAtMs <= latestMs && connects(airline, inbound, next),
    );
}

/** Each run of airports from an origin to a destination with exactly so many stops. */
export function pathsWith(
  { schedule: { routes } }: Timetable,
  { origins, destinations }: Pick<LegQuery, 'origins' | 'destinations'>,
  stops: number,
): string[][] {
  let paths = origins.map((origin) => [origin]);
  const nextOf = (path: string[]) => routes.get(path.at(-1) as string) ?? new Set<string>();
  for (let stop = 0; stop < stops; stop++) {
    paths = paths.flatMap((path) =>
      [...nextOf(path)]
        .filter((via) => !path.includes(via) && !origins.includes(via) && !destinations.includes(via))
        .map((via) => [...path, via]),
    );
  }
  return paths.flatMap((path) => destinations.filter((end) => nextOf(path).has(end)).map((end) => [...path, end]));
}

/** A journey within one country stays in it: its travellers may have no passports. */
const strays = (journey: Journey): boolean =>
  journey[0].origin.country === lastOf(journey).destination.country &&
  journey.some(({ scope }) => scope !== 'domestic');

function journeysAlong(
  timetable: Timetable,
  query: LegQuery,
  [origin = '', second = '', ...rest]: string[],
): Journey[] {
  const usable = (flight: Flight) => (query.usable?.(flight) ?? true) && timetable.onSale(flight, query.nowMs);
  let journeys = timetable
    .between(origin, second, query.day)
    .filter((flight) => usable(flight) && (query.starts?.(flight) ?? true))
    .map((flight): Journey => [flight]);
  for (const next of rest) {
    journeys = journeys.slice(0, MAX_PARTIAL_JOURNEYS).flatMap((journey) =>
      onwardFrom(timetable, lastOf(journey), next)
        .filter(usable)
        .map((flight): Journey => [...journey, flight]),
    );
  }
  return journeys.filter((journey) => !strays(journey));
}

/** The ways to fly one leg on one day that are on sale, seats allowing: the fewest stops first, then the quickest. */
export function journeysOf(timetable: Timetable, query: LegQuery): Journey[] {
  const journeys: Journey[] = [];
  for (let stops = 0; stops <= (query.maxStops ?? MAX_STOPS); stops++) {
    if (stops === MAX_STOPS && journeys.length >= ENOUGH_JOURNEYS) break;
    const found = pathsWith(timetable, query, stops).flatMap((path) => journeysAlong(timetable, query, path));
    found.sort((a, b) => minutesOf(a) - minutesOf(b) || a[0].departsAtMs - b[0].departsAtMs);
    journeys.push(...(stops === 0 ? found : found.slice(0, MAX_JOURNEYS)));
  }
  return journeys;
}
