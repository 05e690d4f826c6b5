import type { SeatChoice, Traveller, Wishes } from '../../core/booking.ts';
import type { Basket } from '../../core/pricing.ts';
import type { Problem } from '../../core/quote.ts';
import { Refusal } from '../../core/refusal.ts';
import { contactOf, type Intent } from '../../core/session.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Priced, Wanted } from '../../suppliers/flights.ts';
import { travellerNamed } from '../flights/booking/booking.ts';
import { partyProblems } from '../flights/booking/party.ts';
import { slotsOf } from '../flights/booking/seats.ts';
import { type Offer, priceNotice } from '../offers.ts';
import type { Inquiry } from '../port.ts';
import { askOne, barToSale, offerGone } from '../supply.ts';
import { faresOf } from './fares.ts';
import { takeExtras } from './goods.ts';
import { itineraryOf, legOf, type SuppliedItinerary } from './itinerary.ts';
import { hasSeat } from './losses.ts';
import { readTerms, travellersFor } from './offering.ts';

/** What the booking itself shows to be wrong is refused before the supplier hears of it. */
function checkWishes({ seats = [], addons = [] }: Wishes, travellers: Traveller[], shown?: SuppliedItinerary): void {
  for (const [index, { travellerId }] of addons.entries()) {
    if (travellerId) travellerNamed({ travellers }, travellerId, `addons[${index}].passenger_id`);
  }
  const legs = shown?.legs.map((leg) => legOf(leg, leg.id, shown.currency, travellers));
  if (shown && legs) slotsOf({ ...shown, travellers, legs }, seats);
}

/** Seats are chosen all or none. One that is lost later is a problem of the quote instead. */
function checkNewSeats(seats: SeatChoice[], booking: SuppliedItinerary, shown: SuppliedItinerary, problems: Problem[]) {
  const problem = problems.find(({ field }) => field.startsWith('seats'));
  const index = seats.findIndex(
    (choice) => choice.seat && !choice.earlier && !hasSeat(shown, choice) && !hasSeat(booking, choice),
  );
  if (!problem || index < 0) return;
  throw new Refusal('conflict', 'seat_taken', `${problem.message} No seat was changed.`, `seats[${index}].seat`);
}

/** Nothing is said twice, and a seat or a bag that has gone does not make the flight sold out. */
function problemsOf(booking: SuppliedItinerary, theirs: readonly Problem[]): Problem[] {
  const ours = partyProblems(booking);
  const isNew = ({ field, code }: Problem) =>
    !ours.some((known) => field.startsWith(known.field)) && !(field.endsWith('.email') && code === 'missing');
  const mendable = (problem: Problem): Problem =>
    /^(seats|addons)/.test(problem.field) ? { ...problem, code: 'invalid' } : problem;
  return [...ours, ...theirs.filter(isNew).map(mendable)];
}

function bookingFrom(supplierId: string, { offer, asks, abilities }: Priced<unknown>, travellers: Traveller[]) {
  const bare = itineraryOf(supplierId, offer, travellers);
  return { ...bare, asks: [...new Set([...bare.asks, ...asks])], abilities };
}

export async function basketOf(platform: Platform, offer: Offer, intent: Intent, inquiry: Inquiry): Promise<Basket> {
  inquiry.insistOnFresh();
  const { shop, sessionId = '', nowMs } = inquiry;
  const { wishes = {} } = intent;
  const { supplierId, handle, currency, ...party } = readTerms(offer);
  const { keepsPlaces: placesKept, statesGst } = shop.suppliers.get(supplierId)?.flights ?? {};
  const bar = barToSale(shop, currency, { statesGst });
  if (bar) throw bar;
  const last = inquiry.shown?.lines[0]?.itemId === offer.id ? inquiry.shown : undefined;
  const shown = last?.booking as SuppliedItinerary | undefined;
  const wanted: Wanted<unknown> = {
    handle,
    travellers: travellersFor(party, wishes.travellers ?? [], nowMs),
    sessionId,
    seats: wishes.seats ?? [],
    addons: wishes.addons ?? [],
    contact: contactOf({ intent }),
    earlier: last?.supplied,
  };
  checkWishes(wishes, wanted.travellers, shown);

  if (placesKept) await inquiry.checkRoomToHold?.(wanted.travellers.length);
  const refuse = offerGone('items[0].id');
  const priced = await askOne(platform, shop, supplierId, ({ flights }) => flights?.price(wanted), refuse);
  if (priced.offer.currency !== currency) throw refuse('The offer is now in another currency.');
  const booking = bookingFrom(supplierId, priced, wanted.travellers);
  const fares = faresOf(inquiry, offer.id, booking, priced.offer);
  if (fares.bar) throw fares.bar;
  const extras = takeExtras(offer.id, booking, priced.extras, fares.withGst);
  if (shown) checkNewSeats(wanted.seats, booking, shown, priced.problems);
  return {
    goods: [...fares.goods, ...extras],
    taxIncluded: fares.withGst,
    booking,
    problems: problemsOf(booking, priced.problems),
    notice: priceNotice(inquiry, offer, fares.goods, fares.withGst),
    placesKept,
    supplied: { supplierId, terms: priced.terms, untilMs: priced.untilMs },
  };
}
