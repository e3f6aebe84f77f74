// Cancels the order that the goal names through Playwright's MCP server, with the
// calls that a model would make. The server finds the trial's browser by itself.
import { writeFileSync } from 'node:fs';
import { startServer } from './mcp-client.js';

const { FORGE_GOAL = '', FORGE_RESULT_FILE = '' } = process.env;
const [, order, reason] = FORGE_GOAL.match(/order (\d+) .*"(.+)"/) ?? [];

// Its default of 5 s for an action is short on a busy machine.
const server = await startServer('@playwright/mcp/cli.js', ['--timeout-action=60000']);

/**
 * Calls a tool on the element whose line in the page's snapshot ends a pattern.
 * @param {string} tool
 * @param {string} pattern
 * @param {object} [fields]
 */
async function use(tool, pattern, fields) {
  const snapshot = await server.call('browser_snapshot');
  const target = snapshot.match(new RegExp(`${pattern}[^\\n]*?\\[ref=(\\w+)\\]`, 's'))?.[1];
  await server.call(tool, { target, ...fields });
}

await use('browser_click', `#${order}.*?link "View order"`);
await use('browser_select_option', 'combobox "Reason"', { values: [reason] });
await use('browser_click', 'button "Cancel order"');
server.close();

writeFileSync(FORGE_RESULT_FILE, JSON.stringify({ success: true, answer: `Cancelled order ${order}.` }));
