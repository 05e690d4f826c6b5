import { type Area, contains, type Place } from './address.ts';
import { isExcludedFromEuVat, isInEuVatArea } from './eu-vat.ts';
import type { GstRules } from './gst.ts';
import { EXEMPT_CLASS, isSameComponent, type TaxComponent } from './tax.ts';

export interface TaxRate extends Area, TaxComponent {
  /** Absent on the standard rate, which also serves any class that has no rate of its own. */
  taxClass?: string;
  /**
   * Present on a rate that is charged in addition to the base rate. A stacked standard rate shares it with the class
   * rates that replace it.
   */
  stackId?: string;
  onShipping: boolean;
  /** It applies from the first instant, and up to but not at the second. */
  fromMs?: number;
  untilMs?: number;
  /** For products that have no HSN code of their own. */
  hsn?: string;
}

export interface TaxRules {
  pricesIncludeTax: boolean;
  rates: TaxRate[];
  /** Where the seller is, if that is in the EU's VAT area. */
  euOrigin?: Place;
  /** Present when the shop's Indian rates are GST. */
  gst?: GstRules;
  /** An outside service works the tax out, from the whole address. There are then no rates. */
  outside: boolean;
}

/** Ranks an area that contains `place`: by the length of its postal prefix, then by how far in its state is. */
function getSpecificity({ state, postalPrefix = '' }: Area, place: Place): number {
  return postalPrefix.length * 10 + (state === undefined ? 0 : 9 - place.states.indexOf(state));
}

const inForce = ({ fromMs = -Infinity, untilMs = Infinity }: TaxRate, nowMs: number): boolean =>
  nowMs >= fromMs && nowMs < untilMs;

/** Whether the standard rate `standard` also applies to the class of `classRate`, whose area may be wider. */
function overridesClassRate(standard: TaxRate, classRate: TaxRate, place: Place): boolean {
  const classSpecificity = getSpecificity(classRate, place);
  if (getSpecificity(standard, place) <= classSpecificity) return false;
  return standard.ratePpm === 0 || (classSpecificity === 0 && isExcludedFromEuVat(place));
}

/** Selects the base rate, then the stacked rates. `candidates` all match `place`, and go from the widest area inwards. */
function selectRates(candidates: TaxRate[], place: Place): TaxRate[] {
  const baseRates = candidates.filter(({ stackId }) => stackId === undefined);
  const standardRates = baseRates.filter(({ taxClass }) => taxClass === undefined);
  const classRate = baseRates.findLast(({ taxClass }) => taxClass !== undefined);
  const useClassRate = classRate && !standardRates.some((standard) => overridesClassRate(standard, classRate, place));
  const base = useClassRate ? classRate : standardRates.at(-1);

  // A base rate replaces every rate of a wider area, stacked or not.
  const innermostBase = baseRates.at(-1);
  const minSpecificity = innermostBase ? getSpecificity(innermostBase, place) : 0;
  const stacked = new Map<string, TaxRate>();
  for (const rate of candidates) {
    if (rate.stackId === undefined || getSpecificity(rate, place) < minSpecificity) continue;
    if (rate.taxClass !== undefined || !stacked.has(rate.stackId)) stacked.set(rate.stackId, rate);
  }
  const selected = base ? [base] : [];
  for (const rate of stacked.values()) {
    // Receipts merge the components that have one name and one rate.
    const isDuplicate = selected.some((other) => isSameComponent(other, rate));
    selected.push(
      isDuplicate ? { ...rate, name: `${rate.name} ${rate.postalPrefix ?? rate.state ?? ''}`.trim() } : rate,
    );
  }
  return selected;
}

/** The rates that goods of `taxClass` bear at `place`, the base rate first. Empty where they are not taxed. */
export function findRates(rules: TaxRules, place: Place, nowMs: number, taxClass?: string): TaxRate[] {
  if (taxClass === EXEMPT_CLASS) return [];
  const candidates = rules.rates.filter(
    (rate) => contains(rate, place) && (rate.taxClass ?? taxClass) === taxClass && inForce(rate, nowMs),
  );
  if (candidates.length === 1) return candidates;
  if (candidates.length > 1) {
    candidates.sort((a, b) => getSpecificity(a, place) - getSpecificity(b, place));
    return selectRates(candidates, place);
  }
  const { euOrigin } = rules;
  const isIntraEuSale = euOrigin && euOrigin.country !== place.country && isInEuVatArea(place);
  return isIntraEuSale ? findRates(rules, euOrigin, nowMs, taxClass) : [];
}
