// The signals by which a page says that it has finished reacting.
import { isWithin } from '../../internal/browser/pagejs/tree.js';

/** @type {Set<Document | ShadowRoot>} An observer does not see into shadow roots by itself. */
export const watchedRoots = new Set([document]);

// A frame that is off screen may be given no animation frames at all.
const SUBFRAME_TIMEOUT_MS = 200;
// A page that changes in every frame is animating, not settling.
const MAX_FRAMES = 4;
const MOVES_OR_REVEALS = /^(transform|translate|scale|rotate|opacity|visibility|display|clip|left|right|top|bottom|inset|margin|grid|(max|min)?-?(width|height))/i;

/**
 * @param {() => void} changed
 * @returns {MutationObserver}
 */
export function watch(changed) {
  const observer = new MutationObserver(changed);
  for (const root of watchedRoots) {
    if (root.isConnected) observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
    else watchedRoots.delete(root);
  }
  return observer;
}

/**
 * @param {number} ms
 * @returns {Promise<void>} Resolves at the next change of the DOM, or after ms.
 */
export function nextChange(ms) {
  return new Promise((resolve) => {
    const done = () => {
      observer.disconnect();
      clearTimeout(timer);
      resolve();
    };
    const observer = watch(done);
    const timer = setTimeout(done, ms);
  });
}

/**
 * @param {number} ms
 * @returns {Promise<void>} Resolves in the next frame, after the page's own callbacks.
 */
export function nextFrame(ms) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, window === top ? ms : Math.min(ms, SUBFRAME_TIMEOUT_MS));
    requestAnimationFrame(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

/** @param {number} count */
export async function nextFrames(count) {
  for (; count > 0; count--) await nextFrame(1000);
}

/**
 * Waits for the finite animations that move or reveal something.
 * @param {number} ms
 * @param {(animation: Animation, target: Element) => boolean} matters
 * @returns {Promise<boolean>} Whether there were any.
 */
async function animationsEnd(ms, matters) {
  const running = [...watchedRoots].flatMap((root) => root.getAnimations()).filter((animation) => {
    const effect = animation.effect;
    if (animation.playState !== 'running' || !(effect instanceof KeyframeEffect) || !effect.target) return false;
    if (Number(effect.getComputedTiming().endTime) - Number(animation.currentTime) > ms || !matters(animation, effect.target)) return false;
    return effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => MOVES_OR_REVEALS.test(property)));
  });
  if (!running.length) return false;
  await new Promise((resolve) => {
    setTimeout(resolve, ms);
    Promise.allSettled(running.map((animation) => animation.finished)).then(resolve);
  });
  return true;
}

/**
 * @param {Element} el
 * @param {number} ms
 * @returns {Promise<boolean>} Resolves once el has stopped sliding about.
 */
export function comesToRest(el, ms) {
  return animationsEnd(ms, (_, target) => isWithin(el, target));
}

/** @type {{observer: MutationObserver, changes: number, since: number} | null} */
let reaction = null;

/** Starts to count the changes that follow an action. */
export function expectReaction() {
  reaction?.observer.disconnect();
  const counted = { observer: watch(() => counted.changes++), changes: 0, since: performance.now() };
  reaction = counted;
  return counted;
}

/** Notes a reaction that changes no node, such as a field's new value. */
export function noteReaction() {
  if (reaction) reaction.changes++;
}

/**
 * Resolves after a frame in which the page stood still.
 * @param {number} ms
 * @returns {Promise<void>}
 */
export async function settle(ms) {
  const acted = reaction !== null;
  const counted = reaction ?? expectReaction();
  const deadline = performance.now() + ms;
  for (let frame = 0; frame < MAX_FRAMES && performance.now() < deadline; frame++) {
    const before = counted.changes;
    await nextFrame(deadline - performance.now());
    // With no reaction at all so far, the page may have asked for a second frame.
    if (counted.changes !== before || (acted && frame === 0 && before === 0)) continue;
    const begun = (/** @type {Animation} */ animation) => animation.startTime === null || Number(animation.startTime) >= counted.since - 100;
    if (!(await animationsEnd(deadline - performance.now(), begun))) break;
  }
  counted.observer.disconnect();
  if (reaction === counted) reaction = null;
}
