import type { ByCabin } from '../model.ts';

export const MAX_SERVICES = 300_000;

/** One row of a schedule, as it is stored. Times are minutes after local midnight. */
export interface Service {
  number: string;
  origin: string;
  destination: string;
  departs: number;
  /** Either its length in minutes, or its time of arrival, with the days after departure if they were given. */
  minutes?: number;
  arrives?: number;
  arrivesDays?: number;
  aircraft: string;
  /** ISO weekdays: "135" is Monday, Wednesday and Friday. Absent for every day. */
  weekdays?: string;
  /** The first and last days. They are the same for a dated flight. */
  from?: string;
  until?: string;
  fares: ByCabin<number>;
  /** Absent for all that suit its carrier and cabins. */
  families?: string[];
}

/** What the merchant has done to one dated flight. */
export interface Alteration {
  canceled?: boolean;
  times?: { departsAtMs: number; arrivesAtMs: number };
}

/** By flight id. */
export type Alterations = Record<string, Alteration>;

export const carrierOf = ({ number }: Pick<Service, 'number'>): string => number.slice(0, 2);

export const isDated = ({ from, until, weekdays }: Service): boolean => !!from && from === until && !weekdays;

export const runsOn = ({ from, until, weekdays }: Service, day: string): boolean =>
  day >= (from ?? day) && day <= (until ?? day) && (weekdays?.includes(`${new Date(day).getUTCDay() || 7}`) ?? true);

export function file<T>(index: Map<string, T[]>, key: string, item: T): void {
  const filed = index.get(key);
  if (filed) filed.push(item);
  else index.set(key, [item]);
}

export function byNumber(services: readonly Service[]): Map<string, Service[]> {
  const index = new Map<string, Service[]>();
  for (const service of services) file(index, service.number, service);
  return index;
}
