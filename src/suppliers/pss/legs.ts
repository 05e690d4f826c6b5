import { type Cabin, flightIdOf } from '../../verticals/flights/model.ts';
import { airportAt } from '../../verticals/places/airports.ts';
import { instantsOf, localIso } from '../../verticals/places/local-time.ts';
import type { Conditions, Stop, SuppliedFlight, SuppliedLeg } from '../flights.ts';
import type { PssSettings } from './settings.ts';
import type { Fare, Segment } from './wire.ts';

/** By travel class code. */
const CABINS: Record<string, Cabin> = { Y: 'economy', W: 'premium_economy', C: 'business', J: 'business', F: 'first' };

const numberOf = ({ identifier }: Segment): string => `${identifier.carrierCode}${identifier.identifier}`;

export const idOf = (segment: Segment): string =>
  flightIdOf(numberOf(segment), segment.designator.departure.slice(0, 10));

function stopAt(code: string): Stop | undefined {
  const airport = airportAt(code);
  return airport && { code, name: airport.name, country: airport.country, timeZone: airport.timeZone };
}

const withOffset = ({ timeZone }: Stop, wallTime: string): string =>
  localIso(timeZone, instantsOf(timeZone, Date.parse(`${wallTime.slice(0, 19)}Z`))[0]);

function flightOf({ name }: PssSettings, segment: Segment): SuppliedFlight | undefined {
  const { designator, identifier } = segment;
  const [origin, destination] = [stopAt(designator.origin), stopAt(designator.destination)];
  if (!origin || !destination) return undefined;
  return {
    id: idOf(segment),
    number: numberOf(segment),
    carrier: { code: identifier.carrierCode, name },
    origin,
    destination,
    departsAt: withOffset(origin, designator.departure),
    arrivesAt: withOffset(destination, designator.arrival),
  };
}

/** Nothing is guessed for a code that the table lacks. */
function conditionsOf(code: string, rule: PssSettings['fare_rules'][string] | undefined, seated: number): Conditions {
  if (!rule) return { notes: [`Fare rule ${code} is unknown. Ask the airline about changes and refunds.`] };
  return {
    refundable: rule.refundable,
    cancellationFeeMinor: rule.cancellation_fee && rule.cancellation_fee * seated,
    changeable: rule.changeable,
    changeFeeMinor: rule.change_fee && rule.change_fee * seated,
    notes: rule.notes,
  };
}

/** Undefined where we do not know an airport, and so cannot tell the times, or do not know the cabin. */
export function legOf(settings: PssSettings, segments: Segment[], fare: Fare, seated: number): SuppliedLeg | undefined {
  const flights = segments.flatMap((segment) => flightOf(settings, segment) ?? []);
  const cabin = CABINS[fare.travelClassCode];
  if (!cabin || flights.length < segments.length) return undefined;
  const code = fare.ruleNumber ?? fare.productClass;
  const rule = settings.fare_rules[code];
  return {
    flights,
    cabin,
    fareName: rule?.name ?? fare.productClass,
    checkedBags: rule?.checked_bags,
    conditions: conditionsOf(code, rule, seated),
  };
}
