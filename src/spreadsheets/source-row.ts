import type { Conventions } from './conventions.ts';
import { excerpt } from './text.ts';

/** A value with the name that its file gives it, so that a refusal can point at it. */
export interface Cell {
  column: string;
  /** Trimmed. Empty when the cell is blank or the column is absent. */
  text: string;
  /** The file has no such column, or the item no such element. */
  absent?: true;
  conventions?: Conventions;
}

/** A table's row or a feed's item. */
export interface SourceRow {
  readonly number: number;
  /** Why the row's cells cannot be trusted to be under the right columns. */
  readonly fault?: string;
  /** The cell under the first of these names that the file has. */
  cell(...names: Names): Cell;
}

export type Names = readonly [string, ...string[]];

/** One row cannot be used; the rest of the file can. */
export class SkippedRow extends Error {}

export const aboutCell = ({ column, text }: Cell, complaint: string): string =>
  `${column} "${excerpt(text)}" ${complaint}`;

export const badCell = (cell: Cell, complaint: string): SkippedRow => new SkippedRow(aboutCell(cell, complaint));

export function required(cell: Cell): Cell {
  if (!cell.text) throw new SkippedRow(`${cell.column} is blank. Fill it in.`);
  return cell;
}
