/** A file with more rows than this, or a longer row, is refused. In XML, a row is an item. */
export const MAX_ROWS = 2_000_000;
export const MAX_ROW_CHARS = 1_000_000;
/** For an .xlsx file, and for its XML once unpacked. A workbook is read whole into memory. */
export const MAX_WORKBOOK_BYTES = 64 * 2 ** 20;
/** The header is looked for this far down. */
export const MAX_HEADER_ROW = 50;
