import { type Advice, advise } from '../assistants/advisor/advising.ts';
import type { Brief } from '../assistants/advisor/port.ts';
import { notFound, Refusal } from '../core/refusal.ts';
import type { Case } from '../orders/cases.ts';
import type { AdvisorRun } from '../platform/database/generated/client.ts';
import { type Answer, type Origin, recallResult, transactOnce } from '../platform/idempotency.ts';
import { newId } from '../platform/ids.ts';
import { type Page, type PageRequest, readPage } from '../platform/paging.ts';
import type { Platform } from '../platform/platform.ts';
import type { Option, Proposal } from './actions.ts';
import type { DeskContext } from './context.ts';
import { discreetSummary } from './discretion.ts';
import { dossierOf, policyVersionsOf } from './dossier.ts';

interface RunRecord extends Omit<Advice, 'options'> {
  input: Omit<Brief, 'id'>;
  policyVersions: string[];
}

export interface Run extends RunRecord, Pick<AdvisorRun, 'id' | 'caseId' | 'createdAt'> {
  proposals: Proposal[];
}

const runOf = ({ id, caseId, createdAt, proposals, record }: AdvisorRun): Run => ({
  ...JSON.parse(record),
  id,
  caseId,
  createdAt,
  proposals: JSON.parse(proposals),
});

/** A proposal is named after its run, so that an operator applies what they were shown, whatever has been proposed since. */
export const runIdOf = (proposalId: string): string => proposalId.replace(/^prop_(\w+)_\d$/, 'run_$1');

async function rowFor(context: DeskContext, caseId: string): Promise<AdvisorRun> {
  const dossier = await dossierOf(context, caseId);
  const { shopId, kind, round } = dossier.found;
  const input = { kind, summary: discreetSummary(dossier) };
  const policyVersions = await policyVersionsOf(context, dossier);
  const id = newId('run');
  const { options, ...advice } = await advise(context.advisor, { id: caseId, ...input });
  if (advice.failure) context.log.warn({ case: caseId, cause: advice.failure }, 'Rules took over from the model');
  const proposals = (options as Option[]).map(
    (option, index): Proposal => ({ ...option, id: `prop_${id.slice('run_'.length)}_${index + 1}`, rank: index + 1 }),
  );
  const record = JSON.stringify({ input, policyVersions, ...advice } satisfies RunRecord);
  return { id, shopId, caseId, round, proposals: JSON.stringify(proposals), record, createdAt: context.clock.now() };
}

/** Writes one row: the run's own. */
export async function adviseOn(context: DeskContext, caseId: string): Promise<void> {
  const open = await context.prisma.case.count({ where: { id: caseId, closedAt: null } });
  if (open) await context.prisma.advisorRun.create({ data: await rowFor(context, caseId) });
}

export async function findRun({ prisma }: Platform, found: Case, id: string): Promise<Run> {
  const row = await prisma.advisorRun.findFirst({ where: { id, caseId: found.id } });
  if (!row) throw notFound('run');
  return runOf(row);
}

/** At an operator's asking, and once for each idempotency key. */
export async function adviseOnce(context: DeskContext, found: Case, origin: Origin): Promise<Answer<Run>> {
  let answer = await recallResult<string>(context, origin);
  if (!answer) {
    if (found.closedAt) throw new Refusal('conflict', 'case_closed', 'This case is closed.');
    const data = await rowFor(context, found.id);
    answer = await transactOnce(context, found.shopId, origin, async (tx) => (await tx.advisorRun.create({ data })).id);
  }
  return { ...answer, value: await findRun(context, found, answer.value) };
}

export const listRuns = ({ prisma }: Platform, found: Case, page: PageRequest): Promise<Page<Run>> =>
  readPage(page, 'desc', async ({ id, ...query }) =>
    (await prisma.advisorRun.findMany({ where: { caseId: found.id, id }, ...query })).map(runOf),
  );
