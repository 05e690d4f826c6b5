import { firstOf } from '../flights/booking/booking.ts';
import type { Passage } from '../flights/model.ts';
import type { Explanation } from '../flights/search/explaining.ts';
import type { FlightOffer } from '../flights/search/offering.ts';
import { includesEnough, leavesWithin } from '../flights/search/options.ts';
import type { FlightQuery, WantedLeg } from '../flights/search/query.ts';
import { inOrderOf } from '../flights/search/ranking.ts';
import { type Findings, type Page, tooDear } from '../flights/search/searching.ts';
import type { Inquiry } from '../port.ts';
import { isForeign, takesLimit } from '../supply.ts';
import { fareSlugOf } from './itinerary.ts';

interface Sources {
  own: Findings;
  supplied: readonly FlightOffer[];
  /** A supplier has not answered. */
  incomplete: boolean;
}

const UNHEARD: Explanation = {
  reason: 'unavailable',
  message: 'Nothing was found, but not every supplier gave an answer. Try again shortly.',
};
const NO_FLIGHTS: Explanation = {
  reason: 'no_flights',
  message: 'No flights were found. Try other dates or airports.',
};
const FILTERED: Explanation = {
  reason: 'filtered',
  message: 'There are flights, but none that pass the filters. Search with fewer.',
};
const INCOMPARABLE: Explanation = {
  reason: 'filtered',
  message: "There are flights, but not in this shop's currency, so max_total cannot apply. Search without it.",
};

function legSuits(leg: Passage, wanted: WantedLeg, { filters }: FlightQuery): boolean {
  const { flights, family } = leg;
  const { maxStops = Infinity, carriers, familyId = family.id } = filters;
  return (
    flights.length - 1 <= maxStops &&
    leavesWithin(wanted, firstOf(leg)) &&
    flights.every(({ carrier }) => carriers?.includes(carrier.code) ?? true) &&
    (familyId === family.id || fareSlugOf(familyId) === fareSlugOf(family.name)) &&
    includesEnough(family, filters) &&
    (filters.admits?.(leg) ?? true)
  );
}

/** A short leg of a business trip may well be flown in economy. */
const suits = ({ legs }: FlightOffer, query: FlightQuery): boolean =>
  legs.some(({ family }) => family.cabin === query.cabin) &&
  query.legs.every((wanted, index) => legs[index] && legSuits(legs[index], wanted, query));

export const flightsKeyOf = ({ legs }: FlightOffer): string =>
  legs.map(({ flights }) => flights.map(({ id }) => id).join()).join(' ');

/** As with the shop's own, the same flights from one supplier are shown once. */
function inCheapestFares(offers: readonly FlightOffer[]): FlightOffer[] {
  const cheapest = new Map<string, FlightOffer>();
  for (const offer of offers) {
    const key = `${offer.supplied?.supplierId} ${offer.supplied?.currency} ${flightsKeyOf(offer)}`;
    if (offer.totalMinor < (cheapest.get(key)?.totalMinor ?? Infinity)) cheapest.set(key, offer);
  }
  return [...cheapest.values()];
}

function whyNone(
  inquiry: Inquiry,
  { own, supplied, incomplete }: Sources,
  priced: FlightOffer[],
  suited: FlightOffer[],
) {
  const totals = priced.map(({ totalMinor }) => totalMinor).concat(own.explanation?.leastMinor ?? []);
  if (totals.length > 0) return tooDear(inquiry, Math.min(...totals), priced[0]?.supplied?.currency);
  if (supplied.length > 0) return suited.length > 0 ? INCOMPARABLE : FILTERED;
  if (incomplete) return UNHEARD;
  return own.explanation && own.explanation.reason !== 'no_route' ? own.explanation : NO_FLIGHTS;
}

/** What cannot be booked here comes last. Amounts are compared only within one currency, and a limit is in the shop's. */
export function merge(inquiry: Inquiry, sources: Sources, query: FlightQuery, { skip, limit }: Page): Findings {
  const { sort, maxTotalMinor } = query;
  const suited = inCheapestFares(sources.supplied.filter((offer) => suits(offer, query)));
  const priced = suited.filter(({ supplied }) => supplied && takesLimit(inquiry.shop, supplied.currency));
  const kept = maxTotalMinor === undefined ? suited : priced.filter(({ totalMinor }) => totalMinor <= maxTotalMinor);
  const barredIn = ({ supplied }: FlightOffer) =>
    supplied && (supplied.notBookable || isForeign(inquiry.shop, supplied.currency)) ? supplied.currency : '';
  const all = [...sources.own.offers, ...kept];
  if (all.length === 0) return { offers: [], explanation: whyNone(inquiry, sources, priced, suited) };
  const ranked = [...new Set(all.map(barredIn))].sort().flatMap((group) =>
    inOrderOf(
      all.filter((offer) => barredIn(offer) === group),
      sort,
    ),
  );
  const placed = ranked.map((offer, index) => ({ ...offer, next: index + 1 < ranked.length ? index + 1 : undefined }));
  return { offers: placed.slice(skip, skip + limit) };
}
