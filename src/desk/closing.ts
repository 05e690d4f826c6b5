import type { Context } from '../checkout/context.ts';
import { checkResolution, type Resolution } from '../checkout/resolving.ts';
import { Refusal } from '../core/refusal.ts';
import type { Case } from '../orders/cases.ts';
import { type Job, job, type Topic } from '../platform/outbox.ts';
import { DAY_MS } from '../platform/time.ts';
import type { Action } from './actions.ts';
import { claimCases, finishApplication } from './applying.ts';
import { findCase } from './dockets.ts';
import { stale } from './outcome.ts';

/** By then an agent has long gone elsewhere, and nobody expects its card to be charged. */
const WANT_LASTS_MS = 7 * DAY_MS;

export const LAPSE: Topic<{ subjectId: string }> = 'desk.lapse';

export const lapsing = (subjectId: string): Job => job(LAPSE, { subjectId }, { delayMs: WANT_LASTS_MS });

/** Closes a case that an agent's request opened, and nobody took up. It waits for a proposal that is being applied. */
export async function lapse({ prisma, clock }: Context, subjectId: string): Promise<'done' | 'later'> {
  const open = { subjectId, closedAt: null };
  const data = { resolution: 'lapsed', closedAt: clock.now() };
  await prisma.case.updateMany({ where: { ...open, applicationId: null }, data });
  return (await prisma.case.count({ where: open })) > 0 ? 'later' : 'done';
}

/** Returns the closed case if this same request closed it. Otherwise throws, since the request's note was not saved. */
async function requireOwnClosure(
  { prisma }: Context,
  closed: Case,
  { action, actor, note }: { action: Action; actor: string; note?: string },
): Promise<Case> {
  const { applicationId, resolution } = closed;
  const application = applicationId ? await prisma.caseApplication.findUnique({ where: { id: applicationId } }) : null;
  const isRepeat =
    application?.actor === actor &&
    application.note === (note ?? null) &&
    application.proposal === JSON.stringify({ action });
  if (isRepeat) return closed;
  const message =
    `This case was already closed as ${resolution}${application ? ` by ${application.actor}` : ''}. ` +
    `Your resolution${note ? ' and note were' : ' was'} not saved.`;
  throw new Refusal('conflict', 'case_closed', message);
}

/** For an operator who takes none of the proposals. It claims the case as a proposal would. Safe to repeat. */
export async function closeByHand(
  context: Context,
  found: Case,
  resolution: Resolution,
  actor: string,
  note?: string,
): Promise<Case> {
  const action: Action = resolution === 'handled' ? { type: 'close' } : { type: 'resolve', resolution };
  if (found.closedAt) return requireOwnClosure(context, found, { action, actor, note });
  checkResolution(found, resolution);
  const { id, shopId, round } = found;
  const wanted = [{ caseId: id, round, proposal: { action } }];
  const [claim] = await context.prisma.$transaction((tx) => claimCases(context, tx, { shopId, actor, note }, wanted));
  const outcome = claim ? await finishApplication(context, claim) : undefined;
  const now = await findCase(context, shopId, id);
  if (outcome?.status === 'applied') return now;
  if (now.closedAt) return requireOwnClosure(context, now, { action, actor, note });
  if (now.round !== round) throw stale('New trouble has come meanwhile. Read the case again.');
  if (outcome) throw new Refusal('unavailable', 'not_closed', outcome.message);
  throw new Refusal('busy', 'being_applied', 'Someone else is dealing with this case. Try again.');
}
