import { pipeline } from 'node:stream';
import { type Options, parse } from 'csv-parse';
import { MAX_ROW_CHARS } from './limits.ts';

// Quotes are relaxed for the sake of `24" monitor`, which hand-written files and Google's TSV leave unquoted.
export const DIALECT: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
};

/** Streams the records of `text`. A `CsvError` has the number of valid records before it in `records`. */
export function parseRecords(text: AsyncIterable<string>, delimiter: string): AsyncIterable<string[]> {
  // An error anywhere in the pipeline is thrown to the code that iterates over the parser.
  return pipeline(text, parse({ ...DIALECT, delimiter, max_record_size: MAX_ROW_CHARS }), () => {});
}
