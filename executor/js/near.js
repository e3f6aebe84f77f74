// Cuts a document that does not fit in an observation down to what is near the viewport.
import { surfaceOf } from '../../internal/browser/pagejs/control.js';
import { dialogOf } from '../../internal/browser/pagejs/subject.js';
import { pageText, tidyText, untidyText } from '../../internal/browser/pagejs/text.js';
import { boxOf, childrenOf, lookOf } from '../../internal/browser/pagejs/tree.js';

/** @typedef {{left: number, top: number, right: number, bottom: number}} Sides */
/** @typedef {{text: string, distance: number}} Passage */

// Text is kept or cut in passages of about this many characters.
const PASSAGE = 2000;
// The start of a text says what the page is, and holds its notices, so this share always stays.
const OPENING_SHARE = 0.1;
const GAP = '\n…\n';

/** @type {Sides | null} The tab's viewport, in the coordinates of a document in a frame. */
let tabView = null;

/** @param {Sides} view */
export function setTabView(view) {
  tabView = view;
}

/** @returns {(box: Sides) => number} How far a box is from the part of this document that is on screen, or nearest to it. */
function distanceFromView() {
  const view = tabView ?? { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const [left, right] = [view.left, view.right].map((x) => Math.min(Math.max(x, 0), innerWidth));
  const [top, bottom] = [view.top, view.bottom].map((y) => Math.min(Math.max(y, 0), innerHeight));
  return (box) => Math.max(left - box.right, box.left - right, 0) + Math.max(top - box.bottom, box.top - bottom, 0);
}

/**
 * @param {Element[]} controls
 * @param {number} limit
 * @returns {Element[]} The nearest, in their order.
 */
export function nearestControls(controls, limit) {
  if (controls.length <= limit) return controls;
  const distanceOf = distanceFromView();
  // Of those on screen, a dialog's lie over the others.
  const distances = controls.map((el) => distanceOf(boxOf(surfaceOf(el) ?? el) ?? el.getBoundingClientRect()) || (dialogOf(el) ? -1 : 0));
  const sorted = Float64Array.from(distances).sort();
  const farthest = sorted[limit - 1];
  let ties = limit - sorted.indexOf(farthest);
  return controls.filter((_, i) => distances[i] < farthest || (distances[i] === farthest && ties-- > 0));
}

/**
 * @param {Element} root
 * @returns {Passage[]} Its text, in order.
 */
function passagesIn(root) {
  const distanceOf = distanceFromView();
  const range = document.createRange();
  /** @type {Passage[]} */
  const passages = [];
  const addText = (/** @type {Text} */ node) => {
    const text = node.data.replace(/\s+/g, ' ');
    if (text === ' ') return void passages.push({ text, distance: passages.at(-1)?.distance ?? 0 });
    range.selectNode(node);
    const { left, right, top, height } = range.getBoundingClientRect();
    // A long node is taken to fill its box evenly, since measuring each part would take seconds.
    for (let start = 0, end; start < text.length; start = end) {
      end = start + PASSAGE + Math.max(text.slice(start + PASSAGE, start + 2 * PASSAGE).indexOf(' '), 0);
      const box = { left, right, top: top + (height * start) / text.length, bottom: top + height * Math.min(end / text.length, 1) };
      passages.push({ text: text.slice(start, end), distance: distanceOf(box) });
    }
  };
  const visit = (/** @type {Element} */ el) => {
    const text = untidyText(el);
    if (text.length <= PASSAGE && lookOf(el).display !== 'contents') {
      if (text) passages.push({ text, distance: distanceOf(el.getBoundingClientRect()) });
      return;
    }
    const edge = { text: text.startsWith('\n') ? '\n' : '', distance: -1 };
    passages.push(edge);
    for (const child of childrenOf(el)) {
      if (child instanceof Element) visit(child);
      else if (child instanceof Text && lookOf(el).visible) addText(child);
    }
    passages.push(edge);
  };
  visit(root);
  return passages;
}

/**
 * @param {number} limit
 * @returns {{text: string, cut: boolean}} The document's text, with a line of "…" for each part that is cut.
 */
export function nearestText(limit) {
  const whole = pageText();
  if (whole.length <= limit) return { text: whole, cut: false };
  const passages = passagesIn(document.body ?? document.documentElement);
  for (let i = 0, length = 0; i < passages.length && length < limit * OPENING_SHARE; i++) {
    length += passages[i].text.length;
    passages[i].distance = -1;
  }
  /** @type {Set<Passage>} */
  const kept = new Set();
  let room = limit;
  for (const passage of passages.toSorted((a, b) => a.distance - b.distance)) {
    room -= passage.text.length + (passage.text.trim() ? GAP.length : 0);
    if (room < GAP.length) break;
    kept.add(passage);
  }
  let [text, inGap] = ['', false];
  for (const passage of passages) {
    if (!passage.text.trim()) {
      if (!inGap) text += passage.text;
    } else if (kept.has(passage)) {
      [text, inGap] = [text + passage.text, false];
    } else if (!inGap) {
      [text, inGap] = [text + GAP, true];
    }
  }
  return { text: tidyText(text).toWellFormed(), cut: true };
}
