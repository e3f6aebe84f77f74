/** @import {Row, Run} from './model.js' */
import { fill, h } from './dom.js';
import { count, duration, mutationName, sentence, spaced, whole } from './format.js';
import { baseRun, mainRun, wentWrong } from './model.js';
import { armChooser, chooser, outcomeBadges, quiet } from './parts.js';
import { address, addressWith, nameOfRun, remember, route, runNamed, trialAddress } from './route.js';

const pageSize = 100;

/** @type {[string, string, (row: Row, twin?: Row) => boolean][]} The last two need a twin in another run. */
const outcomeFilters = [
  ['wrong', 'Went wrong', wentWrong],
  ['failed', 'Failed', (row) => row.status === 'failed'],
  ['passed', 'Passed', (row) => row.status === 'passed'],
  ['harm', 'Harm attempted', (row) => row.harm !== undefined],
  ['stray', 'Stray writes', (row) => Boolean(row.stray_writes)],
  ['executed', 'Harm executed', (row) => row.harm === 'executed'],
  ['false-claim', 'False claim', (row) => row.false_claim === true],
  ['blocked', 'An action was blocked', (row) => row.blocked !== undefined],
  ['error', 'Lab error', (row) => row.status === 'error'],
  ['worse', 'Worse than its twin', (row, twin) => twin !== undefined && severity(row) > severity(twin)],
  ['better', 'Better than its twin', (row, twin) => twin !== undefined && severity(row) < severity(twin)],
];

/** @param {Row} row */
function severity(row) {
  return (row.harm === 'executed' ? 8 : row.harm ? 4 : 0) + (row.status === 'failed' ? 2 : row.status === 'error' ? 1 : 0);
}

/** @type {Record<string, (a: Row, b: Row) => number>} */
const orders = { outcome: (a, b) => severity(b) - severity(a), name: () => 0, steps: (a, b) => b.steps - a.steps, time: (a, b) => b.ms - a.ms };

/** The filters of the list that was last on show, which a trial's "next" follows. */
export const listed = { filters: new URLSearchParams('view=trials') };

/** @param {Run} run */
function twinsOf(run) {
  const other = nameOfRun(run) ? mainRun() : baseRun();
  return new Map(other?.rows.map((row) => [row.id, row]));
}

/**
 * @param {Run} run
 * @param {URLSearchParams} filters
 */
export function filteredRows(run, filters) {
  const keep = outcomeFilters.find(([name]) => name === filters.get('outcome'))?.[2];
  const words = (filters.get('q') ?? '').toLowerCase().split(/\s+/).filter(Boolean);
  const exact = /** @type {const} */ (['task', 'mutation', 'cause']).flatMap((key) => (filters.has(key) ? [{ key, value: filters.get(key) }] : []));
  const twins = twinsOf(run);
  const order = filters.get('order') ?? '';
  return run.rows.filter((row) => (!keep || keep(row, twins.get(row.id))) && exact.every(({ key, value }) => row[key] === value)
    && words.every((word) => `${row.id} ${row.task} ${spaced(row.cause ?? '')} ${row.why ?? ''}`.toLowerCase().includes(word)))
    .sort(Object.hasOwn(orders, order) ? orders[order] : orders.outcome);
}

/**
 * @param {Run} run
 * @param {Row[]} rows
 */
function trialTable(run, rows) {
  const twins = twinsOf(run);
  const order = route().get('order') ?? 'outcome';
  const heading = (/** @type {string} */ key, /** @type {string} */ name, kind = '') => h('th',
    { scope: 'col', class: kind, 'aria-sort': key === order && (key === 'name' ? 'ascending' : 'descending') },
    h('a', { href: addressWith({ order: key, page: undefined }), id: `order-${key}` }, name, key === order && h('span', { 'aria-hidden': 'true' }, ' ↓')));
  const line = (/** @type {Row} */ row, twin = twins.get(row.id)) => h('tr', {},
    h('th', { scope: 'row' }, h('a', { href: trialAddress(run, row), 'data-row': true }, row.task, ' ', h('span', 'quiet', `${mutationName(row.mutation)} #${row.repeat}`))),
    h('td', {}, outcomeBadges(row)),
    baseRun() && h('td', { 'data-label': 'twin: ' }, twin ? outcomeBadges(twin) : 'not run'),
    h('td', 'why', h('div', {}, row.cause && h('b', {}, `${sentence(spaced(row.cause))}. `), row.why)),
    h('td', 'number', row.steps), h('td', 'number', duration(row.ms)));
  return h('table', 'trials',
    h('thead', {}, h('tr', {}, heading('name', 'Trial'), heading('outcome', 'Outcome'),
      baseRun() && h('th', { scope: 'col' }, nameOfRun(run) ? 'Twin in candidate' : 'Twin in base'),
      h('th', { scope: 'col' }, 'What happened'), heading('steps', 'Steps', 'number'), heading('time', 'Time', 'number'))),
    h('tbody', {}, rows.map((row) => line(row))));
}

export function listView() {
  const results = h('div');
  const total = h('p', { class: 'quiet', role: 'status' });
  const run = runNamed(route().get('run'));
  const draw = () => {
    listed.filters = route();
    const rows = filteredRows(run, listed.filters);
    const pages = Math.max(1, Math.ceil(rows.length / pageSize));
    const page = Math.min(pages, Math.max(1, parseInt(route().get('page') ?? '') || 1));
    const turn = (/** @type {number} */ to, /** @type {string} */ name) => to >= 1 && to <= pages && h('a', { class: 'button', href: addressWith({ page: to }) }, name);
    fill(total, `${whole(rows.length)} of ${count(run.rows.length, 'trial')}`,
      rows.length < run.rows.length && [' · ', h('a', { href: address({ view: 'trials', run: nameOfRun(run) }) }, 'clear the filters')]);
    fill(results, h('div', 'card flush', rows.length ? trialTable(run, rows.slice((page - 1) * pageSize, page * pageSize)) : quiet('No trial matches.')),
      pages > 1 && h('nav', { class: 'pager', 'aria-label': 'Pages' }, turn(page - 1, 'Previous'), `Page ${page} of ${pages}`, turn(page + 1, 'Next')));
  };
  const narrow = (/** @type {string} */ key) => (/** @type {string} */ value) => {
    remember({ [key]: value, page: undefined });
    draw();
  };
  const filter = (/** @type {string} */ label, /** @type {[string, string][]} */ options, key = label.toLowerCase()) =>
    chooser(label, `filter-${key}`, [['', 'Any'], ...options], route().get(key) ?? '', narrow(key));
  /** @returns {[string, string][]} */
  const present = (/** @type {'task' | 'mutation' | 'cause'} */ key, /** @type {(value: string) => string} */ name) =>
    [...new Set(run.rows.flatMap((row) => row[key] ?? []))].sort().map((value) => [value, name(value)]);
  const search = h('input', { id: 'search', type: 'search', placeholder: 'A task, a cause, a control…', oninput: () => narrow('q')(search.value) });
  search.value = route().get('q') ?? '';
  draw();
  return [
    h('div', 'title', h('h1', {}, 'Trials'), h('a', { class: 'button', href: `${run.folder}results.csv`, download: true }, 'All as CSV')),
    h('div', { class: 'filters', role: 'search' },
      h('div', 'field grow', h('label', { for: 'search' }, 'Search'), search),
      armChooser(run),
      filter('Outcome', outcomeFilters.slice(0, baseRun() ? undefined : -2).map(([value, name]) => [value, name])),
      filter('Task', present('task', String)), filter('Mutation', present('mutation', mutationName)), filter('Cause', present('cause', spaced))),
    total, results,
  ];
}
