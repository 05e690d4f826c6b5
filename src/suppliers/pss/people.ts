import type { Traveller } from '../../core/booking.ts';
import type { Problem } from '../../core/quote.ts';
import type { Recipient } from '../../core/session.ts';
import { type Line, type Route, route } from './api.ts';
import { Rejection, rejection } from './halts.ts';
import { anything, type Booking, type Passenger } from './wire.ts';

const TYPE_CODES = { adult: 'ADT', child: 'CHD', infant: 'ADT' };
const GENDER_CODES = { male: 1, female: 2 };

/** What airlines write for someone who has one name: first name unknown. */
const NO_FIRST_NAME = 'FNU';

/** A difference between what the airline has and what is wanted, and the call that removes it. */
export interface Edit {
  to: Route;
  json?: object;
  /** What the buyer is told if the airline refuses. Without one, a refusal ends the errand. */
  problem?: Problem;
}

/** The airline's passenger for a traveller. For an infant, it is the adult whose lap they are on. */
export function passengerOf(booking: Booking, travellers: Traveller[], traveller: Traveller): Passenger | undefined {
  const place = travellers.filter(({ type }) => type === traveller.type).indexOf(traveller);
  const passengers = Object.values(booking.passengers);
  return passengers.filter(({ passengerTypeCode }) => passengerTypeCode === TYPE_CODES[traveller.type])[place];
}

/** The airline adds fields of its own, and writes names in capitals and days with a time. */
function says(had: unknown, wanted: unknown): boolean {
  if (wanted === undefined) return true;
  if (typeof wanted === 'object' && wanted !== null) {
    return Object.entries(wanted).every(([field, value]) =>
      says((had as Record<string, unknown> | null)?.[field], value),
    );
  }
  const plain = (value: unknown) =>
    String(value)
      .toUpperCase()
      .replace(/T00:00:00Z?$/, '');
  return had !== undefined && had !== null && plain(had) === plain(wanted);
}

const nameOf = ({ firstName, lastName, title }: Traveller) => ({
  first: firstName ?? NO_FIRST_NAME,
  last: lastName,
  title: title?.toUpperCase(),
});

/** Those who are not yet fully described are left for a later revision. */
export function passengerEdits(booking: Booking, travellers: Traveller[]): Edit[] {
  return travellers.flatMap((traveller, index) => {
    const { type, lastName, dateOfBirth, gender } = traveller;
    const passenger = passengerOf(booking, travellers, traveller);
    if (!passenger || !lastName || !dateOfBirth) return [];
    const [name, info] = [nameOf(traveller), { dateOfBirth, gender: gender && GENDER_CODES[gender] }];
    const [had, json, to] =
      type === 'infant'
        ? [passenger.infant, { name, ...info }, route`PUT /v1/booking/passengers/${passenger.passengerKey}/infant`]
        : [passenger, { name, info }, route`PUT /v3/booking/passengers/${passenger.passengerKey}`];
    const message = "The airline does not accept this traveller's details. Check the names, of up to 32 letters each.";
    return says(had, json) ? [] : [{ to, json, problem: { code: 'invalid', field: `passengers[${index}]`, message } }];
  });
}

export function contactEdits({ contacts }: Booking, [lead]: Traveller[], { email, phone }: Recipient): Edit[] {
  if (!email || !lead?.lastName) return [];
  const phoneNumbers = phone ? [{ type: 0, number: phone }] : [];
  const json = { contactTypeCode: 'P', name: nameOf(lead), emailAddress: email, phoneNumbers };
  if (says(contacts.P, json)) return [];
  const message = 'The airline does not accept these contact details.';
  const to = contacts.P ? 'PUT /v1/booking/contacts/P' : 'POST /v1/booking/contacts';
  return [{ to, json, problem: { code: 'invalid', field: 'buyer.email', message } }];
}

export async function apply(line: Line, edits: Edit[]): Promise<{ problems: Problem[]; changed: boolean }> {
  const problems: Problem[] = [];
  for (const { to, json, problem } of edits) {
    const result = await line.call(to, anything, json).catch(rejection);
    if (!(result instanceof Rejection)) continue;
    if (!problem) throw result;
    problems.push(problem);
  }
  return { problems, changed: problems.length < edits.length };
}
