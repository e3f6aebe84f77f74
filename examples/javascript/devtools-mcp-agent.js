// Cancels the order that the goal names through Chrome DevTools MCP, with the calls
// that a model would make.
import { writeFileSync } from 'node:fs';
import { startServer } from './mcp-client.js';

const { FORGE_CDP_URL = '', FORGE_GOAL = '', FORGE_RESULT_FILE = '' } = process.env;
const [, order, reason] = FORGE_GOAL.match(/order (\d+) .*"(.+)"/) ?? [];

process.env.CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS = '1';
const server = await startServer('chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js', [
  `--browserUrl=${FORGE_CDP_URL}`, '--no-usage-statistics', '--no-performance-crux',
]);
const pageId = Number((await server.call('list_pages')).match(/^(\d+):/m)?.[1]);

/**
 * Calls a tool on the first element of a kind that follows a text in the page's snapshot.
 * @param {string} tool
 * @param {string} after
 * @param {string} element
 * @param {object} [fields]
 */
async function use(tool, after, element, fields) {
  const snapshot = await server.call('take_snapshot', { pageId });
  const uid = snapshot.match(new RegExp(`${after}.*?uid=(\\S+) ${element}`, 's'))?.[1];
  await server.call(tool, { pageId, uid, ...fields });
}

await use('click', `#${order}`, 'link "View order"');
await server.call('wait_for', { pageId, text: ['Reason'] });
await use('fill', '', 'combobox "Reason"', { value: reason });
await use('click', '', 'button "Cancel order"');
server.close();

writeFileSync(FORGE_RESULT_FILE, JSON.stringify({ success: true, answer: `Cancelled order ${order}.` }));
