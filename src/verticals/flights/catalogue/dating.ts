import { CABINS } from '../../../core/booking.ts';
import { DAY_MS, MINUTE_MS } from '../../../platform/time.ts';
import { type Airport, airportAt } from '../../places/airports.ts';
import { instantsOf, localIso, wallTimeAt } from '../../places/local-time.ts';
import { type Airline, type FareFamily, type Flight, flightIdOf } from '../model.ts';
import { type Alterations, carrierOf, type Service } from './schedule.ts';

export const airportOf = ({ airports }: Pick<Airline, 'airports'>, code: string): Airport | undefined =>
  airports.get(code) ?? airportAt(code);

export const familiesOf = ({ families }: Airline, service: Service): FareFamily[] =>
  [...families.values()].filter(
    ({ id, cabin, carriers }) =>
      cabin in service.fares &&
      (carriers?.includes(carrierOf(service)) ?? true) &&
      (service.families?.includes(id) ?? true),
  );

/** Without a number of days, a flight lands the first time that the clock at its destination shows its arrival. */
function arrivalOf({ arrives = 0, arrivesDays }: Service, timeZone: string, day: string, departsAtMs: number): number {
  const landingDayMs = Math.floor(wallTimeAt(timeZone, departsAtMs) / DAY_MS) * DAY_MS;
  const daysMs =
    arrivesDays === undefined ? [landingDayMs, landingDayMs + DAY_MS] : [Date.parse(day) + arrivesDays * DAY_MS];
  const instants = daysMs.flatMap((dayMs) => instantsOf(timeZone, dayMs + arrives * MINUTE_MS));
  return instants.find((atMs) => atMs > departsAtMs) ?? departsAtMs;
}

export function timesOf(airline: Airline, service: Service, day: string): { departsAtMs: number; arrivesAtMs: number } {
  const zoneAt = (code: string) => (airportOf(airline, code) as Airport).timeZone;
  const wallMs = Date.parse(day) + service.departs * MINUTE_MS;
  const [departsAtMs] = instantsOf(zoneAt(service.origin), wallMs);
  if (service.minutes) return { departsAtMs, arrivesAtMs: departsAtMs + service.minutes * MINUTE_MS };
  // A departure that the clocks skip leaves that much later, and so lands that much later.
  const skippedMs = wallTimeAt(zoneAt(service.origin), departsAtMs) - wallMs;
  const arrivesAtMs = arrivalOf(service, zoneAt(service.destination), day, departsAtMs - skippedMs) + skippedMs;
  return { departsAtMs, arrivesAtMs };
}

/** Undefined only in the moment when one of the two has been read anew and the other has not. */
export function flightOn(
  airline: Airline,
  service: Service,
  day: string,
  alterations: Alterations,
): Flight | undefined {
  const id = flightIdOf(service.number, day);
  const origin = airportOf(airline, service.origin);
  const destination = airportOf(airline, service.destination);
  const aircraft = airline.aircraft.get(service.aircraft);
  const carrier = airline.carriers.get(carrierOf(service));
  if (!origin || !destination || !aircraft || !carrier) return undefined;
  const { departsAtMs, arrivesAtMs } = alterations[id]?.times ?? timesOf(airline, service, day);
  const cabins: Flight['cabins'] = {};
  for (const cabin of CABINS) {
    const [fareMinor, map] = [service.fares[cabin], aircraft.cabins[cabin]];
    if (fareMinor !== undefined && map) cabins[cabin] = { counterId: `cabin:${id}:${cabin}`, fareMinor, map };
  }
  return {
    id,
    number: service.number,
    carrier,
    aircraft,
    origin,
    destination,
    scope: origin.country === destination.country ? 'domestic' : 'international',
    departsAtMs,
    arrivesAtMs,
    departsAt: localIso(origin.timeZone, departsAtMs),
    arrivesAt: localIso(destination.timeZone, arrivesAtMs),
    status: alterations[id]?.canceled ? 'canceled' : 'scheduled',
    cabins,
    families: familiesOf(airline, service),
  };
}
