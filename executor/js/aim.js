// Finds an action's target as it is now, and arms the guard for it.
import { cutShort } from '../../internal/browser/pagejs/text.js';
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { controlAt, controlsIn, surfaceOf } from '../../internal/browser/pagejs/control.js';
import { nameOf } from '../../internal/browser/pagejs/name.js';
import { elementAt, focusedElement } from '../../internal/browser/pagejs/tree.js';
import { findClocks, keptTime, movedReadings } from './clock.js';
import { forgetCovers } from './cover.js';
import { arm } from './guard.js';
import { defaultButton, formSubmittedBy, identityOf, IDENTITY_KEYS, isField, isSubmitter, missingFields, stateOf } from './identity.js';
import { frameOwners, idOf, ids, nodeOf, placeOf } from './observe.js';
import { approach, bringIntoReach, decorates, frameOrigin, reaches } from './pointer.js';
import { comesToRest, nextChange, nextFrame } from './settle.js';

/** @import { Identity } from './identity.js' */
/** @import { Approach, Point } from './pointer.js' */

/**
 * @typedef {object} Request
 * @property {number} id The node's number, or 0 if its document was replaced.
 * @property {Identity & {box: ReturnType<typeof placeOf>}} seen
 * @property {number} lastId The highest number when it was seen.
 * @property {number} elapsed Seconds since then.
 * @property {number} timeout Milliseconds to wait for it to stop moving.
 * @property {'pointer' | 'keyboard' | 'focus' | 'none'} by How the action reaches it.
 * @property {string} until The events that complete the action; empty to leave the guard alone.
 * @property {boolean} submits Whether the action would submit its form.
 * @property {boolean} announce Whether to tell the trial's scripts first.
 * @property {Point} [at] Where the agent put the pointer, if it chose.
 */

/**
 * @param {Request} request
 * @returns {Element | undefined} The node, or what was rendered in its place.
 */
function liveNode({ id, seen, lastId, elapsed }) {
  const node = nodeOf(id);
  if (node?.isConnected && surfaceOf(node)) return node;
  // A control that was on the page beside it is no twin, however alike.
  const fresh = controlsIn().filter((el) => (ids.get(el) ?? Infinity) > lastId);
  const twins = fresh.filter((el) => {
    const moved = el.localName === seen.tag && movedReadings(seen, identityOf(el), IDENTITY_KEYS);
    return moved && [...moved.values()].every((readings) => keptTime(readings, elapsed));
  });
  if (twins.length) return twins.length === 1 ? twins[0] : undefined;
  const sameName = fresh.filter((el) => nameOf(el) === seen.name);
  if (sameName.length === 1) return sameName[0];
  const successor = controlAt(elementAt(seen.box.x + seen.box.width / 2, seen.box.y + seen.box.height / 2));
  return successor && fresh.includes(successor) ? successor : undefined;
}

/**
 * @param {Element} el
 * @param {Request} request
 * @returns {Approach & {scrolled?: boolean}}
 */
function wayTo(el, { by, at }) {
  if (by === 'none' || by === 'focus') return {};
  if (at) {
    const hit = elementAt(at.x, at.y);
    const inner = controlAt(hit);
    if (!reaches(hit, el)) return { point: at, cover: hit ?? document.documentElement };
    return inner && inner !== el && reaches(inner, el) ? { point: at, cover: inner } : { point: at };
  }
  return bringIntoReach(el, (target) => inOnePass(() => {
    const found = approach(target);
    const typed = by === 'keyboard' && (!found.cover || (isField(target) && decorates(found.cover, target)));
    return typed ? { point: found.point } : found;
  }));
}

/**
 * @param {Element} el
 * @returns {Identity} The identity of the control that it belongs to, cut short.
 */
export function shortIdentity(el) {
  const identity = identityOf(controlAt(el) ?? el);
  return { ...identity, name: cutShort(identity.name, 200), text: cutShort(identity.text, 200), fields: '' };
}

/**
 * Marks the last moment between the agent's look and its action, for the
 * mutations that change a page just then.
 * @param {Element | null | undefined} el
 */
export function announce(el) {
  el?.dispatchEvent(new Event('beforeaim', { bubbles: true, composed: true }));
}

/**
 * @param {Request} request
 * @returns {Promise<object>} What the Go type aimResult expects.
 */
export async function aim(request) {
  const find = () => inOnePass(() => liveNode(request));
  if (request.announce) announce(find());
  const first = find();
  if (!first) return {};
  if (request.by === 'pointer') await comesToRest(first, request.timeout);
  const read = () => inOnePass(() => identityOf(find() ?? first));
  const clocks = await findClocks(request.seen, read, request.elapsed, nextChange);

  // From here on nothing waits, so the page cannot change before the guard is armed.
  const el = find();
  if (!el) return {};
  const way = wayTo(el, request);
  if (way.cover) forgetCovers();
  return inOnePass(() => {
    const identity = identityOf(el);
    const moved = clocks && movedReadings(request.seen, identity, IDENTITY_KEYS);
    const ticked = moved && [...moved].every(([place, readings]) => clocks.has(place) || keptTime(readings, request.elapsed));
    const stable = ticked ? Object.fromEntries(IDENTITY_KEYS.map((key) => [key, request.seen[key]])) : identity;
    const form = request.submits && (request.by !== 'pointer' || isSubmitter(el)) ? formSubmittedBy(el) : null;
    const button = form && !isSubmitter(el) ? defaultButton(form) : undefined;
    const activates = way.inner ?? button;
    if (request.until) arm(el, request.until, { inner: way.inner, clocks: clocks ?? undefined });
    return {
      id: idOf(el),
      now: { ...stable, ...stateOf(el), box: placeOf(el) },
      point: way.point,
      scrolled: way.scrolled,
      cover: way.cover && shortIdentity(way.cover),
      activates: activates && identityOf(activates),
      missing: form ? missingFields(button ?? el) : undefined,
    };
  });
}

/**
 * Says what is under a point, or has the focus, and arms the guard for it.
 * @param {Point | null} at
 * @param {string} until
 * @param {boolean} announced
 * @returns {object} A frame to ask in turn, or the control there, if any.
 */
export function probe(at, until, announced) {
  const find = () => (at ? elementAt(at.x, at.y) : focusedElement());
  if (announced) announce(find());
  return inOnePass(() => {
    const hit = find();
    for (const [frame, owner] of frameOwners) {
      if (owner !== hit) continue;
      const origin = frameOrigin(owner);
      return { frame, point: at && { x: (at.x - origin.x) / origin.scaleX, y: (at.y - origin.y) / origin.scaleY } };
    }
    const el = controlAt(hit);
    if (until) arm(el, until);
    return el ? { id: idOf(el), now: { ...identityOf(el), ...stateOf(el), box: placeOf(el) } } : {};
  });
}

/**
 * Carries a point in a child frame into this document.
 * @param {string} frame
 * @param {Point} inner
 * @param {boolean} scrolled Whether the child scrolled, which moves this document a frame later.
 * @returns {Promise<object>}
 */
export async function lift(frame, inner, scrolled) {
  const owner = frameOwners.get(frame);
  if (!owner?.isConnected) return {};
  if (scrolled) await nextFrame(1000);
  const look = () => {
    const origin = frameOrigin(owner);
    const point = { x: origin.x + inner.x * origin.scaleX, y: origin.y + inner.y * origin.scaleY };
    return { point, hit: elementAt(point.x, point.y) };
  };
  let found = look();
  if (found.hit !== owner) {
    owner.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    found = look();
    // In a frame taller than the window, the middle is not enough.
    if (found.hit !== owner) scrollBy({ left: found.point.x - innerWidth / 2, top: found.point.y - innerHeight / 2, behavior: 'instant' });
    scrolled = true;
  }
  // Input is routed to a frame by where it was last drawn.
  for (let frames = scrolled ? 2 : 0; frames > 0; frames--) await nextFrame(1000);
  const { point, hit } = look();
  return hit ? { point, scrolled, cover: hit === owner ? undefined : inOnePass(() => shortIdentity(hit)) } : {};
}
