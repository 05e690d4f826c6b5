import { formatDate } from '../../core/dates.ts';
import type { LocalTax } from '../../core/local-tax.ts';
import { stateCode } from '../../core/places.ts';
import type { Good } from '../../core/pricing.ts';
import { toPpm } from '../../shops/fields.ts';
import type { Room } from './document.ts';
import { counterOf, onNight, STAYS } from './inventory.ts';
import type { Stay } from './stay.ts';

const ACCOMMODATION_SAC = '996311';
const LOW_RATE_UP_TO_MINOR = 7500_00;
const LOW_RATE = { taxClass: 'hotel-budget', ratePpm: 50_000 };
const HIGH_RATE = { taxClass: 'hotel', ratePpm: 180_000 };

/** Above ₹7,500 a night, the higher rate falls on the whole price. */
export const gstRateAt = (nightMinor: number) => (nightMinor <= LOW_RATE_UP_TO_MINOR ? LOW_RATE : HIGH_RATE);

function taxAt({ country, state = '', taxes }: Stay['property']): LocalTax {
  return {
    components: taxes.map(({ name, percent }) => ({ name, ratePpm: toPpm(percent) })),
    gst: {
      sac: ACCOMMODATION_SAC,
      state: country === 'IN' ? stateCode(country, state) : undefined,
      followsBuyer: false,
      eInvoiced: true,
      rateAt: gstRateAt,
    },
  };
}

const ONE_OF_A_STAY = { quantity: 1, digital: true, groupId: STAYS, withdrawn: false };

/** One part for each room on that night. */
export const partsOn = ({ rooms }: Stay, night: string): string[] =>
  Array.from({ length: rooms }, (_, index) => `room${index + 1}_${night}`);

export function nightGoods(itemId: string, stay: Stay, room: Room, nights: readonly string[]): Good[] {
  const localTax = taxAt(stay.property);
  return nights.flatMap((night) =>
    partsOn(stay, night).map((part) => ({
      itemId,
      part,
      title: `${stay.property.name}, ${stay.room.name}, ${formatDate(night)}`,
      imageUrl: stay.property.image_url,
      unitMinor: stay.nightlyMinor[night] ?? 0,
      localTax,
      takes: [{ counterId: counterOf(stay.property.id, room.id, night), limit: onNight(room, 'stock', night) }],
      ...ONE_OF_A_STAY,
    })),
  );
}

/** A fee bears the GST of the night that it is for. Local taxes are on rooms that are slept in, so it bears none. */
export function feeGood(itemId: string, stay: Stay, title: string, unitMinor: number, nightMinor: number): Good {
  const rate = gstRateAt(nightMinor);
  const localTax = { components: [], gst: { ...taxAt(stay.property).gst, rateAt: () => rate } };
  return { ...ONE_OF_A_STAY, itemId, part: `fee_${rate.taxClass}`, title, unitMinor, localTax, fee: true };
}
