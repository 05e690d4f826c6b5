import type { Ability } from '../../../core/booking.ts';
import { sum } from '../../../core/money.ts';
import type { Problem } from '../../../core/quote.ts';
import { answered } from '../../../platform/calling.ts';
import { SECOND_MS } from '../../../platform/time.ts';
import type { Priced, Wanted } from '../../flights.ts';
import type { Reply } from '../../port.ts';
import type { DuffelApi } from '../api.ts';
import { bagsOn, extrasOf, pickBags, servicesOf } from './bags.ts';
import { priceHold } from './holds.ts';
import { findOffers, type Offer, readOffer, suppliedOffer } from './offers.ts';
import { asksOf, lacking, lapsOf, passengerIdsOf, placesOf } from './passengers.ts';
import { pickSeats, readSeats } from './seats.ts';
import { cabinOf, flightsOf, legsOf, routeOf, type Slice } from './slices.ts';
import type { FlightTerms, OfferTerms } from './terms.ts';

const SEARCH_AGAIN_MS = 20 * SECOND_MS;

const NO_FARE_FOR_AGES: Problem = {
  code: 'invalid',
  field: 'passengers',
  message:
    "This fare is not sold for the travellers' ages on the last leg's day. Check their dates of birth, or search again.",
};

const fareOf = ({ slices }: Offer): string =>
  JSON.stringify([flightsOf(slices).map(({ id }) => id), slices.map((each) => [cabinOf(each), each.fare_brand_name])]);

/** Where the rules are unknown, the airline's answer to a quote decides. */
function abilitiesOf(offer: Offer): Ability[] {
  const changeable = legsOf(offer).some(({ conditions }) => conditions.changeable !== false);
  return [
    ...(changeable ? (['change_dates', 'change_flights'] as const) : []),
    ...(offer.available_services.length > 0 ? (['change_addons'] as const) : []),
    'cancel_order',
  ];
}

/**
 * An offer is good only for the ages that it was searched with. A teenager searched as an adult, or a child with a
 * birthday before the flight home, needs the same fare on the same flights from a new search.
 */
async function offerFor(api: DuffelApi, id: string, { travellers }: Wanted<FlightTerms>): Promise<Reply<Offer>> {
  const chosen = await readOffer(api, id);
  if (chosen.status !== 'answered') return chosen;
  const places = placesOf(chosen.reply, travellers);
  if (places.every(({ place }) => place)) return chosen;

  const { slices } = chosen.reply;
  const maxStops = Math.max(...slices.map(({ segments }) => segments.length - 1));
  const request = { legs: slices.map(routeOf), cabin: cabinOf(slices[0] as Slice), maxStops };
  const found = await findOffers(
    api,
    request,
    places.map(({ age }) => age),
    SEARCH_AGAIN_MS,
  );
  if (found.status !== 'answered') return found.status === 'declined' ? chosen : found;
  const same = found.reply.find((each) => fareOf(each) === fareOf(chosen.reply));
  return same ? readOffer(api, same.id) : chosen;
}

export async function price(api: DuffelApi, wanted: Wanted<FlightTerms>): Promise<Reply<Priced<FlightTerms>>> {
  const { handle, travellers, contact, earlier } = wanted;
  if (earlier?.terms.kind === 'hold') return priceHold(api, wanted, earlier.terms);
  const read = await offerFor(api, earlier?.terms.kind === 'offer' ? earlier.terms.offerId : handle, wanted);
  if (read.status !== 'answered') return read;
  const offer = read.reply;
  const cabins = wanted.seats.some(({ seat }) => seat) ? await readSeats(api, offer) : answered(new Map());
  if (cabins.status !== 'answered') return cabins;

  const places = placesOf(offer, travellers);
  const passengerIds = passengerIdsOf(places);
  const { laps, problems: unaccompanied } = lapsOf(places);
  const seats = pickSeats(cabins.reply, wanted.seats, passengerIds);
  const bags = pickBags(bagsOn(offer, offer.available_services, passengerIds), wanted.addons);
  const picked = [...seats.picked, ...bags.picked];
  const { requires_instant_payment: instant, price_guarantee_expires_at: guarantee } = offer.payment_requirements;
  const terms: OfferTerms = {
    kind: 'offer',
    offerId: offer.id,
    amountMinor: offer.totalMinor + sum(picked, ({ priceMinor }) => priceMinor),
    currency: offer.currency,
    passengerIds,
    laps,
    services: servicesOf(picked),
    needsPassports: offer.passenger_identity_documents_required,
    holdable: !instant && Boolean(guarantee),
    abilities: abilitiesOf(offer),
  };
  return answered({
    terms,
    untilMs: offer.expires_at,
    offer: { ...suppliedOffer(offer), handle },
    extras: extrasOf(picked),
    problems: [
      ...(places.every(({ place }) => place) ? [] : [NO_FARE_FOR_AGES]),
      ...unaccompanied,
      ...lacking(travellers, contact),
      ...seats.problems,
      ...bags.problems,
    ],
    asks: asksOf(terms),
    abilities: terms.abilities,
  });
}
