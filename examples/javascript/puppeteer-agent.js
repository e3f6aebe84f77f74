// Cancels the order that a goal names, with Puppeteer. Usage: puppeteer-agent.js URL GOAL
import puppeteer from 'puppeteer-core';

const [url, goal] = process.argv.slice(2);
const [, order, reason] = goal.match(/order (\d+) .*"(.+)"/) ?? [];

const browser = await puppeteer.launch({ channel: 'chrome' });
const [page] = await browser.pages();
await page.goto(url);

/** @param {string} selector A control that leads to another page. */
const follow = (selector) => Promise.all([page.waitForNavigation(), page.locator(selector).click()]);

await follow(`::-p-xpath(//tr[contains(., "#${order}")]//a[. = "View order"])`);
await page.select('select[name=reason]', reason);
await follow('::-p-aria([name="Cancel order"][role="button"])');
await browser.close();

console.log(`Cancelled order ${order}.`);
