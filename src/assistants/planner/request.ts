import { z } from 'zod';
import { CABINS, GENDERS, TITLES } from '../../core/booking.ts';

const MAX_TRAVELLERS = 8;

const place = z.string().trim().min(1).max(100);
const day = z.iso.date('must be a real date, as YYYY-MM-DD');
const clock = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'must be a local time, as HH:MM');
const name = z.string().trim().max(100);
const email = z.email().max(254).toLowerCase();

/** Where and when. Nothing in it names a person or grants anything, so a model may be left to fill it in. */
export const tripFields = z
  .strictObject({
    origin: place,
    destination: place,
    departure_date: day,
    return_date: day,
    departs_after: clock.describe('Local, as HH:MM.'),
    departs_before: clock,
    return_departs_after: clock,
    return_departs_before: clock,
    cabin: z.enum(CABINS),
    refundable_only: z.boolean(),
    hotel: z.boolean().describe('A room each, until return_date.'),
  })
  .partial();

const passenger = z
  .strictObject({
    first_name: name,
    last_name: name,
    date_of_birth: day,
    gender: z.enum(GENDERS),
    title: z.enum(TITLES),
  })
  .partial();

/** Every field is optional, so that all that is missing can be asked for at once. */
export const tripRequest = tripFields.extend({
  travellers: z.array(email).max(MAX_TRAVELLERS).optional().describe('Directory emails. Default: whom you act for.'),
  passengers: z.array(passenger).max(MAX_TRAVELLERS).optional().describe('Adults who are not in the directory.'),
  contact: z.strictObject({ email, phone: z.string().max(25).optional() }).optional(),
  goal: z.enum(['search', 'hold', 'purchase']).default('hold'),
  justification: z.string().trim().max(500).optional().describe('For an approver.'),
  user_request: z.string().max(2000).optional(),
});

export type TripRequest = z.output<typeof tripRequest>;

type Passenger = z.output<typeof passenger>;

/** Someone of the shop's directory whom the caller may book for. */
export interface Colleague extends Passenger {
  email: string;
}

/** A request that lacks nothing. */
export interface Trip extends TripRequest {
  passengers: Passenger[];
}

export interface Question {
  field: string;
  question: string;
}

const unless = (known: unknown, field: string, question: string): Question[] => (known ? [] : [{ field, question }]);

function questionsAboutPeople({ travellers = [], passengers = [], contact }: TripRequest, known: Colleague[]) {
  const nobody = travellers.length + passengers.length + known.length === 0;
  const strangers = nobody ? [{}] : passengers;
  return [
    // Someone who is not in the directory gets the same answer as someone whom the caller may not name.
    ...travellers.flatMap((address, index) =>
      unless(
        known.some(({ email }) => email === address),
        `travellers[${index}]`,
        `${address} is nobody whom this credential may name. Who is travelling?`,
      ),
    ),
    ...known.flatMap(({ email, date_of_birth }) =>
      unless(date_of_birth, 'passengers', `The directory has no date of birth for ${email}. List them in passengers.`),
    ),
    ...strangers.flatMap(({ first_name, last_name, date_of_birth }: Passenger, index) => [
      ...unless(
        first_name !== undefined || last_name,
        `passengers[${index}].first_name`,
        'First name, as on their ID?',
      ),
      ...unless(last_name, `passengers[${index}].last_name`, 'Last name, as on their ID?'),
      ...unless(date_of_birth, `passengers[${index}].date_of_birth`, 'Date of birth (YYYY-MM-DD)?'),
    ]),
    ...unless(contact || travellers.length > 0, 'contact.email', 'Which email gets the booking?'),
  ];
}

const comesBack = ({ hotel, return_departs_after, return_departs_before }: TripRequest) =>
  hotel || return_departs_after || return_departs_before;

/** All that has to be asked before a trip can be planned. A search needs no names. */
export const questionsAbout = (request: TripRequest, known: Colleague[]): Question[] => [
  ...unless(request.origin, 'origin', 'From which city or airport?'),
  ...unless(request.destination, 'destination', 'To which city or airport?'),
  ...unless(request.departure_date, 'departure_date', 'Leaving on which day (YYYY-MM-DD)?'),
  ...unless(request.return_date || !comesBack(request), 'return_date', 'Returning on which day (YYYY-MM-DD)?'),
  ...(request.goal === 'search' ? [] : questionsAboutPeople(request, known)),
];

export const tripOf = (request: TripRequest, known: Colleague[]): Trip => ({
  ...request,
  passengers: [...known.map(({ email: _email, ...person }) => person), ...(request.passengers ?? [])],
});
