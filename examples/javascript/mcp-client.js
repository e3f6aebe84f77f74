// The least that it takes to call the tools of an MCP server on standard input and output.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

/**
 * @param {string} script The server's, under node_modules.
 * @param {string[]} args
 */
export async function startServer(script, args) {
  const program = fileURLToPath(new URL(`node_modules/${script}`, import.meta.url));
  const server = spawn(process.execPath, [program, ...args], { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  let id = 0;

  /** @param {object} message */
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

  /**
   * @param {string} method
   * @param {object} params
   */
  async function request(method, params) {
    send({ id: ++id, method, params });
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      if (message.error || message.result?.isError) throw new Error(JSON.stringify(message));
      if (message.id === id) return message.result;
    }
  }

  await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'example', version: '1' } });
  send({ method: 'notifications/initialized' });
  return {
    /**
     * @param {string} name
     * @param {object} [fields]
     * @returns {Promise<string>}
     */
    call: async (name, fields = {}) => (await request('tools/call', { name, arguments: fields })).content[0].text,
    close: () => server.stdin.end(),
  };
}
