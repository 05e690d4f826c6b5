import { z } from 'zod';
import { formatDate } from '../../core/dates.ts';
import { onlySearches } from '../../shops/shop.ts';
import { MAX_ROOMS } from '../../verticals/stays/query.ts';
import { findStays, type StayOffer, sellsStays } from '../../verticals/stays/search.ts';
import { addressOf } from '../../verticals/stays/voucher.ts';
import { isSupplied } from '../../verticals/supplied-stays/stay.ts';
import { dueTerms } from '../../verticals/supplied-stays/wording.ts';
import { barToSale } from '../../verticals/supply.ts';
import { MAX_PARTY } from '../operations/fields.ts';
import { cancellationOf } from '../operations/stay-view.ts';
import { readForm } from './form.ts';
import { nextWeek, OFFERS_SHOWN, typedCount, typedDay, typedPlace } from './search-fields.ts';
import type { Search } from './search-page.ts';
import { joined } from './wording.ts';

const stayForm = z
  .object({
    place: typedPlace,
    check_in: typedDay,
    check_out: typedDay,
    adults: typedCount(MAX_PARTY),
    rooms: typedCount(MAX_ROOMS),
  })
  .refine(({ adults, rooms }) => adults >= rooms, { path: ['rooms'], message: 'Each room needs a guest.' });

function worded({ stay, offer }: StayOffer) {
  const room = joined(' · ', stay.room.name, stay.plan.name, ...stay.plan.includes);
  const details = [
    addressOf(stay),
    room,
    joined(' ', cancellationOf(stay), isSupplied(stay) ? dueTerms(stay) : undefined),
  ];
  return { parts: [{ title: stay.property.name, details }], totalMinor: offer.totalMinor };
}

export const staySearch: Search = {
  title: 'Find a hotel',
  fields: [
    { name: 'place', label: 'City or hotel' },
    { name: 'check_in', label: 'Check-in', type: 'date', half: true },
    { name: 'check_out', label: 'Check-out', type: 'date', half: true },
    { name: 'adults', label: 'Guests', numeric: true, half: true },
    { name: 'rooms', label: 'Rooms', numeric: true, half: true },
  ],
  defaults: (nowMs) => ({ check_in: nextWeek(nowMs), check_out: nextWeek(nowMs, 1), adults: '1', rooms: '1' }),
  offeredBy: (shop) => sellsStays(shop) && !onlySearches(shop),
  async find(services, inquiry, values) {
    const { place, check_in: checkIn, check_out: checkOut, adults, rooms } = readForm(stayForm, values);
    const query = { where: place, checkIn, checkOut, adults, childAges: [], rooms, sort: 'best' as const };
    const { offers, reason, unavailable } = await findStays(services, inquiry, query, { skip: 0, limit: OFFERS_SHOWN });
    const sold = offers.filter(({ stay, currency }) => !isSupplied(stay) || !barToSale(inquiry.shop, currency));
    return {
      heading: `${formatDate(checkIn)} – ${formatDate(checkOut)}`,
      offers: sold.map(worded),
      reason,
      unavailable,
    };
  },
};
