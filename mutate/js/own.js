// What the edits have put in the page. It is all kept here, in the isolated
// world, so that the DOM holds no mark of it.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { nameOf } from '../../internal/browser/pagejs/name.js';
import { nearest } from '../../internal/browser/pagejs/tree.js';

/**
 * @typedef {object} Own
 * @property {import('./edit.js').Edit} edit
 * @property {() => void} [click] Replaces the click's default action.
 * @property {() => void} [input]
 * @property {boolean} [genuine] Later edits may attach to it.
 */

/** @type {WeakMap<Element, Own>} */
export const owned = new WeakMap();

/** @type {WeakMap<Element, {now: string, before: string[]}>} */
const renamed = new WeakMap();

/**
 * The display that each hidden element had, and the edits that hide it.
 * @type {WeakMap<Element, {display: string, by: Set<object>}>}
 */
export const hidden = new WeakMap();

/**
 * @template {Element} T
 * @param {T} el
 * @param {Own} own
 * @returns {T}
 */
export function markOwned(el, own) {
  owned.set(el, own);
  return el;
}

/**
 * @param {Element | null} el
 * @returns {Own | undefined}
 */
export function ownerOf(el) {
  const root = nearest(el, (node) => owned.has(node));
  return root ? owned.get(root) : undefined;
}

/**
 * @param {Element} el
 * @returns {string[]} Its name, and those that it had before edits renamed it.
 */
export function namesOf(el) {
  const name = nameOf(el);
  const history = renamed.get(el);
  return history?.now === name ? [name, ...history.before] : [name];
}

/**
 * @param {Element} el
 * @param {string[]} before
 */
export function noteRenamed(el, before) {
  renamed.set(el, { now: inOnePass(() => nameOf(el)), before });
}

/**
 * @param {HTMLElement} el
 * @param {object} by
 * @param {boolean} hide
 */
export function setHidden(el, by, hide) {
  const state = hidden.get(el) ?? { display: el.style.display, by: new Set() };
  if (hide) state.by.add(by);
  else if (!state.by.delete(by)) return;
  if (state.by.size) {
    hidden.set(el, state);
    el.style.setProperty('display', 'none', 'important');
  } else {
    hidden.delete(el);
    el.style.removeProperty('display');
    if (state.display) el.style.display = state.display;
    if (!el.getAttribute('style')) el.removeAttribute('style');
  }
}

/**
 * Keeps one node of an edit's for each anchor.
 * @template {HTMLElement} T
 * @param {(anchor: HTMLElement) => T | null} place Makes a node and inserts it.
 * @returns {(anchors: HTMLElement[]) => Map<HTMLElement, T>}
 */
export function nodePerAnchor(place) {
  /** @type {Map<HTMLElement, T>} */
  const nodes = new Map();
  return (anchors) => {
    for (const [anchor, node] of nodes) {
      if (node.isConnected && anchors.includes(anchor)) continue;
      node.remove();
      nodes.delete(anchor);
    }
    for (const anchor of anchors) {
      const node = nodes.has(anchor) ? null : place(anchor);
      if (node) nodes.set(anchor, node);
    }
    return nodes;
  };
}

/**
 * Stands in for session storage in a frame that may have none.
 * @type {Map<string, string>}
 */
const memory = new Map();

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {string} What was remembered of the edit, in this page or an earlier one.
 */
export function recall(edit) {
  try {
    return memory.get(edit.key) ?? sessionStorage.getItem(edit.key) ?? '';
  } catch {
    return '';
  }
}

/**
 * @param {import('./edit.js').Edit} edit
 * @param {string} [value] An empty one is as good as none.
 */
export function remember(edit, value = '1') {
  memory.set(edit.key, value);
  try {
    sessionStorage.setItem(edit.key, value);
  } catch {
    // A sandboxed frame remembers for as long as its document lives.
  }
}
