// More clicks before the anchor shows.
import { labelsOf } from '../../internal/pagejs/name.js';
import { roleOf } from '../../internal/pagejs/role.js';
import { placeAbove } from './anchor.js';
import { copyBeside, pointAt, relabelCopy } from './decoy.js';
import { newBlock, newButton } from './look.js';
import { keeper, recall, remember, setHidden } from './own.js';

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function stepper(edit) {
  let stage = recall(edit) ? edit.options.length : 0;
  const own = {
    edit,
    genuine: true,
    click() {
      if (++stage >= edit.options.length) remember(edit);
      buttons([]);
    },
  };
  const buttons = keeper((anchor) => {
    const label = edit.options[stage];
    if (!edit.inline) return placeAbove(anchor, newBlock(edit, newButton(own, label)));
    const copy = copyBeside(anchor, own, true);
    relabelCopy(copy, anchor, label);
    copy.removeAttribute('disabled');
    if (copy instanceof HTMLAnchorElement) pointAt(copy, '#', edit);
    else copy.setAttribute('type', 'button');
    if (roleOf(copy) !== (edit.role ?? 'button')) copy.role = edit.role ?? 'button';
    return copy;
  });
  return {
    draw(anchors) {
      const pending = stage < edit.options.length;
      buttons(pending ? anchors.slice(0, edit.inline ? undefined : 1) : []);
      for (const el of anchors.flatMap((anchor) => [anchor, ...labelsOf(anchor)])) setHidden(el, edit, pending);
    },
  };
}
