import { setTimeout as sleep } from 'node:timers/promises';
import { formatMoney } from '../../core/money.ts';
import type { Session, Setback } from '../../core/session.ts';
import type { Authorised, Paid } from '../../payments/port.ts';
import { unknown } from '../../platform/calling.ts';
import type { Job } from '../../platform/outbox.ts';
import { SECOND_MS } from '../../platform/time.ts';
import { ask, askSupplier, type Shop } from '../../shops/shop.ts';
import type { BookingOutcome, Declined } from '../../suppliers/port.ts';
import type { Attempt } from '../attempts.ts';
import type { Context } from '../context.ts';
import { checkLater, checkpoint, finalise, RECHECKS_MS, undo } from '../settling.ts';
import { type Progress, putOff, sessionOf } from '../unsettled.ts';
import { commitmentOf, sendingOf } from './commitments.ts';
import { noteBooking, noteRefusal } from './refusals.ts';
import { bookingChecksOf, cancelIfOrphaned } from './strays.ts';

// Between paying and finalising, where a supplier must confirm: checkpoint, book, checkpoint, capture. A checkpoint
// appends a revision, so only one process passes it, and only that one sends. Everyone else can only look.

/** How long a caller is kept waiting. A booking that takes longer is finished without them. */
const PATIENCE_MS = 3 * SECOND_MS;

const UNREACHED = 'The supplier could not be reached, so nothing was booked.';

const NOT_CAPTURED: Setback = {
  code: 'declined',
  message: 'The payment could not be completed, so the booking does not stand. Nothing was charged.',
};

const supplierOf = (attempt: Attempt): string => attempt.request?.supplierId ?? '';

const fingerprintOf = (shop: Shop, attempt: Attempt) => shop.fingerprints.get(`supplier ${supplierOf(attempt)}`);

const amountOf = ({ amountMinor, currency }: Attempt): string => formatMoney(amountMinor, currency);

async function capture(context: Context, shop: Shop, attempt: Attempt): Promise<Progress> {
  const paymentId = attempt.request?.sent?.money?.paymentId ?? '';
  const finding = await ask(
    shop,
    attempt.provider,
    async ({ authorisations }) => authorisations?.capture(paymentId) ?? unknown('it cannot capture'),
  );
  if (finding.status === 'succeeded') return { session: await finalise(context, attempt, finding) };
  if (finding.status === 'rejected') return { session: await undo(context, attempt, NOT_CAPTURED) };
  const cause = 'cause' in finding ? finding.cause : `the payment is ${finding.status}`;
  const summary = `${supplierOf(attempt)} has confirmed a booking, but its ${amountOf(attempt)} has not been captured through ${attempt.provider}: ${cause}`;
  return { session: await putOff(context, attempt, 'payment_unsettled', summary), unknown: 'payment' };
}

async function collect(context: Context, shop: Shop, booked: Attempt): Promise<Progress> {
  const money = booked.request?.sent?.money;
  if (money?.status !== 'authorised') return { session: await finalise(context, booked, money) };
  const { session, attempt } = await checkpoint(context, { ...booked, step: 'capture' });
  return attempt ? capture(context, shop, attempt) : { session };
}

/** The undo's own jobs void the authorisation, or refund what a provider has already taken. */
async function giveUp(
  context: Context,
  attempt: Attempt,
  { reason, cause }: Omit<Declined, 'status'>,
  doubts: Job[] = [],
): Promise<Progress> {
  context.log.info({ attempt: attempt.id, shop: attempt.shopId, cause }, 'A supplier did not book');
  const taken = attempt.request?.sent?.money?.status === 'succeeded';
  const message = `${reason} ${taken ? 'The payment is being refunded.' : 'Nothing was charged.'}`;
  const session = await undo(context, attempt, { code: 'not_booked', message }, doubts);
  await noteRefusal(context, attempt, supplierOf(attempt), cause);
  return { session };
}

async function conclude(context: Context, shop: Shop, attempt: Attempt, outcome: BookingOutcome): Promise<Progress> {
  if (outcome.status === 'declined') return giveUp(context, attempt, outcome);
  if (outcome.status === 'booked') {
    const booked = { ...attempt, request: { ...attempt.request, receipt: outcome } };
    const progress = await collect(context, shop, booked);
    await cancelIfOrphaned(context, booked);
    await noteBooking(context, shop.id, supplierOf(attempt));
    return progress;
  }
  const status = attempt.request?.sent?.money?.status;
  const money = status
    ? `${amountOf(attempt)} is ${status === 'authorised' ? 'only authorised' : 'paid'}`
    : 'No money has moved';
  const cause = outcome.status === 'pending' ? 'it has not decided' : outcome.cause;
  const summary = `${supplierOf(attempt)} has not said what became of ${attempt.id}: ${cause}. ${money}.`;
  const session = await putOff(context, attempt, 'booking_unsettled', summary);
  return { session, unknown: outcome.status === 'pending' ? undefined : 'booking' };
}

async function book(context: Context, shop: Shop, attempt: Attempt, session: Session): Promise<Progress> {
  const commitment = commitmentOf(context, session, sendingOf(attempt));
  const outcome = await askSupplier(shop, supplierOf(attempt), (supplier) => supplier.book(commitment));
  // Here alone "not sent" is the whole truth, since nobody else may send.
  return outcome.status === 'not_sent'
    ? giveUp(context, attempt, { reason: UNREACHED, cause: outcome.cause })
    : conclude(context, shop, attempt, outcome);
}

async function lookUp(context: Context, shop: Shop, attempt: Attempt): Promise<Progress> {
  const session = await sessionOf(context, attempt);
  if (session.revision !== attempt.revision) return { session };
  // Another account would not know of the booking. It could take that for a no, or a repeat for a new order.
  const moved = attempt.request?.sent?.fingerprint !== fingerprintOf(shop, attempt);
  const commitment = { ...commitmentOf(context, session, sendingOf(attempt)), abandoned: moved };
  const outcome = await askSupplier(shop, supplierOf(attempt), (supplier) => supplier.find(commitment));
  if (outcome.status !== 'declined') return conclude(context, shop, attempt, outcome);
  if (moved) return conclude(context, shop, attempt, unknown("the shop's account there has changed"));
  // A no that is inferred from a supplier's records is only as good as they are prompt, so we go on looking.
  return giveUp(context, attempt, outcome, commitment.request ? [] : bookingChecksOf(attempt, RECHECKS_MS));
}

async function promptly(context: Context, attempt: Attempt, work: Promise<Progress>): Promise<Progress> {
  void context.bookings.start(work);
  const progress = await Promise.race([work, sleep(PATIENCE_MS, undefined, { ref: false })]);
  return progress ?? { session: await sessionOf(context, attempt) };
}

/** Sends an attempt's quote to its supplier, unless that has been done. A quote that costs nothing has no money. */
export async function supply(
  context: Context,
  shop: Shop,
  paid: Attempt,
  money?: Paid | Authorised,
): Promise<Progress> {
  const sent = { atMs: context.clock.nowMs(), money, fingerprint: fingerprintOf(shop, paid) };
  const busyMs = shop.suppliers.get(supplierOf(paid))?.bookingTimeoutMs;
  const next = { ...paid, step: 'book' as const, request: { ...paid.request, sent } };
  const { session, attempt } = await checkpoint(context, next, busyMs);
  if (attempt) return promptly(context, attempt, book(context, shop, attempt, session));
  if (money && session.attempt?.id !== paid.id) await checkLater(context, paid, money);
  return { session };
}

/** Carries on from a checkpoint. */
export const resumeSupply = (context: Context, shop: Shop, attempt: Attempt): Promise<Progress> =>
  promptly(context, attempt, (attempt.step === 'capture' ? capture : lookUp)(context, shop, attempt));
