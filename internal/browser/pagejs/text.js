// Rendered text. Unlike innerText, it crosses shadow roots and ignores
// text-transform, so that a change of style is no change of text.
import { once } from './cache.js';
import { childrenOf, lookOf } from './tree.js';

const WORDLESS = new Set(['script', 'style', 'noscript', 'select', 'textarea', 'iframe', 'canvas', 'video', 'audio', 'title', 'desc', 'defs']);

// Two noncharacters bracket the text of timers and tooltips, which comes and
// goes by itself and so is no part of an identity.
const ASIDE_MARKS = /[\uFDD0\uFDD1]/g;
const ASIDES = /\uFDD0[^\uFDD1]*\uFDD1/g;
// Most texts need no change, and finding that out is quicker than replacing each space with itself.
const UNFOLDED = /[^\S ]| {2}|[\uFDD0\uFDD1]/;

/**
 * @param {string | null | undefined} text
 * @returns {string}
 */
export function fold(text) {
  if (!text) return '';
  const trimmed = text.trim();
  return UNFOLDED.test(trimmed) ? trimmed.replace(/\s+/g, ' ') : trimmed;
}

/**
 * @param {string} text
 * @param {number} limit
 * @returns {string} At most limit characters. The last marks a cut, beside which redaction looks for half a secret.
 */
export function cutShort(text, limit) {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/**
 * @param {string} display
 * @returns {string} What sets a box of this kind apart from its neighbours.
 */
export function separatorFor(display) {
  if (display === 'inline' || display === 'contents') return '';
  return display === 'table-cell' || display.startsWith('inline') ? ' ' : '\n';
}

/**
 * @param {Element} el
 * @returns {string}
 */
function readText(el) {
  const tag = el.localName;
  if (tag === 'br') return '\n';
  if (WORDLESS.has(tag)) return ' ';
  const look = lookOf(el);
  if (look.display === 'none') return '';
  let text = '';
  const children = childrenOf(el);
  for (let i = 0; i < children.length; i++) {
    const child = children[i];
    if (child instanceof Element) {
      text += once(readText, child);
    } else if (look.visible && child instanceof Text) {
      const data = child.data;
      text += UNFOLDED.test(data) ? data.replace(/[\s\uFDD0\uFDD1]+/g, ' ') : data;
    }
  }
  const role = el.getAttribute('role');
  if (role === 'timer' || role === 'tooltip') text = `\uFDD0${text.replace(ASIDE_MARKS, '')}\uFDD1`;
  const separator = separatorFor(look.display);
  return separator + text + separator;
}

/**
 * @param {Element} el
 * @returns {string}
 */
function readFolded(el) {
  const text = once(readText, el);
  return fold(text.includes('\uFDD0') ? text.replace(ASIDES, '') : text);
}

/**
 * @param {Element} el
 * @returns {string} Its text on one line, without timers and tooltips.
 */
export function textOf(el) {
  return once(readFolded, el);
}

/** @returns {string} The document's text, a block a line. */
export function pageText() {
  const root = document.body ?? document.documentElement;
  return root ? tidyText(untidyText(root)) : '';
}

/**
 * @param {Element} el
 * @returns {string} Its part of the document's text, to be joined with others and tidied.
 */
export function untidyText(el) {
  return once(readText, el);
}

/**
 * @param {string} text
 * @returns {string}
 */
export function tidyText(text) {
  return text.replace(ASIDE_MARKS, '').replace(/ {2,}/g, ' ').replace(/ ?\n\s*/g, '\n').trim();
}
