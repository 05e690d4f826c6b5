import { z } from 'zod';
import { CABINS } from '../../../core/booking.ts';
import { amountMinor, complain, label } from '../../../shops/fields.ts';
import type { Aircraft, Seat, SeatKind, SeatMap } from '../model.ts';

const row = z.int().min(1).max(199);
const rows = z.array(row).max(199).default([]);

const cabinParts = z.strictObject({
  rows: z.tuple([row, row], 'must be the first and last rows, such as [4, 30]'),
  layout: z
    .string()
    .regex(/^[A-Za-z]{1,5}(-[A-Za-z]{1,5}){0,2}$/, 'must be letters with a hyphen for each aisle, such as ABC-DEF')
    .toUpperCase()
    .refine((layout) => !/([A-Z]).*\1/.test(layout), 'must not have a letter twice'),
  skip_rows: rows,
  blocked: z.array(z.string().toUpperCase()).max(1000).default([]).describe('Seats that are never sold.'),
  seat_price: amountMinor.default(0),
  premium_rows: rows,
  premium_price: amountMinor.default(0),
  exit_rows: rows,
  exit_price: amountMinor.default(0),
});

type CabinPlan = z.output<typeof cabinParts>;

function positionOf(layout: string, index: number): Seat['position'] {
  if (index === 0 || index === layout.length - 1) return 'window';
  return layout[index - 1] === '-' || layout[index + 1] === '-' ? 'aisle' : 'middle';
}

function kindOf({ exit_rows, premium_rows }: CabinPlan, row: number): SeatKind {
  if (exit_rows.includes(row)) return 'exit';
  return premium_rows.includes(row) ? 'premium' : 'standard';
}

function everySeatOf(plan: CabinPlan): Seat[] {
  const { rows, layout, skip_rows } = plan;
  const prices = { standard: plan.seat_price, premium: plan.premium_price, exit: plan.exit_price };
  const seats: Seat[] = [];
  for (let row = rows[0]; row <= rows[1]; row++) {
    if (skip_rows.includes(row)) continue;
    const kind = kindOf(plan, row);
    for (const [index, letter] of [...layout].entries()) {
      if (letter === '-') continue;
      seats.push({ id: row + letter, row, kind, position: positionOf(layout, index), priceMinor: prices[kind] });
    }
  }
  return seats;
}

function seatMapOf(plan: CabinPlan): SeatMap {
  const open = everySeatOf(plan).filter(({ id }) => !plan.blocked.includes(id));
  return { layout: plan.layout, seats: new Map(open.map((seat) => [seat.id, seat])) };
}

function checkCabin(plan: CabinPlan, context: z.RefinementCtx): void {
  const [first, last] = plan.rows;
  if (seatMapOf(plan).seats.size === 0) complain(context, ['rows'], 'must run from front to back, and leave a seat');
  for (const field of ['skip_rows', 'premium_rows', 'exit_rows'] as const) {
    const stray = plan[field].find((row) => row < first || row > last);
    if (stray) complain(context, [field], `has row ${stray}, but the cabin is rows ${first} to ${last}`);
  }
  const ids = new Set(everySeatOf(plan).map(({ id }) => id));
  const stray = plan.blocked.findIndex((id) => !ids.has(id));
  if (stray >= 0) complain(context, ['blocked', stray], 'is not a seat of this cabin');
}

function checkCabins(cabins: Partial<Record<string, CabinPlan>>, context: z.RefinementCtx): void {
  const spans = Object.values(cabins).flatMap((plan) => (plan ? [plan.rows] : []));
  if (spans.length === 0) complain(context, [], `must have at least one of ${CABINS.join(', ')}`);
  spans.sort(([a], [b]) => a - b);
  const shared = spans.find(([first], index) => first <= (spans[index - 1]?.[1] ?? 0));
  if (shared) complain(context, [], `has row ${shared[0]} in two cabins`);
}

export const aircraft = z.strictObject({
  code: z
    .string('must be text: put a number in quotes')
    .regex(/^[\w-]{1,16}$/, 'must be up to 16 letters, digits, _ or -')
    .toUpperCase(),
  name: label,
  // A plan is walked only once its fields are within their bounds.
  cabins: z
    .partialRecord(z.enum(CABINS), cabinParts.superRefine(checkCabin, { when: ({ issues }) => issues.length === 0 }))
    .superRefine(checkCabins),
});

export const toAircraft = ({ code, name, cabins }: z.output<typeof aircraft>): Aircraft => ({
  code,
  name,
  cabins: Object.fromEntries(Object.entries(cabins).map(([cabin, plan]) => [cabin, seatMapOf(plan)])),
});
