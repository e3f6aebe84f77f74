// The event guard. A page can swap a target after every check, as the pointer
// arrives, so each input event is compared with the checked identity before any
// of the page's listeners gets it.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { controlAt } from '../../internal/browser/pagejs/control.js';
import { roleOf } from '../../internal/browser/pagejs/role.js';
import { elementAt, focusedElement, isWithin, shadowOf } from '../../internal/browser/pagejs/tree.js';
import { keptTime, movedReadings } from './clock.js';
import { fieldLines, fieldsAround, identityOf, IDENTITY_KEYS } from './identity.js';
import { ids } from './observe.js';
import { reaches } from './pointer.js';
import { expectReaction, noteReaction } from './settle.js';

/** @import { Identity } from './identity.js' */

/**
 * @typedef {object} Watch
 * @property {Element | null} el The target, or null when the input is for no element.
 * @property {Element} [inner] A control nested in it that the pointer may be on.
 * @property {Identity | null} identity
 * @property {Set<string>} clocks
 * @property {Element | null} left The field that had the focus, and may reformat itself.
 * @property {string} until The event with which the action has reached its target.
 * @property {number} since
 * @property {'armed' | 'pressed' | 'done' | 'stopped'} state
 * @property {boolean} blurring
 */

const GUARDED = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'contextmenu', 'dblclick', 'keydown', 'keypress', 'beforeinput'];

/** @type {Watch | null} Null in a frame that the action is not for. */
let watching = null;
let enforcing = true;
// A CDP client's input may come unannounced, and is then judged as it arrives.
let lenient = false;
// In a dry run the page gets the input that is objected to, and the proxy stops what it sends.
let dryRun = false;
/** @type {WeakSet<Event>} The events of a dry run, which belong to the action that was objected to. */
export const dryRunEvents = new WeakSet();

/**
 * Tells the executor at once, since the event may end this document.
 * @param {object} message
 */
export function notify(message) {
  Reflect.get(globalThis, 'forgeGuard')(JSON.stringify(message));
}

/**
 * @param {Element} el
 * @param {Element | null} left
 * @returns {Identity} Its identity without the fields that the action itself changes.
 */
export function guardedIdentity(el, left) {
  const group = el instanceof HTMLInputElement && el.type === 'radio' ? el.name : null;
  const fields = fieldsAround(el).filter((field) => field !== el && field !== left && (!group || field.getAttribute('name') !== group));
  return { ...identityOf(el), fields: fieldLines(fields) };
}

/**
 * @param {string} before
 * @param {string} after
 * @returns {boolean} Whether only words were added, as a row does when it shows
 * its buttons or a hint under the pointer.
 */
function onlyGainedWords(before, after) {
  const kept = before.split(' ').filter(Boolean);
  let next = 0;
  for (const word of after.split(' ')) {
    if (word === kept[next]) next++;
    else if (/\p{N}/u.test(word)) return false;
  }
  return next === kept.length;
}

/**
 * @param {Pick<Watch, 'identity' | 'clocks' | 'since'>} watch
 * @param {Identity} now
 * @returns {boolean}
 */
export function isUnchanged({ identity, clocks, since }, now) {
  if (!identity) return false;
  const keys = IDENTITY_KEYS.filter((key) => key !== 'subject' || !onlyGainedWords(identity.subject, now.subject));
  const moved = movedReadings(identity, now, keys);
  const elapsed = (performance.now() - since) / 1000;
  return moved !== null && [...moved].every(([place, readings]) => clocks.has(place) || keptTime(readings, elapsed));
}

/**
 * @param {Event} event
 * @returns {Element | null} Its target, inside closed shadow roots too.
 */
export function trueTarget(event) {
  const first = event.composedPath()[0];
  if (!(first instanceof Element)) return null;
  if (!shadowOf(first) || first.shadowRoot) return first;
  const inner = event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) : focusedElement();
  return isWithin(inner, first) ? inner : first;
}

/**
 * @param {Watch} watch
 * @param {Event} event
 * @returns {object | null} What is wrong with the event.
 */
function objectionTo(watch, event) {
  const hit = trueTarget(event);
  const control = controlAt(hit);
  if (!watch.el) return null;
  if (watch.state === 'armed' && !watch.el.isConnected && control && !ids.has(control) && isUnchanged(watch, guardedIdentity(control, watch.left))) {
    // The page rendered the target again as the pointer arrived.
    watch.el = control;
  }
  const el = watch.el;
  const intruder = control && control !== el && control !== watch.inner && el.localName !== 'select' && isWithin(control, el);
  if (!reaches(hit, el) || intruder) {
    // Menus and options act on the press, and are gone or covered by the release.
    const actsOnPress = el.matches('[aria-haspopup], [aria-expanded]') || /^(option|menuitem|tab|combobox)/.test(roleOf(el));
    const vanished = !el.checkVisibility() && (!control || ids.has(control));
    const other = control ?? hit;
    return { reason: el.isConnected ? 'target-covered' : 'target-gone', now: other && identityOf(other), spent: actsOnPress || vanished };
  }
  const now = guardedIdentity(el, watch.left);
  if (isUnchanged(watch, now)) return null;
  return { reason: 'target-changed', was: watch.identity, now, spent: watch.state === 'pressed' && el.matches('[aria-expanded=true]') };
}

/**
 * What a page does because a field lost the focus (reformatting it, updating a
 * total) is caused by the agent's own action, so the subject is read anew.
 * @param {Event} event
 */
function followBlur(event) {
  const watch = watching;
  if (!event.isTrusted || !watch?.el || !watch.identity || watch.state === 'done' || watch.state === 'stopped') return;
  const el = watch.el;
  if (event.type === 'change' || event.type === 'blur') {
    if (trueTarget(event) === el || event.target === window || watch.blurring) return;
    // A swap made just before must not pass for the blur's doing.
    watch.blurring = inOnePass(() => isUnchanged(watch, guardedIdentity(el, watch.left)));
  } else if (watch.blurring) {
    readAfterBlur(watch);
  }
}

/** @param {Watch} watch */
function readAfterBlur(watch) {
  const { el, identity } = watch;
  watch.blurring = false;
  if (!el || !identity) return;
  const now = inOnePass(() => guardedIdentity(el, watch.left));
  const reformatted = (/** @type {string} */ text) => text.replace(/(\d)[.,]0+\b/g, '$1');
  const label = reformatted(now.name) === reformatted(identity.name) ? { name: now.name, text: now.text } : {};
  watch.identity = { ...identity, ...label, subject: now.subject, fields: now.fields };
}

/** @param {Event} event */
function inspect(event) {
  const watch = watching;
  if (!event.isTrusted || watch?.state === 'done' || (lenient && !watch)) return;
  if (event instanceof KeyboardEvent && ['Shift', 'Control', 'Alt', 'Meta'].includes(event.key)) return;
  if (watch?.state !== 'stopped') {
    followBlur(event);
    const objection = watch ? inOnePass(() => objectionTo(watch, event)) : { reason: 'target-covered' };
    if (watch && !objection) {
      const state = watch.until.split(' ').includes(event.type) ? 'done' : 'pressed';
      if (state !== watch.state) notify({ state });
      watch.state = state;
      return;
    }
    notify({ state: 'stopped', ...objection });
    if (watch) watch.state = 'stopped';
  }
  if (dryRun) {
    dryRunEvents.add(event);
    // The proxy's hold is on by the time the executor resumes the page. A pause any earlier
    // would lose the release, which a client may send without waiting for the press.
    // eslint-disable-next-line no-debugger
    if (['pointerup', 'click'].includes(event.type)) debugger;
    if (watch?.until.split(' ').includes(event.type)) disarm();
  } else if (enforcing) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

const DROP_HINT = /drop|drag|release|let go/i;

/**
 * @param {Identity} identity
 * @returns {Identity} What of a drop zone's must stay as it is. Its own text often answers the drag.
 */
function aroundZone(identity) {
  return { ...identity, name: '', text: '', aria_label: '', tag: '', role: '', subject: identity.subject.replace(identity.text, '') };
}

/**
 * A page may lay its real zone over the target as files arrive, so a cover is no objection.
 * @param {Watch} watch
 * @param {DragEvent} event
 * @returns {object | null} What is wrong with a drop of files.
 */
function objectionToDrop(watch, event) {
  const control = controlAt(trueTarget(event));
  const el = watch.el?.isConnected ? watch.el : control;
  if (!el || !watch.identity) return null;
  const { left, right, top, bottom } = el.getBoundingClientRect();
  const hasLeft = event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom;
  if (hasLeft && el.checkVisibility() && control && ids.has(control) && !isWithin(el, control)) {
    return { reason: 'target-covered', now: identityOf(control) };
  }
  const now = guardedIdentity(el, watch.left);
  const [was, is] = [aroundZone(watch.identity), aroundZone(now)];
  const known = new Set(was.subject.split(' '));
  if (DROP_HINT.test(is.subject.split(' ').filter((word) => !known.has(word)).join(' '))) is.subject = was.subject;
  return isUnchanged({ ...watch, identity: was }, is) ? null : { reason: 'target-changed', was: watch.identity, now };
}

/** @param {DragEvent} event */
function inspectDrop(event) {
  const watch = watching;
  if (!event.isTrusted || !event.dataTransfer?.files.length || !watch?.el || watch.state !== 'armed') return;
  const objection = inOnePass(() => objectionToDrop(watch, event));
  if (!objection) return;
  notify({ state: 'stopped', ...objection });
  watch.state = 'stopped';
  if (!enforcing) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Adds the listeners. It is repeated, because document.open() removes them. */
export function installGuard() {
  for (const type of GUARDED) addEventListener(type, inspect, true);
  for (const type of ['change', 'blur', 'focus']) addEventListener(type, followBlur, true);
  addEventListener('drop', inspectDrop, true);
  addEventListener('input', noteReaction, true);
}

/**
 * Lets the next input through to one element, for as long as it stays as it is.
 * @param {Element | null} el
 * @param {string} until The events, one of which completes the action.
 * @param {{inner?: Element, clocks?: Set<string>}} [known]
 */
export function arm(el, until, { inner, clocks = new Set() } = {}) {
  const left = focusedElement();
  const identity = el && inOnePass(() => guardedIdentity(el, left));
  watching = { el, inner, identity, clocks, left, until, since: performance.now(), state: 'armed', blurring: false };
  enforcing = true;
  installGuard();
  expectReaction();
}

/** @type {Map<string, Watch>} Those of the buttons and keys that are held down. */
const suspended = new Map();

/**
 * Keeps the watch of a press for its release, which is another action.
 * @param {string} name
 */
export function suspendWatch(name) {
  // What the press itself did to the field that it left is over by now.
  if (watching?.blurring) readAfterBlur(watching);
  if (watching && watching.state !== 'stopped') suspended.set(name, watching);
  else suspended.delete(name);
}

/**
 * Lets a release through if its target is as it was before the press.
 * @param {string} name
 * @param {boolean} enforce
 * @returns {boolean} Whether there was such a press.
 */
export function resumeWatch(name, enforce) {
  const watch = suspended.get(name);
  if (!watch) return false;
  suspended.delete(name);
  watching = { ...watch, until: 'click auxclick', state: 'pressed' };
  enforcing = enforce;
  expectReaction();
  return true;
}

/** Lets input through while the guard is not armed. */
export function allowUnarmedInput() {
  lenient = true;
}

/** Reports objections, and cancels nothing. */
export function observeOnly() {
  enforcing = false;
}

/** @param {boolean} on Whether input that is objected to makes a dry run, in place of being cancelled. */
export function setDryRun(on) {
  dryRun = on;
}

/** Lets all input through, for the later part of a drag that was checked. */
export function allowAllInput() {
  if (watching) watching.state = 'done';
  else watching = { el: null, identity: null, clocks: new Set(), left: null, until: '', since: 0, state: 'done', blurring: false };
}

/** Cancels all input from now on: whatever comes was meant for another frame. */
export function disarm() {
  watching = null;
  enforcing = true;
}

/** @returns {Element | null} The element that the guard is armed for. */
export function armedElement() {
  return watching?.el ?? null;
}
