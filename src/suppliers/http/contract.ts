// What Tillgate sends to a merchant's backend, and what it takes in reply. openapi/backend.json is made from this.
import { z } from 'zod';
import { MAX_AMOUNT_MINOR, parseDecimal, WHOLE_PPM } from '../../core/money.ts';
import { DIGITAL_OPTION_ID } from '../../core/shipping.ts';

export const MAX_REPLY_BYTES = 1024 * 1024;

/** What Postgres cannot store, or a mail's header must not hold. */
const UNFIT = /[\p{Cc}\p{Cs}]/gu;

const text = (maxChars: number) =>
  z
    .string()
    .min(1)
    .max(maxChars)
    .overwrite((given) => given.replace(UNFIT, ' '));

const id = z
  .string()
  .min(1)
  .max(300)
  .refine((given) => given.search(UNFIT) < 0, 'must not hold control characters');
const label = text(300);
const message = text(500).describe('Shown to the buyer.');
const quantity = z.int().min(1);
const days = z.int().min(0).max(365);

const amount = z
  .int('must be a whole number of minor units: 1999 for 19.99')
  .min(0)
  .max(MAX_AMOUNT_MINOR)
  .meta({ id: 'Amount', description: 'Minor units: 1999 for 19.99.' });

const currency = z.string().toLowerCase().describe('ISO 4217. Tillgate sends it in lower case, and takes either.');

/** Many languages write null for what they do not have. */
const list = <Entry extends z.ZodType>(entry: Entry, max: number) => z.array(entry).max(max).nullish();

export const ratePpmOf = (percent: number): number => parseDecimal(percent.toFixed(4), 4) ?? WHOLE_PPM;

const tax = z.object({ name: label, percent: z.number().min(0).max(100), amount }).meta({ id: 'Tax' });

const discount = z
  .object({ name: label, code: label.nullish().describe("The buyer's code, if one brought it about."), amount })
  .meta({ id: 'Discount', description: 'A discount on the whole order is split over its lines.' });

const TOTAL = 'The price, less the discounts, plus the taxes unless `tax_included`.';
const taxes = list(tax, 10).describe('For all its units together.');
const charge = { discounts: list(discount, 20), taxes, total: amount.describe(TOTAL) };
const taxIncluded = z.boolean().describe('Whether prices and discounts already have the taxes in them.');

const item = z.object({ id, quantity }).meta({ id: 'Item' });

const buyer = z
  .object({
    name: z.string(),
    email: z.string(),
    phone: z.string(),
    company: z.string(),
    tax_id: z.string(),
  })
  .partial()
  .meta({ id: 'Customer', description: "As the agent gave them. Nothing proves that the address is the buyer's own." });

const address = z
  .object({
    name: z.string(),
    company: z.string().optional(),
    line_one: z.string(),
    line_two: z.string().optional(),
    city: z.string(),
    state: z.string().describe('A code where Tillgate knows it, and otherwise as typed. It may be empty.'),
    postal_code: z.string(),
    country: z.string().describe('ISO 3166-1 alpha-2.'),
  })
  .meta({ id: 'Destination' });

const request = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({
    type: z.literal(type),
    shop: z.string().describe("The shop's id in Tillgate."),
    test: z.boolean().describe('True when no real money is involved. Ship nothing.'),
    ...shape,
  });

const checkoutId = id.describe("The same in a checkout's quotes, holds and commits, and in its order's events.");
const reference = id.describe('One try at paying. It has one outcome, for ever.');
const parties = { checkout_id: checkoutId, currency, buyer, address: address.optional() };

const quoteRequest = request('quote', {
  ...parties,
  items: z.array(item).describe('Each id is there once.'),
  shipping_id: z.string().optional().describe("The buyer's choice, if they have made one."),
  codes: z.array(z.string()).describe('Discount codes, in upper case.'),
});

const quotedLine = z
  .object({
    ...item.shape,
    title: label,
    image_url: z
      .url({ protocol: /^https?$/, normalize: true })
      .max(2048)
      .nullish(),
    options: list(z.object({ name: label, value: label }), 10),
    digital: z.boolean().nullish().describe('True if it is not shipped.'),
    available: z.int().nullish().describe("Units that can be sold, this checkout's hold included. Null: not tracked."),
    unit_price: amount,
    ...charge,
  })
  .meta({ id: 'QuotedLine' });

const shippingOption = z
  .object({
    id: id.refine((given) => given !== DIGITAL_OPTION_ID, 'is reserved for goods that are not shipped'),
    title: label,
    carrier: label.nullish(),
    days: z
      .tuple([days, days])
      .refine(([earliest, latest]) => earliest <= latest, 'must be [earliest, latest]')
      .nullish(),
    price: amount,
    ...charge,
  })
  .meta({ id: 'ShippingOption' });

const rejectedCode = z.object({
  code: z.string(),
  reason: z.enum(['invalid', 'expired', 'combination_disallowed', 'minimum_not_met', 'usage_limit_reached']),
  message,
});

const problem = z.object({
  code: z.enum(['missing', 'invalid', 'region_restricted']),
  field: z.enum(['address', 'address.state', 'address.postal_code', 'buyer.email', 'buyer.phone', 'lines']),
  message,
});

const quoted = z
  .object({
    status: z.literal('quoted'),
    currency,
    tax_included: taxIncluded.nullish(),
    lines: z.array(quotedLine).describe('Exactly the items and quantities asked for, even those that are sold out.'),
    shipping_options: list(shippingOption, 100).describe('Those that serve the address. None without one.'),
    shipping_id: id.nullish().describe("The option in the total: the buyer's choice if it is on offer."),
    rejected_codes: list(rejectedCode, 20),
    problems: list(problem, 20).describe('What the buyer must mend before they can pay.'),
    total: amount.describe("The lines' totals, plus that of the option in `shipping_id`."),
  })
  .meta({ id: 'Quote' });

const quoteReply = z.discriminatedUnion('status', [quoted, z.object({ status: z.literal('unknown_item'), id })]);

const holdRequest = request('hold', {
  checkout_id: checkoutId,
  items: z.array(item).describe('They replace what this checkout held before. An empty list lets everything go.'),
  seconds: z.int().min(0).describe('How long to keep them. A commit for this checkout uses them up.'),
});

const holdReply = z.discriminatedUnion('status', [
  z.object({ status: z.literal('held') }),
  z.object({ status: z.literal('declined'), message }),
]);

const commitRequest = request('commit', {
  reference,
  ...parties,
  tax_included: taxIncluded,
  lines: z.array(
    z.object({ ...item.shape, title: z.string(), unit_price: amount, discount: amount, taxes, total: amount }),
  ),
  shipping: z.object({ id, title: z.string(), price: amount, discount: amount, taxes, total: amount }).optional(),
  codes: z.array(z.string()).describe('The discount codes that were applied.'),
  notes: z.string().optional(),
  total: amount.describe("The lines' totals, plus the shipping's."),
  payment: z
    .object({
      provider: z.string(),
      reference: z.string().describe("The provider's id for it."),
      amount: amount.describe("The total, rounded down where the provider cannot charge the currency's smallest unit."),
    })
    .optional()
    .describe('Authorised, and taken as soon as you answer `committed`. Absent for a free order.'),
});

const outcome = <Status extends string, Shape extends z.ZodRawShape>(status: Status, about: string, shape: Shape) =>
  z.object({ status: z.literal(status), reference, ...shape }).describe(about);

const standing = z
  .discriminatedUnion('status', [
    outcome('committed', 'The order stands.', { order_id: id, currency, total: amount }),
    outcome('declined', 'There is no order, and this reference will never make one.', { message }),
    outcome('canceled', 'Any order is undone, and this reference will never make one.', {}),
    outcome('pending', 'It is being worked on. Tillgate asks again.', {}),
    outcome('not_found', 'Only for `lookup`: no commit or cancel has come with this reference.', {}),
  ])
  .meta({ id: 'Standing', description: 'What has become of a reference.' });

export const CONTRACT = {
  quote: {
    summary: 'Price a basket',
    description: 'Changes nothing. Sent when a checkout is opened or changed, and again just before payment.',
    request: quoteRequest,
    reply: quoteReply,
  },
  hold: {
    summary: 'Set stock aside',
    description:
      "Sent before the buyer goes to a payment provider's page, and with no items when a checkout ends unpaid.",
    request: holdRequest,
    reply: holdReply,
  },
  commit: {
    summary: 'Make the order',
    description:
      'Make it at exactly this total, or decline. Store the outcome under the reference, in the same transaction, and ' +
      'answer every later or simultaneous commit of that reference from what is stored. That includes a decline.',
    request: commitRequest,
    reply: standing,
  },
  lookup: {
    summary: 'Say what became of a reference',
    description: 'Changes nothing. Sent when the reply to a commit was lost.',
    request: request('lookup', { reference }),
    reply: standing,
  },
  cancel: {
    summary: 'Undo an order, or bar its reference',
    description:
      'Store `canceled` even for a reference that you have never seen, since its commit may still be on its way. ' +
      'Answer `committed` if it is too late to undo the order.',
    request: request('cancel', { reference }),
    reply: standing,
  },
};

export type CallName = keyof typeof CONTRACT;
export const CALL_NAMES = Object.keys(CONTRACT) as [CallName, ...CallName[]];

export type RequestOf<Name extends CallName> = z.output<(typeof CONTRACT)[Name]['request']>;
export type ReplyOf<Name extends CallName> = z.output<(typeof CONTRACT)[Name]['reply']>;
/** A request without what every request carries. */
export type Question<Name extends CallName> = Omit<RequestOf<Name>, 'type' | 'shop' | 'test'>;
export type Quoted = z.output<typeof quoted>;
export type Standing = z.output<typeof standing>;
