import { type Traveller, travellerIdAt } from '../../core/booking.ts';
import type { Problem } from '../../core/quote.ts';
import { Refusal } from '../../core/refusal.ts';
import { contactOf, type Intent } from '../../core/session.ts';

function leadGuest(intent: Intent): Traveller {
  const words = contactOf({ intent }).name?.trim().split(/\s+/) ?? [];
  const lastName = words.pop() || undefined;
  return { id: travellerIdAt(0), type: 'adult', firstName: words.join(' ') || undefined, lastName };
}

export function guestProblems(travellers: Traveller[], guests: number): Problem[] {
  const [lead] = travellers;
  if (!lead?.lastName) {
    return [{ code: 'missing', field: 'passengers[0].last_name', message: "The lead guest's name is needed." }];
  }
  if (lead.type !== 'adult') {
    return [
      { code: 'invalid', field: 'passengers[0].type', message: 'The lead guest, named first, must be an adult.' },
    ];
  }
  if (travellers.filter(({ type }) => type !== 'infant').length <= guests) return [];
  const message = `More guests are named than the ${guests} that this offer is for. Search again for the whole party.`;
  return [{ code: 'invalid', field: 'passengers', message }];
}

export function refuseExtras({ wishes }: Intent): void {
  if (wishes?.addons?.length) throw new Refusal('invalid', 'not_applicable', 'A hotel stay has no add-ons.', 'addons');
  if (wishes?.seats?.length) throw new Refusal('invalid', 'not_applicable', 'A hotel has no seats.', 'seats');
}

/** A hotel needs one name, and the buyer's will do. It has no use for a passport, so none is kept on the booking. */
export function guestsOf(intent: Intent): Traveller[] {
  const named = intent.wishes?.travellers?.map(({ type = 'adult', firstName, lastName, requests }, index) => ({
    id: travellerIdAt(index),
    type,
    firstName,
    lastName,
    requests,
  }));
  return named?.length ? named : [leadGuest(intent)];
}
