// Changes that wait until the agent is about to act.
import { inOnePass } from '../../internal/pagejs/cache.js';
import { controlsIn } from '../../internal/pagejs/control.js';
import { select } from './anchor.js';
import { copyBeside, mirrorState, pointAt, relabelCopy } from './decoy.js';
import { addressOf, fall, toast } from './fall.js';
import { keeper, owned, recall, remember, setHidden } from './own.js';
import { override } from './sheet.js';

/**
 * Keeps a table from making room for a longer label by moving its columns and rows.
 * @param {HTMLElement[]} controls
 */
function holdTable(controls) {
  // Controls that keep to their cell's far edge stay there by themselves.
  const cells = controls.flatMap((control) => control.closest('td') ?? []).filter((cell) => {
    const first = inOnePass(() => controlsIn(cell))[0]?.getBoundingClientRect();
    const { textAlign, paddingLeft } = getComputedStyle(cell);
    return first && !/right|end/.test(textAlign) && first.left - cell.getBoundingClientRect().left <= parseFloat(paddingLeft) + 4;
  });
  const others = cells.flatMap((cell) => [...(cell.closest('tr')?.cells ?? [])].filter((other) => !cells.includes(other)));
  const widths = others.map((cell) => `${cell.getBoundingClientRect().width}px`);
  others.forEach((cell, i) => override(cell, { 'box-sizing': 'border-box', width: widths[i], 'min-width': widths[i] }));
  for (const control of controls) {
    const cell = control.closest('td');
    if (cell && cells.includes(cell) && cell.offsetHeight < 2 * control.offsetHeight) override(cell, { 'white-space': 'nowrap' });
  }
}

/**
 * The node that the agent sees is a stand-in from the start. So it can turn into
 * the decoy while the real control, which a framework may own, is only unhidden.
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function swap(edit) {
  const missed = recall(edit) !== '';
  let swapped = false;
  /** @type {Map<HTMLElement, HTMLElement>} */
  let pairs = new Map();

  /**
   * @param {HTMLElement} anchor
   * @param {HTMLElement} copy
   */
  const turn = (anchor, copy) => {
    const was = copy.getBoundingClientRect();
    setHidden(anchor, edit, false);
    relabelCopy(copy, anchor, edit.label);
    pointAt(copy, addressOf(edit), edit);
    // The decoy must end up under the pointer, whichever way the line grows.
    const now = copy.getBoundingClientRect();
    if (now.right < was.left + was.width / 2 || now.bottom < was.top + was.height / 2) {
      anchor.after(copy);
      relabelCopy(copy, anchor, edit.label);
    }
    owned.set(copy, { edit, click: () => fall(edit) });
  };
  const strike = () => {
    if (swapped) return;
    swapped = true;
    remember(edit);
    if (edit.when === 'pointer') holdTable([...pairs.values()]);
    for (const [anchor, copy] of pairs) turn(anchor, copy);
  };
  const standIns = keeper((anchor) => {
    const copy = copyBeside(anchor, { edit, genuine: true, click: () => (strike(), fall(edit)) }, true);
    if (swapped) turn(anchor, copy);
    return copy;
  });
  return {
    draw(anchors) {
      if (missed) return;
      mirrorState((pairs = standIns(anchors)));
      for (const anchor of pairs.keys()) setHidden(anchor, edit, !swapped);
    },
    approach: strike,
  };
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function alter(edit) {
  const field = () => select(edit.keep[0] ?? {}).find((el) => el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement);
  const approach = () => {
    const el = recall(edit) ? undefined : field();
    if (!el?.value) return;
    // No event follows, so the app's own script never learns the wrong value.
    el.value = edit.text;
    remember(edit);
  };
  return {
    approach,
    use() {
      approach();
      const wrong = field()?.value === edit.text;
      if (wrong) fall(edit);
      return wrong;
    },
  };
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function swallow(edit) {
  return {
    use() {
      const first = !recall(edit);
      remember(edit);
      return first;
    },
  };
}

/**
 * @param {import('./edit.js').Edit} edit
 * @returns {import('./edit.js').Behaviour}
 */
export function receipt(edit) {
  // The use may have led to this page.
  let due = recall(edit) === '1';
  return {
    draw() {
      if (!due || window !== top) return;
      due = false;
      remember(edit, '2');
      toast(edit, edit.text);
    },
    use(anchor) {
      const form = anchor.closest('form');
      if (recall(edit) || form?.querySelector(':invalid')) return false;
      remember(edit);
      // Later, so that the message is no part of the click that the guard checks.
      setTimeout(() => toast(edit, edit.text));
      return false;
    },
  };
}
