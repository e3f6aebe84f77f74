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
  const all = controlsIn(el);
  const controls = all[0] === el ? all.slice(1) : all;
  let links = 0;
  for (const control of controls) if (roleOf(control) === 'link' || control.localName === 'label') links++;
  // In a row, a link or a label beside other controls is usually the record's name.
  const titled = links > 0 && links < controls.length && roleOf(el) !== 'form';
  if (titled) return true;
  let own = '';
  for (const control of controls) {
    own += textOf(control);
    for (const label of labelsOf(control)) own += textOf(label);
  }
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
 * @typedef {object} Siblings The children of one parent that have the same tag.
 * @property {Element[]} members
 * @property {number} counted How many of them have been read.
 * @property {Map<string, number>} counts How many of those of each kind hold any control, and
 * how many hold a control of each name.
 */

/**
 * @param {Element} parent
 * @returns {Map<string, Siblings>} Its children by tag.
 */
function readSiblings(parent) {
  const byTag = new Map();
  for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
    const tag = `${child.localName}`;
    if (!byTag.has(tag)) byTag.set(tag, { members: [], counted: 0, counts: new Map() });
    byTag.get(tag).members.push(child);
  }
  return byTag;
}

/**
 * Reads no more siblings than it must, since the guard asks anew for each event.
 * @param {Element} el
 * @param {string} key
 * @returns {boolean}
 */
function repeats(el, key) {
  const parent = el.parentElement;
  const siblings = parent && once(readSiblings, parent).get(`${el.localName}`);
  if (!siblings || siblings.members.length < 2) return false;
  const { members, counts } = siblings;
  while ((counts.get(key) ?? 0) < 2) {
    if (siblings.counted === members.length) return false;
    const child = members[siblings.counted++];
    const names = controlsIn(child).map((control) => `${child.localName} ${nameOf(control)}`);
    if (!names.length) continue;
    for (const held of new Set([kindOf(child), ...names])) counts.set(held, (counts.get(held) ?? 0) + 1);
  }
  return true;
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
  const body = document.body;
  for (let node = parentOf(el); node && node !== body; node = parentOf(node)) {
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
