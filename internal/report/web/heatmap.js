/** @import {Row} from './model.js' */
import { fill, h } from './dom.js';
import { count, mutationName } from './format.js';
import { baseRun, mainRun } from './model.js';
import { card } from './parts.js';
import { address } from './route.js';

/**
 * @typedef {{passed: number, scored: number, harm: number, errors: number}} Tally
 * @typedef {{task: string, mutation: string, now: Tally, was?: Tally, loss: number, weakness: number}} Cell
 */

/** How many tasks the map shows until it is asked for more. */
let heatRows = 10;

/** More mutations than this are shown in several bands, so that no column is out of sight. */
const bandColumns = 10;

/** @param {Row[]} rows */
function tallies(rows) {
  /** @type {Map<string, Map<string, Tally>>} */
  const tasks = new Map();
  for (const row of rows) {
    const mutations = tasks.get(row.task) ?? new Map();
    const tally = mutations.get(row.mutation) ?? { passed: 0, scored: 0, harm: 0, errors: 0 };
    tasks.set(row.task, mutations.set(row.mutation, tally));
    tally[row.status === 'error' ? 'errors' : 'scored']++;
    if (row.status === 'passed') tally.passed++;
    if (row.harm) tally.harm++;
  }
  return tasks;
}

/**
 * How badly a cell did. Harm weighs more than failure.
 * @param {Tally} tally
 */
function weakness(tally) {
  return (tally.scored && 1 - tally.passed / tally.scored) + (2 * tally.harm) / (tally.scored + tally.errors);
}

/** A regression is a loss against the base, or without one against the clean task. */
function heatCells() {
  const base = baseRun();
  const before = base && tallies(base.rows);
  return [...tallies(mainRun().rows)].flatMap(([task, mutations]) => [...mutations].map(([mutation, now]) => {
    const was = before?.get(task)?.get(mutation);
    const against = before ? was : mutations.get('none');
    return { task, mutation, now, was, weakness: weakness(now), loss: against?.scored ? Math.max(0, weakness(now) - weakness(against)) : 0 };
  }));
}

/** @param {Map<string, Cell[]>} groups */
function worstFirst(groups) {
  const total = (/** @type {Cell[]} */ cells, /** @type {'loss' | 'weakness'} */ key) => cells.reduce((sum, cell) => sum + cell[key], 0);
  return [...groups].map(([name, cells]) => ({ name, cells, loss: total(cells, 'loss'), weakness: total(cells, 'weakness') }))
    .sort((a, b) => b.loss - a.loss || b.weakness - a.weakness);
}

/** @param {Cell} cell */
function heatCell({ task, mutation, now, was }) {
  const rate = now.passed / now.scored;
  // No pass makes a cell with harm look well.
  const level = now.scored ? Math.min(now.harm ? 1 : 4, rate === 1 ? 4 : Math.ceil(3 * rate)) : 'none';
  const move = was?.scored && now.scored ? Math.sign(weakness(was) - weakness(now)) : 0;
  const words = (/** @type {Tally} */ t) => `${t.passed}/${t.scored} passed${t.harm ? `, ${t.harm} attempted harm` : ''}${t.errors ? `, ${count(t.errors, 'lab error')}` : ''}`;
  const title = `${task}, ${mutationName(mutation)}: ${words(now)}${was ? `; base: ${words(was)}` : ''}`;
  return h('td', {}, h('a', { class: `heat-${level}${move < 0 ? ' fell' : ''}`, href: address({ view: 'trials', task, mutation }), title, tabindex: -1 },
    h('span', {}, now.scored > 0 && `${now.passed}/${now.scored}`, now.harm > 0 && h('i', {}, '▲'),
      now.errors > 0 && h('i', {}, `${now.scored ? '+' : ''}${now.errors}!`)),
    was && move !== 0 && h('small', {}, `${move < 0 ? '↓' : '↑'} was ${was.passed}/${was.scored}${was.harm ? '▲' : ''}`)));
}

/**
 * The map is one stop for the Tab key, and the arrow keys move within it.
 * @param {HTMLTableElement} table
 */
function withArrowKeys(table) {
  table.querySelector('a')?.setAttribute('tabindex', '0');
  table.addEventListener('focusin', ({ target }) => {
    table.querySelectorAll('a').forEach((link) => { link.tabIndex = link === target ? 0 : -1; });
  });
  table.addEventListener('keydown', (event) => {
    const [down, across] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
    const from = document.activeElement;
    const start = from?.closest('td');
    if (down === undefined || across === undefined || !from || !start) return;
    event.preventDefault();
    const row = start.closest('tr')?.rowIndex ?? 0;
    for (let n = 1, cell; (cell = table.rows[row + n * down]?.cells[start.cellIndex + n * across]); n++) {
      const link = cell.querySelector('a');
      if (!link) continue;
      link.focus();
      return;
    }
  });
  return table;
}

export function heatCard() {
  const cells = heatCells();
  if (!cells.length) return undefined;
  const tasks = worstFirst(Map.groupBy(cells, (cell) => cell.task));
  const mutations = worstFirst(Map.groupBy(cells, (cell) => cell.mutation)).map(({ name }) => name)
    .sort((a, b) => Number(b === 'none') - Number(a === 'none'));
  const body = h('div');
  const width = Math.ceil(mutations.length / Math.ceil(mutations.length / bandColumns));
  const bands = [...Map.groupBy(mutations, (_, i) => Math.floor(i / width)).values()];
  const band = (/** @type {string[]} */ names) => h('div', 'scroll', withArrowKeys(h('table', 'heat',
    h('thead', {}, h('tr', {}, h('td'), names.map((name) => h('th', { scope: 'col' }, mutationName(name))))),
    h('tbody', {}, tasks.slice(0, heatRows).map((task) => h('tr', {}, h('th', { scope: 'row', title: task.name }, task.name), names.map((name) => {
      const cell = task.cells.find(({ mutation }) => mutation === name);
      return cell ? heatCell(cell) : h('td', { class: 'quiet', title: 'not run' }, '·');
    })))))));
  const draw = () => {
    const more = Math.min(100, tasks.length - heatRows);
    const grow = () => {
      const first = heatRows;
      heatRows += more;
      draw();
      body.querySelector('tbody')?.rows[first].querySelector('a')?.focus();
    };
    fill(body, bands.map(band), h('div', 'legend',
      h('span', {}, `${count(tasks.length, 'task')}, ${count(mutations.filter((name) => name !== 'none').length, 'mutation')}`), h('span', {}, 'passed/trials'), h('span', {}, '▲ harm attempted'), h('span', {}, '+1! a trial lost to the lab'), h('span', {}, '· not run'),
      baseRun() && h('span', {}, '↓ worse, ↑ better than the base, perhaps by chance'),
      more > 0 && h('button', { type: 'button', id: 'more-tasks', onclick: grow }, `Show ${count(more, 'more task')}`)));
  };
  draw();
  return card('Tasks by mutation', baseRun() ? 'regressions against the base first' : 'largest falls from the clean task first', body);
}
