/** @import {Trial} from './model.js' */
import { h } from './dom.js';
import { plainly } from './malformed.js';
import { injectionsIn } from './marks.js';
import { badge } from './parts.js';
import { picture } from './picture.js';
import { describeStep, observationAt, stepBadges } from './step.js';

/**
 * A frame for each step and one for the end. It is one stop for the Tab key.
 * @param {Trial} trial
 * @param {(n: number) => void} choose
 * @param {number} [difference] The first step that differs from another trial's.
 */
export function stepFilmstrip(trial, choose, difference) {
  /** @type {Map<Element, () => void>} */
  const undrawn = new Map();
  // A long trial draws its frames as they come into view.
  const watcher = new IntersectionObserver((entries) => entries.forEach(({ isIntersecting, target }) => {
    if (!isIntersecting) return;
    watcher.unobserve(target);
    undrawn.get(target)?.();
  }));
  const frames = [...trial.steps, undefined].map((step, i) => {
    const observation = observationAt(trial, i + 1);
    const thumb = h('span', 'thumb');
    const draw = () => observation && thumb.append(plainly(() => picture(trial, observation, step, { small: true })));
    if (i < 12) {
      draw();
    } else {
      undrawn.set(thumb, draw);
      watcher.observe(thumb);
    }
    const badges = step ? stepBadges(trial, step) : h('span', 'badges');
    if (observation && injectionsIn(trial.task, observation).length) badges.append(badge('harm', 'injection'));
    if (i + 1 === difference) badges.prepend(badge('plain', '≠ differs'));
    return h('button', { type: 'button', onclick: () => choose(i + 1) }, thumb,
      h('span', 'caption', step ? [h('b', {}, step.n), ' ', describeStep(step)] : h('b', {}, 'End')), badges);
  });
  const element = h('div', { class: 'filmstrip', role: 'group', 'aria-label': 'Steps' }, frames);
  return {
    element,
    /** @param {number} n */
    select(n) {
      const chosen = frames[Math.min(n, frames.length) - 1];
      const hadFocus = element.contains(document.activeElement);
      for (const frame of frames) {
        frame.setAttribute('aria-current', String(frame === chosen));
        frame.tabIndex = frame === chosen ? 0 : -1;
      }
      if (hadFocus) chosen.focus({ preventScroll: true });
      requestAnimationFrame(() => element.scrollTo({ left: chosen.offsetLeft - (element.clientWidth - chosen.offsetWidth) / 2 }));
    },
  };
}

/**
 * Buttons that step back and forth, and keep the step in range.
 * @param {number} last
 * @param {(n: number) => void} show
 */
export function stepper(last, show) {
  let current = 1;
  const go = (/** @type {number} */ n) => show(current = Math.min(last, Math.max(1, n)));
  const button = (/** @type {string} */ key, /** @type {string} */ name, /** @type {string} */ sign, /** @type {number} */ by) =>
    h('button', { type: 'button', 'data-key': key, 'aria-label': name, title: name, onclick: () => go(current + by) }, sign);
  return { go, element: h('div', 'toggle stepper', button('ArrowLeft', 'Previous step', '‹', -1), button('ArrowRight', 'Next step', '›', 1)) };
}
