import type { Oversold } from '../verticals/overselling.ts';
import { printable, table } from './output.ts';

const REMARKS_SHOWN = 50;

export type Remark = { row: number; reason: string; product?: string };

export function printRemarks(heading: string, remarks: Remark[]): void {
  if (remarks.length === 0) return;
  console.log(`${heading}: ${remarks.length}`);
  for (const { row, reason, product } of remarks.slice(0, REMARKS_SHOWN)) {
    console.log(printable(`  Row ${row}: ${reason}${product ? ` (${product})` : ''}`));
  }
  if (remarks.length > REMARKS_SHOWN)
    console.log(`  ... and ${remarks.length - REMARKS_SHOWN} more. --json lists them all.`);
}

/** Beside the command's own output, which may be JSON for another program. */
export function warnOfOversold(answer: object): void {
  const { oversold } = answer as { oversold?: Oversold[] };
  if (oversold)
    console.error(`More is sold than there is now room for:\n${table(oversold.map((row) => ({ ...row })))}`);
}
