import type { z } from 'zod';
import { contains } from '../core/address.ts';
import { percentOf } from '../core/money.ts';
import { findPostalStates } from '../core/postal-codes.ts';
import { type ConfiguredRate, getAreaKey, periodsOverlap } from './configured-rates.ts';
import { complain } from './fields.ts';

/** The countries in which two levels of government tax one sale. */
const STACKING_COUNTRIES = ['US', 'CA'];
/** The provinces of Canada that levy a tax of their own beside GST. */
const PROVINCIAL_TAX_STATES = ['BC', 'MB', 'QC', 'SK'];
/** Canada's harmonized sales tax includes GST by definition. */
const HARMONIZED_TAX_NAME = /\b(?:HST|TVH)\b/i;

const OVERLAP_MESSAGE =
  'has the same place and class as an earlier rate. To charge both, give one its own name and stacks: true. ' +
  'To change a rate on a date, use from and until';

const getPath = (index: number, ...field: string[]): PropertyKey[] => ['tax', 'rates', index, ...field];

const getPrefixKey = (country: string, postalPrefix = ''): string => `${country},${postalPrefix}`;

/** The rates whose area strictly contains that of `rate`. `ratesByPrefix` is keyed by `getPrefixKey`. */
function findWiderRates(rate: ConfiguredRate, ratesByPrefix: Map<string, ConfiguredRate[]>): ConfiguredRate[] {
  const { country, state, postalPrefix: postalCode = '' } = rate;
  const states = state ? [state] : postalCode ? findPostalStates(country, postalCode) : [];
  const prefixes = Array.from({ length: postalCode.length + 1 }, (_, length) => postalCode.slice(0, length));
  return prefixes
    .flatMap((prefix) => ratesByPrefix.get(getPrefixKey(country, prefix)) ?? [])
    .filter((other) => contains(other, { country, states, postalCode }) && getAreaKey(other) !== getAreaKey(rate));
}

/** Whether `rate` looks like a separate tax, and not like the whole of what is charged in its part of `wider`'s area. */
function mayStackOn(rate: ConfiguredRate, wider: ConfiguredRate): boolean {
  const coversClass = (wider.taxClass ?? rate.taxClass) === rate.taxClass;
  if (wider.ratePpm === 0 || !coversClass || !periodsOverlap(rate, wider)) return false;
  const looksSeparate = rate.name !== wider.name || (rate.taxClass === wider.taxClass && rate.ratePpm < wider.ratePpm);
  // The US has no federal sales tax, so a rate for the whole country is only a fallback.
  if (rate.country === 'US') return looksSeparate && rate.ratePpm > 0 && Boolean(wider.state ?? wider.postalPrefix);
  return !HARMONIZED_TAX_NAME.test(rate.name) && (looksSeparate || PROVINCIAL_TAX_STATES.includes(rate.state ?? ''));
}

const describeRate = ({ name, ratePpm, postalPrefix, state, country }: ConfiguredRate): string =>
  `${name} (${percentOf(ratePpm)}% in ${postalPrefix ?? state ?? country})`;

function checkStacking(rates: ConfiguredRate[], context: z.RefinementCtx): void {
  const ratesByPrefix = Map.groupBy(rates, ({ country, postalPrefix }) => getPrefixKey(country, postalPrefix));
  rates.forEach((rate, index) => {
    if (rate.stacks !== undefined || !STACKING_COUNTRIES.includes(rate.country)) return;
    const wider = findWiderRates(rate, ratesByPrefix).find((other) => mayStackOn(rate, other));
    if (!wider) return;
    const question = `is ${describeRate(rate)} charged beside ${describeRate(wider)}, or instead of it?`;
    const advice = 'Set stacks: true to charge both, or stacks: false to charge only this rate';
    complain(context, getPath(index, 'stacks'), `must be set: ${question} ${advice}`);
  });
}

/** Two rates for one area and class conflict if they are the same tax: both base rates, or both of one name. */
const ratesConflict = (a: ConfiguredRate, b: ConfiguredRate): boolean =>
  periodsOverlap(a, b) && (a.stackId === b.stackId || a.name === b.name);

/** Reports empty periods, rates that conflict, and rates that do not say whether they stack where that is ambiguous. */
export function checkRates(rates: ConfiguredRate[], context: z.RefinementCtx): void {
  const earlierRates = new Map<string, ConfiguredRate[]>();
  rates.forEach((rate, index) => {
    const key = [getAreaKey(rate), rate.taxClass].join();
    const earlier = earlierRates.get(key) ?? [];
    if (rate.untilMs <= rate.fromMs) complain(context, getPath(index, 'until'), 'must not be before from');
    else if (earlier.some((other) => ratesConflict(other, rate))) complain(context, getPath(index), OVERLAP_MESSAGE);
    else earlierRates.set(key, [...earlier, rate]);
  });
  checkStacking(rates, context);
}
