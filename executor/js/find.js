// Finds where texts are drawn, for the report.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { fold } from '../../internal/browser/pagejs/text.js';
import { boxOf, childrenOf } from '../../internal/browser/pagejs/tree.js';

// Text that is clipped to less than this, or smaller, cannot be read in a screenshot.
const MIN_HEIGHT = 5;

/**
 * @param {Text} node
 * @param {Element} el Its parent.
 * @returns {DOMRect} Where it is drawn, or the picture that it is the heading of.
 */
function drawnAt(node, el) {
  const range = document.createRange();
  range.selectNode(el.nextElementSibling instanceof HTMLCanvasElement ? el.nextElementSibling : node);
  return range.getBoundingClientRect();
}

// A shorter piece may as well be a button's label.
const MIN_PIECE = 40;

/**
 * Whether a node is one of the texts, or a long piece of one, or holds one.
 * @param {string[]} texts
 * @param {Text} node
 */
function isPartOf(texts, node) {
  if (texts.includes(node.data)) return true;
  const words = fold(node.data);
  return texts.some((text) => text === words
    || (Math.min(words.length, text.length) >= MIN_PIECE && (text.includes(words) || words.includes(text))));
}

/**
 * @param {string[]} texts
 * @returns {{x: number, y: number, width: number, height: number}[]}
 */
export function findTexts(texts) {
  /** @type {DOMRect[]} */
  const boxes = [];
  const visit = (/** @type {Element} */ el) => {
    for (const node of childrenOf(el)) {
      if (node instanceof Element) visit(node);
      else if (node instanceof Text && isPartOf(texts, node) && (boxOf(el)?.height ?? 0) >= MIN_HEIGHT) boxes.push(drawnAt(node, el));
    }
  };
  inOnePass(() => visit(document.documentElement));
  return boxes.filter((box) => box.height >= MIN_HEIGHT && box.right > 0)
    .map(({ x, y, width, height }) => ({ x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) }));
}
