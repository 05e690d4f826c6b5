import type { Ability, CancellationRequest, ChangeRequest, ServiceRequest } from '../../core/booking.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Platform } from '../../platform/platform.ts';
import { dayOf, invalid, legNamed, liveLegs, routeOf, travellerNamed } from '../flights/booking/booking.ts';
import type { Move } from '../flights/booking/rebooking.ts';
import { isAhead } from '../flights/booking/rules.ts';
import type { Inquiry } from '../port.ts';
import { currentOffer } from './browsing.ts';
import type { SuppliedItinerary } from './itinerary.ts';
import { readTerms, suppliedOffers } from './offering.ts';

/** A supplier's quote says nothing of names, of seats given up or of who would be left, so those are not offered. */
const CARRIED_OUT: readonly Ability[] = ['change_dates', 'change_flights', 'change_addons', 'cancel_order'];

export function abilitiesOf(booking: SuppliedItinerary, nowMs: number): Ability[] {
  const ahead = liveLegs(booking).some((leg) => isAhead(leg, nowMs));
  return ahead ? CARRIED_OUT.filter((ability) => booking.abilities.includes(ability)) : [];
}

function refusalOf(able: readonly Ability[], field?: string): Refusal {
  const offered = able.length > 0 ? `It offers only ${able.join(', ')}.` : 'It offers no changes now.';
  return new Refusal('conflict', 'not_supported', `This order cannot do that here. ${offered} Ask the shop.`, field);
}

/** A list that names everyone, or every leg, asks for no less than the whole. */
function wholeCancellation(booking: SuppliedItinerary, request: CancellationRequest, able: Ability[]): ServiceRequest {
  const people = request.travellerIds?.map((id, index) => travellerNamed(booking, id, `passenger_ids[${index}]`));
  const legs = request.legIds?.map((id, index) => legNamed(booking, id, `leg_ids[${index}]`));
  if (people && new Set(people).size < booking.travellers.length) throw refusalOf(able, 'passenger_ids');
  if (legs && new Set(legs).size < booking.legs.length) throw refusalOf(able, 'leg_ids');
  if (request.noShow || !able.includes('cancel_order')) throw refusalOf(able);
  return { kind: 'cancellation' };
}

function checkChange(booking: SuppliedItinerary, request: ChangeRequest, able: Ability[], nowMs: number): void {
  const { legs = [], seats, addons, removedAddons, names, checkIn, checkOut } = request;
  const asked: [field: string, given: unknown, ability?: Ability][] = [
    ['legs', legs.some(({ offerId, flightNumbers }) => offerId ?? flightNumbers), 'change_flights'],
    ['legs', legs.some(({ offerId, flightNumbers }) => !offerId && !flightNumbers), 'change_dates'],
    ['seats', seats?.length],
    ['addons', addons?.length, 'change_addons'],
    ['remove_addons', removedAddons?.length],
    ['names', names?.length],
    [checkIn ? 'check_in' : 'check_out', checkIn ?? checkOut],
  ];
  const [field] = asked.find(([, given, ability]) => given && !(ability && able.includes(ability))) ?? [];
  if (field) throw refusalOf(able, field);
  if (!asked.some(([, given]) => given)) throw invalid('nothing_to_change', 'Say what is to change.');
  for (const [index, { legId }] of legs.entries()) {
    const at = `legs[${index}].leg_id`;
    const leg = legNamed(booking, legId, at);
    if (!isAhead(leg, nowMs)) throw new Refusal('conflict', 'too_late', `${routeOf(leg)} has already left.`, at);
    if (legs.findIndex((other) => other.legId === legId) < index)
      throw invalid('invalid', `${legId} is named twice.`, at);
  }
}

/** An offer's id is ours, so the supplier is told its day and its flights. */
async function spelledOut(platform: Platform, inquiry: Inquiry, booking: SuppliedItinerary, move: Move, at: string) {
  const { legId, offerId, date, flightNumbers } = move;
  const leg = legNamed(booking, legId, `${at}.leg_id`);
  if (!offerId) {
    if (date ?? flightNumbers) return { legId, date: date ?? dayOf(leg), flightNumbers };
    throw invalid('missing', 'Give an offer_id or a departure_date for the leg.', at);
  }
  const field = `${at}.offer_id`;
  const offers = suppliedOffers(platform);
  const offer = offers.recognises(offerId) ? offers.read(inquiry.shop.id, offerId, field) : undefined;
  const same = offer && readTerms(offer).supplierId === booking.supplierId;
  const [next, another] = same ? (await currentOffer(platform, inquiry, offer, field)).booking.legs : [];
  if (!next || another || routeOf(next) !== routeOf(leg)) {
    throw invalid(
      'invalid',
      `Give a one-way offer for ${routeOf(leg)} whose supplier is ${booking.supplierId}.`,
      field,
    );
  }
  return { legId, date: dayOf(next), flightNumbers: next.flights.map(({ number }) => number) };
}

/** Refuses what the order does not offer, and answers the rest as its supplier can read it. */
export async function requestFor(
  platform: Platform,
  inquiry: Inquiry,
  booking: SuppliedItinerary,
  request: ServiceRequest,
): Promise<ServiceRequest> {
  const able = abilitiesOf(booking, inquiry.nowMs);
  if (request.kind === 'cancellation') return wholeCancellation(booking, request, able);
  checkChange(booking, request, able, inquiry.nowMs);
  const moves = request.legs?.map((move, index) => spelledOut(platform, inquiry, booking, move, `legs[${index}]`));
  return { ...request, legs: moves && (await Promise.all(moves)) };
}
