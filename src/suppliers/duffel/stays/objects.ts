// Duffel's hotels, rates, quotes and bookings, read as the port's.
import { z } from 'zod';
import { sum } from '../../../core/money.ts';
import type { SuppliedHotel, SuppliedRate, Vacancy, Visit } from '../../stays.ts';
import { count, currencyCode, instant, minorOf, readable } from '../amounts.ts';
import { point } from '../geography.ts';

const BOARDS: Record<string, string> = {
  breakfast: 'Breakfast',
  half_board: 'Half board',
  full_board: 'Full board',
  all_inclusive: 'All inclusive',
};

/** A detail that is missing or odd is unknown, and does not cost the hotel its place. No price is read this way. */
const ifKnown = <T>(detail: z.ZodType<T>) => detail.optional().catch(undefined);

const id = z.string().regex(/^\w{1,100}$/);
const named = ifKnown(z.object({ name: z.string() }));
const clockTime = ifKnown(
  z
    .string()
    .regex(/^([01]\d|2[0-3]):[0-5]\d/)
    .transform((time) => time.slice(0, 5)),
);

const hotel = z
  .object({
    id,
    name: z.string(),
    chain: named,
    rating: ifKnown(count),
    phone_number: ifKnown(z.string()),
    photos: ifKnown(z.array(z.object({ url: z.url({ protocol: /^https$/ }) }))),
    amenities: ifKnown(z.array(z.object({ type: z.string() }))),
    check_in_information: ifKnown(z.object({ check_in_after_time: clockTime, check_out_before_time: clockTime })),
    location: z.object({
      address: z.object({ line_one: z.string(), city_name: z.string(), country_code: z.string() }),
      geographic_coordinates: ifKnown(point),
    }),
  })
  .transform(
    ({ location: { address, geographic_coordinates }, check_in_information: times, ...found }): SuppliedHotel => ({
      id: found.id,
      name: found.name,
      chain: found.chain?.name,
      stars: found.rating,
      address: address.line_one,
      city: address.city_name,
      country: address.country_code,
      at: geographic_coordinates,
      phone: found.phone_number,
      imageUrl: found.photos?.[0]?.url,
      amenities: found.amenities?.map(({ type }) => type.replaceAll('_', ' ')) ?? [],
      checkInFrom: times?.check_in_after_time,
      checkOutBy: times?.check_out_before_time,
    }),
  );

const optionalCurrency = currencyCode.nullish();

/** A rate and a quote state their price in the same fields. */
const price = z
  .object({
    total_amount: z.string(),
    total_currency: currencyCode,
    tax_amount: z.string().nullish(),
    tax_currency: optionalCurrency,
    fee_amount: z.string().nullish(),
    fee_currency: optionalCurrency,
    due_at_accommodation_amount: z.string().nullish(),
    due_at_accommodation_currency: optionalCurrency,
  })
  .transform(({ total_currency: currency, ...found }, context) => {
    const totalMinor = minorOf(found.total_amount, currency, context);
    const levies = [
      found.tax_currency === currency && found.tax_amount,
      found.fee_currency === currency && found.fee_amount,
    ];
    const taxMinor = sum(levies, (amount) => (amount ? minorOf(amount, currency, context) : 0));
    if (!(totalMinor > 0 && taxMinor >= 0 && taxMinor <= totalMinor)) context.addIssue('The price does not add up');
    const [due, dueIn] = [found.due_at_accommodation_amount, found.due_at_accommodation_currency];
    const dueAtHotel = due && dueIn ? { amountMinor: minorOf(due, dueIn, context), currency: dueIn } : undefined;
    return { currency, totalMinor, taxMinor, dueAtHotel };
  });

/** Several readings of one object, each of which must succeed. */
const both = <A, B>(first: z.ZodType<A>, second: z.ZodType<B>) =>
  z
    .unknown()
    .transform((found): unknown => [found, found])
    .pipe(z.tuple([first, second]));

const refundStep = z
  .object({ before: instant, refund_amount: z.string(), currency: currencyCode })
  .transform(({ before, refund_amount, currency }, context) => ({
    beforeMs: before,
    refundMinor: minorOf(refund_amount, currency, context),
    currency,
  }));

const conditions = z.object({
  id,
  name: ifKnown(z.string()),
  board_type: ifKnown(z.string()),
  payment_type: z.string(),
  available_payment_methods: z.array(z.string()),
  loyalty_programme_required: ifKnown(z.boolean()),
  cancellation_timeline: ifKnown(z.array(refundStep)),
  conditions: ifKnown(z.array(z.object({ title: z.string(), description: z.string().nullish() }))),
  quantity_available: ifKnown(count),
  expires_at: ifKnown(instant),
});

const rate = both(price, conditions).transform(([priced, found]): Omit<SuppliedRate, 'room'> => {
  const steps = found.cancellation_timeline ?? [];
  const believable = steps.every((step) => step.currency === priced.currency && step.refundMinor <= priced.totalMinor);
  const board = BOARDS[found.board_type ?? ''];
  return {
    ...priced,
    handle: found.id,
    name: found.name,
    includes: board ? [board] : [],
    refunds: (believable ? steps : [])
      .filter(({ refundMinor }) => refundMinor > 0)
      .map(({ beforeMs, refundMinor }) => ({ beforeMs, refundMinor }))
      .sort((a, b) => a.beforeMs - b.beforeMs),
    notes: found.conditions?.map(({ title, description }) => (description ? `${title}: ${description}` : title)) ?? [],
    roomsLeft: found.quantity_available,
    expiresAtMs: found.expires_at,
    bookable:
      found.payment_type === 'pay_now' &&
      found.available_payment_methods.includes('balance') &&
      !found.loyalty_programme_required,
  };
});

const rates = z
  .object({ rooms: readable(z.object({ name: z.string(), rates: readable(rate) })) })
  .transform(({ rooms }): SuppliedRate[] =>
    rooms.flatMap((room) => room.rates.map((one) => ({ ...one, room: room.name }))),
  );

const vacancy = z
  .object({ id, accommodation: hotel, cheapest_rate_total_amount: z.string(), cheapest_rate_currency: currencyCode })
  .transform(
    (found, context): Vacancy => ({
      handle: found.id,
      hotel: found.accommodation,
      fromMinor: minorOf(found.cheapest_rate_total_amount, found.cheapest_rate_currency, context),
    }),
  );

export const vacancies = z.object({ results: readable(vacancy) }).transform(({ results }) => results);

export const allRates = z.object({ accommodation: rates }).transform(({ accommodation }) => accommodation);

const onlyRate = rates.pipe(z.tuple([z.custom<SuppliedRate>(Boolean)]));

const quoted = z.object({
  id,
  check_in_date: z.iso.date(),
  check_out_date: z.iso.date(),
  rooms: count,
  guests: z.array(z.object({ type: z.string(), age: ifKnown(count) })),
  accommodation: both(hotel, onlyRate),
});

/** The quote's own price is what a booking costs. The rate inside it has the conditions. */
export const quote = both(price, quoted).transform(([priced, found]) => {
  const [hotel, [rate]] = found.accommodation;
  const children = found.guests.filter(({ type }) => type === 'child');
  const visit: Visit = {
    checkIn: found.check_in_date,
    checkOut: found.check_out_date,
    rooms: found.rooms,
    adults: found.guests.length - children.length,
    childAges: children.flatMap(({ age }) => age ?? []),
  };
  const agree = rate.currency === priced.currency && rate.totalMinor === priced.totalMinor;
  return { quoteId: found.id, visit, hotel, rate: { ...rate, ...priced, refunds: agree ? rate.refunds : [] } };
});

/** However odd the rest of it is, a booking that was made must be recognised. */
export const booking = z.object({
  id,
  status: z.string(),
  reference: ifKnown(z.string()),
  metadata: ifKnown(z.record(z.string(), z.unknown())),
  accommodation: ifKnown(onlyRate),
});

export type StayBooking = z.output<typeof booking>;
