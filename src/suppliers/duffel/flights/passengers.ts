import { hash } from 'node:crypto';
import type { CreateOrderPassenger } from '@duffel/api/types';
import { type Booking, fullName, type Passport, type Traveller } from '../../../core/booking.ts';
import type { Problem } from '../../../core/quote.ts';
import type { Recipient } from '../../../core/session.ts';
import { ageOn, labelOf } from '../../../verticals/flights/booking/party.ts';
import { e164Of, phoneProblems } from '../contact.ts';
import type { Offer } from './offers.ts';
import { dayOf, type Slice } from './slices.ts';
import type { OfferTerms, PassengerIds } from './terms.ts';

const ADULT_FROM_YEARS = 18;
const SEATED_FROM_YEARS = 2;
const GENDERS = { female: 'f', male: 'm' } as const;

type Place = Offer['passengers'][number];

const searchedAge = (years?: number | null): number | undefined =>
  (years ?? Infinity) < ADULT_FROM_YEARS ? (years as number) : undefined;

function typeOf({ age }: Place): Traveller['type'] {
  const years = searchedAge(age);
  return years === undefined ? 'adult' : years < SEATED_FROM_YEARS ? 'infant' : 'child';
}

/**
 * Each traveller's place in the offer, and the age that Duffel must be asked with: that on the last slice's date, for
 * anyone under 18. One whose date of birth fits no place has none.
 */
export function placesOf({ passengers, slices }: Offer, travellers: readonly Traveller[]) {
  const lastDay = dayOf(slices.at(-1) as Slice);
  const vacant = [...passengers];
  const take = (fits: (place: Place) => boolean) => {
    const index = vacant.findIndex(fits);
    return index < 0 ? undefined : vacant.splice(index, 1)[0];
  };
  const dated = travellers.map(({ dateOfBirth }) => {
    const age = dateOfBirth ? searchedAge(ageOn(dateOfBirth, lastDay)) : undefined;
    return dateOfBirth ? { age, place: take((place) => searchedAge(place.age) === age) } : undefined;
  });
  return travellers.map((traveller, index) => {
    const place = dated[index] ? undefined : (take((each) => typeOf(each) === traveller.type) ?? take(() => true));
    return { traveller, ...(dated[index] ?? { age: searchedAge(place?.age), place }) };
  });
}

type Places = ReturnType<typeof placesOf>;

export const passengerIdsOf = (places: Places): PassengerIds =>
  Object.fromEntries(places.flatMap(({ traveller, place }) => (place ? [[traveller.id, place.id]] : [])));

/** The first infant rides with the first adult, and so on. */
export function lapsOf(places: Places): { laps: PassengerIds; problems: Problem[] } {
  const adults = places.filter(({ age }) => age === undefined);
  const infants = places.filter(({ age = Infinity }) => age < SEATED_FROM_YEARS);
  const pairs = infants.flatMap(({ place }, index) => (adults[index] ? [[adults[index].traveller.id, place?.id]] : []));
  const problems = infants.slice(adults.length).map(({ traveller }): Problem => {
    const message = `${labelOf(traveller)} needs an adult of their own, aged 18 or over.`;
    return { code: 'invalid', field: 'passengers', message };
  });
  return { laps: Object.fromEntries(pairs), problems };
}

export const asksOf = ({ needsPassports }: Pick<OfferTerms, 'needsPassports'>): Booking['asks'] =>
  needsPassports ? ['dateOfBirth', 'gender', 'passport'] : ['dateOfBirth', 'gender'];

/** What Duffel needs and other suppliers may not. Names, dates of birth and passports are the vertical's to ask for. */
export function lacking(travellers: readonly Traveller[], contact: Recipient): Problem[] {
  const problems = travellers.flatMap((traveller, index) => {
    const needed = { first_name: traveller.firstName, gender: traveller.gender, title: traveller.title };
    const fields = traveller.lastName ? Object.entries(needed).filter(([, given]) => !given) : [];
    return fields.map(([field]): Problem => {
      const message = `The airline needs ${fullName(traveller)}'s ${field.replace('_', ' ')}.`;
      return { code: 'missing', field: `passengers[${index}].${field}`, message };
    });
  });
  return [...problems, ...phoneProblems(contact)];
}

/** Undefined while anything is lacking. */
export function orderPassengers(
  travellers: readonly Traveller[],
  { email, phone: typed }: Recipient,
  { passengerIds, laps, needsPassports }: OfferTerms,
  numberOf: (passport: Passport) => string,
): CreateOrderPassenger[] | undefined {
  const phone = e164Of(typed);
  const passengers = travellers.flatMap(({ id: ours, firstName, lastName, dateOfBirth, gender, title, passport }) => {
    const id = passengerIds[ours];
    if (!(id && firstName && lastName && dateOfBirth && gender && title && email && phone)) return [];
    const document = needsPassports && passport;
    return {
      id,
      title,
      gender: GENDERS[gender],
      given_name: firstName,
      family_name: lastName,
      born_on: dateOfBirth,
      email,
      phone_number: phone,
      infant_passenger_id: laps[ours],
      ...(document && {
        identity_documents: [
          {
            type: 'passport' as const,
            unique_identifier: numberOf(document),
            issuing_country_code: document.country,
            expires_on: document.expiresOn,
          },
        ],
      }),
    };
  });
  return passengers.length === travellers.length ? passengers : undefined;
}

export function digestOf(travellers: readonly Traveller[]): string {
  const known = travellers.map((each) => [
    fullName(each),
    each.dateOfBirth,
    each.gender,
    each.title,
    each.passport && [each.passport.masked, each.passport.country, each.passport.expiresOn],
  ]);
  return hash('sha256', JSON.stringify(known), 'base64url');
}
