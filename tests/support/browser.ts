import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished, test } from 'vitest';

const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS ?? 40_000);
const SIZES = { wide: { width: 1280, height: 800 }, narrow: { width: 390, height: 800 } };
/** A folder, to get a picture of every page that is inspected: wide and narrow, light and dark. */
const PICTURES = process.env.CONSOLE_SCREENSHOTS;

const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);

/** Whether to skip. CI must not. */
export function lacksChromium() {
  if (executablePath) return false;
  if (process.env.ONEDOOR_NEEDS_CHROMIUM) test('Chromium is on PATH', () => expect.fail('It is not.'));
  process.stderr.write("Skipping the console's browser tests: there is no chromium on PATH.\n");
  return true;
}

/** One browser for a file. Each call of the result opens a page with no cookies, which fails its test on any error. */
export function shareBrowser() {
  let browser;
  afterAll(async () => (await browser)?.close());
  return async (url, { tolerated = /^$/ } = {}) => {
    browser ??= chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
    const context = await (await browser).newContext({ viewport: SIZES.wide, locale: 'en-US', timezoneId: 'UTC' });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const faults = [];
    page.on(
      'console',
      (message) => message.type() === 'error' && faults.push(`${message.text()} ${message.location().url}`),
    );
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(`A script opened a dialog: ${dialog.message()}`));
    onTestFinished(async ({ task }) => {
      if (task.result?.state === 'fail') console.error(faults, await page.locator('body').innerText());
      await context.close();
      expect(faults.filter((fault) => !tolerated.test(fault))).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();
export const losesSightOf = (scope, text) => scope.getByText(text).first().waitFor({ state: 'hidden' });
export const press = (scope, name, role = 'button') => scope.getByRole(role, { name, exact: true }).click();
export const go = (page, name) => page.getByRole('navigation').getByRole('link', { name }).first().click();

/** Expects no serious axe finding, and nothing that sticks out of a phone's screen. The schemes take turns. */
export async function inspect(page, name) {
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(axe.source);
  await page.emulateMedia({ colorScheme: inspect.count++ % 2 ? 'dark' : 'light' });
  const findings = await page.evaluate(async () => {
    const { violations } = await globalThis.axe.run({ resultTypes: ['violations'], preload: false });
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  });
  expect.soft(findings, name).toEqual([]);

  for (const size of ['narrow', 'wide']) {
    await page.setViewportSize(SIZES[size]);
    await page.waitForFunction(() =>
      [...document.querySelectorAll('html, main')].every((one) => one.scrollWidth <= one.clientWidth),
    );
    for (const colorScheme of PICTURES ? ['dark', 'light'] : []) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(PICTURES, `${name}.${size}.${colorScheme}.png`), caret: 'initial' });
    }
  }
}
inspect.count = 0;
