import { type Ability, type CancellationRequest, type ChangeRequest, fullName } from '../../core/booking.ts';
import { formatDate } from '../../core/dates.ts';
import { sum } from '../../core/money.ts';
import type { Good } from '../../core/pricing.ts';
import { Refusal } from '../../core/refusal.ts';
import { plural } from '../../core/words.ts';
import type { Inquiry, Proposal, Standing } from '../port.ts';
import { badDates, checkLength, type Dates, nightsOf, objectionToArrival } from './calendar.ts';
import { feeGood, gstRateAt, nightGoods, partsOn } from './goods.ts';
import { countersOf, findRoomRate, nightlyMinor, type Properties, roomsLeft } from './inventory.ts';
import { deadlineOf, endsAt, hasBegun, nightsOwed, type Stay } from './stay.ts';
import { cancellationTerms, displayDates } from './voucher.ts';

const isOver = (stay: Stay, nowMs: number): boolean => nowMs >= Date.parse(endsAt(stay));

export function abilitiesOf({ booking }: Standing<Stay>, nowMs: number): Ability[] {
  if (isOver(booking, nowMs)) return [];
  return ['change_dates', 'correct_name', ...(hasBegun(booking, nowMs) ? [] : (['cancel_order'] as const))];
}

export function refuseAny(fields: Record<string, unknown[] | undefined>, advice: string): void {
  const field = Object.keys(fields).find((name) => fields[name]?.length);
  if (field) throw new Refusal('invalid', 'not_applicable', `${field} is not for a hotel stay. ${advice}`, field);
}

/** The hotel keeps the price of the nights that it is owed. That fee holds its own tax, so the rest comes back. */
export function cancel(standing: Standing<Stay>, request: CancellationRequest, nowMs: number): Proposal<Stay> {
  const { booking: stay, itemId, worthOf } = standing;
  refuseAny({ passenger_ids: request.travellerIds, leg_ids: request.legIds }, 'Cancel all of it, or change its dates.');
  const [begun, { noShow }] = [hasBegun(stay, nowMs), request];
  if (begun && !noShow) throw new Refusal('conflict', 'stay_begun', 'This stay has begun. Contact the hotel.');
  if (noShow && !begun) throw new Refusal('conflict', 'too_early', 'This stay has not begun.');
  const parts = nightsOf(stay).map((night) => partsOn(stay, night));
  const owed = parts.slice(0, nightsOwed(stay, nowMs)).flat();
  const kept = owed.map((part) => worthOf(part).netMinor).filter((netMinor) => netMinor > 0);
  const goods = [...new Set(kept.map(gstRateAt))].map((rate) => {
    const alike = kept.filter((netMinor) => gstRateAt(netMinor) === rate);
    return feeGood(itemId, stay, noShow ? 'No-show fee' : 'Cancellation fee', sum(alike, Number), alike[0] ?? 0);
  });
  const what = `the stay at ${stay.property.name}, ${displayDates(stay)}`;
  return {
    goods,
    taxIncluded: true,
    booking: { ...stay, canceled: true },
    credited: parts.flat(),
    ends: true,
    summary: noShow ? `Nobody arrived for ${what}. Its taxes are refunded.` : `Cancel ${what}.`,
  };
}

/** Nights that are owed stay where they are, and stay first. So no change can lower what canceling would cost. */
function checkMove(stay: Stay, dates: Dates, nowMs: number): void {
  checkLength(dates);
  const owed = nightsOwed(stay, nowMs);
  const moved = dates.checkIn !== stay.checkIn;
  if (owed > 0 && (moved || nightsOf(dates).length < owed)) {
    const why = stay.plan.refundable ? 'The deadline for changes has passed' : 'This rate is non-refundable';
    const message = `${why}, so the stay keeps its check-in date and at least ${plural(owed, 'night')}. Nights can be added at the end.`;
    throw new Refusal('conflict', 'change_not_allowed', message, moved ? 'check_in' : 'check_out');
  }
  const objection = moved && objectionToArrival(stay.property.time_zone, dates.checkIn, nowMs);
  if (objection) throw objection;
}

type Move = Pick<Proposal<Stay>, 'booking' | 'goods' | 'credited'>;

async function move({ booking: stay, itemId }: Standing<Stay>, dates: Dates, inquiry: Inquiry, on?: Properties) {
  checkMove(stay, dates, inquiry.nowMs);
  const nights = nightsOf(dates);
  const added = nights.filter((night) => !(night in stay.nightlyMinor));
  const rate = findRoomRate(on, [stay.property.id, stay.room.id, stay.plan.id]);
  const used = await inquiry.usedOf(rate ? countersOf(rate, added) : []);
  const full = added.find((night) => !rate || roomsLeft(rate, night, used) < stay.rooms);
  if (full) {
    const message = `${stay.room.name} is not available on ${formatDate(full)}. Try other dates.`;
    throw new Refusal('conflict', 'sold_out', message, full < stay.checkIn ? 'check_in' : 'check_out');
  }
  const priceOf = (night: string) => stay.nightlyMinor[night] ?? (rate ? nightlyMinor(rate, night) : 0);
  const booking: Stay = {
    ...stay,
    ...dates,
    nightlyMinor: Object.fromEntries(nights.map((night) => [night, priceOf(night)])),
    freeUntil: dates.checkIn === stay.checkIn ? stay.freeUntil : deadlineOf(stay, dates.checkIn, inquiry.nowMs),
  };
  const feeMinor = stay.plan.change_fee;
  const goods: Good[] = rate ? nightGoods(itemId, booking, rate.room, added) : [];
  if (feeMinor > 0) goods.push(feeGood(itemId, stay, 'Change fee', feeMinor, priceOf(dates.checkIn)));
  const dropped = nightsOf(stay).filter((night) => !nights.includes(night));
  return { booking, goods, credited: dropped.flatMap((night) => partsOn(stay, night)) };
}

function rename({ travellers }: Stay, names: ChangeRequest['names'] = []) {
  const stranger = names.findIndex(({ travellerId }) => !travellers.some(({ id }) => id === travellerId));
  if (stranger >= 0) {
    const message = `This stay's guests are ${travellers.map(({ id }) => id).join(', ')}.`;
    throw new Refusal('invalid', 'invalid_passenger', message, `names[${stranger}].passenger_id`);
  }
  const sentences: string[] = [];
  const renamed = travellers.map((guest) => {
    const name = names.findLast(({ travellerId }) => travellerId === guest.id);
    if (!name || fullName(name) === fullName(guest)) return guest;
    sentences.push(`Correct the name ${fullName(guest)} to ${fullName(name)}.`);
    return { ...guest, firstName: name.firstName, lastName: name.lastName };
  });
  return { travellers: renamed, sentences };
}

export async function change(
  standing: Standing<Stay>,
  request: ChangeRequest,
  inquiry: Inquiry,
  properties: Properties | undefined,
): Promise<Proposal<Stay>> {
  const stay = standing.booking;
  const { legs, seats, addons, removedAddons, checkIn = stay.checkIn, checkOut = stay.checkOut } = request;
  const advice = 'Send new dates as check_in and check_out, or a corrected name in names.';
  refuseAny({ legs, seats, addons, remove_addons: removedAddons }, advice);
  if (isOver(stay, inquiry.nowMs)) throw new Refusal('conflict', 'stay_over', 'This stay is over.');
  const { travellers, sentences } = rename(stay, request.names);
  const redated = checkIn !== stay.checkIn || checkOut !== stay.checkOut;
  if (!redated && sentences.length === 0) throw badDates('check_in', `Nothing would change. ${advice}`);
  const moved: Move = redated
    ? await move(standing, { checkIn, checkOut }, inquiry, properties)
    : { booking: stay, goods: [], credited: [] };
  if (stay.freeUntil && !moved.booking.freeUntil) {
    sentences.unshift(cancellationTerms(moved.booking));
  }
  if (redated) sentences.unshift(`Change the dates at ${stay.property.name} to ${displayDates(moved.booking)}.`);
  return { ...moved, taxIncluded: false, booking: { ...moved.booking, travellers }, summary: sentences.join(' ') };
}
