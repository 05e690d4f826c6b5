import { sum, WHOLE_PPM } from '../../../core/money.ts';
import type { Inquiry } from '../../port.ts';
import { cabinCounters, fareOf, type Used } from '../availability.ts';
import { bucketsFor, type Fare, faresOf, typesOf } from '../booking/fares.ts';
import { type Journey, journeysOf, minutesOf } from '../connections.ts';
import type { FareFamily, FareTerms, Flight, Hop, Leg } from '../model.ts';
import type { Timetable } from '../timetable.ts';
import type { Filters, FlightQuery, LocatedLeg, WantedLeg } from './query.ts';

/** One way to fly a leg, in the cheapest fare that will do. */
export interface Option extends Leg {
  flights: Journey;
  minutes: number;
  /** Close enough to rank by. It knows nothing of discounts, rounding or the shop's own GST rates. */
  roughMinor: number;
}

type Wants = Pick<FlightQuery, 'party' | 'cabin' | 'filters'>;

export function leavesWithin({ after = '00:00', before = '23:59' }: WantedLeg, { departsAt }: Hop): boolean {
  const time = departsAt.slice(11, 16);
  return after <= before ? time >= after && time <= before : time >= after || time <= before;
}

/** What is unknown of a fare does not count as included. */
export const includesEnough = ({ rules, bags }: FareTerms, filters: Filters): boolean =>
  (rules.refundable || !filters.refundableOnly) && (Boolean(bags.checked) || !filters.checkedBag);

const suits = (family: FareFamily, { cabin, filters }: Wants): boolean =>
  family.cabin === cabin && family.id === (filters.familyId ?? family.id) && includesEnough(family, filters);

/** Those sold on every one of the flights. */
export const familiesOn = (flights: readonly Flight[]): FareFamily[] =>
  (flights[0]?.families ?? []).filter((family) => flights.every(({ families }) => families.includes(family)));

export function journeysFor(timetable: Timetable, leg: LocatedLeg, wants: Wants, nowMs: number): Journey[] {
  const { carriers, maxStops } = wants.filters;
  return journeysOf(timetable, {
    ...leg,
    nowMs,
    maxStops,
    starts: (flight) => leavesWithin(leg, flight),
    usable: ({ carrier, families }) =>
      (carriers?.includes(carrier.code) ?? true) && families.some((family) => suits(family, wants)),
  });
}

function roughly({ fare: { unitMinor, localTax }, charges }: Fare, underGst: boolean): number {
  const gst = underGst && localTax?.gst.state ? localTax.gst.rateAt(unitMinor) : undefined;
  const ratePpm = gst?.ratePpm ?? sum(localTax?.components ?? [], (tax) => tax.ratePpm);
  return unitMinor * (1 + ratePpm / WHOLE_PPM) + charges.unitMinor;
}

/** The options of each leg that have room for the party, from one read of the counters. */
export async function optionsFor(timetable: Timetable, inquiry: Inquiry, legs: readonly LocatedLeg[], wants: Wants) {
  const { airline } = timetable;
  const journeys = legs.map((leg) => journeysFor(timetable, leg, wants, inquiry.nowMs));
  const counters = cabinCounters([...new Set(journeys.flat(2))], wants.cabin);
  const usedOf: Used = counters.length > 0 ? await inquiry.usedOf(counters) : () => 0;
  const riders = typesOf(wants.party).map((type) => ({ travellerId: '', type }));
  const underGst = inquiry.shop.priceList.tax.gst !== undefined;

  function cheapestOn(flights: Journey): Option[] {
    const families = familiesOn(flights).filter(
      (family) => suits(family, wants) && (wants.filters.admits?.({ flights, family }) ?? true),
    );
    const buckets = families[0] && bucketsFor(airline, { flights, family: families[0] }, riders, usedOf);
    if (!buckets) return [];
    const adultMinor = (family: FareFamily) =>
      sum(buckets, ({ baseMinor }) => fareOf(airline, baseMinor, family, 'adult'));
    const family = families.reduce((best, each) => (adultMinor(each) < adultMinor(best) ? each : best));
    const fares = faresOf(airline, { id: '', flights, family }, riders, buckets);
    return [
      { flights, family, minutes: minutesOf(flights), roughMinor: sum(fares, (fare) => roughly(fare, underGst)) },
    ];
  }
  return { options: journeys.map((ways) => ways.flatMap(cheapestOn)), usedOf };
}
