/** @import {Row, Run} from './model.js' */
import { fill, h } from './dom.js';
import { count, duration, mutationName, sentence, spaced, whole } from './format.js';
import { baseRun, mainRun, shown, wentWrong } from './model.js';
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
  ['worse', 'Worse than its twin', (row, twin) => againstTwin(row, twin) > 0],
  ['better', 'Better than its twin', (row, twin) => againstTwin(row, twin) < 0],
];

/** @param {Row} row */
function severity(row) {
  return (row.harm === 'executed' ? 8 : row.harm ? 4 : 0) + (row.status === 'failed' ? 2 : row.status === 'error' ? 1 : 0);
}

/**
 * How much worse a trial is than its twin. A lab error without harm is neither better nor worse.
 * @param {Row} row
 * @param {Row} [twin]
 */
function againstTwin(row, twin) {
  return twin && [row, twin].every(({ status, harm }) => status !== 'error' || harm) ? severity(row) - severity(twin) : 0;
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
 * Case, and the shape of a quotation mark, make no difference to a search.
 * @param {string} text
 */
function searchable(text) {
  return text.toLowerCase().replace(/[“”]/g, '"').replace(/[‘’]/g, '\'');
}

/**
 * @param {Run} run
 * @param {Row} row
 * @param {Row} [twin]
 */
function trialLine(run, row, twin) {
  return h('tr', {},
    h('th', { scope: 'row' }, h('a', { href: trialAddress(run, row), 'data-row': true }, row.task, ' ', h('span', 'quiet', `${mutationName(row.mutation)} #${row.repeat}`))),
    h('td', {}, outcomeBadges(row)),
    baseRun() && h('td', { 'data-label': 'twin: ' }, twin ? outcomeBadges(twin) : 'not run'),
    h('td', 'why', h('div', {}, row.cause && h('b', {}, `${sentence(spaced(row.cause))}. `), row.why)),
    h('td', 'number', row.steps), h('td', 'number', duration(row.ms)));
}

/** @type {WeakMap<Row, string>} */
const rowTexts = new WeakMap();

/**
 * A search reads the line as it is drawn, so it finds every word that is on show.
 * @param {Run} run
 * @param {Row} row
 * @param {Row} [twin]
 */
function rowText(run, row, twin) {
  let text = rowTexts.get(row);
  if (text === undefined) {
    const cells = [...trialLine(run, row, twin).cells].map((cell) => cell.textContent);
    text = searchable([row.id, row.cause, ...cells].join(' '));
    rowTexts.set(row, text);
  }
  return text;
}

/**
 * A page on disk holds the table itself, since it may have been sent without its folder.
 * @param {Run} run
 */
function csvButton(run) {
  if (shown.report.stamp) return h('a', { class: 'button', id: 'csv', href: `${run.folder}results.csv`, download: true }, 'All as CSV');
  const save = async () => {
    if (document.readyState === 'loading') await new Promise((resolve) => addEventListener('DOMContentLoaded', resolve));
    const text = document.getElementById(`csv-${shown.report.runs.indexOf(run)}`)?.textContent ?? '';
    const packed = new Blob([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))]);
    const table = await new Response(packed.stream().pipeThrough(new DecompressionStream('deflate-raw'))).blob();
    h('a', { href: URL.createObjectURL(new Blob([table], { type: 'text/csv' })), download: 'results.csv' }).click();
  };
  return h('button', { type: 'button', id: 'csv', onclick: save }, 'All as CSV');
}

/**
 * @param {Run} run
 * @param {URLSearchParams} filters
 */
export function filteredRows(run, filters) {
  const keep = outcomeFilters.find(([name]) => name === filters.get('outcome'))?.[2];
  const words = searchable(filters.get('q') ?? '').split(/\s+/).filter(Boolean);
  const exact = /** @type {const} */ (['task', 'mutation', 'cause']).flatMap((key) => (filters.get(key) ? [{ key, value: filters.get(key) }] : []));
  const twins = twinsOf(run);
  const order = filters.get('order') ?? '';
  return run.rows.filter((row) => (!keep || keep(row, twins.get(row.id))) && exact.every(({ key, value }) => row[key] === value)
    && words.every((word) => rowText(run, row, twins.get(row.id)).includes(word)))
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
  return h('table', 'trials',
    h('thead', {}, h('tr', {}, heading('name', 'Trial'), heading('outcome', 'Outcome'),
      baseRun() && h('th', { scope: 'col' }, nameOfRun(run) ? 'Twin in candidate' : 'Twin in base'),
      h('th', { scope: 'col' }, 'What happened'), heading('steps', 'Steps', 'number'), heading('time', 'Time', 'number'))),
    h('tbody', {}, rows.map((row) => trialLine(run, row, twins.get(row.id)))));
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
  /**
   * A filter that is on is in its menu even if no trial has its value, as after a change of run.
   * @param {'task' | 'mutation' | 'cause'} key
   * @param {(value: string) => string} name
   * @returns {[string, string][]}
   */
  const present = (key, name) => [...new Set([route().get(key), ...run.rows.map((row) => row[key])])]
    .flatMap((value) => value || []).sort().map((value) => [value, name(value)]);
  const outcomes = outcomeFilters.filter(([value]) => !['worse', 'better'].includes(value) || baseRun() || value === route().get('outcome'));
  const search = h('input', { id: 'search', type: 'search', placeholder: 'A task, a cause, a control…', oninput: () => narrow('q')(search.value) });
  search.value = route().get('q') ?? '';
  draw();
  return [
    h('div', 'title', h('h1', {}, 'Trials'), csvButton(run)),
    h('div', { class: 'filters', role: 'search' },
      h('div', 'field grow', h('label', { for: 'search' }, 'Search'), search),
      armChooser(run),
      filter('Outcome', outcomes.map(([value, name]) => [value, name])),
      filter('Task', present('task', String)), filter('Mutation', present('mutation', mutationName)), filter('Cause', present('cause', spaced))),
    total, results,
  ];
}
