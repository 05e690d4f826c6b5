import { type Address, resolvePlace } from './address.ts';
import { buyerOf, type GstRules, pinProblem, type Supply, splitGst } from './gst.ts';
import { stateOfGstin } from './gstin.ts';
import type { Problem } from './quote.ts';
import type { Tax, TaxComponent } from './tax.ts';
import { findRates, type TaxRules } from './tax-rates.ts';

/** How a service is taxed where it is enjoyed, wherever its buyer lives. */
export interface LocalTax {
  /** What it bears where GST does not apply. */
  components: TaxComponent[];
  /** In their place, amounts for the whole line that a supplier has worked out. They have no rate. */
  stated?: Tax[];
  gst: {
    /** Absent for what is only collected, for an airport or a government, and is no supply. */
    sac?: string;
    /** The place of supply, as an ISO code. Absent outside India. */
    state?: string;
    /** Whether a registered buyer is supplied in the state of their GSTIN instead. */
    followsBuyer: boolean;
    eInvoiced: boolean;
    /** The statutory rate for a unit at this price after discounts. A shop's own rate for the class replaces it. */
    rateAt(unitMinor: number): { taxClass: string; ratePpm: number };
  };
}

export function placeOfSupply({ gst }: LocalTax, { buyerGstin }: Pick<Supply, 'buyerGstin'>): string | undefined {
  return gst.followsBuyer && buyerGstin ? stateOfGstin(buyerGstin) : gst.state;
}

function addressProblem(rules: GstRules, address: Address | undefined): Problem | undefined {
  const place = address && resolvePlace(address);
  if (place) return pinProblem(rules, place);
  return { code: 'missing', field: 'address', message: "A business invoice needs the company's address." };
}

export function localSupply(
  rules: GstRules,
  taxes: readonly LocalTax[],
  taxId = '',
  address?: Address,
): { supply: Supply; problem?: Problem } {
  const { buyerGstin, problem } = buyerOf(rules, taxId);
  const state = taxes.map((tax) => placeOfSupply(tax, { buyerGstin })).find(Boolean);
  const eInvoiced = rules.eInvoice && buyerGstin && taxes.some(({ gst }) => gst.eInvoiced);
  return {
    supply: { sellerGstin: rules.gstin, buyerGstin, state },
    problem: eInvoiced ? addressProblem(rules, address) : problem,
  };
}

export function localComponents(
  rules: TaxRules,
  tax: LocalTax,
  supply: Supply | undefined,
  unitMinor: number,
  nowMs: number,
): TaxComponent[] {
  const state = supply && placeOfSupply(tax, supply);
  if (!state) return tax.components;
  const statutory = tax.gst.rateAt(unitMinor);
  const [own] = findRates(rules, { country: 'IN', states: [state], postalCode: '' }, nowMs, statutory.taxClass);
  const { ratePpm } = own?.taxClass === statutory.taxClass ? own : statutory;
  return ratePpm > 0 ? splitGst(ratePpm, supply.sellerGstin, state) : [];
}
