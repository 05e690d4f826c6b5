import { Refusal } from '../core/refusal.ts';
import type { Transaction } from '../platform/database/database.ts';
import type { Feed, FeedRun } from '../platform/database/generated/client.ts';
import { type Answer, type Origin, transactOnce } from '../platform/idempotency.ts';
import { job, type Topic } from '../platform/outbox.ts';
import { MINUTE_MS } from '../platform/time.ts';
import { type AcpReceiverSettings, OPENAI_FEED, type SftpSettings } from '../shops/feed-settings.ts';
import type { Shop } from '../shops/shop.ts';
import type { FeedContext } from './context.ts';
import { newReport } from './report.ts';
import { addRun, type Run, toRun } from './runs.ts';

/** Only a prompt to look at the run's row, so a spare one does no harm. */
export const RUN_FEED: Topic<{ runId: string }> = 'run_feed';

/** A feed that is sent on a schedule. */
export type Destination = { shopId: string; id: string; everyMs: number } & (
  | { sftp: SftpSettings }
  | { receiver: AcpReceiverSettings }
);

export function destinationsOf({ id: shopId, feeds: { openai, acp } }: Shop): Destination[] {
  const named = (id: string, minutes: number) => ({ shopId, id, everyMs: minutes * MINUTE_MS });
  const pushes = acp.map((receiver) => ({ ...named(receiver.id, receiver.every_minutes), receiver }));
  return openai.sftp ? [{ ...named(OPENAI_FEED, openai.every_minutes), sftp: openai.sftp }, ...pushes] : pushes;
}

/** Every change to a feed's runs is made under this lock. So it has at most one that is scheduled, and one running. */
export async function lockFeed(tx: Transaction, { shopId, id }: Destination): Promise<Feed> {
  await tx.$executeRaw`
    INSERT INTO feeds (shop_id, id) VALUES (${shopId}, ${id}) ON CONFLICT (shop_id, id) DO UPDATE SET id = excluded.id`;
  return tx.feed.findUniqueOrThrow({ where: { shopId_id: { shopId, id } } });
}

/** Sees to it that the feed's next run starts no later than this. */
export async function runBy(
  { outbox, clock }: FeedContext,
  tx: Transaction,
  { shopId, id: feedId }: Destination,
  atMs: number,
): Promise<FeedRun> {
  const where = { shopId, feedId, status: 'scheduled' };
  const waiting = await tx.feedRun.findFirst({ where });
  if (waiting && Number(waiting.startsAt) <= atMs) return waiting;
  const startsAt = new Date(atMs);
  const run = waiting
    ? await tx.feedRun.update({ where: { id: waiting.id }, data: { startsAt } })
    : await addRun(tx, { ...where, startsAt }, newReport());
  const delayMs = Math.max(0, atMs - clock.nowMs());
  await outbox.stageIn(tx, shopId, [job(RUN_FEED, { runId: run.id }, { delayMs, party: 'feeds' })]);
  return run;
}

/** Starts each feed that is new or has new settings, so that a mistake in them shows at once. */
export async function planFeeds(context: FeedContext, shopId: string): Promise<'done'> {
  const shop = await context.shops.read(shopId);
  const { acp: _, openai, ...common } = shop.feeds;
  for (const destination of destinationsOf(shop)) {
    const own = 'sftp' in destination ? openai : destination.receiver;
    const settingsHash = context.secrets.keyedHash(JSON.stringify([common, own]));
    await context.prisma.$transaction(async (tx) => {
      if ((await lockFeed(tx, destination)).settingsHash === settingsHash) return;
      await tx.feed.updateMany({ where: { shopId, id: destination.id }, data: { settingsHash, failures: 0 } });
      await runBy(context, tx, destination, context.clock.nowMs());
    });
  }
  return 'done';
}

export function sendNow(context: FeedContext, shop: Shop, feedId: string, origin: Origin): Promise<Answer<string>> {
  const destination = destinationsOf(shop).find(({ id }) => id === feedId);
  if (!destination) {
    const message = 'This shop sends no such feed. Set feeds.openai.sftp, or add it under feeds.acp.';
    throw new Refusal('not_found', 'not_found', message);
  }
  return transactOnce(context, shop.id, origin, async (tx) => {
    await lockFeed(tx, destination);
    return (await runBy(context, tx, destination, context.clock.nowMs())).id;
  });
}

export interface FeedStatus {
  destination: Destination;
  /** The receiver's id for it. */
  remoteId?: string;
  lastRun?: Run;
  nextRunAt?: Date;
}

export function statusOfFeeds(context: FeedContext, shop: Shop): Promise<FeedStatus[]> {
  const { feed, feedRun } = context.prisma;
  return Promise.all(
    destinationsOf(shop).map(async (destination) => {
      const { shopId, id } = destination;
      const runs = await feedRun.findMany({ where: { shopId, feedId: id }, orderBy: { id: 'desc' }, take: 2 });
      const last = runs.find(({ status }) => status !== 'scheduled');
      return {
        destination,
        remoteId: (await feed.findFirst({ where: { shopId, id } }))?.remoteId ?? undefined,
        lastRun: last && toRun(context, last),
        nextRunAt: runs.find(({ status }) => status === 'scheduled')?.startsAt,
      };
    }),
  );
}
