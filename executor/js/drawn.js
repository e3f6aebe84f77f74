// Says what text a document draws, and where parts of it are. The page gives its
// text and is given back only offsets, so it never learns what is looked for.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { separatorFor } from '../../internal/browser/pagejs/text.js';
import { boxOf, childrenOf, lookOf } from '../../internal/browser/pagejs/tree.js';

/** @typedef {{start: number, text: string, node: Text | Element | null}} DrawnPart Without a node, its place is unknown. */

/** @type {DrawnPart[]} The parts of the last drawnText, in order. */
let drawnParts = [];

/**
 * @param {Element} el
 * @returns {string} The `content` that style sheets draw on it and within it. No observation holds that.
 */
export function styleSheetText(el = document.documentElement) {
  if (!el || lookOf(el).display === 'none') return '';
  const pseudos = lookOf(el).display === 'list-item' ? ['::marker', '::before', '::after'] : ['::before', '::after'];
  const own = pseudos.map((pseudo) => getComputedStyle(el, pseudo).content).filter((text) => text.includes('"'));
  const within = [...childrenOf(el)].filter((child) => child instanceof Element).map((child) => styleSheetText(child));
  return [...own, ...within].join('');
}

/**
 * @param {Element} el
 * @returns {string[]} What it may draw that is in no text node.
 */
function drawnByElement(el) {
  const texts = [];
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) {
    const shown = !['password', 'checkbox', 'radio'].includes(el.type);
    texts.push(el.value ? (shown ? el.value : '') : el.placeholder);
  } else if (el instanceof HTMLSelectElement) {
    texts.push(...[...el.options].map((option) => option.label));
  } else if (el instanceof HTMLImageElement && !el.naturalWidth) {
    texts.push(el.alt);
  }
  return texts.filter(Boolean);
}

/** @returns {string} The document's text, and after it that of its fields and style sheets. */
export function drawnText() {
  let all = '';
  /** @type {[Element, string][]} */
  const ofElements = [];
  const add = (/** @type {DrawnPart['node']} */ node, /** @type {string} */ text) => {
    drawnParts.push({ start: all.length, text, node });
    all += text;
  };
  const visit = (/** @type {Element} */ el) => {
    const look = lookOf(el);
    if (look.display === 'none') return;
    const separator = el.localName === 'br' ? '\n' : separatorFor(look.display);
    all += separator;
    for (const text of look.visible ? drawnByElement(el) : []) ofElements.push([el, text]);
    for (const child of childrenOf(el)) {
      if (child instanceof Element) visit(child);
      else if (look.visible && child instanceof Text) add(child, child.data);
    }
    all += separator;
  };
  drawnParts = [];
  if (document.documentElement) inOnePass(() => visit(document.documentElement));
  for (const [el, text] of ofElements) add(el, `\n${text}`);
  add(null, `\n${inOnePass(styleSheetText)}`);
  return all;
}

/**
 * @param {DrawnPart} part
 * @param {number} start
 * @param {number} end
 * @returns {DOMRect[] | null} Null if there is no telling.
 */
function rectsOfPart({ node, text, start: offset }, start, end) {
  if (!node?.isConnected) return null;
  if (node instanceof Element) {
    // The browser draws an open list outside the document.
    if (node instanceof HTMLSelectElement && node.matches(':open')) return null;
    const box = boxOf(node);
    return box ? [box] : [];
  }
  if (node.data !== text) return null;
  const range = document.createRange();
  range.setStart(node, Math.max(start - offset, 0));
  range.setEnd(node, Math.min(end - offset, text.length));
  return [...range.getClientRects()];
}

/**
 * @param {[number, number][]} ranges Offsets into the last drawnText.
 * @returns {object} As the Go type Located expects.
 */
export function drawnBoxes(ranges) {
  const found = inOnePass(() => ranges.flatMap(([start, end]) => drawnParts
    .filter((part) => part.start < end && start < part.start + part.text.length)
    .map((part) => rectsOfPart(part, start, end))));
  drawnParts = [];
  const boxes = found.flatMap((rects) => rects ?? [])
    .filter((box) => box.width > 0 && box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth)
    .map(({ x, y, width, height }) => ({ x, y, width, height }));
  const view = { x: visualViewport?.offsetLeft ?? 0, y: visualViewport?.offsetTop ?? 0, zoom: visualViewport?.scale ?? 1 };
  return { boxes, view, lost: found.includes(null) };
}
