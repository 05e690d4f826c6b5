import { excerpt } from '../../../spreadsheets/text.ts';
import { Claims } from './claims.ts';
import type { ImportedProduct, ImportRow } from './row.ts';

/** Larger batches outlive a minor collection, and cost more in garbage than they save in statements. */
const BATCH_ROWS = 500;

interface Remark {
  row: number;
  reason: string;
  /** The row's id and title, where it has them. */
  product?: string;
}

export interface Remarks {
  skipped: Remark[];
  /** Rows that were imported without some detail. */
  warnings: Remark[];
}

export interface Batch {
  products: ImportedProduct[];
  /** Ids that the file says are not for sale. Another row may yet sell one. */
  draftIds: string[];
}

const byRow = (a: Remark, b: Remark): number => a.row - b.row;

/** A file's rows, some at a time, with each id sold by only the first row read that has it. Fills in `remarks`. */
export async function* batchesOf(
  rows: AsyncIterable<ImportRow>,
  { skipped, warnings }: Remarks,
): AsyncGenerator<Batch> {
  const ids = new Claims();
  let batch: Batch = { products: [], draftIds: [] };
  const sell = (row: number, product: ImportedProduct) => {
    const first = ids.claim(product.id, row);
    if (first === row) {
      batch.products.push(product);
      if (product.warning) warnings.push({ row, reason: product.warning, product: excerpt(product.id) });
    } else {
      // A copy, since the id is a slice that would keep its part of the file in memory.
      skipped.push({
        row,
        reason: structuredClone(`The id "${product.id}" is already used by row ${first}.`),
        product: excerpt(product.id),
      });
    }
  };
  for await (const entry of rows) {
    if ('product' in entry) {
      sell(entry.row, entry.product);
    } else {
      if ('skipped' in entry) skipped.push({ row: entry.row, reason: entry.skipped, product: entry.productName });
      if (entry.withdraws) batch.draftIds.push(entry.withdraws);
    }
    if (batch.products.length + batch.draftIds.length < BATCH_ROWS) continue;
    yield batch;
    batch = { products: [], draftIds: [] };
  }
  yield batch;
  skipped.sort(byRow);
  warnings.sort(byRow);
}
