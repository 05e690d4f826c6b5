import { createArea } from '../core/address.ts';
import { parseEndMs, parseStartMs } from '../core/dates.ts';
import { IST_OFFSET } from '../core/gst.ts';
import { canonicalClass } from '../core/tax.ts';
import type { TaxRate } from '../core/tax-rates.ts';
import { toPpm } from './fields.ts';
import type { TaxRateSettings } from './tax-settings.ts';

/** These levy a sales tax on goods, and have no VAT or GST. */
const SALES_TAX_COUNTRIES = ['US', 'MY'];

/** A rate with both bounds of its period. `stacks` is undefined where the document does not determine it. */
export type ConfiguredRate = TaxRate & { fromMs: number; untilMs: number; stacks?: boolean };

export const getAreaKey = ({ country, state, postalPrefix }: TaxRate): string => [country, state, postalPrefix].join();

export const periodsOverlap = (a: ConfiguredRate, b: ConfiguredRate): boolean =>
  a.fromMs < b.untilMs && b.fromMs < a.untilMs;

function createRate(settings: TaxRateSettings, shopTimeZone: string, onShipping: boolean | undefined): ConfiguredRate {
  const { country, state, postalPrefix } = createArea(settings.country, settings.state, settings.postal_code);
  const { name, stacks, from, until } = settings;
  // India's rates change at midnight IST, wherever the seller is.
  const timeZone = country === 'IN' ? IST_OFFSET : shopTimeZone;
  return {
    country,
    state,
    postalPrefix,
    taxClass: canonicalClass(settings.class),
    name,
    ratePpm: toPpm(settings.percent),
    stacks,
    stackId: stacks ? [country, state, postalPrefix, name].join() : undefined,
    onShipping: settings.on_shipping ?? onShipping ?? !SALES_TAX_COUNTRIES.includes(country),
    hsn: settings.hsn,
    fromMs: from ? parseStartMs(timeZone, from) : -Infinity,
    untilMs: until ? parseEndMs(timeZone, until) : Infinity,
  };
}

/** The one of an area's `standardRates` that `classRate` replaces: the one with its name, or else the area's base rate. */
function findReplacedRate(classRate: ConfiguredRate, standardRates: ConfiguredRate[]): ConfiguredRate | undefined {
  const concurrent = standardRates.filter((standard) => periodsOverlap(standard, classRate));
  return (
    concurrent.find(({ name }) => name === classRate.name) ?? concurrent.find(({ stacks }) => !stacks) ?? concurrent[0]
  );
}

/**
 * Builds one rate for each of `settings`, in order. `onShipping` is `tax.on_shipping`. A class rate inherits `stacks`
 * and `on_shipping` from the standard rate that it replaces.
 */
export function createRates(settings: TaxRateSettings[], timeZone: string, onShipping?: boolean): ConfiguredRate[] {
  const rates = settings.map((entry) => createRate(entry, timeZone, onShipping));
  const standardRates = Map.groupBy(
    rates.filter(({ taxClass }) => taxClass === undefined),
    getAreaKey,
  );
  rates.forEach((rate, index) => {
    const replaced = rate.taxClass && findReplacedRate(rate, standardRates.get(getAreaKey(rate)) ?? []);
    if (!replaced) return;
    if (rate.stacks !== false) rate.stackId = replaced.stackId ?? rate.stackId;
    rate.stacks ??= Boolean(replaced.stacks);
    rate.onShipping = settings[index]?.on_shipping ?? replaced.onShipping;
  });
  return rates;
}
