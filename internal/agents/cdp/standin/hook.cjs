// Node loads this before the agent's code, and so does the Node inside Playwright for
// Python, Java and .NET. It sends each launch of Chrome, by whatever path, to the stand-in.
'use strict';
const { ChildProcess } = require('node:child_process');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const path = require('node:path');

const standIn = path.join(__dirname, 'chrome');
const root = path.dirname(__dirname) + path.sep;
const playwrightFolder = path.join(root, 'PLAYWRIGHT_BROWSERS_PATH', 'chromium');
const BROWSER = /^((google[- ])?chrom(e|ium)|msedge|microsoft[- ]edge|brave|headless.shell)(?!driver)[^./]*$/i;
// Playwright's folders have names such as chromium-1255 and chrome-linux64.
const FOLDER = /-(\d+$|linux|mac|win)/;
const INSTALLED = /^\/(opt|usr\/bin|usr\/local\/bin|snap\/bin|Applications)\//;
const { accessSync } = fs;

/**
 * Has a browser that a client looks for be there.
 * @param {unknown} file
 * @returns {unknown} The file to look at in its place.
 */
function provide(file) {
  if (typeof file !== 'string' || !BROWSER.test(path.basename(file))) return file;
  if (FOLDER.test(path.basename(file))) return file;
  const byPlaywright = file.startsWith(playwrightFolder);
  if (!byPlaywright && !INSTALLED.test(file)) return file;
  try {
    accessSync(file);
    return file;
  } catch {
    if (!byPlaywright) return standIn;
  }
  // Each release of Playwright looks in a folder of another name.
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.linkSync(standIn, file);
  } catch {
    // Another process was first, or else the client finds the file missing.
  }
  return file;
}

for (const owner of [fs, fs.promises]) {
  for (const name of ['access', 'accessSync', 'existsSync', 'stat']) {
    const original = Reflect.get(owner, name);
    if (!original) continue;
    /** @type {ProxyHandler<Function>} */
    const handler = { apply: (call, self, [file, ...rest]) => call.call(self, provide(file), ...rest) };
    Reflect.set(owner, name, new Proxy(original, handler));
  }
}
syncBuiltinESMExports();

const spawn = Reflect.get(ChildProcess.prototype, 'spawn');
Reflect.set(ChildProcess.prototype, 'spawn', function (/** @type {{file: string, args?: string[]}} */ options) {
  const has = (/** @type {string} */ flag) => options.args?.some((word) => String(word).startsWith(flag));
  const isBrowser = BROWSER.test(path.basename(options.file)) || has('--user-data-dir=');
  if (isBrowser && has('--remote-debugging-') && !options.file.startsWith(root)) options.file = standIn;
  // @ts-expect-error: this is the ChildProcess.
  return spawn.call(this, options);
});
