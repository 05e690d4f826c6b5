import { z } from 'zod';
import { CABINS } from '../../../core/booking.ts';
import { isTimeZone } from '../../../core/dates.ts';
import { GST_STATE_CODES } from '../../../core/gst-states.ts';
import { WHOLE_PPM } from '../../../core/money.ts';
import { stateCode } from '../../../core/places.ts';
import { amountMinor, complain, country, distinct, label, percent, toPpm } from '../../../shops/fields.ts';
import { airportAt } from '../../places/airports.ts';
import { ADDON_KINDS, SEAT_KINDS } from '../model.ts';
import { MAX_FAMILY_ID_CHARS } from '../offer-terms.ts';
import { aircraft } from './seat-maps.ts';

const code = (pattern: RegExp, message: string) => z.string(message).trim().regex(pattern, message).toUpperCase();

const carrierCode = code(/^(?!\d\d)[A-Za-z\d]{2}$/, 'must be a two-character airline code, such as SW');
const airportCode = code(/^[A-Za-z]{3}$/, 'must be a three-letter airport code, such as BOM');
const id = z.string().regex(/^[a-z\d][a-z\d_-]{0,31}$/, 'must be up to 32 small letters, digits, _ or -');
const price = amountMinor.max(10_000_000_000);
const minutes = z
  .int()
  .min(0)
  .max(24 * 60);

/** A share of a fare, which may be several times the whole. */
const multiple = z
  .union([z.string(), z.number()])
  .refine((typed) => toPpm(typed) <= 20 * WHOLE_PPM, 'must be a percentage from 0 to 2000');

const listOf = <Entry extends z.ZodType>(entry: Entry, key: keyof z.output<Entry> & string, most: number) =>
  z
    .array(entry)
    .max(most)
    .superRefine(distinct((each) => String(each[key]), `has the same ${key} as an earlier entry`));

const carrier = z.strictObject({
  code: carrierCode,
  name: label,
  ticket_prefix: code(/^\d{3}$/, 'must be three digits in quotes, such as "098"'),
  direct: z.boolean().default(true).describe('False where the shop sells as its agent.'),
});

const family = z.strictObject({
  id: id.regex(
    new RegExp(`^\\w{1,${MAX_FAMILY_ID_CHARS}}$`),
    `must be up to ${MAX_FAMILY_ID_CHARS} small letters, digits or _`,
  ),
  name: label,
  cabin: z.enum(CABINS).default('economy'),
  carriers: z.array(carrierCode).min(1).optional(),
  uplift_percent: multiple.default(0),
  uplift: price.default(0),
  cabin_bag_kg: z.int().min(0).max(50).default(7),
  checked_bags: z.int().min(0).max(9).default(0),
  checked_bag_kg: z.int().min(1).max(99).default(23).describe('For each bag.'),
  includes: z.array(id).max(20).default([]),
  free_seats: z.array(z.enum(SEAT_KINDS)).default([]),
  changeable: z.boolean().default(true),
  change_fee: price.default(0),
  refundable: z.boolean().default(false),
  cancellation_fee: price.default(0),
  closing_hours: z.number().min(0).max(720).default(2),
  name_correction_fee: price.default(0),
});

const passengerPrice = z.strictObject({ percent: percent.default(0), amount: price.default(0) });

const where = {
  airports: z.array(airportCode).min(1).optional().describe('Of departure.'),
  countries: z.array(country).min(1).optional().describe('Of departure.'),
  scope: z.enum(['domestic', 'international']).optional(),
};

const charge = z.strictObject({
  id,
  name: label,
  amount: price,
  ...where,
  passengers: z
    .array(z.enum(['adult', 'child', 'infant']))
    .min(1)
    .default(['adult', 'child']),
});

const extra = {
  id,
  name: label,
  description: z.string().trim().max(500).optional(),
  price,
  refundable: z.boolean().default(false),
};

const airport = z.strictObject({
  code: airportCode,
  name: label.optional(),
  city: label.optional(),
  country: country.optional(),
  time_zone: z.string().refine(isTimeZone, 'must be a time zone, such as Asia/Kolkata').optional(),
  latitude: z.number().min(-90).max(90).optional(),
  longitude: z.number().min(-180).max(180).optional(),
  state: z
    .string()
    .overwrite((typed) => stateCode('IN', typed) ?? '')
    .refine((state) => GST_STATE_CODES.has(state), 'must be an Indian state or union territory, such as MH')
    .optional(),
});

const parts = z.strictObject({
  carriers: listOf(carrier, 'code', 200).min(1),
  aircraft: listOf(aircraft, 'code', 200).min(1),
  fare_families: listOf(family, 'id', 100).min(1),
  passengers: z
    .strictObject({
      child: passengerPrice.prefault({ percent: 100 }),
      infant: passengerPrice.prefault({ percent: 10 }),
    })
    .prefault({}),
  buckets: z
    .array(z.strictObject({ until_percent: percent, fare_percent: multiple }))
    .min(1)
    .max(26)
    .default([{ until_percent: 100, fare_percent: 100 }]),
  charges: listOf(charge, 'id', 1000).default([]),
  taxes: z
    .array(z.strictObject({ name: label, percent, ...where }))
    .max(200)
    .default([]),
  addons: listOf(z.strictObject({ ...extra, kind: z.enum(ADDON_KINDS) }), 'id', 100).default([]),
  bundles: listOf(z.strictObject({ ...extra, includes: z.array(id).min(2).max(20) }), 'id', 50).default([]),
  connections: z
    .strictObject({
      domestic: minutes.default(45),
      international: minutes.default(90),
      longest: minutes.default(720),
      airports: listOf(
        z.strictObject({ code: airportCode, domestic: minutes.optional(), international: minutes.optional() }),
        'code',
        2000,
      ).default([]),
    })
    .prefault({}),
  sales: z
    .strictObject({ open_days: z.int().min(1).max(730).default(365), close_minutes: minutes.default(60) })
    .prefault({}),
  airports: listOf(airport, 'code', 2000).default([]),
});

export type AirlineDocument = z.output<typeof parts>;

function checkBuckets({ buckets }: AirlineDocument, context: z.RefinementCtx): void {
  buckets.forEach(({ until_percent, fare_percent }, index) => {
    const before = buckets[index - 1] ?? { until_percent: 0, fare_percent: 0 };
    const at = (field: string, message: string) => complain(context, ['buckets', index, field], message);
    if (toPpm(until_percent) <= toPpm(before.until_percent)) at('until_percent', 'must be above the one before');
    if (toPpm(fare_percent) < toPpm(before.fare_percent)) at('fare_percent', 'must not be below the one before');
    if (index === buckets.length - 1 && toPpm(until_percent) !== WHOLE_PPM)
      at('until_percent', 'must be 100 in the last bucket');
  });
}

function checkReferences(document: AirlineDocument, context: z.RefinementCtx): void {
  const isAddon = (name: string) => document.addons.some((addon) => addon.id === name);
  const isCarrier = (name: string) => document.carriers.some((each) => each.code === name);
  const isAirport = (name: string) => !!airportAt(name) || document.airports.some((each) => each.code === name);
  const each = (path: PropertyKey[], names: string[] | undefined, known: typeof isAddon, list: string) => {
    for (const name of names ?? [])
      if (!known(name)) complain(context, path, `names ${name}, which is not under ${list}`);
  };
  document.fare_families.forEach(({ includes, carriers }, index) => {
    each(['fare_families', index, 'includes'], includes, isAddon, 'addons');
    each(['fare_families', index, 'carriers'], carriers, isCarrier, 'carriers');
  });
  document.bundles.forEach((bundle, index) => {
    each(['bundles', index, 'includes'], bundle.includes, isAddon, 'addons');
    if (isAddon(bundle.id)) complain(context, ['bundles', index, 'id'], "is also an add-on's id");
  });
  for (const list of ['charges', 'taxes'] as const) {
    for (const [index, { airports }] of document[list].entries())
      each([list, index, 'airports'], airports, isAirport, 'airports');
  }
  const hubs = document.connections.airports.map((hub) => hub.code);
  each(['connections', 'airports'], hubs, isAirport, 'airports');
  document.airports.forEach((given, index) => {
    const lacking = (['name', 'city', 'country', 'time_zone', 'latitude', 'longitude'] as const).filter(
      (field) => given[field] === undefined,
    );
    if (!airportAt(given.code) && lacking.length > 0)
      complain(context, ['airports', index], `is new to us, and so needs ${lacking.join(', ')}`);
  });
}

export const airlineDocument = parts.superRefine(checkBuckets).superRefine(checkReferences);
