// A field that edits its record in place closes, and often saves, when it loses
// the focus. So the page must not learn that the agent left it for an edit's control.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { fold, textOf } from '../../internal/browser/pagejs/text.js';
import { hidden, ownerOf } from './own.js';

/** @type {HTMLInputElement | HTMLTextAreaElement | null} The field that the page believes to have the focus. */
let held = null;

/** @type {{field: EventTarget, was: string, now: string} | null} What is typed, and neither sent nor given up. */
let typing = null;

/**
 * Tells the page of the held departure once the agent turns to something else of the page's.
 * @param {Event} event
 * @param {Element} target
 */
function release({ type }, target) {
  if (!held || (type !== 'focusin' && type !== 'pointerdown') || ownerOf(target)) return;
  const field = held;
  held = null;
  if (target === field) return;
  field.dispatchEvent(new FocusEvent('blur', { composed: true }));
  field.dispatchEvent(new FocusEvent('focusout', { composed: true, bubbles: true }));
}

/**
 * @param {Event} event
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {() => void} saved
 */
function followTyping(event, field, saved) {
  if (event.type === 'beforeinput' && typing?.field !== field) typing = { field, was: fold(field.value), now: '' };
  if (typing?.field !== field) return;
  if (event.type === 'input') typing.now = fold(field.value);
  const { was, now } = typing;
  if (event.type === 'blur' || (event instanceof KeyboardEvent && event.key === 'Escape')) typing = null;
  if (event.type !== 'blur' || was.includes(now)) return;
  const around = [field.parentElement, field.parentElement?.parentElement, field.parentElement?.parentElement?.parentElement];
  // A framework may render a moment later, and replace the field's row as it does.
  setTimeout(() => {
    const record = around.find((el) => el?.isConnected);
    if (record && !field.checkVisibility() && inOnePass(() => textOf(record).includes(now))) saved();
  });
}

/**
 * @param {Event} event
 * @param {HTMLElement[]} anchors The fields in which Enter is to be pressed.
 * @param {(field: HTMLElement) => void} saved Called when the page takes a field's text with no Enter.
 * @returns {boolean} Whether the event is to be kept from the page.
 */
export function keepsEditorOpen(event, anchors, saved) {
  const [target] = event.composedPath();
  if (!(target instanceof HTMLElement)) return false;
  release(event, target);
  if (!(target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) || !anchors.includes(target)) return false;
  const leaves = event instanceof FocusEvent && event.type !== 'focusin' && event.isTrusted;
  if (leaves && (hidden.has(target) || (event.relatedTarget instanceof Element && ownerOf(event.relatedTarget)))) {
    held = target;
    return true;
  }
  followTyping(event, target, () => saved(target));
  return false;
}
