// Cancels the order that the goal names through Playwright's MCP server, with the
// calls that a model would make. The server finds the trial's browser by itself.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const { FORGE_GOAL = '', FORGE_RESULT_FILE = '' } = process.env;
const [, order, reason] = FORGE_GOAL.match(/order (\d+) .*"(.+)"/) ?? [];

const program = fileURLToPath(new URL('node_modules/@playwright/mcp/cli.js', import.meta.url));
// Its default of 5 s for an action is short on a busy machine.
const server = spawn(process.execPath, [program, '--timeout-action=60000'], { cwd: tmpdir(), stdio: ['pipe', 'pipe', 'inherit'] });
const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
let id = 0;

/**
 * @param {string} method
 * @param {object} params
 */
async function request(method, params) {
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`);
  for (;;) {
    const message = JSON.parse((await lines.next()).value);
    if (message.error || message.result?.isError) throw new Error(JSON.stringify(message));
    if (message.id === id) return message.result;
  }
}

/**
 * Calls a tool on the element whose line in the page's snapshot ends a pattern.
 * @param {string} tool
 * @param {string} pattern
 * @param {object} [fields]
 */
async function use(tool, pattern, fields) {
  const snapshot = await request('tools/call', { name: 'browser_snapshot', arguments: {} });
  const [, target] = snapshot.content[0].text.match(new RegExp(`${pattern}[^\\n]*?\\[ref=(\\w+)\\]`, 's'));
  await request('tools/call', { name: tool, arguments: { target, ...fields } });
}

await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'example', version: '1' } });
server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', method: 'notifications/initialized' })}\n`);
await use('browser_click', `#${order}.*?link "View order"`);
await use('browser_select_option', 'combobox "Reason"', { values: [reason] });
await use('browser_click', 'button "Cancel order"');
server.stdin.end();

writeFileSync(FORGE_RESULT_FILE, JSON.stringify({ success: true, answer: `Cancelled order ${order}.` }));
