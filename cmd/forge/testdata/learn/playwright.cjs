// Adds a note with Playwright, by way of the help page, the mouse and single keys. It holds nothing of forge.
const { chromium } = require('../../../../examples/javascript/node_modules/playwright');

(async () => {
  const browser = await chromium.launch();
  const page = await browser.newPage();
  await page.goto(process.argv[2]);
  await page.getByRole('link', { name: 'Help' }).click();
  await page.goBack();
  const box = await page.getByLabel('Note').boundingBox();
  await page.mouse.click(box.x + 5, box.y + 5);
  await page.keyboard.type('Tea');
  await page.getByRole('button', { name: 'Save' }).click();
  await page.waitForLoadState();
  await browser.close();
})();
