import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UnreadableFile } from '../../../../src/spreadsheets/unreadable-file.ts';
import { openProductFile } from '../../../../src/verticals/retail/import/read.ts';
import type { ImportRow } from '../../../../src/verticals/retail/import/row.ts';

export const fixture = (name: string) => readFile(new URL(`fixtures/${name}`, import.meta.url), 'utf8');

export const lines = (...rows: string[]) => `${rows.join('\n')}\n`;

/** Reads some contents as an upload would be read. */
export async function readProducts(contents: string | Uint8Array, currency = 'usd', timeZone = 'UTC') {
  const folder = await mkdtemp(join(tmpdir(), 'tillgate-import-'));
  try {
    await writeFile(join(folder, 'upload'), contents);
    const file = await openProductFile(join(folder, 'upload'), { currency, timeZone });
    const rows: ImportRow[] = [];
    for await (const row of file.rows) {
      const { productName: _, ...entry } = row;
      rows.push(entry);
    }
    return {
      format: file.format,
      rows,
      products: rows.flatMap((row) => ('product' in row ? [row.product] : [])),
      skipped: rows.filter((row) => 'skipped' in row),
    };
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** The message with which a whole file is refused. */
export async function refusalOf(contents: string | Uint8Array): Promise<string> {
  try {
    await readProducts(contents);
  } catch (error) {
    if (error instanceof UnreadableFile) return error.message;
    throw error;
  }
  throw new Error('The file was read');
}
