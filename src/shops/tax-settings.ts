import { z } from 'zod';
import { type Place, resolvePlace } from '../core/address.ts';
import { isInEuVatArea } from '../core/eu-vat.ts';
import { type GstRules, HSN_PATTERN } from '../core/gst.ts';
import { canonicalGstin, gstinFault, stateOfGstin } from '../core/gstin.ts';
import { stateCode } from '../core/places.ts';
import { EXEMPT_CLASS } from '../core/tax.ts';
import type { TaxRules } from '../core/tax-rates.ts';
import { createRates } from './configured-rates.ts';
import type { PublicDocument } from './document.ts';
import { complain, country, instant, label, percent, toPpm } from './fields.ts';
import { getTimeZone } from './time-zone.ts';

export const hsn = z
  .string('must be in quotes, so that leading zeros are kept')
  .regex(HSN_PATTERN, 'must be an HSN or SAC code of 4, 6 or 8 digits');

const dayOrInstant = z.union([z.iso.date(), instant], 'must be a date, such as 2025-09-22, or a time with its offset');

const taxRate = z
  .strictObject({
    country,
    state: label.optional(),
    postal_code: z
      .string('must be in quotes, so that leading zeros are kept')
      .regex(/^[A-Za-z0-9][A-Za-z0-9 -]{0,11}$/, 'must be a postal code or the start of one')
      .optional(),
    class: label
      .toLowerCase()
      .refine((name) => name !== EXEMPT_CLASS, 'is never taxed, so it takes no rate')
      .optional()
      .describe("A product's tax class. Without it, this is the standard rate."),
    percent,
    name: label.default('Tax'),
    stacks: z
      .boolean()
      .optional()
      .describe("True: charged beside the wider place's rate, and shown apart. False: charged instead of it."),
    on_shipping: z.boolean().optional(),
    from: dayOrInstant.optional().describe("Its first day, in the shop's time_zone, or in IST for a rate in India."),
    until: dayOrInstant.optional().describe('Its last day, or the instant at which it ends.'),
    hsn: hsn.optional().describe('For the products at this rate that have none.'),
  })
  .superRefine(({ country, state }, context) => {
    if (state && !stateCode(country, state)) complain(context, ['state'], `is not a state or province of ${country}`);
  });

export type TaxRateSettings = z.output<typeof taxRate>;

const gstin = z
  .string()
  .overwrite(canonicalGstin)
  .superRefine((typed, context) => {
    const fault = gstinFault(typed);
    if (fault) complain(context, [], fault);
  });

export const taxSettings = z
  .strictObject({
    source: z
      .enum(['rates', 'stripe'])
      .default('rates')
      .describe('`stripe` asks Stripe Tax in place of the rates here.'),
    prices_include_tax: z.boolean().default(false),
    on_shipping: z
      .boolean()
      .optional()
      .describe('For the rates that do not say. The default is true, except for rates in the US and Malaysia.'),
    rates: z.array(taxRate).max(5000).default([]),
    gstin: gstin.optional().describe('Turns the Indian rates into GST, and issues tax invoices.'),
    hsn: hsn.optional().describe('For the products that have none, where their rate has none either.'),
    e_invoice: z.boolean().default(false).describe('Whether sales to registered buyers need an e-invoice.'),
  })
  .superRefine(({ source, rates, gstin, hsn, e_invoice }, context) => {
    if (e_invoice && !gstin) complain(context, ['e_invoice'], 'needs tax.gstin');
    // A rate's own code would not do: an exempt product has no rate.
    if (e_invoice && !hsn) complain(context, ['hsn'], 'is needed for tax.e_invoice, so that every line has a code');
    if (gstin && source !== 'rates') complain(context, ['gstin'], 'works only with our own rates: remove tax.source');
    rates.forEach(({ country, percent, stacks }, index) => {
      if (!gstin || country !== 'IN') return;
      if (stacks) complain(context, ['rates', index, 'stacks'], 'cannot be true for an Indian rate with tax.gstin');
      if (toPpm(percent) % 2 === 1) {
        complain(context, ['rates', index, 'percent'], 'must halve into CGST and SGST within four decimals');
      }
    });
  });

type TaxSettings = z.output<typeof taxSettings>;

const gstRules = ({ gstin, hsn, e_invoice }: TaxSettings): GstRules | undefined =>
  gstin ? { gstin, home: { country: 'IN', state: stateOfGstin(gstin) }, hsn, eInvoice: e_invoice } : undefined;

function getEuOrigin({ country, seller }: PublicDocument): Place | undefined {
  const origin = resolvePlace({
    country,
    state: seller?.address.state ?? '',
    postalCode: seller?.address.postal_code ?? '',
  });
  return origin && isInEuVatArea(origin) ? origin : undefined;
}

export function taxRules(document: PublicDocument): TaxRules {
  const { source, prices_include_tax, on_shipping, rates } = document.tax;
  return {
    pricesIncludeTax: prices_include_tax,
    outside: source !== 'rates',
    gst: gstRules(document.tax),
    euOrigin: getEuOrigin(document),
    rates: createRates(rates, getTimeZone(document), on_shipping),
  };
}
