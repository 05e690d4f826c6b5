import { CsvError } from 'csv-parse';
import { parse as parseSync } from 'csv-parse/sync';
import { Columns } from './columns.ts';
import { Conventions } from './conventions.ts';
import type { TextSource } from './decode.ts';
import { MAX_HEADER_ROW, MAX_ROW_CHARS, MAX_ROWS } from './limits.ts';
import { DIALECT, parseRecords } from './records.ts';
import type { Cell, Names, SourceRow } from './source-row.ts';
import { clean } from './text.ts';
import { UnreadableFile } from './unreadable-file.ts';

export interface Header {
  row: number;
  delimiter: string;
  columns: Columns;
}

const DELIMITERS = [',', ';', '\t', '|'];
/** What a relaxed parser makes of a quote that was never closed: the rows up to the next quoted cell, as one cell. */
const RUNAWAY_QUOTE = /^"[^"\r\n]*[\r\n](?:[^"]*[,;\t|\r\n])?"/;

/** Each of the first rows under each delimiter, from the top. A title or a `sep=` line may stand above the header. */
export function possibleHeaders(head: string): Header[] {
  return DELIMITERS.flatMap((delimiter) =>
    parseSync(head, { ...DIALECT, delimiter, to: MAX_HEADER_ROW, skip_records_with_error: true }).map(
      (names, index) => ({ row: index + 1, delimiter, columns: new Columns(names) }),
    ),
  ).sort((a, b) => a.row - b.row);
}

export class TableRow implements SourceRow {
  fault?: string;
  readonly number: number;
  readonly #columns: Columns;
  readonly values: readonly string[];
  readonly #conventions: Conventions;

  constructor(number: number, columns: Columns, values: readonly string[], conventions: Conventions) {
    this.number = number;
    this.#columns = columns;
    this.values = values;
    this.#conventions = conventions;
  }

  /** For keeping. Its cells are slices of a long text, all of which they would keep in memory. */
  copy(): TableRow {
    return Object.assign(new TableRow(this.number, this.#columns, structuredClone(this.values), this.#conventions), {
      fault: this.fault,
    });
  }

  cell(...names: Names): Cell {
    for (const name of names) {
      const index = this.#columns.indexOf(name);
      if (index < 0) continue;
      const value = this.values[index];
      const text = value ? clean(value) : '';
      const column = this.#columns.names[index] ?? name;
      // Exporters put an apostrophe before text that a spreadsheet would run as a formula.
      return {
        column,
        text: text[0] === "'" ? text.replace(/^'(?=[=+@-])/, '') : text,
        conventions: this.#conventions,
      };
    }
    return { column: names[0], text: '', absent: true };
  }
}

const hasText = (value: string): boolean => /[^\s\p{Cc}]/u.test(value);

export class Table {
  readonly conventions = new Conventions();
  readonly columns: Columns;
  readonly #text: TextSource;
  readonly #header: Header;

  constructor(text: TextSource, header: Header) {
    this.#text = text;
    this.#header = header;
    this.columns = header.columns;
  }

  /** The rows below the header that are not blank. Each call reads the file again. */
  async *rows(): AsyncGenerator<TableRow> {
    const lines = new Lines(this.#text());
    let number = 0;
    let shortRows = 0;
    // Each row waits for the next, since the last one gets a check of its own.
    let last: TableRow | undefined;
    try {
      for await (const values of parseRecords(lines, this.#header.delimiter)) {
        if (++number > MAX_ROWS) throw new UnreadableFile(`The file has more than ${MAX_ROWS} rows. Split it.`);
        if (number <= this.#header.row || !values.some(hasText)) continue;
        if (last) yield last;
        last = this.#rowOf(number, values);
        if (this.#isShort(last)) shortRows++;
      }
    } catch (error) {
      // A failed stream discards the records that it had buffered, so the parser's count is the accurate one.
      throw explained(error, (error instanceof CsvError ? Number(error.records) : number) + 1);
    }
    if (!last) return;
    // People leave off trailing cells, but one short row at an abrupt end may be a price of 19.99 cut to 1.
    if (lines.endsMidLine && shortRows === 1 && this.#isShort(last) && last.number > this.#header.row + 1) {
      last.fault = 'The file ends in the middle of this row. Complete the row, or export the file again.';
    }
    yield last;
  }

  #isShort(row: TableRow): boolean {
    return row.values.length < this.columns.names.length;
  }

  #rowOf(number: number, values: string[]): TableRow {
    if (values.some((value) => value[0] === '"' && RUNAWAY_QUOTE.test(value))) throw unclosedQuote(number);
    const row = new TableRow(number, this.columns, values, this.conventions);
    const width = this.columns.names.length;
    if (values.length > width && values.slice(width).some(hasText)) {
      row.fault = `The row has more cells than the header's ${width}. Put quotes around any value with a separator in it.`;
    }
    return row;
  }
}

class OverlongLine extends Error {}

/** Watches text on its way to the parser, which bounds a row's characters but not its number of empty cells. */
class Lines {
  endsMidLine = false;
  readonly #chunks: AsyncIterable<string>;

  constructor(chunks: AsyncIterable<string>) {
    this.#chunks = chunks;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string> {
    let lineChars = 0;
    for await (const chunk of this.#chunks) {
      if (!chunk) continue;
      lineChars = /[\r\n]/.test(chunk) ? 0 : lineChars + chunk.length;
      if (lineChars > MAX_ROW_CHARS) throw new OverlongLine();
      this.endsMidLine = !/[\r\n]/.test(chunk.slice(-1));
      yield chunk;
    }
  }
}

const unclosedQuote = (row: number) =>
  new UnreadableFile(
    `Row ${row} opens a quote (") that is never closed. Close it or, if the file was cut short, export it again.`,
  );

function explained(error: unknown, row: number): unknown {
  const code = error instanceof CsvError ? error.code : undefined;
  if (code === 'CSV_QUOTE_NOT_CLOSED') return unclosedQuote(row);
  if (code === 'CSV_MAX_RECORD_SIZE' || error instanceof OverlongLine) {
    return new UnreadableFile(
      `Row ${row} is longer than ${MAX_ROW_CHARS} characters. Shorten it, or close the quote (") that it leaves open.`,
    );
  }
  return code ? new UnreadableFile(`Row ${row} is not valid CSV. Check its quotes (").`) : error;
}
