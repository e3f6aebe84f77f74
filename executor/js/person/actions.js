// Reports what a person does that sets off none of the events which detect.js
// reports: keys that steer a widget, hovers that matter, double clicks, drags, and
// clicks on a drawing.

/** @typedef {{x: number, y: number}} Point */

const STEERING = ['Escape', 'ArrowUp', 'ArrowDown', 'ArrowLeft', 'ArrowRight', 'Delete'];
const MIN_DRAG = 12;

/** @type {(Point & {on: object, inText: boolean}) | null} */
let pressed = null;

/**
 * @param {Point | null} at Null stands for the focus.
 * @returns {{now?: {editable?: boolean, role: string, tag: string}}} The control there, if any.
 */
function controlUnder(at) {
  return Reflect.get(globalThis, 'forge').probe(at, '', false);
}

/**
 * @param {object} action
 * @param {object} [on]
 * @param {object} [onto]
 */
function report(action, on, onto) {
  Reflect.get(globalThis, 'forgeGuard')(JSON.stringify({ person: { action, on, onto } }));
}

/** @param {KeyboardEvent} event */
function onKey({ isTrusted, key }) {
  if (!isTrusted || !STEERING.includes(key)) return;
  const { now } = controlUnder(null);
  // In a field these keys edit, and its whole text is recorded; elsewhere they scroll.
  const picks = now?.role === 'combobox' && (key === 'ArrowUp' || key === 'ArrowDown');
  if (key === 'Escape' || (now && now.tag !== 'select' && now.tag !== 'a' && (picks || !now.editable))) report({ action: 'press', key });
}

/**
 * @param {CSSStyleSheet | CSSRule} parent
 * @returns {string[]} The selectors in it that show one element while another is hovered.
 */
function revealingSelectors(parent) {
  try {
    const shows = parent instanceof CSSStyleRule && (parent.style.display || parent.style.visibility);
    const own = shows ? parent.selectorText.split(/,(?![^(]*\))/).filter((selector) => /:hover[ >+~]/.test(selector)) : [];
    return [...own, ...('cssRules' in parent ? [.../** @type {CSSRuleList} */ (parent.cssRules)].flatMap(revealingSelectors) : [])];
  } catch {
    return []; // a sheet from another origin cannot be read
  }
}

/**
 * Reports the hover without which a style sheet would hide the pressed element.
 * @param {Element} el
 */
function reportHover(el) {
  for (const selector of [...document.styleSheets].flatMap(revealingSelectors)) {
    if (!CSS.supports(`selector(${selector})`) || selector.includes('&')) continue;
    const shown = el.closest(selector);
    // A label that unfolds inside a control does not hide the control.
    if (!shown || shown.parentElement?.closest('a, button')) continue;
    const host = shown.parentElement?.closest(selector.slice(0, selector.lastIndexOf(':hover')) || '*');
    for (const part of host?.querySelectorAll('*') ?? []) {
      const box = part.getBoundingClientRect();
      const on = box.width > 0 && !shown.contains(part) && !part.contains(shown) && controlUnder({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
      if (on && on.now) return report({ action: 'hover' }, on);
    }
  }
}

/** @param {PointerEvent} event */
function onPress({ isTrusted, target, button, clientX: x, clientY: y }) {
  const on = controlUnder({ x, y });
  if (isTrusted && on.now && target instanceof Element) reportHover(target);
  const onScrollbar = x >= document.documentElement.clientWidth;
  pressed = isTrusted && button === 0 && !onScrollbar ? { x, y, on, inText: on.now?.editable === true } : null;
}

/** @param {MouseEvent} event */
function onRelease({ type, target, clientX: x, clientY: y }) {
  const from = pressed;
  pressed = null;
  if (!from || from.inText) return;
  const start = { x: Math.round(from.x), y: Math.round(from.y) };
  if (Math.hypot(x - from.x, y - from.y) < MIN_DRAG) {
    if (target instanceof Element && target.closest('canvas, svg') && !('now' in from.on)) report({ action: 'click', ...start });
  } else if (type === 'drop' || getSelection()?.isCollapsed) {
    report({ action: 'drag', ...start, to_x: Math.round(x), to_y: Math.round(y) }, from.on, controlUnder({ x, y }));
  }
}

Reflect.get(globalThis, 'forge').watched = true;
addEventListener('dblclick', ({ isTrusted, clientX: x, clientY: y }) => isTrusted && report({ action: 'click', clicks: 2 }, controlUnder({ x, y })), true);
addEventListener('keydown', onKey, true);
addEventListener('pointerdown', onPress, true);
addEventListener('pointerup', onRelease, true);
addEventListener('drop', onRelease, true);
