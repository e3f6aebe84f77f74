// Most actions change a field's value and nothing else, so an observation starts
// from the answers of the one before when what they rest on has not changed. The
// guard never does: were an answer stale, the worst outcome is a refusal.
import { answersTo, dropAnswers, everyAnswer, inOnePass } from '../../internal/browser/pagejs/cache.js';
import { readSurface, surfaceOf } from '../../internal/browser/pagejs/control.js';
import { looksAs, readBox, readLook } from '../../internal/browser/pagejs/tree.js';
import { fieldLine, readSubjectLines } from './identity.js';
import { watch, watchedRoots } from './settle.js';

/** @import { Answers } from '../../internal/browser/pagejs/cache.js' */

/** @type {{answers: Answers, address: string, observer: MutationObserver} | null} */
let memory = null;

/** Drops the answers, because the markup has changed, or the elements that listen. */
export function forget() {
  memory?.observer.disconnect();
  memory = null;
}

/**
 * @param {unknown[]} now
 * @param {unknown[] | undefined} before
 * @returns {boolean}
 */
export function isSameList(now, before) {
  if (now.length !== before?.length) return false;
  for (let i = 0; i < now.length; i++) if (now[i] !== before[i]) return false;
  return true;
}

/** @param {Answers} answers Those of the observation that has just been made. */
export function remember(answers) {
  if (memory?.answers === answers) return;
  forget();
  everyAnswer(answers, readLook, ({ root }) => !root || watchedRoots.add(root));
  memory = { answers, address: location.href, observer: watch(forget) };
}

/** @returns {boolean} Whether the markup is as it was at the last observation. */
export function isMarkupUnchanged() {
  if (memory?.observer.takeRecords().length) forget();
  return memory !== null;
}

/** @returns {Answers} Those that still hold, which may be none. */
export function recall() {
  if (!memory || memory.observer.takeRecords().length || memory.address !== location.href) return new Map();
  const { answers } = memory;
  // A style can change with no change of markup: by hover, by focus, or by a sheet.
  if (!everyAnswer(answers, readLook, looksAs)) return new Map();
  const surfaces = answersTo(answers, readSurface, () => true);
  dropAnswers(answers, [readBox, readSurface, fieldLine, readSubjectLines]);
  const shownAsBefore = inOnePass(() => surfaces.every((was) => surfaceOf(was[0]) === was[1]), answers);
  return shownAsBefore ? answers : new Map();
}
