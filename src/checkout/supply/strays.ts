import { suppliedOf } from '../../core/order.ts';
import { confirmedBy, type Receipt } from '../../core/supplied.ts';
import { CASE_AFTER_MS, openCase } from '../../orders/cases.ts';
import type { Follower } from '../../orders/news.ts';
import { getOrder } from '../../orders/orders.ts';
import { type Job, job, type Topic } from '../../platform/outbox.ts';
import { sessionAt } from '../../platform/revisions.ts';
import { askSupplier } from '../../shops/shop.ts';
import type { Commitment } from '../../suppliers/port.ts';
import { type Attempt, findAttempt } from '../attempts.ts';
import type { Context } from '../context.ts';
import { commitmentOf, type Sending, sendingOf } from './commitments.ts';

// A booking that nobody is paying for is canceled, or else becomes a case.

interface Doubt extends Sending {
  sessionId: string;
  /** The revision whose quote was sent. */
  revision: number;
  /** Where the supplier is known to have booked. */
  receipt?: Receipt;
}

const CHECK_BOOKING: Topic<Doubt> = 'booking.check';
const CANCEL_BOOKING: Topic<{ orderId: string }> = 'booking.cancel';

export const partyOfSupplier = (shopId: string, supplierId = ''): string => `supplier ${shopId} ${supplierId}`;

/** For an attempt that ends unpaid although its supplier has not said no. */
export function bookingChecksOf(attempt: Attempt, delaysMs: readonly number[]): Job[] {
  const receipt = attempt.request?.receipt;
  const doubt = { ...sendingOf(attempt), sessionId: attempt.sessionId, revision: attempt.revision, receipt };
  const party = partyOfSupplier(attempt.shopId, attempt.request?.supplierId);
  return (receipt ? [0] : delaysMs).map((delayMs) => job(CHECK_BOOKING, doubt, { delayMs, party }));
}

/** For a yes that came after its attempt had ended. If that was unpaid, its own checks may never learn of the booking. */
export async function cancelIfOrphaned(context: Context, booked: Attempt): Promise<void> {
  const { shopId, id } = booked;
  if ((await findAttempt(context, shopId, id))?.step !== 'rejected') return;
  const checks = bookingChecksOf(booked, []).map((work) => context.outbox.stage(shopId, work));
  await context.store.commit(shopId, checks);
}

export const cancelWithSupplier: Follower = ({ happening, order, shop }) => {
  const supplied = happening.kind === 'canceled' && suppliedOf(order);
  if (!supplied) return [];
  return [job(CANCEL_BOOKING, { orderId: order.id }, { party: partyOfSupplier(shop.id, supplied.supplierId) })];
};

async function cancel(context: Context, commitment: Commitment, why: string, ageMs: number): Promise<'done' | 'later'> {
  const { session, supplied, request, reference } = commitment;
  const shop = await context.shops.read(session.shopId);
  const outcome = await askSupplier(shop, supplied.supplierId, async (supplier) =>
    request ? undefined : supplier.cancel?.(commitment),
  );
  if (outcome?.status === 'answered') return 'done';
  if (outcome && outcome.status !== 'declined' && ageMs < CASE_AFTER_MS) return 'later';
  const cause = outcome?.cause ?? 'it cannot be undone from here';
  const summary = `${why}, but the ${request?.kind ?? 'booking'} ${supplied.reference} stands at ${supplied.supplierId}: ${cause}`;
  const subject = { id: `booking ${reference}`, shopId: shop.id, sessionId: session.id };
  await openCase(context, 'booking_unpaid', subject, summary);
  return 'done';
}

async function checkBooking(context: Context, { sessionId, revision, receipt, ...sending }: Doubt, ageMs: number) {
  const sent = await sessionAt(context, sessionId, revision);
  if (!sent) return 'done';
  const commitment = commitmentOf(context, sent, sending);
  const shop = await context.shops.read(sent.shopId);
  const finding = receipt
    ? ({ ...receipt, status: 'booked' } as const)
    : await askSupplier(shop, commitment.supplied.supplierId, (supplier) =>
        supplier.find({ ...commitment, abandoned: true }),
      );
  // What cannot be found has already been ruled on. The later checks are for what turns up after all.
  if (finding.status !== 'booked') return finding.status === 'not_sent' && ageMs < CASE_AFTER_MS ? 'later' : 'done';
  // Every try at a held booking is about that one booking, so what was found may be a later try's, and paid for.
  const latest = await context.journal.latest(sessionId, true);
  if (latest?.attempt?.withSupplier) return 'later';
  if (latest?.status === 'completed' && latest.quote.supplied?.reference === finding.reference) return 'done';
  const supplied = confirmedBy(commitment.supplied, finding, sending.reference);
  return cancel(context, { ...commitment, supplied }, 'Nothing was paid', ageMs);
}

async function cancelOrder(context: Context, shopId: string, orderId: string, ageMs: number) {
  const order = await getOrder(context, shopId, orderId);
  const supplied = suppliedOf(order);
  if (!supplied?.sentAs) return 'done';
  const commitment = commitmentOf(context, order.sale, {
    reference: supplied.sentAs,
    sentAtMs: order.sale.updatedAtMs,
  });
  return cancel(context, { ...commitment, supplied }, `The shop canceled ${orderId}`, ageMs);
}

export function cancelStrayBookings(context: Context): void {
  context.outbox.handle(CHECK_BOOKING, (_, doubt, ageMs) => checkBooking(context, doubt, ageMs));
  context.outbox.handle(CANCEL_BOOKING, (shopId, { orderId }, ageMs) => cancelOrder(context, shopId, orderId, ageMs));
}
