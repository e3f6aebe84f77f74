// Tells the clocks from the real changes among the controls that differ from a CDP client's look.
import { inOnePass } from '../../../internal/browser/pagejs/cache.js';
import { findClocks } from '../clock.js';
import { identityOf } from '../identity.js';
import { nodeOf } from '../observe.js';
import { nextChange } from '../settle.js';

/** @typedef {{id: number, seen: import('../identity.js').Identity}} ClockQuestion */

// Each control that is watched is read again at every change of the page.
const MAX_WATCHED = 50;

/** @type {WeakMap<Element, Set<string>>} The places of each control's clocks, which run on during the action. */
export const knownClocks = new WeakMap();

/**
 * @param {ClockQuestion[]} questions
 * @param {number} elapsed Seconds since the look.
 * @returns {Promise<boolean[]>} For each control, whether it differs by clocks alone.
 */
export function differByClocks(questions, elapsed) {
  /** @type {Set<Element>} */
  const watched = new Set();
  /** @param {ClockQuestion} question */
  const differs = async ({ id, seen }) => {
    const el = nodeOf(id);
    if (!el) return false;
    /** @param {number} ms */
    const change = (ms) => {
      if (watched.size < MAX_WATCHED) watched.add(el);
      return watched.has(el) ? nextChange(ms) : Promise.reject(new Error('too many to watch'));
    };
    const clocks = await findClocks(seen, () => inOnePass(() => identityOf(el)), elapsed, change).catch(() => null);
    if (clocks) knownClocks.set(el, clocks);
    return clocks !== null;
  };
  return Promise.all(inOnePass(() => questions.map(differs)));
}
