// ARIA roles, explicit and implied.
import { once } from './cache.js';
import { isTag } from './tree.js';

const TAG_ROLES = new Map(Object.entries({
  article: 'article', button: 'button', dialog: 'dialog', form: 'form', img: 'img', li: 'listitem',
  h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading',
  option: 'option', summary: 'button', td: 'cell', textarea: 'textbox', th: 'columnheader', tr: 'row',
}));

const INPUT_ROLES = new Map(Object.entries({
  button: 'button', checkbox: 'checkbox', file: 'button', image: 'button', number: 'spinbutton',
  radio: 'radio', range: 'slider', reset: 'button', search: 'searchbox', submit: 'button',
}));

const WIDGET_ROLES = new Set([
  'button', 'checkbox', 'combobox', 'link', 'listbox', 'menuitem', 'menuitemcheckbox', 'menuitemradio', 'option',
  'radio', 'searchbox', 'slider', 'spinbutton', 'switch', 'tab', 'textbox', 'treeitem',
]);

/**
 * @param {Element} el
 * @returns {boolean} Whether it is a field that takes text.
 */
export function isEditable(el) {
  const tag = el.localName;
  if (tag === 'input' && isTag(el, tag)) {
    return el.type !== 'hidden' && !['button', 'checkbox', 'radio'].includes(INPUT_ROLES.get(el.type) ?? '');
  }
  if (tag === 'textarea' && isTag(el, tag)) return true;
  if ((tag === 'body' || tag === 'frameset') && el === document.body && document.designMode === 'on') return true;
  return el.hasAttribute('contenteditable') && el instanceof HTMLElement && el.isContentEditable;
}

/**
 * @param {Element} el
 * @returns {string}
 */
function readRole(el) {
  const explicit = el.getAttribute('role')?.trim().split(/\s+/)[0].toLowerCase();
  if (explicit && explicit !== 'none' && explicit !== 'presentation') return explicit;
  const tag = el.localName;
  if (tag === 'input' && isTag(el, tag)) {
    if (el.type === 'hidden') return 'generic';
    return INPUT_ROLES.get(el.type) ?? (el.list ? 'combobox' : 'textbox');
  }
  if (tag === 'select' && isTag(el, tag)) return el.multiple || el.size > 1 ? 'listbox' : 'combobox';
  if (tag === 'a' && (el.hasAttribute('href') || el.hasAttribute('xlink:href'))) return 'link';
  return isEditable(el) ? 'textbox' : (TAG_ROLES.get(tag) ?? 'generic');
}

/**
 * @param {Element} el
 * @returns {string} Its role, or "generic".
 */
export function roleOf(el) {
  return once(readRole, el);
}

/**
 * @param {Element} el
 * @returns {boolean} Whether its role alone makes it a control.
 */
export function isWidget(el) {
  return WIDGET_ROLES.has(roleOf(el));
}
