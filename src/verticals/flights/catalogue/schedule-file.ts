import { CABINS } from '../../../core/booking.ts';
import { parseDateCell } from '../../../spreadsheets/dates.ts';
import { priceMinorOf } from '../../../spreadsheets/numbers.ts';
import { readSmallTable } from '../../../spreadsheets/small-table.ts';
import {
  badCell,
  type Cell,
  type Names,
  required,
  SkippedRow,
  type SourceRow,
} from '../../../spreadsheets/source-row.ts';
import { withoutZeroFraction } from '../../../spreadsheets/text.ts';
import { airportCodeOf, arrivalOf, clockOf, durationOf, flightNumberIn, flightNumberOf, weekdaysOf } from './cells.ts';
import { MAX_SERVICES, type Service } from './schedule.ts';

/** `row` is the number that a spreadsheet shows. */
export type ScheduleRow = { row: number; service: Service } | { row: number; number?: string; reason: string };

const NAMES = {
  flight: ['flight', 'flight_number', 'flight_no'],
  origin: ['origin', 'from'],
  destination: ['destination', 'to'],
  departs: ['departs', 'departure', 'departure_time', 'std'],
  arrives: ['arrives', 'arrival', 'arrival_time', 'sta'],
  duration: ['duration', 'duration_minutes'],
  aircraft: ['aircraft', 'equipment'],
  days: ['days', 'weekdays', 'days_of_week', 'frequency'],
  date: ['date', 'departure_date', 'flight_date'],
  from: ['valid_from', 'effective_from', 'start_date'],
  until: ['valid_until', 'valid_to', 'effective_to', 'end_date'],
  families: ['fare_families'],
} satisfies Record<string, Names>;

const fareNames = (cabin: string): Names => [cabin, `${cabin}_fare`];

const NEEDED: Record<string, readonly string[]> = {
  flight: NAMES.flight,
  origin: NAMES.origin,
  destination: NAMES.destination,
  departs: NAMES.departs,
  'arrives (or duration)': [...NAMES.arrives, ...NAMES.duration],
  aircraft: NAMES.aircraft,
  // Without this, a misspelt column would have every flight run daily for ever.
  'days (or date)': [...NAMES.days, ...NAMES.date],
  "a cabin's fare (such as economy)": CABINS.flatMap(fareNames),
};

function dayOf(cell: Cell): string | undefined {
  const day = parseDateCell(cell);
  // An offer's id has room for no later day.
  if (day && !/^20[0-8]/.test(day)) throw badCell(cell, 'is not between 2000 and 2089. For no limit, leave it blank.');
  return day;
}

function calendarOf(row: SourceRow): Pick<Service, 'weekdays' | 'from' | 'until'> {
  const [dateCell, daysCell, untilCell] = [row.cell(...NAMES.date), row.cell(...NAMES.days), row.cell(...NAMES.until)];
  const [date, from, until] = [dateCell, row.cell(...NAMES.from), untilCell].map(dayOf);
  if (date && (from || until)) throw badCell(dateCell, 'is for one flight. Leave it or the validity blank.');
  if (date) return { from: date, until: date };
  if (!daysCell.text) throw new SkippedRow('Give a date, or days such as daily.');
  if (from && until && until < from) throw badCell(untilCell, `is before the first day, ${from}.`);
  return { weekdays: weekdaysOf(daysCell), from, until };
}

function faresOf(row: SourceRow, currency: string): Service['fares'] {
  const fares: Service['fares'] = {};
  for (const cabin of CABINS) {
    const cell = row.cell(...fareNames(cabin));
    if (!cell.text) continue;
    fares[cabin] = priceMinorOf(cell, currency);
    if (fares[cabin] === 0) throw badCell(cell, 'would give seats away. Leave it blank if the cabin is not sold.');
  }
  if (Object.keys(fares).length === 0) throw new SkippedRow('It has no fare. Give one for at least one cabin.');
  return fares;
}

function serviceOf(row: SourceRow, currency: string): Service {
  if (row.fault) throw new SkippedRow(row.fault);
  const [arrives, duration] = [row.cell(...NAMES.arrives), row.cell(...NAMES.duration)];
  const service = {
    number: flightNumberOf(row.cell(...NAMES.flight)),
    origin: airportCodeOf(row.cell(...NAMES.origin)),
    destination: airportCodeOf(row.cell(...NAMES.destination)),
    departs: clockOf(row.cell(...NAMES.departs)),
    ...(duration.text && !arrives.text ? { minutes: durationOf(duration) } : arrivalOf(arrives)),
    aircraft: withoutZeroFraction(required(row.cell(...NAMES.aircraft)).text).toUpperCase(),
    ...calendarOf(row),
    fares: faresOf(row, currency),
    families:
      row
        .cell(...NAMES.families)
        .text.toLowerCase()
        .match(/[^\s,;|/]+/g) ?? undefined,
  };
  if (service.origin === service.destination) throw new SkippedRow('It leaves from the airport that it goes to.');
  return service;
}

function read(row: SourceRow, currency: string): ScheduleRow {
  try {
    return { row: row.number, service: serviceOf(row, currency) };
  } catch (error) {
    if (!(error instanceof SkippedRow)) throw error;
    return { row: row.number, number: flightNumberIn(row.cell(...NAMES.flight).text), reason: error.message };
  }
}

export const readSchedule = (bytes: Buffer, currency: string) =>
  readSmallTable(bytes, {
    noun: 'flight',
    needed: NEEDED,
    known: [...Object.values(NAMES).flat(), ...CABINS.flatMap(fareNames)],
    maxRows: MAX_SERVICES,
    tooLong: `A schedule may have ${MAX_SERVICES} rows at most. Write weekly flights as one row each.`,
    read: (row) => read(row, currency),
  });
