import { z } from 'zod';
import { exponentOf, isCurrency } from '../../core/money.ts';
import { leastChargeMinor } from '../minimums.ts';

export const currencyReply = z.string().refine(isCurrency);

/** Where Stripe counts in other decimal places than ISO 4217 does. */
const STRIPE_EXPONENTS: Record<string, number> = { isk: 2, ugx: 2, mga: 0 };

const extraPlaces = (currency: string): number =>
  (STRIPE_EXPONENTS[currency] ?? exponentOf(currency)) - exponentOf(currency);

// Divides rather than multiplying by 0.01, which is not exact.
const shift = (amount: number, places: number): number => (places < 0 ? amount / 10 ** -places : amount * 10 ** places);

/** Never rounds: an amount that is off the step reaches Stripe as it is, and is refused. */
export const toStripeAmount = (amountMinor: number, currency: string): number =>
  shift(amountMinor, extraPlaces(currency));

export const toAmountMinor = (stripeAmount: number, currency: string): number =>
  shift(stripeAmount, -extraPlaces(currency));

/** Stripe's minimum in rupees is below that of India's gateways. */
export const getMinChargeMinor = (currency: string): number => (currency === 'inr' ? 50 : leastChargeMinor(currency));

/** Stripe wants the last digit of a three-decimal amount to be 0, and takes only whole ariary. */
export const stepMinor = (currency: string): number =>
  exponentOf(currency) === 3 ? 10 : Math.max(1, toAmountMinor(1, currency));
