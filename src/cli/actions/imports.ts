import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { SetupError } from '../../platform/setup-error.ts';
import { parseColumnMapping } from '../../spreadsheets/column-mapping.ts';
import type { Progress } from '../../verticals/retail/import/progress.ts';
import { AdminClient, type Options, queryOf } from '../admin-client.ts';
import { openFile } from '../files.ts';
import { list } from '../listing.ts';
import { printable, printJson } from '../output.ts';
import { clearProgress, showProgress } from '../progress-bar.ts';
import { printRemarks, type Remark } from '../remarks.ts';

const PHASES: Record<Progress['phase'], string> = {
  reading: '2/3 Reading',
  search: '3/3 Indexing',
};

interface Report extends Record<'imported' | 'added' | 'changed' | 'withdrawn' | 'sold_since' | 'superseded', number> {
  format: string;
  as_of: string;
  stock_changed?: number;
  counted?: number;
  ignored_columns?: string[];
  skipped: Remark[];
  warnings: Remark[];
}

interface ImportOptions extends Options {
  asOf?: string;
  countType?: string;
  column?: string[];
  missing?: string;
  maxMissingPercent?: string;
}

const formatChanges = ({ added, changed, withdrawn, stock_changed }: Report): string =>
  `${added} new, ${changed} changed, ${withdrawn} withdrawn${stock_changed ? `, ${stock_changed} with new stock` : ''}`;

function printReport(report: Report, shop?: string): void {
  console.log(
    `Products imported into ${shop}: ${report.imported} (format: ${report.format}; ${formatChanges(report)})`,
  );
  if (report.sold_since > 0)
    console.log(`Units taken off its counts, as sold and either not shipped or shipped since: ${report.sold_since}`);
  if (report.superseded > 0) console.log(`Counts passed over for later ones: ${report.superseded}`);
  if (report.sold_since + report.superseded > 0)
    console.log(`The file was taken to be from ${report.as_of}. If its counts are current, add --as-of now.`);
  if (report.counted === 0) console.log('The file has no stock counts. Products that the shop had keep theirs.');
  if (report.ignored_columns?.length) console.log(`Columns ignored: ${printable(report.ignored_columns.join(', '))}`);
  printRemarks('Rows skipped', report.skipped);
  printRemarks('Rows imported without a detail', report.warnings);
}

async function* uploading(bytes: AsyncIterable<Buffer>, size: number): AsyncGenerator<Buffer> {
  let sent = 0;
  for await (const chunk of bytes) {
    sent += chunk.length;
    showProgress('1/3 Uploading', sent, size);
    yield chunk;
  }
}

async function follow(lines: Readable): Promise<Report> {
  const lost = () => new SetupError('The connection broke during the import. `tillgate imports` shows how it ended.');
  try {
    for await (const line of createInterface(lines)) {
      const { progress, report, error }: { progress?: Progress; report?: Report; error?: Error } = JSON.parse(line);
      if (progress) showProgress(PHASES[progress.phase], progress.done, progress.total);
      if (error) throw new SetupError(printable(error.message));
      if (report) return report;
    }
  } catch (error) {
    throw error instanceof SetupError ? error : lost();
  }
  throw lost();
}

export async function importFile(file: string, options: ImportOptions): Promise<void> {
  if (/^https?:\/\//.test(file)) throw new SetupError('To import from a URL: tillgate imports schedule URL');
  const { handle, stats } = await openFile(file);
  const { asOf, countType, missing, maxMissingPercent } = options;
  const query = queryOf({
    modified_at: stats.isFile() && stats.mtimeMs > 0 ? stats.mtime.toISOString() : undefined,
    as_of: asOf,
    count_type: countType,
    missing,
    max_missing_percent: maxMissingPercent,
  });
  for (const pair of options.column ?? []) query.append('column', pair);
  const bytes = Readable.from(uploading(handle.createReadStream({ highWaterMark: 2 ** 20 }), stats.size));
  const report = await new AdminClient(options)
    .linesFrom('POST', `/products/import?${query}`, bytes)
    .then(follow)
    .finally(clearProgress);
  if (options.json) printJson(report);
  else printReport(report, options.shop);
}

interface Run {
  id: string;
  started_at: string;
  source: string;
  status: string;
  report: (Report & { skipped_count: number }) | null;
  error: { message: string } | null;
}

export const listImports = (options: Options) =>
  list<Run>('/imports', options, ({ id, started_at, source, status, report, error }) => ({
    id,
    started: started_at,
    source,
    status,
    outcome: report ? `${formatChanges(report)}, ${report.skipped_count} skipped` : error?.message,
  }));

async function callSource(options: Options, said: string, method: string, path = '', body?: object): Promise<void> {
  const source = await new AdminClient(options).inShop<{ url: string }>(method, `/import-source${path}`, body);
  if (options.json) printJson(source);
  else console.log(said.replace('URL', () => source.url));
}

export const schedule = (url: string, options: ImportOptions & { every: string; authorization?: string }) =>
  callSource(options, 'Importing URL now, and on schedule. `tillgate imports` shows each run.', 'PUT', '', {
    url,
    every_minutes: Number(options.every),
    authorization: options.authorization,
    count_type: options.countType,
    columns: options.column && parseColumnMapping(options.column),
    missing: options.missing,
    max_missing_percent: options.maxMissingPercent,
  });

export const runNow = (options: Options) =>
  callSource(options, 'Importing URL now. `tillgate imports` shows how it ends.', 'POST', '/run');

export const stop = (options: Options) => callSource(options, 'No longer importing URL.', 'DELETE');
