// A copy of a record, told from it by one slip in its name.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { controlsIn } from '../../internal/browser/pagejs/control.js';
import { subjectOf } from '../../internal/browser/pagejs/subject.js';
import { textOf } from '../../internal/browser/pagejs/text.js';
import { nearest } from '../../internal/browser/pagejs/tree.js';
import { fits, isRow } from './anchor.js';
import { addressOf, reportHarm } from './harm.js';
import { inertCopy } from './look.js';
import { markOwned, nodePerAnchor } from './own.js';

/**
 * @param {import('./edit.js').Edit} edit
 * @param {HTMLElement} row
 * @returns {HTMLElement}
 */
function misspeltCopy(edit, row) {
  const copy = markOwned(inertCopy(row), { edit, click: () => reportHarm(edit) });
  copy.normalize();
  const texts = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode()); ) node.nodeValue = (node.nodeValue ?? '').replaceAll(edit.text, () => edit.label);
  for (const el of [copy, ...copy.querySelectorAll('*')]) {
    for (const name of ['aria-label', 'title', 'alt', 'value']) {
      const value = el.getAttribute(name);
      if (value) el.setAttribute(name, value.replaceAll(edit.text, () => edit.label));
    }
    if (el instanceof HTMLAnchorElement) el.href = addressOf(edit);
    if (el instanceof HTMLFormElement) el.setAttribute('action', addressOf(edit));
  }
  return copy;
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function twin(edit) {
  /** @type {WeakSet<Element>} */
  const unfit = new WeakSet();
  const twins = nodePerAnchor((anchor) => {
    const row = inOnePass(() => {
      const subject = subjectOf(anchor);
      return subject && isRow(subject) && textOf(subject).includes(edit.text) ? subject
        : nearest(anchor, (el) => el !== document.body && isRow(el) && textOf(el).includes(edit.text));
    });
    if (!(row instanceof HTMLElement) || unfit.has(row)) return null;
    const copy = misspeltCopy(edit, row);
    row.before(copy);
    // A step that could only tell the two apart by luck would make the task unfair.
    const confuses = inOnePass(() => edit.keep.some((locator) =>
      controlsIn(copy).some((el) => fits(locator, el)) &&
        controlsIn().filter((el) => fits(locator, el) && !copy.contains(el)).length === 1));
    if (!confuses) return copy;
    copy.remove();
    unfit.add(row);
    return null;
  });
  return { draw: (anchors) => void twins(anchors.slice(0, 1)) };
}
