import { Readable } from 'node:stream';
import { z } from 'zod';
import { notFound } from '../../core/refusal.ts';
import { downloadShard } from '../../feeds/openai/download.ts';
import { checkFeed } from '../../feeds/openai/snapshot.ts';
import { explain, type Report } from '../../feeds/report.ts';
import { listRuns, RUN_STATUSES, type Run, readRun } from '../../feeds/runs.ts';
import { type FeedStatus, sendNow, statusOfFeeds } from '../../feeds/schedule.ts';
import { FEED_FORMATS } from '../../shops/feed-settings.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { described, inShop, oneInShop, originOf, SHOP, unwrap } from './route.ts';

const reportBody = z
  .object({
    read: z.int().describe('Of `total`, so far.'),
    total: z.int(),
    items: z.int().describe('In the feed.'),
    withdrawn: z.int().describe('Of those, how many are marked as no longer sold.'),
    left_out: z.int(),
    sent: z.int().describe('Items that reached the other side in this run.'),
    shards: z.array(z.object({ name: z.string(), items: z.int(), bytes: z.int() })),
    problems: z.array(
      z.object({
        code: z.string(),
        left_out: z.boolean(),
        message: z.string(),
        count: z.int(),
        ids: z.array(z.string()).describe('The first few.'),
      }),
    ),
  })
  .meta({ id: 'FeedReport' });

const runBody = z
  .object({
    id: z.string(),
    feed: z.string(),
    status: z.enum(RUN_STATUSES),
    error: z.string().nullable(),
    starts_at: z.iso.datetime(),
    ended_at: z.iso.datetime().nullable(),
    next_cursor: z.string().nullable().describe('Of a download: the cursor for the next shard, if there is one.'),
    report: reportBody,
  })
  .meta({ id: 'FeedRun' });

const feedBody = z.object({
  id: z.string(),
  address: z.string(),
  feed_id: z.string().optional().describe("An ACP receiver's id for it."),
  next_run_at: z.iso.datetime().nullable(),
  last_run: runBody.nullable(),
});

export type ReportBody = z.output<typeof reportBody>;
export type RunBody = z.output<typeof runBody>;
export type FeedBody = z.output<typeof feedBody>;

const downloadQuery = z.object({
  format: z.enum(FEED_FORMATS, `must be one of ${FEED_FORMATS.join(', ')}`).optional(),
  cursor: z.string().max(255).optional().describe("For a later shard: the `next_cursor` of the one before's run."),
});

const checkQuery = z.object({
  ids: z.coerce.number().int().min(0).max(100_000).default(100).describe('How many ids to list for each problem.'),
});

const renderReport = ({ leftOut, problems, idsKept: _, ...counts }: Report): ReportBody => ({
  ...counts,
  left_out: leftOut,
  problems: problems.map(({ code, count, ids, detail }) => {
    const { omits, message } = explain(code);
    return { code, left_out: omits, message: detail ? `${message} ${detail}` : message, count, ids };
  }),
});

const renderRun = (run: Run): RunBody => ({
  id: run.id,
  feed: run.feedId,
  status: run.status,
  error: run.error,
  starts_at: run.startsAt.toISOString(),
  ended_at: run.endedAt?.toISOString() ?? null,
  next_cursor: run.resumeAfter ? run.id : null,
  report: renderReport(run.report),
});

const renderFeed = ({ destination, remoteId, nextRunAt, lastRun }: FeedStatus): FeedBody => ({
  id: destination.id,
  address: 'sftp' in destination ? destination.sftp.host : destination.receiver.url,
  feed_id: remoteId,
  next_run_at: nextRunAt?.toISOString() ?? null,
  last_run: lastRun ? renderRun(lastRun) : null,
});

export const feedRoutes: Door = async (app, services) => {
  const runNamed = async (shopId: string, id: string) => {
    const run = await readRun(services, shopId, id);
    if (!run) throw notFound('run');
    return renderRun(run);
  };

  const summary = "Download a shard of ChatGPT's feed. The Tillgate-Feed-Run header names the run that has its report";
  app.get(
    `${SHOP}/feeds/openai`,
    { ...described(summary, { params: inShop, querystring: downloadQuery }, z.unknown()), exposeHeadRoute: false },
    async ({ params, query }, reply) => {
      const shop = await services.shops.read(params.shop);
      const { runId, name, mediaType, bytes } = await downloadShard(services, shop, query.format, query.cursor);
      return reply
        .type(mediaType)
        .headers({ 'content-disposition': `attachment; filename="${name}"`, 'tillgate-feed-run': runId })
        .send(Readable.from(bytes, { objectMode: false }));
    },
  );

  app.get(
    `${SHOP}/feeds/openai/check`,
    described("Find what to mend for ChatGPT's feed", { params: inShop, querystring: checkQuery }, reportBody),
    async ({ params, query }) =>
      renderReport(await checkFeed(services, await services.shops.read(params.shop), query.ids)),
  );

  app.get(
    `${SHOP}/feeds`,
    described('List the feeds that are sent on a schedule', { params: inShop }, listOf(feedBody)),
    async ({ params }) => {
      const data = await statusOfFeeds(services, await services.shops.read(params.shop));
      return renderPage({ data, nextCursor: null }, renderFeed);
    },
  );

  app.post(
    `${SHOP}/feeds/:id/runs`,
    described('Send a feed now', { params: oneInShop }, runBody, 201),
    async (request, reply) => {
      const shop = await services.shops.read(request.params.shop);
      const answer = await sendNow(services, shop, request.params.id, originOf(services, request, 'send_feed'));
      return reply.code(201).send(await runNamed(shop.id, unwrap(reply, answer)));
    },
  );

  app.get(
    `${SHOP}/feed-runs`,
    described("List feeds' runs, newest first", { params: inShop, querystring: pageQuery }, listOf(runBody)),
    async ({ params, query }) => renderPage(await listRuns(services, params.shop, query), renderRun),
  );

  app.get(
    `${SHOP}/feed-runs/:id`,
    described("Read a run's progress and report", { params: oneInShop }, runBody),
    ({ params }) => runNamed(params.shop, params.id),
  );
};
