import { sum } from '../../core/money.ts';
import { fold } from '../../core/places.ts';
import type { Platform } from '../../platform/platform.ts';
import { onlySearches, type Shop } from '../../shops/shop.ts';
import type { Reply } from '../../suppliers/port.ts';
import type { StayRequest, StaySupply, SuppliedHotel, SuppliedRate, Vacancy } from '../../suppliers/stays.ts';
import { nearestAirport } from '../places/airports.ts';
import { kmBetween, type Point, UNKNOWN_KM } from '../places/distance.ts';
import { suggestPlaces } from '../places/suggesting.ts';
import type { Inquiry } from '../port.ts';
import { objectionToArrival } from '../stays/calendar.ts';
import { DEFAULT_RADIUS_KM } from '../stays/nearby.ts';
import { type Candidate, type Finds, noneSuits, partlyPriced, type StayQuery, suits } from '../stays/query.ts';
import { askAll, NONE_ANSWERED, type Unavailable } from '../supply.ts';
import { nightlyMinorOf, OFFER_PREFIX, sourceOf, suppliedStay, termsOf, tripPartOf } from './stay.ts';

/** Each costs a call to its supplier. */
const MAX_HOTELS = 8;
/** The rest of a search's time is left over, so that one slow hotel does not cost the others. */
const SHARE_FOR_CALLS = 0.9;

const NO_SUCH_PLACE = 'No such place is known. Give its latitude and longitude, with a radius_km.';
export const NO_ROOMS = 'No hotel there has rooms on those nights. Try other dates, or a wider radius_km.';

/** A city is known to us by its main airport, so distances from it would mislead, and are left out. */
interface Centre extends Point {
  city?: string;
}

interface Survey {
  /** With rooms free, whether or not they suit. */
  all: SuppliedHotel[];
  suitable: number;
  priced: { hotel: SuppliedHotel; rates: SuppliedRate[] }[];
}

const distanceTo = ({ at }: SuppliedHotel, centre: Centre) => (at && !centre.city ? kmBetween(centre, at) : undefined);

/** Those in the city itself, then those that the search's order would put first. */
function shortlist(vacancies: Vacancy[], centre: Centre, { sort }: StayQuery): Vacancy[] {
  const outside = ({ city }: SuppliedHotel) => Number(fold(city) !== fold(centre.city ?? city));
  const rank = (hotel: SuppliedHotel) => {
    if (sort === 'stars') return -(hotel.stars ?? 0);
    return sort === 'distance' ? (distanceTo(hotel, centre) ?? UNKNOWN_KM) : 0;
  };
  const ranked = vacancies.toSorted(
    (a, b) => outside(a.hotel) - outside(b.hotel) || rank(a.hotel) - rank(b.hotel) || a.fromMinor - b.fromMinor,
  );
  return ranked.slice(0, MAX_HOTELS);
}

async function survey(supply: StaySupply, centre: Centre, query: StayQuery, timeoutMs: number): Promise<Reply<Survey>> {
  const endsAtMs = performance.now() + timeoutMs * SHARE_FOR_CALLS;
  const { radiusKm = DEFAULT_RADIUS_KM, refundableOnly = false } = query;
  const request: StayRequest = { ...query, near: centre, radiusKm, refundableOnly };
  const found = await supply.search(request, timeoutMs);
  if (found.status !== 'answered') return found;
  const suitable = found.reply.filter(({ hotel }) => suits(query, hotel));
  const leftMs = Math.max(1, Math.round(endsAtMs - performance.now()));
  const asked = await Promise.all(
    shortlist(suitable, centre, query).map(async ({ handle, hotel }) => ({
      hotel,
      outcome: await supply.rates(handle, leftMs),
    })),
  );
  const priced = asked.flatMap(({ hotel, outcome }) =>
    outcome.status === 'answered' ? { hotel, rates: outcome.reply } : [],
  );
  const failure = asked[0]?.outcome;
  if (priced.length === 0 && failure && failure.status !== 'answered') return failure;
  return {
    status: 'answered',
    reply: { all: found.reply.map(({ hotel }) => hotel), suitable: suitable.length, priced },
  };
}

function candidatesOf(
  { shop, nowMs }: Inquiry,
  supplierId: string,
  { priced }: Survey,
  centre: Centre,
  query: StayQuery,
) {
  return priced.flatMap(({ hotel, rates }) => {
    const source = sourceOf(shop, supplierId, hotel);
    const shown = rates.filter(({ bookable }) => bookable || onlySearches(shop));
    return shown.map((rate): Candidate => {
      const stay = suppliedStay(source, rate, query, nowMs);
      return {
        stay,
        part: tripPartOf(stay),
        amenities: hotel.amenities,
        distanceKm: distanceTo(hotel, centre),
        left: rate.roomsLeft,
        currency: rate.currency,
        totalMinor: rate.totalMinor,
        nightlyMinor: nightlyMinorOf(stay),
        prefix: OFFER_PREFIX,
        terms: termsOf(supplierId, rate.handle),
        untilMs: rate.expiresAtMs,
      };
    });
  });
}

async function centreOf(platform: Platform, shop: Shop, where: StayQuery['where']) {
  if (typeof where !== 'string') return { centre: where as Centre, unavailable: [] };
  const { places, unavailable } = await suggestPlaces(platform, shop, where);
  const centre: Centre | undefined = places[0] && {
    ...places[0],
    city: places[0].kind === 'airport' ? undefined : places[0].name,
  };
  return { centre, unavailable };
}

function remarkOn(surveys: Survey[], candidates: Candidate[]): string | undefined {
  const all = surveys.flatMap((each) => each.all);
  const suitable = sum(surveys, (each) => each.suitable);
  if (candidates.length === 0) return all.length > 0 && suitable === 0 ? noneSuits(all) : NO_ROOMS;
  const priced = surveys.flatMap((each) => each.priced).length;
  return priced === suitable ? undefined : partlyPriced('Suppliers have', suitable, priced);
}

/** What each supplier has: one call for its hotels, and one for the rates of each of a few. */
export async function suppliedRooms(
  platform: Platform,
  inquiry: Inquiry,
  query: StayQuery,
): Promise<Finds & { unavailable: Unavailable[] }> {
  const { shop, nowMs } = inquiry;
  const { centre, ...placing } = await centreOf(platform, shop, query.where);
  if (!centre) return { ...placing, candidates: [], reason: NO_SUCH_PLACE };
  const objection = objectionToArrival(nearestAirport(centre)?.timeZone ?? 'UTC', query.checkIn, nowMs);
  if (objection) throw objection;
  const { answers, unavailable } = await askAll(
    platform,
    shop,
    ({ stays }, timeoutMs) => stays && survey(stays, centre, query, timeoutMs),
  );
  if (answers.length === 0) return { candidates: [], unavailable, reason: NONE_ANSWERED };
  const candidates = answers.flatMap(({ supplierId, reply }) =>
    candidatesOf(inquiry, supplierId, reply, centre, query),
  );
  return {
    candidates,
    unavailable,
    reason: remarkOn(
      answers.map(({ reply }) => reply),
      candidates,
    ),
  };
}
