import type { Platform } from '../../platform/platform.ts';
import { Offers } from '../offers.ts';
import { dayAt, dayNumberOf } from '../places/local-time.ts';
import { flightIdOf, type Party, partsOfFlightId } from './model.ts';

export const flightOffers = ({ secrets }: Pick<Platform, 'secrets'>): Offers => new Offers(secrets, 'fl');

// With at most three flights to a leg, these keep an offer's id under 300 characters.
export const MAX_LEGS = 6;
export const MAX_FAMILY_ID_CHARS = 12;

const DAY_CHARS = 3;

interface Terms {
  party: Party;
  legs: { flightIds: string[]; familyId: string }[];
}

function writeFlight(id: string): string {
  const { number = '', day = '' } = partsOfFlightId(id) ?? {};
  return number + dayNumberOf(day).toString(36).padStart(DAY_CHARS, '0');
}

const readFlight = (text: string): string =>
  flightIdOf(text.slice(0, -DAY_CHARS), dayAt(Number.parseInt(text.slice(-DAY_CHARS), 36)));

/** "21a5": two adults, an infant, and children of ten and five. */
export const writeParty = ({ adults, infants, childAges }: Party): string =>
  [adults, infants, ...childAges].map((count) => count.toString(36)).join('');

export function readParty(text: string): Party {
  const [adults = 1, infants = 0, ...childAges] = [...text].map((digit) => Number.parseInt(digit, 36));
  return { adults, childAges, infants };
}

/** "21a5-saver.SW101g3v.SW204g3v": that party, and a leg of two flights. */
export function writeTerms({ party, legs }: Terms): string {
  const flown = legs.map(({ familyId, flightIds }) => [familyId, ...flightIds.map(writeFlight)].join('.'));
  return [writeParty(party), ...flown].join('-');
}

/** Only for terms under our seal. */
export function readTerms(text: string): Terms {
  const [party = '', ...legs] = text.split('-');
  return {
    party: readParty(party),
    legs: legs.map((leg) => {
      const [familyId = '', ...flights] = leg.split('.');
      return { familyId, flightIds: flights.map(readFlight) };
    }),
  };
}
