import type { Turn } from '../../checkout/perform.ts';
import { examinerFor } from '../../checkout/policy/checking.ts';
import type { Verdict } from '../../core/judging.ts';
import { tripPartOf } from '../../verticals/flights/booking/ticketing.ts';
import { FLIGHTS } from '../../verticals/flights/catalogue/shelves.ts';
import type { Passage } from '../../verticals/flights/model.ts';
import type { FlightOffer } from '../../verticals/flights/search/offering.ts';
import type { FlightQuery } from '../../verticals/flights/search/query.ts';
import type { Findings } from '../../verticals/flights/search/searching.ts';
import type { FlightFinder } from '../../verticals/supplied-flights/searching.ts';
import { isForeign } from '../../verticals/supply.ts';
import type { Services } from '../door.ts';
import { isFruitless, NONE_PASSES, type Page, passes, type Screening, screens, WHOLE_SEARCH } from './screening.ts';

export interface Screened extends Findings {
  offers: (Findings['offers'][number] & { verdict?: Verdict })[];
}

/** A search with each offer's verdict, and without the offers that the caller does not want to see. */
export async function screenFlights(
  services: Services,
  turn: Turn,
  { find }: FlightFinder,
  query: FlightQuery,
  page: Page,
  screening: Screening,
): Promise<Screened> {
  const examiner = await examinerFor(services, turn);
  if (!examiner) return find(query, page);
  // A policy's amounts are in the shop's currency, so it has no verdict on an offer in another.
  const isJudged = ({ supplied }: FlightOffer) => !supplied || !isForeign(turn.shop, supplied.currency);
  const judged = async (asked: FlightQuery, part: Page): Promise<Screened> => {
    const { offers, explanation } = await find(asked, part);
    const verdicts = await examiner.judgeOffers(
      offers.map(({ totalMinor, legs }) => ({ vertical: FLIGHTS, totalMinor, parts: legs.map(tripPartOf) })),
    );
    return {
      offers: offers.map((offer, index) => ({ ...offer, verdict: isJudged(offer) ? verdicts[index] : undefined })),
      explanation,
    };
  };
  if (!screens(screening)) {
    const shown = await judged(query, page);
    if (shown.offers.length > 0 && isFruitless(shown.offers)) turn.trouble = { flights: query };
    return shown;
  }

  const admits = (leg: Passage) => passes(examiner.judgePart(FLIGHTS, tripPartOf(leg)), screening);
  const found = await judged({ ...query, filters: { ...query.filters, admits } }, { ...WHOLE_SEARCH, skip: page.skip });
  const kept = found.offers.filter(({ verdict }) => verdict && passes(verdict, screening));
  const last = kept.at(-1);
  if (last) {
    last.next = undefined;
    return { offers: kept.slice(0, page.limit) };
  }
  const { explanation } = await find(query, { skip: 0, limit: 1 });
  if (!explanation && !screening.preferred_only) turn.trouble = { flights: query };
  return { offers: [], explanation: explanation ?? { reason: 'out_of_policy', message: NONE_PASSES } };
}
