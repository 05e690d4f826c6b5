import { notFound, Refusal } from '../../../core/refusal.ts';
import type { Transaction } from '../../../platform/database/database.ts';
import type { ImportRun } from '../../../platform/database/generated/client.ts';
import { firstIdAt } from '../../../platform/ids.ts';
import { type Page, type PageRequest, readPage } from '../../../platform/paging.ts';
import type { Platform } from '../../../platform/platform.ts';
import { DAY_MS } from '../../../platform/time.ts';
import { resolveCountTime } from '../stock.ts';
import type { Applied } from './apply.ts';
import type { Counted } from './counting.ts';

const KEPT_MS = 90 * DAY_MS;
const REMARKS_KEPT = 100;

export interface Report extends Applied, Counted {
  format: string;
  ignoredColumns: string[];
  asOf: string;
}

type Failure = Pick<Refusal, 'code' | 'message'>;

type Outcome =
  | { status: 'applied'; report: Report & { skippedCount: number; warningCount: number } }
  | { status: 'unchanged' }
  | { status: 'failed'; error: Failure };

/** An import that has begun. Its id and `startedAt` are by the database's clock. */
export type Start = Pick<ImportRun, 'id' | 'shopId' | 'startedAt'> & { source: 'upload' | 'url'; fileHash?: string };

export type Run = Omit<ImportRun, 'outcome' | 'status'> & Outcome;

/** What is known of a file's age. */
export interface Dating {
  /** The merchant's word. */
  asOf?: Date | 'now';
  /** From a header or a file system, which also say "now" of a file that was only copied or served again. */
  modifiedAt?: Date;
}

/** Taking a file for older than it is can only hold stock back, and taking it for newer sells units twice. */
export async function madeAt(tx: Transaction, start: Start, { asOf, modifiedAt }: Dating): Promise<Date> {
  if (asOf) return resolveCountTime(asOf === 'now' ? undefined : asOf, start.startedAt);
  const lastApplied = (fileHash?: string) =>
    tx.importRun.findFirst({ where: { shopId: start.shopId, status: 'applied', fileHash }, orderBy: { id: 'desc' } });
  // With a date of its own, an earlier file that comes back is a catalogue that has returned to what it was.
  const earlier = await lastApplied(modifiedAt ? undefined : start.fileHash);
  const seenAt = earlier && earlier.fileHash === start.fileHash ? earlier.asOf : null;
  // A file that failed, perhaps with some of its counts written, is no newer for being sent again.
  const failed = await tx.importRun.findFirst({
    where: { shopId: start.shopId, status: 'failed', fileHash: start.fileHash, id: { gt: earlier?.id } },
    orderBy: { id: 'asc' },
  });
  const times = [start.startedAt, modifiedAt, seenAt, failed?.startedAt];
  return new Date(Math.min(...times.map((time) => time?.getTime() ?? Infinity)));
}

export const appliedWith = ({ skipped, warnings, ...report }: Report): Outcome => ({
  status: 'applied',
  report: {
    ...report,
    skipped: skipped.slice(0, REMARKS_KEPT),
    skippedCount: skipped.length,
    warnings: warnings.slice(0, REMARKS_KEPT),
    warningCount: warnings.length,
  },
});

export const failureOf = (error: unknown): Failure =>
  error instanceof Refusal
    ? { code: error.code, message: error.message }
    : { code: 'interrupted', message: "The import broke off. The server's log says why." };

export async function recordRun(tx: Transaction, start: Start, { status, ...outcome }: Outcome): Promise<void> {
  const asOf = 'report' in outcome ? outcome.report.asOf : null;
  await tx.importRun.createMany({
    data: { ...start, status, asOf, outcome: JSON.stringify(outcome), finishedAt: new Date() },
    // A commit whose answer was lost has already said how the run ended.
    skipDuplicates: true,
  });
  await tx.importRun.deleteMany({
    where: { shopId: start.shopId, id: { lt: firstIdAt('imp', Date.now() - KEPT_MS) } },
  });
}

const toRun = ({ outcome, ...run }: ImportRun): Run => ({ ...run, ...JSON.parse(outcome) });

export const listRuns = ({ prisma }: Platform, shopId: string, page: PageRequest): Promise<Page<Run>> =>
  readPage(page, 'desc', async ({ id, ...query }) =>
    (await prisma.importRun.findMany({ where: { shopId, id }, ...query })).map(toRun),
  );

export async function getRun({ prisma }: Platform, shopId: string, id: string): Promise<Run> {
  const row = await prisma.importRun.findFirst({ where: { shopId, id } });
  if (!row) throw notFound('import');
  return toRun(row);
}
