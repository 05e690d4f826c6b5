// The hotels that stand around any airport, and their rates. A place has the same ones at every search.
import type { Guest, StaysAccommodation, StaysAmenity, StaysRoomRate } from '@duffel/api/types';
import { portion } from '../../core/money.ts';
import { DAY_MS, isoTime } from '../../platform/time.ts';
import type { Airport } from '../../verticals/places/airports.ts';
import { instantsOf } from '../../verticals/places/local-time.ts';
import { daysBetween } from '../../verticals/stays/calendar.ts';
import type { Account } from './account.ts';
import { hashToInteger } from './ids.ts';

const NAMES = 'Alder Birch Cedar Elm Fir Hazel Juniper Larch Maple Oak Pine Rowan'.split(' ');
const AMENITIES: StaysAmenity['type'][] = ['wifi', '24_hour_front_desk', 'gym', 'pool', 'spa'];
const DEGREES_APART = 0.008;
const RESORT_FEE_CENTS = 25_00;

export const PLANS = {
  saver: { name: 'Advance purchase', percent: 88 },
  flexible: { name: 'Best flexible rate', percent: 100 },
  /** Only the guest's own card can pay for it. */
  guarantee: { name: 'Pay at the hotel', percent: 105 },
};

export type Plan = keyof typeof PLANS;

interface Visit {
  check_in_date: string;
  check_out_date: string;
  rooms: number;
  guests: Guest[];
}

/** One hotel, as one search found it. */
export interface Listing {
  airport: Airport;
  index: number;
  visit: Visit;
  expiresAtMs: number;
}

export const HOTEL_COUNT = NAMES.length;

const starsOf = (index: number): number => 2 + (index % 4);

export function accommodationOf({ airport, index }: Listing, rates: StaysRoomRate[] = []): StaysAccommodation {
  const { code, city, country, latitude, longitude } = airport;
  const stars = starsOf(index);
  return {
    id: `acc_0000${code}${index}`,
    name: `Test ${NAMES[index]} Hotel`,
    chain: index % 3 === 0 ? { id: 'chn_0000test', name: 'Duffel Hotel Group' } : null,
    rating: stars,
    amenities: AMENITIES.slice(0, stars).map((type) => ({ type, description: type })),
    check_in_information: index % 5 === 4 ? null : { check_in_after_time: '14:30', check_out_before_time: '11:30' },
    location: {
      address: { line_one: `${index + 1} Test Street`, city_name: city, postal_code: '00000', country_code: country },
      geographic_coordinates: { latitude: latitude + DEGREES_APART * (index + 1), longitude },
    },
    phone_number: '+442080160509',
    rooms: rates.length > 0 ? [{ name: 'Double room', rates }] : [],
    brand: null,
    email: null,
    key_collection: null,
    ratings: null,
    review_count: null,
    review_score: null,
    supported_loyalty_programme: null,
  };
}

/** All of it until 18:00 three days before arrival, and half until 18:00 on the day before. */
function timelineOf({ airport, visit }: Listing, totalMinor: number, account: Account) {
  const eveningMs = Date.parse(`${visit.check_in_date}T18:00Z`);
  const step = (days: number, refundMinor: number) => ({
    before: isoTime(instantsOf(airport.timeZone, eveningMs - days * DAY_MS)[0]),
    refund_amount: account.decimal(refundMinor),
    currency: account.currency,
  });
  return [step(3, totalMinor), step(1, portion(totalMinor, 1, 2))];
}

/** At today's price. A hotel of four stars or more also collects a fee of its own. */
export function rateOf(id: string, listing: Listing, plan: Plan, account: Account): StaysRoomRate {
  const { airport, index, visit } = listing;
  const { currency, stays } = account;
  const roomNights = visit.rooms * daysBetween(visit.check_in_date, visit.check_out_date);
  const nightCents = starsOf(index) * 40_00 + hashToInteger(airport.code + index, 30_00) + stays.surchargeCents;
  const baseMinor = account.priceOf(portion(nightCents * roomNights, PLANS[plan].percent, 100));
  const taxMinor = portion(baseMinor, 12, 100);
  const dueCents = starsOf(index) >= 4 ? RESORT_FEE_CENTS * roomNights : 0;
  return {
    id,
    name: PLANS[plan].name,
    base_amount: account.decimal(baseMinor),
    base_currency: currency,
    tax_amount: account.decimal(taxMinor),
    tax_currency: currency,
    fee_amount: null,
    fee_currency: currency,
    total_amount: account.decimal(baseMinor + taxMinor),
    total_currency: currency,
    due_at_accommodation_amount: index % 5 === 4 ? null : account.decimal(account.priceOf(dueCents)),
    due_at_accommodation_currency: currency,
    board_type: plan === 'flexible' ? 'breakfast' : 'room_only',
    cancellation_timeline: plan === 'saver' ? [] : timelineOf(listing, baseMinor + taxMinor, account),
    conditions: [{ title: 'Check-in', description: 'The lead guest must show a photo ID.' }],
    payment_type: plan === 'guarantee' ? 'guarantee' : 'pay_now',
    available_payment_methods: plan === 'guarantee' ? ['card'] : ['balance', 'card'],
    quantity_available: stays.soldOut ? 0 : 3 + index,
    expires_at: isoTime(listing.expiresAtMs),
    source: 'duffel_hotel_group',
    loyalty_programme_required: false,
    supported_loyalty_programme: null,
    estimated_commission_amount: null,
    estimated_commission_currency: null,
    code: null,
    description: null,
  };
}
