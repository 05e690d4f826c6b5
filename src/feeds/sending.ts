import type { FeedRun } from '../platform/database/generated/client.ts';
import type { Targets } from '../platform/targets.ts';
import { backoffMs, HOUR_MS, MINUTE_MS } from '../platform/time.ts';
import { PLAN_FEEDS } from '../shops/feed-settings.ts';
import { pushChanges } from './acp/pushing.ts';
import { DeliveryError, type FeedContext, newPass, type Pass } from './context.ts';
import { deliverSnapshot } from './openai/delivery.ts';
import { newReport } from './report.ts';
import { endRun, INTERRUPTED, isAbandoned, keepAlive, leaseFromNow } from './runs.ts';
import { type Destination, destinationsOf, lockFeed, planFeeds, RUN_FEED, runBy } from './schedule.ts';

/** Sales that start or end within this time of a run share the next. */
const MIN_PAUSE_MS = 5 * MINUTE_MS;
/** The first retry waits 16 s, since servers lock out those who keep failing to sign in. */
const SKIPPED_BACKOFF_STEPS = 4;

/**
 * The outbox leases a job for a minute and a run may take longer, so the run has a lease of its own. The next run is
 * scheduled as this one starts: whatever becomes of this one, the schedule goes on.
 */
function claim(context: FeedContext, destination: Destination, runId: string): Promise<'claimed' | 'done' | 'later'> {
  const { clock } = context;
  return context.prisma.$transaction(async (tx) => {
    await lockFeed(tx, destination);
    const where = { shopId: destination.shopId, feedId: destination.id };
    const running = await tx.feedRun.findFirst({ where: { ...where, status: 'running' } });
    if (running && !isAbandoned(context, running)) return 'later';
    if (running) {
      await endRun(tx, running.id, clock.now(), { error: INTERRUPTED });
      await runBy(context, tx, destination, clock.nowMs());
    }
    const { count } = await tx.feedRun.updateMany({
      where: { id: runId, status: 'scheduled' },
      data: { status: 'running', startsAt: clock.now(), leasedUntil: leaseFromNow(context) },
    });
    if (count === 0) return 'done';
    await runBy(context, tx, destination, clock.nowMs() + destination.everyMs);
    return 'claimed';
  });
}

function failureOf({ context, shop, signal }: Pass, feed: string, err: unknown): DeliveryError {
  if (signal.aborted) return new DeliveryError(INTERRUPTED);
  const known = err instanceof DeliveryError;
  context.log[known ? 'warn' : 'error']({ shop: shop.id, feed, err }, 'A feed was not sent, and will be tried again');
  return known ? err : new DeliveryError("Something went wrong on our side. The server's log has the cause.");
}

/** Records how a run ended, and brings the next one forward for a retry or for a price that is about to change. */
function conclude(pass: Pass, destination: Destination, runId: string, failure?: DeliveryError): Promise<void> {
  const { context, report } = pass;
  return context.prisma.$transaction(async (tx) => {
    const feed = await lockFeed(tx, destination);
    if (!(await endRun(tx, runId, context.clock.now(), { report, error: failure?.message }))) return;
    // A long load that keeps moving is not slowed by the stumbles on its way.
    const failures = failure ? (report.sent > 0 ? 0 : feed.failures) + 1 : 0;
    await tx.feed.updateMany({ where: { shopId: feed.shopId, id: feed.id }, data: { failures } });
    const nowMs = context.clock.nowMs();
    const nextMs = failure
      ? nowMs + Math.max(failure.retryAfterMs, backoffMs(failures + SKIPPED_BACKOFF_STEPS, HOUR_MS))
      : Math.max(pass.pricesHoldUntilMs, nowMs + MIN_PAUSE_MS);
    await runBy(context, tx, destination, Math.min(nextMs, nowMs + destination.everyMs));
  });
}

/** The shop no longer sends this feed. Should it come back, it starts with a full load. */
async function forget({ prisma }: FeedContext, { shopId, feedId }: FeedRun): Promise<'done'> {
  await prisma.$transaction([
    prisma.feed.deleteMany({ where: { shopId, id: feedId } }),
    prisma.feedItem.deleteMany({ where: { shopId, feedId } }),
    prisma.feedRun.deleteMany({ where: { shopId, feedId } }),
  ]);
  return 'done';
}

/** Sends feeds as they fall due, from whichever process is free. The result interrupts the runs under way. */
export function sendFeeds(context: FeedContext, targets: Targets): () => void {
  const stopping = new AbortController();
  context.outbox.handle(PLAN_FEEDS, (shopId) => planFeeds(context, shopId));
  context.outbox.handle(RUN_FEED, async (shopId, { runId }) => {
    if (stopping.signal.aborted) return 'later';
    const run = await context.prisma.feedRun.findFirst({ where: { id: runId, endedAt: null } });
    if (!run) return 'done';
    const shop = await context.shops.read(shopId);
    const destination = destinationsOf(shop).find(({ id }) => id === run.feedId);
    if (!destination) return forget(context, run);
    const verdict = await claim(context, destination, runId);
    if (verdict !== 'claimed') return verdict;

    const report = newReport();
    const lease = keepAlive(context, runId, report);
    const signal = AbortSignal.any([stopping.signal, lease.lost]);
    const pass = newPass(context, shop, report, signal);
    const sending =
      'sftp' in destination
        ? deliverSnapshot(pass, destination.sftp, targets)
        : pushChanges(pass, destination.receiver, targets);
    const failure = await sending.then(
      () => undefined,
      (error) => failureOf(pass, destination.id, error),
    );
    await lease.stop();
    await conclude(pass, destination, runId, failure);
    return 'done';
  });
  return () => stopping.abort();
}
