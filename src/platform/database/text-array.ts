const TEXT_OID = 25;
const INT_BYTES = 4;

/**
 * A text[] in Postgres's binary format. In the text format every quote in a session's JSON is escaped here and
 * unescaped there, which was the largest single cost of a commit.
 */
export function textArray(values: readonly (string | null)[]): Buffer {
  const header = [1, Number(values.includes(null)), TEXT_OID, values.length, 1];
  const bytes = values.reduce(
    (total, value) => total + INT_BYTES + Buffer.byteLength(value ?? ''),
    header.length * INT_BYTES,
  );
  const buffer = Buffer.allocUnsafe(bytes);
  let end = 0;
  for (const field of header) end = buffer.writeInt32BE(field, end);
  for (const value of values) {
    const length = value === null ? 0 : buffer.write(value, end + INT_BYTES);
    end = buffer.writeInt32BE(value === null ? -1 : length, end) + length;
  }
  return buffer;
}
