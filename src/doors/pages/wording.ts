import type { Address } from '../../core/address.ts';
import { countryName, stateName } from '../../core/places.ts';
import type { Shop } from '../../shops/shop.ts';

/** An Indian shop's dates are in IST whatever its `timeZone`, so that they agree with its invoices. */
export const formatDay = (atMs: number, { country, timeZone }: Pick<Shop, 'country' | 'timeZone'>): string =>
  new Date(atMs).toLocaleDateString('en-GB', {
    dateStyle: 'long',
    timeZone: country === 'IN' ? 'Asia/Kolkata' : timeZone,
  });

export const stateOf = ({ country, state }: Pick<Address, 'country' | 'state'>): string =>
  stateName(country, state) ?? state;

export const joined = (separator: string, ...parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join(separator);

export const addressLines = (address: Address): string[] =>
  [
    address.name,
    address.company ?? '',
    joined(', ', address.lineOne, address.lineTwo),
    joined(', ', address.city, joined(' ', stateOf(address), address.postalCode)),
    countryName(address.country),
  ].filter(Boolean);
