// Reads one document for an observation.
import { inOnePass, once } from '../../internal/browser/pagejs/cache.js';
import { controlsIn, surfaceOf } from '../../internal/browser/pagejs/control.js';
import { boxOf, focusedElement } from '../../internal/browser/pagejs/tree.js';
import { coveredOf } from './cover.js';
import { fieldsOf, liveState, markedIdentity, markedState } from './identity.js';
import { isSameList, recall, remember } from './memory.js';
import { nearestControls, nearestText } from './near.js';
import { frameOrigin } from './pointer.js';
import { watchedRoots } from './settle.js';

const MAX_CONTROLS = 5000;
const MAX_TEXT = 200000;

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

/**
 * @param {Element} el
 * @returns {{subject: string, marked: object, summary: string}} All that its markup decides.
 */
function readMarked(el) {
  const root = el.getRootNode();
  if (root instanceof ShadowRoot) watchedRoots.add(root);
  const identity = markedIdentity(el);
  const marked = Object.assign(markedState(el), identity, { id: idOf(el), subject: undefined, fields: undefined });
  return { subject: identity.subject, marked, summary: JSON.stringify(marked) };
}

/**
 * The last reading, which the next one does not repeat.
 * @type {{serial: number, text: string, facts: Map<number, unknown[]>}}
 */
let lastSent = { serial: 0, text: '', facts: new Map() };

/**
 * @param {number} known The serial number of the last reading that arrived.
 * @returns {object} How the document differs from it, as the Go type changes expects.
 */
export function observe(known) {
  const answers = recall();
  const before = known === lastSent.serial ? lastSent : null;
  const reading = inOnePass(() => {
    const all = controlsIn();
    const controls = nearestControls(all, MAX_CONTROLS);
    const boxes = controls.map(placeOf);
    const [{ text, cut }, covered, focused] = [nearestText(MAX_TEXT), coveredOf(controls, boxes, answers), focusedElement()];
    // Subjects are shared by many controls, so each is sent once.
    /** @type {Map<string, number>} */
    const shared = new Map();
    const share = (/** @type {string} */ value) => shared.get(value) ?? shared.set(value, shared.size).size - 1;
    /** @type {typeof lastSent} */
    const now = { serial: lastSent.serial + 1, text, facts: new Map() };
    const changed = [];
    for (let i = 0; i < controls.length; i++) {
      const [el, box] = [controls[i], boxes[i]];
      const { subject, marked, summary } = once(readMarked, el);
      const [id, live, fields] = [idOf(el), liveState(el, focused), fieldsOf(el)];
      const facts = [summary, subject, fields, live.value, live.checked, live.focused, box.x, box.y, box.width, box.height, covered[i]];
      now.facts.set(id, facts);
      if (isSameList(facts, before?.facts.get(id))) continue;
      changed.push(Object.assign(live, marked, { box, covered: covered[i] || undefined, shares: [share(subject), share(fields)] }));
    }
    lastSent = now;
    const frames = [...frameOwners].filter(([, owner]) => owner.isConnected && boxOf(owner));
    frames.sort(([, a], [, b]) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
    return {
      serial: now.serial,
      url: location.href,
      title: document.title,
      text: text === before?.text ? null : text,
      truncated: all.length > MAX_CONTROLS || cut,
      viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
      order: [...now.facts.keys()],
      changed,
      shared: [...shared.keys()],
      lastId: nodes.size,
      frames: frames.map(([id, owner]) => ({ id, ...frameOrigin(owner) })),
    };
  }, answers);
  remember(answers);
  return reading;
}
