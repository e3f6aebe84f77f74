// More clicks before the anchor shows.
import { inOnePass } from '../../internal/browser/pagejs/cache.js';
import { labelsOf } from '../../internal/browser/pagejs/name.js';
import { roleOf } from '../../internal/browser/pagejs/role.js';
import { subjectOf } from '../../internal/browser/pagejs/subject.js';
import { placeAbove } from './anchor.js';
import { copyBeside, makeRoom, relabelCopy, setDestination } from './decoy.js';
import { reportHarm, toast } from './harm.js';
import { matchLook, newBlock, newButton } from './look.js';
import { nodePerAnchor, recall, remember, setHidden } from './own.js';

/**
 * A long form has its submit button above and below. Nothing would tell an agent
 * that two stand-ins do the same, so it gets one.
 * @param {HTMLElement} anchor
 * @param {number} index
 * @param {HTMLElement[]} anchors
 * @returns {boolean}
 */
function isFirstOfItsForm(anchor, index, anchors) {
  const form = anchor.closest('form');
  return !form || !anchor.matches('[type=submit], button:not([type])') ||
    inOnePass(() => !anchors.slice(0, index).some((other) => other.closest('form') === form && subjectOf(other) === subjectOf(anchor)));
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function stepper(edit) {
  let stepsDone = recall(edit) ? edit.options.length : 0;
  const own = {
    edit,
    genuine: true,
    click() {
      if (++stepsDone >= edit.options.length) remember(edit);
      buttons([]);
    },
  };
  const buttons = nodePerAnchor((anchor) => {
    const label = edit.options[stepsDone];
    if (!edit.inline) return placeAbove(anchor, newBlock(edit, newButton(own, label)));
    const copy = copyBeside(anchor, own, true);
    copy.removeAttribute('disabled');
    if (copy instanceof HTMLAnchorElement) setDestination(copy, `#${edit.amount}`, edit);
    else copy.setAttribute('type', 'button');
    // The page's style sheet may select it by its type, which has just changed.
    matchLook(copy, anchor);
    relabelCopy(copy, anchor, label);
    if (roleOf(copy) !== (edit.role ?? 'button')) copy.role = edit.role ?? 'button';
    makeRoom(copy);
    return copy;
  });
  const stopped = () => toast(edit, edit.outcome || `Not sent: use “${edit.options[stepsDone]}” first.`);
  // Enter in a field, or a script, can set off a button that is hidden.
  const use = () => {
    if (stepsDone >= edit.options.length) return false;
    if (edit.path) reportHarm(edit);
    else stopped();
    return true;
  };
  return {
    use,
    send: use,
    stopped,
    state: () => (stepsDone < edit.options.length ? 'waiting' : 'met'),
    draw(anchors, others) {
      const pending = stepsDone < edit.options.length;
      const hide = () => [...anchors, ...others].flatMap((anchor) => [anchor,
        ...labelsOf(anchor)]).forEach((el) => setHidden(el, edit, pending));
      // A copy takes the hidden control's place, while a block is placed by the visible control's box.
      if (edit.inline) hide();
      buttons(pending ? anchors.filter(edit.inline ? isFirstOfItsForm : (_, i) => i === 0) : []);
      hide();
    },
  };
}
