import type { Place } from './address.ts';
import { POSTAL_SYSTEMS, TERRITORY_RANGES } from './postal-ranges.ts';

type PrefixRange = [first: string, last: string];

function parseRange(text: string): PrefixRange {
  const [first = '', last = first] = text.split('-');
  return [first, last];
}

const parseRanges = (textByCode: Record<string, string>): Map<string, PrefixRange[]> =>
  new Map(Object.entries(textByCode).map(([code, text]) => [code, text.split(' ').map(parseRange)]));

const RANGES_BY_COUNTRY = new Map(
  Object.entries(POSTAL_SYSTEMS).map(([country, { ranges }]) => [country, parseRanges(ranges)]),
);
const RANGES_BY_TERRITORY = parseRanges(TERRITORY_RANGES);

/** A `prefix` that is shorter than a range's bounds is compared with as much of them. */
const isInRanges = (prefix: string, ranges: readonly PrefixRange[]): boolean =>
  ranges.some(([first, last]) => prefix >= first.slice(0, prefix.length) && prefix.slice(0, last.length) <= last);

/** The states of `country` that have postal codes starting with `prefix`, among those whose ranges are known. */
export const findPostalStates = (country: string, prefix: string): string[] =>
  [...(RANGES_BY_COUNTRY.get(country) ?? [])].flatMap(([state, ranges]) => (isInRanges(prefix, ranges) ? state : []));

/** Whether the place has a state and a complete postal code, and the code is known not to be in that state. */
export function contradictsState({ country, states, postalCode }: Place): boolean {
  const state = states.at(-1);
  if (!state || !POSTAL_SYSTEMS[country]?.pattern.test(postalCode)) return false;
  const ranges = RANGES_BY_COUNTRY.get(country)?.get(state);
  return ranges ? !isInRanges(postalCode, ranges) : findPostalStates(country, postalCode).length > 0;
}

/** Whether the place is an overseas territory, and has a postal code from elsewhere. */
export function contradictsTerritory({ country, postalCode }: Place): boolean {
  const ranges = RANGES_BY_TERRITORY.get(country);
  return ranges !== undefined && !isInRanges(postalCode, ranges);
}

/** A postal prefix of the territory `country`, or of its outermost `state`, if its ranges are known. */
export const getPostalPrefix = (country: string, state: string): string | undefined =>
  (RANGES_BY_TERRITORY.get(country) ?? RANGES_BY_COUNTRY.get(country)?.get(state))?.[0]?.[0];
