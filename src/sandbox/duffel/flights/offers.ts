import { setTimeout as sleep } from 'node:timers/promises';
import type { OfferPassenger } from '@duffel/api/types';
import { z } from 'zod';
import { CABINS } from '../../../core/booking.ts';
import { sum } from '../../../core/money.ts';
import { HOUR_MS, MINUTE_MS } from '../../../platform/time.ts';
import type { Account } from '../account.ts';
import { airlineError, invalid, lookUp } from '../errors.ts';
import { newId } from '../ids.ts';
import { get, pageOf, post, type Route } from '../route.ts';
import { BRANDS, fareOf } from './fares.ts';
import type { Offered, Search } from './ledger.ts';
import { offerOf } from './objects.ts';
import { quirkOf } from './quirks.ts';
import { bagsOn, seatMapsOf } from './services.ts';
import { airportsAt, type Routing, routingsOn } from './timetable.ts';

const OFFER_LIFE_MS = 30 * MINUTE_MS;

export const wantedSlice = z.object({ origin: z.string(), destination: z.string(), departure_date: z.iso.date() });

const offerRequest = z.object({
  slices: z.tuple([wantedSlice], wantedSlice),
  // A type or an age, never both.
  passengers: z
    .array(z.union([z.strictObject({ type: z.literal('adult') }), z.strictObject({ age: z.int().min(0).max(130) })]))
    .min(1)
    .max(9),
  cabin_class: z.enum(CABINS).default('economy'),
  max_connections: z.int().min(0).max(2).default(1),
});

type OfferRequest = z.output<typeof offerRequest>;

export function routingsFor(
  account: Account,
  { origin, destination, departure_date }: z.output<typeof wantedSlice>,
): Routing[] {
  const [origins, destinations] = [airportsAt(origin), airportsAt(destination)];
  if (origins.length === 0 || destinations.length === 0 || origins.some((each) => destinations.includes(each))) {
    throw invalid('invalid_iata_code', `There can be no flight from ${origin} to ${destination}.`);
  }
  return routingsOn(origins, destinations, departure_date).filter(
    ([first]) => first.departsAtMs > account.nowMs() + 2 * HOUR_MS,
  );
}

export const follows = (later: Routing, earlier?: Routing): boolean =>
  later[0].departsAtMs > (earlier?.at(-1)?.arrivesAtMs ?? 0) + HOUR_MS;

function passengerOf(given: OfferRequest['passengers'][number]): OfferPassenger {
  const age = 'age' in given ? given.age : null;
  const type = age === null || age >= 12 ? 'adult' : age < 2 ? 'infant_without_seat' : 'child';
  return { id: newId('pas'), type, age, fare_type: null };
}

/** Each way out, with the same airline's first way on from there, in every brand. */
function offersFor(account: Account, request: OfferRequest, search: Search): Offered[] {
  const passengers = request.passengers.map(passengerOf);
  const fewest = search.quirk === 'all_connecting' ? 2 : 1;
  const [outward = [], ...onward] = request.slices.map((slice) =>
    routingsFor(account, slice).filter(({ length }) => length >= fewest && length <= request.max_connections + 1),
  );
  return outward.flatMap((first) => {
    const routings = [first];
    for (const options of onward) {
      const next = options.find((each) => each[0].carrier === first[0].carrier && follows(each, routings.at(-1)));
      if (!next) return [];
      routings.push(next);
    }
    return BRANDS.map((brand) => {
      const fare = { passengers, brand, cabin: request.cabin_class };
      const slices = routings.map((routing) => ({ id: newId('sli'), routing }));
      const fareMinor = sum(routings, (routing) => fareOf(account, routing, fare));
      const createdAtMs = account.nowMs();
      return {
        id: newId('off'),
        search,
        ...fare,
        slices,
        fareMinor,
        createdAtMs,
        expiresAtMs: createdAtMs + OFFER_LIFE_MS,
      };
    });
  });
}

export function liveOffer(account: Account, id: string): Offered {
  const offer = lookUp(account.flights.offers, id);
  if (offer.expiresAtMs <= account.nowMs()) throw airlineError('offer_expired', 'The offer has expired.');
  if (offer.search.quirk === 'offer_gone') throw airlineError('offer_no_longer_available', 'The offer has gone.');
  // A search shows what the airline last said. Any closer look asks again.
  if (offer.search.quirk === 'price_rises') {
    offer.fareMinor = sum(offer.slices, ({ routing }) => fareOf(account, routing, offer)) + account.priceOf(1_000);
  }
  return offer;
}

export const offerRoutes: Route[] = [
  post('/air/offer_requests', offerRequest, (request, { account, query }) => {
    const quirk = quirkOf(request.slices[0].origin, request.slices[0].destination);
    const search: Search = { id: newId('orq'), quirk, offers: [], booked: false };
    if (quirk !== 'no_offers' && quirk !== 'search_times_out') search.offers = offersFor(account, request, search);
    account.flights.searches.set(search.id, search);
    for (const offer of search.offers) account.flights.offers.set(offer.id, offer);
    const offers = query.return_offers === 'false' ? undefined : search.offers.map((offer) => offerOf(account, offer));
    return {
      data: {
        id: search.id,
        live_mode: false,
        created_at: account.timeIn(),
        passengers: search.offers[0]?.passengers ?? [],
        offers,
      },
      after: quirk === 'search_times_out' ? sleep(account.slowMs, undefined, { ref: false }) : undefined,
    };
  }),
  get('/air/offers', ({ account, query }) => {
    const { offers } = lookUp(account.flights.searches, query.offer_request_id ?? '');
    const sorted = query.sort === 'total_amount' ? offers.toSorted((a, b) => a.fareMinor - b.fareMinor) : offers;
    return pageOf(
      sorted.map((offer) => offerOf(account, offer)),
      query,
    );
  }),
  get('/air/offers/:id', ({ account, id, query }) => {
    const offer = liveOffer(account, id);
    const available_services = query.return_available_services === 'true' ? bagsOn(account, offer) : [];
    return { data: { ...offerOf(account, offer), available_services } };
  }),
  get('/air/seat_maps', ({ account, query }) => ({
    data: seatMapsOf(account, liveOffer(account, query.offer_id ?? '')),
  })),
];
