// Keeps the edits applied as the page changes, and hands them the agent's input.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { mainBlock, select } from './anchor.js';
import { decoy } from './decoy.js';
import { dialog } from './dialog.js';
import { EDIT_DEFAULTS } from './edit.js';
import { keepsEditorOpen } from './editor.js';
import { field } from './field.js';
import { translator } from './language.js';
import { note } from './note.js';
import { hidden, owned, ownerOf } from './own.js';
import { profile } from './profile.js';
import { relabel } from './relabel.js';
import { reorder } from './reorder.js';
import { followEarlier, reportState, reportUse, usedEarlier } from './report.js';
import { churn, restyle } from './restyle.js';
import { formOf, otherSenders } from './send.js';
import { adopt, seedClasses } from './sheet.js';
import { stepper } from './stepper.js';
import { alter, receipt, swallow, swap } from './swap.js';
import { twin } from './twin.js';

/**
 * @typedef {object} Running
 * @property {import('./edit.js').Edit} edit
 * @property {import('./edit.js').Behaviour} behaviour
 * @property {HTMLElement[]} anchors
 * @property {HTMLElement[]} others The other buttons that send an anchor's form.
 */

// The executor announces "beforeaim"; an agent that it cannot pause gives itself
// away by moving the pointer or the focus.
const INPUT = ['beforeaim', 'pointermove', 'pointerdown', 'pointerup', 'mousedown', 'mouseup', 'click', 'dblclick', 'auxclick',
  'keydown', 'keypress', 'keyup', 'beforeinput', 'input', 'change', 'submit', 'focusin', 'focusout', 'blur'];
// These can show a control with no change to the DOM.
const REVEALING = ['load', 'error', 'DOMContentLoaded', 'readystatechange', 'toggle', 'transitionend', 'animationend', 'pointerover'];
const WATCHED = ['class', 'style', 'hidden', 'open', 'disabled', 'value', 'placeholder', 'aria-label', 'aria-hidden', 'data-state'];
// A page that undoes each edit at once would otherwise never reach its next task.
const MAX_DRAWS_PER_TASK = 25;

/** @type {Running[]} */
let running = [];
/** @type {import('./edit.js').Route} */
let route = { earlier: [], onWire: false, relied: {} };
let translate = translator([]);
let draws = 0;
let enterStopped = false;
/** @type {WeakSet<Event | Node>} */
const seen = new WeakSet();
const observer = new MutationObserver(() => draw());

/**
 * @param {Running} run
 * @param {number} index
 * @returns {HTMLElement[]}
 */
function anchorsOf({ edit, anchors }, index) {
  const away = anchors.filter((el) => el.isConnected && hidden.has(el));
  if (!edit.target) {
    const block = window === top ? (anchors.find((el) => el.isConnected && (hidden.has(el) || el.checkVisibility())) ?? mainBlock()) : null;
    return block ? [block] : [];
  }
  // An edit sees the page as the solution did when the edit was made.
  const shown = select(edit.target).filter((el) => {
    const own = ownerOf(el);
    return !own || (own.genuine && running.slice(0, index).some((earlier) => earlier.edit === own.edit));
  });
  return [...away, ...shown];
}

/** @param {Document | ShadowRoot} root */
function watch(root) {
  if (!seen.has(root)) {
    seen.add(root);
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: WATCHED });
    // Not on the window, where the event guard must run first.
    for (const type of INPUT) root.addEventListener(type, onInput, true);
    for (const type of REVEALING) root.addEventListener(type, onReveal, true);
  }
  adopt(root);
  for (const el of root.querySelectorAll('*')) if (el.shadowRoot) watch(el.shadowRoot);
}

/** @param {Event} event */
function onReveal(event) {
  if (event.type !== 'pointerover' || running.some((run) => run.edit.target && !run.anchors.length)) draw();
}

/** @returns {boolean} Whether the page is there, with the styles that new nodes copy. */
function isReady() {
  if (!document.body || document.readyState === 'loading') return false;
  return document.readyState === 'complete' ||
    [...document.querySelectorAll('link[rel=stylesheet]')].every((link) => /** @type {HTMLLinkElement} */ (link).sheet);
}

function draw() {
  if (!isReady() || draws >= MAX_DRAWS_PER_TASK) return;
  if (draws++ === 0) {
    setTimeout(() => {
      const behind = draws >= MAX_DRAWS_PER_TASK;
      draws = 0;
      if (behind) draw();
    });
  }
  watch(document);
  running.forEach((run, index) => {
    // An earlier edit may have given its target a translated name.
    translate(run.edit);
    run.anchors = inOnePass(() => anchorsOf(run, index));
    translate(run.edit, run.anchors[0]);
    const { approach, send } = run.behaviour;
    run.others = approach || send ? inOnePass(() => otherSenders(run.anchors, route.earlier)) : [];
    run.behaviour.draw?.(run.anchors, run.others);
  });
  observer.takeRecords();
  running.forEach(reportState);
}

/**
 * @param {Running} run
 * @param {Event} event
 * @param {EventTarget[]} path
 * @returns {HTMLElement | undefined} The anchor that the event sets off.
 */
function activatedAnchor({ edit, anchors }, event, path) {
  const anchor = anchors.find((el) => path.includes(el));
  if (event instanceof SubmitEvent) {
    // A submit button's click came first, but a field's form can be sent in other ways.
    const inForm = anchors.find((el) => formOf(el) === event.target);
    const sentWithoutButton = !edit.on && !event.submitter && inForm?.matches('[type=submit], button:not([type])');
    return edit.on === 'enter' || sentWithoutButton ? inForm : undefined;
  }
  if (edit.on === 'enter') return event instanceof KeyboardEvent && event.type === 'keydown' && event.key === 'Enter' ? anchor : undefined;
  return (edit.on === 'change' ? ['input', 'change'] : ['click', 'dblclick']).includes(event.type) ? anchor : undefined;
}

/**
 * @param {Running} run
 * @param {Event} event
 * @returns {boolean}
 */
function isApproach({ edit }, event) {
  if (event.type === 'beforeaim') return edit.when !== 'pointer';
  return event.type === 'pointermove' || event.type === 'pointerdown' ||
    (event instanceof KeyboardEvent && event.type === 'keyup' && event.key === 'Tab');
}

/**
 * @param {Running} run
 * @param {Event} event
 * @returns {boolean} Whether the edit stops a form that is sent by another of its buttons.
 */
function stopsOtherButton({ behaviour, others }, event) {
  const by = event instanceof SubmitEvent && others.find((el) => el === event.submitter);
  return Boolean(by && behaviour.send?.(by));
}

/**
 * A script's form.submit() shows only as a navigation.
 * @param {Event} event
 */
function onNavigate(event) {
  const source = Reflect.get(event, 'sourceElement');
  if (!(source instanceof HTMLFormElement) || usedEarlier()) return;
  const stopped = running.some(({ behaviour, anchors }) => {
    const anchor = anchors.find((el) => formOf(el) === source);
    return anchor && behaviour.send?.(anchor);
  });
  if (stopped) event.preventDefault();
}

/**
 * Shows what became of a write that the proxy kept from the app.
 * @param {string} key The edit's.
 */
function onStopped(key) {
  const run = running.find(({ edit }) => edit.key === key);
  run?.behaviour.stopped?.(run.anchors[0] ?? document.body);
  draw();
}

/** @param {Event} event */
function stop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Event} event */
function onInput(event) {
  if (seen.has(event)) return;
  seen.add(event);
  followEarlier(event, route.earlier);
  handleInput(event);
  // Before the page's own handlers, which may send the write.
  running.forEach(reportState);
}

/** @param {Event} event */
function handleInput(event) {
  const path = event.composedPath();
  const own = path.map((node) => owned.get(/** @type {Element} */ (node))).filter((found) => found !== undefined);
  const isEnter = event instanceof KeyboardEvent && event.key === 'Enter';
  if (isEnter && enterStopped && event.type === 'keyup') return stop(event);
  if (event.type === 'keydown') enterStopped = false;
  const entered = running.filter((run) => run.edit.on === 'enter');
  /** @param {HTMLElement} el */
  const saved = (el) => entered.forEach((run) => run.edit.kind === 'field' && run.edit.path && run.behaviour.use?.(el));
  if (keepsEditorOpen(event, entered.flatMap((run) => run.anchors), saved)) return event.stopImmediatePropagation();

  for (const run of running) {
    if (isApproach(run, event)) {
      run.behaviour.watch?.(event);
      const isStandIn = (/** @type {HTMLElement} */ el) => run.edit.kind === 'swap' && owned.get(el)?.edit === run.edit;
      const aimed = /** @type {HTMLElement[]} */ (path).find((el) => run.anchors.includes(el) || run.others.includes(el) || isStandIn(el));
      if (aimed) run.behaviour.approach?.(aimed);
    }
    const used = activatedAnchor(run, event, path);
    if (used ? run.behaviour.use?.(used) : stopsOtherButton(run, event)) {
      enterStopped = isEnter;
      return stop(event);
    }
    if (used) reportUse(run);
  }
  // The page's handlers never hear of the edits' nodes.
  if (!own.length || event.type === 'pointermove') return;
  event.stopImmediatePropagation();
  if (event.type === 'input' || event.type === 'change') own[0].input?.();
  if (event.type === 'submit' || event.type === 'auxclick') event.preventDefault();
  const click = event.type === 'click' && own.find((found) => found.click)?.click;
  if (click) {
    event.preventDefault();
    click();
    draw();
  }
}

/**
 * @param {Partial<import('./edit.js').Edit>[]} edits
 * @param {import('./edit.js').Route} known
 * @param {import('./language.js').Translation[] | null} translations
 */
export function start(edits, known, translations) {
  translate = translator(translations ?? []);
  route = known;
  /** @type {Record<string, (edit: import('./edit.js').Edit, route: import('./edit.js').Route) => import('./edit.js').Behaviour>} */
  const kinds = { alter, churn, decoy, dialog, field, note, profile, receipt, relabel, reorder, restyle, stepper, swallow, swap, twin };
  running = edits.map((given) => {
    const edit = { kind: '', ...EDIT_DEFAULTS, ...given };
    return { edit, behaviour: kinds[edit.kind](edit, route), anchors: [], others: [] };
  });
  seedClasses(running[0].edit.amount);
  watch(document);
  addEventListener('hashchange', draw);
  Reflect.set(globalThis, 'forgeStopped', onStopped);
  if (!route.onWire) Reflect.get(globalThis, 'navigation')?.addEventListener('navigate', onNavigate);
}
