import { Refusal } from '../../core/refusal.ts';
import { DOWNLOAD_FEED, type FeedFormat } from '../../shops/feed-settings.ts';
import type { Shop } from '../../shops/shop.ts';
import { type FeedContext, newPass } from '../context.ts';
import { newReport } from '../report.ts';
import { addRun, type Ending, endRun, keepAlive, leaseFromNow, readRun } from '../runs.ts';
import { FORMATS } from './formats.ts';
import { Snapshot } from './snapshot.ts';

interface Download {
  runId: string;
  name: string;
  mediaType: string;
  bytes: AsyncIterable<Uint8Array>;
}

const CUT_SHORT = 'The download was cut short.';

/** One shard. Each is a run of its own, which goes on from where the run named by `cursor` stopped, and adds to its report. */
export async function downloadShard(
  context: FeedContext,
  shop: Shop,
  format: FeedFormat = shop.feeds.openai.format,
  cursor?: string,
): Promise<Download> {
  const earlier = cursor === undefined ? undefined : await readRun(context, shop.id, cursor);
  if (cursor !== undefined && !earlier?.resumeAfter) {
    const message = 'cursor must be the next_cursor of a recent download. Start again without it.';
    throw new Refusal('invalid', 'invalid', message, '$.cursor');
  }
  const report = earlier?.report ?? newReport();
  const snapshot = new Snapshot(newPass(context, shop, report), earlier?.resumeAfter);
  const { prisma, clock } = context;
  const start = { status: 'running', startsAt: clock.now(), leasedUntil: leaseFromNow(context) };
  const { id: runId } = await addRun(prisma, { shopId: shop.id, feedId: DOWNLOAD_FEED, ...start }, report);

  // The run ends before the stream does, so a client that has the last byte finds the report complete.
  async function* bytes() {
    const lease = keepAlive(context, runId, report);
    let outcome: Ending = { error: CUT_SHORT };
    try {
      yield* snapshot.nextShard(format);
      outcome = { resumeAfter: snapshot.ended ? undefined : snapshot.after };
    } finally {
      await lease.stop();
      await endRun(prisma, runId, clock.now(), { ...outcome, report });
    }
  }
  return { runId, name: snapshot.nextName(format), mediaType: FORMATS[format].mediaType, bytes: bytes() };
}
