import type { z } from 'zod';
import { emailAddress, type NewTraveller, travellerFields } from '../../authority/directory-editing.ts';
import type { Columns } from '../../spreadsheets/columns.ts';
import { parseDateCell } from '../../spreadsheets/dates.ts';
import { readSmallTable } from '../../spreadsheets/small-table.ts';
import {
  aboutCell,
  badCell,
  type Cell,
  type Names,
  required,
  SkippedRow,
  type SourceRow,
} from '../../spreadsheets/source-row.ts';
import { withoutZeroFraction } from '../../spreadsheets/text.ts';

const MAX_TRAVELLERS = 100_000;

const NAMES = {
  email: ['email', 'email_address', 'work_email'],
  first: ['first_name', 'given_name', 'forename'],
  last: ['last_name', 'surname', 'family_name'],
  whole: ['name', 'full_name'],
  born: ['date_of_birth', 'dob', 'birth_date'],
  manager: ['manager_email', 'manager'],
  centre: ['cost_centre', 'cost_center'],
  groups: ['groups', 'group'],
} satisfies Record<string, Names>;

const { shape } = travellerFields;

function checked<T>(schema: z.ZodType<T>, cell: Cell, value: unknown = cell.text.replace(/\s+/g, ' ') || null): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const message = error.issues[0]?.message ?? '';
  throw badCell(cell, message.startsWith('must') ? `${message}.` : 'is too long.');
}

/** From two columns, or from one that says "First Last" or "Last, First". */
function namesOf(row: SourceRow, columns: Columns): Pick<NewTraveller, 'first_name' | 'last_name'> {
  let [first, last] = [row.cell(...NAMES.first), row.cell(...NAMES.last)];
  if (!columns.hasAny(...NAMES.first) || !columns.hasAny(...NAMES.last)) {
    const whole = required(row.cell(...NAMES.whole));
    const text = whole.text.replace(/\s+/g, ' ');
    const [comma, space] = [text.indexOf(','), text.lastIndexOf(' ')];
    const parts =
      comma > 0 ? [text.slice(comma + 1), text.slice(0, comma)] : [text.slice(0, space + 1), text.slice(space + 1)];
    [first, last] = parts.map((part) => ({ ...whole, text: part.trim() })) as [Cell, Cell];
  }
  return { first_name: checked(shape.first_name, first), last_name: checked(shape.last_name, required(last)) };
}

function birthdayOf(cell: Cell, nowMs: number): string | null {
  const born = parseDateCell(cell);
  if (born && (Date.parse(born) > nowMs || born < '1900')) {
    throw badCell(cell, 'is not a date of birth. Write its year in full: 1958-03-31.');
  }
  return born ?? null;
}

function groupsOf(cell: Cell): string[] | undefined {
  const names = cell.text.split(/[,;|\n]/).map((name) => name.replace(/\s+/g, ' ').trim());
  return checked(shape.groups, cell, names.filter(Boolean));
}

/** A column that the file lacks leaves what is stored alone. A blank cell clears it. */
function travellerOf(row: SourceRow, columns: Columns, nowMs: number): NewTraveller {
  if (row.fault) throw new SkippedRow(row.fault);
  const under = <T>(names: Names, read: (cell: Cell) => T) =>
    columns.hasAny(...names) ? read(row.cell(...names)) : undefined;
  return {
    email: checked(emailAddress, required(row.cell(...NAMES.email))),
    ...namesOf(row, columns),
    date_of_birth: under(NAMES.born, (cell) => birthdayOf(cell, nowMs)),
    manager: under(NAMES.manager, (cell) => checked(shape.manager, cell)),
    cost_centre: under(NAMES.centre, (cell) =>
      checked(shape.cost_centre, cell, withoutZeroFraction(cell.text) || null),
    ),
    groups: under(NAMES.groups, groupsOf),
  };
}

type TravellerRow = { row: number; traveller: NewTraveller; emailCell: Cell } | { row: number; reason: string };

function readRow(row: SourceRow, columns: Columns, nowMs: number): TravellerRow {
  try {
    return { row: row.number, traveller: travellerOf(row, columns, nowMs), emailCell: row.cell(...NAMES.email) };
  } catch (error) {
    if (!(error instanceof SkippedRow)) throw error;
    return { row: row.number, reason: error.message };
  }
}

export async function readTravellers(bytes: Buffer, nowMs: number) {
  const { rows, ignoredColumns } = await readSmallTable(bytes, {
    noun: 'traveller',
    needed: {
      email: NAMES.email,
      // Half a name would match no passenger, and so leave them without their policy.
      'first_name (or name)': [...NAMES.first, ...NAMES.whole],
      'last_name (or name)': [...NAMES.last, ...NAMES.whole],
    },
    known: Object.values(NAMES).flat(),
    maxRows: MAX_TRAVELLERS,
    tooLong: `A file may have ${MAX_TRAVELLERS} travellers at most. Split it.`,
    read: (row, columns) => readRow(row, columns, nowMs),
  });
  const travellers: NewTraveller[] = [];
  const skipped: { row: number; reason: string }[] = [];
  const rowsByEmail = new Map<string, number>();
  for (const entry of rows) {
    if ('reason' in entry) {
      skipped.push(entry);
      continue;
    }
    const { row, traveller, emailCell } = entry;
    const firstRow = rowsByEmail.getOrInsert(traveller.email, row);
    if (firstRow === row) travellers.push(traveller);
    else skipped.push({ row, reason: aboutCell(emailCell, `is already in row ${firstRow}.`) });
  }
  return { travellers, skipped, ignoredColumns };
}
