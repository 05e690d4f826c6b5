import { answered, unknown } from '../../../platform/calling.ts';
import { MINUTE_MS } from '../../../platform/time.ts';
import type { BookingOutcome, Reply } from '../../port.ts';
import type { StayCancellation } from '../../stays.ts';
import { type DuffelApi, declined, lookedUp } from '../api.ts';
import { reasonFor } from '../reasons.ts';
import { booking, type StayBooking } from './objects.ts';

// Duffel does not quote a cancellation. It cancels at once, for what the booking's timeline gives at that moment.

export interface StayCancellationTerms {
  kind: 'stay_cancellation';
  bookingId: string;
  refundMinor: number;
}

/** A request sent this close to a deadline could arrive on either side of it. */
const MARGIN_MS = MINUTE_MS;

const readBooking = async (api: DuffelApi, id: string) => lookedUp(await api.get(`/stays/bookings/${id}`, booking));

const sendCancellation = (api: DuffelApi, id: string) =>
  api.commit(`/stays/bookings/${id}/actions/cancel`, undefined, booking);

const isCanceled = ({ status }: StayBooking): boolean => status === 'cancelled';

function quoteOf(found: StayBooking, nowMs: number): Reply<StayCancellation<StayCancellationTerms>> {
  if (isCanceled(found)) return declined(reasonFor('already_cancelled'));
  const step = found.accommodation?.[0].refunds.find(({ beforeMs }) => nowMs < beforeMs);
  if (!step) return declined('The hotel would refund nothing for this stay now.');
  const { beforeMs, refundMinor } = step;
  const untilMs = beforeMs - MARGIN_MS;
  if (nowMs >= untilMs)
    return declined("The hotel's deadline is less than a minute away, so the refund is not certain.");
  const terms: StayCancellationTerms = { kind: 'stay_cancellation', bookingId: found.id, refundMinor };
  return answered({ terms, untilMs, refundMinor });
}

export async function quoteCancellation(api: DuffelApi, bookingId: string) {
  const found = await readBooking(api, bookingId);
  return found.status === 'answered' ? quoteOf(found.reply, api.nowMs()) : found;
}

const outcomeOf = (found: StayBooking): BookingOutcome<never> =>
  isCanceled(found) ? { status: 'booked', reference: found.id } : unknown(`Duffel has ${found.id} as ${found.status}`);

/** Only while it still brings back what the buyer was quoted. */
export async function cancelStay(api: DuffelApi, terms: StayCancellationTerms) {
  const found = await readBooking(api, terms.bookingId);
  if (found.status !== 'answered') return { status: 'not_sent', cause: found.cause } as const;
  const quoted = quoteOf(found.reply, api.nowMs());
  if (quoted.status !== 'answered') return quoted;
  if (quoted.reply.refundMinor !== terms.refundMinor) return declined('The refund has changed. Ask for a new quote.');
  const outcome = await sendCancellation(api, terms.bookingId);
  return outcome.status === 'answered' ? outcomeOf(outcome.reply) : outcome;
}

export async function findCancellation(api: DuffelApi, { bookingId }: StayCancellationTerms) {
  const found = await readBooking(api, bookingId);
  return found.status === 'answered' ? outcomeOf(found.reply) : found;
}

/** For a stay that nobody is paying for, if all of its price comes back. */
export async function undoStay(api: DuffelApi, bookingId: string): Promise<Reply<null>> {
  const found = await readBooking(api, bookingId);
  if (found.status !== 'answered') return found;
  if (isCanceled(found.reply)) return answered(null);
  const quoted = quoteOf(found.reply, api.nowMs());
  if (quoted.status !== 'answered') return quoted;
  if (quoted.reply.refundMinor !== found.reply.accommodation?.[0].totalMinor) {
    return declined('The hotel would keep part of the price.');
  }
  const outcome = await sendCancellation(api, bookingId);
  if (outcome.status === 'answered' && isCanceled(outcome.reply)) return answered(null);
  return 'cause' in outcome ? outcome : unknown(`Duffel has not yet canceled ${bookingId}`);
}
