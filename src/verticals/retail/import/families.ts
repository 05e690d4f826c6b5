import { LRUCache } from 'lru-cache';
import { sum } from '../../../core/money.ts';
import type { SourceRow } from '../../../spreadsheets/source-row.ts';
import type { Table, TableRow } from '../../../spreadsheets/table.ts';
import { UnreadableFile } from '../../../spreadsheets/unreadable-file.ts';
import { MAX_DISTANT_PARENTS_BYTES } from './limits.ts';

/** How a format ties a variant to the row that holds its product's details. */
export interface Kinship {
  /** The names by which variants may refer to this row; none if it is not a parent. */
  keysOf(row: TableRow): string[];
  /** Empty for a row that needs no parent. */
  parentKeyOf(row: TableRow): string;
}

const RECENT_PARENTS = 64;
const CELL_OVERHEAD_BYTES = 16;

const bytesOf = (row: TableRow): number => sum(row.values, (value) => value.length + CELL_OVERHEAD_BYTES);

/**
 * Pairs each row with its parent. Variants nearly always follow theirs closely, so one pass that remembers the recent
 * parents is enough. Those that do not come last, at the cost of two more passes.
 */
export async function* withParents(table: Table, kinship: Kinship): AsyncGenerator<[row: TableRow, parent?: TableRow]> {
  const recent = new LRUCache<string, TableRow>({ max: RECENT_PARENTS });
  const strays = new Set<number>();
  const wantedKeys = new Set<string>();
  for await (const row of table.rows()) {
    for (const key of kinship.keysOf(row)) if (!recent.has(key)) recent.set(key, row);
    const key = kinship.parentKeyOf(row);
    const parent = recent.get(key);
    if (parent || !key) {
      yield [row, parent];
    } else {
      strays.add(row.number);
      wantedKeys.add(key);
    }
  }
  if (strays.size === 0) return;

  const distant = await findParents(table, kinship, wantedKeys);
  for await (const row of table.rows()) {
    if (strays.has(row.number)) yield [row, distant.get(kinship.parentKeyOf(row))];
  }
}

/** Reads a parent once for a run of its variants. */
export function oncePerParent<T>(read: (parent: SourceRow) => T): (parent: SourceRow) => T {
  let last: { parent: SourceRow; details: T } | undefined;
  return (parent) => {
    if (last?.parent !== parent) last = { parent, details: read(parent) };
    return last.details;
  };
}

async function findParents(table: Table, kinship: Kinship, keys: Set<string>): Promise<Map<string, TableRow>> {
  const parents = new Map<string, TableRow>();
  let heldBytes = 0;
  for await (const row of table.rows()) {
    for (const key of kinship.keysOf(row)) {
      if (!keys.has(key) || parents.has(key)) continue;
      parents.set(key, row.copy());
      heldBytes += bytesOf(row);
    }
    if (heldBytes > MAX_DISTANT_PARENTS_BYTES) {
      throw new UnreadableFile(
        `By row ${row.number}, too many products are listed far from their variants. ` +
          'Put each product directly above its variants, or split the file.',
      );
    }
  }
  return parents;
}
