import type Stripe from 'stripe';
import { z } from 'zod';
import { spread, sum, WHOLE_PPM } from '../../core/money.ts';
import { EXEMPT_CLASS, type Tax } from '../../core/tax.ts';
import { answered, type Reading, unknown } from '../../platform/calling.ts';
import type { TaxOutcome, TaxRequest } from '../port.ts';
import { addressParams } from './address.ts';
import { toAmountMinor, toStripeAmount } from './amounts.ts';
import { call, type Refused } from './call.ts';
import { pageOf, readList } from './scan.ts';

const NONTAXABLE_CODE = 'txcd_00000000';

const shareReply = z.object({
  amount: z.int().nonnegative(),
  jurisdiction: z.object({ display_name: z.string(), level: z.string() }),
  tax_rate_details: z.object({ display_name: z.string(), percentage_decimal: z.coerce.number() }).nullish(),
});

const taxedReply = z
  .object({ amount_tax: z.int().nonnegative(), tax_breakdown: z.array(shareReply).nullish() })
  .refine(({ amount_tax: tax, tax_breakdown: shares }) => tax === 0 || shares?.some(({ amount }) => amount > 0));

const lineReply = taxedReply.safeExtend({ id: z.string(), reference: z.string() });

const calculationReply = z.object({
  id: z.string(),
  tax_amount_exclusive: z.number(),
  tax_amount_inclusive: z.number(),
  line_items: pageOf(lineReply),
  shipping_cost: taxedReply.nullish(),
});

type Calculation = z.infer<typeof calculationReply>;
type Line = z.infer<typeof lineReply>;

/** Any other class falls to the default code in the account's Tax settings. */
function taxCodeOf(taxClass: string | undefined): string | undefined {
  if (taxClass === EXEMPT_CLASS) return NONTAXABLE_CODE;
  return taxClass?.startsWith('txcd_') ? taxClass : undefined;
}

function calculationParams(request: TaxRequest): Stripe.Tax.CalculationCreateParams {
  const { currency, shippingMinor } = request;
  const tax_behavior = request.pricesIncludeTax ? 'inclusive' : 'exclusive';
  const priced = (amountMinor: number) => ({ amount: toStripeAmount(amountMinor, currency), tax_behavior });
  return {
    currency,
    customer_details: { address: addressParams(request.address), address_source: 'shipping' },
    line_items: request.lines.map(({ amountMinor, quantity, taxClass }, index) => ({
      ...priced(amountMinor),
      quantity,
      reference: String(index),
      tax_code: taxCodeOf(taxClass),
    })),
    shipping_cost: shippingMinor ? priced(shippingMinor) : undefined,
    expand: ['line_items.data.tax_breakdown', 'shipping_cost.tax_breakdown'],
  };
}

/** A state and a city often call their taxes the same, so below a country the name says whose it is. */
function componentOf({ jurisdiction, tax_rate_details: rate }: z.infer<typeof shareReply>) {
  const name = rate?.display_name ?? 'Tax';
  return {
    name: jurisdiction.level === 'country' ? name : `${jurisdiction.display_name} ${name}`,
    ratePpm: Math.round(((rate?.percentage_decimal ?? 0) * WHOLE_PPM) / 100),
  };
}

/** Spread rather than copied, so that the shares still add up where Stripe counts in fractions of our minor unit. */
function taxesOn(taxed: z.infer<typeof taxedReply>, currency: string): Tax[] {
  const shares = (taxed.tax_breakdown ?? []).filter(({ amount }) => amount > 0);
  const weights = shares.map(({ amount }) => amount);
  const amounts = spread(Math.round(toAmountMinor(taxed.amount_tax, currency)), weights);
  return shares.map((share, index) => ({ ...componentOf(share), amountMinor: amounts[index] ?? 0 }));
}

/** A calculation carries only the first page of its lines. */
async function linesOf(stripe: Stripe, { id, line_items: firstPage }: Calculation): Promise<Reading<Line[]>> {
  if (!firstPage.has_more) return answered(firstPage.data);
  return readList(lineReply, (page) =>
    stripe.tax.calculations.listLineItems(id, { ...page, expand: ['data.tax_breakdown'] }),
  );
}

function outcomeOf(calculation: Calculation, lines: Line[], request: TaxRequest): TaxOutcome {
  const { id, shipping_cost: shipping } = calculation;
  const itemised = sum(lines, (line) => line.amount_tax) + (shipping?.amount_tax ?? 0);
  const total = calculation.tax_amount_exclusive + calculation.tax_amount_inclusive;
  if (lines.length !== request.lines.length || itemised !== total) {
    return unknown(`The lines of Stripe's tax calculation ${id} do not add up to it`);
  }
  const asAsked = lines.toSorted((a, b) => Number(a.reference) - Number(b.reference));
  return {
    status: 'succeeded',
    calculationId: id,
    lines: asAsked.map((line) => taxesOn(line, request.currency)),
    shipping: shipping ? taxesOn(shipping, request.currency) : [],
  };
}

/** Only the address is the buyer's to mend. Anything else, such as Tax not being activated, is the operator's. */
function refusal({ code, param, cause }: Refused): TaxOutcome {
  return code === 'customer_tax_location_invalid' || param?.startsWith('customer_details[address]')
    ? {
        status: 'rejected',
        about: 'address',
        reason: 'Tax cannot be worked out for this address. Check its state and postal code.',
      }
    : unknown(param ? `${cause}, about ${param}` : cause, false);
}

const MAX_LINES = 100;

export async function calculateTax(stripe: Stripe, request: TaxRequest): Promise<TaxOutcome> {
  if (request.lines.length > MAX_LINES) {
    return {
      status: 'rejected',
      about: 'lines',
      reason: `This shop sells at most ${MAX_LINES} different items in one order.`,
    };
  }
  const answer = await call(calculationReply, () => stripe.tax.calculations.create(calculationParams(request)));
  if (answer.status !== 'answered') return answer.status === 'refused' ? refusal(answer) : answer;
  const lines = await linesOf(stripe, answer.reply);
  return lines.status === 'answered' ? outcomeOf(answer.reply, lines.reply, request) : lines;
}
