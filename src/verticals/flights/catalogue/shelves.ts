import { Refusal } from '../../../core/refusal.ts';
import type { Prisma, Transaction } from '../../../platform/database/database.ts';
import type { Shop } from '../../../shops/shop.ts';
import { Shelf } from '../../shelf.ts';
import type { Airline } from '../model.ts';
import { Schedule, Timetable } from '../timetable.ts';
import { toAirline } from './airline.ts';
import type { AirlineDocument } from './document.ts';
import type { Packet } from './packing.ts';
import type { Alterations } from './schedule.ts';

export const FLIGHTS = 'flights';
export const SCHEDULE = 'flight_schedule';

const NO_SCHEDULE = new Schedule([]);
const NO_ALTERATIONS: Alterations = {};

export const sellsFlights = ({ shelves }: Shop): boolean => shelves.has(FLIGHTS);

export const noAirline = () =>
  new Refusal('not_found', 'no_airline', 'This shop sells no flights: it has no airline document.');

/** The three parts change at different paces, so that canceling one flight does not have the schedule read again. */
class FlightShelves {
  readonly airline: Shelf<AirlineDocument, Airline>;
  readonly schedule: Shelf<Packet[], Schedule>;
  readonly alterations: Shelf<Alterations>;
  readonly #timetables = new WeakMap<Airline, Timetable>();

  constructor(prisma: Prisma) {
    this.airline = new Shelf(prisma, FLIGHTS, toAirline);
    this.schedule = new Shelf(prisma, SCHEDULE, (packets) => new Schedule(packets));
    this.alterations = new Shelf(prisma, 'flight_alterations', (alterations) => alterations);
  }

  async timetable(shop: Shop): Promise<Timetable> {
    const airline = await this.airline.read(shop);
    if (!airline) throw noAirline();
    const schedule = (await this.schedule.read(shop)) ?? NO_SCHEDULE;
    const alterations = (await this.alterations.read(shop)) ?? NO_ALTERATIONS;
    const known = this.#timetables.get(airline);
    if (known?.schedule === schedule && known.alterations === alterations) return known;
    const timetable = new Timetable(airline, schedule, alterations);
    this.#timetables.set(airline, timetable);
    return timetable;
  }

  /** As a writer sees it, in its turn. */
  async airlineIn(tx: Transaction, shopId: string): Promise<Airline> {
    const document = await this.airline.stored(tx, shopId);
    if (!document) throw noAirline();
    return toAirline(document);
  }
}

const SHELVES = new WeakMap<Prisma, FlightShelves>();

/** One set for each server, so that its searches and its checkouts share what has been read. */
export function flightShelves(prisma: Prisma): FlightShelves {
  const shelves = SHELVES.get(prisma) ?? new FlightShelves(prisma);
  SHELVES.set(prisma, shelves);
  return shelves;
}

/** Refuses a shop that sells no flights. */
export const timetableOf = (prisma: Prisma, shop: Shop): Promise<Timetable> => flightShelves(prisma).timetable(shop);
