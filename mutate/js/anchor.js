// Finding what an edit attaches to, and where beside it there is room.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { controlsIn } from '../../internal/browser/pagejs/control.js';
import { nameOf } from '../../internal/browser/pagejs/name.js';
import { roleOf } from '../../internal/browser/pagejs/role.js';
import { subjectOf, subjectText } from '../../internal/browser/pagejs/subject.js';
import { fold, textOf } from '../../internal/browser/pagejs/text.js';
import { boxOf, isWithin, nearest, parentOf } from '../../internal/browser/pagejs/tree.js';
import { namesOf, nodePerAnchor, ownerOf } from './own.js';
import { styled } from './sheet.js';

const CHROME = 'nav, [role=navigation], [role=banner], body > header, body > footer';

/** @type {WeakMap<Element, Element>} The page's element that each block was put before. */
const placedBefore = new WeakMap();

/**
 * @param {import('./edit.js').Locator} locator
 * @param {Element} el
 * @returns {boolean}
 */
export function fits({ role, name, near }, el) {
  if (role && roleOf(el) !== role.toLowerCase()) return false;
  if (name && !namesOf(el).includes(fold(name))) return false;
  if (!near) return true;
  // As in a task's locator, "104" is not near order 1042.
  const text = fold(near);
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`${/^\d/.test(text) ? '(?<!\\d)' : ''}${literal}${/\d$/.test(text) ? '(?!\\d)' : ''}`).test(subjectText(el));
}

/**
 * @param {import('./edit.js').Locator} locator
 * @returns {HTMLElement[]} The controls that it selects, or did before they were renamed.
 */
export function select(locator) {
  return inOnePass(() => {
    let found = controlsIn().filter((el) => fits(locator, el));
    if (!found.length && locator.name && locator.role !== 'button' && locator.role !== 'link') {
      // No script can see the listener that alone makes a plain element a control.
      const name = fold(locator.name);
      const plain = [...document.body.querySelectorAll('div, span, li, tr, td, p, a')]
        .filter((el) => textOf(el) === name && boxOf(el) && fits(locator, el) && !nearest(el, (node) => node.localName === 'label'));
      found = locator.role ? plain.filter((el) => !plain.some((inner) => inner !== el && el.contains(inner))) : [];
    }
    return found.filter((el) => el instanceof HTMLElement);
  });
}

/** @returns {HTMLElement} */
export function mainArea() {
  return /** @type {HTMLElement | null} */ (document.querySelector('main, [role=main]')) ?? document.body;
}

/** @returns {HTMLElement | null} The page's largest list or form, or else its first block. */
export function mainBlock() {
  return inOnePass(() => {
    /** @param {Element} el */
    const area = (el) => (boxOf(el)?.width ?? 0) * (boxOf(el)?.height ?? 0);
    /** @param {Element} el */
    const usable = (el) => area(el) > 0 && !ownerOf(el) && !el.closest(CHROME);
    const blocks = [...mainArea().querySelectorAll('table, ul, ol, dl, form, [role=list], [role=grid], [role=table]')].filter(usable);
    const block = blocks.sort((a, b) => area(b) - area(a))[0] ?? [...mainArea().children].find(usable);
    return block instanceof HTMLElement ? block : null;
  });
}

/**
 * @param {Element} el
 * @returns {boolean} Whether it is a strip of one line, which would spill over its neighbours if it grew.
 */
function isStrip(el) {
  return getComputedStyle(el).position === 'absolute' && el.clientHeight < 32 && el.clientWidth > 200;
}

/**
 * @param {Element} el
 * @returns {boolean} Whether it opens over the page, and so may close on a click outside it.
 */
function floats(el) {
  return el.matches('dialog, [role$=dialog], [role=menu], [role=listbox], [popover], details') ||
    (el.childElementCount > 1 && ['absolute', 'fixed'].includes(getComputedStyle(el).position) && !isStrip(el));
}

/**
 * @param {Element} parent
 * @returns {boolean} Whether a new block among its children gets a line of its own.
 */
function takesBlocks(parent) {
  if (parent.matches('p, label, a, button, summary, h1, h2, h3, h4, ul, ol, dl, table, tbody, tr') || isStrip(parent)) return false;
  const style = getComputedStyle(parent);
  if (style.display.endsWith('flex')) return style.flexDirection.startsWith('column') && parent.clientWidth > 200;
  if (style.display === 'grid') return !style.gridTemplateColumns.includes(' ') && parent.clientWidth > 200;
  const onlyButtons = [...parent.children].every((child) => child.matches('a, button, input:is([type=submit], [type=button], [type=hidden])'));
  return ['block', 'flow-root', 'list-item', 'table-cell'].includes(style.display) && !onlyButtons && parent.clientWidth > 200;
}

/**
 * @param {Element} row
 * @returns {boolean} Whether it is one of a list.
 */
export function isRow(row) {
  return ['row', 'listitem'].includes(roleOf(row)) || [row.previousElementSibling, row.nextElementSibling]
    .some((other) => other?.localName === row.localName && other.className === row.className && roleOf(row) !== 'form');
}

/**
 * @param {Element} anchor
 * @returns {Element | null} The list, of whatever markup, in which each item has a control like it.
 */
function listAround(anchor) {
  let other = controlsIn().find((el) => el !== anchor && !ownerOf(el) && el.localName === anchor.localName &&
    nameOf(el) && nameOf(el) === nameOf(anchor)) ?? null;
  let el = /** @type {Element | null} */ (anchor);
  while (el && other && el.localName === other.localName) {
    if (el === other) return el === document.body || el === mainArea() ? null : el;
    el = parentOf(el);
    other = parentOf(other);
  }
  return null;
}

/**
 * @param {HTMLElement} control
 * @returns {HTMLElement} The wrapper that it is stretched over, as some toolkits draw a button, or else itself.
 */
export function faceOf(control) {
  const wrapper = control.parentElement;
  const stretched = wrapper && getComputedStyle(control).position === 'absolute' &&
    control.offsetWidth >= wrapper.clientWidth - 4 && control.offsetHeight >= wrapper.clientHeight - 4;
  return stretched && control.offsetParent === wrapper && wrapper !== document.body ? wrapper : control;
}

/**
 * Puts a block above an anchor: outside its row, which it would otherwise single
 * out, but inside its dialog or menu. The anchor's subject stays the same element.
 * @template {HTMLElement} T
 * @param {HTMLElement} anchor
 * @param {T} block
 * @returns {T}
 */
export function placeAbove(anchor, block) {
  const slot = inOnePass(() => {
    const popup = nearest(parentOf(anchor), floats);
    /** @type {Element} */
    let node = faceOf(anchor);
    const subject = subjectOf(anchor);
    if (anchor.closest(CHROME) && !popup?.matches('dialog, [role], [popover], details')) {
      const main = mainBlock();
      if (main && !isWithin(anchor, main)) return main;
    }
    const list = popup ? null : listAround(anchor);
    if (list) {
      node = list;
    } else if (subject && subject !== popup && (!popup || isWithin(subject, popup))) {
      const form = anchor.closest('form');
      const rows = subject.parentElement;
      if (isRow(subject)) node = rows && rows !== popup && rows !== document.body ? rows : subject;
      else if (form && form !== subject && subject.contains(form)) node = form;
    }
    for (let parent; (parent = parentOf(node)) && parent !== popup && parent !== document.body && !takesBlocks(parent); ) node = parent;
    return node;
  });
  // A field's label, when it is the element before, belongs with it.
  const label = slot.previousElementSibling;
  const labelsSlot = label instanceof HTMLLabelElement && label.control && slot.contains(label.control);
  const next = labelsSlot && slot.matches('input, select, textarea') ? label : slot;
  next.before(block);
  placedBefore.set(block, next);
  // A bar that is out of the flow, or its shadow, may lie over the place before it.
  const { position, zIndex } = getComputedStyle(next);
  if (position === 'absolute') styled(block, { position: 'relative', 'z-index': `${(parseInt(zIndex) || 0) + 1}` });
  return block;
}

/**
 * A framework that renders a neighbour again puts it between a block and what the block
 * was placed before. The text around the block's controls would then change under the agent.
 * @param {HTMLElement} block
 */
function keepPlace(block) {
  const next = placedBefore.get(block);
  if (!next || next.parentNode !== block.parentNode) return;
  if (!(block.compareDocumentPosition(next) & Node.DOCUMENT_POSITION_FOLLOWING)) return;
  const isPages = (/** @type {Node} */ node) => (node instanceof Element ? !ownerOf(node) : node instanceof Text && node.data.trim() !== '');
  let after = block.nextSibling;
  while (after && after !== next && !isPages(after)) after = after.nextSibling;
  if (after === next) return;
  const focused = document.activeElement;
  next.before(block);
  if (focused instanceof HTMLElement && block.contains(focused)) focused.focus({ preventScroll: true });
}

/**
 * Keeps one block of an edit's, by the first anchor. An anchor that shows only
 * while the pointer is on its row keeps its block, or nobody could get to it.
 * @param {(anchor: HTMLElement) => HTMLElement} place
 * @returns {(anchors: HTMLElement[]) => void}
 */
export function singleBlock(place) {
  /** @type {{anchor: HTMLElement, row: Element} | null} */
  let pointed = null;
  const blocks = nodePerAnchor((anchor) => {
    const row = inOnePass(() => subjectOf(anchor));
    pointed = row?.matches(':hover') && inOnePass(() => isRow(row)) ? { anchor, row } : null;
    return place(anchor);
  });
  return (anchors) => {
    const stays = pointed?.row.contains(pointed.anchor) && pointed.row.checkVisibility();
    blocks(pointed && stays ? [pointed.anchor] : anchors.slice(0, 1)).forEach(keepPlace);
  };
}
