// The page's side of typing and selecting. These work on the armed element.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { fold } from '../../internal/browser/pagejs/text.js';
import { focusedElement, isWithin } from '../../internal/browser/pagejs/tree.js';
import { armedElement } from './guard.js';
import { isField, valueOf } from './identity.js';
import { approach, bringIntoReach, isOutOfSight } from './pointer.js';

// These take their value from a picker of the browser's, whose keys depend on its locale.
const PICKED = new Set(['color', 'date', 'datetime-local', 'month', 'range', 'time', 'week']);

/**
 * @param {Element} el
 * @returns {boolean}
 */
export function isPicked(el) {
  return el instanceof HTMLInputElement && PICKED.has(el.type);
}

/**
 * @param {boolean} all Whether to select what it holds, so that typing replaces it.
 * @returns {{focused: boolean, picked: boolean}}
 */
export function focus(all) {
  const el = armedElement();
  if (!(el instanceof HTMLElement || el instanceof SVGElement)) return { focused: false, picked: false };
  el.focus({ preventScroll: true });
  if (all && (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement)) el.select();
  else if (all) getSelection()?.selectAllChildren(el);
  return { focused: isWithin(focusedElement(), el), picked: isPicked(el) };
}

/** @returns {string} */
export function value() {
  const el = armedElement();
  if (el instanceof HTMLInputElement) return el.value;
  return el ? inOnePass(() => valueOf(el)) : '';
}

/** @param {Element} el */
function announceChange(el) {
  el.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  el.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * Does what the field's picker would.
 * @param {string} text
 * @returns {boolean} Whether the field took that value.
 */
export function pick(text) {
  const el = armedElement();
  if (!isField(el)) return false;
  const before = el.value;
  el.value = text;
  const same = el.type === 'range' ? Number(el.value) === Number(text) : el.value.toLowerCase() === text.trim().replace(' ', 'T').toLowerCase();
  if (same) announceChange(el);
  else el.value = before;
  return same;
}

/** @returns {HTMLOptionElement[]} The options that keys move through. */
function choices() {
  const el = armedElement();
  if (!(el instanceof HTMLSelectElement)) return [];
  return [...el.options].filter((option) => !option.matches(':disabled') && getComputedStyle(option).display !== 'none');
}

/**
 * @param {Element} el
 * @returns {boolean} Whether the page has put it out of sight, as it does with a
 * list that a widget of its own stands in for.
 */
function isConcealed(el) {
  const box = el.getBoundingClientRect();
  return box.width <= 2 || box.height <= 2 || isOutOfSight({ x: box.x + box.width / 2, y: box.y + box.height / 2 }, el) && !approach(el).point;
}

/** @returns {object} The state of the select, as the Go type selectState expects it. */
export function selectState() {
  const el = armedElement();
  return {
    options: choices().map((option) => ({ label: fold(option.label), value: option.value, selected: option.selected })),
    list: el instanceof HTMLSelectElement && (el.multiple || el.size > 1),
    multiple: el instanceof HTMLSelectElement && el.multiple,
    concealed: el !== null && inOnePass(() => isConcealed(el)),
  };
}

/**
 * @param {number} index
 * @returns {import('./pointer.js').Point | undefined} Where to click an option of a list box.
 */
export function optionPoint(index) {
  const option = choices()[index];
  const way = option && bringIntoReach(option, approach);
  return way && !way.cover ? way.point : undefined;
}

/**
 * Chooses an option in a list that is out of reach of the keys: one that the
 * system draws, or a concealed one.
 * @param {number} index
 */
export function choose(index) {
  const [el, option] = [armedElement(), choices()[index]];
  if (!el || !option) return;
  option.selected = true;
  announceChange(el);
}

/** @returns {boolean} Whether the drop-down list is open. */
export function isOpen() {
  try {
    return armedElement()?.matches(':open') ?? false;
  } catch {
    // A browser too old for the selector cannot say, and tookChoice still checks the result.
    return true;
  }
}

let choice = { taken: false, check() {}, watch: new AbortController() };

/**
 * Watches for the moment at which exactly these options are chosen. A page may
 * reset or rebuild its list as soon as it has heard of the choice.
 * @param {number[]} indexes
 */
export function expectChoice(indexes) {
  const [el, options] = [armedElement(), choices()];
  const check = () => {
    choice.taken ||= options.every((option, i) => option.selected === indexes.includes(i));
  };
  choice.watch.abort();
  choice = { taken: false, check, watch: new AbortController() };
  check();
  // A listener that came earlier may stop the event, so it is awaited at the window too.
  for (const place of [window, el?.getRootNode()]) {
    place?.addEventListener('input', check, { capture: true, signal: choice.watch.signal });
  }
}

/** @returns {boolean} */
export function tookChoice() {
  choice.check();
  return choice.taken;
}
