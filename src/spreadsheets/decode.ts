import { isAscii } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { detect } from 'jschardet';
import { UnreadableFile } from './unreadable-file.ts';

/** Streams a file's text from its beginning, each time that it is called. */
export type TextSource = () => AsyncIterable<string>;

// With every code page as a candidate, a short Western European file is detected as a Central European one.
const ENCODINGS = ['utf-8', 'windows-1252', 'utf-16-le', 'utf-16-be'];
const SAMPLE_CHUNK_COUNT = 4;

export async function openText(
  path: string,
  onRead?: (doneBytes: number, totalBytes: number) => void,
): Promise<TextSource> {
  // Later chunks of plain ASCII are skipped, because the first accented character may be megabytes into the file.
  let chunkCount = 0;
  const sample = createReadStream(path)
    .filter((chunk: Buffer) => chunkCount++ === 0 || !isAscii(chunk))
    .take(SAMPLE_CHUNK_COUNT);
  const { encoding } = detect(await buffer(sample), { detectEncodings: ENCODINGS });
  if (!encoding) {
    throw new UnreadableFile(
      'This is not a text file. Save a workbook (.xls, .ods, .numbers) as .xlsx or as "CSV UTF-8", ' +
        'or unpack an archive (.zip, .gz), and import that.',
    );
  }
  const { size: totalBytes } = await stat(path);
  return async function* () {
    const file = createReadStream(path);
    const decoder = new TextDecoderStream(encoding.replace('16-', '16'));
    for await (const text of ReadableStream.from(file).pipeThrough(decoder)) {
      onRead?.(file.bytesRead, totalBytes);
      yield text;
    }
  };
}

/** Enough of a text to tell its format and find its header. */
export async function headOf(text: TextSource): Promise<string> {
  for await (const chunk of text()) return chunk;
  return '';
}
