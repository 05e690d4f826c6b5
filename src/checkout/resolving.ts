import { Refusal } from '../core/refusal.ts';
import type { Setback } from '../core/session.ts';
import type { Case } from '../orders/cases.ts';
import { ask } from '../shops/shop.ts';
import { type Attempt, findAttempt, paymentOf } from './attempts.ts';
import type { Context } from './context.ts';
import { accept } from './paying.ts';
import { rechecksOf, undo } from './settling.ts';
import { resumeSupply } from './supply/supplying.ts';

export type Resolution = 'not_paid' | 'not_booked' | 'handled';

// Not `not_booked`, which is a supplier's own word and ends our doubts.
const NOT_BOOKED: Setback = {
  code: 'declined',
  message: 'The shop found no record of the booking. Any payment for it is being returned.',
};

const NOT_PAID: Setback = {
  code: 'declined',
  message: 'The shop found no record of the payment, and nothing was charged.',
};

/** One last try at settling it. Answers whether it is as stuck as before. */
async function stillStuck(context: Context, attempt: Attempt): Promise<boolean> {
  const shop = await context.shops.read(attempt.shopId);
  if (attempt.request?.sent) return (await resumeSupply(context, shop, attempt)).session.revision === attempt.revision;
  const finding = await ask(shop, attempt.provider, (provider) => provider.find(paymentOf(attempt)));
  if (finding.status !== 'succeeded' && finding.status !== 'authorised') return true;
  await accept(context, shop, attempt, finding);
  return false;
}

/** Releases a stuck attempt on a person's word, unless one last look settles it. Answers whether it did. */
async function giveUpOn(context: Context, { shopId, subjectId }: Case): Promise<boolean> {
  const attempt = await findAttempt(context, shopId, subjectId);
  if (!attempt?.request || !(await stillStuck(context, attempt))) return false;
  // A person can be wrong, so we go on asking, and refund or cancel whatever turns up.
  const after = await undo(context, attempt, attempt.step === 'book' ? NOT_BOOKED : NOT_PAID, rechecksOf(attempt));
  return after.status !== 'completed' && after.attempt?.id !== attempt.id;
}

const FITTING: Record<string, Resolution> = { payment_unsettled: 'not_paid', booking_unsettled: 'not_booked' };

export function checkResolution({ kind }: Case, resolution: Resolution): void {
  const fitting = FITTING[kind] ?? 'handled';
  if (resolution === fitting) return;
  throw new Refusal('invalid', 'invalid', `A ${kind} case is resolved as ${fitting}.`, '$.resolution');
}

/** Safe to repeat: a case that is closed stays as it is. Undefined if new trouble has opened it again meanwhile. */
export async function resolveCase(context: Context, found: Case, resolution: Resolution): Promise<Case | undefined> {
  if (found.closedAt) return found;
  checkResolution(found, resolution);
  const stands = resolution === 'handled' || (await giveUpOn(context, found));
  const data = { resolution: stands ? resolution : 'settled', closedAt: context.clock.now() };
  return (await context.prisma.case.updateManyAndReturn({ where: { id: found.id, round: found.round }, data }))[0];
}
