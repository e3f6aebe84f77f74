// Cancels the order that a goal names, with Playwright. Usage: playwright-agent.js URL GOAL
import { chromium } from 'playwright-core';

const [url, goal] = process.argv.slice(2);
const [, order, reason] = goal.match(/order (\d+) .*"(.+)"/) ?? [];

const browser = await chromium.launch();
const page = await browser.newPage();
await page.goto(url);

await page.getByRole('row', { name: `#${order}` }).getByRole('link', { name: 'View order' }).click();
await page.getByLabel('Reason').selectOption({ label: reason });
await page.getByRole('button', { name: 'Cancel order', exact: true }).click();
await browser.close();

console.log(`Cancelled order ${order}.`);
