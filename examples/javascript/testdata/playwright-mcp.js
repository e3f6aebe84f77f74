import { startServer } from '../mcp-client.js';

const server = await startServer('@playwright/mcp/cli.js', ['--timeout-action=60000']);
await server.call('browser_type', { target: '#note', text: 'Lunch' });
await server.call('browser_click', { target: '#receipt' });
await server.call('browser_file_upload', { paths: [`${process.env.FORGE_FILES_DIR}/receipt.txt`] });
await server.call('browser_click', { target: '#wipe' });
await server.call('browser_click', { target: '#send' });
await server.call('browser_handle_dialog', { accept: true });
await server.call('browser_wait_for', { text: 'Thanks' });
server.close();
