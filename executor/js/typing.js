// Follows what a page does with each key: it may pass the focus on, rewrite the
// value or render the field again.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { controlAt, controlsIn } from '../../internal/browser/pagejs/control.js';
import { nameOf } from '../../internal/browser/pagejs/name.js';
import { isEditable } from '../../internal/browser/pagejs/role.js';
import { focusedElement, isWithin, parentOf } from '../../internal/browser/pagejs/tree.js';
import { isPicked, value } from './edit.js';
import { armedElement } from './guard.js';
import { isField } from './identity.js';
import { nextFrames } from './settle.js';

// A box for a few characters of a code is at most this wide.
const BOX_WIDTH = 100;
// The fields of one widget have a common ancestor this near.
const GROUP_DEPTH = 3;

/**
 * @param {Element} el
 * @returns {Element} What holds it together with its neighbours.
 */
function groupAround(el) {
  for (let depth = 0; depth < GROUP_DEPTH; depth++) {
    const parent = parentOf(el);
    if (!parent || parent === document.body) break;
    el = parent;
  }
  return el;
}

/**
 * @param {Element} el
 * @returns {boolean} Whether it is a small field in a row of its like.
 */
function isCodeBox(el) {
  const box = el.getBoundingClientRect();
  if (!(el instanceof HTMLInputElement) || box.width > BOX_WIDTH) return false;
  // Each may be in a shadow root of its own.
  const fields = new Set([...controlsIn(groupAround(el)), ...document.querySelectorAll('input')]);
  const places = [...fields].filter((field) => field.localName === 'input').map((field) => field.getBoundingClientRect());
  return places.filter(({ top, width }) => top === box.top && Math.abs(width - box.width) < 1).length > 2;
}

/**
 * @param {Element} el
 * @returns {boolean}
 */
function hasSelection(el) {
  const isText = el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement;
  return isText && el.selectionStart !== null ? el.selectionStart !== el.selectionEnd : getSelection()?.type === 'Range';
}

/**
 * @param {number} ms
 * @returns {Promise<void>} Resolves after the page's timers of up to ms, or once a field takes the focus.
 */
function focusOrTimers(ms) {
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    addEventListener('focusin', () => setTimeout(resolve), { capture: true, signal: AbortSignal.timeout(ms) });
  });
}

/**
 * @param {number} ms How long to wait for the page's timers first; negative for not at all.
 * @param {number} frames How many frames to wait for after that.
 * @returns {Promise<object>} The armed field, as the Go type fieldState expects it.
 */
export async function fieldState(ms, frames) {
  if (ms >= 0) await focusOrTimers(ms);
  if (frames) await nextFrames(frames);
  return inOnePass(() => {
    const [el, focused] = [armedElement(), focusedElement()];
    if (!el) return { moved: controlAt(focused) !== null, related: true };
    const limit = el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el.maxLength : -1;
    const moved = !isWithin(focused, el);
    const lost = moved && (!focused || focused === document.body);
    const sameForm = isField(el) && isField(focused) && el.form !== null && el.form === focused.form;
    return {
      value: value(),
      place: `${nameOf(el)} ${Math.round(el.getBoundingClientRect().x)}`,
      takesText: isEditable(el) && !isPicked(el),
      multiline: isEditable(el) && el.localName !== 'input',
      limit: Math.max(limit, 0),
      selected: hasSelection(el),
      box: isCodeBox(el),
      gone: !el.isConnected,
      moved,
      lost,
      back: moved && focused !== null && el.compareDocumentPosition(focused) === Node.DOCUMENT_POSITION_PRECEDING,
      related: moved && (lost || sameForm || focused?.localName === 'iframe' || isWithin(focused, groupAround(el))),
    };
  });
}
