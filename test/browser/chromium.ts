import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';

const { CHROMIUM_PATH, PATH = '', SCREENSHOT_DIR } = process.env;

const onPath = (name) => PATH.split(delimiter).map((folder) => join(folder, name));

/** A CHROMIUM_PATH that leads nowhere fails the tests, and does not skip them. */
export const executablePath =
  CHROMIUM_PATH ||
  ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'].flatMap(onPath).find(existsSync);

export const launch = () => chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = {
  viewport: { width: 375, height: 720 },
  userAgent:
    'Mozilla/5.0 (Linux; Android 14; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/130.0.0.0 Mobile Safari/537.36',
};

/** Details are collected only for violations, and no stylesheet is fetched again. */
export const RUN_AXE = 'axe.run({ preload: false, resultTypes: ["violations"] })';

/** One for each browser, because starting a renderer and loading axe take longer than an audit. */
const auditPages = new WeakMap();

async function openAuditPage(browser) {
  const page = await browser.newPage();
  await page.evaluate(axe.source);
  return page;
}

/** Checks a page at both widths. axe needs scripts, so it is given a copy of the page in a tab that has them. */
export async function audit(page, name) {
  const copy = await auditPages.getOrInsertComputed(page.context().browser(), openAuditPage);
  await copy.setContent(await page.content());
  for (const [device, { viewport }] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    await copy.setViewportSize(viewport);
    const { violations } = await copy.evaluate(RUN_AXE);
    expect(violations.map(({ id, nodes }) => `${name}: ${id} at ${nodes[0].html}`)).toEqual([]);
    expect(await copy.evaluate('document.documentElement.scrollWidth'), name).toBe(viewport.width);
    if (SCREENSHOT_DIR) await copy.screenshot({ path: join(SCREENSHOT_DIR, `${name}-${device}.png`), fullPage: true });
  }
}
