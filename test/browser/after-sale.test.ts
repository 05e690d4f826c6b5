import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { advisedCases } from '../support/desk.ts';
import { paidBack, placeOrder } from '../support/orders.ts';
import { useSharedTillgate } from '../support/tillgate.ts';
import { executablePath } from './chromium.ts';
import { audit, inDialog, useConsole } from './console.ts';
import { press, see, type } from './demo.ts';

const { SCREENSHOT_DIR } = process.env;
const REFUNDS = { path: '/v1/refunds' };

async function auditDialog(page, name) {
  await audit(page, name);
  if (SCREENSHOT_DIR) await page.screenshot({ path: join(SCREENSHOT_DIR, `${name}.png`) });
}

describe.skipIf(!executablePath)('after the sale, in the console', { timeout: 200_000 }, () => {
  const tillgate = useSharedTillgate();
  const { signIn } = useConsole();

  async function openOrderPage(items) {
    const shop = await tillgate.openShop();
    const order = await placeOrder(shop, { items });
    return { shop, order, ...(await signIn(shop, 'operator', `/orders/${order.id}`)) };
  }

  it('sends the same refund until it has a response, though the order is refetched and the dialog reopened', async () => {
    const { shop, order, page } = await openOrderPage({ mug: 1, lamp: 2 });
    const requests = [];
    await page.route('**/refunds', async (route) => {
      requests.push([route.request().postData(), route.request().headers()['idempotency-key']]);
      const response = await route.fetch();
      await (requests.length <= 2 ? route.abort() : route.fulfill({ response }));
    });
    await press(page, 'Refund');
    await page.getByLabel('What some items paid').check();
    await page.getByLabel('Mug').fill('1');
    await page.getByLabel('Lamp').fill('1');
    await press(inDialog(page), 'Refund');
    await see(page, 'The server did not answer');
    await see(page, '1 refunded');
    expect(await page.getByLabel('Mug').isDisabled()).toBe(true);
    await auditDialog(page, 'refund-unanswered');

    const secondFailure = page.waitForEvent('requestfailed', (request) => request.method() === 'POST');
    await press(inDialog(page), 'Refund');
    await secondFailure;
    await see(page, 'The server did not answer');
    await press(page, 'Close');
    await inDialog(page).waitFor({ state: 'hidden' });
    await press(page, 'Refund');
    expect(await page.getByLabel('Mug').inputValue()).toBe('1');
    await press(inDialog(page), 'Refund');
    await see(page, '$37.89 is refunded');
    expect(requests).toEqual(Array(3).fill(requests[0]));
    expect([paidBack(shop), (await order.read()).refunds.length]).toEqual([[3789], 1]);

    await press(page, 'Refund');
    expect(await page.getByLabel('Amount (USD)').isEditable()).toBe(true);
  });

  it('ships nothing for 0 of every item, and refunds a shipped unit without giving up the other', async () => {
    const { order, page } = await openOrderPage({ mug: 2, lamp: 1 });
    await press(page, 'Fulfil');
    await page.getByLabel('Only some of the items').check();
    for (const quantity of ['', '0']) {
      for (const title of ['Mug', 'Lamp']) await page.getByLabel(title).fill(quantity);
      await press(inDialog(page), 'Fulfil');
      await see(page, 'Enter a quantity above 0');
    }
    expect((await order.read()).fulfillments).toEqual([]);
    await auditDialog(page, 'fulfil-nothing');
    await page.getByLabel('Mug').fill('1');
    await press(inDialog(page), 'Fulfil');
    await see(page, '1 fulfilled');

    await press(page, 'Refund');
    await page.getByLabel('What some items paid').check();
    await page.getByLabel('Mug, shipped').fill('1');
    await auditDialog(page, 'refund-shipped');
    await press(inDialog(page), 'Refund');
    await see(page, 'is refunded');
    expect(await order.read()).toMatchObject({
      refunds: [{ line_items: [{ quantity: 1, shipped: true }] }],
      line_items: [{ unshipped_quantity: 1 }, { unshipped_quantity: 1 }],
    });
  });

  it('shows a hold that began while the dialog was open, and ships only when told to', async () => {
    const { order, page } = await openOrderPage({ mug: 1 });
    await press(page, 'Fulfil');
    await order.refund({ amount: order.total });
    await press(inDialog(page), 'Fulfil');
    await see(page, 'The order is on hold');
    await see(inDialog(page), 'The order is fully refunded');
    await auditDialog(page, 'fulfil-hold');
    expect((await order.read()).fulfillments).toEqual([]);
    await page.getByLabel('Send them despite the hold').check();
    await press(inDialog(page), 'Fulfil');
    await see(page, 'The order is updated');
    expect((await order.read()).status).toBe('shipped');
  });

  it('reports failed refunds as failures, and keeps a note that another closing made too late', async () => {
    const { shop, order, page, visit } = await openOrderPage({ mug: 1 });
    shop.fault({ status: 400 }, { ...REFUNDS, times: 3 });
    await press(page, 'Cancel order');
    await press(inDialog(page), 'Cancel order');
    await see(inDialog(page), 'The order is canceled, but $15.83 could not be refunded');
    await auditDialog(page, 'cancel-failed');

    const [first] = await advisedCases(shop);
    await visit(`/desk/${first.id}`);
    await page.getByRole('button', { name: 'Apply' }).first().click();
    await press(page, 'Apply 1 proposal');
    await see(page, 'Applied 0 of 1.');
    await auditDialog(page, 'apply-failed');

    const [second] = await advisedCases(shop);
    await visit(`/desk/${second.id}`);
    await press(page, 'Close by hand');
    await type(page, { note: 'Paid by bank transfer' });
    await shop.admin('POST', `/cases/${second.id}/resolution`, { resolution: 'handled' });
    await press(page, 'Close the case');
    await see(inDialog(page), 'already closed as handled by admin');
    expect(await page.getByLabel('Note (optional)').inputValue()).toBe('Paid by bank transfer');
    await auditDialog(page, 'close-conflict');

    await visit(`/orders/${order.id}`);
    await press(page, 'Refund');
    await press(inDialog(page), 'Refund');
    await see(inDialog(page), '$15.83 could not be refunded');
    expect(paidBack(shop)).toEqual([]);
  });
});
