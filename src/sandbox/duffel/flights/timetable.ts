import type { Airline } from '@duffel/api/types';
import { HOUR_MS, MINUTE_MS } from '../../../platform/time.ts';
import { type Airport, airportAt } from '../../../verticals/places/airports.ts';
import { kmBetween } from '../../../verticals/places/distance.ts';
import { instantsOf } from '../../../verticals/places/local-time.ts';
import { METROS } from '../../../verticals/places/names.ts';
import { hashToInteger } from '../ids.ts';

// Any two airports have flights, and the same ones every day.

export interface Flight {
  carrier: Airline;
  operator: Airline;
  number: number;
  origin: Airport;
  destination: Airport;
  departsAtMs: number;
  arrivesAtMs: number;
  km: number;
}

/** One way from a slice's origin to its destination. */
export type Routing = [Flight, ...Flight[]];

const airline = (iata_code: string, name: string): Airline => ({
  id: `arl_${iata_code.toLowerCase()}`,
  iata_code,
  name,
  logo_lockup_url: null,
  logo_symbol_url: null,
  conditions_of_carriage_url: null,
});

export const DUFFEL_AIRWAYS = airline('ZZ', 'Duffel Airways');
const EXAMPLE_AIR = airline('ZX', 'Example Air');
const EXAMPLE_REGIONAL = airline('ZY', 'Example Regional');

const HUBS = 'AMS ATL BOM DEL DOH FRA GRU HND IST JNB LAX ORD SIN SYD'.split(' ');
const LONGEST_FLIGHT_KM = 14_000;
const CONNECTIONS_FROM_KM = 1_500;
const KM_AN_HOUR = 830;
const FIVE_MINUTES_MS = 5 * MINUTE_MS;

/** A metro code stands for its airports. */
export const airportsAt = (code: string): Airport[] =>
  (METROS.find(([metro]) => metro === code)?.[2].split(' ') ?? [code]).flatMap((each) => airportAt(each) ?? []);

function flight(carrier: Airline, origin: Airport, destination: Airport, departsAtMs: number, wave: number): Flight {
  const km = kmBetween(origin, destination);
  const durationMs = (Math.round((km / KM_AN_HOUR) * 12) + 7) * FIVE_MINUTES_MS;
  const number = 100 + hashToInteger(origin.code + destination.code, 300) * 10 + wave;
  const operator = carrier === EXAMPLE_AIR && km < CONNECTIONS_FROM_KM ? EXAMPLE_REGIONAL : carrier;
  return { carrier, operator, number, origin, destination, departsAtMs, arrivesAtMs: departsAtMs + durationMs, km };
}

function hubBetween(origin: Airport, destination: Airport): Airport {
  const detourOf = (hub: Airport) => kmBetween(origin, hub) + kmBetween(hub, destination);
  const hubs = HUBS.flatMap(airportsAt).filter((hub) => hub !== origin && hub !== destination);
  return hubs.reduce((best, hub) => (detourOf(hub) < detourOf(best) ? hub : best));
}

/** Through the day, by each airline in turn. A long route has connections as well, and the longest have only those. */
export function routingsOn(origins: Airport[], destinations: Airport[], day: string): Routing[] {
  return [6, 9, 12, 15, 18, 21].map((hour, wave) => {
    const carrier = wave % 2 === 0 ? DUFFEL_AIRWAYS : EXAMPLE_AIR;
    const [origin, destination] = [origins, destinations].map((all) => all[wave % Math.min(all.length, 2)]) as [
      Airport,
      Airport,
    ];
    const wallMs =
      Date.parse(day) +
      hour * HOUR_MS +
      hashToInteger(`${origin.code}${destination.code}${wave}`, 24) * FIVE_MINUTES_MS;
    const [departsAtMs] = instantsOf(origin.timeZone, wallMs);
    const direct = flight(carrier, origin, destination, departsAtMs, wave);
    const connects = direct.km > LONGEST_FLIGHT_KM || (direct.km > CONNECTIONS_FROM_KM && wave >= 4);
    if (!connects) return [direct];
    const hub = hubBetween(origin, destination);
    const first = flight(carrier, origin, hub, departsAtMs, wave);
    return [first, flight(carrier, hub, destination, first.arrivesAtMs + 95 * MINUTE_MS, wave)];
  });
}
