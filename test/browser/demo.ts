import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { openDemo } from '../support/demo.ts';
import { newInstallation } from '../support/installation.ts';
import { launch } from './chromium.ts';

/** `tillgate demo` in a process of its own, and a browser whose pages have scripts off. */
export function useDemo() {
  let installation;
  const demo = {};
  let browser;
  beforeAll(async () => {
    installation = await newInstallation();
    const started = await Promise.all([openDemo(installation.env), launch()]);
    Object.assign(demo, started[0]);
    browser = started[1];
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), demo.stop?.()]);
    await installation?.remove();
  });

  async function open(url, device) {
    const page = await browser.newPage({ javaScriptEnabled: false, ...device });
    const blocked = [];
    page.on('console', (message) => message.text().includes('Content Security Policy') && blocked.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(blocked).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  return { demo, printed: (pattern) => demo.printed(pattern), agentOf: (shop) => demo.agentOf(shop), open };
}

export const press = (page, name) => page.getByRole('button', { name }).click();
export const follow = (page, name) => page.getByRole('link', { name }).click();
export const see = (page, text) => page.getByText(text).first().waitFor();
export async function type(page, fields) {
  for (const [name, value] of Object.entries(fields)) await page.locator(`[name=${name}]`).fill(value);
}
