// Finds where to put the pointer, and what is in the way.
import { controlAt, surfaceOf } from '../../internal/browser/pagejs/control.js';
import { labelsOf } from '../../internal/browser/pagejs/name.js';
import { dialogOf } from '../../internal/browser/pagejs/subject.js';
import { boxOf, elementAt, isWithin, nearest, parentOf } from '../../internal/browser/pagejs/tree.js';

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{point?: Point, cover?: Element, inner?: Element}} Approach */

// Fractions of a box's sides, from the middle outwards.
const SPREAD = [0.5, 0.25, 0.75, 0.08, 0.92];

/**
 * @param {Element | null} hit
 * @param {Element} el
 * @returns {boolean} Whether a pointer on hit is on el or on its label.
 */
export function reaches(hit, el) {
  return isWithin(hit, el) || (labelsOf(el).some((label) => isWithin(hit, label)) && controlAt(hit) === el);
}

/**
 * @param {Element} el
 * @returns {Element | null} The nearest ancestor that may clip it.
 */
function clipperOf(el) {
  const position = getComputedStyle(el).position;
  if (position === 'fixed') return null;
  return nearest(parentOf(el), (node) => node !== document.body && node !== document.documentElement && getComputedStyle(node).overflow !== 'visible');
}

/**
 * @param {Point} point
 * @param {Element} el
 * @returns {boolean} Whether that part of el is scrolled out of sight.
 */
export function isOutOfSight({ x, y }, el) {
  if (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight) return true;
  for (let clipper = clipperOf(el); clipper; clipper = clipperOf(clipper)) {
    const box = clipper.getBoundingClientRect();
    if (x < box.left || x >= box.right || y < box.top || y >= box.bottom) return true;
  }
  return false;
}

/**
 * @param {Element} surface
 * @returns {Generator<Point>} Points on its part of the viewport, the best first.
 */
function* pointsOn(surface) {
  // A link that wraps has a box for each line, and nothing between them.
  const lines = [...surface.getClientRects()].filter((box) => box.width > 0 && box.height > 0);
  const whole = boxOf(surface);
  for (const box of lines.length ? lines.slice(0, 4) : whole ? [whole] : []) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) continue;
    for (const down of SPREAD) for (const across of SPREAD) yield { x: left + width * across, y: top + height * down };
  }
}

/**
 * @param {Element} el
 * @returns {Approach} A point that reaches it without scrolling, or else what is
 * in the way. With inner, every such point is on a control nested in it.
 */
export function approach(el) {
  /** @type {Approach} */
  let best = {};
  for (const surface of new Set([surfaceOf(el) ?? el, ...labelsOf(el)])) {
    for (const point of pointsOn(surface)) {
      const hit = elementAt(point.x, point.y);
      if (reaches(hit, el)) {
        const control = controlAt(hit);
        if (!control || control === el || !isWithin(control, el)) return { point };
        if (!best.inner) best = { point, inner: control };
      } else if (hit && !best.point && !isOutOfSight(point, surface)) {
        best = { point, cover: hit };
      }
    }
  }
  return best;
}

/**
 * Scrolls until the element can be reached, trying each alignment in turn, since
 * a sticky bar covers only one end of the viewport.
 * @param {Element} el
 * @param {(el: Element) => Approach} look
 * @returns {Approach & {scrolled: boolean}}
 */
export function bringIntoReach(el, look) {
  let found = look(el);
  let scrolled = false;
  for (const block of /** @type {const} */ (['center', 'end', 'start'])) {
    if (found.point && !found.cover) break;
    (surfaceOf(el) ?? el).scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    scrolled = true;
    const next = look(el);
    if (next.point) found = next;
  }
  return { ...found, scrolled };
}

/**
 * @param {Element} cover
 * @param {Element} field
 * @returns {boolean} Whether it is part of the field's look, such as a floating
 * placeholder, and no obstacle to the keyboard.
 */
export function decorates(cover, field) {
  if (field.localName === 'select' && field.getBoundingClientRect().height <= 2) {
    // It has shrunk to a dot, under the widget that stands in for it.
    const widget = [field.nextElementSibling, field.previousElementSibling].some((el) => el && isWithin(cover, el));
    return dialogOf(cover) === dialogOf(field) && (widget || cover === parentOf(field));
  }
  const frame = parentOf(parentOf(field) ?? field);
  if (!frame || frame === document.documentElement || !isWithin(cover, frame) || (controlAt(cover) ?? field) !== field) return false;
  return cover.getBoundingClientRect().height <= 2.5 * field.getBoundingClientRect().height;
}

/**
 * @param {Element} owner An iframe.
 * @returns {Point & {scaleX: number, scaleY: number}} Where its document's origin lies in this one.
 */
export function frameOrigin(owner) {
  const box = owner.getBoundingClientRect();
  const style = getComputedStyle(owner);
  const html = /** @type {HTMLElement} */ (owner);
  const [scaleX, scaleY] = [box.width / html.offsetWidth || 1, box.height / html.offsetHeight || 1];
  return {
    x: box.left + (owner.clientLeft + parseFloat(style.paddingLeft)) * scaleX,
    y: box.top + (owner.clientTop + parseFloat(style.paddingTop)) * scaleY,
    scaleX,
    scaleY,
  };
}
