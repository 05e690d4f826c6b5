import { z } from 'zod';
import { MAX_AMOUNT_MINOR } from '../../core/money.ts';
import { connectionSettings, credential, mode } from '../../payments/settings.ts';
import { faultInHost, type Reach } from '../../platform/targets.ts';
import { ADDON_KINDS } from '../../verticals/flights/model.ts';

const name = z.string().trim().min(1).max(200);
const code = z.string().regex(/^[A-Z\d]{1,10}$/, "must be the airline's code, in capital letters and digits");
const fee = z
  .int('must be a whole number of minor units: 500 for 5.00')
  .min(0, 'must be at least 0')
  .max(MAX_AMOUNT_MINOR, `must be at most ${MAX_AMOUNT_MINOR}`)
  .optional();

/** What is left out is shown as unknown. */
const fareRule = z.strictObject({
  name: name.optional(),
  checked_bags: z.int().min(0).max(9).optional(),
  refundable: z.boolean().optional(),
  cancellation_fee: fee.describe('Minor units, for one seated passenger on one leg.'),
  changeable: z.boolean().optional(),
  change_fee: fee.describe('Minor units, for one seated passenger on one leg.'),
  notes: z.array(name).max(10).default([]),
});

export const pssSettings = z.strictObject({
  type: z.literal('pss'),
  name: name.describe("The airline's, as buyers know it."),
  mode,
  host: z
    .string()
    .regex(/^[\w.-]{1,253}$/, 'must be a host name alone, such as api.airline.example')
    .optional()
    .describe("Of the airline's API. The sandbox uses its simulator instead."),
  username: credential,
  password: z.string().min(1).max(200),
  domain: code.default('EXT'),
  system_code: code.max(3).default('TLG').describe('Under which our references are kept in a booking.'),
  payment_method: code.default('AG').describe("The airline's code for paying from an agency's account."),
  account_number: credential.optional().describe("The agency's, where that way of paying asks for it."),
  availability_cache_seconds: z.int().min(1).max(3600).default(120),
  availability_calls_per_minute: z.int().min(2).max(100_000).default(120),
  fare_rules: z.record(code, fareRule).default({}).describe("By the fare's rule number."),
  addons: z
    .record(code, z.strictObject({ kind: z.enum(ADDON_KINDS), name }))
    .default({})
    .describe('The special services to sell, by SSR code. No others are offered.'),
  gst: z
    .strictObject({
      codes: z.array(code).min(1).describe('The charges that are GST.'),
      collected: z.array(code).default([]).describe('Those that go to an airport or a government, and bear no GST.'),
    })
    .refine(({ codes, collected }) => !codes.some((each) => collected.includes(each)), 'must not have a code twice')
    .optional()
    .describe('For a shop with a GSTIN that is itself the airline.'),
  ...connectionSettings('the airline'),
});

export type PssSettings = z.output<typeof pssSettings>;

export function objectionToPss({ host }: PssSettings, { sandbox }: Reach): ['host', string] | undefined {
  if (host === undefined) return sandbox ? undefined : ['host', "The airline's host is needed outside the sandbox."];
  const fault = faultInHost(host, sandbox);
  return fault === undefined ? undefined : ['host', `The airline's host ${fault}.`];
}
