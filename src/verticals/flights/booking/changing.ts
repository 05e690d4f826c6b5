import { type AddonChoice, type ChangeRequest, fullName, type SeatChoice } from '../../../core/booking.ts';
import { Refusal } from '../../../core/refusal.ts';
import type { Proposal } from '../../port.ts';
import { type AddonSlots, addonPartName, addonSlotsOf, takeAddons } from './addons.ts';
import {
  type BookedLeg,
  type FlightBooking,
  invalid,
  legNamed,
  routeOf,
  travellerNamed,
  travellerOf,
} from './booking.ts';
import { Draft } from './draft.ts';
import { isCorrection, nameFault } from './names.ts';
import { partName } from './parts.ts';
import { labelOf } from './party.ts';
import { type Market, moveLegs } from './rebooking.ts';
import { checkOpen, correctsNamesFree, isFree, openLegs, type Ticketed } from './rules.ts';
import { countersOfSlots, seatCounterId, seatingOn, seatPart, slotsOf, takeSeats } from './seats.ts';
import { listed } from './wording.ts';

/** What a leg allows is judged as it was booked, whatever else the same change does to it. */
const asBooked = ({ ticketed }: Draft, { id }: BookedLeg): BookedLeg => legNamed(ticketed.booking, id, 'legs');

async function changeSeats(draft: Draft, choices: readonly SeatChoice[], { timetable, inquiry }: Market) {
  const { booking, ticketed } = draft;
  const slots = slotsOf(booking, choices)
    .map((slot) => ({ ...slot, old: slot.coupon.seats[slot.segment.id] }))
    .filter(({ old, seatId }) => old?.lost || (old?.id ?? null) !== seatId);
  if (slots.length === 0) return;
  for (const { leg, field } of slots) checkOpen(ticketed, asBooked(draft, leg), field);
  const own = ticketed.booking.legs.flatMap(seatingOn).map(({ segment, seat }) => seatCounterId(segment.id, seat.id));
  const usedOf = await inquiry.usedOf(countersOfSlots(slots));
  takeSeats(booking, slots, timetable, (counterId) => (own.includes(counterId) ? 0 : usedOf(counterId)));
  for (const { leg, segment, coupon, old } of slots) {
    const seat = coupon.seats[segment.id];
    if (seat) {
      if (old?.lost) seat.priceMinor = Math.min(seat.priceMinor, old.priceMinor);
      seat.priceMinor = draft.move(seatPart(leg, segment, coupon, seat), old?.priceMinor ?? 0);
    } else draft.credited.push(partName('seat', coupon, segment));
    const name = labelOf(travellerOf(booking, coupon));
    draft.sentences.push(`${seat ? `Seat ${name} in ${seat.id}` : `Give up ${name}'s seat`} on ${segment.number}.`);
  }
}

function openSlotsOf(draft: Draft, choices: readonly AddonChoice[], list: string): AddonSlots[] {
  const { booking, ticketed } = draft;
  const open = openLegs(ticketed).map(({ id }) => legNamed(booking, id, list));
  const chosen = addonSlotsOf(booking, choices, list, open.length > 0 ? open : undefined);
  for (const { slots, field } of chosen) for (const { leg } of slots) checkOpen(ticketed, asBooked(draft, leg), field);
  return chosen;
}

function removeAddons(draft: Draft, choices: readonly AddonChoice[]): void {
  for (const { id, slots, field } of openSlotsOf(draft, choices, 'remove_addons')) {
    const bought = slots.flatMap(({ leg, coupon }) =>
      coupon.addons.filter((addon) => addon.id === id).map((addon) => ({ leg, coupon, addon })),
    );
    if (bought.length === 0) throw invalid('unknown_addon', `"${id}" was not bought there. See the itinerary.`, field);
    for (const { leg, coupon, addon } of bought) {
      if (!addon.refundable && !isFree(draft.ticketed, asBooked(draft, leg))) {
        throw new Refusal('conflict', 'not_refundable', `${addon.name} on ${routeOf(leg)} cannot be refunded.`, field);
      }
      draft.credited.push(addonPartName(id, coupon, leg));
      coupon.addons = coupon.addons.filter((other) => other !== addon);
    }
    draft.sentences.push(`Remove ${bought.length} × ${bought[0]?.addon.name}.`);
  }
}

function addAddons(draft: Draft, choices: readonly AddonChoice[], { timetable }: Market): void {
  const { parts, replaced } = takeAddons(timetable.airline, openSlotsOf(draft, choices, 'addons'));
  draft.parts.push(...parts);
  draft.credited.push(...replaced);
  if (parts.length > 0) draft.sentences.push(`Add ${listed(parts.map(({ title }) => title))}.`);
}

function correctName(draft: Draft, { travellerId, ...name }: NonNullable<ChangeRequest['names']>[number], at: string) {
  const { booking, ticketed } = draft;
  const traveller = travellerNamed(booking, travellerId, `${at}.passenger_id`);
  const { firstName, lastName } = traveller;
  if (firstName === name.firstName && lastName === name.lastName) return;
  const fault = nameFault(name);
  if (fault) throw invalid('invalid', fault.message, `${at}.${fault.field}`);
  const sold = booking.namesAsSold?.[travellerId] ?? { firstName, lastName };
  if (!isCorrection(sold, name)) {
    const message = `A correction may mend up to three letters of "${fullName(sold)}", swap its parts or add a middle name. Give the whole name. For another person, cancel this passenger and book again.`;
    throw invalid('not_a_correction', message, at);
  }
  const [dearest] = openLegs(ticketed)
    .flatMap((leg) => leg.coupons.filter((each) => each.travellerId === travellerId).map((coupon) => ({ leg, coupon })))
    .sort((a, b) => b.leg.family.rules.nameCorrectionFeeMinor - a.leg.family.rules.nameCorrectionFeeMinor);
  if (!dearest) throw new Refusal('conflict', 'too_late', 'Changes to this ticket have closed.', at);
  const feeMinor = correctsNamesFree(ticketed) ? 0 : dearest.leg.family.rules.nameCorrectionFeeMinor;
  draft.charge('name', 'Name correction', dearest.coupon, dearest.leg, feeMinor);
  draft.sentences.push(`Correct ${labelOf(traveller)} to ${fullName(name)}.`);
  booking.namesAsSold = { ...booking.namesAsSold, [travellerId]: sold };
  Object.assign(traveller, { firstName: name.firstName, lastName: name.lastName });
}

export async function change(
  ticketed: Ticketed,
  request: ChangeRequest,
  market: Market,
): Promise<Proposal<FlightBooking>> {
  if (request.checkIn ?? request.checkOut) {
    const field = request.checkIn ? 'check_in' : 'check_out';
    throw invalid('not_applicable', 'That is for a hotel stay. To move a flight, give legs.', field);
  }
  const draft = new Draft(ticketed);
  await moveLegs(draft, request.legs ?? [], market);
  await changeSeats(draft, request.seats ?? [], market);
  removeAddons(draft, request.removedAddons ?? []);
  addAddons(draft, request.addons ?? [], market);
  request.names?.forEach((name, index, names) => {
    const twice = names.findIndex(({ travellerId }) => travellerId === name.travellerId) < index;
    if (twice) throw invalid('invalid', `${name.travellerId} is listed twice.`, `names[${index}].passenger_id`);
    correctName(draft, name, `names[${index}]`);
  });
  if (draft.sentences.length > 0) return draft.propose({ taxIncluded: false });
  throw invalid(
    'no_change',
    'That would change nothing. Give legs, seats, addons, remove_addons or names that differ.',
  );
}
