import { ByteWriter, type ColumnSource, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import { COLUMN_NAMES, COLUMNS, type Column, cellsOf, type Row } from './row.ts';

/** A row group is encoded without a pause, so this bounds both the memory and how long a checkout can be kept waiting. */
const GROUP_ROWS = 4000;

const text = (name: string): SchemaElement => ({
  name,
  type: 'BYTE_ARRAY',
  converted_type: 'UTF8',
  repetition_type: 'OPTIONAL',
});

function elementsOf(name: Column): SchemaElement[] {
  if (COLUMNS[name] === 'flag') return [{ name, type: 'BOOLEAN', repetition_type: 'REQUIRED' }];
  if (COLUMNS[name] !== 'list') return [text(name)];
  return [
    { name, converted_type: 'LIST', repetition_type: 'OPTIONAL', num_children: 1 },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    text('element'),
  ];
}

const SCHEMA = [{ name: 'feed', num_children: COLUMN_NAMES.length }, ...COLUMN_NAMES.flatMap(elementsOf)];

/** Rows seldom share these, so a dictionary would gain nothing. */
const UNIQUE: Column[] = ['item_id', 'title', 'image_url', 'gtin'];

function columnOf(name: Column, values: Row[Column][]): ColumnSource {
  if (COLUMNS[name] === 'object') return { name, data: values.map((value) => JSON.stringify(value)) };
  if (!UNIQUE.includes(name)) return { name, data: values };
  // Node pools small buffers, where the library would allocate one for each value.
  return { name, data: values.map((value) => value && Buffer.from(value as string)), encoding: 'PLAIN' };
}

/** The library writes no element type for an empty list of row groups, and Apache Arrow insists on "struct". */
function withTypedEmptyList(file: Buffer): Buffer {
  const at = file.indexOf('16001900', 'hex');
  if (at >= 0) file.write('1600190c', at, 'hex');
  return file;
}

export async function* encodeParquet(pages: AsyncIterable<Row[]>): AsyncGenerator<Uint8Array> {
  const bytes = new ByteWriter();
  const file = new ParquetWriter({ writer: bytes, schema: SCHEMA, statistics: false });
  const columns = COLUMN_NAMES.map((): Row[Column][] => []);
  const writeGroup = () => {
    const columnData = COLUMN_NAMES.map((name, index) => columnOf(name, columns[index]?.splice(0) ?? []));
    file.write({ columnData, rowGroupSize: Infinity });
  };
  const drain = () => {
    const written = Buffer.from(bytes.getBuffer());
    bytes.index = 0;
    return written;
  };
  for await (const page of pages) {
    for (const row of page) {
      const cells = cellsOf(row);
      for (let index = 0; index < cells.length; index++) columns[index]?.push(cells[index]);
    }
    if ((columns[0]?.length ?? 0) < GROUP_ROWS) continue;
    writeGroup();
    yield drain();
  }
  writeGroup();
  file.finish();
  yield file.num_rows === 0n ? withTypedEmptyList(drain()) : drain();
}
