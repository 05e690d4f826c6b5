import { describe, expect, it } from 'vitest';
import { TestOperator } from '../support/operators.ts';
import { useSharedTillgate } from '../support/tillgate.ts';
import { executablePath } from './chromium.ts';
import { audit, inDialog, useConsole } from './console.ts';
import { press, see, type } from './demo.ts';

const buildTaxYaml = (...states) =>
  `tax:\n  rates:\n${states.map((state) => `    - { country: US, state: ${state}, percent: "5" }\n`).join('')}`;
const editCard = (page, title) =>
  press(page.locator('section', { has: page.getByRole('heading', { name: title, exact: true }) }), 'Edit');
const getInputValue = (page, name) => page.locator(`[name=${name}]`).inputValue();

async function saveAndExpectConflict(page, currentValue) {
  await press(page, 'Save');
  await see(inDialog(page).getByRole('alert'), 'Not saved');
  await see(inDialog(page).locator('pre'), currentValue);
}

async function confirmOverwrite(page) {
  await page.getByLabel('Save mine over it').check();
  await press(page, 'Save');
  await inDialog(page).waitFor({ state: 'detached' });
}

describe.skipIf(!executablePath)('concurrent edits in the console', { timeout: 200_000 }, () => {
  const tillgate = useSharedTillgate();
  const { signIn } = useConsole();

  it('show a conflict on one settings card, keep what was typed, and do not conflict across cards', async () => {
    const shop = await tillgate.openShop();
    const readShop = async () => (await shop.admin('GET', '')).body;
    const listStates = async () => (await readShop()).tax.rates.map(({ state }) => state);
    const { page: firstPage } = await signIn(shop, 'owner', '/settings');
    const { page } = await signIn(shop, 'owner', '/settings');
    for (const each of [firstPage, page]) await editCard(each, 'Tax');
    await type(page, { after: buildTaxYaml('CA', 'TX') });
    await type(firstPage, { after: buildTaxYaml('CA', 'NY') });
    await press(firstPage, 'Save');
    await see(firstPage, 'The settings are saved.');

    await saveAndExpectConflict(page, 'state: NY');
    await saveAndExpectConflict(page, 'state: NY');
    expect(await getInputValue(page, 'after')).toBe(buildTaxYaml('CA', 'TX'));
    expect(await listStates()).toEqual(['CA', 'NY']);
    await audit(page, 'conflict');
    await type(page, { after: buildTaxYaml('CA', 'NY', 'TX') });
    await confirmOverwrite(page);
    expect(await listStates()).toEqual(['CA', 'NY', 'TX']);

    await editCard(page, 'Shipping');
    await type(page, { after: 'shipping: [{ id: post, title: Post, amount: 5.00 }]' });
    await press(page, 'Save');
    await see(page, 'shipping[0].amount has a decimal point');
    await type(page, { after: 'shipping: [{ id: post, title: Post, amount: 500 }]' });
    await shop.admin('PATCH', '', { name: 'Renamed' });
    await press(page, 'Save');
    await see(page, 'Post · $5.00');
    expect((await readShop()).name).toBe('Renamed');
  });

  it('leave a product withdrawn when its stock is edited', async () => {
    const shop = await tillgate.openShop();
    const { page } = await signIn(shop, 'operator', '/products');
    await press(page.getByRole('row', { name: 'Lamp' }), 'Edit');
    await type(page, { stock: '9' });
    await shop.admin('PATCH', '/products/lamp', { active: false });
    await saveAndExpectConflict(page, 'Agents can buy it');
    expect(await getInputValue(page, 'stock')).toBe('9');
    await confirmOverwrite(page);
    expect((await shop.admin('GET', '/products/lamp')).body).toMatchObject({ stock: 9, active: false });
  });

  it('replace no policy, by its name or by a stale edit', async () => {
    const shop = await tillgate.openShop();
    const saveVersion = (per_order_max) => shop.admin('POST', '/policies/house/versions', { per_order_max });
    const listCeilings = async () =>
      (await shop.admin('GET', '/policies/house')).body.versions.map(({ document }) => document.per_order_max);
    await saveVersion(100);
    const { page, visit } = await signIn(shop, 'owner', '/keys/policies');
    await press(page, 'New policy');
    await type(page, { id: 'house', document: 'per_day_max: 900' });
    await press(page, 'Save');
    await see(page, 'A policy with this name already exists');
    expect(await getInputValue(page, 'document')).toBe('per_day_max: 900');

    await visit('/keys/policies/house');
    await press(page, 'Edit');
    await type(page, { document: 'applies_to: { everyone: true }\nper_order_max: 300' });
    await saveVersion(200);
    await saveAndExpectConflict(page, 'per_order_max: 200');
    expect(await listCeilings()).toEqual([200, 100]);
    await confirmOverwrite(page);
    expect(await listCeilings()).toEqual([300, 200, 100]);
  });

  it("keep a colleague's role when their password is reset", async () => {
    const shop = await tillgate.openShop();
    const colleague = await TestOperator.of(shop, 'read_only');
    const { page } = await signIn(shop, 'owner', '/team');
    await press(page, 'Invite');
    await type(page, { email: colleague.email });
    await see(page, 'keep their role: Read only');
    await page.keyboard.press('Enter');
    const url = await inDialog(page).locator('code').textContent();
    expect((await colleague.accept({ body: { url } }, 'another long password')).body.shops).toMatchObject([
      { role: 'read_only' },
    ]);
  });
});
