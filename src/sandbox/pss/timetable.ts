import { hash } from 'node:crypto';
import { HOUR_MS, isoTime, MINUTE_MS } from '../../platform/time.ts';
import { type Airport, airportAt } from '../../verticals/places/airports.ts';
import { instantsOf, wallTimeAt } from '../../verticals/places/local-time.ts';

// What the simulated airline sells. Prices are in paise, and other currencies take a fiftieth of the number.

export const CARRIER = 'ZP';
export const ROWS = 10;
export const LETTERS = [...'ABCDEF'];
export const EXIT_ROW = 5;
export const SEAT_PRICES = { front: 60_000, exit: 80_000, standard: 25_050 };
export const INFANT_FARE = 150_000;
export const SSR_PRICES: Record<string, number> = { XB15: 180_000, VGML: 35_000, FFWD: 40_000 };

/** By product class. */
export const PRODUCTS: Record<string, { fare: number; ruleNumber: string }> = {
  SAVER: { fare: 400_050, ruleNumber: 'SV01' },
  FLEX: { fare: 560_000, ruleNumber: 'FX01' },
};

const HUB = 'HYD';
const FLIGHT_MS = 130 * MINUTE_MS;

export interface Flight {
  key: string;
  number: string;
  origin: string;
  destination: string;
  /** By each station's clock, with no offset. */
  departure: string;
  arrival: string;
  departsAtMs: number;
}

export interface Journey {
  key: string;
  flights: [Flight, ...Flight[]];
}

export const keyOf = (...parts: unknown[]): string => Buffer.from(parts.join('~')).toString('base64url');

export const partsOf = (key: string): string[] => Buffer.from(key, 'base64url').toString().split('~');

function flight(from: Airport, to: Airport, day: string, hour: number): Flight {
  const number = String(100 + (hash('sha256', `${from.code}${to.code}`, 'buffer').readUInt16BE() % 400) * 24 + hour);
  const [departsAtMs] = instantsOf(from.timeZone, Date.parse(day) + hour * HOUR_MS);
  const local = ({ timeZone }: Airport, atMs: number) => isoTime(wallTimeAt(timeZone, atMs)).slice(0, 19);
  return {
    key: keyOf(CARRIER, number, from.code, to.code, day),
    number,
    origin: from.code,
    destination: to.code,
    departure: local(from, departsAtMs),
    arrival: local(to, departsAtMs + FLIGHT_MS),
    departsAtMs,
  };
}

/** Any two airports have a morning and an evening flight. Within India there is also a connection. */
export function journeysOn(origin: string, destination: string, day: string): Journey[] {
  const [from, to, hub] = [origin, destination, HUB].map(airportAt);
  if (!from || !to || !hub || from === to || Number.isNaN(Date.parse(day))) return [];
  const ways: Journey['flights'][] = [[flight(from, to, day, 7)], [flight(from, to, day, 18)]];
  if ([from, to].every((end) => end !== hub && end.country === hub.country)) {
    ways.push([flight(from, hub, day, 9), flight(hub, to, day, 13)]);
  }
  return ways.map((flights, index) => ({ key: keyOf(origin, destination, day, index), flights }));
}

export function journeyAt(key: string): Journey | undefined {
  const [origin = '', destination = '', day = ''] = partsOf(key);
  return journeysOn(origin, destination, day).find((journey) => journey.key === key);
}

export const groupOf = (row: number): keyof typeof SEAT_PRICES =>
  row === EXIT_ROW ? 'exit' : row <= 2 ? 'front' : 'standard';
