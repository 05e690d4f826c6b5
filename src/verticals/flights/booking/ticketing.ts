import { randomInt } from 'node:crypto';
import type { TripPart } from '../../../core/booking.ts';
import { MINUTE_MS } from '../../../platform/time.ts';
import type { Confirmation } from '../../port.ts';
import type { Passage } from '../model.ts';
import { type BookedLeg, type FlightBooking, finalOf, firstOf, type Itinerary, liveLegs } from './booking.ts';

/** Without the characters that are mistaken for each other. */
const CODE_ALPHABET = 'ABCDEFGHJKLMNPQRSTUVWXYZ23456789';
const CODE_CHARS = 6;
const SERIAL_DIGITS = 10;

const randomText = (alphabet: string, length: number): string =>
  Array.from({ length }, () => alphabet[randomInt(alphabet.length)]).join('');

export function confirm(booking: FlightBooking): Confirmation<FlightBooking> {
  const newCodes: string[] = [];
  const issue = (code: string) => {
    newCodes.push(code);
    return code;
  };
  const { ticketPrefix } = firstOf(booking.legs[0] as BookedLeg).carrier;
  const confirmationCode = booking.confirmationCode ?? issue(randomText(CODE_ALPHABET, CODE_CHARS));
  const travellers = booking.travellers.map((traveller) => ({
    ...traveller,
    ticketNumber: traveller.ticketNumber ?? issue(ticketPrefix + randomText('0123456789', SERIAL_DIGITS)),
  }));
  const subjects = liveLegs(booking).flatMap(({ flights }) => flights.map(({ id }) => id));
  return { booking: { ...booking, confirmationCode, travellers }, newCodes, subjects };
}

export const tripPartOf = (leg: Passage): TripPart => ({
  suppliers: leg.flights.map(({ carrier }) => [carrier.code, carrier.name]),
  from: firstOf(leg).origin.code,
  to: finalOf(leg).destination.code,
  countries: [...new Set(leg.flights.flatMap(({ origin, destination }) => [origin.country, destination.country]))],
  startsAtMs: firstOf(leg).departsAtMs,
  endsAtMs: finalOf(leg).arrivesAtMs,
  refundable: leg.family.rules.refundable === true,
  cabin: leg.family.cabin,
  flightMinutes: Math.max(...leg.flights.map(({ departsAtMs, arrivesAtMs }) => arrivesAtMs - departsAtMs)) / MINUTE_MS,
});

export const tripPartsOf = (booking: Itinerary): TripPart[] => liveLegs(booking).map(tripPartOf);
