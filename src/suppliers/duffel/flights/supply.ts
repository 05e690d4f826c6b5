import { answered } from '../../../platform/calling.ts';
import type { FlightSupply } from '../../flights.ts';
import type { BookingOutcome, Commitment, Reply } from '../../port.ts';
import { type DuffelApi, declined } from '../api.ts';
import { addonsOf, bagsOn } from './bags.ts';
import { cancelAtNoCost, confirmCancellation, findCancellation } from './cancellations.ts';
import { confirmChange, findChange } from './changes.ts';
import { findPayment, payHold } from './holds.ts';
import { addBags, findBags, listBags } from './later-bags.ts';
import { agesOf, findOffers, readOffer, suppliedOffer } from './offers.ts';
import { passengerIdsOf, placesOf } from './passengers.ts';
import { price } from './pricing.ts';
import { buy, findPurchase } from './purchases.ts';
import { readBooking, rework } from './reworking.ts';
import { readSeats, seatOnOffer } from './seats.ts';
import type { FlightTerms, OrderTerms } from './terms.ts';

const mapped = <A, B>(reply: Reply<A>, map: (answer: A) => B): Reply<B> =>
  reply.status === 'answered' ? answered(map(reply.reply)) : reply;

export const flightSupply = (api: DuffelApi): FlightSupply<FlightTerms> => ({
  search: async (request, timeoutMs) =>
    mapped(await findOffers(api, request, agesOf(request.party), timeoutMs), (offers) => offers.map(suppliedOffer)),
  offer: async ({ handle }) => mapped(await readOffer(api, handle), suppliedOffer),
  async seats({ handle }, flightId) {
    const offer = await readOffer(api, handle);
    if (offer.status !== 'answered') return offer;
    return mapped(await readSeats(api, offer.reply), (cabins) => cabins.get(flightId)?.map(seatOnOffer) ?? []);
  },
  addons: async ({ handle, travellers }) =>
    mapped(await readOffer(api, handle), (offer) => {
      // The offer's places are for the party as it was searched, whatever their ages have turned out to be.
      const searched = travellers.map(({ id, type }) => ({ id, type }));
      return addonsOf(bagsOn(offer, offer.available_services, passengerIdsOf(placesOf(offer, searched))));
    }),
  laterAddons: ({ supplied }) => listBags(api, supplied.terms as OrderTerms),
  price: (wanted) => price(api, wanted),
  rework: (booking, request, earlier) => rework(api, booking, request, earlier),
  read: (booking) => readBooking(api, booking),
});

type Step = () => Promise<BookingOutcome<FlightTerms>>;

/** Each write, beside the look-up that tells what became of it. */
export function flightWrite(api: DuffelApi, commitment: Commitment<FlightTerms>): { book: Step; find: Step } {
  const { terms } = commitment.supplied;
  switch (terms.kind) {
    case 'offer':
      return { book: () => buy(api, commitment, terms), find: () => findPurchase(api, commitment, terms) };
    case 'hold':
      return { book: () => payHold(api, terms), find: () => findPayment(api, terms) };
    case 'change':
      return { book: () => confirmChange(api, terms), find: () => findChange(api, terms) };
    case 'cancellation':
      return { book: () => confirmCancellation(api, terms), find: () => findCancellation(api, terms) };
    case 'bags':
      return { book: () => addBags(api, terms), find: () => findBags(api, terms) };
    case 'order': {
      const nothing = async () => declined('There is nothing to change.');
      return { book: nothing, find: nothing };
    }
  }
}

export const cancelFlights = (api: DuffelApi, { supplied }: Commitment): Promise<Reply<null>> =>
  cancelAtNoCost(api, supplied.reference as string);
