import { describe, expect, it } from 'vitest';
import { leastChargeMinor } from '../../../src/payments/minimums.ts';
import { MINIMUMS } from '../../../src/sandbox/stripe/amounts.ts';
import { newAccount, newPayment, PROOF, simulator, token } from './account.ts';

describe('a charge', () => {
  it('takes the money and labels the intent with the attempt and the session', async () => {
    const { charge, intents, payment } = newAccount();
    const outcome = await charge();
    expect(outcome).toEqual({
      status: 'succeeded',
      reference: intents()[0]?.id,
      paymentId: intents()[0]?.id,
      amountMinor: 2500,
      currency: 'usd',
    });
    expect(intents()).toMatchObject([
      { amount_received: 2500, metadata: { tillgate_attempt: payment.attemptId, checkout_session_id: 'cs_1' } },
    ]);
  });

  it('is taken at the least amount that we do not waive, in every currency', async () => {
    const { provider } = newAccount();
    const refused = [];
    for (const currency of Object.keys(MINIMUMS)) {
      const payment = newPayment({ currency, amountMinor: leastChargeMinor(currency) });
      if ((await provider.cards.charge(payment, token('spt_ok'))).status !== 'succeeded') refused.push(currency);
    }
    expect(refused).toEqual([]);
  });

  it('takes the money once when it is repeated', async () => {
    const { charge, intents } = newAccount();
    expect(await charge()).toEqual(await charge());
    expect(intents()).toHaveLength(1);
  });

  it.each([
    ['4000000000000002', 'The card was declined.'],
    ['4000000000009995', 'The card has insufficient funds.'],
    ['4000000000000069', 'The card has expired.'],
    ['4000000000009979', 'The card was declined.'],
  ])('on card %s is rejected with "%s", and a look-up agrees', async (number, reason) => {
    const { provider, payment, savedCard, intents } = newAccount();
    const outcome = await provider.cards.charge(payment, await savedCard(number));
    expect(outcome).toEqual({
      status: 'rejected',
      reference: intents()[0]?.id,
      reason,
      cause: expect.stringContaining('402'),
    });
    expect(await provider.find(payment)).toEqual({ ...outcome, cause: undefined });
  });

  it('rejects a token that Stripe does not know, without echoing it', async () => {
    expect(await newAccount().charge('tok_private')).toEqual({
      status: 'rejected',
      reason: 'The payment method could not be used for this payment.',
      cause: expect.stringMatching(/^Stripe answered 400 \w+ req_\w+$/),
    });
  });

  it('is rejected below the minimum amount', async () => {
    const outcome = await newAccount().provider.cards.charge(newPayment({ amountMinor: 49 }), token('spt_ok'));
    expect(outcome).toEqual({
      status: 'rejected',
      reason: 'The total is too small for this way to pay.',
      cause: expect.stringContaining('amount_too_small'),
    });
  });

  it.each([
    ['succeeded', 'succeeded'],
    ['failed', 'rejected'],
  ] as const)('is pending until the bank says that it %s', async (verdict, status) => {
    const { provider, started, next, secretKey } = newAccount();
    next('POST', 'leave_pending');
    const payment = await started();
    expect(await provider.find(payment)).toEqual({ status: 'pending', reference: payment.reference });
    simulator.settleIntent(secretKey, payment.reference, verdict);
    expect(await provider.find(payment)).toMatchObject({ status });
  });
});

describe('amounts', () => {
  it.each([
    ['usd', 1999, 1999, 1],
    ['jpy', 500, 500, 1],
    ['isk', 501, 50_100, 1],
    ['ugx', 5001, 500_100, 1],
    ['mga', 350_700, 3507, 100],
    ['kwd', 5120, 5120, 10],
  ])('in %s, %i minor units are %i to Stripe, in steps of %i', async (currency, amountMinor, atStripe, step) => {
    const { provider, intents } = newAccount();
    const outcome = await provider.cards.charge(newPayment({ currency, amountMinor }), token('spt_ok'));
    expect(outcome).toMatchObject({ status: 'succeeded', currency, amountMinor });
    expect(intents()).toMatchObject([{ amount: atStripe }]);
    expect(provider.stepMinor(currency)).toBe(step);
  });

  it.each(['kwd', 'mga'])('off the step in %s are rejected, not rounded', async (currency) => {
    const { provider, intents } = newAccount();
    const outcome = await provider.cards.charge(newPayment({ currency, amountMinor: 5124 }), token('spt_ok'));
    expect(outcome.status).toBe('rejected');
    expect(intents()).toEqual([]);
  });
});

describe('3-D Secure', () => {
  it('waits for the buyer, naming the card brand', async () => {
    expect(await newAccount().charge('spt_3ds')).toMatchObject({ status: 'awaiting_buyer', cardBrand: 'visa' });
  });

  it('still waits for the buyer when the brand cannot be read', async () => {
    const { charge, next, intents } = newAccount();
    next('GET', { status: 403 });
    expect(await charge('spt_3ds')).toEqual({ status: 'awaiting_buyer', reference: intents()[0]?.id });
  });

  it('needs no challenge when the proof comes with the charge', async () => {
    const { provider, payment } = newAccount();
    expect(await provider.cards.charge(payment, token('spt_3ds'), PROOF)).toMatchObject({ status: 'succeeded' });
  });

  it('pays the waiting intent once when the proof follows, however often', async () => {
    const { provider, started, intents } = newAccount();
    const payment = await started(token('spt_3ds_other'));
    const outcome = await provider.cards.authenticate(payment, PROOF);
    expect(outcome).toMatchObject({ status: 'succeeded', reference: payment.reference });
    expect(await provider.cards.authenticate(payment, PROOF)).toEqual(outcome);
    expect(intents()).toHaveLength(1);
  });

  it('keeps waiting after a malformed proof, and then takes a good one', async () => {
    const { provider, started } = newAccount();
    const payment = await started(token('spt_3ds'));
    expect((await provider.cards.authenticate(payment, { ...PROOF, version: '9' })).status).toBe('awaiting_buyer');
    expect((await provider.cards.authenticate(payment, PROOF)).status).toBe('succeeded');
  });

  it('is rejected when the issuer declines in spite of the proof', async () => {
    const { provider, started, next } = newAccount();
    const payment = await started(token('spt_3ds'));
    next('POST', { status: 402 });
    expect(await provider.cards.authenticate(payment, PROOF)).toMatchObject({
      status: 'rejected',
      reference: payment.reference,
    });
  });

  it.each(['with', 'after'])('is cancelled when a proof sent %s the charge is challenged again', async (when) => {
    const { provider, payment, started, intents, secretKey } = newAccount();
    const weak = { ...PROOF, electronicCommerceIndicator: '07' };
    const waiting = when === 'after' && (await started(token('spt_3ds')));
    const prove = () =>
      waiting ? provider.cards.authenticate(waiting, weak) : provider.cards.charge(payment, token('spt_3ds'), weak);
    simulator.inject({ path: /cancel$/, account: secretKey }, { status: 429 });
    expect(await prove()).toMatchObject({ status: 'unknown', mayResend: true });
    expect(await prove()).toMatchObject({ status: 'rejected', reason: expect.stringContaining('security check') });
    expect(intents()).toMatchObject([{ status: 'canceled' }]);
  });

  it('answers succeeded when the buyer passed the challenge elsewhere first', async () => {
    const { provider, started, secretKey } = newAccount();
    const payment = await started(token('spt_3ds'));
    simulator.settleIntent(secretKey, payment.reference, 'succeeded');
    expect(await provider.cards.authenticate(payment, PROOF)).toMatchObject({ status: 'succeeded' });
  });
});

describe('cancelling', () => {
  it('makes a waiting payment unpayable, and can be repeated', async () => {
    const { provider, started, intents } = newAccount();
    const payment = await started(token('spt_3ds'));
    expect((await provider.cancel(payment)).status).toBe('rejected');
    expect((await provider.cancel(payment)).status).toBe('rejected');
    expect((await provider.cards.authenticate(payment, PROOF)).status).toBe('rejected');
    expect(intents()).toMatchObject([{ status: 'canceled', amount_received: 0 }]);
  });

  it('answers succeeded when it loses the race with the buyer', async () => {
    const { provider, started, next, secretKey } = newAccount();
    const payment = await started(token('spt_3ds'));
    const pause = next('POST', 'pause_before');
    const cancelling = provider.cancel(payment);
    await pause.arrived;
    simulator.settleIntent(secretKey, payment.reference, 'succeeded');
    pause.release();
    expect(await cancelling).toMatchObject({ status: 'succeeded', amountMinor: 2500 });
  });

  it('answers pending while the bank has the payment', async () => {
    const { provider, started, next } = newAccount();
    next('POST', 'leave_pending');
    expect(await provider.cancel(await started())).toMatchObject({ status: 'pending' });
  });

  it('answers unknown when it is refused and the intent cannot be read', async () => {
    const { provider, started, next } = newAccount();
    const payment = await started();
    next('GET', { status: 429 });
    expect(await provider.cancel(payment)).toMatchObject({ status: 'unknown' });
  });
});
