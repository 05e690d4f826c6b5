import { z } from 'zod';
import { exponentOf, isCurrency } from '../../core/money.ts';
import { invalidRequest } from './errors.ts';

export const MINIMUMS: Record<string, number> = {
  ...{ aud: 50, brl: 50, cad: 50, chf: 50, eur: 50, gbp: 30, inr: 50, jpy: 50, nzd: 50, sgd: 50, usd: 50 },
  ...{ aed: 200, czk: 1500, dkk: 250, hkd: 400, huf: 17_500, mxn: 1000, myr: 200, nok: 300, pln: 200, ron: 200 },
  ...{ sek: 300, thb: 1000 },
};

/** Card networks carry twelve digits. */
const MAXIMUM = 999_999_999_999;

export const currencyCode = z.string().toLowerCase().refine(isCurrency, 'not a currency');

function stepOf(currency: string): number {
  if (currency === 'isk' || currency === 'ugx') return 100;
  return exponentOf(currency) === 3 ? 10 : 1;
}

export function checkStep(amount: number, currency: string): void {
  const step = stepOf(currency);
  if (amount === 0 || amount % step !== 0) {
    throw invalidRequest(`An amount in ${currency} must be a positive multiple of ${step}.`, { param: 'amount' });
  }
}

export function checkChargeable(amount: number, currency: string): void {
  const minimum = MINIMUMS[currency] ?? 1;
  if (amount < minimum) {
    throw invalidRequest(`The amount must be at least ${minimum}.`, { code: 'amount_too_small', param: 'amount' });
  }
  if (amount > MAXIMUM) {
    throw invalidRequest(`The amount must be at most ${MAXIMUM}.`, { code: 'amount_too_large', param: 'amount' });
  }
  checkStep(amount, currency);
}
