import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Columns } from './columns.ts';
import { headOf, openText } from './decode.ts';
import { possibleHeaders, Table, type TableRow } from './table.ts';
import { UnreadableFile } from './unreadable-file.ts';
import { convertIfWorkbook } from './workbook.ts';

/** A kind of table that is small enough to be held in memory. */
interface SmallTable<Row> {
  /** What a row stands for: "flight". */
  noun: string;
  /** The columns that it must have, each by what to call it and the names that it may go by. */
  needed: Record<string, readonly string[]>;
  /** Every name that is read. */
  known: readonly string[];
  maxRows: number;
  tooLong: string;
  /** It must have no side effects, since a file with an ambiguous number or date is read twice. */
  read(row: TableRow, columns: Columns): Row;
}

async function tableAt(path: string, { noun, needed }: SmallTable<unknown>): Promise<Table> {
  const lackedBy = (columns: Columns): string[] =>
    Object.entries(needed).flatMap(([label, names]) => (columns.hasAny(...names) ? [] : label));
  const text = await openText(await convertIfWorkbook(path));
  const headers = possibleHeaders(await headOf(text));
  const [best] = headers.sort((a, b) => lackedBy(a.columns).length - lackedBy(b.columns).length);
  if (!best) throw new UnreadableFile(`The file is empty. It needs a header and a row for each ${noun}.`);
  const lacking = lackedBy(best.columns);
  if (lacking.length > 0) throw new UnreadableFile(`The header in row ${best.row} lacks ${lacking.join(', ')}.`);
  return new Table(text, best);
}

async function readRows<Row>(table: Table, kind: SmallTable<Row>): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const row of table.rows()) {
    if (rows.push(kind.read(row, table.columns)) > kind.maxRows) throw new UnreadableFile(kind.tooLong);
  }
  return rows;
}

/** Reads a workbook, or a CSV as a spreadsheet may have saved it. An ignored column may be a misspelt one, so each is named. */
export async function readSmallTable<Row>(bytes: Buffer, kind: SmallTable<Row>) {
  const folder = await mkdtemp(join(tmpdir(), 'tillgate-table-'));
  try {
    const path = join(folder, 'upload');
    await writeFile(path, bytes);
    const table = await tableAt(path, kind);
    let rows = await readRows(table, kind);
    if (table.conventions.ambiguousCellCount > 0) {
      table.conventions.settle();
      rows = await readRows(table, kind);
    }
    if (rows.length === 0) throw new UnreadableFile(`The file has a header and no ${kind.noun}s.`);
    return { rows, ignoredColumns: table.columns.listUnread(kind.known) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
