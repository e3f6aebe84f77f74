// Says which of an observation's controls lie under something else.
import { answersTo } from '../../internal/browser/pagejs/cache.js';
import { boxOf, elementAt, isWithin, readLook } from '../../internal/browser/pagejs/tree.js';
import { isSameList } from './memory.js';
import { decorates, isOutOfSight, reaches } from './pointer.js';

/** @import { Answers } from '../../internal/browser/pagejs/cache.js' */
/** @typedef {{x: number, y: number, width: number, height: number}} Place */

// A hit test costs as much as describing many controls.
const MAX_HIT_TESTS = 200;

/** @type {{answers: Answers, floating: Element[], scene: unknown[], covered: boolean[]} | null} */
let lastCovers = null;

/** Has the next observation test anew. An aim calls it when it meets a cover. */
export function forgetCovers() {
  lastCovers = null;
}

/**
 * @param {Element[]} controls
 * @param {Place[]} places
 * @returns {boolean[]}
 */
function testCovers(controls, places) {
  const modal = [...document.querySelectorAll(':modal, [aria-modal=true]')].findLast(boxOf);
  const [width, height] = [innerWidth, innerHeight];
  let tests = 0;
  return controls.map((el, i) => {
    const box = places[i];
    const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const inView = middle.x >= 0 && middle.y >= 0 && middle.x < width && middle.y < height;
    if (!inView || ++tests > MAX_HIT_TESTS) return modal !== undefined && !isWithin(el, modal);
    const hit = elementAt(middle.x, middle.y);
    if (!hit || hit === el || reaches(hit, el) || decorates(hit, el)) return false;
    return (modal !== undefined && !isWithin(el, modal)) || (!isWithin(el, hit) && !isOutOfSight(middle, el));
  });
}

/**
 * @param {Place[]} places
 * @param {Element[]} floating
 * @returns {unknown[]} What decides the covers while markup and looks stay as they are.
 */
function sceneOf(places, floating) {
  /** @type {unknown[]} */
  const scene = [];
  for (const { x, y, width, height } of places) scene.push(x, y, width, height);
  for (const el of floating) {
    const { x, y, width, height } = el.getBoundingClientRect();
    const { zIndex, pointerEvents, clipPath } = getComputedStyle(el);
    scene.push(x, y, width, height, zIndex, pointerEvents, clipPath);
  }
  return scene;
}

/**
 * The last answer is repeated if nothing was covered and nothing has moved. That
 * misses a cover which a style sheet alone makes out of nothing, until an aim
 * meets it.
 * @param {Element[]} controls
 * @param {Place[]} places
 * @param {Answers} answers The same map for as long as the page's markup and looks are.
 * @returns {boolean[]} For each control, whether it is covered.
 */
export function coveredOf(controls, places, answers) {
  const last = lastCovers?.answers === answers ? lastCovers : null;
  // On a large page, watching for moves would cost more than the tests.
  if (answers.size > 10 * MAX_HIT_TESTS) return testCovers(controls, places);
  const floating = last?.floating ?? answersTo(answers, readLook, (look) => look.style.position !== 'static').map(([el]) => el);
  const scene = sceneOf(places, floating);
  const covered = last && !last.covered.includes(true) && isSameList(scene, last.scene) ? last.covered : testCovers(controls, places);
  lastCovers = { answers, floating, scene, covered };
  return covered;
}
