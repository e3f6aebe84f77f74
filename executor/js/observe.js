// Reads one document for an observation.
import { inOnePass, once } from '../../internal/browser/pagejs/cache.js';
import { controlsIn, surfaceOf } from '../../internal/browser/pagejs/control.js';
import { boxOf, focusedElement } from '../../internal/browser/pagejs/tree.js';
import { coveredOf } from './cover.js';
import { checkedOf, fieldsOf, markedIdentity, markedState, valueOf } from './identity.js';
import { isSameList, recall, remember } from './memory.js';
import { nearestControls, nearestText } from './near.js';
import { frameOrigin } from './pointer.js';
import { watchedRoots } from './settle.js';

const MAX_CONTROLS = 5000;
const MAX_TEXT = 200000;
// The flags of the Go type controlRow.
const FOCUSED = 1;
const COVERED = 2;
const CHECKED = 4;
const UNCHECKED = 8;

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
 * @returns {{id: number, subject: string, marked: string}} All that its markup decides. marked is the
 * JSON of the Go type markedControl, and is the same for controls that differ only in their subject.
 */
function readMarked(el) {
  const root = el.getRootNode();
  if (root instanceof ShadowRoot) watchedRoots.add(root);
  const identity = markedIdentity(el);
  const subject = identity.subject;
  identity.subject = '';
  return { id: idOf(el), subject, marked: JSON.stringify({ identity, state: markedState(el) }) };
}

/**
 * Describes the controls that differ from an earlier reading. Many share their texts, so each is sent once.
 * @param {Element[]} controls
 * @param {ReturnType<typeof placeOf>[]} boxes
 * @param {boolean[]} covered
 * @param {Map<number, unknown[]> | undefined} before The facts of that reading.
 * @returns {{facts: Map<number, unknown[]>, changed: number[][], shared: string[]}} changed has the Go type controlRow.
 */
function describeChanges(controls, boxes, covered, before) {
  const focused = focusedElement();
  /** @type {Map<string, number>} */
  const shared = new Map();
  const share = (/** @type {string} */ value) => shared.get(value) ?? shared.set(value, shared.size).size - 1;
  const facts = new Map();
  const changed = [];
  for (let i = 0; i < controls.length; i++) {
    const el = controls[i];
    const { x, y, width, height } = boxes[i];
    const { id, subject, marked } = once(readMarked, el);
    const fields = fieldsOf(el);
    const value = valueOf(el);
    const checked = checkedOf(el);
    const flags = (el === focused ? FOCUSED : 0) | (covered[i] ? COVERED : 0) | (checked === undefined ? 0 : checked ? CHECKED : UNCHECKED);
    const now = [marked, subject, fields, value, flags, x, y, width, height];
    facts.set(id, now);
    if (isSameList(now, before?.get(id))) continue;
    changed.push([id, share(marked), share(subject), share(fields), share(value), flags, x, y, width, height]);
  }
  return { facts, changed, shared: [...shared.keys()] };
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
    const { text, cut } = nearestText(MAX_TEXT);
    const { facts, changed, shared } = describeChanges(controls, boxes, coveredOf(controls, boxes, answers), before?.facts);
    lastSent = { serial: lastSent.serial + 1, text, facts };
    const frames = [...frameOwners].filter(([, owner]) => owner.isConnected && boxOf(owner));
    frames.sort(([, a], [, b]) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
    return {
      serial: lastSent.serial,
      url: location.href,
      title: document.title,
      text: text === before?.text ? null : text,
      truncated: all.length > MAX_CONTROLS || cut,
      viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
      order: [...facts.keys()],
      changed,
      shared,
      lastId: nodes.size,
      frames: frames.map(([id, owner]) => ({ id, ...frameOrigin(owner) })),
    };
  }, answers);
  remember(answers);
  return reading;
}
