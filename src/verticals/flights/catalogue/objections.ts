import { CABINS } from '../../../core/booking.ts';
import { MINUTE_MS } from '../../../platform/time.ts';
import type { Airline } from '../model.ts';
import { airportOf, familiesOf, timesOf } from './dating.ts';
import { carrierOf, type Service } from './schedule.ts';

const SHORTEST_MINUTES = 5;
const LONGEST_MINUTES = 22 * 60;

export function objectionToTimes(departsAtMs: number, arrivesAtMs: number): string | undefined {
  const minutes = (arrivesAtMs - departsAtMs) / MINUTE_MS;
  if (minutes >= SHORTEST_MINUTES && minutes <= LONGEST_MINUTES) return undefined;
  const fault = minutes <= 0 ? 'land before it leaves' : `last ${minutes} minutes`;
  return `The flight would ${fault}. Each time is local to its own airport, and a flight lasts up to 22 hours.`;
}

function objectionToAirport(airline: Airline, code: string): string | undefined {
  const airport = airportOf(airline, code);
  if (!airport) return `${code} is not an airport that we know. Correct it, or describe it under airports.`;
  if (airport.country !== 'IN' || airport.state) return undefined;
  return `GST needs the state that ${code} is in. Give it under airports in the airline document.`;
}

function objectionToCabins(airline: Airline, service: Service): string | undefined {
  const aircraft = airline.aircraft.get(service.aircraft);
  if (!aircraft) return `The airline document has no aircraft ${service.aircraft}.`;
  const unknown = service.families?.find((id) => !airline.families.has(id));
  if (unknown) return `The airline document has no fare family ${unknown}.`;
  const families = familiesOf(airline, service);
  for (const cabin of CABINS.filter((each) => each in service.fares)) {
    if (!aircraft.cabins[cabin]) return `It has a fare for ${cabin}, but the ${aircraft.code} has no such cabin.`;
    if (!families.some((family) => family.cabin === cabin))
      return `It has a fare for ${cabin}, but no fare family sells that cabin on this flight.`;
  }
  return undefined;
}

/** Why an airline cannot fly a row of its schedule, if it cannot. */
export function objectionTo(airline: Airline, service: Service, today: string): string | undefined {
  if (!airline.carriers.has(carrierOf(service))) return `The airline document has no carrier ${carrierOf(service)}.`;
  const objection =
    objectionToAirport(airline, service.origin) ??
    objectionToAirport(airline, service.destination) ??
    objectionToCabins(airline, service);
  if (objection) return objection;
  const { departsAtMs, arrivesAtMs } = timesOf(airline, service, service.from ?? service.until ?? today);
  return objectionToTimes(departsAtMs, arrivesAtMs);
}
