import { type Address, type Area, lacking, type Place, resolvePlace } from './address.ts';
import { countryName, stateName } from './places.ts';
import { contradictsState, contradictsTerritory } from './postal-codes.ts';
import { POSTAL_CODE_COUNTRIES, US_POSTAL_SYSTEM } from './postal-ranges.ts';
import type { Problem } from './quote.ts';

type Destination = { place: Place; problem?: undefined } | { place?: undefined; problem: Problem };

interface AddressUse {
  /** Goods are shipped to the address. */
  shipped?: boolean;
  /** An external service derives tax or shipping from the address, so any state can affect the price. */
  pricedExternally?: boolean;
}

const unusable = (code: Problem['code'], field: string, message: string): Destination => ({
  problem: { code, field, message },
});

function isPostalCodeIncomplete({ country, postalCode }: Place, shipped: boolean | undefined): boolean {
  if (country === 'US') return !US_POSTAL_SYSTEM.pattern.test(postalCode);
  return Boolean(shipped) && postalCode === '' && POSTAL_CODE_COUNTRIES.has(country);
}

/** The name of the state or territory that the place claims, if that affects the price and the postal code is not in it. */
function findContradictedRegion(place: Place, areas: readonly Area[], use: AddressUse): string | undefined {
  if (contradictsTerritory(place)) return countryName(place.country);
  if (!contradictsState(place)) return undefined;
  const affectsPrice = use.pricedExternally || areas.some(({ country, state }) => state && country === place.country);
  return affectsPrice ? stateName(place.country, place.states[0] ?? '') : undefined;
}

/**
 * Finds an address precisely enough to tell the shop's areas apart, or says what to mend. There is no third answer:
 * a place that we cannot read is never taken for one without tax.
 */
export function resolveDestination(address: Address | undefined, areas: readonly Area[], use: AddressUse): Destination {
  if (!address) return unusable('missing', 'address', 'An address is needed to work out delivery and tax.');
  const place = resolvePlace(address);
  if (!place) {
    const message = `The country "${address.country}" is not recognised. Use its two-letter ISO code, such as US.`;
    return unusable('invalid', 'address.country', message);
  }
  const part = lacking(areas, place);
  if (part === 'state') {
    if (address.state === '') return unusable('missing', 'address.state', 'The state or province is needed.');
    const message = `"${address.state}" is not a state or province of ${place.country}. Use its code or its full name.`;
    return unusable('invalid', 'address.state', message);
  }
  if (part === 'postal_code' || isPostalCodeIncomplete(place, use.shipped)) {
    const message = 'The full postal code is needed, with nothing before it.';
    return unusable(place.postalCode === '' ? 'missing' : 'invalid', 'address.postal_code', message);
  }
  const region = findContradictedRegion(place, areas, use);
  if (!region) return { place };
  const message = `The postal code "${address.postalCode}" is not in ${region}. Correct the postal code or the state.`;
  return unusable('invalid', 'address.postal_code', message);
}
