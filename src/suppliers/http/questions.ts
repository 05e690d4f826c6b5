// A session in the contract's words.
import { resolvePlace } from '../../core/address.ts';
import { canonicalCode } from '../../core/discounts.ts';
import { percentOf } from '../../core/money.ts';
import { type Charge, selectedShipping } from '../../core/quote.ts';
import { contactOf, type Intent } from '../../core/session.ts';
import type { GoodsRequest } from '../goods.ts';
import type { Commitment } from '../port.ts';
import type { Question } from './contract.ts';

function partiesOf(intent: Intent): Pick<Question<'quote'>, 'buyer' | 'address'> {
  const { address, buyer } = intent;
  return {
    buyer: { ...contactOf({ intent }), company: buyer?.company?.name, tax_id: buyer?.company?.taxId },
    address:
      address && resolvePlace(address)
        ? {
            name: address.name,
            company: address.company,
            line_one: address.lineOne,
            line_two: address.lineTwo,
            city: address.city,
            state: address.state,
            postal_code: address.postalCode,
            country: address.country,
          }
        : undefined,
  };
}

export const quoteQuestion = ({ sessionId, intent }: GoodsRequest, currency: string): Question<'quote'> => ({
  checkout_id: sessionId,
  currency,
  ...partiesOf(intent),
  items: intent.items,
  shipping_id: intent.shippingId,
  codes: [...new Set(intent.codes.map(canonicalCode))],
});

const sumsOf = ({ discountMinor, taxes, totalMinor }: Charge) => ({
  discount: discountMinor,
  taxes: taxes.map(({ name, ratePpm, amountMinor }) => ({ name, percent: percentOf(ratePpm), amount: amountMinor })),
  total: totalMinor,
});

/** It depends on nothing but the commitment, so a repeat is the same request. */
export function commitQuestion({ reference, session, payment }: Commitment): Question<'commit'> {
  const { intent, quote } = session;
  const shipping = selectedShipping(quote);
  return {
    reference,
    checkout_id: session.id,
    currency: quote.currency,
    ...partiesOf(intent),
    tax_included: quote.taxIncluded,
    lines: quote.lines.map((line) => {
      const { itemId, quantity, title, unitMinor } = line;
      return { id: itemId, quantity, title, unit_price: unitMinor, ...sumsOf(line) };
    }),
    shipping: shipping && {
      id: shipping.id,
      title: shipping.title,
      price: shipping.baseMinor + (quote.taxIncluded ? shipping.taxMinor : 0),
      ...sumsOf(shipping),
    },
    codes: [...new Set(quote.discounts.flatMap(({ code }) => code ?? []))],
    notes: intent.notes,
    total: quote.totalMinor + quote.roundingMinor,
    payment: payment && { ...payment, amount: quote.totalMinor },
  };
}
