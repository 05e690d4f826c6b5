import type { Booking } from './booking.ts';
import type { AppliedDiscount, RejectedCode } from './discounts.ts';
import type { Exchange } from './exchange.ts';
import { gstLabel, type Supply } from './gst.ts';
import { formatMoney, percentOf, sum } from './money.ts';
import type { Need } from './needs.ts';
import type { ShippingOption } from './shipping.ts';
import type { Supplied } from './supplied.ts';
import { mergeTaxes, type Tax } from './tax.ts';

/** Always `base - discount + tax = total`. Where prices include tax, the base is the price less that tax. */
export interface Charge {
  baseMinor: number;
  discountMinor: number;
  taxMinor: number;
  totalMinor: number;
  taxes: Tax[];
}

export interface Line extends Charge {
  id: string;
  itemId: string;
  title: string;
  imageUrl?: string;
  options?: { name: string; value: string }[];
  quantity: number;
  /** The price on the label. */
  unitMinor: number;
  digital: boolean;
  /** Each unit takes one from each of these. */
  counterIds?: string[];
  hsn?: string;
  /**
   * Where an item is priced in parts, which one this is. A change names what it takes back by these.
   * Receipts gather the parts whose titles differ only after their last comma.
   */
  part?: string;
  /** A charge for changing or cancelling. */
  fee?: boolean;
  /** Under GST, the place of supply of a line that is taxed where it is enjoyed. Absent abroad. */
  supplyState?: string;
}

export interface ShippingCharge extends Charge, Pick<ShippingOption, 'id' | 'title' | 'carrier' | 'days'> {
  /** Present where the shipped goods have different rates: one charge for each rate. They add up to this charge. */
  parts?: Charge[];
}

/** Something that stands between the buyer and paying, and that they can mend. */
export interface Problem {
  code: 'missing' | 'invalid' | 'out_of_stock' | 'region_restricted';
  field: string;
  message: string;
}

/** An immutable priced proposal. It lasts as long as its session. */
export interface Quote {
  id: string;
  pricedAtMs: number;
  currency: string;
  taxIncluded: boolean;
  /** Present in a GST shop, once the address is known. */
  supply?: Supply;
  lines: Line[];
  shippingOptions: ShippingCharge[];
  shippingId?: string;
  discounts: AppliedDiscount[];
  rejectedCodes: RejectedCode[];
  /** Taken off, where the payment provider cannot charge the currency's smallest unit. */
  roundingMinor: number;
  /** What is to be paid. */
  totalMinor: number;
  needs: Need[];
  problems: Problem[];
  /** How the price differs from the offer that the buyer chose. */
  notice?: string;
  booking?: Booking;
  supplied?: Supplied;
  /** Present where the quote changes an order. */
  exchange?: Exchange;
  /** Where a service worked the tax out: its id for that, and a hash of what it was asked. */
  taxCalculation?: { id: string; question: string };
}

export interface Total {
  kind: 'items' | 'items_discount' | 'subtotal' | 'shipping' | 'discount' | 'tax' | 'total';
  label: string;
  amountMinor: number;
  /** What the tax row is made of. */
  components?: Tax[];
}

export const selectedShipping = (quote: Pick<Quote, 'shippingOptions' | 'shippingId'>): ShippingCharge | undefined =>
  quote.shippingOptions.find(({ id }) => id === quote.shippingId);

export function chargeOf(priceMinor: number, discountMinor: number, taxes: Tax[], taxIncluded: boolean): Charge {
  const taxMinor = sum(taxes, (tax) => tax.amountMinor);
  const baseMinor = taxIncluded ? priceMinor - taxMinor : priceMinor;
  return { baseMinor, discountMinor, taxMinor, totalMinor: baseMinor - discountMinor + taxMinor, taxes };
}

/** What is to be paid, rounded down to a multiple of the step. */
export function totalOf(priced: Pick<Quote, 'lines' | 'shippingOptions' | 'shippingId'>, stepMinor: number) {
  const exactMinor = sum(priced.lines, (line) => line.totalMinor) + (selectedShipping(priced)?.totalMinor ?? 0);
  const roundingMinor = exactMinor % stepMinor;
  return { roundingMinor, totalMinor: exactMinor - roundingMinor };
}

/** Without the travellers, who are the buyer's own to name: a completion may be the first to give a name. */
const bookedBy = ({ booking }: Quote) => booking && JSON.stringify({ ...booking, travellers: undefined });

/** Whether the buyer who saw one quote would pay the same, for the same things, under the other. */
export const samePrice = (shown: Quote, current: Quote): boolean =>
  shown.currency === current.currency &&
  shown.totalMinor === current.totalMinor &&
  shown.shippingId === current.shippingId &&
  shown.exchange?.refundMinor === current.exchange?.refundMinor &&
  shown.lines.every((line, index) => line.totalMinor === current.lines[index]?.totalMinor) &&
  bookedBy(shown) === bookedBy(current);

/** A session promises no longer than its supplier does. */
export const endOf = ({ supplied }: Quote, wantedMs: number): number =>
  Math.min(wantedMs, supplied?.untilMs ?? wantedMs);

/** Adds a problem to an otherwise payable quote whose total is above zero and below `minChargeMinor`. */
export function checkMinimumCharge(quote: Quote, minChargeMinor: number): Quote {
  const { totalMinor, currency, problems } = quote;
  if (totalMinor === 0 || totalMinor >= minChargeMinor || problems.length > 0) return quote;
  const [total, minimum] = [totalMinor, minChargeMinor].map((amountMinor) => formatMoney(amountMinor, currency));
  const remedy = quote.discounts.some(({ code }) => code) ? 'Add an item, or remove a discount code.' : 'Add an item.';
  const message = `The total of ${total} is below the minimum charge of ${minimum}. ${remedy}`;
  return { ...quote, problems: [{ code: 'invalid', field: 'lines', message }] };
}

/** A quote's id names its session, so that a commit can take nothing else. */
export const quoteIdFor = (sessionId: string, revision: number): string => `qt${sessionId.slice(2)}_${revision}`;

export const sessionIdOf = (quoteId: string): string => quoteId.replace(/^qt(.*)_\d+$/, 'cs$1');

export const formatTaxLabel = ({ name, ratePpm, amountMinor }: Tax): string =>
  ratePpm === 0 && amountMinor > 0 ? name : `${name} (${percentOf(ratePpm)}%)`;

const taxLabel = (taxes: readonly Tax[]): string => taxes.map(formatTaxLabel).join(' + ') || 'Tax';

/** The rows of a receipt. Each kind appears at most once, and discounts are positive. */
export function totalsOf(quote: Quote): Total[] {
  const shipping = selectedShipping(quote);
  const itemsMinor = sum(quote.lines, (line) => line.baseMinor);
  const itemsOffMinor = sum(quote.lines, (line) => line.discountMinor);
  const shippingOffMinor = shipping?.discountMinor ?? 0;
  const charges = shipping ? [...quote.lines, ...(shipping.parts ?? [shipping])] : quote.lines;
  const taxes = mergeTaxes(charges);

  const totals: Total[] = [];
  const add = (kind: Total['kind'], label: string, amountMinor: number) => totals.push({ kind, label, amountMinor });
  add('items', quote.taxIncluded ? 'Items, before tax' : 'Items', itemsMinor);
  if (itemsOffMinor > 0) add('items_discount', 'Discount', itemsOffMinor);
  add('subtotal', 'Subtotal', itemsMinor - itemsOffMinor);
  if (shipping) add('shipping', 'Shipping', shipping.baseMinor);
  const creditMinor = quote.exchange?.appliedMinor ?? 0;
  const offMinor = creditMinor + shippingOffMinor + quote.roundingMinor;
  if (offMinor > 0) {
    const waiver = shipping?.totalMinor ? 'Shipping discount' : 'Free shipping';
    add('discount', creditMinor > 0 ? 'Already paid' : shippingOffMinor > 0 ? waiver : 'Rounding', offMinor);
  }
  const label = quote.supply?.state ? gstLabel(charges) : taxLabel(taxes);
  totals.push({ kind: 'tax', label, amountMinor: sum(taxes, (tax) => tax.amountMinor), components: taxes });
  add('total', 'Total', quote.totalMinor);
  return totals;
}
