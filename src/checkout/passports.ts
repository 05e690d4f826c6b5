import type { Passport, Wishes } from '../core/booking.ts';
import type { Secrets } from '../platform/secrets.ts';

export interface OpenPassport extends Pick<Passport, 'country' | 'expiresOn'> {
  number: string;
}

const SHOWN_CHARS = 2;

/** A passport's number goes no further than this in the clear. */
export function sealPassports(secrets: Secrets, { travellers, ...rest }: Wishes<OpenPassport>): Wishes {
  const seal = ({ number, country, expiresOn }: OpenPassport): Passport => ({
    sealedNumber: secrets.seal(number),
    masked: number.slice(-SHOWN_CHARS).padStart(number.length, '*'),
    country,
    expiresOn,
  });
  return {
    ...rest,
    travellers: travellers?.map(({ passport, ...person }) => ({ ...person, passport: passport && seal(passport) })),
  };
}
