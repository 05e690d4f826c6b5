import type { OpenPassport } from '../../checkout/passports.ts';
import type { Booking, Person, Traveller } from '../../core/booking.ts';
import { countryCode } from '../../core/places.ts';
import type { Problem } from '../../core/quote.ts';
import type { Refusal } from '../../core/refusal.ts';
import { passenger, toPerson } from '../operations/fields.ts';
import type { Values } from './form.ts';

/** A traveller's field on the form. */
export const nameAt = (index: number, name: string): string => `t${index + 1}_${name}`;

/** For each path in an operation's passenger: its field on the form, and what to say when that cannot be read. */
const FIELDS: Record<string, [name: string, advice: string]> = {
  first_name: ['first_name', 'Use 100 characters at most.'],
  last_name: ['last_name', 'Enter a last name, of up to 100 characters.'],
  type: ['date_of_birth', ''],
  date_of_birth: ['date_of_birth', 'Enter a real date, as YYYY-MM-DD.'],
  gender: ['gender', 'Choose one from the list.'],
  title: ['title', 'Choose one from the list.'],
  passport: ['passport_number', ''],
  'passport.number': ['passport_number', 'Enter the number as printed: 5 to 20 letters and digits.'],
  'passport.country': ['passport_country', 'Enter the country that issued it, such as India.'],
  'passport.expires_on': ['passport_expires_on', 'Enter a real date, as YYYY-MM-DD.'],
  'frequent_flyer.carrier': ['flyer_carrier', "Enter the airline's two-character code."],
  'frequent_flyer.number': ['flyer_number', 'Enter 4 to 20 letters and digits.'],
  special_requests: ['requests', 'Make up to 8 requests, of 200 characters each.'],
};

/** What is not asked for stays as the agent gave it. So does a passport that is left empty. */
function typedFor({ asks }: Booking, traveller: Traveller, typed: (name: string) => string) {
  const anyOf = <Group extends object>(group: Group) => (Object.values(group).some(Boolean) ? group : undefined);
  const country = typed('passport_country');
  const requests = typed('requests')
    .split(';')
    .filter((request) => request.trim());
  const flyer = { carrier: typed('flyer_carrier'), number: typed('flyer_number').replace(/[\s-]/g, '') };
  return {
    type: traveller.type,
    first_name: typed('first_name'),
    last_name: typed('last_name'),
    date_of_birth: asks.includes('dateOfBirth') ? typed('date_of_birth') : traveller.dateOfBirth,
    gender: asks.includes('gender') ? typed('gender') || undefined : traveller.gender,
    title: asks.includes('gender') ? typed('title') || undefined : traveller.title,
    passport: anyOf({
      number: typed('passport_number'),
      country: countryCode(country) ?? (country && '?'),
      expires_on: typed('passport_expires_on'),
    }),
    frequent_flyer: asks.includes('frequentFlyer') ? anyOf(flyer) : traveller.frequentFlyer,
    special_requests: asks.includes('requests') ? requests : traveller.requests,
  };
}

/** By the rules that an agent's passengers are held to. */
export function readTravellers(booking: Booking, values: Values): { people: Person<OpenPassport>[]; errors: Values } {
  const errors: Values = {};
  const people = booking.travellers.flatMap((traveller, index) => {
    const read = passenger.safeParse(typedFor(booking, traveller, (name) => values[nameAt(index, name)] ?? ''));
    for (const { path } of read.error?.issues ?? []) {
      const [name, advice] = FIELDS[path.filter((key) => typeof key === 'string').join('.')] ?? ['last_name', ''];
      errors[nameAt(index, name)] = advice;
    }
    return read.success ? [toPerson(read.data)] : [];
  });
  return { people, errors };
}

/** All that the form may hold. A passport is never among it. */
export function travellerValues({ travellers }: Booking): Values {
  const entries = travellers.flatMap((traveller, index) =>
    Object.entries({
      first_name: traveller.firstName,
      last_name: traveller.lastName,
      date_of_birth: traveller.dateOfBirth,
      gender: traveller.gender,
      title: traveller.title,
      flyer_carrier: traveller.frequentFlyer?.carrier,
      flyer_number: traveller.frequentFlyer?.number,
      requests: traveller.requests?.join('; '),
    }).map(([name, value]) => [nameAt(index, name), value]),
  );
  return Object.fromEntries(entries);
}

/** Puts what a vertical says of `passengers[1].passport` beside that field. An empty form is no mistake. */
export function travellerErrors(faults: readonly (Problem | Refusal)[], booking: Booking | undefined): Values {
  const entries = faults.flatMap(({ code, field = '', message }) => {
    const [found, index, path = ''] = /^passengers(?:\[(\d+)\])?\.?(.*)/.exec(field) ?? [];
    if (!found || (code === 'missing' && !booking?.travellers[Number(index)]?.lastName)) return [];
    const [name = 'last_name'] = FIELDS[path] ?? [];
    const shown = name !== 'date_of_birth' || booking?.asks.includes('dateOfBirth');
    return [[index && shown ? nameAt(Number(index), name) : 'travellers', message]];
  });
  return Object.fromEntries(entries);
}
