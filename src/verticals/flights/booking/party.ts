import { fullName, type Person, type Traveller, type TravellerType, travellerIdAt } from '../../../core/booking.ts';
import type { Problem } from '../../../core/quote.ts';
import type { Party } from '../model.ts';
import {
  dayOf,
  finalOf,
  goesAbroad,
  type Itinerary,
  type ItineraryLeg,
  invalid,
  liveLegs,
  type Rider,
  routeOf,
  travellerOf,
} from './booking.ts';
import { typeAtAge, typesOf } from './fares.ts';
import { nameFault, ticketName } from './names.ts';
import { listed } from './wording.ts';

const GUARDIAN_FROM_YEARS = 18;
const OLDEST_YEARS = 125;
const TYPES: Record<TravellerType, [one: string, many: string]> = {
  adult: ['an adult (12 or over)', 'adults'],
  child: ['a child (2 to 11)', 'children'],
  infant: ['an infant (under 2)', 'infants'],
};

/** Someone born on 29 February is a year older on 1 March. */
export const ageOn = (born: string, day: string): number =>
  Number(day.slice(0, 4)) - Number(born.slice(0, 4)) - (day.slice(5) < born.slice(5) ? 1 : 0);

/** Until a date of birth is given, an adult is taken to be old enough for anything. */
export const isAtLeast = (years: number, { type, dateOfBirth }: Traveller, day: string): boolean =>
  dateOfBirth ? ageOn(dateOfBirth, day) >= years : type === 'adult';

export const riderOn = ({ id, type, dateOfBirth }: Traveller, day: string): Rider => ({
  travellerId: id,
  type: dateOfBirth ? typeAtAge(ageOn(dateOfBirth, day)) : type,
});

export const labelOf = (traveller: Traveller): string => fullName(traveller) || `Passenger ${traveller.id.slice(1)}`;

function typeOf(person: Person, field: string, day: string, today: string): TravellerType | undefined {
  if (!person.dateOfBirth) return person.type;
  const years = ageOn(person.dateOfBirth, day);
  if (person.dateOfBirth > today || years > OLDEST_YEARS) {
    const message = `${fullName(person)} cannot have been born on ${person.dateOfBirth}.`;
    throw invalid('invalid', message, `${field}.date_of_birth`);
  }
  const type = typeAtAge(years);
  if ((person.type ?? type) === type) return type;
  const message = `${fullName(person)} is ${years} on ${day}, and so flies as ${TYPES[type][0]}. Correct the date of birth, or search again for the right party.`;
  throw invalid('type_mismatch', message, `${field}.type`);
}

function mismatch(types: readonly TravellerType[], field: string) {
  const counts = Object.entries(TYPES).flatMap(([type, [one, many]]) => {
    const count = types.filter((each) => each === type).length;
    return count === 0 ? [] : count === 1 ? one : `${count} ${many}`;
  });
  const message = `This offer is for ${listed(counts)}, by age on the day of travel. Check the dates of birth, or search again for the whole party.`;
  return invalid('party_mismatch', message, field);
}

/** The offer's places, filled by the people given, in their order. */
export function travellersOf(party: Party, people: readonly Person[], day: string, today: string): Traveller[] {
  const places = typesOf(party);
  if (people.length > places.length) throw mismatch(places, 'passengers');
  const vacant = [...places];
  const known = people.map((person, index) => {
    const type = typeOf(person, `passengers[${index}]`, day, today);
    if (type && !vacant.includes(type)) throw mismatch(places, `passengers[${index}]`);
    return type && vacant.splice(vacant.indexOf(type), 1)[0];
  });
  return places.map((_, index) => ({
    ...people[index],
    id: travellerIdAt(index),
    type: known[index] ?? (vacant.shift() as TravellerType),
  }));
}

const guardiansOn = (booking: Itinerary, leg: ItineraryLeg): Rider[] =>
  leg.coupons.filter((coupon) => isAtLeast(GUARDIAN_FROM_YEARS, travellerOf(booking, coupon), dayOf(leg)));

/** From each infant's id to its adult's. The first infant flies with the first adult, and so on. */
export function lapsOn(booking: Itinerary, leg: ItineraryLeg): Map<string, string | undefined> {
  const guardians = guardiansOn(booking, leg);
  const infants = leg.coupons.filter(({ type }) => type === 'infant');
  return new Map(infants.map(({ travellerId }, index) => [travellerId, guardians[index]?.travellerId]));
}

/** Who would fly this leg without an adult, in a sentence. */
export function unaccompanied(booking: Itinerary, leg: ItineraryLeg): string | undefined {
  const laps = lapsOn(booking, leg);
  const alone = guardiansOn(booking, leg).length === 0;
  const minor = leg.coupons.find(({ type, travellerId }) =>
    type === 'infant' ? !laps.get(travellerId) : type === 'child' && alone,
  );
  const adult = minor?.type === 'infant' ? 'an adult of their own' : 'an adult';
  return minor && `${labelOf(travellerOf(booking, minor))} needs ${adult}, aged 18 or over, on ${routeOf(leg)}.`;
}

/** On a trip abroad, a passport must last until its holder's last flight lands. */
export function passportProblem(booking: Itinerary, traveller: Traveller, field: string): Problem | undefined {
  const legs = liveLegs(booking).filter(({ coupons }) => coupons.some((each) => each.travellerId === traveller.id));
  // A supplier says for itself whether it needs one.
  if (!(booking.supplierId ? booking.asks.includes('passport') : legs.some(goesAbroad))) return undefined;
  const [{ passport }, name] = [traveller, labelOf(traveller)];
  if (!passport) return { code: 'missing', field, message: `${name} needs a passport for this trip.` };
  const lastDay = finalOf(legs.at(-1) as ItineraryLeg).arrivesAt.slice(0, 10);
  if (passport.expiresOn >= lastDay) return undefined;
  const message = `${name}'s passport expires on ${passport.expiresOn}, before the trip ends on ${lastDay}.`;
  return { code: 'invalid', field: `${field}.expires_on`, message };
}

function identityProblem(traveller: Traveller, earlier: readonly Traveller[], field: string): Problem | undefined {
  const name = labelOf(traveller);
  if (!traveller.lastName) {
    const message = `${name}, ${TYPES[traveller.type][0]}, needs a name as on their ID and a date of birth.`;
    return { code: 'missing', field, message };
  }
  const fault = nameFault(traveller);
  if (fault) return { code: 'invalid', field: `${field}.${fault.field}`, message: fault.message };
  if (!traveller.dateOfBirth) {
    return { code: 'missing', field: `${field}.date_of_birth`, message: `${name}'s date of birth is needed.` };
  }
  const twice = earlier.some(
    (other) => other.dateOfBirth === traveller.dateOfBirth && ticketName(other) === ticketName(traveller),
  );
  return twice ? { code: 'invalid', field, message: `${name} is listed twice.` } : undefined;
}

function genderProblem({ asks }: Itinerary, traveller: Traveller, field: string): Problem | undefined {
  if (!asks.includes('gender') || traveller.gender || !traveller.lastName) return undefined;
  return { code: 'missing', field, message: `The airline needs ${labelOf(traveller)}'s gender, as on their ID.` };
}

/** What the buyer has yet to supply, or to put right. */
export function partyProblems(booking: Itinerary): Problem[] {
  const { travellers, legs } = booking;
  const problems = travellers.flatMap((traveller, index) => [
    identityProblem(traveller, travellers.slice(0, index), `passengers[${index}]`),
    genderProblem(booking, traveller, `passengers[${index}].gender`),
    passportProblem(booking, traveller, `passengers[${index}].passport`),
  ]);
  const message = legs.map((leg) => unaccompanied(booking, leg)).find(Boolean);
  if (message) problems.push({ code: 'invalid', field: 'passengers', message });
  return problems.filter((problem) => problem !== undefined);
}
