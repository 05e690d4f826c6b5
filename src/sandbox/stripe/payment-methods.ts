import { z } from 'zod';
import type { Account, Issuer, StoredCard } from './account.ts';
import { endpoint, integer } from './endpoint.ts';
import { ApiError, lookUp } from './errors.ts';
import { newId, nowSeconds } from './objects.ts';

export const TEST_CARDS = {
  visa: '4242424242424242',
  declined: '4000000000000002',
  insufficientFunds: '4000000000009995',
  authenticationRequired: '4000002760003184',
  refundFails: '4000000000005126',
};

const ISSUERS: Record<string, Issuer> = {
  [TEST_CARDS.declined]: { decline: { code: 'card_declined', decline_code: 'generic_decline' } },
  [TEST_CARDS.insufficientFunds]: { decline: { code: 'card_declined', decline_code: 'insufficient_funds' } },
  '4000000000009979': { decline: { code: 'card_declined', decline_code: 'stolen_card' } },
  '4000000000000069': { decline: { code: 'expired_card' } },
  '4000000000000127': { decline: { code: 'incorrect_cvc' } },
  '4000000000000119': { decline: { code: 'processing_error' } },
  [TEST_CARDS.authenticationRequired]: { wantsAuthentication: true },
  '4000000000003220': { wantsAuthentication: true },
  [TEST_CARDS.refundFails]: { failsRefunds: true },
};

/** Payment methods that every test account has. */
const READY_MADE = new Map([
  ['pm_card_visa', TEST_CARDS.visa],
  ['pm_card_chargeDeclined', TEST_CARDS.declined],
  ['pm_card_chargeDeclinedInsufficientFunds', TEST_CARDS.insufficientFunds],
  ['pm_card_authenticationRequired', TEST_CARDS.authenticationRequired],
  ['pm_card_refundFail', TEST_CARDS.refundFails],
]);

/** The simulator keeps no customers but this one, who has every ready-made method. */
const CUSTOMER = 'cus_sandbox';

const BRANDS: [RegExp, string][] = [
  [/^4/, 'visa'],
  [/^(5[1-5]|2[2-7])/, 'mastercard'],
  [/^3[47]/, 'amex'],
  [/^6(011|5)/, 'discover'],
];

const rawCard = z.strictObject({
  number: z.string(),
  exp_month: integer,
  exp_year: integer,
  cvc: z.string().optional(),
});

function passesLuhn(number: string): boolean {
  const weighted = [...number].reverse().map((digit, place) => Number(digit) * (place % 2 === 0 ? 1 : 2));
  return weighted.reduce((total, value) => total + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

function flawIn(card: z.infer<typeof rawCard>): [code: string, param: string] | undefined {
  const now = new Date();
  if (!/^\d{12,19}$/.test(card.number)) return ['invalid_number', 'number'];
  if (!passesLuhn(card.number)) return ['incorrect_number', 'number'];
  if (card.exp_year < now.getUTCFullYear()) return ['invalid_expiry_year', 'exp_year'];
  const firstMonth = card.exp_year === now.getUTCFullYear() ? now.getUTCMonth() + 1 : 1;
  if (card.exp_month < firstMonth || card.exp_month > 12) return ['invalid_expiry_month', 'exp_month'];
  if (card.cvc !== undefined && !/^\d{3,4}$/.test(card.cvc)) return ['invalid_cvc', 'cvc'];
  return undefined;
}

export function storeCard(
  account: Account,
  number: string,
  exp_month = 12,
  exp_year = new Date().getUTCFullYear() + 1,
): StoredCard {
  const brand = BRANDS.find(([prefix]) => prefix.test(number))?.[1] ?? 'unknown';
  const stored: StoredCard = {
    method: {
      id: newId('pm'),
      object: 'payment_method',
      created: nowSeconds(),
      type: 'card',
      customer: null,
      card: { brand, last4: number.slice(-4), exp_month, exp_year },
    },
    issuer: ISSUERS[number] ?? {},
  };
  account.cards.set(stored.method.id, stored);
  return stored;
}

export function cardNamed(account: Account, methodId: string): StoredCard {
  const number = READY_MADE.get(methodId);
  if (!number) return lookUp(account.cards, methodId, 'payment_method');
  const card = storeCard(account, number);
  card.method.customer = CUSTOMER;
  return card;
}

const createParams = { type: z.literal('card'), card: rawCard, billing_details: z.looseObject({}).optional() };

export const paymentMethodEndpoints = [
  endpoint('POST', '/v1/payment_methods', createParams, ({ card }, { account }) => {
    const [code, param] = flawIn(card) ?? [];
    if (code) throw new ApiError(402, { type: 'card_error', code, param, message: `The card's ${param} is wrong.` });
    return storeCard(account, card.number, card.exp_month, card.exp_year).method;
  }),
  endpoint(
    'GET',
    '/v1/payment_methods/:id',
    {},
    (_, { account, id }) => (READY_MADE.has(id) ? cardNamed(account, id) : lookUp(account.cards, id)).method,
  ),
];
