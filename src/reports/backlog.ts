import { Gauge, Registry } from 'prom-client';
import { CASE_KINDS } from '../orders/cases.ts';
import type { Platform } from '../platform/platform.ts';
import { MINUTE_MS, SECOND_MS } from '../platform/time.ts';

/** A healthy attempt ends in seconds, unless it waits for the buyer. */
const STUCK_AFTER_MS = MINUTE_MS;

async function readBacklog({ prisma, clock }: Platform) {
  const now = clock.now();
  const createdAt = { lt: new Date(now.getTime() - STUCK_AFTER_MS) };
  const [stuck, due, retrying, cases] = await Promise.all([
    prisma.attempt.count({ where: { endedAt: null, step: { not: 'awaiting_buyer' }, createdAt } }),
    prisma.job.aggregate({ where: { dueAt: { lte: now } }, _count: true, _min: { dueAt: true } }),
    prisma.job.aggregate({ where: { tries: { gt: 1 } }, _min: { createdAt: true } }),
    prisma.case.groupBy({ by: ['kind'], where: { closedAt: null }, _count: true }),
  ]);
  const secondsSince = (time: Date | null) => (now.getTime() - (time ?? now).getTime()) / SECOND_MS;
  return {
    stuck,
    dueJobs: due._count,
    dueSeconds: secondsSince(due._min.dueAt),
    retryingSeconds: secondsSince(retrying._min.createdAt),
    cases: new Map(cases.map(({ kind, _count }) => [kind, _count])),
  };
}

/** What waits in the database, as Prometheus text. Every process would say the same, so it is never summed. */
export async function backlogMetrics(platform: Platform): Promise<string> {
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name: `tillgate_${name}`, help, labelNames, registers: [registry] });

  // An outage is when the other metrics are most wanted.
  const backlog = await readBacklog(platform).catch((err) => platform.log.error({ err }, 'The backlog was not read'));
  gauge('database_up', 'Whether Postgres answered this scrape.').set(backlog ? 1 : 0);
  if (!backlog) return registry.metrics();

  gauge('stuck_attempts', 'Live attempts over a minute old that do not wait for the buyer.').set(backlog.stuck);
  gauge('outbox_due_jobs', 'Jobs that are due and not started.').set(backlog.dueJobs);
  gauge('outbox_age_seconds', 'How long the oldest of them has been due.').set(backlog.dueSeconds);
  gauge('outbox_retrying_age_seconds', 'The age of the oldest job that is being retried.').set(backlog.retryingSeconds);
  const cases = gauge('open_cases', 'Cases that wait for a person.', 'kind');
  for (const kind of CASE_KINDS) cases.set({ kind }, backlog.cases.get(kind) ?? 0);
  return registry.metrics();
}
