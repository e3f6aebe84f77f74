// Goes to each page that it is given, and clicks "Continue" by its ref in Playwright's aria
// snapshot, as Playwright MCP does. The page changes in between.
import { createRequire } from 'node:module';

const { chromium } = createRequire(new URL('../../../../examples/javascript/', import.meta.url))('playwright-core');
const browser = await chromium.connectOverCDP(process.env.FORGE_CDP_URL);
const page = browser.contexts()[0].pages()[0];
const at = (path) => new URL(path, process.env.FORGE_START_URL).href;

for (const name of process.argv.slice(2)) {
  await page.goto(at(`/page/${name}`));
  const [, ref] = (await page.ariaSnapshot({ mode: 'ai' })).match(/button "Continue".*?\[ref=(\w+)\]/);
  await fetch(at(`/change?page=${name}`));
  // On this page the script asks for the button by its new name, so it knows of the change.
  await (name === 'looked-again' ? page.getByRole('button', { name: 'Archive' }) : page.locator(`aria-ref=${ref}`)).click();
  await page.evaluate('Promise.allSettled(sent).then(() => {})');
}
await browser.close();
