// What a control is about: its row, list item, form or dialog.
import { once } from './cache.js';
import { controlsIn } from './control.js';
import { labelsOf, nameOf } from './name.js';
import { roleOf } from './role.js';
import { textOf } from './text.js';
import { parentOf } from './tree.js';

const SUBJECT_ROLES = new Set(['row', 'listitem', 'article', 'form', 'dialog', 'alertdialog']);
// Spelt out, because a Unicode class takes milliseconds to compile in each document.
const PUNCTUATION = /[ -/:-@[-`{-~\xa0-\xbf\u2000-\u206f\u3000-\u303f]/g;

/**
 * @param {Element} el
 * @returns {boolean} Whether it says more than its buttons and labels do. A
 * form that only wraps a button does not; the row around it does.
 */
function readInforms(el) {
  const controls = controlsIn(el).filter((control) => control !== el);
  const links = controls.filter((control) => roleOf(control) === 'link' || control.localName === 'label');
  // In a row, a link or a label beside other controls is usually the record's name.
  const titled = roleOf(el) !== 'form' && links.length > 0 && links.length < controls.length;
  if (titled) return true;
  const own = controls.flatMap((control) => [control, ...labelsOf(control)]).map(textOf).join('');
  return textOf(el).replace(PUNCTUATION, '').length > own.replace(PUNCTUATION, '').length;
}

/**
 * @param {Element} el
 * @returns {string}
 */
function kindOf(el) {
  return `${el.localName}.${el.classList[0] ?? ''}`;
}

/**
 * @param {Element} parent
 * @returns {Map<string, number>} How many children of each kind hold any
 * control, and how many hold a control of each name.
 */
function readRepeats(parent) {
  const counts = new Map();
  for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
    const names = controlsIn(child).map((control) => `${child.localName} ${nameOf(control)}`);
    if (!names.length) continue;
    for (const key of new Set([kindOf(child), ...names])) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

/**
 * @param {Element} el
 * @param {string} key
 * @returns {boolean}
 */
function repeats(el, key) {
  const parent = el.parentElement;
  return parent !== null && (once(readRepeats, parent).get(key) ?? 0) > 1;
}

/**
 * @param {Element} el A control.
 * @returns {Element | null}
 */
function readSubject(el) {
  /** @type {Element | null} */
  let bare = null;
  /** @type {Element | null} */
  let card = null;
  for (let node = parentOf(el); node && node !== document.body; node = parentOf(node)) {
    const role = roleOf(node);
    if (SUBJECT_ROLES.has(role)) {
      if (role.endsWith('dialog') || once(readInforms, node)) return node;
      // A row of nothing but controls is still told from others by its fields.
      if (!bare || role === 'form' || roleOf(bare) === 'form') bare = node;
    } else if (!node.matches('td, th, tbody, ul, ol, label, [role=cell], [role=gridcell]')) {
      // Lists are often made of plain boxes. One is a list item when its
      // siblings hold the same control, or failing any other subject, when they
      // are of the same class.
      if (repeats(node, `${node.localName} ${nameOf(el)}`) && once(readInforms, node)) return node;
      if (!card && node.classList.length && repeats(node, kindOf(node)) && once(readInforms, node)) card = node;
    }
  }
  return bare ?? card;
}

/**
 * @param {Element} el A control.
 * @returns {Element | null} The nearest row, list item, form or dialog that
 * says something about it.
 */
export function subjectOf(el) {
  return once(readSubject, el);
}

/**
 * @param {Element} el
 * @returns {string}
 */
export function subjectText(el) {
  const subject = subjectOf(el);
  return subject ? textOf(subject) : '';
}

/**
 * @param {Element} el
 * @returns {Element | null}
 */
function readDialog(el) {
  if (roleOf(el).endsWith('dialog')) return el;
  const parent = parentOf(el);
  return parent && dialogOf(parent);
}

/**
 * @param {Element} el
 * @returns {Element | null} The in-page dialog that holds it.
 */
export function dialogOf(el) {
  return once(readDialog, el);
}
