import { WHOLE_PPM } from '../../../core/money.ts';
import { toPpm } from '../../../shops/fields.ts';
import { type Airport, airportAt } from '../../places/airports.ts';
import type { Airline, FareFamily, PassengerPrice } from '../model.ts';
import type { AirlineDocument } from './document.ts';
import { toAircraft } from './seat-maps.ts';

const keyed = <Key extends string, T extends Record<Key, string>>(key: Key, entries: T[]) =>
  new Map(entries.map((entry) => [entry[key], entry]));

const toFamily = (given: AirlineDocument['fare_families'][number]): FareFamily => ({
  id: given.id,
  name: given.name,
  cabin: given.cabin,
  carriers: given.carriers,
  upliftPpm: toPpm(given.uplift_percent),
  upliftMinor: given.uplift,
  bags: { cabinKg: given.cabin_bag_kg, checked: given.checked_bags, checkedKg: given.checked_bag_kg },
  includes: given.includes,
  freeSeats: given.free_seats,
  rules: {
    changeable: given.changeable,
    changeFeeMinor: given.change_fee,
    refundable: given.refundable,
    cancellationFeeMinor: given.cancellation_fee,
    closingHours: given.closing_hours,
    nameCorrectionFeeMinor: given.name_correction_fee,
  },
});

const toPassengerPrice = ({ percent, amount }: AirlineDocument['passengers']['child']): PassengerPrice => ({
  farePpm: toPpm(percent),
  flatMinor: amount,
});

/** The schema has made sure that an airport which is new to us is given in full. */
function toAirport({ time_zone, ...given }: AirlineDocument['airports'][number]): Airport {
  const known = airportAt(given.code);
  return { ...known, ...given, timeZone: time_zone ?? known?.timeZone } as Airport;
}

function toConnections({ longest, airports, ...minimum }: AirlineDocument['connections']): Airline['connections'] {
  const at = new Map(airports.map(({ code, ...own }) => [code, { ...minimum, ...own }]));
  return { minimum, at, longestMinutes: longest };
}

export const toAirline = (document: AirlineDocument): Airline => ({
  carriers: keyed(
    'code',
    document.carriers.map(({ ticket_prefix, ...carrier }) => ({ ...carrier, ticketPrefix: ticket_prefix })),
  ),
  aircraft: keyed('code', document.aircraft.map(toAircraft)),
  families: keyed('id', document.fare_families.map(toFamily)),
  passengerPrices: {
    adult: { farePpm: WHOLE_PPM, flatMinor: 0 },
    child: toPassengerPrice(document.passengers.child),
    infant: toPassengerPrice(document.passengers.infant),
  },
  buckets: document.buckets.map((each) => ({ untilPpm: toPpm(each.until_percent), farePpm: toPpm(each.fare_percent) })),
  charges: document.charges.map(({ amount, ...charge }) => ({ ...charge, amountMinor: amount })),
  taxes: document.taxes.map(({ percent, ...tax }) => ({ ...tax, ratePpm: toPpm(percent) })),
  addons: keyed(
    'id',
    document.addons.map(({ price, ...addon }) => ({ ...addon, priceMinor: price })),
  ),
  bundles: keyed(
    'id',
    document.bundles.map(({ price, ...bundle }) => ({ ...bundle, priceMinor: price })),
  ),
  connections: toConnections(document.connections),
  sales: { openDays: document.sales.open_days, closeMinutes: document.sales.close_minutes },
  airports: keyed('code', document.airports.map(toAirport)),
});
