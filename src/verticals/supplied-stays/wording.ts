import { displayMoney } from '../../core/display-money.ts';
import { localIso } from '../places/local-time.ts';
import type { Paper } from '../port.ts';
import { displayTime } from '../stays/calendar.ts';
import { paperOf } from '../stays/voucher.ts';
import type { SuppliedStay } from './stay.ts';

/** With its offset, since the hotel's clock is only presumed. */
function displayDeadline({ property }: SuppliedStay, atMs: number): string {
  const local = localIso(property.time_zone, atMs);
  return `${displayTime(local)} (UTC${local.slice(-6)})`;
}

export function refundTerms(stay: SuppliedStay): string {
  const { refunds, totalMinor, currency } = stay;
  if (refunds.length === 0) return 'Non-refundable: if you cancel, nothing comes back.';
  const steps = refunds.map(({ beforeMs, refundMinor }) => {
    const cost =
      refundMinor === totalMinor
        ? 'Free cancellation'
        : `A cancellation costs ${displayMoney(totalMinor - refundMinor, currency)}`;
    return `${cost} until ${displayDeadline(stay, beforeMs)}.`;
  });
  return [...steps, 'After that nothing comes back.'].join(' ');
}

/** Undefined where the hotel is known to collect nothing. */
export function dueTerms({ dueAtHotel: due }: SuppliedStay): string | undefined {
  if (!due) return 'The hotel has not said whether it collects fees or taxes of its own.';
  if (due.amountMinor === 0) return undefined;
  return `${displayMoney(due.amountMinor, due.currency)} more is due at the hotel. It is not in the total.`;
}

export function voucherOf(stay: SuppliedStay): Paper {
  const conditions = [dueTerms(stay), refundTerms(stay), 'Dates and names cannot be changed.', ...stay.notes];
  return paperOf(
    stay,
    conditions.flatMap((sentence) => sentence ?? []),
  );
}
