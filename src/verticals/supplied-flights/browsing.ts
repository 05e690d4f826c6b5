import { Refusal } from '../../core/refusal.ts';
import type { Supplied } from '../../core/supplied.ts';
import { answered } from '../../platform/calling.ts';
import type { Platform } from '../../platform/platform.ts';
import type { AddonOnOffer, Choice, FlightSupply } from '../../suppliers/flights.ts';
import type { Reply, Supplier } from '../../suppliers/port.ts';
import { dayOf, finalOf, firstOf, invalid } from '../flights/booking/booking.ts';
import type { SeatsOnSale } from '../flights/booking/browsing.ts';
import { segmentNamed } from '../flights/booking/seats.ts';
import type { Cabin } from '../flights/model.ts';
import type { Check } from '../flights/search/checking.ts';
import type { FlightOffer } from '../flights/search/offering.ts';
import { type Offer, priceNotice, unexpired } from '../offers.ts';
import type { Inquiry } from '../port.ts';
import { askAll, askOne, isForeign, offerGone } from '../supply.ts';
import { faresOf } from './fares.ts';
import { itineraryOf, type SuppliedItinerary, ticketedOf } from './itinerary.ts';
import { flightsKeyOf } from './merging.ts';
import { bareQuote, offerFrom, readTerms, suppliedOffers, type Terms, travellersFor } from './offering.ts';

// What a buyer looks at before choosing.

const FIELD = 'offer_id';

/** An offer, a checkout of one, or its order. */
export interface Chosen {
  offerId: string;
  booking: SuppliedItinerary;
  /** The order's. */
  sold?: Supplied;
}

/** The offer as its supplier has it now. */
export async function currentOffer(platform: Platform, inquiry: Inquiry, offer: Offer, field: string) {
  inquiry.insistOnFresh();
  const terms = readTerms(offer);
  const choice = { handle: terms.handle, travellers: travellersFor(terms, [], inquiry.nowMs) };
  const ask = ({ flights }: Supplier) => flights?.offer(choice);
  const current = await askOne(platform, inquiry.shop, terms.supplierId, ask, offerGone(field));
  return { terms, current, booking: itineraryOf(terms.supplierId, current, choice.travellers) };
}

export async function viewSuppliedOffer(platform: Platform, offerId: string, inquiry: Inquiry) {
  const { shop, nowMs } = inquiry;
  const offer = unexpired(suppliedOffers(platform).read(shop.id, offerId, FIELD), nowMs, FIELD);
  const { current, booking } = await currentOffer(platform, inquiry, offer, FIELD);
  const fares = faresOf(inquiry, offerId, booking, current);
  const { goods, withGst, bar } = fares;
  return {
    offer: { ...offer, expiresAtMs: Math.min(offer.expiresAtMs, current.expiresAtMs ?? Infinity) },
    booking,
    quote: bareQuote(shop, fares, current.currency, nowMs),
    available: !bar,
    notice: isForeign(shop, current.currency) || bar ? bar?.message : priceNotice(inquiry, offer, goods, withGst),
  };
}

/** They take a search. If that fails, the check goes without them. */
async function otherFares(platform: Platform, inquiry: Inquiry, terms: Terms, offer: FlightOffer) {
  const legs = offer.legs.map((leg) => ({
    origin: firstOf(leg).origin.code,
    destination: finalOf(leg).destination.code,
    day: dayOf(leg),
  }));
  const request = { legs, party: terms.party, cabin: offer.legs[0]?.family.cabin as Cabin };
  const own = inquiry.shop.suppliers.get(terms.supplierId);
  const { answers } = await askAll(platform, inquiry.shop, (supplier, timeoutMs) =>
    supplier === own ? supplier.flights?.search(request, timeoutMs) : undefined,
  );
  const familiesOf = ({ legs }: FlightOffer) => legs.map(({ family }) => family.id).join();
  return (answers[0]?.reply ?? [])
    .filter(({ currency }) => currency === offer.supplied?.currency)
    .map((other) => offerFrom(suppliedOffers(platform), inquiry, terms, other))
    .filter((other) => flightsKeyOf(other) === flightsKeyOf(offer) && familiesOf(other) !== familiesOf(offer))
    .sort((a, b) => a.totalMinor - b.totalMinor);
}

/** Our own expiry is renewed. The supplier's cannot be. */
export async function checkSuppliedOffer(platform: Platform, inquiry: Inquiry, offerId: string): Promise<Check> {
  const offers = suppliedOffers(platform);
  const was = offers.read(inquiry.shop.id, offerId, FIELD);
  try {
    const { terms, current } = await currentOffer(platform, inquiry, was, FIELD);
    const offer = offerFrom(offers, inquiry, terms, current);
    return { offer, wasMinor: was.totalMinor, others: await otherFares(platform, inquiry, terms, offer) };
  } catch (error) {
    if (!(error instanceof Refusal) || error.passing) throw error;
    return { wasMinor: was.totalMinor, obstacle: 'Its supplier no longer offers it', others: [] };
  }
}

const NOTHING = Promise.resolve(answered([]));

/** A supplier that sells no such thing has none to list. */
function listFor<T>(
  platform: Platform,
  inquiry: Inquiry,
  { booking }: Chosen,
  ask: (flights: FlightSupply) => Promise<Reply<T[]>> | undefined,
): Promise<T[]> {
  inquiry.insistOnFresh();
  const question = ({ flights }: Supplier) => flights && (ask(flights) ?? NOTHING);
  const refuse = booking.confirmationCode ? (reason: string) => invalid('not_applicable', reason) : offerGone(FIELD);
  return askOne(platform, inquiry.shop, booking.supplierId, question, refuse);
}

function choiceOf(platform: Platform, { shop }: Inquiry, { offerId, booking }: Chosen): Choice {
  if (booking.confirmationCode) {
    throw invalid('not_applicable', "On a supplier's flight, that can be chosen here only before it is paid for.");
  }
  const { handle } = readTerms(suppliedOffers(platform).read(shop.id, offerId, FIELD));
  return { handle, travellers: booking.travellers };
}

export async function suppliedSeats(
  platform: Platform,
  inquiry: Inquiry,
  chosen: Chosen,
  segmentId: string,
): Promise<SeatsOnSale> {
  const { segment } = segmentNamed(chosen.booking, segmentId, 'segment_id');
  const choice = choiceOf(platform, inquiry, chosen);
  const seats = await listFor(platform, inquiry, chosen, (flights) => flights.seats?.(choice, segment.id));
  return {
    seats: seats.map(({ seat, priceMinor, position, exitRow }) => ({
      id: seat,
      kind: exitRow ? 'exit' : 'standard',
      position,
      priceMinor: priceMinor ?? 0,
      available: priceMinor !== undefined,
    })),
  };
}

export function suppliedAddons(platform: Platform, inquiry: Inquiry, chosen: Chosen): Promise<AddonOnOffer[]> {
  const { booking, sold } = chosen;
  if (sold) return listFor(platform, inquiry, chosen, (flights) => flights.laterAddons?.(ticketedOf(booking, sold)));
  const choice = choiceOf(platform, inquiry, chosen);
  return listFor(platform, inquiry, chosen, (flights) => flights.addons?.(choice));
}
