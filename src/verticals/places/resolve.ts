import { distance } from 'fastest-levenshtein';
import { countryCode, fold, lazy, stateCode } from '../../core/places.ts';
import { type Airport, airportAt, allAirports, sameCity } from './airports.ts';
import { AIRPORT_NAMES, METROS, NAMESAKE_STATES, OTHER_NAMES, WELL_KNOWN } from './names.ts';

export interface Place {
  /** A city's is that of its main airport. */
  code: string;
  kind: 'airport' | 'metro' | 'city';
  name: string;
  country: string;
  /** Those of its main airport. */
  latitude: number;
  longitude: number;
  airports: string[];
}

interface Entry {
  place: Place;
  main: Airport;
  /** Folded. */
  names: string[];
}

const MAX_PLACES = 10;
const MIN_PARTIAL_CHARS = 4;
/** Countries whose people name a city by its state, tried in this order: "CA" is California before it is Canada. */
const FEDERATIONS = ['US', 'CA', 'AU', 'IN', 'GB'];

function fameOf({ code, name }: Airport): number {
  const rank = WELL_KNOWN.indexOf(code);
  return rank >= 0 ? rank : WELL_KNOWN.length + (/international/i.test(name) ? 0 : 1);
}

function entryOf(kind: Place['kind'], code: string, name: string, airports: Airport[], names: string[]): Entry {
  const main = airports[0] as Airport;
  const { country, latitude, longitude } = main;
  const place = { code, kind, name, country, latitude, longitude, airports: airports.map((airport) => airport.code) };
  return { place, main, names: names.map(fold) };
}

function townOf(airports: Airport[]): Entry {
  const { code, city } = airports[0] as Airport;
  const names = [city, ...airports.flatMap((airport) => OTHER_NAMES[airport.code] ?? [])];
  const metro = METROS.find(([, , codes]) => codes.startsWith(code));
  if (!metro) return entryOf('city', code, city, airports, names);
  const served = metro[2].split(' ').flatMap((each) => airportAt(each) ?? []);
  return entryOf('metro', metro[0], metro[1], served, [metro[1], ...names]);
}

/** Every city and then every airport, the best known first. */
const entries = lazy((): Entry[] => {
  const ranked = [...allAirports().values()].map((airport) => ({ airport, fame: fameOf(airport) }));
  const airports = ranked.sort((a, b) => a.fame - b.fame).map(({ airport }) => airport);
  const namesakes = new Map<string, Airport[][]>();
  const towns: Airport[][] = [];
  for (const airport of airports) {
    const known = namesakes.get(airport.city) ?? [];
    const town = known.find(([main]) => main && sameCity(main, airport));
    if (town) town.push(airport);
    else {
      towns.push([airport]);
      namesakes.set(airport.city, [...known, ...towns.slice(-1)]);
    }
  }
  const single = (airport: Airport) =>
    entryOf('airport', airport.code, airport.name, [airport], [airport.name, ...(AIRPORT_NAMES[airport.code] ?? [])]);
  return [...towns.map(townOf), ...airports.map(single)];
});

const keyOf = (text: string): string => fold(text.replace(/\sairport\s*$/i, ''));

const named = (test: (name: string) => boolean): Entry[] => entries().filter(({ names }) => names.some(test));

const indexBy = (keysOf: (entry: Entry) => string[]) =>
  lazy(() => {
    const index = new Map<string, Entry[]>();
    for (const entry of entries()) for (const key of keysOf(entry)) index.set(key, [...(index.get(key) ?? []), entry]);
    return index;
  });

const byName = indexBy(({ names }) => names);
const byCode = indexBy(({ place }) => (place.kind === 'city' ? [] : [place.code]));

function exactly(text: string): Entry[] {
  const key = keyOf(text);
  const code = key.toUpperCase();
  const coded = byCode().get(code) ?? [];
  const exact = (key && byName().get(key)) || [];
  // "Goa" is in India, and "GOA" is Genoa.
  return [...new Set(text.trim() === code ? [...coded, ...exact] : [...exact, ...coded])];
}

/** By a part of a name, or else by a name with a slip in it. */
function roughly(text: string): Entry[] {
  const key = keyOf(text);
  if (key.length < MIN_PARTIAL_CHARS) return [];
  const partial = named((name) => name.includes(key)).sort((a, b) => fameOf(a.main) - fameOf(b.main));
  const slips = key.length > 7 ? 2 : 1;
  const nearly = (name: string) => Math.abs(name.length - key.length) <= slips && distance(name, key) <= slips;
  return partial.length > 0 ? partial : named(nearly);
}

/** Where we do not know an airport's state, a state narrows the choice only to its country. */
function within(found: Entry[], region: string): Entry[] {
  const inState = FEDERATIONS.flatMap((country) => {
    const state = stateCode(country, region);
    return found.filter(
      ({ main }) => state && main.country === country && (main.state ?? NAMESAKE_STATES[main.code] ?? state) === state,
    );
  });
  const country = countryCode(region);
  return [...new Set([...inState, ...found.filter(({ main }) => main.country === country)])];
}

function qualified(text: string): Entry[] {
  const [name = '', region] = text.split(',');
  if (region?.trim()) return within(exactly(name).length > 0 ? exactly(name) : roughly(name), region.trim());
  const [, head, last] = /^(.+) (\S+)$/.exec(name.trim()) ?? [];
  return head && last ? within(exactly(head), last) : [];
}

const surely = (text: string): Entry[] => {
  const exact = exactly(/\(([A-Z]{3})\)/.exec(text)?.[1] ?? text);
  return exact.length > 0 ? exact : qualified(text);
};

/** Whether `resolvePlace` has more than a guess. */
export const isKnownPlace = (text: string): boolean => surely(text).length > 0;

/** The places that a traveller may mean by a name or a code, the likeliest first. */
export function resolvePlace(text: string): Place[] {
  const sure = surely(text);
  return (sure.length > 0 ? sure : roughly(text)).slice(0, MAX_PLACES).map(({ place }) => place);
}
