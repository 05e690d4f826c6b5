import type { StaysBooking, StaysRoomRate } from '@duffel/api/types';
import { z } from 'zod';
import { isoTime, MINUTE_MS } from '../../platform/time.ts';
import { kmBetween, type Point } from '../../verticals/places/distance.ts';
import type { Account } from './account.ts';
import { airportIn, area } from './areas.ts';
import { invalid, invalidState, lookUp } from './errors.ts';
import { accommodationOf, HOTEL_COUNT, type Listing, PLANS, type Plan, rateOf } from './hotels.ts';
import { hashToInteger, newId } from './ids.ts';
import { get, pageOf, post, type Route } from './route.ts';

const LIFETIME_MS = 30 * MINUTE_MS;

const guest = z.union([
  z.object({ type: z.literal('adult') }),
  z.object({ type: z.literal('child'), age: z.int().min(0).max(17) }),
]);

const search = z
  .object({
    check_in_date: z.iso.date(),
    check_out_date: z.iso.date(),
    rooms: z.int().min(1),
    guests: z.array(guest).min(1),
    location: area,
    free_cancellation_only: z.boolean().optional(),
  })
  .refine((asked) => asked.check_out_date > asked.check_in_date, { path: ['check_out_date'] });

const order = z.object({
  quote_id: z.string(),
  guests: z.array(z.object({ given_name: z.string().min(1), family_name: z.string().min(1) })).min(1),
  email: z.email(),
  phone_number: z.e164(),
  accommodation_special_requests: z.string().optional(),
  metadata: z.record(z.string(), z.string()).optional(),
});

const nothing = z.object({});

const ACCEPTED = { status: 202, data: { message: 'The booking is being made.' } };

function stillOnSale(listing: Listing, account: Account): Listing {
  if (account.nowMs() < listing.expiresAtMs && !account.stays.soldOut) return listing;
  throw invalidState('rate_unavailable', 'The rate is no longer available.');
}

/** A search says what each hotel's cheapest rate costs, and nothing else about its rates. */
function resultOf(id: string, listing: Listing, account: Account, rates?: StaysRoomRate[], cheapest: Plan = 'saver') {
  return {
    id,
    ...listing.visit,
    accommodation: accommodationOf(listing, rates),
    cheapest_rate_total_amount: rateOf('', listing, cheapest, account).total_amount,
    cheapest_rate_currency: account.currency,
    expires_at: isoTime(listing.expiresAtMs),
  };
}

const searching: Route[] = [
  post('/stays/search', search, ({ location, free_cancellation_only, ...visit }, { account }) => {
    const airport = airportIn(location);
    const expiresAtMs = account.nowMs() + LIFETIME_MS;
    const listings = airport
      ? Array.from({ length: HOTEL_COUNT }, (_, index) => ({ airport, index, visit, expiresAtMs }))
      : [];
    const results = listings.flatMap((listing) => {
      const at = accommodationOf(listing).location.geographic_coordinates as Point;
      if (kmBetween(at, location.geographic_coordinates) > location.radius) return [];
      const id = newId('srr');
      account.stays.results.set(id, listing);
      return resultOf(id, listing, account, [], free_cancellation_only ? 'flexible' : 'saver');
    });
    return { data: { results, created_at: account.timeIn() } };
  }),

  post('/stays/search_results/:id/actions/fetch_all_rates', nothing, (_data, { account, id }) => {
    const listing = lookUp(account.stays.results, id);
    const rates = (Object.keys(PLANS) as Plan[]).map((plan) => {
      const rateId = newId('rat');
      account.stays.rates.set(rateId, { listing, plan });
      return rateOf(rateId, listing, plan, account);
    });
    return { data: resultOf(id, listing, account, account.stays.soldOut ? [] : rates) };
  }),

  post('/stays/quotes', z.object({ rate_id: z.string() }), ({ rate_id }, { account }) => {
    const { listing, plan } = lookUp(account.stays.rates, rate_id);
    const rate = rateOf(rate_id, stillOnSale(listing, account), plan, account);
    const id = newId('quo');
    account.stays.quotes.set(id, { listing, rate });
    const price = Object.entries(rate).filter(([field]) => /^(total|base|tax|fee|due)_/.test(field));
    return {
      data: { id, ...listing.visit, ...Object.fromEntries(price), accommodation: accommodationOf(listing, [rate]) },
    };
  }),
];

const booking: Route[] = [
  // Nothing stops a quote from being booked twice.
  post('/stays/bookings', order, ({ quote_id, metadata = null, ...given }, { account, leavePending }) => {
    const { listing, rate } = lookUp(account.stays.quotes, quote_id);
    if (!rate.available_payment_methods.includes('balance')) throw invalid('validation_required', 'It needs a card.');
    const id = newId('bok');
    if (leavePending && account.stays.failsLate) {
      void account.later(account.slowMs, () => account.emit('stays.booking_creation_failed', id, { quote_id }));
      return ACCEPTED;
    }
    const made = {
      id,
      ...stillOnSale(listing, account).visit,
      ...given,
      metadata,
      status: 'confirmed',
      reference: `HT${hashToInteger(id, 36 ** 6)
        .toString(36)
        .toUpperCase()}`,
      confirmed_at: account.timeIn(),
      cancelled_at: null as string | null,
      accommodation: accommodationOf(listing, [rate]),
    } as StaysBooking;
    const listedFromMs = leavePending ? account.nowMs() + account.slowMs : 0;
    const paidMinor = account.minor(rate.total_amount);
    const booked = { booking: made, paidMinor, refundedMinor: 0, listedFromMs };
    account.stays.bookings.set(id, booked);
    void account.later(leavePending ? account.slowMs : 0, () => {
      booked.listedFromMs = 0;
      account.emit('stays.booking.created', id, { id, quote_id });
    });
    return leavePending ? ACCEPTED : { data: made };
  }),

  get('/stays/bookings', ({ account, query }) => {
    const listed = [...account.stays.bookings.values()].filter(({ listedFromMs }) => account.nowMs() >= listedFromMs);
    return pageOf(listed.map((each) => each.booking).reverse(), query);
  }),

  get('/stays/bookings/:id', ({ account, id }) => ({ data: lookUp(account.stays.bookings, id).booking })),

  // There is no quote for it: it cancels at once, for whatever the timeline then gives, even nothing.
  post('/stays/bookings/:id/actions/cancel', nothing, (_data, { account, id }) => {
    const booked = lookUp(account.stays.bookings, id);
    if (booked.booking.cancelled_at) throw invalidState('already_cancelled', 'The booking is already cancelled.');
    const timeline = booked.booking.accommodation.rooms[0]?.rates[0]?.cancellation_timeline;
    const step = timeline?.find(({ before }) => account.nowMs() < Date.parse(before));
    booked.refundedMinor = step ? account.minor(step.refund_amount) : 0;
    booked.booking = { ...booked.booking, status: 'cancelled', cancelled_at: account.timeIn() };
    return { data: booked.booking };
  }),
];

export const stayRoutes = [...searching, ...booking];
