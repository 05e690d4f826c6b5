import { z } from 'zod';
import { isTimeZone } from '../../core/dates.ts';
import { stateCode } from '../../core/places.ts';
import { amountMinor, complain, country, distinct, label, percent, webUrl } from '../../shops/fields.ts';

export const MAX_NIGHTS = 30;
export const MAX_OVERRIDES = 2000;
export const USUAL_CHECK_IN = '15:00';
export const USUAL_CHECK_OUT = '11:00';
export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;

/** An offer's id joins these with dots. */
const id = z.string().regex(/^[A-Za-z\d-]{1,32}$/, 'must be 1 to 32 letters, digits or dashes');

const date = z.iso.date('must be a real date, as YYYY-MM-DD');
const clockTime = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'must be a time of day, as "18:00"');
const rate = amountMinor.min(1).describe('For one room for one night, before tax, in minor units.');
const roomCount = z.int().min(0).max(100_000);

const weekday = z
  .string()
  .overwrite((typed) => typed.toLowerCase().replace(/^(\w{3})\w*day$/, '$1'))
  .pipe(z.enum(WEEKDAYS));

const listById = <Entry extends { id: string }>(entry: z.ZodType<Entry>, most: number) =>
  z
    .array(entry)
    .max(most)
    .superRefine(distinct((each) => each.id, 'has the id of an earlier entry'));

export const nightRange = z.strictObject({ from: date, to: date.describe('The last night, which is included.') });

export const overrideFields = {
  weekdays: z.array(weekday).min(1).optional(),
  rate: rate.optional(),
  stock: roomCount.optional().describe('All the rooms that may be sold that night, with those already booked.'),
};

const override = z.strictObject({ ...nightRange.partial().shape, ...overrideFields });

export type Override = z.output<typeof override>;

export function checkOverride({ from, to, rate, stock }: Override, context: z.RefinementCtx): void {
  if (from && to && to < from) complain(context, ['to'], 'must not be before from');
  if (rate === undefined && stock === undefined) complain(context, ['rate'], 'or stock is needed');
}

const room = z.strictObject({
  id,
  name: label,
  sleeps: z.int().min(1).max(12).describe('Guests in one room, not counting children under two.'),
  stock: roomCount.describe('How many such rooms there are.'),
  rate,
  contracted: z.boolean().optional().describe('Kept out of searches and feeds. Only the exception desk books it.'),
  overrides: z.array(override.superRefine(checkOverride)).max(MAX_OVERRIDES).default([]).describe('The last wins.'),
});

const cancellation = z.strictObject({
  days_before: z.int().min(0).max(365),
  until: clockTime.describe("By the hotel's clock."),
  late_fee_nights: z.int().min(1).max(MAX_NIGHTS).default(1),
});

const plan = z
  .strictObject({
    id,
    name: label,
    refundable: z.boolean(),
    free_cancellation: cancellation.optional(),
    percent_off: percent.optional().describe("Off the room's rate."),
    supplement: amountMinor.default(0).describe('Added to each night, for breakfast say.'),
    change_fee: amountMinor.default(0).describe('For each change of dates, before tax.'),
    includes: z.array(label).max(6).default([]),
  })
  .superRefine(({ refundable, free_cancellation }, context) => {
    if (refundable === Boolean(free_cancellation)) return;
    const advice = refundable ? 'is needed: { days_before: 1, until: "18:00" }' : 'is only for a refundable plan';
    complain(context, ['free_cancellation'], advice);
  });

const property = z
  .strictObject({
    id,
    name: label,
    chain: label.optional(),
    stars: z.int().min(1).max(5).optional(),
    description: z.string().trim().max(2000).optional(),
    image_url: webUrl.optional(),
    amenities: z.array(z.string().trim().toLowerCase().min(1).max(40)).max(30).default([]),
    address: label,
    city: label,
    state: label.optional(),
    country,
    phone: label.optional(),
    latitude: z.number().min(-90).max(90),
    longitude: z.number().min(-180).max(180),
    time_zone: z.string().refine(isTimeZone, 'must be a time zone such as Asia/Kolkata'),
    check_in: clockTime.default(USUAL_CHECK_IN),
    check_out: clockTime.default(USUAL_CHECK_OUT),
    taxes: z
      .array(z.strictObject({ name: label, percent }))
      .max(6)
      .default([])
      .describe('Levied where GST does not apply.'),
    plans: listById(plan, 8).min(1),
    rooms: listById(room, 20).min(1),
  })
  .superRefine(({ country, state = '' }, context) => {
    if (country === 'IN' && !stateCode(country, state))
      complain(context, ['state'], 'must be an Indian state, such as Goa: it is the place of supply');
  });

export const staysDocument = z.strictObject({ properties: listById(property, 2000) });

export type StaysDocument = z.output<typeof staysDocument>;
export type Property = z.output<typeof property>;
export type Room = z.output<typeof room>;
export type Plan = z.output<typeof plan>;
