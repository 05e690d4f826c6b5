import { LRUCache } from 'lru-cache';
import { MINUTE_MS } from '../../platform/time.ts';
import { addDays, localDay } from '../places/local-time.ts';
import { flightOn } from './catalogue/dating.ts';
import { type Packet, unpack } from './catalogue/packing.ts';
import { type Alterations, file, isDated, runsOn, type Service } from './catalogue/schedule.ts';
import { type Airline, type Flight, partsOfFlightId } from './model.ts';

const MAX_REMEMBERED_FLIGHTS = 50_000;

/** One flight number's services. It finds a day's without passing over those that are dated on other days. */
class Calendar {
  readonly #recurring: Service[];
  readonly #dated: Map<string | undefined, Service>;

  constructor(services: readonly Service[]) {
    this.#recurring = services.filter((service) => !isDated(service));
    this.#dated = new Map(services.filter(isDated).map((service) => [service.from, service]));
  }

  on(day: string): Service | undefined {
    return this.#dated.get(day) ?? this.#recurring.find((service) => runsOn(service, day));
  }
}

/** A schedule, indexed. Its rows are unpacked, and its dated flights worked out, when they are asked for. */
export class Schedule {
  /** Where one can fly to from each airport. */
  readonly routes = new Map<string, Set<string>>();
  readonly served = new Set<string>();
  readonly #numbersByRoute = new Map<string, string[]>();
  readonly #numbers = new Map<string, { packet: Packet; calendar?: Calendar }>();

  constructor(packets: readonly Packet[]) {
    for (const packet of packets) {
      this.#numbers.set(packet.number, { packet });
      for (const [origin, destination] of packet.routes) {
        this.served.add(origin).add(destination);
        file(this.#numbersByRoute, origin + destination, packet.number);
        this.routes.set(origin, (this.routes.get(origin) ?? new Set<string>()).add(destination));
      }
    }
  }

  *services(): Generator<Service> {
    for (const { packet } of this.#numbers.values()) yield* unpack(packet);
  }

  /** A number flies once a day. */
  numbered(number: string, day: string): Service | undefined {
    const known = this.#numbers.get(number);
    if (known) known.calendar ??= new Calendar(unpack(known.packet));
    return known?.calendar?.on(day);
  }

  between(origin: string, destination: string, day: string): Service[] {
    return (this.#numbersByRoute.get(origin + destination) ?? [])
      .flatMap((number) => this.numbered(number, day) ?? [])
      .filter((service) => service.origin === origin && service.destination === destination);
  }
}

/** Every flight of a shop, as things stand. */
export class Timetable {
  readonly #remembered = new LRUCache<string, Flight[]>({
    maxSize: MAX_REMEMBERED_FLIGHTS,
    sizeCalculation: (flights) => flights.length + 1,
  });
  /** By route and the day on which they now leave. */
  readonly #retimed = new Map<string, Flight[]>();
  readonly airline: Airline;
  readonly schedule: Schedule;
  readonly alterations: Alterations;

  constructor(airline: Airline, schedule: Schedule, alterations: Alterations) {
    this.airline = airline;
    this.schedule = schedule;
    this.alterations = alterations;
    for (const [id, { times }] of Object.entries(alterations)) {
      const flight = times && this.flight(id);
      if (flight)
        file(this.#retimed, flight.origin.code + flight.destination.code + flight.departsAt.slice(0, 10), flight);
    }
  }

  /** Also when it is canceled or has left. Undefined when the schedule does not have it. */
  flight(id: string): Flight | undefined {
    const { number, day } = partsOfFlightId(id) ?? {};
    if (!number || !day || Number.isNaN(Date.parse(day)) || addDays(day, 0) !== day) return undefined;
    const service = this.schedule.numbered(number, day);
    return service && flightOn(this.airline, service, day, this.alterations);
  }

  /** The nonstop flights that leave on a local day, canceled ones too. */
  between(origin: string, destination: string, day: string): Flight[] {
    const key = origin + destination + day;
    const known = this.#remembered.get(key);
    if (known) return known;
    const flights = this.schedule
      .between(origin, destination, day)
      .flatMap((service) => flightOn(this.airline, service, day, this.alterations) ?? [])
      .filter(({ id }) => !this.alterations[id]?.times)
      .concat(this.#retimed.get(key) ?? []);
    this.#remembered.set(key, flights);
    return flights;
  }

  /** All that leave on a local day, from one airport or from any, in order of their ids. */
  on(day: string, origin?: string): Flight[] {
    return [...this.schedule.routes]
      .filter(([from]) => from === (origin ?? from))
      .flatMap(([from, destinations]) => [...destinations].flatMap((to) => this.between(from, to, day)))
      .sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** The first and last local days on which flights from a place can be bought now. */
  daysOnSale(timeZone: string, nowMs: number): [first: string, last: string] {
    const today = localDay(timeZone, nowMs);
    return [today, addDays(today, this.airline.sales.openDays)];
  }

  /** Whether it can be bought now, seats allowing. */
  onSale({ status, departsAtMs, departsAt, origin }: Flight, nowMs: number): boolean {
    if (status === 'canceled' || departsAtMs - this.airline.sales.closeMinutes * MINUTE_MS <= nowMs) return false;
    return departsAt.slice(0, 10) <= this.daysOnSale(origin.timeZone, nowMs)[1];
  }
}
