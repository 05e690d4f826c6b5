import { readFile } from 'node:fs/promises';
import { describe, expect, it } from 'vitest';
import { Agent } from '../support/agent.ts';
import { pendingApproval } from '../support/approvals.ts';
import { fillDesk, openRoomyAirline } from '../support/desk.ts';
import { TestOperator } from '../support/operators.ts';
import { paidBack, placeOrder } from '../support/orders.ts';
import { startReceiver } from '../support/receiver.ts';
import { useSharedTillgate, waitUntil } from '../support/tillgate.ts';
import { executablePath } from './chromium.ts';
import { audit, focused, inDialog, PASSWORD, useConsole } from './console.ts';
import { follow, press, see, type } from './demo.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

async function askForApproval(shop) {
  const agent = await shop.newAgent({ policy: { approval_above: 1000, per_day_max: 10_000 } });
  const { id } = await agent.open();
  await agent.complete(id);
  return { agent, id };
}

describe.skipIf(!executablePath)('an operator in the console', { timeout: 400_000 }, () => {
  const tillgate = useSharedTillgate();
  const { open, invite, signIn } = useConsole();

  it('is served a page that may load only its own files, which are kept and come compressed', async () => {
    const page = await fetch(`${tillgate.server.url}/console/any/screen`);
    expect(page.headers.get('content-security-policy')).toMatch(/default-src 'none'.*script-src 'self';/);
    expect(page.headers.get('content-security-policy')).not.toMatch(/unsafe|http|\*/);
    expect(page.headers.get('cache-control')).toBe('no-store');
    const { headers } = await fetch(tillgate.server.url + /src="(.+?)"/.exec(await page.text())[1]);
    expect([headers.get('content-encoding'), headers.get('cache-control')]).toEqual([
      'gzip',
      expect.stringContaining('immutable'),
    ]);
    expect((await fetch(`${tillgate.server.url}/console/_assets/gone.js`)).status).toBe(404);
  });

  it('accepts an invitation, signs out, and signs in again to the screen that was asked for', async () => {
    const shop = await tillgate.openShop();
    const { email, page } = await invite(shop, 'operator');
    await type(page, { password: 'too short' });
    expect(page.url()).not.toContain('token');
    await page.keyboard.press('Enter');
    await page.getByRole('alert').waitFor();
    await audit(page, 'invitation');
    await type(page, { password: PASSWORD });
    await page.keyboard.press('Enter');
    await press(page, 'Sign out');
    await page.getByRole('heading', { name: 'Sign in' }).waitFor();

    await page.goto(`${shop.server.url}/console/${shop.id}/orders`);
    await type(page, { email, password: 'not the password' });
    await page.keyboard.press('Enter');
    await page.getByRole('alert').waitFor();
    await audit(page, 'sign-in');
    await type(page, { password: PASSWORD });
    await page.keyboard.press('Enter');
    await see(page, 'No orders yet');

    await page.context().clearCookies();
    await follow(page, 'Products');
    await page.getByRole('heading', { name: 'Sign in' }).waitFor();
    await see(await open(`${shop.server.url}/console/#token=tgl_wrong`), 'This link did not work');
  });

  it('imports by dropping a file and by keyboard, reads the report, and changes a price exactly', async () => {
    const shop = await tillgate.openShop();
    const { page, visit } = await signIn(shop, 'operator', '/products/imports');
    const dataTransfer = await page.evaluateHandle((text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], 'products.csv'));
      return transfer;
    }, 'id,title,price\npan,Pan,12.00\npot,Pot,cheap\n');
    await page.locator('.dropzone').dispatchEvent('drop', { dataTransfer });
    await see(page, 'Imported 1 product');
    await see(page, 'price "cheap" is not a price');
    await audit(page, 'import');

    const chooser = page.waitForEvent('filechooser');
    await page.getByLabel('Drop a product file here').press('Enter');
    await (await chooser).setFiles({ name: 'notes.csv', mimeType: 'text/csv', buffer: Buffer.from('a,b\n1,2\n') });
    await page.getByRole('alert').waitFor();

    await page.getByText('Its columns have other names').click();
    await page.getByLabel('Column names').fill('price=Cost\nid=Ref');
    const buffer = Buffer.from('Ref,title,Cost,Bin\nwok,Wok,31.50,A4\n');
    await page.locator('[type=file]').setInputFiles({ name: 'costs.csv', mimeType: 'text/csv', buffer });
    await see(page, 'Columns ignored: Bin');
    expect((await shop.admin('GET', '/products/wok')).body).toMatchObject({ title: 'Wok', price: 3150 });

    await visit('/products?q=lamp');
    await press(page, 'Edit');
    await type(page, { price: '1,150.10' });
    await page.keyboard.press('Enter');
    await see(page, '$1,150.10');
    expect((await shop.admin('GET', '/products/lamp')).body).toMatchObject({ price: 115_010, stock: 3 });
  });

  it('finds an order by keyboard and refunds it once, though the first answer is lost', async () => {
    const shop = await tillgate.openShop();
    const order = await placeOrder(shop);
    const { page, email, visit } = await signIn(shop, 'operator');
    await page.keyboard.press('/');
    await page.keyboard.type(order.id);
    await inDialog(page)
      .getByRole('link', { name: /Order$/ })
      .waitFor();
    await audit(page, 'search');
    await page.keyboard.press('Enter');

    await page.getByRole('button', { name: 'Refund' }).press('Enter');
    await page.keyboard.press('Enter');
    await page.keyboard.press('Escape');
    await waitUntil(async () => expect(await focused(page)).toBe('Refund'));
    await page.keyboard.press('Enter');
    await type(page, { amount: '4,35', reason: MARKUP });
    await page.keyboard.press('Enter');
    await see(page, 'Write an amount in USD');
    await waitUntil(async () => expect(await focused(page)).toBe('amount'));
    await audit(page, 'refund');

    await page.route('**/refunds', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await type(page, { amount: '4.35' });
    await page.keyboard.press('Enter');
    await see(page, 'The server did not answer');
    await press(page, 'Close');
    await press(page, 'Refund');
    await press(inDialog(page), 'Refund');
    await see(page, '$4.35 is refunded');
    await see(page, MARKUP);
    expect(paidBack(shop)).toEqual([435]);

    await press(page, 'Fulfil');
    await press(inDialog(page), 'Fulfil');
    await see(page, 'The order is updated');
    expect((await order.read()).status).toBe('shipped');
    expect((await shop.list('audit'))[0]).toMatchObject({ actor: email, subject_id: order.id });

    await visit('/orders?status=shipped');
    const download = page.waitForEvent('download');
    await follow(page, 'Export CSV');
    expect(await readFile(await (await download).path(), 'utf8')).toContain(order.id);
  });

  it('refunds an item, cancels the rest, and sends an event again', async () => {
    const receiver = await startReceiver();
    const shop = await tillgate.openShop({ key: { webhook: receiver.settings } });
    const order = await placeOrder(shop, { items: { lamp: 2 } });
    await waitUntil(async () => expect(await shop.list('webhook_deliveries')).toMatchObject([{ status: 'delivered' }]));
    const { page, visit } = await signIn(shop, 'operator', '/webhooks');
    await audit(page, 'webhooks');
    await press(page, 'Replay');
    await press(inDialog(page), 'Replay');
    await waitUntil(() => expect(receiver.requests).toHaveLength(2));

    await visit(`/orders/${order.id}`);
    await press(page, 'Refund');
    await page.getByLabel('What some items paid').check();
    await page.getByLabel('Lamp').fill('1');
    await page.keyboard.press('Enter');
    await see(page, '1 refunded');
    await press(page, 'Cancel order');
    await press(inDialog(page), 'Cancel order');
    await see(page, 'The order is canceled');
    expect(await order.read()).toMatchObject({ status: 'canceled', refunded: order.total });
  });

  it('approves a purchase, which the agent can then complete', async () => {
    const shop = await tillgate.openShop();
    const { agent, id } = await askForApproval(shop);
    const approval = await pendingApproval(shop);
    const { page, email } = await signIn(shop, 'operator');
    await follow(page, 'Waiting for approval');
    await press(page, 'Approve');
    await type(page, { note: 'Just this once' });
    await page.keyboard.press('Enter');
    await see(page, 'Nothing waits for approval');
    const { decision } = (await shop.admin('GET', `/approvals/${approval.id}`)).body;
    expect(decision).toMatchObject({ by: email, note: 'Just this once' });
    expect((await agent.complete(id)).body.status).toBe('completed');
  });

  it("applies forty proposals in one call, and reads each one's outcome", async () => {
    const shop = await openRoomyAirline(tillgate);
    const { cases } = await fillDesk(shop, 40);
    const { page, visit } = await signIn(shop, 'operator', `/desk/${cases[0].id}`);
    await audit(page, 'case');
    await press(page, 'Replay');
    await see(inDialog(page), 'The rules would now propose');
    await audit(page, 'replay');

    await visit('/desk');
    await page.getByLabel('Select all').check();
    await see(page, '40 cases selected');
    await audit(page, 'desk');
    await press(page, 'Review and apply');
    await shop.admin('POST', `/cases/${cases[0].id}/resolution`, { resolution: 'handled' });
    await press(page, 'Apply 40 proposals');
    expect(await inDialog(page).locator('.notice').textContent({ timeout: 0 })).toBe('Applied 39 of 40.');
    const outcomes = await inDialog(page).locator('.badge').allTextContents();
    expect(outcomes).toEqual(['Taken', ...Array(39).fill('Applied')]);
    await audit(page, 'outcomes');
    await press(page, 'Done');
    await see(page, 'Nothing is stuck');
    await see(page, '98%');
    expect((await shop.list('audit')).filter(({ route }) => route.endsWith('/cases/apply'))).toHaveLength(1);
  });

  it('as an owner rotates and revokes a key, publishes a policy, edits settings, sends a feed, runs the team, and buys in the playground', async () => {
    const shop = await tillgate.openShop({
      currency: 'jpy',
      feeds: { acp: [{ id: 'agent', url: 'sandbox', api_key: 'key' }] },
    });
    const { page, visit } = await signIn(shop, 'owner', '/keys');
    const keyShown = async () => new Agent(shop.server, await inDialog(page).locator('code').textContent());
    await press(page, 'Create a key');
    await type(page, { name: 'Test platform', per_day_max: '5000' });
    await audit(page, 'new key');
    await page.getByLabel('Name').press('Enter');
    const first = await keyShown();
    await press(page, 'Done');
    await see(page, 'of ¥5,000 today');
    await press(page.getByRole('row', { name: 'Test platform' }), 'Rotate');
    await press(inDialog(page), 'Rotate');
    const second = await keyShown();
    expect((await second.create()).status).toBe(201);
    expect((await first.create()).status).toBe(401);
    await press(page, 'Done');
    await press(page.getByRole('row', { name: 'Test platform' }), 'Revoke');
    await press(inDialog(page), 'Revoke');
    await see(page, 'Test platform is revoked.');
    expect((await second.create()).status).toBe(401);

    await visit('/keys/policies');
    await press(page, 'New policy');
    await type(page, { id: 'house', document: 'per_order_max: [' });
    await press(page, 'Save');
    await page.getByRole('alert').waitFor();
    await type(page, { document: 'applies_to: { everyone: true }\nper_order_max: 90000' });
    await press(page, 'Save');
    await follow(page, 'house');
    await press(page, 'Publish');
    await see(page, 'would have gone another way');
    await press(inDialog(page), 'Publish');
    await see(page, 'Version 1 is live');

    await visit('/settings');
    await press(page.locator('section', { hasText: 'Express' }), 'Edit');
    await type(page, { after: 'shipping: [{ id: post, title: Post, amount: 700 }]' });
    await press(page, 'Save');
    await see(page, 'Post · ¥700');
    await press(page.locator('section', { hasText: 'Sessions last' }), 'Edit');
    await type(page, { name: 'Renamed Shop', session_minutes: '9999' });
    await press(page, 'Save');
    await waitUntil(async () => expect(await focused(page)).toBe('session_minutes'));
    await type(page, { session_minutes: '30' });
    await press(page, 'Save');
    await see(page, '30 minutes');

    const sent = async () => (await shop.list('feed-runs')).filter(({ status }) => status === 'succeeded').length;
    await waitUntil(async () => expect(await sent()).toBe(1));
    await visit('/feeds');
    await press(page, 'Send now');
    await press(inDialog(page), 'Send now');
    await see(page, 'The feed is on its way.');
    await waitUntil(async () => expect(await sent()).toBe(2));

    const colleague = await TestOperator.of(shop, 'operator');
    await visit('/team');
    const row = page.getByRole('row', { name: colleague.email });
    await press(row, 'Change role');
    await inDialog(page).locator('[name=role]').selectOption('owner');
    await press(inDialog(page), 'Change role');
    await row.getByRole('cell', { name: 'Owner', exact: true }).waitFor();
    await press(page, 'Invite');
    await type(page, { email: 'colleague@example.com' });
    await page.keyboard.press('Enter');
    await see(inDialog(page), '/console/#token=');

    await visit('/playground');
    await page.getByLabel('Product').selectOption('mug');
    for (const step of ['Start', 'Open a checkout', 'Say who it is for', 'Pay', 'Send it again'])
      await press(page, step);
    await see(page, 'Replayed');
    await audit(page, 'playground');
    await follow(page, 'See the order');
    await see(page, 'Order of ¥711');
    expect(shop.charges()).toHaveLength(1);
    await waitUntil(async () =>
      expect((await shop.list('keys'))[0]).toMatchObject({ name: 'Playground', revoked_at: expect.any(String) }),
    );
  });

  it('with a read-only role sees every screen, accessibly, and no button that would change anything', async () => {
    const shop = await tillgate.openShop();
    const order = await placeOrder(shop);
    await order.refund({ amount: 100 });
    const { id } = await askForApproval(shop);
    await shop.admin('POST', '/policies/house/versions', { per_order_max: 90_000, draft: true });
    const { page, visit } = await signIn(shop, 'read_only');
    const screens = `/ /orders /orders/${order.id} /sessions /sessions/${id} /approvals /desk /products /products/imports
      /feeds /keys /keys/grants /keys/policies /keys/policies/house /webhooks /team /team/audit /settings /account`;
    const buttons = new Set();
    for (const path of screens.split(/\s+/)) {
      await visit(path);
      if (path === '/') await page.getByRole('slider', { name: 'Net sales by day' }).waitFor();
      await audit(page, path);
      for (const text of await page.locator('main :is(button, [type=file])').allTextContents()) buttons.add(text);
    }
    // The nameless one copies an id.
    expect([...buttons].sort()).toEqual([
      '',
      'Change password',
      'Check the catalogue',
      'Next',
      'Previous',
      'Report',
      'Try',
    ]);
  });

  it('is told when a list cannot be loaded, and tries again', async () => {
    const { page } = await signIn(await tillgate.openShop(), 'read_only');
    await page.route('**/admin/v1/shops/*/products?*', (route) => route.abort());
    await follow(page, 'Products');
    await see(page, 'This could not be loaded');
    await audit(page, 'failing');
    await page.unrouteAll();
    await press(page, 'Try again');
    await see(page, 'E-book');
  });
});
