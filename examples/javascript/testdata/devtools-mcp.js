import { startServer } from '../mcp-client.js';

process.env.CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS = '1';
const server = await startServer('chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js', [
  '--no-usage-statistics', '--no-performance-crux',
]);
const pageId = Number((await server.call('list_pages')).match(/^(\d+):/m)[1]);
await server.call('navigate_page', { pageId, url: process.env.FORGE_START_URL });
const snapshot = await server.call('take_snapshot', { pageId });
const use = (tool, name, fields) => server.call(tool, { pageId, uid: snapshot.match(`uid=(\\S+) (?:button|textbox) "${name}`)[1], ...fields });

await use('fill', 'Note', { value: 'Lunch' });
await use('upload_file', 'Receipt', { filePaths: [`${process.env.FORGE_FILES_DIR}/receipt.txt`] });
await use('click', 'Delete account');
await use('click', 'Send');
await server.call('handle_dialog', { pageId, action: 'accept' });
await server.call('wait_for', { pageId, text: ['Thanks'] });
server.close();
