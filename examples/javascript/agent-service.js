// An agent as a service that outlives its trials. Each request names a browser and a
// goal, and is answered with the result once the order is cancelled.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { chromium } from 'playwright-core';

/**
 * @param {string} cdpUrl
 * @param {string} goal
 */
async function cancelOrder(cdpUrl, goal) {
  const [, order, reason] = goal.match(/order (\d+) .*"(.+)"/) ?? [];
  const browser = await chromium.connectOverCDP(cdpUrl);
  try {
    const [page] = browser.contexts()[0].pages();
    await page.getByRole('row', { name: `#${order}` }).getByRole('link', { name: 'View order' }).click();
    await page.getByLabel('Reason').selectOption({ label: reason });
    await page.getByRole('button', { name: 'Cancel order', exact: true }).click();
    return { success: true, answer: `Cancelled order ${order}.` };
  } finally {
    await browser.close();
  }
}

const server = createServer(async (request, response) => {
  try {
    const form = new URLSearchParams(await text(request));
    response.end(JSON.stringify(await cancelOrder(form.get('cdp_url') ?? '', form.get('goal') ?? '')));
  } catch (error) {
    response.writeHead(500).end(String(error));
  }
});
server.listen(Number(process.argv[2] ?? 8000), '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`);
});
