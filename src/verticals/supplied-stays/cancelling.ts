import type { Ability, ServiceRequest } from '../../core/booking.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Supplied } from '../../core/supplied.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Inquiry, Proposal, Standing } from '../port.ts';
import { refuseAny } from '../stays/amending.ts';
import { displayDates } from '../stays/voucher.ts';
import { askOne, suppliedGood } from '../supply.ts';
import { STAY_PART, type SuppliedStay } from './stay.ts';

/** A cancellation that brings nothing back would only take the room away. */
export function abilitiesOf({ booking }: Standing<SuppliedStay>, nowMs: number): Ability[] {
  return booking.cancelable && booking.refunds.some(({ beforeMs }) => nowMs < beforeMs) ? ['cancel_order'] : [];
}

/** The buyer bears what the supplier keeps, up to what they paid, and gets the rest back. */
export async function amend(
  platform: Platform,
  { booking: stay, supplied, itemId, worthOf }: Standing<SuppliedStay>,
  request: ServiceRequest,
  inquiry: Inquiry,
): Promise<Proposal<SuppliedStay>> {
  if (request.kind === 'change' || request.noShow) {
    const message = "This stay's supplier takes no changes. It can only be canceled, while that brings a refund.";
    throw new Refusal('conflict', 'change_not_allowed', message);
  }
  refuseAny({ passenger_ids: request.travellerIds, leg_ids: request.legIds }, 'Cancel all of it.');
  inquiry.insistOnFresh();
  const booked = supplied as Supplied;
  const { refundMinor, ...quoted } = await askOne(
    platform,
    inquiry.shop,
    stay.supplierId,
    ({ stays }) => stays?.cancellation?.(booked),
    (reason) => new Refusal('conflict', 'not_cancelable', `${reason} Contact the shop.`),
  );
  const feeMinor = Math.min(stay.totalMinor - refundMinor, worthOf(STAY_PART).totalMinor);
  return {
    goods: feeMinor > 0 ? [{ ...suppliedGood(itemId, 'fee', 'Cancellation fee', feeMinor), fee: true }] : [],
    taxIncluded: false,
    booking: { ...stay, canceled: true },
    supplied: { ...booked, ...quoted },
    credited: [STAY_PART],
    ends: true,
    summary: `Cancel the stay at ${stay.property.name}, ${displayDates(stay)}.`,
  };
}
