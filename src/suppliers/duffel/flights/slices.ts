import type {
  Airport,
  FlightsConditionAllowed,
  FlightsConditions,
  OfferSlice,
  OfferSliceSegment,
} from '@duffel/api/types';
import { z } from 'zod';
import { CABINS } from '../../../core/booking.ts';
import { isTimeZone, tryParse } from '../../../core/dates.ts';
import { formatMoney, sum } from '../../../core/money.ts';
import { flightIdOf } from '../../../verticals/flights/model.ts';
import { instantsOf, localIso } from '../../../verticals/places/local-time.ts';
import type { Conditions, FlightRequest, Stop, SuppliedFlight, SuppliedLeg } from '../../flights.ts';
import { count, currencyCode, type FieldsOf, minorOf } from '../amounts.ts';

const airport = z
  .object({
    iata_code: z.string(),
    name: z.string(),
    iata_country_code: z.string(),
    time_zone: z.string().refine(isTimeZone),
  } satisfies FieldsOf<Airport>)
  .transform(
    (wire): Stop => ({
      code: wire.iata_code,
      name: wire.name,
      country: wire.iata_country_code,
      timeZone: wire.time_zone,
    }),
  );

/** What the airport's clock shows, as if it were UTC. */
const wallTime = z.iso.datetime({ local: true }).transform((text) => Date.parse(`${text.replace(/Z$/, '')}Z`));

const wireSegment = z.object({
  id: z.string(),
  origin: airport,
  destination: airport,
  departing_at: wallTime,
  arriving_at: wallTime,
  duration: z.string().nullish(),
  marketing_carrier: z.object({ iata_code: z.string(), name: z.string() }),
  marketing_carrier_flight_number: z.string(),
  operating_carrier: z.object({ name: z.string() }).nullish(),
  stops: z.array(z.object({ airport: z.object({ iata_code: z.string() }) })).catch([]),
  passengers: z
    .array(
      z.object({
        cabin_class: z.enum(CABINS).nullish(),
        baggages: z.array(z.object({ type: z.string(), quantity: count })).catch([]),
      }),
    )
    .catch([]),
} satisfies FieldsOf<OfferSliceSegment>);

type WireSegment = z.output<typeof wireSegment>;

/** On the night that the clocks go back a local time comes twice, and only the flight's duration tells which. */
function timesOf({ origin, destination, departing_at, arriving_at, duration }: WireSegment) {
  const durationMs = tryParse(() => Temporal.Duration.from(duration ?? '').total('milliseconds')) ?? Number.NaN;
  const [departures, arrivals] = [
    instantsOf(origin.timeZone, departing_at),
    instantsOf(destination.timeZone, arriving_at),
  ];
  const fitting = departures.find((atMs) => arrivals.includes(atMs + durationMs));
  return {
    departsAt: localIso(origin.timeZone, fitting ?? departures[0]),
    arrivesAt: localIso(destination.timeZone, fitting === undefined ? arrivals[0] : fitting + durationMs),
  };
}

function flightOf(segment: WireSegment): SuppliedFlight {
  const { origin, destination, marketing_carrier: seller, operating_carrier: operator } = segment;
  const number = seller.iata_code + segment.marketing_carrier_flight_number.replace(/^0+/, '');
  const times = timesOf(segment);
  return {
    id: flightIdOf(number, times.departsAt.slice(0, 10)),
    number,
    carrier: { code: seller.iata_code, name: seller.name },
    operatedBy: operator && operator.name !== seller.name ? operator.name : undefined,
    origin,
    destination,
    ...times,
  };
}

const segment = wireSegment.transform((wire) => ({ ...wire, flight: flightOf(wire) }));

/** Null is unknown, which is neither yes nor no. */
const rule = z
  .object({
    allowed: z.boolean(),
    penalty_amount: z.string().nullish(),
    penalty_currency: currencyCode.nullish(),
  } satisfies FieldsOf<FlightsConditionAllowed>)
  .transform(({ allowed, penalty_amount: amount, penalty_currency: currency }, context) => ({
    allowed,
    penalty: amount && currency ? { amountMinor: minorOf(amount, currency, context), currency } : undefined,
  }))
  .nullish()
  .catch(undefined);

export const rules = z
  .object({ refund_before_departure: rule, change_before_departure: rule } satisfies FieldsOf<FlightsConditions>)
  .catch({});

export const slice = z.object({
  id: z.string(),
  fare_brand_name: z.string().nullish(),
  segments: z.tuple([segment], segment),
  conditions: rules,
} satisfies FieldsOf<OfferSlice>);

export type Slice = z.output<typeof slice>;

/** An offer or an order. */
export interface Journey {
  slices: Slice[];
  conditions: z.output<typeof rules>;
  currency: string;
}

export const flightsOf = (slices: readonly Slice[]): SuppliedFlight[] =>
  slices.flatMap(({ segments }) => segments.map(({ flight }) => flight));

export const dayOf = ({ segments }: Slice): string => segments[0].flight.departsAt.slice(0, 10);

export const routeOf = (of: Slice): FlightRequest['legs'][number] => ({
  origin: of.segments[0].origin.code,
  destination: (of.segments.at(-1) ?? of.segments[0]).destination.code,
  day: dayOf(of),
});

/** Duffel does not promise where a changed slice goes in an order's list. */
export const inOrder = (slices: readonly Slice[]): Slice[] =>
  slices.toSorted((a, b) => Date.parse(a.segments[0].flight.departsAt) - Date.parse(b.segments[0].flight.departsAt));

function conditionsOf({ segments, conditions: own }: Slice, { slices, conditions, currency }: Journey): Conditions {
  const refund = conditions.refund_before_departure;
  const change = own.change_before_departure ?? conditions.change_before_departure;
  const notes = segments.flatMap(({ flight, stops }) =>
    stops.map((stop) => `${flight.number} stops at ${stop.airport.iata_code} on the way.`),
  );
  const feeOf = (what: string, { penalty }: Partial<NonNullable<typeof refund>>) => {
    if (!penalty || penalty.currency === currency) return penalty?.amountMinor;
    notes.push(`The airline's ${what} fee is ${formatMoney(penalty.amountMinor, penalty.currency)}.`);
    return undefined;
  };
  if (refund?.penalty?.amountMinor && slices.length > 1) notes.push('The cancellation fee is for all legs together.');
  return {
    refundable: refund?.allowed,
    cancellationFeeMinor: feeOf('cancellation', refund ?? {}),
    changeable: change?.allowed,
    changeFeeMinor: feeOf('change', change ?? {}),
    notes,
  };
}

/** The first passenger's allowance, on the flight where it is least. */
function checkedBagsOf({ segments }: Slice): number | undefined {
  const allowances = segments.map(({ passengers }) => passengers[0]?.baggages ?? []);
  if (allowances.some((bags) => bags.length === 0)) return undefined;
  return Math.min(...allowances.map((bags) => sum(bags, ({ type, quantity }) => (type === 'checked' ? quantity : 0))));
}

/** That of its longest flight: a feeder flight often has only economy. */
export function cabinOf({ segments }: Slice): SuppliedLeg['cabin'] {
  const lengthOf = ({ flight }: Slice['segments'][0]) => Date.parse(flight.arrivesAt) - Date.parse(flight.departsAt);
  return segments.toSorted((a, b) => lengthOf(b) - lengthOf(a))[0]?.passengers[0]?.cabin_class ?? 'economy';
}

export const legsOf = (journey: Journey): SuppliedLeg[] =>
  inOrder(journey.slices).map((each) => ({
    flights: flightsOf([each]),
    cabin: cabinOf(each),
    fareName: each.fare_brand_name ?? undefined,
    checkedBags: checkedBagsOf(each),
    conditions: conditionsOf(each, journey),
  }));
