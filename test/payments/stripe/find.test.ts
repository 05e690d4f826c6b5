import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { locate } from '../../../src/payments/stripe/scan.ts';
import { list } from '../../../src/sandbox/stripe/list.ts';
import { newAccount, newPayment, token } from './account.ts';

const HOUR_MS = 3_600_000;

describe('looking up a payment without its reference', () => {
  it('finds it behind more than a page of later payments', async () => {
    const { provider, payment, charge } = newAccount();
    const outcome = await charge();
    await Promise.all(Array.from({ length: 120 }, () => provider.cards.charge(newPayment(), token('spt_ok'))));
    expect(await provider.find(payment)).toEqual(outcome);
  });

  it('finds it in a shop that has gone on selling a hundred a second', async () => {
    const payment = newPayment();
    const startedAt = Math.floor(payment.startedAtMs / 1000);
    const intents = Array.from({ length: 30_000 }, (_, index) => ({
      id: `pi_${index}`,
      created: startedAt + Math.floor(index / 100),
      metadata: { tillgate_attempt: index === 0 ? payment.attemptId : 'att_other' },
    }));
    const ledger = new Map(intents.map((intent) => [intent.id, intent]));
    expect(await locate(payment, async (page) => list(ledger, page))).toEqual({ status: 'found', reference: 'pi_0' });
  });

  it.each([
    ['by a resend hours later', -5 * HOUR_MS],
    ["while our clock ran ahead of Stripe's", 120_000],
  ])('finds one made %s', async (_, offsetMs) => {
    const { provider, payment, charge } = newAccount();
    const outcome = await charge();
    expect(await provider.find({ ...payment, startedAtMs: payment.startedAtMs + offsetMs })).toEqual(outcome);
  });

  it('answers absent when only other payments exist', async () => {
    const { provider, charge } = newAccount();
    await charge();
    expect(await provider.find(newPayment())).toEqual({ status: 'absent' });
  });

  it('answers unknown when the list has no end in sight', async () => {
    const { provider, payment, next } = newAccount();
    next('GET', { status: 200, body: '{"data": [{"id": "pi_other"}], "has_more": true}' }, Infinity);
    expect(await provider.find(payment)).toMatchObject({ status: 'unknown' });
  });

  it.each([
    [400, 'unknown'],
    [429, 'not_sent'],
    [503, 'unknown'],
  ])('does not take a %i for absence', async (status, outcome) => {
    const { provider, payment, next } = newAccount();
    next('GET', { status });
    expect(await provider.find(payment)).toMatchObject({ status: outcome });
  });
});

describe('looking up a payment by its reference', () => {
  it('answers unknown when the key is of another account', async () => {
    const payment = await newAccount().started();
    expect(await newAccount().provider.find(payment)).toMatchObject({ status: 'unknown' });
  });

  it('takes an intent that has not been tried for pending while it is new, and for rejected later', async () => {
    const { provider, next } = newAccount();
    const payment = newPayment({ reference: 'pi_1' });
    const untried = { id: 'pi_1', status: 'requires_payment_method', last_payment_error: null };
    const body = JSON.stringify({ ...untried, amount: 2500, currency: 'usd', created: Date.now() / 1000 });
    next('GET', { status: 200, body }, 2);
    expect((await provider.find(payment)).status).toBe('pending');

    vi.setSystemTime(Date.now() + HOUR_MS);
    onTestFinished(() => void vi.useRealTimers());
    expect((await provider.find(payment)).status).toBe('rejected');
  });
});
