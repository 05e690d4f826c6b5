import type { Address } from '../core/address.ts';
import { outsideTaxesOf, payableMinor, withOutsideTaxes } from '../core/outside-tax.ts';
import type { Good } from '../core/pricing.ts';
import { type Quote, selectedShipping } from '../core/quote.ts';
import { Refusal } from '../core/refusal.ts';
import { resolveTerritory } from '../core/territories.ts';
import type { TaxRequest, TaxService } from '../payments/port.ts';
import { sha256 } from '../platform/secrets.ts';
import type { Context } from './context.ts';
import type { Turn } from './perform.ts';

interface Taxing {
  service: TaxService;
  untaxed: Quote;
  goods: Good[];
  address: Address;
}

/** Taxes a quote through the shop's tax service. If the service cannot say, there is no quote: never an untaxed one. */
export async function taxOutside({ log }: Context, { caller: { shop }, found }: Turn, taxing: Taxing): Promise<Quote> {
  const { service, untaxed, goods, address } = taxing;
  const shipping = selectedShipping(untaxed);
  const { country, state = '' } = resolveTerritory(address.country, address.state);
  const request: TaxRequest = {
    currency: untaxed.currency,
    pricesIncludeTax: untaxed.taxIncluded,
    address: { ...address, country, state },
    lines: untaxed.lines.map((line, index) => ({
      amountMinor: payableMinor(line),
      quantity: line.quantity,
      taxClass: goods[index]?.taxClass,
    })),
    shippingMinor: shipping && payableMinor(shipping),
  };
  const question = sha256(JSON.stringify([[...shop.fingerprints.values()], request]));
  // Providers charge for each calculation, so the session's last one stands while the question is the same.
  const shown = found?.quote;
  const answer =
    shown?.taxCalculation?.question === question
      ? ({ status: 'succeeded', calculationId: shown.taxCalculation.id, ...outsideTaxesOf(shown) } as const)
      : await service.calculate(request);

  if (answer.status === 'succeeded') {
    return {
      ...withOutsideTaxes(untaxed, answer, shop.priceList.stepMinor),
      taxCalculation: { id: answer.calculationId, question },
    };
  }
  if (answer.status === 'rejected') {
    return {
      ...untaxed,
      problems: [...untaxed.problems, { code: 'invalid', field: answer.about, message: answer.reason }],
    };
  }
  log.error({ shop: shop.id, cause: answer.cause }, 'Tax could not be worked out');
  throw new Refusal(
    'unavailable',
    'tax_unavailable',
    'The tax service did not answer, so there is no quote. Try again.',
  );
}
