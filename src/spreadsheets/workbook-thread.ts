// Converts the first sheet of an .xlsx file to CSV. It runs on a thread of its own, whose heap is limited.
import { readFile, writeFile } from 'node:fs/promises';
import { workerData } from 'node:worker_threads';
import { unzipSync, zipSync } from 'fflate';
import { readSheet } from 'read-excel-file/node';
import { MAX_WORKBOOK_BYTES } from './limits.ts';

const { workbookPath, csvPath }: { workbookPath: string; csvPath: string } = workerData;

/** Excel stores 19.99 as 19.989999999999998, and shows 15 significant digits. */
const SIGNIFICANT_DIGITS = 15;

const ERROR_TYPE = /(<(?:\w+:)?c\s[^<>]*?)t="e"/g;
/** A cell with a formula and no stored result, as programs that do not calculate write it. Text may be empty. */
const UNCALCULATED_CELL =
  /<c (?![^<>]*t="str")[^<>]*?\b(r="\w+")[^<>]*><f\b[^<>]*>(?:[^<]*<\/f>)?(?:<v ?\/>|<v><\/v>)?<\/c>/g;

/** The library reads these as blank, and a blank count would stop tracking stock. As text, they skip their rows. */
const exposeUnreadableCells = (sheetXml: string): string =>
  sheetXml.replace(ERROR_TYPE, '$1t="str"').replace(UNCALCULATED_CELL, '<c $1 t="str"><v>#UNCALCULATED</v></c>');

/** The archive with only its XML parts, uncompressed. fflate inflates no more than the size that a part declares. */
function extractXmlParts(archive: Uint8Array): Buffer {
  let totalBytes = 0;
  const parts = unzipSync(archive, {
    filter({ name, size, originalSize }): boolean {
      if (!/\.(xml|rels)$/.test(name)) return false;
      totalBytes += Math.max(size, originalSize);
      if (totalBytes > MAX_WORKBOOK_BYTES) {
        const error = new Error(`The XML parts exceed ${MAX_WORKBOOK_BYTES} bytes`);
        throw Object.assign(error, { code: 'WORKBOOK_TOO_LARGE' });
      }
      return true;
    },
  });
  for (const [name, bytes] of Object.entries(parts)) {
    if (name.includes('/worksheets/')) parts[name] = Buffer.from(exposeUnreadableCells(Buffer.from(bytes).toString()));
  }
  return Buffer.from(zipSync(parts, { level: 0 }));
}

/** A workbook's times have no zone, and the library gives them as UTC. A time of day alone falls in 1899. */
function formatDate(date: Date): string {
  const iso = new Date(Math.round(date.getTime() / 1000) * 1000).toISOString();
  const [day, time] = [iso.slice(0, 10), iso.slice(11, 19)];
  if (day < '1900') return time;
  return time === '00:00:00' ? day : `${day} ${time}`;
}

function formatCell(value: unknown): string {
  if (value instanceof Date) return formatDate(value);
  if (typeof value === 'number') return String(Number(value.toPrecision(SIGNIFICANT_DIGITS)));
  return value === null ? '' : `"${String(value).replaceAll('"', '""')}"`;
}

const rows = await readSheet(extractXmlParts(await readFile(workbookPath)));
await writeFile(csvPath, `\uFEFF${rows.map((row) => `${row.map(formatCell).join()}\n`).join('')}`);
