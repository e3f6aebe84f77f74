// Cancels the order that the goal names, with Puppeteer.
import { writeFileSync } from 'node:fs';
import puppeteer from 'puppeteer-core';

const { FORGE_CDP_URL, FORGE_GOAL = '', FORGE_RESULT_FILE = '' } = process.env;
const [, order, reason] = FORGE_GOAL.match(/order (\d+) .*"(.+)"/) ?? [];

// The one line that differs from a script that launches its own browser.
const browser = await puppeteer.connect({ browserURL: FORGE_CDP_URL, defaultViewport: null });
const [page] = await browser.pages();

/** @param {string} selector A control that leads to another page. */
const follow = (selector) => Promise.all([page.waitForNavigation(), page.locator(selector).click()]);

await follow(`::-p-xpath(//tr[contains(., "#${order}")]//a[. = "View order"])`);
await page.select('select[name=reason]', reason);
await follow('::-p-aria([name="Cancel order"][role="button"])');
await browser.close();

writeFileSync(FORGE_RESULT_FILE, JSON.stringify({ success: true, answer: `Cancelled order ${order}.` }));
