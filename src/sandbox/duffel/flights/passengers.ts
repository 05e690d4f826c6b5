import type { OrderPassenger } from '@duffel/api/types';
import { z } from 'zod';
import { TITLES } from '../../../core/booking.ts';
import { localDay } from '../../../verticals/places/local-time.ts';
import { invalid } from '../errors.ts';
import type { Trip } from './fares.ts';
import { needsPassports } from './objects.ts';
import type { Flight } from './timetable.ts';

export const orderPassenger = z.object({
  id: z.string(),
  title: z.enum(TITLES),
  gender: z.enum(['m', 'f']),
  given_name: z.string().min(1),
  family_name: z.string().min(1),
  born_on: z.iso.date(),
  email: z.email(),
  phone_number: z.e164(),
  infant_passenger_id: z.string().optional(),
  identity_documents: z
    .array(
      z.object({
        type: z.literal('passport'),
        unique_identifier: z.string().regex(/^[A-Z\d]+$/),
        issuing_country_code: z.string().length(2),
        expires_on: z.iso.date(),
      }),
    )
    .default([]),
});

/** The people, if they are those that the offer was searched for, by their ages on its last slice's date. */
export function peopleFor(trip: Trip, given: z.output<typeof orderPassenger>[]): OrderPassenger[] {
  const last = trip.slices.at(-1)?.routing[0] as Flight;
  const lastDay = localDay(last.origin.timeZone, last.departsAtMs);
  if (given.length !== trip.passengers.length) throw invalid('validation_length', 'Every passenger is needed, once.');

  return trip.passengers.map(({ id, age, type }) => {
    const { identity_documents: documents, ...person } = given.find((each) => each.id === id) ?? {};
    if (!documents || !('id' in person)) throw invalid('validation_required', `The passenger ${id} is missing.`);
    const { years } = Temporal.PlainDate.from(person.born_on).until(lastDay, { largestUnit: 'year' });
    if (age === null ? years < 18 : years !== age) {
      throw invalid(
        'born_on_does_not_match',
        `The passenger ${id} is ${years}, and was searched as ${age ?? 'an adult'}.`,
      );
    }
    if (needsPassports(trip) && documents.length === 0) throw invalid('validation_required', `${id} needs a passport.`);
    const carriers = given.filter((each) => each.infant_passenger_id === id);
    if (carriers.length !== (type === 'infant_without_seat' ? 1 : 0)) {
      throw invalid('validation_inclusion', 'Each infant, and nobody else, must be named by one adult.');
    }
    return { ...person, type: type ?? 'adult' };
  });
}
