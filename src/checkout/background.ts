import { checkAftermath } from '../orders/aftermath.ts';
import { ISSUE_INVOICES, issueInvoices } from '../orders/invoices/issuing.ts';
import { CHECK_AFTERMATH, SEND_REFUND, sendRefund } from '../orders/refunds.ts';
import { RECORD_TAX, recordTax } from '../orders/tax-records.ts';
import { Tasks } from '../platform/tasks.ts';
import { reviewBookingsOnChange } from './changes/reviewing.ts';
import type { Context } from './context.ts';
import { expireHolds } from './holds.ts';
import { checkPayment, resumeDueAttempts } from './recovery.ts';
import { CHECK_PAYMENT } from './settling.ts';
import { releaseWithSuppliers } from './supply/keeping.ts';
import { pollHolds } from './supply/polling.ts';
import { cancelStrayBookings } from './supply/strays.ts';

const SWEEP_MS = 500;
const MAX_RECOVERING = 32;

/** Everything that happens unasked. Every process runs it, and leases share the work out. The result stops it. */
export function startBackground(context: Context): () => Promise<void> {
  const { outbox, clock, scheduler, log } = context;
  outbox.handle(RECORD_TAX, (shopId, entry) => recordTax(context, shopId, entry));
  outbox.handle(ISSUE_INVOICES, (shopId, { orderId }) => issueInvoices(context, shopId, orderId));
  outbox.handle(CHECK_PAYMENT, (shopId, named, ageMs) => checkPayment(context, shopId, named, ageMs));
  outbox.handle(SEND_REFUND, (_, { refundId }) => sendRefund(context, refundId));
  outbox.handle(CHECK_AFTERMATH, (shopId, payment, ageMs) => checkAftermath(context, shopId, payment, ageMs));
  expireHolds(context);
  releaseWithSuppliers(context);
  pollHolds(context);
  cancelStrayBookings(context);
  reviewBookingsOnChange(context);

  const recovering = new Tasks(MAX_RECOVERING, log);
  const stopSweeping = scheduler.repeat(SWEEP_MS, async () => {
    await clock.sync();
    await resumeDueAttempts(context, recovering);
    await outbox.sweep();
  });
  return async () => {
    await stopSweeping();
    await recovering.drain();
    await outbox.stop();
    await context.bookings.drain();
  };
}
