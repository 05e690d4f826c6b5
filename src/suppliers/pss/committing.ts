import { contactOf } from '../../core/session.ts';
import type { Supplied } from '../../core/supplied.ts';
import { afterWrite, unknown } from '../../platform/calling.ts';
import { isoTime } from '../../platform/time.ts';
import type { Booked, BookingOutcome, Commitment } from '../port.ts';
import { retrieve, StillWorking } from './api.ts';
import { paymentOf } from './canceling.ts';
import { type Checkout, despiteExpiry, type Sent } from './checkout.ts';
import { draft, type Plan, type Terms, untilMsOf } from './drafting.ts';
import { declined, inDoubt, notSent, outcomeOf, Rejection, rejection } from './halts.ts';
import { bearsTag, lookUp, settle, tagOf } from './settling.ts';
import * as wire from './wire.ts';

const NOT_BOOKED = 'The airline did not make the booking.';
const NOT_HELD = 'The airline does not hold this fare.';

function planOf({ session, supplied: { terms } }: Commitment<Terms>): Plan {
  const { handle, extras } = terms;
  return {
    handle,
    travellers: session.quote.booking?.travellers ?? [],
    contact: contactOf(session),
    seats: extras.flatMap(({ seat, travellerId, flightIds: [segmentId = ''] }) =>
      seat ? [{ seat, travellerId, segmentId }] : [],
    ),
    addons: extras.flatMap(({ addon, travellerId }) => (addon ? [{ id: addon.id, travellerId }] : [])),
  };
}

/** The booking in the token's state, exactly as it was quoted. Another pass may have left it otherwise. */
async function asQuoted(checkout: Checkout, commitment: Commitment<Terms>): Promise<wire.Booking> {
  const { booking, priced } = await draft(checkout, planOf(commitment), { reprice: false });
  const [problem] = priced.problems;
  if (problem) throw declined(problem.message);
  if (wire.hasMoney(booking)) throw declined('This checkout already has a booking at the airline.');
  if (JSON.stringify(priced.terms) === JSON.stringify(commitment.supplied.terms)) return booking;
  throw declined("The airline's price or flights have changed. Update the checkout for a new quote.");
}

/** This is how the booking is found when its token has gone. */
async function tag(checkout: Checkout, booking: wire.Booking, reference: string): Promise<void> {
  if (bearsTag(booking, reference)) return;
  const { system_code: owningSystemCode, domain: systemDomainCode } = checkout.account.settings;
  const json = { recordCode: tagOf(reference), owningSystemCode, systemDomainCode };
  await checkout.call('POST /v1/booking/recordLocators', wire.anything, json);
}

/** Sends it once, and answers what the airline said against it. It halts only if nothing was sent. */
async function commit(
  checkout: Checkout,
  booking: wire.Booking,
  sent: Sent,
  json: object,
): Promise<string | undefined> {
  checkout.state.sent = sent;
  try {
    await checkout.call(booking.recordLocator ? 'PUT /v3/booking' : 'POST /v3/booking', wire.anything, json);
    return undefined;
  } catch (error) {
    const { status, cause } = outcomeOf(error);
    sent.refused = error instanceof Rejection;
    if (sent.refused || status !== 'not_sent') return cause;
    delete checkout.state.sent;
    throw error;
  }
}

/** Until the commit, a payment is only a line in the draft. So whatever goes wrong here, nothing has been booked. */
async function withPayment(checkout: Checkout, commitment: Commitment<Terms>): Promise<wire.Booking> {
  const { totalMinor, currency } = commitment.supplied.terms;
  try {
    return await despiteExpiry(async () => {
      const booking = await asQuoted(checkout, commitment);
      await tag(checkout, booking, commitment.reference);
      checkout.state.spoiled = true;
      await checkout.call(
        'POST /v6/booking/payments',
        wire.anything,
        paymentOf(checkout.account, totalMinor, currency),
      );
      return booking;
    });
  } catch (error) {
    const { status, cause } = outcomeOf(error);
    if (error instanceof Rejection) throw declined(NOT_BOOKED, cause);
    throw status === 'unknown' ? notSent(cause) : error;
  }
}

const receiptOf = (locator: string): Booked<Terms> => ({
  status: 'booked',
  reference: locator,
  confirmationCode: locator,
});

async function verdictOn(checkout: Checkout, sent: Sent, objection = 'its commit left nothing paid for') {
  try {
    const booking = await settle(checkout, sent);
    if (!booking?.recordLocator || !wire.isPaid(booking)) return declined(NOT_BOOKED, objection).outcome;
    await checkout.endToken().catch(outcomeOf);
    return receiptOf(booking.recordLocator);
  } catch (error) {
    return error instanceof StillWorking ? ({ status: 'pending' } as const) : afterWrite(outcomeOf(error));
  }
}

export async function book(checkout: Checkout, commitment: Commitment<Terms>): Promise<BookingOutcome<Terms>> {
  const { reference, request } = commitment;
  if (request) throw declined('Ask the airline to change or cancel this booking.');
  if (checkout.state.barred?.includes(reference)) throw declined(NOT_BOOKED, 'it had already been given up');
  const booking = await withPayment(checkout, commitment);
  const sent = { reference, pays: true };
  return verdictOn(checkout, sent, await commit(checkout, booking, sent, {}));
}

export async function find(
  checkout: Checkout,
  { reference, abandoned }: Commitment<Terms>,
): Promise<BookingOutcome<Terms>> {
  const { state } = checkout;
  if (state.sent?.reference === reference) return verdictOn(checkout, state.sent);
  if (state.locator && state.paidAs === reference) return receiptOf(state.locator);
  // What was ruled out may have shown up since.
  if (!checkout.remembered || abandoned) {
    const booking = await lookUp(checkout.api, reference);
    if (booking?.recordLocator && wire.isPaid(booking)) return receiptOf(booking.recordLocator);
    return unknown('The airline shows no paid booking, and nothing says whether one was sent');
  }
  // A commit is written down before it is sent. So this one has not left, or came to nothing, and now it never will.
  state.barred = [...new Set(state.barred).add(reference)];
  await checkout.save();
  throw declined(NOT_BOOKED, 'no commit of it stands');
}

async function commitUnpaid(checkout: Checkout, booking: wire.Booking, reference: string): Promise<wire.Booking> {
  const offered = await checkout.call('GET /v2/booking/hold/available', wire.hold).catch(rejection);
  if (offered instanceof Rejection || !offered?.expiration) throw declined(NOT_HELD);
  await tag(checkout, booking, reference);
  const sent: Sent = { reference, pays: false };
  const objection = await commit(checkout, booking, sent, { hold: { expiration: isoTime(offered.expiration) } });
  const held = await settle(checkout, sent);
  if (held && wire.isHeld(held)) return held;
  throw sent.refused ? declined(NOT_HELD, objection) : inDoubt(objection ?? 'The airline shows no hold');
}

export const hold = (checkout: Checkout, commitment: Commitment<Terms>): Promise<Supplied<Terms>> =>
  despiteExpiry(async () => {
    const booking = await asQuoted(checkout, commitment);
    const held = booking.recordLocator ? booking : await commitUnpaid(checkout, booking, commitment.reference);
    return { ...commitment.supplied, untilMs: untilMsOf(checkout, held) };
  });

/** A session whose hold has been replaced by a draft lasts as its quote says. */
export async function checkHold(checkout: Checkout, { supplied }: Commitment<Terms>): Promise<Supplied<Terms>> {
  const { locator, sent, paidAs } = checkout.state;
  if (!locator || sent || paidAs) return supplied;
  const booking = await despiteExpiry(() => retrieve(checkout, locator));
  if (!booking || !wire.stands(booking)) throw declined('The airline has dropped the hold.');
  return { ...supplied, untilMs: untilMsOf(checkout, booking) };
}
