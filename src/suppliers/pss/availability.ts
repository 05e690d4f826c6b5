import type { Traveller } from '../../core/booking.ts';
import { sum } from '../../core/money.ts';
import { shortHash } from '../../platform/secrets.ts';
import { SECOND_MS } from '../../platform/time.ts';
import type { FlightRequest, LegPrice, SuppliedLeg } from '../flights.ts';
import type { Account, Api, Line } from './api.ts';
import { legPriceOf } from './gst.ts';
import { notSent } from './halts.ts';
import { idOf, legOf } from './legs.ts';
import * as wire from './wire.ts';

/** Of the budget. Searches cannot spend it, so that browsing never stops a buyer from paying. */
const SHARE_FOR_CHECKOUTS = 0.2;

type Market = FlightRequest['legs'][number];

/** By the airline's passenger type. */
type Counts = Record<'ADT' | 'CHD' | 'INFT', number>;

/** One journey at one fare, for a whole party. */
export interface Option {
  /** Its market, and a hash of its flights and product. The airline's keys are too long, and change with the price. */
  handle: string;
  keys: { journeyKey: string; fareAvailabilityKey: string };
  leg: SuppliedLeg;
  currency: string;
  totalMinor: number;
  taxMinor: number;
  legPrice?: LegPrice;
  seatsLeft?: number;
}

export interface Asking {
  /** A checkout's own token. Without one, a spare is used. */
  line?: Line;
  refresh?: boolean;
}

export function countsOf(travellers: Traveller[]): Counts {
  const count = (type: Traveller['type']) => travellers.filter((traveller) => traveller.type === type).length;
  return { ADT: count('adult'), CHD: count('child'), INFT: count('infant') };
}

export const passengersOf = (counts: Partial<Counts>) => ({
  types: Object.entries(counts).flatMap(([type, count]) => (count > 0 ? [{ type, count }] : [])),
});

export function marketOf(handle: string): Market | undefined {
  const [, origin, destination, year, month, day] =
    /^([A-Z]{3})([A-Z]{3})(\d\d)(\d\d)(\d\d)[\w-]{6}$/.exec(handle) ?? [];
  return origin && destination ? { origin, destination, day: `20${year}-${month}-${day}` } : undefined;
}

function handleOf({ origin, destination, day }: Market, segments: wire.Segment[], { productClass }: wire.Fare): string {
  const what = shortHash([productClass, ...segments.map(idOf)].join(' ')).slice(0, 6);
  return `${origin}${destination}${day.replaceAll('-', '').slice(2)}${what}`;
}

export async function spend({ settings, client }: Account, forCheckout: boolean): Promise<void> {
  const { name, availability_calls_per_minute: perMinute } = settings;
  const kept = Math.ceil(perMinute * SHARE_FOR_CHECKOUTS);
  if (forCheckout && (await client.affords('checkouts', kept))) return;
  if (await client.affords('searches', perMinute - kept)) return;
  throw notSent(`This minute's budget of availability calls to ${name} is spent`);
}

/** What is kept belongs to one account at one host, in one currency. */
export function remembering<T>(
  { settings, client }: Account,
  what: unknown[],
  load: () => Promise<T>,
  refresh?: boolean,
) {
  const key = shortHash(JSON.stringify([settings.host, settings.username, client.currency, what]));
  const terms = { keepMs: settings.availability_cache_seconds * SECOND_MS, loadMs: 2 * settings.timeout_ms, refresh };
  return client.cached(key, terms, load);
}

function availabilityIn(api: Api, market: Market, counts: Counts, { line, refresh }: Asking) {
  const { origin, destination, day: beginDate } = market;
  const currencyCode = api.account.client.currency.toUpperCase();
  const query = { origin, destination, beginDate, passengers: passengersOf(counts), currencyCode };
  const ask = (on: Line) => on.call('POST /v4/availability/search/simple', wire.availability, query);
  const load = async () => {
    await spend(api.account, line !== undefined);
    return line ? ask(line) : api.onSpareToken(ask);
  };
  return remembering(api.account, [query], load, refresh);
}

/** Undefined if the fare has no price for someone in the party. */
function priceOf({ fares }: wire.Availability['faresAvailable'][string], counts: Counts, currency: string) {
  const wanted = fares.flatMap(({ passengerFares }) =>
    passengersOf(counts).types.map(({ type, count }) => ({
      count,
      fare: passengerFares.find(({ passengerType }) => passengerType === type),
    })),
  );
  if (wanted.some(({ fare }) => !fare)) return undefined;
  const total = (field: 'fareAmount' | 'discountedFare') =>
    sum(wanted, ({ count, fare }) => count * wire.minorOf(fare?.[field] ?? '0', currency));
  return { currency, totalMinor: total('fareAmount'), taxMinor: total('fareAmount') - total('discountedFare') };
}

/** All that the party could be sold in one market, on one day. */
export async function optionsIn(api: Api, market: Market, counts: Counts, asking: Asking = {}): Promise<Option[]> {
  const { results, faresAvailable, currencyCode } = await availabilityIn(api, market, counts, asking);
  const trips = results.flatMap((result) => result.trips);
  const journeys = trips.flatMap(({ journeysAvailableByMarket }) => Object.values(journeysAvailableByMarket).flat());
  const seated = counts.ADT + counts.CHD;
  return journeys.flatMap(({ journeyKey, segments, fares }) =>
    fares.flatMap(({ fareAvailabilityKey, details }) => {
      const available = faresAvailable[fareAvailabilityKey];
      const seatsLeft =
        details.length > 0 ? Math.min(...details.map((each) => Number(each.availableCount))) : undefined;
      if (!available || (seatsLeft ?? seated) < seated) return [];
      const [fare] = available.fares;
      const leg = legOf(api.account.settings, segments, fare, seated);
      const price = priceOf(available, counts, currencyCode);
      const keys = { journeyKey, fareAvailabilityKey };
      const legPrice = legPriceOf(api.account.settings, available.fares, counts, currencyCode);
      return leg && price
        ? [{ handle: handleOf(market, segments, fare), keys, leg, legPrice, seatsLeft, ...price }]
        : [];
    }),
  );
}
