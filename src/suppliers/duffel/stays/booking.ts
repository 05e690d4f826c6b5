import type { StaysBookingPayload } from '@duffel/api/Stays/Bookings/Bookings';
import type { Problem } from '../../../core/quote.ts';
import { contactOf } from '../../../core/session.ts';
import { unknown } from '../../../platform/calling.ts';
import type { BookingOutcome, Commitment } from '../../port.ts';
import type { WantedStay } from '../../stays.ts';
import { type DuffelApi, declined, lookedUp } from '../api.ts';
import { e164Of, phoneProblems } from '../contact.ts';
import { hasFailed } from '../failures.ts';
import { booking, type StayBooking } from './objects.ts';

export interface StayPurchaseTerms {
  kind: 'stay';
  quoteId: string;
}

const NOT_CONFIRMED = 'The hotel did not confirm this booking.';

const PAGE_SIZE = 200;
const MAX_PAGES = 10;

export function problemsWith({ guests, contact }: WantedStay): Problem[] {
  const unnamed = guests.flatMap(({ firstName, lastName }, index): Problem[] => {
    const message = 'This hotel needs a first name for each guest. Someone with one name can give it twice.';
    return lastName && !firstName ? [{ code: 'missing', field: `passengers[${index}].first_name`, message }] : [];
  });
  return [...unnamed, ...phoneProblems(contact)];
}

function outcomeOf({ id, status, reference }: StayBooking): BookingOutcome<never> {
  // The hotel's own reference may be lacking. Duffel's is then all that the guest can quote.
  if (status === 'confirmed') return { status: 'booked', reference: id, confirmationCode: reference ?? id };
  const over = ['cancelled', 'failed'].includes(status);
  return over ? declined(NOT_CONFIRMED, `${id} is ${status}`) : { status: 'pending' };
}

export async function bookStay(api: DuffelApi, { reference, session }: Commitment, { quoteId }: StayPurchaseTerms) {
  const { email = '', phone } = contactOf(session);
  const guests = session.quote.booking?.travellers ?? [];
  const data: StaysBookingPayload = {
    quote_id: quoteId,
    guests: guests.map(({ firstName = '', lastName = '' }) => ({ given_name: firstName, family_name: lastName })),
    email,
    phone_number: e164Of(phone) ?? '',
    accommodation_special_requests: guests.flatMap(({ requests = [] }) => requests).join('; ') || undefined,
    metadata: { tillgate_reference: reference },
  };
  const outcome = await api.commit('/stays/bookings', data, booking);
  return outcome.status === 'answered' ? outcomeOf(outcome.reply) : outcome;
}

/** Duffel cannot filter its bookings, so they are read through. Only its record of a failure proves that none will come. */
export async function findStay(
  api: DuffelApi,
  { reference }: Commitment,
  { quoteId }: StayPurchaseTerms,
): Promise<BookingOutcome<never>> {
  let after: string | null | undefined;
  for (let count = 0; count < MAX_PAGES; count++) {
    const query = { limit: String(PAGE_SIZE), ...(after && { after }) };
    const page = lookedUp(await api.page('/stays/bookings', booking, query));
    if (page.status !== 'answered') return page;
    const ours = page.reply.data.find(({ metadata }) => metadata?.tillgate_reference === reference);
    if (ours) return outcomeOf(ours);
    after = page.reply.meta.after;
    if (!after) break;
  }
  // Each try is made from a quote of its own, so the failure cannot be an earlier one's.
  return (await hasFailed(api, 'stays.booking_creation_failed', quoteId))
    ? declined(NOT_CONFIRMED, 'Duffel recorded stays.booking_creation_failed')
    : unknown(`Duffel lists no stay for ${reference}`);
}
