import type { Context } from '../checkout/context.ts';
import { Refusal } from '../core/refusal.ts';
import { advice, CASE_AFTER_MS } from '../orders/cases.ts';
import type { Transaction } from '../platform/database/database.ts';
import type { CaseApplication } from '../platform/database/generated/client.ts';
import { type Answer, type Origin, transactOnce } from '../platform/idempotency.ts';
import { newId } from '../platform/ids.ts';
import { job, type Topic } from '../platform/outbox.ts';
import { SECOND_MS } from '../platform/time.ts';
import type { Proposal } from './actions.ts';
import { carryOut } from './carrying-out.ts';
import type { Effect, Outcome } from './outcome.ts';
import { runIdOf } from './runs.ts';

// Like a payment: claim the case in one commit, act outside any transaction, and record the outcome in another. The
// claim stages a job that finishes whatever a dead process left.

export const FINISH_APPLICATION: Topic<{ applicationId: string }> = 'desk.finish';

/** The request that made a claim has this long to finish it before any other process tries. */
const HEAD_START_MS = 30 * SECOND_MS;
const APPLIED_AT_ONCE = 8;

/** An application's id, or why there is none. */
type Claim = string | Outcome;

/** A proposal, or an operator's own way of closing a case, which has no id or rank. */
type Decision = Pick<Proposal, 'action'> & Partial<Proposal>;

interface Asking {
  shopId: string;
  actor: string;
  note?: string;
}

async function refusalOf(tx: Transaction, proposalId: string, caseId: string, round: number): Promise<Outcome> {
  const found = await tx.case.findUniqueOrThrow({ where: { id: caseId } });
  if (found.round !== round)
    return {
      proposalId,
      caseId,
      status: 'stale',
      message: 'New trouble has come since this was proposed. Nothing was done.',
    };
  const closed = `The case has been closed${found.resolvedBy ? ` by ${found.resolvedBy}` : ''}.`;
  const message = found.closedAt ? closed : 'Another proposal of this case, or this one, is being applied.';
  return { proposalId, caseId, status: 'taken', message };
}

/** The case's row decides a race: whoever sets its application first has it. Answers the id of each that was made. */
export async function claimCases(
  { clock, outbox }: Context,
  tx: Transaction,
  asking: Asking,
  wanted: readonly { caseId: string; round: number; proposal: Decision }[],
): Promise<(string | undefined)[]> {
  const made = [];
  for (const { caseId, round, proposal } of wanted) {
    const id = newId('app');
    const where = { id: caseId, round, closedAt: null, applicationId: null };
    const { count } = await tx.case.updateMany({ where, data: { applicationId: id } });
    made.push(
      count > 0 ? { id, caseId, proposal: JSON.stringify(proposal), ...asking, createdAt: clock.now() } : undefined,
    );
  }
  const data = made.filter((each) => each !== undefined);
  await tx.caseApplication.createMany({ data });
  const jobs = data.map(({ id }) => job(FINISH_APPLICATION, { applicationId: id }, { delayMs: HEAD_START_MS }));
  await outbox.stageIn(tx, asking.shopId, jobs);
  return made.map((each) => each?.id);
}

async function claimAll(context: Context, tx: Transaction, asking: Asking, ids: string[]): Promise<Claim[]> {
  const runs = await tx.advisorRun.findMany({
    where: { shopId: asking.shopId, id: { in: ids.map(runIdOf) } },
    omit: { record: true },
  });
  const asked = ids.flatMap((proposalId, index) => {
    const run = runs.find(({ id }) => id === runIdOf(proposalId));
    const proposal = (JSON.parse(run?.proposals ?? '[]') as Proposal[]).find(({ id }) => id === proposalId);
    return run && proposal ? { ...run, proposal, index } : [];
  });
  const claims = ids.map(
    (proposalId): Claim => ({ proposalId, status: 'not_found', message: 'There is no such proposal.' }),
  );
  // Rows are locked in one order.
  asked.sort((a, b) => a.caseId.localeCompare(b.caseId));
  const made = await claimCases(context, tx, asking, asked);
  for (const [place, { caseId, round, proposal, index }] of asked.entries())
    claims[index] = made[place] ?? (await refusalOf(tx, proposal.id, caseId, round));
  return claims;
}

function effectOfError({ clock, log }: Context, application: CaseApplication, err: unknown): Effect {
  if (err instanceof Refusal && !err.passing) return { status: 'stale', message: `${err.message} Nothing was done.` };
  if (!(err instanceof Refusal)) log.error({ err, case: application.caseId }, 'A proposal could not be applied');
  return clock.nowMs() - application.createdAt.getTime() < CASE_AFTER_MS
    ? { status: 'pending', message: 'It could not be finished at once, and will be tried again without you.' }
    : { status: 'failed', message: 'It could not be finished. Look at the order before you try again.' };
}

/** Closes the case, or frees it and asks the advisor again. The first to record an outcome stands. */
function record(context: Context, application: CaseApplication, { rank, action }: Decision, outcome: Outcome) {
  const { id, shopId, caseId, actor, note } = application;
  return context.prisma.$transaction(async (tx): Promise<Outcome> => {
    const first = await tx.caseApplication.updateMany({
      where: { id, outcome: null },
      data: { outcome: JSON.stringify(outcome) },
    });
    if (first.count === 0)
      return JSON.parse((await tx.caseApplication.findUniqueOrThrow({ where: { id } })).outcome as string);
    // New trouble may have opened the case again meanwhile, and then it is no longer this application's.
    const where = { id: caseId, applicationId: id };
    if (outcome.status === 'applied' || outcome.superseded) {
      const result = outcome.superseded ? 'superseded' : 'applied';
      const resolution = action.type === 'close' || action.type === 'resolve' ? undefined : result;
      const data = { resolution, resolvedBy: actor, appliedRank: rank, note, closedAt: context.clock.now() };
      await tx.case.updateMany({ where, data });
    } else {
      await tx.case.updateMany({ where, data: { applicationId: null } });
      if (outcome.status === 'stale') await context.outbox.stageIn(tx, shopId, [advice(caseId)]);
    }
    return outcome;
  });
}

/** Safe to repeat, and to run twice at once. */
export async function finishApplication(context: Context, id: string): Promise<Outcome> {
  const application = await context.prisma.caseApplication.findUniqueOrThrow({ where: { id } });
  if (application.outcome) return JSON.parse(application.outcome);
  const proposal: Decision = JSON.parse(application.proposal);
  const effect = await carryOut(context, application, proposal.action).catch((err) =>
    effectOfError(context, application, err),
  );
  const outcome = { ...effect, proposalId: proposal.id ?? '', caseId: application.caseId, actor: application.actor };
  return effect.status === 'pending' ? outcome : record(context, application, proposal, outcome);
}

/** Answers each proposal's outcome, in the order asked. One that fails does not hold up the rest. */
export async function applyProposals(
  context: Context,
  shopId: string,
  origin: Origin,
  proposalIds: string[],
  note?: string,
): Promise<Answer<Outcome[]>> {
  const asking = { shopId, actor: origin.actor, note };
  const { value: claims, replayed } = await transactOnce(context, shopId, origin, (tx) =>
    claimAll(context, tx, asking, proposalIds),
  );
  const outcomes: Outcome[] = [];
  const queue = claims.entries();
  const work = async () => {
    for (const [index, claim] of queue)
      outcomes[index] = typeof claim === 'string' ? await finishApplication(context, claim) : claim;
  };
  await Promise.all(Array.from({ length: APPLIED_AT_ONCE }, work));
  return { value: outcomes, replayed };
}
