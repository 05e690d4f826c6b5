import { getLocalDate, toZonedTime } from '../../core/dates.ts';
import { IST_OFFSET } from '../../core/gst.ts';
import type { Transaction } from '../../platform/database/database.ts';
import type { InvoiceKind } from './content.ts';

/** As the e-invoice schema names them. They also start each number. */
export const TYPE_CODES: Record<InvoiceKind, string> = { invoice: 'INV', credit_note: 'CRN', debit_note: 'DBN' };

const MAX_NUMBER_CHARS = 16;
const APRIL = 4;

/** `31/03/2027`. */
export const indianDate = (ms: number): string => getLocalDate(IST_OFFSET, ms).split('-').reverse().join('/');

/** "2627" from 1 April 2026 to 31 March 2027. */
export function financialYear(ms: number): string {
  const { year, month } = toZonedTime(IST_OFFSET, ms);
  const first = month >= APRIL ? year : year - 1;
  return `${String(first).slice(2)}${String(first + 1).slice(2)}`;
}

/** The series stays locked until the transaction ends, and a rollback gives the number back: hence no gaps. */
export async function takeNumber(tx: Transaction, gstin: string, kind: InvoiceKind, nowMs: number): Promise<string> {
  const series = `${TYPE_CODES[kind]}/${financialYear(nowMs)}`;
  const [{ last }] = await tx.$queryRaw<[{ last: number }]>`
    INSERT INTO invoice_series AS s (gstin, id, last) VALUES (${gstin}, ${series}, 1)
    ON CONFLICT (gstin, id) DO UPDATE SET last = s.last + 1 RETURNING last`;
  const number = `${series}/${String(last).padStart(5, '0')}`;
  if (number.length > MAX_NUMBER_CHARS) throw new RangeError(`The series ${series} is full`);
  return number;
}
