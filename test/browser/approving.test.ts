import { describe, expect, it, onTestFinished } from 'vitest';
import { approvalMail, pendingApproval } from '../support/approvals.ts';
import { GUEST, openHotels, SAVER, SEATTLE } from '../support/hotels.ts';
import { useSharedTillgate } from '../support/tillgate.ts';
import { audit, executablePath, launch, PHONE } from './chromium.ts';
import { press, see, type } from './demo.ts';

describe.skipIf(!executablePath)('an approver, with scripts off', { timeout: 180_000 }, () => {
  const tillgate = useSharedTillgate();

  it('approves a stay from the mail, and its traveller refuses to lose it', async () => {
    const rules = [{ id: 'room-cap', text: 'A room over $90 needs a manager.', effect: 'approval', nightly_max: 9000 }];
    const policy = { approver: 'manager', price_tolerance: { amount: 500 }, rules };
    const key = { policy, traveller: GUEST.contact.email };
    const shop = await openHotels(tillgate, [{ ...SEATTLE, plans: [SAVER] }], { key });
    const entry = { ...GUEST.passengers[0], manager: 'manager@example.com', cost_centre: 'Sales 42' };
    await shop.admin('PUT', `/travellers/${GUEST.contact.email}`, entry);
    const browser = await launch();
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ javaScriptEnabled: false, ...PHONE });
    const openMailedLink = async () => page.goto((await approvalMail(shop, await pendingApproval(shop))).link);

    const { quote_id, payment_url } = await shop.open(0, 2);
    await shop.agent.use('request_approval', { quote_id, justification: 'It is the only hotel near the client.' });
    await page.goto(payment_url);
    await audit(page, 'approval-waiting');
    await openMailedLink();
    await audit(page, 'approval-asked');
    await type(page, { note: 'Just this once' });
    await page.keyboard.press('Enter');
    await pendingApproval(shop);
    await press(page, 'Approve');
    await see(page, 'You approved it');
    await audit(page, 'approval-given');

    const { order } = await shop.agent.use('complete_booking', { quote_id, payment_token: 'spt_ok' });
    const cancellation = await shop.agent.use('quote_cancellation', { order_id: order.order_id });
    await shop.agent.attempt('confirm_cancellation', { quote_id: cancellation.quote_id });
    await openMailedLink();
    await audit(page, 'approval-forfeit');
    await press(page, 'Reject');
    await see(page, 'You rejected it');
    expect(await shop.booked(0, 0)).toEqual([1]);
  });
});
