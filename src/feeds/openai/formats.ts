import { Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import type { FeedFormat } from '../../shops/feed-settings.ts';
import { COLUMN_NAMES, COLUMNS, type Column, cellsOf, type Row } from './row.ts';

type Encoder = (pages: AsyncIterable<Row[]>) => AsyncIterable<Uint8Array>;

const KINDS = Object.values(COLUMNS);
const NEEDS_QUOTES = /[",\r\n]/;
const LIKE_A_FORMULA = /^[=+\-@\t\r]/;

/** A fast level: a shard is sent once, and is far below the size limit. */
const gzipped = (lines: AsyncIterable<string>): AsyncIterable<Uint8Array> =>
  Readable.from(lines, { highWaterMark: 1 }).compose(createGzip({ level: 3, chunkSize: 256 * 1024 }));

async function* jsonLines(pages: AsyncIterable<Row[]>): AsyncGenerator<string> {
  for await (const rows of pages) yield rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

const quoted = (text: string): string => (NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

function cell(value: Row[Column], column: number): string {
  if (value === undefined) return '';
  if (typeof value === 'boolean') return String(value);
  if (typeof value === 'object') return quoted(Array.isArray(value) ? value.join() : JSON.stringify(value));
  // A space keeps a spreadsheet from running it. The usual apostrophe would be shown to buyers.
  return quoted(KINDS[column] === 'prose' && LIKE_A_FORMULA.test(value) ? ` ${value}` : value);
}

async function* csvLines(pages: AsyncIterable<Row[]>): AsyncGenerator<string> {
  yield `${COLUMN_NAMES.join()}\n`;
  for await (const rows of pages) {
    yield rows.map((row) => `${cellsOf(row).map(cell).join()}\n`).join('');
  }
}

async function* parquet(pages: AsyncIterable<Row[]>): AsyncGenerator<Uint8Array> {
  yield* (await import('./parquet.ts')).encodeParquet(pages);
}

export const FORMATS: Record<FeedFormat, { mediaType: string; encode: Encoder }> = {
  parquet: { mediaType: 'application/vnd.apache.parquet', encode: parquet },
  'jsonl.gz': { mediaType: 'application/gzip', encode: (pages) => gzipped(jsonLines(pages)) },
  'csv.gz': { mediaType: 'application/gzip', encode: (pages) => gzipped(csvLines(pages)) },
};
