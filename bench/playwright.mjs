// Plays the benchmark's trial with Playwright: a context a trial, an observation a step.
// Usage: node playwright.mjs BROWSER URL TRIALS JOBS SCREENSHOTS
import { createRequire } from 'node:module';

const [executablePath, url, trials, jobs, screenshots] = process.argv.slice(2);
/** @type {typeof import('playwright-core')} */
const { chromium } = createRequire(new URL('../examples/javascript/', import.meta.url))('playwright-core');

/** @type {['textbox' | 'checkbox' | 'button', string, string?][]} */
const STEPS = [
  ['textbox', 'Recipient', 'Mira Okafor'],
  ['textbox', 'Street', '12 Harbour Row'],
  ['checkbox', 'Include parcel 4'],
  ['button', 'Insure parcel 9'],
  ['button', 'Book'],
];

const browser = await chromium.launch({ executablePath, args: ['--disable-quic'] });
let remaining = Number(trials);

/** @returns {Promise<void>} */
async function work() {
  while (remaining-- > 0) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    await page.goto(url);
    for (const [role, name, text] of STEPS) {
      await page.locator('body').ariaSnapshot();
      const control = page.getByRole(role, { name, exact: true });
      await (text === undefined ? control.click() : control.fill(text));
      if (screenshots === 'steps') await page.screenshot({ type: 'jpeg', quality: 60 });
    }
    await page.getByText('Booked').waitFor();
    await page.close();
  }
}

await Promise.all(Array.from({ length: Number(jobs) }, work));
await browser.close();
