// Shuffling siblings of one kind, where their order carries no meaning.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { controlsIn } from '../../internal/browser/pagejs/control.js';
import { labelsOf } from '../../internal/browser/pagejs/name.js';
import { textOf } from '../../internal/browser/pagejs/text.js';
import { boxOf, parentOf } from '../../internal/browser/pagejs/tree.js';
import { ownerOf } from './own.js';

const SUBMITS = 'button:not([type=button], [type=reset]), input:is([type=submit], [type=image])';
const FIELDS = 'input:not([type=hidden]), select, textarea';

/** @typedef {Element[]} Unit What moves as one: a row, or a label and its field. */

/**
 * @param {Element} parent
 * @returns {Unit[]}
 */
function unitsIn(parent) {
  /** @type {Unit[]} */
  const units = [];
  for (const child of parent.children) {
    if (!boxOf(child) && child.localName !== 'br') continue;
    const last = units.at(-1);
    const joins = child.localName === 'br' || (last?.length === 1 && (labelsOf(child).includes(/** @type {HTMLLabelElement} */ (last[0])) ||
      labelsOf(last[0]).includes(/** @type {HTMLLabelElement} */ (child))));
    if (last && joins) last.push(child);
    else units.push([child]);
  }
  return units;
}

/**
 * @param {Unit} unit
 * @param {boolean} rows Whether records may move, besides fields and navigation.
 * @returns {string} Its kind, or "" if it has to stay where it is.
 */
function movableKind(unit, rows) {
  const [el] = unit;
  /** @param {Element | null} other */
  const holds = (other) => unit.some((part) => part.contains(other));
  const controls = unit.flatMap((part) => controlsIn(part));
  if (ownerOf(el) || el.matches('td, th, header, footer, main, nav, aside, [role$=cell], tr:not(:has(td))')) return '';
  // Enter presses a form's first submit button, and a field must keep its label.
  if (controls.some((control) => control.matches(SUBMITS) && control.closest('form') && !holds(control.closest('form')))) return '';
  const fields = controls.filter((control) => control.matches(FIELDS));
  if (fields.some((control) => !labelsOf(control).every(holds) ||
    (control === el && unit.length < 2 && !control.matches('[placeholder], [aria-label]')))) return '';
  if (el.matches('tr, li, [role=row], [role=listitem]')) return rows || el.closest('nav, [role=navigation]') ? el.localName : '';
  if (fields.length && el.closest('form') &&
    (rows || fields.some((control) => control.matches(':not([type=checkbox], [type=radio])')))) return 'field';
  return controls.length && (rows || el.closest('nav, [role=navigation]')) ? `${el.localName}.${el.matches('a, button') ? '' : (el.classList[0] ?? '')}` : '';
}

/**
 * @param {Element} parent
 * @returns {boolean} Whether the order of its children means something: a trail, page numbers or steps.
 */
function isSequence(parent) {
  // A wrapper's class, such as "page" or "has-breadcrumbs", says nothing of all that is in it.
  const named = [parent, parent.parentElement].some((el) => el !== document.body && el !== document.documentElement &&
    el?.matches('[aria-label*=breadcrumb i], [aria-label*=pagina i], [class*=crumb i], [class*=pagina i], [class*=pager i], [class*=paging i]'));
  const numbers = [...parent.children].filter((child) => /^\d{1,3}$/.test(textOf(child)));
  return named || numbers.length > 1 || parent.closest('ol:not(:has(a, button))') !== null;
}

/**
 * @param {boolean} rows
 * @returns {Unit[][]} Runs of units of one kind. Anything between two runs, such
 * as a heading, belongs with what follows it.
 */
function findRuns(rows) {
  const parents = new Set([...document.querySelectorAll('tbody, ul, [role=list], [role=rowgroup]')]);
  for (const control of controlsIn()) for (let el = parentOf(control); el && !parents.has(el); el = parentOf(el)) parents.add(el);
  /** @type {Unit[][]} */
  const runs = [];
  for (const parent of parents) {
    const inProse = [...parent.childNodes].some((node) => node instanceof Text && /[\p{L}\p{N}]/u.test(node.data));
    if (inProse || isSequence(parent)) continue;
    let kind = '';
    for (const unit of unitsIn(parent)) {
      const next = movableKind(unit, rows);
      if (next && next === kind) runs[runs.length - 1].push(unit);
      else if (next) runs.push([unit]);
      kind = next;
    }
  }
  const long = runs.filter((run) => run.length > 1);
  if (long.length) return long;
  // A form of one field and one button has nothing else to offer.
  return [...document.forms].filter((form) => form.querySelectorAll(SUBMITS).length === 1)
    .map((form) => unitsIn(form).filter((unit) => !ownerOf(unit[0]) &&
      unit.some((part) => controlsIn(part).length)))
    .filter((run) => run.length > 1);
}

/**
 * @param {string} text
 * @param {number} seed
 * @returns {number}
 */
function hash(text, seed) {
  let sum = seed;
  for (let i = 0; i < text.length; i++) sum = Math.imul(sum ^ text.charCodeAt(i), 0x9e3779b1) ^ (sum >>> 15);
  return sum >>> 0;
}

/**
 * Moves units among their own places, and leaves the text and comments between
 * them, which frameworks use as bookmarks.
 * @param {Unit[]} run
 * @param {Unit[]} order
 */
function permute(run, order) {
  const places = run.map(([first]) => first.parentNode?.insertBefore(new Text(), first));
  places.forEach((place, i) => {
    const parent = /** @type {Node & {moveBefore?: Node['insertBefore']}} */ (place?.parentNode);
    // moveBefore keeps the focus, and what a frame has loaded.
    for (const el of order[i]) (parent.moveBefore ?? parent.insertBefore).call(parent, el, place ?? null);
    place?.remove();
  });
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function reorder(edit) {
  /**
   * A node keeps its rank when its text changes, so that nothing moves under the agent.
   * @type {WeakMap<Element, number>}
   */
  const ranks = new WeakMap();
  /** @param {Unit[]} run */
  const sorted = (run) => run.toSorted((a, b) => (ranks.get(a[0]) ?? 0) - (ranks.get(b[0]) ?? 0));
  /** @param {Unit[]} run */
  const inOrder = (run) => sorted(run).every((unit, i) => unit === run[i]);
  return {
    draw() {
      const runs = inOnePass(() => findRuns(edit.look !== 'fields').map((run) => {
        const fresh = run.filter(([el]) => !ranks.has(el));
        for (const unit of fresh) ranks.set(unit[0], hash(unit.map(textOf).join(), edit.amount));
        if (fresh.length === run.length && inOrder(run)) run.forEach(([el], i) => ranks.set(el, -i));
        return run;
      }));
      for (const run of runs) if (!inOrder(run)) permute(run, sorted(run));
    },
  };
}
