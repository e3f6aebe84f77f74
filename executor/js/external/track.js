// Says what a CDP client's input is about to reach, and arms the guard for it.
import { inOnePass } from '../../../internal/browser/pagejs/cache.js';
import { elementAt, focusedElement, isWithin } from '../../../internal/browser/pagejs/tree.js';
import { shortIdentity, probe } from '../aim.js';
import { arm, disarm, guardedIdentity, isUnchanged, observeOnly, setDryRun } from '../guard.js';
import { defaultButton, formSubmittedBy, identityOf, isSubmitter, missingFields, stateOf, valueOf } from '../identity.js';
import { idOf, nodeOf, placeOf } from '../observe.js';
import { knownClocks } from './look.js';

/** @import { Identity } from '../identity.js' */
/** @import { Point } from '../pointer.js' */

/**
 * @typedef {object} TrackRequest
 * @property {Point | null} at Null stands for the focus.
 * @property {string} until The events that complete the action; empty for input that is no action, such as a hover.
 * @property {boolean} arrives Whether this is the pointer's move to the point.
 * @property {boolean} arrived Whether that move led straight to this press.
 * @property {boolean} submits Whether the key would submit a form.
 * @property {boolean} enforce
 * @property {boolean} dryRun
 */

/**
 * What was under the pointer's destination before it got there. The executor
 * compares that with the client's last look.
 * @type {{el: Element, seen: object, left: Element | null, identity: Identity, clocks: Set<string>, since: number} | null}
 */
let destination = null;

/** The control whose real input has been judged already. */
export const judged = { el: /** @type {Element | null} */ (null) };

/**
 * @param {Element} el
 * @returns {string} What a field holds, a password too.
 */
export function typedIn(el) {
  return el instanceof HTMLInputElement ? el.value : valueOf(el);
}

/**
 * @param {Element} el
 * @param {boolean} byEnter
 * @returns {{id: number, now: object, activates?: Identity, missing?: string[]}} What the Go type inputTarget expects.
 */
export function inputTargetOf(el, byEnter) {
  const form = byEnter || isSubmitter(el) ? formSubmittedBy(el) : null;
  const button = form && !isSubmitter(el) ? defaultButton(form) : undefined;
  return {
    id: idOf(el),
    now: { ...identityOf(el), ...stateOf(el), box: placeOf(el) },
    activates: button && identityOf(button),
    missing: form ? missingFields(button ?? el) : undefined,
  };
}

/**
 * @param {Element | null} el What is under the pointer now.
 * @returns {object | undefined} What was there before it arrived, if that differs.
 */
function displaced(el) {
  if (!destination) return undefined;
  // A row may show its buttons only under the pointer.
  if (el && el !== destination.el && destination.el.isConnected && isWithin(el, destination.el)) return undefined;
  return el && isUnchanged(destination, guardedIdentity(el, destination.left)) ? undefined : destination.seen;
}

/**
 * @param {Point} at
 * @param {Element | null} el The control that is there now.
 * @returns {object | undefined} What was there before the pointer arrived, if it still is, but under a cover.
 */
function coveredTarget(at, el) {
  const meant = destination?.el;
  if (!meant || meant === el || !meant.checkVisibility({ visibilityProperty: true })) return undefined;
  const { left, right, top, bottom } = meant.getBoundingClientRect();
  const cover = el ?? elementAt(at.x, at.y);
  if (!cover || at.x < left || at.x > right || at.y < top || at.y > bottom) return undefined;
  return { ...inputTargetOf(meant, false), cover: shortIdentity(cover) };
}

/**
 * @param {TrackRequest} request
 * @returns {object} A frame to ask in turn, or the control there, if any.
 */
export function track({ at, until, arrives, arrived, submits, enforce, dryRun }) {
  return inOnePass(() => {
    const there = /** @type {{frame?: string, id?: number, now?: object}} */ (probe(at, '', false));
    if (there.frame) return there;
    const el = nodeOf(there.id ?? 0) ?? null;
    const clocks = (el && knownClocks.get(el)) ?? new Set();
    if (arrives) {
      const left = focusedElement();
      destination = el && { el, seen: there.now ?? {}, left, identity: guardedIdentity(el, left), clocks, since: performance.now() };
      return {};
    }
    judged.el = until ? el : null;
    if (until) arm(el, until, { clocks });
    else disarm();
    if (!enforce) observeOnly();
    setDryRun(dryRun);
    const seen = arrived ? displaced(el) : undefined;
    const contact = (seen && at && coveredTarget(at, el)) ?? (el && { ...inputTargetOf(el, submits), text: typedIn(el) });
    // What is no control may yet have covered the one that the client saw there.
    const under = !contact && at && elementAt(at.x, at.y);
    return { ...contact, ...(under && { cover: shortIdentity(under) }), seen };
  });
}
