import { displayMoney } from '../../../core/display-money.ts';
import type { Platform } from '../../../platform/platform.ts';
import type { Inquiry } from '../../port.ts';
import { timetableOf } from '../catalogue/shelves.ts';
import { type Explanation, explain } from './explaining.ts';
import { type FlightOffer, offering } from './offering.ts';
import { optionsFor } from './options.ts';
import { type FlightQuery, locate } from './query.ts';
import { tripsOf, varied } from './ranking.ts';

/** How far a rough price may be above a limit and its exact price still be checked. */
const ROUGHNESS = 1.03;

export interface Page {
  skip: number;
  limit: number;
}

export interface Findings {
  /** Each with the position of the one after it, if there is one. */
  offers: (FlightOffer & { next?: number })[];
  explanation?: Explanation;
}

const OVERLAP: Explanation = {
  reason: 'legs_overlap',
  message: 'Each leg has flights, but none leaves long enough after the leg before has landed. Try a later date.',
};

export function tooDear({ shop }: Inquiry, totalMinor: number, currency = shop.priceList.currency): Explanation {
  const cheapest = displayMoney(totalMinor, currency);
  return {
    reason: 'over_max_total',
    leastMinor: totalMinor,
    message: `The cheapest is ${cheapest}. Raise max_total to ${totalMinor}, or try other dates.`,
  };
}

/** Ranks by rough prices, and prices exactly only what it shows. It reads the counters once and writes nothing. */
export async function findFlights(
  platform: Platform,
  inquiry: Inquiry,
  query: FlightQuery,
  { skip, limit }: Page,
): Promise<Findings> {
  const timetable = await timetableOf(platform.prisma, inquiry.shop);
  const { airline } = timetable;
  const { sort, maxTotalMinor = Infinity } = query;
  const legs = locate(timetable, query.legs, inquiry.nowMs);
  const { options, usedOf } = await optionsFor(timetable, inquiry, legs, query);
  const barren = legs.find((_, index) => options[index]?.length === 0);
  if (barren) return { offers: [], explanation: await explain(timetable, inquiry, barren, query) };

  const offerOf = offering(platform, inquiry, airline, query.party, usedOf);
  const [cheapest] = tripsOf(airline, options, 'price');
  const leastMinor = cheapest && offerOf(cheapest.legs)?.totalMinor;
  if (!cheapest || leastMinor === undefined) return { offers: [], explanation: OVERLAP };
  if (leastMinor > maxTotalMinor) return { offers: [], explanation: tooDear(inquiry, leastMinor) };

  const mostMinor = leastMinor > 0 ? (maxTotalMinor / leastMinor) * cheapest.roughMinor * ROUGHNESS : Infinity;
  const found = tripsOf(airline, options, sort, mostMinor);
  const offers: Findings['offers'] = [];
  let position = 0;
  for (const trip of sort === 'best' ? varied(found, cheapest) : found) {
    const offer = position >= skip ? offerOf(trip.legs) : undefined;
    position++;
    if (!offer || offer.totalMinor > maxTotalMinor) continue;
    const last = offers.at(-1);
    if (last) last.next = position - 1;
    if (offers.length === limit) break;
    offers.push(offer);
  }
  return { offers };
}
