import type { Transaction } from '../platform/database/database.ts';
import type { FeedRun } from '../platform/database/generated/client.ts';
import { newId } from '../platform/ids.ts';
import { type Page, type PageRequest, readPage } from '../platform/paging.ts';
import type { Platform } from '../platform/platform.ts';
import { HOUR_MS, SECOND_MS } from '../platform/time.ts';
import type { Position } from './entry.ts';
import type { Report } from './report.ts';

export const RUN_STATUSES = ['scheduled', 'running', 'succeeded', 'failed'] as const;
export const INTERRUPTED = 'The run was interrupted.';

const RUNS_KEPT = 100;
const LEASE_MS = 30 * SECOND_MS;
const PROGRESS_MS = 500;
/** A run that takes longer is stopped, however alive the other side seems. */
const MAX_RUN_MS = 6 * HOUR_MS;

export interface Run extends Pick<FeedRun, 'id' | 'feedId' | 'startsAt' | 'endedAt' | 'error'> {
  status: (typeof RUN_STATUSES)[number];
  report: Report;
  /** Of a download that has another shard to come. */
  resumeAfter?: Position;
}

export const leaseFromNow = ({ clock }: Platform): Date => new Date(clock.nowMs() + LEASE_MS);

/** Whether the process that was running it has stopped saying so. */
export const isAbandoned = ({ clock }: Platform, { status, leasedUntil }: FeedRun): boolean =>
  status === 'running' && Number(leasedUntil) < clock.nowMs();

export const toRun = (platform: Platform, row: FeedRun): Run => ({
  ...row,
  status: row.status as Run['status'],
  ...(isAbandoned(platform, row) && { status: 'failed', error: INTERRUPTED }),
  report: JSON.parse(row.report),
  resumeAfter: row.resumeAfter ? JSON.parse(row.resumeAfter) : undefined,
});

export async function readRun(platform: Platform, shopId: string, id: string): Promise<Run | undefined> {
  const row = await platform.prisma.feedRun.findFirst({ where: { shopId, id } });
  return row ? toRun(platform, row) : undefined;
}

export function listRuns(platform: Platform, shopId: string, page: PageRequest): Promise<Page<Run>> {
  return readPage(page, 'desc', async ({ id, ...query }) =>
    (await platform.prisma.feedRun.findMany({ where: { shopId, id }, ...query })).map((row) => toRun(platform, row)),
  );
}

/** Adds a run, and forgets the feed's oldest. */
export async function addRun(
  tx: Transaction,
  run: Pick<FeedRun, 'shopId' | 'feedId' | 'status' | 'startsAt'> & { leasedUntil?: Date },
  report: Report,
): Promise<FeedRun> {
  await tx.$executeRaw`
    DELETE FROM feed_runs WHERE id IN (
      SELECT id FROM feed_runs WHERE shop_id = ${run.shopId} AND feed_id = ${run.feedId} ORDER BY id DESC OFFSET ${RUNS_KEPT})`;
  return tx.feedRun.create({ data: { ...run, id: newId('run'), report: JSON.stringify(report) } });
}

/** Renews a run's lease and publishes its progress. `lost` fires if it has been declared dead, or runs too long. */
export function keepAlive(
  platform: Platform,
  id: string,
  report: Report,
): { lost: AbortSignal; stop(): Promise<void> } {
  const lost = new AbortController();
  const deadlineMs = Date.now() + MAX_RUN_MS;
  const stop = platform.scheduler.repeat(PROGRESS_MS, async () => {
    const data = { leasedUntil: leaseFromNow(platform), report: JSON.stringify(report) };
    const { count } = await platform.prisma.feedRun.updateMany({ where: { id, status: 'running' }, data });
    if (count === 0 || Date.now() > deadlineMs) lost.abort();
  });
  return { lost: lost.signal, stop };
}

export interface Ending {
  report?: Report;
  error?: string;
  resumeAfter?: Position;
}

/** False if it had already been ended. */
export async function endRun(tx: Transaction, id: string, endedAt: Date, ending: Ending): Promise<boolean> {
  const { report, error, resumeAfter } = ending;
  const { count } = await tx.feedRun.updateMany({
    where: { id, status: 'running' },
    data: {
      status: error ? 'failed' : 'succeeded',
      error,
      report: JSON.stringify(report),
      resumeAfter: JSON.stringify(resumeAfter, ['kind', 'groupId', 'id']),
      endedAt,
    },
  });
  return count > 0;
}
