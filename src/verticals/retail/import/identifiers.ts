import { hash } from 'node:crypto';
import { HSN_PATTERN } from '../../../core/gst.ts';
import { aboutCell, badCell, type Cell, required } from '../../../spreadsheets/source-row.ts';
import { clean, withoutZeroFraction } from '../../../spreadsheets/text.ts';
import { MAX_ID_CHARS } from './limits.ts';
import type { ImportedProduct } from './row.ts';
import { slug } from './text.ts';

const SCIENTIFIC = /^\d(?:[.,]\d+E\+?|E\+)\d{2}$/i;
const SHORTENED = 'was shortened by a spreadsheet. Format the column as text, then retype or clear it.';
const GTIN = /^(?:\d{8}|\d{12,14})$/;
const DIGEST_CHARS = 8;

/** Undoes the guards that keep a spreadsheet off a code's leading zeros. */
const unguarded = ({ text }: Cell): string =>
  text[0] === "'" || text[0] === '=' ? text.replace(/^'\s*|^="(.*)"$/, '$1').trim() : text;

/** An id, SKU or handle as written; empty for a blank. */
export function codeOf(cell: Cell): string {
  if (SCIENTIFIC.test(cell.text)) throw badCell(cell, SHORTENED);
  const code = unguarded(cell);
  if (code.length > MAX_ID_CHARS) throw badCell(cell, `is longer than ${MAX_ID_CHARS} characters. Shorten it.`);
  if (/[\t\r\n]/.test(code)) throw badCell(cell, 'has a tab or a line break in it. Remove that.');
  return code;
}

/** A guard around nothing, `=""`, is a blank too. */
export const requiredCodeOf = (cell: Cell): string => required({ column: cell.column, text: codeOf(cell) }).text;

/** Codes have an even length, so an odd one has lost its leading zero to a spreadsheet: tea is 0902. */
export function hsnOf(cell: Cell): string | undefined {
  const text = unguarded(cell);
  if (!text) return undefined;
  const digits = text.replace(/\.0$|[\s.]/g, '');
  const code = digits.length % 2 ? `0${digits}` : digits;
  if (!HSN_PATTERN.test(code)) throw badCell(cell, 'is not an HSN or SAC code. Write its 4, 6 or 8 digits.');
  return code;
}

export function hasCheckDigit(digits: string): boolean {
  let total = 0;
  for (let at = 0; at < digits.length; at++) total += Number(digits[at]) * ((digits.length - at) % 2 ? 1 : 3);
  return total % 10 === 0;
}

/** The first GTIN in a cell such as "ean:4006381333931; upc:036000291452". Other kinds of barcode are left out. */
function gtinOf(cell: Cell): string | undefined {
  if (!cell.text) return undefined;
  if (GTIN.test(cell.text)) return cell.text;
  // A comma separates two barcodes, unless a spreadsheet put it there to mark thousands.
  for (const entry of unguarded(cell)
    .normalize('NFKC')
    .split(/;|,(?!\d{1,3}\b)/)) {
    const digits = withoutZeroFraction(entry).replace(/^\s*[a-z]+:|['\s.,-]/gi, '');
    if (GTIN.test(digits)) return digits;
    // A UPC whose leading zeros a spreadsheet dropped.
    if (/^\d{9,11}$/.test(digits) && hasCheckDigit(digits)) return digits.padStart(12, '0');
  }
  return undefined;
}

/** Nothing is bought by its barcode, so one that a spreadsheet has ruined does not keep the product off sale. */
export const barcodeOf = (cell: Cell): Pick<ImportedProduct, 'gtin' | 'warning'> =>
  SCIENTIFIC.test(cell.text) ? { warning: aboutCell(cell, SHORTENED) } : { gtin: gtinOf(cell) };

/** "shirt" in Blue and M is "shirt--blue--m". A digest keeps apart values that a slug would not: "A+" and "A-". */
export function derivedId(stem: string, options: ImportedProduct['options']): string {
  const optionValues = options.map(({ value }) => value);
  const id = [stem, ...optionValues.map(slug)].join('--');
  const isFaithful = optionValues.every((value) => /^[\p{L}\p{N}]+(?: [\p{L}\p{N}]+)*$/u.test(value));
  if (isFaithful && id.length <= MAX_ID_CHARS) return id;
  const digest = hash('sha256', [stem, ...optionValues].join('\n'));
  return `${clean(id.slice(0, MAX_ID_CHARS - DIGEST_CHARS - 1))}-${digest.slice(0, DIGEST_CHARS)}`;
}
