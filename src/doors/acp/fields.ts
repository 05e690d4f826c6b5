import { z } from 'zod';
import type { Address } from '../../core/address.ts';

export const text = (maxChars = 256) => z.string().max(maxChars);

/** Agents write null and "" for what they do not know. */
export const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());

export const email = z
  .string()
  .trim()
  .max(254)
  .pipe(z.email('must be an email address').refine((address) => !/@.*-\./.test(address), 'must be an email address'));

const filled = text().trim().min(1, 'must not be empty');

export const address = z
  .object({
    name: text(),
    company: optional(text()),
    line_one: filled,
    line_two: text().nullish(),
    city: filled,
    state: optional(text().trim()).describe('A code or a name.'),
    country: filled.describe('A code or a name.'),
    postal_code: optional(text(32)).describe('May be left out in a country that has no postal codes.'),
    phone_number: optional(text(64)).describe("In ChatGPT's dialect."),
  })
  .meta({ id: 'Address' });

export const toAddress = (wire: z.output<typeof address>): Address => ({
  name: wire.name,
  company: wire.company,
  lineOne: wire.line_one,
  lineTwo: wire.line_two ?? undefined,
  city: wire.city,
  state: wire.state ?? '',
  country: wire.country,
  postalCode: wire.postal_code ?? '',
});

const MAX_KEPT_CHARS = 8192;

/** For objects that are kept as they came, in every revision of the session. */
export const bounded = <Schema extends z.ZodType>(schema: Schema) =>
  schema.refine(
    (value) => JSON.stringify(value).length <= MAX_KEPT_CHARS,
    `may have ${MAX_KEPT_CHARS} characters at most`,
  );

export const flatMetadata = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.boolean()], 'must be a string, a number or a boolean'),
);
