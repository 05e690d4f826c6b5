import type Stripe from 'stripe';
import { answered, type Reading } from '../../platform/calling.ts';
import { SECOND_MS } from '../../platform/time.ts';
import type { PaymentPage, Period } from '../port.ts';
import { read } from './call.ts';
import { intentReply, moneyOf } from './intents.ts';
import { metadataReply } from './metadata.ts';
import { PAGE_SIZE, pageOf } from './scan.ts';

const pageReply = pageOf(intentReply.extend({ metadata: metadataReply }));

/** A link's money is an intent too, with the same labels. */
export async function listPayments(stripe: Stripe, period: Period, cursor?: string): Promise<Reading<PaymentPage>> {
  const created = { gte: Math.floor(period.fromMs / SECOND_MS), lt: Math.ceil(period.beforeMs / SECOND_MS) };
  const page = await read(pageReply, () =>
    stripe.paymentIntents.list({ created, limit: PAGE_SIZE, starting_after: cursor }),
  );
  if (page.status !== 'answered') return page;
  const { data, has_more } = page.reply;
  const payments = data.flatMap(({ metadata, ...intent }) => {
    const money = moneyOf(intent, intent.id);
    const attemptId = metadata?.tillgate_attempt;
    return money ? [{ ...money, attemptId, sessionId: attemptId && metadata.checkout_session_id }] : [];
  });
  return answered({ payments, cursor: has_more ? data.at(-1)?.id : undefined });
}
