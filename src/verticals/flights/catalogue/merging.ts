import { addDays } from '../../places/local-time.ts';
import type { Airline } from '../model.ts';
import { objectionTo } from './objections.ts';
import { byNumber, file, isDated, runsOn, type Service } from './schedule.ts';
import type { ScheduleRow } from './schedule-file.ts';

const MAX_RECURRING_ROWS = 400;
const [EARLIEST, LATEST] = ['0', '9'];

export interface Skipped {
  row: number;
  reason: string;
}

type Accepted = Extract<ScheduleRow, { service: Service }>;

const overlap = (a: Service, b: Service): boolean =>
  (a.from ?? EARLIEST) <= (b.until ?? LATEST) && (b.from ?? EARLIEST) <= (a.until ?? LATEST);

const shareWeekday = ({ weekdays: a }: Service, { weekdays: b }: Service): boolean =>
  !a || !b || [...a].some((day) => b.includes(day));

/** What is left of a service outside the others' first to last days. */
function outside(service: Service, others: readonly Service[]): Service[] {
  const pieces: Service[] = [];
  let rest = service;
  for (const other of others) {
    if (!overlap(rest, other)) continue;
    if (other.from && other.from > (rest.from ?? EARLIEST)) pieces.push({ ...rest, until: addDays(other.from, -1) });
    if (!other.until || other.until >= (rest.until ?? LATEST)) return pieces;
    rest = { ...rest, from: addDays(other.until, 1) };
  }
  return [...pieces, rest];
}

/** One flight number's rows, laid over others of its rows. */
function over(under: readonly Service[], upper: readonly Service[]): Service[] {
  const inOrder = upper.toSorted((a, b) => (a.from ?? EARLIEST).localeCompare(b.from ?? EARLIEST));
  const days = new Set(upper.filter(isDated).map(({ from }) => from));
  const spans = inOrder.filter((service) => !isDated(service));
  const left = under.flatMap((service) => {
    if (!isDated(service)) return outside(service, inOrder);
    return days.has(service.from) ? [] : outside(service, spans);
  });
  return left.concat(upper).filter((each) => !each.from || each.from !== each.until || runsOn(each, each.from));
}

/** Sets aside the rows that cannot be flown, or that give a number two flights on one day. */
export function sift(rows: ScheduleRow[], airline: Airline, today: string) {
  const kept = new Map<string, Accepted[]>();
  const faults: Exclude<ScheduleRow, Accepted>[] = [];
  for (const entry of rows) {
    if (!('service' in entry)) {
      faults.push(entry);
      continue;
    }
    const { row, service } = entry;
    const key = isDated(service) ? `${service.number} ${service.from}` : service.number;
    const rivals = kept.get(key) ?? [];
    const clash = rivals.find((rival) => overlap(rival.service, service) && shareWeekday(rival.service, service));
    const reason =
      objectionTo(airline, service, today) ??
      (clash && `Row ${clash.row} already has ${service.number} on one of these days. A number flies once a day.`) ??
      (rivals.length >= MAX_RECURRING_ROWS && `A flight number may have ${MAX_RECURRING_ROWS} recurring rows at most.`);
    if (reason) faults.push({ row, number: service.number, reason });
    else file(kept, key, entry);
  }
  return { accepted: [...kept.values()].flat(), faults };
}

/**
 * A file's rows replace their flight numbers from their first day to their last. So where one of a known number's rows
 * is bad, its recurring rows wait too: taken alone, they would cancel the flights of the bad row's weekdays.
 */
export function merge(stored: readonly Service[], { accepted, faults }: ReturnType<typeof sift>, withdraw: boolean) {
  const before = byNumber(stored);
  const faulty = new Map(faults.map(({ number, row }) => [number, row]));
  const skipped: Skipped[] = faults.map(({ row, reason }) => ({ row, reason }));
  const taken = accepted.filter(({ row, service }) => {
    const bad = before.has(service.number) && !isDated(service) && faulty.get(service.number);
    if (bad) skipped.push({ row, reason: `${service.number} is left as it was until row ${bad} is mended.` });
    return !bad;
  });
  const after = new Map(withdraw ? [] : before);
  for (const [number, given] of byNumber(taken.map(({ service }) => service))) {
    const recurring = given.filter((service) => !isDated(service));
    after.set(number, over(after.get(number) ?? [], over(recurring, given.filter(isDated))));
  }
  const differs = (number: string) => JSON.stringify(before.get(number)) !== JSON.stringify(after.get(number));
  return {
    services: [...after.values()].flat(),
    imported: taken.length,
    added: [...after.keys()].filter((number) => !before.has(number)),
    changed: [...before.keys()].filter((number) => after.has(number) && differs(number)),
    withdrawn: [...before.keys()].filter((number) => !after.has(number)),
    skipped: skipped.sort((a, b) => a.row - b.row),
  };
}
