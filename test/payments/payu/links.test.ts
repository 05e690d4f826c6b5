import { hash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { MINUTE_MS } from '../../../src/platform/time.ts';
import { LINK, linkContract, newSale, openSale, paidSale, press } from '../contract.ts';
import { startRig } from './rig.ts';

const rig = await linkContract(startRig);

describe('PayU', () => {
  it('writes the expiry in Indian time, in the one form that PayU does not take for a year', async () => {
    const { account, payment, url } = await openSale(rig);
    const lifetimeMs = account.linkAt(url).expiresAtMs - payment.startedAtMs;
    expect(Math.round(lifetimeMs / MINUTE_MS)).toBe(LINK.lifetimeMs / MINUTE_MS);
  });

  it('keeps its access token until PayU turns it away', async () => {
    const { account, provider, payment } = await openSale(rig);
    account.faults.inject({ path: 'token' }, { status: 503 });
    expect(await provider.find(payment)).toMatchObject({ status: 'awaiting_buyer' });

    account.faults.inject({ path: 'read' }, { status: 401 });
    expect(await provider.find(payment)).toMatchObject({ status: 'not_sent' });
    expect(await provider.find(payment)).toMatchObject({ status: 'not_sent', cause: expect.stringContaining('token') });
    expect(await provider.find(payment)).toMatchObject({ status: 'awaiting_buyer' });
  });

  it('waits when a link reads as paid before its payment is listed', async () => {
    const { account, provider, payment, url } = await openSale(rig);
    const result = { invoiceNumber: payment.reference, paymentLink: url, active: false, status: 'paid' };
    account.faults.inject({ path: 'read' }, { status: 200, body: JSON.stringify({ status: 0, result }) });
    expect(await provider.cancel(payment)).toMatchObject({ status: 'pending' });
  });

  it('sends the buyer back with a POST', async () => {
    const { url } = await openSale(rig);
    expect(await (await press(url, 'pay')).text()).toContain(`<form method="post" action="${LINK.returnUrl}">`);
  });

  it('verifies a webhook whose hash begins with additional charges', () => {
    const { provider } = newSale(rig, { key: 'KEY', salt: 'SALT' });
    const form = new URLSearchParams({
      ...{ mihpayid: '7', txnid: 't1', status: 'success', amount: '10.0', productinfo: 'Tea & cake', udf1: 'att_1' },
      additionalCharges: '0.24',
      hash: hash('sha512', '0.24|SALT|success||||||||||att_1|||Tea & cake|10.0|t1|KEY'),
    });
    expect(provider.readWebhook(Buffer.from(String(form)), {})).toMatchObject({ payment: { attemptId: 'att_1' } });
  });

  it('lets in an unsigned refund event only if it names our key', async () => {
    const { account, provider, paymentId } = await paidSale(rig);
    account.refundInDashboard(paymentId, 100);
    const body = Buffer.from(account.messages.at(-1).body);
    expect(provider.readWebhook(body, {})).toMatchObject({ aftermathOf: paymentId });
    expect(newSale(rig).provider.readWebhook(body, {})).toBeUndefined();
  });

  it('does not take a wrong salt for a refund that was refused', async () => {
    const { account, refundOf } = await paidSale(rig);
    const { provider } = newSale(rig, { ...account.settings, salt: 'wrong' });
    expect(await provider.refund(refundOf(5_000))).toMatchObject({ status: 'unknown', mayResend: true });
  });

  it.each([
    [{ error_code: 500, msg: 'Some Exception Occurred' }, 'unknown'],
    [{ error_code: 302, msg: 'Please try after some time' }, 'unknown'],
    [{ error_code: 112, msg: 'RISK_QUEUED' }, 'unknown'],
    [{ msg: 'Requests limit reached' }, 'unknown'],
    [{ error_code: 105, msg: 'Invalid Amount' }, 'rejected'],
  ])('takes a refund that is answered %j for %s', async (answer, status) => {
    const { account, provider, refundOf } = await paidSale(rig);
    account.fault('refund', { status: 200, body: JSON.stringify({ status: 0, ...answer }) });
    expect(await provider.refund(refundOf(5_000))).toMatchObject({ status });
  });

  it('keeps the salt out of a cause, even when PayU quotes it', async () => {
    const { account, provider, refundOf } = await paidSale(rig);
    const body = JSON.stringify({ status: 0, msg: `Expected the hash of ${account.settings.salt}` });
    account.fault('refund', { status: 200, body });
    expect(JSON.stringify(await provider.refund(refundOf(5_000)))).toContain('Expected the hash of …"');
  });
});
