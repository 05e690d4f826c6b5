import { type Api, answered, type Reading } from '../../platform/calling.ts';
import { SECOND_MS } from '../../platform/time.ts';
import type { ListedPayment, PaymentPage, Period } from '../port.ts';
import { collectionOf, notes, PAGE_SIZE, read } from './api.ts';
import { paymentReply } from './links.ts';

const pageReply = collectionOf(paymentReply.extend({ notes }));

/** The cursor is how many to skip. A payment carries its link's notes. */
export async function listPayments(api: Api, period: Period, cursor = '0'): Promise<Reading<PaymentPage>> {
  const [from, to] = [Math.floor(period.fromMs / SECOND_MS), Math.ceil(period.beforeMs / SECOND_MS)];
  const page = await read(api, `/v1/payments?from=${from}&to=${to}&count=${PAGE_SIZE}&skip=${cursor}`, pageReply);
  if (page.status !== 'answered') return page;
  const payments = page.reply
    .filter(({ captured, status }) => captured || status === 'authorized')
    .map(
      ({ id, captured, amount, currency, notes: labels }): ListedPayment => ({
        status: captured ? 'succeeded' : 'authorised',
        paymentId: id,
        amountMinor: amount,
        currency,
        attemptId: labels.tillgate_attempt,
        sessionId: labels.checkout_session_id,
      }),
    );
  return answered({ payments, cursor: page.reply.length < PAGE_SIZE ? undefined : String(Number(cursor) + PAGE_SIZE) });
}
