import axe from 'axe-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { uniqueName } from '../support/installation.ts';
import { DESKTOP, launch, PHONE, RUN_AXE } from './chromium.ts';
import { press, type } from './demo.ts';

export const PASSWORD = 'a password for the tests';

export function useConsole() {
  let browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser?.close());

  /** A page that fails its test by throwing, by breaking its Content-Security-Policy, or by calling another host. */
  async function open(url) {
    const page = await browser.newPage(DESKTOP);
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (message) => /Content.Security.Policy|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    page.on(
      'request',
      (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  async function invite(shop, role) {
    const email = `${uniqueName(role)}@example.com`;
    return { email, page: await open((await shop.admin('POST', '/operators', { email, role })).body.url) };
  }

  /** A new operator of the shop, who has accepted their invitation. */
  async function signIn(shop, role, path = '') {
    const { email, page } = await invite(shop, role);
    await type(page, { password: PASSWORD });
    await press(page, 'Accept and sign in');
    await page.getByRole('heading', { name: 'Home' }).waitFor();
    const visit = async (to) => {
      await page.goto(`${shop.server.url}/console/${shop.id}${to}`);
      await settled(page);
    };
    if (path) await visit(path);
    return { email, page, visit };
  }

  return { open, invite, signIn };
}

async function settled(page) {
  await page.locator('h1').waitFor();
  await page.getByRole('progressbar').first().waitFor({ state: 'detached' });
}

export const inDialog = (page) => page.getByRole('dialog');

export const focused = (page) => page.evaluate('document.activeElement.name || document.activeElement.textContent');

/** Runs axe on the live page: on a desk in the light, and on a phone in the dark. */
export async function audit(page, name) {
  await settled(page);
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  for (const [colorScheme, { viewport }] of Object.entries({ dark: PHONE, light: DESKTOP })) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(RUN_AXE);
    expect.soft(violations.map(({ id, nodes }) => `${name}, ${colorScheme}: ${id} at ${nodes[0].html}`)).toEqual([]);
    expect.soft(await page.evaluate('document.documentElement.scrollWidth'), name).toBe(viewport.width);
  }
}
