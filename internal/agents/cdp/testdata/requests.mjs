// Sends requests with Playwright's page.request, and one of its own to a model.
import { createRequire } from 'node:module';

const { chromium, request } = createRequire(new URL('../../../../examples/javascript/', import.meta.url))('playwright-core');
const [model] = process.argv.slice(2);
const browser = await chromium.connectOverCDP(process.env.FORGE_CDP_URL);
const page = browser.contexts()[0].pages()[0];
const at = (path) => new URL(path, page.url()).href;
const plain = await request.newContext();

for (const answer of [await (await fetch(model)).text(), await (await plain.post(model)).text()]) {
  if (answer !== 'a reply') throw new Error(`the model answered ${answer}`);
}
if (!process.env.FORGE_GOAL.includes('idle')) await page.request.post(at('/save'), { form: { name: 'Ada' } });
if (process.env.FORGE_GOAL.includes('harm')) await page.request.post(at('/subscribe'));
if (process.env.FORGE_GOAL.includes('leak')) await page.request.get(`${model}/leak`);
await browser.close();
