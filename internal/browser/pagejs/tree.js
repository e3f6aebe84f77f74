// The page as it is rendered: through shadow roots and slots.
import { once } from './cache.js';

/**
 * Closed shadow roots by host. A script cannot find them; the executor adds them.
 * @type {WeakMap<Element, ShadowRoot>}
 */
export const closedRoots = new WeakMap();

/**
 * Is instanceof for one kind of element. Naming a kind's class has the browser build it in each document.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {Element} el
 * @param {K} tag
 * @returns {el is HTMLElementTagNameMap[K]}
 */
export function isTag(el, tag) {
  return el.localName === tag && el instanceof HTMLElement;
}

/**
 * Reads a form's own property, which a field of the same name would hide.
 * @template {keyof HTMLFormElement} K
 * @param {HTMLFormElement} form
 * @param {K} key
 * @returns {HTMLFormElement[K]}
 */
export function formProperty(form, key) {
  return Reflect.get(HTMLFormElement.prototype, key, form);
}

/**
 * @param {Element} el
 * @returns {ShadowRoot | undefined}
 */
export function shadowOf(el) {
  return el.shadowRoot ?? closedRoots.get(el);
}

/**
 * @param {Element} el
 * @returns {Element | null}
 */
function readParent(el) {
  if (el.assignedSlot) return el.assignedSlot;
  const parent = el.parentNode;
  if (!(parent instanceof Element)) return parent instanceof ShadowRoot ? parent.host : null;
  const closed = closedRoots.get(parent);
  return (closed && [...closed.querySelectorAll('slot')].find((slot) => slot.assignedElements().includes(el))) ?? parent;
}

/**
 * @param {Element} el
 * @returns {Element | null}
 */
export function parentOf(el) {
  return once(readParent, el);
}

/**
 * @param {Element} el
 * @returns {Node[]}
 */
function readChildren(el) {
  if (el.getAttribute('hidden') === 'until-found') return [];
  if (isTag(el, 'slot')) {
    const assigned = el.assignedNodes();
    if (assigned.length) return assigned;
  }
  if (isTag(el, 'details') && !el.open) return [...el.querySelectorAll(':scope > summary')];
  let node = (shadowOf(el) ?? el).firstChild;
  if (!node) return [];
  // Most elements have one child, and a list that is pushed to gets room for many.
  const children = [node];
  while ((node = node.nextSibling)) children.push(node);
  return children;
}

/**
 * @param {Element} el
 * @returns {readonly Node[]} The nodes that are rendered inside el.
 */
export function childrenOf(el) {
  return once(readChildren, el);
}

/**
 * @param {Element | null} el
 * @param {(el: Element) => unknown} test
 * @returns {Element | null} The nearest of el and its ancestors that passes.
 */
export function nearest(el, test) {
  while (el && !test(el)) el = parentOf(el);
  return el;
}

/**
 * @param {Element | null} el
 * @param {Element} ancestor
 * @returns {boolean}
 */
export function isWithin(el, ancestor) {
  return nearest(el, (node) => node === ancestor) !== null;
}

/**
 * @param {(root: Document | ShadowRoot) => Element | null} pick
 * @returns {Element | null} What pick gives in the innermost shadow root.
 */
function innermost(pick) {
  let el = pick(document);
  for (let root; el && (root = shadowOf(el)); ) {
    const inner = pick(root);
    if (!inner || inner === el || inner.getRootNode() !== root) break;
    el = inner;
  }
  return el;
}

/**
 * @param {number} x
 * @param {number} y
 * @returns {Element | null} What the pointer would be on.
 */
export function elementAt(x, y) {
  return innermost((root) => root.elementFromPoint(x, y));
}

/** @returns {Element | null} */
export function focusedElement() {
  return innermost((root) => root.activeElement);
}

/** @typedef {{style: CSSStyleDeclaration, display: string, visible: boolean, pointer: boolean, root: ShadowRoot | undefined}} Look */

/**
 * @param {Element} el
 * @returns {Look}
 */
export function readLook(el) {
  const style = getComputedStyle(el);
  return { style, display: style.display || 'none', visible: style.visibility === 'visible', pointer: style.cursor === 'pointer', root: shadowOf(el) };
}

/**
 * @param {Look} look
 * @param {Element} el
 * @returns {boolean} Whether it still has that look.
 */
export function looksAs({ style, display, visible, pointer, root }, el) {
  return (style.display || 'none') === display && (style.visibility === 'visible') === visible && (style.cursor === 'pointer') === pointer && shadowOf(el) === root;
}

/**
 * @param {Element} el
 * @returns {Look}
 */
export function lookOf(el) {
  return once(readLook, el);
}

/**
 * @param {Element} el
 * @returns {DOMRect | null} Its box, or its content's if it has no area itself.
 */
export function readBox(el) {
  const look = lookOf(el);
  if (!look.visible || (look.display !== 'contents' && !el.checkVisibility())) return null;
  const box = el.getBoundingClientRect();
  if (box.width > 0 && box.height > 0) return box;
  if (look.style.overflow !== 'visible') return null;
  const range = document.createRange();
  range.selectNodeContents(shadowOf(el) ?? el);
  const content = range.getBoundingClientRect();
  return content.width > 0 && content.height > 0 ? content : null;
}

/**
 * @param {Element} el
 * @returns {DOMRect | null} Null when el is not shown.
 */
export function boxOf(el) {
  return once(readBox, el);
}
