import { PassThrough } from 'node:stream';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import type { Answer } from '../../platform/idempotency.ts';
import { instant } from '../../shops/fields.ts';
import { parseColumnMapping } from '../../spreadsheets/column-mapping.ts';
import {
  DEFAULT_MAX_MISSING_PERCENT,
  fileTooLarge,
  importProducts,
  MAX_FILE_BYTES,
} from '../../verticals/retail/import/importing.ts';
import type { Watcher } from '../../verticals/retail/import/progress.ts';
import { failureOf, getRun, listRuns, type Report, type Run } from '../../verticals/retail/import/runs.ts';
import { COUNT_TYPES } from '../../verticals/retail/stock.ts';
import type { Door, Services } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { auditOutcome } from './audit.ts';
import { described, inShop, oneInShop, originOf, SHOP, unwrap } from './route.ts';

const NDJSON = 'application/x-ndjson';
const PROGRESS_MS = 100;
const MAX_MAPPED_COLUMNS = 50;

export const missing = z.enum(['keep', 'withdraw']).describe('What becomes of products that the file does not list.');
export const maxMissingPercent = z.coerce
  .number()
  .min(0)
  .max(100)
  .default(DEFAULT_MAX_MISSING_PERCENT)
  .describe('A file that would withdraw more of what is on sale by not listing it is refused.');

export const countType = z
  .enum(COUNT_TYPES)
  .describe('`on_hand`, the default, is a shelf count. `available` is from a source that has subtracted our orders.');

const columnName = z.string().trim().min(1).max(200);
export const columnMapping = z
  .record(columnName, columnName)
  .refine(
    (mapping) => Object.keys(mapping).length <= MAX_MAPPED_COLUMNS,
    `may have ${MAX_MAPPED_COLUMNS} entries at most`,
  )
  .describe("From a column's name in one of the formats to its name in the file.");

const columnPair = z
  .string()
  .regex(/^[^=]{1,200}=.{1,200}$/, 'must be a name, "=" and the name in the file: price=Cost');

const options = z.strictObject({
  column: columnPair
    .or(z.array(columnPair).max(MAX_MAPPED_COLUMNS))
    .default([])
    .describe('`price=Cost` reads the column Cost as `price`. Repeat it for each column.'),
  as_of: z
    .literal('now')
    .or(instant)
    .optional()
    .describe('When the stock was counted, or `now`. With it, a count that equals the last one is a new count too.'),
  count_type: countType.optional(),
  modified_at: instant.optional().describe("The file's date on disk, which is trusted less than as_of."),
  missing: missing.default('keep'),
  max_missing_percent: maxMissingPercent,
});

const remarks = z.array(
  z.object({ row: z.int(), reason: z.string(), product: z.string().optional().describe("The row's id and title.") }),
);

const reportBody = z.object({
  format: z.string(),
  imported: z.int(),
  added: z.int(),
  changed: z.int().describe('Products that differed in something other than their count.'),
  withdrawn: z.int(),
  as_of: z.string().describe('When the file was taken to have been made.'),
  sold_since: z.int().describe('Sold units that were taken off its counts: those not yet shipped, or shipped since.'),
  superseded: z.int().describe('Counts that were skipped because the shop has later ones.'),
  stock_changed: z.int().optional().describe('Counts that changed what can be sold.'),
  counted: z.int().optional().describe('Rows that had a stock count. With 0, stored products kept theirs.'),
  ignored_columns: z.array(z.string()).optional(),
  skipped: remarks,
  warnings: remarks.describe('Rows that were imported without some detail.'),
});

const runBody = z
  .object({
    id: z.string(),
    source: z.string().describe('upload or url.'),
    status: z.enum(['applied', 'unchanged', 'failed']),
    started_at: z.string(),
    finished_at: z.string(),
    report: reportBody
      .extend({ skipped_count: z.int(), warning_count: z.int() })
      .nullable()
      .describe('Its lists hold the first 100 rows.'),
    error: z.object({ code: z.string(), message: z.string() }).nullable(),
  })
  .meta({ id: 'ImportRun' });

const renderReport = ({
  asOf,
  soldSince,
  stockChanged,
  ignoredColumns,
  skipped,
  warnings,
  ...same
}: Report): z.input<typeof reportBody> => ({
  ...same,
  as_of: asOf,
  sold_since: soldSince,
  stock_changed: stockChanged,
  ignored_columns: ignoredColumns,
  skipped,
  warnings,
});

const renderKept = ({ skippedCount, warningCount, ...report }: Extract<Run, { status: 'applied' }>['report']) => ({
  ...renderReport(report),
  skipped_count: skippedCount,
  warning_count: warningCount,
});

const renderRun = (run: Run): z.input<typeof runBody> => ({
  id: run.id,
  source: run.source,
  status: run.status,
  started_at: run.startedAt.toISOString(),
  finished_at: run.finishedAt.toISOString(),
  report: run.status === 'applied' ? renderKept(run.report) : null,
  error: run.status === 'failed' ? run.error : null,
});

/** Lines of `{progress}`, and then one of `{report}` or `{error}`. Until the first, a failure has its own status. */
async function streamProgress(
  services: Services,
  reply: FastifyReply,
  work: (watch: Watcher) => Promise<Answer<Report>>,
) {
  const lines = new PassThrough();
  let saidAtMs = 0;
  const say = (line: object) => {
    if (saidAtMs === 0) reply.type(NDJSON).send(lines as never);
    saidAtMs = Date.now();
    lines.write(`${JSON.stringify(line)}\n`);
  };
  try {
    const { value } = await work((progress) => {
      if (progress.done === 0 || Date.now() - saidAtMs >= PROGRESS_MS) say({ progress });
    });
    say({ report: renderReport(value) });
  } catch (err) {
    if (saidAtMs === 0) throw err;
    if (!(err instanceof Refusal)) reply.log.error({ err }, 'An import failed');
    const error = failureOf(err);
    await auditOutcome(services, reply.request, { status: err instanceof Refusal ? 400 : 500, errorCode: error.code });
    say({ error });
  }
  lines.end();
  return reply;
}

const uploadRoute: Door = async (app, services) => {
  // Whatever a client calls the file, its bytes are left unread for the handler to stream.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _bytes, done) => done(null));

  const summary = `Import a product file, sent as the body (application/octet-stream). Accept ${NDJSON} for progress`;
  const route = described(summary, { params: inShop, querystring: options }, reportBody);
  app.post(`${SHOP}/products/import`, { ...route, config: { streamed: true } }, async (request, reply) => {
    if (Number(request.headers['content-length']) > MAX_FILE_BYTES) throw fileTooLarge();
    const shop = await services.shops.read(request.params.shop);
    const {
      column,
      as_of,
      count_type: countType,
      modified_at,
      missing,
      max_missing_percent: maxMissingPercent,
    } = request.query;
    const asOf = as_of === undefined || as_of === 'now' ? as_of : new Date(as_of);
    const modifiedAt = modified_at ? new Date(modified_at) : undefined;
    const buildOrigin = (fileHash: string) =>
      originOf(services, request, 'import_products', [fileHash, as_of, missing].concat(countType ?? [], column));
    const work = (watch?: Watcher) =>
      importProducts(services, shop, request.raw, buildOrigin, {
        asOf,
        countType,
        columns: parseColumnMapping([column].flat()),
        modifiedAt,
        missing,
        maxMissingPercent,
        watch,
      });
    return request.headers.accept === NDJSON
      ? streamProgress(services, reply, work)
      : renderReport(unwrap(reply, await work()));
  });
};

export const importRoutes: Door = async (app, services) => {
  await app.register(uploadRoute, services);

  app.get(
    `${SHOP}/imports`,
    described('List imports, newest first', { params: inShop, querystring: pageQuery }, listOf(runBody)),
    async ({ params, query }) => renderPage(await listRuns(services, params.shop, query), renderRun),
  );

  app.get(`${SHOP}/imports/:id`, described('Read an import', { params: oneInShop }, runBody), async ({ params }) =>
    renderRun(await getRun(services, params.shop, params.id)),
  );
};
