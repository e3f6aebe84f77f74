// Cancels the order that the goal names, with Playwright.
import { writeFileSync } from 'node:fs';
import { chromium } from 'playwright-core';

const { FORGE_CDP_URL = '', FORGE_GOAL = '', FORGE_START_URL = '', FORGE_RESULT_FILE = '' } = process.env;
const [, order, reason] = FORGE_GOAL.match(/order (\d+) .*"(.+)"/) ?? [];

// The one line that differs from a script that launches its own browser.
const browser = await chromium.connectOverCDP(FORGE_CDP_URL);
// A page in a new context is guarded, and logged in, like the start page.
const page = await browser.newPage();
await page.goto(FORGE_START_URL);

await page.getByRole('row', { name: `#${order}` }).getByRole('link', { name: 'View order' }).click();
await page.getByLabel('Reason').selectOption({ label: reason });
await page.getByRole('button', { name: 'Cancel order', exact: true }).click();
await browser.close();

writeFileSync(FORGE_RESULT_FILE, JSON.stringify({ success: true, answer: `Cancelled order ${order}.` }));
