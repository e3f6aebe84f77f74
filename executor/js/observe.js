// Reads one document for an observation.
import { inOnePass, once } from '../../internal/pagejs/cache.js';
import { controlsIn, surfaceOf } from '../../internal/pagejs/control.js';
import { pageText } from '../../internal/pagejs/text.js';
import { boxOf, elementAt, focusedElement, isWithin } from '../../internal/pagejs/tree.js';
import { fieldsOf, liveState, markedIdentity, markedState } from './identity.js';
import { recall, remember } from './memory.js';
import { decorates, frameOrigin, isOutOfSight, reaches } from './pointer.js';
import { watchedRoots } from './settle.js';

const MOST_CONTROLS = 5000;
const MOST_TEXT = 200000;
// A hit test costs as much as describing many controls.
const MOST_HIT_TESTS = 200;

/** @type {WeakMap<Element, number>} */
export const ids = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const nodes = new Map();
/** @type {Map<string, Element>} The iframes, by the id of the frame that each holds. */
export const frameOwners = new Map();

/**
 * @param {Element} el
 * @returns {number} Its number. Numbers rise in the order of first sight.
 */
export function idOf(el) {
  let id = ids.get(el);
  if (id === undefined) {
    ids.set(el, (id = nodes.size + 1));
    nodes.set(id, new WeakRef(el));
  }
  return id;
}

/**
 * @param {number} id
 * @returns {Element | undefined}
 */
export function nodeOf(id) {
  return nodes.get(id)?.deref();
}

/**
 * @param {Element} el
 * @returns {{x: number, y: number, width: number, height: number}}
 */
export function placeOf(el) {
  const { x, y, width, height } = boxOf(surfaceOf(el) ?? el) ?? el.getBoundingClientRect();
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

/** @returns {(el: Element, box: ReturnType<typeof placeOf>) => boolean} */
function coverTester() {
  const modal = [...document.querySelectorAll(':modal, [aria-modal=true]')].findLast(boxOf);
  const [width, height] = [innerWidth, innerHeight];
  let tests = 0;
  return (el, box) => {
    const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const inView = middle.x >= 0 && middle.y >= 0 && middle.x < width && middle.y < height;
    if (!inView || ++tests > MOST_HIT_TESTS) return modal !== undefined && !isWithin(el, modal);
    const hit = elementAt(middle.x, middle.y);
    if (!hit || hit === el || reaches(hit, el) || decorates(hit, el)) return false;
    return (modal !== undefined && !isWithin(el, modal)) || (!isWithin(el, hit) && !isOutOfSight(middle, el));
  };
}

/**
 * @param {Element} el
 * @returns {{subject: string, marked: object}} All that its markup decides.
 */
function readMarked(el) {
  const root = el.getRootNode();
  if (root instanceof ShadowRoot) watchedRoots.add(root);
  const identity = markedIdentity(el);
  const all = Object.entries({ ...markedState(el), ...identity, id: idOf(el), subject: '' });
  return { subject: identity.subject, marked: Object.fromEntries(all.filter(([, value]) => value !== undefined && value !== '')) };
}

/** @returns {object} The document, as the Go type reading expects it. */
export function observe() {
  const answers = recall();
  const reading = inOnePass(() => {
    const controls = controlsIn();
    const text = pageText();
    const [isCovered, focused] = [coverTester(), focusedElement()];
    // Subjects are shared by many controls, so each is sent once.
    /** @type {Map<string, number>} */
    const shared = new Map();
    const share = (/** @type {string} */ value) => shared.get(value) ?? shared.set(value, shared.size).size - 1;
    const elements = controls.slice(0, MOST_CONTROLS).map((el) => {
      const { subject, marked } = once(readMarked, el);
      const box = placeOf(el);
      return Object.assign(liveState(el, focused), marked, { box, covered: isCovered(el, box) || undefined, shares: [share(subject), share(fieldsOf(el))] });
    });
    const frames = [...frameOwners].filter(([, owner]) => owner.isConnected && boxOf(owner));
    frames.sort(([, a], [, b]) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
    return {
      url: location.href,
      title: document.title,
      text: text.slice(0, MOST_TEXT),
      truncated: controls.length > MOST_CONTROLS || text.length > MOST_TEXT,
      viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
      elements,
      shared: [...shared.keys()],
      horizon: nodes.size,
      frames: frames.map(([id, owner]) => ({ id, ...frameOrigin(owner) })),
    };
  }, answers);
  remember(answers);
  return reading;
}
