import { z } from 'zod';
import { canonicalCode } from '../core/discounts.ts';
import { PIN_PATTERN } from '../core/gst.ts';
import { stateCode } from '../core/places.ts';
import { DIGITAL_OPTION_ID } from '../core/shipping.ts';
import { paymentSettings } from '../payments/providers.ts';
import { supplierSettings } from '../suppliers/suppliers.ts';
import { createRates } from './configured-rates.ts';
import { feedSettings } from './feed-settings.ts';
import { amountMinor, complain, country, currency, distinct, instant, label, percent, slug, webUrl } from './fields.ts';
import { receiverSettings } from './receiver-settings.ts';
import { mcpSettings, signInSettings } from './sign-in-settings.ts';
import { checkRates } from './tax-rate-checks.ts';
import { taxSettings } from './tax-settings.ts';
import { getTimeZone, timeZoneSetting } from './time-zone.ts';

export const DEFAULT_TRACE_DAYS = 400;

const days = z.int().min(0).max(365);

const shippingOption = z
  .strictObject({
    id: slug.refine((id) => id !== DIGITAL_OPTION_ID, 'is reserved for goods that are not shipped'),
    title: label,
    carrier: label.optional(),
    amount: amountMinor,
    countries: z.array(country).min(1).optional().describe('Without it, everywhere.'),
    states: z.array(label).min(1).optional().describe('Only these states of the one country named.'),
    days: z
      .tuple([days, days])
      .refine(([earliest, latest]) => earliest <= latest, 'must be [earliest, latest]')
      .optional(),
  })
  .superRefine(({ countries = [], states = [] }, context) => {
    const [only, another] = countries;
    states.forEach((state, index) => {
      if (!only || another) complain(context, ['states'], 'needs exactly one entry in countries');
      else if (!stateCode(only, state)) complain(context, ['states', index], `is not a state or province of ${only}`);
    });
  });

const discount = z
  .strictObject({
    code: z.string().overwrite(canonicalCode).min(1).max(64).optional().describe('Without it, applies by itself.'),
    id: slug.optional().describe('What its uses are counted under. The default is its code.'),
    name: label.optional(),
    percent: percent.optional(),
    amount: amountMinor.optional(),
    free_shipping: z.literal(true).optional(),
    shipping_ids: z
      .array(slug)
      .min(1)
      .max(200)
      .optional()
      .describe('The options that free_shipping pays for. The default is the cheapest that serves the address.'),
    products: z.array(z.string()).min(1).max(1000).optional().describe('Item ids or group ids.'),
    min_subtotal: amountMinor.optional(),
    starts_at: instant.optional(),
    ends_at: instant.optional(),
    max_uses: z.int().min(0).optional(),
    combinable: z.boolean().default(false),
  })
  .superRefine((entry, context) => {
    const benefits = [entry.percent, entry.amount, entry.free_shipping].filter((benefit) => benefit !== undefined);
    if (benefits.length !== 1) complain(context, [], 'needs exactly one of percent, amount and free_shipping');
    if (entry.shipping_ids && !entry.free_shipping) complain(context, ['shipping_ids'], 'needs free_shipping: true');
    if (entry.max_uses !== undefined && !entry.code && !entry.id) complain(context, ['id'], 'is needed to count uses');
    if (Date.parse(entry.ends_at ?? '') <= Date.parse(entry.starts_at ?? '')) {
      complain(context, ['ends_at'], 'must be after starts_at');
    }
  });

const seller = z.strictObject({
  legal_name: label,
  address: z.strictObject({
    line_one: label,
    line_two: label.optional(),
    city: label,
    state: label.optional(),
    postal_code: z.string('must be in quotes, so that leading zeros are kept').max(32),
  }),
  email: z.email().optional().describe('Where buyers write to, and where replies to our mails go.'),
  phone: label.optional(),
});

const brand = z.strictObject({
  color: z
    .string()
    .regex(/^#[\da-f]{6}$/i, 'must be a colour in quotes, such as "#1f4e79"')
    .default('#1f2937'),
  logo_url: webUrl.optional(),
});

const LINK_TYPES = [
  'terms_of_use',
  'privacy_policy',
  'return_policy',
  'shipping_policy',
  'contact_us',
  'support',
] as const;

export const shopDocument = z
  .strictObject({
    id: slug.optional().describe("Also the vault allowance's merchant_id. It must match the path."),
    name: label,
    currency,
    country,
    time_zone: timeZoneSetting,
    host: z.hostname().toLowerCase().optional().describe('Calls without a key that come to this host get this shop.'),
    session_minutes: z.int().min(1).max(1440).default(15),
    trace_days: z.int().min(30).max(3660).default(DEFAULT_TRACE_DAYS).describe('How long traces are kept.'),
    links: z.partialRecord(z.enum(LINK_TYPES), webUrl).default({}),
    seller: seller.optional().describe('The seller of record, as pages and invoices name it. The default is the name.'),
    brand: brand.prefault({}),
    webhooks: z
      .array(receiverSettings)
      .max(10)
      .superRefine(distinct((receiver) => receiver.url, 'has the same url as an earlier webhook'))
      .default([])
      .describe("Your own systems that get every order's events."),
    payments: paymentSettings.default({}),
    suppliers: supplierSettings.default({}).describe('Who really has the stock, by names of your choosing.'),
    search_seconds: z.number().min(0.1).max(60).default(10).describe('How long a search waits for each supplier.'),
    feeds: feedSettings.prefault({}),
    sign_in: signInSettings.optional(),
    mcp: mcpSettings.optional(),
    accept_card_numbers: z
      .boolean()
      .optional()
      .describe(
        'Offers delegate_payment, which brings the server into PCI scope. With live keys the default is false.',
      ),
    three_d_secure: z
      .strictObject({ acquirer_bin: label.max(11), acquirer_country: country, acquirer_merchant_id: label.max(35) })
      .nullish()
      .describe('What an agent needs to run 3-D Secure itself. The sandbox makes these up unless this is null.'),
    tax: taxSettings.prefault({}),
    shipping: z
      .array(shippingOption)
      .max(200)
      .superRefine(distinct((option) => option.id, 'has the same id as an earlier option'))
      .default([]),
    discounts: z
      .array(discount)
      .max(1000)
      .superRefine(distinct((entry) => entry.code, 'has the same code as an earlier discount'))
      .superRefine(distinct((entry) => entry.id ?? entry.code, 'has the same id as an earlier discount'))
      .default([]),
    marketing_consent: z
      .array(z.strictObject({ channel: slug, text: label }))
      .max(10)
      .default([]),
  })
  .superRefine(({ marketing_consent, links, tax, payments, currency, seller }, context) => {
    if (tax.gstin && currency !== 'inr')
      complain(context, ['currency'], 'must be inr, since GST invoices are in rupees');
    if (tax.e_invoice && !seller) complain(context, ['seller'], 'is needed for tax.e_invoice');
    if (tax.e_invoice && seller && !PIN_PATTERN.test(seller.address.postal_code)) {
      complain(context, ['seller', 'address', 'postal_code'], 'must be a six-digit PIN code for tax.e_invoice');
    }
    if (tax.source === 'stripe' && !payments.stripe && Object.keys(payments).length > 0)
      complain(context, ['tax', 'source'], 'needs payments.stripe');
    if (tax.source !== 'rates' && tax.rates.length > 0)
      complain(context, ['tax', 'rates'], 'would never apply: remove them, or tax.source');
    if (marketing_consent.length > 0 && !links.privacy_policy) {
      complain(context, ['links', 'privacy_policy'], 'is needed to ask for marketing consent');
    }
  })
  .superRefine(({ suppliers, tax }, context) => {
    const [backend, another] = Object.values(suppliers).filter((supplier) => supplier.type === 'backend');
    if (another) complain(context, ['suppliers'], 'may have only one backend, since an order goes to one place');
    if (tax.gstin && backend?.calls.includes('quote')) {
      const fix = "remove it, or take quote out of the backend's calls";
      complain(context, ['tax', 'gstin'], `cannot be used with a backend's taxes: ${fix}`);
    }
  })
  .superRefine(({ discounts, shipping }, context) => {
    const optionIds = new Set(shipping.map(({ id }) => id));
    discounts.forEach(({ shipping_ids = [] }, discountIndex) => {
      const index = shipping_ids.findIndex((id) => !optionIds.has(id));
      if (index >= 0)
        complain(context, ['discounts', discountIndex, 'shipping_ids', index], 'is not the id of a shipping option');
    });
  })
  .superRefine((document, context) => {
    // createRates needs valid dates, places and time_zone, and zod runs a refinement after some failed checks.
    if (context.issues.length === 0) checkRates(createRates(document.tax.rates, getTimeZone(document)), context);
  });

export type ShopDocument = z.output<typeof shopDocument>;
/** The parts that hold secrets, and are stored sealed. */
export type SealedParts = Pick<ShopDocument, 'payments' | 'suppliers' | 'webhooks' | 'feeds' | 'sign_in'>;
export type PublicDocument = Omit<ShopDocument, keyof SealedParts>;
