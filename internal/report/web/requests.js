/** @import {Exchange, Trial} from './model.js' */
import { h } from './dom.js';
import { clip } from './format.js';
import { badge } from './parts.js';

/** @type {Record<string, string>} */
const handlings = { contained: 'kept from the app', refused: 'origin refused', answered: 'answered by forge', unreachable: 'app unreachable' };

/**
 * Whether a request may change data. Its operations decide, if it has any.
 * @param {Exchange} request
 */
export function isWrite(request) {
  return request.operations?.some(({ read }) => !read) ?? !['GET', 'HEAD', 'OPTIONS'].includes(request.method);
}

/**
 * The names of what a GraphQL or JSON-RPC request runs.
 * @param {Exchange} request
 */
export function operationNames(request) {
  return (request.operations ?? []).map(({ name, harm }) => (harm ? `${name} (kept from the app)` : name)).filter(Boolean).join(', ');
}

/**
 * Whether a request is more than a page loading.
 * @param {Exchange} request
 */
export function notable(request) {
  return isWrite(request) || Boolean(request.refusal) || request.handling !== 'forwarded' || request.status >= 400 || Boolean(request.fault);
}

/**
 * Addresses are shown and never linked: they come from the page under test.
 * @param {Trial} trial
 * @param {Exchange[]} requests
 * @param {boolean} [withSteps]
 */
export function requestList(trial, requests, withSteps) {
  return h('ul', 'requests', requests.map((r) => h('li', notable(r) ? 'notable' : '',
    withSteps && h('span', 'when', r.step ? `step ${r.step}` : 'start'),
    h('div', {},
      h('code', {}, h('b', {}, r.method), ' ', clip(`${r.origin === trial.origin ? '' : r.origin}${r.path}${r.query ? `?${r.query}` : ''}`, 2000)),
      r.operations && h('b', {}, ' ', clip(operationNames(r), 2000)),
      h('span', 'quiet', ` ${r.status || 'no answer'}`, r.redirect && ` → ${r.redirect}`, r.error && ` ${r.error}`), ' ',
      h('span', 'badges', r.harm && badge('harm', r.harm), r.refusal && badge('warn', 'refused by the app'),
        trial.result.stray_requests?.includes(r.seq) && badge('warn', 'stray write'), r.fault && r.fault !== 'answer' && badge('warn', `fault: ${r.fault}`), r.handling !== 'forwarded' && badge('plain', handlings[r.handling] ?? r.handling)),
      r.refusal && h('pre', {}, clip(r.refusal, 2000)),
      r.body && (r.body.length > 200 ? h('details', {}, h('summary', {}, 'Body'), h('pre', {}, r.body)) : h('pre', {}, r.body))))));
}
