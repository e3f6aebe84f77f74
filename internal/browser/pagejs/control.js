// Which elements are controls.
import { once } from './cache.js';
import { labelsOf } from './name.js';
import { isWidget, roleOf } from './role.js';
import { textOf } from './text.js';
import { boxOf, childrenOf, isTag, lookOf, nearest, parentOf } from './tree.js';

/**
 * Elements with a pointer listener. A script cannot find those that were added
 * by addEventListener; the executor adds them.
 * @type {WeakSet<Element>}
 */
export const listening = new WeakSet();

// A listener on something that holds more controls than this is a delegate for them.
const MAX_NESTED_CONTROLS = 4;

/**
 * @param {Element} el
 * @returns {boolean}
 */
export function hasListener(el) {
  return listening.has(el) || el.hasAttribute('onclick');
}

/**
 * @param {Element} el
 * @returns {Element | null}
 */
export function readSurface(el) {
  const box = boxOf(el);
  if (box && box.width > 2 && box.height > 2 && (box.right > 0 || box.right + scrollX > 0)) return el;
  return labelsOf(el).find(boxOf) ?? (box && el);
}

/**
 * @param {Element} el
 * @returns {Element | null} What a person points at to use it: itself, or its
 * label when it is hidden behind one. Null when neither is shown.
 */
export function surfaceOf(el) {
  return once(readSurface, el);
}

/**
 * @param {Element} el
 * @returns {boolean} Whether it is a list or a table, whose items are the controls.
 */
function isCollection(el) {
  return ['ul', 'ol', 'table', 'tbody'].includes(el.localName);
}

/**
 * @param {HTMLLabelElement} label
 * @returns {boolean} Whether it labels no field, and stands in a list item beside a tick box.
 */
function isItemTitle(label) {
  const item = label.closest('li, [role=listitem]');
  return !label.control && textOf(label) !== '' && item?.querySelector('[type=checkbox], [role=checkbox]') instanceof Element;
}

/**
 * @param {Element} el An element that is no widget.
 * @param {Element[]} inner The controls inside it.
 * @param {boolean} pointer Whether its cursor is a hand.
 * @returns {boolean} Whether it acts like a control all the same.
 */
function isClickable(el, inner, pointer) {
  const draggable = el.getAttribute('draggable') === 'true';
  const listens = hasListener(el);
  const tag = el.localName;
  // Most elements show no sign of it, and are spared the rest.
  if (!pointer && !draggable && !listens) {
    if (inner.length || (tag !== 'label' && tag !== 'li' && tag !== 'tr' && !el.hasAttribute('tabindex'))) return false;
  }
  const parent = parentOf(el);
  if (!parent || el === document.body) return false;
  const offered = (pointer && !lookOf(parent).pointer) || draggable;
  if (!offered && !listens) {
    if (inner.length) return false;
    if (el.hasAttribute('tabindex')) return Number(el.getAttribute('tabindex')) >= 0;
    // Frameworks listen at the root, so nothing marks the title that edits its item.
    if (isTag(el, 'label')) return isItemTitle(el);
    // A plain item takes its clicks through a listener on its list.
    if (tag !== 'li' && tag !== 'tr') return false;
    return hasListener(parent) || (parent.localName === 'tbody' && hasListener(parent.parentElement ?? parent));
  }
  if (nearest(el, (node) => isTag(node, 'label') && node.control)) return false;
  if (nearest(parent, (node) => ['button', 'link', 'option'].includes(roleOf(node)))) return false;
  if (!inner.length) return true;
  if (isCollection(el) || (!offered && (inner.length > MAX_NESTED_CONTROLS || el.localName === 'form'))) return false;
  // A wrapper that says nothing of its own is represented by what it holds.
  return textOf(el).length > inner.map(textOf).join(' ').length;
}

/** @type {Element[]} */
const NO_CONTROLS = [];

/**
 * @param {Element} el
 * @returns {Element[]} A list that may be its child's too, and so is never changed.
 */
function readControls(el) {
  const look = lookOf(el);
  const isControl = isWidget(el);
  let found = NO_CONTROLS;
  if (look.display !== 'none' && el.localName !== 'select') {
    const children = childrenOf(el);
    let holders = 0;
    for (let i = 0; i < children.length; i++) {
      const child = children[i];
      const inner = child instanceof Element ? once(readControls, child) : NO_CONTROLS;
      if (!inner.length) continue;
      holders++;
      if (holders === 1) found = inner;
      else if (holders === 2) found = found.concat(inner);
      else for (let j = 0; j < inner.length; j++) found.push(inner[j]);
    }
  }
  return (isControl || isClickable(el, found, look.pointer)) && surfaceOf(el) ? [el].concat(found) : found;
}

/**
 * @param {Element | null} [root]
 * @returns {Element[]} The controls in root, itself included, in document order.
 */
export function controlsIn(root = document.documentElement) {
  return root ? once(readControls, root) : [];
}

/**
 * @param {Element | null} el What the pointer or the focus is on.
 * @returns {Element | null} The control that it belongs to.
 */
export function controlAt(el) {
  for (; el && el !== document.documentElement; el = parentOf(el)) {
    if (isTag(el, 'label') && el.control) return el.control;
    if (isWidget(el) || (el !== document.body && controlsIn(el)[0] === el)) return el;
  }
  return null;
}
