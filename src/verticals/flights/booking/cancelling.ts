import type { CancellationRequest } from '../../../core/booking.ts';
import { sum } from '../../../core/money.ts';
import { Refusal } from '../../../core/refusal.ts';
import type { Proposal } from '../../port.ts';
import { addonPartName } from './addons.ts';
import {
  type BookedLeg,
  type Coupon,
  type FlightBooking,
  isDisrupted,
  legNamed,
  liveLegs,
  routeOf,
  travellerNamed,
} from './booking.ts';
import { Draft } from './draft.ts';
import { partName } from './parts.ts';
import { labelOf } from './party.ts';
import { isAhead, isFree, keptOfFare, type Ticketed } from './rules.ts';
import { checkCompany } from './seats.ts';
import { displayLeg, listed } from './wording.ts';

const NO_SHOW = 'If it was not flown, ask the shop to refund its taxes and airport fees.';

/** The buyer cancels what is still to come, and the shop what has left without them. */
function legsToCancel(booking: FlightBooking, { legIds, noShow = false }: CancellationRequest, nowMs: number) {
  const fits = (leg: BookedLeg) => isAhead(leg, nowMs) !== noShow;
  const named = legIds?.map((id, index) => {
    const field = `leg_ids[${index}]`;
    const leg = legNamed(booking, id, field);
    if (fits(leg)) return leg;
    if (noShow) throw new Refusal('conflict', 'too_early', `${routeOf(leg)} has not left.`, field);
    throw new Refusal('conflict', 'too_late', `${routeOf(leg)} has already left. ${NO_SHOW}`, field);
  });
  return liveLegs(booking).filter((leg) => fits(leg) && (named?.includes(leg) ?? true));
}

/** All of it is credited and what the shop keeps is charged anew, so its taxes and airport fees come back whole. */
function surrender(draft: Draft, leg: BookedLeg, coupon: Coupon, terms: 'fare' | 'excused' | 'no_show'): void {
  const { ticketed } = draft;
  const netOf = (part: string) => ticketed.worthOf(part).netMinor;
  const fare = partName('fare', coupon, leg);
  const supplied = [
    fare,
    ...leg.flights.map((segment) => partName('seat', coupon, segment)),
    ...coupon.addons.map(({ id }) => addonPartName(id, coupon, leg)),
  ];
  draft.credited.push(...supplied, partName('fees', coupon, leg));
  if (terms === 'excused') draft.credited.push(partName('change', coupon, leg));
  if (terms === 'no_show') draft.charge('cancel', 'No-show fee', coupon, leg, sum(supplied, netOf));
  if (terms !== 'fare' || isFree(ticketed, leg)) return;
  const spentMinor = sum(coupon.addons, ({ id, refundable }) =>
    refundable ? 0 : netOf(addonPartName(id, coupon, leg)),
  );
  draft.charge('cancel', 'Cancellation fee', coupon, leg, keptOfFare(ticketed, leg, coupon, netOf(fare)));
  draft.charge('forfeit', 'Non-refundable add-ons', coupon, leg, spentMinor);
}

export function cancel(ticketed: Ticketed, request: CancellationRequest): Proposal<FlightBooking> {
  const draft = new Draft(ticketed);
  const { booking } = draft;
  const { noShow } = request;
  const named = request.travellerIds?.map((id, index) => travellerNamed(booking, id, `passenger_ids[${index}]`));
  const leaves = ({ travellerId }: Coupon) => named?.some(({ id }) => id === travellerId) ?? true;
  const legs = legsToCancel(booking, request, ticketed.nowMs).filter(({ coupons }) => coupons.some(leaves));
  if (legs.length === 0) {
    const message = noShow
      ? 'No flight of that has left, or its taxes have been refunded already.'
      : `No flight of that is still to come. ${NO_SHOW}`;
    throw new Refusal('conflict', 'nothing_to_cancel', message);
  }
  // The rest of a trip is of no use to someone who gives up a leg that the shop disrupted.
  const excused = legs.filter(isDisrupted).flatMap(({ coupons }) => coupons.map(({ travellerId }) => travellerId));
  const termsOf = ({ travellerId }: Coupon) => (excused.includes(travellerId) ? 'excused' : 'fare');
  for (const leg of legs) {
    for (const coupon of leg.coupons.filter(leaves))
      surrender(draft, leg, coupon, noShow ? 'no_show' : termsOf(coupon));
    leg.coupons = leg.coupons.filter((coupon) => !leaves(coupon));
  }
  if (!noShow) for (const leg of legs) checkCompany(booking, leg, 'passenger_ids');
  const flying = liveLegs(booking).flatMap(({ coupons }) => coupons.map(({ travellerId }) => travellerId));
  for (const traveller of booking.travellers) if (!flying.includes(traveller.id)) traveller.canceled = true;

  const ends = flying.length === 0;
  const whom = named ? ` for ${listed([...new Set(named)].map(labelOf))}` : '';
  const what = `${listed(legs.map(displayLeg))}${whom}`;
  if (noShow) draft.sentences.push(`Not flown: ${what}. The taxes and airport fees are refunded.`);
  else draft.sentences.push(ends ? 'Cancel the whole booking.' : `Cancel ${what}.`);
  return draft.propose({ taxIncluded: true, ends });
}
