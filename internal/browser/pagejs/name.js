// Accessible names, in the order of precedence that browsers use.
import { once } from './cache.js';
import { isEditable, roleOf } from './role.js';
import { fold, separatorFor, textOf } from './text.js';
import { childrenOf, isTag, lookOf } from './tree.js';

// What these hold is a value or a list of choices, not a name.
const NOT_NAMED_BY_CONTENT = new Set(['combobox', 'listbox', 'searchbox', 'slider', 'spinbutton', 'textbox']);

const FIELD = 'select, textarea, input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image])';
const MAX_CAPTION = 80;

/**
 * @param {Element} root
 * @returns {Map<Element, HTMLLabelElement[]>}
 */
function readLabels(root) {
  const labels = new Map();
  for (const label of /** @type {ParentNode} */ (root.getRootNode()).querySelectorAll('label')) {
    if (label.control) labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
  }
  return labels;
}

/**
 * The labels property would search the whole tree again for each control.
 * @param {Element} el
 * @returns {HTMLLabelElement[]}
 */
export function labelsOf(el) {
  const first = /** @type {ParentNode} */ (el.getRootNode()).firstElementChild;
  return (first && once(readLabels, first).get(el)) ?? [];
}

/**
 * @param {Element} el
 * @param {Element} named The control being named, which its label may hold.
 * @returns {string}
 */
function spokenContent(el, named) {
  let text = '';
  for (const child of childrenOf(el)) {
    if (child instanceof Text) text += child.data;
    else if (child instanceof Element && child !== named) text += spokenPart(child, named);
  }
  return text;
}

/**
 * @param {Element} el
 * @param {Element} named
 * @returns {string}
 */
function spokenPart(el, named) {
  if (el.localName === 'title' && el instanceof SVGElement) return ` ${el.textContent} `;
  const look = lookOf(el);
  if (look.display === 'none' || !look.visible || el.ariaHidden === 'true') return '';
  if (el.matches('br, input, select, textarea, style, desc, [role=tooltip], [role=timer]')) return ' ';
  const label = fold(el.ariaLabel) || (el.localName === 'img' && fold(el.getAttribute('alt') ?? el.getAttribute('title')));
  if (label) return ` ${label} `;
  const separator = separatorFor(look.display);
  return separator + spokenContent(el, named) + separator;
}

/**
 * @param {Element} el
 * @param {string} attribute A list of ids, such as aria-labelledby.
 * @returns {string} The text of the elements that it names.
 */
export function referredText(el, attribute) {
  const ids = el.getAttribute(attribute);
  if (!ids) return '';
  const root = el.getRootNode();
  if (!(root instanceof Document || root instanceof ShadowRoot)) return '';
  const parts = ids.trim().split(/\s+/).map((id) => root.getElementById(id));
  return fold(parts.map((part) => (part ? fold(part.ariaLabel) || spokenContent(part, el) : '')).join(' '));
}

/**
 * @param {Element} el
 * @returns {string} The name that its own markup gives it.
 */
function nativeName(el) {
  if (isTag(el, 'input')) {
    if (el.type === 'image') return el.alt || el.value;
    if (el.type === 'submit' || el.type === 'reset') return el.getAttribute('value') ?? (el.type === 'reset' ? 'Reset' : 'Submit');
    return el.type === 'button' ? el.value : '';
  }
  if (isTag(el, 'img')) return el.alt;
  return NOT_NAMED_BY_CONTENT.has(roleOf(el)) ? '' : spokenContent(el, el);
}

/**
 * @param {Element} el
 * @returns {string} The words that its style sheet puts in it.
 */
function generatedText(el) {
  const parts = ['::before', '::after'].map((part) => /^"(.*)"$/.exec(getComputedStyle(el, part).content)?.[1] ?? '');
  return fold(parts.join(' '));
}

/**
 * An icon often unfolds its label under the pointer, and is the same control then.
 * @param {Element} el
 * @returns {string} The hidden words of a link or a button that shows none.
 */
export function foldedLabel(el) {
  if (!['link', 'button'].includes(roleOf(el)) || textOf(el)) return '';
  const spans = [...el.querySelectorAll(':scope > span:not([role])')];
  return fold(spans.map((span) => span.textContent).join(' '));
}

/**
 * @param {Element} field
 * @param {'previousSibling' | 'nextSibling'} side
 * @returns {string} The words beside it on that side, short of the next field.
 */
function wordsBeside(field, side) {
  for (let node = field[side]; node; node = node[side]) {
    if (node instanceof Element && (node.matches(FIELD) || node.querySelector(FIELD))) break;
    // Other elements, such as a message or a counter, come and go.
    const isCaption = node instanceof Element && node.matches('label, b, strong, th, td') && !(isTag(node, 'label') && node.control);
    const words = node instanceof Text ? fold(node.data) : isCaption ? textOf(/** @type {Element} */ (node)) : '';
    if (/\p{L}/u.test(words)) return words.length <= MAX_CAPTION ? words.replace(/\s*:$/, '') : '';
  }
  return '';
}

/**
 * Many apps tie no label to a field. It is then called what a person would take
 * for its label or, failing that, what its author calls it.
 * @param {Element} field
 * @returns {string}
 */
function captionOf(field) {
  const isBox = field.matches('[type=checkbox], [type=radio]');
  const cell = field.parentElement;
  // In a row of several cells, the one before is data and not a caption.
  const captioned = !isBox && cell?.matches('td:nth-child(2)') && (cell.parentElement?.querySelectorAll(FIELD).length ?? 0) === 1;
  return (
    wordsBeside(field, isBox ? 'nextSibling' : 'previousSibling') ||
    (cell && captioned ? wordsBeside(cell, 'previousSibling') : '') ||
    fold(field.getAttribute('name') || (/\d/.test(field.id) ? '' : field.id) || (isBox ? '' : field.classList[0]))
  );
}

/**
 * @param {Element} el
 * @returns {string}
 */
function readName(el) {
  const labels = labelsOf(el);
  return (
    referredText(el, 'aria-labelledby') ||
    fold(el.ariaLabel) ||
    (labels.length > 0 && fold(labels.map((label) => spokenContent(label, el)).join(' '))) ||
    fold(nativeName(el)) ||
    foldedLabel(el) ||
    fold(el.getAttribute('title')) ||
    fold(el.getAttribute('placeholder') ?? el.ariaPlaceholder) ||
    (el.matches(FIELD) ? captionOf(el) : isEditable(el) ? '' : textOf(el) || generatedText(el))
  );
}

/**
 * @param {Element} el
 * @returns {string} Its accessible name, else its text.
 */
export function nameOf(el) {
  return once(readName, el);
}
