// Making new nodes look like the page's own.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { controlsIn } from '../../internal/browser/pagejs/control.js';
import { roleOf } from '../../internal/browser/pagejs/role.js';
import { textOf } from '../../internal/browser/pagejs/text.js';
import { nearest } from '../../internal/browser/pagejs/tree.js';
import { mainArea } from './anchor.js';
import { hidden, markOwned, ownerOf } from './own.js';
import { styled } from './sheet.js';

const LOOKS = ['color', 'background-color', 'background-image', 'border-top', 'border-right', 'border-bottom', 'border-left',
  'border-radius', 'box-shadow', 'padding', 'font-family', 'font-size', 'font-weight', 'line-height', 'text-decoration-line',
  'text-transform', 'letter-spacing', 'cursor'];

// What identifies the original, or would make the page's scripts adopt the copy.
const NOT_COPIED = /^(id|name|value|for|title|target|download|ping|accesskey|autofocus|popovertarget|command.*|form.*|on.+|hx-.+|x-.+|wire:.+|aria-(?!hidden).+|data-(test.*|cy|qa|id|reactid|action|controller|hx-.+|turbo.*|method|confirm))$/;

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} [styles]
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, styles = {}, ...children) {
  const el = document.createElement(tag);
  el.append(...children);
  return styled(el, styles);
}

/**
 * @param {HTMLElement} model
 * @returns {HTMLElement} A copy that has the model's classes and none of its behaviour.
 */
export function inertCopy(model) {
  const copy = /** @type {HTMLElement} */ (model.cloneNode(true));
  for (const el of copy.querySelectorAll('script, iframe, object, embed, video, audio, dialog, input[type=hidden]')) el.remove();
  for (const el of [copy, ...copy.querySelectorAll('*')]) {
    for (const name of el.getAttributeNames()) {
      const names = name === 'aria-label' || name === 'title' || (name === 'value' && el instanceof HTMLInputElement);
      if (NOT_COPIED.test(name) && !names) el.removeAttribute(name);
    }
  }
  const away = hidden.get(model);
  if (away) {
    copy.style.removeProperty('display');
    if (away.display) copy.style.display = away.display;
  }
  return copy;
}

/**
 * Makes up for the rules that reach the model by its id or its place.
 * @param {HTMLElement} copy It must be in the page.
 * @param {Element} model
 */
export function matchLook(copy, model) {
  const [have, want] = [getComputedStyle(copy), getComputedStyle(model)];
  const missing = LOOKS.filter((name) => have.getPropertyValue(name) !== want.getPropertyValue(name));
  styled(copy, Object.fromEntries(missing.map((name) => [name, want.getPropertyValue(name)])));
  // Otherwise it would lie on top of the model.
  if (['absolute', 'fixed'].includes(have.position)) styled(copy, { position: 'static', transform: 'none' });
}

/**
 * @param {(el: Element) => unknown} test
 * @returns {HTMLElement[]} The page's own controls that pass, those in its main area first.
 */
export function models(test) {
  const all = inOnePass(() => controlsIn().filter((el) => test(el) && !ownerOf(el)).filter((el) => el instanceof HTMLElement));
  return all.sort((a, b) => Number(mainArea().contains(b)) - Number(mainArea().contains(a)));
}

/**
 * @param {string} colour
 * @returns {number} How far it is from grey, from 0 to 255.
 */
function saturation(colour) {
  const [r = 0, g = 0, b = 0, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
  return (Math.max(r, g, b) - Math.min(r, g, b)) * alpha * (colour.startsWith('rgb') ? 1 : 0);
}

/** @returns {HTMLElement[]} The page's text buttons, from the plainest to the most vivid. */
function buttons() {
  /** @param {Element} el */
  const loudness = (el) => saturation(getComputedStyle(el).backgroundColor) + saturation(getComputedStyle(el).color) / 4;
  const all = models((el) => el.matches('button:enabled, input:is([type=submit], [type=button]):enabled') &&
    (textOf(el).length > 2 || el instanceof HTMLInputElement) && parseFloat(getComputedStyle(el).paddingLeft) > 3);
  const inMain = all.filter((el) => mainArea().contains(el));
  return (inMain.length ? inMain : all).sort((a, b) => loudness(a) - loudness(b));
}

/** @returns {string} The page's main colour. */
export function accent() {
  const colours = models((el) => ['button', 'link'].includes(roleOf(el))).slice(0, 40)
    .flatMap((el) => [getComputedStyle(el).backgroundColor, getComputedStyle(el).color]);
  // Red warns, and is seldom the brand's.
  return colours.find((colour) => saturation(colour) > 35 && !/^rgb\((1[6-9]\d|2\d\d), \d\d?,/.test(colour)) ?? 'rgb(37, 99, 180)';
}

/** @returns {string} A colour for text on the main colour. */
export function onAccent() {
  const [r = 0, g = 0, b = 0] = (accent().match(/[\d.]+/g) ?? []).map(Number);
  return 0.3 * r + 0.59 * g + 0.11 * b > 150 ? 'black' : 'white';
}

/**
 * @param {Element} el
 * @returns {string} The colour that is behind it.
 */
export function backgroundBehind(el) {
  const solid = nearest(el, (node) => /^(?!rgba|transparent)/.test(getComputedStyle(node).backgroundColor));
  return solid ? getComputedStyle(solid).backgroundColor : 'Canvas';
}

/**
 * Styles a control as the page's main button.
 * @param {HTMLElement} el
 */
export function makeLoud(el) {
  const style = getComputedStyle(el);
  styled(el, { 'background-color': accent(), 'border-color': accent(), color: onAccent(), 'font-weight': '600',
    'text-decoration-line': 'none' });
  if (parseFloat(style.paddingLeft) < 4) styled(el, { padding: '.2em .7em', 'border-radius': '4px' });
}

/**
 * @param {HTMLElement} control
 * @param {string} label
 */
export function setLabel(control, label) {
  control.removeAttribute('aria-label');
  control.removeAttribute('title');
  if (control instanceof HTMLInputElement) {
    if (control.type === 'image') control.type = 'button';
    control.value = label;
  } else {
    control.textContent = label;
  }
}

/**
 * @param {import('./own.js').Own} own
 * @param {string} label
 * @param {boolean} [main] Whether it is to look like the page's main button.
 * @returns {HTMLElement} A button in the page's style.
 */
export function newButton(own, label, main = false) {
  const model = buttons().at(main ? -1 : 0);
  const button = make('button', { font: 'inherit', padding: '.4em .9em', 'border-radius': '4px', cursor: 'pointer',
    color: 'inherit', background: 'none', border: '1px solid color-mix(in srgb, currentColor 35%, transparent)' }, label);
  button.type = 'button';
  if (model) {
    const style = getComputedStyle(model);
    styled(button, Object.fromEntries(LOOKS.map((name) => [name, style.getPropertyValue(name)])));
  }
  styled(button, { width: 'auto', height: 'auto', margin: '0', position: 'static' });
  if (own.edit.role === 'link') button.role = 'link';
  return markOwned(button, own);
}

/**
 * @param {import('./edit.js').Edit} edit
 * @param {...(Node | string)} children
 * @returns {HTMLElement} A block with no frame of its own.
 */
export function newBlock(edit, ...children) {
  return markOwned(make('div', { margin: '.75em 0', clear: 'both', 'grid-column': '1 / -1', 'flex-basis': 'auto',
    'text-align': 'start', 'white-space': 'normal', 'overflow-wrap': 'anywhere' }, ...children), { edit });
}

/**
 * @param {import('./edit.js').Edit} edit
 * @param {...(Node | string)} children
 * @returns {HTMLElement} A framed block, in one of several styles.
 */
export function newPanel(edit, ...children) {
  const tint = `color-mix(in srgb, ${accent()} 9%, transparent)`;
  /** @type {Record<string, string>[]} */
  const frames = [
    { background: tint, 'border-left': `4px solid ${accent()}` },
    { background: tint, border: `1px solid color-mix(in srgb, ${accent()} 35%, transparent)`, 'border-radius': '6px' },
    { border: '1px solid color-mix(in srgb, currentColor 20%, transparent)', 'border-radius': '6px' },
    { background: 'color-mix(in srgb, currentColor 6%, transparent)', 'border-radius': '4px' },
  ];
  return styled(newBlock(edit, ...children), { padding: '.65em .9em', ...frames[edit.amount % frames.length] });
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
export function smallPrint(text) {
  return make('div', { 'font-size': '.875em', opacity: '.8', margin: '.3em 0' }, text);
}
