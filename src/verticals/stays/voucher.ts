import { fullName } from '../../core/booking.ts';
import { formatDate } from '../../core/dates.ts';
import { plural } from '../../core/words.ts';
import type { Paper } from '../port.ts';
import { daysBetween, displayTime } from './calendar.ts';
import type { Lodging, Stay } from './stay.ts';

export const displayDates = ({ checkIn, checkOut }: Lodging): string =>
  `${formatDate(checkIn)} – ${formatDate(checkOut)}`;

export const addressOf = ({ property }: Lodging): string => `${property.address}, ${property.city}`;

export function cancellationTerms({ plan, freeUntil }: Stay): string {
  const nights = plan.free_cancellation?.late_fee_nights;
  if (!nights) return 'Non-refundable: if you cancel, only the taxes come back.';
  const cost = `costs the first ${nights === 1 ? 'night' : `${nights} nights`}`;
  return freeUntil
    ? `Free cancellation until ${displayTime(freeUntil)}, hotel time. After that it ${cost}.`
    : `Free cancellation has ended for these dates. A cancellation ${cost}.`;
}

function changeTerms({ plan, freeUntil }: Stay): string {
  const fee = plan.change_fee > 0 ? ', for a fee' : '';
  if (freeUntil) return `Dates can be changed until then${fee}. Added nights are at the current rate.`;
  return `The arrival date is fixed. Nights can be added at the current rate${fee}.`;
}

type Row = [label: string, text: string];

const given = (label: string, text: string | undefined): Row[] => (text ? [[label, text]] : []);

export function paperOf(stay: Lodging, conditions: string[]): Paper {
  const { property, plan, confirmationCode: code } = stay;
  const nights = plural(daysBetween(stay.checkIn, stay.checkOut), 'night');
  const rows: Row[] = [
    ['Check-in', formatDate(stay.checkIn) + (property.check_in ? `, from ${property.check_in}` : '')],
    ['Check-out', formatDate(stay.checkOut) + (property.check_out ? `, by ${property.check_out}` : '')],
    ['Room', `${stay.rooms} × ${stay.room.name}, for ${plural(stay.guests, 'guest')}`],
    ['Rate', [plan.name, ...plan.includes].join(' · ')],
    ['Address', addressOf(stay)],
    ...given('Phone', property.phone),
  ];
  const guests = stay.travellers.flatMap((guest, index) => [
    ...given(index === 0 ? 'Lead guest' : 'Guest', fullName(guest)),
    ...given('Requests', guest.requests?.join('; ')),
  ]);
  return {
    kind: 'Hotel voucher',
    headline: `${property.name}, ${nights}`,
    sections: [{ heading: 'Stay', rows }, ...(guests.length > 0 ? [{ heading: 'Guests', rows: guests }] : [])],
    conditions: stay.canceled ? [] : conditions,
    barcodes: code && !stay.canceled ? [{ format: 'qrcode', text: code, caption: 'Show this at the front desk' }] : [],
  };
}

export const voucherOf = (stay: Stay): Paper => paperOf(stay, [cancellationTerms(stay), changeTerms(stay)]);
