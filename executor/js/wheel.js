// Finds what a turn of the wheel should move, and says whether anything did.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { dialogOf } from '../../internal/browser/pagejs/subject.js';
import { elementAt, focusedElement, isWithin, lookOf, nearest, parentOf } from '../../internal/browser/pagejs/tree.js';
import { afterListeners } from './listen.js';
import { isSameList } from './memory.js';
import { frameOwners } from './observe.js';
import { frameOrigin } from './pointer.js';
import { nextFrame, watch } from './settle.js';

/** @import { Point } from './pointer.js' */
/** @typedef {{point: Point, hit: Element}} Sample */

// A page that overflows by less than this, as by its margins, is not what scrolls.
const SLIGHT_OVERFLOW = 50;

/** @returns {Element} */
function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/**
 * @param {Element} el
 * @returns {boolean}
 */
function isFixed(el) {
  return lookOf(el).style.position === 'fixed';
}

/**
 * @param {Element} el
 * @param {'overflowX' | 'overflowY'} axis
 * @returns {number} How far the wheel can scroll it from end to end.
 */
function scrollRange(el, axis) {
  const range = axis === 'overflowX' ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight;
  // The body's overflow is the page's, unless the root has one of its own.
  const { documentElement: root, body } = document;
  const forPage = lookOf(root).style.overflow === 'visible' ? (body ?? root) : root;
  if (el === pageScroller()) return /hidden|clip/.test(lookOf(forPage).style[axis]) ? 0 : range;
  return el !== forPage && /auto|scroll/.test(lookOf(el).style[axis]) ? range : 0;
}

/**
 * @param {Element} el
 * @param {Point} turn
 * @returns {number} The same, on the axes of a turn.
 */
function rangeFor(el, turn) {
  return Math.max(turn.x && scrollRange(el, 'overflowX'), turn.y && scrollRange(el, 'overflowY'));
}

/**
 * @param {Element} el
 * @param {Point} turn
 * @returns {boolean} Whether it is not at that end already.
 */
function hasRoom(el, turn) {
  const { direction, flexDirection } = lookOf(el).style;
  /** @type {(by: number, at: number, range: number, reversed: boolean) => boolean} */
  const room = (by, at, range, reversed) => {
    const fromStart = reversed || at < 0 ? at + range : at;
    return by !== 0 && range > 0 && (by > 0 ? range - fromStart : fromStart) >= 1;
  };
  return room(turn.x, el.scrollLeft, scrollRange(el, 'overflowX'), direction === 'rtl') ||
    room(turn.y, el.scrollTop, scrollRange(el, 'overflowY'), flexDirection === 'column-reverse');
}

/**
 * @param {Element | null} hit
 * @param {Point} turn
 * @returns {Element[]} What a turn over it may scroll, from the inside out.
 */
function scrollChain(hit, turn) {
  const chain = [];
  for (let el = hit; el && el !== pageScroller(); el = isFixed(el) ? null : parentOf(el)) {
    if (rangeFor(el, turn) <= 0) continue;
    chain.push(el);
    if (lookOf(el).style[turn.y ? 'overscrollBehaviorY' : 'overscrollBehaviorX'] !== 'auto') return chain;
  }
  return rangeFor(pageScroller(), turn) > 0 ? [...chain, pageScroller()] : chain;
}

/**
 * @param {{x: number, y: number, width: number, height: number}} box
 * @returns {Sample[]} What is uppermost on a grid over it, from the middle outwards.
 */
function samplesIn({ x, y, width, height }) {
  const [across, down] = [[0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.12, 0.88, 0.04, 0.96], [0.5, 0.35, 0.65, 0.2, 0.8, 0.07, 0.93]];
  return down.flatMap((row) => across.flatMap((column) => {
    const point = { x: x + width * column, y: y + height * row };
    const hit = elementAt(point.x, point.y);
    return hit ? [{ point, hit }] : [];
  }));
}

/**
 * @param {Sample} sample
 * @returns {boolean} Whether it is on a sheet that shades the whole page, as behind a drawer.
 */
function isOnBackdrop({ point, hit }) {
  const layer = nearest(hit, isFixed);
  const { width, height } = hit.getBoundingClientRect();
  if (!layer || width < 0.9 * innerWidth || height < 0.9 * innerHeight) return false;
  const { backgroundColor, backdropFilter, opacity } = lookOf(hit).style;
  if (/(, |\/ )0\.\d+\)$/.test(backgroundColor) || backdropFilter !== 'none' || Number(opacity) < 1) return true;
  const hidden = (/** @type {Element} */ el) => !isWithin(el, layer) && !isWithin(layer, el);
  return !backgroundColor.endsWith(', 0)') && document.elementsFromPoint(point.x, point.y).some(hidden);
}

/**
 * @returns {{samples: Sample[], modal: boolean, inFront: (scroller: Element) => boolean}} What
 * is on screen, and whether something is not behind a modal dialog or a backdrop.
 */
function readScreen() {
  const samples = samplesIn({ x: 0, y: 0, width: innerWidth, height: innerHeight });
  const isModal = (/** @type {Element} */ el) => el.matches(':modal, [aria-modal=true]');
  const dialog = samples.map(({ hit }) => nearest(hit, isModal)).find(Boolean);
  const shaded = samples.every(({ hit }) => nearest(hit, isFixed)) && samples.some(isOnBackdrop);
  if (dialog) samples.push(...samplesIn(dialog.getBoundingClientRect()));
  const modal = shaded || Boolean(dialog);
  const box = dialog && !nearest(dialog, isFixed) && dialog.getBoundingClientRect();
  // A dialog that is not fixed to the viewport, and does not fit in it, is read by scrolling what holds it.
  const carried = box && (box.top < 0 || box.bottom > innerHeight);
  const inFront = (/** @type {Element} */ el) => {
    if (!modal || (dialog && (isWithin(el, dialog) || (carried && isWithin(dialog, el))))) return true;
    return el !== pageScroller() && nearest(el, isFixed) !== null;
  };
  return { samples, modal, inFront };
}

/**
 * @param {Element} el
 * @param {Point} point One that is on it.
 * @returns {boolean} Whether it is in a dialog or a drawer that has the user's attention, unlike a notice or a side bar.
 */
function isInOpenPanel(el, point) {
  const dialog = dialogOf(el) ?? nearest(el, (node) => node.matches(':popover-open'));
  const panel = dialog ?? nearest(el, isFixed);
  if (!panel) return false;
  const { width, height } = panel.getBoundingClientRect();
  const [tall, focused] = [height >= innerHeight / 2, focusedElement()];
  if (dialog) return tall || isWithin(focused, dialog) || dialog.matches(':modal, [aria-modal=true]');
  if (width >= 0.9 * innerWidth || nearest(el, (node) => node.matches('nav, [role=navigation]'))) return false;
  if (isWithin(focused, panel) && !focused?.matches('a[href]')) return true;
  // The page makes room for a side bar, while a drawer lies over its text.
  const hasText = (/** @type {Element} */ other) => [...other.childNodes].some((node) => node instanceof Text && node.data.trim());
  return tall && document.elementsFromPoint(point.x, point.y).some((other) => !isWithin(other, panel) && !isWithin(panel, other) && hasText(other));
}

/**
 * @param {Point} turn
 * @returns {object[]} Where a person would put the pointer to scroll, the best first, as the
 * Go type wheelPlace expects. A frame may turn out to have nothing to scroll.
 */
export function wheelPlaces(turn) {
  return inOnePass(() => {
    const { samples, modal, inFront } = readScreen();
    const frames = new Map([...frameOwners].map(([frame, owner]) => [owner, frame]));
    /** @type {Map<Element, {point: Point, rank: number, count: number}>} */
    const found = new Map();
    for (const [i, { point, hit }] of samples.entries()) {
      const scroller = scrollChain(hit, turn)[0];
      for (const el of [frames.has(hit) ? hit : undefined, scroller]) {
        if (!el || !inFront(el)) continue;
        const place = found.get(el) ?? { point, rank: 0, count: 0 };
        // First an open panel, then what is in the middle, then the page, then the largest pane.
        if (el === pageScroller()) place.rank = rangeFor(el, turn) < SLIGHT_OVERFLOW ? -1 : 1;
        else if (place.rank < 3) place.rank = isInOpenPanel(el, point) ? 3 : Math.max(place.rank, i === 0 && !modal ? 2 : 0);
        place.count++;
        found.set(el, place);
      }
    }
    return [...found].sort(([, a], [, b]) => b.rank - a.rank || b.count - a.count).map(([el, { point }]) => (
      { point, isPage: el === pageScroller(), frame: frames.get(el), origin: frames.has(el) ? frameOrigin(el) : undefined }
    ));
  });
}

/** @type {Element[]} What the coming turn may scroll. */
let wheelChain = [];

/**
 * @param {Point} at
 * @param {Point} turn
 * @returns {object} What a turn there would do, as the Go type wheelPlan expects.
 */
export function planWheel(at, turn) {
  return inOnePass(() => {
    const hit = elementAt(at.x, at.y);
    const { modal, inFront } = readScreen();
    wheelChain = scrollChain(hit, turn);
    const mover = wheelChain.find((el) => hasRoom(el, turn));
    const moves = mover !== undefined && inFront(mover);
    const plan = { modal, moves, height: moves ? Math.min(mover.clientHeight, innerHeight) : 0 };
    const [frame, owner] = [...frameOwners].find(([, candidate]) => candidate === hit) ?? [];
    return { ...plan, frame, origin: owner && frameOrigin(owner) };
  });
}

/** @type {{start: number[], handled: boolean, over: AbortController}} */
let turning = { start: [], handled: false, over: new AbortController() };

/** @returns {number[]} */
function wheelPositions() {
  return wheelChain.flatMap((el) => [el.scrollLeft, el.scrollTop]);
}

/** @param {boolean} cancel Whether to keep the turn from scrolling. The page's listeners still get it. */
export function expectWheel(cancel) {
  turning.over.abort();
  turning = { start: wheelPositions(), handled: false, over: new AbortController() };
  const state = turning;
  addEventListener('wheel', (event) => {
    // A map or a list may move itself.
    const changes = watch(() => {});
    afterListeners(event, (cancelledAt) => {
      state.handled = changes.takeRecords().length > 0 || (cancelledAt instanceof Element && cancelledAt !== document.body);
      changes.disconnect();
      if (cancel) event.preventDefault();
    });
  }, { capture: true, passive: false, signal: state.over.signal });
}

/**
 * @param {number} ms How long to wait for a scroll to begin and end.
 * @param {boolean} expected Whether one should begin.
 * @returns {Promise<boolean>} Whether the turn moved anything.
 */
export async function wheelMoved(ms, expected) {
  const moved = () => turning.handled || !isSameList(wheelPositions(), turning.start);
  const deadline = performance.now() + ms;
  for (let still = 0; performance.now() < deadline && (still < 2 || (expected && !moved())); ) {
    const before = wheelPositions();
    await nextFrame(deadline - performance.now());
    still = isSameList(wheelPositions(), before) ? still + 1 : 0;
  }
  turning.over.abort();
  return moved();
}
