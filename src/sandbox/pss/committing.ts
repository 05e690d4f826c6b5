import { z } from 'zod';
import { exponentOf, parseDecimal, portion } from '../../core/money.ts';
import { isoTime, MINUTE_MS } from '../../platform/time.ts';
import { type Booking, need, paidOf, totalOf } from './booking.ts';
import { type Call, draftOf, type Routes, STILL_WORKING } from './call.ts';
import { bookingView } from './views.ts';

const commitment = z.object({ hold: z.object({ expiration: z.iso.datetime() }).optional() });
const reference = z.object({ recordCode: z.string().max(12), owningSystemCode: z.string().max(3) });

function addPayment(call: Call, sign: 1 | -1): void {
  const draft = draftOf(call);
  const { amount } = z.object({ amount: z.string(), paymentMethodCode: z.string() }).parse(call.input);
  const amountMinor = parseDecimal(amount, exponentOf(draft.currency)) ?? 0;
  const fits = amountMinor > 0 && amountMinor <= sign * (totalOf(draft) - paidOf(draft));
  need(fits, 'InvalidAmount', 'The amount is not within the balance.');
  draft.payments.push({ amountMinor: sign * amountMinor, status: 'new' });
}

function commit(call: Call, draft: Booking) {
  const { airline, session } = call;
  const { hold } = commitment.parse(call.input);
  const infants = draft.passengers.filter(({ infant }) => infant).length;
  const named = draft.passengers.every(({ name }) => name) && infants === draft.infants;
  need(named && draft.contact, 'BookingIncomplete', 'Every passenger needs a name, and the booking a contact.');
  need(draft.holdsSpace && !session.committing, 'NotCommittable', 'This booking cannot be committed.');
  const untilMs = hold && Date.parse(hold.expiration);
  if (!call.leavePending) return airline.commit(session, draft, untilMs);
  airline.commitLater(session, draft, untilMs);
  return STILL_WORKING;
}

export const committing: Routes = {
  'DELETE /v1/token': ({ airline, token }) => void airline.sessions.delete(token),
  'GET /v1/booking': (call) => bookingView(draftOf(call)),
  'GET /v2/booking/status': (call) => (call.session.committing ? STILL_WORKING : bookingView(draftOf(call))),
  'GET /v2/booking/hold/available': ({ airline }) =>
    airline.holdMinutes > 0 ? { expiration: isoTime(airline.nowMs() + airline.holdMinutes * MINUTE_MS) } : null,
  'POST /v1/booking/recordLocators': (call) => void draftOf(call).references.push(reference.parse(call.input)),
  'POST /v6/booking/payments': (call) => addPayment(call, 1),
  'POST /v5/booking/payments/refunds': (call) => addPayment(call, -1),
  'POST /v3/booking'(call) {
    need(!draftOf(call).locator, 'AlreadyCommitted', 'The booking has been committed. Use PUT.');
    return commit(call, draftOf(call));
  },
  'PUT /v3/booking'(call) {
    const draft = draftOf(call);
    const stored = call.airline.retrieve(draft.locator ?? '');
    need(stored.version === draft.version, 'BookingModified', 'The booking has changed since it was retrieved.');
    return commit(call, draft);
  },
  'GET /v1/booking/retrieve/byRecordLocator/:locator'({ airline, session, params }) {
    session.draft = airline.retrieve(params.locator ?? '');
    return bookingView(session.draft);
  },
  'GET /v3/bookings/searchByThirdPartyRecordLocator'({ airline, input }) {
    const { recordLocator, systemCode } = z.object({ recordLocator: z.string(), systemCode: z.string() }).parse(input);
    const named = ({ references }: Booking) =>
      references.some(
        ({ recordCode, owningSystemCode }) => recordCode === recordLocator && owningSystemCode === systemCode,
      );
    return airline
      .ledger()
      .filter(named)
      .map(({ locator }) => ({ recordLocator: locator }));
  },
  'DELETE /v1/booking/journeys'(call) {
    const { airline } = call;
    const draft = draftOf(call);
    const late = draft.paidAtMs !== undefined && airline.nowMs() >= draft.paidAtMs + airline.voidMs;
    Object.assign(draft, { penaltyMinor: late ? portion(totalOf(draft), 1, 2) : 0, journeys: [], items: [] });
  },
};
