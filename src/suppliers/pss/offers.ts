import { sum } from '../../core/money.ts';
import { HOUR_MS } from '../../platform/time.ts';
import type { Choice, FlightRequest, SuppliedOffer } from '../flights.ts';
import type { Api, Line } from './api.ts';
import { type Asking, countsOf, marketOf, type Option, optionsIn, passengersOf } from './availability.ts';
import { allOrNone } from './gst.ts';
import { declined, Rejection, rejection } from './halts.ts';
import * as wire from './wire.ts';

const MAX_OFFERS = 100;
const MIN_TURNAROUND_MS = HOUR_MS;
const GONE = 'The airline no longer sells this fare.';

const totalOf = (trip: Option[]): number => sum(trip, ({ totalMinor }) => totalMinor);

export function offerOf(trip: Option[]): SuppliedOffer {
  const counted = trip.flatMap(({ seatsLeft }) => seatsLeft ?? []);
  return {
    handle: trip.map(({ handle }) => handle).join('.'),
    currency: trip[0]?.currency ?? '',
    totalMinor: totalOf(trip),
    taxMinor: sum(trip, ({ taxMinor }) => taxMinor),
    legs: trip.map(({ leg }) => leg),
    legPrices: allOrNone(trip.map(({ legPrice }) => legPrice)),
    seatsLeft: counted.length > 0 ? Math.min(...counted) : undefined,
    needsPassports: false,
  };
}

function canFollow(trip: Option[], next: Option): boolean {
  const last = trip.at(-1);
  if (!last) return true;
  const gapMs = Date.parse(next.leg.flights[0]?.departsAt ?? '') - Date.parse(last.leg.flights.at(-1)?.arrivesAt ?? '');
  return next.currency === last.currency && gapMs >= MIN_TURNAROUND_MS;
}

/** Each leg is priced alone, so it is asked about alone, and trips that have a leg in common share its call. */
export async function search(api: Api, { legs, party, cabin, maxStops = Infinity }: FlightRequest) {
  const counts = { ADT: party.adults, CHD: party.childAges.length, INFT: party.infants };
  const fits = ({ leg }: Option) => leg.cabin === cabin && leg.flights.length - 1 <= maxStops;
  let trips: Option[][] = [[]];
  for (const options of await Promise.all(legs.map((market) => optionsIn(api, market, counts)))) {
    trips = trips
      .flatMap((trip) => options.filter((next) => fits(next) && canFollow(trip, next)).map((next) => [...trip, next]))
      .sort((a, b) => totalOf(a) - totalOf(b))
      .slice(0, MAX_OFFERS);
  }
  return trips.map(offerOf);
}

/** One after another, since they may share a token. */
export async function tripOf(api: Api, { handle, travellers }: Choice, asking?: Asking): Promise<Option[]> {
  const trip: Option[] = [];
  for (const part of handle.split('.')) {
    const market = marketOf(part);
    const options = market ? await optionsIn(api, market, countsOf(travellers), asking) : [];
    const option = options.find((each) => each.handle === part);
    if (!option) throw declined(GONE);
    trip.push(option);
  }
  return trip;
}

/**
 * Makes the draft, on a token that has none: a second sell would add to it. A fare that has gone since it was cached
 * is looked up once more. Only a checkout's draft holds space.
 */
export async function sell(api: Api, line: Line, choice: Choice, purpose: 'checkout' | 'browsing') {
  const { INFT: infantCount, ...seated } = countsOf(choice.travellers);
  const inventoryControl = purpose === 'checkout' ? 'HoldSpace' : 'None';
  const attempt = async (refresh: boolean) => {
    const trip = await tripOf(api, choice, { line: purpose === 'checkout' ? line : undefined, refresh });
    const keys = trip.map((option) => ({ ...option.keys, inventoryControl }));
    const currencyCode = offerOf(trip).currency.toUpperCase();
    const sale = { keys, passengers: passengersOf(seated), infantCount, currencyCode };
    return line.call('POST /v4/trip/sell', wire.booking, sale).catch(rejection);
  };
  const first = await attempt(false);
  const draft = first instanceof Rejection ? await attempt(true) : first;
  if (draft instanceof Rejection) throw declined(GONE, draft.message);
  return draft;
}
