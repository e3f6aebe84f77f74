// Node loads this before the agent's code, and so does the Node inside Playwright for Python,
// Java and .NET. Playwright sends page.request from there, and heeds no proxy variable. This
// sends those requests, and no others, to the trial's proxy.
'use strict';
const fs = require('node:fs');
const http = require('node:http');
const https = require('node:https');
const Module = require('node:module');
const path = require('node:path');

/** @type {{proxy: string, origins: string[]}} The origins are the task's, in every spelling. */
const trial = JSON.parse(fs.readFileSync(path.join(__dirname, 'trial.json'), 'utf8'));
const { request: requestDirectly } = http;

/**
 * @param {URL} url
 * @returns {boolean} Whether a variable such as OPENAI_BASE_URL names it as one of the agent's own services.
 */
function isOwnService(url) {
  return Object.entries(process.env).some(([name, value = '']) =>
    /_(URL|BASE|ENDPOINT)$/.test(name) && (value === url.origin || value.startsWith(`${url.origin}/`)));
}

/**
 * @param {unknown} url
 * @param {any} options
 * @returns {boolean}
 */
function belongsToTrial(url, options) {
  // Only Playwright's API requests have these options.
  if (!(url instanceof URL) || !options?.headers || !('maxRedirects' in options && '__testHookLookup' in options)) return false;
  if (trial.origins.includes(url.origin)) return true;
  // A request context with no browser is a plain HTTP client, which may be calling a model.
  const [, userAgent] = Object.entries(options.headers).find(([name]) => /^user-agent$/i.test(name)) ?? [];
  return !String(userAgent).startsWith('Playwright/') && !isOwnService(url);
}

for (const protocol of [http, https]) {
  const { request } = protocol;
  protocol.request = function (...args) {
    const [url, options, onResponse] = args;
    if (!belongsToTrial(url, options)) return request.apply(this, args);
    return requestDirectly(trial.proxy, {
      method: options.method,
      path: url.origin + url.pathname + url.search,
      headers: { ...options.headers, host: url.host },
      auth: url.username ? decodeURIComponent(`${url.username}:${url.password}`) : undefined,
      // The default agent may have a proxy of its own.
      agent: new http.Agent(),
    }, onResponse);
  };
}

// forge must know whether the Playwright that it sees is one whose requests it gets.
const load = Module._extensions['.js'];
let reported = false;
Module._extensions['.js'] = function (module, file) {
  if (!reported && /(play|patch)wright/.test(file)) {
    reported = true;
    // A daemon may outlive its trial, and so the folder.
    if (fs.existsSync(__dirname)) fs.writeFileSync(path.join(__dirname, 'loaded'), '');
  }
  return load.call(this, module, file);
};
