import type { Area, Place } from './address.ts';
import { UTGST_TERRITORIES } from './gst-states.ts';
import { canonicalGstin, gstinFault, stateOfGstin } from './gstin.ts';
import { percentOf, sum } from './money.ts';
import type { Problem } from './quote.ts';
import type { TaxComponent } from './tax.ts';

/** India has no summer time. */
export const IST_OFFSET = '+05:30';

/** An HSN code for goods, or a SAC (which starts with 99) for services. */
export const HSN_PATTERN = /^(?:\d{2}){2,4}$/;

export const PIN_PATTERN = /^[1-9]\d{2} ?\d{3}$/;

export interface GstRules {
  gstin: string;
  /** Where the seller is registered, as an area: it is what makes an Indian address need its state. */
  home: Area;
  /** For products that have no HSN code, and whose rate has none. */
  hsn?: string;
  eInvoice: boolean;
}

/** Who supplies whom, and where. A quote keeps it, so that the invoice says what the buyer agreed to. */
export interface Supply {
  sellerGstin: string;
  buyerGstin?: string;
  /** The place of supply, as an ISO code. Absent for an export. */
  state?: string;
}

function buyerFault(rules: GstRules, gstin: string, place: Place | undefined): string | undefined {
  if (gstin === rules.gstin) return "is the seller's own";
  return gstinFault(gstin) ?? (place && place.country !== 'IN' ? 'needs an address in India' : undefined);
}

const badGstin = (fault: string): Problem => ({
  code: 'invalid',
  field: 'buyer.company.tax_id',
  message: `The GSTIN ${fault}. Correct it, or leave it out.`,
});

/** An invoice cannot be mended later, and the portal refuses one without a PIN code. */
export function pinProblem(rules: GstRules, place: Place | undefined): Problem | undefined {
  if (!rules.eInvoice || !place || PIN_PATTERN.test(place.postalCode)) return undefined;
  return { code: 'invalid', field: 'address.postal_code', message: 'A business invoice needs the six-digit PIN code.' };
}

/** The buyer's GSTIN, if they gave one that can be theirs. */
export function buyerOf(rules: GstRules, taxId: string, place?: Place): { buyerGstin?: string; problem?: Problem } {
  const gstin = canonicalGstin(taxId);
  if (!gstin) return {};
  const fault = buyerFault(rules, gstin, place);
  return fault ? { problem: badGstin(fault) } : { buyerGstin: gstin };
}

/**
 * A registered buyer is supplied in the state of their GSTIN, wherever they have the goods sent. Anyone else is
 * supplied at their address. Abroad, a tax id that is no GSTIN is some other country's, and is left alone.
 */
export function supplyTo(
  rules: GstRules,
  place: Place | undefined,
  taxId = '',
): { supply?: Supply; problem?: Problem } {
  const abroad = place !== undefined && place.country !== 'IN';
  const sellerGstin = rules.gstin;
  const { buyerGstin, problem } = buyerOf(rules, abroad && gstinFault(canonicalGstin(taxId)) ? '' : taxId, place);
  if (!buyerGstin) return { supply: place && { sellerGstin, state: abroad ? undefined : place.states[0] }, problem };
  const supply = place && { sellerGstin, buyerGstin, state: stateOfGstin(buyerGstin) };
  return { supply, problem: pinProblem(rules, place) };
}

/** Half each to the centre and the state when the supply stays in the seller's state, and otherwise all as IGST. */
export function splitGst(ratePpm: number, sellerGstin: string, state: string): TaxComponent[] {
  if (state !== stateOfGstin(sellerGstin)) return [{ name: 'IGST', ratePpm }];
  return ['CGST', UTGST_TERRITORIES.has(state) ? 'UTGST' : 'SGST'].map((name) => ({ name, ratePpm: ratePpm / 2 }));
}

export const wholeRatePpm = (components: readonly TaxComponent[]): number => sum(components, (tax) => tax.ratePpm);

/** "Tax (18% GST)", or "Tax (5%, 12% and 18% GST)". */
export function gstLabel(charges: readonly { taxes: TaxComponent[] }[]): string {
  const ratesPpm = new Set(charges.map(({ taxes }) => wholeRatePpm(taxes)).filter((ratePpm) => ratePpm > 0));
  const rates = [...ratesPpm].sort((a, b) => a - b).map((ratePpm) => `${percentOf(ratePpm)}%`);
  const last = rates.pop() ?? 'no';
  return `Tax (${rates.length > 0 ? `${rates.join(', ')} and ` : ''}${last} GST)`;
}

/** The shipped line with the highest value, whose HSN code the shipping takes on an invoice. */
export function principalOf<T extends { digital: boolean; unitMinor: number; quantity: number }>(
  goods: readonly T[],
): T | undefined {
  const shipped = goods.filter((good) => !good.digital);
  return shipped.sort((a, b) => b.unitMinor * b.quantity - a.unitMinor * a.quantity)[0];
}
