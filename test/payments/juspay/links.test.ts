import { describe, expect, it } from 'vitest';
import { LINK, linkContract, newSale, openSale, paidSale } from '../contract.ts';
import { startRig } from './rig.ts';

const rig = await linkContract(startRig, { signsWebhooks: false });

describe('Juspay', () => {
  it('rejects a link for a buyer with no phone number, as it said it would', async () => {
    const { provider, payment } = newSale(rig);
    expect(provider.needs).toContain('phone');
    const outcome = await provider.createLink(payment, { ...LINK, customer: { email: 'buyer@example.com' } });
    expect(outcome).toMatchObject({ status: 'rejected', cause: expect.stringContaining('customer_phone') });
  });

  it('gives up an idle order even when Juspay will not cancel it', async () => {
    const { account, provider, payment } = await openSale(rig);
    account.fault('cancel', { status: 400 });
    expect(await provider.cancel(payment)).toMatchObject({ status: 'rejected' });
  });

  it('holds a refund under manual review as pending', async () => {
    const { account, provider, paymentId, refundOf } = await paidSale(rig);
    const refund = refundOf(5_000);
    const { reference } = await provider.refund(refund);
    const refunds = [{ unique_request_id: reference, amount: 50, status: 'MANUAL_REVIEW' }];
    account.faults.inject({ path: 'read' }, { status: 200, body: JSON.stringify({ order_id: paymentId, refunds }) });
    expect(await provider.findRefund(refund)).toEqual({ status: 'pending', reference });
  });

  it("learns a payment's attempt and refunds from one read of its order", async () => {
    const { account, provider, payment, paymentId } = await paidSale(rig);
    account.refundInDashboard(paymentId, 100);
    account.faults.inject({ path: 'read' }, 'leave_pending');
    account.faults.inject({ path: 'read' }, { status: 503 });
    expect(await provider.aftermath(paymentId, [])).toMatchObject({
      attemptId: payment.attemptId,
      refunds: [{ amountMinor: 100 }],
    });
  });

  it('does not count money that Juspay gave back by itself', async () => {
    const { account, provider, payment } = await openSale(rig);
    const order = { id: payment.reference, order_id: 'o', status: 'AUTO_REFUNDED', amount: 10, currency: 'INR' };
    account.faults.inject({ path: 'read' }, { status: 200, body: JSON.stringify(order) });
    expect(await provider.find(payment)).toMatchObject({ status: 'rejected' });
  });
});
