import { exponentOf, parseDecimal } from '../core/money.ts';
import { SetupError } from '../platform/setup-error.ts';

export function readAmount(typed: string, currency: string): number {
  const places = exponentOf(currency);
  const amountMinor = parseDecimal(typed, places);
  if (amountMinor) return amountMinor;
  throw new SetupError(
    `Write an amount of ${currency.toUpperCase()} above zero, with at most ${places} decimal places.`,
  );
}
