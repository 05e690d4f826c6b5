import { countryCode, stateCode, statesOf } from './places.ts';
import { resolveTerritory } from './territories.ts';

export interface Address {
  name: string;
  company?: string;
  lineOne: string;
  lineTwo?: string;
  city: string;
  state: string;
  country: string;
  postalCode: string;
}

/** Where an address is, in codes. */
export interface Place {
  country: string;
  /** The state and any region that contains it. Empty when the address names none that we know. */
  states: string[];
  postalCode: string;
}

/** Part of the world, as a tax rate or a shipping option names it. */
export interface Area {
  country: string;
  state?: string;
  postalPrefix?: string;
}

const compactPostalCode = (typed: string): string => typed.toUpperCase().replace(/[^A-Z0-9]/g, '');

/** Rewrites the country and state as codes where they are recognised, and keeps the rest as typed. */
export function normaliseAddress(address: Address): Address {
  const country = countryCode(address.country);
  if (!country) return address;
  return { ...address, country, state: stateCode(country, address.state) ?? address.state };
}

/** Builds an area from an ISO country code, and a state and a postal prefix as they were typed. */
export function createArea(country: string, state?: string, postalPrefix?: string): Area {
  const region = resolveTerritory(country, state && stateCode(country, state));
  return { ...region, postalPrefix: postalPrefix && compactPostalCode(postalPrefix) };
}

export function resolvePlace(address: Pick<Address, 'country' | 'state' | 'postalCode'>): Place | undefined {
  const code = countryCode(address.country);
  if (!code) return undefined;
  const { country, state } = resolveTerritory(code, stateCode(code, address.state));
  return { country, states: state ? statesOf(country, state) : [], postalCode: compactPostalCode(address.postalCode) };
}

export const contains = (area: Area, place: Place): boolean =>
  area.country === place.country &&
  (area.state === undefined || place.states.includes(area.state)) &&
  (area.postalPrefix === undefined || place.postalCode.startsWith(area.postalPrefix));

const startsWithDigit = (code: string): boolean => /^\d/.test(code);

/** "NY 10001" and "unknown" do not start with 100, but that does not put them outside it. */
const comparable = (postalCode: string, prefix: string): boolean =>
  postalCode.length >= prefix.length && startsWithDigit(postalCode) === startsWithDigit(prefix);

/** The part of an address that is needed to tell these areas apart, if the place lacks it. */
export function lacking(areas: readonly Area[], place: Place): 'state' | 'postal_code' | undefined {
  for (const area of areas) {
    if (area.country !== place.country) continue;
    if (area.state !== undefined && place.states.length === 0) return 'state';
    if (area.state !== undefined && !place.states.includes(area.state)) continue;
    if (area.postalPrefix !== undefined && !comparable(place.postalCode, area.postalPrefix)) return 'postal_code';
  }
  return undefined;
}
