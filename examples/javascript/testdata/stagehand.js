// Launches its own browser, works in a new tab, and answers dialogs with a function of its own.
import { localBrowser, Stagehand } from '@browserbasehq/stagehand';

const { FORGE_START_URL, FORGE_FILES_DIR } = process.env;
const browser = await localBrowser.launch({ headless: true });
const stagehand = await Stagehand.create({ browser, model: { generate: () => Promise.reject(new Error('no model')) } });
await browser.context.addInitScript('window.confirm = () => true');
await browser.context.newPage(FORGE_START_URL);
const page = await browser.context.activePage();
await page.locator('#help').click();
while ((await (await browser.context.activePage()).title()) !== 'Help') await page.waitForTimeout(50);
await browser.context.setActivePage(page);
await page.locator('#note').fill('Lunch');
await page.locator('#receipt').setInputFiles(`${FORGE_FILES_DIR}/receipt.txt`);
await page.locator('#wipe').click();
await page.locator('#send').click();
await page.waitForSelector('#thanks');
await stagehand.close();
await browser.close();
