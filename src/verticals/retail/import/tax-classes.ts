import { EXEMPT_CLASS } from '../../../core/tax.ts';
import type { TaxRules } from '../../../core/tax-rates.ts';
import { excerpt } from '../../../spreadsheets/text.ts';
import type { ImportRow } from './row.ts';

/** WooCommerce's built-in class, by its slug or its name. */
const ZERO_RATE = /^zero[- ]rate$/;
const MAX_WARNED_CLASSES = 100;

/**
 * A class for which the shop has no rate is taxed at the standard rate. So WooCommerce's zero rate becomes exempt, and
 * the first product of any other such class gets a warning.
 */
export async function* resolveTaxClasses(rows: AsyncIterable<ImportRow>, rules: TaxRules): AsyncGenerator<ImportRow> {
  const knownClasses = new Set([undefined, EXEMPT_CLASS, ...rules.rates.map(({ taxClass }) => taxClass)]);
  const maxKnownCount = knownClasses.size + MAX_WARNED_CLASSES;
  for await (const entry of rows) {
    if ('product' in entry && !knownClasses.has(entry.product.taxClass)) {
      const { product } = entry;
      const taxClass = product.taxClass ?? '';
      if (ZERO_RATE.test(taxClass)) {
        product.taxClass = EXEMPT_CLASS;
      } else if (rules.rates.length > 0 && knownClasses.size < maxKnownCount) {
        knownClasses.add(taxClass);
        const warning = `The shop has no rate for the tax class "${excerpt(taxClass)}", so its products bear the standard rate. Add a rate with that class.`;
        product.warning = [product.warning, warning].filter(Boolean).join(' ');
      }
    }
    yield entry;
  }
}
