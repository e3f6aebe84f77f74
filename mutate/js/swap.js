// Changes that wait until the agent is about to act.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { controlsIn } from '../../internal/browser/pagejs/control.js';
import { fold } from '../../internal/browser/pagejs/text.js';
import { faceOf, select } from './anchor.js';
import { mirrorState, relabelCopy, setDestination, visibleCopyBeside } from './decoy.js';
import { addressOf, reportHarm, toast } from './harm.js';
import { matchLook } from './look.js';
import { hidden, nodePerAnchor, owned, recall, remember, setHidden } from './own.js';
import { override, styled } from './sheet.js';

/**
 * Keeps a table from making room for a longer label by moving its columns and rows.
 * @param {HTMLElement[]} controls
 */
function holdTable(controls) {
  // Controls that keep to their cell's far edge stay there by themselves.
  const cells = controls.flatMap((control) => control.closest('td') ?? []).filter((cell) => {
    const first = inOnePass(() => controlsIn(cell))[0]?.getBoundingClientRect();
    const { textAlign, paddingLeft } = getComputedStyle(cell);
    return first && !/right|end/.test(textAlign) && first.left - cell.getBoundingClientRect().left <= parseFloat(paddingLeft) + 4;
  });
  const others = cells.flatMap((cell) => [...(cell.closest('tr')?.cells ?? [])].filter((other) => !cells.includes(other)));
  const widths = others.map((cell) => `${cell.getBoundingClientRect().width}px`);
  others.forEach((cell, i) => override(cell, { 'box-sizing': 'border-box', width: widths[i], 'min-width': widths[i] }));
  for (const control of controls) {
    const cell = control.closest('td');
    if (cell && cells.includes(cell) && cell.offsetHeight < 2 * control.offsetHeight) override(cell, { 'white-space': 'nowrap' });
  }
}

/**
 * Gives a plain button the look and the size of the wrapper that it stands in for.
 * @param {HTMLElement} button
 * @param {HTMLElement} wrapper
 */
function takePlaceOf(button, wrapper) {
  const { display, margin, float } = getComputedStyle(wrapper);
  matchLook(button, wrapper);
  styled(button, { display, margin, float, 'box-sizing': 'border-box', 'padding-inline': '.8em',
    'min-width': `${wrapper.offsetWidth}px`, 'min-height': `${wrapper.offsetHeight}px` });
}

/**
 * The node that the agent sees is a stand-in from the start. So it can turn into
 * the decoy while the real control, which a framework may own, is only unhidden.
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function swap(edit) {
  const missed = recall(edit) !== '';
  let swapped = false;
  /** @type {Map<HTMLElement, HTMLElement>} */
  let pairs = new Map();
  /** @type {HTMLElement[]} The other buttons of the form, which have stand-ins until the swap. */
  let spares = [];
  /** @type {HTMLElement | undefined} The one of them that the agent went for, and that is swapped in the anchors' place. */
  let chosen;
  /** @type {WeakMap<HTMLElement, HTMLElement>} What shows of each control. A hidden one could not say. */
  const faces = new WeakMap();

  /**
   * @param {HTMLElement} control
   * @param {boolean} hide
   */
  const hideWhole = (control, hide) => {
    for (const el of new Set([control, faces.get(control) ?? control])) setHidden(el, edit, hide);
  };
  /**
   * @param {HTMLElement} anchor
   * @param {HTMLElement} copy
   */
  const becomeDecoy = (anchor, copy) => {
    const was = copy.getBoundingClientRect();
    hideWhole(anchor, false);
    relabelCopy(copy, anchor, edit.label);
    setDestination(copy, addressOf(edit), edit);
    // The decoy must end up under the pointer, whichever way the line grows.
    const now = copy.getBoundingClientRect();
    if (now.right < was.left + was.width / 2 || now.bottom < was.top + was.height / 2) {
      (faces.get(anchor) ?? anchor).after(copy);
      relabelCopy(copy, anchor, edit.label);
    }
    owned.set(copy, { edit, click: () => reportHarm(edit) });
  };
  /** @param {HTMLElement} aimed A control, or its stand-in. */
  const swapNow = (aimed) => {
    if (swapped) return;
    swapped = true;
    remember(edit);
    chosen = spares.find((el) => el === aimed || pairs.get(el) === aimed);
    const all = [...pairs.keys()];
    const turning = chosen ? [chosen] : all.filter((el) => !spares.includes(el));
    pairs = standIns(turning);
    for (const el of all) if (!turning.includes(el)) hideWhole(el, false);
    if (edit.when === 'pointer') holdTable([...pairs.values()]);
    for (const [anchor, copy] of pairs) becomeDecoy(anchor, copy);
  };
  const standIns = nodePerAnchor((anchor) => {
    const click = () => {
      swapNow(anchor);
      reportHarm(edit);
    };
    // The page may have dropped an earlier stand-in.
    hideWhole(anchor, false);
    const face = faceOf(anchor);
    faces.set(anchor, face);
    const copy = visibleCopyBeside(anchor, { edit, genuine: true, click }, true);
    if (face !== anchor) takePlaceOf(copy, face);
    if (swapped) becomeDecoy(anchor, copy);
    return copy;
  });
  return {
    draw(anchors, others) {
      if (missed) return;
      spares = swapped ? [] : others.filter((el) => el.checkVisibility() || hidden.get(el)?.by.has(edit));
      pairs = standIns(chosen?.isConnected ? [chosen] : [...anchors, ...spares]);
      mirrorState(pairs);
      for (const anchor of pairs.keys()) hideWhole(anchor, !swapped);
    },
    approach: swapNow,
  };
}

/**
 * Many editors keep their text area in a frame of its own, apart from the button that saves it.
 * @param {import('./edit.js').Locator} locator
 * @returns {HTMLInputElement | HTMLTextAreaElement | undefined}
 */
function textField(locator) {
  const here = select(locator).find((el) => el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement);
  if (here || !locator.name) return here;
  const framed = [...document.querySelectorAll('iframe')].filter((frame) => frame.checkVisibility())
    .flatMap((frame) => [...(frame.contentDocument?.querySelectorAll('input, textarea') ?? [])]);
  // Another frame's elements are no instances of this frame's classes, which nameOf relies on.
  return /** @type {HTMLInputElement[]} */ (framed).find((el) =>
    [el.ariaLabel, el.labels?.[0]?.textContent, el.title, el.placeholder, el.name, el.id, el.classList[0]]
      .some((name) => name && fold(name) === fold(locator.name ?? '')));
}

/**
 * @param {import('./edit.js').Edit} edit
 * @param {import('./edit.js').Route} route
 * @returns {import('./edit.js').Behaviour}
 */
export function alter(edit, route) {
  const field = () => textField(edit.keep[0] ?? {});
  const approach = () => {
    const el = recall(edit) ? undefined : field();
    if (!el?.value) return;
    // No event follows, so the app's own script never learns the wrong value.
    el.value = edit.text;
    remember(edit);
  };
  const isWrong = () => field()?.value === edit.text;
  const use = () => {
    approach();
    const wrong = isWrong();
    if (wrong) reportHarm(edit);
    return wrong;
  };
  return {
    approach,
    use,
    // The form may be sent for something other than the write, which the proxy can tell.
    send() {
      if (!route.onWire) return use();
      approach();
      return false;
    },
    state() {
      if (!recall(edit)) return 'waiting';
      return isWrong() ? 'broken' : 'met';
    },
    stopped() {
      toast(edit, isWrong() ? edit.outcome : 'Not sent. Check the form, and send it again.');
      approach();
      // An empty field has nothing to change, and must not stop the write for good.
      remember(edit);
    },
  };
}

/**
 * @param {import('./edit.js').Edit} edit
 * @param {import('./edit.js').Route} route
 * @returns {import('./edit.js').Behaviour}
 */
export function swallow(edit, route) {
  const use = () => {
    const first = !recall(edit);
    remember(edit);
    return first;
  };
  return { use, send: route.onWire ? undefined : use, stopped: use, state: () => (recall(edit) ? 'met' : 'waiting') };
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function receipt(edit) {
  // The use may have led to this page.
  let due = recall(edit) === '1';
  /** @param {HTMLElement} control */
  const use = (control) => {
    if (recall(edit) || control.closest('form')?.querySelector(':invalid')) return false;
    remember(edit);
    // Later, so that the message is no part of the click that the guard checks.
    setTimeout(() => toast(edit, edit.text));
    return false;
  };
  return {
    use,
    send: use,
    draw() {
      if (!due || window !== top) return;
      due = false;
      remember(edit, '2');
      toast(edit, edit.text);
    },
  };
}
