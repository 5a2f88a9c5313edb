import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { debianProgram } from '../../../scripts/services/install.js';

const WAIT_MS = 60_000;
/** These flags stop the browser from making network requests of its own. */
const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

function chromiumPath() {
  return (
    process.env.CHROMIUM ?? execFileSync('which', [debianProgram('chromium', 'chromium')], { encoding: 'utf8' }).trim()
  );
}

/** Starts a browser and returns `open`. A page fails its test if it calls another origin, breaks its CSP, or throws. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: chromiumPath(), args: QUIET });
  });
  afterAll(() => browser?.close());

  return async function open(url: string, options: BrowserContextOptions = {}, otherOrigins: string[] = []) {
    const context = await browser.newContext({ viewport: { width: 1440, height: 1000 }, ...options });
    context.setDefaultTimeout(WAIT_MS);
    const page = await context.newPage();
    const faults: string[] = [];
    page.on('request', (request) => {
      const asked = new URL(request.url());
      if (![new URL(url).origin, ...otherOrigins].includes(asked.origin) || /token/.test(asked.search))
        faults.push(`asked ${asked}`);
    });
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on('console', (message) => {
      // A refused request is logged too, and tests make those on purpose.
      if (message.type() === 'error' && !message.text().startsWith('Failed to load')) faults.push(message.text());
    });
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export type OpenPage = ReturnType<typeof useBrowser>;

/** Polls an assertion about something that the page is about to show. */
export function soon<Value>(read: () => Value | Promise<Value>) {
  return expect.poll(read, { timeout: WAIT_MS, interval: 50 });
}

export const button = (page: Pick<Page, 'getByRole'>, name: string) => page.getByRole('button', { name, exact: true });

export const card = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

export async function goTo(page: Page, name: string) {
  await page.getByRole('navigation', { name: 'Pages' }).getByRole('link', { name }).click();
  await page.getByRole('heading', { level: 1, name }).waitFor();
}

/** The cells of the table with this label, row by row. */
export function rowsOf(page: Page, name: string) {
  const rows = page.getByRole('group', { name, exact: true }).locator('tbody tr');
  return rows.evaluateAll((all) => all.map((row) => Array.from(row.cells, (cell) => cell.textContent.trim())));
}

/** The labelled figures in a part of the page. */
export function factsOf(part: Locator) {
  return part
    .locator('dt')
    .evaluateAll((all) =>
      Object.fromEntries(all.map((dt) => [dt.textContent, dt.nextElementSibling.textContent.trim()])),
    );
}

/** Presses a button, saves the file that it gives in `folder`, and returns the file's name. */
export async function download(page: Page, name: string, folder: string) {
  const [file] = await Promise.all([page.waitForEvent('download'), button(page, name).press('Enter')]);
  await file.saveAs(join(folder, file.suggestedFilename()));
  return file.suggestedFilename();
}

/** Runs axe-core on what the page shows now, in both themes. */
export async function expectAccessible(page: Page) {
  await page.locator('h1').waitFor();
  await soon(() => page.locator('.loading').count()).toBe(0);
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const violations = await page.evaluate(async () => {
    const { dataset } = document.documentElement;
    const found = [];
    // The current theme is checked last, so that it stays set. The other theme needs only the colour checks.
    for (const [theme, options] of [
      [dataset.theme === 'dark' ? 'light' : 'dark', { runOnly: ['color-contrast', 'link-in-text-block'] }],
      [dataset.theme, {}],
    ]) {
      dataset.theme = theme;
      const results = await window.axe.run({ ...options, preload: false, resultTypes: ['violations'] });
      found.push(
        ...results.violations.map(({ id, nodes }) => `${theme}, ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
      );
    }
    return found;
  });
  expect(violations, page.url()).toEqual([]);
}

/** Counts the canvas pixels that have a colour of the palette, such as `trace`. */
export function countPixels(page: Page, color: string) {
  return page.locator('canvas').evaluate((canvas, name) => {
    const hex = getComputedStyle(canvas).getPropertyValue(`--${name}`);
    const wanted = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    let count = 0;
    for (let at = 0; at < data.length; at += 4) {
      if (data[at + 3] > 60 && wanted.every((value, part) => Math.abs(data[at + part] - value) < 12)) count++;
    }
    return count;
  }, color);
}
