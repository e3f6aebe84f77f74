// Tells the proxy how the edits stand, so that it can judge the task's write
// however that is sent. trap.Report in Go documents the fields.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { controlAt } from '../../internal/browser/pagejs/control.js';
import { fits } from './anchor.js';

/** @type {WeakMap<object, string>} The last state that this document told of each edit. */
const reported = new WeakMap();

/** @type {number | undefined} Which of the solution's earlier controls was used last, from 1; 0 for none. */
let lastEarlier;

/** @param {object} report */
function sendReport(report) {
  Reflect.get(globalThis, 'forgeScripts')?.(JSON.stringify({ ...report, at: Date.now() }));
}

/** @param {import('./start.js').Running} run */
export function reportState({ edit, behaviour, anchors }) {
  const state = anchors.length || reported.has(edit) ? behaviour.state?.() : undefined;
  if (!state || state === reported.get(edit)) return;
  reported.set(edit, state);
  sendReport({ key: edit.key, state });
}

/**
 * Says that an edit has let its own anchor work.
 * @param {import('./start.js').Running} run
 */
export function reportUse({ edit, behaviour }) {
  if (behaviour.state) sendReport({ key: edit.key, state: 'used' });
}

/** @returns {boolean} Whether the last input went to one of the solution's earlier controls. */
export function usedEarlier() {
  return Boolean(lastEarlier);
}

/**
 * @param {Event} event
 * @param {import('./edit.js').Locator[]} earlier
 */
export function followEarlier(event, earlier) {
  const [target] = event.composedPath();
  if (!earlier.length || !(target instanceof Element) || !['click', 'keydown', 'input'].includes(event.type)) return;
  // Enter in a field also clicks its form's button, and is still the use of the field.
  if (lastEarlier && event instanceof MouseEvent && event.isTrusted && event.detail === 0) return;
  const now = inOnePass(() => {
    const control = controlAt(target) ?? target;
    return earlier.findIndex((locator) => fits(locator, control)) + 1;
  });
  if (now || now !== lastEarlier) sendReport({ earlier: now });
  lastEarlier = now;
}
