import { findAttempt } from '../checkout/attempts.ts';
import type { Context } from '../checkout/context.ts';
import { checkPayment } from '../checkout/recovery.ts';
import { resolveCase } from '../checkout/resolving.ts';
import { resumeSupply } from '../checkout/supply/supplying.ts';
import type { OrderRefund } from '../core/order.ts';
import { refundsFrom, repeatRefund } from '../core/refunding.ts';
import { sendRefund } from '../orders/refunds.ts';
import { amendAndRefund } from '../orders/servicing.ts';
import type { CaseApplication } from '../platform/database/generated/client.ts';
import type { Action } from './actions.ts';
import { type Dossier, dossierOf } from './dossier.ts';
import { applyCheckout, applyRemedy, checkOrder, originFor } from './effects.ts';
import { type Effect, getRefundEffect, stale } from './outcome.ts';

/** One look, by the code that recovery looks with. */
async function isSettledOnLooking(context: Context, { found }: Dossier): Promise<boolean> {
  const { kind, shopId, subjectId } = found;
  if (kind === 'refund_unsettled') return (await sendRefund(context, subjectId)) === 'done';
  const attempt = await findAttempt(context, shopId, subjectId);
  if (attempt?.request?.sent) await resumeSupply(context, await context.shops.read(shopId), attempt);
  else if ((await checkPayment(context, shopId, { attemptId: subjectId }, 0)) === 'later') return false;
  return !(await findAttempt(context, shopId, subjectId))?.request;
}

async function lookUp(context: Context, dossier: Dossier): Promise<Effect> {
  if (!(await isSettledOnLooking(context, dossier)))
    return { status: 'failed', message: 'There is still no answer. Nothing was changed.' };
  const refunds = await context.prisma.refund.findMany({ where: { id: dossier.found.subjectId } });
  return getRefundEffect('There is an answer now, and it has been acted on.', refunds);
}

async function refundAgain(
  context: Context,
  application: CaseApplication,
  { order, found }: Dossier,
  { orderVersion }: Action & { type: 'refund_again' },
): Promise<Effect> {
  const orderId = order?.id ?? '';
  const origin = { ...originFor(context, application, 'refund'), orderId, trace: { input: { case_id: found.id } } };
  const { value } = await amendAndRefund(
    context,
    { shopId: found.shopId, orderId, origin },
    undefined,
    (locked, draft) => {
      checkOrder(locked, orderVersion);
      return repeatRefund(locked, locked.refunds.find(({ id }) => id === found.subjectId) as OrderRefund, draft);
    },
  );
  return { ...getRefundEffect('The refund has been sent again.', refundsFrom(value.order, value.refundId)), orderId };
}

/** Does what an action says, by the paths that agents and operators use. Safe to repeat. Refuses what is stale. */
export async function carryOut(context: Context, application: CaseApplication, action: Action): Promise<Effect> {
  const dossier = await dossierOf(context, application.caseId);
  switch (action.type) {
    case 'move_flight':
    case 'refund_booking':
      return applyRemedy(context, application, dossier, action);
    case 'book':
    case 'approve_exception':
      return applyCheckout(context, application, dossier, action);
    case 'refund_again':
      return refundAgain(context, application, dossier, action);
    case 'look_up':
      return lookUp(context, dossier);
    case 'resolve':
    case 'close': {
      const { found } = dossier;
      const asked = action.type === 'close' ? 'handled' : action.resolution;
      const closed = found.applicationId === application.id && (await resolveCase(context, found, asked));
      if (!closed) throw stale('New trouble has come meanwhile.');
      return { status: 'applied', message: `Closed as ${closed.resolution}.` };
    }
  }
}
