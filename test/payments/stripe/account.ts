import { randomUUID } from 'node:crypto';
import { assert } from 'vitest';
import type { AuthenticationProof, Card, Instrument, LinkRequest, Payment } from '../../../src/payments/port.ts';
import { stripeProvider } from '../../../src/payments/stripe/provider.ts';
import { type StripeSettings, stripeSettings } from '../../../src/payments/stripe/settings.ts';
import type { Effect } from '../../../src/sandbox/faults.ts';
import { startStripeSimulator } from '../../../src/sandbox/stripe/simulator.ts';

/** Shared by the test files of one worker, each test with an account of its own. It ends with the worker. */
export const simulator = await startStripeSimulator();

export const PROOF: AuthenticationProof = {
  cryptogram: 'AAABBBCCCDDDEEEFFFGGGHHHIII=',
  electronicCommerceIndicator: '05',
  transactionId: 'c1b5b3a2-7d0e-4f5c-9a41-0f6a3d2e8b17',
  version: '2.2.0',
};

export const CARD: Card = { number: '4242424242424242', expMonth: 12, expYear: 2099, cvc: '123' };

export const LINK: LinkRequest = {
  description: 'Acme <Outfitters>: 2 items',
  returnUrl: 'https://shop.example/return?to=cart',
  lifetimeMs: 900_000,
  customer: { email: 'zoe@example.com' },
};

export const token = (id: string): Instrument => ({ kind: 'shared_token', token: id });

export function newPayment(overrides: Partial<Payment> = {}): Payment {
  const attemptId = `att_${randomUUID()}`;
  return {
    attemptId,
    sessionId: 'cs_1',
    by: 'token',
    amountMinor: 2500,
    currency: 'usd',
    startedAtMs: Date.now(),
    ...overrides,
  };
}

/** The adapter on a new account at the simulator, with one payment to make. */
export function newAccount(settings: Partial<StripeSettings> = {}) {
  const secretKey = `sk_test_${randomUUID()}`;
  const provider = stripeProvider(
    stripeSettings.parse({ secret_key: secretKey, api_base: simulator.url, ...settings }),
  );
  const payment = newPayment();
  return {
    secretKey,
    provider,
    payment,
    charge: (tokenId = 'spt_ok') => provider.cards.charge(payment, token(tokenId)),
    intents: () => simulator.paymentIntents(secretKey),
    /** Affects the account's next request with this method, whatever its path. */
    next: (method: string, effect: Effect, times = 1) =>
      simulator.inject({ method, path: /^/, account: secretKey, times }, effect),

    /** Charges, and answers the payment with its reference. */
    async started(instrument = token('spt_ok')) {
      const outcome = await provider.cards.charge(payment, instrument);
      assert('reference' in outcome && outcome.reference);
      return { ...payment, reference: outcome.reference };
    },
    /** Makes a link, and answers its payment with the reference and the page's address. */
    async linked(overrides: Partial<Payment> = {}) {
      const byLink = newPayment({ by: 'link', ...overrides });
      const outcome = await provider.createLink(byLink, LINK);
      assert(outcome.status === 'awaiting_buyer' && outcome.url);
      return { ...byLink, reference: outcome.reference, url: outcome.url };
    },
    async savedCard(number: string) {
      const outcome = await provider.cards.saveCard({ ...CARD, number }, randomUUID());
      assert(outcome.status === 'succeeded');
      return outcome.instrument;
    },
  };
}
