import { spread, sum, WHOLE_PPM } from './money.ts';

export const EXEMPT_CLASS = 'exempt';

/** A class as it is kept: in lower case, and absent for the standard one. */
export function canonicalClass(typed: string | undefined): string | undefined {
  const taxClass = typed?.toLowerCase();
  return taxClass === 'standard' ? undefined : taxClass;
}

export interface TaxComponent {
  name: string;
  ratePpm: number;
}

export interface Tax extends TaxComponent {
  amountMinor: number;
}

interface Taxable {
  amountMinor: number;
  components: TaxComponent[];
}

export const isSameComponent = (a: TaxComponent, b?: TaxComponent): boolean =>
  a.name === b?.name && a.ratePpm === b.ratePpm;

export const areSameComponents = (a: TaxComponent[], b: TaxComponent[]): boolean =>
  a.length === b.length && a.every((component, index) => isSameComponent(component, b[index]));

/** The amounts that bear one component and have one divisor, each with the tax that receives its share. */
interface TaxGroup {
  /** The tax on an amount is `amount × ratePpm ÷ divisorPpm`. */
  divisorPpm: number;
  amountsMinor: number[];
  taxes: Tax[];
}

/** Sets the taxes of one component. Rounding the exact running total makes the groups add up to one rounded sum. */
function allocateComponent(ratePpm: number, groups: readonly TaxGroup[]): void {
  let [numerator, denominator, allocatedMinor] = [0n, 1n, 0];
  for (const { divisorPpm, amountsMinor, taxes } of groups) {
    const divisor = BigInt(divisorPpm);
    numerator = numerator * divisor + BigInt(sum(amountsMinor, Number)) * BigInt(ratePpm) * denominator;
    denominator *= divisor;
    const totalMinor = Number((2n * numerator + denominator) / (2n * denominator));
    const sharesMinor = spread(totalMinor - allocatedMinor, amountsMinor);
    taxes.forEach((tax, index) => {
      tax.amountMinor = sharesMinor[index] ?? 0;
    });
    allocatedMinor = totalMinor;
  }
}

function findOrAppend<T>(items: T[], matches: (item: T) => boolean, initial: T): T {
  const found = items.find(matches);
  if (!found) items.push(initial);
  return found ?? initial;
}

/**
 * The taxes on each amount. Each component is rounded once for the whole order and then spread over the amounts that
 * bear it, so that the lines add up to what a tax return would say.
 */
export function levy(taxables: readonly Taxable[], included: boolean): Tax[][] {
  const entries: { component: TaxComponent; groups: TaxGroup[] }[] = [];
  const levied = taxables.map(({ amountMinor, components }) => {
    const divisorPpm = WHOLE_PPM + (included ? sum(components, (component) => component.ratePpm) : 0);
    return components.map((component): Tax => {
      const tax = { name: component.name, ratePpm: component.ratePpm, amountMinor: 0 };
      const { groups } = findOrAppend(entries, (entry) => isSameComponent(entry.component, tax), {
        component,
        groups: [],
      });
      const group = findOrAppend(groups, (each) => each.divisorPpm === divisorPpm, {
        divisorPpm,
        amountsMinor: [],
        taxes: [],
      });
      group.amountsMinor.push(amountMinor);
      group.taxes.push(tax);
      return tax;
    });
  });
  for (const { component, groups } of entries) allocateComponent(component.ratePpm, groups);
  return levied;
}

/** One entry for each component, in order of first appearance. */
export function mergeTaxes(charges: readonly { taxes: Tax[] }[]): Tax[] {
  const merged: Tax[] = [];
  for (const { taxes } of charges) {
    for (const tax of taxes) {
      const same = merged.find((other) => isSameComponent(tax, other));
      if (same) same.amountMinor += tax.amountMinor;
      else merged.push({ ...tax });
    }
  }
  return merged;
}
