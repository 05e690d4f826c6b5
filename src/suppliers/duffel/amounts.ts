import { z } from 'zod';
import { exponentOf, isCurrency, parseDecimal, toDecimal } from '../../core/money.ts';

/** Duffel's "GBP", as our "gbp". */
export const currencyCode = z.string().toLowerCase().refine(isCurrency);

export const instant = z.iso.datetime({ offset: true }).transform(Date.parse);

/** Numbers are read as their text. */
export const count = z.string().regex(/^\d+$/).transform(Number);

/** For a schema's `transform`. An amount that the currency cannot hold exactly makes the whole object unreadable. */
export function minorOf(amount: string, currency: string, context: z.RefinementCtx): number {
  const magnitude = parseDecimal(amount.replace(/^-/, ''), exponentOf(currency));
  if (magnitude !== undefined) return amount.startsWith('-') ? 0 - magnitude : magnitude;
  context.addIssue(`${amount} is no amount of ${currency}`);
  return z.NEVER;
}

/** Out of the merchant's balance at Duffel. */
export const paymentOf = (amountMinor: number, currency: string) => ({
  type: 'balance' as const,
  amount: toDecimal(amountMinor, exponentOf(currency)),
  currency: currency.toUpperCase(),
});

/** A list without the items that cannot be read, so that one airline's odd offer does not cost the others. */
export const readable = <T>(item: z.ZodType<T>) =>
  z.array(z.unknown()).transform((items) => items.flatMap((each) => item.safeParse(each).data ?? []));

/** For `satisfies`: a schema may read only fields that the SDK's type has. */
export type FieldsOf<Wire> = { [Field in keyof Wire]?: z.ZodType };
