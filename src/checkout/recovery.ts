import { LONGEST_WAIT_MS, openCase } from '../orders/cases.ts';
import { refundStrayPayment } from '../orders/refunds.ts';
import type { Absent, Notice, Paid, Payment, PaymentOutcome, PaymentProvider } from '../payments/port.ts';
import type { Tasks } from '../platform/tasks.ts';
import { ask } from '../shops/shop.ts';
import { type Attempt, dueAttemptIds, findAttempt, leaseAttempt, paymentOf, wakeAttempt } from './attempts.ts';
import type { Context } from './context.ts';
import { accept, runAttempt } from './paying.ts';

async function resume(context: Context, attemptId: string): Promise<void> {
  const attempt = await leaseAttempt(context, attemptId);
  if (attempt) await runAttempt(context, await context.shops.read(attempt.shopId), attempt);
}

/** Takes up every attempt whose process died or whose pause is over. */
export async function resumeDueAttempts(context: Context, tasks: Tasks): Promise<void> {
  for (const id of await dueAttemptIds(context, tasks.room)) tasks.start(resume(context, id));
}

/** Returns all the money that an ended attempt took, but for its order's. */
async function refundStrays(context: Context, attempt: Attempt, paid: Paid): Promise<void> {
  for (const money of [paid, ...(paid.others ?? [])]) {
    if (money.paymentId !== attempt.paymentId) await refundStrayPayment(context, attempt, money);
  }
}

/** An attempt that has ended may have left an authorisation, or a challenge that could still become one. */
async function voided(provider: PaymentProvider, payment: Payment, finding: PaymentOutcome | Absent) {
  if (finding.status === 'authorised') return (await provider.authorisations?.release(finding.paymentId)) ?? finding;
  const challenged = finding.status === 'awaiting_buyer' && payment.by === 'token';
  return challenged ? provider.cancel({ ...payment, reference: finding.reference }) : finding;
}

/** Finds out what became of a payment. Money becomes the order if its attempt is live, and otherwise goes back. */
export async function checkPayment(
  context: Context,
  shopId: string,
  named: NonNullable<Notice['payment']>,
  ageMs: number,
): Promise<'done' | 'later'> {
  const attempt = await findAttempt(context, shopId, named.attemptId);
  if (!attempt) return 'done';
  // Only a link can take money beside its order's.
  if (attempt.paymentId && (attempt.by === 'token' || named.paymentId === attempt.paymentId)) return 'done';
  const payment = { ...paymentOf(attempt), reference: attempt.reference ?? named.reference };
  const shop = await context.shops.read(shopId);
  const live = attempt.request !== undefined;
  const finding = await ask(shop, attempt.provider, async (provider) => {
    const found = await provider.find(payment, named.paymentId);
    return live ? found : voided(provider, payment, found);
  });

  if (live && (finding.status === 'succeeded' || finding.status === 'authorised')) {
    await accept(context, shop, { ...attempt, reference: finding.reference }, finding);
  } else if (live) {
    // Anything short of success is for the lease holder to judge: a send may be under way this very moment.
    await wakeAttempt(context, attempt.id, 'reference' in finding ? finding.reference : undefined);
  } else if (finding.status === 'succeeded') {
    await refundStrays(context, attempt, finding);
  } else if (finding.status !== 'rejected' && finding.status !== 'absent' && finding.status !== 'awaiting_buyer') {
    if (ageMs < LONGEST_WAIT_MS) return 'later';
    const cause = 'cause' in finding ? finding.cause : `it is still ${finding.status}`;
    const summary = `${payment.reference ?? attempt.id} at ${attempt.provider} may have taken money that bought nothing: ${cause}`;
    await openCase(context, 'payment_unchecked', attempt, summary);
  }
  return 'done';
}
