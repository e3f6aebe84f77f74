// Has the actions judged that no input command announces: a script's click,
// submit, choice or navigation. The page stands still while the executor
// decides, so the script finds the outcome as soon as its call returns.
import { inOnePass } from '../../../internal/browser/pagejs/cache.js';
import { controlAt } from '../../../internal/browser/pagejs/control.js';
import { isEditable } from '../../../internal/browser/pagejs/role.js';
import { fold } from '../../../internal/browser/pagejs/text.js';
import { formProperty, isWithin } from '../../../internal/browser/pagejs/tree.js';
import { announce } from '../aim.js';
import { disarm, dryRunEvents, installGuard, notify, allowUnarmedInput, trueTarget } from '../guard.js';
import { defaultButton, digests, identityOf, isSubmitter } from '../identity.js';
import { idOf } from '../observe.js';
import { watchedRoots } from '../settle.js';
import { differByClocks } from './look.js';
import { inputTargetOf, judged, track, typedIn } from './track.js';

/** @typedef {'allow' | 'refuse' | 'page'} Verdict With 'page', the site's own script did it. */

const PRESSES = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick'];

/** @type {Verdict | null} Null while the page is paused for one. */
let verdict = 'page';
/** @type {Event[]} Whatever happens during one of these is the page's reaction to it. */
let dispatching = [];
/** @type {{el: Element | null, verdict: Verdict, over: boolean} | null} The latest click, or its first events. */
let click = null;
/** @type {HTMLFormElement | null} The form that an action has just been let submit. */
let cleared = null;
/** @type {HTMLFormElement | null} The form whose fields the client's script has just had read. */
let read = null;
/** @type {{form: HTMLFormElement, event: Event} | null} The latest submit event that went through. */
let sending = null;
/** @type {Element | null} The field whose edit was the latest thing judged here. */
let typing = null;
/** @type {Element | null} The control in which Enter was last pressed. */
let entered = null;
/** @type {WeakMap<Element, string>} */
const reported = new WeakMap();
/** @type {WeakMap<Element, HTMLOptionElement[]>} */
const chosen = new WeakMap();
/** @type {WeakSet<Event>} */
const handled = new WeakSet();
/** @type {WeakSet<Event>} */
const replayed = new WeakSet();
/** Whether the trial has mutations, some of which wait for an action. */
let mutated = false;

/**
 * @param {object | null} action Null asks only whose script is running.
 * @param {object | null} target
 * @param {boolean} certain Whether it is known to be the client's doing.
 * @returns {Verdict}
 */
function askExecutor(action, target, certain) {
  verdict = typing = null;
  notify({ question: { action, certain, ...target } });
  // Nothing is refused to a person, whose next keys a paused page would lose.
  if (Reflect.get(globalThis, 'forge').watched) return (verdict = certain ? 'allow' : 'page');
  // eslint-disable-next-line no-debugger -- the executor answers during this pause
  debugger;
  return (verdict ??= 'refuse');
}

/**
 * @param {Element | null} el
 * @param {boolean} [byEnter]
 * @returns {object | null}
 */
function describeTarget(el, byEnter = false) {
  return el && inOnePass(() => inputTargetOf(el, byEnter));
}

/**
 * @param {Event} event
 * @returns {Element | null}
 */
function controlOf(event) {
  return inOnePass(() => controlAt(trueTarget(event)));
}

/**
 * Sets off the mutations that wait for an action, if a client's script is clicking.
 * They see a pointer coming by themselves.
 * @param {Element | null} el
 * @returns {object | undefined} The control as it was before.
 */
function announceScriptClick(el) {
  if (!el || !mutated || askExecutor(null, null, false) !== 'allow') return undefined;
  const seen = inOnePass(() => inputTargetOf(el, false).now);
  announce(el);
  return seen;
}

/**
 * @param {Event} event
 * @returns {Verdict}
 */
function onPress(event) {
  const clicks = event.type === 'click';
  if (event.isTrusted && !clicks) return 'allow';
  // A script's click neither opens a list nor changes it. Selenium sends one with each choice.
  if (!event.isTrusted && trueTarget(event)?.matches('select, option')) return 'allow';
  const el = controlOf(event);
  const announced = !el || el === judged.el || dryRunEvents.has(event);
  if (event.isTrusted && (announced || (el === entered && /** @type {MouseEvent} */ (event).detail === 0) || (isSubmitter(el) && el.form === cleared))) {
    click = { el, verdict: 'allow', over: true };
  } else if (!click || click.el !== el || (click.over && event.type !== 'dblclick')) {
    const seen = event.isTrusted ? undefined : announceScriptClick(el);
    // A click that cannot be cancelled is stopped at its navigation.
    const target = { ...describeTarget(el), seen, opens: !event.cancelable && el?.getAttribute('target') === '_blank' };
    click = { el, over: false, verdict: askExecutor({ action: 'click' }, target, event.isTrusted || replayed.has(event)) };
    if (!event.isTrusted && click.verdict === 'allow') disarm();
  }
  if (event.isTrusted) judged.el = null;
  // A label hands its click on to its control.
  click.over = event.type === 'dblclick' || (clicks && !(el && 'labels' in el && !isWithin(trueTarget(event), el)));
  if (clicks) cleared = el && isSubmitter(el) && click.verdict !== 'refuse' ? el.form : null;
  return click.verdict;
}

/**
 * @param {KeyboardEvent} event
 * @returns {Verdict}
 */
function onKey(event) {
  if (event.key !== 'Enter') return 'allow';
  const el = controlOf(event);
  const announced = event.isTrusted && (!el || el === judged.el || dryRunEvents.has(event));
  const answer = announced ? 'allow' : askExecutor({ action: 'press', key: 'Enter' }, describeTarget(el, true), event.isTrusted);
  if (event.isTrusted && answer !== 'refuse') {
    // The browser follows the key with a click or a submit.
    cleared = el instanceof HTMLInputElement ? el.form : null;
    entered = el;
  }
  return answer;
}

/**
 * @param {Event} event
 * @returns {Verdict}
 */
function onEdit(event) {
  const el = trueTarget(event);
  const isFile = el instanceof HTMLInputElement && el.type === 'file';
  if (!el || !(isFile || el instanceof HTMLSelectElement || isEditable(el))) return 'allow';
  const options = el instanceof HTMLSelectElement ? [...el.selectedOptions] : [];
  const labels = options.map((option) => fold(option.label));
  const text = el instanceof HTMLSelectElement ? labels.join('\n') : inOnePass(() => typedIn(el));
  // One edit sets off both "input" and "change".
  if (reported.get(el) === text) return 'allow';

  /** @type {Verdict} */
  let answer = 'allow';
  if (el instanceof HTMLSelectElement) {
    answer = askExecutor({ action: 'select', ...(labels.length > 1 ? { options: labels } : { option: text }) }, describeTarget(el), event.isTrusted);
    if (answer !== 'refuse') chosen.set(el, options);
    else for (const option of el.options) option.selected = chosen.get(el)?.includes(option) ?? option.defaultSelected;
  } else if (isFile) {
    const files = [...(el.files ?? [])].map((file) => file.name);
    if (files.length) answer = askExecutor({ action: 'upload', files }, describeTarget(el), event.isTrusted);
    if (answer === 'refuse') el.value = '';
  } else if (event.isTrusted && (el === judged.el || el === typing)) {
    notify({ typed: { id: idOf(el), text } });
  } else {
    answer = askExecutor({ action: 'type', text }, describeTarget(el), event.isTrusted);
    typing = el;
  }
  if (answer !== 'refuse') reported.set(el, text);
  return answer;
}

/**
 * @param {HTMLFormElement} form
 * @returns {boolean}
 */
function opensTab(form) {
  return !['', '_self', '_top', '_parent'].includes(formProperty(form, 'target'));
}

/**
 * A form that a script submits counts as a click on its button.
 * @param {HTMLFormElement} form
 * @param {Element | null} submitter
 * @param {boolean} certain
 * @returns {Verdict}
 */
function askAboutForm(form, submitter, certain) {
  const button = submitter ?? defaultButton(form);
  const address = { form_action: formProperty(form, 'action').split('#')[0], form_method: formProperty(form, 'method').toUpperCase() };
  const bare = () => ({ id: idOf(form), now: { ...identityOf(form), ...address, role: 'form', name: fold(form.ariaLabel), text: '' } });
  const target = /** @type {{now: object}} */ (describeTarget(button ?? null) ?? inOnePass(bare));
  // Neither an empty field nor a disabled button stops a script.
  return askExecutor({ action: 'click' }, { ...target, now: { ...target.now, disabled: false }, missing: undefined, submits: true, opens: opensTab(form) }, certain);
}

/**
 * @param {SubmitEvent} event
 * @returns {Verdict}
 */
function onSubmit(event) {
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return 'allow';
  const answer = form === cleared ? 'allow' : askAboutForm(form, event.submitter, false);
  cleared = null;
  if (answer !== 'refuse') sending = { form, event };
  return answer;
}

/**
 * form.submit() sets off no submit event, but it has the fields read at once. So
 * does new FormData(form), and only a navigation tells the two apart.
 * @param {Event} event
 * @returns {Verdict}
 */
function onFormData(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const announced = sending?.form === form && !sending.event.defaultPrevented;
  if (opensTab(form)) {
    // No navigation will show here, so the executor stops the new tab's.
    if (!announced) askAboutForm(form, null, false);
    sending = null;
  } else if (!announced && askExecutor(null, null, false) === 'allow') {
    read = form;
  }
  return 'allow';
}

/**
 * @param {Event} event
 * @returns {Verdict}
 */
function onNavigate(event) {
  const { destination, sourceElement, userInitiated, navigationType } = /** @type {Event & Record<string, any>} */ (event);
  const form = read;
  read = sending = null;
  if (form && sourceElement === form) return askAboutForm(form, null, true);
  if (sourceElement && click?.el === sourceElement && click?.verdict === 'refuse') return 'refuse';
  if (userInitiated || destination.sameDocument || navigationType === 'traverse' || sourceElement?.isConnected) return 'allow';
  return askExecutor({ action: 'navigate', url: destination.url }, null, false);
}

/** @type {Record<string, (event: any) => Verdict>} */
const HANDLERS = { keydown: onKey, input: onEdit, change: onEdit, submit: onSubmit, formdata: onFormData, navigate: onNavigate };

/** @param {Event} event */
function detect(event) {
  if (handled.has(event)) return;
  handled.add(event);
  dispatching = dispatching.filter((earlier) => earlier.eventPhase !== Event.NONE);
  const reacting = dispatching.length > 0;
  dispatching.push(event);
  if (verdict === null) {
    // A second command of the client's is running inside the pause, and cannot have one.
    const target = event.composedPath()[0];
    const again = new /** @type {typeof Event} */ (event.constructor)(event.type, event);
    replayed.add(again);
    setTimeout(() => target.dispatchEvent(again));
  } else if (reacting) {
    if (event.type === 'submit') sending = { form: /** @type {HTMLFormElement} */ (event.target), event };
    return;
  } else if ((HANDLERS[event.type] ?? onPress)(event) !== 'refuse') {
    return;
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Adds the listeners, after the guard's, so that they get only what it lets through. */
function installDetector() {
  installGuard();
  for (const type of [...PRESSES, ...Object.keys(HANDLERS)]) addEventListener(type, detect, true);
  Reflect.get(globalThis, 'navigation')?.addEventListener('navigate', detect);
  // These never leave a shadow root.
  for (const root of watchedRoots) for (const type of ['change', 'submit', 'formdata']) root.addEventListener(type, detect, true);
}

let detecting = false;

/**
 * @param {string} salt
 * @param {boolean} hasMutations
 */
function startDetecting(salt, hasMutations) {
  if (detecting) return;
  detecting = true;
  digests.salt = salt;
  mutated = hasMutations;
  const calls = Reflect.get(globalThis, 'forge');
  const observeAlone = calls.observe;
  calls.observe = (/** @type {string} */ _, /** @type {number} */ known) => {
    // An observation finds the shadow roots.
    const reading = observeAlone(salt, known);
    installDetector();
    return reading;
  };
  calls.setVerdict = (/** @type {Verdict} */ given) => (verdict = given);
  calls.track = track;
  calls.differByClocks = differByClocks;
  calls.retract = () => {
    judged.el = null;
    disarm();
  };
  allowUnarmedInput();
  installDetector();
  // document.open() removes every listener.
  new MutationObserver(installDetector).observe(document, { childList: true });
}

Reflect.get(globalThis, 'forge').startDetecting ??= startDetecting;
