import type { StaysSearchParams } from '@duffel/api/types';
import { answered } from '../../../platform/calling.ts';
import type { Commitment } from '../../port.ts';
import type { StaySupply } from '../../stays.ts';
import type { DuffelApi } from '../api.ts';
import { areaAround } from '../geography.ts';
import { bookStay, findStay, problemsWith, type StayPurchaseTerms } from './booking.ts';
import { cancelStay, findCancellation, quoteCancellation, type StayCancellationTerms } from './cancelling.ts';
import { allRates, quote, vacancies } from './objects.ts';

export type StayTerms = StayPurchaseTerms | StayCancellationTerms;

export const staySupply = (api: DuffelApi): StaySupply<StayTerms> => ({
  search({ near, radiusKm, checkIn, checkOut, rooms, adults, childAges, refundableOnly }, timeoutMs) {
    const data: StaysSearchParams = {
      check_in_date: checkIn,
      check_out_date: checkOut,
      rooms,
      guests: [
        ...Array.from({ length: adults }, () => ({ type: 'adult' as const })),
        ...childAges.map((age) => ({ type: 'child' as const, age })),
      ],
      location: areaAround(near, radiusKm),
      free_cancellation_only: refundableOnly,
    };
    return api.ask({ method: 'POST', path: '/stays/search', data, timeoutMs }, vacancies);
  },

  rates: (handle, timeoutMs) =>
    api.ask({ method: 'POST', path: `/stays/search_results/${handle}/actions/fetch_all_rates`, timeoutMs }, allRates),

  /** A quote keeps no room and costs nothing. A booking is made at its price, or not at all. */
  async price(wanted) {
    const outcome = await api.ask({ method: 'POST', path: '/stays/quotes', data: { rate_id: wanted.handle } }, quote);
    if (outcome.status !== 'answered') return outcome;
    const { quoteId, ...priced } = outcome.reply;
    const terms: StayTerms = { kind: 'stay', quoteId };
    return answered({ ...priced, terms, problems: problemsWith(wanted) });
  },

  cancellation: ({ reference = '' }) => quoteCancellation(api, reference),
});

export const isAboutStay = (commitment: Commitment<{ kind: string }>): commitment is Commitment<StayTerms> =>
  ['stay', 'stay_cancellation'].includes(commitment.supplied.terms.kind);

/** Each write, beside the look-up that tells what became of it. */
export function stayWrite(api: DuffelApi, commitment: Commitment<StayTerms>) {
  const { terms } = commitment.supplied;
  return terms.kind === 'stay'
    ? { book: () => bookStay(api, commitment, terms), find: () => findStay(api, commitment, terms) }
    : { book: () => cancelStay(api, terms), find: () => findCancellation(api, terms) };
}
