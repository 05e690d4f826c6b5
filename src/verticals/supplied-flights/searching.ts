import { LRUCache } from 'lru-cache';
import type { Platform } from '../../platform/platform.ts';
import { MINUTE_MS } from '../../platform/time.ts';
import type { FlightRequest } from '../../suppliers/flights.ts';
import { firstOf } from '../flights/booking/booking.ts';
import { sellsFlights, timetableOf } from '../flights/catalogue/shelves.ts';
import type { FlightOffer } from '../flights/search/offering.ts';
import { type FlightQuery, locate, type Network } from '../flights/search/query.ts';
import { type Findings, findFlights, type Page } from '../flights/search/searching.ts';
import type { Inquiry } from '../port.ts';
import { askAll, type Unavailable } from '../supply.ts';
import { merge } from './merging.ts';
import { offerFrom, suppliedOffers } from './offering.ts';
import { hasSuppliedFlights } from './selling.ts';

const NO_NETWORK: Network = { schedule: { served: new Set() }, airline: { airports: new Map() } };
const EVERYTHING: Page = { skip: 0, limit: Infinity };

interface Supply {
  offers: FlightOffer[];
  unavailable: Unavailable[];
}

// For a search's later pages only. A supplier may sell an offer just once, so no two searches are given the same.
const remembered = new LRUCache<string, Supply>({
  maxSize: 20_000,
  sizeCalculation: ({ offers }) => offers.length + 1,
  ttl: 5 * MINUTE_MS,
});

/** One trip's flights. The suppliers are asked once, however often they are then sifted. */
export interface FlightFinder {
  find(query: FlightQuery, page: Page): Promise<Findings>;
  unavailable?: Unavailable[];
}

/** Whose search it is, and whether they have had its first page. */
interface Reader {
  id: string;
  paging: boolean;
}

async function supplyFor(platform: Platform, inquiry: Inquiry, request: FlightRequest, reader?: Reader) {
  const { shop, nowMs } = inquiry;
  const key = JSON.stringify([shop.id, shop.version, reader?.id, request]);
  const known = reader?.paging ? remembered.get(key) : undefined;
  if (known?.offers.every(({ expiresAtMs }) => nowMs < expiresAtMs)) return known;
  const { answers, unavailable } = await askAll(platform, shop, ({ flights }, ms) => flights?.search(request, ms));
  const sealer = suppliedOffers(platform);
  const offers = answers
    .flatMap(({ supplierId, reply }) =>
      reply.map((offer) => offerFrom(sealer, inquiry, { supplierId, party: request.party }, offer)),
    )
    .filter(({ legs: [first] }) => first && nowMs < firstOf(first).departsAtMs);
  if (reader) remembered.set(key, { offers, unavailable });
  return { offers, unavailable };
}

export async function flightFinder(
  platform: Platform,
  inquiry: Inquiry,
  { legs: wanted, party, cabin, filters }: FlightQuery,
  reader?: Reader,
): Promise<FlightFinder> {
  const { shop, nowMs } = inquiry;
  if (!hasSuppliedFlights(shop)) return { find: (query, page) => findFlights(platform, inquiry, query, page) };
  inquiry.insistOnFresh();
  const network = sellsFlights(shop) ? await timetableOf(platform.prisma, shop) : NO_NETWORK;
  const legs = locate(network, wanted, nowMs).map(({ codes, day }) => ({ ...codes, day }));
  const request = { legs, party, cabin, maxStops: filters.maxStops };
  const { offers, unavailable } = await supplyFor(platform, inquiry, request, reader);
  return {
    unavailable,
    async find(query, page) {
      const own = sellsFlights(shop) ? await findFlights(platform, inquiry, query, EVERYTHING) : { offers: [] };
      return merge(inquiry, { own, supplied: offers, incomplete: unavailable.length > 0 }, query, page);
    },
  };
}
