import { afterAll, describe, expect, it } from 'vitest';
import { parseExactly } from '../../src/platform/calling.ts';
import { DAY_MS } from '../../src/platform/time.ts';
import { newSale, openSale, paidSale } from './contract.ts';
import { startRig as startJuspay } from './juspay/rig.ts';
import { startRig as startPayu } from './payu/rig.ts';
import { startRig as startRazorpay } from './razorpay/rig.ts';

const [razorpay, payu, juspay] = await Promise.all([startRazorpay(), startPayu(), startJuspay()]);
afterAll(() => Promise.all([razorpay.close(), payu.close(), juspay.close()]));

describe.each([razorpay, payu, juspay])('$name', (rig) => {
  it.each([
    ['succeeded', 'succeeded'],
    ['failed', 'rejected'],
  ] as const)('holds a cancelled link as pending until the bank says %s', async (verdict, status) => {
    const { account, provider, payment, url } = await openSale(rig);
    const tried = account.ledger.pay(account.linkAt(url), 'pending');
    expect(await provider.cancel(payment)).toMatchObject({ status: 'pending' });
    account.ledger.settlePayment(tried, verdict);
    expect(await provider.find(payment)).toMatchObject({ status });
  });

  it('stops waiting for a bank that never answers', async () => {
    const { account, provider, payment, url } = await openSale(rig);
    account.ledger.pay(account.linkAt(url), 'pending');
    expect(await provider.cancel({ ...payment, startedAtMs: Date.now() - DAY_MS })).toMatchObject({
      status: 'rejected',
    });
  });

  it('finds a link that expired by itself dead', async () => {
    const { account, provider, payment, url } = await openSale(rig);
    account.linkAt(url).expiresAtMs = Date.now() - DAY_MS;
    expect(await provider.find(payment)).toMatchObject({ status: 'rejected' });
    expect(await provider.cancel(payment)).toMatchObject({ status: 'rejected' });
  });

  it('settles nothing about a link that belongs to another account', async () => {
    const { payment } = await openSale(rig);
    const { provider } = newSale(rig);
    expect(await provider.find(payment)).toMatchObject({ status: 'unknown' });
    expect(await provider.cancel(payment)).toMatchObject({ status: 'unknown' });
  });

  it('does not call a cancel unsent when only the read after it failed', async () => {
    const { account, provider, payment } = await openSale(rig);
    account.faults.inject({ path: 'read' }, { status: 429 });
    expect(await provider.cancel(payment)).toMatchObject({ status: 'unknown' });
  });

  it("never passes off a refund of ours as the dashboard's", async () => {
    const { provider, paymentId, refundOf } = await paidSale(rig);
    await provider.refund(refundOf(5_000));
    expect(await provider.aftermath(paymentId, [])).toMatchObject({ refunds: [{ id: expect.any(String) }] });
  });
});

describe.each([razorpay, payu])('$name, whose links can be paid twice', (rig) => {
  it('reports the second payment when a webhook names it', async () => {
    const { account, provider, payment, paymentId, url } = await paidSale(rig);
    const second = account.ledger.pay(account.linkAt(url), 'succeeded');
    second.atMs += DAY_MS / 2;
    expect(await provider.find(payment)).toMatchObject({ paymentId });
    expect(await provider.find(payment, second.id)).toMatchObject({ paymentId: second.id });
  });

  it('does not call a link dead when the cancel was refused', async () => {
    const { account, provider, payment } = await openSale(rig);
    account.fault('cancel', { status: 400 });
    expect(await provider.cancel(payment)).toMatchObject({ status: 'unknown' });
  });
});

describe.each([payu, juspay])('$name, which takes equal amounts for a repeat', (rig) => {
  it('tries the second refund again instead of failing it', async () => {
    const { account, provider, refundOf } = await paidSale(rig);
    const second = refundOf(5_000);
    await provider.refund(refundOf(5_000));
    expect(await provider.refund(second)).toMatchObject({ status: 'unknown', mayResend: true });
    account.settleRefunds('succeeded');
    expect(await provider.refund(second)).toMatchObject({ status: 'pending' });
    expect(account.payments()).toMatchObject([{ refundedMinor: 10_000 }]);
  });
});

it("reads a reply's numbers digit for digit, and leaves its strings alone", () => {
  const body = Buffer.from(String.raw`{"id": 403993715532491867, "amounts": [1099.10, -1], "note": "5\" of 7\\"}`);
  expect(parseExactly(body)).toEqual({ id: '403993715532491867', amounts: ['1099.10', '-1'], note: '5" of 7\\' });
});
