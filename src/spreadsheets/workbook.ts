import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { Worker } from 'node:worker_threads';
import { MAX_WORKBOOK_BYTES } from './limits.ts';
import { UnreadableFile } from './unreadable-file.ts';

const THREAD = new URL('../../dist/spreadsheets/workbook-thread.js', import.meta.url);
const ZIP_SIGNATURE = 'PK\x03\x04';
const MAX_HEAP_MB = 768;
const TOO_LARGE_CODES = ['WORKBOOK_TOO_LARGE', 'ERR_WORKER_OUT_OF_MEMORY'];

/** One conversion at a time, so that their memory does not add up. */
let lastConversion: Promise<unknown> = Promise.resolve();

const createTooLargeError = (): UnreadableFile =>
  new UnreadableFile(
    `A workbook may be ${MAX_WORKBOOK_BYTES / 2 ** 20} MiB at most, also when unpacked. Save it as "CSV UTF-8", and import that.`,
  );

async function runConversion(workbookPath: string, csvPath: string): Promise<void> {
  const resourceLimits = { maxOldGenerationSizeMb: MAX_HEAP_MB };
  const thread = new Worker(THREAD, { workerData: { workbookPath, csvPath }, execArgv: [], resourceLimits });
  await once(thread, 'exit').catch(({ code }: NodeJS.ErrnoException) => {
    if (TOO_LARGE_CODES.includes(code ?? '')) throw createTooLargeError();
    throw new UnreadableFile(
      'This archive is not a readable .xlsx workbook. Save it as .xlsx or as "CSV UTF-8", or unpack it, and import that.',
    );
  });
}

/** If `path` is an .xlsx workbook, writes its first sheet as CSV beside it. Returns the path of the text to read. */
export async function convertIfWorkbook(path: string): Promise<string> {
  if ((await text(createReadStream(path, { end: ZIP_SIGNATURE.length - 1 }))) !== ZIP_SIGNATURE) return path;
  if ((await stat(path)).size > MAX_WORKBOOK_BYTES) throw createTooLargeError();
  const csvPath = `${path}.csv`;
  const conversion = lastConversion.then(() => runConversion(path, csvPath));
  lastConversion = conversion.catch(() => {});
  await conversion;
  return csvPath;
}
