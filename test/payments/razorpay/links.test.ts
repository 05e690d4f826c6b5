import { createHmac } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { accountsOf, paymentSettings } from '../../../src/payments/providers.ts';
import { DAY_MS, MINUTE_MS } from '../../../src/platform/time.ts';
import { linkEntity } from '../../../src/sandbox/razorpay/entities.ts';
import { LINK, linkContract, newSale, openSale, paidSale, press } from '../contract.ts';
import { startRig } from './rig.ts';

const rig = await linkContract(startRig);

describe('Razorpay', () => {
  it('is live or not by its key id, and takes currencies beyond rupees', () => {
    const accountOf = (key_id: string) =>
      accountsOf(paymentSettings.parse({ razorpay: { key_id, key_secret: 's' } }))[0];
    expect(accountOf('rzp_live_1').live).toBe(true);
    expect(accountOf('rzp_test_1')).toMatchObject({ live: false, currencies: expect.arrayContaining(['inr', 'usd']) });
    expect(accountOf('rzp_test_1').open().stepMinor('kwd')).toBe(10);
  });

  it("gives a short-lived link Razorpay's least lifetime", async () => {
    const { account, payment, url } = await openSale(rig);
    expect(account.linkAt(url).expiresAtMs).toBeGreaterThan(payment.startedAtMs + 15 * MINUTE_MS);
  });

  it("rejects an amount below Razorpay's least, and tells the operator why", async () => {
    const { provider, payment } = newSale(rig);
    const outcome = await provider.createLink({ ...payment, amountMinor: 99 }, LINK);
    expect(outcome).toMatchObject({ status: 'rejected', cause: expect.stringContaining('at least INR 1.00') });
  });

  it('signs the way back with the key secret', async () => {
    const { account, payment, url } = await openSale(rig);
    const query = new URL((await press(url, 'pay')).headers.get('location')).searchParams;
    const signed = `${payment.reference}|${payment.attemptId}|paid|${account.payments()[0].paymentId}`;
    const signature = createHmac('sha256', account.settings.key_secret).update(signed).digest('hex');
    expect(query.get('razorpay_signature')).toBe(signature);
  });

  it('rejects the refund of a payment that is over six months old', async () => {
    const { account, provider, paymentId, refundOf } = await paidSale(rig);
    account.ledger.payments.get(paymentId).atMs -= 200 * DAY_MS;
    const outcome = await provider.refund(refundOf(5_000));
    expect(outcome).toMatchObject({ status: 'rejected', reason: expect.stringContaining('too old') });
  });

  it('tries a refund again when the payment was busy with another', async () => {
    const { account, provider, refundOf } = await paidSale(rig);
    const refund = refundOf(5_000);
    const description = 'Request failed because another payment operation is in progress';
    const body = JSON.stringify({ error: { code: 'BAD_REQUEST_ERROR', description } });
    account.fault('refund', { status: 400, body });
    expect(await provider.refund(refund)).toMatchObject({ status: 'unknown', mayResend: true });
    expect(await provider.refund(refund)).toMatchObject({ status: 'succeeded' });
  });

  it('sees the payment of a link that names no order', async () => {
    const { account, provider, payment, paymentId, url } = await paidSale(rig);
    const body = JSON.stringify({ ...linkEntity(account.linkAt(url)), order_id: undefined });
    account.faults.inject({ path: 'read' }, { status: 200, body });
    const { amountMinor, currency } = payment;
    expect(await provider.find(payment)).toMatchObject({ status: 'succeeded', paymentId, amountMinor, currency });
  });

  it('lists every refund, beyond the first page', async () => {
    const { account, provider, paymentId } = await paidSale(rig);
    for (let count = 0; count < 101; count++) account.refundInDashboard(paymentId, 100);
    const { refunds } = await provider.aftermath(paymentId, []);
    expect(new Set(refunds.map(({ reference }) => reference)).size).toBe(101);
  });

  it.each(['open', 'won', 'lost'] as const)('hears of and reports a dispute that is %s', async (status) => {
    const { account, provider, payment, paymentId, url } = await paidSale(rig);
    const another = account.ledger.pay(account.linkAt(url), 'succeeded');
    account.ledger.dispute(another, 'open');
    account.ledger.dispute(account.ledger.payments.get(paymentId), status);
    const { body, headers } = account.messages.at(-1);
    expect(provider.readWebhook(Buffer.from(body), headers)).toMatchObject({ aftermathOf: paymentId });
    expect(await provider.aftermath(paymentId, [])).toMatchObject({
      disputes: [{ status, amountMinor: payment.amountMinor }],
    });
  });

  it('refuses every webhook when it has no webhook secret', async () => {
    const { body, headers } = (await paidSale(rig)).account.messages[0];
    const { provider } = newSale(rig, { webhook_secret: undefined });
    const signature = createHmac('sha256', '').update(body).digest('hex');
    expect(provider.readWebhook(Buffer.from(body), { ...headers, 'x-razorpay-signature': signature })).toBeUndefined();
  });
});
