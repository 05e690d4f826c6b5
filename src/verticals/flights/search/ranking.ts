import { sum } from '../../../core/money.ts';
import { firstOf } from '../booking/booking.ts';
import { connects, lastOf, minutesOf } from '../connections.ts';
import type { Airline, Hop, Passage } from '../model.ts';
import type { FlightOffer } from './offering.ts';
import type { Option } from './options.ts';
import type { Sort } from './query.ts';

/** The trips that are kept after each leg, and so the most that a search can page through. */
const MAX_TRIPS = 100;
const MAX_ONWARD_OPTIONS = 20;
/** Sorted by time, a list should move on to the next flight, and not dwell on one flight's returns. */
const ONWARD_OPTIONS_BY_TIME = 2;

// What a traveller would pay to avoid each of these, as a share of the cheapest fare.
const HOUR_SHARE = 0.1;
const STOP_SHARE = 0.15;
const REPEAT_SHARE = 0.2;

interface Ranked {
  legs: readonly Passage[];
  roughMinor: number;
  /** What it is sorted by, and then by its burden. */
  key: number;
  /** Price, hours and stops, all as money. */
  burden: number;
}

interface Trip extends Ranked {
  legs: Option[];
}

type Measured = Pick<Option, 'roughMinor' | 'minutes'> & { flights: readonly Hop[] };

const KEYS: Record<Sort, (option: Measured, first: boolean) => number> = {
  best: () => 0,
  price: ({ roughMinor }) => roughMinor,
  duration: ({ minutes }) => minutes,
  departure: (option, first) => (first ? firstOf(option).departsAtMs : 0),
  arrival: ({ flights }, first) => (first ? lastOf(flights).arrivesAtMs : 0),
};

const inOrder = (a: Ranked, b: Ranked): number => a.key - b.key || a.burden - b.burden;

const cheapestOf = (options: readonly Pick<Option, 'roughMinor'>[]): number =>
  options.reduce((least, { roughMinor }) => Math.min(least, roughMinor), Infinity);

const burdenOf = ({ roughMinor, minutes, flights }: Measured, cheapestMinor: number): number =>
  roughMinor + cheapestMinor * ((minutes / 60) * HOUR_SHARE + (flights.length - 1) * STOP_SHARE);

function ranked(options: readonly Option[], sort: Sort, first: boolean): Trip[] {
  const cheapestMinor = cheapestOf(options);
  return options
    .map((option) => {
      const burden = burdenOf(option, cheapestMinor);
      return { legs: [option], roughMinor: option.roughMinor, key: KEYS[sort](option, first), burden };
    })
    .sort(inOrder);
}

const follows = (airline: Airline, trip: Trip, next: Trip): boolean => {
  const [before, after] = [trip.legs.at(-1), next.legs[0]];
  return !before || !after || connects(airline, lastOf(before.flights), after.flights[0]);
};

/** Joins one option of each leg into trips, in order, keeping only the best as it goes. */
export function tripsOf(airline: Airline, options: readonly Option[][], sort: Sort, mostMinor = Infinity): Trip[] {
  const onward = sort === 'departure' || sort === 'arrival' ? ONWARD_OPTIONS_BY_TIME : MAX_ONWARD_OPTIONS;
  let trips: Trip[] = [{ legs: [], roughMinor: 0, key: 0, burden: 0 }];
  for (const [index, leg] of options.entries()) {
    const roomMinor = mostMinor - sum(options.slice(index + 1), cheapestOf);
    const choices = ranked(leg, sort, index === 0);
    const longer: Trip[] = [];
    for (const trip of trips) {
      let left = index === 0 ? Infinity : onward;
      for (const next of choices) {
        const roughMinor = trip.roughMinor + next.roughMinor;
        if (roughMinor > roomMinor || !follows(airline, trip, next)) continue;
        const [key, burden] = [trip.key + next.key, trip.burden + next.burden];
        longer.push({ legs: trip.legs.concat(next.legs), roughMinor, key, burden });
        if (--left === 0) break;
      }
    }
    // Before the last leg, many of the best may turn out to have no way onward.
    trips = longer.sort(inOrder).slice(0, index === 0 && options.length > 1 ? undefined : MAX_TRIPS);
  }
  return trips;
}

/** The best first, then the cheapest, and then each time the best of those that repeat the fewest flights. */
export function* varied<T extends Ranked>(trips: readonly T[], cheapest: T): Generator<T> {
  const repeatMinor = (cheapest.roughMinor / cheapest.legs.length) * REPEAT_SHARE;
  let rest = trips.map((trip) => ({ trip, burden: trip.burden }));
  let owed: T | undefined;
  for (let first = true; owed || rest.length > 0; first = false) {
    const trip: T = owed ?? rest.reduce((least, each) => (each.burden < least.burden ? each : least)).trip;
    yield trip;
    owed = first && trip.roughMinor > cheapest.roughMinor ? cheapest : undefined;
    rest = rest.filter((each) => each.trip.legs.some((leg, index) => leg !== trip.legs[index]));
    for (const other of rest) {
      const repeats = other.trip.legs.filter(
        ({ flights }, index) => flights[0]?.id === trip.legs[index]?.flights[0]?.id,
      );
      other.burden += repeats.length * repeatMinor;
    }
  }
}

/** Whole offers in one currency, whoever makes them, in the order that trips would have. */
export function inOrderOf(offers: readonly FlightOffer[], sort: Sort): FlightOffer[] {
  const cheapestMinor = offers.reduce((least, { totalMinor }) => Math.min(least, totalMinor), Infinity);
  const trips = offers.map((offer) => {
    const { legs, totalMinor } = offer;
    const shares = legs.map(({ flights }, index) => ({
      flights,
      minutes: minutesOf(flights),
      roughMinor: index === 0 ? totalMinor : 0,
    }));
    const key = sum(shares, (share) => KEYS[sort](share, share === shares[0]));
    const burden = sum(shares, (share) => burdenOf(share, cheapestMinor / legs.length));
    return { offer, legs, roughMinor: totalMinor, key, burden };
  });
  const cheapest = trips.sort(inOrder).find(({ roughMinor }) => roughMinor === cheapestMinor);
  const best = trips.slice(0, MAX_TRIPS);
  return Array.from(sort === 'best' && cheapest ? varied(best, cheapest) : best, ({ offer }) => offer);
}
