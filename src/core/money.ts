import currencies from 'currency-codes';

/** The largest amount that we price. Sums of such amounts stay exact in a double and fit Postgres's bigint. */
export const MAX_AMOUNT_MINOR = 999_999_999_999;

/** Rates are parts per million, so that 8.875% is the integer 88_750. */
export const WHOLE_PPM = 1_000_000;

const EXPONENTS = new Map(currencies.data.map(({ code, digits }) => [code.toLowerCase(), digits]));

export const isCurrency = (code: string): boolean => EXPONENTS.has(code);

/** Decimal places of a lower-case ISO 4217 currency: 0 for jpy, 2 for usd, 3 for kwd. */
export function exponentOf(currency: string): number {
  const exponent = EXPONENTS.get(currency);
  if (exponent === undefined) throw new RangeError(`Unknown currency: ${currency}`);
  return exponent;
}

/**
 * Reads a plain decimal ("19.99", ".5") as an integer of `places` decimal places, without passing through a float.
 * Answers undefined for anything else, and for a value that would need rounding.
 */
export function parseDecimal(text: string, places: number): number | undefined {
  const match = /^(?=\.?\d)(\d*)(?:\.(\d*))?$/.exec(text);
  if (!match) return undefined;
  const [, whole = '', fraction = ''] = match;
  if (/[1-9]/.test(fraction.slice(places))) return undefined;
  const scaled = Number(whole + fraction.slice(0, places).padEnd(places, '0'));
  return scaled <= MAX_AMOUNT_MINOR ? scaled : undefined;
}

/** The inverse of `parseDecimal`: 1999 at two places is "19.99". */
export function toDecimal(scaled: number, places: number): string {
  if (places === 0) return String(scaled);
  const digits = String(scaled).padStart(places + 1, '0');
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

export const formatMoney = (amountMinor: number, currency: string): string =>
  `${toDecimal(amountMinor, exponentOf(currency))} ${currency.toUpperCase()}`;

export const percentOf = (ratePpm: number): number => ratePpm / 10_000;

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

function divide(amount: number, numerator: number, denominator: number): [quotient: number, remainder: number] {
  const product = BigInt(amount) * BigInt(numerator);
  const divisor = BigInt(denominator);
  return [Number(product / divisor), Number(product % divisor)];
}

/** `amount × numerator ÷ denominator`, rounded half up. */
export function portion(amountMinor: number, numerator: number, denominator: number): number {
  const [quotient, remainder] = divide(amountMinor, numerator, denominator);
  return remainder * 2 >= denominator ? quotient + 1 : quotient;
}

/** Splits an amount in proportion to the weights, by largest remainder, so that the shares add up to it exactly. */
export function spread(amountMinor: number, weights: readonly number[]): number[] {
  if (amountMinor === 0) return weights.map(() => 0);
  const whole = sum(weights, (weight) => weight);
  const shares = weights.map((weight) => divide(amountMinor, weight, whole));
  const leftOver = amountMinor - sum(shares, ([share]) => share);
  if (leftOver === 0) return shares.map(([share]) => share);
  const roundedUp = new Set(shares.toSorted((a, b) => b[1] - a[1]).slice(0, leftOver));
  return shares.map((share) => share[0] + (roundedUp.has(share) ? 1 : 0));
}
