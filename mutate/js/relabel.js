// Renaming a control where its name comes from, so that it reads the same to the
// eye and to a screen reader. Text nodes are changed and never replaced, since a
// framework may hold on to them.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { controlsIn } from '../../internal/browser/pagejs/control.js';
import { labelsOf, nameOf } from '../../internal/browser/pagejs/name.js';
import { fold } from '../../internal/browser/pagejs/text.js';
import { childrenOf } from '../../internal/browser/pagejs/tree.js';
import { namesOf, noteRenamed, ownerOf } from './own.js';

/**
 * @param {Element} el
 * @returns {Text[]}
 */
function wordsIn(el) {
  return childrenOf(el).flatMap((node) => {
    if (node instanceof Text) return node.data.trim() ? [node] : [];
    return node instanceof Element && !node.matches('select, textarea, svg, style, [aria-hidden=true]') ? wordsIn(node) : [];
  });
}

/**
 * Changes the visible text as the name changes, though the name may say more.
 * @param {Text[]} texts
 * @param {string} from
 * @param {string} to
 */
function reword(texts, from, to) {
  const [first, last] = [texts[0], texts[texts.length - 1]];
  const whole = texts.find((text) => fold(text.data) === from);
  const [verb] = from.split(' ');
  if (whole) whole.data = whole.data.replace(/\S(.*\S)?/s, () => to);
  else if (to.startsWith(from)) last.data = last.data.trimEnd() + to.slice(from.length);
  else if (to.endsWith(from)) first.data = to.slice(0, -from.length) + first.data.trimStart();
  else if (to.endsWith(from.slice(verb.length))) first.data = first.data.replace(verb,
    () => to.slice(0, to.length - from.length + verb.length));
}

/**
 * Submit buttons whose label is also the value that they send.
 * @type {WeakMap<HTMLInputElement, string>}
 */
const sentValues = new WeakMap();

/**
 * @param {HTMLInputElement} button
 * @param {string} label
 */
function setButtonValue(button, label) {
  if (!sentValues.has(button) && button.name) {
    sentValues.set(button, button.getAttribute('value') ?? 'Submit');
    button.form?.addEventListener('formdata', ({ formData }) => {
      if (formData.get(button.name) === button.value) formData.set(button.name, sentValues.get(button) ?? '');
    });
  }
  button.value = label;
}

/**
 * @param {HTMLElement} el
 * @param {string} to
 */
function rename(el, to) {
  const [from, ...earlier] = inOnePass(() => namesOf(el));
  const texts = (el.matches('input, select, textarea, [contenteditable]') ? labelsOf(el) : [el, ...labelsOf(el)]).flatMap(wordsIn);
  if (el instanceof HTMLInputElement && ['submit', 'button', 'reset'].includes(el.type)) setButtonValue(el, to);
  else if (texts.length) reword(texts, from, to);
  for (const name of ['placeholder', 'title']) if (from && fold(el.getAttribute(name)) === from) el.setAttribute(name, to);
  if (nameOf(el) !== to) {
    el.removeAttribute('aria-labelledby');
    el.ariaLabel = to;
  }
  noteRenamed(el, [from, ...earlier]);
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function relabel(edit) {
  /** @type {WeakMap<Element, string>} */
  const given = new WeakMap();
  return {
    draw(anchors) {
      const controls = edit.target ? anchors : inOnePass(() =>
        [...anchors.flatMap((block) => controlsIn(block)), ...controlsIn()].filter((el) => nameOf(el) && !ownerOf(el)).slice(0, 1));
      for (const el of controls) {
        const [name, ...earlier] = inOnePass(() => namesOf(el));
        if (!(el instanceof HTMLElement) || [name, ...earlier].includes(given.get(el) ?? '\0') || name === fold(edit.label)) continue;
        given.set(el, fold(edit.label.replace('{name}', () => name)));
        rename(el, given.get(el) ?? '');
      }
    },
  };
}
