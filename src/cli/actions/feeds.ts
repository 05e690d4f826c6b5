import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FeedBody, ReportBody, RunBody } from '../../doors/admin/feeds.ts';
import { isShardOf } from '../../feeds/openai/shard-names.ts';
import { SetupError } from '../../platform/setup-error.ts';
import { AdminClient, type List, type Options, queryOf } from '../admin-client.ts';
import { explain } from '../files.ts';
import { printable, printJson, table } from '../output.ts';
import { clearProgress, showProgress } from '../progress-bar.ts';

const POLL_MS = 200;
const IDS_SHOWN = 10;
const NONE_SENT = 'This shop sends no feed. Set feeds.openai.sftp or feeds.acp in the shop file.';

const count = (number: number): string => number.toLocaleString('en');

function printReport({ items, withdrawn, left_out, problems }: ReportBody, idsShown = IDS_SHOWN): void {
  console.log(`In the feed: ${count(items)}${withdrawn ? `, of which withdrawn: ${count(withdrawn)}` : ''}`);
  console.log(`Left out: ${count(left_out)}`);
  for (const problem of problems.toSorted((a, b) => Number(b.left_out) - Number(a.left_out))) {
    const ids = problem.ids.slice(0, idsShown).map(printable);
    if (problem.count > ids.length) ids.push(`and ${count(problem.count - ids.length)} more`);
    console.log(`\n${problem.left_out ? 'Left out' : 'Note'} (${count(problem.count)}): ${printable(problem.message)}`);
    console.log(`  ${ids.join(', ')}`);
  }
}

/** Shows a run's progress until it ends. */
async function follow(client: AdminClient, runId: string, label: string, signal?: AbortSignal): Promise<RunBody> {
  try {
    for (;;) {
      const run = await client.inShop<RunBody>('GET', `/feed-runs/${runId}`);
      if (run.status === 'succeeded' || run.status === 'failed') return run;
      showProgress(label, run.report.read, run.report.total);
      await sleep(POLL_MS, undefined, { signal });
    }
  } finally {
    clearProgress();
  }
}

const unfinished = (folder: string, name: string): string => join(folder, `.${name}.part`);

/** Leaves one shard in the folder as unfinished, adds its name to `names`, and answers its run. */
async function saveShard(client: AdminClient, query: URLSearchParams, out: string, names: string[]): Promise<RunBody> {
  const { headers, body } = await client.download(`/feeds/openai?${query}`);
  const name = basename(String(headers['content-disposition']).split('"')[1] ?? '');
  names.push(name);
  const failed = new AbortController();
  const saving = writeFile(unfinished(out, name), body).catch((error: NodeJS.ErrnoException) => {
    failed.abort();
    body.destroy();
    if (error.syscall === 'open' || error.syscall === 'write') explain(out)(error);
    throw new SetupError(`The download was cut short (${error.code}). The earlier files are as they were. Try again.`);
  });
  const following = follow(client, String(headers['tillgate-feed-run']), 'Exporting', failed.signal);
  await Promise.allSettled([saving, following]);
  await saving;
  const run = await following;
  if (run.error) throw new SetupError(`${run.error} The earlier files are as they were. Try again.`);
  return run;
}

/** As on an SFTP server, no shard takes its real name until all of them are whole. */
export async function exportFeed(options: Options & { format?: string; out: string }): Promise<void> {
  const { format, out } = options;
  const client = new AdminClient(options);
  await mkdir(out, { recursive: true }).catch(explain(out));
  const query = queryOf({ format });
  const names: string[] = [];
  try {
    let run = await saveShard(client, query, out, names);
    while (run.next_cursor) {
      query.set('cursor', run.next_cursor);
      run = await saveShard(client, query, out, names);
    }
    for (const name of names) await rename(unfinished(out, name), join(out, name));
    const written = names[0]?.replace(/^.*-\d+\./, '');
    for (const name of await readdir(out)) {
      if (isShardOf(options.shop ?? '', name, written) && !names.includes(name)) await rm(join(out, name));
    }
    if (options.json) return printJson(run.report);
    for (const { name, items } of run.report.shards) console.log(`Wrote ${join(out, name)} (items: ${count(items)})`);
    printReport(run.report);
  } finally {
    for (const name of names) await rm(unfinished(out, name), { force: true });
  }
}

export async function check(options: Options & { ids: string }): Promise<void> {
  const path = `/feeds/openai/check?ids=${encodeURIComponent(options.ids)}`;
  const report = await new AdminClient(options).inShop<ReportBody>('GET', path);
  if (options.json) printJson(report);
  else printReport(report, Infinity);
  if (report.problems.some(({ left_out }) => left_out)) process.exitCode = 1;
}

export async function send(id: string | undefined, options: Options): Promise<void> {
  const client = new AdminClient(options);
  const ids = id ? [id] : (await client.inShop<List<FeedBody>>('GET', '/feeds')).data.map((feed) => feed.id);
  if (ids.length === 0) throw new SetupError(NONE_SENT);
  const runs: RunBody[] = [];
  for (const feed of ids) {
    const started = await client.inShop<RunBody>('POST', `/feeds/${encodeURIComponent(feed)}/runs`, {});
    const run = await follow(client, started.id, `Sending ${feed}`);
    runs.push(run);
    if (run.error) process.exitCode = 1;
    if (options.json) continue;
    if (run.error) console.error(`${feed} failed, and will be tried again. ${printable(run.error)}`);
    else console.log(`${feed} is up to date. Items sent in this run: ${count(run.report.sent)}`);
    if (run.report.read > 0) printReport(run.report);
  }
  if (options.json) printJson(runs);
}

export async function status(options: Options): Promise<void> {
  const { data } = await new AdminClient(options).inShop<List<FeedBody>>('GET', '/feeds');
  if (options.json) return printJson(data);
  if (data.length === 0) return console.log(NONE_SENT);
  const rows = data.map(({ id, address, next_run_at, last_run: run }) => ({
    feed: id,
    to: address,
    last: run?.starts_at,
    status: run?.status ?? 'not yet run',
    sent: run?.report.sent,
    'left out': run?.report.left_out,
    next: next_run_at,
  }));
  console.log(table(rows));
  for (const { id, last_run } of data) if (last_run?.error) console.log(`\n${id}: ${printable(last_run.error)}`);
}
